"""The terms under which a tasklet is indexed, and by which a sentence looks for it."""

from __future__ import annotations

from itertools import pairwise

from trodden.core.tasklet import Tasklet
from trodden.core.template import expand
from trodden.text.tokens import tokenize


def terms_of(text: str) -> set[str]:
    """Stems, and pairs of neighbouring stems."""
    stems = [token.stem for token in tokenize(text)]
    return {*stems, *map(" ".join, pairwise(stems))}


def index_terms(tasklet: Tasklet) -> set[str]:
    """Those of its wordings, its summary and its steps."""
    wordings = [
        expand(wording, lambda *_: " ") for wording in (tasklet.sentence, *tasklet.wordings)
    ]
    return set().union(*map(terms_of, [*wordings, tasklet.summary, *tasklet.labels]))
