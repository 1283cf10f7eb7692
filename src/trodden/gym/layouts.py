"""Changed layouts, on which a policy is tested: the order of fields, the wording of labels, and
styles.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from trodden.core.errors import InputError
from trodden.solvers.search.acting import staging
from trodden.solvers.search.acting.tab import Tab
from trodden.solvers.search.language.vocabulary import entries, languages, senses
from trodden.text.tokens import tokenize

CHANGES = ("order", "labels", "styles")


def checked_changes(changes: Sequence[str] | str) -> tuple[str, ...]:
    changes = (changes,) if isinstance(changes, str) else tuple(changes)
    if unknown := set(changes) - set(CHANGES):
        raise InputError(
            f"A layout's changes are {', '.join(CHANGES)}; there is no {min(unknown)}."
        )
    return changes


def reworded(label: str, seed: int) -> str:
    """With a near synonym from the vocabulary in place of one of its words, where it has one."""
    tokens, random = tokenize(label), Random(f"{seed} {label}")
    for sense in (
        sense for sense in senses(label) if sense.name.startswith("synonyms.") and tokens
    ):
        start, end = tokens[sense.start].start, tokens[sense.end - 1].end
        listed = (
            entries(language.get("synonyms", {}).get(sense.name.partition(".")[2], ""))
            for language in languages()
        )
        near = [
            word
            for words in listed
            for word in words[:4]
            if word.isascii() == label.isascii() and not word.endswith("ed")
        ]
        if others := [word for word in near if word not in label.casefold()]:
            changed = label[:start] + random.choice(others) + label[end:]
            return changed[0].upper() + changed[1:]
    return label


@dataclass(frozen=True)
class Redesign:
    changes: tuple[str, ...]
    seed: int

    async def __call__(self, tab: Tab) -> None:
        labels = {
            each.label: reworded(each.label, self.seed)
            for each in tab.page.elements
            if each.label and "labels" in self.changes
        }
        await staging.redesign(
            tab, self.seed, "order" in self.changes, "styles" in self.changes, labels
        )
