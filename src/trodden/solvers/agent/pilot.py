"""The controls that a model has: look, act behind the barrier, commit and finish. Whatever it asks, these rules hold."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from trodden.browser.screenshot import marked_screenshot
from trodden.core.actions import START, Action, Kind
from trodden.core.errors import StepError
from trodden.core.outcome import Candidate, Observation, Tier
from trodden.core.stages import Stage
from trodden.core.tasklet import Tasklet
from trodden.core.trace import Step
from trodden.core.urls import without_credentials
from trodden.core.writes import Request
from trodden.gym.view import BUDGET, View, view_of
from trodden.solvers.job import MAX_STAGES, Job, NotFound
from trodden.solvers.performer import HeldError
from trodden.solvers.search.acting.playing import play
from trodden.solvers.search.acting.tab import Tab
from trodden.solvers.search.checks.policy import is_noise
from trodden.solvers.search.checks.proof import new_notices
from trodden.solvers.search.checks.requests import task_write
from trodden.solvers.search.generalising import shortened, stage_of
from trodden.solvers.search.language.sentence import Sentence, Tokens
from trodden.solvers.search.learning.account import Vetting
from trodden.solvers.search.learning.orders import action_for
from trodden.solvers.search.parameters import compile_tasklet
from trodden.solvers.search.spans import SpanValues


@dataclass
class Pilot:
    """Each method raises `StepError`, in words for the model, where the model may try something else."""

    job: Job
    sentence: Sentence
    tier: Tier = "agent"
    candidates: tuple[Candidate, ...] = ()
    held: Request | None = None  # the write that the last step tried
    _tab: Tab | None = None
    _view: View | None = None
    _trace: list[Step] = field(default_factory=list)
    _stages: list[Stage] = field(default_factory=list)
    _placed: Tokens = frozenset()
    _left: Tokens = frozenset()
    _vouched: bool = False  # a person approved what the sentence does not account for

    @property
    def outstanding(self) -> str:
        return self.sentence.said(self._left)

    def learned(self) -> tuple[Tasklet, Mapping[str, str]] | None:
        """What needed a person's judgement once would need it again, so it is not kept."""
        if self._vouched:
            return None
        return compile_tasklet(
            self.sentence, self.job.performer, self._stages, frozenset(), self.outstanding
        )

    @property
    def tab(self) -> Tab:
        assert self._tab
        return self._tab

    async def open(self, lead: Sequence[Action] = ()) -> None:
        """Where the last stage ended, or at the start, and then as far along `lead` as it goes."""
        if self._tab:
            await self._tab.close()
        self._tab, self._trace, self.held = await self.job.performer.fork(outlined=True), [], None
        with suppress(StepError):
            await play(self._tab, lead, self._trace)

    async def observe(
        self, find: str = "", budget: int | None = BUDGET, screenshot: bool = False
    ) -> Observation:
        """Its numbers hold until the next call."""
        secrets, page = self.job.performer.secrets, self.tab.page
        view = self._view = view_of(
            page, Sentence(find) if find.strip() else self.sentence, secrets, budget
        )
        picture = await marked_screenshot(self.tab, view.numbers, secrets) if screenshot else b""
        return Observation(
            url=secrets.mask(without_credentials(page.url)), text=view.text, screenshot=picture
        )

    async def act(self, kind: Kind, number: int | None, value: str) -> str:
        """Says what happened."""
        controls = self._view.controls if self._view else {}
        if number is not None and number not in controls and kind not in ("goto", "back"):
            raise StepError(f"The page has no control {number}.")
        control = controls.get(number or 0)
        action = action_for(self.tab.page, self.sentence, kind, control, value)
        if control and control.type == "password":
            self.job.performer.secrets.add(action.value)
        if (
            self.held and not self._trace[-1].action.sets
        ):  # it was not committed, so it is no step of the task
            self._trace.pop()
        self.held = None
        sends = kind == "press" or (
            kind == "click" and control is not None and not self.tab.page.destination(control)
        )
        step = await self.tab.act(
            action, expect_write=sends and any(each.action.sets for each in self._trace)
        )
        self._trace.append(step)
        kept = shortened(self._trace)
        carried = [
            each.carried for each in kept if each.carried and each.before.url == step.before.url
        ]
        self.held = task_write(step.held, carried)
        return self.job.performer.secrets.mask(_what_happened(step, self.held))

    async def commit(self) -> str:
        """Plays the steps to the held write again in a fresh context, and makes it if it is approved."""
        performer, request = self.job.performer, self.held
        if request is None:
            raise StepError("No write is held: first do the step that sends it.")
        if len(self._stages) == MAX_STAGES:
            raise NotFound(
                f"the task has more than {MAX_STAGES} stages, which is the limit", plausible=True
            )
        if self._stages and not self._is_unfinished():
            raise StepError("The task has been done, and asks for no further write.")
        vetting = self._vetted(request, ())
        if vetting.doubts and performer.approval.ask is None:
            raise StepError(
                f"The write was refused, as the task does not account for it: {'; '.join(vetting.doubts)}."
            )
        if not self._stages:
            await self.job.reset()
        await self._perform(vetting)
        await self.open()
        asks = self._stages[-1].check.result == "asks"
        return "The site asks to confirm." if asks else "The write was made and confirmed."

    async def finish(self, answer: Sequence[str] = ()) -> None:
        """Returns only if the task is proved done. A held write is committed first."""
        if self.held and self.sentence.intent == "change":
            await self.commit()
        if self._stages:
            if self._is_unfinished():
                raise StepError(
                    f"The task is not complete: {self.outstanding or 'the confirmation'} is left."
                )
            return
        if self.held:
            self._trace.pop()
            self.held = None
        vetting = self._vetted(None, answer)
        if vetting.doubts:
            raise StepError(f"The task is not proved complete: {'; '.join(vetting.doubts)}.")
        await self._perform(vetting)

    def _is_unfinished(self) -> bool:
        return bool(self._left) or self._stages[-1].check.result in ("asks", "advances")

    def _vetted(self, request: Request | None, answer: Sequence[str]) -> Vetting:
        stay = Step(
            action=Action(kind="goto", value=START), before=self.tab.page, after=self.tab.page
        )
        trace = shortened(self._trace) or [stay]
        stage = stage_of(self.sentence, trace, request, self.job.performer.site, answer)
        if stage is None:
            raise StepError(
                "That answer is not a labelled value, a column or a count of this page: open the page that states it."
            )
        vetting = Vetting(self.sentence, tuple(self._stages), self._placed, stage, trace, request)
        said = ", ".join(
            str(step.action) for step in trace
        ) + f"; the answer is {', '.join(answer)}" * bool(answer)
        self.candidates = (
            Candidate(reading=f"The model's way: {said}", score=0, doubts=vetting.doubts),
        )
        return vetting

    async def _perform(self, vetting: Vetting) -> None:
        performer, stage, before = self.job.performer, vetting.stage, self._left
        approval, sent = performer.approval, len(performer.writes)
        performer.approval = (
            replace(approval, granted=False, doubts=vetting.doubts) if vetting.doubts else approval
        )
        self._stages.append(stage)
        self._left = vetting.outstanding
        try:
            check = await performer.perform(
                stage, SpanValues(self.sentence), self.outstanding, vetting.request
            )
        except HeldError:
            if vetting.doubts:
                raise NotFound(
                    f"the model's write was not approved ({vetting.doubts[0]})", plausible=True
                ) from None
            raise
        except StepError as error:
            assert (
                len(performer.writes) == sent
            )  # once one is sent, the performer raises `UnprovedError`
            self._stages.pop()
            self._left = before
            await performer.start_over()
            raise StepError(f"Played again from the start, the steps failed: {error}") from None
        finally:
            performer.approval = approval
        self._stages[-1] = stage.but(check=stage.check.but(result=check.result))
        self._placed, self._vouched = vetting.placed, self._vouched or bool(vetting.doubts)


def _what_happened(step: Step, held: Request | None) -> str:
    if held:
        return f"Its write, {held.method} {held.url.partition('?')[0]}, is held and has not reached the server; commit makes it."
    if any(not is_noise(request) for request in step.held):
        return (
            "It tried a write that does not carry the values that were entered. That was stopped."
        )
    notices = "".join(f' The page says "{notice.text[:200]}".' for notice in new_notices(step)[:3])
    if step.action.kind in ("type", "select", "check", "upload"):
        return f"Done.{notices}"
    return (
        "Nothing changed." if step.after.looks == step.before.looks else "The page changed."
    ) + notices
