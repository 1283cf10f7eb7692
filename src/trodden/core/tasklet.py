"""A stored script, and its file format."""

from __future__ import annotations

import json
from typing import Annotated, Literal, Self

from pydantic import Field, ValidationError, model_validator

from trodden.core.errors import InputError, first_fault
from trodden.core.frozen import Frozen
from trodden.core.stages import Stage
from trodden.core.template import slots

FORMAT = 1
MAX_FILE_BYTES = 1_000_000

ValueType = Literal["text", "number", "date", "period", "secret"]


class Parameter(Frozen):
    name: Annotated[str, Field(pattern=r"^\w+$")]
    type: ValueType = "text"
    default: str | None = None  # the learned value; a secret has none
    shape: Literal["quote", "name", "words"] = "words"  # how a sentence marks off such a value
    options: tuple[
        str, ...
    ] = ()  # what the site offered in its place, by which a new wording's value is recognised


class Tasklet(Frozen):
    format: int = FORMAT
    id: Annotated[str, Field(pattern=r"^[\w-]{1,80}$")]
    revision: int = 1
    pinned: bool = False  # never evicted
    sentence: str  # a template, and the tasklet's summary
    wordings: tuple[str, ...] = ()  # other templates that ask for the same
    url: str
    parameters: tuple[Parameter, ...] = ()
    stages: Annotated[tuple[Stage, ...], Field(min_length=1)]
    outstanding: str = ""  # the sentence's words that no stage does yet

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        used = {name for text in (self.sentence, *self.wordings) for name in slots(text)}
        used |= {name for stage in self.stages for name in stage.slots()}
        if unknown := used - {parameter.name for parameter in self.parameters}:
            raise ValueError(f"no parameter is called {min(unknown)}")
        if any(stage.check.request and not stage.steps for stage in self.stages):
            raise ValueError("a stage that writes has no steps")
        return self

    @property
    def writes(self) -> bool:
        return any(stage.check.request for stage in self.stages)

    @property
    def description(self) -> str:
        """What it does, a line a step."""
        return "\n".join(
            str(part)
            for stage in self.stages
            for part in (*stage.steps, f"check that {stage.check}")
        )

    @property
    def labels(self) -> list[str]:
        """The site's own words in its description."""
        steps = [step for stage in self.stages for step in stage.steps]
        named = [
            step.anchor or step.target.label or step.target.name for step in steps if step.target
        ]
        return [
            label
            for label in (
                *named,
                *(stage.check.answer.label for stage in self.stages if stage.check.answer),
            )
            if label
        ]

    def dumps(self) -> str:
        """The file form: indented JSON with the defaults left out."""
        body = {"format": self.format} | self.model_dump(mode="json", exclude_defaults=True)
        return json.dumps(body, indent=2, ensure_ascii=False) + "\n"

    @classmethod
    def loads(cls, data: str | bytes, source: str) -> Tasklet:
        if len(data) > MAX_FILE_BYTES:
            raise InputError(
                f"{source} is larger than {MAX_FILE_BYTES:,} bytes, the limit for a tasklet."
            )
        try:
            body = json.loads(data)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{source} is not a tasklet: it is not JSON ({error}).") from None
        version = body.get("format") if isinstance(body, dict) else None
        if not isinstance(version, int):
            raise InputError(f"{source} is not a tasklet: it has no format number.")
        if version > FORMAT:
            raise InputError(
                f"{source} has format {version}, and this trodden reads up to {FORMAT}: upgrade trodden."
            )
        try:
            return cls.model_validate(body)
        except ValidationError as error:
            raise InputError(f"{source} is not a valid tasklet ({first_fault(error)}).") from None
