"""Gives a result's rows to a file, or to the caller's pydantic model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import get_args

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from trodden.core.errors import InputError, first_fault
from trodden.core.outcome import Outcome
from trodden.core.tasklet import Parameter, ValueType
from trodden.export.tables import format_of, write_rows
from trodden.text.tokens import squash
from trodden.text.values import convert

_TYPES: dict[object, ValueType] = {
    int: "integer",
    float: "number",
    Decimal: "number",
    date: "date",
    datetime: "datetime",
}


class Delivery:
    def __init__(self, output: str | Path | None, schema: type[BaseModel] | None = None) -> None:
        """Raises before the run, where it could not deliver afterwards."""
        self._output, self._schema = output and Path(output), schema
        if self._output:
            format_of(self._output)
        if schema and not (isinstance(schema, type) and issubclass(schema, BaseModel)):
            raise InputError("The schema must be a pydantic model, for one row.")

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self._schema.model_fields) if self._schema else ()

    def __call__(self, outcome: Outcome) -> Outcome:
        """Only a result that is whole is delivered. A fault hides no change that was made."""
        if outcome.status != "done":
            return outcome
        answers = [{"answer": value} for value in outcome.answer or ()]
        rows: Sequence[Mapping[str, object]] = outcome.data or answers
        try:
            if self._schema:
                typed = (_typed(self._schema, row, number) for number, row in enumerate(rows, 1))
                outcome = outcome.but(rows=tuple(typed))
            if self._output:
                write_rows(self._output, rows)
                saved = f"{len(rows):,} rows are in {self._output}."
                outcome = outcome.but(message=f"{outcome.message} {saved}")
        except InputError as error:
            status = "partial" if outcome.writes else "failed"
            return outcome.but(status=status, message=f"{outcome.message} {error}")
        return outcome


def _typed(schema: type[BaseModel], row: Mapping[str, object], number: int) -> BaseModel:
    cells, values = {squash(header): cell for header, cell in row.items()}, {}
    try:
        for name, field in schema.model_fields.items():
            spellings = [squash(text) for text in (field.alias, name, field.title) if text]
            if found := [cells[spelling] for spelling in spellings if spelling in cells]:
                values[name] = _value(name, field, found[0])
            elif field.is_required():
                raise InputError(f"It has no {name}; its columns are {', '.join(row)}.")
        return schema.model_validate(values, by_name=True)
    except (InputError, ValidationError) as error:
        fault = f"{first_fault(error)}." if isinstance(error, ValidationError) else error
        raise InputError(f"Row {number:,} does not fit the schema. {fault}") from None


def _value(name: str, field: FieldInfo, cell: object) -> object:
    """Numbers and dates are read as the page writes them."""
    types = get_args(field.annotation) or (field.annotation,)
    if not isinstance(cell, str):
        return cell
    if type(None) in types and cell.strip() in ("", "-", "–", "—"):
        return None
    kind = next((_TYPES[one] for one in types if one in _TYPES), None)
    if kind is None or str in types:
        return cell
    return convert(Parameter(name=name, type=kind), cell)
