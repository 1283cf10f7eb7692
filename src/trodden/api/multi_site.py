"""Doing one task on several sites."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from trodden.api.calls import blocking
from trodden.api.run import run_async
from trodden.core.errors import InputError
from trodden.core.outcome import Outcomes, SiteOutcome, Status
from trodden.core.site import Site
from trodden.core.urls import checked_url, origin

_AT_ONCE = 3


async def run_each_async(task: str, urls: Sequence[str], **options: Any) -> Outcomes:
    """`run` at each URL, with its options.

    Each site has the whole timeout, and gets a tasklet of its own.
    """
    urls = list(dict.fromkeys(map(checked_url, [urls] if isinstance(urls, str) else urls)))
    if not urls:
        raise InputError("Give at least one URL.")
    if len(urls) > 1 and options.get("output"):
        raise InputError("-o is for the rows of one site: give that one --url.")
    if len(urls) > 1 and options.get("pick"):
        raise InputError("--pick is for the candidates of one site: give that one --url.")
    if (
        len(set(map(origin, urls))) > 1
        and (path := options.get("site"))
        and Site.load(Path(path)).http_auth
    ):
        raise InputError(
            "A site file with [http_auth] is for one site, so that no other gets the"
            " password: give one --url."
        )
    turns = asyncio.Semaphore(1 if options.get("approve") or options.get("sandbox") else _AT_ONCE)
    one_run = {origin(url): asyncio.Lock() for url in urls}

    async def run_at(url: str) -> SiteOutcome:
        progress = options.get("progress")
        named: dict[str, Any] = options | {
            "progress": progress and (lambda text: progress(f"{url}: {text}"))
        }
        async with one_run[origin(url)], turns:
            return SiteOutcome(url=url, **dict(await run_async(task, url, **named)))

    runs = [asyncio.ensure_future(run_at(url)) for url in urls]
    try:
        sites = await asyncio.gather(*runs)
    finally:
        for run in runs:
            run.cancel()
        await asyncio.gather(*runs, return_exceptions=True)
    counts = Counter(each.status for each in sites)
    message = (
        f"Of {len(sites)} sites:"
        f" {', '.join(f'{count} {name}' for name, count in counts.most_common())}."
    )
    return Outcomes(status=_together(set(counts)), message=message, sites=tuple(sites))


run_each = blocking(run_each_async)


def _together(statuses: set[Status]) -> Status:
    if statuses <= {"done", "needs_approval"}:
        return "needs_approval" if "needs_approval" in statuses else "done"
    return (
        "unsure"
        if "unsure" in statuses
        else "partial"
        if statuses & {"done", "partial"}
        else "failed"
    )
