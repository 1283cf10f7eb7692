"""Makes a tasklet of what a person does once in a window."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field

from trodden.core.outcome import Candidate
from trodden.core.stages import Stage
from trodden.core.tasklet import Tasklet
from trodden.core.trace import Step
from trodden.core.writes import Request, Write
from trodden.solvers.job import Job, NotFound
from trodden.solvers.recorder.watcher import Recorder
from trodden.solvers.search.acting.locate import locate
from trodden.solvers.search.checks.policy import is_noise, is_search_box
from trodden.solvers.search.generalising import (
    name_of,
    record_keys,
    shortened,
    stage_of,
    unnamed_record,
    value_tokens,
)
from trodden.solvers.search.language.numbers import as_number
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.parameters import compile_tasklet
from trodden.solvers.search.spans import SpanValues


@dataclass
class RecordSolver:
    job: Job
    task: str
    finished: Callable[[], Awaitable[object]]
    tier: None = None
    candidates: tuple[Candidate, ...] = ()
    outstanding: str = ""
    _stages: list[Stage] = field(default_factory=list)

    def learned(self) -> tuple[Tasklet, Mapping[str, str]]:
        return compile_tasklet(
            Sentence(self.task), self.job.performer, self._stages, frozenset(), ""
        )

    async def solve(self) -> None:
        performer, entries = self.job.performer, dict[Request, int]()
        tab = performer.tab = await performer.session.open_tab()

        def journal(request: Request) -> None:
            entries[request] = performer.log_sending(
                Write(method=request.method, url=request.url), request
            )

        recorder = Recorder(
            tab,
            performer.secrets,
            lambda each: tab.gate.policy.is_write(each) and not is_noise(each),
            journal,
        )
        await recorder.start()
        await performer.arrive(tab, performer.url)
        ends = [
            asyncio.ensure_future(self.finished()),
            asyncio.ensure_future(recorder.closed.wait()),
        ]
        try:
            await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for end in ends:
                end.cancel()
        await recorder.stop()
        if not recorder.steps:
            raise NotFound("nothing was done in the window", plausible=False)
        parts = _parts([_as_meant(step) for step in recorder.steps])
        self.task = completed(
            self.task, [step for part in parts for step in shortened(part)], bool(recorder.selected)
        )
        sentence = Sentence(self.task)
        for part in parts:
            request = part[-1].sent
            stage = stage_of(
                sentence,
                part,
                request,
                performer.site,
                [recorder.selected] * bool(recorder.selected and not request),
            )
            if stage is None:
                raise NotFound(
                    f'the marked text "{recorder.selected}" is not a labelled value of the page',
                    plausible=False,
                )
            if request:
                proved = await performer.adopt(
                    stage, SpanValues(sentence), shortened(part), entries[request]
                )
                stage = stage.but(check=stage.check.but(result=proved.result))
            else:
                await performer.start_over()
                await performer.perform(stage, SpanValues(sentence))
            self._stages.append(stage)


def _as_meant(step: Step) -> Step:
    """A search box or a filter saves nothing."""
    field = step.action.target and locate(step.before, step.action.target)
    if field and step.action.sets and (field.method == "GET" or is_search_box(step.before, field)):
        return step.but(action=step.action.but(sets=False), change=None, carried=())
    return step


def _parts(steps: Sequence[Step]) -> list[Sequence[Step]]:
    """Each ends in a write. What comes after the last write is only looking."""
    ends = [at + 1 for at, step in enumerate(steps) if step.sent] or [len(steps)]
    return [steps[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def completed(task: str, steps: Sequence[Step], asks: bool) -> str:
    """The task with each record and value that it leaves out, so that these become parameters too."""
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
                task += f", with {control.caption} {value if as_number(value) and control.type != 'password' else _quoted(value)}"
    return task


def _quoted(value: str) -> str:
    return f"“{value}”" if '"' in value else f'"{value}"'
