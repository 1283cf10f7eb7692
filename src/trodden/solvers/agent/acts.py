"""Turns single actions into a tasklet's stages, with a parameter for each value of the task."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from trodden.browser.policy import says_remove
from trodden.core.actions import Action, Kind, Target
from trodden.core.errors import InputError, StepError
from trodden.core.page import CHROME, TOGGLE_ROLES, Element, Record, Snapshot
from trodden.core.secrets import Secrets
from trodden.core.stages import Check, Lookup, RequestPattern, Stage
from trodden.core.tasklet import Parameter, Tasklet, ValueType
from trodden.core.template import escaped, slot
from trodden.core.urls import address
from trodden.core.writes import Request
from trodden.runtime.act import searches
from trodden.runtime.successors import fingerprint_of
from trodden.text.templates import tasklet_id
from trodden.text.tokens import words
from trodden.text.values import convert, unit_of

_ENTERS = ("type", "select", "check", "upload")


@dataclass
class Done:
    action: Action  # with its texts as they are, not as templates
    page: Snapshot  # before it
    url: str  # after it
    held: Request | None = None  # the write that it tried
    is_committed: bool = False


def action_on(page: Snapshot, element: Element | None, kind: Kind, value: str, task: str) -> Action:
    """A row or link that the task names is found by that name, as it will be for another."""
    if element is None:
        return Action(kind=kind, target=Target(role="generic"), value=value, sets=kind in _ENTERS)
    if element.role in TOGGLE_ROLES and kind == "click":
        kind, value = "check", "off" if element.checked else "on"
    mark = fingerprint_of(page, element)
    target = Target(
        role=element.role,
        name=element.name,
        label=element.label,
        hint=element.hint,
        **mark.model_dump(include={"field", "id", "href", "region", "path"}),
    )
    record = page.record_by_ref.get(element.record)
    if element.role == "link" and element.region not in CHROME and _says(task, element.name):
        target = target.but(says=element.name, name="")
    elif record and (name := _name_in(record, task)) not in ("", element.name):
        target = target.but(record=(name,))
    ticks_row = kind == "check" and bool(element.record) and not element.label
    sets = kind in _ENTERS and not (searches(element) or ticks_row)
    return Action(kind=kind, target=target, value=value, sets=sets)


def _name_in(record: Record, task: str) -> str:
    texts = [line for cell in record.cells if not cell.acts for line in cell.text.split("\n")]
    named = [text for text in texts if len(text) > 2 and _says(task, text)]
    return max(named, key=len, default="") if record.region not in CHROME else ""


def _says(task: str, text: str) -> re.Match[str] | None:
    return re.search(rf"(?<!\w){re.escape(text)}(?!\w)", task) if text.strip() else None


def without_detours(done: Sequence[Done]) -> list[Done]:
    """Without scrolling, what was typed over, and any round that came back to the same page."""
    kept: list[Done] = []
    for step in done:
        moved = address(step.url) != address(step.page.url) and not (step.held or step.is_committed)
        earlier = [place for place, old in enumerate(kept) if old.page.url == step.url]
        if moved and earlier and not any(old.is_committed for old in kept[earlier[0] :]):
            del kept[earlier[0] :]
        elif step.action.kind != "scroll":
            if step.action.kind == "type" and kept and kept[-1].action.target == step.action.target:
                kept.pop()
            kept.append(step)
    return kept


def stages_of(
    done: Sequence[Done], page: Snapshot, task: str, answer: Sequence[str]
) -> list[Stage]:
    """Each ends in a write. With none, there is one, which ends on this page."""
    stages: list[Stage] = []
    part: list[Done] = []
    for step in without_detours(done):
        part.append(step)
        if step.held:
            if stages and all(old.url == old.page.url for old in part[:-1]):
                stages[-1] = _leading_on(stages[-1])
            stages.append(_writing(part, step.held))
            part = []
    if stages:
        return stages
    steps = tuple(step.action.but(sets=False) for step in part)
    return [Stage(steps=steps, check=Check(answer=_lookup(page, task, answer) if answer else None))]


def _leading_on(stage: Stage) -> Stage:
    assert stage.check.request
    result = "asks" if stage.check.request.method == "GET" else "advances"
    return stage.but(check=stage.check.but(result=result))


def _writing(part: Sequence[Done], request: Request) -> Stage:
    form = [step for step in part if address(step.page.url) == address(part[-1].page.url)]
    steps = [step.action if step in form else step.action.but(sets=False) for step in part]
    pressed = [step.action.target.name for step in part[-2:] if step.action.target]
    had_text = any(field.role == "textbox" and field.value for field in form[0].page.elements)
    result = "removes" if any(map(says_remove, pressed)) else "edits" if had_text else "adds"
    pattern = RequestPattern(method=request.method, path="")
    return Stage(steps=tuple(steps), check=Check(request=pattern).but(result=result))


def _lookup(page: Snapshot, task: str, answer: Sequence[str]) -> Lookup:
    for lookup, found in _readings(page, task):
        if [" ".join(text.split()) for text in found] == list(answer):
            return lookup
    raise StepError(
        "That answer is not a labelled value, a column or the count of this page's list, so it"
        " needs a program: give finish a template and code."
    )


def _readings(page: Snapshot, task: str) -> Iterator[tuple[Lookup, list[str]]]:
    rows = [record for record in page.records if any(cell.header for cell in record.cells)]
    for record in rows:
        for cell in record.cells if (name := _name_in(record, task)) else ():
            yield Lookup(kind="value", label=cell.header, record=(name,)), [cell.text]
    for fact in page.facts:
        yield Lookup(kind="value", label=fact.label), [fact.value]
    for field in page.elements:
        if field.is_field and field.label:
            yield Lookup(kind="value", label=field.label), [field.value]
    for header in [cell.header for record in rows[:1] for cell in record.cells]:
        cells = [cell.text for record in rows for cell in record.cells if cell.header == header]
        yield Lookup(kind="list", label=header), cells
    yield Lookup(kind="count"), [str(len(rows))]


def tasklet_from(
    stages: Sequence[Stage], task: str, url: str, secrets: Secrets
) -> tuple[Tasklet, dict[str, str]]:
    """The tasklet, without its program, and its values."""
    found: dict[str, tuple[Parameter, tuple[int, int]]] = {}  # by the text in the stages
    for text, label in _texts_in(stages):
        place = None if text in found else _place_of(task, text)
        is_free = place and all(
            place[1] <= start or end <= place[0] for _, (start, end) in found.values()
        )
        if place and is_free:
            taken = {parameter.name for parameter, _ in found.values()}
            base = "_".join(words(label)[:3]) if label.isascii() and words(label) else "value"
            name = next(
                name for name in (base, *(f"{base}_{n}" for n in range(2, 99))) if name not in taken
            )
            kind = "secret" if text in secrets else place[2]
            found[text] = (
                Parameter(
                    name=name,
                    type=kind,
                    default=None if kind == "secret" else text,
                    unit=unit_of(task[place[0] : place[1]]) if kind == "number" else "",
                ),
                place[:2],
            )
    template, end = "", 0
    for parameter, span in sorted(found.values(), key=lambda pair: pair[1]):
        template, end = template + escaped(task[end : span[0]]) + slot(parameter.name), span[1]
    template = secrets.mask(template + escaped(task[end:]))

    def templated(text: str) -> str:
        return slot(found[text][0].name) if text in found else escaped(text)

    tasklet = Tasklet(
        id=tasklet_id(template, url),
        sentence=template,
        url=url,
        parameters=tuple(parameter for parameter, _ in found.values()),
        stages=tuple(stage.with_texts(templated) for stage in stages),
    )
    return tasklet, {parameter.name: text for text, (parameter, _) in found.items()}


def _texts_in(stages: Sequence[Stage]) -> Iterator[tuple[str, str]]:
    """Each text that may be a value of the task, with what to call it."""
    steps = [step for stage in stages for step in stage.steps if step.target]
    lookups = [stage.check.answer for stage in stages if stage.check.answer]
    keys = [key for step in steps if step.target for key in (step.target.says, *step.target.record)]
    yield from (
        (key, "name") for key in (*keys, *(key for item in lookups for key in item.record)) if key
    )
    for step in steps:
        if step.target and step.kind in ("type", "select", "upload"):
            yield step.value, step.target.label or step.target.name


def _place_of(task: str, text: str) -> tuple[int, int, ValueType] | None:
    """A number or an ISO date may be spelt otherwise in the task."""
    kind: ValueType = "text"
    if re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?|\d{4}-\d\d-\d\d", text):
        kind = "date" if text.count("-") == 2 else "number"
        spans = [word.span() for word in re.finditer(r"[^\s\"“”]*[^\s\"“”.,;?!]", task)]
        runs = [
            (first[0], last[1])
            for size in range(4)
            for first, last in zip(spans, spans[size:], strict=False)
        ]
        for start, end in runs:
            if _reads_as(task[start:end], kind, text):
                return start, end, kind
    found = _says(task, text)
    return (*found.span(), "text") if found else None


def _reads_as(written: str, kind: ValueType, text: str) -> bool:
    parameter = Parameter(name="value", type=kind)
    try:
        return convert(parameter, written) == convert(parameter, text)
    except InputError:
        return False
