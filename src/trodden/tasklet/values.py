"""Numbers and dates, as pages and people write them."""

import re
from datetime import date
from decimal import Decimal
from functools import cache

from trodden.tasklet.errors import Ambiguous

_DIGITS = re.compile(
    r"\d{1,3}(?:[,'\u202f\u00a0 ]\d{3})+(?!\d)(?:[.,]\d+)?"
    r"|\d{1,3}(?:\.\d{3})+,\d+"
    r"|\d{1,3}(?:\.\d{3}){2,}"
    r"|\d+(?:[.,]\d+)?"
)
_MONTH = r"(?P<name>[^\W\d]{3,10})\.?"
_DATE_FORMS = (
    r"(?P<year>\d{4}) ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?(?P<day>\d\d?)",
    rf"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?[ -](?:of |de )?{_MONTH},?[ -](?:de )?(?P<year>\d{{4}})",
    rf"{_MONTH} (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{{4}})",
    r"(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark)(?P<year>\d{4}|\d\d)",
)
_MONTH_LOCALES = ("en", "de", "fr", "es")


def parse_number(text: str, locale: str | None = None) -> Decimal:
    """The one number in a text such as "$1,250.50" or "12,5 kg".

    Without a locale, a comma is a decimal mark unless exactly three digits follow it.
    """
    found = list(_DIGITS.finditer(text))
    if len(found) != 1:
        raise ValueError(f"{text!r} holds {len(found)} numbers, and one was expected.")
    digits = re.sub(r"['\u202f\u00a0 ]", "", found[0][0])
    if locale:
        from babel.numbers import parse_decimal

        size = parse_decimal(digits, locale=locale.replace("-", "_"))
    else:
        size = Decimal(_with_decimal_point(digits))
    is_negative = re.search(r"(?<!\w)[-−][^\w\s]?$", text[: found[0].start()])
    return -size if is_negative else size


def numbers_in(text: str) -> list[Decimal]:
    return [parse_number(digits) for digits in _DIGITS.findall(text)]


def is_figure(text: str) -> bool:
    """Whether the text is a number, with at most a sign, a currency or a short unit."""
    rest = _DIGITS.sub("", text, count=1)
    return rest != text and re.fullmatch(r"\W*(?:[^\W\d]{1,3}\W*)?", rest) is not None


def _with_decimal_point(digits: str) -> str:
    has_decimal_comma = re.search(r",(\d{1,2}|\d{4,})$|\..*,|^0,", digits)
    if has_decimal_comma or digits.count(".") > 1:
        return re.sub(r",(?=.*,)", "", digits.replace(".", "")).replace(",", ".")
    return digits.replace(",", "")


def parse_date(text: str, locale: str | None = None) -> date:
    """The one date in a text. One such as 03/04/2026 needs a locale."""
    found = dates_in(text, locale)
    if len(found) != 1:
        raise ValueError(f"{text!r} holds {len(found)} dates, and one was expected.")
    if len(found[0]) > 1:
        raise Ambiguous(f"The date {text} may be {' or '.join(map(str, found[0]))}.")
    return found[0][0]


def dates_in(text: str, locale: str | None = None) -> list[list[date]]:
    """For each date in the text, the days that it may mean."""
    found = []
    for form in _DATE_FORMS:
        for match in re.finditer(rf"(?<!\d){form}(?!\d)", text):
            if days := _days_meant(match.groupdict(), locale):
                found.append(days)
    return found


def _days_meant(parts: dict[str, str], locale: str | None) -> list[date]:
    year = int(parts["year"]) + (2000 if len(parts["year"]) == 2 else 0)
    if "name" in parts:
        readings = {(_month_number(parts["name"], locale), int(parts["day"]))}
    elif "month" in parts:
        readings = {(int(parts["month"]), int(parts["day"]))}
    else:
        first, second = int(parts["first"]), int(parts["second"])
        readings = {(first, second), (second, first)}
        if locale:
            readings = {(second, first) if _writes_day_first(locale) else (first, second)}
    days = []
    for month, day in sorted(readings):
        try:
            days.append(date(year, month, day))
        except ValueError:
            continue
    return days


def _writes_day_first(locale: str) -> bool:
    from babel.dates import get_date_format

    pattern = get_date_format("short", locale=locale.replace("-", "_")).pattern
    return pattern.index("d") < pattern.index("M")


def _month_number(name: str, locale: str | None) -> int:
    """0 for a word that is no month."""
    for language in (locale,) if locale else _MONTH_LOCALES:
        for number, month in _month_names(language).items():
            if month.casefold().startswith(name.casefold()):
                return number
    return 0


@cache
def _month_names(locale: str) -> dict[int, str]:
    from babel.dates import get_month_names

    return dict(get_month_names("wide", locale=locale.replace("-", "_")))


def is_same_value(shown: str, value: object) -> bool:
    """Text is compared exactly; numbers and dates by meaning."""
    text = str(value)
    if shown.split() == text.split():
        return True
    if isinstance(value, date):
        return any(value in days for days in dates_in(shown))
    is_number = isinstance(value, Decimal | int) or re.fullmatch(r"-?(0|[1-9]\d*)([.,]\d+)?", text)
    return bool(is_number) and is_figure(shown) and parse_number(shown) == parse_number(text)
