"""The result of a run: the object that `--json` prints and the Python API returns."""

from __future__ import annotations

import secrets
from typing import Any, Literal

from pydantic import Field, JsonValue
from pydantic.json_schema import SkipJsonSchema

from trodden.core.frozen import Frozen
from trodden.core.writes import Write

Status = Literal["done", "needs_approval", "unsure", "partial", "failed"]
Tier = Literal["library", "graph", "search", "agent"]
Path = Literal["browser", "direct", "desktop"]


class Candidate(Frozen):
    """One reading of the sentence, in words."""

    reading: str
    score: float
    parts: dict[str, float] = Field(default_factory=dict)
    doubts: tuple[str, ...] = ()


class Plan(Frozen):
    """What an approval is for. It is carried out at most once."""

    steps: tuple[str, ...]
    write: Write  # the first commit; with `reads`, the first rule
    outstanding: str = ""  # what cannot be shown until the first commit is made
    doubts: tuple[str, ...] = ()  # why `--yes` does not approve it
    id: str = Field(default_factory=lambda: secrets.token_hex(6))
    url: str = ""
    arguments: dict[str, str] = Field(default_factory=dict)  # all but the secrets
    further: tuple[Write, ...] = ()  # the later commits, as far as they could be rehearsed
    reads: tuple[str, ...] = ()  # rules to be approved, in place of a write
    ignored: tuple[str, ...] = ()  # those of them whose requests are answered, and not sent
    requests: tuple[str, ...] = ()  # what the first commit's rehearsal would have sent
    resends: bool = False  # an earlier run has sent this write, and its fate is unknown
    typed: tuple[str, ...] = ()  # each text that the steps enter
    is_begun: bool = False  # a run that was cut short has made a part of it

    @property
    def is_a_list(self) -> bool:
        return bool(self.further or self.outstanding)


class Outcome(Frozen):
    status: Status
    message: str
    answer: tuple[str, ...] | None = None
    final_url: str | None = None
    tier: Tier | None = None
    tasklet: str | None = None
    steps: tuple[str, ...] = ()
    writes: tuple[Write, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    downloads: tuple[str, ...] = ()
    model_calls: int = 0
    model_tokens: int = 0
    pages_loaded: int = 0
    seconds: float = 0
    data: tuple[dict[str, JsonValue], ...] | None = None  # the rows that a tasklet returned
    plan: str | None = None  # the id of the plan that waits
    model_cached_tokens: int = 0  # of `model_tokens`, those read from the provider's cache
    model_cost: float | None = None  # in US dollars, where the model's list price is known
    path: Path | None = None  # how a tasklet was run
    rows: SkipJsonSchema[tuple[Any, ...] | None] = Field(default=None, exclude=True)  # by a schema


class SiteOutcome(Outcome):
    url: str


class Outcomes(Frozen):
    """Of one task on several sites."""

    status: Status
    message: str
    sites: tuple[SiteOutcome, ...]


class RowResult(Frozen):
    """What became of one row of a batch."""

    row: int  # its line in the file
    task: str
    status: Literal["pending", "held", "done", "failed", "rejected", "partial", "unknown"] = (
        "pending"
    )
    message: str = ""
    answer: tuple[str, ...] | None = None
    writes: tuple[Write, ...] = ()
    downloads: tuple[str, ...] = ()
    path: Path | None = None


class Preview(Frozen):
    """What a batch's one approval is for."""

    rows: tuple[RowResult, ...]  # those to be run; the first has been played up to its write
    columns: dict[str, str]  # the header for each parameter
    sites: tuple[str, ...]
    notes: tuple[str, ...] = ()


class BatchOutcome(Frozen):
    """The object that `batch --json` prints."""

    status: Status
    message: str
    counts: dict[str, int]  # of the rows, by status
    rows: tuple[RowResult, ...]
    notes: tuple[str, ...] = ()
    results: str | None = None  # the file that was written
    seconds: float = 0


class Checked(Frozen):
    """What `check` found of one tasklet."""

    tasklet: str
    state: Literal["ok", "drifted", "broken", "skipped", "error"]
    message: str
    seconds: float = 0


class Observation(Frozen):
    """A page as a model sees it."""

    url: str
    text: str
    screenshot: bytes = Field(default=b"", exclude=True, repr=False)  # PNG


class Reply(Frozen):
    """What a step tool gives back to a model."""

    result: str = ""
    url: str = ""
    page: str = ""
    picture: bytes = Field(default=b"", exclude=True, repr=False)  # PNG
    failed: bool = False
    outcome: Outcome | None = None  # if the step has ended the task, or has tried to

    @property
    def text(self) -> str:
        return "\n".join(filter(None, [self.result, self.page])) or "Done."


class Usage(Frozen):
    """What a run's model has used."""

    calls: int = 0
    tokens: int = 0
    cached_tokens: int = 0
    cost: float | None = None
