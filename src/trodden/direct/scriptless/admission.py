"""Decides whether a tasklet may run with no scripts, and keeps that up with each taped run."""

from __future__ import annotations

from trodden.core.frozen import Frozen
from trodden.direct.errors import MISFITS, NEEDS_A_RUN, ObstacleError
from trodden.direct.scriptless.familiar import Familiar

_ENOUGH = 2  # digests, to tell that something has varied


class Way(Frozen):
    """What the runs have shown in which the browser and the pages alone came to the same."""

    runs: int = 1
    familiar: Familiar
    headers: dict[str, str]  # that say which browser it is
    status: int  # of the reply to the write, or 0
    unshown: frozenset[str]  # the labels of typed words that the site has not always shown
    values: frozenset[str]  # digests; none if it takes no value
    answers: frozenset[str]  # likewise
    has_fetched: bool  # a script has loaded data

    def merged(self, later: Way) -> Way:
        if (self.status, self.familiar.adjusted) != (later.status, later.familiar.adjusted):
            raise ObstacleError("its write differs from run to run")
        return later.but(
            runs=self.runs + 1,
            familiar=self.familiar.merged(later.familiar),
            unshown=self.unshown | later.unshown,
            values=self.values | later.values if len(self.values) < _ENOUGH else self.values,
            answers=self.answers | later.answers if len(self.answers) < _ENOUGH else self.answers,
            has_fetched=self.has_fetched or later.has_fetched,
        )

    @property
    def obstacle(self) -> str:
        """One answer may be what a page says before its script has put the right one there."""
        may_be_a_placeholder = len(self.answers) == 1 and (self.values or self.has_fetched)
        if self.runs < 2 or len(self.values) == 1 or may_be_a_placeholder:
            return NEEDS_A_RUN
        return ""


class Scriptless(Frozen):
    way: Way | None = None
    obstacle: str = NEEDS_A_RUN  # or nothing, if it may be used
    failures: int = 0  # taped runs in a row that have differed

    def after(self, run: Way | ObstacleError, was_surprised: bool) -> Scriptless:
        """A run that was handed to the browser may well be one that needs its scripts."""
        try:
            if isinstance(run, ObstacleError):
                raise run
            way = self.way.merged(run) if self.way else run
        except ObstacleError as error:
            if was_surprised and not self.obstacle and self.failures + 1 < MISFITS:
                return self.but(failures=self.failures + 1)
            return Scriptless(obstacle=str(error), failures=self.failures + 1)
        return Scriptless(way=way, obstacle=way.obstacle)
