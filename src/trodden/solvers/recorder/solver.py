"""Makes a tasklet of what a person does once in a window."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from trodden.core.actions import Action
from trodden.core.errors import SiteError
from trodden.core.outcome import Candidate
from trodden.core.stages import Stage
from trodden.core.trace import Step
from trodden.core.urls import address
from trodden.core.writes import Change, Request, Write
from trodden.runtime.errors import EXPIRED, RejectedError, UnsureError
from trodden.runtime.execution import Execution
from trodden.runtime.program import parse
from trodden.solvers.recorder.counting import count_of
from trodden.solvers.recorder.meaning import as_meant, only_searches
from trodden.solvers.recorder.moves import Move
from trodden.solvers.recorder.watcher import Recorder
from trodden.solvers.recorder.wording import completed
from trodden.solvers.search.acting.tab import foresee
from trodden.solvers.search.checks.pages import asks_to_sign_in
from trodden.solvers.search.checks.proof import judge, only_asks
from trodden.solvers.search.generalising import shortened, stage_of
from trodden.solvers.search.job import Job
from trodden.solvers.search.language.records import titles
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.solver import NotSolvedError, Solution

Demonstration = Callable[[Recorder], Awaitable[object]]  # it returns when the task has been shown


class Part(NamedTuple):
    steps: Sequence[Step]
    downloads: bool


@dataclass
class RecordSolver:
    job: Job
    task: str
    demonstration: Demonstration
    tier: None = None
    candidates: tuple[Candidate, ...] = ()
    outstanding: str = ""
    _stages: list[Stage] = field(default_factory=list)

    def learned(self) -> Solution | None:
        if not self._stages:
            return None
        return self.job.staging.learned(Sentence(self.task), self._stages, frozenset(), "")

    async def solve(self) -> None:
        staging = self.job.staging
        recorder = await self._watch()
        moves = as_meant(await self._after_sign_in(recorder), Sentence(self.task))
        parts, marked = _parts(moves), recorder.moves.marked
        steps = [step for part in parts for step in shortened(part.steps, part.downloads)]
        if not steps:
            raise NotSolvedError("nothing was done in the window", plausible=False)
        self.task = completed(self.task, steps, bool(marked))
        sentence = Sentence(self.task)
        writes = any(step.sent for step in steps)
        answer = [marked] if marked and not writes else []
        stages = [
            self._stage(sentence, part, answer if part is parts[-1] else []) for part in parts
        ]
        self._stages = _with_questions(stages, parts)
        staging.forms += [part.steps[-1].before for part in parts]
        if writes:
            await self._prove([part.steps for part in parts])
            return
        if not answer and not parts[-1].downloads:
            self._without_a_result(sentence, steps)
        await staging.perform(sentence, self._stages, "", None, answer or None)

    def _stage(self, sentence: Sentence, part: Part, answer: Sequence[str]) -> Stage:
        last, site = part.steps[-1], self.job.staging.site
        stage = stage_of(sentence, part.steps, last.sent, site, answer, part.downloads)
        if stage is None:
            raise NotSolvedError(
                f'the marked text "{answer[0]}" is not a labelled value of the page',
                plausible=False,
            )
        return stage

    def _without_a_result(self, sentence: Sentence, steps: Sequence[Step]) -> None:
        """Rows may be counted, or a page opened. A change or another question is left undone."""
        stage = self._stages[-1]
        if count := count_of(sentence, steps):
            self._stages[-1] = stage.but(check=stage.check.but(answer=count))
        elif sentence.having("intents.count") or self.task.endswith(("?", "？")):
            raise UnsureError("no answer was marked")
        elif sentence.intent == "change":
            raise UnsureError("the task asks for a change, and no write was seen")

    async def _watch(self) -> Recorder:
        """Until the person has finished. Their writes are logged, and go through."""
        staging = self.job.staging
        tab = await staging.tabs.open_tab()

        def journal(request: Request) -> None:
            moves = [move for move in recorder.moves.made if not only_searches(move)]
            entered = [move.step.change for move in _since(recorder.sign_in, moves)]
            changes = {change.field: change for change in entered if change}
            new = tuple(change for change in changes.values() if change not in logged)
            logged.extend(new)
            url, record = request.url.partition("?")[0], "".join(titles(recorder.page)[:1])
            staging.session.log.begin(
                Write(method=request.method, url=url, record=record, changes=new)
            )

        logged: list[Change] = []
        recorder = Recorder(tab, staging.secrets, journal)
        await recorder.start()
        staging.expects_sign_in = True
        await staging.arrive(tab, staging.url)
        await recorder.settle()
        ends = [self.demonstration(recorder), recorder.closed.wait()]
        await _first_of([asyncio.ensure_future(end) for end in ends])
        await recorder.stop()
        return recorder

    async def _after_sign_in(self, recorder: Recorder) -> list[Move]:
        """A sign-in is no part of the task. The task's check is run with its cookies."""
        session, moves = self.job.staging.session, recorder.moves.made
        if recorder.sign_in is None:
            if asks_to_sign_in(recorder.page) and not any(move.step.sent for move in moves):
                raise SiteError(EXPIRED)
            return moves
        session.contexts.sign_in = await recorder.window.storage()
        if not (later := _since(recorder.sign_in, moves)):
            return []
        form, landing = moves[0].step.before, later[0].step.before
        if address(landing.url) == address(session.url):
            return later
        if asks_to_sign_in(form) and address(form.url) == address(session.url):
            session.url = landing.url
            return later
        goto = foresee(form, Action(kind="goto", value=landing.url), None)
        return [Move(goto.but(after=landing)), *later]

    async def _prove(self, parts: list[Sequence[Step]]) -> None:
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
        learned = self.learned()
        assert learned
        tasklet, values = learned
        if "before" not in parse(tasklet.code).functions:
            ends = [part[-1] for part in parts if part[-1].sent and not only_asks(part[-1])]
            for step in ends:
                session.note_save(step.before.url, step.after.url, [step.sent] if step.sent else [])
            await Execution(session, tasklet.but(draft=False), values).prove()
        elif unproved := next((found for found in verdicts if found.state != "confirmed"), None):
            raise UnsureError(unproved.reason)
        session.log.settle("confirmed")


async def _first_of(ends: Sequence[asyncio.Future[object]]) -> None:
    try:
        done, _ = await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for end in ends:
            end.cancel()
    for end in done:
        end.result()


def _with_questions(stages: Sequence[Stage], parts: Sequence[Part]) -> list[Stage]:
    """A link may only lead to a question. The removal that it names is then the next stage's."""
    stages = list(stages)
    for place, (stage, part) in enumerate(zip(stages, parts, strict=True)):
        if not only_asks(part.steps[-1]):
            continue
        stages[place] = stage.but(check=stage.check.but(result="asks"))
        if stage.check.result == "removes" and place + 1 < len(stages):
            answer = stages[place + 1]
            stages[place + 1] = answer.but(check=answer.check.but(result="removes"))
    return stages


def _since(sign_in: Move | None, moves: list[Move]) -> list[Move]:
    return moves[moves.index(sign_in) + 1 :] if sign_in in moves else moves


def _parts(moves: Sequence[Move]) -> list[Part]:
    """Each ends in a write or a download. What comes after the last one is only looking."""
    ends = [at + 1 for at, move in enumerate(moves) if move.step.sent or move.downloads]
    groups = [moves[start:end] for start, end in pairwise([0, *(ends or [len(moves)])])]
    return [
        Part([move.step for move in group], group[-1].downloads and not group[-1].step.sent)
        for group in groups
        if group
    ]
