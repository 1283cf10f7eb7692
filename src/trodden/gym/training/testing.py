"""Tests a policy by its true success: on the site as it is, on changed layouts, on unseen tasks."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium

from trodden.core.protocols import Progress
from trodden.gym.base import BrowserEnv, Info
from trodden.gym.layouts import CHANGES
from trodden.gym.training.records import REPLAYS, Failure, Tested, rate_of
from trodden.gym.video import Video
from trodden.solvers.search.reward.network import Network

LAYOUTS = {"as it is": (), **{change: (change,) for change in CHANGES}}
HELD_OUT = "held out"
_SEEDS = 1_000_000  # apart from those of training


class Start(NamedTuple):
    """The arguments of `reset`."""

    seed: int
    options: dict[str, Any]


def play(env: gymnasium.Env[Any, Any], policy: Network, start: Start) -> Info:
    """The last `info` of an episode in which the policy takes its best choice at each step."""
    observation, info = env.reset(seed=start.seed, options=start.options)
    while "cause" not in info:
        row = int(policy(observation[info["action_mask"]]).argmax())
        observation, _, _, _, info = env.step(row)
    return info


def tests_of(
    env: BrowserEnv,
    policy: Network,
    episodes: int,
    unseen: Sequence[int],
    folder: Path,
    progress: Progress,
) -> list[Tested]:
    """So many episodes for each layout, and one for each unseen task."""
    starts = {
        name: [Start(_SEEDS + number, {"layout": changes}) for number in range(episodes)]
        for name, changes in LAYOUTS.items()
    }
    starts[HELD_OUT] = [Start(_SEEDS, {"task": task}) for task in unseen]
    tests = []
    for name in filter(starts.get, starts):
        progress(f"Testing: {name}")
        tests.append(_tested(env, policy, name, starts[name], folder))
    return tests


def _tested(
    env: BrowserEnv, policy: Network, name: str, starts: Sequence[Start], folder: Path
) -> Tested:
    """The first episode of each cause is played again, to be recorded."""
    causes = defaultdict[str, list[tuple[Start, str]]](list)
    for start in starts:
        info = play(env, policy, start)
        causes[info["cause"]].append((start, info["reason"]))

    def replay(cause: str) -> str:
        info = play(Video(env, folder / REPLAYS), policy, causes[cause][0][0])
        return f"{REPLAYS}/{Path(info['video']).name}" if info["cause"] == cause else ""

    rate, error = rate_of([cause == "success" for cause, own in causes.items() for _ in own])
    worst = sorted(causes.keys() - {"success"}, key=lambda cause: (-len(causes[cause]), cause))
    failures = tuple(
        Failure(
            cause=cause, count=len(causes[cause]), example=causes[cause][0][1], replay=replay(cause)
        )
        for cause in worst
    )
    return Tested(
        layout=name,
        episodes=len(starts),
        success=rate,
        standard_error=error,
        failures=failures,
        replay=replay("success") if rate else "",
    )
