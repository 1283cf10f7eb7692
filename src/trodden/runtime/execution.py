"""The one commit loop: check first, plan, approve, commit, read back."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from trodden.core.errors import SiteError, StepError
from trodden.core.outcome import Plan
from trodden.core.page import Snapshot
from trodden.core.tasklet import Tasklet
from trodden.core.writes import Request, in_words
from trodden.runtime import proof
from trodden.runtime.approval import READS_PAGES
from trodden.runtime.blocks import Block, Commit, Rehearsal
from trodden.runtime.errors import (
    EXPIRED,
    DriftError,
    FlawError,
    NeedsApprovalError,
    ProgramError,
    RejectedError,
    UnsureError,
)
from trodden.runtime.failures import doubtful, is_signed_out
from trodden.runtime.forms import FormWatch
from trodden.runtime.healing import Healer
from trodden.runtime.kinds import kind_of, subject_of
from trodden.runtime.program import parse
from trodden.runtime.runner import Runner
from trodden.runtime.session import Session
from trodden.store.journal import Unsettled
from trodden.text.values import convert

MAX_UNSEEN_COMMITS = 12  # that `--yes` lets a draft make
TOO_MANY = f"--yes allows a new tasklet only {MAX_UNSEEN_COMMITS} changes"
_DRIFTED = "the record has changed since the plan was shown"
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
    pages_before: list[Snapshot] = field(default_factory=list)  # as `before` and `check` saw them
    _has_asked: bool = False
    _resends: bool = False

    def __post_init__(self) -> None:
        parameters = [item for item in self.tasklet.parameters if item.name in self.values]
        self.arguments = {item.name: convert(item, self.values[item.name]) for item in parameters}
        for parameter in parameters:
            if parameter.type == "secret":
                self.session.secrets.add(self.values[parameter.name])
        self.session.files = tuple(self.values.values())
        self.healer, self.program = Healer.of(self.tasklet), parse(self.tasklet.code)
        self._first_write = len(self.session.log.writes)
        if self.plan and READS_PAGES in self.plan.doubts:  # only what it shows has been approved
            self.doubts += (READS_PAGES,)

    @property
    def has_sent(self) -> bool:
        return len(self.session.log.writes) > self._first_write

    @property
    def key(self) -> str:
        """The same for a run that would make the same change."""
        values = {name: self.session.secrets.mask(text) for name, text in self.values.items()}
        subject = json.dumps([self.tasklet.sentence, self.session.url, values], sort_keys=True)
        return hashlib.sha256(subject.encode()).hexdigest()

    async def perform(self) -> Tasklet:
        """Returns only if the task is proved done, with the tasklet as it should now be stored."""
        journal = self.session.log.journal
        async with journal.turn(self.key) if journal and self.tasklet.writes else nullcontext():
            if await self.carry_out():
                await self.prove()
        return self.proved()

    async def carry_out(self) -> bool:
        """Up to the end of `run`. Returns whether there is a change to prove."""
        await self.allow_rules()
        if not self.program.commits and "check" not in self.program.functions:
            await self._run(self._forbidden)
            await self.vouch_for_answer()
            return False
        if not self.session.log.writes:
            await self.session.reset()
        if await self._is_there_already():
            return False
        self.session.log.expect(self.key, repr(self.before))
        while True:
            if self.plan is None and self._needs_plan():
                await self._get_approval(await self.rehearse())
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
        await self.allow_rules()
        if "check" not in self.program.functions:
            await self._run(self._forbidden)
            await self.vouch_for_answer()
            return f"run returns {self.session.value!r}."
        if "before" in self.program.functions:
            self.before = await proof.read(self, "before")
        is_true = await proof.passes(self)
        verdict = f"raises ({self.check_error})" if self.check_error else f"is {is_true}"
        plan = await self.rehearse()
        writes = in_words((plan.write, *plan.further)) if plan else "nothing"
        later = f" Outstanding: {plan.outstanding}" if plan and plan.outstanding else ""
        return f"check {verdict} now. run would commit {writes}.{later}"

    async def allow_rules(self) -> None:
        session, rules = self.session, self.program.rules
        session.policy.rules |= self.tasklet.approved
        approves_rules, self.plan = self.plan, None if self.plan and self.plan.reads else self.plan
        with self._naming_arguments():
            await session.allow(rules, () if approves_rules else self.doubts)
        self.tasklet = self.tasklet.but(approved=rules)
        if approves_rules and approves_rules.reads:
            self.doubts += ("only the tasklet's reads were approved",)

    async def _is_there_already(self) -> bool:
        """Raises where the check is true, and yet the user may want the change made again."""
        log = self.session.log
        if "check" not in self.program.functions:
            return False
        if (earlier := log.unsettled(self.key)) and not self.resumes:
            if await self._settles(earlier):
                return True
            self._resends = True
            if not (self.plan and self.plan.resends):
                found = earlier.flaw or proof.why_false(self)
                self.plan, self.doubts = None, (*self.doubts, _RESENDS.format(found))
        if "before" in self.program.functions:
            self.before = await proof.read(self, "before")
        if not await proof.passes(self):
            return False
        await self._explain_true_check()
        return True

    async def shows_change(self, before: str) -> bool:
        """Whether the check is true, given what `before` returned in an earlier run."""
        self.before = await proof.value_of_literal(before)
        return await proof.passes(self)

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
        log = self.session.log
        log.expect(self.key, earlier.before)
        log.adopt(earlier.writes)
        log.settle("confirmed")
        self.session.remark = "An earlier run's write is there, so nothing was sent"
        return True

    async def _explain_true_check(self) -> None:
        """A removal's check is also true where the record never was, which `run` then reports."""
        try:
            first = next(iter(await self._rehearsals(stop=True)), None)
        except ProgramError as error:
            raise type(error)(f"{error} Nothing was sent; the check is true already.") from None
        if first and not first.changes_nothing:
            raise UnsureError(
                "the check is true before any change, so nothing was sent. If the change is meant"
                " to be made twice, the tasklet needs a `before`"
            )
        self.session.remark = "It is already so, and nothing was sent"

    def _needs_plan(self) -> bool:
        if self.resumes:  # its window cannot be had twice, so each commit is asked for when reached
            return False
        if self.tasklet.draft and self.program.commits_in_a_loop:
            return True
        if self.program.rules.reads and not self.tasklet.requests:  # one may match the write
            return True
        return not self.session.approval.waives_plan(self.doubts)

    async def rehearse(self) -> Plan | None:
        """Runs with every commit held. None if it reaches none."""
        outstanding = self.tasklet.outstanding
        try:
            blocks = await self._rehearsals(stop=False)
        except ProgramError as error:
            assert self.session.live
            blocks = [block for block in self.session.live.blocks if isinstance(block, Rehearsal)]
            if not blocks or not blocks[0].requests:
                raise
            outstanding = outstanding or f"what follows cannot be shown before then ({error})"
        if not blocks:
            return None
        if blocks[0].write is None:
            raise ProgramError(await proof.why_nothing_was_sent(self.session))
        self._refuse_rules_for_writes(blocks)
        return self._plan_of(blocks, outstanding)

    def _plan_of(self, blocks: list[Rehearsal], outstanding: str) -> Plan:
        first, *further = [block.write for block in blocks if block.write]
        doubts = self.doubts
        if self.tasklet.draft and len(further) >= MAX_UNSEEN_COMMITS:
            doubts += (TOO_MANY,)
        plan = Plan(
            steps=tuple(step.text for step in self.session.steps),
            write=first,
            further=tuple(further),
            outstanding=outstanding,
            doubts=doubts,
            url=self.session.url,
            requests=tuple(map(subject_of, blocks[0].requests)),
            resends=self._resends,
            typed=tuple(self.session.live.typed if self.session.live else ()),
        )
        return self.session.secrets.mask_all(self._with_arguments(plan))

    @contextmanager
    def _naming_arguments(self) -> Iterator[None]:
        try:
            yield
        except NeedsApprovalError as waiting:
            waiting.plan = self._with_arguments(waiting.plan)
            raise

    def _with_arguments(self, plan: Plan) -> Plan:
        return plan.but(arguments=self.session.secrets.without(self.values))

    def _refuse_rules_for_writes(self, blocks: list[Rehearsal]) -> None:
        for block in blocks:
            named = [rule for rule in block.reads if rule in self.program.rules.reads]
            if named and not block.has_written:
                raise ProgramError(
                    f'The rule "{named[0]}" is refused: it matches a commit\'s write.'
                )

    async def _rehearsals(self, stop: bool) -> list[Rehearsal]:
        def rehearsal(runner: Runner) -> Block:
            if stop and runner.blocks:
                raise _RehearsedError
            return Rehearsal(runner.driver.window, runner.forms)

        with suppress(_RehearsedError):
            await self._run(rehearsal, resumes=False)
        assert self.session.live
        return [block for block in self.session.live.blocks if isinstance(block, Rehearsal)]

    async def _get_approval(self, plan: Plan | None) -> None:
        if plan:
            await self.session.obtain_approval(plan)
            self.plan, self._has_asked = plan, True

    async def _commit(self) -> None:
        self.commits, log = [], self.session.log
        try:
            await self._run(self._new_commit, commits=True, resumes=self.resumes)
        except (RejectedError, UnsureError, ProgramError) as error:
            if not self.has_sent or "check" not in self.program.functions:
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
        number, plan = len(self.commits), self.plan
        listed = (plan.write, *plan.further) if plan else ()
        subjects = plan.requests if plan and not number else ()
        if not subjects and self.rehearsed and not number:
            subjects = (subject_of(self.rehearsed),)
        commit = Commit(
            runner.driver.window,
            runner.forms,
            log=self.session.log,
            approve=partial(self._approve_action, runner, number),
            planned=listed[number] if number < len(listed) else None,
            subjects=subjects,
            kinds=() if plan and not number else self.tasklet.requests,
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
        if commit.is_unshown(self.tasklet.draft, READS_PAGES in doubts):
            with self._naming_arguments():
                await self.session.approve_reached(runner, write, doubts)
        if not commit.has_begun:
            await self.session.announce(write)

    def _forbidden(self, runner: Runner) -> Block:
        raise RuntimeError("A tasklet that commits must define check.")

    async def _run(
        self,
        new_block: Callable[[Runner], Block],
        commits: bool = False,
        resumes: bool | None = None,
    ) -> None:
        session = self.session
        if not (self.resumes if resumes is None else resumes) or session.live is None:
            await session.go_live(None)
            await session.go_live(await session.open(commits))
        assert session.live
        runner = session.live
        runner.forms = FormWatch(tuple(self.values.values()))
        runner.new_block, runner.healer, runner.blocks = new_block, self.healer, []
        session.value = await runner.call(self.healer.code, "run", self.arguments)

    async def vouch_for_answer(self) -> None:
        """What a run that sent nothing has returned, or where it has ended, must be the site's."""
        runner = self.session.live
        assert runner
        page = await runner.driver.look()
        if not self.session.signs_in and is_signed_out(runner.driver, page):
            raise SiteError(EXPIRED)
        if page.status >= 400:
            raise ProgramError(f"The run ended on a page that answered {page.status}.")
        if self.session.value is not None and not runner.driver.reads:
            raise ProgramError("The program returns an answer without reading the page.")
        if held := doubtful(runner.driver.window.gate.held):
            proof.doubt_answer(held, self.session.value is not None)

    async def prove(self) -> None:
        await proof.read_back(self)

    def proved(self) -> Tasklet:
        """With what this run has healed and sent."""
        sent = [request for commit in self.commits for request in commit.requests]
        kinds = [kind_of(request, self.values.values()) for request in sent]
        known = [kind for kind in self.tasklet.requests if kind not in kinds]
        return self.tasklet.but(
            code=self.healer.code,
            fingerprints=self.healer.fingerprints,
            draft=self.tasklet.draft and not self.session.log.writes,
            requests=tuple({str(kind): kind for kind in (*known, *kinds)}.values())[-40:],
        )


class _RehearsedError(Exception):
    """The first commit has been seen, which is all that was wanted."""
