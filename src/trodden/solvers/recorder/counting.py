"""How to answer "how many", where the page has no number that a person could mark."""

from __future__ import annotations

from collections.abc import Sequence

from trodden.core.stages import Lookup
from trodden.core.trace import Step
from trodden.solvers.search.checks.answers import columns, main_list
from trodden.solvers.search.claims import record_claim
from trodden.solvers.search.goal import Goal
from trodden.solvers.search.language.matching import overlap
from trodden.solvers.search.language.records import named_records, titles
from trodden.solvers.search.language.sentence import Sentence, Tokens


def count_of(sentence: Sentence, steps: Sequence[Step]) -> Lookup | None:
    """The rows of the last page's list that have the sentence's values.

    None if the sentence has a word that neither they nor the steps account for, as that may be a
    condition; or if it names one record, as it then asks for a number in that row.
    """
    page = steps[-1].after
    rows = main_list(page)
    if not rows or not sentence.having("intents.count"):
        return None
    named = named_records(sentence, page.but(records=tuple(rows)), sentence.content)
    best = max(named, key=lambda row: len(row.tokens), default=None)
    if best and best.by_name:
        return None
    headers = [key.cell.header for key in best.keys] if best else []
    said = _said_by(sentence, steps, [*titles(page), *headers])
    said |= best.tokens if best else frozenset()
    if (sentence.hard | sentence.soft) - sentence.having("intents.count") - said:
        return None
    keys = record_claim(Goal(sentence), best, ()).keys if best else ()
    return Lookup(kind="count", record=keys, columns=columns(rows[0])[:3])


def _said_by(sentence: Sentence, steps: Sequence[Step], captions: Sequence[str]) -> Tokens:
    texts = list(captions)
    for action in (step.action for step in steps):
        texts += [action.value, action.target.label or action.target.name] if action.target else []
    return frozenset().union(*(overlap(sentence, text).tokens for text in texts))
