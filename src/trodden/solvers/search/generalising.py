"""Turns what a person or a model did into a stage: drops the detours, and puts slots where the
sentence has the values.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import PureWindowsPath

from trodden.core.actions import Action, Target
from trodden.core.page import CHROME, TOGGLE_ROLES, Element, Option, Record, Snapshot
from trodden.core.stages import Check, Lookup, Stage
from trodden.core.template import escaped, slots
from trodden.core.trace import Step
from trodden.core.urls import address, route, shape
from trodden.core.writes import Request
from trodden.solvers.search.acting.locate import describe, locate
from trodden.solvers.search.checks.answers import columns, labelled_values, look_up, main_list
from trodden.solvers.search.checks.requests import pattern_of
from trodden.solvers.search.claims import record_claim
from trodden.solvers.search.finding import next_page
from trodden.solvers.search.goal import Goal
from trodden.solvers.search.language.choices import choose, mentioned
from trodden.solvers.search.language.dates import date_style
from trodden.solvers.search.language.matching import named_pieces, overlap, spelled
from trodden.solvers.search.language.records import is_about, is_name, named_records, titles
from trodden.solvers.search.language.sentence import Sentence, Tokens
from trodden.solvers.search.language.values import edited, line_labels, render, same_value
from trodden.solvers.search.language.vocabulary import begins, effects
from trodden.solvers.search.spans import Span, SpanValues, span_slot
from trodden.tasklet.edits import labelled_part
from trodden.text.tokens import squash

MENU_ROLES = ("menuitem", "menuitemradio", "option")


def shortened(trace: Sequence[Step], downloads: bool = False) -> list[Step]:
    """Without scrolling, without what was typed over, and without any round that came back to the
    same page or menu. If the last step `downloads`, it stays although it leads nowhere.
    """
    kept: list[Step] = []
    for at, step in enumerate(trace):
        action, is_last = step.action, at == len(trace) - 1
        left = (
            step.link
            or action.kind == "back"
            or address(step.after.url) != address(step.before.url)
        )
        earlier = next(
            (n for n, each in enumerate([*kept, step]) if each.before.looks == step.after.looks),
            None,
        )
        if left and earlier is not None and not (is_last and (step.held or step.sent or downloads)):
            del kept[earlier:]
        elif (shortcut := _earlier_offer(kept, step)) is not None:
            kept[shortcut:] = [step.but(before=kept[shortcut].before)]
        elif action.kind != "scroll":
            if (
                action.kind in ("type", "check")
                and kept
                and kept[-1].action.target == action.target
            ):
                step = step.but(before=kept.pop().before)
            kept.append(step)
    return kept


def _earlier_offer(kept: Sequence[Step], step: Step) -> int | None:
    """The first step whose page already had this link of the site's menu."""
    if step.action.kind != "click" or step.action.target is None or step.held or step.sent:
        return None
    link = locate(step.before, step.action.target)
    if link.region not in CHROME or not step.before.destination(link):
        return None
    pages = (each.before for each in kept)
    same = [
        any(
            (each.href, each.name, each.path) == (link.href, link.name, link.path)
            for each in page.elements
        )
        for page in pages
    ]
    return same.index(True) if True in same else None


def stage_of(
    sentence: Sentence,
    trace: Sequence[Step],
    request: Request | None,
    site: str,
    answer: Sequence[str] = (),
    downloads: bool = False,
) -> Stage | None:
    """The trace ends in the step that makes `request`, or on the page that the task asks for.

    None if that lacks the answer.
    """
    trace = shortened(trace, downloads)
    page = trace[-1].before if request else trace[-1].after
    saved = _saved(trace) if request else range(0)
    steps = [generalised(sentence, step, at in saved) for at, step in enumerate(trace)]
    lookup = next(_lookups(sentence, page, answer), None) if answer else None
    if answer and lookup is None:
        return None
    seeks = [bool(step.target and (step.target.record or step.target.says)) for step in steps] + [
        bool(lookup and lookup.record)
    ]
    steps = [
        step
        for at, step in enumerate(steps)
        if not (any(seeks[at + 1 :]) and _turns_page(trace[at]))
    ]
    check = Check(shows=_shown(sentence, page), answer=lookup, downloads=downloads)
    if request:
        values = SpanValues(sentence)
        pattern = pattern_of(
            request, site, [values[name] for name in Stage(steps=tuple(steps), check=check).slots()]
        )
        check = check.but(request=pattern, result=_result(trace, saved))
    return Stage(steps=tuple(steps), check=check)


def _saved(trace: Sequence[Step]) -> range:
    """The steps since the page that makes the write was loaded."""
    loads = (
        at + 1
        for at, step in enumerate(trace[:-1])
        if step.link or address(step.after.url) != address(step.before.url)
    )
    return range(max(loads, default=0), len(trace))


def _turns_page(step: Step) -> bool:
    return step.action.target is not None and locate(step.before, step.action.target) is next_page(
        step.before
    )


def _result(trace: Sequence[Step], saved: range) -> str:
    captions = [
        step.action.target.name or step.action.target.hint
        for step in trace[-2:]
        if step.action.kind == "click" and step.action.target
    ]
    if any("effects.delete" in effects(caption) for caption in captions):
        return "removes"
    if captions and begins(captions[-1], "interface.onward"):
        return "advances"
    first = next((at for at in saved if trace[at].action.sets), saved[0])
    fields = [
        each
        for each in trace[first].before.elements
        if each.role in ("textbox", "spinbutton") and each.type != "date"
    ]
    creates = any(
        begins(words, "interface.new") for words in (*captions[-1:], *titles(trace[-1].before)[:1])
    )
    changes = [trace[at].change for at in saved if trace[at].action.kind == "type"]
    fills_a_blank = any(change and not change.old for change in changes)
    # The form for a new record may propose a number.
    held = [each for each in fields if each.value and (each.role == "textbox" or not fills_a_blank)]
    is_edit = not creates and any(trace[at].action.sets for at in saved) and bool(held)
    return "edits" if is_edit else "adds"


def generalised(sentence: Sentence, step: Step, saves: bool) -> Action:
    action, page = step.action, step.before
    if action.target is None:
        return action.with_texts(escaped)
    element = locate(page, action.target)
    target = _target_for(sentence, page, element, action)
    action = action.but(target=target, sets=action.sets and saves)
    if action.kind == "drag":
        return action.but(value=_place_for(sentence, action.value))
    if action.kind not in ("type", "select", "upload"):
        return action
    action = _as_edit(element, action) if action.kind == "type" else action
    if not (tokens := value_tokens(sentence, element, action)):
        return action.but(value=escaped(action.value))
    is_date = (
        action.kind == "type"
        and min(tokens) in sentence.literal_at
        and sentence.literal_at[min(tokens)].kind == "date"
    )
    style = (
        date_style("", action.value, day_first=not page.language.startswith(("en", "zh")))
        if is_date
        else ""
    )
    return action.but(
        value=span_slot(
            sentence, tokens, action.anchor or element.caption if action.sets else "name", style
        )
    )


def _target_for(sentence: Sentence, page: Snapshot, element: Element, action: Action) -> Target:
    keys, says = record_keys(sentence, page, element), ""
    is_picked = element.role in MENU_ROLES or _is_one_of_several_boxes(page, element)
    if is_picked or not (keys or element.is_field):
        says = _slot_for_name(sentence, element, keys)
    if not keys and not says and (row := unnamed_record(page, element)):
        is_section = element.name == name_of(row) and is_menu_row(page, row)
        keys = () if is_section else (escaped(name_of(row)),)
    is_nameless = not element.name or action.kind == "select"  # then its name may be its value
    column = column_of(page, element) if keys and is_nameless else ""
    return describe(element, says, keys).but(column=column)


def _slot_for_name(sentence: Sentence, element: Element, keys: Sequence[str]) -> str:
    """Where the element's name is one of the sentence's values, or a filter that it asks for."""
    spans = [Span.parse(name) for key in keys for name in slots(key)]
    taken = {at for span in spans for at in sentence.tokens_in(span.start, span.end)}
    for match in named_pieces(sentence, element.name):
        if match.tokens & frozenset(sentence.literal_at) and not match.tokens & taken:
            return span_slot(sentence, match.tokens, "choice" if keys else "name")
    is_filter = not keys and (element.role == "tab" or bool(route(element.href)[1]))
    if is_filter and (said := spelled(sentence, element.name, sentence.soft - sentence.verbs)):
        return span_slot(sentence, said.tokens, "choice")
    return ""


def _place_for(sentence: Sentence, place: str) -> str:
    way, _, name = place.partition(" ")
    if not name or not (said := spelled(sentence, name)):
        return escaped(place)
    return f"{way} {span_slot(sentence, said.tokens, 'place' if way == 'into' else 'neighbour')}"


def column_of(page: Snapshot, element: Element) -> str:
    """The header over an element that is all that its cell has."""
    cells = page.record_by_ref[element.record].cells if element.record else ()
    if element.role == "button":
        headers = [cell.header for cell in cells if cell.text == element.name]
    else:
        headers = [cell.header for cell in cells if cell.header == element.label]
    is_plain = element.role in ("button", "cell", "textbox", "spinbutton") and not element.field
    return headers[0] if is_plain and len(headers) == 1 else ""


def _is_one_of_several_boxes(page: Snapshot, control: Element) -> bool:
    """Checkboxes in like labels look like a list of records, and are options of one form."""
    is_listed = re.search(r"/(li|tr|article)\d", "/" + "/".join(control.path.split("/")[-4:]))
    record = page.record_by_ref.get(control.record)
    is_label = record is not None and record.text == control.name
    return control.role in TOGGLE_ROLES and is_label and not is_listed


def record_keys(sentence: Sentence, page: Snapshot, control: Element) -> tuple[str, ...]:
    """Slots for what the sentence calls the record that holds this control."""
    if _is_one_of_several_boxes(page, control):
        return ()
    named = named_records(sentence, page, frozenset(range(len(sentence.tokens))) - sentence.verbs)
    holder = next((each for each in named if page.within(control.record, each.record.ref)), None)
    if holder is None:
        return ()
    is_section = is_menu_row(page, holder.record) or (
        bool(page.destination(control)) and not _has_id(control) and not columns(holder.record)
    )
    is_described = sentence.weight(holder.tokens) > 1.5 and not is_section
    if not (holder.tokens & sentence.hard or is_described):
        return ()
    own = [
        key
        for key in holder.keys
        if is_name(key.cell) or not any(is_name(each.cell) for each in holder.keys)
    ]
    dated = [
        key
        for key in holder.keys
        if key not in own and Goal(sentence).is_date(min(key.match.tokens))
    ]
    return record_claim(Goal(sentence), holder._replace(keys=(*own, *dated)), ()).keys


def unnamed_record(page: Snapshot, control: Element) -> Record | None:
    """The row of a list that this control belongs to, where the other rows have one like it."""
    row = page.record_by_ref.get(control.record)
    rows = {
        each.ref for each in page.records if row and each.group == row.group and each is not row
    }
    repeats = control.role in ("handle", "cell") or any(
        each.record in rows and each.caption == control.caption for each in page.elements
    )
    return (
        row
        if row and row.region in ("", "dialog") and (columns(row) or repeats) and name_of(row)
        else None
    )


def is_menu_row(page: Snapshot, row: Record) -> bool:
    """A menu may be set out as a table. Its rows have only links, which carry no record's id."""
    links = [control for control in page.controls_of(row) if page.destination(control)]
    has_ids = any(map(_has_id, links))
    texts = {cell.text for cell in row.cells if cell.text}
    return bool(links) and not has_ids and texts <= {link.name for link in links}


def _has_id(link: Element) -> bool:
    return re.search(r"[*?]", shape(link.href)) is not None


def name_of(record: Record) -> str:
    cells = [cell for cell in record.cells if cell.text and not cell.acts and not cell.hidden]
    return next(
        (cell.text.split("\n")[0] for cell in sorted(cells, key=lambda cell: not is_name(cell))), ""
    )


def _as_edit(field: Element, action: Action) -> Action:
    """A long text that was typed anew with one part changed is kept as that change."""
    edits = [
        action.but(
            edit="append", value=action.value.removeprefix(field.value.rstrip()).strip(", \n")
        )
    ] * bool(field.value)
    for label in line_labels(field.value):
        if labelled_part(field.value, label) and (part := labelled_part(action.value, label)):
            edits.append(action.but(edit="labelled", anchor=label, value=part[1]))
    return next(
        (
            each
            for each in edits
            if each.value and edited(field.value, each)[0].split() == action.value.split()
        ),
        action,
    )


def value_tokens(sentence: Sentence, field: Element, action: Action) -> Tokens:
    """Where the sentence says the action's value; empty if it does not."""
    for literal in sentence.literals:
        if action.kind == "upload" and PureWindowsPath(literal.value).name == action.value:
            return sentence.tokens_of(literal)  # a page knows only the file's name
        if same_value(literal.value, action.value) or (
            not action.sets
            and len(action.value) > 2
            and squash(action.value) in squash(literal.value)
        ):
            return sentence.tokens_of(literal)
    if action.kind == "select":
        option = choose(action.value, field.options) or Option(
            label=action.value, value=action.value
        )
        found = mentioned(sentence, field.options or [option])
        tokens = next((match.tokens for each, match in found if each == option), frozenset[int]())
        return frozenset() if any(tokens < match.tokens for _, match in found) else tokens
    return (
        spelled(sentence, action.value) if action.sets else overlap(sentence, action.value)
    ).tokens


def _shown(sentence: Sentence, page: Snapshot) -> tuple[str, ...]:
    matches = [
        match
        for title in titles(page)
        for match in named_pieces(sentence, title)
        if match.tokens & sentence.hard - sentence.verbs or sentence.weight(match.tokens) > 2
    ]
    keys = dict.fromkeys(span_slot(sentence, match.tokens, "name") for match in matches)
    return tuple(key for key in keys if is_about(page, [render(key, SpanValues(sentence))]))[:1]


def _lookups(sentence: Sentence, page: Snapshot, answer: Sequence[str]) -> Iterator[Lookup]:
    """The ways to read just this answer off the page."""
    named = sorted(
        named_records(sentence, page, sentence.content), key=lambda each: -len(each.tokens)
    )[:3]
    places: list[tuple[Record | None, tuple[str, ...]]] = [
        (each.record, record_claim(Goal(sentence), each, ()).keys) for each in named
    ]
    places.append((None, ()))
    header = columns(rows[0]) if (rows := main_list(page)) else ()
    ways = [
        Lookup(kind="value", label=each.label, record=keys)
        for record, keys in places
        for each in labelled_values(page, record)
    ]
    ways.sort(key=lambda way: -overlap(sentence, way.label).fit)
    over_rows = [Lookup(kind="total", label=sentence.said(sentence.soft))]
    for _, keys in reversed(places):
        over_rows += [Lookup(kind="count", record=keys, columns=header[:3])]
        over_rows += [
            Lookup(kind="list", label=label, record=keys, columns=header[:3])
            for label in ("", *header)
        ]
    values = SpanValues(sentence)
    for way in [*over_rows, *ways] if sentence.having("intents.count") else [*ways, *over_rows]:
        found = (
            look_up([page], way.but(record=tuple(render(key, values) for key in way.record))) or []
        )
        if len(found) == len(answer) and all(map(same_value, sorted(found), sorted(answer))):
            yield way
