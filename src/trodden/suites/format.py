"""The part of WebArena-Verified's task format that trodden writes and grades, and trodden's notes
beside it.
"""

from __future__ import annotations

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AliasChoices, BeforeValidator, ConfigDict, Field, JsonValue, model_validator

from trodden.core.actions import Action
from trodden.core.errors import InputError
from trodden.core.frozen import Frozen
from trodden.core.stages import RequestPattern
from trodden.core.tasklet import Tasklet
from trodden.core.urls import origin

FORMAT = 2
_ONE_TEST_IN = 4  # templates
# upstream has a closed list of sites, and ships no task for this one
SITE, HOST = ("homepage", "__HOMEPAGE__")

Kind = Literal["retrieve", "mutate", "navigate"]
Scalar = str | int | float | bool
TemplateSkill = Literal[
    "navigate",
    "lookup",
    "change",
    "filter",
    "aggregate",
    "ranking",
    "hop",
    "several writes",
    "set",
    "condition",
]
Skill = TemplateSkill | Literal["impossible"]
SIMPLE_SKILLS: tuple[Skill, ...] = ("navigate", "lookup", "change", "impossible")
Difficulty = Literal["easy", "medium", "hard"]
Split = Literal["train", "test"]
Values = dict[str, str]  # of a tasklet's parameters
# The statuses by which an agent says that a task cannot be done, and not just that it has failed.
REFUSALS = (
    "NOT_FOUND_ERROR",
    "ACTION_NOT_ALLOWED_ERROR",
    "PERMISSION_DENIED_ERROR",
    "DATA_VALIDATION_ERROR",
)


def _lowered(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


def _listed(value: object) -> object:
    return value if value is None or isinstance(value, list | tuple) else [value]


class AgentResponse(Frozen):
    """What an agent says at the end of a run."""

    model_config = ConfigDict(extra="ignore")

    task_type: Annotated[Kind, BeforeValidator(_lowered)] = Field(
        validation_alias=AliasChoices("task_type", "performed_operation")
    )
    status: str = "SUCCESS"
    retrieved_data: Annotated[list[JsonValue] | None, BeforeValidator(_listed)] = None
    error_details: str | None = None


class AnswerCheck(Frozen):
    evaluator: Literal["AgentResponseEvaluator"] = "AgentResponseEvaluator"
    results_schema: dict[str, Any]
    expected: AgentResponse
    ordered: bool = False


class ExpectedRequest(Frozen):
    """A text between ^ and $ is a pattern, and a list gives alternatives.

    A field that is None must not be sent.
    """

    url: str | tuple[str, ...]
    http_method: str = "GET"
    response_status: int = 200
    query_params: dict[str, list[str]] | None = None
    post_data: dict[str, JsonValue] | None = None
    headers: dict[str, JsonValue] | None = None
    response_content: dict[str, JsonValue] | None = None
    response_cookies: dict[str, JsonValue] | None = None

    @property
    def urls(self) -> tuple[str, ...]:
        return (self.url,) if isinstance(self.url, str) else self.url


class RequestCheck(Frozen):
    evaluator: Literal["NetworkEventEvaluator"] = "NetworkEventEvaluator"
    expected: ExpectedRequest
    last_event_only: bool = True
    ignored_query_params_patterns: tuple[str, ...] | None = None
    post_data_schema: dict[str, Any] | None = None
    ignored_query_params: tuple[str, ...] | None = None
    ignored_post_data_params_patterns: tuple[str, ...] | None = None
    query_params_schema: dict[str, Any] | None = None
    should_not_exist: bool | None = None
    decode_base64_query: bool | None = None

    @property
    def ungraded(self) -> list[str]:
        """What it asks for that a trodden network log does not hold."""
        parts = {
            "headers": self.expected.headers,
            "response_content": self.expected.response_content,
            "response_cookies": self.expected.response_cookies,
            "decode_base64_query": self.decode_base64_query,
        }
        return [name for name, part in parts.items() if part]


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

    @property
    def is_impossible(self) -> bool:
        return self.answer.expected.status in REFUSALS


class Form(Frozen):
    """What the fields of one write are to the task."""

    asked: tuple[str, ...] = ()  # they carry its values
    # they must stay as they were
    untouched: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    ticked: tuple[str, ...] = ()  # those that change by being left out


class Call(Frozen):
    """One of the suite's tasklets, with values."""

    tasklet: str
    values: Values = Field(default_factory=dict)
    saves_late: bool = False  # the app shows the change only a while after it is sent


class StateCheck(Frozen):
    """What the grader of state needs beside the task's reference."""

    changes: bool = False  # the task changes data, so its tasklet's `check` must become true
    before: str = "None"  # what the tasklet's `before` returned, as a Python expression
    pages: tuple[str, ...] = ()  # that show the change, without their origin
    saves: tuple[tuple[str, str], ...] = ()  # the pages on which each commit began and ended
    writes: int = 0  # in the reference's network log
    is_needed: bool = False  # no network log can show that the task was done


class Note(Frozen):
    """What the upstream format has no place for."""

    forms: tuple[Form, ...] = ()  # one for each request check
    overwrites: bool = False  # a later sending replaces an earlier one, so only the last counts
    companions: tuple[RequestPattern, ...] = ()  # other writes that the page makes in any such run
    steps: tuple[Action, ...] = ()  # of the reference run
    reference: Call | None = None  # that does the task
    setup: tuple[Call, ...] = ()  # that bring a reset app to the state in which the task starts
    state: StateCheck | None = None
    skill: Skill | None = None
    difficulty: Difficulty | None = None
    # Only a suite of format 1 has these.
    task_class: str = ""
    function: tuple[str, ...] = ()
    repaired: bool = False

    @property
    def changes(self) -> bool:
        return self.state is not None and self.state.changes


class Template(Frozen):
    """A proved tasklet, as a source of tasks."""

    id: int  # its tasks' `intent_template_id`
    tasklet: str
    wordings: tuple[str, ...]  # each with `{name}` for a value
    skill: Skill
    split: Split
    examples: tuple[Values, ...]  # the first is the one that it was proved with
    impossible: tuple[Values, ...] = ()  # values for which the task cannot be done
    setup: tuple[Call, ...] = ()
    covers: tuple[tuple[str, ...], ...] = ()  # the functions of the app that its reference uses
    volatile: tuple[str, ...] = ()  # the fields of its writes that differ from run to run
    saves_late: bool = False
    new_pages: tuple[str, ...] = ()  # that its first change has brought into being
    is_authored: bool = False  # a model has chosen its examples
    is_spent: bool = False  # no more values can be found for it
    tried: tuple[Values, ...] = ()  # that gave no task

    def call(self, values: Values) -> Call:
        return Call(tasklet=self.tasklet, values=values, saves_late=self.saves_late)


class Suite(Frozen):
    format: int = FORMAT
    url: str = ""
    seed: int = 0
    reads: tuple[str, ...] = ()  # the site file's rules, by which writes are told
    writes: tuple[str, ...] = ()
    tasks: tuple[Task, ...] = ()
    notes: dict[int, Note] = Field(default_factory=dict)
    templates: tuple[Template, ...] = ()
    tasklets: dict[str, Tasklet] = Field(default_factory=dict)  # also those that others call
    logs: tuple[str, ...] = ()  # the lists in which the app only records what was done
    # the ideas and stored tasklets that a resumed run does not try again
    tried: tuple[tuple[str, ...], ...] = ()
    discards: dict[str, int] = Field(default_factory=dict)  # by gate
    seen: tuple[tuple[str, ...], ...] = ()  # every function that the site was seen to have

    def start_url(self, task: Task) -> str:
        return task.start_urls[0].replace(HOST, origin(self.url), 1)

    def note(self, task: Task) -> Note:
        return self.notes.get(task.task_id, Note())

    def template(self, task: Task) -> Template | None:
        """A task of format 1 has none."""
        return next(
            (found for found in self.templates if found.id == task.intent_template_id), None
        )

    def split(self, task: Task) -> Split:
        """All tasks of one template are in one split."""
        template = self.template(task)
        return template.split if template else split_of(task.intent_template_id, self.seed)

    def tasks_in(self, split: Split | None) -> list[Task]:
        if split not in (None, *get_args(Split)):
            raise InputError(f"The split is train or test, and not {split!r}.")
        return [task for task in self.tasks if split in (None, self.split(task))]


def split_of(template_id: int, seed: int) -> Split:
    return "test" if (template_id + seed) % _ONE_TEST_IN == 0 else "train"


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
    classes: int  # its templates
    discards: dict[str, int]
    message: str
    model_calls: int = 0
    seconds: float = 0
    skills: dict[str, int] = Field(default_factory=dict)
