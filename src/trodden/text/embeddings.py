"""Likeness of meaning, from a small sentence-embedding model.

It orders what to try; it never chooses a record or a verb.
"""

from __future__ import annotations

import asyncio
import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from trodden.core.protocols import Progress
from trodden.core.threads import in_background

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
SETTING = "TRODDEN_EMBEDDINGS"  # `off`, or a folder that holds the two files
DOWNLOAD_S = 20.0


class Meaning:
    """Knows no likeness: matching is then literal."""

    def likeness(self, text: str, others: Sequence[str]) -> list[float]:
        return [0.0] * len(others)

    def remember(self, vectors: Mapping[str, bytes]) -> None:
        """Takes what `vectors` has given before, in place of computing it."""

    def vectors(self, texts: Iterable[str]) -> dict[str, bytes]:
        return {}


class _Embedder(Meaning):
    def __init__(self, tokenizer: Path, model: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(96)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            str(model), options, providers=["CPUExecutionProvider"]
        )
        self._known: dict[str, NDArray[np.float32]] = {}

    def likeness(self, text: str, others: Sequence[str]) -> list[float]:
        return [float(self._vector(text) @ self._vector(other)) for other in others]

    def remember(self, vectors: Mapping[str, bytes]) -> None:
        import numpy as np

        self._known |= {text: np.frombuffer(data, np.float32) for text, data in vectors.items()}

    def vectors(self, texts: Iterable[str]) -> dict[str, bytes]:
        return {text: self._vector(text).tobytes() for text in texts}

    def _vector(self, text: str) -> NDArray[np.float32]:
        """One text a call: the model is quantized by the batch, so company would change the
        result.
        """
        import numpy as np

        if text not in self._known:
            ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
            inputs = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            total = self._session.run(None, inputs)[0][0].sum(0)
            self._known[text] = total / np.linalg.norm(total)
        return self._known[text]


def local_files() -> list[Path] | None:
    """The model's files, if they are on this machine."""
    if folder := os.environ.get(SETTING):
        paths = [Path(folder) / name for name in FILES]
        return paths if all(path.is_file() for path in paths) else None
    from huggingface_hub import try_to_load_from_cache

    cached = [try_to_load_from_cache(REPOSITORY, name, revision=REVISION) for name in FILES]
    return (
        [Path(str(path)) for path in cached]
        if all(isinstance(path, str) for path in cached)
        else None
    )


def load_meaning(notify: Progress) -> Meaning:
    """Downloads the model on first use. Without it, says so and matches literally."""
    setting = os.environ.get(SETTING)
    if setting == "off":
        return Meaning()
    if find_spec("onnxruntime") and (
        paths := local_files() or (None if setting else _download(notify))
    ):
        return _loaded(*paths)
    notify(
        f"The matching model ({setting or REPOSITORY}) is not available, "
        "so labels are matched literally."
    )
    return Meaning()


async def meaning_within(seconds: float, notify: Progress) -> Meaning:
    """A download that is slow must leave the run its time."""
    try:
        return await asyncio.wait_for(in_background(partial(load_meaning, notify)), seconds)
    except TimeoutError:
        notify("The matching model did not load in time, so labels are matched literally.")
        return Meaning()


@cache
def _loaded(tokenizer: Path, model: Path) -> Meaning:
    return _Embedder(tokenizer, model)


def _download(notify: Progress) -> list[Path] | None:
    from huggingface_hub import hf_hub_download

    notify(f"Downloading the matching model {REPOSITORY} (23 MB, once).")
    try:
        return [Path(hf_hub_download(REPOSITORY, name, revision=REVISION)) for name in FILES]
    except Exception:  # noqa: BLE001 - its HTTP client, and so its errors, differ by version
        return None
