"""From two runs of an idea to a task whose grader has passed every gate."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from trodden.core.errors import StepError
from trodden.core.network import Exchange
from trodden.core.protocols import Author
from trodden.core.secrets import Secrets
from trodden.core.urls import origin, without_credentials
from trodden.solvers.search.acting.locate import locate
from trodden.solvers.search.checks.requests import pattern_of
from trodden.solvers.search.language.vocabulary import begins, effects
from trodden.solvers.search.sitemap.explorer import template_of
from trodden.suites.files import Run
from trodden.suites.format import HOST, Form, Note, RequestCheck, Suite, Task
from trodden.suites.grading import writes_in
from trodden.suites.requests import request_of
from trodden.suites.volatile import (
    differing,
    looks_one_off,
    minted,
    scrubbed,
    segments,
    tokens_in,
)
from trodden.synthesis.coverage import class_of
from trodden.synthesis.episode import Episode
from trodden.synthesis.gates import failed_gates
from trodden.synthesis.graders import Sending, answer_check, place_check, sendings
from trodden.synthesis.ideas import Idea
from trodden.synthesis.intents import Intent, intent_of
from trodden.synthesis.misses import Reference


class Discarded(Exception):
    def __init__(self, gate: str, reason: str = "") -> None:
        self.gate, self.reason = gate, reason


@dataclass
class Draft:
    suite: Suite
    idea: Idea
    first: Episode
    second: Episode
    secrets: Secrets

    async def tested(
        self, runs: Mapping[int, Run], author: Author | None
    ) -> tuple[Task, Note, Run]:
        """The task, its note, and its run as it may be published. Raises `Discarded`."""
        intent = intent_of(self.idea, [each for each in self.first.actions if each.sets])
        chosen, picked = self._sendings, list[str]()
        if author:
            intent = intent.reworded(await author.reword(intent.template, intent.text))
            chosen, picked = await self._picked_by(author, intent)
        if self.idea.kind == "mutate" and not chosen:
            raise Discarded("own trace", "its write is not in the network log")
        task, note = self._task(intent, chosen, picked)
        failed = [
            *failed_gates(self.suite, runs, task, note, self._reference, self._run(self.second))
        ]
        steady = [
            each
            for each in self._sendings
            if self._reference.volatile.isdisjoint(segments(each.exchange.url))
        ]
        if "twin" in failed and steady:
            task, note = self._task(intent, steady, [])
            note = note.but(repaired=True)
            failed = [
                *failed_gates(self.suite, runs, task, note, self._reference, self._run(self.second))
            ]
        if failed:
            raise Discarded(failed[0], intent.text)
        published = self._run(self.first)._replace(
            traffic=scrubbed(self.first.traffic, self.secrets)
        )
        shown = task.model_dump_json() + note.model_dump_json()
        if self.secrets.mask(shown) != shown:
            raise Discarded("own trace", "its grader would hold a secret")
        return task, note, published

    async def _picked_by(self, author: Author, intent: Intent) -> tuple[list[Sending], list[str]]:
        chosen = self._sendings
        if len(chosen) > 1:
            listed = [
                self.secrets.mask(
                    f"{each.exchange.method} {template_of(each.exchange.url)} {each.asked}"
                )
                for each in chosen
            ]
            places = await author.pick(
                intent.text, "Which of these requests are needed to do the task?", listed
            )
            chosen = [chosen[at] for at in places] or chosen
        hidden = [(name, each.body[name][0][:80]) for each in chosen for name in each.hidden][:40]
        listed = [self.secrets.mask(f"{name} = {value}") for name, value in hidden]
        question = (
            "Which of these hidden fields of the request say what it does, or to which record?"
        )
        return chosen, [
            hidden[at][0]
            for at in (await author.pick(intent.text, question, listed) if hidden else ())
        ]

    def _run(self, episode: Episode) -> Run:
        return Run(answer_check(self.idea.kind, episode.answer).expected, episode.traffic)

    @cached_property
    def _sendings(self) -> list[Sending]:
        runs = [(each.trace[each.arrived :], each.traffic) for each in (self.first, self.second)]
        return [
            each
            for each in sendings(runs, self.idea.where)
            if origin(each.exchange.url) == origin(self.suite.url)
        ]

    @cached_property
    def _wild(self) -> set[str]:
        """The path segments that a grader leaves open."""
        changed = differing((each.exchange, each.again) for each in self._sendings)
        own = {
            part
            for each in self._sendings
            for part in segments(each.exchange.url)
            if part in self.secrets
        }
        return changed | own | set(filter(looks_one_off, self._minted))

    @cached_property
    def _minted(self) -> set[str]:
        """The number of a wizard's next page is no id."""
        pressed = ((each, each.steps[-1].action.target) for each in self._sendings)
        final = [
            each.exchange
            for each, button in pressed
            if not (button and begins(button.name, "interface.onward"))
        ]
        return minted(self.first.traffic, final)

    @cached_property
    def _reference(self) -> Reference:
        idea, given = self.idea, [step for step in self.first.trace if step.action.sets]
        values = [
            (locate(step.before, step.action.target).field, step.carried)
            for step in given
            if step.action.target
        ]
        record = [idea.where.record, *idea.where.marks] if idea.where.record else []
        if idea.keys and (owner := idea.tick or (*idea.fields, idea.control)[0]):
            cells = idea.place.page.record_by_ref[owner.record].cells if owner.record else ()
            record += [
                *(cell.text for cell in cells if len(cell.text) > 2 and not effects(cell.text)),
                *([owner.field] * bool(idea.tick)),
            ]
            record += [owner.value] * (owner.role == "checkbox")
        submits = [each.exchange for each in self._sendings if not each.follows]
        changing = frozenset({*self._wild, *self._minted, *tokens_in(self.first.traffic)})
        return Reference(self._run(self.first), submits, values, record, changing)

    def _task(
        self, intent: Intent, chosen: Sequence[Sending], picked: Sequence[str]
    ) -> tuple[Task, Note]:
        suite, idea, episode = self.suite, self.idea, self.first
        checks: list[tuple[RequestCheck, Form]] = [
            each.check(self._wild, [*each.body.keys() & picked]) for each in chosen
        ]
        requests = (
            [place_check(self._last_page(), idea.where)]
            if idea.kind == "navigate"
            else [check for check, _ in checks]
        )
        templates = {each.intent_template: each.intent_template_id for each in suite.tasks}
        task = Task(
            task_id=max((each.task_id for each in suite.tasks), default=-1) + 1,
            intent_template_id=templates.get(
                intent.template, max(templates.values(), default=0) + 1
            ),
            start_urls=(HOST + re.sub(r"^\w+://[^/?#]*", "", without_credentials(suite.url)),),
            intent=intent.text,
            intent_template=intent.template,
            instantiation_dict={**intent.values},
            eval=(answer_check(idea.kind, episode.answer), *requests),
        )
        others = [
            each
            for each in writes_in(suite, episode.traffic)
            if all(each != own.exchange for own in chosen)
        ]
        patterns = {
            str(pattern := pattern_of(request_of(each), suite.url, ())): pattern for each in others
        }
        target = chosen[-1].exchange if chosen else Exchange(method="GET", url=episode.tab.page.url)
        note = Note(
            forms=tuple(form for _, form in checks),
            overwrites=idea.overwrites,
            companions=tuple(patterns.values()),
            task_class=class_of(
                task,
                idea,
                f"{target.method} {idea.area_of(target.url)}",
                idea.area_of(episode.tab.page.url),
            ),
            function=idea.function,
            steps=tuple(
                each.but(value=without_credentials(each.value)) if each.kind == "goto" else each
                for each in episode.actions
            ),
        )
        return task, note

    def _last_page(self) -> Exchange:
        last = next(each for each in reversed(self.first.traffic) if each.document)
        if last.url != self.first.tab.page.url:
            raise StepError(
                "The page was reached with no page load, which a network log does not show."
            )
        return last
