"""What the log keeps of an edit, so that it can be undone with no tasklet."""

from __future__ import annotations

from trodden.core.frozen import Frozen


class Control(Frozen):
    """An element, as a later run finds it again."""

    role: str
    name: str
    field: str = ""  # the name that it is sent under, with `*` for a row's number
    row: str = ""  # the name of its record, if it stands in a list


class FieldEdit(Frozen):
    control: Control
    old: str
    new: str


class FormEdit(Frozen):
    url: str = ""
    opening: tuple[Control, ...] = ()  # what is clicked there to show the form
    fields: tuple[FieldEdit, ...] = ()
    identity: FieldEdit | None = None  # a field that was left as it was, and names the record
    saving: tuple[Control, ...] = ()  # what is clicked to save it
    key: str = ""  # or what is pressed; with neither, the fields save themselves
    key_in: Control | None = None  # the field in which it is pressed
    obstacle: str = ""  # why it cannot be undone
