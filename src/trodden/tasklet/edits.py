"""Works out a field's new text from its old one."""

import re
from datetime import timedelta
from decimal import ROUND_HALF_UP, Decimal

from trodden.tasklet.errors import NotFound
from trodden.tasklet.names import fit_of
from trodden.tasklet.values import dates_in, is_figure, parse_date, parse_number

_AMOUNT = re.compile(r"(?<![\w.:/-])(-?)(\d[\d,]*\.\d\d)(?![\w.])")
_DATE_STYLES = ("%Y-%m-%d", "%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%Y/%m/%d", "%B %d, %Y", "%d %B %Y")


def items_in(text: str) -> list[str]:
    """Of a list with commas or line breaks."""
    return [item.strip() for item in re.split(r"[,\n]", text) if item.strip()]


def with_item(text: str, item: object) -> str:
    separator = "\n" if "\n" in text else ", " if ", " in text else ","
    return f"{text.rstrip()}{separator}{item}" if text.strip() else str(item)


def without_item(text: str, item: object) -> str:
    kept = [other for other in items_in(text) if not fit_of(item, other)]
    if len(kept) == len(items_in(text)):
        raise NotFound(f'The field does not list "{item}".')
    return ("\n" if "\n" in text else ", " if ", " in text else ",").join(kept)


def labelled_part(text: str, label: str) -> re.Match[str] | None:
    """The value after `label:` on a line of the text, if there is just one."""
    line = rf"(?im)^[\W_]*{re.escape(label)}[*_ ]*[:=：|][*_]*[ \t]*([^\n|]*?)[ \t|]*$"
    found = list(re.finditer(line, text))
    return found[0] if len(found) == 1 else None


def with_line(text: str, label: str, value: object) -> str:
    """With another value on a line such as `* Owner: Ada`."""
    if not (part := labelled_part(text, label)):
        raise ValueError(f'The text has no single line for "{label}".')
    return f"{text[: part.start(1)]}{value}{text[part.end(1) :]}"


def amounts(text: str) -> set[str]:
    return {found[2] for found in _AMOUNT.finditer(text)}


def with_amount(text: str, amount: object) -> str:
    """With another amount, wherever the text's one amount stands with either sign."""
    if len(amounts(text)) != 1:
        raise ValueError("The text has no single amount to change.")
    number = parse_number(str(amount))
    new = f"{number:.2f}" if number == round(number, 2) else f"{number:f}"
    return _AMOUNT.sub(lambda found: found[1] + new, text)


def shifted(text: str, difference: object, sign: int = 1) -> str:
    """A number or date moved by "5", "10%", "3 days" or "2 weeks".

    A percentage is rounded to the number's own decimals, or to two if it has none and needs some.
    """
    step, unit = parse_number(str(difference)), re.sub(r"^.*\d ?", "", str(difference))
    if unit in ("days", "weeks") and dates_in(text):
        day = parse_date(text)
        moved = day + timedelta(days=sign * int(step) * (7 if unit == "weeks" else 1))
        for style in _DATE_STYLES:
            if day.strftime(style) == text:
                return moved.strftime(style)
    if unit not in ("", "%") or not is_figure(text):
        raise ValueError(f"The field holds {text!r}, which cannot be moved by {difference}.")
    old = parse_number(text)
    if unit == "%":
        step *= old / 100
        keeps_decimals = step == step.quantize(old) or "." in str(old)
        step = step.quantize(old if keeps_decimals else Decimal("0.01"), ROUND_HALF_UP)
    new = f"{old + sign * step:f}"
    return new.replace(".", ",") if re.search(r",\d\d?$", text) else new
