"""Rehearses a run with its commits held, and makes the plan of what they would send."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from trodden.core.outcome import Plan
from trodden.core.template import placed
from trodden.core.writes import APP, Change, Write
from trodden.runtime import proof
from trodden.runtime.approval import NO_BARRIER
from trodden.runtime.blocks import Block, Rehearsal
from trodden.runtime.errors import ProgramError
from trodden.runtime.kinds import subject_of
from trodden.runtime.resuming import Rehearsed
from trodden.runtime.runner import Runner

if TYPE_CHECKING:
    from trodden.runtime.execution import Execution

MAX_UNSEEN_COMMITS = 12  # that `--yes` lets a draft make
TOO_MANY = f"--yes allows a new tasklet only {MAX_UNSEEN_COMMITS} changes"
_REPEATS = 5  # of one commit, by which a loop is known to wait for its effect
_LOOPS = "the program goes round until this commit has had its effect, so no list can be shown"


class Rehearsals(NamedTuple):
    blocks: Sequence[Rehearsal]
    outstanding: str  # what follows them


class _RehearsedError(Exception):
    """All that was wanted has been seen."""


async def first_commit(execution: Execution) -> Rehearsal | None:
    await _play(execution, most=1)
    return next(iter(_blocks(execution)), None)


async def reaches_a_commit(execution: Execution) -> bool:
    """Runs up to the first, and does none of it."""
    return not await _play(execution, most=0)


async def rehearse(execution: Execution) -> Rehearsals:
    outstanding = execution.tasklet.outstanding
    try:
        await _play(execution)
    except ProgramError as error:
        if not any(block.requests for block in _blocks(execution)[:1]):
            raise
        outstanding = outstanding or f"what follows cannot be shown before then ({error})"
    blocks = _blocks(execution)
    if blocks and blocks[0].write is None:
        raise ProgramError(await proof.why_nothing_was_sent(execution.session))
    _refuse_rules_for_writes(execution, blocks)
    if _goes_round(blocks):
        return Rehearsals(blocks[: 1 - _REPEATS], _LOOPS)
    return Rehearsals(blocks, outstanding)


def plan_of(execution: Execution, rehearsals: Rehearsals, resends: bool) -> Plan | None:
    """None where no commit was reached."""
    session, doubts = execution.session, execution.doubts
    blocks = [block for block in rehearsals.blocks if block.write]
    if not blocks:
        return None
    first, *further = [block.write for block in blocks if block.write]
    may_be_too_many = len(further) >= MAX_UNSEEN_COMMITS or rehearsals.outstanding == _LOOPS
    if execution.tasklet.draft and may_be_too_many:
        doubts += (TOO_MANY,)
    plan = Plan(
        steps=tuple(step.text for step in session.steps),
        write=first,
        further=tuple(further),
        outstanding=rehearsals.outstanding,
        doubts=doubts,
        url=session.url,
        arguments=session.secrets.without(execution.values),
        requests=tuple(map(subject_of, blocks[0].requests)),
        resends=resends,
        typed=tuple(session.live.typed if session.live else ()),
    )
    return session.secrets.mask_all(plan)


def whole_plan(execution: Execution, resends: bool) -> Plan:
    """Where nothing can be rehearsed, a plan is the program itself and its values."""
    session, values = execution.session, execution.values
    code = [line for line in ast.unparse(execution.program.tree).splitlines() if line]
    changes = [Change(field=name, old=None, new=value) for name, value in values.items()]
    record = placed(execution.tasklet.sentence, defaultdict(str, values))[0]
    plan = Plan(
        steps=(f"Start {session.launcher.site.app_at(session.url)}, with no write barrier.", *code),
        write=Write(method=APP, url=session.url, record=record, changes=tuple(changes)),
        doubts=(*execution.doubts, NO_BARRIER) if execution.tasklet.draft else execution.doubts,
        url=session.url,
        arguments=session.secrets.without(values),
        resends=resends,
    )
    return session.secrets.mask_all(plan)


def as_logged(execution: Execution, block: Rehearsal) -> Rehearsed:
    """Without the secrets, so that it can be compared with what the log has."""
    secrets = execution.session.secrets
    subjects = frozenset(secrets.mask(subject_of(request)) for request in block.requests)
    write = secrets.mask_all(block.write or block.foreseen())
    return Rehearsed(write, subjects, block.changes_nothing)


async def _play(execution: Execution, most: int | None = None) -> bool:
    """Returns whether `run` came to its end."""

    def rehearsal(runner: Runner) -> Block:
        if len(runner.blocks) == most or _goes_round(runner.blocks):
            raise _RehearsedError
        return Rehearsal(runner.driver, runner.forms)

    with suppress(_RehearsedError):
        await execution.run(rehearsal, resumes=False)
        return True
    return False


def _blocks(execution: Execution) -> list[Rehearsal]:
    assert execution.session.live
    return [block for block in execution.session.live.blocks if isinstance(block, Rehearsal)]


def _goes_round(blocks: Sequence[Block]) -> bool:
    last = [(block.write, *map(subject_of, block.requests)) for block in blocks[-_REPEATS:]]
    return len(last) == _REPEATS and len(set(last)) == 1


def _refuse_rules_for_writes(execution: Execution, blocks: Sequence[Rehearsal]) -> None:
    for block in blocks:
        named = [rule for rule in block.reads if rule in execution.program.rules.reads]
        if named and not block.has_written:
            raise ProgramError(f'The rule "{named[0]}" is refused: it matches a commit\'s write.')
