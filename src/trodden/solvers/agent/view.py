"""A page as a model reads it: Playwright's own snapshot, in few characters.

Each role and name in it works in `get_by_role`. An element that can be worked has a number, which
it keeps for as long as it looks the same, also on another page.
"""

from __future__ import annotations

import difflib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple
from urllib.parse import urljoin

from playwright.async_api import Error, Page

from trodden.core.errors import StepError
from trodden.core.prompts import quoted
from trodden.core.secrets import MASK
from trodden.core.urls import origin, without_credentials
from trodden.tasklet.tree import CELL_ROLES, INPUT_ROLES, TOGGLE_ROLES, Node, node_from

BUDGET, MIN_BUDGET = 12_000, 1000  # characters

_WORKED = frozenset(
    (*INPUT_ROLES, *TOGGLE_ROLES, "link", "button", "tab", "option", "treeitem", "menuitem")
) | {"menuitemcheckbox", "menuitemradio", "editor"}
_UNSAID = (
    "page", "generic", "paragraph", "rowgroup", "group", "strong", "emphasis", "code", "time",
    "none", "presentation", "listitem", "list", "term", "definition", "separator", "figure",
    "superscript", "subscript", "mark", "text",
)  # fmt: skip
_STATES = ("checked", "selected", "disabled", "expanded", "pressed")
_LINE, _TEXT, _OPTIONS, _KEPT_ROWS, _MOST_HINTS = 400, 1500, 12, 4, 30
_URL, _SHOWN_ROWS = 70, 12
_EDITORS = "[contenteditable]:not([contenteditable=false], [role]):visible"
_MARKUP = """el => {
  const name = el.getAttribute("name"), inner = el.querySelector("[class]");
  const listed = el.getAttribute("class") || inner?.getAttribute("class") || "";
  const classes = listed.trim().split(/\\s+/);
  const isOwn = name && document.getElementsByName(name).length === 1;
  if (isOwn) return `[name=${JSON.stringify(name)}]`;
  if (name && !el.id) return `[name=${JSON.stringify(name)}]:visible`;
  const twins = el.id && document.querySelectorAll(`#${CSS.escape(el.id)}`).length > 1;
  if (el.id) return `#${el.id}${twins ? ":visible" : ""}`;
  return classes[0] ? "." + classes.slice(0, 3).join(".") : "";
}"""


class _Line(NamedTuple):
    depth: int
    text: str
    group: Node | None  # shared by the rows of one list

    def __str__(self) -> str:
        return " " * self.depth + self.text


@dataclass
class View:
    """Follows one session's pages."""

    task: str = ""  # a long list keeps the rows that have its words
    refs: dict[int, str] = field(default_factory=dict)  # of the page as it was last read
    head: str = ""  # its title and URL
    _numbers: dict[object, int] = field(default_factory=dict)
    _lines: list[_Line] = field(default_factory=list)
    _shown: list[str] = field(default_factory=list)  # what the model has seen of it

    def ref_of(self, number: int) -> str:
        if number not in self.refs:
            raise StepError(f"The page has no element {number}.")
        return self.refs[number]

    async def read(self, page: Any) -> None:
        """Of a browser's page, or of a desktop program's, which has no markup."""
        has_markup = isinstance(page, Page)
        # First, as only the last snapshot's references hold.
        editors = await _editors(page) if has_markup else set()
        snapshot = await page.aria_snapshot_json(mode="ai")
        root = node_from({"role": "page", "children": snapshot}, None)
        for node in root.walk():
            if node.facts.get("ref") in editors:
                node.role = "editor"
        writer = _Writer(page.url, {}, ())
        if has_markup:
            writer = _Writer(page.url, await _markup_hints(page, root), await _passwords(page))
        self.refs, seen = {}, Counter[object]()
        for node in filter(_is_worked, root.walk()):
            row = node.inside("row", "listitem")  # a number must not pass to another record
            owner = tuple(row.pieces(buttons=False)[:3]) if row and node.role == "button" else ()
            key = (node.role, node.label[:80], node.facts.get("url"), owner)
            seen[key] += 1
            number = self._numbers.setdefault((key, seen[key]), len(self._numbers) + 1)
            self.refs[number], writer.numbers[node] = node.ref, number
        self._lines = list(writer.lines(root, 0))
        self.head = f"{quoted(await page.title())} at {without_credentials(page.url)[:500]}"

    def whole(self, find: str = "", budget: int | None = BUDGET) -> str:
        lines = _matching(self._lines, find) if find.strip() else self._lines
        if budget and not find.strip() and sum(len(str(line)) + 1 for line in lines) > budget:
            lines = _with_short_lists(lines, self.task)
        texts = _within(lines, budget and budget - len(self.head))
        self._shown = self._shown if find.strip() else texts
        return "\n".join([self.head, *texts])

    def changes(self) -> str:
        """The lines that are new since the model last saw the page, with a little around them."""
        old, new = self._shown, _within(_with_short_lists(self._lines, self.task), BUDGET)
        self._shown, texts = new, []
        if old == new and old:
            return f"{self.head} (unchanged)"
        matcher = difflib.SequenceMatcher(None, old, new, autojunk=False)
        for tag, old_start, old_end, start, end in matcher.get_opcodes():
            if tag == "equal" and end - start > 3:
                texts += [new[start], f"… {end - start - 2} lines as before", new[end - 1]]
            elif tag == "delete":
                texts.append(f"… {old_end - old_start} lines are gone")
            else:
                texts += new[start:end]
        return "\n".join([self.head, *texts])


@dataclass
class _Writer:
    url: str
    hints: dict[Node, str]
    passwords: Sequence[str]
    numbers: dict[Node, int] = field(default_factory=dict)

    def lines(self, node: Node, depth: int) -> Iterator[_Line]:
        text = self._inline(node)
        is_line = node.role in ("row", "heading", "paragraph", "text") or not node.children
        has_lists = any(
            inner.role in ("table", "row", "list", "dialog") or _is_edited(inner)
            for inner in list(node.walk())[1:]
        )
        is_control = node in self.numbers and node.role != "generic"
        if is_control or (not has_lists and (is_line or len(text) < _LINE)):
            if text:
                yield _Line(depth, text, node.parent)
            return
        if head := self._head(node):
            yield _Line(depth, f"{head}:", None)
        for child in node.children:
            yield from self.lines(child, depth + bool(head))

    def _head(self, node: Node) -> str:
        number = f"[{self.numbers[node]}] " if node in self.numbers else ""
        is_said = node.role not in (*_UNSAID, *CELL_ROLES)
        if not (is_said or number or (node.name and node.children)):
            return ""
        shown = f" ({node.facts['sheet']} is on screen)" if node.facts.get("sheet") else ""
        return f"{number}{node.role}" + (f" {quoted(node.name)}" if node.name else "") + shown

    def _inline(self, node: Node) -> str:
        if node.role == "text":
            return _as_text(node.name)
        if node in self.numbers and node.role != "generic":
            return self._control(node)
        parts = [self._inline(child) for child in node.children]
        if _is_edited(node):
            return f"paragraph: {''.join(parts)}"
        if node.role == "row":
            return "row: " + " | ".join(parts or [_as_text(node.name)])
        inner = (" · " if node.role == "list" else " ").join(filter(None, parts))
        if node.role in CELL_ROLES:
            address = f"{node.facts['address']}=" if "address" in node.facts else ""
            return address + (inner or _as_text(node.name))
        if node in self.numbers:
            return self._clickable(node, inner)
        if node.role in _UNSAID:
            return inner or _as_text(node.name)
        if not (inner or node.name) or _is_of_a_hidden_field(node):
            return ""
        return self._head(node) + (f": {inner}" if inner else "")

    def _clickable(self, node: Node, inner: str) -> str:
        """The summary of a section that folds is named by its text, and any other by its title."""
        name = f" title={quoted(node.name)}" if node.name else ""
        if node.parent and node.parent.role == "group" and node.parent.children[0] is node:
            name, inner = "", inner or _as_text(node.name)
        return f"[{self.numbers[node]}] clickable{name}{self.hints.get(node, '')} {inner}".strip()

    def _control(self, node: Node) -> str:
        facts, is_field = node.facts, node.role in INPUT_ROLES
        name = node.name if is_field or node.name else node.text
        parts = [f"[{self.numbers[node]}] {node.role}" + (f" {quoted(name[:200])}" if name else "")]
        parts += [self.hints[node].strip()] if self.hints.get(node) else []
        parts += [state for state in _STATES if facts.get(state)]
        if facts.get("placeholder"):
            parts.append(f"placeholder={quoted(facts['placeholder'])}")
        if (url := facts.get("url", "#")) != "#":
            parts += self._target(node, url)
        parts += self._value(node) if is_field else []
        nested = [inner for inner in list(node.walk())[1:] if inner in self.numbers]
        return " ".join(
            [
                *parts,
                *(
                    self._control(inner)
                    for inner in nested
                    if inner.parent is node or node.role != "listbox"
                ),
            ]
        )

    def _target(self, link: Node, href: str) -> list[str]:
        """A list's first rows show what its URLs are like."""
        row = link.inside("row")
        if row and row.parent and row not in row.parent.children[:_KEPT_ROWS]:
            return []
        try:
            url = without_credentials(urljoin(self.url, href).removeprefix(origin(self.url)))
        except ValueError:
            return []
        return [f"→{url}" if len(url) <= _URL else f"→{url[:_URL]}…"]

    def _value(self, field: Node) -> list[str]:
        options = [
            node for node in field.walk() if node.role == "option" and node not in self.numbers
        ]
        if listed := field.facts.get("options"):  # a desktop program's
            return [f"= {quoted(field.facts['value'])}", _listed(listed)]
        if not options:
            pieces = (piece for child in field.children for piece in child.pieces())
            text = field.facts.get("value") or " ".join(pieces)
            return [f"= {quoted(MASK if text in self.passwords else text[:_TEXT])}"] if text else []
        chosen = [option.label for option in options if option.facts.get("selected")]
        return [f"= {quoted(', '.join(chosen))}", _listed([option.label for option in options])]


def _listed(options: Sequence[str]) -> str:
    more = f" and {len(options) - _OPTIONS} more" if len(options) > _OPTIONS else ""
    return f"options {quoted('|'.join(options[:_OPTIONS]))}{more}"


def _is_edited(node: Node) -> bool:
    """Whether it is a paragraph of a desktop program's document."""
    return node.role == "paragraph" and "editable" in node.facts


def _is_of_a_hidden_field(node: Node) -> bool:
    """Playwright leaves out a field that is folded away, and yet has its options."""
    return node.role == "option" and node.inside("combobox", "listbox") is None


def _is_worked(node: Node) -> bool:
    if "ref" not in node.facts:
        return False
    if node.role in _WORKED:
        return True
    is_wrapper = any(inner.role in _WORKED for inner in node.walk())
    is_inside = node.parent is not None and node.parent.inside(*_WORKED) is not None
    return node.is_clickable and node.role in ("generic", "img") and not (is_wrapper or is_inside)


async def _markup_hints(page: Page, root: Node) -> dict[Node, str]:
    """A CSS selector for each element that has no words by which to find it."""
    nameless = [
        node
        for node in filter(_is_worked, root.walk())
        if not re.search(r"\w", node.name if node.role in (*INPUT_ROLES, "editor") else node.label)
        and node.facts.get("url", "#") == "#"
    ]
    hints = {}
    for node in nameless[:_MOST_HINTS]:
        with suppress(Error):  # it has been redrawn
            if selector := await page.get_by_ref(node.ref).evaluate(_MARKUP, timeout=500):
                hints[node] = f" css={selector[:80]}"
    return hints


async def _editors(page: Page) -> set[str]:
    """The references of the elements that take text, and have no role that says so."""
    refs = set()
    with suppress(Error):  # it has been redrawn
        for editor in (await page.locator(_EDITORS).all())[:_MOST_HINTS]:
            nodes = await editor.aria_snapshot_json(mode="ai", timeout=500)
            refs |= {node["ref"] for node in nodes[:1] if "ref" in node}
    return refs


async def _passwords(page: Page) -> list[str]:
    values = []
    for frame in page.frames:
        with suppress(Error):  # it has left
            fields = frame.locator("input[type=password]")
            values += await fields.evaluate_all("all => all.map(el => el.value)")
    return values


def _matching(lines: Sequence[_Line], find: str) -> list[_Line]:
    """The lines with the most of these words, each with its neighbours."""
    words = find.casefold().split()
    scores = [sum(word in line.text.casefold() for word in words) for line in lines]
    best = max(scores, default=0)
    hits = [place for place, score in enumerate(scores) if score and score >= best - 1]
    near = {place + offset for place in hits for offset in (-1, 0, 1)}
    found = [line._replace(group=None) for place, line in enumerate(lines) if place in near]
    return found or [_Line(0, f"No line has {quoted(find)}.", None)]


def _with_short_lists(lines: Sequence[_Line], task: str) -> list[_Line]:
    """A long table keeps its first rows, its last, and those with most words of the task."""
    words = {word for word in re.findall(r"\w+", task.casefold()) if len(word) > 2}
    rows = [place for place, line in enumerate(lines) if line.text.startswith("row: ")]
    dropped: set[int] = set()
    for group, count in Counter(lines[place].group for place in rows).items():
        if count > 2 * _SHOWN_ROWS:
            places = [place for place in rows if lines[place].group is group][_SHOWN_ROWS // 2 : -1]
            places.sort(
                key=lambda place: -sum(word in lines[place].text.casefold() for word in words)
            )
            dropped.update(places[_SHOWN_ROWS // 2 :])
    kept: list[_Line] = []
    for is_dropped, run in groupby(enumerate(lines), lambda pair: pair[0] in dropped):
        part = [line for _, line in run]
        kept += [_Line(part[0].depth, f"… {len(part)} more rows", None)] if is_dropped else part
    return kept


def _within(lines: Sequence[_Line], budget: int | None) -> list[str]:
    """The longest lists are shortened first, and then the page's end is cut."""
    size, dropped = sum(len(str(line)) + 1 for line in lines), set[int]()
    groups = Counter(line.group for line in lines if line.group)
    for group, count in groups.most_common():
        if budget is None or count <= 2 * _KEPT_ROWS:
            break
        places = [place for place, line in enumerate(lines) if line.group is group]
        for place in reversed(places[_KEPT_ROWS:-1]):
            if size > budget - 200:
                size -= len(str(lines[place])) + 1
                dropped.add(place)
    texts: list[str] = []
    gap = used = 0
    for place, line in enumerate(lines):
        if place in dropped or (budget is not None and used + len(str(line)) > budget - 100):
            gap += 1
            continue
        texts += [_gap(gap)] * bool(gap) + [str(line)]
        gap, used = 0, used + len(str(line)) + 1 + len(_gap(gap)) * bool(gap)
    return texts + [_gap(gap)] * bool(gap)


def _gap(count: int) -> str:
    return f"… {count} lines left out: observe(find=…) searches them"


def _as_text(text: str) -> str:
    """The page's own brackets are changed, so that its text cannot pass for an element."""
    return re.sub(r"\[(\d+)\]", r"(\1)", text if len(text) <= _TEXT else f"{text[:_TEXT]}…")
