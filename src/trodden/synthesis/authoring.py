"""The tools with which a model makes templates. Their docstrings are what it reads.

The built-in author and the MCP server both offer these.
"""

import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from trodden.browser.screenshot import screenshot_of
from trodden.compiler.program import file_of
from trodden.core.errors import InputError, SiteError, StepError
from trodden.core.outcome import Outcome, Reply
from trodden.core.prompts import quoted
from trodden.core.rules import Rules
from trodden.core.tasklet import Tasklet
from trodden.core.template import slots
from trodden.core.timeouts import time_limit
from trodden.core.urls import shape
from trodden.runtime.program import parse, tasklet_of
from trodden.solvers.agent.handing_in import body_of
from trodden.solvers.agent.shared import Shared
from trodden.solvers.agent.tools import StepTools
from trodden.solvers.agent.view import BUDGET
from trodden.solvers.agent.workbench import Workbench
from trodden.store.notes import Notes
from trodden.suites.app import RUN_S, App, Recording, window_of
from trodden.suites.format import Call, TemplateSkill, Values
from trodden.synthesis.builder import Builder
from trodden.synthesis.functions import functions_on, uncovered_in, used_by
from trodden.synthesis.gates import DiscardedError
from trodden.synthesis.guide import WIDEN
from trodden.synthesis.skills import DESCRIPTIONS, objection_to
from trodden.synthesis.trace import trace_of
from trodden.synthesis.trial import Trial

NAMES = ("observe", "run_code", "solve", "keep", "build_on")


class _Solved(NamedTuple):
    trial: Trial
    examples: Sequence[Values]
    impossible: Sequence[Values]
    refused: Recording | None  # the run with the first values for which it cannot be done


@dataclass
class AuthorTools:
    builder: Builder
    app: App
    notes: Notes
    wanted: int  # templates
    is_guided: bool = True  # the model is told what the suite does not cover
    _setup: tuple[Call, ...] = ()
    _steps: StepTools | None = None
    _solved: _Solved | None = None
    _areas: set[str] = field(default_factory=set)  # of which the model has had a screenshot

    @property
    def is_done(self) -> bool:
        return len(self.builder.suite.templates) >= self.wanted

    async def begin(self) -> Reply:
        """Get the suite as it stands, the functions that its programs share, and the start page."""
        await self.aclose()
        page = await self.run_code("", show_page=True)
        shared = self._shared().code
        parts = [
            *(
                f"Template {template.id} ({template.skill}): {quoted(template.wordings[0])}"
                for template in self.builder.suite.templates
            ),
            f"Your code can call these without defining them:\n{shared}" if shared else "",
            self._progress(),
        ]
        return page.but(result="\n".join(filter(None, parts)))

    async def observe(
        self, find: str = "", screenshot: bool = False, budget: int = BUDGET
    ) -> Reply:
        """Show the whole page again, or only the lines around the words in `find`.

        The screenshot has the elements' numbers drawn on it.
        """
        return await (await self._tools()).observe(find, screenshot, budget)

    async def run_code(
        self,
        code: str,
        show_page: bool | None = None,
        fresh: bool = False,
        reads: list[str] | None = None,
        ignored: list[str] | None = None,
    ) -> Reply:
        """Run Python on the open `page`. Variables and functions last until the next solve.

        Returns what it printed and each held or sent request. If it printed nothing, or show_page
        is true, also what changed on the page; a new kind of page comes with a screenshot.
        fresh=true starts again from the start page.
        """
        tools = await self._tools()
        reply = await tools.run_code(code, show_page, fresh, reads, ignored)
        runner = tools.bench.runner
        async with self.step():
            pages = await runner.pages()
        seen = {function for page in pages for function in functions_on(page)}
        if not seen <= set(self.builder.suite.seen):
            self.builder.update(seen=tuple(sorted({*self.builder.suite.seen, *seen})))
        if (area := shape(pages[-1].url)) in self._areas:
            return reply
        self._areas.add(area)
        return reply.but(picture=await screenshot_of(window_of(runner), self.app.secrets))

    async def solve(
        self,
        code: str,
        examples: list[dict[str, str]],
        impossible: list[dict[str, str]] | None = None,
        reads: list[str] | None = None,
        ignored: list[str] | None = None,
    ) -> Reply:
        """Test a program on the reset app, and get its trace. Nothing is kept yet.

        examples: about six sets of values for run's parameters, as a user would write them (a list
        as "A, B and C"), with real records and varied outcomes. The first two are run now, and the
        first must change something if the program can. impossible: one plausible set for which the
        task cannot be done, as a record or option is not found or the site rejects it; it must not
        be a typo for a real name. Later programs can call the functions of one that is kept.
        """
        rules = Rules(reads=tuple(reads or ()), ignored=tuple(ignored or ()))
        rules |= self._steps.bench.rules if self._steps else Rules()
        tasklet = self._tasklet("A task", self._shared().linked(code), rules)
        names = {parameter.name for parameter in tasklet.parameters}
        if any(parameter.type in ("secret", "file") for parameter in tasklet.parameters):
            raise InputError("A task of a suite can have no Secret and no File.")
        if len(examples) < (2 if names else 1):
            raise InputError("Give at least two examples.")
        if any(values.keys() != names for values in (*examples, *(impossible or ()))):
            raise InputError(f"Each example must have just these values: {sorted(names)}.")
        self._solved = None
        await self.aclose()
        try:
            self._solved = solved = await self._tested(tasklet, examples, impossible or [])
        except DiscardedError as discard:
            self.builder.note_discard(self.app, "a model's program", discard)
            raise StepError(self.app.secrets.mask(discard.reason)) from None
        runs = (solved.trial.first, solved.trial.other, solved.refused)
        traces = "\n".join(trace_of(run) for run in runs if run)
        return Reply(
            result=self.app.secrets.mask(f"{traces}\nIt has passed. Now call keep."),
            picture=solved.trial.first.screenshot,
        )

    async def _tested(
        self, tasklet: Tasklet, examples: Sequence[Values], impossible: Sequence[Values]
    ) -> _Solved:
        self.builder.link(tasklet)
        values, refused = examples[0], None
        try:
            trial = await Trial.begin(self.app, self.builder.suite, tasklet, values, self._setup)
            for values in examples[1:2]:
                await trial.try_other(values)
        except DiscardedError as discard:
            raise DiscardedError(discard.gate, f"With {quoted(values)}: {discard.reason}") from None
        for values in impossible[:1]:
            await self.app.restore(self._setup)
            refused = await self.app.record(trial.tasklet, values, trial.is_brief)
        return _Solved(trial, examples, impossible, refused)

    async def keep(self, wordings: list[str], skill: TemplateSkill) -> Reply:
        """Keep the program that solve has just passed, with three or four wordings."""
        if self._solved is None:
            raise InputError("No program has passed since the last keep: call solve first.")
        trial, examples, impossible, refused = self._solved
        if objection := objection_to(skill, trial.first):
            raise InputError(objection)
        tasklet = with_wordings(trial.tasklet, wordings, examples[0])
        try:
            template = self.builder.keep(
                trial, tasklet, skill, used_by(trial.first), examples, impossible
            )
        except DiscardedError as discard:
            self.builder.note_discard(self.app, wordings[0], discard)
            raise StepError(f'It has failed the gate "{discard.gate}": {discard.reason}') from None
        if refused and len(self.builder.tasks_of(template)) < self.builder.per_class:
            self.builder.add(self.app, template, refused, is_impossible=True)
        self._solved = None
        return Reply(result=f"It is template {template.id}.\n{self._progress()}")

    async def build_on(self, template: int) -> Reply:
        """From now on, explore and solve in the state that this template's first example leaves.

        Each task made meanwhile starts in that state. 0 goes back to the app's own data.
        """
        known = {found.id: found for found in self.builder.suite.templates}
        if template and not (
            template in known and self.builder.tasklets[known[template].tasklet].writes
        ):
            raise InputError(f"There is no template {template} that changes data.")
        earlier = known.get(template)
        self._setup = (*earlier.setup, earlier.call(earlier.examples[0])) if earlier else ()
        await self.aclose()
        if earlier is None:
            return Reply(result="Goals now start from the app's own data.")
        values = quoted(earlier.examples[0])
        return Reply(result=f"Goals now build on template {template}, with {values}.")

    def _progress(self) -> str:
        suite = self.builder.suite
        if self.is_done:
            return f"The suite has {len(suite.templates)} templates, which is enough."
        lines = [f"The suite has {len(suite.templates)} of {self.wanted} templates."]
        if not self.app.is_disposable:
            lines.append("This site is no sandbox, so no task may change data.")
        if self._setup:
            lines.append("Goals still build on an earlier one; build_on(0) ends that.")
        if self.is_guided:
            counts = Counter(template.skill for template in suite.templates)
            lines.append("By skill: " + ", ".join(f"{key} {counts[key]}" for key in DESCRIPTIONS))
            lines += [WIDEN, uncovered_in(suite)]
        return self.app.secrets.mask("\n".join(lines))

    def _shared(self) -> Shared:
        return Shared.of(reversed(self.builder.tasklets.values()))

    def _tasklet(self, sentence: str, code: str, rules: Rules) -> Tasklet:
        file = file_of(sentence, self.builder.suite.url, body_of(code), rules | parse(code).rules)
        tasklet = tasklet_of(file, "The code")
        return tasklet.but(draft=tasklet.writes)

    async def _tools(self) -> StepTools:
        """Exploring begins on the app's own data, with what the goals build on."""
        if self._steps is None:
            await self.app.restore(self._setup)
            self.app.spoil()
            bench = Workbench(self.app.session(), shared=self._shared())
            async with self.step():
                await bench.open()
            self._steps = StepTools(bench, self, self.notes)
        return self._steps

    @asynccontextmanager
    async def step(self) -> AsyncIterator[None]:
        if self._steps:
            self._steps.bench.session.deadline = time.monotonic() + RUN_S
        try:
            async with time_limit(RUN_S):
                yield
        except TimeoutError:
            raise SiteError(f"The call was stopped after {RUN_S:g} s.") from None

    async def conclude(self, work: Awaitable[None], ends: bool) -> Outcome | None:
        """No tool of these ends a task."""
        await work
        return None

    async def aclose(self) -> None:
        steps, self._steps = self._steps, None
        if steps:
            await steps.bench.aclose()


def with_wordings(tasklet: Tasklet, wordings: Sequence[str], values: Values) -> Tasklet:
    """The first becomes its sentence. Each must have every value."""
    texts = list(dict.fromkeys(" ".join(wording.split()) for wording in wordings))
    if len(texts) < 2:
        raise InputError("Give at least two different wordings.")
    for text in texts:
        if set(slots(text)) != values.keys():
            needed = ", ".join(f"{{{name}}}" for name in values) or "no {name}"
            raise InputError(f"Each wording must have just {needed}, unlike {quoted(text)}.")
    file = file_of(texts[0], tasklet.url, body_of(tasklet.code), parse(tasklet.code).rules)
    named = tasklet_of(file, "The code")
    learned = tuple(item.but(default=values.get(item.name)) for item in named.parameters)
    return tasklet.but(
        id=named.id, sentence=texts[0], wordings=tuple(texts[1:]), code=file, parameters=learned
    )
