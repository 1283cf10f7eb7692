"""The terms under which a tasklet is indexed, and by which a sentence looks for it."""

from __future__ import annotations

from itertools import pairwise

from trodden.core.tasklet import Tasklet
from trodden.core.template import expand
from trodden.solvers.search.language.vocabulary import positions, senses
from trodden.text.tokens import tokenize


def terms_of(text: str) -> set[str]:
    """Stems, pairs of neighbouring stems, and the vocabulary's senses, so that "client" finds "customer"."""
    stop = positions(text, "grammar.stop")
    stems = [token.stem for at, token in enumerate(tokenize(text)) if at not in stop]
    meant = {
        sense.name for sense in senses(text) if sense.name.startswith(("synonyms.", "effects."))
    }
    return {*stems, *map(" ".join, pairwise(stems)), *meant}


def index_terms(tasklet: Tasklet) -> set[str]:
    """Those of its summary, its other wordings and its steps."""
    wordings = [
        expand(wording, lambda *_: " ") for wording in (tasklet.sentence, *tasklet.wordings)
    ]
    return set().union(*map(terms_of, [*wordings, *tasklet.labels]))
