"""Works out from a change's steps how to read it back."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from trodden.compiler.expressions import Writer
from trodden.core.actions import START, Action
from trodden.core.stages import Stage, split_keys
from trodden.core.template import slots
from trodden.runtime.program import literal

# A change to such a field may take its record off the list on which it was found.
_MOVES_RECORD = re.compile(r"name|title|summary|subject|status|state|action", re.IGNORECASE)


@dataclass
class ReadBack:
    """The bodies of the functions that prove one change. `way` leads to the record."""

    way: list[Action]
    check: list[str]
    before: list[str] = field(default_factory=list)


@dataclass
class Change:
    """Stages that together make one change: a wizard's pages, or a removal and its question."""

    stages: list[Stage]
    is_first: bool
    commit: int = -1  # the number of its last commit, counted from the end of the run

    @property
    def steps(self) -> list[Action]:
        return [step for stage in self.stages for step in stage.steps]

    @property
    def begins_at_start(self) -> bool:
        first = self.steps[0]
        return self.is_first or (first.kind, first.value) == ("goto", START)

    def call(self, helper: str) -> str:
        return f"{helper}(page)" if self.commit == -1 else f"{helper}(page, {self.commit})"


def changes_in(stages: Sequence[Stage]) -> list[Change]:
    changes: list[Change] = []
    for stage in stages:
        if not stage.check.request:
            continue
        if changes and changes[-1].stages[-1].check.result in ("asks", "advances"):
            changes[-1].stages.append(stage)
        else:
            changes.append(Change([stage], is_first=stage is stages[0]))
    number = -1
    for change in reversed(changes):
        change.commit = number
        number -= sum(stage.check.result != "asks" for stage in change.stages)
    return changes


def read_back(writer: Writer, change: Change, opening: str) -> ReadBack:
    """`opening` stands for the call of the function that follows the way."""
    steps, result = change.steps, change.stages[-1].check.result
    saved = [step for step in steps if step.sets and _can_be_read(writer, step)]
    if steps[-1].kind == "drag":
        assert steps[-1].target
        place = f"{writer.element(steps[-1].target)}, {writer.value(steps[-1].value)}"
        return _reached(change, steps[:-1], opening, [f"return stands({place})"])
    if result in ("removes", "asks") and (removal := _of_removal(writer, change, opening)):
        return removal
    if not saved:
        return _of_button(writer, change, opening)
    has_values = any(slots(step.value) or step.kind == "type" for step in saved)
    saves_itself = steps[-1].sets and steps[-1].kind in ("check", "select")
    if result == "edits" or saves_itself or not has_values:
        return _of_edit(writer, change, opening, saved)
    return _of_addition(writer, change, opening, saved)


def _can_be_read(writer: Writer, step: Action) -> bool:
    return all(writer.type_of(name) != "secret" for name in slots(step.value))


def _reached(change: Change, way: list[Action], opening: str, check: list[str]) -> ReadBack:
    """A change that begins where another ended is read on the page where it was made."""
    if change.begins_at_start:
        return ReadBack(way, [opening, *check])
    return ReadBack([], [f"if not {change.call('reopen')}:", "    return False", *check])


def _keys_of(step: Action) -> tuple[str, ...]:
    target = step.target
    return () if target is None else target.record or ((target.says,) if target.says else ())


def _of_removal(writer: Writer, change: Change, opening: str) -> ReadBack | None:
    steps = change.steps
    keys = next(filter(None, map(_keys_of, reversed(steps))), ())
    if not keys or split_keys(keys)[1]:
        return None
    place = next(place for place, step in enumerate(steps) if _keys_of(step) == keys)
    target = steps[place].target
    assert target
    role = ', role="link"' if target.says and target.role == "link" else ""
    return _reached(
        change, steps[:place], opening, [f"return not exists({writer.keys(keys)}{role})"]
    )


def _way_to_page(steps: list[Action]) -> list[Action]:
    """Without the last buttons, which only open a menu or a form over the page."""
    way = list(steps)
    while way and way[-1].kind in ("click", "hover") and (target := way[-1].target):
        if target.href or target.says or target.role == "tab":
            break
        way.pop()
    return way


def _of_button(writer: Writer, change: Change, opening: str) -> ReadBack:
    """Nothing was entered, so the record's page must differ from what it was."""
    steps = change.steps
    first = next((place for place, step in enumerate(steps) if step.sets), len(steps) - 1)
    way = _way_to_page(steps[:first])
    if not change.begins_at_start:
        way = []
    rows = [step.target.record for step in steps[len(way) :] if step.target and step.target.record]
    opens = [opening, *(f"row({writer.keys(keys)})" for keys in rows[:1])]
    check = list(opens)
    if rows or any(map(_keys_of, way)):
        check = ["try:", *(f"    {line}" for line in opens)]
        check += ["except NotFound:  # the change has taken it off its list", "    return True"]
    return ReadBack(way, [*check, "return digest(page) != before"], [*opens, "return digest(page)"])


def _of_edit(writer: Writer, change: Change, opening: str, saved: list[Action]) -> ReadBack:
    steps = change.steps
    first, last = steps.index(saved[0]), steps.index(saved[-1])
    is_transient = any(step.target and step.target.role == "radio" for step in saved)
    check: list[str] = []
    before: list[str] = []
    for step in steps[first : last + 1]:
        if not step.sets:
            check += writer.lines(step)
        elif step in saved and not (is_transient and len(saved) > 1 and not slots(step.value)):
            lines, test = _test_of(writer, step, is_transient)
            check += [*lines, f"if not {test}:", "    return False"]
            if step.edit in ("raise", "lower") and step.target:
                before = [opening, f"return field_value({writer.element(step.target)})"]
    if check[-1:] == ["    return False"]:
        check[-2:] = [f"return {check[-2].removeprefix('if not ').removesuffix(':')}"]
    found = _reached(change, steps[:first], opening, check)
    labels = " ".join(step.target.label for step in saved if step.target)
    if found.way and any(map(_keys_of, found.way)) and _MOVES_RECORD.search(labels):
        found.check[:1] = [
            "try:",
            f"    {opening}",
            "except NotFound:  # the change may have taken it off its list",
            f"    if not {change.call('reopen')}:",
            "        return False",
        ]
    found.before = before
    return found


def _test_of(writer: Writer, step: Action, is_transient: bool) -> tuple[list[str], str]:
    """Lines that lead up to a test, and the test."""
    target = step.target
    assert target
    element, value = writer.element(target), writer.value(step.value)
    if step.edit in ("append", "remove"):
        test = f"str({value}) in items_in(field_value({element}))"
        return [], test if step.edit == "append" else f"(not {test})"
    if step.edit != "replace":
        old = "before" if step.edit in ("raise", "lower") else "field_value(box)"
        return [f"box = {element}"], f"holds(box, {writer.new_value(step, old)})"
    new = _file_name(value) if step.kind == "upload" else writer.new_value(step, "")
    may_empty = is_transient or re.search(r"textarea\d*$", target.path) or step.kind == "upload"
    if may_empty and step.kind != "check" and not target.record and not target.locator:
        return [], f"kept(page, {new}, {literal(target.label)}, {literal(target.field)})"
    return [], f"holds({element}, {new})"


def _of_addition(writer: Writer, change: Change, opening: str, saved: list[Action]) -> ReadBack:
    """The new record is looked for where the save led, beside its form, and in the site's menu."""
    steps = change.steps
    first = steps.index(saved[0])
    entered = [step for step in saved if step.kind != "check" and step.value]
    entered.sort(key=lambda step: not (step.kind == "type" and _is_text(writer, step)))
    values = [writer.value(re.sub(r"^\{(\w+)\|%[^}]*\}$", r"{\1}", step.value)) for step in entered]
    values = [
        _file_name(value) if step.kind == "upload" else value
        for step, value in zip(entered, values, strict=True)
    ]
    owners = [key for step in steps[:first] if step.target for key in step.target.record]
    if entered[0].kind == "select" and owners and not split_keys(owners)[1]:
        values.insert(0, writer.value(owners[-1]))
    listed = ", ".join(["page", *dict.fromkeys(values)])
    way = _way_to_page(steps[:first]) if change.begins_at_start else []
    if change.begins_at_start and _only_picks_a_radio(entered):
        count = f"mentions({listed})[0]"
        return ReadBack(way, [opening, f"return {count} > before"], [opening, f"return {count}"])
    check = [f"if {change.call('open_result')} and shows({listed}):", "    return True"]
    check += ["page.goto(URL)", opening, f"if shows({listed}):", "    return True"]
    check += [f"return {change.call('reopen')} and shows_in_a_section({listed})"]
    return ReadBack(way, check)


def _file_name(path: str) -> str:
    return f'{path}.split("/")[-1]'


def _only_picks_a_radio(entered: list[Action]) -> bool:
    """Its label stands on the form's page before the change too, so it has to be counted."""
    return len(entered) == 1 and bool(entered[0].target and entered[0].target.role == "radio")


def _is_text(writer: Writer, step: Action) -> bool:
    return all(writer.type_of(name) == "text" for name in slots(step.value))
