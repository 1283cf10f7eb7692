"""Cloning and then PPO with the small policy, on a real app's suite. See rl_methods.md.

python benchmarks/rl_cloning.py SUITE SITE_FILE FOLDER [SEEDS [STEPS]]

FOLDER keeps what the browser has shown, and a row for each seed that is done.
"""

import json
import pickle
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path
from random import Random

import gymnasium
import intervals
import numpy as np
from stable_baselines3.common.vec_env import DummyVecEnv

from trodden.gym.suite import SuiteEnv
from trodden.gym.tasks import held_out
from trodden.gym.training import cloning
from trodden.gym.training.models import Tuning, new_model, scorer_of
from trodden.gym.training.testing import Start, play
from trodden.solvers.search.reward.config import RewardConfig

MAX_STEPS, DEMONSTRATED = 8, 1  # the latter is of tasks for each template
TUNING, ENTROPY = Tuning(0.003, 16, 0.3), 0.01  # for a run of few steps


class Remembering(gymnasium.Wrapper):
    """The app is reset for each episode, so the same choices in the same task end the same way.

    The browser is asked only for a run that is new, and then first catches up with it.
    """

    def __init__(self, env, tasks, path):
        super().__init__(env)
        self.tasks, self.path, self.in_browser = tasks, path, None
        self.known = pickle.loads(path.read_bytes()) if path.exists() else {}
        self.draw = Random()

    def reset(self, *, seed=None, options=None):
        if seed is not None and not options:
            self.draw.seed(seed)
        self.run = (options["task"] if options else self.draw.choice(self.tasks),)
        observation, *_, info = self.result()
        return observation, info

    def step(self, action):
        self.run += (int(action),)
        return self.result()

    def action_masks(self):
        return self.result()[-1]["action_mask"]

    def result(self):
        if self.run not in self.known:
            first = len(self.run) if self.in_browser == self.run[:-1] else 1
            for length in range(first, len(self.run) + 1):
                self.remember(self.run[:length])
        places, values, *rest, info = self.known[self.run]
        observation = np.zeros(self.observation_space.shape, np.float32)
        observation.flat[places] = values
        return observation, *rest, dict(info)

    def remember(self, run):
        if len(run) == 1:
            (observation, info), rest = self.env.reset(options={"task": run[0]}), (0, False, False)
        else:
            observation, *rest, info = self.env.step(run[-1])
        kept = {key: info[key] for key in info.keys() & {"action_mask", "cause", "is_success"}}
        places = np.flatnonzero(observation)
        self.known[run], self.in_browser = (places, observation.flat[places], *rest, kept), run

    def save(self):
        self.path.write_bytes(pickle.dumps(self.known))


def causes(env, model, tasks):
    policy = scorer_of(model).network()
    ends = [play(env, policy, Start(0, {"task": task}))["cause"] for task in tasks]
    env.save()
    return ends


def demonstrations(env, path):
    if not path.exists():
        templates = {task.intent_template_id for task in env.tasks}
        examples = cloning.demonstrated(env, DEMONSTRATED * len(templates), seed=0)
        path.write_bytes(pickle.dumps(examples))
    return pickle.loads(path.read_bytes())


def trained(env, examples, unseen, seed, steps):
    envs = DummyVecEnv([lambda: env])
    model = new_model("ppo", envs, seed, RewardConfig(), cloned=True, tuning=TUNING)
    model.ent_coef = ENTROPY
    row = {"seed": seed, "untrained": causes(env, model, unseen)}
    cloning.clone(model, examples)
    row["cloned"] = causes(env, model, unseen)
    model.learn(steps)
    return row | {"cloned, then PPO": causes(env, model, unseen)}


def table(rows):
    """The intervals are over the tasks, each of which has its mean over the seeds."""
    print(
        "| Policy | Success | Beside the row above | For each seed | Failures |\n"
        "|---|---|---|---|---|"
    )
    above = None
    for name in ("untrained", "cloned", "cloned, then PPO"):
        ends = np.array([row[name] for row in rows])
        by_task, by_seed = (ends == "success").mean(0), (ends == "success").sum(1)
        failures = Counter(end for end in ends.flat if end != "success").most_common()
        cells = [
            name,
            intervals.mean(100 * by_task, "%"),
            "" if above is None else intervals.paired_difference(by_task, above),
            f"{', '.join(map(str, by_seed))} of {len(by_task)}",
            ", ".join(f"{cause} {count}" for cause, count in failures),
        ]
        print(f"| {' | '.join(cells)} |")
        above = by_task


def main(suite, site, folder, seeds=1, steps=300):
    (folder := Path(folder)).mkdir(exist_ok=True)
    (path := folder / "rows.jsonl").touch()
    seen, unseen = held_out(suite, "tasks", sandbox=True)
    options = {"site": site, "sandbox": True, "features": "both", "max_steps": MAX_STEPS}
    with closing(SuiteEnv(suite, tasks=seen, **options)) as live:
        examples = demonstrations(live, folder / "demonstrations.pickle")
        env = Remembering(live, seen, folder / "runs.pickle")
        for seed in range(len(path.read_text().splitlines()), int(seeds)):
            row = trained(env, examples, unseen, seed, int(steps))
            with path.open("a") as file:
                print(json.dumps(row), file=file)
    print(f"{len(seen)} tasks trained on, {len(examples)} steps cloned, {len(env.known)} seen")
    table([json.loads(line) for line in path.read_text().splitlines()])


if __name__ == "__main__":
    main(*sys.argv[1:])
