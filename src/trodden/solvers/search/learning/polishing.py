"""What is done with the best runs afterwards.

Each changed run is replayed, so one that comes back works.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from trodden.solvers.search.language.matching import overlap
from trodden.solvers.search.language.vocabulary import begins, effects
from trodden.solvers.search.learning.choices import MAX_CHOICES, Choice, choices_on
from trodden.solvers.search.learning.world import Node, World

_SUBMITS = 2


async def pruned(world: World, run: Node) -> Node:
    """Without each action that lost reward, where the shorter run still replays and scores
    higher.
    """
    for at in reversed(range(len(run.trace))):
        step = run.path[at]
        if step.gain < 0 and not step.write:
            shorter = await world.follow(key for place, key in enumerate(run.keys) if place != at)
            if shorter and shorter.score > run.score:
                run = shorter
    return run


async def submitted(world: World, run: Node) -> list[Node]:
    """The run with the last submit that it lacks: a control with the task's verb, or the button of
    the form that it filled.
    """
    sentence, filled = (
        world.sentence,
        run.choice.element.form
        if run.choice and run.choice.element and run.trace[-1].action.sets
        else "",
    )

    def merit(choice: Choice) -> float:
        control = choice.element
        if (
            choice.kind != "click"
            or control is None
            or effects(control.caption) - effects(sentence.text)
        ):
            return 0
        saves = control.form == filled and (
            control.submits + begins(control.caption, "interface.submit", "interface.onward")
        )
        asked = bool(effects(control.caption)) or (not run.trace and control.submits)
        return (
            saves
            + asked
            + (saves or asked) * overlap(sentence, control.caption).fit
            - (saves or asked) * len(control.caption) / 1000
        )

    if run.write:
        return []
    likely = sorted(
        (each for each in choices_on(run.page, sentence, (), (), MAX_CHOICES) if merit(each) > 0),
        key=merit,
        reverse=True,
    )[:_SUBMITS]
    return [node for choice in likely if (node := await world.step(run, choice)) and node.write]


async def template(world: World, runs: Sequence[Node]) -> Node | None:
    """The actions that gained reward in several runs, along the best run's way.

    Kept as a tasklet, its values are parameters.
    """
    gaining = Counter(
        node.choice.key for run in runs for node in run.path if node.choice and node.gain > 0
    )
    common = {key for key, count in gaining.items() if count > 1}
    if not common:
        return None
    best = max(runs, key=lambda run: run.score)
    leads_on = [
        node for node in best.path if node.parent and node.page.looks != node.parent.page.looks
    ]
    way = best.keys[: len(leads_on[-1].trace)] if leads_on else []
    node = await world.follow(
        key for key, step in zip(way, best.path, strict=False) if key in common or step in leads_on
    )
    while node and (
        choice := next(
            (each for each in node.moves if each.key in common and each.key not in node.keys), None
        )
    ):
        common.remove(choice.key)
        following = await world.step(node, choice) if choice.kind != "click" else None
        node = following if following and following.gain > 0 else node
    return node
