"""Looks through a program's menus, which takes no action, and then through its likely dialogs."""

from __future__ import annotations

import re
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from typing import NamedTuple

from trodden.compiler.desktop import Move, MoveKind, program_of
from trodden.core.outcome import Candidate, Tier
from trodden.core.page import FIELD_ROLES
from trodden.desktop.snapshot import element_of
from trodden.desktop.tree import Extras, elements_in
from trodden.runtime.errors import NeedsApprovalError, ProgramError
from trodden.runtime.session import Session
from trodden.solvers.agent.desktop_bench import DesktopWorkbench
from trodden.solvers.search.desktop.reading import RADIO_ROLES, Reading, reading_of
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.language.vocabulary import effects, has, is_just
from trodden.solvers.solver import NotSolvedError, Solution
from trodden.tasklet.tree import Node
from trodden.text.tokens import tokenize

_MOST_DIALOGS = 5
_PROPERTIES = re.compile(r"propert|propriét|eigenschaften|propiedades|属性", re.IGNORECASE)
_PARTS = ("document", "dialog", "menu", "tab", "field", "box", "option", "setting")
_SCOPE = "only a menu's item or one dialog's fields can be searched for; a model can do more"


class Place(NamedTuple):
    """Where some fields stand."""

    way: Sequence[Move]
    fields: Sequence[Node]
    saving: Sequence[Move] = ()


@dataclass
class DesktopSearch:
    session: Session
    sentence: Sentence
    tier: Tier = "search"
    candidates: tuple[Candidate, ...] = ()
    outstanding: str = ""

    def __post_init__(self) -> None:
        self._bench = DesktopWorkbench(self.session)

    def learned(self) -> Solution | None:
        return self._bench.learned()

    async def solve(self) -> None:
        if self.sentence.intent == "ask":
            raise NotSolvedError(_SCOPE, plausible=False)
        async with aclosing(self._bench):
            await self._bench.open()
            try:
                moves = await self._search()
            except NeedsApprovalError:
                raise NotSolvedError(
                    "searching dialogs needs --sandbox, or your approval of each action",
                    plausible=False,
                ) from None
            template, code = program_of(moves, self.session.log.task)
            await self._bench.finish(template=template, code=code)

    async def _search(self) -> list[Move]:
        nearest: Reading | None = None
        async for way, fields, saving in self._places():
            around = [*_PARTS, *(move.name for move in way)]
            around += [outer.name for node in fields for outer in node.ancestors()]
            reading = reading_of(self.sentence, list(map(element_of, fields)), around)
            if reading.settings and not reading.doubt:
                nodes = {node.ref: node for node in fields}
                sets = [
                    _move("set", nodes[element.ref])._replace(value=value)
                    for element, value, _ in reading.settings
                ]
                return [*way, *sets, *saving]
            nearest = nearest or (reading if reading.settings else None)
        if nearest:
            raise NotSolvedError(f"the nearest is {nearest}, but {nearest.doubt}", plausible=True)
        raise NotSolvedError(f"no field fits the sentence, and {_SCOPE}", plausible=False)

    async def _places(self) -> AsyncIterator[Place]:
        nodes = list(elements_in(await self._root(Extras.CLOSED_MENUS)))
        for node in nodes:
            if node.role in ("menuitemcheckbox", "menuitemradio") and _is_enabled(node):
                yield Place(_way_to(node), [node])
        items = [node for node in nodes if node.role == "menuitem"]
        save = [item for item in items if is_just(item.name, "interface.save")][:1]
        saving = [move for item in save for move in (*_way_to(item), _move("click", item))]
        for item in self._likely_dialogs(items):
            self.session.progress(f"Looking in {item.name}")
            is_a_setting = has(item.name, "synonyms.settings")
            async for place in self._in_dialog(item):
                yield place if is_a_setting else place._replace(saving=[*place.saving, *saving])

    def _likely_dialogs(self, items: Sequence[Node]) -> list[Node]:
        """Those that the sentence has words of, and then settings and properties."""
        stems = {self.sentence.tokens[at].stem for at in self.sentence.content}

        def promise(item: Node) -> tuple[int, bool, bool]:
            said = sum(token.stem in stems for token in tokenize(item.name))
            return said, has(item.name, "synonyms.settings"), bool(_PROPERTIES.search(item.name))

        def opens_a_dialog(item: Node) -> bool:
            has_dots = item.name.endswith(("...", "…"))
            return has_dots or is_just(item.name, "synonyms.settings")

        safe = [item for item in items if _is_enabled(item) and not effects(item.name)]
        likely = [item for item in safe if opens_a_dialog(item) and any(promise(item))]
        return sorted(likely, key=promise, reverse=True)[:_MOST_DIALOGS]

    async def _in_dialog(self, item: Node) -> AsyncIterator[Place]:
        """Each of its tabs. It is left by Escape, and else by starting the program anew."""
        way, known = [*_way_to(item), _move("click", item)], await self._windows()
        try:
            await self._do(*way)
            if (dialog := (await self._root()).children[-1]).ref not in known:
                tabs = [node for node in elements_in(dialog) if node.role == "tab" and node.name]
                for tab in [[_move("click", tab)] for tab in tabs] or [[]]:
                    await self._do(*tab)
                    dialog = (await self._root()).children[-1]
                    yield Place([*way, *tab], _fields_in(dialog), _confirming(dialog))
            await self._do(Move("press", value="Escape"))
        except ProgramError:
            known = []
        if await self._windows() != known:
            await self._bench.open()

    async def _do(self, *moves: Move) -> None:
        for move in moves:
            await self._bench.run_code(move.line())

    async def _root(self, extras: Extras = Extras.NONE) -> Node:
        driver = self._bench.runner.driver
        root: Node = await driver.guarded(driver.page.target().tree.root(extras))
        return root

    async def _windows(self) -> list[str]:
        return [window.ref for window in (await self._root()).children]


def _is_enabled(node: Node) -> bool:
    return not node.facts.get("disabled")


def _move(kind: MoveKind, node: Node) -> Move:
    """A menu's item may have the name of one further up, so its menu is named too."""
    menu = node.inside("menu")
    return Move(kind, node.role, node.name, menu=menu.name if menu else "")


def _way_to(item: Node) -> list[Move]:
    names = [menu.name for menu in item.ancestors() if menu.role == "menu"][::-1]
    return [
        Move("click", "menuitem", name, menu=outer)
        for outer, name in zip(["", *names], names, strict=False)
    ]


def _fields_in(dialog: Node) -> list[Node]:
    roles = (*FIELD_ROLES, *RADIO_ROLES)
    return [node for node in elements_in(dialog) if node.role in roles and _is_enabled(node)]


def _confirming(dialog: Node) -> list[Move]:
    """Nothing, for a dialog whose fields apply at once."""
    buttons = [node for node in elements_in(dialog) if node.role == "button"]
    for sense in ("interface.confirm", "interface.save"):
        if found := [button for button in buttons if is_just(button.name, sense)]:
            return [_move("click", found[0])]
    return []
