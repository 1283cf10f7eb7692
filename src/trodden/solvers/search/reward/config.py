"""The settings of Seek and Judge.

Each number is a size: Seek's are paid, and Judge's, but for `efficiency`, are charged.
"""

from __future__ import annotations

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError

from trodden.core.errors import InputError, first_fault
from trodden.core.frozen import Frozen
from trodden.solvers.search.reward.progress import ProgressWeights

MAX_FILE_BYTES = 100_000
Size = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Share = Annotated[float, Field(ge=0, le=1)]


class SeekSizes(Frozen):
    subgoal: Size = 1.0
    minor: Size = 0.5
    completed: Size = 5.0
    space: Size = 0.1
    meaning: Size = 0.1
    curiosity: Size = 0.0
    decay: Share = 0.5  # what is left of a sub-goal's reward each time that it is met again
    embeddings: bool = False  # meaning by the matching model, and not by counts of stems


class JudgeSizes(Frozen):
    missing: Size = 0.5
    unsuited: Size = 0.3
    wrong_text: Size = 0.05  # a character
    off_target: Size = 0.005  # a pixel
    repeat: Size = 0.2
    idle: Size = 0.02
    irrelevant: Size = 1.0
    efficiency: Size = 1.0
    danger: Size = 10.0
    crash: Size = 5.0
    runaway: Size = 1.0
    style: Size = 0.2  # only with a `model`
    model: Path | None = None  # a learned judge
    danger_ends: bool = True


class Schedule(Frozen):
    steps: Annotated[int, Field(gt=0)]  # of one environment
    start: tuple[Size, Size] = (1.0, 0.1)
    end: tuple[Size, Size] = (0.3, 1.0)


class Curriculum(Frozen):
    # the success rates at which the second and third sets of rules join
    thresholds: tuple[Share, Share] = (0.3, 0.6)
    window: Annotated[int, Field(gt=0)] = 20  # episodes


class RewardConfig(Frozen):
    format: Literal[1] = 1
    kind: Literal["seek-judge", "progress", "sparse"] = "seek-judge"
    alpha: Size = 0.7
    beta: Size = 0.3
    gamma: Share = 0.99
    normalise: bool = False
    seek: SeekSizes = SeekSizes()
    judge: JudgeSizes = JudgeSizes()
    schedule: Schedule | None = None
    curriculum: Curriculum | None = None
    progress: ProgressWeights = ProgressWeights()

    @classmethod
    def of(cls, given: RewardConfig | dict[str, Any] | str | Path) -> RewardConfig:
        """From a kind's name, a TOML file, or a dictionary with the file's keys.

        Paths in a file are relative to it.
        """
        if isinstance(given, RewardConfig):
            return given
        if isinstance(given, dict) or given in ("seek-judge", "progress", "sparse"):
            return cls._checked(
                given if isinstance(given, dict) else {"kind": given}, "The reward's config"
            )
        path = Path(given)
        try:
            if path.stat().st_size > MAX_FILE_BYTES:
                raise InputError(
                    f"The reward file {path} is larger than {MAX_FILE_BYTES:,} bytes, "
                    "which is the limit."
                )
            config = cls._checked(
                tomllib.loads(path.read_text("utf-8-sig")), f"The reward file {path}"
            )
        except OSError as error:
            raise InputError(
                f"The reward is seek-judge, progress, sparse or a file, and {path} cannot be read: "
                f"{error.strerror}."
            ) from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"The reward file {path} is not UTF-8 TOML: {error}.") from None
        return config.but(
            judge=config.judge.but(model=config.judge.model and path.parent / config.judge.model)
        )

    @classmethod
    def _checked(cls, body: dict[str, Any], source: str) -> RewardConfig:
        try:
            return cls.model_validate(body)
        except ValidationError as error:
            raise InputError(f"{source} is wrong ({first_fault(error)}).") from None
