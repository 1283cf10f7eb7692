"""The workbench for a desktop program, where no action can be held and tried later."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from trodden.compiler.desktop import Move, program_of
from trodden.core.actions import Kind
from trodden.core.errors import InputError, StepError
from trodden.core.rules import Rules
from trodden.runtime.blocks import Commit
from trodden.runtime.execution import Execution
from trodden.runtime.runner import Runner
from trodden.runtime.session import Session
from trodden.solvers.agent.workbench import POINT, Workbench
from trodden.solvers.arguments import arguments_for
from trodden.solvers.solver import Solution

_TOGGLES = ("checkbox", "radio", "menuitemcheckbox", "menuitemradio")


def workbench_for(session: Session, **options: Any) -> Workbench:
    return (Workbench if session.has_barrier else DesktopWorkbench)(session, **options)


@dataclass
class DesktopWorkbench(Workbench):
    _moves: list[Move] = field(default_factory=list)

    async def open(self) -> None:
        await super().open()
        self._moves = self._moves if self.has_written else []

    async def _adopt(self, runner: Runner) -> None:
        await super()._adopt(runner)
        runner.asks_for_each_action = True

    async def _approve(self, runner: Runner, number: int, commit: Commit) -> None:
        if not commit.has_begun:
            await self.session.announce(commit.foreseen())

    async def act(self, kind: Kind, number: int | None, value: str) -> str:
        """From the first field that is set, each act is logged as a commit."""
        if kind == "click" and number is None and POINT.fullmatch(value):
            return await super().act(kind, number, value)
        move, was_loose = await self._move(kind, number, value), self._has_loose_code
        is_change = any(other.kind == "set" for other in (*self._moves, move))
        await self.run_code(f"with commit():\n    {move.line()}" if is_change else move.line())
        self._has_loose_code = was_loose
        self._moves.append(move)
        return move.line()

    async def _move(self, kind: Kind, number: int | None, value: str) -> Move:
        if kind not in ("click", "hover", "type", "select", "check", "press"):
            raise StepError(f"A desktop program has no action {kind}.")
        if number is None:
            if kind != "press":
                raise StepError(f"The action {kind} needs the number of an element.")
            return Move("press", value=value)
        page, ref = self.runner.driver.page.target(), self.view.ref_of(number)
        node = await self.runner.driver.guarded(page.get_by_ref(ref).node())
        alike = await page.get_by_role(node.role, name=node.name or None, exact=True).nodes()
        place = [other.ref for other in alike].index(ref) if len(alike) > 1 else None
        move = Move("set", node.role, node.name, value, place)
        if kind == "check" and value not in ("on", "off"):
            raise StepError('The value of check must be "on" or "off".')
        if kind == "check":
            return move._replace(value=value == "on")
        if kind == "click" and node.role in _TOGGLES:
            return move._replace(value="radio" in node.role or not node.facts.get("checked"))
        return move._replace(kind=kind) if kind in ("click", "hover", "press") else move

    async def commit(self) -> None:
        raise StepError("A desktop program's actions are not held: each has been done already.")

    async def _of_acts(self, answer: Sequence[str], only_last: bool = False) -> Solution:
        if self._has_loose_code or answer:
            raise InputError("That needs a program: give finish a template and code.")
        return self._of_code(*program_of(self._moves, self.session.log.task), Rules())

    def _of_code(self, template: str, code: str, rules: Rules) -> Solution:
        """Until it has run, even a program that only reads is a draft, which `--yes` leaves out."""
        tasklet, values = super()._of_code(template, code, rules)
        return Solution(tasklet.but(draft=True), values)

    async def dry_run(
        self, template: str, code: str, rules: Rules, values: Mapping[str, str]
    ) -> str:
        """A sandbox that can be restored lets the program run to its end."""
        if not self.session.is_restorable:
            return await super().dry_run(template, code, rules, values)
        tasklet, own = self._of_code(template, code, rules)
        await self._start_over()
        try:
            await Execution(
                self.session, tasklet, arguments_for(tasklet, {**own, **values})
            ).perform()
        finally:
            await self._start_over()
        if tasklet.writes:
            return "run made the change, and check proved it. The sandbox has been restored."
        return f"run returns {self.session.value!r}."

    async def finish(
        self,
        answer: Sequence[str] = (),
        template: str = "",
        code: str = "",
        rules: Rules | None = None,
        before: Any = None,
    ) -> None:
        if self.session.is_restorable:
            await self._start_over()
        await super().finish(answer, template, code, rules, before)

    async def _start_over(self) -> None:
        await self.session.reset()
        self.session.log.start_over()
        self._commits, self._before, self._told = [], [], (0, 0)

    async def _prove_afterwards(self, execution: Execution, before: Any) -> None:
        await execution.approve_as_a_whole()
        await super()._prove_afterwards(execution, before)

    def next_step(self) -> str:
        if self.session.is_restorable:
            return "The next finish restores the sandbox, and runs the whole program again."
        return super().next_step()
