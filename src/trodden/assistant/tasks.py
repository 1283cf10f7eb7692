"""The tools for whole tasks. Their docstrings are what the client's model reads."""

from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Literal

from trodden.api.looking import PAGES, RATE
from trodden.assistant.state import AssistantState, Caller
from trodden.compiler.program import with_program
from trodden.core.errors import InputError
from trodden.core.frozen import Frozen
from trodden.core.graph import Exploration
from trodden.core.outcome import Outcome
from trodden.core.tasklet import Parameter, Tasklet
from trodden.core.urls import checked_url, is_app, origin
from trodden.scheduler.library import open_library
from trodden.scheduler.plans import replay_of
from trodden.scheduler.run import Run
from trodden.text.task import checked_task

_LISTED, _FOUND = 200, 10
_OFFERED = 20  # as tools
_EXPLORING_S = 45.0  # some clients cancel a call after a minute


class Listed(Frozen):
    id: str
    sentence: str
    summary: str
    url: str
    parameters: tuple[Parameter, ...]
    writes: bool
    draft: bool


class Listing(Frozen):
    tasklets: tuple[Listed, ...]
    total: int


@dataclass
class TaskTools:
    state: AssistantState
    _found: list[str] = field(default_factory=list)  # by the last search

    async def run_task(
        self,
        caller: Caller,
        task: str,
        url: str,
        tier: Literal["library", "graph", "search"] | None = None,
        pick: int | None = None,
    ) -> Outcome:
        """Do a task from its sentence with no model: by a stored tasklet, else by a short search.

        Use tier="library" to try the stored ones alone. If the status is unsure and no write was
        sent, pick a candidate by its place (from 1), or use open_page.
        """
        if pick is not None and pick < 1:
            raise InputError("pick counts from 1.")
        run = Run(self.state.store, self.state.settings(url, caller))
        await self.state.make_way(checked_url(url))
        return await run.task(checked_task(task), tier, pick)

    async def list_tasklets(
        self, caller: Caller, url: str | None = None, query: str = ""
    ) -> Listing:
        """List the stored tasklets and their parameters, the last used first.

        With a url, only those of that site. With a query, the ten nearest in meaning, which are
        then offered as tools.
        """
        url = url and checked_url(url)
        if query.strip():
            found = await self.state.memory.nearest(checked_task(query), url or None, _FOUND)
            self._found = [tasklet.id for tasklet in found]
        else:
            stored = open_library(self.state.store).all()
            found = [tasklet for tasklet in stored if not url or origin(tasklet.url) == origin(url)]
        listed = (
            Listed(
                writes=tasklet.writes,
                **{
                    name: getattr(tasklet, name) for name in Listed.model_fields.keys() - {"writes"}
                },
            )
            for tasklet in found[:_LISTED]
        )
        return Listing(tasklets=tuple(listed), total=len(found))

    def offered(self) -> list[Tasklet]:
        """The tasklets that stand as tools: those last found, and then those last used."""
        library = open_library(self.state.store)
        proved = library.summaries()
        ids = dict.fromkeys([*(id for id in self._found if id in proved), *proved])
        tasklets = (library.get(id) for id in ids)
        allowed = (tasklet for tasklet in tasklets if self.state.may_open(tasklet.url))
        return sorted(islice(allowed, _OFFERED), key=lambda tasklet: tasklet.id)

    async def replay_tasklet(
        self, caller: Caller, tasklet: str, values: dict[str, str] | None = None
    ) -> Outcome:
        """Do a stored tasklet again, by its id, with other values for its parameters.

        With no values, it takes those of its plan that waits. A write needs the user's approval.
        """
        store = self.state.store
        found = with_program(open_library(store).get(tasklet))
        url, arguments, waiting = replay_of(store, found, None, values or {})
        settings = self.state.settings(url, caller)
        if is_app(url) and found.draft:  # else a model could approve its own program
            settings = replace(settings, yes=False)
        run = Run(store, settings)
        await self.state.make_way(url)
        if waiting:
            return await run.carry_out(waiting.plan.id, found, arguments)
        return await run.replay(found, arguments, None, stored=True)

    async def explore_site(self, caller: Caller, url: str, pages: int = 50) -> Exploration:
        """Map a site, changing nothing, so that later tasks on it are told their way.

        A second call goes on from the first.
        """
        if not 0 < pages <= PAGES:
            raise InputError(f"pages must be from 1 to {PAGES}.")
        from trodden.scheduler.exploring import explore

        settings = self.state.settings(url, caller)
        settings = replace(settings, timeout=min(settings.timeout, _EXPLORING_S))
        return await explore(self.state.store, settings, pages, RATE)
