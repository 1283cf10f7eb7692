"""Decides whether `--yes` covers a plan of the built-in agent, which any page may have misled.

The intent was fixed before a page was read. The plan must be of its kind, and type only its texts.
Then a model that sees the sentence and the plan, and nothing that the agent has said, must agree.
"""

from __future__ import annotations

import calendar
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from trodden.browser.policy import says_remove
from trodden.core.errors import ModelError
from trodden.core.frozen import Frozen
from trodden.core.outcome import Plan
from trodden.core.prompts import DATA, quoted
from trodden.core.writes import Write
from trodden.runtime.approval import READS_PAGES, Answer, Verdict
from trodden.runtime.session import Session
from trodden.solvers.agent.intent import Intent

_OF_A_WRITE = f"""\
A program is about to change data on a web site for a user. You see the user's task, the program's \
steps, and each write with the fields that differ. Agree only if every write is a part of what the \
task asks for. A write need not be all of it, and a page may fill in hidden or derived fields. \
The request is only the first that the last step causes, and an app may first save its layout. \
Disagree if it changes another record than the task means (a longer or shorter name is another \
record), a field or value that the task does not ask for, does another kind of action, or repeats \
what was sent. Disagree also if you cannot tell. {DATA}"""
_OF_A_READ = f"""\
A program that works on a web site for a user has every request held that is not a GET. It asks \
to have some let through as reads. Agree only if each of them plainly only fetches data, as a \
search or a query does, and no rule is so wide that it would also let a change through. Disagree \
if you cannot tell. {DATA}"""
_TOKEN = re.compile(r"\d+(?:\.\d+)*|[\u2e80-\u9fff]|[^\W\d_\u2e80-\u9fff]+")
_LONGEST = 1500  # characters of a value


class Review(Frozen):
    """Whether to go ahead."""

    reason: Annotated[str, Field(description="In one sentence.")]
    agrees: bool


@dataclass
class Reviewer:
    session: Session
    intent: Intent
    _objection: str = ""  # it stands for the rest of the run, so that no variant is tried on it

    def waives_plan(self, doubts: Sequence[str]) -> bool:
        return False

    async def __call__(self, task: str, plan: Plan) -> Answer:
        if set(plan.doubts) != {READS_PAGES}:
            return Answer(Verdict.ASK)
        if plan.reads and set(plan.reads) == set(plan.ignored):  # nothing would be sent
            return Answer(Verdict.APPROVE)
        self._objection = self._objection or await self._objection_to(task, plan)
        return Answer(Verdict.ASK, self._objection) if self._objection else Answer(Verdict.APPROVE)

    async def _objection_to(self, task: str, plan: Plan) -> str:
        session = self.session
        task = session.secrets.mask(task)
        if objection := _against_rules(plan) if plan.reads else self._against_writes(task, plan):
            return objection
        assert session.model
        session.progress("Having the plan reviewed")
        instructions = _OF_A_READ if plan.reads else _OF_A_WRITE
        try:
            review = await session.model.ask(Review, instructions, self._prompt(task, plan))
        except ModelError as error:
            return f"it could not be reviewed ({str(error).rstrip('.')})"
        return "" if review.agrees else f"its review says {quoted(review.reason[:300])}"

    def _against_writes(self, task: str, plan: Plan) -> str:
        writes = (plan.write, *plan.further)
        changes = [change for write in writes for change in write.changes]
        if not self.intent.changes_data:
            return "the task asks for no change"
        if self.intent.kind != "removal" and any(change.new is None for change in changes):
            return "it removes a record, and the task asks for no removal"
        if any(_is_the_same(write, sent) for write in writes for sent in self._sent):
            return "this write has been sent already"
        known = [task, *self.intent.values, *(change.old or "" for change in changes)]
        if stray := stray_words(plan.typed, known):
            return f"it types {quoted(' '.join(stray)[:100])}, which the task does not give"
        return ""

    @property
    def _sent(self) -> list[Write]:
        return [write for write in self.session.log.writes if write.state != "rejected"]

    def _prompt(self, task: str, plan: Plan) -> str:
        lines = [f"Today is {date.today():%A %Y-%m-%d}.", f"Task: {quoted(task)}"]
        lines += [f"Read: {quoted(rule)}" for rule in plan.reads if rule not in plan.ignored]
        if not plan.reads:
            lines += [f"Step: {quoted(_cut(step))}" for step in plan.steps]
            lines += [f"Sent before: {_described(write)}" for write in self._sent]
            lines += [f"Write: {_described(write)}" for write in (plan.write, *plan.further)]
        return self.session.secrets.mask("\n".join(lines))


def _against_rules(plan: Plan) -> str:
    for rule in set(plan.reads) - set(plan.ignored):
        if any(map(says_remove, re.split(r"[/ =]", rule))):
            return f"{quoted(rule)} does not look like a read"
    return ""


def _is_the_same(write: Write, sent: Write) -> bool:
    def shown(write: Write) -> set[tuple[str, str | None]]:
        return {(change.field, change.new) for change in write.changes if not change.is_hidden}

    return write.record == sent.record and bool(shown(write)) and shown(write) == shown(sent)


def _described(write: Write) -> str:
    changes = [
        {"field": change.field, "old": _cut(change.old or ""), "new": _cut(change.new)}
        if change.new is not None
        else {"removes": change.old}
        for change in write.changes
    ]
    request = f"{write.method} {write.url}".strip()
    return quoted({"request": request, "page or row": write.record, "changes": changes})


def _cut(text: str) -> str:
    half = _LONGEST // 2
    return text if len(text) <= _LONGEST else f"{text[:half]} … {text[-half:]}"


def stray_words(typed: Iterable[str], known: Iterable[str]) -> list[str]:
    """The words and numbers that are in none of the known texts, in any spelling of a date."""
    allowed: set[str | Decimal] = {Decimal(0)}
    for text in known:
        for token in _TOKEN.findall(text.casefold()):
            allowed |= {_value_of(token), *map(_value_of, token.split("."))}
        if day := re.match(r"\d\d(\d\d)-(0[1-9]|1[0-2])-\d\d", text):
            month = calendar.month_name[int(day[2])].casefold()
            allowed |= {Decimal(day[1]), month, month[:3]}
    return [
        token
        for text in typed
        for token in _TOKEN.findall(text.casefold())
        if _value_of(token) not in allowed and not allowed >= set(map(_value_of, token.split(".")))
    ]


def _value_of(token: str) -> str | Decimal:
    return Decimal(token) if re.fullmatch(r"\d+(\.\d+)?", token) else token
