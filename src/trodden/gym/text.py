"""Observations and actions as text, for language-model agents."""

from __future__ import annotations

import re
from typing import Any, SupportsFloat, get_args

import gymnasium
from gymnasium import spaces
from gymnasium.utils import RecordConstructorArgs

from trodden.core.actions import Kind
from trodden.core.errors import InputError
from trodden.core.page import Element
from trodden.core.urls import origin
from trodden.gym.base import BrowserEnv, Info
from trodden.gym.view import BUDGET, MIN_BUDGET, view_of
from trodden.solvers.search.learning.choices import Choice
from trodden.solvers.search.learning.orders import placeholders
from trodden.text.task import MAX_LENGTH

_KINDS = (*get_args(Kind), "wait", "finish", "answer", "impossible")
_ORDER = re.compile(
    r"\s*(?P<verb>\w+)\s*"
    r"(?:\[(?P<number>\d{1,9})\]|\(\s*(?P<x>\d{1,5})\s*,\s*(?P<y>\d{1,5})\s*\))?"
    r"\s*(?P<value>.*?)\s*",
    re.DOTALL,
)
_FORM = (
    'An action is a verb, a control\'s [number] and a value, as in: type [3] "Ada". The verbs are '
    + ", ".join(_KINDS)
    + "."
)


class AnyText(spaces.Text):
    """Gymnasium's `Text` holds only a listed set of characters, and a page may have any."""

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) and len(x) <= self.max_length


class TextEnv(gymnasium.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """The page is the numbered tree that trodden's own agent sees.

    Text that is no action is charged as a missing target.
    """

    def __init__(self, env: gymnasium.Env[Any, Any], budget: int = BUDGET) -> None:
        RecordConstructorArgs.__init__(self, budget=budget)
        super().__init__(env)
        if not isinstance(base := env.unwrapped, BrowserEnv) or budget < MIN_BUDGET:
            raise InputError(
                "TextEnv wraps one of trodden's environments, with a budget of at least "
                f"{MIN_BUDGET} characters."
            )
        self._base, self._budget, base.outlined = base, budget, True
        self._controls: dict[int, Element] = {}
        self._picture = (
            base.observation_space["screenshot"]
            if isinstance(base.observation_space, spaces.Dict)
            else None
        )
        text = AnyText(budget + 2 * MAX_LENGTH)
        self.observation_space = (
            spaces.Dict({"text": text, "screenshot": self._picture}) if self._picture else text
        )
        self.action_space = AnyText(MAX_LENGTH)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, Info]:
        _, info = self.env.reset(seed=seed, options=options)
        return self._observation(""), info

    def step(self, action: str) -> tuple[Any, SupportsFloat, bool, bool, Info]:
        if not self.action_space.contains(action):
            raise InputError(f"An action is a text of at most {MAX_LENGTH:,} characters. {_FORM}")
        order = _ORDER.fullmatch(action)
        understood = order is not None and order["verb"].lower() in _KINDS
        _, reward, terminated, truncated, info = self.env.step(
            self._choice(order) if order and understood else None
        )
        info["error"] = info["error"] if understood else _FORM
        return self._observation(info["error"]), reward, terminated, truncated, info

    def _choice(self, order: re.Match[str]) -> Choice | None:
        kind: Any = order["verb"].lower()
        value = order["value"]
        if len(value) > 1 and value[0] == value[-1] == '"':
            value = value[1:-1]
        for placeholder, secret in placeholders(self._base.episode.sentence).items():
            value = value.replace(placeholder, secret)
        if order["x"]:
            return Choice(kind, None, value, point=(int(order["x"]), int(order["y"])))
        if not order["number"]:
            return Choice(kind, None, value)
        control = self._controls.get(int(order["number"]))
        return Choice(kind, control, value) if control else None

    def _observation(self, error: str) -> Any:
        episode = self._base.episode
        task, view = (
            episode.sentence.text,
            view_of(episode.tab.page, episode.sentence, episode.secrets, self._budget),
        )
        for placeholder, secret in placeholders(episode.sentence).items():
            task = task.replace(secret, placeholder)
        self._controls = view.controls
        fault = f"Error: {error[:500]}\n" if error else ""
        text = f"Task: {task}\n{fault}Page: {view.text}"
        if self._base.settings.has_instances:  # each copy has its own port, which means nothing
            text = text.replace(origin(self._base.runner.settings.url), "")
        return (
            {"text": text, "screenshot": self._base.picture(view.numbers)}
            if self._picture
            else text
        )
