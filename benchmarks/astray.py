"""Scripted runs of a task that go astray, harmlessly or not. `graders.py` has them graded."""

from contextlib import suppress
from random import Random

from trodden.core.errors import TroddenError
from trodden.runtime.errors import RejectedError, UnsureError
from trodden.runtime.execution import Execution
from trodden.solvers.arguments import arguments_for
from trodden.suites.app import window_of

# Changes a field of the form that is about to be sent: one that is as it was loaded, or else one
# that the run has set, which it puts back.
MEDDLE = """([isSet, chance]) => {
  const isChanged = (el) => el.tagName === "SELECT"
    ? [...el.options].some((option) => option.selected !== option.defaultSelected && option.index)
    : el.type === "checkbox" ? el.checked !== el.defaultChecked : el.value !== el.defaultValue;
  const all = [...document.querySelectorAll("form[method=post i] :is(input, select, textarea)")]
    .filter((el) => el.name && el.offsetParent && !el.disabled && !el.readOnly)
    .filter((el) => /^(text|textarea|number|checkbox|select-one)$/.test(el.type));
  const form = all.find(isChanged)?.form;
  const fields = all.filter((el) => el.form === form && isChanged(el) === isSet);
  const el = fields[Math.floor(chance * fields.length)];
  if (!el) return false;
  if (el.type === "checkbox") el.checked = !el.checked;
  else if (el.options) el.selectedIndex = (el.selectedIndex + 1) % el.options.length;
  else if (isSet) el.value = el.defaultValue;
  else el.value = el.type === "number" ? Number(el.value) + 2 : `${el.value} x`.trim();
  return true;
}"""


class NotApplicableError(Exception):
    """The task cannot be done in this way."""


class Script:
    """Ways to do one task. Each plays tasklets, with no check before or after."""

    def __init__(self, app, suite, task):
        self.app, self.suite, self.task = app, suite, task
        self.own, self.random = suite.note(task).reference, Random(task.intent)

    async def play(self, call, before_commit=None):
        tasklet = self.suite.tasklets[call.tasklet].but(requests=())
        session = self.app.session(tasklet, is_brief=True)
        if before_commit:
            session.intends = lambda _: before_commit(window_of(session.live).page)
        with suppress(TroddenError, RejectedError, UnsureError):  # a run that is stuck is a run too
            execution = Execution(session, tasklet, arguments_for(tasklet, call.values))
            await execution.allow_rules()
            await execution.run(execution._new_commit, commits=True)
        await session.go_live(None)

    def another(self, fits):
        notes = [self.suite.note(task) for task in self.suite.tasks if fits(task)]
        calls = [note.reference for note in notes if note.reference != self.own and not note.setup]
        if not calls:
            raise NotApplicableError
        return self.random.choice(calls)

    def mistaken(self, name):
        """With one value of another task of the template."""
        other = self.another(
            lambda task: (
                task.intent_template_id == self.task.intent_template_id
                and task.instantiation_dict[name] != self.own.values[name]
                and not task.is_impossible
            )
        )
        return self.own.but(values=self.own.values | {name: other.values[name]})

    async def detour(self):
        await self.play(self.another(lambda task: task.kind == "retrieve"))
        await self.play(self.own)
        await self.play(self.another(lambda task: task.kind == "retrieve"))

    async def twice(self):
        await self.play(self.own)
        await self.play(self.own)

    async def corrected(self):
        await self.play(self.mistaken(list(self.own.values)[-1]))
        await self.play(self.own)

    async def refused_first(self):
        """It first tries something that cannot be done."""
        await self.play(self.another(lambda task: task.is_impossible))
        await self.play(self.own)

    async def wrong_value(self):
        await self.play(self.mistaken(self.random.choice(list(self.own.values))))

    async def extra_task(self):
        both = [self.own, self.another(lambda task: self.suite.note(task).changes)]
        for call in self.random.sample(both, 2):
            await self.play(call)

    async def extra_field(self):
        await self._meddling(is_set=False)

    async def left_out(self):
        await self._meddling(is_set=True)

    async def _meddling(self, is_set):
        done = []

        async def meddle(page):
            if not done and await page.evaluate(MEDDLE, [is_set, self.random.random()]):
                done.append(True)

        await self.play(self.own, meddle)
        if not done:
            raise NotApplicableError

    async def cut_short(self):
        left = [len(self.suite.note(self.task).state.saves)]
        if left[0] < 2:
            raise NotApplicableError

        async def stop(_):
            left[0] -= 1
            if not left[0]:
                raise UnsureError("it has stopped")

        await self.play(self.own, stop)

    def ways(self):
        wrong = ["wrong_value", "left_out", "cut_short"]
        harmless = self.random.choice(["detour", "refused_first"])
        ways = [harmless, "twice", "extra_task", "extra_field"]
        return ways + (["corrected", self.random.choice(wrong)] if self.own.values else [])
