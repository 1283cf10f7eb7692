"""The runs that change nothing: exploring a site, and checking tasklets against it."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Mapping

from trodden.core.errors import SiteError, StepError
from trodden.core.graph import Exploration
from trodden.core.outcome import Checked
from trodden.core.tasklet import Tasklet
from trodden.scheduler.run import Run
from trodden.scheduler.settings import Settings
from trodden.solvers.mending import Rehearsal
from trodden.solvers.search.acting.locate import NoRecordError
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.language.values import render
from trodden.solvers.search.sitemap.explorer import Explorer
from trodden.store.database import Store

_CLOSING_S = 2.0  # kept back from the timeout, to close the browser and count


async def explore(store: Store, settings: Settings, pages: int, rate: float) -> Exploration:
    run, complete, started = Run(store, settings), False, False
    try:
        async with (
            asyncio.timeout(max(settings.timeout - _CLOSING_S, settings.timeout / 2)),
            settings.session(run.survey) as session,
        ):
            job = run.job(session, Sentence("explore"))
            tab, started = await job.performer.fork(), True
            complete = await Explorer(
                tab, rate, settings.progress, run.survey.save, job.graph
            ).explore(pages)
    except TimeoutError:
        if not started:
            raise SiteError(
                f"The site did not load within the timeout of {settings.timeout:g} s."
            ) from None
    found = job.graph.abstract()
    ending = (
        "nothing new is left to try"
        if complete
        else "its budget ended, and the same call goes on from here"
    )
    return Exploration(
        states=len(found.states),
        actions=len(found.actions),
        pages_loaded=session.pages_loaded,
        complete=complete,
        message=f"The map of {found.origin} has {len(found.states)} states and {len(found.actions)} actions; {ending}.",
        seconds=round(time.monotonic() - run.report.began, 2),
    )


async def check(
    store: Store, settings: Settings, tasklet: Tasklet, values: Mapping[str, str]
) -> Checked:
    """Plays the first stage up to its write. Later stages need that write, so they are not played."""
    run = Run(store, settings)
    result = Checked(
        tasklet=tasklet.id,
        state="ok",
        message="Its steps and its check hold" + ", up to the write." * tasklet.writes,
    )
    try:
        async with asyncio.timeout(settings.timeout), settings.session(run.survey) as session:
            job = run.job(session, Sentence(render(tasklet.sentence, values)))
            rehearsal = Rehearsal(job.performer, tasklet.stages[0], values)
            await rehearsal.mended()
            if rehearsal.drift:
                result = result.but(
                    state="drifted",
                    message=f"The next run can mend it: {'; '.join(rehearsal.drift)}.",
                )
    except NoRecordError as error:
        gone = tasklet.stages[-1].check.result in ("removes", "asks")
        result = result.but(
            state="skipped" if gone else "broken",
            message=f"{error} Give a record that is there with --set.",
        )
    except StepError as error:
        result = result.but(state="broken", message=str(error))
    except SiteError as error:
        result = result.but(state="error", message=str(error))
    except TimeoutError:
        result = result.but(
            state="error", message=f"It was stopped at the timeout of {settings.timeout:g} s."
        )
    return result.but(
        message=run.report.secrets.mask(result.message),
        seconds=round(time.monotonic() - run.report.began, 2),
    )
