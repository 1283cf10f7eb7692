"""Rehearses a tasklet against its site, changing nothing, and says whether it has drifted."""

from __future__ import annotations

import time
from collections.abc import Mapping

from trodden.core.errors import SiteError, StepError
from trodden.core.outcome import Checked
from trodden.core.tasklet import Tasklet
from trodden.core.timeouts import time_limit
from trodden.runtime.blocks import Rehearsal
from trodden.runtime.errors import MissingRecordError, NeedsApprovalError, UnsureError
from trodden.runtime.execution import Execution
from trodden.runtime.kinds import has_moved, is_of_kind
from trodden.scheduler.run import Run
from trodden.scheduler.settings import Settings
from trodden.store.database import Store


async def check(
    store: Store, settings: Settings, tasklet: Tasklet, values: Mapping[str, str]
) -> Checked:
    run, state, message = Run(store, settings), "ok", "Its steps hold."
    try:
        async with time_limit(settings.timeout), run.session(tasklet.sentence) as session:
            execution = Execution(session, tasklet, values)
            await execution.dry_run()
            if drift := _drift(execution):
                state, message = "drifted", f"The next run can heal it: {'; '.join(drift)}."
            elif tasklet.writes:
                message = "Its steps hold, up to the write."
    except MissingRecordError as error:
        state = "skipped" if tasklet.writes else "broken"
        message = f"{error} Give a record that is there with --set."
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
