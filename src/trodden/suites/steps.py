"""A run's steps, each with the page that it was taken on."""

from __future__ import annotations

import gzip
from collections.abc import Sequence
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from trodden.core.actions import Action, Kind
from trodden.core.errors import InputError
from trodden.core.files import write_file
from trodden.core.frozen import Frozen
from trodden.core.page import Element, Snapshot
from trodden.core.secrets import MASK, Secrets
from trodden.core.urls import without_credentials
from trodden.runtime.act import TYPING, Act
from trodden.runtime.runner import Runner
from trodden.solvers.agent.acts import action_on
from trodden.suites.format import AgentResponse

STEPS = "steps.json.gz"
_LONGEST_TEXT = 20_000
_KINDS: dict[str, Kind] = {
    "select_option": "select",
    "check": "check",
    "uncheck": "check",
    "set_checked": "check",
    "press": "press",
    "goto": "goto",
    "go_back": "back",
    "set_input_files": "upload",
    "clear": "type",
}


class ShownElement(Frozen):
    role: str
    name: str
    value: str


class Observation(Frozen):
    url: str
    title: str
    text: str
    elements: tuple[ShownElement, ...]


class StepAction(Frozen):
    kind: str  # `answer` for the last, whose value is the agent's response as JSON
    element: int  # its place in the observation's elements, or -1
    value: str


class Step(Frozen):
    observation: Observation
    action: StepAction


_STEPS = TypeAdapter(tuple[Step, ...])


def acts_of(runner: Runner) -> list[Act]:
    return [*(act for block in runner.blocks for act in block.acts), *runner.acts]


def action_of(act: Act, task: str) -> Action:
    """In the words that search and the environments have for it."""
    kind: Kind = "type" if act.method in TYPING else _KINDS.get(act.method, "click")
    value = act.value
    if kind in ("goto", "back") or (kind == "press" and act.element is None):
        return Action(kind=kind, value=value)
    if kind == "check":
        value = "on" if act.ticks else "off"
    elif kind == "select":
        value = _option_of(act)
    return action_on(act.page, act.element, kind, "" if kind == "click" else value, task)


def _option_of(act: Act) -> str:
    given = next(iter((*act.arguments, *act.options.values())), "")
    options = act.element.options if act.element else ()
    if isinstance(index := act.options.get("index"), int) and index < len(options):
        return options[index].label
    chosen = [str(item) for item in given] if isinstance(given, list) else [str(given)]
    labels = {option.value: option.label for option in options}
    return ", ".join(labels.get(item, item) for item in chosen)


def steps_of(acts: Sequence[Act], last: Snapshot, response: AgentResponse) -> list[Step]:
    steps = []
    for act in acts:
        shown, action = _shown(act.page, act.element), action_of(act, "")
        place = shown.index(act.element) if act.element in shown and act.element else -1
        value = without_credentials(action.value) if action.kind == "goto" else action.value
        done = StepAction(kind=action.kind, element=place, value=value)
        steps.append(Step(observation=_observation(act.page, shown), action=done))
    answer = StepAction(kind="answer", element=-1, value=response.model_dump_json())
    return [*steps, Step(observation=_observation(last, _shown(last, None)), action=answer)]


def _shown(page: Snapshot, target: Element | None) -> list[Element]:
    return [element for element in page.elements if not element.hidden or element == target]


def _observation(page: Snapshot, elements: Sequence[Element]) -> Observation:
    shown = (
        ShownElement(
            role=element.role,
            name=element.caption,
            value=MASK if element.takes_a_secret and element.value else element.shown_value,
        )
        for element in elements
    )
    return Observation(
        url=without_credentials(page.url),
        title=page.title,
        text=page.text[:_LONGEST_TEXT],
        elements=tuple(shown),
    )


def packed(steps: Sequence[Step], secrets: Secrets) -> bytes:
    text = secrets.mask(_STEPS.dump_json(tuple(steps)).decode())
    return gzip.compress(text.encode(), compresslevel=3, mtime=0)


def save_steps(folder: Path, steps: Sequence[Step], secrets: Secrets) -> None:
    write_file(folder / STEPS, packed(steps, secrets), whole=True)


def load_steps(folder: Path) -> tuple[Step, ...]:
    """None where the run has not kept them."""
    if not (path := folder / STEPS).exists():
        return ()
    try:
        return _STEPS.validate_json(gzip.decompress(path.read_bytes()))
    except (OSError, EOFError, ValidationError):
        raise InputError(f"{path} is damaged.") from None
