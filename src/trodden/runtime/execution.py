"""The one commit loop: check first, plan, approve, commit, read back."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from trodden.core.errors import SiteError, StepError
from trodden.core.outcome import Plan
from trodden.core.page import Snapshot
from trodden.core.states import stored_texts
from trodden.core.tape import Stage, TapedRun
from trodden.core.tasklet import Tasklet
from trodden.core.urls import origin
from trodden.core.writes import Request, in_words
from trodden.runtime import planning, proof, resuming
from trodden.runtime.approval import READS_PAGES
from trodden.runtime.blocks import Block, Commit, Skipped
from trodden.runtime.calls import tasklets_called
from trodden.runtime.errors import (
    EXPIRED,
    DriftError,
    FlawError,
    NeedsApprovalError,
    ProgramError,
    RejectedError,
    UnsureError,
)
from trodden.runtime.failures import doubtful
from trodden.runtime.forms import FormWatch
from trodden.runtime.healing import Healer
from trodden.runtime.kinds import kind_of, subject_of
from trodden.runtime.log import SentWrite, run_key
from trodden.runtime.planning import MAX_UNSEEN_COMMITS, TOO_MANY
from trodden.runtime.program import parse
from trodden.runtime.runner import Runner
from trodden.runtime.session import Session
from trodden.store.unsettled import Unsettled
from trodden.text.values import convert

_DRIFTED = "the record has changed since the plan was shown"
_IS_TRUE_ALREADY = (
    "the check is true before any change, so nothing was sent. If the change is meant to be made"
    " twice, the tasklet needs a `before`"
)
_RESENDS = "an earlier run sent this write, but {}; it would be sent again"


@dataclass
class Execution:
    """One run of one tasklet."""

    session: Session
    tasklet: Tasklet
    values: Mapping[str, str]
    plan: Plan | None = None  # that has been approved
    doubts: tuple[str, ...] = ()  # for which `--yes` is not enough
    resumes: bool = False  # `run` goes on in the session's live window
    rehearsed: Request | None = None  # the write that a solver's own trial made
    before: Any = None
    commits: list[Commit] = field(default_factory=list)
    check_error: ProgramError | None = None  # what the check last raised
    held_in_check: list[Request] = field(default_factory=list)
    check_actions: int = 0  # that it last took
    check_seconds: float = 0  # likewise
    has_waited: bool = False  # the check did not show the change at once
    pages_before: list[Snapshot] = field(default_factory=list)  # as `before` and `check` saw them
    pages_after: list[Snapshot] = field(default_factory=list)  # of a desktop program's check
    taped: TapedRun | None = None
    _has_asked: bool = False
    _resends: bool = False
    _is_seen: bool = True  # somebody has looked at the plan
    _made: frozenset[int] = frozenset()  # the places of the commits that an earlier run has made

    def __post_init__(self) -> None:
        parameters = [item for item in self.tasklet.parameters if item.name in self.values]
        self.arguments = {item.name: convert(item, self.values[item.name]) for item in parameters}
        for parameter in parameters:
            if parameter.type == "secret":
                self.session.secrets.add(self.values[parameter.name])
        self.session.learned_url = self.tasklet.url
        self.session.files = tuple(self.values.values())
        self.healer, self.program = Healer.of(self.tasklet), parse(self.tasklet.code)
        self._first_write = len(self.session.log.writes)
        if not self.resumes and self.session.wants_tape(self.tasklet):
            storage = stored_texts(self.session.contexts.sign_in, origin(self.session.url))
            self.taped = TapedRun(self.tasklet.code, self.values, storage)
        is_plain = not (self.tasklet.draft or self.taped) and self.session.has_barrier
        self.session.begin_run(may_skip_start=is_plain and ".goto(" in self.tasklet.code)
        if self.plan and READS_PAGES in self.plan.doubts:  # only what it shows has been approved
            self.doubts += (READS_PAGES,)

    @property
    def has_sent(self) -> bool:
        return len(self.session.log.writes) > self._first_write

    @property
    def key(self) -> str:
        return run_key(self.tasklet, self.session.place, self.values, self.session.secrets)

    async def perform(self) -> Tasklet:
        """Returns only if the task is proved done, with the tasklet as it should now be stored."""
        async with self.session.log.turn(self.key) if self.tasklet.writes else nullcontext():
            if self.session.sent:
                await self._take_over(self.session.sent)
            elif await self.carry_out():
                await self.prove()
        return self.proved()

    async def _take_over(self, sent: SentWrite) -> None:
        session = self.session
        session.sent, session.saves, session.value = None, sent.saves, sent.value
        self.before, self.taped = sent.before, None
        await self.allow_rules()
        if sent.refusal and not await proof.passes(self):
            session.log.settle("rejected")
            raise RejectedError(sent.refusal)
        await self.prove()

    async def carry_out(self) -> bool:
        """Up to the end of `run`. Returns whether there is a change to prove."""
        await self.approve_as_a_whole()
        await self.allow_rules()
        if not self.program.commits and "check" not in self.program.functions:
            await self.run(self._forbidden)
            await self.vouch_for_answer()
            return False
        if not self.session.log.writes:
            await self.session.reset()
        if await self._is_there_already():
            return False
        while True:
            if self.plan is None and self._needs_plan():
                await self._get_approval(await self.rehearse())
            self.session.log.plan = self.plan
            try:
                await self._commit()
            except DriftError:
                if self.has_sent or self.resumes or self.plan is None:
                    raise StepError("The page did not make the request that was planned.") from None
                self.plan, self.doubts = None, (*self.doubts, _DRIFTED)
            else:
                return True

    async def dry_run(self) -> str:
        """Sends nothing, and says in words what a run would do."""
        await self.approve_as_a_whole()
        await self.allow_rules()
        if "check" not in self.program.functions:
            await self.run(self._forbidden)
            await self.vouch_for_answer()
            return f"run returns {self.session.value!r}."
        if "before" in self.program.functions:
            self.before = await proof.read(self, "before")
        is_true = await proof.passes(self)
        verdict = f"raises ({self.check_error})" if self.check_error else f"is {is_true}"
        if not self.session.has_barrier:
            reached = "its first" if await planning.reaches_a_commit(self) else "no"
            return f"check {verdict} now. run reaches {reached} commit."
        plan = await self.rehearse()
        writes = in_words((plan.write, *plan.further)) if plan else "nothing"
        later = f" Outstanding: {plan.outstanding}" if plan and plan.outstanding else ""
        return f"check {verdict} now. run would commit {writes}.{later}"

    async def approve_as_a_whole(self) -> None:
        """With no barrier even a check may write, so nothing starts before this."""
        if not self.session.has_barrier and self.plan is None:
            await self._get_approval(await self.rehearse())

    async def allow_rules(self) -> None:
        session, rules = self.session, self.program.rules
        called = tasklets_called(self.tasklet.code, session.find_tasklet).values()
        for tasklet in (self.tasklet, *called):
            session.policy.rules |= tasklet.approved
            rules |= parse(tasklet.code).rules
        approves_rules, self.plan = self.plan, None if self.plan and self.plan.reads else self.plan
        with self._naming_arguments():
            await session.allow(rules, () if approves_rules else self.doubts)
        self.tasklet = self.tasklet.but(approved=rules)
        if source := session.log.source:
            session.log.source = source.but(rules=rules, undoes=self.tasklet.undoes)
        if approves_rules and approves_rules.reads:
            self.doubts += ("only the tasklet's reads were approved",)

    async def _is_there_already(self) -> bool:
        """Raises where the check is true, and yet the user may want the change made again."""
        log = self.session.log
        if "check" not in self.program.functions:
            return False
        earlier = None if self.resumes else log.unsettled(self.key)
        if self.plan and self.plan.is_begun and earlier is None:
            raise StepError("The plan has been carried out by another run. Nothing was sent.")
        if earlier and await self._settles(earlier):
            return True
        if earlier := earlier and log.without_turned_away(self.key, earlier):
            if await self._goes_on_from(earlier):
                return False
            self._resends = True
            if not (self.plan and self.plan.resends):
                found = earlier.flaw or proof.why_false(self)
                self.plan, self.doubts = None, (*self.doubts, _RESENDS.format(found))
        if "before" in self.program.functions:
            self.before = await proof.read(self, "before")
        if await proof.passes(self):
            await self._explain_true_check()
            return True
        log.expect(self.key, repr(self.before))
        return False

    async def _goes_on_from(self, earlier: Unsettled) -> bool:
        """Whether an earlier run has left a rest, which is now approved."""
        if not (self.session.has_barrier and resuming.may_resume(earlier)):
            return False
        blocks, outstanding = await planning.rehearse(self)
        rehearsed = [planning.as_logged(self, block) for block in blocks]
        made, doubts = resuming.resumption(earlier, rehearsed)
        left = [block for place, block in enumerate(blocks) if place not in made]
        rest = planning.plan_of(self, planning.Rehearsals(left, outstanding), bool(doubts))
        if rest is None or not (made or earlier.plan):
            return False
        rest = rest.but(doubts=(*rest.doubts, *doubts))
        if self.plan and resuming.covers(self.plan, rest):
            self.plan = rest.but(id=self.plan.id)
        else:
            await self._get_approval(rest)
        self._made = made
        self.session.log.adopt(self.key, earlier)
        return True

    async def shows_change(self, before: str, patience: float = 0) -> bool:
        """Whether the check is true, given what `before` returned in an earlier run."""
        self.before = await proof.value_of_literal(before)
        return await proof.comes_true(self, patience)

    async def _settles(self, earlier: Unsettled) -> bool:
        """Whether an earlier run's write is there. If it is not shown, it may still be."""
        is_there = await self.shows_change(earlier.before)
        if is_there and earlier.flaw and "before" not in self.program.functions:
            self.session.log.forget(self.key)  # the user has now been told twice
            raise FlawError(
                f"an earlier run made this change, but {earlier.flaw}. Nothing was sent"
            )
        if not is_there or earlier.flaw:
            return False
        self.session.log.adopt(self.key, earlier)
        self.session.log.settle("confirmed")
        self.session.remark = "An earlier run's write is there, so nothing was sent"
        return True

    async def _explain_true_check(self) -> None:
        """A removal's check is also true where the record never was, which `run` then reports."""
        if not self.session.has_barrier:
            raise UnsureError(_IS_TRUE_ALREADY)
        try:
            first = await planning.first_commit(self)
        except ProgramError as error:
            raise type(error)(f"{error} Nothing was sent; the check is true already.") from None
        if first and not first.changes_nothing:
            raise UnsureError(_IS_TRUE_ALREADY)
        self.session.remark = "It is already so, and nothing was sent"
        if first is None:
            await self.vouch_for_answer()

    def _needs_plan(self) -> bool:
        if self.resumes:  # its window cannot be had twice, so each commit is asked for when reached
            return False
        if self.program.commits_in_a_loop and (self.tasklet.draft or self.session.log.journal):
            return True  # by its list, a run that is cut short can be resumed
        if self.program.rules.reads and not self.tasklet.requests:  # one may match the write
            return True
        return not self.session.approval.waives_plan(self.doubts)

    async def rehearse(self) -> Plan | None:
        """Runs with every commit held. None if it reaches none."""
        if not self.session.has_barrier:
            return planning.whole_plan(self, self._resends)
        return planning.plan_of(self, await planning.rehearse(self), self._resends)

    @contextmanager
    def _naming_arguments(self) -> Iterator[None]:
        try:
            yield
        except NeedsApprovalError as waiting:
            waiting.plan = waiting.plan.but(arguments=self.session.secrets.without(self.values))
            raise

    async def _get_approval(self, plan: Plan | None) -> None:
        if plan:
            await self.session.obtain_approval(plan)
            self.plan, self._has_asked = plan, True
            self._is_seen = not self.session.approval.waives_plan(plan.doubts)

    async def _commit(self) -> None:
        self.commits, log = [], self.session.log
        try:
            await self.run(self._new_commit, commits=True, resumes=self.resumes)
        except (RejectedError, UnsureError, ProgramError) as error:
            if not (self.has_sent and self.commits) or "check" not in self.program.functions:
                raise
            if isinstance(error, ProgramError) and self.commits[-1].is_unanswered:
                raise UnsureError("the server gave no response") from None
            is_last = self.commits[-1].requests and not isinstance(error, ProgramError)
            if is_last and await proof.passes(self):
                return
            if isinstance(error, RejectedError):
                log.settle("rejected", len(log.writes) - len(self.commits[-1].requests))
            raise

    def _new_commit(self, runner: Runner) -> Block:
        if len(runner.blocks) in self._made:
            return Skipped(runner.driver, runner.forms)
        number, plan = len(self.commits), self.plan if self.session.has_barrier else None
        listed = resuming.listed_in(plan) if plan else []
        subjects = plan.requests if plan and not number else ()
        if not subjects and self.rehearsed and not number:
            subjects = (subject_of(self.rehearsed),)
        commit = Commit(
            runner.driver,
            runner.forms,
            log=self.session.log,
            approve=partial(self._approve_action, runner, number),
            planned=listed[number] if number < len(listed) else None,
            subjects=subjects,
            kinds=() if plan and self._is_seen and not number else self.tasklet.requests,
        )
        self.commits.append(commit)
        return commit

    async def _approve_action(self, runner: Runner, number: int, commit: Commit) -> None:
        """What no plan could show is approved when it is reached."""
        doubts, write = self.doubts, commit.foreseen()
        was_foretold = self.plan and self.plan.outstanding and not self._has_asked
        if was_foretold and READS_PAGES not in doubts:
            doubts = ()
        if self.tasklet.draft and number >= MAX_UNSEEN_COMMITS and not commit.has_begun:
            doubts += (TOO_MANY,)
        if self.session.has_barrier and commit.is_unshown(
            self.tasklet.draft, READS_PAGES in doubts
        ):
            with self._naming_arguments():
                await self.session.approve_reached(runner, write, doubts)
        if not commit.has_begun:
            await self.session.announce(commit.to_be_logged())

    def _forbidden(self, runner: Runner) -> Block:
        raise RuntimeError("A tasklet that commits must define check.")

    async def run(
        self,
        new_block: Callable[[Runner], Block],
        commits: bool = False,
        resumes: bool | None = None,
    ) -> None:
        session, is_real = self.session, commits or not self.tasklet.writes
        if not (self.resumes if resumes is None else resumes) or session.live is None:
            await session.go_live(None)
            await session.go_live(
                await session.open_for_function(commits, self.taped is not None and is_real)
            )
        assert session.live
        runner = session.live
        runner.forms = FormWatch(tuple(self.values.values()), self.program.commits_in_a_loop)
        runner.new_block, runner.healer, runner.blocks = new_block, self.healer, []
        session.value = await runner.call(self.healer.code, "run", self.arguments)
        await self.keep_tape("run", runner)

    async def keep_tape(self, stage: Stage, runner: Runner) -> None:
        taper, runner.taper = runner.taper, None
        if self.taped and taper:
            self.taped.tapes[stage] = await taper.finish()

    async def vouch_for_answer(self) -> None:
        """What a run that sent nothing has returned, or where it has ended, must be the site's."""
        runner = self.session.live
        assert runner
        page = await runner.driver.look()
        if not self.session.signs_in and runner.driver.is_signed_out(page):
            raise SiteError(EXPIRED)
        if page.status >= 400:
            raise ProgramError(f"The run ended on a page that answered {page.status}.")
        has_answer = self.session.value is not None or bool(runner.skipped)
        if not (has_answer or self.session.has_barrier):  # it is closed, so it shows nothing
            raise ProgramError("The program neither commits a change nor returns an answer.")
        if has_answer and not runner.driver.reads:
            raise ProgramError("The program returns an answer without reading the page.")
        if held := doubtful(runner.driver.gate.held):
            proof.doubt_answer(held, has_answer or self.tasklet.writes)
        if runner.skipped and self.session.value is None:
            self.session.remark = f"Nothing was changed: {runner.skipped.rstrip('.')}"

    async def prove(self) -> None:
        await proof.read_back(self)

    def proved(self) -> Tasklet:
        """With what this run has healed and sent."""
        is_whole = self.taped and "run" in self.taped.tapes and not self._made
        self.session.taped = self.taped if is_whole and not self.session.remark else None
        sent = [request for commit in self.commits for request in commit.requests]
        kinds = [kind_of(request, self.values.values()) for request in sent]
        known = [kind for kind in self.tasklet.requests if kind not in kinds]
        return self.tasklet.but(
            code=self.healer.code,
            fingerprints=self.healer.fingerprints,
            draft=self.tasklet.draft and self.tasklet.writes and not self.session.log.writes,
            requests=tuple({str(kind): kind for kind in (*known, *kinds)}.values())[-40:],
        )
