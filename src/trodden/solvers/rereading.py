"""Goes to a record again after its write, to see what the server now has."""

from __future__ import annotations

from trodden.browser.locate import NotFoundError, locate
from trodden.browser.tab import Tab, foresee
from trodden.core.errors import StepError
from trodden.core.tasklet import Stage
from trodden.language.values import labelled_part, same_value
from trodden.solvers.playing import bring_up, play


async def is_gone(tab: Tab, stage: Stage) -> bool | None:
    """None where the way to the record cannot be retraced."""
    naming = [at for at, step in enumerate(stage.steps) if step.target and (step.target.record or step.target.says)]
    if not naming:
        return None
    try:
        await play(tab, stage.steps[: naming[-1]], [])
    except StepError:
        return None
    try:
        await bring_up(tab, stage.steps[naming[-1]], [])
    except NotFoundError:
        return True
    except StepError:
        return None
    return False


async def holds_values(tab: Tab, stage: Stage) -> bool | None:
    first = next((at for at, step in enumerate(stage.steps) if step.sets), 0)
    found = []
    try:
        await play(tab, stage.steps[:first], [])
        await bring_up(tab, stage.steps[first], [])
    except StepError:
        return None
    for action in stage.steps[first:]:
        try:
            element = locate(tab.page, action.target) if action.sets and action.target else None
        except StepError:
            continue
        if (
            element is None
            or element.type in ("password", "file")
            or element.role == "radio"
            or not (element.value or element.options)
        ):
            continue
        if action.edit == "append":
            found.append(action.value in element.value)
        elif action.edit == "labelled":
            found.append((part := labelled_part(element.value, action.anchor)) is not None and same_value(part[1], action.value))
        elif not element.multiple and (change := foresee(tab.page, action, element).change):
            found.append(same_value(change.old or "", change.new or ""))
    return all(found) if found else None
