"""Signing in by a site file's tasklet, now."""

from __future__ import annotations

from pathlib import Path
from typing import Unpack

from trodden.api.calls import Options, blocking, settings_for
from trodden.core.errors import InputError, SiteError
from trodden.core.site import Site
from trodden.core.timeouts import time_limit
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
