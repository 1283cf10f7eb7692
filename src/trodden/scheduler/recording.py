"""Runs a recording, of a person or of a script, and keeps what it came to."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace

from trodden.core.outcome import Outcome, Plan
from trodden.core.writes import Write
from trodden.runtime.approval import Approval
from trodden.runtime.errors import NeedsApprovalError
from trodden.scheduler.library import open_library
from trodden.scheduler.run import Run
from trodden.scheduler.settings import Settings
from trodden.solvers.recorder.player import Player
from trodden.solvers.recorder.script import Script
from trodden.solvers.recorder.solver import Demonstration
from trodden.solvers.recorder.watcher import Recorder
from trodden.store.database import Store

_PROOF_S = 120.0  # for starting the browser and proving the task, beyond the person's time


async def record_person(
    store: Store, settings: Settings, task: str, finished: Callable[[], Awaitable[object]]
) -> Outcome:
    """The timeout ends the person's part as closing the window does."""

    async def watch(_: Recorder) -> None:
        try:
            await asyncio.wait_for(finished(), settings.timeout)
        except TimeoutError:
            settings.notify(f"The {settings.timeout:g} s are over. What was done so far is kept.")

    return await _record(store, replace(settings, timeout=settings.timeout + _PROOF_S), task, watch)


async def record_script(store: Store, settings: Settings, task: str, script: Script) -> Outcome:
    """Nobody knows what a script writes until it is played, so all of it is approved first."""
    plan = Plan(
        steps=tuple(command.text for command in script.commands),
        write=Write(method="Any write to", url=settings.url),
        url=settings.url,
    )
    try:
        await Approval.of(settings.yes, settings.sandbox, settings.approve).obtain(task, plan)
    except NeedsApprovalError as waiting:
        how = "it was declined" if waiting.declined else "add --yes to approve that"
        message = f"Nothing has been played. The script's writes would really be made: {how}."
        return Outcome(status="needs_approval", message=message)
    return await _record(store, settings, task, Player(script))


async def _record(
    store: Store, settings: Settings, task: str, demonstration: Demonstration
) -> Outcome:
    """A program that could not be proved is kept as a draft, so that the work is not lost."""
    run = Run(store, settings)
    outcome = await run.record(task, demonstration)
    solver = run.report.solver
    if outcome.status not in ("done", "unsure") or not (learned := solver and solver.learned()):
        return outcome
    if outcome.status == "done":
        settings.notify(f"The tasklet answers to: {learned.tasklet.sentence}")
        return outcome
    draft = open_library(store).add_draft(learned.tasklet.but(draft=True))
    kept = f"The steps are kept as the draft {draft.id}, which `trodden edit` opens."
    return outcome.but(tasklet=draft.id, message=f"{outcome.message} {kept}")
