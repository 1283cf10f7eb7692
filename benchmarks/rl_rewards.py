"""Steps to 90% success under each reward, on a short and a long task. See rl_methods.md.

python benchmarks/rl_rewards.py PAGES.json ROWS.jsonl [PHASE...] [--jobs N] [--seeds N] [--tasks T]

PAGES.json comes from rl_tasks.py. The phases are tune, test, extras, tune-dqn, dqn and live.
Each adds the rows that the file lacks, and the tables of all rows are printed at the end.
"""

import argparse
import itertools
import json
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, as_completed
from functools import cache
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import intervals
import rl_tasks
from rl_tasks import TESTING, TRAINING, TUNING
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import DummyVecEnv
from torch.distributions import Distribution

from trodden.gym.training import cloning
from trodden.gym.training.models import Tuning, new_model, scorer_of
from trodden.gym.training.trainer import OutcomeOnly
from trodden.solvers.search.reward.config import RewardConfig
from trodden.solvers.search.reward.network import Network

BAR = 0.9
MOST = {"short": 4000, "long": 8000}  # steps, after which a run is stopped
GROWTH, LEAST = 1.05, {"short": 16, "long": 64}  # of the steps from one test to the next
NO_SEEK = {"subgoal": 0, "minor": 0, "space": 0, "meaning": 0}  # but for completing the task
ARMS = {
    "sparse": {"kind": "sparse"},
    "Seek": {"beta": 0, "judge": {"danger_ends": False}},
    "Judge": {"seek": NO_SEEK},
    "both": {},
}
EXTRAS = {
    "both + curiosity": lambda task: {"seek": {"curiosity": 1.0}},
    "both + normalising": lambda task: {"normalise": True},
    "both + schedule": lambda task: {"schedule": {"steps": MOST[task] // 4}},
    "both + curriculum": lambda task: {"curriculum": {}},
    "both + learned judge": lambda task: {},
}
GRIDS = {
    "ppo": [(0.003, 64, 0.3), (0.003, 64, 0.95)],
    "dqn": [(0.003, 100, 0.5), (0.003, 100, 1.0)],
}
TUNING_SEED = 103
load_pages = cache(rl_tasks.load_pages)
Distribution.set_default_validate_args(False)  # only for speed


def succeeds(env, policy, number):
    """A policy that meets the same observation a third time is going in circles, and has failed."""
    observation, info = env.reset(options={"task": number})
    met = Counter()
    while "cause" not in info:
        met[seen := observation.tobytes()] += 1
        if met[seen] == 3:
            return False
        row = int(policy(observation[info["action_mask"]]).argmax())
        observation, _, _, _, info = env.step(row)
    return info["is_success"]


def reaches_bar(env, policy, numbers):
    """It stops at the failure that settles it."""
    failures = (number for number in numbers if not succeeds(env, policy, number))
    allowed = round((1 - BAR) * len(numbers))
    return next(itertools.islice(failures, allowed, None), None) is None


class UntilLearned(BaseCallback):
    def __init__(self, env, numbers):
        super().__init__()
        self.env, self.numbers, self.learned = env, numbers, False
        self.due = LEAST[env.task]

    def _on_step(self):
        if self.num_timesteps >= self.due:
            self.due = max(self.due * GROWTH, self.due + LEAST[self.env.task])
            self.learned = reaches_bar(self.env, scorer_of(self.model).network(), self.numbers)
        return not self.learned


def reward_of(arm, task, pages, folder):
    if arm in ARMS:
        return RewardConfig.of(ARMS[arm])
    config = EXTRAS[arm](task)
    if arm == "both + learned judge":
        env = rl_tasks.recorded_env(pages, task, TRAINING, "sparse")
        judge = cloning.judge_from(cloning.demonstrated(env, 40, seed=0))
        (path := Path(folder, "judge.json")).write_text(judge.dumps())
        config = {"judge": {"model": path}}
    return RewardConfig.of(config)


def train(run, pages_path):
    began, task, pages = time.process_time(), run["task"], load_pages(pages_path)
    with TemporaryDirectory() as folder:
        reward = reward_of(run["arm"], task, pages, folder)
        env = OutcomeOnly(rl_tasks.recorded_env(pages, task, TRAINING, reward))
    envs = DummyVecEnv([lambda: env])
    held_out = TUNING if run["phase"] == "tune" else TESTING
    tester = rl_tasks.recorded_env(pages, task, held_out, "sparse")
    model = new_model(run["algorithm"], envs, run["seed"], reward, tuning=Tuning(*run["tuning"]))
    model.learn(MOST[task], watcher := UntilLearned(tester, held_out))
    policy = scorer_of(model).network()
    result = {
        "steps": min(model.num_timesteps, MOST[task]),
        "learned": watcher.learned,
        "success": fmean(succeeds(tester, policy, number) for number in held_out),
        "seconds": round(time.process_time() - began),
    }
    is_kept = run["phase"] == "test" and run["arm"] == "both"
    return run | result | ({"policy": policy.dumps()} if is_kept else {})


def chosen(rows, **fields):
    return [row for row in rows if fields.items() <= row.items()]


def best_tuning(rows, task, arm, algorithm):
    """By the fewest steps, and then by success where the runs were stopped."""

    def cost(tuning):
        own = chosen(rows, phase="tune", task=task, arm=arm, algorithm=algorithm, tuning=[*tuning])
        return fmean(row["steps"] for row in own), -fmean(row["success"] for row in own)

    return min(GRIDS[algorithm], key=cost)


def runs_of(phase, rows, tasks, seeds):
    pairs = {
        "tune": [(arm, "ppo") for arm in ARMS],
        "tune-dqn": [("both", "dqn")],
        "test": [(arm, "ppo") for arm in ARMS],
        "extras": [(arm, "ppo") for arm in EXTRAS],
        "dqn": [("both", "dqn")],
    }[phase]
    for task, (arm, algorithm) in itertools.product(tasks, pairs):
        if phase.startswith("tune"):
            trials = itertools.product(GRIDS[algorithm], [TUNING_SEED])
        else:
            tuned = best_tuning(rows, task, arm if arm in ARMS else "both", algorithm)
            trials = itertools.product([tuned], range(seeds))
        for tuning, seed in trials:
            run = {
                "phase": phase.partition("-")[0],
                "task": task,
                "arm": arm,
                "algorithm": algorithm,
            }
            yield run | {"tuning": [*tuning], "seed": seed}


def in_the_browser(rows):
    """The kept policies share the held-out tasks among them."""
    for task in MOST:
        outcomes = []
        with rl_tasks.live_env(task, TESTING, "sparse") as env:
            kept = chosen(rows, phase="test", task=task, arm="both")
            for place, row in enumerate(kept):
                policy = Network(json.loads(row["policy"])["layers"])
                numbers = TESTING[place :: len(kept)]
                outcomes += [succeeds(env, policy, number) for number in numbers]
        print(f"In the browser, {task}: {sum(outcomes)} of {len(outcomes)}")


def table(rows):
    print("| Task | Reward | Tuning | Success at the end | Reached 90% | Steps | Ratio | Beside |")
    print("|---|---|---|---|---|---|---|---|")
    tested = [row for row in rows if row["phase"] != "tune"]
    for task, algorithm, arm in itertools.product(MOST, GRIDS, [*ARMS, *EXTRAS]):
        if not (own := chosen(tested, task=task, arm=arm, algorithm=algorithm)):
            continue
        steps = [row["steps"] for row in own]
        base = "sparse" if arm in ARMS and algorithm == "ppo" else "both"
        others = [row["steps"] for row in chosen(tested, task=task, arm=base, algorithm="ppo")]
        cells = [
            task,
            arm + (", DQN" if algorithm == "dqn" else ""),
            ", ".join(map(str, own[0]["tuning"])),
            intervals.mean([100 * row["success"] for row in own], "%"),
            f"{sum(row['learned'] for row in own)} of {len(own)}",
            intervals.mean(steps),
            intervals.ratio(steps, others) if others and arm != "sparse" else "",
            base,
        ]
        print(f"| {' | '.join(cells)} |")


def rows_in(path):
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("pages")
    parser.add_argument("rows", type=Path)
    parser.add_argument("phases", nargs="*")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--seeds", type=int, default=8)
    parser.add_argument("--tasks", nargs="+", default=[*MOST])
    given = parser.parse_args()
    for phase in given.phases:
        rows = rows_in(given.rows)
        if phase == "live":
            in_the_browser(rows)
            continue
        wanted = runs_of(phase, rows, given.tasks, given.seeds)
        runs = [run for run in wanted if not chosen(rows, **run)]
        runs.sort(key=lambda run: run["seed"])  # so that a phase that is cut short is even
        with ProcessPoolExecutor(given.jobs) as pool, given.rows.open("a") as file:
            for done in as_completed([pool.submit(train, run, given.pages) for run in runs]):
                print(json.dumps(done.result()), file=file, flush=True)
    table(rows_in(given.rows))


if __name__ == "__main__":
    main()
