"""Stored tasklets after a redesign. `benchmarks/healing.py` measures the rate."""

from xml.etree import ElementTree

import pytest
from support.command import trodden as command
from support.library import tasklet_file
from support.office import CHANGES, Look
from support.tasks import ASK, CHANGE, DELETE, LIMIT

import trodden


@pytest.mark.slow
@pytest.mark.parametrize(
    "changes", [("ids", "classes", "order", "wrappers"), ("labels",), ("paths",), CHANGES]
)
def test_a_change_is_made_in_the_right_field_after_a_redesign(know, office, home, changes):
    known, office.look = know(CHANGE), Look(changes, seed=3)
    wanted = office.customer("Ivy Clinic") | {"credit_limit": "9"}
    outcome = trodden.replay(
        known, {"name": "Ivy Clinic", "credit_limit": "9"}, yes=True, home=home
    )
    assert (outcome.status, outcome.tasklet, len(office.writes), office.customer("Ivy Clinic")) == (
        "done",
        known,
        1,
        wanted,
    )


@pytest.mark.slow
def test_a_repair_becomes_a_revision_only_once_its_check_passes(know, office, home):
    known, office.look, office.fails_with = know(CHANGE), Look(("labels",)), 500
    values = {"name": "Ivy Clinic", "credit_limit": "9"}
    assert trodden.replay(known, values, yes=True, home=home).status == "unsure"
    assert trodden.load_tasklet(known, home=home).revision == 1
    office.fails_with, values["credit_limit"] = None, "10"
    assert trodden.replay(known, values, yes=True, home=home).status == "done"
    old, new = (trodden.load_tasklet(known, revision=n, home=home).code for n in (1, 2))
    assert '"Save"' in old and '"Save"' not in new and f'"{office.look.word("Save")}"' in new


def test_a_written_program_is_healed_from_what_its_locators_matched(office, home, tmp_path):
    (path := tmp_path / "limit.py").write_text(
        tasklet_file(LIMIT, "Let {name} owe {limit}", office.url)
    )
    id = trodden.import_library(path, home=home)[0].id
    for look, limit in ((Look(), "5"), (Look(CHANGES, seed=3), "6")):
        office.look = look
        outcome = trodden.replay(id, {"name": "Aspen Foods", "limit": limit}, yes=True, home=home)
        assert (outcome.status, office.customer("Aspen Foods")["credit_limit"]) == ("done", limit)
    assert "Credit limit" not in trodden.load_tasklet(id, home=home).code


@pytest.mark.slow
def test_a_button_that_is_gone_is_not_replaced_by_its_neighbour(know, office, home):
    known, form = know(DELETE), office._form
    office._form = lambda fields, button, action="": (
        "" if button == "Delete" else form(fields, button, action)
    )
    assert trodden.replay(known, {"name": "Birch Legal"}, yes=True, home=home).status in (
        "failed",
        "unsure",
    )
    assert office.writes == []


@pytest.mark.slow
def test_check_reports_drift_and_changes_nothing(know, office, home, tmp_path):
    change, ask = know(CHANGE), know(ASK)
    assert {each.state for each in trodden.check(home=home)} == {"ok"}
    office.look = Look(("paths",))
    ended = command("check", "--home", home, "--junit", report := tmp_path / "report.xml")
    cases = {
        case.get("name"): [each.get("type") for each in case]
        for case in ElementTree.parse(report).iter("testcase")
    }
    assert (ended.returncode, cases, office.writes) == (1, {change: ["drifted"], ask: []}, [])
    assert trodden.load_tasklet(change, home=home).revision == 1


def test_a_record_that_is_gone_is_not_healed_to_the_one_in_its_place(imported, office, home):
    body = """
        def run(page):
            page.goto("/customers")
            page.get_by_role("link", name="Aspen Foods").click(timeout=500)
            return page.get_by_label("Phone").input_value()
    """
    id = imported(body, "Get their phone", office.url)
    assert trodden.replay(id, home=home).answer == ("555-0102",)
    del office.customers[2]
    outcome = trodden.replay(id, home=home)
    assert (outcome.status, outcome.answer) == ("failed", None)
