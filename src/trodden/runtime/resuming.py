"""Works out which of a run's commits an earlier run, which was cut short, has made already."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from trodden.core.outcome import Plan
from trodden.core.writes import Write
from trodden.store.unsettled import SentCommit, Unsettled

_UNANSWERED = "an earlier run sent {} and got no reply, and it is not shown; it would be sent again"
_UNLISTED = "an earlier run has made a part of this task, and its list did not have {}"
_UNMATCHED = "an earlier run sent {}, and this run cannot tell which of its steps that was"


class Rehearsed(NamedTuple):
    write: Write
    subjects: frozenset[str]
    changes_nothing: bool


class Resumption(NamedTuple):
    made: frozenset[int]  # places among the commits
    doubts: tuple[str, ...]  # for which a person must approve the rest


def may_resume(earlier: Unsettled) -> bool:
    """Whether there may be a rest to do."""
    has_got_on = any(commit.reply == "accepted" for commit in earlier.commits)
    return not earlier.flaw and (has_got_on or earlier.plan is not None)


def resumption(earlier: Unsettled, commits: Sequence[Rehearsed]) -> Resumption:
    """A commit that may be one of the earlier run's is taken for it, and so is not repeated."""
    unsent = listed_in(earlier.plan) if earlier.plan else []
    for sent in earlier.commits:
        _take(unsent, sent.write)
    left, pairs, new = list(earlier.commits), {}, []
    for place, commit in enumerate(commits):
        sent_for_it = (sent for sent in left if _is_for(sent, commit))
        if same := [sent for sent in sent_for_it if _is_same(sent.write, commit.write)]:
            pairs[place] = left.pop(left.index(same[0]))
    for place, commit in enumerate(commits):
        if place in pairs or _take(unsent, commit.write):
            continue
        alike = [sent for sent in left if _is_for(sent, commit)]
        alike.sort(key=lambda sent: sent.write.record != commit.write.record)
        if alike:
            pairs[place] = left.pop(left.index(alike[0]))
        else:
            new.append(commit.write)

    made = frozenset(place for place, sent in pairs.items() if _is_made(sent, commits[place]))
    doubts = [_UNANSWERED.format(pairs[place].write) for place in pairs.keys() - made]
    if earlier.plan and not earlier.plan.outstanding:
        doubts += [_UNLISTED.format(write) for write in new[:1]]
    else:
        doubts += [_UNMATCHED.format(sent.write) for sent in left[:1]]
    return Resumption(made, tuple(doubts))


def listed_in(plan: Plan) -> list[Write]:
    return [plan.write, *plan.further]


def covers(approved: Plan, rest: Plan) -> bool:
    listed = listed_in(approved)
    is_listed = all(_take(listed, write) for write in listed_in(rest))
    return is_listed and (approved.resends or not rest.resends)


def _take(writes: list[Write], write: Write) -> bool:
    """Removes the like of it, if there is one."""
    for place, other in enumerate(writes):
        if _is_same(other, write):
            del writes[place]
            return True
    return False


def _is_same(one: Write, other: Write) -> bool:
    """A hidden field may hold a time or a random key."""
    return (one.record, one.shown_changes) == (other.record, other.shown_changes)


def _is_for(sent: SentCommit, commit: Rehearsed) -> bool:
    return not commit.subjects.isdisjoint(sent.subjects)


def _is_made(sent: SentCommit, commit: Rehearsed) -> bool:
    """The site has accepted it, or the form no longer holds the old values."""
    old = {change.field: change.old for change in sent.write.shown_changes}
    has_moved_on = any(
        old.get(change.field, change.old) != change.old for change in commit.write.shown_changes
    )
    return sent.reply == "accepted" or commit.changes_nothing or has_moved_on
