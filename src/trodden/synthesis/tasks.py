"""From one run of a template's tasklet to a task whose graders have passed the gates."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urljoin

from trodden.core.actions import Action
from trodden.core.network import Traffic
from trodden.core.secrets import Secrets
from trodden.core.tasklet import Tasklet
from trodden.core.template import expand
from trodden.core.urls import origin, route
from trodden.runtime.errors import MissingRecordError, RejectedError
from trodden.runtime.results import answer_of
from trodden.solvers.search.checks.requests import pattern_of
from trodden.suites.app import Recording
from trodden.suites.files import Run
from trodden.suites.format import (
    HOST,
    AnswerCheck,
    Kind,
    Note,
    RequestCheck,
    StateCheck,
    Suite,
    Task,
    Template,
    Values,
)
from trodden.suites.grading import writes_in
from trodden.suites.paths import path_of, paths_of
from trodden.suites.requests import request_of
from trodden.suites.steps import action_of
from trodden.suites.volatile import scrubbed, tokens_in
from trodden.synthesis.gates import DiscardedError, failed_gates
from trodden.synthesis.graders import Sending, answer_check, place_check, sendings_in
from trodden.synthesis.misses import Reference
from trodden.synthesis.skills import difficulty_of
from trodden.text.tokens import squash

MAX_ANSWERS, MAX_ANSWER_LENGTH, MAX_COMMITS = 15, 120, 10


def worded(wording: str, tasklet: Tasklet, values: Values) -> str:
    units = {parameter.name: parameter.unit for parameter in tasklet.parameters}

    def shown(name: str, _: str) -> str:
        unit, value = units.get(name, ""), values[name]
        if unit in value:
            return value
        return value + unit if unit in "%‰" else unit + value

    return expand(wording, shown)


def allows_brief_runs(kind: Kind) -> bool:
    """The gates of a task that ends on a page need the start page in its network log."""
    return kind != "navigate"


def vouch_for(recording: Recording) -> None:
    """Raises unless the run has done something that can be asked for, and graded."""
    if recording.error:
        raise DiscardedError("run", str(recording.error))
    if recording.tasklet.writes:
        if not (recording.commits or recording.skipped):
            raise DiscardedError("nothing", "It is already so, or no record fits.")
        if len(recording.commits) > MAX_COMMITS:
            raise DiscardedError("run", f"It makes more than {MAX_COMMITS} commits.")
    elif recording.value is not None:
        answer = answer_of(recording.value) or ()
        is_plain = all(0 < len(text) <= MAX_ANSWER_LENGTH and "\n" not in text for text in answer)
        if not (is_plain and 0 < len(answer) <= MAX_ANSWERS):
            raise DiscardedError(
                "answer",
                f"An answer is one text, number or date, or a flat list of up to {MAX_ANSWERS}, and"
                f" no dict. Each is one line of 1 to {MAX_ANSWER_LENGTH} characters. This one is"
                f" {str(recording.value)[:300]}.",
            )


def refusal_in(recording: Recording) -> str:
    """The status of a task that cannot be done. Raises unless the run shows that."""
    if isinstance(recording.error, MissingRecordError) and not recording.commits:
        return "NOT_FOUND_ERROR"
    if isinstance(recording.error, RejectedError) and len(recording.commits) == 1:
        return "DATA_VALIDATION_ERROR"
    raise DiscardedError(
        "run",
        "For a task that cannot be done, run must raise NotFound before any commit, or the site"
        f" must reject its first commit. Instead: {recording.error or 'it succeeded.'}",
    )


def state_check_of(suite: Suite, recording: Recording, new_pages: Sequence[str] = ()) -> StateCheck:
    if recording.error or not recording.commits:
        return StateCheck()
    first = recording.commits[0]
    ends = [ended for _, ended in recording.saves if route(ended)[0] != route(first.form.url)[0]]
    checked = [page.url for page in recording.checked[-1:]]
    return StateCheck(
        changes=True,
        before=recording.before,
        pages=(*paths_of([first.form.url, *ends[:1], *checked]), *new_pages),
        saves=tuple((path_of(began), path_of(ended)) for began, ended in recording.saves),
        writes=len(writes_in(suite, recording.traffic)),
    )


@dataclass
class Draft:
    suite: Suite
    template: Template
    kind: Kind
    recording: Recording
    secrets: Secrets
    is_impossible: bool = False

    def tested(self, runs: Mapping[int, Run], replay: Recording | None) -> tuple[Task, Note, Run]:
        """The task, its note, and its run as it may be published. Raises `DiscardedError`.

        A change whose grader of traffic fails a gate is left to the grader of state.
        """
        if not self._traffic:
            raise DiscardedError("run", str(self.recording.error or "It has loaded no page."))
        task, note = self._task(), self._note()
        second = Run(self._answer.expected, replay.traffic) if replay else None
        rivals = runs if self.kind == "navigate" or self._sendings else {}
        failed = next(failed_gates(self.suite, rivals, task, note, self._reference, second), "")
        assert note.state
        if note.state.changes and (failed or not self._is_logged):
            task = task.but(eval=(self._answer,))
            note = note.but(forms=(), state=note.state.but(is_needed=True))
        elif failed:
            raise DiscardedError(failed, task.intent)
        published = Run(self._answer.expected, scrubbed(self._traffic, self.secrets))
        shown = task.model_dump_json() + note.model_dump_json()
        if self.secrets.mask(shown) != shown:
            raise DiscardedError("own trace", "Its grader would hold a secret.")
        return task, note, published

    @cached_property
    def _sendings(self) -> list[Sending]:
        return [] if self.is_impossible else sendings_in(self.recording, self.template.volatile)

    @property
    def _is_logged(self) -> bool:
        """Whether each commit has left a request in the network log."""
        logged = {id(sending.commit) for sending in self._sendings}
        return all(id(commit) in logged for commit in self.recording.commits)

    @cached_property
    def _traffic(self) -> Traffic:
        """An agent need not try a write to know that the site would reject it."""
        traffic = self.recording.traffic
        tried = sendings_in(self.recording, ()) if self.is_impossible else []
        return traffic[: traffic.index(tried[0].exchange)] if tried else traffic

    @cached_property
    def _answer(self) -> AnswerCheck:
        if self.is_impossible:
            check = answer_check(self.kind, None)
            return check.but(expected=check.expected.but(status=refusal_in(self.recording)))
        answer = answer_of(self.recording.value) if self.kind == "retrieve" else None
        if self.kind == "retrieve" and not answer:
            raise DiscardedError("answer", "There is none.")
        return answer_check(self.kind, answer).but(ordered=self.template.skill == "ranking")

    @cached_property
    def _reference(self) -> Reference:
        sendings = self._sendings
        values = [
            (name, sending.body.get(name, [])[:1]) for sending in sendings for name in sending.asked
        ]
        entered = {squash(field.new) for one in sendings for field in one.commit.form.changed}
        record = [text for text in self.recording.values.values() if squash(text) not in entered]
        minted = {id for sending in sendings for id in sending.minted}
        return Reference(
            Run(self._answer.expected, self._traffic),
            [sending.exchange for sending in sendings],
            values,
            record,
            frozenset({*minted, *tokens_in(self._traffic)}),
        )

    def _task(self) -> Task:
        suite, template, values = self.suite, self.template, self.recording.values
        siblings = sum(task.intent_template_id == template.id for task in suite.tasks)
        wording = template.wordings[siblings % len(template.wordings)]
        requests = [sending.check()[0] for sending in self._sendings]
        if self.kind == "navigate" and not self.is_impossible:
            requests = [self._place_check()]
        return Task(
            task_id=max((task.task_id for task in suite.tasks), default=-1) + 1,
            intent_template_id=template.id,
            start_urls=(HOST + path_of(self.recording.tasklet.url),),
            intent=worded(wording, self.recording.tasklet, values),
            intent_template=expand(wording, lambda name, _: f"{{{{{name}}}}}"),
            instantiation_dict={**values},
            eval=(self._answer, *requests),
        )

    def _place_check(self) -> RequestCheck:
        page = self.recording.last
        last = next(exchange for exchange in reversed(self._traffic) if exchange.document)
        if last.url != page.url:
            raise DiscardedError(
                "own trace", "The page was reached with no load, which a network log does not show."
            )
        titles = squash(" ".join([page.title, *(heading.text for heading in page.headings)]))
        is_named = any(squash(value) in titles for value in self.recording.values.values())
        return place_check(last, is_a_record=is_named and self.template.skill != "filter")

    def _note(self) -> Note:
        recording, template = self.recording, self.template
        own = [sending.exchange for sending in self._sendings]
        site = self._traffic[0].url
        patterns = [
            pattern_of(request_of(write), site, ())
            for write in writes_in(self.suite, self._traffic)
            if write not in own
        ]
        skill = "impossible" if self.is_impossible else template.skill
        return Note(
            forms=tuple(sending.check()[1] for sending in self._sendings),
            overwrites=bool(own) and all(sending.overwrites for sending in self._sendings),
            companions=tuple({str(pattern): pattern for pattern in patterns}.values()),
            steps=tuple(self._step(place) for place in range(len(recording.acts))),
            reference=template.call(recording.values),
            setup=template.setup,
            state=state_check_of(self.suite, recording, template.new_pages),
            skill=skill,
            difficulty=difficulty_of(skill, recording),
        )

    def _step(self, place: int) -> Action:
        """An address is the suite's own, whichever copy of the app the run was on."""
        act = self.recording.acts[place]
        action = action_of(act, "\n".join(self.recording.values.values()))
        if action.kind != "goto":
            return action
        url = urljoin(act.page.url, action.value)
        return action.but(value=origin(self.suite.url) + path_of(url))
