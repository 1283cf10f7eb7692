"""A tasklet as it is stored: its program, and what its runs have shown."""

from __future__ import annotations

import json
import re
from typing import Annotated, Literal, Self

from pydantic import Field, ValidationError, model_validator

from trodden.core.errors import InputError, first_fault
from trodden.core.frozen import Frozen
from trodden.core.rules import Rules
from trodden.core.stages import Stage
from trodden.core.template import slot, slots

FORMAT = 2
MAX_FILE_BYTES = 1_000_000

ValueType = Literal[
    "text", "number", "date", "period", "secret", "integer", "datetime", "boolean", "list", "file"
]


class Parameter(Frozen):
    name: Annotated[str, Field(pattern=r"^\w+$")]
    type: ValueType = "text"
    default: str | None = None  # the learned value; a secret has none
    shape: Literal["quote", "name", "words"] = "words"  # how a sentence marks off such a value
    # What the site offered in its place, by which a new wording's value is recognised.
    options: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()  # the only values that it takes
    unit: str = ""  # "%" or a currency's sign, if the learned number had one in its slot
    optional: bool = False  # the program's signature has a default


class RequestKind(Frozen):
    """What a write has in common with the same write for another record or other values."""

    method: str
    path: str  # with `*` for a segment that differs
    operation: dict[str, str] = Field(default_factory=dict)


class Fingerprint(Frozen):
    """What a locator matched, by which its successor is known after a redesign."""

    role: str  # `value` for a labelled value
    name: str = ""
    field: str = ""
    id: str = ""
    href: str = ""  # with `*` for the parts that differ between records
    action: str = ""  # of the form that it alone sends, likewise
    region: str = ""
    path: str = ""
    pattern: str = ""  # of a value: its letters as `a` and its digits as `9`
    peers: tuple[str, ...] = ()  # of a value: the other labels


class Tasklet(Frozen):
    format: int = FORMAT
    id: Annotated[str, Field(pattern=r"^[\w-]{1,80}$")]
    revision: int = 1
    pinned: bool = False  # never evicted
    sentence: str  # a template
    summary: str = ""  # what it does, in a model's or its author's words
    wordings: tuple[str, ...] = ()  # other templates that ask for the same
    url: str
    parameters: tuple[Parameter, ...] = ()
    stages: tuple[Stage, ...] = ()  # the trace from which the program was compiled, if it was
    outstanding: str = ""  # the sentence's words that no stage does yet
    code: str = ""  # the program; in format 1 there is none until it is compiled
    draft: bool = False  # it writes and has not been carried out, so no sentence is matched to it
    requests: tuple[RequestKind, ...] = ()  # what it sent when it was proved
    approved: Rules = Rules()  # its own rules, as far as `--yes` has approved them
    fingerprints: dict[int, Fingerprint] = Field(default_factory=dict)  # by call in the program
    is_one_off: bool = False  # trodden has written it for one run
    undoes: tuple[int, ...] = ()  # the entries of the log that it was made to undo

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        used = {name for text in (self.sentence, *self.wordings) for name in slots(text)}
        used |= {name for stage in self.stages for name in stage.slots()}
        if unknown := used - {parameter.name for parameter in self.parameters}:
            raise ValueError(f"no parameter is called {min(unknown)}")
        if not (self.stages or self.code):
            raise ValueError("it has neither stages nor code")
        if any(stage.check.request and not stage.steps for stage in self.stages):
            raise ValueError("a stage that writes has no steps")
        return self

    @property
    def writes(self) -> bool:
        if self.stages:
            return any(stage.check.request for stage in self.stages)
        return re.search(r"(?m)^def check\(", self.code) is not None

    @property
    def uploads(self) -> list[str]:
        """The templates of the files that it uploads."""
        steps = [step for stage in self.stages for step in stage.steps if step.kind == "upload"]
        files = [slot(parameter.name) for parameter in self.parameters if parameter.type == "file"]
        return [*files, *(step.value for step in steps)]

    @property
    def labels(self) -> list[str]:
        """The site's own words in its stages."""
        steps = [step for stage in self.stages for step in stage.steps]
        named = [
            step.anchor or step.target.label or step.target.name for step in steps if step.target
        ]
        asked = [stage.check.answer.label for stage in self.stages if stage.check.answer]
        return [label for label in (*named, *asked) if label]

    def with_wording(self, wording: str) -> Tasklet:
        is_new = wording not in ("", self.sentence, *self.wordings)
        return self.but(wordings=(*self.wordings, wording)) if is_new else self

    def dumps(self) -> str:
        """The stored form: indented JSON with the defaults left out."""
        body = {"format": self.format} | self.model_dump(mode="json", exclude_defaults=True)
        return json.dumps(body, indent=2, ensure_ascii=False) + "\n"

    @classmethod
    def loads(cls, data: str | bytes, source: str) -> Tasklet:
        """From the stored form, which is also that of a file of format 1."""
        try:
            body = json.loads(data)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{source} is not a tasklet: it is not JSON ({error}).") from None
        check_format(body.get("format") if isinstance(body, dict) else None, source)
        try:
            return cls.model_validate(body)
        except ValidationError as error:
            raise InputError(f"{source} is not a valid tasklet ({first_fault(error)}).") from None


def check_format(version: object, source: str) -> None:
    if not isinstance(version, int):
        raise InputError(f"{source} is not a tasklet: it has no format number.")
    if version > FORMAT:
        raise InputError(
            f"{source} has format {version}, and this trodden reads up to {FORMAT}:"
            " upgrade trodden."
        )
