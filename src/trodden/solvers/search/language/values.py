"""Parameters' values: reading them, writing them into templates, and placing them in a field's
text.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import date

from trodden.core.actions import Action
from trodden.core.errors import InputError, StepError
from trodden.core.page import Option
from trodden.core.tasklet import Parameter
from trodden.core.template import expand
from trodden.solvers.search.language.choices import choose
from trodden.solvers.search.language.dates import days_in, find_dates
from trodden.solvers.search.language.matching import phrase
from trodden.solvers.search.language.numbers import as_number, same_number
from trodden.tasklet.edits import (
    amounts,
    labelled_part,
    shifted,
    with_amount,
    with_item,
    with_line,
    without_item,
)
from trodden.text.tokens import squash

KEYWORDS, WORDS = (
    "keywords",
    "words",
)  # styles of a search: by stems, and for a site that finds only whole words


def value_in_words(parameter: Parameter, text: str, sentence: str) -> str:
    """The plain spelling of a value that was given for this parameter."""
    if not text.strip():
        raise InputError(f"The value for {parameter.name} is empty.")
    if parameter.type in ("number", "integer"):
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
        in_sentence = find_dates(sentence, date.today())
        same = [when for when in in_sentence if sentence[when.start : when.end] == text]
        return (same or found)[0].value
    return text


def option_in_words(parameter: Parameter, text: str) -> str:
    """The site's own word for it, such as "defect" for "bug"; else the text as it is."""
    options = [Option(label=label, value=label) for label in parameter.options]
    return option.label if text.strip() and (option := choose(text, options)) else text


def render(template: str, values: Mapping[str, str]) -> str:
    return expand(template, lambda name, style: _styled(values[name], style))


def _styled(value: str, style: str) -> str:
    if style in (KEYWORDS, WORDS):
        return keywords(value, stems=style == KEYWORDS)
    if style.startswith("%") and re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        return date.fromisoformat(value).strftime(style)
    return value


def keywords(description: str, stems: bool = True) -> str:
    """What to search for, given a description whose words may be inflected otherwise than the
    record's.
    """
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


def line_labels(text: str) -> list[str]:
    """The labels of lines such as `* Owner: Ada`."""
    return re.findall(r"(?m)^[\W_]*(\w[\w -]{0,30}?)[*_ ]*(?:[:=|] |：)", text)


def edited(text: str, action: Action) -> tuple[str, str, str]:
    """A field's text after a `type` action, and the part that changes, before and after."""
    try:
        whole = _whole_text(text, action)
    except (ValueError, LookupError) as error:
        raise StepError(f"The {action.target} cannot be changed so. {error}") from None
    if action.edit == "labelled" and (part := labelled_part(text, action.anchor)):
        return whole, part[1], action.value
    if action.edit == "amount":
        return whole, amounts(text).pop(), "".join(amounts(whole))
    return whole, text, whole


def _whole_text(text: str, action: Action) -> str:
    match action.edit:
        case "append":
            return with_item(text, action.value)
        case "remove":
            return without_item(text, action.value)
        case "raise" | "lower":
            return shifted(text, action.value, 1 if action.edit == "raise" else -1)
        case "labelled":
            return with_line(text, action.anchor, action.value)
        case "amount":
            return with_amount(text, action.value)
    return action.value
