"""Compiles the steps that fill one form of a desktop program, or tick one item of a menu."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from trodden.core.errors import InputError
from trodden.core.template import escaped, slot
from trodden.runtime.program import literal, variable_for
from trodden.text.tokens import words

MoveKind = Literal["click", "hover", "press", "set"]
_TAKEN = frozenset({"page", "before", "holds", "set_field", "commit"})
_NO_FORM = "The steps do not fill one form, so give finish a template and code."


class Move(NamedTuple):
    kind: MoveKind
    role: str = ""  # none for a key that is pressed wherever the focus is
    name: str = ""
    value: str | bool = ""
    place: int | None = None  # among several elements of this role and name
    menu: str = ""  # that it stands in

    @property
    def target(self) -> str:
        if not self.role:
            return "page.keyboard"
        named = f", name={literal(self.name)}, exact=True" if self.name else ""
        nth = "" if self.place is None else f".nth({self.place})"
        menu = f'.get_by_role("menu", name={literal(self.menu)}, exact=True)' if self.menu else ""
        return f"page{menu}.get_by_role({literal(self.role)}{named}){nth}"

    def line(self, value: str = "") -> str:
        """`value` is an expression, in place of its own."""
        value = value or literal(self.value)
        if self.kind == "set":
            return f"set_field({self.target}, {value})"
        return f"{self.target}.{self.kind}({value if self.kind == 'press' else ''})"


class Compiled(NamedTuple):
    template: str
    code: str


def program_of(moves: Sequence[Move], task: str) -> Compiled:
    """A field may take effect at once, so the commit begins with the first. The check goes the
    same way, and reads each field.
    """
    sets = [place for place, move in enumerate(moves) if move.kind == "set"]
    if not sets:
        raise InputError(_NO_FORM)
    way, form, saving = moves[: sets[0]], moves[sets[0] : sets[-1] + 1], moves[sets[-1] + 1 :]
    if any(move.kind != "set" and move.role != "tab" for move in form):
        raise InputError(_NO_FORM)
    template, names = _parameters(form, task)
    signature = ", ".join(["page", *names.values()])
    run = [f"def run({signature}):", *(f"    {move.line()}" for move in way), "    with commit():"]
    check = [f"def check({signature}):", *(f"    {move.line()}" for move in way)]
    for move in form:
        value = names.get(move.value) or literal(move.value)
        run.append(f"        {move.line(value)}")
        if move.kind == "set":
            check += [f"    if not holds({move.target}, {value}):", "        return False"]
        else:
            check.append(f"    {move.line()}")
    run += [f"        {move.line()}" for move in saving]
    return Compiled(template, "\n".join([*run, "", "", *check, "    return True"]))


def _parameters(form: Sequence[Move], task: str) -> tuple[str, dict[object, str]]:
    """The task's template, and a variable for each entered text that it has once."""
    spans: dict[tuple[int, int], str] = {}
    names: dict[object, str] = {}
    for move in form:
        if not (isinstance(move.value, str) and move.value.strip()) or move.value in names:
            continue
        found = list(re.finditer(rf"(?<!\w){re.escape(move.value)}(?!\w)", task))
        if len(found) != 1 or any(a < found[0].end() and found[0].start() < b for a, b in spans):
            continue
        plain = [word for word in words(move.name) if word.isascii() and word.isalpha()]
        name = "_".join(plain[:3]) or "value"
        name = f"{name}_{len(spans) + 1}" if name in spans.values() else name
        spans[found[0].span()], names[move.value] = name, variable_for(name, _TAKEN)
    template, end = "", 0
    for (start, stop), name in sorted(spans.items()):
        template, end = template + escaped(task[end:start]) + slot(name), stop
    return template + escaped(task[end:]), names
