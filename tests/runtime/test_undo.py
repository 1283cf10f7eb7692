"""Undo puts old values back, and says plainly where it cannot."""

import pytest
from support.command import as_json
from support.crm import PROGRAMS, Crm
from support.programs import LIMIT, OPEN_CUSTOMER, TEMPLATE

import trodden

SEVERAL = """
def run(page, customer):
    open_customer(page, customer)
    page.get_by_label("Phone").fill('"{x}\\\\')
    page.get_by_label("Region").select_option("West")
    page.get_by_label("Newsletter").uncheck()
    with commit():
        page.get_by_label("Phone").press("Enter")

def check(page, customer):
    open_customer(page, customer)
    return holds(page.get_by_label("Region"), "West")
"""


def test_an_edit_is_undone_once_it_is_approved(replay, office, home):
    facts = office.facts()
    assert replay(OPEN_CUSTOMER + SEVERAL, {"customer": "Elm Bakery"}, url=office.url).writes
    status, held = as_json("undo", "--home", home)
    assert (status, len(office.writes)) == (3, 1)
    assert {change["field"]: change["new"] for change in held["writes"][0]["changes"]} == {
        "Phone": "555-0107",
        "Region": "South",
        "Newsletter": "on",
    }
    assert (trodden.approve(held["plan"], home=home).status, office.facts()) == ("done", facts)
    again = trodden.undo(1, yes=True, home=home)
    assert (again.status, "has been undone" in again.message) == ("failed", True)
    assert len(office.writes) == 2


def test_a_batch_is_undone_but_for_a_record_that_has_changed(imported, office, home, tmp_path):
    id, rows = imported(LIMIT, TEMPLATE, office.url), tmp_path / "rows.csv"
    rows.write_text("customer,limit\nAspen Foods,1\nCedar Tools,2\nAspen Foods,3\n")
    assert trodden.run_batch(id, rows, yes=True, home=home).status == "done"
    office.customer("Cedar Tools")["credit_limit"] = "77"
    outcome = trodden.undo(batch=rows, yes=True, home=home)
    assert (outcome.status, "Credit limit is now '77'" in outcome.message) == ("partial", True)
    limits = [office.customer(name)["credit_limit"] for name in ("Aspen Foods", "Cedar Tools")]
    assert (limits, len(office.writes)) == (["1200", "77"], 4)
    assert trodden.run_batch(id, rows, home=home).counts == {"held": 1, "done": 1, "pending": 1}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "values", "words"),
    [
        ("create", {"name": "Fig", "email": "a@b.example", "city": "Hull"}, "it added a record"),
        ("delete", {"name": "Elm Bakery"}, "it removed a record"),
    ],
)
def test_what_cannot_be_undone_is_named(replay, home, kind, values, words):
    with Crm() as crm:
        assert replay(PROGRAMS[kind], values, url=crm.url).status == "done"
        outcome = trodden.undo(yes=True, home=home)
        assert (outcome.status, words in outcome.message, len(crm.writes)) == ("failed", True, 1)


def test_an_entry_that_is_not_there_is_refused(home):
    with pytest.raises(trodden.InputError, match="is empty"):
        trodden.undo(home=home)
    with pytest.raises(trodden.InputError, match="no write of the batch"):
        trodden.undo(batch="rows.csv", home=home)
