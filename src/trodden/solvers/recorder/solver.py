"""Makes a tasklet of what a person does once in a window."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from trodden.core.outcome import Candidate
from trodden.core.stages import Stage
from trodden.core.trace import Step
from trodden.core.writes import Change, Request, Write
from trodden.runtime.errors import RejectedError, UnsureError
from trodden.runtime.execution import Execution
from trodden.runtime.program import parse
from trodden.solvers.recorder.watcher import Recorder
from trodden.solvers.search.acting.locate import locate
from trodden.solvers.search.checks.policy import is_noise, is_search_box
from trodden.solvers.search.checks.proof import judge, only_asks
from trodden.solvers.search.generalising import (
    name_of,
    record_keys,
    shortened,
    stage_of,
    unnamed_record,
    value_tokens,
)
from trodden.solvers.search.job import Job
from trodden.solvers.search.language.numbers import as_number
from trodden.solvers.search.language.records import titles
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.solver import NotSolvedError, Solution


class Part(NamedTuple):
    steps: Sequence[Step]
    downloads: bool


@dataclass
class RecordSolver:
    job: Job
    task: str
    finished: Callable[[], Awaitable[object]]
    tier: None = None
    candidates: tuple[Candidate, ...] = ()
    outstanding: str = ""
    _stages: list[Stage] = field(default_factory=list)

    def learned(self) -> Solution:
        return self.job.staging.learned(Sentence(self.task), self._stages, frozenset(), "")

    async def solve(self) -> None:
        staging = self.job.staging
        recorder = await self._watch()
        if not recorder.steps:
            raise NotSolvedError("nothing was done in the window", plausible=False)
        parts = _parts([_as_meant(step) for step in recorder.steps], recorder.downloading)
        steps = [step for part in parts for step in shortened(part.steps, part.downloads)]
        self.task = completed(self.task, steps, bool(recorder.selected))
        sentence = Sentence(self.task)
        writes = any(part.steps[-1].sent for part in parts)
        answer = [recorder.selected] if recorder.selected and not writes else []
        for part in parts:
            self._stages.append(self._stage(sentence, part, answer if part is parts[-1] else []))
            staging.forms.append(part.steps[-1].before)
        if writes:
            await self._prove(sentence, [part.steps for part in parts])
        else:
            await staging.perform(sentence, self._stages, "", None, answer or None)

    def _stage(self, sentence: Sentence, part: Part, answer: Sequence[str]) -> Stage:
        last, site = part.steps[-1], self.job.staging.site
        stage = stage_of(sentence, part.steps, last.sent, site, answer, part.downloads)
        if stage is None:
            raise NotSolvedError(
                f'the marked text "{answer[0]}" is not a labelled value of the page',
                plausible=False,
            )
        return stage.but(check=stage.check.but(result="asks")) if only_asks(last) else stage

    async def _watch(self) -> Recorder:
        """Until the person has finished. Their writes are logged, and go through."""
        staging = self.job.staging
        tab = await staging.tabs.open_tab()

        def journal(request: Request) -> None:
            saved = [step for step in recorder.steps if step.change and _as_meant(step).change]
            changes = {step.change.field: step.change for step in saved if step.change}
            new = tuple(change for change in changes.values() if change not in logged)
            logged.extend(new)
            url, record = request.url.partition("?")[0], "".join(titles(tab.page)[:1])
            staging.session.log.begin(
                Write(method=request.method, url=url, record=record, changes=new)
            )

        def counts(request: Request) -> bool:
            return tab.policy.is_write(request) and not is_noise(request)

        logged: list[Change] = []
        recorder = Recorder(tab, staging.secrets, counts, journal)
        await recorder.start()
        await staging.arrive(tab, staging.url)
        ends = [asyncio.ensure_future(end) for end in (self.finished(), recorder.closed.wait())]
        try:
            await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for end in ends:
                end.cancel()
        await recorder.stop()
        return recorder

    async def _prove(self, sentence: Sentence, parts: list[Sequence[Step]]) -> None:
        """`before` cannot be read now, so a check that needs it gives way to the trace."""
        session = self.job.staging.session
        verdicts = [
            judge(tuple(shortened(part)), stage.check)
            for part, stage in zip(parts, self._stages, strict=True)
            if part[-1].sent
        ]
        if refusal := next((found for found in verdicts if found.state == "rejected"), None):
            session.log.settle("rejected")
            raise RejectedError(refusal.reason)
        tasklet, values = self.learned()
        if "before" not in parse(tasklet.code).functions:
            ends = [part[-1] for part in parts if part[-1].sent and not only_asks(part[-1])]
            for step in ends:
                session.note_save(step.before.url, step.after.url, [step.sent] if step.sent else [])
            await Execution(session, tasklet.but(draft=False), values).prove()
        elif unproved := next((found for found in verdicts if found.state != "confirmed"), None):
            raise UnsureError(unproved.reason)
        session.log.settle("confirmed")


def _as_meant(step: Step) -> Step:
    """A search box or a filter saves nothing."""
    field = step.action.target and locate(step.before, step.action.target)
    if field and step.action.sets and (field.method == "GET" or is_search_box(step.before, field)):
        return step.but(action=step.action.but(sets=False), change=None, carried=())
    return step


def _parts(steps: Sequence[Step], downloading: set[int]) -> list[Part]:
    """Each ends in a write or a download. What comes after the last one is only looking."""
    ends = [at + 1 for at, step in enumerate(steps) if step.sent or at in downloading]
    return [
        Part(steps[start:end], downloads=end - 1 in downloading and not steps[end - 1].sent)
        for start, end in pairwise([0, *(ends or [len(steps)])])
    ]


def completed(task: str, steps: Sequence[Step], asks: bool) -> str:
    """The task with each record and value that it leaves out, so that these are parameters too."""
    last = steps[-1].action.target if steps else None
    writes = any(step.sent for step in steps)
    task = task.rstrip(". ") or (
        last.name
        if writes and last and last.name
        else "Save"
        if writes
        else "Look up the value"
        if asks
        else "Open the page"
    )
    for step in steps:
        if not (control := step.action.target and locate(step.before, step.action.target)):
            continue
        if (row := unnamed_record(step.before, control)) and not record_keys(
            Sentence(task), step.before, control
        ):
            task += f" for {_quoted(name_of(row))}"
        value = step.action.value
        if (
            step.action.sets
            and step.action.kind != "check"
            and value.strip()
            and len(value) < 500
            and "\n" not in value
        ):
            if not value_tokens(Sentence(task), control, step.action):
                is_bare = as_number(value) and control.type != "password"
                task += f", with {control.caption} {value if is_bare else _quoted(value)}"
    return task


def _quoted(value: str) -> str:
    return f"“{value}”" if '"' in value else f'"{value}"'
