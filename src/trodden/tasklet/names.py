"""Whether a text on a page is the name that a program was given."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from enum import IntEnum
from functools import lru_cache

from trodden.tasklet.errors import Ambiguous, NotFound
from trodden.tasklet.values import dates_in, is_figure, parse_number

_SEPARATORS = re.compile(r"\n| [-–—|·/>] |, (?=#\d)|[:：](?!\d\d)|[()\[\]“”\"›»]|\B'|'\B")
_OTHER_VERSION = re.compile(r"[(\[](old|copy|archived?|draft|test|former)\b", re.IGNORECASE)
_SMALL_WORDS = re.compile(
    "a|an|the|of|on|in|at|to|for|from|with|by|and|or|up|off|out|is|are|was|be|being|been|it|its"
    "|my|our|that|about|when|s"
)


class Fit(IntEnum):
    NONE = 0
    DESCRIBED = 1  # the text has every word of a description
    PART = 2  # punctuation sets the name apart in the text, as in "Milestone: 2.1"
    SPELLING = 3  # they differ in spacing, punctuation, accents or a count in brackets
    CASE = 4
    EXACT = 5


def one_line(text: str) -> str:
    """With single spaces, and without the private characters of icon fonts."""
    return " ".join(re.sub("[\ue000-\uf8ff\u200b]", " ", text).split())


def spelling(text: str) -> str:
    """Letters, digits and plus signs alone. The parts of a number stay apart."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return "".join(re.findall(r"[^\W_]|\+|(?<=\d)[.,](?=\d)", plain))


def fit_of(wanted: object, text: str, loose: bool = False) -> Fit:
    """A part of a name never fits: "Birch Legal" is not "Birch Legal Services"."""
    name, text = one_line(str(wanted)), one_line(text)
    if not text:
        return Fit.NONE
    if name.casefold() == text.casefold():
        return Fit.EXACT if name == text else Fit.CASE
    if spelling(name) and spelling(name) == spelling(re.sub(r" ?\(\d+\)$", "", text)):
        return Fit.SPELLING
    if _is_same_value(wanted, text):
        return Fit.SPELLING
    return _loose_fit(name, text) if loose and len(text) < 300 else Fit.NONE


def _is_same_value(wanted: object, text: str) -> bool:
    """An amount in another spelling, or a day that falls in the wanted day or month."""
    name = str(wanted)
    if re.fullmatch(r"\d{4}-\d\d(-\d\d)?", name) and len(text) < 40:
        return any(str(day).startswith(name) for days in dates_in(text) for day in days)
    is_amount = isinstance(wanted, Decimal) or re.fullmatch(r"\W?[\d,]+\.\d\d|[$€£][\d,]+", name)
    return bool(is_amount) and is_figure(text) and parse_number(text) == parse_number(name)


def _loose_fit(name: str, text: str) -> Fit:
    if _OTHER_VERSION.search(text):
        return Fit.NONE
    parts = [text, *_SEPARATORS.split(text), *re.findall(r"^[^\W\d]+ #?(\d[\d.]*)$", text)]
    if re.fullmatch(r"[\w.-]+(/[\w.-]+)+", text):
        parts += text.split("/")
    wanted = stems_of(name)
    if any(spelling(part) == spelling(name) != "" for part in parts):
        return Fit.PART
    if wanted and any(stems_of(part) == wanted for part in parts):
        return Fit.PART
    proper = spelling(" ".join(word for word in name.split() if not word.islower()))
    if proper and proper in map(spelling, parts[1:]) and set(wanted) <= set(stems_of(text)):
        return Fit.PART  # "Birthday list" in "Add to 'Birthday' list"
    is_title = content_words(name)[0].istitle() and len(wanted) < 4 if wanted else True
    is_description = (
        not is_title and len(wanted) > 1 and any(word[0].islower() for word in content_words(name))
    )
    names = " ".join(word for word in name.split()[1:] if not word.islower())
    if not is_description or not set(stems_of(names)) <= set(stems_of(text)):
        return Fit.NONE  # a description may miss a word, but not a name or a number
    return Fit.DESCRIBED if _describes(wanted, stems_of(text)) else Fit.NONE


def _describes(wanted: Sequence[str], title: Sequence[str]) -> bool:
    """One may have more words than the other. If each has its own, they are two things."""
    if set(wanted) <= set(title):
        return True
    return set(title) <= set(wanted) and len(set(title)) >= max(3, 0.7 * len(set(wanted)))


def content_words(text: str) -> list[str]:
    words = re.findall(r"\d+(?:[.,]\d+)*|[^\W\d_]+", text)
    return [word for word in words if not _SMALL_WORDS.fullmatch(word.casefold())]


@lru_cache(maxsize=20_000)
def stems_of(text: str) -> tuple[str, ...]:
    import snowballstemmer

    words = [spelling(word) for word in content_words(text)]
    return tuple(snowballstemmer.stemmer("english").stemWords(words))


def search_words(description: str, stems: bool = True) -> str:
    """What to search for, when the record may have a description's words in other forms."""
    kept = []
    for word, stem in zip(content_words(description), stems_of(description), strict=True):
        kept.append(stem if stems and word.islower() and word.startswith(stem) else word)
    return " ".join(kept) or description


def near_matches(wanted: object, names: Iterable[str]) -> str:
    """A sentence that offers the nearest names, or nothing."""
    name = str(wanted).casefold()
    known = {one_line(text).casefold(): one_line(text) for text in names if 0 < len(text) < 120}
    near = [text for text in known if name in text] + difflib.get_close_matches(name, known)
    others = [text for text in dict.fromkeys(near) if text != name]
    listed = ", ".join(repr(known[text]) for text in others[:5])
    nearest = f" The nearest are {listed}." if listed else ""
    return f" The page has that text, but in another role.{nearest}" if name in known else nearest


def option_index(wanted: object, labels: Sequence[str]) -> int:
    """The place of the one option with this name."""
    fits = [_option_fit(wanted, label) for label in labels]
    best = max(fits, default=Fit.NONE)
    if best is Fit.NONE:
        raise NotFound(f'There is no option "{wanted}".{near_matches(wanted, labels)}')
    tied = [one_line(label) for label, fit in zip(labels, fits, strict=True) if fit is best]
    if len(tied) > 1:
        raise Ambiguous(f'Several options fit "{wanted}": {", ".join(map(repr, tied[:5]))}.')
    return fits.index(best)


def _option_fit(wanted: object, label: str) -> Fit:
    """An option may count ("4 stars"), or give a handle beside a person's name."""
    if fit := fit_of(wanted, label, loose=True):
        return fit
    name, words = str(wanted), label.split()
    if name.isdecimal():
        return Fit.PART if len(words) == 2 and words[0] == name else Fit.NONE
    capitalised = " ".join(word for word in words if not word.islower())
    if name.istitle() and " " in name and capitalised == name:
        return Fit.PART
    is_described = name.islower() and set(stems_of(label)) >= set(stems_of(name)) > set()
    return Fit.DESCRIBED if is_described and not label.istitle() else Fit.NONE
