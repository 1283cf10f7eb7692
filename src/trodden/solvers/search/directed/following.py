"""Turns directions into choices, one at a time, from the page alone.

What it had to guess, it lists as doubts.
"""

from __future__ import annotations

from collections.abc import Sequence

from trodden.core.errors import StepError
from trodden.core.page import TOGGLE_ROLES, Element, Record, Snapshot
from trodden.solvers.search.directed.entering import Typist, around
from trodden.solvers.search.directed.grounding import (
    Found,
    is_of_kind,
    meant,
    openers,
    records_meant,
    results,
    sender,
)
from trodden.solvers.search.directed.looking import MOST_LOOKS, Move, Moves
from trodden.solvers.search.finding import next_page, search_boxes
from trodden.solvers.search.language.directions import (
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
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.language.vocabulary import effects, has
from trodden.solvers.search.learning.choices import Choice
from trodden.text.tokens import squash

_FAR = "1000000"  # pixels: to the end


class Follower(Typist):
    def __init__(self, sentence: Sentence) -> None:
        super().__init__(sentence)
        self.directions = directions_of(sentence)
        self.done = 0  # directions that have been begun
        self._moves = self._all()

    def next(self, page: Snapshot) -> Move | None:
        """None when all is done.

        Raises `StepError` where the page does not offer what a direction names.
        """
        self._page = page
        move = next(self._moves, None)
        if move and (seen := move.choice.element):  # it may have been chosen some steps ago
            return move._replace(
                choice=move.choice._replace(element=page.element_by_ref.get(seen.ref, seen))
            )
        return move

    def _all(self) -> Moves:
        gestures = {
            "click": self._click, "open": self._click, "hover": self._click, "expand": self._expand,
            "type": self._enter, "choose": self._choose, "untick": self._choose,
            "scroll": self._scroll, "copy": self._copy, "paste": self._paste,
            "submit": self._submit, "find": self._find, "search": self._search,
            "operate": self._operate, "look": self._look,
        }  # fmt: skip
        for direction in self.directions:
            self.done += 1
            yield from gestures[direction.gesture](direction)

    def _look(self, direction: Direction) -> Moves:
        """It says only where the next control is."""
        yield from ()

    def _find(self, direction: Direction) -> Moves:
        """Plain words around the record's name say what it is, or where."""
        key, parts = self._key(direction.words), listed_items(direction.words, "and", ",")
        self._record = key or self._record
        self._note_left(
            said([word for part in parts[bool(key) :] for word in described(part).plain])
        )
        self._note_values(direction.words, key)
        for _ in range(MOST_LOOKS):
            shown = (
                not self._record
                or records_meant(self._page, self._record)
                or self._record in self._page.text.split("\n")
            )
            if shown:
                return
            if not (pager := next_page(self._page)):
                break
            yield Move(Choice("click", pager), directed=False)
        raise StepError(f"No record here is {self._record}.")

    def _click(self, direction: Direction) -> Moves:
        if (key := said(direction.words).lower()) in table("words")["key"] and direction.verb in (
            "press",
            "hit",
        ):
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
            # the record was named earlier, for another step
            if record and not found.controls and words is direction.words:
                found = yield from self._reveal(words, None)
            control = self._one(found, words)
            self._note_left(
                "all"
                * (
                    described(words).every
                    and not described(words).quoted
                    and "all" not in control.name.lower()
                )
            )
            yield Move(Choice("hover" if direction.gesture == "hover" else "click", control))
            self._record = "" if self._page.destination(control) else self._record

    def _path(self, words: Words) -> Moves:
        """A menu's items, as in "File > Export > PDF".

        One that holds the next already is only hovered over.
        """
        parts, inside = listed_items(words, ">"), ""
        for part, following in zip(parts, [*parts[1:], ()], strict=True):
            pool = [each for each in self._page.elements if not each.is_field]
            near = meant(self._page, part, [each for each in pool if each.path.startswith(inside)])
            control = self._one(near if near.controls else meant(self._page, part, pool), part)
            inside = control.path.rpartition("/")[0]
            holds_next = (
                following
                and meant(
                    self._page, following, [each for each in pool if each.path.startswith(inside)]
                ).controls
            )
            yield Move(
                Choice("hover" if holds_next and control.role != "button" else "click", control)
            )

    def _result(self, words: Words) -> Moves:
        place = described(words).ordinal
        self._note_left(said(described(words).plain) or "result" * (not place))
        for _ in range(MOST_LOOKS):
            if place <= len(listed := results(self._page)) and listed:
                yield Move(Choice("click", listed[place - (place > 0)]))
                return
            if not (pager := next_page(self._page)):
                break
            place -= len(listed)
            yield Move(Choice("click", pager), directed=False)
        raise StepError(f'The page has no "{said(words)}".')

    def _expand(self, direction: Direction) -> Moves:
        found = meant(self._page, direction.words, self._controls).controls or openers(
            self._page, self._controls
        )
        yield from (Move(Choice("click", each), directed=False) for each in found[:1])

    def _submit(self, direction: Direction) -> Moves:
        self._note_left(said(described(direction.words).plain))
        if not (button := sender(self._page, self._field.form if self._field else None)):
            raise StepError("The page has no button that submits.")
        yield Move(Choice("click", button))

    def _scroll(self, direction: Direction) -> Moves:
        areas = (
            [each for each in self._fields if is_of_kind(each, "area")]
            if described(direction.words).kind == "area"
            else []
        )
        yield Move(
            Choice(
                "scroll", next(iter(areas), None), "-" * bool(find(direction.words, "top")) + _FAR
            )
        )

    def _search(self, direction: Direction) -> Moves:
        if not (boxes := [each for each in search_boxes(self._page) if not each.hidden]):
            yield from self._find(direction)
            return
        yield from self._fill(boxes[0], self._text(direction.words))
        yield Move(Choice("press", self._page.element_by_ref.get(boxes[0].ref), "Enter"))

    def _enter(self, direction: Direction) -> Moves:
        return (
            self._complete(direction.words)
            if find(direction.words, "starts")
            else self._type(direction)
        )

    def _complete(self, words: Words) -> Moves:
        """Types the beginning, and takes the first suggestion that fits."""
        start, end = (
            next((word.text for word in split(words, key)[1] if word.quoted), "")
            for key in ("starts", "ends")
        )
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
            if each.name.casefold().startswith(start.casefold())
            and each.name.casefold().endswith(end.casefold())
        ]
        chosen = self._one(Found(fitting), words)
        yield Move(
            Choice("select", field, chosen.name)
            if chosen.role == "option"
            else Choice("click", chosen)
        )
        if self.done == len(self.directions):  # to enter something is to send it
            yield from self._submit(Direction("submit", "", (), 0))

    def _choose(self, direction: Direction) -> Moves:
        words = direction.words
        if len(listed_items(words, ">")) > 1:
            yield from self._path(words)
            return
        cuts = [
            at
            for at in range(len(words), 0, -1)
            if at == len(words) or entry_at(words, at, "words", "into")[1]
        ]
        for cut in cuts:  # an option's own name may have "in" or "and" in it
            for items in (
                [words[:cut]],
                listed_items(words[:cut], ","),
                listed_items(words[:cut], ",", "and"),
            ):
                if all(self._options(item, words[cut:], direction) for item in items):
                    for item in items:
                        yield from self._pick(self._options(item, words[cut:], direction), item)
                    return
        if said(words) in table("words")["nothing"]:
            return
        value, field = around(words)
        if len(value) == 1 and value[0].text.lstrip("-")[:1].isdigit() and self._fields:
            yield from self._put(value[0].text, field)
        else:
            yield from self._click(direction)

    def _options(self, item: Words, where: Words, direction: Direction) -> list[Choice]:
        """The boxes and options with just this name, in the field that `where` names, if it names
        one.
        """
        state, fields = (
            "off" if direction.gesture == "untick" else "on",
            [each for each in self._controls if each.is_field],
        )
        fields = (described(where).plain and meant(self._page, where, fields).controls) or fields
        found = [
            (each.label or each.name, Choice("check", each, state))
            for each in fields
            if each.role in TOGGLE_ROLES
        ]
        found += [
            (option.label, Choice("select", each, option.label))
            for each in fields
            for option in each.options
            if state == "on"
        ]
        for text in (
            self._text(item),
            said(described(item).plain) or "".join(described(item).quoted[:1]),
        ):
            alike = [choice for label, choice in found if label == text] or [
                choice for label, choice in found if squash(label) == squash(text)
            ]
            if squash(text) and alike:
                return alike
        if (
            described(item).kind in ("checkbox", "radio")
            and (boxes := meant(self._page, item, fields)).controls
        ):
            box = self._one(boxes, item)
            return [
                Choice("check", box, state) if box.role in TOGGLE_ROLES else Choice("click", box)
            ]
        return []

    def _pick(self, choices: Sequence[Choice], item: Words) -> Moves:
        self.doubts += [f'several controls fit "{said(item)}"'] * (len(choices) > 1)
        self._field = choices[0].element
        yield Move(choices[0])

    def _operate(self, direction: Direction) -> Moves:
        """Presses the record's control for the verb, opening the record if it must.

        A value goes into the form that shows.
        """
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
            if self._sentence.text[: each.start].endswith(" to ")
            and not self._sentence.text[each.end :].startswith(("'s", "’s"))
        ]
        recipient = after_to[-1] if after_to and not text else None
        self._record = next(
            (each.value for each in reversed(names) if each is not recipient), self._record
        )
        record = next(iter(records_meant(self._page, self._record)), None) if self._record else None
        if record is None or len(records_meant(self._page, self._record)) > 1:
            self.doubts.append(f"no single record is named to {direction.verb}")
        verb, value = (
            _operation(direction),
            text.text if text else recipient.value if recipient else "",
        )
        self._note_values(words, self._record, value)
        control = _doing(verb, self._page.controls_of(record) if record else self._controls)
        if (
            control is None
            and record
            and (
                own := [
                    each for each in self._page.controls_of(record) if each.name and not each.hidden
                ]
            )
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
                if each.ref not in shown
                and not each.value
                and (each.tag == "textarea") == bool(text)
            ]
            yield from self._fill(self._one(Found(fresh), words), value)
            if self.done == len(self.directions):
                yield from self._submit(direction._replace(words=()))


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
            len(says.split()) < 3
            and bool(effects(says) & effects(verb))
            and not has(says, "grammar.everything")
        )

    return next(
        (each for each in controls if not each.is_field and not each.hidden and does(each)), None
    )
