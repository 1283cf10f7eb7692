"""Trains a policy, keeps checkpoints from which it can resume, and reports."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any, SupportsFloat, get_args

import gymnasium
from pydantic import ValidationError
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecEnv

from trodden.core.errors import InputError, first_fault
from trodden.core.files import write_file
from trodden.core.protocols import Progress
from trodden.gym.base import BrowserEnv, Info
from trodden.gym.tasks import HoldOut, held_out
from trodden.gym.training import cloning
from trodden.gym.training.models import Algorithm, Model, new_model, scorer_of
from trodden.gym.training.records import (
    JUDGE,
    PAGE,
    REPORT,
    STATE,
    Ended,
    State,
    Trained,
    Trial,
    rate_of,
)
from trodden.gym.training.report import WINDOW, page_of
from trodden.gym.training.testing import tests_of
from trodden.solvers.search.learning.solver import POLICY
from trodden.solvers.search.reward.config import RewardConfig

WEIGHTS = ((1.0, 0.1), (0.7, 0.3), (0.5, 0.5), (0.3, 1.0))  # α and β, as the search tries them
_CHECKPOINT = 500  # steps


def make(env_id: str, options: Mapping[str, Any]) -> BrowserEnv:
    """A process that unpickles this has imported the package, and so has the environments
    registered.
    """
    env = gymnasium.make(env_id, disable_env_checker=True, **options).unwrapped
    assert isinstance(env, BrowserEnv)
    return env


class OutcomeOnly(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Keeps of `info` only what training reads, as a vector environment copies it at each step."""

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, Info]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        return observation, reward, terminated, truncated, {"is_success": info.get("is_success")}


def _monitored(env_id: str, options: Mapping[str, Any]) -> gymnasium.Env[Any, Any]:
    return Monitor(OutcomeOnly(make(env_id, options)))


def vectorised(env_id: str, options: Mapping[str, Any], count: int) -> VecEnv:
    """Several run in a process each."""
    makers: list[Callable[[], gymnasium.Env[Any, Any]]] = [
        partial(_monitored, env_id, options)
    ] * count
    return SubprocVecEnv(makers) if count > 1 else DummyVecEnv(makers)


class Watcher(BaseCallback):
    """Keeps each episode's reward and true success. It ends the training at `steps`."""

    def __init__(
        self,
        steps: int,
        after_episode: Callable[[list[Ended]], None],
        episodes: Sequence[Ended] = (),
    ) -> None:
        super().__init__()
        self._steps = steps
        self.episodes, self._after_episode = list(episodes), after_episode

    def _on_step(self) -> bool:
        ended = [info for info in self.locals["infos"] if "episode" in info]
        self.episodes += [
            Ended(step=self.num_timesteps, reward=info["episode"]["r"], success=info["is_success"])
            for info in ended
        ]
        if ended:
            self._after_episode(self.episodes)
        return self.num_timesteps < self._steps


def train(
    env_id: str,
    options: Mapping[str, Any],
    out: str | Path,
    *,
    algorithm: Algorithm = "ppo",
    steps: int = 2000,
    seed: int = 0,
    envs: int = 1,
    clone: bool = False,
    resume: bool = False,
    search_weights: bool = False,
    test_episodes: int = 10,
    hold_out: HoldOut | None = None,
    progress: Progress = lambda _: None,
) -> Trained:
    """`options` are the environment's. `steps` counts from the first, also when it resumes."""
    config = RewardConfig.of(options.get("reward", "seek-judge"))
    if algorithm not in get_args(Algorithm):
        raise InputError(f"The algorithm is ppo or dqn; there is no {algorithm}.")
    if min(steps, test_episodes, seed) < 0 or envs < 1 or seed >= 2**31:
        raise InputError(
            "--steps, --test-episodes and --seed must be 0 or more, the seed below 2**31, "
            "and --envs above 0."
        )
    if search_weights and (config.kind != "seek-judge" or config.schedule):
        raise InputError("--search-weights needs the seek-judge reward, with no schedule.")
    if options.get("screenshot"):
        raise InputError("The trainer's policies read features only: leave screenshot off.")
    if envs > 1:
        make(env_id, options).check_side_by_side()
    unseen: list[int] = []
    if hold_out:
        seen, unseen = _divided(options, hold_out)
        options = {**options, "tasks": seen}
    state = _resumed(Path(out), algorithm) if resume else _fresh(Path(out), algorithm)
    run = _Run(env_id, dict(options), config, Path(out), state, seed, envs, progress)
    with closing(make(env_id, options)) as env:
        # a site that cannot be used says so here, and not from a worker process
        env.reset(seed=seed)
        examples = run.demonstrations(env) if clone and not state.saved else []
    if search_weights and not state.saved:
        run.search(steps // len(WEIGHTS), examples)
    run.learn(steps, examples)
    return run.report(test_episodes, unseen)


def _divided(options: Mapping[str, Any], hold_out: HoldOut) -> tuple[list[int], list[int]]:
    if hold_out not in get_args(HoldOut):
        raise InputError(f"--hold-out takes templates or tasks, and not {hold_out}.")
    if "suite" not in options or options.get("tasks") or options.get("split"):
        raise InputError("--hold-out needs --suite, and chooses among all its tasks.")
    return held_out(options["suite"], hold_out, options.get("sandbox", False))


def _fresh(out: Path, algorithm: Algorithm) -> State:
    if (out / STATE).exists():
        raise InputError(f"{out} holds a run already: add --resume, or name another folder.")
    return State(algorithm=algorithm)


def _resumed(out: Path, algorithm: Algorithm) -> State:
    try:
        state = State.model_validate_json((out / STATE).read_bytes())
    except OSError as error:
        raise InputError(
            f"There is nothing to resume: {out / STATE} cannot be read ({error.strerror})."
        ) from None
    except ValidationError as error:
        raise InputError(f"{out / STATE} is not a checkpoint ({first_fault(error)}).") from None
    if state.algorithm != algorithm:
        raise InputError(
            f"{out} was trained by {state.algorithm}: resume it with --algorithm {state.algorithm}."
        )
    return state


@dataclass
class _Run:
    env_id: str
    options: dict[str, Any]
    config: RewardConfig
    out: Path
    state: State
    seed: int
    envs: int
    progress: Progress

    def demonstrations(self, env: BrowserEnv) -> list[cloning.Example]:
        self.progress("Playing the stored steps")
        if not (examples := cloning.demonstrated(env, cloning.EPISODES, self.seed)):
            raise InputError(
                "--clone found no stored steps that succeed: first do the task with `trodden run` "
                "or `trodden record`."
            )
        if judge := cloning.judge_from(examples):
            write_file(self.out / JUDGE, judge.dumps(), whole=True)
        self.state = self.state.but(cloned=len(examples))
        return examples

    def _start(self, config: RewardConfig, examples: list[cloning.Example]) -> tuple[VecEnv, Model]:
        envs = vectorised(self.env_id, self.options | {"reward": config}, self.envs)
        model = new_model(
            self.state.algorithm,
            envs,
            self.seed + self.state.steps,
            config,
            bool(self.state.cloned),
        )
        if examples:
            cloning.clone(model, examples)
        return envs, model

    def search(self, steps: int, examples: list[cloning.Example]) -> None:
        """Each pair is judged by true success, as their rewards cannot be compared."""
        for alpha, beta in WEIGHTS[len(self.state.trials) :]:
            envs, model = self._start(self.config.but(alpha=alpha, beta=beta), examples)
            with closing(envs):
                model.learn(
                    steps,
                    watcher := Watcher(
                        steps, partial(self._tell, f"Trying α {alpha}, β {beta}", steps)
                    ),
                )
            rate, _ = rate_of(
                [each.success for each in watcher.episodes[len(watcher.episodes) // 2 :]]
            )
            self.state = self.state.but(
                trials=(*self.state.trials, Trial(alpha=alpha, beta=beta, success=rate))
            )
            write_file(self.out / STATE, self.state.model_dump_json(), whole=True)

    def _tell(self, doing: str, steps: int, episodes: list[Ended]) -> None:
        last = episodes[-WINDOW:]
        success, reward = (
            sum(getattr(each, name) for each in last) / len(last) for name in ("success", "reward")
        )
        self.progress(
            f"{doing}: step {last[-1].step:,} of {steps:,}, success {success:.0%}, "
            f"reward {reward:.2f}"
        )

    def learn(self, steps: int, examples: list[cloning.Example]) -> None:
        best = max(self.state.trials, key=lambda trial: trial.success, default=self.config)
        envs, model = self._start(self.config.but(alpha=best.alpha, beta=best.beta), examples)

        def after_episode(episodes: list[Ended]) -> None:
            if model.num_timesteps >= self.state.steps + _CHECKPOINT:
                self._save(model, envs, episodes)
            self._tell("Training", steps, episodes)

        with closing(envs):
            if self.state.saved:
                self._load(model, envs)
            watcher = Watcher(steps, after_episode, self.state.episodes)
            if steps > self.state.steps:
                model.learn(steps - self.state.steps, watcher, reset_num_timesteps=False)
            self._save(model, envs, watcher.episodes)
        self._policy = scorer_of(model).network()

    def _weights(self, steps: int) -> Path:
        return self.out / f"model-{steps}.zip"

    def _load(self, model: Model, envs: VecEnv) -> None:
        try:
            model.set_parameters(str(self._weights(self.state.steps)))
        except RuntimeError:  # its layers have other sizes
            raise InputError(
                f"{self.out} was trained with other --features: resume it with the same."
            ) from None
        except (OSError, ValueError) as error:
            raise InputError(
                f"The checkpoint {self._weights(self.state.steps)} cannot be read: {error}."
            ) from None
        model.num_timesteps = self.state.steps
        envs.env_method("recall", self.state.experience)

    def _save(self, model: Model, envs: VecEnv, episodes: list[Ended]) -> None:
        """The state is written last and names its weights, so a run that is killed here still has
        the checkpoint before.
        """
        older, weights = self.state.steps, BytesIO()
        model.save(weights)
        write_file(self._weights(model.num_timesteps), weights.getvalue(), whole=True)
        write_file(self.out / POLICY, scorer_of(model).network().dumps(), whole=True)
        self.state = self.state.but(
            steps=model.num_timesteps,
            saved=True,
            episodes=tuple(episodes),
            experience=envs.get_attr("experience", 0)[0],
        )
        write_file(self.out / STATE, self.state.model_dump_json(), whole=True)
        if older != self.state.steps:
            self._weights(older).unlink(missing_ok=True)

    def report(self, episodes: int, unseen: Sequence[int]) -> Trained:
        state = self.state
        with closing(make(self.env_id, self.options)) as env:
            tests = tests_of(env, self._policy, episodes, unseen, self.out, self.progress)
        trained = Trained(
            algorithm=state.algorithm, steps=state.steps, episodes=len(state.episodes),
            cloned=state.cloned, trials=state.trials, tests=tuple(tests),
            policy=str(self.out / POLICY), report=str(self.out / PAGE),
        )  # fmt: skip
        write_file(self.out / REPORT, trained.model_dump_json(indent=1), whole=True)
        write_file(self.out / PAGE, page_of(trained, state.episodes), whole=True)
        return trained
