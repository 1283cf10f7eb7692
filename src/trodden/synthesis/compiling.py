"""Makes a tasklet of an idea and of the steps that carried it out."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from trodden.compiler.program import compiled
from trodden.core.actions import Action
from trodden.core.errors import StepError
from trodden.core.rules import Rules
from trodden.core.secrets import Secrets
from trodden.core.stages import Check
from trodden.core.tasklet import Tasklet
from trodden.core.template import slots
from trodden.core.trace import Step
from trodden.solvers.agent.acts import Done, action_on, stages_of, tasklet_from
from trodden.solvers.search.acting.locate import locate
from trodden.suites.format import Values
from trodden.suites.paths import path_of
from trodden.synthesis.gates import DiscardedError
from trodden.synthesis.ideas import Idea
from trodden.synthesis.intents import intent_of
from trodden.text.templates import tasklet_id


def tasklet_for(
    idea: Idea, trace: Sequence[Step], url: str, rules: Rules, secrets: Secrets
) -> tuple[Tasklet, Values]:
    """With a parameter for each value of the idea's sentence. Raises `DiscardedError`."""
    intent = intent_of(idea, [step.action for step in trace if step.action.sets])
    named = "\n".join(f'"{value}"' for value in intent.values)
    done = [Done(_action_of(step, named), step.before, step.after.url, step.sent) for step in trace]
    stages = stages_of(done, trace[-1].after if trace else idea.place.page, named, ())
    if idea.lookup:
        stages[-1] = stages[-1].but(check=Check(answer=idea.lookup))
    tasklet, values = tasklet_from(stages, named, url, secrets)
    sentence, *wordings = intent.templates({text: name for name, text in values.items()})
    if set(slots(sentence)) != values.keys():
        raise DiscardedError("sense", "Its steps have a value that its sentence lacks.")
    if idea.where.record and idea.where.record not in values.values():
        raise DiscardedError("sense", f'"{idea.where.record}" is not the name of a listed record.')
    tasklet = tasklet.but(id=tasklet_id(sentence, url), sentence=sentence, wordings=tuple(wordings))
    return compiled(tasklet, rules).but(draft=tasklet.writes), values


def _action_of(step: Step, named: str) -> Action:
    """A link or a row that the sentence names is found by that name."""
    action = step.action
    if action.kind == "goto":
        return action.but(value=path_of(action.value))
    if action.target and not action.sets:
        with suppress(StepError):  # it keeps the signals that it has
            element = locate(step.before, action.target)
            found = action_on(step.before, element, action.kind, action.value, named)
            assert found.target
            is_named = found.target.says or found.target.record
            return found.but(sets=False) if is_named else action
    return action
