"""Runs a sign-in tasklet. Its check says whether the site knows the user, and its commits are not
changes: they need no approval, and are not logged.
"""

from __future__ import annotations

import math
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

from trodden.browser.contexts import Contexts
from trodden.core.errors import SiteError
from trodden.core.secrets import Secrets
from trodden.core.states import State
from trodden.core.tasklet import Tasklet
from trodden.runtime.approval import Approval
from trodden.runtime.blocks import Block, Commit
from trodden.runtime.errors import ProgramError, RejectedError, UnsureError
from trodden.runtime.log import WriteLog
from trodden.runtime.program import parse
from trodden.runtime.runner import Runner
from trodden.runtime.session import Session
from trodden.text.values import Value, convert


class SignInSession:
    def __init__(self, contexts: Contexts, tasklet: Tasklet, url: str) -> None:
        self._tasklet, self._log = tasklet, WriteLog("", Secrets(), journal=None)
        self._session = Session(
            contexts, url, Approval(), self._log, math.inf, expects_sign_in=True
        )
        self._session.policy.rules |= parse(tasklet.code).rules

    async def holds(self, values: Mapping[str, str], state: State | None = None) -> bool:
        """Whether a fresh context, with this state or else the run's own, is signed in."""
        async with self._window(state) as runner:
            try:
                holds = await runner.call(self._tasklet.code, "check", self._arguments(values))
            except ProgramError:
                return False
            status = (await runner.driver.look()).status
            if status >= 500 or status == 429:
                raise SiteError(f"The site answered {status} at {self._session.url}.")
            return bool(holds)

    async def sign_in(self, values: Mapping[str, str], secrets: Mapping[str, str]) -> State:
        """Raises `RejectedError` if something was sent, and the site does not know the user."""
        for secret in secrets.values():
            self._log.secrets.add(secret)
        try:
            state = await self._run({**values, **secrets})
        except (ProgramError, RejectedError, UnsureError, SiteError) as error:
            message = self._log.secrets.mask(str(error)).rstrip(".")
            if self._log.writes and isinstance(error, ProgramError | RejectedError):
                raise RejectedError(message) from None
            raise SiteError(f"The sign-in has failed: {message}.") from None
        if not await self.holds(values, state):
            raise RejectedError("its check is false afterwards")
        return state

    async def _run(self, values: Mapping[str, str]) -> State:
        async def approve(_: Commit) -> None:
            pass

        def new_commit(runner: Runner) -> Block:
            return Commit(runner.driver, runner.forms, log=self._log, approve=approve)

        async with self._window(None, commits=True) as runner:
            runner.new_block = new_commit
            await runner.call(self._tasklet.code, "run", self._arguments(values))
            state: State = await runner.driver.guarded(runner.driver.storage())
            return state

    @asynccontextmanager
    async def _window(self, state: State | None, commits: bool = False) -> AsyncIterator[Runner]:
        runner = await self._session.open(commits, state, self._session.url)
        try:
            yield runner
        finally:
            await runner.close()

    def _arguments(self, values: Mapping[str, str]) -> dict[str, Value]:
        given = (parameter for parameter in self._tasklet.parameters if parameter.name in values)
        return {parameter.name: convert(parameter, values[parameter.name]) for parameter in given}
