"""Rehearses a tasklet against its site, changing nothing, and says whether it has drifted."""

from __future__ import annotations

import time
from collections.abc import Mapping

from trodden.core.errors import SiteError, StepError
from trodden.core.outcome import Checked
from trodden.core.page import Snapshot
from trodden.core.tasklet import Tasklet
from trodden.core.template import expand
from trodden.core.timeouts import time_limit
from trodden.runtime.blocks import Rehearsal
from trodden.runtime.errors import MissingRecordError, NeedsApprovalError, ProgramError, UnsureError
from trodden.runtime.execution import Execution
from trodden.runtime.kinds import has_moved, is_of_kind
from trodden.scheduler.run import Run
from trodden.scheduler.settings import Settings
from trodden.solvers.search.language.vocabulary import effects, has, is_just, opposites
from trodden.store.database import Store


async def check(
    store: Store, settings: Settings, tasklet: Tasklet, values: Mapping[str, str]
) -> Checked:
    run = Run(store, settings)
    try:
        async with time_limit(settings.timeout), run.session(tasklet.sentence) as session:
            execution = Execution(session, tasklet, values)
            try:
                await execution.dry_run()
            except ProgramError as error:
                state, message = await _explained(error, execution)
            else:
                state, message = _verdict(execution)
    except (StepError, UnsureError) as error:
        state, message = "broken", str(error)
    except NeedsApprovalError:
        state, message = "error", "Its reads have not been approved: replay it once."
    except SiteError as error:
        state, message = "error", str(error)
    except TimeoutError:
        state, message = "error", f"It was stopped at the timeout of {settings.timeout:g} s."
    checked = Checked(tasklet=tasklet.id, state="ok", message=run.report.secrets.mask(message))
    return checked.but(state=state, seconds=round(time.monotonic() - run.report.began, 2))


def _verdict(execution: Execution) -> tuple[str, str]:
    if drift := _drift(execution):
        return "drifted", f"The next run can heal it: {'; '.join(drift)}."
    if execution.tasklet.writes:
        return "ok", "Its steps hold, up to the write."
    return "ok", "Its steps hold."


async def _explained(error: ProgramError, execution: Execution) -> tuple[str, str]:
    """A step may fail for want of a sign-in, or as the record is no longer as it was learned."""
    session, writes = execution.session, execution.tasklet.writes
    if session.live is None:
        await session.go_live(await session.open())
    assert session.live
    session.live.driver.forget_page()
    page = await session.live.driver.look()
    is_missing = isinstance(error, MissingRecordError)
    if _may_need_sign_in(page) and not session.signs_in:
        return "error", f"The site offers to sign in, so that may be missing or expired. {error}"
    if is_missing:
        return "skipped" if writes else "broken", f"{error} Give a record that is there with --set."
    if writes and _offers_the_opposite(page, execution.tasklet):
        return (
            "skipped",
            f"The record has been changed so already: give another with --set. {error}",
        )
    return "broken", str(error)


def _may_need_sign_in(page: Snapshot) -> bool:
    """Many sites show a visitor their pages, and leave out only what changes them."""
    names = [element.name for element in page.elements if not element.is_field]
    offers = any(is_just(name, "interface.signin") for name in names)
    return page.status == 403 or (
        offers and not any(has(name, "effects.signout") for name in names)
    )


def _offers_the_opposite(page: Snapshot, tasklet: Tasklet) -> bool:
    """As "Reopen" has taken the place of "Close"."""
    done = effects(expand(tasklet.sentence, lambda *_: " ")).union(
        *map(effects, tasklet.labels[-1:])
    )
    shown = [element for element in page.elements if not (element.hidden or element.record)]
    offered = set[str]().union(*(effects(element.name) for element in shown))
    return bool(opposites(done) & offered) and not done & offered


def _drift(execution: Execution) -> list[str]:
    """Raises where the tasklet's first write is of a kind that it may not send."""
    notes, kinds, live = (
        list(execution.healer.notes),
        execution.tasklet.requests,
        execution.session.live,
    )
    first = (
        next((block for block in live.blocks if isinstance(block, Rehearsal)), None)
        if live
        else None
    )
    if first is None or not first.has_written or not kinds:
        return notes
    known = [
        (request, kind) for request in first.requests for kind in kinds if is_of_kind(request, kind)
    ]
    if not known:
        raise StepError(f"Its commit now sends {first.requests[0]}, which it did not when proved.")
    if all(has_moved(request, kind) for request, kind in known):
        notes.append(f"the write is now {known[0][0]}")
    return notes
