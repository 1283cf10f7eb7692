"""`explore`, `map` and `check`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import trodden
from trodden.cli import options as o
from trodden.cli.models import Describer
from trodden.core.errors import InputError


@o.on_a_site()
def explore(
    url: o.Url,
    pages: Annotated[int, Option(metavar="N", help="Stop after loading this many pages.")] = 200,
    rate: Annotated[float, Option(metavar="N", help="At most this many actions a second.")] = 4,
    model: Describer = None,
    as_json: o.Json = False,
    home: o.Home = None,
    timeout: o.Timeout = 120,
    **shared: Any,
) -> None:
    """Map a site, changing nothing. A second call goes on where the first stopped."""
    from trodden.cli.terminal import Terminal

    terminal = Terminal()
    found = terminal.until_done(
        trodden.explore_async(
            url,
            pages=pages,
            rate=rate,
            model=model,
            **terminal.options(home=home, timeout=timeout, **shared),
        )
    )
    print(
        found.model_dump_json(ensure_ascii=True)
        if as_json
        else f"{found.message} It loaded {found.pages_loaded} pages."
    )


def draw_map(
    url: Annotated[
        str | None,
        Option("--url", metavar="URL", help="The site. Default: every site that has a map."),
    ] = None,
    output: o.Output = None,
    as_json: o.Json = False,
    forget: Annotated[
        bool, Option("--forget", help="Remove the site's map, its notes and its reads.")
    ] = False,
    model: Describer = None,
    home: o.Home = None,
) -> None:
    """Write a site's map as a searchable HTML picture (default: map.html), or as JSON."""
    from trodden.core.files import write_file
    from trodden.export.picture import picture_of

    if forget:
        if not url:
            raise InputError("--forget needs --url, to say which site's map.")
        trodden.forget_map(url, home=home)
        print(f"Forgot the map of {url}.")
        return
    if not (maps := trodden.site_maps(url, home=home)):
        raise InputError(
            f"There is no map{f' of {url}' if url else ''} yet: `trodden explore --url URL`"
            " makes one."
        )
    if model:
        from trodden.api.calls import wait
        from trodden.api.describing import describe_map
        from trodden.cli.terminal import Terminal
        from trodden.store.database import Store

        for site in maps:
            wait(describe_map(Store(home), site.origin, model, Terminal().notify))
        maps = trodden.site_maps(url, home=home)
    if not as_json and not (output and output.suffix.lower() == ".json"):
        print(f"Wrote {write_file(output or Path('map.html'), picture_of(maps))}.")
    elif len(maps) > 1:
        raise InputError(
            f"JSON is for one site: give --url, one of {', '.join(each.origin for each in maps)}."
        )
    elif output:
        write_file(output, maps[0].model_dump_json(indent=1))
    else:
        print(maps[0].model_dump_json(ensure_ascii=True))


@o.on_a_site()
def check(
    tasklets: Annotated[
        list[str] | None,
        Argument(metavar="[ID]...", help="Tasklets or their files. Default: all stored."),
    ] = None,
    junit: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the results as JUnit XML.")
    ] = None,
    settings: o.Values = None,
    url: o.OtherUrl = None,
    as_json: o.Json = False,
    home: o.Home = None,
    timeout: Annotated[float, Option(metavar="S", help="Seconds for each tasklet.")] = 60,
    **shared: Any,
) -> int:
    """Play tasklets up to their write, changing nothing, and report which have drifted."""
    from trodden.cli.terminal import Terminal, out, table
    from trodden.core.files import write_file
    from trodden.export.junit import junit_of

    terminal = Terminal()
    results = terminal.until_done(
        trodden.check_async(
            tasklets or (),
            o.values_of(settings),
            url=url,
            **terminal.options(home=home, timeout=timeout, **shared),
        )
    )
    if junit:
        write_file(junit, junit_of(results))
    if as_json:
        print(json.dumps([each.model_dump(mode="json") for each in results]))
    elif results:
        out.print(
            table(
                ("Id", "State", "Detail"),
                ((each.tasklet, each.state, each.message) for each in results),
            )
        )
    else:
        print("There are no tasklets to check.")
    return int(any(each.state not in ("ok", "skipped") for each in results))
