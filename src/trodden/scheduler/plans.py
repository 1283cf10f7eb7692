"""Finds the plan that a call to replay a tasklet means."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from trodden.core.errors import InputError
from trodden.core.tasklet import Tasklet
from trodden.core.urls import checked_url
from trodden.core.writes import in_words
from trodden.solvers.arguments import arguments_for, read_value
from trodden.store.database import Store
from trodden.store.plans import Plans, WaitingPlan

_LISTED = 10


class Replay(NamedTuple):
    url: str
    arguments: dict[str, str]
    waiting: WaitingPlan | None


def replay_of(
    store: Store,
    tasklet: Tasklet,
    url: str | None,
    values: Mapping[str, str],
    ask_secret: Callable[[str], str] | None = None,
) -> Replay:
    """With no values, a stored tasklet takes those of its one waiting plan."""
    given = {
        parameter.name: read_value(parameter, str(values[parameter.name]))
        for parameter in tasklet.parameters
        if parameter.name in values and parameter.type != "secret"
    }
    meant = [
        waiting
        for waiting in Plans(store).waiting(tasklet.id)
        if waiting.file is None and given in ({}, waiting.plan.arguments)
        if not waiting.plan.resends  # a script that tries again must not approve that
        if not url or waiting.plan.url in ("", checked_url(url))
    ]
    if len(meant) > 1:
        lines = [
            f"trodden approve {waiting.plan.id}  # {in_words([waiting.plan.write])[:120]}"
            for waiting in meant[:_LISTED]
        ]
        raise InputError("\n".join([f"{len(meant)} plans wait. Approve each by its id:", *lines]))
    if not meant:
        return Replay(url or tasklet.url, arguments_for(tasklet, values, ask_secret), None)
    plan = meant[0].plan
    arguments = arguments_for(tasklet, {**plan.arguments, **values}, ask_secret)
    return Replay(url or plan.url or tasklet.url, arguments, meant[0])
