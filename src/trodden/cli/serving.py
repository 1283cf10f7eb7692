"""`serve`."""

from __future__ import annotations

import os
from typing import Annotated, Any

from typer import Option

from trodden.cli import options as o
from trodden.core.extras import missing_extra

TOKEN_SETTING = "TRODDEN_TOKEN"


@o.on_a_site("sandbox", "reset", "allow_origins")
def serve(
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="0 takes any free one.")
    ] = 8765,
    host: Annotated[str, Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    allow_origin: Annotated[
        list[str] | None, Option(metavar="URL", help="A site that runs may open. Repeatable.")
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Another name that clients call it by. Repeatable."),
    ] = None,
    workers: Annotated[int, Option(metavar="N", min=1, help="Runs at once.")] = 2,
    queue: Annotated[
        int, Option(metavar="N", min=1, help="Runs that may wait for a worker.")
    ] = 100,
    timeout: Annotated[float, Option(metavar="S", help="Seconds for each run.")] = 120,
    webhook: Annotated[
        str | None, Option(metavar="URL", help="Gets a POST when a run ends or waits.")
    ] = None,
    model: o.Model = None,
    home: o.Home = None,
    **shared: Any,
) -> None:
    """Serve an HTTP API and a web page.

    Calls need the token in TRODDEN_TOKEN, or the one that is printed.
    """
    import secrets

    try:
        from trodden.service.server import listen, serve_on
    except ImportError as error:
        raise missing_extra("The service", "serve", error) from None
    from trodden.service.bounds import Bounds
    from trodden.service.guards import Access

    given = os.environ.get(TOKEN_SETTING, "").strip()
    options: Any = shared | {"home": home, "timeout": timeout, "allow_origins": allow_origin or ()}
    bounds = Bounds(options, workers, queue, model, webhook)
    access = Access(given or secrets.token_urlsafe(24), [host, *(allow_host or ())])
    with listen(host, port) as socket:
        url = f"http://{f'[{host}]' if ':' in host else host}:{socket.getsockname()[1]}/"
        lines = [
            f"Serving at {url}"
            if given
            else f"Serving at {url}#token={access.token}\nToken: {access.token}"
        ]
        lines += [
            f"Runs may open {', '.join(bounds.origins) or 'no site: name one with --allow-origin'}."
        ]
        serve_on(socket, bounds, access, lambda: print(*lines, sep="\n", flush=True))
