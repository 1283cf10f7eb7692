"""Signing in: by a site file's tasklet, or by hand."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Unpack

from trodden.api.calls import Options, blocking, settings_for, wait
from trodden.browser.contexts import sign_in_by_hand
from trodden.core.errors import InputError, SiteError
from trodden.core.site import Site
from trodden.core.states import write_state
from trodden.core.timeouts import time_limit
from trodden.core.urls import checked_url
from trodden.scheduler.sign_in import SignInKeeper, url_of
from trodden.store.database import Store


async def sign_in_async(**options: Unpack[Options]) -> bool:
    """Also after a refusal. Returns False if the saved sign-in still holds."""
    site = Site.load(Path(path)) if (path := options.get("site")) else Site()
    if site.sign_in is None:
        raise InputError("Name a site file that has [sign_in], with --site.")
    store = Store(options.get("home"))
    settings = settings_for(url_of(store, site.sign_in), options)
    keeper = SignInKeeper(store, settings.site, settings.progress)
    keeper.forget_refusal()
    try:
        async with time_limit(settings.timeout), settings.contexts() as contexts:
            return await keeper.renew(contexts)
    except TimeoutError:
        raise SiteError(f"The sign-in was stopped after {settings.timeout:g} s.") from None


sign_in = blocking(sign_in_async)


def login(
    url: str,
    storage_state: str | Path,
    finished: Callable[[], object],
    *,
    cdp: str | None = None,
    site: str | Path | None = None,
) -> None:
    """Opens a window at the URL and, when `finished` returns, saves its cookies and storage."""
    settings = (Site.load(Path(site)) if site else Site()).but(origins=(checked_url(url),))
    write_state(
        Path(storage_state),
        wait(sign_in_by_hand(settings, lambda: asyncio.to_thread(finished), cdp)),
    )
