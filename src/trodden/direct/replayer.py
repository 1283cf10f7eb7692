"""Replays one tasklet on one site directly where it may, and learns from its browser runs."""

from __future__ import annotations

import ipaddress
import os
import time
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from http.cookies import CookieError
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import getproxies

from pydantic import ValidationError
from pydantic_monty import AsyncMonty

from trodden.core.protocols import Intends
from trodden.core.site import Site
from trodden.core.states import State, stored_texts
from trodden.core.tape import TapedRun
from trodden.core.tasklet import Tasklet
from trodden.core.urls import is_app, origin
from trodden.core.writes import Write
from trodden.direct.admission import FastPath
from trodden.direct.errors import ObstacleError, SurpriseError
from trodden.direct.learning import recipe_of
from trodden.runtime.log import SentWrite, WriteLog, run_key

if TYPE_CHECKING:  # a run in the browser loads no HTTP client
    from trodden.direct.client import Connections

SETTING = "TRODDEN_DIRECT"


class Attempt(NamedTuple):
    is_done: bool = False
    surprise: str = ""  # why the browser has to take over
    sent: SentWrite | None = None  # if it has only to check
    value: Any = None
    final_url: str = ""
    requests: Sequence[str] = ()


def fast_path_of(stored: str | None) -> FastPath:
    """One that another version has stored is learned again."""
    try:
        return FastPath.model_validate_json(stored) if stored else FastPath()
    except ValidationError:
        return FastPath()


def obstacle_in(tasklet: Tasklet, site: Site, url: str) -> str:
    """What keeps a tasklet in the browser, whatever its runs show."""
    if is_app(url):
        return "it works a desktop program"
    if os.environ.get(SETTING, "").lower() == "off":
        return f"{SETTING} is off"
    if any(parameter.type in ("secret", "file") for parameter in tasklet.parameters):
        return "it takes a secret or a file"
    if site.proxy or site.certificates or site.http_auth or _has_a_proxy(url):
        return "its site is reached through a proxy, a certificate or [http_auth]"
    return ""


def _has_a_proxy(url: str) -> bool:
    """Chromium takes one from the environment, but not for loopback."""
    host = urlsplit(url).hostname or ""
    try:
        is_local = ipaddress.ip_address(host).is_loopback
    except ValueError:
        is_local = host == "localhost"
    return not is_local and bool(getproxies().keys() & {urlsplit(url).scheme, "all"})


@dataclass
class Replayer:
    tasklet: Tasklet
    url: str
    site: Site
    path: FastPath
    _stack: AsyncExitStack = field(default_factory=AsyncExitStack)
    _connections: Connections | None = None
    _sandboxes: AsyncMonty | None = None

    async def attempt(
        self,
        values: Mapping[str, str],
        state: State,
        log: WriteLog,
        deadline: float,
        intends: Intends,
        is_alone: bool = True,
    ) -> Attempt:
        """Raises as a run in the browser does, where that would not help."""
        recipe = self.path.recipe
        if self.path.obstacle or recipe is None or self.tasklet.draft:
            return Attempt()
        if self.path.is_due:
            self.path = self.path.but(unsampled=0, sampled_at=time.time())
            return Attempt()
        from trodden.direct.client import Client, Connections
        from trodden.direct.execution import DirectExecution
        from trodden.direct.fetching import Fetcher
        from trodden.direct.replay import Player

        if self._connections is None:
            self._connections = Connections(self.site)
            self._stack.push_async_callback(self._connections.aclose)
        self._sandboxes = self._sandboxes or await self._stack.enter_async_context(AsyncMonty())
        self.path = self.path.after_untaped_run()
        client = Client(self._connections, self.site, self.url, state, deadline)
        fetcher = Fetcher(recipe, client, self.url, stored_texts(state, origin(self.url)))
        key = run_key(self.tasklet, self.url, values, log.secrets)
        player = Player(fetcher, self.tasklet.code, self._sandboxes)
        run = DirectExecution(player, self.tasklet, values, log, key, intends, is_alone)
        try:
            await run.perform()
        except SurpriseError as surprise:
            await client.await_turn()
            return Attempt(surprise=str(surprise), sent=run.sent if log.writes else None)
        return Attempt(True, value=run.value, final_url=run.final_url, requests=fetcher.sent)

    def learn(self, taped: TapedRun | None, writes: Sequence[Write], attempt: Attempt) -> None:
        """From a run in the browser that is done."""
        if taped is None or taped.code != self.tasklet.code:
            self.path = self.path.after_untaped_run()
            return
        try:
            self.path = self.path.after(recipe_of(taped, self.url, writes), bool(attempt.surprise))
        except ObstacleError as obstacle:
            self.path = self.path.after(obstacle, bool(attempt.surprise))
        except (ValueError, LookupError, RecursionError, CookieError):
            unread = ObstacleError("its traffic could not be read")
            self.path = self.path.after(unread, bool(attempt.surprise))

    async def aclose(self) -> None:
        await self._stack.aclose()
