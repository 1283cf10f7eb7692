"""Decides whether a recipe may be used, and keeps it up with each run in the browser."""

from __future__ import annotations

from collections.abc import Iterator

from trodden.core.frozen import Frozen
from trodden.direct.errors import MISFITS, NEEDS_A_RUN, ObstacleError
from trodden.direct.recipes.recipe import Recipe
from trodden.direct.recipes.sources import ARGUMENT, Slot


class ByRecipe(Frozen):
    recipe: Recipe | None = None
    obstacle: str = NEEDS_A_RUN  # or nothing, if the recipe may be used
    failures: int = 0  # taped runs in a row that have not fitted, or have left an obstacle

    def after(self, run: Recipe | ObstacleError, was_surprised: bool) -> ByRecipe:
        """A run that the recipe itself handed to the browser is expected to differ from it."""
        try:
            if isinstance(run, ObstacleError):
                raise run
            recipe = self.recipe.merged(run) if self.recipe else _without_values(run)
            if self.recipe and not self.obstacle and _differs(self.recipe, recipe):
                raise ObstacleError("a run in the browser has differed from it")
        except ObstacleError as error:
            if was_surprised and not self.obstacle and self.failures + 1 < MISFITS:
                return self.but(failures=self.failures + 1)
            first = None if isinstance(run, ObstacleError) else _without_values(run)
            return ByRecipe(recipe=first, obstacle=str(error), failures=self.failures + 1)
        obstacle = next(obstacles_of(recipe), "")
        failures = self.failures + (obstacle != NEEDS_A_RUN) if obstacle else 0
        if obstacle and failures % MISFITS == 0 and failures:  # an odd run may have spoilt it
            recipe = _without_values(run)
        return ByRecipe(recipe=recipe, obstacle=obstacle, failures=failures)


def _without_values(run: Recipe) -> Recipe:
    """After one run, a constant cannot be told from a record's data."""

    def emptied(data: object) -> object:
        if isinstance(data, dict):
            is_slot = "may_be_constant" in data
            return {
                key: () if is_slot and key == "constant" else emptied(inner)
                for key, inner in data.items()
            }
        return [emptied(inner) for inner in data] if isinstance(data, tuple) else data

    return Recipe.model_validate(emptied(run.model_dump()))


def _differs(before: Recipe, after: Recipe) -> bool:
    """Whether what a replay would have asked would have given another value."""
    old, new = dict(_slots_used(before)), dict(_slots_used(after))
    for place, slot in old.items():
        asked = before.narrowed(slot).asked
        if place not in new:
            continue
        left = new[place].constant if slot.constant else ()
        if not (left or any(source in new[place].sources for source in asked)):
            return True
    return False


def obstacles_of(recipe: Recipe) -> Iterator[str]:
    values = [one for name, one in recipe.arguments.items() if name.startswith("value")]
    if recipe.runs < 2 or (values and not any(one.has_varied for one in values)):
        yield NEEDS_A_RUN
    for place, slot in _slots_used(recipe):
        if not recipe.narrowed(slot).is_known:
            yield _untraced(slot, place)
    for step in recipe.steps:
        if (sighting := recipe.sighting_of(step)) and sighting.obstacle:
            yield sighting.obstacle
    for name in _requests_used(recipe):
        if name not in recipe.usable:
            yield f"it needs a request that differs from run to run ({name.partition(': ')[2]})"
    if any(_goes_by_place(recipe, name) for name in _requests_used(recipe)):
        yield "the link that it follows is not tied to its record's name"
    if not recipe.write and recipe.final_url.skeleton is None:
        yield "it ends on another kind of page from run to run"
    varied = {name for name, envelope in recipe.arguments.items() if envelope.has_varied}
    if any(not name.startswith("value") for name in varied - _arguments_used(recipe)):
        yield "one of its values reaches no request as it stands"


def _goes_by_place(recipe: Recipe, name: str) -> bool:
    """Whether an action on a record that is chosen by name takes an id from a fixed place."""
    stage, _, number = name.partition(":")[0].rpartition(" ")
    steps = next((steps for key, steps in recipe.stages.items() if key == stage), ())
    step = next(iter(steps[int(number) :]), None)
    sighting = recipe.sighting_of(step) if step and step.is_action else None
    if sighting is None or name not in recipe.requests:
        return False
    for slot in recipe.requests[name].url.slots:
        asked = [one for one in recipe.narrowed(slot).asked if one.origin in sighting.origins]
        is_tied = any(one.key and recipe.arguments[one.key].has_varied for one in asked)
        if asked and not slot.digest and not is_tied:
            return True
    return False


def _arguments_used(recipe: Recipe) -> set[str]:
    used = {step.expected for step in recipe.steps}
    used |= {word for step in recipe.steps if step.sighting for word in step.sighting.words}
    used |= {request.url_argument for request in recipe.requests.values()}
    for _, slot in _slots_used(recipe):
        for source in recipe.narrowed(slot).asked if slot.role != "logged" else ():
            used |= {source.key, source.path if source.origin == ARGUMENT else ""}
    return used


def _untraced(slot: Slot, place: str) -> str:
    if slot.role == "read":
        return "what it reads from the page is not in the site's responses as it stands"
    if slot.role == "logged":
        return "the old values for the log are not in the site's responses as they stand"
    part = f'"{slot.label}"' if slot.label else "a part of the URL"
    request = place.partition(": ")[2].rpartition(" ")[0] or "its last page"
    return f"{part} in {request} comes from no value and no response, so a script may work it out"


def _own_slots(recipe: Recipe) -> Iterator[tuple[str, Slot]]:
    """Those that no request has."""
    for number, step in enumerate(recipe.steps):
        if step.read:
            yield f"read {number}", step.read
    if recipe.description:
        for number, slot in enumerate(recipe.description.changes.slots):
            yield f"change {number}", slot
    elif not any(step.read for step in recipe.steps):
        for number, slot in enumerate(recipe.final_url.slots):
            yield f"page {number}", slot


def _slots_used(recipe: Recipe) -> Iterator[tuple[str, Slot]]:
    """Each under a name that is the same in every run."""
    for name in _requests_used(recipe):
        slots = recipe.requests[name].slots if name in recipe.requests else ()
        yield from ((f"{name} {number}", slot) for number, slot in enumerate(slots))
    yield from _own_slots(recipe)


def _requests_used(recipe: Recipe) -> list[str]:
    names = [recipe.write, recipe.start if recipe.start_scripts else ""]
    for step in recipe.steps:
        sighting = recipe.sighting_of(step)
        names += [*step.requests, *(sighting.origins if sighting else ())]
    for _, slot in _own_slots(recipe):
        names += [source.origin for source in recipe.narrowed(slot).asked]
    for name in names:  # it grows
        if request := recipe.requests.get(name):
            needed = [one.origin for slot in request.slots for one in recipe.narrowed(slot).asked]
            needed += [request.form.origin] if request.form else []
            names += [one for one in dict.fromkeys(needed) if one not in names]
    return [name for name in dict.fromkeys(names) if ": " in name]
