"""What the three environments share: the spaces, and an episode behind Gymnasium's calls."""

from __future__ import annotations

import io
import weakref
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypedDict, Unpack

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray
from PIL import Image

from trodden.api.calls import Options, settings_for
from trodden.browser.screenshot import screenshot_of
from trodden.core.actions import Action
from trodden.core.errors import InputError, SiteError, StepError
from trodden.gym.layouts import Redesign, checked_changes
from trodden.gym.runner import Runner
from trodden.solvers.search.acting.tab import Tab
from trodden.solvers.search.learning.choices import MAX_CHOICES, Choice
from trodden.solvers.search.learning.episode import Bounds, Brief, Episode
from trodden.solvers.search.learning.observing import WIDTHS, FeatureSet
from trodden.solvers.search.reward.balance import Experience
from trodden.solvers.search.reward.composed import SeekJudge
from trodden.solvers.search.reward.config import RewardConfig
from trodden.solvers.search.reward.event import Reward, Sparse
from trodden.solvers.search.reward.goals import GoalTest
from trodden.solvers.search.reward.judge import Rule
from trodden.solvers.search.reward.network import Network
from trodden.solvers.search.reward.progress import VIEWPORT, Progress
from trodden.solvers.search.reward.similarity import cosine
from trodden.text.embeddings import load_meaning

Info = dict[str, Any]
_STEP_S = 45.0


class EnvOptions(TypedDict, total=False):
    """See docs/rl.md."""

    reward: RewardConfig | dict[str, Any] | str | Path
    rules: Mapping[str, Rule]
    subgoals: Mapping[str, GoalTest]
    features: FeatureSet
    max_steps: int
    max_choices: int
    screenshot: bool
    layout: Sequence[str]
    render_mode: str | None
    storage_state: str | Path | None
    sandbox: bool
    reset: str | None
    site: str | Path | None
    allow_origins: Sequence[str]
    headed: bool
    cdp: str | None
    timeout: float


def reward_for(config: RewardConfig, rules: Mapping[str, Rule], width: int) -> Reward:
    if config.kind != "seek-judge":
        return Progress(config.progress) if config.kind == "progress" else Sparse()
    learned = Network.load(config.judge.model, width) if config.judge.model else None
    if not config.seek.embeddings:
        return SeekJudge(config, rules, learned, cosine)
    meaning = load_meaning(gymnasium.logger.warn)
    return SeekJudge(config, rules, learned, lambda text, other: meaning.likeness(text, [other])[0])


class BrowserEnv(gymnasium.Env[Any, Any], ABC):
    """The observation has a row of features for each choice that the page offers, and the action is
    a row's number.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 2}  # noqa: RUF012 - Gymnasium declares it
    viewport, stateless, default_steps = VIEWPORT, False, 20
    home: str | Path | None = None  # of the store

    def __init__(self, url: str, **options: Unpack[EnvOptions]) -> None:
        """No browser starts before the first reset."""
        if unknown := options.keys() - EnvOptions.__annotations__.keys():
            raise InputError(
                f"An environment has no option {min(unknown)!r}; "
                f"it has {', '.join(EnvOptions.__annotations__)}."
            )
        shared: Any = {
            name: value for name, value in options.items() if name in Options.__annotations__
        }
        self.settings = settings_for(url, {"timeout": _STEP_S} | shared)
        self._bounds = Bounds(
            options.get("max_steps", self.default_steps),
            options.get("max_choices", MAX_CHOICES),
            self.settings.timeout,
            options.get("features", "fits"),
        )
        if (width := WIDTHS.get(self._bounds.features)) is None:
            raise InputError(
                f"The features are {', '.join(WIDTHS)}; there is no {self._bounds.features}."
            )
        self.subgoals = options.get("subgoals")
        if min(self._bounds.steps, self._bounds.choices) < 1:
            raise InputError("max_steps and max_choices must be above 0.")
        self.render_mode = options.get("render_mode")
        if self.render_mode not in (None, "rgb_array"):
            raise InputError(f"The only render mode is rgb_array; there is no {self.render_mode}.")
        config = RewardConfig.of(options.get("reward", "seek-judge"))
        self.new_reward = partial(reward_for, config, options.get("rules", {}), width)
        self._reward = self.new_reward()
        self._layout, self._pictured = (
            checked_changes(options.get("layout", ())),
            options.get("screenshot", False),
        )
        self.outlined = False  # snapshots have the page's tree, for `TextEnv`
        self.action_space = spaces.Discrete(self._bounds.choices)
        features = spaces.Box(0, 1, (self._bounds.choices, width), np.float32)
        picture = spaces.Box(0, 255, (*self.viewport[::-1], 3), np.uint8)
        self.observation_space = (
            spaces.Dict({"features": features, "screenshot": picture})
            if self._pictured
            else features
        )
        self._episode: Episode | None = None
        self._runner: Runner | None = None
        self._finalizer: weakref.finalize[Any, Any] | None = None

    @abstractmethod
    async def start(self, tab: Tab, options: Mapping[str, Any]) -> Brief:
        """Draws a task from `np_random`, or takes the one that `options` names, and opens its start
        page.
        """

    @property
    def episode(self) -> Episode:
        if self._episode is None:
            raise ResetNeeded("There is no episode: call reset() first.")
        return self._episode

    @property
    def runner(self) -> Runner:
        if self._runner is None:
            self._runner = Runner(self.settings, self.viewport, self.stateless, self.home)
            self._finalizer = weakref.finalize(self, self._runner.close)
        return self._runner

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, Info]:
        super().reset(seed=seed)
        last, self._episode, drawn = self._episode, None, self.np_random.bit_generator.state
        queued = last is not None and any(
            each.kind != "Document" for step in last.trace[-1:] for each in step.held
        )
        try:
            self._episode = self.runner(
                self._begin(options or {}, spoiled=last is None or last.crashed or queued)
            )
        except SiteError:
            if last is None:
                raise
            self.np_random.bit_generator.state = drawn  # the browser or the app died meanwhile
            self.runner.spoil()
            self._episode = self.runner(self._begin(options or {}, spoiled=True))
        return self._observation(), self._info()

    async def _begin(self, options: Mapping[str, Any], spoiled: bool) -> Episode:
        tab = await self.runner.clean_tab(spoiled)
        tab.window.outlined = self.outlined
        brief = await self.start(tab, options)
        await self.runner.started(tab)
        changes = checked_changes(options.get("layout", self._layout))
        redesign = (
            Redesign(changes, int(self.np_random.integers(1, 2**31 - 1))) if changes else None
        )
        if redesign:
            await redesign(tab)
        return Episode(tab, brief, self._reward, self._bounds, redesign)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Info]:
        """Takes a row's number, or an `Action`.

        A row that is masked out is charged as a missing target.
        """
        if self.episode.over:
            raise ResetNeeded("The episode has ended: call reset().")
        choice = self._choice(action)
        score, ruling, error, truncated = self.runner(self.episode.step(choice))
        mask = self.episode.secrets.mask
        info = self._info() | {
            "action": mask(str(choice or "")),
            "error": mask(error),
            "reward": score.parts,
        }
        if ruling.cause:
            info |= {
                "is_success": ruling.success,
                "cause": ruling.cause,
                "reason": mask(ruling.reason),
            }
        return (
            self._observation(),
            float(score.total),
            bool(ruling.cause) and not truncated,
            truncated,
            info,
        )

    def _choice(self, action: Any) -> Choice | None:
        if action is None or isinstance(action, Choice):
            return action
        if isinstance(action, Action):
            try:
                return Choice.of(self.episode.tab.page, action)
            except StepError:
                return None
        if not (
            isinstance(action, int | np.integer | np.ndarray) and self.action_space.contains(action)
        ):
            raise InputError(
                f"An action is a whole number from 0 to {self._bounds.choices - 1}, "
                f"and not {action!r}."
            )
        return self.episode.choices[int(action)] if action < len(self.episode.choices) else None

    def action_masks(self) -> NDArray[np.bool_]:
        return np.arange(self._bounds.choices) < len(self.episode.choices)

    @property
    def changes_app(self) -> bool:
        """Whether its episodes are known to change the app's data, or to reset it."""
        return self.settings.can_reset

    def check_side_by_side(self) -> None:
        """Raises `InputError` if several such environments would share data that they change."""
        if self.changes_app and not self.settings.has_instances:
            raise InputError(
                "Environments that run side by side would see each other's writes and resets: use"
                " one, or say under [instance] in the site file how to start a copy of the app."
            )

    def sample_of_tasks(self, count: int) -> list[dict[str, Any]]:
        """The options of `reset` for up to so many episodes that differ as much as they can."""
        return [{} for _ in range(count)]

    def demonstration(self) -> Sequence[Action]:
        """Stored steps that do this episode's task. Empty where there are none."""
        return ()

    @property
    def experience(self) -> Experience:
        """What the reward has learned of its own scale and schedule, for a checkpoint."""
        return self._reward.experience if isinstance(self._reward, SeekJudge) else Experience()

    def recall(self, experience: Experience) -> None:
        if isinstance(self._reward, SeekJudge):
            self._reward.experience = experience

    def _observation(self) -> Any:
        rows = self.episode.rows
        features = np.pad(rows, ((0, self._bounds.choices - len(rows)), (0, 0)))
        return {"features": features, "screenshot": self.picture()} if self._pictured else features

    def _info(self) -> Info:
        episode = self.episode
        secrets, page = episode.secrets, episode.tab.page
        return {
            "task": secrets.mask(episode.sentence.text),
            "url": secrets.mask(page.url),
            "elements": tuple(map(secrets.mask_all, page.elements)),
            "choices": tuple(secrets.mask(str(choice)) for choice in episode.choices),
            "action_mask": self.action_masks(),
        }

    def picture(self, numbers: Mapping[str, int] | None = None) -> NDArray[np.uint8]:
        """With these numbers on the controls, and no secret. Black after a crash."""
        episode = self.episode
        png = (
            b""
            if episode.crashed
            else self.runner(screenshot_of(episode.tab.window, episode.secrets, own_refs=numbers))
        )
        image = (
            Image.open(io.BytesIO(png)).convert("RGB") if png else Image.new("RGB", self.viewport)
        )
        return np.array(image if image.size == self.viewport else image.resize(self.viewport))

    def render(self) -> Any:
        return self.picture() if self.render_mode else None

    def close(self) -> None:
        if self._finalizer:
            self._finalizer()
        self._episode = self._runner = self._finalizer = None
