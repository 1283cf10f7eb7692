"""Days, months, quarters and years in their ordinary spellings, and the spelling that a field
wants.
"""

from __future__ import annotations

import calendar
import re
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from functools import cache, lru_cache
from typing import Any, NamedTuple

from trodden.solvers.search.language.vocabulary import entries, languages

ISO = "%Y-%m-%d"
_MONTH_DAYS, _YEAR_DAYS = 30, 365  # how the vocabularies name these units
_YEAR = r"(?P<year>(?:19|20|21)\d\d)"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|er)?"


class When(NamedTuple):
    start: int
    end: int
    value: str  # 2026-03-09, 2026-03, 2026-Q1 or 2026
    other: str = ""  # the second way to read 03/04/2026

    @property
    def is_day(self) -> bool:
        return len(self.value) == 10


@cache
def _names(table: str) -> dict[str, int]:
    lists = (language.get("dates", {}).get(table, ()) for language in languages())
    return {
        name: number
        for listed in lists
        for number, names in enumerate(listed, 1)
        for name in entries(names)
    }


@cache
def _table(name: str, part: str = "dates") -> dict[str, Any]:
    return {
        word: value
        for language in languages()
        for word, value in language.get(part, {}).get(name, {}).items()
    }


def _listed(name: str) -> list[str]:
    return [
        entry
        for language in languages()
        for entry in entries(language.get("dates", {}).get(name, ""))
    ]


@cache
def _patterns() -> tuple[re.Pattern[str], ...]:
    def any_of(group: str, names: Iterable[str]) -> str:
        return f"(?P<{group}>{'|'.join(sorted(names, key=len, reverse=True))})"

    month, quarter = (
        any_of("name", _names("months")) + r"(?:\.(?= ?\d))?",
        any_of("quarter", _names("quarters")),
    )
    cues = _listed("year_cues")
    span = (
        any_of("count", [r"\d{1,3}", *_table("words", "numbers"), *_listed("ones")])
        + " "
        + any_of("unit", _table("units"))
    )
    forms = (
        *(form.format(span) for form in _listed("ahead")),
        *(f"(?P<ago>{form.format(span)})" for form in _listed("ago")),
        any_of("period", _table("periods")),
        rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        rf"(?:{_YEAR}年)?(?P<month>\d\d?)月(?:(?P<day>\d\d?)[日号]?)?",
        (
            r"(?P<first>\d\d?)(?:/(?P<second>\d\d?)/(?P<year>\d{4}|\d\d)"
            r"|[-.](?P<middle>\d\d?)[-.](?P<long>\d{4}))"
        ),
        rf"{month} {_DAY}(?:,? {_YEAR})?",
        rf"{_DAY}(?: of | de |\.? |-){month}(?:(?:,? | de |-){_YEAR})?",
        rf"{month},? (?:of |de )?{_YEAR}",
        rf"{quarter} (?:of )?{_YEAR}",
        rf"{_YEAR}[-年 ]?{quarter}",
        rf"{_YEAR}-(?P<month>\d\d)",
        rf"{_YEAR}年|year {_YEAR.replace('year', 'long')}",
        rf"(?:{'|'.join(f'(?<={cue} )' for cue in cues)}|^){_YEAR}(?![-.,]\d)",
        "(?<![以然之最今此])"
        + any_of("relative", _table("relative")),  # 以后天禾 has 以后, and not 后天
        (
            r"(?:next |this "
            rf"|{any_of('past', _listed('past'))} )?{any_of('weekday', _names('weekdays'))}"
        ),
    )
    return tuple(
        re.compile(rf"(?<![A-Za-z\d$€£#.])(?<![A-Za-z]-){form}(?![A-SU-Za-z\d])", re.IGNORECASE)
        for form in forms
    )


def find_dates(text: str, today: date) -> list[When]:
    """A date with no year takes that of the next date, or else the one before, or else today's."""
    found: list[re.Match[str]] = []
    for pattern in _patterns():
        found += [
            new
            for new in pattern.finditer(text)
            if all(new.end() <= old.start() or old.end() <= new.start() for old in found)
        ]
    found = [match for match in found if not _is_surname(match)]
    found.sort(key=lambda match: match.start())
    years = [match.groupdict().get("year") or match.groupdict().get("long") for match in found]
    dates = []
    for at, match in enumerate(found):
        year = int(next(filter(None, [*years[at:], *reversed(years[:at])]), today.year))
        if values := list(
            dict.fromkeys(_readings(match.groupdict(), year + 2000 * (year < 100), today))
        ):
            dates.append(When(*match.span(), *values))
    return dates


def _is_surname(match: re.Match[str]) -> bool:
    """The "Ayer" of "Tom Ayer"."""
    before = match.string[: match.start()].split()
    return (
        bool(match.groupdict().get("relative"))
        and match[0].istitle()
        and len(before) > 1
        and before[-1].istitle()
    )


def _readings(parts: dict[str, str | None], year: int, today: date) -> Iterator[str]:
    said = {name: part.casefold() for name, part in parts.items() if part}
    if "relative" in said:
        yield str(today + timedelta(_table("relative")[said["relative"]]))
    elif "unit" in said:
        count = (
            int(said["count"])
            if said["count"].isdecimal()
            else _table("words", "numbers").get(said["count"], 1)
        )
        yield str(_moved(today, _table("units")[said["unit"]], -count if "ago" in said else count))
    elif "period" in said:
        unit, count = _table("periods")[said["period"]]
        yield str(_moved(today, unit, count))[: 4 if unit == _YEAR_DAYS else 7]
    elif "weekday" in said:
        ahead = (_names("weekdays")[said["weekday"]] - today.isoweekday() - 1) % 7 + 1
        yield str(today + timedelta(ahead % 7 - 7 if "past" in said else ahead))
    elif "quarter" in said:
        yield f"{year}-Q{_names('quarters')[said['quarter']]}"
    elif "first" in said:
        first, second = int(said["first"]), int(said.get("second") or said["middle"])
        yield from _day(year, second, first)
        # with points or hyphens, the day comes first wherever it can
        if "second" in said or second > 12:
            yield from _day(year, first, second)
    elif "name" not in said and "month" not in said:
        yield str(year)
    else:
        month = _names("months")[said["name"]] if "name" in said else int(said["month"])
        if "day" in said:
            yield from _day(year, month, int(said["day"]))
        elif 1 <= month <= 12:
            yield f"{year}-{month:02}"


def _moved(day: date, unit: int, count: int) -> date:
    """Months and years go by the calendar."""
    if unit not in (_MONTH_DAYS, _YEAR_DAYS):
        return day + timedelta(unit * count)
    year, month = divmod(
        12 * day.year + day.month - 1 + count * (12 if unit == _YEAR_DAYS else 1), 12
    )
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def _day(year: int, month: int, day: int) -> Iterator[str]:
    try:
        yield str(date(year, month, day))
    except ValueError:
        return


@lru_cache(maxsize=20_000)
def days_in(text: str) -> frozenset[str]:
    """Every day, month or year that a page's text may be naming."""
    if not re.search(r"\d{4}|\d/\d", text):
        return frozenset()
    return frozenset(
        value
        for when in find_dates(text, date.today())
        for value in (when.value, when.other)
        if value
    )


def falls_in(day: str, period: str) -> bool:
    if "Q" in period and day[5:7].isdigit():
        return period == f"{day[:4]}-Q{(int(day[5:7]) + 2) // 3}"
    return day.startswith(period)


def date_style(hint: str, example: str, day_first: bool) -> str:
    """The `strftime` format of a field, from a hint such as `DD/MM/YYYY` or else from the value
    that it holds.
    """
    clock = (
        found[0]
        if (found := re.search(r"[ T]\d\d?:\d\d(:\d\d)?( ?[AP]M)?$", example, re.IGNORECASE))
        else ""
    )
    if found := re.search(
        r"\b(y{2,4}|m{1,4}|d{1,2})([-/. ]+)(m{1,4}|d{1,2})([-/., ]+)(y{2,4}|d{1,2})\b",
        hint,
        re.IGNORECASE,
    ):
        codes = {
            "yyyy": "%Y",
            "yy": "%y",
            "mmmm": "%B",
            "mmm": "%b",
            "mm": "%m",
            "m": "%m",
            "dd": "%d",
            "d": "%d",
        }
        return "".join(codes.get(part.casefold(), part) for part in found.groups()) + clock
    if found := re.match(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)\b", example):
        day_first = int(found[1]) > 12 or (int(found[3]) <= 12 and (day_first or found[2] != "/"))
        return (
            found[2].join(
                (
                    *(("%d", "%m") if day_first else ("%m", "%d")),
                    "%Y" if len(found[4]) == 4 else "%y",
                )
            )
            + clock
        )
    if found := re.match(r"\d{4}([/.])\d", example):
        return ISO.replace("-", found[1]) + clock
    return ISO + clock
