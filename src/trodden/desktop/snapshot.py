"""A program's tree as a `Snapshot`, from which a write's fields and a failure's hints are taken."""

from __future__ import annotations

from trodden.core.page import Element, Option, Snapshot
from trodden.desktop.finding import is_shown
from trodden.desktop.page import title_of
from trodden.desktop.tree import Tree, elements_in, text_of
from trodden.tasklet.tree import Node

_NO_CONTROLS = (
    "window", "dialog", "document", "generic", "group", "row", "menu", "menubar", "toolbar",
    "tablist", "tabpanel", "status",
)  # fmt: skip
_LONGEST_VALUE = 300


async def snapshot_of(tree: Tree) -> Snapshot:
    root = await tree.root(may_be_old=True)
    nodes = [*elements_in(root), *(cell for cell in tree.fetched if "ref" in cell.facts)]
    names = (node.name for node in nodes if is_shown(node))
    return Snapshot(
        url=tree.instance.app.url,
        title=title_of(root),
        modal=any(window.role == "dialog" for window in root.children),
        text="\n".join([text_of(root), *names, *map(text_of, tree.fetched)]),
        elements=tuple(element_of(node) for node in nodes if node.role not in _NO_CONTROLS),
    )


def element_of(node: Node) -> Element:
    facts = node.facts
    is_typed_in = "address" in facts or (node.role == "paragraph" and facts.get("editable"))
    return Element(
        ref=node.ref,
        role="textbox" if is_typed_in else node.role,
        name=node.name,
        label=node.name.rstrip(": "),
        hint=facts.get("title", ""),
        value=facts.get("text", "")[:_LONGEST_VALUE],
        options=tuple(Option(label=label) for label in facts.get("options", ())),
        box=tuple(facts.get("box") or (0, 0, 0, 0)),
        region="dialog" if node.inside("dialog") else "",
        tag="input" if node.role == "textbox" else "",
        type="password" if facts.get("secret") else "",
        hidden=not is_shown(node),
        disabled=bool(facts.get("disabled")),
        checked=bool(facts.get("checked")),
        current=bool(facts.get("selected")),
    )
