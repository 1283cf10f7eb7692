"""What each field of a form could take from the sentence, and how strong the evidence is."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from trodden.core.actions import Action, Edit
from trodden.core.page import TOGGLE_ROLES, Element
from trodden.core.template import escaped
from trodden.solvers.search.acting.locate import describe
from trodden.solvers.search.goal import Goal
from trodden.solvers.search.language.choices import choose, mentioned
from trodden.solvers.search.language.dates import date_style, days_in
from trodden.solvers.search.language.literals import Kind
from trodden.solvers.search.language.matching import (
    FULL_NAME,
    NO_MATCH,
    Match,
    means,
    overlap,
    phrase,
    spelled,
)
from trodden.solvers.search.language.sentence import Tokens
from trodden.solvers.search.language.shifts import shift_of
from trodden.solvers.search.language.values import line_labels, same_value
from trodden.solvers.search.language.vocabulary import begins, effects, has, is_just
from trodden.solvers.search.spans import span_slot
from trodden.tasklet.edits import amounts, items_in, labelled_part, shifted
from trodden.text.tokens import words

WEIGHTS = {
    "hinted": 3.0,  # a [label] in the sentence names the field
    "option": 2.0,  # the field offers the value
    "kind": 1.8,  # the field is for this kind of value: a date, an email address
    "before": 2.0,  # its label stands just before the value
    "after": 1.5,  # or just after
    "near": 0.7,  # or elsewhere in the clause
    "literal": 0.3,  # in the label's own words, not in synonyms
    "text": 0.5,  # it takes any text, or looks names up
    "required": 0.3,
    "position": -0.02,
}
_SENSES: dict[Kind, tuple[str, ...]] = {
    "date": ("synonyms.date", "synonyms.start", "synonyms.end", "synonyms.due", "synonyms.issued"),
    "money": ("synonyms.money",),
    "number": ("synonyms.quantity", "synonyms.money"),
    "email": ("synonyms.email",),
    "phone": ("synonyms.phone",),
    "url": ("synonyms.url",),
    "street": ("synonyms.street",),
    "postcode": ("synonyms.postcode",),
}
_OPPOSITES = (("synonyms.start", "synonyms.end"), ("synonyms.minimum", "synonyms.maximum"))
_OPTIONAL = re.compile(r"(?<=\w) \(?optional\)?$", re.IGNORECASE)
_TYPES: dict[str, tuple[Kind, ...]] = {
    "date": ("date",), "datetime-local": ("date",), "month": ("period",), "time": ("time",),
    "email": ("email",), "tel": ("phone",), "url": ("url",),
    "number": ("number", "money", "period"), "range": ("number",), "file": ("file",),
}  # fmt: skip


@dataclass(frozen=True)
class Field:
    """A control, or a labelled part of its text."""

    element: Element
    label: str
    position: int
    gate: Element | None = None  # the box or radio button that enables it
    gate_group: Element | None = None
    edit: Edit = "replace"
    fellows: tuple[Element, ...] = ()  # the other boxes that are sent under its name

    @cached_property
    def names(self) -> list[str]:
        element = self.element
        if self.edit in ("labelled", "amount"):
            return [self.label]
        implied = (
            "text"
            if self.is_large
            else element.type
            if element.type in ("date", "email", "url")
            else ""
        )
        # every field of the form has the "issue" of `issue[due]`
        own = re.findall(r"[^\[\]]+", element.field)[-1:]
        return [self.label, *element.hint.split(" · "), *own, implied]

    def is_for(self, *senses: str) -> bool:
        return any(
            has(name, *senses) if len(name) < 40 else begins(name, *senses) for name in self.names
        )

    @property
    def is_large(self) -> bool:
        return self.element.tag == "textarea" or self.element.type == "editor"


@dataclass(frozen=True, eq=False)
class Fill:
    field: Field
    tokens: Tokens  # of the value
    cue: Tokens  # of the label
    shown: str
    actions: tuple[Action, ...]
    evidence: dict[str, float]
    fit: float = 1.0

    @cached_property
    def score(self) -> float:
        return sum(WEIGHTS[name] * value for name, value in self.evidence.items())

    @property
    def is_guess(self) -> bool:
        return not any(
            self.evidence.get(name)
            for name in ("hinted", "option", "kind", "before", "after", "near")
        )


def fields_of(elements: Sequence[Element]) -> list[Field]:
    fields: list[Field] = []
    for position, element in enumerate(elements):
        if element.role == "radio" and not element.options:
            continue
        before = elements[position - 1] if position else None
        if element.disabled and not (
            before and before.role in ("checkbox", "radio") and not before.disabled
        ):
            continue
        gate = before if element.disabled else None
        group = next(
            (
                each
                for each in elements
                if gate and any(option.ref == gate.ref for option in each.options)
            ),
            None,
        )
        label = _OPTIONAL.sub("", gate.name or gate.caption if gate else element.caption)
        field = Field(element, label, len(fields), gate, group)
        if element.role == "checkbox" and element.field and not element.record:
            field = replace(
                field,
                fellows=tuple(
                    each for each in elements if each.field == element.field and each is not element
                ),
            )
        fields.append(field)
        if field.is_large and element.value:
            labels = [
                label for label in line_labels(element.value) if labelled_part(element.value, label)
            ]
            fields += [replace(field, label=label, edit="labelled") for label in labels]
            if len(amounts(element.value)) == 1:
                fields.append(replace(field, label="amount", edit="amount"))
    return fields


class Filler:
    """Proposes fills from the tokens that no record has claimed."""

    def __init__(
        self,
        goal: Goal,
        free: Tokens,
        record: tuple[str, ...],
        day_first: bool,
        refused: Container[Action],
        placed: Tokens,
    ) -> None:
        """`placed` are the words that the page's own title has: they say where, and are no
        value.
        """
        self._refused, self._placed = refused, placed
        nouns = placed | goal.sentence.having("grammar.kind")
        self._kinds = frozenset(
            at for at in nouns if not {at - 1, at + 1} & goal.sentence.content <= free
        )
        self._goal, self._sentence, self._free, self._record, self._day_first = (
            goal,
            goal.sentence,
            free,
            record,
            day_first,
        )

    def fills(self, field: Field) -> list[Fill]:
        element = field.element
        label = self._label(field)
        if self._is_opposite(field, label):
            return []
        if element.role in TOGGLE_ROLES:
            found = list(self._toggles(field, label))
        else:
            found = [
                *self._choices(field, label),
                *(self._typed(field, label) if not element.options or element.open_ended else ()),
            ]
        if shift := self._shift(field, label):
            found = [shift, *(fill for fill in found if not fill.tokens & shift.tokens)]
        found += [*self._takings(field, label), *self._name_parts(field), *self._state(field)]
        if old := next((fill for fill in found if self._is_old(fill)), None):  # "from 3 to 7"
            following = (fill for fill in found if min(fill.tokens) == max(old.tokens) + 2)
            found = [
                replace(
                    fill,
                    cue=fill.cue | old.cue | old.tokens,
                    evidence=fill.evidence | {"hinted": 1},
                )
                for fill in following
            ]
        if replaced := self._replaced(field):
            found = [
                replace(fill, cue=fill.cue | replaced)
                for fill in found
                if not fill.tokens & replaced
            ]
        found = [fill for fill in found if not _is_owner(self._goal, fill)]
        # a value of another clause comes along only where its label does
        last = max(self._goal.clause.tokens)
        return [
            fill
            for fill in found
            if not fill.tokens & self._goal.later
            or (fill.cue and min(fill.cue) > last and not self._is_for_another_record(fill))
        ]

    def _is_for_another_record(self, fill: Fill) -> bool:
        """As the 9 of "… and set the price of Wild Cherry to 9"."""
        sentence = self._sentence
        clause = next(each.tokens for each in sentence.clauses if min(fill.tokens) in each.tokens)
        owners = sentence.having("grammar.owner")
        return any(
            at - 1 in owners and sentence.literal_at[at].kind in ("name", "quote")
            for at in clause & self._free & sentence.literal_at.keys() - fill.tokens
        )

    def _is_opposite(self, field: Field, label: Match) -> bool:
        """ "The end date" shares most of its words with "Start date"."""
        sentence = self._sentence
        return any(
            has(field.label, own) and not (has(field.label, other) or sentence.having(own))
            for pair in _OPPOSITES
            for own, other in (pair, pair[::-1])
            if (said := sentence.having(other) & self._free & sentence.soft)
            and max(said) + 1 in label.tokens
        )

    def _shift(self, field: Field, label: Match) -> Fill | None:
        """A difference goes to the number that the sentence names, or to a date."""
        sentence, element, shift = self._sentence, field.element, shift_of(self._sentence)
        if (
            not shift
            or self._goal.continues
            or element.options
            or field.edit != "replace"
            or not shift.amount <= self._free
        ):
            return None
        amount, cue = (
            shift.fixed or sentence.value(*sentence.span(shift.amount)),
            label.tokens - shift.amount - shift.words,
        )
        if not _can_shift(element.value, amount + shift.unit) or (
            shift.unit == "%" and "%" in element.caption
        ):
            return None
        if not (cue & sentence.soft or shift.unit.endswith("s")):
            return None
        value = (shift.fixed or span_slot(sentence, shift.amount, field.label)) + shift.unit
        shown = f"{element.value} {'+' if shift.edit == 'raise' else '-'} {amount}{shift.unit}"
        evidence = {
            "hinted": label.fit if cue else 0.2,
            "literal": bool(overlap(sentence, field.label, cue, synonyms=False)),
        }
        return Fill(
            field,
            shift.amount,
            cue | shift.words,
            shown,
            self._action(field, "type", value, shift.edit),
            evidence,
        )

    def _state(self, field: Field) -> Iterator[Fill]:
        """A dropdown that lists its states only once it is open may have "Approved" for
        "approve".
        """
        element, verb = field.element, self._goal.clause.verb
        is_shut = element.open_ended and element.tag != "input" and not element.options
        is_state = field.is_for("synonyms.status") or is_just(element.value, "interface.undecided")
        if (
            is_shut
            and is_state
            and self._goal.clause.effects - {"effects.delete"}
            and verb <= self._free
        ):
            actions = self._action(
                field, "select", escaped(said := self._sentence.said(verb).casefold())
            )
            if actions[-1] not in self._refused:
                yield Fill(field, verb, frozenset(), said, actions, {"option": 0.8})

    def _name_parts(self, field: Field) -> Iterator[Fill]:
        """A new person's full name goes half into "First name" and half into "Last name"."""
        sentence, is_first = self._sentence, field.is_for("synonyms.first_name")
        if (
            is_first == field.is_for("synonyms.last_name")
            or field.element.value
            or field.element.options
        ):
            return
        for name in (
            each
            for each in sentence.literals
            if each.kind == "name" and FULL_NAME.fullmatch(each.value)
        ):
            space = name.start + name.value.index(" ")
            part = (
                sentence.tokens_in(name.start, space)
                if is_first
                else sentence.tokens_in(space, name.end)
            )
            if sentence.tokens_of(name) <= self._free:
                actions = self._action(field, "type", span_slot(sentence, part, field.label))
                # the first name in the sentence
                evidence = {"kind": 1.0, "position": float(min(part, default=0))}
                yield Fill(field, part, frozenset(), sentence.said(part), actions, evidence)

    def _takings(self, field: Field, label: Match) -> Iterator[Fill]:
        """A verb of removing takes an item off the list in a field, or empties a field that it
        names in full.
        """
        sentence, element, verb = self._sentence, field.element, self._goal.clause.verb
        removes = self._goal.is_verb("effects.delete", "effects.reset") and verb <= self._free
        if (
            not (removes and element.value and field.edit == "replace")
            or element.required
            or element.role in TOGGLE_ROLES
        ):
            return
        items = [] if element.options or field.is_large else items_in(element.value)
        for item in (
            each for each in (spelled(sentence, each, self._free) for each in items) if each
        ):
            if label.tokens - item.tokens or len(items) > 1:
                actions = self._action(
                    field, "type", span_slot(sentence, item.tokens, field.label), "remove"
                )
                shown = f"{element.value} without {sentence.said(item.tokens)}"
                yield Fill(
                    field,
                    item.tokens,
                    (label.tokens - item.tokens) | verb,
                    shown,
                    actions,
                    {"option": 1, "literal": 1},
                )
        is_object = (
            label
            and not sentence.content.intersection(range(max(verb) + 1, min(label.tokens)))
            & self._free
        )
        if (
            is_object
            and label.fit > 0.85
            and len(items) < 2
            and (not element.options or choose("", element.options))
        ):
            actions = self._action(field, "select" if element.options else "type", "")
            yield Fill(
                field,
                label.tokens,
                verb,
                "",
                actions,
                {"before": label.fit, "literal": label.fit > 0.99},
            )

    def _is_old(self, fill: Fill) -> bool:
        before, after = min(fill.tokens) - 1, max(fill.tokens) + 1
        between = before in self._sentence.having(
            "grammar.source"
        ) and after in self._sentence.having("grammar.target")
        return (
            between
            and self._goal.is_verb("intents.edit")
            and same_value(fill.shown, fill.field.element.value)
        )

    def _replaced(self, field: Field) -> Tokens:
        """The words "instead of 10", where the field holds 10."""
        marks = self._sentence.having("grammar.replacing")
        old = spelled(self._sentence, field.element.value).tokens if marks else frozenset()
        return marks | old if old and min(old) - 1 in marks else frozenset()

    def _label(self, field: Field) -> Match:
        if field.fellows:  # only its own words tell it from them
            return means(self._sentence, field.label, self._free)
        among = self._free - {
            at for at, literal in self._sentence.literal_at.items() if literal.kind != "name"
        }
        said = overlap(self._sentence, " ".join(field.names), among, synonyms=False).tokens
        # a name is no synonym: "Head" is not "Title"
        among -= self._sentence.literal_at.keys() - said
        matches = [overlap(self._sentence, name, among) for name in field.names if name]
        best = max(
            matches, key=lambda match: (len(match.tokens) * match.fit, match.fit), default=NO_MATCH
        )
        return Match(
            frozenset().union(*(match.tokens for match in matches if match.fit >= 0.45))
            | best.tokens,
            best.fit,
        )

    def _action(
        self, field: Field, kind: str, value: str, edit: Edit = "replace"
    ) -> tuple[Action, ...]:
        def on(element: Element, **details: object) -> Action:
            target = describe(element, record=self._record if element.record else ())
            return Action.model_validate({"target": target, "sets": True, **details})

        ticks = (on(field.gate, kind="check", value="on"),) if field.gate else ()
        if field.gate and field.gate_group:
            ticks = (on(field.gate_group, kind="select", value=escaped(field.gate.name)),)
        return (
            *ticks,
            on(
                field.element,
                kind=kind,
                value=value,
                edit=edit,
                anchor=field.label if field.gate or edit in ("labelled", "amount") else "",
            ),
        )

    def _cue(self, field: Field, label: Match, value: Tokens) -> tuple[Tokens, dict[str, float]]:
        """The label's words, and where they stand to the value."""
        sentence, tokens = self._sentence, label.tokens - value
        evidence = {
            "position": float(min(field.position, 15)),
            "required": float(field.element.required and not field.element.value),
        }
        if (hint := sentence.hints.get(max(value))) and any(
            overlap(phrase(hint), name) for name in field.names if name
        ):
            evidence["hinted"] = 1
        renames = self._goal.is_verb("intents.rename") and min(value) - 1 in sentence.having(
            "grammar.towards"
        )
        if renames and field.element.value and not field.is_large and field.is_for("synonyms.name"):
            evidence["hinted"] = 0.5 + 0.5 * is_just(field.label, "synonyms.name")
        if min(value) - 1 in sentence.having("grammar.target") and words(field.label)[-1:] == (
            sentence.tokens[min(value) - 1].word,
        ):
            evidence["hinted"] = max(evidence.get("hinted", 0), 0.2)  # "Deliver to", "From"
        follows_as = min(value) - 1 in sentence.having("grammar.manner")
        if follows_as and sentence.having("interface.signin") and field.is_for("synonyms.username"):
            evidence["hinted"] = 0.5
        sides = (
            ("=" in sentence.gap(max(value) + 1), "interface.key"),
            ("=" in sentence.gap(min(value)), "interface.value"),
        )
        if any(is_there and is_just(field.label, sense) for is_there, sense in sides):
            evidence["hinted"] = 1
        clause = next(each.tokens for each in sentence.clauses if min(value) in each.tokens)
        tokens &= clause
        # "the slow search ticket" fills no "Ticket"
        if tokens & sentence.content <= self._kinds and tokens & self._kinds:
            tokens = frozenset()
        chooses = (field.element.options or field.element.open_ended) and field.is_for(
            "synonyms.assignee"
        )
        # "assign it to Ada"
        follows = chooses and tokens and min(value) - 1 in sentence.having("grammar.target")
        is_verb = (
            tokens
            and tokens <= self._goal.clause.verb
            and self._goal.is_verb("intents.place")
            and label.fit > 0.85
        )
        if is_verb and min(value) - 1 in sentence.having("grammar.manner"):  # "tag it as old"
            return tokens, evidence | {"before": 1.0, "literal": label.fit > 0.99}
        # "Report a bug" does not fill in the reporter
        if not tokens - (sentence.verbs - sentence.hard) and not follows:
            return frozenset(), evidence
        evidence["literal"] = any(
            overlap(sentence, name, tokens, synonyms=False)
            for name in field.names[:-1] or field.names
        )
        strength, blockers = (
            0.5 + 0.5 * label.fit,
            (self._free & (sentence.hard | sentence.soft)) - self._placed - value - tokens,
        )
        before, after = (
            max((at for at in tokens if at < min(value)), default=None),
            min((at for at in tokens if at > max(value)), default=None),
        )
        joiners = sentence.having("grammar.joiner")

        def adjoins(first: int, last: int, barred: Tokens) -> bool:
            return not barred.intersection(range(first + 1, last)) and not any(
                map(sentence.breaks_before, range(first + 1, last + 1))
            )

        if before is not None and adjoins(before, min(value), blockers | joiners):
            return tokens, evidence | {"before": strength}
        if after is not None and adjoins(
            max(value),
            after,
            blockers | joiners | sentence.having("grammar.towards", "grammar.source"),
        ):
            return tokens, evidence | {"after": strength}
        return tokens & sentence.content, evidence | {
            "near": strength * bool(tokens & sentence.soft)
        }

    def _choices(self, field: Field, label: Match) -> Iterator[Fill]:
        sentence = self._sentence
        for option, match in mentioned(sentence, field.element.options, self._free)[:3]:
            cue, evidence = self._cue(field, label, match.tokens)
            if (
                self._goal.is_verb("effects.delete")
                and match.tokens <= sentence.background
                and not cue
            ):  # a reason sets nothing
                continue
            if field.element.type == "picker" and not cue:  # it may as well be a menu
                continue
            # one word of a long option
            if match.fit < 0.65 and not cue and field.element.role != "radio":
                continue
            split = {sentence.literal_at[at] for at in match.tokens if at in sentence.literal_at}
            if (
                any(not sentence.tokens_of(literal) <= match.tokens | cue for literal in split)
                or not match.tokens & sentence.content
            ):
                continue
            by_verb = match.tokens & sentence.content <= sentence.verbs
            value = (
                escaped(option.label) if by_verb else span_slot(sentence, match.tokens, field.label)
            )
            yield Fill(
                field,
                match.tokens,
                cue,
                option.label,
                self._action(field, "select", value),
                evidence | {"option": match.fit},
                match.fit,
            )

    def _toggles(self, field: Field, label: Match) -> Iterator[Fill]:
        sentence, verb = self._sentence, self._goal.clause.verb & self._free
        prefixed = (
            re.fullmatch(r"(un|de|re)(.+)", sentence.said(verb).casefold())
            if self._goal.clause.effects
            else None
        )
        # "deactivate" unticks "Active"
        if prefixed and overlap(phrase(prefixed[2]), field.label, synonyms=False).fit > 0.99:
            state = "on" if prefixed[1] == "re" else "off"
            yield Fill(
                field, verb, frozenset(), state, self._action(field, "check", state), {"near": 2}
            )
            return
        if (
            not (field.element.name or field.element.label)
            or label.fit < 0.45
            or not label.tokens & (sentence.soft | sentence.hard)
        ):
            return
        # boxes speak of what it makes
        if has(field.label, "interface.flow") or not (tokens := label.tokens - self._goal.made):
            return
        tokens = (
            tokens - sentence.background
            if (tokens - sentence.background) & sentence.content
            else tokens
        )
        if (
            self._goal.clause.effects
            and tokens & sentence.content <= verb
            and label.fit < 0.85
            and not effects(field.label)
        ):
            return  # "cancel it" does not tick "Tell me of cancellations"
        if field.fellows and (exception := self._all_but(tokens)):
            ticks = [
                self._action(replace(field, element=each), "check", "on")[0]
                for each in field.fellows
            ]
            actions = (*ticks, *self._action(field, "check", "off"))
            yield Fill(
                field,
                tokens | exception,
                frozenset(),
                "off, and the others on",
                actions,
                {"hinted": 1},
            )
            return
        start = max(
            (
                at
                for at in range(min(tokens) + 1)
                if sentence.breaks_before(at) or at in sentence.having("grammar.joiner")
            ),
            default=0,
        )
        end = next(
            (
                at
                for at in range(max(tokens) + 1, len(sentence.tokens))
                if sentence.breaks_before(at)
            ),
            len(sentence.tokens),
        )
        near = frozenset(range(start, min(end, max(tokens) + 6)))
        negations = (sentence.having("grammar.negation") & near) - tokens
        on = bool(negations) == (
            has(field.label, "grammar.negation")
            and not tokens & sentence.having("grammar.negation")
        )
        verb = (
            self._goal.clause.verb
            if negations and self._goal.is_verb("effects.delete")
            else frozenset()
        )
        actions = self._action(field, "check", "on" if on else "off")
        is_choice = (
            (bool(field.fellows) or len(tokens) > 1)
            and label.fit > 0.99
            and field.element.checked != on
        )
        evidence = {"near": 1 + label.fit, "option": is_choice}
        yield Fill(
            field, tokens | negations | verb, frozenset(), "on" if on else "off", actions, evidence
        )

    def _all_but(self, tokens: Tokens) -> Tokens:
        """The words of "between everyone except" or "all the days but", where these tokens
        follow.
        """
        sentence, first = self._sentence, min(tokens)
        first -= first - 1 in sentence.having("grammar.owner")
        start = max(
            (at for at in sentence.having("grammar.everything") if first - 6 < at < first),
            default=None,
        )
        if start is None or first - 1 not in sentence.having("grammar.exception"):
            return frozenset()
        return (
            frozenset(range(start - (start - 1 in sentence.having("grammar.among")), min(tokens)))
            - sentence.literal_at.keys()
        )

    def _typed(self, field: Field, label: Match) -> Iterator[Fill]:
        element, sentence = field.element, self._sentence
        if element.readonly and not element.open_ended and not self._takes(field, "date"):
            return
        for kind, tokens in dict.fromkeys(self._values(label)):
            cue, evidence = self._cue(field, label, tokens)
            # "the SMS email" names the field
            if kind == "name" and tokens <= label.tokens and max(tokens) + 1 in cue:
                continue
            cued = any(name in evidence for name in ("hinted", "before", "after"))
            if (
                kind == "words"
                and "after" in evidence
                and not (element.open_ended or field.is_for("synonyms.tag"))
            ):
                continue  # "the emergency number" gives no number
            if not (suits := self._suits(field, kind, tokens, cued, bool(evidence.get("near")))):
                continue
            style = (
                date_style(element.hint + " " + element.label, element.value, self._day_first)
                if kind == "date"
                else ""
            )
            style = {"date": "%Y-%m-%d", "datetime-local": "%Y-%m-%dT00:00"}.get(
                element.type, style
            )
            value = span_slot(sentence, tokens, field.label, style)
            lists = field.is_large or "," in element.value or field.label.endswith("s")
            edit: Edit = (
                "append"
                if field.edit == "replace"
                and element.value
                and lists
                and (
                    self._is_added(tokens)
                    or (field.is_for("synonyms.tag") and bool(cue & self._goal.clause.verb))
                )
                and kind != "number"
                else field.edit
            )
            verb = (
                "upload"
                if element.type == "file"
                else "select"
                if element.open_ended
                and kind in ("name", "quote", "words")
                and not (edit == "append" and element.tag == "input")
                else "type"
            )
            actions = self._action(field, verb, value, edit)
            # its list only suggests, if the sentence leaves no doubt that the value goes here
            if actions[-1] in self._refused:
                meant = cued or (kind == "quote" and field.is_for("synonyms.text", "synonyms.name"))
                if not (
                    element.tag == "input" and meant and (kind == "quote" or not element.value)
                ):
                    continue
                actions = self._action(field, "type", value, edit)
            yield Fill(field, tokens, cue, sentence.said(tokens), actions, evidence | suits)

    def _is_added(self, tokens: Tokens) -> bool:
        return any(
            "intents.append" in each.senses and min(tokens) in each.tokens
            for each in self._sentence.clauses
        )

    def _values(self, label: Match) -> Iterator[tuple[Kind, Tokens]]:
        sentence, goal = self._sentence, self._goal
        names = [sentence.tokens_of(each) for each in sentence.literals if each.kind == "name"]
        spans = (
            (one | other, frozenset(range(min(one), max(other) + 1)))
            for one, other in pairwise(filter(None, names))
        )
        inside = sentence.having("grammar.inside")
        joined = [
            whole
            for parts, whole in spans
            if len(whole - parts) == 1 and whole - parts <= inside and whole <= self._free
        ]
        yield from (("name", whole) for whole in joined)  # "Head of Sales"
        for literal in sentence.literals:
            if (tokens := sentence.tokens_of(literal)) and tokens <= self._free.difference(*joined):
                yield literal.kind, tokens
        runs = goal.phrases(
            self._free - self._placed - label.tokens - sentence.background - goal.field_words
        )
        yield from (("words", run) for run in runs)
        yield from (
            ("words", run - {max(run)})
            for run in runs
            if len(run) > 1 and not sentence.tokens[max(run)].is_han
        )
        beside = {
            at + side
            for at in range(len(sentence.tokens))
            if "=" in sentence.gap(at)
            for side in (-1, 0)
        }
        yield from (
            ("words", frozenset([at]))
            for at in sorted(beside & self._free - sentence.literal_at.keys())
        )
        for start in sentence.having("grammar.towards", "grammar.naming") | {
            at for at in sentence.verbs if sentence.tokens[at].is_han
        }:
            stops = (
                sentence.having("grammar.joiner")
                | frozenset(range(len(sentence.tokens) + 1)) - self._free
            )
            end = next(
                at
                for at in range(start + 1, len(sentence.tokens) + 1)
                if at in stops or sentence.breaks_before(at)
            )
            rest = frozenset(range(start + 1, end))
            if (
                len(rest) > 1
                and rest not in runs
                and rest & sentence.soft
                and label
                and max(label.tokens) <= start
            ):
                nested = any(
                    at - 1 in rest & sentence.having("grammar.towards")
                    for at in rest & sentence.literal_at.keys()
                )
                places = {
                    at + 1
                    for at in rest & sentence.having("grammar.towards")
                    if at - 1 in sentence.literal_at
                }
                nested = nested or any(
                    at - 1 in rest & sentence.having("grammar.manner")
                    for at in rest & sentence.hard
                )
                # "to Head of Sales in the staff list"
                nested = nested or bool(places & sentence.having("grammar.definite"))
                if not nested and not any(
                    sentence.literal_at[at].kind == "quote"
                    for at in rest
                    if at in sentence.literal_at
                ):
                    yield "words", rest

    def _takes(self, field: Field, kind: Kind) -> bool:
        element = field.element
        if kind in _TYPES.get(element.type, ()) and element.type != "number":
            return True
        if (
            kind == "date"
            and (days_in(element.value) or re.search(r"(?i)\b(yy|yyyy)\b", element.hint))
            and not field.is_large
        ):
            return True
        return field.is_for(*_SENSES.get(kind, ())) and not (
            kind == "street" and field.is_for("synonyms.email")
        )

    def _suits(
        self, field: Field, kind: Kind, tokens: Tokens, cued: bool, near: bool
    ) -> dict[str, float]:
        """The evidence from what the field takes; empty where it cannot take the value."""
        element, sentence = field.element, self._sentence
        if element.type == "password":
            # "the private code"
            is_part_of_label = kind == "words" and max(tokens) + 1 in self._label(field).tokens
            return {"text": 1} if cued and not is_part_of_label else {}
        if element.type == "file" and not re.search(r"\.\w{2,5}$", sentence.said(tokens)):
            return {}
        if (
            element.type in _TYPES
            and kind not in _TYPES[element.type]
            and not (kind == "quote" and element.type in ("email", "tel", "url", "file"))
        ):
            return {}
        is_city = kind in ("name", "words") and field.is_for("synonyms.city")
        is_city = is_city and (
            self._follows_street(tokens)
            or (kind == "name" and min(tokens) - 2 in sentence.having("grammar.light"))
        )
        is_venue = kind == "name" and field.is_for("synonyms.location") and self._follows_at(tokens)
        if element.type == "chooser" and not (cued or near):
            return {}
        is_share = (
            sentence.text[sentence.span(tokens)[1] :].lstrip().startswith("%") and kind == "number"
        )
        is_share = is_share and ("%" in field.label or field.is_for("synonyms.percent"))
        if (
            self._takes(field, kind)
            or is_city
            or is_venue
            or is_share
            or (element.type == "number" and (cued or near))
        ):
            return {"kind": 1}
        if (
            kind == "words"
            and not (cued and not all(map(sentence.is_verbish, tokens)))
            and not element.open_ended
        ):
            return {}
        if kind not in ("quote", "name", "words"):
            return (
                {"text": 1}
                if cued
                or (near and kind != "date")
                or (element.type == "number" and not element.value)
                else {}
            )
        if element.type == "number" or (
            any(self._takes(field, other) for other in ("date", "money", "email")) and not cued
        ):
            return {}
        if (
            field.is_for("synonyms.phone")
            and not field.is_large
            and not re.search(r"\d", sentence.said(tokens))
        ):
            return {}
        only_offers = element.open_ended and element.tag != "input" and kind == "name"
        # it would overwrite something that the sentence does not mention
        if element.value and not (cued or near or only_offers):
            return {}
        sureness = (
            1.4
            if element.open_ended and kind == "name"
            else {"quote": 1.0, "name": 0.8, "words": 0.2}[kind]
        )
        meant = float(kind == "quote" and field.is_for("synonyms.text", "synonyms.name"))
        # a record needs its name before its text
        meant *= 2.6 if field.is_for("synonyms.name") and not field.is_large else 1
        return {"text": sureness + 0.6 * meant}

    def _follows_at(self, tokens: Tokens) -> bool:
        before = min(tokens) - 1 - (min(tokens) - 1 in self._sentence.having("grammar.article"))
        return before in self._sentence.having("grammar.location") and self._goal.is_verb(
            "intents.create"
        )

    def _follows_street(self, tokens: Tokens) -> bool:
        earlier = [
            literal.kind
            for literal in self._sentence.literals
            if literal.end <= self._sentence.tokens[min(tokens)].start
        ]
        return earlier[-1:] == ["street"] and min(tokens) in self._sentence.literal_at


def _is_owner(goal: Goal, fill: Fill) -> bool:
    """In "the manager of Ada" and in "Ada's manager", Ada is not the manager."""
    sentence, first, last = goal.sentence, min(fill.tokens), max(fill.tokens)
    is_name = first in sentence.literal_at and sentence.literal_at[first].kind == "name"
    said = [token.word for token in sentence.tokens]
    cue = [at for at in fill.cue if at < first and fill.cue.issuperset(range(at, first - 1))]
    of = (
        cue
        and said[first - 1] in ("of", "for")
        and said[min(cue) - 1] == "the"
        and said[min(cue) - 2] != "with"
    )
    return is_name and bool(of or (said[last + 1 : last + 2] == ["s"] and last + 2 in fill.cue))


def _can_shift(text: str, difference: str) -> bool:
    try:
        shifted(text, difference)
    except (ValueError, LookupError):
        return False
    return True
