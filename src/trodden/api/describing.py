"""Descriptions in a model's words, in place of those that are put together from a page's labels."""

from __future__ import annotations

from trodden.api.calls import wait
from trodden.core.graph import SiteMap
from trodden.core.protocols import Progress
from trodden.core.secrets import Secrets
from trodden.core.tasklet import Tasklet
from trodden.llm.adviser import ModelAdviser
from trodden.solvers.advice import Advice
from trodden.store.answers import Answers
from trodden.store.database import Store

_CALLS = 100


def advice_of(model: str, store: Store, notify: Progress) -> Advice:
    return Advice(ModelAdviser(model, max_steps=_CALLS), Answers(store), Secrets(), notify)


def described_map(found: SiteMap, advice: Advice) -> SiteMap:
    """The states, and the actions that write."""

    async def work() -> SiteMap:
        titles, states, actions = {state.id: state.title for state in found.states}, [], []
        for state in found.states:
            facts = (
                f"A page at {state.pattern}. {state.description} There one can"
                f" {'; '.join(state.can) or 'follow links'}."
            )
            states.append(state.but(description=await advice.description(facts, state.description)))
        for action in found.actions:
            facts = f'On the page "{titles[action.source]}": {action.description}. It changes data.'
            actions.append(
                action.but(description=await advice.description(facts, action.description))
                if action.writes
                else action
            )
        return found.but(states=tuple(states), actions=tuple(actions))

    return wait(work())


def described_tasklet(tasklet: Tasklet, advice: Advice) -> str:
    return wait(
        advice.description(f"A script for: {tasklet.sentence}\n{tasklet.code}", tasklet.sentence)
    )
