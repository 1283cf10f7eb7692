"""A task's sentence: its values, its verbs and clauses, and how much each word matters."""

from __future__ import annotations

import re
from collections.abc import Iterable
from datetime import date
from functools import cached_property
from itertools import pairwise
from typing import Literal as OneOf
from typing import NamedTuple

from trodden.core.errors import InputError
from trodden.core.tasklet import Parameter
from trodden.solvers.search.language.literals import Literal, find_literals
from trodden.solvers.search.language.numbers import as_ordinal
from trodden.solvers.search.language.typos import with_verb_mended
from trodden.solvers.search.language.vocabulary import Sense, senses
from trodden.text.tokens import tokenize
from trodden.text.values import AmbiguousValueError, convert

# An unquoted secret may be several words.
_PHRASE_END = re.compile(r"[.,;]?\s+(?:and|for|then|with|on|in|at)\s|[.,;]\s|[，。]|\.?$")
_GIVES_A_VALUE = re.compile(r"\b(?:with|using)\s+(?:\w+\s+){0,2}$", re.IGNORECASE)
_HINT = re.compile(r" ?\[([^\[\]]{1,40})\]")
_CHANGING = ("intents.create", "intents.edit", "intents.place", "effects.")
_ASKING = ("intents.ask", "intents.count", "intents.list", "intents.money", "intents.time")

Tokens = frozenset[int]
Intent = OneOf["go", "ask", "change"]


class Clause(NamedTuple):
    tokens: Tokens
    verb: Tokens
    senses: frozenset[str]  # those of its verb

    @property
    def effects(self) -> frozenset[str]:
        return frozenset(sense for sense in self.senses if sense.startswith("effects."))


class Sentence:
    """Tokens are named by their positions.

    Each is *hard* (it must be accounted for), *soft* (most should be) or neither.
    """

    def __init__(self, text: str, today: date | None = None) -> None:
        self.today = today or date.today()
        self.text, hints = _without_hints(with_verb_mended(text), self.today)
        self.tokens = tokenize(self.text)
        self.literals = find_literals(self.text, self.today)
        self.literal_at = {
            at: literal
            for literal in self.literals
            for at in self.tokens_in(literal.start, literal.end)
        }
        self._having: dict[tuple[str, ...], Tokens] = {}
        self.hints = {
            max(before): label for end, label in hints if (before := self.tokens_in(0, end))
        }

    def tokens_in(self, start: int, end: int) -> Tokens:
        return frozenset(
            at for at, token in enumerate(self.tokens) if token.start < end and start < token.end
        )

    def tokens_of(self, literal: Literal) -> Tokens:
        return self.tokens_in(literal.start, literal.end)

    def span(self, tokens: Iterable[int]) -> tuple[int, int]:
        """The characters from the first of these tokens to the last, with the whole of any value
        but a name.
        """
        edges = []
        for at in tokens:
            literal = self.literal_at.get(at)
            whole = literal if literal and literal.kind != "name" else self.tokens[at]
            edges += [whole.start, whole.end]
        return min(edges), max(edges)

    def said(self, tokens: Iterable[int]) -> str:
        """These tokens as written, with an ellipsis for any content between them."""
        runs: list[list[int]] = []
        for at in sorted(tokens):
            if runs and not self.content.intersection(range(runs[-1][-1] + 1, at)):
                runs[-1].append(at)
            else:
                runs.append([at])
        return " … ".join(self.text[slice(*self.span(run))] for run in runs)

    def gap(self, at: int) -> str:
        """The characters between this token and the one before."""
        return (
            self.text[self.tokens[at - 1].end : self.tokens[at].start]
            if 0 < at < len(self.tokens)
            else "."
        )

    def breaks_before(self, at: int) -> bool:
        inside = at in self.literal_at and self.literal_at.get(at - 1) is self.literal_at[at]
        return not inside and bool(re.search(r"[,;.?!，；。？！、]", self.gap(at)))

    @cached_property
    def senses(self) -> tuple[Sense, ...]:
        """Those outside values. A name may still be a noun: `Wi-Fi`."""

        def is_free(sense: Sense) -> bool:
            kinds = {
                self.literal_at[at].kind
                for at in range(sense.start, sense.end)
                if at in self.literal_at
            }
            return not kinds or (kinds == {"name"} and sense.name.startswith("synonyms"))

        return tuple(filter(is_free, senses(self.text)))

    def having(self, *names: str) -> Tokens:
        """The tokens with one of these senses.

        A name that ends in a point stands for its whole table.
        """
        if names not in self._having:
            tables = tuple(name for name in names if name.endswith("."))
            found = (
                sense
                for sense in self.senses
                if sense.name in names or sense.name.startswith(tables)
            )
            self._having[names] = frozenset(
                at for sense in found for at in range(sense.start, sense.end)
            )
        return self._having[names]

    @cached_property
    def _stop(self) -> Tokens:
        stop = self.having("grammar.stop", "grammar.idiom")
        compounds = (
            sense
            for sense in self.senses
            if sense.name.startswith("synonyms") and self.tokens[sense.start].is_han
        )
        return (
            stop - {at for sense in compounds for at in range(sense.start, sense.end)}
            | self._forborne
        )

    @cached_property
    def _forborne(self) -> Tokens:
        """A last part such as "but don't archive it".

        Such a verb is only ever done where it is asked for.
        """
        forbidding, verbs = self.having("grammar.forbid"), self.having("effects.")
        rest = frozenset(range(min(forbidding, default=0), len(self.tokens)))
        is_bare = rest <= forbidding | verbs | self.having("grammar.stop")
        follows_order = not self.having(*_CHANGING) <= rest
        return (
            rest
            if follows_order and forbidding and max(forbidding) + 1 in verbs and is_bare
            else frozenset()
        )

    @cached_property
    def clauses(self) -> tuple[Clause, ...]:
        """A joiner or a full stop that a verb of change follows begins a new clause."""
        verbs = [verb for at in self._openings() if (verb := self._verb_at(at))]
        changing = list(
            {min(verb.verb): verb for verb in verbs if _any_begins(verb.senses, _CHANGING)}.values()
        )
        changing = self._without_restated(changing) or verbs[:1] or [self._any_verb()]
        starts = [0, *(min(verb.verb) for verb in changing[1:]), len(self.tokens)]
        if len(changing) == 1 and (again := self._repeats(changing[0])):
            changing, starts = changing * (len(again) + 1), [0, *again, len(self.tokens)]
        return tuple(
            verb._replace(tokens=frozenset(range(starts[n], starts[n + 1])))
            for n, verb in enumerate(changing)
        )

    def _repeats(self, verb: Clause) -> list[int]:
        """Where the verb applies once more, unsaid: "Delete A and B", "Set the price of A to 5 and
        the price of B to 6".
        """
        joiners, edges = (
            self.having("grammar.joiner"),
            range(max(verb.verb, default=0) + 2, len(self.tokens)),
        )
        starts = [
            at
            for at in edges
            if at - 1 in self.literal_at and (at in joiners or self.breaks_before(at))
        ]
        parts = [
            range(start, end)
            for start, end in pairwise([edges.start - 1, *starts, len(self.tokens)])
        ]

        def shape(part: range) -> str:
            kinds = {
                at: "R" if each.kind in ("name", "quote", "number") else "V"
                for at, each in self.literal_at.items()
            }
            marks = (
                kinds
                | dict.fromkeys(self.having("grammar.owner"), "o")
                | dict.fromkeys(self.having("grammar.target") - self.having("grammar.owner"), "t")
            )
            return re.sub(
                r"(.)\1+",
                r"\1",
                "".join(marks.get(at, "" if at in self._stop else "w") for at in part),
            )

        wanted = (
            r"w?Rw?"
            if verb.effects
            else r"(woR|Rw)t[RVw]"
            if "intents.edit" in verb.senses
            else "-"
        )
        return (
            starts
            if starts
            and starts[-1] in joiners
            and all(re.fullmatch(wanted, shape(part)) for part in parts)
            else []
        )

    def _without_restated(self, verbs: list[Clause]) -> list[Clause]:
        """In "I want to watch X, so send me its changes", the second verb says how, and is no
        second change.
        """
        kept: list[Clause] = []
        for verb in verbs:
            lead = frozenset(range(max(min(verb.verb) - 2, 0), min(verb.verb)))
            if (
                kept
                and lead & self.having("grammar.consequence")
                and not (verb.effects and kept[-1].effects)
            ):
                kept[-1] = kept[-1] if kept[-1].effects else verb
            else:
                kept.append(verb)
        return kept

    def _openings(self) -> list[int]:
        joiners = self.having("grammar.joiner")
        return [
            at
            for at in range(len(self.tokens))
            if at == 0 or at - 1 in joiners or self.breaks_before(at) or ":" in self.gap(at)
        ]

    def _verb_at(self, at: int) -> Clause | None:
        """The verb that stands here, or after words of politeness."""
        articles = self.having("grammar.article", "grammar.own", "grammar.preposition")
        while at < len(self.tokens) and at not in articles:
            here = [
                sense
                for sense in self.senses
                if sense.start == at and sense.name.startswith(("intents.", "effects."))
            ]
            end = max((sense.end for sense in here), default=at)
            if end - at < 2 and (parted := self._parted_verb(at)):
                return parted
            if (
                at - 1 in self.having("grammar.copula")
                and here
                and all(each.name.startswith("effects.") for each in here)
            ):
                break  # "we are done with it" orders nothing
            if here:
                return Clause(
                    frozenset(),
                    frozenset(range(at, end)),
                    frozenset(sense.name for sense in here if sense.end == end),
                )
            if at not in self._stop:
                break
            at += 1
        return None

    def _parted_verb(self, at: int) -> Clause | None:
        """A verb whose particle comes after its object: take it out."""
        for later in sorted(self._stop & self.having("grammar.particle")):
            if later > at + 1 and at not in self._stop and at not in self.literal_at:
                whole = [
                    sense
                    for sense in senses(f"{self.tokens[at].word} {self.tokens[later].word}")
                    if sense.end - sense.start == 2
                ]
                if names := frozenset(
                    sense.name for sense in whole if sense.name.startswith(("intents.", "effects."))
                ):
                    return Clause(frozenset(), frozenset({at, later}), names)
        return None

    def _any_verb(self) -> Clause:
        """Chinese puts its verb after the object; so do statements such as "this should be
        changed".
        """
        verbs = [
            sense
            for sense in self.senses
            if sense.name.startswith(("intents.", "effects.")) and self.tokens[sense.start].is_han
        ]
        if not verbs:
            return Clause(frozenset(), frozenset(), frozenset())
        first = min(verbs, key=lambda sense: (not sense.name.startswith(_ASKING), sense.start))
        names = frozenset(sense.name for sense in verbs if sense.start == first.start)
        return Clause(frozenset(), frozenset(range(first.start, first.end)), names)

    @cached_property
    def final_effects(self) -> tuple[Sense, ...]:
        """The state that a plain verb ends in: "make it read-only" is "lock it"."""
        plain = [clause.senses for clause in self.clauses] == [{"intents.place"}]
        return tuple(
            each
            for each in self.senses
            if plain and each.name.startswith("effects.") and each.end == len(self.tokens)
        )

    @cached_property
    def intent(self) -> Intent:
        verb = self.clauses[0].senses
        openers = {
            name for at in self._openings() if (found := self._verb_at(at)) for name in found.senses
        } | verb
        if _any_begins(verb, _CHANGING):
            only_looks = len(self.clauses) == 1 and self.clauses[0].verb <= self.having(
                "grammar.looking"
            )
            return "ask" if only_looks and _any_begins(openers, _ASKING) else "change"
        if "intents.go" in openers and not (
            _any_begins(verb, _ASKING) and self.text.rstrip().endswith(("?", "？"))
        ):
            return "go"
        owned = any(token.word in ("s", "of", "for") for token in self.tokens)
        owned = owned and not any(token.word in ("a", "an", "to") for token in self.tokens)
        valued = any(
            min(self.tokens_of(each), default=0) - 1 in self.having("grammar.towards")
            for each in self.literals
        )
        if not openers and self.having("grammar.wishing") and owned and not valued:
            return "ask"
        is_question = self.text.rstrip().endswith(("?", "？")) and not self.having(
            "grammar.request"
        )
        return "ask" if _any_begins(openers, _ASKING) or is_question else "change"

    @cached_property
    def hard(self) -> Tokens:
        """Values, verbs with a meaning of their own, and words such as "not" and "except"."""
        effects = {at for clause in self.clauses if clause.effects for at in clause.verb}
        everything = self.having("grammar.everything") if self.intent == "change" else frozenset()
        guards = (self.having("grammar.guard") - self.background) | self.having("grammar.condition")
        guards -= {
            at
            for at in self.having("grammar.restricting") & self.background
            if at - 1 in self.having("grammar.subject")
        }
        amounts = {
            at for at, literal in self.literal_at.items() if literal.kind in ("number", "money")
        }
        steps = {
            at
            for at in self.having("grammar.difference")
            if at + 1 in amounts and self.intent == "change"
        }
        bounds = {
            at
            for at in self.having("bounds.")
            if at + 1 in self.literal_at and self.intent != "change"
        }
        guards |= {at for at in bounds if at + 1 in amounts} | (
            self.having("extremes.", "grammar.average") - self.background
        )
        guards |= self.having("grammar.wondering") if effects else frozenset()
        guards |= (
            self.having("grammar.self")
            - self.having("grammar.towards", "grammar.difference")
            - self.background
        )
        ranks = self.ordinal[1] - self.background
        return (
            frozenset(self.literal_at)
            | effects
            | ((guards - self._forborne | everything) - self._idle)
            | steps
            | ranks
        )

    @cached_property
    def ordinal(self) -> tuple[int, Tokens]:
        """The rank in "the second book" or "the 3rd largest", and its tokens; 0 where there is
        none.
        """
        for at in sorted(self.having("grammar.definite")):
            word = re.match(r" (\w+)[ -]", self.text[self.tokens[at].end :])
            if word and (rank := as_ordinal(word[1])):
                return rank, self.tokens_in(self.tokens[at].end, self.tokens[at].end + word.end(1))
        return 0, frozenset()

    @cached_property
    def _idle(self) -> Tokens:
        light = {
            at
            for at in self.having("grammar.light")
            if at + 1 in self.having("grammar.location", "grammar.definite")
        }
        idle = self.having("grammar.idiom", *["grammar.restricting"] * (self.intent != "change"))
        return idle | (
            light if self.intent == "ask" else {at for at in light if at + 2 in self.literal_at}
        )

    @cached_property
    def background(self) -> Tokens:
        """Statements that give the reason for a request made elsewhere in the sentence: "She has
        left, so ...".
        """
        reasons = self.having("grammar.reason")
        starts = [
            at
            for at in range(len(self.tokens))
            if self.breaks_before(at) or (at in reasons and at - 1 not in reasons)
        ]
        parts = [
            frozenset(range(start, end)) for start, end in pairwise([*starts, len(self.tokens)])
        ]
        past = {
            at for at in range(min(self.verbs, default=0)) if self.tokens[at].word.endswith("ed")
        } - self.literal_at.keys()
        stating = self.having("grammar.subject", "grammar.stating") | reasons | past
        return frozenset().union(
            *(part for part in parts if self.verbs and not part & self.verbs and part & stating)
        )

    @cached_property
    def asides(self) -> Tokens:
        """Statements after the verb that are no reason, and so may be conditions: "..., provided it
        is paid".
        """
        after = range(min(self.verbs, default=0) + 1, len(self.tokens))
        starts = [at for at in after if at == after[0] or self.breaks_before(at)]
        subjects = self.having("grammar.subject") - self.literal_at.keys()
        subjects -= {at + 1 for at in self.verbs}  # "close it"
        parts = (frozenset(range(*ends)) for ends in pairwise([*starts, len(self.tokens)]))
        reasons = self.having("grammar.reason")
        return frozenset().union(
            *(part for part in parts if part & subjects and not part & reasons)
        )

    @cached_property
    def verbs(self) -> Tokens:
        openers = (verb.verb for at in self._openings() if (verb := self._verb_at(at)))
        asking = self.having(*_ASKING) & (
            self._stop | {at for at, token in enumerate(self.tokens) if token.is_han}
        )
        return frozenset().union(*openers, *(clause.verb for clause in self.clauses), asking)

    @cached_property
    def content(self) -> Tokens:
        """The hard tokens and the soft ones, and the nouns that fit any site, such as "page"."""
        return self.hard | (
            frozenset(range(len(self.tokens))) - self._stop - self.verbs - self._idle
        )

    @cached_property
    def soft(self) -> Tokens:
        return self.content - self.hard - self.having("grammar.generic")

    def is_verbish(self, at: int) -> bool:
        """A word that is likely a verb, and so names no record and no value."""
        token = self.tokens[at]
        inflected = token.word.endswith("ing") and token.word != token.stem
        listed = any(
            sense.name.startswith("intents.")
            for form in (token.word, token.stem)
            for sense in senses(form)
        )
        follows_subject = at - 1 in self.having("grammar.doer") and not self.breaks_before(at)
        reported = token.word.endswith("ed") and [
            each.word for each in self.tokens[at + 1 : at + 2]
        ] in (["to"], ["for"], ["us"])
        is_noun = at in self.literal_at or at - 1 in self.having("grammar.article")
        return not is_noun and (inflected or listed or follows_subject or reported)

    def weight(self, tokens: Iterable[int]) -> float:
        """In words: a Chinese word has about two characters."""
        return sum(
            (0.5 if self.tokens[at].is_han else 1.0)
            * (1.0 if at in self.hard or at in self.soft - self.background else 0.3)
            for at in tokens
            if at in self.content
        )

    def value(self, start: int, end: int) -> str:
        """What these characters stand for: a date or amount in its plain spelling, anything else as
        written.
        """
        whole = next(
            (literal for literal in self.literals if (literal.start, literal.end) == (start, end)),
            None,
        )
        return whole.value if whole else self.text[start:end]

    @cached_property
    def ambiguity(self) -> str:
        """Why one of its amounts cannot be read, if there is one."""
        for literal in (literal for literal in self.literals if literal.kind == "money"):
            try:
                convert(
                    Parameter(name="amount", type="number"), self.text[literal.start : literal.end]
                )
            except AmbiguousValueError as error:
                return str(error)
            except InputError:  # it is in words
                continue
        return ""

    def secrets(self) -> list[str]:
        """The words that follow "password" and the like, to be masked before anything is known
        about the site.
        """
        found = []
        for sense in self.senses:
            if sense.name == "interface.secret":
                rest = self.text[self.tokens[sense.end - 1].end :]
                quoted = next(
                    (
                        each
                        for each in self.literals
                        if each.kind == "quote" and each.start >= self.tokens[sense.end - 1].end
                    ),
                    None,
                )
                bare = re.match(
                    r"(?:.*?\b(?:to|is)\b|[为是成]|\s*[:=：])?\s*(\S+?)(?:[.,;]?\s|[，。]|\.?$)",
                    rest,
                )
                if quoted and (not bare or bare[1][0] in "\"“'‘「«`"):
                    found.append(quoted.value)
                elif bare and (
                    rest[: bare.start(1)].strip()
                    or not senses(bare[1])
                    or _GIVES_A_VALUE.search(self.text[: self.tokens[sense.start].start])
                ):
                    phrase = _PHRASE_END.split(rest[bare.start(1) :])[0]
                    found += dict.fromkeys([bare[1], phrase])
        return found


def _any_begins(names: Iterable[str], prefixes: tuple[str, ...]) -> bool:
    return any(name.startswith(prefixes) for name in names)


def _without_hints(text: str, today: date) -> tuple[str, list[tuple[int, str]]]:
    """The text without each `[label]`, and where each stood. Brackets inside quotes are text."""
    if "[" not in text:
        return text, []
    quotes = [literal for literal in find_literals(text, today) if literal.kind == "quote"]
    plain, hints, last = "", [], 0
    for hint in _HINT.finditer(text):
        if hint.start() and not any(quote.start <= hint.start(1) < quote.end for quote in quotes):
            plain += text[last : hint.start()]
            hints.append((len(plain), hint[1]))
            last = hint.end()
    return plain + text[last:], hints
