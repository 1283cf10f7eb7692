"""A page as a person sees it: controls, records, labelled facts and notices."""

from __future__ import annotations

import re
from functools import cached_property
from typing import Literal

from trodden.core.frozen import Frozen
from trodden.core.urls import address

TEXT_ROLES = frozenset({"textbox", "searchbox", "spinbutton", "slider"})
CHOICE_ROLES = frozenset({"combobox", "listbox", "radio"})
TOGGLE_ROLES = frozenset({"checkbox", "switch", "menuitemcheckbox"})
CHROME = (
    "navigation",
    "banner",
    "contentinfo",
    "complementary",
)  # the regions that every page of a site repeats
FIELD_ROLES = TEXT_ROLES | CHOICE_ROLES | TOGGLE_ROLES
_ONE_TIME_CODE = re.compile(
    r"\b(t?otp|2fa|(one.time|verification|authenticat\w+|recovery) (code|password))\b",
    re.IGNORECASE,
)


class Option(Frozen):
    label: str
    value: str = ""
    selected: bool = False
    ref: str = ""  # set where the option is a control of its own, as a radio button is


class Element(Frozen):
    """One control. Its `ref` holds for as long as its document does."""

    ref: str
    role: str
    name: str = ""  # by the accessibility rules
    label: str = ""  # the caption that a person takes for the field's
    hint: str = ""  # placeholder, title, description, or the name of an icon
    value: str = ""
    options: tuple[Option, ...] = ()
    box: tuple[int, int, int, int] = (
        0,
        0,
        0,
        0,
    )  # x, y, width, height, within its frame's document
    font_size: float = 0
    record: str = ""  # the innermost record that holds it
    form: str = ""  # shared by the controls that are sent together
    # Navigation, banner, contentinfo, complementary, search, dialog, consent; empty in the content.
    region: str = ""
    tag: str = ""
    # An input's; `editor` for rich text and code, `picker` for a dropdown of plain elements,
    # `chooser` for a dialog.
    type: str = ""
    field: str = ""  # the name that it is sent under
    id: str = ""
    path: str = ""  # tags and positions from the root
    href: str = ""
    method: str = ""  # how its form or link is sent; empty where a script decides
    action: str = ""  # the URL to which its form is sent
    opener: str = ""  # of a hidden control: the control that is likely to show it
    hidden: bool = False
    disabled: bool = False
    readonly: bool = False
    required: bool = False
    checked: bool = False
    current: bool = False  # the chosen tab, page or filter
    multiple: bool = False
    submits: bool = False
    sorts: bool = False  # it stands in a column's header
    in_prose: bool = False  # a link in the middle of a sentence
    entitles: bool = False  # a link whose words are its record's title
    open_ended: bool = False  # more options may come when one types

    @property
    def is_field(self) -> bool:
        return self.role in FIELD_ROLES

    @property
    def takes_a_secret(self) -> bool:
        return self.type == "password" or _ONE_TIME_CODE.search(self.caption) is not None

    @property
    def caption(self) -> str:
        """The best words for it in a message."""
        return self.label or self.name or self.hint or self.field or self.role

    @property
    def shown_value(self) -> str:
        if self.role in TOGGLE_ROLES:
            return "on" if self.checked else "off"
        return self.value


class Cell(Frozen):
    text: str  # a line for each separate piece
    header: str = ""
    hint: str = ""  # class names and the like, where there is no header
    moment: str = ""  # the day and time behind a text such as "2 months ago"
    leads: bool = False  # a heading, a link or the first cell: it may be the record's name
    acts: bool = False  # it holds only buttons
    hidden: bool = False


class Record(Frozen):
    """A row, card or list item."""

    ref: str
    group: str  # shared by the records of one list
    parent: str = ""
    region: str = ""
    cells: tuple[Cell, ...]

    @property
    def text(self) -> str:
        return " · ".join(
            " ".join(cell.text.split())
            for cell in self.cells
            if cell.text and not cell.hidden and not cell.acts
        )


class Fact(Frozen):
    """A labelled value."""

    label: str
    value: str
    record: str = ""
    implied: bool = False  # the label comes from markup, and is not shown
    items: tuple[str, ...] = ()  # where the value is a list


class Heading(Frozen):
    text: str  # a line for each separate piece
    level: int  # 0 for the last item of a breadcrumb
    linked: bool = False  # it leads to another page, so it is that page's title
    region: str = ""
    record: str = ""
    form: str = ""


class Notice(Frozen):
    kind: Literal["success", "error", "info"]
    text: str


class Line(Frozen):
    """One line of the page's tree, depth first."""

    depth: int
    role: str = ""
    parts: tuple[str, ...] = ()  # text and a control's ref, in turn


class Snapshot(Frozen):
    url: str
    status: int = 200
    title: str = ""
    language: str = ""
    text: str = ""
    modal: bool = False
    scrolls: bool = False  # its list may show other rows further down
    elements: tuple[Element, ...] = ()
    records: tuple[Record, ...] = ()
    facts: tuple[Fact, ...] = ()
    headings: tuple[Heading, ...] = ()
    notices: tuple[Notice, ...] = ()
    tree: tuple[Line, ...] = ()  # read only where a model is to see the page

    @cached_property
    def element_by_ref(self) -> dict[str, Element]:
        return {element.ref: element for element in self.elements}

    @cached_property
    def record_by_ref(self) -> dict[str, Record]:
        return {record.ref: record for record in self.records}

    @property
    def looks(self) -> object:
        """Equal for two snapshots that a person would not tell apart, whatever has been typed."""
        return (
            address(self.url),
            self.text,
            [(each.role, each.name) for each in self.elements if not each.hidden],
        )

    def destination(self, control: Element) -> str:
        """Where a plain link goes. Empty for a control that acts within the page."""
        stays = "#" in control.href and address(control.href) == address(self.url)
        return control.href if control.href.startswith("http") and not stays else ""

    def within(self, inner: str, outer: str) -> bool:
        """Whether the record `inner` is the record `outer`, or lies inside it."""
        while inner and inner != outer:
            inner = self.record_by_ref[inner].parent
        return bool(inner)

    def controls_of(self, record: Record) -> list[Element]:
        return [
            element
            for element in self.elements
            if element.record and self.within(element.record, record.ref)
        ]
