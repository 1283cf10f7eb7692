"""A suite in the making: takes templates in, and fills them with tasks. Each step is saved."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from random import Random

from trodden.core.files import write_file
from trodden.core.tasklet import Tasklet
from trodden.runtime.calls import tasklets_called
from trodden.scheduler.library import find_program
from trodden.store.library import Library
from trodden.suites.app import App, Recording
from trodden.suites.files import RUNS, SCREENSHOT, Run, load_run, save_run, save_suite, save_verdict
from trodden.suites.format import Kind, Note, Skill, Suite, Task, Template, Values, split_of
from trodden.suites.grading import verdict
from trodden.suites.steps import save_steps, steps_of
from trodden.synthesis.gates import DiscardedError
from trodden.synthesis.lists import SeenLists
from trodden.synthesis.skills import kind_of
from trodden.synthesis.sources import Drawer
from trodden.synthesis.tasks import Draft, allows_brief_runs, vouch_for
from trodden.synthesis.trial import Trial

_FAILURES = 5  # in a row, after which a template is spent
_DRAWS = 40  # for one set of values that has not been tried
_ONE_IMPOSSIBLE_IN = 8  # tasks of a template
_SAME_OUTCOME = 1 / 3  # the most that a guess may score on one template


class Builder:
    def __init__(
        self, folder: Path, suite: Suite, library: Library, count: int, per_class: int
    ) -> None:
        self.suite, self.count, self.per_class = suite, count, per_class
        self.folder, self.library = folder, library
        self.tasklets = dict(suite.tasklets)  # every copy of the app looks its calls up here
        self._runs = {  # of the tasks that no other's run may pass
            task.task_id: load_run(folder / RUNS / str(task.task_id))
            for task in suite.tasks
            if task.requests
        }
        self._drawers: dict[int, Drawer] = {}  # of the templates whose examples are used up
        self._worked: dict[int, list[Recording]] = defaultdict(list)  # of the others, until then
        self._lists = SeenLists()

    @property
    def is_full(self) -> bool:
        return len(self.suite.tasks) >= self.count

    def update(self, **changes: object) -> None:
        self.suite = self.suite.but(**changes)
        save_suite(self.folder, self.suite)

    def note_discard(self, app: App, what: str, discard: DiscardedError) -> None:
        app.settings.progress(
            app.secrets.mask(f"Discarded ({discard.gate}): {what}: {discard.reason}")
        )
        self.update(discards=dict(Counter(self.suite.discards) + Counter([discard.gate])))

    def tasks_of(self, template: Template) -> list[Task]:
        return [task for task in self.suite.tasks if task.intent_template_id == template.id]

    def link(self, tasklet: Tasklet) -> None:
        """The suite gets its own copy of the stored tasklets that this one calls."""
        self.tasklets |= tasklets_called(
            tasklet.code, lambda id: self.tasklets.get(id) or find_program(self.library, id)
        )

    def drawer_for(self, tasklet: Tasklet, examples: Sequence[Values], seed: object) -> Drawer:
        random = Random(f"{self.suite.seed} {seed}")
        return Drawer(tasklet.parameters, examples, random, self._lists)

    def keep(
        self,
        trial: Trial,
        tasklet: Tasklet,
        skill: Skill,
        covers: Iterable[tuple[str, ...]],
        examples: Sequence[Values] = (),
        impossible: Sequence[Values] = (),
        is_new: bool = True,
    ) -> Template:
        """Makes a template of a tasklet that has passed its trial, and its first tasks.

        `tasklet` is the trial's, with its final wordings. A new one also joins the library.
        Raises `DiscardedError`.
        """
        suite, app = self.suite, trial.app
        if any(tasklet.sentence in known.wordings for known in suite.templates):
            raise DiscardedError("duplicate", "The suite has a template with this sentence.")
        if app.secrets.mask(tasklet.code) != tasklet.code:
            raise DiscardedError("own trace", "Its program holds a secret.")
        id = max((task.intent_template_id for task in suite.tasks), default=0) + 1
        others = [trial.other.values] if trial.other else []
        template = Template(
            id=id,
            tasklet=tasklet.id,
            wordings=(tasklet.sentence, *tasklet.wordings),
            skill=skill,
            split=split_of(id, suite.seed),
            examples=tuple(examples or [trial.first.values, *others]),
            impossible=tuple(impossible),
            setup=trial.setup,
            covers=tuple(sorted(covers)),
            volatile=trial.volatile,
            saves_late=trial.saves_late,
            new_pages=trial.new_pages,
            is_authored=bool(examples),
        )
        draft = Draft(suite, template, kind_of(trial.first), trial.first, app.secrets)
        task, note, run = draft.tested(self._runs, trial.replay)
        stored = self.library.add_proved(tasklet) if is_new else tasklet
        template = template.but(tasklet=stored.id)
        self.tasklets[stored.id] = stored
        self.suite = suite.but(
            templates=(*suite.templates, template),
            tasklets=dict(self.tasklets),
            logs=tuple(sorted({*suite.logs, *trial.logs})),
        )
        self._store(app, task, note.but(reference=template.call(trial.first.values)), run, draft)
        if trial.other and self.per_class > 1:
            self.add(app, template, trial.other)
        return template

    async def fill(self, app: App, template: Template, size: int) -> None:
        """Until it has `size` tasks or the suite is full, or no more values are found."""
        app.spoil()  # what an app remembers of another template's visits may change an answer
        failures = 0
        while len(self.tasks_of(template)) < size and not self.is_full:
            values, is_impossible = await self._next_values(app, template)
            if values is None or failures == _FAILURES:
                self._revise(template.but(is_spent=True))
                return
            await app.restore(template.setup)
            is_brief = allows_brief_runs(self.tasks_of(template)[0].kind)
            recording = await app.record(self.tasklets[template.tasklet], values, is_brief)
            if self.add(app, template, recording, is_impossible):
                failures = 0
            else:
                failures += 1
                if drawer := self._drawers.get(template.id):
                    drawer.failed()
                self._revise(template := template.but(tried=(*template.tried, values)))

    def add(
        self, app: App, template: Template, recording: Recording, is_impossible: bool = False
    ) -> bool:
        """Whether the run has become a task, or is not needed as one."""
        if self.is_full:
            return True
        kind: Kind = self.tasks_of(template)[0].kind
        draft = Draft(self.suite, template, kind, recording, app.secrets, is_impossible)
        try:
            if not is_impossible:
                vouch_for(recording)
            task, note, run = draft.tested(self._runs, None)
            self._refuse_duplicate(template, task, note)
        except DiscardedError as discard:
            self.note_discard(app, f"{template.wordings[0]} {recording.values}", discard)
            return False
        self._store(app, task, note, run, draft)
        return True

    def _refuse_duplicate(self, template: Template, task: Task, note: Note) -> None:
        if any(other.intent == task.intent for other in self.suite.tasks):
            raise DiscardedError("duplicate", task.intent)
        if task.kind == "navigate" or note.changes:
            return
        alike = [
            other
            for other in self.tasks_of(template)
            if other.answer.expected == task.answer.expected and not self.suite.note(other).changes
        ]
        if len(alike) >= math.ceil(self.per_class * _SAME_OUTCOME):
            raise DiscardedError("duplicate", "Enough of its tasks have this outcome.")

    def _store(self, app: App, task: Task, note: Note, run: Run, draft: Draft) -> None:
        folder, recording = self.folder / RUNS / str(task.task_id), draft.recording
        save_run(folder, run)
        if note.state and note.state.is_needed:  # the runtime has read its change back
            save_verdict(folder, verdict(task, ""))
        save_steps(folder, steps_of(recording.acts, recording.last, run.response), app.secrets)
        if recording.screenshot:
            write_file(folder / SCREENSHOT, recording.screenshot, whole=True)
        if task.requests:
            self._runs[task.task_id] = run
        if not draft.is_impossible:
            self._learn(task.intent_template_id, recording)
        self.update(tasks=(*self.suite.tasks, task), notes=self.suite.notes | {task.task_id: note})
        app.settings.progress(app.secrets.mask(f"Task {task.task_id}: {task.intent}"))

    def _learn(self, template_id: int, recording: Recording) -> None:
        if drawer := self._drawers.get(template_id):
            drawer.learn(recording)
        else:
            self._worked[template_id].append(recording)
            self._lists.add(recording.pages)

    def _revise(self, template: Template) -> None:
        known = self.suite.templates
        self.update(templates=tuple(template if old.id == template.id else old for old in known))

    async def _next_values(self, app: App, template: Template) -> tuple[Values | None, bool]:
        """The examples come first. The second result says that the task cannot be done."""
        tasks = self.tasks_of(template)
        used = [*(task.instantiation_dict for task in tasks), *template.tried]
        is_due = (len(tasks) + 4) // _ONE_IMPOSSIBLE_IN > sum(task.is_impossible for task in tasks)
        for values in template.impossible if is_due else ():
            if values not in used:
                return values, True
        for values in template.examples:
            if values not in used:
                return values, False
        if template.id not in self._drawers:
            self._drawers[template.id] = await self._new_drawer(app, template, len(used))
        drawer = self._drawers[template.id]
        if not drawer.origins:
            return None, False
        if is_due and not (template.is_authored or template.tried):
            if missing := drawer.missing():
                return missing, True
        drawn = (drawer.draw() for _ in range(_DRAWS))
        return next((values for values in drawn if values not in used), None), False

    async def _new_drawer(self, app: App, template: Template, used: int) -> Drawer:
        """By now it can also draw on the lists that later templates have seen."""
        tasklet = self.tasklets[template.tasklet]
        drawer = self.drawer_for(tasklet, template.examples, f"{template.id} {used}")
        if not (worked := self._worked.pop(template.id, [])):  # the suite has been resumed
            await app.restore(template.setup)
            recording = await app.record(tasklet, template.examples[0], is_brief=True)
            with suppress(DiscardedError):
                vouch_for(recording)
                worked.append(recording)
        for recording in worked[:1]:
            await drawer.look_around(app, recording, template.setup)
        for recording in worked[1:]:
            drawer.learn(recording)
        return drawer
