"""Replays one tasklet on one site directly where it may, and learns from its browser runs."""

from __future__ import annotations

import ipaddress
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from functools import partial
from http.cookies import CookieError
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import getproxies

from pydantic import ValidationError
from pydantic_monty import AsyncMonty

from trodden.core.errors import SiteError
from trodden.core.protocols import Intends
from trodden.core.site import Site
from trodden.core.states import State, stored_texts
from trodden.core.tape import TapedRun
from trodden.core.tasklet import Tasklet
from trodden.core.urls import is_app, origin
from trodden.core.writes import Write
from trodden.direct.errors import ObstacleError, SurpriseError
from trodden.direct.fast_path import FastPath
from trodden.direct.recipes.learning import recipe_of
from trodden.runtime.log import SentWrite, WriteLog

if TYPE_CHECKING:  # a run in the browser loads no HTTP client
    from trodden.direct.client import Client, Connections
    from trodden.direct.execution import DirectExecution, Order
    from trodden.direct.recipes.recipe import Recipe
    from trodden.direct.scriptless.admission import Way

SETTING = "TRODDEN_DIRECT"
_UNREADABLE = (ValueError, LookupError, RecursionError, CookieError, SiteError)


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
        if self.path.obstacle or self.tasklet.draft:
            return Attempt()
        if self.path.is_due:
            self.path = self.path.sampled()
            return Attempt()
        from trodden.direct.client import Client, Connections
        from trodden.direct.execution import Order

        if self._connections is None:
            self._connections = Connections(self.site)
            self._stack.push_async_callback(self._connections.aclose)
        self._sandboxes = self._sandboxes or await self._stack.enter_async_context(AsyncMonty())
        self.path = self.path.after_untaped_run()
        cookies = self.path.lasting_cookies
        order = Order(
            self.tasklet, self.url, values, log, intends, is_alone, self._sandboxes, cookies
        )
        client = partial(Client, self._connections, self.site, self.url, state, deadline)
        for run in self._executions(order, client, state):
            try:
                await run.perform()
            except SurpriseError as surprise:
                await run.client.await_turn()
                attempt = Attempt(surprise=str(surprise), sent=run.sent if log.writes else None)
            else:
                return Attempt(True, "", None, run.value, run.final_url, run.client.sent)
            if attempt.sent:
                break
        return attempt

    def _executions(
        self, order: Order, client: Callable[[], Client], state: State
    ) -> Iterator[DirectExecution]:
        """A recipe comes first, as it leaves out the pages that only lead on."""
        by_recipe, scriptless = self.path.by_recipe, self.path.scriptless
        if by_recipe.recipe and not by_recipe.obstacle:
            from trodden.direct.recipes.execution import RecipeExecution

            storage = stored_texts(state, origin(self.url))
            yield RecipeExecution(order, client(), by_recipe.recipe, storage)
        if scriptless.way and not scriptless.obstacle:
            from trodden.direct.scriptless.execution import ScriptlessExecution

            yield ScriptlessExecution(order, client(), scriptless.way)

    async def learn(
        self, taped: TapedRun | None, writes: Sequence[Write], attempt: Attempt
    ) -> None:
        """From a run in the browser that is done."""
        if taped is None or taped.code != self.tasklet.code:
            self.path = self.path.after_untaped_run()
            return
        was_surprised = bool(attempt.surprise)
        way = await self._way_of(taped, writes) if self.path.wants_shadow else None
        path = self.path if was_surprised else self.path.sampled()  # other rows may have taught it
        self.path = path.but(
            by_recipe=path.by_recipe.after(self._recipe_of(taped, writes), was_surprised),
            scriptless=path.scriptless.after(way, was_surprised) if way else path.scriptless,
            lasting_cookies=path.lasting_cookies | _cookies_in_check(taped),
        )

    def _recipe_of(self, taped: TapedRun, writes: Sequence[Write]) -> Recipe | ObstacleError:
        try:
            return recipe_of(taped, self.url, writes)
        except ObstacleError as obstacle:
            return obstacle
        except _UNREADABLE:
            return ObstacleError("its traffic could not be read")

    async def _way_of(self, taped: TapedRun, writes: Sequence[Write]) -> Way | ObstacleError:
        from trodden.direct.scriptless.shadow import way_of

        try:
            return await way_of(taped, self.tasklet, self.url, writes, self.path.scriptless.way)
        except ObstacleError as obstacle:
            return obstacle
        except _UNREADABLE:
            return ObstacleError("its traffic could not be read")

    async def aclose(self) -> None:
        await self._stack.aclose()


def _cookies_in_check(taped: TapedRun) -> set[str]:
    first = taped.tapes["check"].exchanges[:1] if "check" in taped.tapes else []
    pairs = (pair for one in first for pair in one.headers.get("cookie", "").split(";"))
    return {pair.partition("=")[0].strip() for pair in pairs}
