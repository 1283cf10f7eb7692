"""What a task asks of an agent, and how much."""

from __future__ import annotations

import re

from trodden.core.tasklet import Tasklet
from trodden.runtime.program import parse
from trodden.suites.app import Recording
from trodden.suites.format import SIMPLE_SKILLS, Difficulty, Kind, Skill

DESCRIPTIONS: dict[Skill, str] = {
    "navigate": "ends on a page",
    "lookup": "reads a value of one record",
    "change": "makes one change to one record",
    "filter": "lists the records that meet conditions",
    "aggregate": "counts, sums or averages over records",
    "ranking": "finds the top few by a measure, and lists them in order or changes the first",
    "hop": "finds one record by way of another, and then reads or changes it",
    "several writes": "needs two or more saves",
    "set": "changes every record that meets a condition",
    "condition": "changes something only if the data says so, and else calls skip",
}
_OF_QUESTIONS: dict[Skill, str] = {  # by what the program calls
    "ranking": r"\b(max|min|sorted)\(|\"(highest|lowest)\"",
    "aggregate": r"\b(sum|len|stated_count)\(",
    "hop": r"\bcall\(",
    "filter": r"\b(table|where)\(",
}
_FITTING: dict[Kind, tuple[Skill, ...]] = {
    "navigate": ("navigate", "filter", "hop"),
    "retrieve": ("lookup", "filter", "aggregate", "ranking", "hop"),
    "mutate": ("change", "ranking", "hop", "several writes", "set", "condition"),
}
_FEW_ACTIONS, _MANY_ACTIONS = 5, 10


def kind_of(recording: Recording) -> Kind:
    if recording.tasklet.writes:
        return "mutate"
    return "navigate" if recording.value is None else "retrieve"


def skill_of(tasklet: Tasklet, recording: Recording) -> Skill:
    """Read from the program, where no model has said which it is."""
    if kind_of(recording) == "navigate":
        return "navigate"
    if not tasklet.writes:
        found = (skill for skill, calls in _OF_QUESTIONS.items() if re.search(calls, tasklet.code))
        return next(found, "lookup")
    if parse(tasklet.code).commits_in_a_loop:
        return "set"
    if re.search(r"\bskip\(", tasklet.code):
        return "condition"
    is_one_change = any(stage.check.result == "advances" for stage in tasklet.stages)
    return "several writes" if len(recording.commits) > 1 and not is_one_change else "change"


def objection_to(skill: Skill, recording: Recording) -> str:
    """Why the run does not bear out the skill that a model has named; empty if it does."""
    if skill not in (fitting := _FITTING[kind_of(recording)]):
        return f'The skill "{skill}" does not fit this run. These do: {", ".join(fitting)}.'
    if skill == "several writes" and len(recording.commits) < 2:
        return "The run made only one commit."
    if skill == "condition" and not re.search(r"\bskip\(", recording.tasklet.code):
        return "The program never calls skip."
    return ""


def difficulty_of(skill: Skill, recording: Recording) -> Difficulty:
    """A point for a skill that needs several records or operations, and one for a long way."""
    actions = len(recording.acts)
    if skill in SIMPLE_SKILLS:
        return "easy" if actions <= _FEW_ACTIONS else "medium"
    return "hard" if actions >= _MANY_ACTIONS or len(recording.commits) > 1 else "medium"
