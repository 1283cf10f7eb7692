"""The part of WebArena-Verified's task format that trodden writes and grades, and trodden's notes
beside it.
"""

from __future__ import annotations

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, JsonValue, model_validator

from trodden.core.actions import Action
from trodden.core.frozen import Frozen
from trodden.core.stages import RequestPattern
from trodden.core.urls import origin

FORMAT = 1
# upstream has a closed list of sites, and ships no task for this one
SITE, HOST = ("homepage", "__HOMEPAGE__")

Kind = Literal["retrieve", "mutate", "navigate"]
Scalar = str | int | float | bool


def _lowered(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


class AgentResponse(Frozen):
    """What an agent says at the end of a run."""

    model_config = ConfigDict(extra="ignore")

    task_type: Annotated[Kind, BeforeValidator(_lowered)]
    status: str = "SUCCESS"
    retrieved_data: list[JsonValue] | None = None


class AnswerCheck(Frozen):
    evaluator: Literal["AgentResponseEvaluator"] = "AgentResponseEvaluator"
    results_schema: dict[str, Any]
    expected: AgentResponse
    ordered: bool = False


class ExpectedRequest(Frozen):
    """A text between ^ and $ is a pattern. A field that is None must not be sent."""

    url: str
    http_method: str = "GET"
    response_status: int = 200
    query_params: dict[str, list[str]] | None = None
    post_data: dict[str, Scalar | None] | None = None


class RequestCheck(Frozen):
    evaluator: Literal["NetworkEventEvaluator"] = "NetworkEventEvaluator"
    expected: ExpectedRequest
    last_event_only: bool = True
    ignored_query_params_patterns: tuple[str, ...] | None = None
    post_data_schema: dict[str, Any] | None = None


class Task(Frozen):
    task_id: int
    intent_template_id: int
    revision: int = 1
    sites: tuple[str, ...] = (SITE,)
    start_urls: Annotated[tuple[str, ...], Field(min_length=1)]
    intent: str
    intent_template: str
    instantiation_dict: dict[str, JsonValue]
    eval: tuple[Annotated[AnswerCheck | RequestCheck, Field(discriminator="evaluator")], ...]

    @model_validator(mode="after")
    def _has_an_answer_check(self) -> Self:
        if not any(isinstance(each, AnswerCheck) for each in self.eval):
            raise ValueError("it has no AgentResponseEvaluator")
        return self

    @property
    def answer(self) -> AnswerCheck:
        return next(each for each in self.eval if isinstance(each, AnswerCheck))

    @property
    def requests(self) -> list[RequestCheck]:
        return [each for each in self.eval if isinstance(each, RequestCheck)]

    @property
    def kind(self) -> Kind:
        return self.answer.expected.task_type


class Form(Frozen):
    """What the fields of one write are to the task."""

    asked: tuple[str, ...] = ()  # they carry its values
    # they must stay as they were
    untouched: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    ticked: tuple[str, ...] = ()  # those that change by being left out


class Note(Frozen):
    """What the upstream format has no place for."""

    forms: tuple[Form, ...] = ()  # one for each request check
    overwrites: bool = False  # a later sending replaces an earlier one, so only the last counts
    companions: tuple[RequestPattern, ...] = ()  # other writes that the page makes in any such run
    task_class: str = ""
    function: tuple[str, ...] = ()  # the area, the operation and its subject
    steps: tuple[Action, ...] = ()
    repaired: bool = False


class Suite(Frozen):
    format: int = FORMAT
    url: str = ""
    seed: int = 0
    reads: tuple[str, ...] = ()  # the site file's rules, by which writes are told
    writes: tuple[str, ...] = ()
    tasks: tuple[Task, ...] = ()
    notes: dict[int, Note] = Field(default_factory=dict)
    # each a function and a record, so that a resumed run tries none again
    tried: tuple[tuple[str, ...], ...] = ()
    discards: dict[str, int] = Field(default_factory=dict)  # by gate
    seen: tuple[tuple[str, ...], ...] = ()  # every function that the site was seen to have

    def start_url(self, task: Task) -> str:
        return task.start_urls[0].replace(HOST, origin(self.url), 1)

    def note(self, task: Task) -> Note:
        return self.notes.get(task.task_id, Note())


class Grade(Frozen):
    task_id: int
    passed: bool
    reason: str = ""  # why not


class Grades(Frozen):
    passed: int
    of: int
    rate: float
    standard_error: float
    rows: tuple[Grade, ...]


class Synthesis(Frozen):
    """What a suite holds when `synth` ends."""

    folder: str
    tasks: int
    kinds: dict[str, int]
    classes: int
    discards: dict[str, int]
    message: str
    model_calls: int = 0
    seconds: float = 0
