"""The tools for whole tasks. Their docstrings are what the client's model reads."""

from dataclasses import dataclass
from typing import Literal

from mcp.server.mcpserver import Context
from mcp.types import InputRequiredResult

from trodden.api.run import PAGES, RATE, replay_with
from trodden.core.errors import InputError
from trodden.core.frozen import Frozen
from trodden.core.graph import Exploration
from trodden.core.outcome import Outcome
from trodden.core.tasklet import Parameter
from trodden.core.urls import checked_url, origin
from trodden.mcp.state import Desk
from trodden.scheduler import upkeep
from trodden.scheduler.run import Run
from trodden.solvers.search.language.sentence import checked_task
from trodden.store.library import Library

_LISTED = 200


class Listed(Frozen):
    id: str
    sentence: str
    url: str
    parameters: tuple[Parameter, ...]
    writes: bool


class Listing(Frozen):
    tasklets: tuple[Listed, ...]
    total: int


@dataclass
class TaskTools:
    desk: Desk

    async def run_task(
        self,
        task: str,
        url: str,
        context: Context,
        tier: Literal["library", "graph", "search"] | None = None,
        pick: int | None = None,
    ) -> Outcome | InputRequiredResult:
        """Do a task on a web site from one sentence: go somewhere, answer a question or change something. Try this first.

        Name the record and give every value, with free text in quotes. A write needs the user's approval, which you cannot
        give. If the status is unsure and no write was sent, pick a candidate by its place (from 1), or use open_page.
        """
        if pick is not None and pick < 1:
            raise InputError("pick counts from 1.")
        desk, asker = self.desk, self.desk.approvals.asker(context)
        run, task = Run(desk.store, desk.settings(url, asker)), checked_task(task)
        return await desk.approvals.attend(context, asker, lambda: run.task(task, tier, pick))

    async def list_tasklets(self, url: str | None = None) -> Listing:
        """List the stored scripts and their parameters, the last used first; with a url, only those of that site."""
        found = [
            each
            for each in Library(self.desk.store).all()
            if not url or origin(each.url) == origin(checked_url(url))
        ]
        listed = (
            Listed(
                id=each.id,
                sentence=each.sentence,
                url=each.url,
                parameters=each.parameters,
                writes=each.writes,
            )
            for each in found[:_LISTED]
        )
        return Listing(tasklets=tuple(listed), total=len(found))

    async def replay_tasklet(
        self, tasklet: str, context: Context, values: dict[str, str] | None = None
    ) -> Outcome | InputRequiredResult:
        """Do a stored tasklet again, by its id, with other values for its parameters. A write needs the user's approval."""
        desk, asker = self.desk, self.desk.approvals.asker(context)
        found = Library(desk.store).get(tasklet)
        settings = desk.settings(found.url, asker)
        return await desk.approvals.attend(
            context, asker, lambda: replay_with(desk.store, settings, found, values)
        )

    async def explore_site(self, url: str, pages: int = 50) -> Exploration:
        """Map a site, changing nothing, so that later tasks on it load fewer pages. A second call goes on from the first."""
        if not 0 < pages <= PAGES:
            raise InputError(f"pages must be from 1 to {PAGES}.")
        return await upkeep.explore(self.desk.store, self.desk.settings(url), pages, RATE)
