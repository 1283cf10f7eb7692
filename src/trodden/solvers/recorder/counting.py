"""How to answer "how many", where the page has no number that a person could mark."""

from __future__ import annotations

from collections.abc import Sequence

from trodden.core.page import Snapshot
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
    condition.
    """
    page = steps[-1].after
    rows = main_list(page)
    if not rows or not sentence.having("intents.count"):
        return None
    named = named_records(sentence, page.but(records=tuple(rows)), sentence.content)
    best = max(named, key=lambda row: len(row.tokens), default=None)
    said = _said_by(sentence, steps, page) | (best.tokens if best else frozenset())
    if (sentence.hard | sentence.soft) - sentence.having("intents.count") - said:
        return None
    keys = record_claim(Goal(sentence), best, ()).keys if best else ()
    return Lookup(kind="count", record=keys, columns=columns(rows[0])[:3])


def _said_by(sentence: Sentence, steps: Sequence[Step], page: Snapshot) -> Tokens:
    texts = [*titles(page), *columns(main_list(page)[0])]
    for action in (step.action for step in steps):
        texts += [action.value, action.target.label or action.target.name] if action.target else []
    return frozenset().union(*(overlap(sentence, text).tokens for text in texts))
