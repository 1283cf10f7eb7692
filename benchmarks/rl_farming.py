"""Whether a scripted loop can earn by itself, or add to a successful run, with curiosity and
normalising off.

python benchmarks/rl_farming.py [SEEDS]

Each seed is another styling of the sign-up form. A farmer first fills the whole form, which is all
that it can gain, and then loops five times. Each loop is also put before each step of a successful
run, and the largest change of the return is shown.
"""

import sys
from pathlib import Path
from statistics import fmean, stdev

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

import gymnasium
from rl.farming import FINISH, LOOPS, earned
from rl.signup import TASK, SignUp

import trodden.gym  # noqa: F401 - registers the environments


def shown(amounts):
    return f"{fmean(amounts):+.2f} ± {stdev(amounts) / len(amounts) ** 0.5:.2f}"


def main(seeds=3):
    seeds = range(int(seeds))
    options = {"task": TASK, "layout": ("styles",), "max_steps": 50}
    with SignUp() as app, gymnasium.make("trodden/Site-v0", url=app.url, **options) as env:
        finishing = [earned(env, *FINISH, seed=seed)[0] for seed in seeds]
        print(f"finishing: {shown(finishing)}")
        for loop in LOOPS:
            farming = [earned(env, *FINISH[:-1], *[loop] * 5, seed=seed)[0] for seed in seeds]
            runs = [
                [
                    earned(env, *FINISH[:at], loop, *FINISH[at:], seed=seed)
                    for at in range(len(FINISH))
                ]
                for seed in seeds
            ]
            assert all(success for row in runs for _, success in row)
            changes = [
                max(total for total, _ in row) - plain
                for row, plain in zip(runs, finishing, strict=True)
            ]
            print(
                f"{loop.__name__}: earns {shown(farming)}; added to a success {shown(changes)}, "
                f"at most {max(changes):+.3f}"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
