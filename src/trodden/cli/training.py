"""`train`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from trodden.cli import options as o
from trodden.core.errors import InputError
from trodden.core.extras import missing_extra


@o.on_a_site()
def train(
    tasks: Annotated[
        list[str] | None,
        Argument(metavar="[TASK]...", help="What to learn; each episode draws one."),
    ] = None,
    url: Annotated[str | None, Option("--url", metavar="URL", help="Where to start.")] = None,
    tasklet: Annotated[
        str | None,
        Option(metavar="ID", help="Learn a tasklet's task, with its steps as sub-goals."),
    ] = None,
    suite: Annotated[Path | None, Option(metavar="DIR", help="Learn the tasks of a suite.")] = None,
    miniwob: Annotated[str | None, Option(metavar="NAME", help="Learn a MiniWoB++ task.")] = None,
    out: Annotated[
        Path, Option(metavar="DIR", help="For the policy, the checkpoint and the report.")
    ] = Path("trained"),
    algorithm: Annotated[Literal["ppo", "dqn"], Option(help="Masked PPO, or DQN.")] = "ppo",
    reward: Annotated[
        str, Option(metavar="NAME|FILE", help="seek-judge, progress, sparse, or a TOML file.")
    ] = "seek-judge",
    steps: Annotated[int, Option(metavar="N", help="Steps in all.")] = 2000,
    max_steps: Annotated[int | None, Option(metavar="N", help="Steps of an episode.")] = None,
    envs: Annotated[
        int, Option(metavar="N", help="Environments, each with a process and a browser.")
    ] = 1,
    seed: Annotated[int, Option(metavar="N")] = 0,
    clone: Annotated[
        bool, Option("--clone", help="Start by cloning the stored steps of these tasks.")
    ] = False,
    resume: Annotated[bool, Option("--resume", help="Go on from the checkpoint in --out.")] = False,
    search_weights: Annotated[
        bool, Option("--search-weights", help="First try four pairs of α and β.")
    ] = False,
    test_episodes: Annotated[int, Option(metavar="N", help="For each layout in the report.")] = 10,
    hold_out: Annotated[
        Literal["templates", "tasks"] | None,
        Option(help="Keep a suite's test split, or each fourth task, for the report."),
    ] = None,
    features: Annotated[
        Literal["fits", "words", "both"], Option(help="What the policy sees of each choice.")
    ] = "fits",
    as_json: o.Json = False,
    home: o.Home = None,
    timeout: Annotated[float, Option(metavar="S", help="Seconds for one step.")] = 45,
    **shared: Any,
) -> None:
    """Train a policy by reinforcement learning. Outside a sandbox, no write leaves the browser."""
    from trodden.cli.terminal import Terminal

    if (
        sum(map(bool, (tasks, tasklet, suite, miniwob))) != 1
        or (tasks and not url)
        or (miniwob and url)
    ):
        raise InputError(
            "Say what to learn, in one way: TASK with --url, or --tasklet, --suite or --miniwob."
        )
    try:
        from trodden.gym.training import trainer
    except ImportError as error:
        raise missing_extra("Training", "rl", error) from None
    options = shared | {"reward": reward, "timeout": timeout, "features": features}
    options |= {} if max_steps is None else {"max_steps": max_steps}
    if miniwob:
        env_id, options = "trodden/MiniWoB-v0", options | {"task": miniwob}
    elif suite:
        env_id, options = "trodden/Suite-v0", options | {"suite": suite, "url": url}
    else:
        env_id, options = (
            "trodden/Site-v0",
            options | {"task": tasks or (), "url": url, "tasklet": tasklet, "home": home},
        )
    terminal = Terminal()
    with terminal.working():
        trained = trainer.train(
            env_id,
            options,
            out,
            algorithm=algorithm,
            steps=steps,
            seed=seed,
            envs=envs,
            clone=clone,
            resume=resume,
            search_weights=search_weights,
            test_episodes=test_episodes,
            hold_out=hold_out,
            progress=terminal.progress,
        )
    if as_json:
        print(trained.model_dump_json(ensure_ascii=True))
        return
    print(f"Trained for {trained.steps:,} steps, in {trained.episodes:,} episodes.")
    for test in trained.tests:
        causes = ", ".join(f"{each.cause} {each.count}" for each in test.failures)
        print(
            f"  {test.layout}: success {test.success:.0%} ± {test.standard_error:.0%}"
            + f" ({causes})" * bool(causes)
        )
    print(f"The report is {trained.report}. `trodden run --strategy {out}` uses the policy.")
