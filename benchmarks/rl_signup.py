"""PPO's steps to 90% true success on a sign-up form, with Seek and Judge and with the sparse
reward.

python benchmarks/rl_signup.py [--live] [SEEDS [MOST_STEPS]]

Success is the server's acceptance of the right values. A run ends when 45 of its last 50 episodes
succeeded. The form is deterministic, so each action in each state is done in the browser once and
then remembered; `--live` does every one.
"""

import sys
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from statistics import fmean, stdev
from unittest.mock import patch

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from rl.signup import PEOPLE, SignUp, signed_up, task_for

from trodden.gym.site import SiteEnv
from trodden.gym.training.models import new_model
from trodden.gym.training.trainer import Watcher, vectorised
from trodden.solvers.search.acting.tab import Tab
from trodden.solvers.search.reward.config import RewardConfig

WINDOW, BAR = 50, 0.9


def has_learned(episodes):
    return len(episodes) >= WINDOW and fmean(each.success for each in episodes[-WINDOW:]) >= BAR


@contextmanager
def remembering():
    remembered, in_browser, episode, behind = {}, Tab._act, [], []

    async def act(tab, action, *rest):
        if action.kind == "goto":
            episode.clear()
            behind.clear()
        last_seen = {
            step.after.url: tuple(each.shown_value for each in step.after.elements)
            for step in episode
        }
        key = tab.page.url * bool(episode), tuple(last_seen.values())[:1], action
        behind.append(action)
        if key not in remembered:
            tab.page = episode[-len(behind)].after if len(behind) <= len(episode) else tab.page
            while behind:
                remembered[key] = await in_browser(tab, behind.pop(0), *rest)
        episode.append(remembered[key])
        tab.page = remembered[key].after
        return remembered[key]

    with patch.object(Tab, "_act", act), patch.object(SiteEnv, "stateless", True):
        yield


def steps_to_learn(app, reward, seed, most):
    tasks = [task_for(*person) for person in PEOPLE]
    options = {
        "task": tasks,
        "url": app.url,
        "reward": reward,
        "max_steps": 10,
        "sandbox": True,
        "success": signed_up,
    }
    with closing(vectorised("trodden/Site-v0", options, 1)) as envs:
        model = new_model("ppo", envs, seed, RewardConfig.of(reward))
        model.learn(most, watcher := Watcher(lambda episodes: not has_learned(episodes)))
    learned, last = (
        has_learned(watcher.episodes),
        fmean(each.success for each in watcher.episodes[-WINDOW:]),
    )
    print(
        (
            f"{reward}, seed {seed}: {'' if learned else 'over '}{model.num_timesteps} steps, "
            f"success {last:.0%}"
        ),
        flush=True,
    )
    return model.num_timesteps


def main(seeds=3, most=5000):
    means = {}
    with SignUp() as app:
        for reward in ("seek-judge", "sparse"):
            steps = [steps_to_learn(app, reward, seed, int(most)) for seed in range(int(seeds))]
            means[reward] = fmean(steps)
            print(
                f"{reward}: {means[reward]:.0f} ± {stdev(steps) / len(steps) ** 0.5:.0f}",
                flush=True,
            )
    print(
        f"Ratio: {means['seek-judge'] / means['sparse']:.2f} (at most that, if a run was stopped)"
    )


if __name__ == "__main__":
    with nullcontext() if "--live" in sys.argv else remembering():
        main(*(each for each in sys.argv[1:] if each != "--live"))
