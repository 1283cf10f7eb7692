"""A snapshot as text for a model: its tree, with a number on each control, cut to a budget by
relevance.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from trodden.core.page import CHROME, TOGGLE_ROLES, Element, Line, Snapshot
from trodden.core.prompts import quoted
from trodden.core.secrets import Secrets
from trodden.core.urls import without_credentials
from trodden.solvers.search.language.choices import is_blank
from trodden.solvers.search.language.matching import overlap
from trodden.solvers.search.language.sentence import Sentence

BUDGET, MIN_BUDGET = 12_000, 1000  # characters
_OPTIONS = 15
_LINE, _VALUE = 1500, 1000
_GAP = 45  # what it costs to say that lines were left out


@dataclass(frozen=True)
class View:
    text: str
    controls: dict[int, Element]  # also those that the budget left out

    @property
    def numbers(self) -> dict[str, int]:
        return {control.ref: number for number, control in self.controls.items()}


class _Row(NamedTuple):
    text: str
    depth: int
    controls: int
    worth: float  # whatever the task
    is_group: bool


def view_of(
    page: Snapshot, wanted: Sentence, secrets: Secrets, budget: int | None = BUDGET
) -> View:
    shown = (page.element_by_ref.get(ref) for line in page.tree for ref in line.parts[1::2])
    controls = dict(
        enumerate(
            (each for each in shown if each and (not each.hidden or _is_in_hover_menu(each))), 1
        )
    )
    words = {
        each.ref: f"[{number}] {_control(each, wanted, secrets)}"
        for number, each in controls.items()
    }
    rows = _without_empty_groups([*_rows(page, words, secrets)])
    head = secrets.mask(f"{quoted(page.title)} at {without_credentials(page.url)[:500]}")
    head += (
        f", status {page.status}" * (page.status >= 400) + "; a dialog covers the rest" * page.modal
    )
    kept = range(len(rows)) if budget is None else _most_relevant(rows, wanted, budget - len(head))
    return View("\n".join([head, *_with_gaps(rows, set(kept))]), controls)


def _is_in_hover_menu(control: Element) -> bool:
    """No control opens such a menu, so its links are offered as they are."""
    return control.href.startswith("http") and not control.opener


def _control(control: Element, wanted: Sentence, secrets: Secrets) -> str:
    name = (
        control.name
        if control.role == "radio" or not control.is_field
        else control.label or control.name
    )
    value = secrets.mask(control.value)
    parts = [control.type if control.type in ("password", "date", "file") else control.role]
    parts += [
        quoted(secrets.mask(words)[:200])
        for words in [name or control.hint or control.field]
        if words
    ]
    if control.role in TOGGLE_ROLES or control.role == "radio":
        parts += ["checked"] * control.checked
    elif control.is_field and value:
        parts.append(
            f"= {quoted(value[:_VALUE])}"
            + f" and {len(value) - _VALUE} more characters" * (len(value) > _VALUE)
        )
    parts += [
        state
        for state in ("required", "disabled", "readonly", "current", "hidden")
        if getattr(control, state)
    ]
    if control.role != "radio" and (
        labels := [secrets.mask(each.label) for each in control.options if not is_blank(each)]
    ):
        few = sorted(labels, key=lambda label: not overlap(wanted, label))[:_OPTIONS]
        parts.append(
            f"options {quoted('|'.join(few))}"
            + f" and {len(labels) - len(few)} more" * (len(labels) > len(few))
        )
    return " ".join(parts)


def _rows(page: Snapshot, words: dict[str, str], secrets: Secrets) -> Iterator[_Row]:
    groups: list[Line] = []
    for line in page.tree:
        del groups[line.depth :]
        if not line.parts:
            groups.append(line)
            yield _Row(f"{' ' * line.depth}{line.role}:", line.depth, 0, 0, True)
            continue
        pieces = [
            words.get(part, "") if at % 2 else _text(secrets.mask(part))
            for at, part in enumerate(line.parts)
        ]
        if text := " ".join(filter(None, pieces)).strip("| "):
            controls = [page.element_by_ref[ref] for ref in line.parts[1::2] if ref in words]
            worth = 1.0 * any(
                each.is_field or each.role == "button" for each in controls
            ) + 0.5 * bool(controls)
            worth += {"heading": 1.5, "alert": 3, "status": 3, "row": -1.2, "item": -0.7}.get(
                line.role, 0
            )
            worth -= 0.2 * any(group.role in CHROME for group in groups)
            yield _Row(
                f"{' ' * line.depth}{line.role + ' ' if line.role else ''}{text}",
                line.depth,
                len(controls),
                worth,
                False,
            )


def _text(text: str) -> str:
    """The page's own brackets are changed, so that its text cannot pass for a control."""
    cells = re.sub(r"\s*\n\s*", " | ", re.sub(r"[^\S\n]+", " ", text)).strip()
    return re.sub(r"\[(\d+)\]", r"(\1)", cells if len(cells) <= _LINE else f"{cells[:_LINE]}…")


def _without_empty_groups(rows: Sequence[_Row]) -> list[_Row]:
    kept: list[_Row] = []
    for row in reversed(rows):
        if not row.is_group or (kept and kept[-1].depth > row.depth):
            kept.append(row)
    return kept[::-1]


def _most_relevant(rows: Sequence[_Row], wanted: Sentence, budget: int) -> Sequence[int]:
    """Lines that share words with the task, then forms and headings, then what comes early, and a
    list's last lines.
    """
    if sum(len(row.text) + 1 for row in rows) <= budget:
        return range(len(rows))
    words = [overlap(wanted, row.text).tokens for row in rows]
    rarity = {
        at: sum(at in each for each in words) ** -0.5
        for at in wanted.content
        if any(at in each for each in words)
    }
    groups, parents = list[int](), []
    for at, row in enumerate(rows):
        del groups[row.depth :]
        parents.append(tuple(groups))
        groups += [at] * row.is_group

    def merit(at: int) -> float:
        heads = bool(parents[at]) and at - parents[at][-1] == 1
        return (
            5 * sum(rarity.get(word, 0) for word in words[at])
            + rows[at].worth
            + 2 * heads
            - at / len(rows)
        )

    kept: set[int] = set()
    for at in sorted(
        (at for at, row in enumerate(rows) if not row.is_group), key=merit, reverse=True
    ):
        new = {at, *parents[at]} - kept
        cost = sum(
            len(rows[each].text) + 1 + _GAP * (each - 1 not in kept and each - 1 not in new)
            for each in new
        )
        if cost <= budget - _GAP:
            kept, budget = kept | new, budget - cost
    return sorted(kept)


def _with_gaps(rows: Sequence[_Row], kept: set[int]) -> Iterator[str]:
    gap: list[_Row] = []
    for at in range(len(rows) + 1):
        if at < len(rows) and at not in kept:
            gap.append(rows[at])
            continue
        if gap:
            yield f"… left out: {len(gap)} lines, {sum(row.controls for row in gap)} controls"
            gap = []
        yield from (row.text for row in rows[at : at + 1])
