"""A script from `playwright codegen` becomes a tasklet."""

import pytest
from support.codegen import PYTEST, script_file
from support.command import as_json
from support.files import everything_in
from support.office import Office
from support.server import redirect

import trodden

TASK = "Set the deposit of Aspen Foods to 75 and the region to South"
EDIT = """
    page.get_by_role("link", name="Customers").click()
    page.get_by_role("link", name=re.compile(r"^Aspen")).click()
    page.get_by_role("textbox", name="Deposit").click()
    page.get_by_role("textbox", name="Deposit").press("ControlOrMeta+a")
    page.get_by_role("textbox", name="Deposit").fill("75")
    page.get_by_label("Region").select_option("South")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("status")).to_contain_text("Saved.")
"""


def test_a_script_is_played_once_and_repeats_with_other_values(run, office, home, tmp_path):
    script = script_file(tmp_path, office.url, EDIT)
    outcome = trodden.record(task=TASK, script=script, yes=True, home=home)
    assert (outcome.status, len(office.writes)) == ("done", 1)
    again = run("Set the deposit of Kelp Marine to 20 and the region to West", tier="library")
    changed = office.customer("Kelp Marine")
    assert (again.status, changed["deposit"], changed["region"]) == ("done", "20", "West")


def test_a_script_is_not_played_unless_it_is_approved(office, home, tmp_path):
    script = script_file(tmp_path, office.url, 'page.get_by_label("Password").fill("Plum-Kite-77")')
    status, outcome = as_json("record", TASK, "--script", script, "--home", home)
    assert (status, outcome["status"]) == (3, "needs_approval")
    shown = []
    declined = trodden.record(script=script, home=home, approve=shown.append)
    assert (declined.status, office.received) == ("needs_approval", [])
    assert shown[0].steps == ("page.get_by_label('Password').fill('••••')",)


@pytest.mark.parametrize(
    "line",
    [
        'page.evaluate("Plum-Kite-77")',
        'page.get_by_label("Password").fill(open("Plum-Kite-77").read())',
        'page.get_by_label("Name").fill(name)',
        'page.goto("file:///Plum-Kite-77")',
        'page.context.request.post("/Plum-Kite-77")',
        'page.locator("input").set_input_files("missing.pdf")',
        'for n in range(3): page.get_by_text("Plum-Kite-77").click()',
        "import os",
        'page.fill("Plum-Kite-77"',
    ],
)
def test_an_unsupported_line_is_named_before_anything_is_played(other, home, tmp_path, line):
    script = script_file(tmp_path, other.url, f'page.get_by_text("Delete").click()\n{line}')
    with pytest.raises(trodden.InputError, match="Line 11 ") as raised:
        trodden.record(script=script, yes=True, home=home)
    assert "Plum-Kite" not in str(raised.value) and other.received == []


@pytest.mark.slow
def test_a_line_that_fails_is_named_with_what_was_sent(office, home, tmp_path):
    body = f'{EDIT}    page.get_by_text("Gone").click(timeout=100)'
    outcome = trodden.record(
        "", TASK, script=script_file(tmp_path, office.url, body), yes=True, home=home
    )
    assert (outcome.status, outcome.tasklet, len(outcome.writes)) == ("unsure", None, 1)
    assert "Line 18 of the script failed" in outcome.message


@pytest.mark.slow
def test_a_tests_assertion_marks_the_answer_on_another_site(run, office, home, tmp_path):
    with Office() as original:
        body = f"""
            page.goto("{original.url}/customers")
            page.get_by_role("link", name="Cedar Tools").click()
            expect(page.get_by_label("Phone")).to_have_value("555-0105")
        """
        script = script_file(tmp_path, original.url, body, PYTEST)
        task = "How do I reach Cedar Tools?"
        outcome = trodden.record(office.url, task, script=script, yes=True, home=home)
    assert (outcome.answer, original.received) == (("555-0105",), [])
    assert run("How do I reach Kelp Marine?", tier="library").answer == ("555-0113",)


@pytest.mark.slow
def test_a_sign_in_is_no_part_of_the_task(office, home, tmp_path):
    def answer(request, inner=office.answer):
        if request.form.get("pw") != "Plum-Kite-77":
            return inner(request)
        (reply := redirect("/")).set_cookie("session", "fresh")
        return reply

    office.needs_cookie, office.answer = True, answer
    signing_in = """
    page.locator("input[name=\\"user\\"]").fill("ada")
    page.locator("input[name=\\"pw\\"]").fill("Plum-Kite-77")
    page.get_by_role("button", name="Sign in").click()"""
    script = script_file(tmp_path, office.url, signing_in + EDIT)
    outcome = trodden.record(task=TASK, script=script, yes=True, home=home)
    assert (outcome.status, [write.record for write in outcome.writes]) == ("done", ["Aspen Foods"])
    parameters = trodden.load_tasklet(outcome.tasklet, home=home).parameters
    assert [parameter.name for parameter in parameters] == ["name", "deposit", "region"]
    assert "Plum-Kite" not in everything_in(home) + outcome.model_dump_json()
