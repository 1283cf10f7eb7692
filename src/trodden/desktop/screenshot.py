"""A picture of a program's windows, with numbers on their elements and no secret in it."""

from __future__ import annotations

import io
from base64 import b64decode
from collections.abc import Mapping

from PIL import Image, ImageDraw

from trodden.core.secrets import Secrets
from trodden.desktop.tree import Tree, elements_in


async def screenshot_of(tree: Tree, secrets: Secrets, refs: Mapping[int, str]) -> bytes:
    """Its points are the screen's. What is not the program's is black."""
    root = await tree.root()
    screen = Image.open(io.BytesIO(b64decode(await tree.instance.call("screenshot"))))
    boxes = {node: _corners(box) for node in elements_in(root) if (box := node.facts.get("box"))}
    size = [max((corners[side] for corners in boxes.values()), default=1) for side in (2, 3)]
    picture = Image.new("RGB", (min(size[0], screen.width), min(size[1], screen.height)))
    for node, corners in boxes.items():
        if node.parent is root or node.inside("menu"):
            picture.paste(screen.crop(corners), corners[:2])
    pen, numbers = ImageDraw.Draw(picture), {ref: number for number, ref in refs.items()}
    for node, corners in boxes.items():
        said = f"{node.name} {node.facts.get('text', '')}"
        hides_cells = "sheet" in node.facts and any(secrets)
        if hides_cells or (node.parent is not root and secrets.mask(said) != said):
            pen.rectangle(corners, fill="black")
    for node, corners in boxes.items():
        if number := numbers.get(node.ref):
            pen.rectangle(pen.textbbox(corners[:2], str(number)), fill="yellow")
            pen.text(corners[:2], str(number), fill="black")
    picture.save(png := io.BytesIO(), "PNG")
    return png.getvalue()


def _corners(box: list[int]) -> tuple[int, int, int, int]:
    x, y, width, height = box
    return x, y, x + width, y + height
