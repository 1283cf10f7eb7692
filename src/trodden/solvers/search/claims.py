"""Which words of the sentence a page, and the way to it, account for."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from trodden.core.page import Record, Snapshot
from trodden.core.template import escaped
from trodden.core.urls import address, route
from trodden.solvers.search.goal import Goal
from trodden.solvers.search.language.criteria import ranks
from trodden.solvers.search.language.dates import days_in
from trodden.solvers.search.language.matching import named_pieces, overlap, phrase
from trodden.solvers.search.language.records import Named, titles
from trodden.solvers.search.language.sentence import Tokens
from trodden.solvers.search.language.vocabulary import has
from trodden.solvers.search.spans import span_slot
from trodden.text.tokens import HAN, squash


@dataclass(frozen=True)
class Claim:
    """A `place` shares some words with the sentence.

    A `record` and a `filter` are named by it in full.
    """

    kind: Literal["place", "record", "filter", "label", "value", "control"]
    tokens: Tokens
    by: str  # the page's own words
    fit: float = 1.0
    keys: tuple[str, ...] = ()  # of a record: a slot for each thing that it is known by
    by_name: bool = True
    twins: int = 0  # other records of its list that are named as well
    url: str = ""  # where it was made good


def claimed(claims: Iterable[Claim], *kinds: str) -> Tokens:
    return frozenset().union(
        *(claim.tokens for claim in claims if not kinds or claim.kind in kinds)
    )


def record_claim(goal: Goal, named: Named, others: Iterable[Named]) -> Claim:
    keys = sorted(
        named.keys,
        key=lambda key: (any(goal.is_date(at) for at in key.match.tokens), -len(key.match.tokens)),
    )
    twins = [
        other.record
        for other in others
        if other.record is not named.record and other.record.group == named.record.group
        if not named.criteria
        and other.tokens >= named.tokens
        and (other.fit, other.by_name) >= (named.fit, named.by_name)
    ]
    slots = [
        span_slot(
            goal.sentence, key.match.tokens, _key_name(goal, key.match.tokens, key.cell.header)
        )
        for key in keys
    ]
    return Claim(
        "record",
        named.tokens,
        named.record.text[:120],
        named.fit,
        (*slots, *named.criteria, *_own_mark(named.record, twins)),
        bool(named.criteria)
        or (named.by_name and any(not goal.is_date(min(key.match.tokens)) for key in keys)),
        len(twins),
    )


def _own_mark(record: Record, twins: Sequence[Record]) -> list[str]:
    """A cell that none of its twins has, by which it is found again once the user has picked it."""
    theirs = {cell.text for twin in twins for cell in twin.cells}
    own = (
        cell.text
        for cell in record.cells
        if squash(cell.text) and not cell.hidden and len(cell.text) < 80
    )
    return [escaped(text) for text in own if twins and text not in theirs][:1]


def _key_name(goal: Goal, tokens: Tokens, header: str) -> str:
    return "when" if goal.is_date(min(tokens)) else header or "name"


def text_claims(goal: Goal, text: str, among: Tokens) -> list[Claim]:
    """What a link's or a heading's words account for."""
    sentence = goal.sentence
    named = [
        match
        for match in named_pieces(sentence, text, among)
        if match.tokens & (sentence.hard | sentence.soft) - sentence.verbs
    ]
    named = [
        match
        for match in named
        if not goal.is_date(min(match.tokens))
        or sentence.literal_at[min(match.tokens)].value in days_in(text)
    ]
    claims = [
        Claim("record", match.tokens, text, match.fit, (span_slot(sentence, match.tokens, "name"),))
        for match in named
    ]
    claims = [
        claim if _is_specific(goal, claim) else replace(claim, kind="place") for claim in claims
    ]
    plain = among - frozenset(sentence.literal_at) - claimed(claims)
    plain -= _parts_of_other_names(goal, text)
    shared = overlap(
        sentence, text, plain - (goal.field_words - overlap(sentence, text, synonyms=False).tokens)
    )
    if shared.tokens & sentence.content and len(text) < 80:
        claims.append(
            Claim(
                "place",
                shared.tokens - (sentence.hard - sentence.having("grammar.self")),
                text,
                shared.fit,
            )
        )
    return claims


def _parts_of_other_names(goal: Goal, text: str) -> Tokens:
    """Chinese names have no capitals.

    One that shares some characters with the sentence's, and has others, is another name.
    """
    sentence, shared = goal.sentence, frozenset[int]()
    for word in re.findall(f"[{HAN}]+", text[:80]):
        theirs = phrase(word)
        known = {at for sense in theirs.senses for at in range(sense.start, sense.end)}
        if theirs.content - known - overlap(theirs, sentence.text).tokens:
            shared |= overlap(sentence, word).tokens
    return shared - sentence.having("synonyms.")


def _is_specific(goal: Goal, claim: Claim) -> bool:
    """A name, a quote or a description. A plain word or two that a link bears is a section."""
    return (
        bool(claim.tokens & frozenset(goal.sentence.literal_at))
        or goal.sentence.weight(claim.tokens) > 2
        or claim.fit < 0.7
    )


def title_claims(goal: Goal, page: Snapshot, echoed: Tokens) -> list[Claim]:
    """A page of search results repeats the query in its title, and is not about it."""
    among = (goal.nameable | goal.wanted) - echoed
    claims = [claim for title in titles(page) for claim in text_claims(goal, title, among)]
    if not goal.made or goal.is_verb("intents.append"):
        claims += [
            each
            for name in _form_names(page)
            for each in text_claims(goal, name, among - claimed(claims))
            if each.kind == "record"
        ]
    if claimed(claims, "record"):  # the address says what kind of record it is: /ticket/8
        nouns = among & goal.sentence.soft - claimed(claims)
        kinds = (
            (part, overlap(goal.sentence, part, nouns))
            for part in route(page.url)[0].split("/")[:-1]
            if part.isalpha()
        )
        claims += [Claim("place", match.tokens, part) for part, match in kinds if match]
    return [replace(claim, url=page.url) for claim in claims]


def _form_names(page: Snapshot) -> list[str]:
    """The name of the record that the page's one form edits."""
    boxes = (
        each
        for each in page.elements
        if each.type == "text" and each.method != "GET" and not each.hidden
    )
    named = [
        each for each in boxes if has(each.label, "synonyms.name") and (each.method or each.field)
    ]
    return [each.value for each in named if len(named) == 1 and each.value and not each.record]


def still_holds(claim: Claim, url: str, progressed: bool) -> bool:
    """Words gathered along a path can be farmed, so each step must keep to what they named."""
    if address(url) == address(claim.url):
        return True
    (path, query), (old_path, old_query) = route(url), route(claim.url)
    kept = old_query.items() <= query.items()
    if claim.kind == "filter":
        return kept and bool(old_query)
    # /orders/7/items is as much that order's as /orders/7/summary
    numbered = claim.kind == "record" and re.fullmatch(r"(.*/\d+)/[a-z_-]+/?", old_path)
    # there, the query only set the view
    kept = kept or (path != old_path and bool(re.search(r"/\d+/?$", old_path)))
    under = kept and f"{path.rstrip('/')}/".startswith(
        (numbered[1] if numbered else old_path.rstrip("/")) + "/"
    )
    return under or (claim.kind == "place" and progressed)


def mentions(goal: Goal, page: Snapshot, claim: Claim) -> bool:
    """Whether a page that a record's control opened shows that record anywhere."""
    shown = squash(
        " ".join(
            [
                page.title,
                *(each.value for each in page.elements if each.is_field),
                page.text[:20_000],
            ]
        )
    )
    words = [
        goal.sentence.tokens[at]
        for at in claim.tokens & goal.sentence.content
        if not goal.is_date(at)
    ]
    return ranks(claim.keys) or all(token.word in shown or token.stem in shown for token in words)
