"""Reads a change back in a fresh context, and tests that a new tasklet's check can fail."""

from __future__ import annotations

import asyncio
import re
import string
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from trodden.core.errors import SiteError
from trodden.core.rules import rule_for
from trodden.core.tape import Stage
from trodden.core.writes import Request
from trodden.runtime.comparison.visit import flaw_of
from trodden.runtime.errors import (
    EXPIRED,
    BrokenCheckError,
    FlawError,
    MissingRecordError,
    OutOfActionsError,
    ProgramError,
    UnfinishedJobError,
    UnsureError,
)
from trodden.runtime.failures import doubtful
from trodden.runtime.runner import Runner
from trodden.runtime.sandbox import Call, SandboxError, open_sandbox
from trodden.runtime.session import Session
from trodden.tasklet.names import fit_of, spelling
from trodden.text.values import Value, plain

if TYPE_CHECKING:
    from trodden.runtime.execution import Execution

PATIENCE_S = 8.0  # for an app that saves later
QUEUED_PATIENCE_S = 30.0  # for one that has answered 202
_RESERVE_S = 3.0  # of the run's time, for its report
_WRONG_VALUE_S = 20.0
_AT_ONCE = 3
_NO_TIME = "the check is true, but no time was left to test that it is false with a wrong {}"
_SHIFT = str.maketrans(
    string.ascii_letters + string.digits,
    "bcdefghijklmnopqrstuvwxyzaBCDEFGHIJKLMNOPQRSTUVWXYZA1234567891",
)


class WeakCheckError(UnsureError):
    """The check is also true for a value that was not written."""


async def read(
    execution: Execution, function: str, arguments: Mapping[str, Value] | None = None
) -> Any:
    """Runs `before` or `check` in a context of its own. Other `arguments` only test the check."""
    runner = await execution.session.open_reader(tapes=bool(execution.taped) and not arguments)
    runner.healer = None if arguments else execution.healer
    if arguments:  # a check that ignores a value takes much the same way with a wrong one
        runner.most_actions = 2 * execution.check_actions + 3
    check: Stage = "check" if execution.has_sent else "first check"
    stage: Stage = "before" if function == "before" else check
    try:
        given = {**(arguments or execution.arguments), "before": execution.before}
        value = await runner.call(execution.healer.code, function, given)
        if function == "check" and value:
            await _vouch_for_check(execution, runner)
        if not arguments:
            await _note(execution, runner, is_proof=function == "check" and bool(value))
            await execution.keep_tape(stage, runner)
        return value
    except ProgramError:
        await execution.keep_tape(stage, runner)
        raise
    finally:
        await runner.close()


async def _vouch_for_check(execution: Execution, runner: Runner) -> None:
    driver = runner.driver
    if not execution.session.signs_in and driver.is_signed_out(await driver.look()):
        raise SiteError(EXPIRED)
    if failed := [status for status in driver.statuses if status >= 500 or status == 429]:
        raise ProgramError(f"The site answered {failed[0]} while the check ran.")
    if not driver.reads and not execution.tasklet.stages:
        raise ProgramError("The check does not read the page.")


async def _note(execution: Execution, runner: Runner, is_proof: bool) -> None:
    """Keeps what was seen before the change. After it, compares."""
    execution.held_in_check = doubtful(runner.driver.gate.held)
    execution.check_actions = runner.actions
    commits = [commit for commit in execution.commits if commit.requests]
    if not commits:
        execution.pages_before += await runner.pages()
    elif not execution.session.has_barrier:
        execution.pages_after = await runner.pages()
        starts = [pages[0] for pages in (execution.pages_before, execution.pages_after) if pages]
        if is_proof and starts[-1].modal and not starts[0].modal:  # it may hide what is checked
            raise UnsureError(f'the program now starts with the dialog "{starts[-1].title}"')
    elif is_proof:
        arguments, may_repeat = list(execution.values.values()), execution.before is not None
        if flaw := await flaw_of(runner, commits, arguments, execution.pages_before, may_repeat):
            execution.session.log.note_flaw(flaw)
            raise FlawError(flaw)


async def passes(execution: Execution) -> bool:
    """A check that raises is not true."""
    began = time.monotonic()
    try:
        execution.check_error = None
        return bool(await read(execution, "check"))
    except ProgramError as error:
        execution.check_error = error
        return False
    finally:
        execution.check_seconds = time.monotonic() - began


async def comes_true(execution: Execution, patience: float) -> bool:
    """The check is tried for so many seconds, as some apps save later."""
    now = asyncio.get_running_loop().time
    deadline, pause = now() + min(patience, execution.session.time_left - _RESERVE_S), 0.25
    while not await passes(execution):
        if now() + pause > deadline:
            return False
        execution.has_waited = True
        await asyncio.sleep(pause)
        pause *= 2
    return True


async def read_back(execution: Execution) -> None:
    """Returns only if the check is true."""
    session = execution.session
    if not session.log.writes:
        await _without_a_write(execution)
        return
    session.progress("Reading the record again")
    is_queued = any(commit.is_queued for commit in execution.commits)
    patience = QUEUED_PATIENCE_S if is_queued else PATIENCE_S
    patience = patience if session.has_barrier else 0  # a program that has ended saves no more
    if not await comes_true(execution, patience):
        raise _unproved(execution)
    if execution.tasklet.draft:
        await _test_check(execution)
    session.log.settle("confirmed")


def _unproved(execution: Execution) -> UnsureError:
    error = execution.check_error
    if isinstance(error, UnfinishedJobError):  # so a later run does not take its row for proof
        execution.session.log.note_flaw(str(error))
        return FlawError(str(error))
    return (BrokenCheckError if is_broken(execution) else UnsureError)(why_false(execution))


def is_broken(execution: Execution) -> bool:
    """Whether the check last raised for another reason than a missing record."""
    error = execution.check_error
    return error is not None and not isinstance(error, MissingRecordError)


async def _without_a_write(execution: Execution) -> None:
    session = execution.session
    if execution.commits:
        raise ProgramError(await why_nothing_was_sent(session))
    if session.value is None and not (session.live and session.live.skipped):
        raise UnsureError("the run reached no commit, and its check is false. Nothing was sent")
    await execution.vouch_for_answer()


def why_false(execution: Execution) -> str:
    cause = "the site does not show the change"
    if not execution.session.has_barrier:
        cause = "the program does not show the change when it is started again"
    if execution.check_error:
        cause = f"the check failed ({str(execution.check_error).rstrip('.')})"
    silent = [place for place, commit in enumerate(execution.commits, 1) if not commit.requests]
    if silent:
        cause += f"; commit {silent[0]} of {len(execution.commits)} sent no request"
    held = [request for commit in execution.commits for request in commit.strangers]
    if held:
        cause += f"; {held[0]} was held, as the tasklet sent no such request when it was proved"
    elif execution.held_in_check:
        cause += f"; the check's {execution.held_in_check[-1]} was held"
    return cause


async def why_nothing_was_sent(session: Session) -> str:
    invalid = await session.live.driver.invalid_fields() if session.live else []
    return " ".join(["The commit sent no request.", *invalid[:3]])


def doubt_answer(held: Sequence[Request], has_answer: bool) -> None:
    """A page whose read was held may say "no items". One that was not reached is no result."""
    rules = dict.fromkeys(
        rule_for(request)
        for request in held
        if request.kind == "Document" or (has_answer and request.method != "GET")
    )
    if rules:
        raise UnsureError(
            "a request was held, so the page may lack data. Name"
            f" {', '.join(map(repr, rules))} under the reads if it changes nothing, or under the"
            " ignored if the page does not need it"
        )


async def _test_check(execution: Execution) -> None:
    """With any one written value replaced by a wrong one, the check must be false.

    One that ignores a value takes as long as before, so a test that takes far longer has passed.
    """
    has_barrier = execution.session.has_barrier
    at_once = _AT_ONCE if has_barrier else 1
    turns, enough = asyncio.Semaphore(at_once), 2 * at_once * execution.check_seconds

    async def ignores(name: str) -> bool:
        arguments = execution.arguments | {name: wrong_value(execution.arguments[name])}
        async with turns:
            most = execution.session.time_left - _RESERVE_S
            if has_barrier:  # elsewhere a start may take that long
                most = min(max(_WRONG_VALUE_S, enough), most)
            try:
                return bool(await asyncio.wait_for(read(execution, "check", arguments), most))
            except (ProgramError, SiteError, OutOfActionsError):
                return False
            except TimeoutError:
                if most < enough:
                    raise UnsureError(_NO_TIME.format(name)) from None
                return False

    names = _written(execution) if has_barrier else _shown_again(execution)
    ignored = await asyncio.gather(*map(ignores, names))
    if unread := [name for name, is_ignored in zip(names, ignored, strict=True) if is_ignored]:
        raise WeakCheckError(f"the check is also true with a wrong {' or '.join(unread)}")


def _written(execution: Execution) -> list[str]:
    """The parameters that were entered into fields and saved. A removal's check has none."""
    commits = [commit for commit in execution.commits if not commit.form.removes]
    requests = [request for commit in commits for request in commit.requests]
    sent = [spelling(value) for request in requests for _, value in request.fields]
    chosen = [label for commit in commits for label in commit.chosen]
    own = execution.session.log.writes[-sum(len(commit.requests) for commit in execution.commits) :]
    changes = [change for write in own for change in write.changes]
    entered = [
        change.new
        for change in changes
        if change.new and change.field != "action" and not change.is_hidden
    ]
    names = []
    for parameter in execution.tasklet.parameters:
        value = execution.arguments.get(parameter.name)
        if value is None or parameter.type in ("secret", "file") or isinstance(value, bool | list):
            continue
        is_typed = any(fit_of(value, text) for text in entered)
        is_sent = not isinstance(value, str) or any(spelling(value) in text for text in sent)
        if (is_typed and is_sent and commits) or any(fit_of(value, text) for text in chosen):
            names.append(parameter.name)
    return names


def _shown_again(execution: Execution) -> list[str]:
    """The parameters that were entered into a program, and that its new instance has shown."""
    live, writes = execution.session.live, execution.session.log.writes
    entered = [*(live.typed if live else ()), *(live.forms.chosen() if live else ())]
    entered += [change.new or "" for write in writes for change in write.changes]
    shown = [line for page in execution.pages_after for line in re.split("[\t\n]", page.text)]

    def is_in(texts: Sequence[str], value: Value) -> bool:
        whole = re.compile(rf"(?<![\w.]){re.escape(plain(value))}(?!\w)")
        return any(whole.search(text) or fit_of(value, text) for text in texts)

    return [
        parameter.name
        for parameter in execution.tasklet.parameters
        if parameter.type not in ("secret", "file", "boolean", "list")
        and (value := execution.arguments.get(parameter.name)) not in (None, "")
        and is_in(entered, value)
        and is_in(shown, value)
    ]


def wrong_value(value: Value) -> Value:
    """Of the same type, and not a part of the right one."""
    if isinstance(value, date):
        return value + timedelta(days=403)
    if isinstance(value, int | Decimal):
        return value + 7919
    text = plain(value).translate(_SHIFT)
    return re.sub(r"[^\W\x00-\x7f]", lambda letter: chr(ord(letter[0]) + 1), text)


async def value_of_literal(expression: str) -> Any:
    """What a stored result of `before` was. None if it cannot be read back."""

    async def refuse(call: Call) -> None:
        raise NameError(call.name)

    async with open_sandbox(refuse) as sandbox:
        with suppress(SandboxError):
            code = f"import datetime\nfrom decimal import Decimal\n{expression}"
            return await sandbox.feed(code, {})
    return None
