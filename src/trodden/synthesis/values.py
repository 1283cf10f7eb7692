"""Makes up values that a form will take, from each field's type, its options, the site's records
and its complaints.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal
from random import Random

from trodden.core.page import TOGGLE_ROLES, Element, Snapshot
from trodden.solvers.search.checks.answers import labelled_values
from trodden.solvers.search.language.choices import choose, is_blank
from trodden.solvers.search.language.dates import date_style, days_in
from trodden.solvers.search.language.numbers import as_number, find_numbers
from trodden.solvers.search.language.vocabulary import has
from trodden.text.tokens import squash

_FIRST = (
    "Amber Basalt Cobalt Dusky Ember Flint Garnet Heron Indigo Jasper Lunar Mossy Nimbus Ochre "
    "Pewter Quartz Russet Slate"
)
_SECOND = (
    "Anchor Beacon Canyon Dovecote Estuary Fjord Glade Hollow Inlet Jetty Knoll Lagoon Meadow "
    "Orchard Prairie Ridge Summit"
)
_PROSE = (
    "Checked with the {} team",
    "Waiting for a reply from {}",
    "Agreed at the {} meeting",
    "See the {} notes for more",
)
# fixed, so that a seed gives the same suite on any day
_LATER, _EARLIER = (date(2034, 3, 13), date(2019, 3, 13))
_DATES = ("synonyms.date", "synonyms.start", "synonyms.end", "synonyms.due", "synonyms.issued")
_KEPT = 30  # examples of one label


class Examples:
    """What the site's records hold, by label."""

    def __init__(self) -> None:
        self._seen: dict[str, dict[str, None]] = defaultdict(dict)

    def learn(self, page: Snapshot) -> None:
        for record in (None, *page.records[:_KEPT]):
            for label, value, _, _ in labelled_values(page, record):
                if len(kept := self._seen[squash(label)]) < _KEPT and squash(value):
                    kept[value] = None

    def of(self, field: Element) -> list[str]:
        return [
            value
            for name in (field.caption, field.field)
            if squash(name)
            for value in self._seen.get(squash(name), ())
        ]


def value_for(
    field: Element,
    examples: Sequence[str],
    random: Random,
    position: int,
    complaints: Sequence[str],
) -> str | None:
    """`position` puts a form's dates in order.

    `complaints` are about this field's earlier values. None if it has no more.
    """
    if field.role in TOGGLE_ROLES:
        return None if complaints else "off" if field.checked else "on"
    others = [each for each in examples if squash(each) != squash(field.value)]
    random.shuffle(others)
    if options := [each for each in field.options if not is_blank(each) and not each.selected]:
        sound = (
            each
            for each in random.sample(options, len(options))
            if choose(each.label, field.options) == each
        )
        return next(
            (each.label for each in sound if '"' not in each.label and len(each.label) < 80), None
        )
    if field.open_ended and (others or field.tag != "input"):
        return next(iter(others), None)
    like = field.value or next(iter(others), "")
    number, words = (
        _number(like, random),
        f"{random.choice(_FIRST.split())} {random.choice(_SECOND.split())}",
    )
    slug = words.lower().replace(" ", "")
    typed = _by_type(field, like, others, words, random, position)
    candidates = [
        *filter(
            None,
            [
                *typed,
                _lookalike(like, random),
                words,
                number,
                slug,
                *others[:1],
                f"{slug}@example.org",
            ],
        )
    ]
    candidates = typed if field.type not in ("", "text", "editor") and typed else candidates
    if complaints and (bounded := _within(complaints[-1], candidates[0], words)):
        return bounded
    return next(iter([*dict.fromkeys(candidates)][len(complaints) :]), None)


def _by_type(
    field: Element, like: str, others: Sequence[str], words: str, random: Random, position: int
) -> list[str]:
    def is_for(*senses: str) -> bool:
        return any(has(name, *senses) for name in (field.caption, field.field))

    slug, kind = words.lower().replace(" ", "."), field.type
    if field.tag == "textarea" or kind == "editor":
        return [random.choice(_PROSE).format(words)]
    if kind == "email" or "@" in like or (not like and is_for("synonyms.email")):
        return [f"{slug}@example.org"]
    if kind == "url" or like.startswith("http") or (not like and is_for("synonyms.url")):
        return [f"https://example.org/{slug}"]
    if kind == "time" or re.fullmatch(r"\d\d?:\d\d(:\d\d)?", like):
        return [f"{random.randint(9, 16):02}:{random.choice(['15', '30', '45'])}"]
    is_day = any(len(day) == 10 for day in days_in(like)) and len(like) < 32
    if (
        kind in ("date", "datetime-local", "month")
        or is_day
        or (kind == "text" and not like and is_for(*_DATES))
    ):
        return _days(field, random, position)
    if kind == "tel" or is_for("synonyms.phone"):
        return [
            *filter(None, [_lookalike(like, random)]),
            *others[:1],
            f"+1 202 555 01{random.randint(10, 99)}",
        ]
    if is_for("synonyms.postcode", "synonyms.city") and others:
        return [*others[:2]]
    if (
        kind == "number"
        or as_number(like)
        or (not like and is_for("synonyms.money", "synonyms.quantity"))
    ):
        return [_number(like, random), str(random.randint(2, 5))]
    if is_for("synonyms.username") or (like and re.fullmatch(r"[a-z_.-]+", like)):
        return [slug.replace(".", "")]
    return [f"{random.randint(2, 90)} {words} Road"] if is_for("synonyms.street") else []


def _days(field: Element, random: Random, position: int) -> list[str]:
    style = {"date": "%Y-%m-%d", "datetime-local": "%Y-%m-%dT09:00", "month": "%Y-%m"}.get(
        field.type
    )
    style = style or date_style(f"{field.hint} {field.label}", field.value, day_first=False)
    held = min(
        (date.fromisoformat(day) for day in days_in(field.value) if len(day) == 10), default=None
    )
    step = timedelta(days=random.randint(1, 3))
    days = (
        [held + step, held - step]
        if held
        else [first + step + timedelta(days=4 * position) for first in (_LATER, _EARLIER)]
    )
    return [day.strftime(style) for day in days]


def _number(like: str, random: Random) -> str:
    held = as_number(like)
    if held is None:
        return str(random.randint(2, 9))
    value = Decimal(held.value)
    return f"{value + random.randint(1, 3) * 10 ** max(0, value.adjusted() - 1):f}"


def _lookalike(example: str, random: Random) -> str:
    """A code such as `AB-1013` with other last digits."""
    if len(example) > 24 or len(re.findall(r"\d", example)) < 2 or re.search(r"[a-z]{4}", example):
        return ""
    changed = re.sub(
        r"\d{1,3}(?=\D*$)",
        lambda found: "".join(random.choices("6789", k=len(found[0]))),
        example,
        count=1,
    )
    return changed * (changed != example)


def _within(complaint: str, first: str, words: str) -> str:
    """A value inside the bound that a complaint states, as in "at most 50,000" or "at least 20
    characters".
    """
    bounds = [Decimal(each.value) for each in find_numbers(complaint)]
    if not bounds or days_in(first) or not has(complaint, "interface.bound"):
        return ""
    if as_number(first):
        return f"{sum(bounds[:2]) // len(bounds[:2]):f}"
    return (
        " ".join([words] * 40)[: min(int(bounds[0]), 500)]
        .strip()
        .ljust(min(int(bounds[0]), 500), "s")
    )
