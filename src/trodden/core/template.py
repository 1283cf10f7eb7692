"""Text with `{name}` or `{name|style}` in place of values. Braces that are text are doubled."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

_PIECE = re.compile(r"\{\{|\}\}|\{([\w-]+)(?:\|([^{}]*))?\}")


def escaped(text: str) -> str:
    """The template that stands for exactly this text."""
    return text.replace("{", "{{").replace("}", "}}")


def slot(name: str, style: str = "") -> str:
    return f"{{{name}|{style}}}" if style else f"{{{name}}}"


def slots(template: str) -> list[str]:
    return [piece[1] for piece in _PIECE.finditer(template) if piece[1]]


def expand(template: str, value: Callable[[str, str], str]) -> str:
    """Plain text, with `value(name, style)` for each slot."""
    return _PIECE.sub(
        lambda piece: value(piece[1], piece[2] or "") if piece[1] else piece[0][0], template
    )


def rewrite(template: str, replacement: Callable[[str, str], str]) -> str:
    """Another template, with `replacement(name, style)` for each slot."""
    return _PIECE.sub(
        lambda piece: replacement(piece[1], piece[2] or "") if piece[1] else piece[0], template
    )


def placed(template: str, values: Mapping[str, str]) -> tuple[str, dict[str, tuple[int, int]]]:
    """The text with these values, and where each stands in it."""
    text, places, done = "", {}, 0
    for piece in _PIECE.finditer(template):
        text += template[done : piece.start()]
        value, done = values[piece[1]] if piece[1] else piece[0][0], piece.end()
        if piece[1]:
            places[piece[1]] = len(text), len(text) + len(value)
        text += value
    return text + template[done:], places
