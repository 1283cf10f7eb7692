"""Names the controls that a program has left without a name, as a person would."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from trodden.desktop.host.roles import FIELDS, TOGGLES

_FAR = 160  # pixels between a caption and what it cannot be for
_ON_ONE_LINE = 8  # pixels between two middles


def name_controls(window: dict[str, Any]) -> None:
    """By the words to its left, by its tooltip, or by the group in which it stands alone."""
    nodes = list(_walk(window))
    leaves = [node for node in nodes if node.get("box") and not node.get("children")]
    for node in leaves:
        if node["role"] in (*FIELDS, *TOGGLES, "button") and not node["name"]:
            is_tipped = node["title"] and node["role"] in TOGGLES
            node["name"] = node["title"] if is_tipped else _caption(node, leaves) or node["title"]
    for group in nodes:
        if group["role"] == "group" and len(inner := group["children"]) == 1:
            if inner[0]["role"] in FIELDS and not inner[0]["name"]:
                inner[0]["name"] = group["name"]


def _caption(control: dict[str, Any], leaves: Sequence[dict[str, Any]]) -> str:
    own = control["box"]
    beside = [
        other
        for other in leaves
        if other["box"].x < own.x and abs(other["box"].centre[1] - own.centre[1]) < _ON_ONE_LINE
    ]
    nearest = max(beside, key=lambda other: other["box"].x, default=None)
    if nearest is None or not (nearest.get("label") or nearest["role"] in TOGGLES):
        return ""
    words = str(nearest.get("text") or nearest["name"])
    is_near = own.x - nearest["box"].x - nearest["box"].width < _FAR
    return words if is_near and any(map(str.isalnum, words)) else ""


def _walk(node: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield node
    for child in node.get("children", ()):
        yield from _walk(child)
