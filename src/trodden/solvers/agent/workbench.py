"""What an assistant and the built-in agent can do: look, run code, act, commit and finish.

Each method raises `StepError` or `InputError`, in words for the model, where the model may try
something else. None of them judges the task's wording.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from trodden.compiler.expressions import Writer
from trodden.compiler.program import compiled
from trodden.core.actions import Action, Kind, Target
from trodden.core.errors import InputError, StepError
from trodden.core.outcome import Candidate, Tier
from trodden.core.page import Element
from trodden.core.rules import Rules, rule_for, rule_naming
from trodden.core.template import escaped, slots
from trodden.core.writes import Request
from trodden.runtime.blocks import Block, Commit
from trodden.runtime.browser_driver import BrowserDriver
from trodden.runtime.errors import ProgramError, RejectedError, UnsureError
from trodden.runtime.execution import Execution
from trodden.runtime.planning import MAX_UNSEEN_COMMITS, TOO_MANY
from trodden.runtime.program import parse
from trodden.runtime.proxy import Proxy
from trodden.runtime.results import answer_of
from trodden.runtime.runner import Runner
from trodden.runtime.session import Session
from trodden.solvers.agent import acts
from trodden.solvers.agent.handing_in import repaired, solution_of, to_be_stored
from trodden.solvers.agent.shared import Shared
from trodden.solvers.agent.view import View
from trodden.solvers.arguments import arguments_for
from trodden.solvers.solver import Solution

_PRELUDE = "import json, re\nfrom datetime import date, datetime\nfrom decimal import Decimal"
POINT = re.compile(r"\W*(\d+)\W+(\d+)\W*")
_TAINTED = (
    "This page has tried a write that was held, and may send it again. To commit, run all the"
    " steps from the start URL in one call, with fresh=true."
)


@dataclass
class Workbench:
    session: Session
    doubts: tuple[str, ...] = ()  # for which `--yes` does not approve a write
    tier: Tier = "agent"
    candidates: tuple[Candidate, ...] = ()
    outstanding: str = ""
    view: View = field(default_factory=View)
    rules: Rules = field(default_factory=Rules)  # that the model has proposed
    shared: Shared = field(default_factory=Shared)
    names: tuple[str, ...] = ()  # the task's values, by which a plan names its record
    is_untried: bool = False  # the program came after its commits, so only its check has run
    _repairs: Solution | None = None
    _runner: Runner | None = None
    _done: list[acts.Done] = field(default_factory=list)
    _has_loose_code: bool = False  # the acts are not all that was done
    _is_tainted: bool = False
    _commits: list[Commit] = field(default_factory=list)
    _before: list[Any] = field(default_factory=list)  # its value, once `before` has been read
    _told: tuple[int, int] = (0, 0)  # how many held requests and writes the model knows of
    _solution: Solution | None = None

    def __post_init__(self) -> None:
        self.view.task = self.session.log.task
        self._site_rules = self._approved = self.session.policy.rules

    @property
    def runner(self) -> Runner:
        assert self._runner
        return self._runner

    @property
    def holds_a_write(self) -> bool:
        return bool(self._done and self._done[-1].held and not self._done[-1].is_committed)

    @property
    def has_written(self) -> bool:
        return any(write.state != "rejected" for write in self.session.log.writes)

    def learned(self) -> Solution | None:
        if self._solution is None:
            return None
        tasklet, values = self._solution
        proposed = self.rules | parse(tasklet.code).rules
        approved = proposed & self.session.policy.rules
        tasklet = to_be_stored(tasklet, values, self.session.secrets)
        return Solution(tasklet.but(approved=tasklet.approved | approved), values)

    async def open(self) -> None:
        """A fresh context at the start URL."""
        await self._adopt(await self.session.open(commits=True, url=self.session.url))
        self._done = [step for step in self._done if self.has_written]
        self._has_loose_code = False

    async def take_over(self, failed: Execution) -> None:
        """Goes on from a stored tasklet's run, on the page where that has failed."""
        self._repairs = Solution(failed.tasklet, failed.values)
        self.rules = parse(failed.tasklet.code).rules
        self._site_rules -= self.rules
        self._note_commits(failed)
        if self.session.live is None or self.has_written:
            await self.open()
            return
        await self._adopt(self.session.live)
        self._has_loose_code = self._is_tainted = True

    async def aclose(self) -> None:
        if self._runner:
            await self._runner.close()

    async def _adopt(self, runner: Runner) -> None:
        if self._runner and self._runner is not runner:
            await self._runner.close()
        self._runner, self._is_tainted, self._told = runner, False, (0, self._told[1])
        self.session.live = None if self.session.live is runner else self.session.live
        runner.new_block, runner.healer, runner.extras = self._new_commit, None, {"ref": self._ref}
        runner.forms.arguments = self.names
        await runner.run_code(_PRELUDE)
        if self.shared.definitions:
            with suppress(ProgramError):  # a constant may need a module that is not here
                await runner.run_code(self.shared.code)

    async def look(self) -> View:
        await self.runner.driver.guarded(self.view.read(self.runner.driver.page.target()))
        return self.view

    async def _ref(self, number: int) -> Proxy:
        page = self.runner.driver.page
        if number not in self.view.refs:
            raise LookupError(f"The page has no element {number}.")
        locator: Proxy = page.wrapped(
            page.target().get_by_ref(self.view.refs[number]), f"ref({number})"
        )
        return locator

    async def propose(self, rules: Rules) -> None:
        for request in (request for commit in self._commits for request in commit.requests):
            if request.method != "GET" and (
                rule := rule_naming(rules.reads + rules.ignored, request)
            ):
                raise InputError(f'The rule "{rule}" is refused: it matches a commit\'s write.')
        await self.session.allow(rules, self.doubts)
        self.rules |= rules

    def withdraw_ignored(self) -> None:
        """An app may wait in vain for something that only its server's answer has."""
        self.rules = self.rules.but(ignored=())
        self._apply_only(self.rules)

    def _apply_only(self, rules: Rules) -> None:
        """A program must not lean on a rule that an earlier one had. None is approved twice."""
        policy = self.session.policy
        self._approved |= policy.rules
        policy.rules = self._site_rules | (rules & self._approved)

    async def run_code(self, code: str) -> str:
        """What the code printed, and the value of its last expression."""
        runner = self.runner
        if parse(code).commits and self._is_tainted:
            raise StepError(_TAINTED)
        steps, held = len(runner.steps), len(runner.driver.gate.held)
        runner.driver.forget_page()
        try:
            value = await runner.run_code(code)
        except RejectedError as error:
            log = self.session.log
            log.settle("rejected", len(log.writes) - len(self._commits[-1].requests))
            raise StepError(f"The site rejected the change: {error}.") from None
        except UnsureError as error:
            raise StepError(f"The result is unsure: {error}.") from None
        finally:
            self._has_loose_code |= len(runner.steps) > steps
            self._is_tainted |= any(map(_may_be_queued, runner.driver.gate.held[held:]))
        return "" if value is None else str(value)

    def news(self) -> list[str]:
        """What was printed, held, sent or dismissed since the last call."""
        driver, writes = self.runner.driver, self.session.log.writes
        lines = [self.runner.output.rstrip()] if self.runner.output.strip() else []
        lines += dict.fromkeys(map(_held_in_words, driver.gate.held[self._told[0] :]))
        lines += [f"SENT {write.method} {write.url}" for write in writes[self._told[1] :]]
        lines += driver.take_news()
        self.runner.output, self._told = "", (len(driver.gate.held), len(writes))
        return lines

    def _new_commit(self, runner: Runner) -> Block:
        approve = partial(self._approve, runner, len(self._commits))
        commit = Commit(runner.driver, runner.forms, log=self.session.log, approve=approve)
        self._commits.append(commit)
        return commit

    async def _approve(self, runner: Runner, number: int, commit: Commit) -> None:
        too_many = (TOO_MANY,) if number >= MAX_UNSEEN_COMMITS else ()
        if commit.is_unshown(is_new=True, is_doubted=bool(self.doubts)):
            await self.session.approve_reached(runner, commit.foreseen(), self.doubts + too_many)
        if not commit.has_begun:
            await self.session.announce(commit.foreseen())

    async def act(self, kind: Kind, number: int | None, value: str) -> str:
        """Does one action, and returns the code for it."""
        if kind == "click" and number is None and (point := POINT.fullmatch(value)):
            await self.run_code(line := f"page.mouse.click({int(point[1])}, {int(point[2])})")
            return line
        if self.holds_a_write:  # it was not committed, so it is no step of the task
            self._done[-1].held = None
            if not self._done[-1].action.sets:
                self._done.pop()
        driver, writer = self.runner.driver, Writer(self.session.url)
        assert isinstance(driver, BrowserDriver)
        driver.forget_page()
        page, was_loose = await driver.look(), self._has_loose_code
        if number is None or kind in ("goto", "back"):
            if kind not in ("goto", "back", "press", "scroll"):
                raise StepError(f"The action {kind} needs the number of an element.")
            action = exact = Action(kind=kind, value=value)
        else:
            action, exact = await self._action_on(number, kind, value)
        held, asked = len(driver.gate.held), len(driver.window.dismissed)
        await self.run_code("\n".join(writer.lines(exact.with_texts(escaped))))
        self._has_loose_code = was_loose
        tried = [request for request in driver.gate.held[held:] if request.kind != "Ping"]
        if len(driver.window.dismissed) > asked:  # its request follows the answer
            tried = tried or [Request(method="POST", url="")]
        tried.sort(key=lambda request: request.kind != "Document")
        action = action.but(value=self.session.stand_ins.reveal(action.value))
        self._done.append(acts.Done(action, page, driver.url, next(iter(tried), None)))
        return "\n".join(writer.lines(action.with_texts(escaped)))

    async def _action_on(self, number: int, kind: Kind, value: str) -> tuple[Action, Action]:
        """The action as it will be replayed, and on this very element."""
        driver, ref = self.runner.driver, self.view.ref_of(number)
        locator = driver.page.target().get_by_ref(ref)
        if kind == "check" and value not in ("on", "off"):
            raise StepError('The value of check must be "on" or "off".')
        element = await driver.element_of(locator)
        if element and kind in ("type", "select", "check") and not element.is_field:
            raise StepError(f"One cannot {kind} a {element.role}.")
        action = acts.action_on(await driver.look(), element, kind, value, self.session.log.task)
        target = action.target
        assert target
        if not (target.says or target.record):
            code = Writer().element(target)
            if element is None or element.role == "radio" or not await self._finds(code, element):
                lasting = await driver.guarded(locator.normalize())
                action = action.but(target=target.but(locator=str(lasting)))
        return action, action.but(target=Target(role=target.role, locator=f"get_by_ref({ref!r})"))

    async def _finds(self, code: str, wanted: Element) -> bool:
        if code.startswith("find("):  # it would work the page, and it raises if there are two
            return True
        try:
            found = await self.runner.run_code(code)
        except ProgramError:
            return False
        element = await self.runner.driver.element_of(found.target())
        return element is not None and (
            element.ref == wanted.ref or element.href == wanted.href != ""
        )

    async def commit(self) -> None:
        """Plays the acts up to the held write again, in a fresh context, and makes it."""
        if not self.holds_a_write:
            raise StepError("No write is held: first do the step that sends it.")
        session, resumes = self.session, self.has_written
        tasklet, values = self._solution = await self._of_acts((), only_last=True)
        if resumes:
            state = await self.runner.driver.storage()
            await session.go_live(await session.open(True, state, session.saves[-1][1]))
        held = self._done[-1].held
        execution = Execution(
            session,
            tasklet,
            values,
            doubts=self.doubts,
            resumes=resumes,
            rehearsed=held if held and held.url else None,
        )
        await self._carry_out(execution)
        self._done[-1].is_committed = True
        assert session.live
        await self._adopt(session.live)

    async def _of_acts(self, answer: Sequence[str], only_last: bool = False) -> Solution:
        if self._has_loose_code:
            raise InputError(
                "run_code has done some of the steps, so give finish a template and code."
            )
        session = self.session
        stages = acts.stages_of(
            self._done, await self.runner.driver.look(), session.log.task, answer
        )
        tasklet, values = acts.tasklet_from(stages, session.log.task, session.url, session.secrets)
        return Solution(compiled(tasklet, self.rules, only_last).but(draft=tasklet.writes), values)

    async def _carry_out(self, execution: Execution) -> bool:
        try:
            return await execution.carry_out()
        finally:
            self._note_commits(execution)

    def _note_commits(self, execution: Execution) -> None:
        self._commits += execution.commits
        if execution.has_sent:
            self._before = [execution.before] if "before" in execution.program.functions else []

    async def dry_run(
        self, template: str, code: str, rules: Rules, values: Mapping[str, str]
    ) -> str:
        """Runs the program with every commit held, and says what it would do."""
        tasklet, own = self._of_code(template, code, rules)
        values = arguments_for(tasklet, {**own, **values})
        execution = Execution(self.session, tasklet, values, doubts=self.doubts)
        return await execution.dry_run()

    def _of_code(self, template: str, code: str, rules: Rules) -> Solution:
        session = self.session
        if not session.log.task:
            raise InputError("open_page was given no task, so nothing can be finished.")
        code, rules = self.shared.linked(code), self.rules | rules
        self._apply_only(rules | parse(code).rules)
        if self._repairs and template in ("", self._repairs.tasklet.sentence):
            return repaired(self._repairs, code, rules)
        template = template or escaped(session.log.task)
        return solution_of(session.log.task, session.url, template, code, rules)

    async def finish(
        self,
        answer: Sequence[str] = (),
        template: str = "",
        code: str = "",
        rules: Rules | None = None,
        before: Any = None,
    ) -> None:
        """Returns only if the task is proved done. What has been sent is never sent again."""
        if not code and self.holds_a_write and self.has_written:
            await self.commit()
        solution = (
            self._of_code(template, code, rules or Rules()) if code else await self._of_acts(answer)
        )
        tasklet, values = self._solution = solution
        if not code and len(slots(template)) > len(tasklet.parameters):
            raise InputError(
                f'The acts alone give the template "{tasklet.sentence}". For yours, also give code.'
            )
        to_be_stored(tasklet, values, self.session.secrets)
        held = self._done[-1].held if self.holds_a_write and not code else None
        execution = Execution(
            self.session,
            tasklet,
            values,
            doubts=self.doubts,
            rehearsed=held if held and held.url else None,
        )
        self.session.remark, self.session.value = "", None
        self.is_untried = self.has_written and bool(code)
        if self.has_written:
            await self._prove_afterwards(execution, before)
        elif await self._carry_out(execution):
            self._told = (self._told[0], len(self.session.log.writes))  # the outcome lists them
            await execution.prove()
        found = answer_of(self.session.value)
        if answer and not code and found != tuple(answer):
            raise StepError(f"Played again from the start, the steps give {found}.")
        self._solution = Solution(execution.proved(), values)

    def next_step(self) -> str:
        """For a model whose `finish` has sent something, and has not proved it."""
        if not self.has_written:
            return ""
        return (
            "Look with run_code(fresh=true). Make any write that is still missing there, inside"
            " commit(). The next finish sends nothing: it only runs its check."
        )

    async def _prove_afterwards(self, execution: Execution, before: Any) -> None:
        functions = execution.program.functions
        if "check" not in functions:
            raise InputError("A commit has been sent, so the code must define check.")
        if "before" in functions:
            if before is None and not self._before:
                raise InputError(
                    "The commits have been sent, so `before` cannot be read now: give finish the"
                    " value that it would have returned, as `before`."
                )
            execution.before = self._before[0] if before is None else before
        await execution.allow_rules()
        execution.commits = self._commits
        if self.session.live is None:
            self.session.live = self.runner
        try:
            await execution.prove()
        finally:
            self.session.live = None if self.session.live is self.runner else self.session.live
        if not self.doubts:  # else it may send only what has been reviewed
            execution.commits = []  # its next run shows what `run` sends


def _may_be_queued(request: Request) -> bool:
    return request.method != "GET" and request.kind not in ("Document", "Ping")


def _held_in_words(request: Request) -> str:
    fields = "&".join(
        f"{name}={value[:40]}" for name, value in request.fields[:12] if "token" not in name.lower()
    )
    if request.method == "GET":
        return f"HELD {rule_for(request)} ({request.rule})"
    return f"HELD {rule_for(request)} {fields[:200]}".rstrip()
