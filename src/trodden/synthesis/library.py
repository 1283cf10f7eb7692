"""Makes templates of the stored tasklets, whoever wrote them."""

from __future__ import annotations

from contextlib import suppress
from typing import Annotated

from pydantic import Field

from trodden.compiler.program import is_unfinished, with_program
from trodden.core.errors import ModelError
from trodden.core.frozen import Frozen
from trodden.core.prompts import DATA, quoted
from trodden.core.tasklet import Tasklet, ValueType
from trodden.core.template import slots
from trodden.core.urls import origin
from trodden.suites.app import App
from trodden.suites.format import Values
from trodden.synthesis.builder import Builder
from trodden.synthesis.functions import used_by
from trodden.synthesis.gates import DiscardedError
from trodden.synthesis.guide import WORDING
from trodden.synthesis.lists import searches_left_empty
from trodden.synthesis.skills import skill_of
from trodden.synthesis.sources import names_on
from trodden.synthesis.trace import trace_of
from trodden.synthesis.trial import Trial

_GUESSES = 6  # runs, to find the values of a tasklet that was never given any
_FIRST_GUESS: dict[ValueType, str] = {
    "number": "120",
    "integer": "3",
    "date": "2034-03-13",
    "datetime": "2034-03-13 09:30",
    "boolean": "yes",
}
_MADE_UP = ("Amber Anchor", "Cobalt Canyon", "Ember Estuary", "Indigo Inlet", "Lunar Lagoon")


class Wordings(Frozen):
    """The task in other words."""

    wordings: Annotated[list[str], Field(description="Three or four.")]


async def add_stored_tasklets(builder: Builder, app: App, url: str) -> None:
    """Those that were proved on the site at `url`, of which the app may be a copy."""
    for stored in sorted(builder.library.all(), key=lambda tasklet: tasklet.id):
        key = ("library", stored.id, str(stored.revision))
        is_taken = any(template.tasklet == stored.id for template in builder.suite.templates)
        if origin(stored.url) != origin(url) or is_taken or key in builder.suite.tried:
            continue
        if stored.draft or is_unfinished(stored) or (stored.writes and not app.is_disposable):
            continue
        if builder.is_full:
            return
        try:
            await _add(builder, app, with_program(stored))
        except DiscardedError as discard:
            builder.note_discard(app, stored.id, discard)
            builder.update(tried=(*builder.suite.tried, key))


async def _add(builder: Builder, app: App, tasklet: Tasklet) -> None:
    if any(parameter.type in ("secret", "file") for parameter in tasklet.parameters):
        raise DiscardedError("sense", "It takes a secret or a file.")
    builder.link(tasklet)
    trial = await _first_that_works(builder, app, tasklet)
    await trial.try_drawn(builder.drawer_for(tasklet, (), tasklet.id))
    wordings = [*tasklet.wordings, *await _reworded(app, trial)]
    whole = [text for text in wordings if set(slots(text)) == set(slots(tasklet.sentence))]
    worded = trial.tasklet.but(wordings=tuple(dict.fromkeys(whole)))
    builder.keep(trial, worded, skill_of(tasklet, trial.first), used_by(trial.first), is_new=False)


async def _first_that_works(builder: Builder, app: App, tasklet: Tasklet) -> Trial:
    """The learned values may not do: their change may be there already, or their record gone."""
    said = [item for item in tasklet.parameters if item.name in slots(tasklet.sentence)]
    if any(not item.optional for item in tasklet.parameters if item not in said):
        raise DiscardedError("sense", "Its sentence does not have all of its values.")
    values: Values = {
        item.name: item.default
        or next(iter(item.choices), _FIRST_GUESS.get(item.type, _MADE_UP[at % len(_MADE_UP)]))
        for at, item in enumerate(said)
    }
    drawer = builder.drawer_for(tasklet, (), tasklet.id)
    for _ in range(_GUESSES if said else 0):
        await app.restore()
        run = await app.record(tasklet, values)
        if not run.error and (run.commits or not tasklet.writes):
            break
        if missing := [name for name, text in values.items() if text in str(run.error or "")]:
            unsearched = await app.look_at(searches_left_empty(run))
            names = names_on(run, unsearched.values())
            values = values | {missing[0]: drawer.random.choice(names or ["?"])}
        else:
            drawer.learn(run)
            values = drawer.draw()
    return await Trial.begin(app, builder.suite, tasklet, values)


async def _reworded(app: App, trial: Trial) -> list[str]:
    if model := app.settings.model:
        prompt = f"Sentence: {quoted(trial.tasklet.sentence)}\n{trace_of(trial.first)}"
        with suppress(ModelError):  # the tasklet's own wordings will do
            instructions = f"Write wordings of this task from its trace. {WORDING} {DATA}"
            reply = await model.ask(Wordings, instructions, app.secrets.mask(prompt))
            return [" ".join(text.split())[:1000] for text in reply.wordings]
    return []
