"""Parameters' values: reading them, writing them into templates, and placing them in a field's text."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import date
from decimal import Decimal

from trodden.core.actions import Action
from trodden.core.errors import InputError, StepError
from trodden.core.tasklet import Parameter
from trodden.core.template import expand
from trodden.solvers.search.language.dates import days_in, find_dates
from trodden.solvers.search.language.matching import phrase
from trodden.solvers.search.language.numbers import as_number, same_number
from trodden.solvers.search.language.shifts import shifted
from trodden.text.tokens import squash

KEYWORDS, WORDS = (
    "keywords",
    "words",
)  # styles of a search: by stems, and for a site that finds only whole words
_AMOUNT = re.compile(r"(?<![\w.:/-])(-?)(\d[\d,]*\.(\d\d))(?![\w.])")


def read_value(parameter: Parameter, text: str) -> str:
    """The plain spelling of a value that was given for this parameter."""
    if not text.strip():
        raise InputError(f"The value for {parameter.name} is empty.")
    if parameter.type == "number":
        if number := as_number(text):
            return number.value
        raise InputError(f"The value {text!r} for {parameter.name} is not a number.")
    if parameter.type in ("date", "period"):
        found = find_dates(text := text.strip(), date.today())
        if (
            len(found) != 1
            or (found[0].start, found[0].end) != (0, len(text))
            or (parameter.type == "date" and not found[0].is_day)
        ):
            raise InputError(f"The value {text!r} for {parameter.name} is not a {parameter.type}.")
        if found[0].other:
            raise InputError(
                f"The date {text} may be {found[0].value} or {found[0].other}: write one of those."
            )
        return found[0].value
    return text


def render(template: str, values: Mapping[str, str]) -> str:
    return expand(template, lambda name, style: _styled(values[name], style))


def _styled(value: str, style: str) -> str:
    if style in (KEYWORDS, WORDS):
        return keywords(value, stems=style == KEYWORDS)
    if style.startswith("%") and re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        return date.fromisoformat(value).strftime(style)
    return value


def keywords(description: str, stems: bool = True) -> str:
    """What to search for, given a description whose words may be inflected otherwise than the record's."""
    wanted = phrase(description)
    kept = []
    for at in sorted(wanted.content):
        token = wanted.tokens[at]
        kept.append(
            token.word
            if not stems or at in wanted.hard or not token.word.startswith(token.stem)
            else token.stem
        )
    return " ".join(kept) or description


def same_value(one: str, other: str) -> bool:
    """Whether two spellings are of the same text, number or day."""
    if " ".join(one.split()) == " ".join(other.split()):
        return True
    if as_number(one) and as_number(other):
        return same_number(one, other)
    days = {day for day in days_in(one) & days_in(other) if len(day) == 10}
    return (bool(days) and max(len(one), len(other)) < 32) or (
        bool(squash(one)) and squash(one) == squash(other)
    )


def labelled_part(text: str, label: str) -> re.Match[str] | None:
    """The value after `label:` on a line of the text, if there is just one."""
    found = list(
        re.finditer(
            rf"(?im)^[\W_]*{re.escape(label)}[*_ ]*[:=：|][*_]*[ \t]*([^\n|]*?)[ \t|]*$", text
        )
    )
    return found[0] if len(found) == 1 else None


def line_labels(text: str) -> list[str]:
    """The labels of lines such as `* Owner: Ada`."""
    return re.findall(r"(?m)^[\W_]*(\w[\w -]{0,30}?)[*_ ]*(?:[:=|] |：)", text)


def amounts(text: str) -> set[str]:
    return {found[2] for found in _AMOUNT.finditer(text)}


def items_in(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def edited(text: str, action: Action) -> tuple[str, str, str]:
    """A field's text after a `type` action, and the part that changes, before and after."""
    if action.edit == "append":
        separator = "\n" if "\n" in text else ", " if ", " in text else ","
        whole = f"{text.rstrip()}{separator}{action.value}" if text.strip() else action.value
        return whole, text, whole
    if action.edit == "remove":
        kept = [item for item in items_in(text) if not same_value(item, action.value)]
        if len(kept) == len(items_in(text)):
            raise StepError(f'The {action.target} does not list "{action.value}".')
        whole = (", " if ", " in text else ",").join(kept)
        return whole, text, whole
    if action.edit in ("raise", "lower"):
        if (result := shifted(text, action.value, 1 if action.edit == "raise" else -1)) is None:
            raise StepError(f"The {action.target} holds no number or date to {action.edit}.")
        return result, text, result
    if action.edit == "labelled":
        if not (part := labelled_part(text, action.anchor)):
            raise StepError(
                f'The text of {action.target} has no single line for "{action.anchor}".'
            )
        return text[: part.start(1)] + action.value + text[part.end(1) :], part[1], action.value
    if action.edit == "amount":
        if len(old := amounts(text)) != 1 or not (number := as_number(action.value)):
            raise StepError(f"The text of {action.target} has no single amount to change.")
        new = (
            f"{Decimal(number.value):.2f}"
            if len(number.value.partition(".")[2]) <= 2
            else number.value
        )
        return _AMOUNT.sub(lambda found: found[1] + new, text), old.pop(), new
    return action.value, text, action.value
