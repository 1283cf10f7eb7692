"""MiniWoB++ by the solver of step-by-step directions: one attempt of 10 steps, no reset, no
language model.

python benchmarks/rl_miniwob.py [FIRST_SEED [SEEDS [TASK...]]]

The solver is given the instruction and each page, and never the reward. Success is a raw reward
above 0.
"""

import sys
from collections import Counter
from statistics import fmean, stdev

import gymnasium

import trodden.gym  # noqa: F401 - registers the environments
from trodden.core.errors import StepError
from trodden.gym.miniwob import task_names
from trodden.solvers.search.directed.following import Follower

# the other 125 are the usual set
UNREGISTERED = {"button-delay", "chase-circle", "hover-shape", "moving-items", "simon-says"}


def attempt(env, task, seed):
    """How it ended, and what was done."""
    _, info = env.reset(seed=seed, options={"task": task})
    follower, done = Follower(env.episode.sentence), [info["task"]]
    try:
        while "cause" not in info and (move := follower.next(env.episode.tab.page)):
            info = env.step(move.choice)[-1]
            done.append(f"{info['action']} {info['error']}".strip())
    except StepError as error:
        return "not found", [*done, str(error)]
    if info.get("is_success") and info["reason"] != "the raw reward is 1":
        return "partial success", done
    return info.get("cause", "not understood" if len(done) == 1 else "not finished"), done


def main(first=0, seeds=5, *tasks):
    env = gymnasium.make("trodden/MiniWoB-v0", reward="sparse", max_steps=10).unwrapped
    seeds, endings = range(int(first), int(first) + int(seeds)), {}
    for task in tasks or [name for name in task_names() if name not in UNREGISTERED]:
        attempts = [attempt(env, task, seed) for seed in seeds]
        endings[task] = [ending for ending, _ in attempts]
        print(f"{task} {sum('success' in each for each in endings[task])}/{len(seeds)}", flush=True)
        for ending, done in attempts:
            if "success" not in ending:
                print(f"    {ending}: {' | '.join(done)[:400]}", file=sys.stderr)
    env.close()
    by_task = [fmean("success" in each for each in row) for row in endings.values()]
    by_seed = [
        fmean("success" in each for each in column)
        for column in zip(*endings.values(), strict=True)
    ]
    errors = [
        stdev(rates) / len(rates) ** 0.5 if len(rates) > 1 else 0 for rates in (by_seed, by_task)
    ]
    print(
        f"Success {fmean(by_task):.1%} ± {errors[0]:.1%} over seeds, ± {errors[1]:.1%} over tasks"
    )
    print(dict(Counter(each for row in endings.values() for each in row)))


if __name__ == "__main__":
    main(*sys.argv[1:])
