"""Tests a policy by its true success, on the site as it is and on changed layouts."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path
from typing import Any

import gymnasium

from trodden.gym.base import BrowserEnv, Info
from trodden.gym.layouts import CHANGES
from trodden.gym.training.records import REPLAYS, Failure, Tested, rate_of
from trodden.gym.video import Video
from trodden.solvers.search.reward.network import Network

LAYOUTS = {"as it is": (), **{change: (change,) for change in CHANGES}}


def play(env: gymnasium.Env[Any, Any], policy: Network, seed: int, layout: tuple[str, ...]) -> Info:
    """The last `info` of an episode in which the policy takes its best choice at each step."""
    observation, info = env.reset(seed=seed, options={"layout": layout})
    while "cause" not in info:
        observation, _, _, _, info = env.step(
            int(policy(observation[info["action_mask"]]).argmax())
        )
    return info


def tested(env: BrowserEnv, policy: Network, layout: str, seeds: range, folder: Path) -> Tested:
    """The first episode of each cause is played again, to be recorded."""
    causes = defaultdict[str, list[tuple[int, str]]](list)
    for seed in seeds:
        info = play(env, policy, seed, LAYOUTS[layout])
        causes[info["cause"]].append((seed, info["reason"]))

    def replay(cause: str) -> str:
        info = play(Video(env, folder / REPLAYS), policy, causes[cause][0][0], LAYOUTS[layout])
        return f"{REPLAYS}/{Path(info['video']).name}" if info["cause"] == cause else ""

    rate, error = rate_of(
        [cause == "success" for cause, episodes in causes.items() for _ in episodes]
    )
    worst = sorted(causes.keys() - {"success"}, key=lambda cause: (-len(causes[cause]), cause))
    failures = tuple(
        Failure(
            cause=each, count=len(causes[each]), example=causes[each][0][1], replay=replay(each)
        )
        for each in worst
    )
    shown = replay("success") if rate else ""
    return Tested(
        layout=layout,
        episodes=len(seeds),
        success=rate,
        standard_error=error,
        failures=failures,
        replay=shown,
    )
