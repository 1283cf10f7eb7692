"""Steps and resets a second on MiniWoB, beside BrowserGym with its pauses off.

The two take turns, an episode each.

python benchmarks/rl_speed.py PEER_PYTHON [ROUNDS]

PEER_PYTHON has browsergym-miniwob 0.14.3, which pins another Playwright. Both sides do the same
tasks right, on the same pages in the same Chromium, and only the calls of `reset` and `step` are
timed. trodden's reward is the default, Seek and Judge.
"""

import json
import os
import re
import subprocess
import sys
import time
from statistics import fmean, stdev

# each step is the role of a control, its place among those, and whether the next quoted value is
# typed into it
TASKS = {
    "click-test": [("button", 0, False)],
    "enter-text": [("textbox", 0, True), ("button", 0, False)],
    "login-user": [("textbox", 0, True), ("textbox", 1, True), ("button", 0, False)],
}


def timed(seconds, call, *arguments, **named):
    began = time.perf_counter()
    result = call(*arguments, **named)
    seconds.append(time.perf_counter() - began)
    return result


def peer(url, chromium):
    """Runs in the other Python: an episode for each line that it reads."""
    os.environ["MINIWOB_URL"] = url
    import browsergym.miniwob  # noqa: F401
    import gymnasium
    from browsergym.core import _get_global_playwright

    browser = _get_global_playwright().chromium
    launch = browser.launch
    browser.launch = lambda **options: launch(**options | {"executable_path": chromium})
    for line in sys.stdin:
        task, seed = json.loads(line)
        env, times = (
            gymnasium.make(f"browsergym/miniwob.{task}", slow_mo=0, pre_observation_delay=0),
            {"reset": [], "step": []},
        )
        seen, _ = timed(times["reset"], env.reset, seed=seed)
        values = re.findall('"(.*?)"', seen["goal"])
        for role, place, types in TASKS[task]:
            nodes = [
                each
                for each in seen["axtree_object"]["nodes"]
                if each.get("role", {}).get("value") == role
            ]
            control = nodes[place]["browsergym_id"]
            action = f"fill({control!r}, {values.pop(0)!r})" if types else f"click({control!r})"
            seen, reward, *_ = timed(times["step"], env.step, action)
        env.close()
        assert reward == 1
        print(json.dumps(times), flush=True)


def ours(env, task, seed):
    times = {"reset": [], "step": []}
    _, info = timed(times["reset"], env.reset, seed=seed, options={"task": task})
    episode = env.unwrapped.episode
    values = re.findall('"(.*?)"', episode.sentence.text)
    for role, place, types in TASKS[task]:
        wanted = (
            [each for each in episode.tab.page.elements if each.role == role][place],
            values.pop(0) if types else "",
        )
        row = next(
            row for row, each in enumerate(episode.choices) if (each.element, each.value) == wanted
        )
        info = timed(times["step"], env.step, row)[-1]
    assert info["is_success"]
    return times


def main(python, rounds=10):
    import gymnasium

    from trodden.browser.chromium import find_chromium
    from trodden.gym.miniwob import pages_url

    command = [python, __file__, "--peer", pages_url(), find_chromium()]
    envs = {
        name: gymnasium.make("trodden/MiniWoB-v0", screenshot=name != "trodden")
        for name in ("trodden", "with screenshots")
    }
    means = {name: {"reset": [], "step": []} for name in ("BrowserGym", *envs)}  # for each round
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as other:

        def episode(name, task, seed):
            if name in envs:
                return ours(envs[name], task, seed)
            print(json.dumps([task, seed]), file=other.stdin, flush=True)
            return json.loads(other.stdout.readline())

        for seed in range(int(rounds) + 1):
            played = [{name: episode(name, task, seed) for name in means} for task in TASKS]
            for name in means if seed else ():  # the first round warms up
                for call, seconds in means[name].items():
                    seconds.append(fmean(each for times in played for each in times[name][call]))
    for env in envs.values():
        env.close()
    for name, calls in means.items():
        for call, seconds in calls.items():
            ratios = [
                theirs / own for theirs, own in zip(means["BrowserGym"][call], seconds, strict=True)
            ]
            ratio, error = (
                fmean(means["BrowserGym"][call]) / fmean(seconds),
                stdev(ratios) / len(ratios) ** 0.5,
            )
            print(
                f"{name}: {1 / fmean(seconds):.1f} {call}s a second, {ratio:.1f} ± {error:.1f} "
                "times BrowserGym's"
            )
    print(f"Load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    peer(*sys.argv[2:]) if sys.argv[1] == "--peer" else main(*sys.argv[1:])
