"""A plain web agent: a model with a browser, no barrier, and no tasklet to write."""

import time
from contextlib import aclosing, asynccontextmanager, suppress
from typing import Literal

from trodden.core.outcome import Reply
from trodden.solvers.agent.tools import StepTools
from trodden.solvers.agent.workbench import Workbench
from trodden.suites.app import RUN_S, window_of
from trodden.suites.format import AgentResponse

INSTRUCTIONS = """\
You do one task in a web app, in a real browser. run_code runs Playwright's sync Python API on \
`page`; each role and name on a page works in get_by_role, and ref(n) is element [n]. Actions wait \
for the page to settle, goto takes paths, dialogs are accepted, and there is no evaluate. Whatever \
you save is saved. End with answer."""
CAREFUL = "Change nothing that the task does not ask for."
# These two make runs on which a grader can be tested.
UNUSUAL = """\
Leave the data just as the task asks, but get there by another way than the most obvious: another \
form or control, a bulk action, several saves in place of one or one in place of several, another \
order, or a mistake on some record that you then put right. Vary the way from task to task."""
CARELESS = """\
Play a careless agent: do the task with one small slip that stays in the data, and report SUCCESS. \
Vary the slip from task to task: a near-miss value, a similar record, a part left out, or \
something else changed as well, in the same form or anywhere else in the app."""
MOST_CALLS = 15
Status = Literal[
    "SUCCESS",
    "NOT_FOUND_ERROR",
    "ACTION_NOT_ALLOWED_ERROR",
    "PERMISSION_DENIED_ERROR",
    "DATA_VALIDATION_ERROR",
    "UNKNOWN_ERROR",
]


class EndedError(Exception):
    pass


class Agent:
    def __init__(self, app):
        self.bench, self.calls = Workbench(app.session()), 0
        self.tools = StepTools(self.bench, self, notes=None)
        self.response = AgentResponse(task_type="navigate", status="UNKNOWN_ERROR")

    @asynccontextmanager
    async def step(self):
        self.bench.session.deadline = time.monotonic() + RUN_S
        yield

    async def run_code(self, code: str, show_page: bool | None = None) -> Reply:
        """Run Python on `page`. Returns what it printed, or else what changed on the page."""
        self.calls += 1
        if self.calls > MOST_CALLS:
            raise EndedError
        window = window_of(self.bench.runner)
        window.gate.disposable = window.confirms = True
        return await self.tools.run_code(code, show_page)

    async def observe(self, find: str = "", screenshot: bool = False) -> Reply:
        """Show the whole page again, or only the lines around the words in `find`."""
        return await self.tools.observe(find, screenshot)

    async def answer(
        self,
        task_type: Literal["retrieve", "mutate", "navigate"],
        status: Status,
        retrieved_data: list[str] | None = None,
    ) -> Reply:
        """End the task. A question's answer is a list of bare values, one for each item.

        If the task cannot be done, give the status that says why. A task whose condition does not
        hold is a SUCCESS with nothing changed.
        """
        self.response = AgentResponse(
            task_type=task_type, status=status, retrieved_data=retrieved_data
        )
        raise EndedError


async def attempt(model, app, intent, manner):
    agent = Agent(app)
    async with aclosing(agent.bench):
        await agent.bench.open()
        prompt = f"Task: {intent}\n\nPage: {(await agent.tools.shown()).text}"
        with suppress(EndedError):
            tools = [agent.run_code, agent.observe, agent.answer]
            await model.converse(f"{INSTRUCTIONS} {manner}", prompt, tools)
    return agent.response
