"""`α·seek + β·judge`, as a config composes it."""

from __future__ import annotations

from collections.abc import Mapping

from trodden.core.page import Snapshot
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.reward import judge
from trodden.solvers.search.reward.balance import Experience, weights
from trodden.solvers.search.reward.config import RewardConfig
from trodden.solvers.search.reward.event import Event, Score
from trodden.solvers.search.reward.goals import Goals
from trodden.solvers.search.reward.learned import likelihood
from trodden.solvers.search.reward.network import Network
from trodden.solvers.search.reward.seek import Likeness, Seek
from trodden.solvers.search.reward.similarity import cosine


class SeekJudge:
    def __init__(
        self,
        config: RewardConfig | None = None,
        rules: Mapping[str, judge.Rule] | None = None,
        learned: Network | None = None,
        likeness: Likeness = cosine,
    ) -> None:
        """`rules` are the caller's own terms of Judge; what they return is added as it is."""
        self._config, self._rules, self._learned = config or RewardConfig(), rules or {}, learned
        self._seek = Seek(self._config.seek, self._config.gamma, likeness)
        self.experience = Experience()
        self._succeeded: bool | None = None  # None before an episode's first step

    def begin(self, sentence: Sentence, page: Snapshot, goals: Goals) -> None:
        """The weights and the level change only here, so that no episode gains by lasting
        longer.
        """
        if self._config.curriculum and self._succeeded is not None:
            self.experience = self.experience.after_episode(
                self._succeeded, self._config.curriculum
            )
        self._goals, self._now, self._succeeded = goals, goals.on(page), None
        self._weights = weights(self._config, self.experience.steps)
        self._seek.begin(sentence, page, self._now)

    def score(self, event: Event) -> Score:
        judged, following = (
            self._judge(event),
            self._now if event.success else self._goals.on(event.after, event.trace),
        )
        sought = self._seek.terms(event, self._now, following)
        self._now, self._succeeded = following, event.success
        seek, rating, known = sum(sought.values()), sum(judged.values()), self.experience
        known = known.but(
            steps=known.steps + 1,
            seek=known.seek.having_seen(seek),
            judge=known.judge.having_seen(rating),
        )
        if self._config.normalise:
            seek, rating = known.seek.normalised(seek), known.judge.normalised(rating)
        self.experience, (alpha, beta) = known, self._weights
        parts = {f"seek.{name}": amount for name, amount in sought.items()}
        parts |= {f"judge.{name}": amount for name, amount in judged.items()}
        parts |= {"seek": seek, "judge": rating, "alpha": alpha, "beta": beta}
        return Score(
            alpha * seek + beta * rating,
            parts,
            ends=self._config.judge.danger_ends and judged["danger"] < 0,
        )

    def _judge(self, event: Event) -> dict[str, float]:
        sizes, last = self._config.judge, len(judge.LEVELS) - 1
        level = self.experience.level if self._config.curriculum else last
        terms = {
            rule.__name__: 0.0
            - getattr(sizes, rule.__name__) * rule(event, self._now) * (at <= level)
            for at, rules in enumerate(judge.LEVELS)
            for rule in rules
        }
        terms["efficiency"] = (
            sizes.efficiency * judge.efficiency(event, self._goals.reference) * (level == last)
        )
        if self._learned:  # never above 0, so that it cannot be farmed
            rated = level == last and len(event.features)
            terms["style"] = (
                sizes.style * (likelihood(self._learned, event.features).item() - 1)
                if rated
                else 0.0
            )
        return terms | {name: float(rule(event, self._now)) for name, rule in self._rules.items()}
