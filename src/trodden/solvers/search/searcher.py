"""The best-first loop: read each page, try the best reading, and stop when one is sure and has no
rival.
"""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from trodden.core.actions import Action
from trodden.core.outcome import Candidate
from trodden.core.protocols import Progress
from trodden.core.urls import route
from trodden.runtime.kinds import subject_of
from trodden.solvers.advice import Advice
from trodden.solvers.search.changes import change_readings
from trodden.solvers.search.checks.pages import asks_to_sign_in
from trodden.solvers.search.claims import claimed
from trodden.solvers.search.finding import turning
from trodden.solvers.search.frontier import Frontier
from trodden.solvers.search.goal import Goal
from trodden.solvers.search.language.matching import overlap, spelled
from trodden.solvers.search.moves import moves_from
from trodden.solvers.search.ordering import order_readings
from trodden.solvers.search.places import place_readings
from trodden.solvers.search.questions import answer_readings
from trodden.solvers.search.reading import Account, Reading, account, literally_claimed
from trodden.solvers.search.scout import Scout, Trial
from trodden.solvers.search.visit import Move, Visit
from trodden.text.embeddings import Meaning
from trodden.text.tokens import tokenize

MAX_VISITS = 120
MARGIN = 0.02  # a different result that scores within this is a rival
PATIENCE = 10  # more visits, after a reading that leaves a word over
DESPAIR = 35  # visits in a row that bring no better reading
DESPAIR_S = 20.0  # or seconds
LOST = 8  # such visits, after which a model is asked the way
SHOWN = 5
_LONG_LIST = 3  # pages turned


@dataclass(frozen=True)
class Ranked:
    reading: Reading
    account: Account
    trial: Trial | None = None

    @property
    def result(self) -> object:
        """Readings that come to the same thing are not rivals."""
        if self.trial and self.trial.answer is not None and not self.reading.outcome:
            return self.trial.answer
        return self.reading.outcome or self.reading.summary

    def candidate(self) -> Candidate:
        account = self.account
        return Candidate(
            reading=self.reading.summary,
            score=round(account.score, 3),
            parts=account.parts,
            doubts=account.doubts,
        )


@dataclass
class _Progress:
    """When the search last came nearer."""

    score: float = -1.0
    share: float = 0.0  # of the sentence that a page has accounted for
    visits: int = 0
    moment: float = field(default_factory=time.monotonic)

    def note(self, visits: int, score: float, share: float) -> None:
        if score > self.score + MARGIN:
            self.score, self.visits, self.moment = score, visits, time.monotonic()
        if share > self.share:
            self.share, self.moment = share, time.monotonic()

    def is_hopeless(self, visits: int) -> bool:
        return visits - self.visits > DESPAIR or time.monotonic() - self.moment > DESPAIR_S


class Searcher:
    def __init__(
        self,
        scout: Scout,
        goal: Goal,
        origins: set[str],
        meaning: Meaning,
        progress: Progress,
        advice: Advice,
    ) -> None:
        self._scout, self._goal, self._origins, self._meaning, self._progress = (
            scout,
            goal,
            origins,
            meaning,
            progress,
        )
        self._frontier, self._advice = Frontier(), advice
        self._readings: list[Reading] = []
        self._trials: dict[Reading, Trial] = {}
        self._site_words: dict[str, None] = {}
        self._accounts: dict[Reading, Account] = {}
        self._refused: set[Action] = set()
        self._seen: set[object] = set()
        self.met_sign_in = self.ran_out_of_time = False
        self._most_claimed = 0.0
        self._pages_turned = 0  # of a list that has more
        self.names: dict[str, None] = {}  # of the records seen, to suggest the nearest

    async def search(self, starts: list[Visit], deadline: float) -> Ranked | None:
        """The reading to act on, if there is one."""
        for start in starts:
            self._read(start)
        sure_since: int | None = None
        progress = _Progress()
        for visits in range(MAX_VISITS):
            best = await self._best_tried()
            sure_since = None if best is None else visits if sure_since is None else sure_since
            if best and (closer := self._closer_to(best)):
                await self._take(closer)
                continue
            patience = PATIENCE * (1 if best and best.account.left else 0.4)
            if best and (self._is_complete(best) or visits - (sure_since or 0) >= patience):
                break
            score = max((each.score for each in self._accounts.values()), default=0)
            progress.note(visits, score, self._most_claimed)
            self.ran_out_of_time = time.monotonic() > deadline
            if self.ran_out_of_time or progress.is_hopeless(visits):
                break
            is_lost = best is None and visits - progress.visits == LOST
            advised = await self._advised_move() if is_lost else None
            if (move := advised or self._frontier.pop()) is None:
                break
            await self._take(move)
        best = await self._best_tried()
        if best is None or not (rivals := await self._rivals(best)):
            return best
        close = [best, *rivals]
        readings = [
            f"{each.reading.summary} (at {route(each.reading.visit.page.url)[0]})" for each in close
        ]
        meant = await self._advice.choice(
            self._goal.sentence.text, "Which reading does the task mean?", readings
        )
        return None if meant is None else close[meant]

    @property
    def limit(self) -> str:
        """What it has left unread."""
        if self._pages_turned < _LONG_LIST:
            return ""
        return f"it has read only the first {self._pages_turned + 1} pages of a longer list"

    async def _advised_move(self) -> Move | None:
        moves = self._frontier.best(20) if self._advice else []
        ways = [f"{move.label} (on the page {move.origin.page.title})" for move in moves]
        chosen = await self._advice.choice(
            self._goal.sentence.text, "Which link or control leads towards the task?", ways
        )
        return None if chosen is None else self._frontier.pop(lambda move: move is moves[chosen])

    async def _take(self, move: Move) -> None:
        self._progress(f"Looking: {move.label}")
        if visit := await self._scout.take(move):
            if visit.paged:
                turned = visit.depth - visit.paged.depth
                self._pages_turned = turned if turning(visit.page) else 0
            self._read(visit)

    def _closer_to(self, best: Ranked) -> Move | None:
        """A control on the best reading's page that bears a word which the reading takes by a
        synonym, or the verb's noun.
        """
        sentence = self._goal.sentence
        loose = sentence.soft - literally_claimed(self._goal, best.reading)
        verb = self._goal.clause.verb & sentence.having("synonyms.") - claimed(best.reading.claims)
        return self._frontier.pop(
            lambda move: (
                move.origin is best.reading.visit
                and bool(
                    spelled(sentence, move.label, loose)
                    or overlap(sentence, move.label, verb).fit > 0.85
                )
            )
        )

    def _read(self, visit: Visit) -> None:
        page = visit.page
        state = (
            page.url,
            page.text,
            claimed(visit.claims),
            claimed(visit.begun),
            visit.downloaded,
            bool(visit.gained),
        )
        if state in self._seen:
            return
        self._seen.add(state)
        self._most_claimed = max(self._most_claimed, self._goal.share(claimed(visit.claims)))
        self.met_sign_in |= asks_to_sign_in(page)
        labels = [
            text
            for each in page.elements
            if not each.record
            for text in (each.label or each.name, *(option.label for option in each.options))
        ]
        words = {
            text: None
            for text in labels
            if 0 < len(tokenize(text)) <= 4 and text not in self._site_words
        }
        if words:
            self._site_words |= words
            self._accounts = {
                reading: kept
                for reading, kept in self._accounts.items()
                if kept.doubts or not kept.left
            }
        self.names |= {
            line: None
            for record in page.records
            if (not record.region and not visit.echoed) or len(record.cells) > 2
            for cell in record.cells
            for line in cell.text.split("\n")
            if len(line) < 100
        }
        self._readings += self._readings_of(visit)
        self._frontier.add(
            moves_from(self._goal, visit, self._origins, self._meaning, self._scout.bonus)
        )

    def _readings_of(self, visit: Visit) -> Iterator[Reading]:
        goal = self._goal
        if goal.sentence.intent == "change":
            yield from change_readings(goal, visit, self._refused)
            yield from order_readings(goal, visit)
            return
        if goal.sentence.intent == "go":
            yield from place_readings(goal, visit)
        if goal.sentence.intent == "ask" or (
            goal.is_verb("intents.show") and goal.sentence.having("grammar.owner")
        ):
            yield from answer_readings(goal, visit)

    def ranked(self) -> list[Ranked]:
        """Every reading, the best first."""
        ranked = []
        for reading in self._readings:
            trial = self._trials.get(reading)
            if reading not in self._accounts:
                failed = (
                    replace(reading, doubts=(*reading.doubts, trial.failure))
                    if trial and trial.failure
                    else reading
                )
                self._accounts[reading] = account(self._goal, failed, list(self._site_words))
            if not (trial and trial.leads_to):
                ranked.append(Ranked(reading, self._accounts[reading], trial))
        return sorted(
            ranked,
            key=lambda each: (
                bool(each.account.doubts),
                -each.account.score,
                len(each.reading.visit.page.url),
            ),
        )

    def shortlist(self) -> list[Ranked]:
        """The best few that differ, in an order that the same call gives again."""
        distinct: dict[object, Ranked] = {}
        for each in self.ranked():
            distinct.setdefault(
                (each.result, each.reading.summary if each.account.doubts else ""), each
            )
        return list(distinct.values())[:SHOWN]

    async def tried(self, ranked: Ranked) -> Ranked:
        if ranked.trial is None:
            self._progress(f"Trying: {ranked.reading.summary}")
            trial = self._trials[ranked.reading] = await self._scout.try_out(ranked.reading)
            self._accounts.pop(ranked.reading, None)
            if trial.leads_to:
                self._read(trial.leads_to)
            if trial.refused and trial.refused not in self._refused:
                self._refused.add(trial.refused)
                visits = {
                    each.visit: None for each in self._readings if trial.refused in each.actions
                }
                self._readings = [
                    each
                    for each in self._readings
                    if each.visit not in visits or each in self._trials
                ]
                self._readings += [each for visit in visits for each in self._readings_of(visit)]
            return replace(ranked, trial=trial)
        return ranked

    async def _best_tried(self) -> Ranked | None:
        while (ranked := self.ranked()) and not ranked[0].account.doubts:
            alike = (
                each
                for each in ranked
                if each.result == ranked[0].result
                and each.account.score > ranked[0].account.score - 0.1
            )
            if tried := next(
                (each for each in alike if each.trial and not each.account.doubts), None
            ):
                return tried
            await self.tried(ranked[0])
        return None

    def _is_complete(self, best: Ranked) -> bool:
        """No word is left, and one of them says what kind of record is meant."""
        claims, sentence = best.reading.claims, self._goal.sentence
        exact = all(claim.fit > 0.85 or claim.kind == "place" for claim in claims)
        placed = (
            not best.reading.actions
            or bool(claimed(claims) & sentence.soft)
            or bool(self._goal.settled)
        )
        return (
            not best.account.left - sentence.background
            and placed
            and (exact or bool(best.reading.visit.depth > 1))
        )

    async def _rivals(self, best: Ranked) -> list[Ranked]:
        rivals: list[Ranked] = []
        close = [
            each
            for each in self.ranked()
            if not each.account.doubts and each.account.score > best.account.score - MARGIN
        ]
        for other in close[:6]:
            if other.reading is not best.reading and (
                other.result != best.result
                or other.reading.visit.page.url != best.reading.visit.page.url
            ):
                other = await self.tried(other)
                if (
                    other.trial
                    and not other.trial.failure
                    and not any(_same_effect(each, other) for each in (best, *rivals))
                ):
                    rivals.append(other)
        return rivals


def _same_effect(one: Ranked, other: Ranked) -> bool:
    first, second = one.trial and one.trial.request, other.trial and other.trial.request
    if first and second and (first.url, first.fields) == (second.url, second.fields):
        return True
    if first and second and first.url == second.url and _way(one) == _way(other):
        return True
    if first and second and first.method == second.method and one.result == other.result:
        by_tick = any(
            step.kind == "check" and not step.sets
            for each in (one, other)
            for step in each.reading.actions
        )
        return (
            subject_of(first) == subject_of(second)
            or one.reading.check.result == "removes"
            or by_tick
        )
    return one.result == other.result or _same_place(one.reading, other.reading)


def _way(ranked: Ranked) -> object:
    return (
        ranked.reading.visit.anchor,
        ranked.reading.visit.since,
        ranked.trial and ranked.trial.actions,
    )


def _same_place(one: Reading, other: Reading) -> bool:
    """The best is the page itself, and the other that page with a word marked or in another
    view.
    """
    (path, query), (other_path, other_query) = (
        route(one.visit.page.url),
        route(other.visit.page.url),
    )
    only_goes = not (one.actions or one.check.answer or one.visit.since)
    return (
        only_goes
        and path == other_path
        and query.items() < other_query.items()
        and bool(claimed(one.claims, "record"))
    )
