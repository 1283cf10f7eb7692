"""The tools for whole tasks. Their docstrings are what the client's model reads."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

from mcp.server.mcpserver import Context
from mcp.types import InputRequiredResult

from trodden.api.run import PAGES, RATE
from trodden.compiler.program import with_program
from trodden.core.errors import InputError
from trodden.core.frozen import Frozen
from trodden.core.graph import Exploration
from trodden.core.outcome import Outcome
from trodden.core.tasklet import Parameter
from trodden.core.urls import checked_url, origin
from trodden.mcp.state import ServerState
from trodden.scheduler.plans import replay_of
from trodden.scheduler.run import Run
from trodden.store.library import Library
from trodden.text.task import checked_task

_LISTED = 200


class Listed(Frozen):
    id: str
    sentence: str
    url: str
    parameters: tuple[Parameter, ...]
    writes: bool
    draft: bool


class Listing(Frozen):
    tasklets: tuple[Listed, ...]
    total: int


@dataclass
class TaskTools:
    state: ServerState

    async def run_task(
        self,
        task: str,
        url: str,
        context: Context,
        tier: Literal["library", "graph", "search"] | None = None,
        pick: int | None = None,
    ) -> Outcome | InputRequiredResult:
        """Do a task from its sentence with no model: by a stored tasklet, else by a slow search.

        Use tier="library" to try the stored ones alone. If the status is unsure and no write was
        sent, pick a candidate by its place (from 1), or use open_page.
        """
        if pick is not None and pick < 1:
            raise InputError("pick counts from 1.")
        state, asker = self.state, self.state.approvals.asker(context)
        run, task = Run(state.store, state.settings(url, asker)), checked_task(task)
        return await state.approvals.attend(context, asker, lambda: run.task(task, tier, pick))

    async def list_tasklets(self, url: str | None = None) -> Listing:
        """List the stored scripts and their parameters, the last used first; with a url, only those
        of that site.
        """
        found = [
            each
            for each in Library(self.state.store).all()
            if not url or origin(each.url) == origin(checked_url(url))
        ]
        listed = (
            Listed(
                id=each.id,
                sentence=each.sentence,
                url=each.url,
                parameters=each.parameters,
                writes=each.writes,
                draft=each.draft,
            )
            for each in found[:_LISTED]
        )
        return Listing(tasklets=tuple(listed), total=len(found))

    async def replay_tasklet(
        self, tasklet: str, context: Context, values: dict[str, str] | None = None
    ) -> Outcome | InputRequiredResult:
        """Do a stored tasklet again, by its id, with other values for its parameters.

        With no values, it takes those of its plan that waits. A write needs the user's approval.
        """
        state, asker = self.state, self.state.approvals.asker(context)
        found = with_program(Library(state.store).get(tasklet))
        url, arguments, waiting = replay_of(state.store, found, None, values or {})
        run = Run(state.store, state.settings(url, asker))
        if waiting:
            work = partial(run.carry_out, waiting.plan.id, found, arguments)
        else:
            work = partial(run.replay, found, arguments, None, stored=True)
        return await state.approvals.attend(context, asker, work)

    async def explore_site(self, url: str, pages: int = 50) -> Exploration:
        """Map a site, changing nothing, so that later tasks on it load fewer pages.

        A second call goes on from the first.
        """
        if not 0 < pages <= PAGES:
            raise InputError(f"pages must be from 1 to {PAGES}.")
        from trodden.scheduler.exploring import explore

        return await explore(self.state.store, self.state.settings(url), pages, RATE)
