"""PPO's steps to 90% true success on a sign-up form, with Seek and Judge and with the sparse reward.

python benchmarks/rl_signup.py [SEEDS [MOST_STEPS [REWARD...]]]

Every step is taken in the browser. Success is what the server received. A run ends when 45 of its last 50 episodes succeeded.
"""

import sys
from contextlib import closing
from pathlib import Path
from statistics import fmean, stdev

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from rl.signup import PEOPLE, SignUp, task_for

from trodden.gym.training.models import new_model
from trodden.gym.training.trainer import Watcher, vectorised
from trodden.reward.config import RewardConfig

WINDOW, BAR = 50, 0.9


def has_learned(episodes):
    return len(episodes) >= WINDOW and fmean(each.success for each in episodes[-WINDOW:]) >= BAR


def steps_to_learn(reward, seed, most):
    with SignUp() as app:
        tasks = [task_for(*person) for person in PEOPLE]
        options = {"task": tasks, "url": app.url, "reward": reward, "max_steps": 10, "sandbox": True, "success": app.signed_up}
        with closing(vectorised("trodden/Site-v0", options, 1)) as envs:
            model = new_model("ppo", envs, seed, RewardConfig.of(reward))
            model.learn(most, watcher := Watcher(lambda episodes: not has_learned(episodes)))
    learned, last = has_learned(watcher.episodes), fmean(each.success for each in watcher.episodes[-WINDOW:])
    print(f"{reward}, seed {seed}: {'' if learned else 'over '}{model.num_timesteps} steps, success {last:.0%}", flush=True)
    return model.num_timesteps


def main(seeds=3, most=3000, *rewards):
    means = {}
    for reward in rewards or ("seek-judge", "sparse"):
        steps = [steps_to_learn(reward, seed, int(most)) for seed in range(int(seeds))]
        means[reward] = fmean(steps)
        print(f"{reward}: {means[reward]:.0f} ± {stdev(steps) / len(steps) ** 0.5 if len(steps) > 1 else 0:.0f}", flush=True)
    if not rewards:
        print(f"Ratio: {means['seek-judge'] / means['sparse']:.2f} (at most that, if a run was stopped)")


if __name__ == "__main__":
    main(*sys.argv[1:])
