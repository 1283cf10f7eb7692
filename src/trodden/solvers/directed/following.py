"""Turns directions into choices, one at a time, from the page alone. What it had to guess, it lists as doubts."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple

from trodden.checks.answers import labelled_values
from trodden.core.errors import StepError
from trodden.core.page import TOGGLE_ROLES, Element, Record, Snapshot
from trodden.language.choices import choose
from trodden.language.directions import (
    Direction,
    Word,
    Words,
    described,
    directions_of,
    entry_at,
    find,
    listed_items,
    said,
    split,
    table,
)
from trodden.language.sentence import Sentence
from trodden.language.tokens import squash
from trodden.language.tokens import words as spelling
from trodden.language.vocabulary import effects, has
from trodden.reward.placing import is_typed_in
from trodden.solvers.directed.grounding import Found, is_of_kind, meant, openers, records_meant, results, sender
from trodden.solvers.finding import next_page, search_boxes
from trodden.solvers.learning.choices import Choice

_MOST_LOOKS = 12  # tabs, sections or pages tried for one control
_FAR = "1000000"  # pixels: to the end


class Move(NamedTuple):
    choice: Choice
    directed: bool = True  # else it only looks for a control, and no write of its is the task's


Moves = Iterator[Move]


class Follower:
    def __init__(self, sentence: Sentence) -> None:
        self._sentence, self.directions = sentence, directions_of(sentence)
        self.doubts: list[str] = []
        self.done = 0  # directions that have been begun
        self._page = Snapshot(url="")
        self._record = self._clipboard = ""  # the record that "it" means, and what was copied
        self._field: Element | None = None  # the last one filled
        self._moves = self._all()

    def next(self, page: Snapshot) -> Move | None:
        """None when all is done. Raises `StepError` where the page does not offer what a direction names."""
        self._page = page
        move = next(self._moves, None)
        if move and (seen := move.choice.element):  # it may have been chosen some steps ago
            return move._replace(choice=move.choice._replace(element=page.element_by_ref.get(seen.ref, seen)))
        return move

    def _all(self) -> Moves:
        gestures = {
            "click": self._click, "open": self._click, "hover": self._click, "expand": self._expand, "type": self._type,
            "choose": self._choose, "untick": self._choose, "scroll": self._scroll, "copy": self._copy, "paste": self._paste,
            "submit": self._submit, "find": self._find, "search": self._search, "operate": self._operate, "look": self._look,
        }  # fmt: skip
        for direction in self.directions:
            self.done += 1
            yield from gestures[direction.gesture](direction)

    # Finding controls

    @property
    def _controls(self) -> list[Element]:
        """A hidden one counts where hovering shows it."""
        return [
            each for each in self._page.elements if not each.hidden or (each.role == "menuitem" or each.href.startswith("http"))
        ]

    @property
    def _fields(self) -> list[Element]:
        return [each for each in self._page.elements if is_typed_in(each) and not each.hidden]

    def _one(self, found: Found, words: Words) -> Element:
        wanted, controls = described(words), found.controls
        if not controls or wanted.ordinal > len(controls):
            raise StepError(f'The page has no "{said(words)}".')
        self._note_left(found.left)
        if not wanted.ordinal and len({(each.href or each.ref) for each in controls}) > 1:
            self.doubts.append(f'several controls fit "{said(words)}"')
        return controls[wanted.ordinal - (wanted.ordinal > 0)]

    def _note_left(self, left: str) -> None:
        self.doubts += [f'nothing accounts for "{left}"'] * bool(left)

    def _note_values(self, words: Words, *used: str) -> None:
        """Doubts any other value among these words, and any word such as "not" or "last"."""
        marked = self._sentence.tokens_in(words[0].start, words[-1].end) & self._sentence.hard if words else frozenset()
        left = {at for at in marked if not any(self._sentence.tokens[at].word in spelling(text) for text in used)}
        self._note_left(self._sentence.said(left))

    def _reveal(self, words: Words, record: Record | None) -> Generator[Move, None, Found]:
        """Opens tabs, sections and menus in turn until the control shows. A quoted name is looked for by its very spelling."""
        tried, quoted = set[str](), described(words).quoted
        while True:
            pool = [each for each in self._controls if record is None or each in self._page.controls_of(record)]
            found = meant(self._page, words, pool)
            exact = not quoted or any(quoted[0] in (each.name, each.label) or not each.name for each in found.controls)
            opener = next((each for each in openers(self._page, pool) if each.path not in tried), None)
            if (found.controls and exact) or opener is None or len(tried) == _MOST_LOOKS:
                return found
            tried.add(opener.path)
            yield Move(Choice("click", opener), directed=False)

    def _owner(self, words: Words) -> tuple[Words, list[Record], int]:
        """Splits off "for Acme" or "on all posts by Ada": the rest, those records, and how many of them (0 for all)."""
        for at in range(1, len(words)):
            if size := entry_at(words, at, "words", "owner")[1]:
                rest = words[at + size :]
                key = self._key(rest)
                if key and (records := records_meant(self._page, key)) and not self._is_a_name(words):
                    count = next((int(word.text) for word in rest[:1] if word.text.isdecimal() and word.text != key), 1)
                    self._note_values(rest, key, str(count), "all every each")
                    return words[:at], records, 0 if described(rest).every else count
        return words, records_meant(self._page, self._record) if self._record else [], 1

    def _is_a_name(self, words: Words) -> bool:
        """Whether all of them are one control's, as in "Pay by Card"."""
        found = meant(self._page, words, self._controls)
        return bool(found.controls) and not found.left and len(described(words).quoted) < 2

    def _key(self, words: Words) -> str:
        """The name among these words: a quote, a handle, or else a value with capitals or digits."""
        marked = [word.text for word in words if word.quoted or word.text.startswith("@")]
        inside = [each for each in self._sentence.literals if words and words[0].start <= each.start < words[-1].end]
        names = [self._sentence.text[each.start : each.end] for each in sorted(inside, key=lambda each: each.kind == "number")]
        return next(iter([*marked, *names]), "")

    # The gestures

    def _look(self, direction: Direction) -> Moves:
        """It says only where the next control is."""
        yield from ()

    def _find(self, direction: Direction) -> Moves:
        """Plain words around the record's name say what it is, or where."""
        key, parts = self._key(direction.words), listed_items(direction.words, "and", ",")
        self._record = key or self._record
        self._note_left(said([word for part in parts[bool(key) :] for word in described(part).plain]))
        self._note_values(direction.words, key)
        for _ in range(_MOST_LOOKS):
            shown = not self._record or records_meant(self._page, self._record) or self._record in self._page.text.split("\n")
            if shown:
                return
            if not (pager := next_page(self._page)):
                break
            yield Move(Choice("click", pager), directed=False)
        raise StepError(f"No record here is {self._record}.")

    def _click(self, direction: Direction) -> Moves:
        if (key := said(direction.words).lower()) in table("words")["key"] and direction.verb in ("press", "hit"):
            if not meant(self._page, direction.words, self._controls).controls:
                field = self._field and self._page.element_by_ref.get(self._field.ref)
                yield Move(Choice("press", field, key.title()))
                return
        if len(listed_items(direction.words, ">")) > 1:
            yield from self._path(direction.words)
            return
        if described(direction.words).kind == "result":
            yield from self._result(direction.words)
            return
        words, records, count = self._owner(direction.words)
        if count and len(records) > count:
            self.doubts.append("several records fit")
        for record in list[Record | None](records[: count or None]) or [None]:
            found = yield from self._reveal(words, record)
            if record and not found.controls and words is direction.words:  # the record was named earlier, for another step
                found = yield from self._reveal(words, None)
            control = self._one(found, words)
            self._note_left(
                "all" * (described(words).every and not described(words).quoted and "all" not in control.name.lower())
            )
            yield Move(Choice("hover" if direction.gesture == "hover" else "click", control))
            self._record = "" if self._page.destination(control) else self._record

    def _path(self, words: Words) -> Moves:
        """A menu's items, as in "File > Export > PDF". One that holds the next already is only hovered over."""
        parts, inside = listed_items(words, ">"), ""
        for part, following in zip(parts, [*parts[1:], ()], strict=True):
            pool = [each for each in self._page.elements if not each.is_field]
            near = meant(self._page, part, [each for each in pool if each.path.startswith(inside)])
            control = self._one(near if near.controls else meant(self._page, part, pool), part)
            inside = control.path.rpartition("/")[0]
            holds_next = (
                following and meant(self._page, following, [each for each in pool if each.path.startswith(inside)]).controls
            )
            yield Move(Choice("hover" if holds_next and control.role != "button" else "click", control))

    def _result(self, words: Words) -> Moves:
        place = described(words).ordinal
        self._note_left(said(described(words).plain) or "result" * (not place))
        for _ in range(_MOST_LOOKS):
            if place <= len(listed := results(self._page)) and listed:
                yield Move(Choice("click", listed[place - (place > 0)]))
                return
            if not (pager := next_page(self._page)):
                break
            place -= len(listed)
            yield Move(Choice("click", pager), directed=False)
        raise StepError(f'The page has no "{said(words)}".')

    def _expand(self, direction: Direction) -> Moves:
        found = meant(self._page, direction.words, self._controls).controls or openers(self._page, self._controls)
        yield from (Move(Choice("click", each), directed=False) for each in found[:1])

    def _submit(self, direction: Direction) -> Moves:
        self._note_left(said(described(direction.words).plain))
        if not (button := sender(self._page, self._field.form if self._field else None)):
            raise StepError("The page has no button that submits.")
        yield Move(Choice("click", button))

    def _scroll(self, direction: Direction) -> Moves:
        areas = [each for each in self._fields if is_of_kind(each, "area")] if described(direction.words).kind == "area" else []
        yield Move(Choice("scroll", next(iter(areas), None), "-" * bool(find(direction.words, "top")) + _FAR))

    def _search(self, direction: Direction) -> Moves:
        if not (boxes := [each for each in search_boxes(self._page) if not each.hidden]):
            yield from self._find(direction)
            return
        yield from self._fill(boxes[0], self._text(direction.words))
        yield Move(Choice("press", self._page.element_by_ref.get(boxes[0].ref), "Enter"))

    def _copy(self, direction: Direction) -> Moves:
        words = split(direction.words, "into")[1] or direction.words
        sources = [each for each in self._fields if each.value and each.type != "password"]
        self._clipboard = self._one(meant(self._page, words, sources), words).value
        yield from ()

    def _paste(self, direction: Direction) -> Moves:
        if not self._clipboard:
            raise StepError("Nothing was copied.")
        yield from self._put(self._clipboard, split(direction.words, "into")[1])

    def _type(self, direction: Direction) -> Moves:
        """'V in F', 'the F "V"' and 'F with V', any number of them."""
        words = direction.words
        if find(words, "starts"):
            yield from self._complete(words)
            return
        several = sum(word.quoted for word in words) > 1
        for part in listed_items(words, "and", ",") if several else [words]:
            before, after = _around(part)
            value, field = (after, before) if direction.verb.split()[0] in ("fill", "set") else (before, after)
            if looked_up := find(value, "value_of"):
                yield from self._put(self._stated(said(value[looked_up.stop :])), field)
            elif quote := next((word for word in value if word.quoted), None):
                label = tuple(word for word in value if word is not quote)
                names_field = described(label).plain and not (
                    described(field).plain or described(field).quoted or described(field).ordinal
                )
                yield from self._put(
                    self._text((quote,)), (*label, *(word for word in field if find((word,), "every"))) if names_field else field
                )
            elif not value or (entry_at(value, 0, "words", "filler")[1] and value[0].text.islower()):
                raise StepError(f'It is not clear what to type: put "{said(value)}" in quotes if those are the words.')
            else:
                yield from self._put(self._text(value), field)

    def _text(self, words: Words) -> str:
        return self._sentence.text[words[0].start : words[-1].end] if words else ""

    def _stated(self, label: str) -> str:
        """What the page gives for a label, also in a table of two columns."""
        pairs = [(each.label, each.value) for each in labelled_values(self._page, None)]
        pairs += [(each.cells[0].text, each.cells[1].text) for each in self._page.records if len(each.cells) == 2]
        if len(values := {value for name, value in pairs if squash(name) == squash(label)}) != 1:
            raise StepError(f'The page gives no single value for "{label}".')
        return values.pop()

    def _put(self, text: str, words: Words) -> Moves:
        """Where the words name no field: the one that was clicked, or else the first that is empty."""
        wanted, fields = (
            described(words),
            [each for each in self._page.elements if each.is_field and not each.hidden and not each.disabled],
        )
        fields = [each for each in fields if is_typed_in(each) or (each.options and choose(text, each.options))]
        found = meant(self._page, words, fields)
        if wanted.every:
            found = Found([each for each in fields if found.controls and each.type == found.controls[0].type], found.left)
        elif not found.controls and not wanted.quoted:
            found = Found(fields, said([word for word in wanted.plain if not any(each.type == word.text for each in fields)]))
        if not (wanted.ordinal or wanted.every):
            found = found._replace(controls=[each for each in found.controls if not each.value] or found.controls)
        for field in found.controls if wanted.every and found.controls else [self._one(found, words)]:
            yield from self._fill(field, text)

    def _fill(self, field: Element, text: str) -> Moves:
        literal = next((each for each in self._sentence.literals if self._sentence.text[each.start : each.end] == text), None)
        if literal and literal.kind == "date" and (field.type == "date" or field.readonly):
            month_first = literal.other and self._page.language in ("", "en", "en-US")
            self.doubts += [f"the date may be {literal.value} or {literal.other}"] * bool(literal.other)
            text = literal.other if month_first else literal.value
        elif literal and literal.kind in ("money", "number") and (literal.kind == "money" or field.type == "number"):
            text = literal.value
        self._field = field
        yield Move(Choice("type" if is_typed_in(field) else "select", field, text))

    def _complete(self, words: Words) -> Moves:
        """Types the beginning, and takes the first suggestion that fits."""
        start, end = (next((word.text for word in split(words, key)[1] if word.quoted), "") for key in ("starts", "ends"))
        shown = {each.ref for each in self._controls}
        yield from self._put(start, ())
        field = self._field and self._page.element_by_ref.get(self._field.ref)
        offered = [each for each in self._controls if each.ref not in shown]
        if not offered and field:
            yield Move(Choice("press", field, "ArrowDown"), directed=False)
            offered = [each for each in self._controls if each.ref not in shown]
        fitting = [
            each
            for each in offered
            if each.name.casefold().startswith(start.casefold()) and each.name.casefold().endswith(end.casefold())
        ]
        chosen = self._one(Found(fitting), words)
        yield Move(Choice("select", field, chosen.name) if chosen.role == "option" else Choice("click", chosen))
        if self.done == len(self.directions):  # to enter something is to send it
            yield from self._submit(Direction("submit", "", (), 0))

    def _choose(self, direction: Direction) -> Moves:
        words = direction.words
        if len(listed_items(words, ">")) > 1:
            yield from self._path(words)
            return
        cuts = [at for at in range(len(words), 0, -1) if at == len(words) or entry_at(words, at, "words", "into")[1]]
        for cut in cuts:  # an option's own name may have "in" or "and" in it
            for items in ([words[:cut]], listed_items(words[:cut], ","), listed_items(words[:cut], ",", "and")):
                if all(self._options(item, words[cut:], direction) for item in items):
                    for item in items:
                        yield from self._pick(self._options(item, words[cut:], direction), item)
                    return
        if said(words) in table("words")["nothing"]:
            return
        value, field = _around(words)
        if len(value) == 1 and value[0].text.lstrip("-")[:1].isdigit() and self._fields:
            yield from self._put(value[0].text, field)
        else:
            yield from self._click(direction)

    def _options(self, item: Words, where: Words, direction: Direction) -> list[Choice]:
        """The boxes and options with just this name, in the field that `where` names, if it names one."""
        state, fields = "off" if direction.gesture == "untick" else "on", [each for each in self._controls if each.is_field]
        fields = (described(where).plain and meant(self._page, where, fields).controls) or fields
        found = [(each.label or each.name, Choice("check", each, state)) for each in fields if each.role in TOGGLE_ROLES]
        found += [
            (option.label, Choice("select", each, option.label)) for each in fields for option in each.options if state == "on"
        ]
        for text in (self._text(item), said(described(item).plain) or "".join(described(item).quoted[:1])):
            alike = [choice for label, choice in found if label == text] or [
                choice for label, choice in found if squash(label) == squash(text)
            ]
            if squash(text) and alike:
                return alike
        if described(item).kind in ("checkbox", "radio") and (boxes := meant(self._page, item, fields)).controls:
            box = self._one(boxes, item)
            return [Choice("check", box, state) if box.role in TOGGLE_ROLES else Choice("click", box)]
        return []

    def _pick(self, choices: Sequence[Choice], item: Words) -> Moves:
        self.doubts += [f'several controls fit "{said(item)}"'] * (len(choices) > 1)
        self._field = choices[0].element
        yield Move(choices[0])

    def _operate(self, direction: Direction) -> Moves:
        """Presses the record's control for the verb, opening the record if it must. A value goes into the form that shows."""
        words = direction.words
        text = next((word for word in words if word.quoted), None)
        names = [
            each
            for each in self._sentence.literals
            if each.kind == "name" and words and words[0].start <= each.start < words[-1].end
        ]
        after_to = [
            each
            for each in names
            if self._sentence.text[: each.start].endswith(" to ") and not self._sentence.text[each.end :].startswith(("'s", "’s"))
        ]
        recipient = after_to[-1] if after_to and not text else None
        self._record = next((each.value for each in reversed(names) if each is not recipient), self._record)
        record = next(iter(records_meant(self._page, self._record)), None) if self._record else None
        if record is None or len(records_meant(self._page, self._record)) > 1:
            self.doubts.append(f"no single record is named to {direction.verb}")
        verb, value = _operation(direction), text.text if text else recipient.value if recipient else ""
        self._note_values(words, self._record, value)
        control = _doing(verb, self._page.controls_of(record) if record else self._controls)
        if (
            control is None
            and record
            and (own := [each for each in self._page.controls_of(record) if each.name and not each.hidden])
        ):
            yield Move(Choice("click", own[0]), directed=False)
            control = _doing(verb, self._controls)
        if control is None:
            raise StepError(f"The page has no control to {direction.verb}.")
        shown = {each.ref for each in self._fields}
        yield Move(Choice("click", control))
        if value:
            fresh = [
                each
                for each in self._fields
                if each.ref not in shown and not each.value and (each.tag == "textarea") == bool(text)
            ]
            yield from self._fill(self._one(Found(fresh), words), value)
            if self.done == len(self.directions):
                yield from self._submit(direction._replace(words=()))


def _around(words: Words) -> tuple[Words, Words]:
    """Before and after the word that leads to the field; a quote comes before it."""
    first = next((at for at, word in enumerate(words) if word.quoted), 0)
    cut = next(
        (at for at in (*range(first + 1, len(words)), *range(1, first)) if entry_at(words, at, "words", "into")[1]), len(words)
    )
    return words[:cut], words[cut + 1 :]


def _operation(direction: Direction) -> str:
    """In "mark it as important", the verb is the last word."""
    key = entry_at([Word(part, 0, 0) for part in direction.verb.split()], 0, "operations")[0]
    if key != "mark":
        return key or direction.verb
    states = (entry_at(direction.words, at, "operations")[0] for at in range(len(direction.words)))
    return next(filter(None, states), said(direction.words[-1:]))


def _doing(verb: str, controls: Sequence[Element]) -> Element | None:
    def does(control: Element) -> bool:
        says = control.name or control.hint
        return squash(says) == squash(verb) or (
            len(says.split()) < 3 and bool(effects(says) & effects(verb)) and not has(says, "grammar.everything")
        )

    return next((each for each in controls if not each.is_field and not each.hidden and does(each)), None)
