"""The edit that `direct_speed.py` makes on each app, as a tasklet."""

from typing import NamedTuple


class Edit(NamedTuple):
    record: str  # matches the app's fact of a record, with its name as a group
    program: str


def _program(opening, button, typed="value"):
    return f"""
def box(page, name):
{opening}

def run(page, name, {typed}):
    box(page, name).fill(str(value))
    with commit():
        page.get_by_role("button", name="{button}", exact=True).click()

def check(page, name, {typed}):
    return holds(box(page, name), value)
"""


EDITS = {
    "admin": Edit(
        r"customer id=\d+ \| name=([^|]+) \|.*",
        _program(
            """\
    page.goto("/admin/sales/customer/?q=" + quote(name))
    find(page, name).click()
    return page.get_by_label("Credit limit")""",
            "Save",
            "value: Decimal",
        ),
    ),
    "roundup": Edit(
        r"user \d+ \| (\w+) \|.*\| User \|.*",
        _program(
            """\
    page.goto("/library/user")
    page.get_by_role("link", name=name, exact=True).click()
    return page.locator("[name=phone]")""",
            "Submit Changes",
        ),
    ),
    "wagtail": Edit(
        r"contributor \|.* name=([^|]+) \|.*",
        _program(
            """\
    page.goto("/admin/snippets/centre/contributor/?q=" + quote(name))
    page.get_by_role("link", name=name, exact=True).click()
    return page.get_by_role("textbox", name="Telephone")""",
            "Save",
        ),
    ),
    "mlflow": Edit(
        r"model \| ([^|]+) \|.*",
        _program(
            """\
    page.get_by_role("link", name="Models", exact=True).click()
    page.get_by_role("link", name=name, exact=True).click()
    page.get_by_role("button", name="Edit", exact=True).click()
    return page.locator("textarea")""",
            "Save",
        ),
    ),
    "labelstudio": Edit(
        r"project \| [12]\d \| ([^|]+) \|.*",
        _program(
            """\
    card = page.locator("a[href$='/data']").filter(has=page.get_by_text(name, exact=True))
    card.get_by_role("button", name="Project options").click()
    page.get_by_role("link", name="Settings", exact=True).click()
    return page.locator("textarea[name=description]")""",
            "Save general settings",
        ),
    ),
}
