"""Records each episode as an animated GIF, which a notebook or a browser plays with no codec."""

from __future__ import annotations

from pathlib import Path
from typing import Any, SupportsFloat

import gymnasium
from gymnasium.utils import RecordConstructorArgs
from PIL import Image, ImageDraw

from trodden.core.errors import InputError
from trodden.gym.base import BrowserEnv, Info

_FRAME_MS, _WIDEST, _CAPTION = 900, 900, 22


class Video(gymnasium.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """A frame for each step, with its action. An episode's last `info` has the file as `video`."""

    def __init__(self, env: gymnasium.Env[Any, Any], folder: str | Path) -> None:
        RecordConstructorArgs.__init__(self, folder=folder)
        super().__init__(env)
        if not isinstance(base := env.unwrapped, BrowserEnv):
            raise InputError("Video wraps one of trodden's environments.")
        self._base, self._folder, self._frames = base, Path(folder), list[Image.Image]()
        try:
            self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        except OSError as error:
            raise InputError(f"The folder {folder} cannot be made: {error.strerror}.") from None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, Info]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._frames = [self._frame(info["task"])]
        return observation, info

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, Info]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        self._frames.append(
            self._frame(
                f"{len(self._frames)}. {info['action']} ({float(reward):+.2f}) "
                f"{info.get('cause', '')}"
            )
        )
        if terminated or truncated:
            paths = (self._folder / f"episode-{number}.gif" for number in range(1, 10**9))
            path = next(path for path in paths if not path.exists())
            self._frames[0].save(
                path, save_all=True, append_images=self._frames[1:], duration=_FRAME_MS, loop=0
            )
            info["video"] = str(path)
        return observation, reward, terminated, truncated, info

    def _frame(self, caption: str) -> Image.Image:
        page = Image.fromarray(self._base.picture())
        page.thumbnail((_WIDEST, _WIDEST))
        frame = Image.new("RGB", (page.width, page.height + _CAPTION))
        frame.paste(page, (0, _CAPTION))
        ImageDraw.Draw(frame).text((4, 5), " ".join(caption.split()), fill="white")
        return frame
