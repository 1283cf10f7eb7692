"""Which words of a sentence a page's text accounts for."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from trodden.solvers.search.language.dates import days_in, falls_in
from trodden.solvers.search.language.numbers import same_number
from trodden.solvers.search.language.sentence import Sentence, Tokens
from trodden.solvers.search.language.typos import undoubled
from trodden.solvers.search.language.vocabulary import begins, is_just, positions, senses
from trodden.text.tokens import joined, squash, tokenize

_LONGEST_NAME = 300
_PART = 0.9  # "Menu" names "Menu" better than it names "Menu (lunch)"
DESCRIBED = 0.6  # the same for every title that has all the words, so that two such are twins
ONE_NAME = 0.5  # a person by a given name or a surname alone
FULL_NAME = re.compile(r"[^\W\d]+ [^\W\d]+(?:['-][^\W\d]+)?")
# "(old)" makes another name; "(12)" does not
_BRACKETED = re.compile(r"\s*[(\[]([^()\[\]]{1,20})[)\]]")
_PIECES = re.compile(r"\n| [-–—|·›»/>] |, (?=#\d)|[:：](?!\d\d)|[()\[\]“”\"]|(?<!\w)'|'(?!\w)|[›»]")
_NUMBERED = re.compile(r"^\s*[^\W\d]+ #(\d+)\s*$")  # "Bug #25"
# what stemming leaves between "allergic" and "allergy", "delivered" and "delivery"
_DERIVED = re.compile(r"(eri|i|or|er)$")
_ACTED_ON = re.compile(r"(?:Edit|Remove|Delete) ([A-Z].*)")
_PATH = re.compile(r"[a-z][\w.-]{2,}(/[a-z][\w.-]{2,})+")  # an owner and a name: team/tools


class Match(NamedTuple):
    tokens: Tokens  # of the sentence
    fit: float  # the share of the text that the sentence says, less a little for each inexact word

    def __bool__(self) -> bool:
        return bool(self.tokens)


NO_MATCH = Match(frozenset(), 0.0)


class _Terms(NamedTuple):
    exact: dict[str, list[range]]  # stems, and neighbours joined: `wish list` meets `wishlist`
    meant: dict[str, list[range]]  # senses
    content: frozenset[int]


@lru_cache(maxsize=50_000)
def _terms(text: str) -> _Terms:
    tokens, stop = tokenize(text), positions(text, "grammar.stop")
    exact, meant = defaultdict(list), defaultdict(list)
    for at, token in enumerate(tokens):
        if at not in stop and (not token.is_han or len(tokens) == 1):
            exact[token.stem].append(range(at, at + 1))
            if text[token.start + 1 : token.end].islower() and (slip := undoubled(token.word)):
                exact[f"~{slip}"].append(range(at, at + 1))
            if len(root := _DERIVED.sub("", token.stem)) > 4 and token.word.isalpha():
                meant[f"~{root}"].append(range(at, at + 1))
        for size in (2, 3):
            run = range(at, at + size)
            if run.stop <= len(tokens) and not stop.issuperset(run):
                exact[joined([*(tokens[n].word for n in run[:-1]), tokens[run[-1]].stem])].append(
                    run
                )
    for sense in senses(text):
        if sense.name.startswith(("synonyms.", "effects.")):
            meant[sense.name].append(range(sense.start, sense.end))
        elif sense.name == "grammar.negation" and sense.start in positions(text, "grammar.guard"):
            # "not yet paid" is "unpaid"
            for at in [
                at for at in range(sense.end, min(sense.end + 3, len(tokens))) if at not in stop
            ][:1]:
                exact[f"un{tokens[at].stem}"].append(range(sense.start, at + 1))
    everything = frozenset(range(len(tokens)))
    return _Terms(exact, meant, everything - stop or everything)


def overlap(
    sentence: Sentence, text: str, among: Tokens | None = None, synonyms: bool = True
) -> Match:
    """The words in common, in any order and any inflection, leaving out the insides of values other
    than names.
    """
    ours, theirs = _terms(sentence.text), _terms(text[:_LONGEST_NAME])
    found: set[int] = set()
    credit: dict[int, float] = {}
    tables = [
        (ours.exact, theirs.exact, 1.0),
        *([(ours.meant, theirs.meant, 0.9)] if synonyms else []),
    ]
    for our_runs, their_runs, worth in tables:
        for term in their_runs.keys() & our_runs.keys():
            for run in our_runs[term]:
                kinds = {sentence.literal_at[at].kind for at in run if at in sentence.literal_at}
                if kinds <= {"name", "number"} and (among is None or among.issuperset(run)):
                    found.update(run)
                    credit |= {
                        at: max(worth, credit.get(at, 0))
                        for their_run in their_runs[term]
                        for at in their_run
                    }
    if not found:
        return NO_MATCH
    return Match(
        frozenset(found), sum(credit.get(at, 0) for at in theirs.content) / len(theirs.content)
    )


@lru_cache(maxsize=256)
def _runs(sentence: Sentence) -> dict[str, list[Tokens]]:
    """Every run of tokens that cuts no value but a name, by its spelling."""
    runs = defaultdict(list)
    words = [token.word for token in sentence.tokens]
    edges = [at for at in range(len(words) + 1) if not _cuts(sentence, at)]
    for n, start in enumerate(edges):
        for end in edges[n + 1 : n + 25]:
            if sentence.content.intersection(range(start, end)) or sentence.verbs.intersection(
                range(start, end)
            ):
                runs[joined(words[start:end])].append(frozenset(range(start, end)))
    return runs


def _cuts(sentence: Sentence, at: int) -> bool:
    literal = sentence.literal_at.get(at)
    if literal is None or sentence.literal_at.get(at - 1) is not literal:
        return False
    return literal.kind != "name" or " " not in sentence.gap(at)


def spelled(sentence: Sentence, text: str, among: Tokens | None = None) -> Match:
    """Where the sentence says exactly this text, but for case, spacing and punctuation."""
    for run in _runs(sentence).get(squash(text[: _LONGEST_NAME * 10]), ()):
        if among is None or run <= among:
            return Match(run, 1.0)
    return NO_MATCH


def names(sentence: Sentence, text: str, among: Tokens | None = None) -> Match:
    """Where the sentence names this text as a whole.

    A name must be there in full: "Brass Lantern" is not "Storm Lantern". A title written as prose
    may be described in other words, if most of its own are among them, or if it has every word of
    the description.
    """
    if len(text) > _LONGEST_NAME:
        return NO_MATCH
    if exact := spelled(sentence, text, among):
        return exact
    loose = overlap(sentence, text, among, synonyms=False)
    if not loose or any(sentence.tokens[at].is_han for at in loose.tokens):
        return NO_MATCH
    tokens = _tightest(sentence, loose.tokens)
    loose = overlap(sentence, text, tokens, synonyms=False)
    if loose and is_person(text) and _is_one_name(sentence, tokens):
        return Match(tokens, ONE_NAME)
    theirs = {token.word for token in tokenize(text)}
    if loose.fit > 0.99 and _is_counted(sentence, tokens):
        theirs.add(f"{tokenize(text)[-1].word}s")
    if not loose or any(
        at in sentence.literal_at and sentence.tokens[at].word not in theirs for at in tokens
    ):
        return NO_MATCH
    between = sentence.content.intersection(range(min(tokens), max(tokens))) - tokens
    if between & sentence.hard or _cuts(sentence, min(tokens)) or _cuts(sentence, max(tokens) + 1):
        return NO_MATCH
    if loose.fit > 0.99 and not between:
        return Match(tokens, 0.9)
    if between:
        return NO_MATCH
    if (
        loose.fit >= 0.2
        and _is_whole_description(sentence, tokens)
        and (_is_prose(text) or len(tokenize(text)) > min(len(tokens) + 1, 3))
    ):
        return Match(tokens, DESCRIBED)
    most_of_it = (
        len(tokens & sentence.content) >= 3 and not tokens <= sentence.hard and loose.fit >= 0.7
    )
    return Match(tokens, 0.8 * loose.fit) if most_of_it and _is_prose(text) else NO_MATCH


def _is_counted(sentence: Sentence, tokens: Tokens) -> bool:
    """ "3 Oak Stools" are of the Oak Stool. A value on its own has lost its count."""
    before = {min(tokens) - 1, min(tokens) - 2}
    numbers = {at for at, each in sentence.literal_at.items() if each.kind == "number"}
    return not sentence.verbs or bool(before & (numbers | sentence.having("intents.count")))


def is_person(text: str) -> bool:
    return bool(FULL_NAME.fullmatch(text)) and text.istitle() and begins(text, "people.given")


def _is_one_name(sentence: Sentence, tokens: Tokens) -> bool:
    """ "Priya" may be Priya Nair, and "Priya Rao" may not."""
    name = sentence.literal_at.get(min(tokens))
    return (
        name is not None
        and name.kind == "name"
        and sentence.tokens_of(name) == tokens
        and len(tokens) == 1
    )


def _is_whole_description(sentence: Sentence, tokens: Tokens) -> bool:
    """Whether these are all the words of a phrase: "about the slow search", "the slow search
    ticket", or a value on its own.
    """
    content, about = (
        sentence.content - sentence.having("grammar.about"),
        sentence.having("grammar.about"),
    )
    if not (tokens := tokens & content) & sentence.soft or tokens & sentence.hard:
        return False
    if len(tokens) < 2 and (
        min(tokens) - 1 not in sentence.having("grammar.topic")
        or tokens <= sentence.having("synonyms.")
    ):
        return False

    def ends(last: int) -> bool:
        after = min((at for at in content if at > last), default=len(sentence.tokens))
        parted = after == len(sentence.tokens) or any(
            map(sentence.breaks_before, range(last + 1, after + 1))
        )
        return (
            parted
            or last + 1
            in sentence.having(
                "grammar.towards", "grammar.joiner", "grammar.subject", "grammar.source"
            )
            - about
        )

    before = max((at for at in content if at < min(tokens)), default=-1)
    lead, nouns = range(before + 1, min(tokens)), sentence.having("synonyms.", "grammar.generic")
    if about.intersection(lead) or (before < 0 and not sentence.verbs):
        return ends(max(tokens))
    if tokens <= sentence.background - nouns and (
        before < min(tokens) - 1 or sentence.is_verbish(before)
    ):
        return ends(max(tokens))  # "We have dropped the radio ads, so delete that"
    if min(tokens) - 1 not in sentence.having("grammar.definite"):
        return False
    if (
        max(tokens) + 1
        in (sentence.having("synonyms.") if tokens <= nouns else nouns) - sentence.hard
    ):
        return ends(max(tokens) + 1)
    # "when is the stock check due"
    is_asked = sentence.intent == "ask" and min(tokens) - 2 in sentence.having("grammar.subject")
    is_placed = (
        min(tokens) - 2 in sentence.having("grammar.owner", "grammar.target")
        or min(tokens) - 2 in sentence.verbs
    )
    return (is_placed or is_asked) and ends(max(tokens)) and not tokens <= nouns


def _tightest(sentence: Sentence, tokens: Tokens) -> Tokens:
    """The largest group of these tokens with at most one word of content between neighbours."""
    groups: list[set[int]] = []
    for at in sorted(tokens):
        if groups and len(sentence.content.intersection(range(max(groups[-1]) + 1, at))) <= 1:
            groups[-1].add(at)
        else:
            groups.append({at})
    largest = max(groups, key=len)
    return frozenset(largest)


def _is_prose(text: str) -> bool:
    tokens = tokenize(text)
    return sum(text[tokens[at].start].islower() for at in _terms(text).content) >= 2


@lru_cache(maxsize=50_000)
def pieces(text: str) -> tuple[str, ...]:
    """The text, and the parts of it that punctuation or layout sets apart: `Milestone: 2.1` has
    `2.1`.
    """
    kept = _BRACKETED.sub(
        lambda found: f" {found[1]} " if is_just(found[1], "grammar.variant") else found[0], text
    )
    parts = [text, *text.split("\n"), *_PIECES.split(kept)]
    parts += [found[1] for found in map(_ACTED_ON.fullmatch, parts) if found]
    parts += [number for part in parts for number in _NUMBERED.findall(part)]
    parts += [step for part in parts if _PATH.fullmatch(part.strip()) for step in part.split("/")]
    return tuple(dict.fromkeys(part.strip() for part in parts if tokenize(part)))


def named_pieces(sentence: Sentence, text: str, among: Tokens | None = None) -> list[Match]:
    """Each piece of the text that the sentence names, and each date of the sentence that the text
    falls in.
    """
    lines = {line.strip() for line in (text, *text.split("\n"))}
    named = ((piece, match) for piece in pieces(text) if (match := names(sentence, piece, among)))
    found = [
        match if piece in lines else Match(match.tokens, _PART * match.fit)
        for piece, match in named
    ]
    for literal in sentence.literals:
        dated = (
            literal.kind in ("date", "period")
            and len(text) < 40
            and any(falls_in(day, literal.value) for day in days_in(text))
        )
        if dated or (literal.kind == "money" and same_number(text, literal.value)):
            tokens = sentence.tokens_of(literal)
            found += [Match(tokens, 1.0)] if among is None or tokens <= among else []
    kept: list[Match] = []
    for match in sorted(found, key=lambda match: (-len(match.tokens), -match.fit)):
        if not any(match.tokens & other.tokens for other in kept):
            kept.append(match)
    return kept


def means(sentence: Sentence, text: str, among: Tokens | None = None) -> Match:
    """Where the sentence names this option or label, also by a synonym.

    It never takes a part of a name.
    """
    if named := names(sentence, text, among):
        return named
    loose = overlap(sentence, text, among)
    if not loose:
        return NO_MATCH
    loose = overlap(sentence, text, _tightest(sentence, loose.tokens))
    whole_names = all(
        sentence.tokens_of(sentence.literal_at[at]) <= loose.tokens
        for at in loose.tokens
        if at in sentence.literal_at
    )
    return Match(loose.tokens, 0.9 * loose.fit) if loose.fit >= 0.85 and whole_names else NO_MATCH


@lru_cache(maxsize=1000)
def phrase(text: str) -> Sentence:
    """A value on its own, to be matched as the sentence that held it was."""
    return Sentence(f"the {text}")


def says(value: str, text: str) -> float:
    """How well a page's text, or a piece of it, is this value; 0 unless all of the value is
    accounted for.
    """
    if squash(value) == squash(text):
        return 1.0 if value.strip().casefold() == text.strip().casefold() else 0.99
    wanted = phrase(value)
    found = named_pieces(wanted, text)
    needed = (wanted.hard | wanted.soft) or wanted.content
    if not found or not needed <= frozenset().union(*(match.tokens for match in found)):
        return 0.0
    return 0.95 * min(match.fit for match in found)
