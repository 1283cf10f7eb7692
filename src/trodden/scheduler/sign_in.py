"""Keeps a site signed in with no person, by the tasklet that its site file names."""

from __future__ import annotations

import time
from pathlib import Path

from filelock import AsyncFileLock

from trodden.browser.contexts import Contexts
from trodden.compiler.files import read_file
from trodden.compiler.program import with_program
from trodden.core.errors import InputError, SiteError
from trodden.core.protocols import Progress
from trodden.core.site import SignIn, Site
from trodden.core.states import State, read_state, write_state
from trodden.core.tasklet import Tasklet
from trodden.core.urls import checked_url, origin
from trodden.runtime.errors import RejectedError
from trodden.runtime.program import name_of, parse
from trodden.runtime.signing_in import SignInSession
from trodden.scheduler.library import open_library
from trodden.scheduler.secret_sources import fetch_secret, one_time_code
from trodden.store.database import Store, digest_of
from trodden.store.settings import put_setting, setting

_TO_GO_ON = (
    "It is not tried again, so that the account is not locked. Once the cause is fixed, run"
    " `trodden sign-in --site FILE`."
)


class SignInKeeper:
    def __init__(self, store: Store, site: Site, progress: Progress) -> None:
        assert site.sign_in and site.storage_state
        self._store, self._progress = store, progress
        self._settings, self._path = site.sign_in, site.storage_state
        self._tasklet = _tasklet_of(store, site.sign_in)
        self._url = url_of(store, site.sign_in)
        self._account = digest_of(f"{origin(self._url)} {sorted(site.sign_in.values.items())}")

    async def renew(self, contexts: Contexts) -> bool:
        """Returns whether the contexts' sign-in had expired. They then have a new one."""
        if origin(self._url) not in map(origin, contexts.site.origins):
            raise InputError(
                f"The sign-in is at {origin(self._url)}, and this run is on another site. Give"
                " [sign_in] a url, or name that origin under origins."
            )
        session = SignInSession(contexts, self._tasklet, self._url)
        if contexts.sign_in and await session.holds(self._settings.values):
            return False
        async with AsyncFileLock(self._store.home / "locks" / f"sign-in-{self._account[:8]}"):
            state = await self._renewed_by_another(session, contexts.sign_in)
            contexts.sign_in = state or await self._sign_in(session)
        return True

    def forget_refusal(self) -> None:
        put_setting(self._store, f"refused {self._account}", None)

    async def _renewed_by_another(self, session: SignInSession, expired: State) -> State | None:
        saved = read_state(self._path) if self._path.exists() else None
        if saved and saved != expired and await session.holds(self._settings.values, saved):
            return saved
        return None

    async def _sign_in(self, session: SignInSession) -> State:
        if refusal := setting(self._store, f"refused {self._account}"):
            raise SiteError(
                f"The sign-in has expired, and the last one was refused: {refusal}. {_TO_GO_ON}"
            )
        self._progress("Signing in")
        try:
            state = await session.sign_in(self._settings.values, await self._secrets())
        except RejectedError as error:
            put_setting(self._store, f"refused {self._account}", str(error))
            raise SiteError(f"The sign-in was refused: {error}. {_TO_GO_ON}") from None
        write_state(self._path, state)
        return state

    async def _secrets(self) -> dict[str, str]:
        sources = self._settings.secrets
        secrets = {name: await fetch_secret(name, source) for name, source in sources.items()}
        for name in [name for name, source in sources.items() if source.totp]:
            last_used = float(setting(self._store, f"code {self._account}") or 0)
            secrets[name] = await one_time_code(name, secrets[name], last_used)
            put_setting(self._store, f"code {self._account}", str(time.time()))
        return secrets


def url_of(store: Store, settings: SignIn) -> str:
    return checked_url(settings.url or _tasklet_of(store, settings).url)


def _tasklet_of(store: Store, settings: SignIn) -> Tasklet:
    if Path(settings.tasklet).suffix:
        tasklet = read_file(Path(settings.tasklet))
    else:
        tasklet = with_program(open_library(store).get(settings.tasklet))
    program = parse(tasklet.code)
    checked = program.variables_of("check") if "check" in program.functions else None
    if checked is None or not set(map(name_of, checked)) <= settings.values.keys():
        raise InputError(
            "The sign-in tasklet needs a check that says whether the user is signed in, and that"
            " takes only what [sign_in] has under values."
        )
    given = settings.values.keys() | settings.secrets.keys()
    parameters = {parameter.name: parameter for parameter in tasklet.parameters}
    for name in sorted(given ^ parameters.keys()):
        if name not in parameters:
            raise InputError(f"[sign_in] gives {name}, and its tasklet has no such parameter.")
        if not parameters[name].optional:
            raise InputError(f"The sign-in tasklet needs {name}: give it under values or secrets.")
    return tasklet
