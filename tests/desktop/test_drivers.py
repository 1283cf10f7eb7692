"""What holds for every driver. Each test runs one tasklet on a web page and in a program."""

import pytest
from support.ledger import SET_NOTE, Site


@pytest.fixture(params=["browser", "desktop"])
def ledger(request, tmp_path):
    if request.param == "desktop":
        yield request.getfixturevalue("program")
    else:
        with Site(tmp_path) as site:
            yield site


def test_locators_reads_and_errors(ledger):
    outcome = ledger.replay("""
        import re

        def failure(locator):
            try:
                locator.click(timeout=200)
            except TimeoutError:
                return "late"
            except RuntimeError:
                return "several"

        def run(page):
            cells, note = page.get_by_role("cell"), page.get_by_label("note")
            birch = page.get_by_role("cell", name="birch")
            row = page.get_by_role("row").filter(has_text="Cedar")
            note.fill("a")
            note.press("End")
            page.keyboard.type("Bé!")
            note.press("Backspace")
            return [
                page.title(),
                note.input_value(),
                cells.count(),
                "+".join(birch.all_inner_texts()),
                page.get_by_role("cell", name="Birch", exact=True).count(),
                page.get_by_role("cell", name=re.compile(r"^\\d\\d$")).inner_text(),
                row.get_by_role("cell").last.inner_text(),
                cells.nth(2).inner_text(),
                cells.last.or_(birch).first.inner_text(),
                page.get_by_text("3 customers").is_visible(),
                page.get_by_role("button", name="Print").is_disabled(),
                page.get_by_role("menuitem", name="Save").count(),
                page.get_by_role("menuitem", name="Save", include_hidden=True).count(),
                table(page)[1]["Limit"],
                exists(page, "Cedar"),
                exists(page, "Ced"),
                failure(page.get_by_role("button", name="Nothing")),
                failure(page.get_by_role("button", name="Print")),
                failure(birch),
            ]
    """)
    assert outcome.answer == (
        *("Ledger", "aBé", "6", "Birch+Birch Legal", "1", "75", "75", "Birch Legal", "Birch"),
        *("yes", "yes", "0", "1", "250", "yes", "no", "late", "late", "several"),
    ), outcome.message
    assert ledger.changes == {}


def test_a_dialog_is_filled_saved_and_read_back(ledger):
    outcome = ledger.replay(
        """
        def open_properties(page):
            page.get_by_role("menuitem", name="Edit").click()
            page.get_by_role("menuitem", name="Properties").click()
            return page.get_by_role("dialog", name="Properties")

        def run(page, owner: str, region: str):
            dialog = open_properties(page)
            set_field(field(page, "Owner"), owner)
            dialog.get_by_label("Region").select_option(label=region)
            dialog.get_by_role("checkbox", name="Shared").check()
            click(element(page, "button", "OK"))
            page.get_by_role("menuitem", name="File").click()
            with commit():
                page.get_by_role("menuitem", name="Save").click()

        def check(page, owner: str, region: str):
            dialog = open_properties(page)
            is_shared = dialog.get_by_label("Shared").is_checked()
            return is_shared and holds(field(page, "Owner"), owner) and holds(field(page, "Region"), region)
        """,
        {"owner": 'Zoë "Z" <b>', "region": "North East"},
    )
    assert (outcome.status, [write.state for write in outcome.writes]) == ("done", ["confirmed"])
    assert ledger.changes == {"owner": 'Zoë "Z" <b>', "region": "North East", "shared": True}


@pytest.mark.slow
def test_a_write_names_its_fields_and_is_not_made_twice(ledger):
    (write,) = ledger.replay(SET_NOTE, {"note": "second"}).writes
    assert [(c.field, c.old, c.new) for c in write.changes] == [("Note", "first", "second")]
    assert ledger.replay(SET_NOTE, {"note": "second"}).writes == ()


def test_nothing_is_changed_without_approval(ledger):
    outcome = ledger.replay(SET_NOTE, {"note": "second"}, yes=False)
    assert (outcome.status, ledger.changes) == ("needs_approval", {})
    assert "second" in outcome.message


@pytest.mark.slow
def test_what_was_typed_and_not_saved_is_not_done(ledger):
    unsaved = SET_NOTE.replace('"menuitem", name="Save").click()', '"textbox").press("End")')
    outcome = ledger.replay(unsaved, {"note": "second"})
    assert outcome.status in ("unsure", "failed")
    assert ledger.changes == {}


@pytest.mark.slow
def test_a_failure_has_its_line_and_what_the_page_has(ledger):
    outcome = ledger.replay('def run(page):\n    return page.get_by_label("Notes").input_value()')
    assert outcome.status == "failed"
    assert all(words in outcome.message for words in ("Line 9", 'textbox "Note"'))


@pytest.mark.slow
def test_a_part_of_a_name_is_offered_and_not_taken(ledger):
    outcome = ledger.replay('def run(page):\n    return find(page, "Ceda").inner_text()')
    assert (outcome.status, "Cedar" in outcome.message) == ("failed", True)
