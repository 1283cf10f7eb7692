"""What each weight and each doubt of the search is worth, from recorded searches.

SEARCHES=DIR testbed score --cmd "python benchmarks/ablation.py" # trodden, which also records each
search python benchmarks/ablation.py report DIR

A weight of a reading or a field is set to 0, or a doubt is passed over, and the recorded pages are
read again: the report counts the searches whose best reading, or its rivals, are then others. A
weight of a move cannot be replayed, as other pages would be loaded. For it the report estimates the
loads that it saved on the way to the page that was acted on.
"""

import os
import pickle
import re
import sys
import uuid
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from trodden.cli import main
from trodden.solvers.search import fields, moves, reading
from trodden.solvers.search.frontier import Frontier
from trodden.solvers.search.scout import Scout
from trodden.solvers.search.searcher import MARGIN, Searcher

TOP = 12  # the readings whose pages are read again


def record(folder):
    pops, came_by, visits = [], {}, []
    pop, take, read, search = Frontier.pop, Scout.take, Searcher._read, Searcher.search

    def noting_pop(self, *wanted):
        waiting = [(self._promise(*pair), pair[1]) for pair in self._waiting.values()]
        if (move := pop(self, *wanted)) and not wanted:
            pops.append((move, waiting))
        return move

    async def noting_take(self, move):
        if visit := await take(self, move):
            came_by[id(visit.page)] = move
        return visit

    async def noting_search(self, *given):
        best = await search(self, *given)
        way, visit = [], best and best.reading.visit
        while visit and (move := came_by.pop(id(visit.page), None)):
            way.append(move)
            visit = move.origin
        failed = {
            (each.visit.page.url, each.summary)
            for each, trial in self._trials.items()
            if trial.failure
        }
        near = {each.reading.visit: None for each in self.ranked()[:TOP]}
        kept = (
            self._goal,
            visits,
            [*near],
            [*self._site_words],
            self._refused,
            failed,
            loads_saved(pops, way),
        )
        (folder / f"{uuid.uuid4()}.pickle").write_bytes(pickle.dumps(kept))
        pops.clear(), visits.clear()
        return best

    Frontier.pop, Scout.take, Searcher.search = noting_pop, noting_take, noting_search
    Searcher._read = lambda self, visit: (visits.append(visit), read(self, visit))[1]
    main()


def loads_saved(pops, way):
    """For each weight: the moves that would have gone before one of the way, less those that would
    then have waited.
    """
    saved = Counter()
    for taken, waiting in pops:
        on_way = next((move for _, move in waiting if move in way), None)
        for name in moves.WEIGHTS if on_way else ():
            without = {move: promise - move.promise.get(name, 0) for promise, move in waiting}
            if taken is on_way:
                saved[name] += len(
                    {
                        move.template
                        for move, promise in without.items()
                        if promise > without[on_way] + 1e-9
                    }
                )
            else:
                saved[name] -= without[on_way] > without[taken] + 1e-9
    return saved


def pattern(doubt):
    return re.sub(r'(?s)".*"|\d+|(?<=replace ).*|(?<=needs ).*', "…", doubt)


def accounts(search):
    goal, _, near, site_words, refused, failed, _ = search
    searcher = Searcher(None, goal, set(), None, print, None)
    searcher._refused = refused
    readings = (
        each
        for visit in near
        for each in searcher._readings_of(visit)
        if (visit.page.url, each.summary) not in failed
    )
    return [(each, reading.account(goal, each, site_words)) for each in readings]


def decision(accounted, passed_over=""):
    sure = [
        (each, account)
        for each, account in accounted
        if all(pattern(doubt) == passed_over for doubt in account.doubts)
    ]
    scores = [
        (account.score - account.parts.get("doubts", 0), each.outcome or each.summary)
        for each, account in sure
    ]
    return {result for score, result in scores if score > max(scores)[0] - MARGIN}


@contextmanager
def zeroed(module, name):
    with patch.dict(module.WEIGHTS, {name: 0}):
        yield


def report(folder):
    changed, saved, count = Counter(), Counter(dict.fromkeys(moves.WEIGHTS, 0)), 0
    for count, path in enumerate(sorted(folder.glob("*.pickle")), 1):  # noqa: B007
        search = pickle.loads(path.read_bytes())
        saved.update(search[-1])
        chosen = decision(accounted := accounts(search))
        for doubt in {pattern(doubt) for _, account in accounted for doubt in account.doubts}:
            changed[f"doubt: {doubt}"] += decision(accounted, doubt) != chosen
        for module in (reading, fields):
            for name in module.WEIGHTS:
                with zeroed(module, name):
                    changed[f"{module.__name__.rpartition('.')[2]}: {name}"] += (
                        decision(accounts(search)) != chosen
                    )
    print(f"Of {count} searches, those that end otherwise without:")
    print(*(f"{searches:5} {rule}" for rule, searches in changed.most_common()), sep="\n")
    print(
        "Loads saved by a move's weight:",
        *(f"{loads:5} {name}" for name, loads in saved.most_common()),
        sep="\n",
    )


if __name__ == "__main__":
    report(Path(sys.argv[2])) if sys.argv[1] == "report" else record(Path(os.environ["SEARCHES"]))
