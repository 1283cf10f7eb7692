"""`serve`."""

from __future__ import annotations

import os
import secrets
from typing import Annotated

from typer import Option

from trodden.cli import options as o
from trodden.core.errors import InputError

TOKEN_SETTING = "TRODDEN_TOKEN"


def serve(
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes any free one.")] = 8765,
    host: Annotated[str, Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    allow_origin: Annotated[list[str] | None, Option(metavar="URL", help="A site that runs may open. Repeatable.")] = None,
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="Another name that clients call it by. Repeatable.")
    ] = None,
    workers: Annotated[int, Option(metavar="N", min=1, help="Runs at once.")] = 2,
    queue: Annotated[int, Option(metavar="N", min=1, help="Runs that may wait for a worker.")] = 100,
    timeout: Annotated[float, Option(metavar="S", help="Seconds for each run.")] = 120,
    model: Annotated[str | None, Option(metavar="NAME", help="A language model, as for run. Default: TRODDEN_MODEL.")] = None,
    storage_state: o.StorageState = None,
    home: o.Home = None,
    headed: o.Headed = False,
    cdp: o.Cdp = None,
    site: o.SiteFile = None,
) -> None:
    """Serve an HTTP API and a web page. Calls need the token in TRODDEN_TOKEN, or the one that is printed."""
    try:
        from trodden.service.server import listen, serve_on
    except ImportError as error:
        raise InputError(f"The service needs the serve extra: pip install 'trodden[serve]' ({error}).") from None
    from trodden.api.calls import Options
    from trodden.service.bounds import Bounds
    from trodden.service.guards import Access

    given = os.environ.get(TOKEN_SETTING, "").strip()
    options = Options(storage_state=storage_state, home=home, timeout=timeout, headed=headed, cdp=cdp, site=site)
    bounds = Bounds(options | {"allow_origins": allow_origin or ()}, workers, queue, model)
    access = Access(given or secrets.token_urlsafe(24), [host, *(allow_host or ())])
    with listen(host, port) as socket:
        url = f"http://{f'[{host}]' if ':' in host else host}:{socket.getsockname()[1]}/"
        lines = [f"Serving at {url}" if given else f"Serving at {url}#token={access.token}\nToken: {access.token}"]
        lines += [f"Runs may open {', '.join(bounds.origins) or 'no site: name one with --allow-origin'}."]
        serve_on(socket, bounds, access, lambda: print(*lines, sep="\n", flush=True))
