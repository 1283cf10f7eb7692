"""Rehearses a stage with the barrier shut, and mends what has drifted: a control's signals, a label, the request's address."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from trodden.core.actions import Action, Target
from trodden.core.errors import StepError
from trodden.core.page import Element, Snapshot
from trodden.core.stages import Lookup, Stage
from trodden.core.trace import Step
from trodden.core.urls import shape
from trodden.solvers.performer import Performer
from trodden.solvers.search.acting.locate import NoRecordError, NotFoundError, describe
from trodden.solvers.search.acting.playing import bring_up, gather
from trodden.solvers.search.acting.tab import Tab
from trodden.solvers.search.checks.answers import columns, labelled_values, main_list
from trodden.solvers.search.checks.requests import fits, pattern_of, still_checks, task_write
from trodden.solvers.search.finding import search_boxes
from trodden.solvers.search.language.matching import overlap, phrase
from trodden.solvers.search.language.records import records_known_by
from trodden.solvers.search.language.vocabulary import begins, effects, has

_PRESSED = ("button", "link", "menuitem", "tab", "clickable")


@dataclass
class Rehearsal:
    performer: Performer
    stage: Stage
    values: Mapping[str, str]
    steps: list[Action] = field(
        default_factory=list
    )  # those that have worked, as they should now be stored
    drift: list[str] = field(default_factory=list)

    async def mended(self) -> Stage:
        """The stage as the site now needs it. Raises `StepError` where its steps or its check cannot be met."""
        tab = await self.performer.fork()
        try:
            return await self._rehearse(tab)
        finally:
            await tab.close()

    async def _rehearse(self, tab: Tab) -> Stage:
        filled, check = self.performer.filled(self.stage, self.values), self.stage.check
        trace: list[Step] = []
        for stored, action in zip(self.stage.steps, filled.steps, strict=True):
            writes = check.request is not None and len(self.steps) == len(filled.steps) - 1
            if action.target and stored.target:
                element = await _find(tab, action, trace)
                now = describe(element, stored.target.says, stored.target.record)
                if has_drifted(stored.target, now):
                    self.drift.append(
                        f"the {stored.target} is now the {now}"
                        if str(now) != str(stored.target)
                        else f"the {now} has other markup"
                    )
                    stored = stored.but(target=now)
                action = action.but(
                    target=describe(element, action.target.says, action.target.record)
                )
            if writes:
                self.performer.check_page(tab.page, filled.check)
            trace.append(await tab.act(action, expect_write=writes))
            self.steps.append(stored)
        if check.request:
            request = task_write(trace[-1].held, [step.carried for step in trace if step.carried])
            if request is None:
                raise StepError("The page did not make the request that was expected.")
            if not fits(request, check.request, self.performer.site):
                check = check.but(
                    request=pattern_of(request, self.performer.site, self.values.values())
                )
                self.drift.append(f"the write now goes to {check.request and check.request.path}")
        else:
            self.performer.check_page(tab.page, filled.check)
        if check.answer and filled.check.answer:
            check = check.but(
                answer=(await self._lookup(tab, filled.check.answer)).but(
                    record=check.answer.record
                )
            )
        if not still_checks(self.stage.check, check):
            raise StepError(
                f"The steps now make another request than the tasklet's check allows ({self.drift[-1]})."
            )
        return Stage(steps=tuple(self.steps), check=check)

    async def _lookup(self, tab: Tab, lookup: Lookup) -> Lookup:
        start = tab.page
        try:
            await gather(tab, lookup, [])
        except NoRecordError:
            raise
        except StepError:
            page = tab.page if lookup.kind == "value" else start
            rows = (
                records_known_by(page, lookup.record)
                if lookup.record
                else main_list(page)
                if lookup.kind != "value"
                else []
            )
            labels = {each.label for each in labelled_values(page, rows[0] if rows else None)}
            renamed = (
                [label for label in labels if _says_the_same(lookup.label, label)]
                if lookup.label
                else [""]
            )
            listed = columns(rows[0]) if rows else ()
            if (
                len(renamed) != 1
                or (lookup.columns and lookup.columns[0] not in listed)
                or tab.page is not page
            ):
                raise
            self.drift.append(
                f'the answer now stands under "{renamed[0]}"'
                if lookup.label
                else "the list has other columns"
            )
            lookup = lookup.but(label=renamed[0], columns=listed[: len(lookup.columns)])
            await gather(tab, lookup, [])
        return lookup


def has_drifted(old: Target, new: Target) -> bool:
    """A place or a count in a label differs from one record to the next; so does any name that a record's link bears."""
    names = (
        ("role", "field", "id")
        if old.record or old.says
        else ("role", "name", "label", "field", "id")
    )
    return any(
        re.sub(r"[\d.,]+", "", getattr(old, name)) != re.sub(r"[\d.,]+", "", getattr(new, name))
        for name in names
    )


async def _find(tab: Tab, action: Action, trace: list[Step]) -> Element:
    assert action.target
    try:
        element = await bring_up(tab, action, trace)
    except NoRecordError:
        raise
    except NotFoundError:
        if len(found := successors(tab.page, action, trace)) != 1:
            raise
        return found[0]
    assert element
    return element


def successors(page: Snapshot, action: Action, trace: Sequence[Step]) -> list[Element]:
    """The controls that may have taken the place of one whose every name is gone. Likeness of wording alone makes none."""
    target = action.target
    assert target
    rows = records_known_by(page, target.record) if target.record else []
    pool = (
        [each for row in rows for each in page.controls_of(row)]
        if target.record
        else list(page.elements)
    )
    old = target.label or target.name
    if target.role not in _PRESSED:
        fields = [
            each
            for each in pool
            if each.is_field and (target.record or not each.record) and not each.hidden
        ]
        if not action.sets and has(f"{old} {target.hint} {target.field}", "interface.search"):
            return search_boxes(page)[:1]
        same = [each for each in fields if target.field and each.field == target.field]
        return same or [each for each in fields if _says_the_same(old, each.caption)]
    pool = [
        each
        for each in pool
        if each.role in _PRESSED and effects(each.caption) == effects(old) and not each.disabled
    ]
    if target.href and (
        moved := [each for each in pool if each.href and _ends_alike(shape(each.href), target.href)]
    ):
        return list({each.href: each for each in moved}.values())
    if effects(old):
        return [
            each
            for each in pool
            if not has(each.caption, "grammar.everything") and _is_bare(page, each, old)
        ]
    if (
        last := next((step.action.target for step in trace[::-1] if step.action.sets), None)
    ) and not target.href:
        forms = {each.form for each in page.elements if each.is_field and each.path == last.path}
        return [
            each
            for each in pool
            if each.form in forms
            and begins(each.name, "interface.submit")
            and not has(each.name, "interface.dismiss")
        ]
    return [each for each in pool if _says_the_same(old, each.caption)]


def _is_bare(page: Snapshot, control: Element, old: str) -> bool:
    """Whether a verb's control names nothing else to act on than the old one did, or than the site's address does."""
    label = phrase(control.caption)
    nouns = label.soft - label.having("effects.", "interface.chosen")
    return nouns <= overlap(label, f"{old} {page.url}").tokens


def _says_the_same(old: str, new: str) -> bool:
    return min(overlap(phrase(old), new).fit, overlap(phrase(new), old).fit) > 0.85


def _ends_alike(one: str, other: str) -> bool:
    shorter, longer = sorted((one.rstrip("/"), other.rstrip("/")), key=len)
    return bool(shorter.strip("/*")) and longer.endswith(shorter)
