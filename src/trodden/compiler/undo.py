"""Writes the programs of an undo: one that looks at the records, and one that puts them back."""

from __future__ import annotations

from collections.abc import Sequence

from trodden.compiler.program import file_of
from trodden.core.edits import FieldEdit, FormEdit
from trodden.core.page import TOGGLE_ROLES
from trodden.core.rules import Rules
from trodden.core.tasklet import Tasklet
from trodden.core.template import escaped
from trodden.runtime.program import tasklet_of

AS_WRITTEN, AS_BEFORE = "as written", "as before"

_SHARED = """
def scope_of(page, control):
    return row(page, control["row"]) if control["row"] else page


def box_of(page, control):
    return field(scope_of(page, control), control["name"], control["field"])


def click_each(page, controls):
    for control in controls:
        click(element(scope_of(page, control), control["role"], control["name"]))


def open_form(page, edit):
    if "#" in edit["url"]:
        page.goto(URL)  # else the page might not be loaded anew
    page.goto(edit["url"])
    click_each(page, edit["opening"])


def difference(page, edit, side):
    for change in edit["identity"] + edit["fields"]:
        box = box_of(page, change["control"])
        if not holds(box, change[side]):
            return f"{change['control']['name']} is now {str(field_value(box))[:100]!r}"
    return ""
"""
_SURVEY = f"""
def state_of(page, edit):
    try:
        open_form(page, edit)
        found = difference(page, edit, "new")
        if found and not difference(page, edit, "old"):
            return {AS_BEFORE!r}
    except Exception as error:
        return f"its form cannot be opened as it was ({{str(error).rstrip('.')}})"
    return f"the record has changed since, and {{found}}" if found else {AS_WRITTEN!r}


def run(page):
    states = []
    for edit in EDITS:
        states.append(state_of(page, edit))
    page.goto(URL)
    page.locator("body").count()
    return states
"""
_UNDO = """
def put_back(page, edit):
    for change in edit["fields"]:
        box = box_of(page, change["control"])
        if change["old"] == "" and box.locator("option").count():
            box.select_option(value="")
        else:
            set_field(box, change["old"])


def run(page):
    for edit in EDITS:
        open_form(page, edit)
        found = difference(page, edit, "new")
        if found and not difference(page, edit, "old"):
            continue  # an earlier run has put it back
        if found:
            raise NotFound(f"The record has changed since, and {found}.")
        saves_itself = not (edit["saving"] or edit["key"])
        if not saves_itself:
            put_back(page, edit)
        with commit():
            if saves_itself:
                put_back(page, edit)
            click_each(page, edit["saving"])
            if edit["key"]:
                box_of(page, edit["key_in"] or edit["fields"][-1]["control"]).press(edit["key"])


def check(page):
    for edit in EDITS:
        open_form(page, edit)
        if difference(page, edit, "old"):
            return False
    return True
"""


def survey_tasklet(edits: Sequence[FormEdit], url: str, rules: Rules) -> Tasklet:
    """Its answer has, for each edit, `AS_WRITTEN`, `AS_BEFORE` or what else it has found."""
    return _tasklet("Look at the records", _SURVEY, edits, url, rules)


def undo_tasklet(task: str, edits: Sequence[FormEdit], url: str, rules: Rules) -> Tasklet:
    return _tasklet(task, _UNDO, edits, url, rules)


def _tasklet(
    task: str, functions: str, edits: Sequence[FormEdit], url: str, rules: Rules
) -> Tasklet:
    listed = "".join(f"    {_data_of(edit)!r},\n" for edit in edits)
    body = f"EDITS = [\n{listed}]\n\n{_SHARED}\n{functions}"
    code = file_of(escaped(task), url, body, rules)
    return tasklet_of(code, "The undo").but(approved=rules, is_one_off=True)


def _data_of(edit: FormEdit) -> dict[str, object]:
    data = edit.model_dump(mode="json", include={"url", "opening", "saving", "key", "key_in"})
    identity = [_change_of(edit.identity)] if edit.identity else []
    return data | {"identity": identity, "fields": [_change_of(field) for field in edit.fields]}


def _change_of(field: FieldEdit) -> dict[str, object]:
    data: dict[str, object] = field.model_dump(mode="json")
    if field.control.role in TOGGLE_ROLES:
        data |= {"old": field.old == "on", "new": field.new == "on"}
    return data
