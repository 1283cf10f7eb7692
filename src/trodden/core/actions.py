"""The one vocabulary of things to do in a browser."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

from trodden.core.frozen import Frozen

Kind = Literal[
    "click", "type", "select", "check", "press", "hover", "scroll", "upload", "drag", "goto", "back"
]
Edit = Literal["replace", "append", "labelled", "amount", "remove", "raise", "lower"]

START = "start"  # where `goto` goes: the URL that the run was given
LIST = "the list"  # what `scroll` moves on by a window's worth, in place of pixels


class Target(Frozen):
    """The signals by which a control is found again.

    `says` and `record` must hold; the others vote.
    """

    role: str
    name: str = ""
    says: str = ""  # its name, where a value chose it
    record: tuple[str, ...] = ()  # what its row or card must be known by
    column: str = ""  # the header over its cell in that row, where nothing else tells it
    label: str = ""
    hint: str = ""
    field: str = ""
    id: str = ""
    href: str = ""  # with `*` for the parts that differ between records
    region: str = ""
    path: str = ""
    locator: str = ""  # Playwright's own code for it, where its name does not find it

    def __str__(self) -> str:
        words = f'{self.role} "{self.says or self.label or self.name or self.hint or self.field}"'
        return f"{words} of {', '.join(self.record)}" if self.record else words


class Action(Frozen):
    """In a tasklet, `value` and the target's `says` and `record` are templates."""

    kind: Kind
    target: Target | None = None
    value: str = ""  # the text, option, `on` or `off`, key, file, URL, pixels or place in a list
    edit: Edit = "replace"  # which part of a field's text `type` changes
    anchor: str = ""  # what the field or its part is called, where its own label does not say
    sets: bool = False  # the value is one that the task saves, not a search or a filter
    twice: bool = False  # a double click

    def with_texts(self, change: Callable[[str], str]) -> Action:
        """A copy with each template passed through `change`."""
        target = self.target and self.target.but(
            says=change(self.target.says), record=tuple(map(change, self.target.record))
        )
        return self.but(target=target, value=change(self.value))

    def __str__(self) -> str:
        match self.kind:
            case "type" | "select" | "upload":
                return f'{self.kind} "{self.value}" in {self.target}'
            case "check":
                return f"turn {self.value} {self.target}"
            case "press":
                return (
                    f"press {self.value} in {self.target}" if self.target else f"press {self.value}"
                )
            case "drag":
                return f"drag {', '.join(self.target.record if self.target else ())} {self.value}"
            case "goto":
                return f"go to {self.value}"
            case _:
                return f"{self.kind} {self.target or self.value}".strip()
