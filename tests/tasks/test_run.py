"""Whole runs against the back office, judged by its data and its log."""

import asyncio
import json

import pytest
from support.files import everything_in
from support.server import redirect
from support.tasks import CHANGE

import trodden


def test_a_change_is_found_made_once_and_replayed_with_other_values(run, office, home):
    first = run(CHANGE)
    assert (first.status, first.tier, len(office.writes)) == ("done", "search", 1)
    (write,) = first.writes
    assert (write.state, write.record) == ("confirmed", "Larch Homes")
    assert [(each.field, each.old, each.new) for each in write.changes] == [
        ("Credit limit", "2400", "7500")
    ]

    second = run("Change the credit limit of Birch Legal to 900 dollars")
    assert (second.status, second.tier, second.tasklet) == ("done", "library", first.tasklet)
    limits = [
        office.customer(name)["credit_limit"]
        for name in ("Larch Homes", "Birch Legal", "Birch Legal Services")
    ]
    assert limits == ["7500", "900", "1400"]
    assert [entry.write.changes[0].old for entry in trodden.write_log(home=home)] == [
        "2400",
        "1300",
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "answer"),
    [
        ("What is the phone number of Maple Dairy?", ("555-0115",)),
        ("How many customers are in the South region?", ("6",)),
        (
            "List the customers in the West region",
            ("Aspen Foods", "Cedar Tools", "Fern Studio", "Ivy Clinic", "Larch Homes"),
        ),
    ],
)
def test_questions(run, office, task, answer):
    outcome = run(task, yes=False)
    assert (outcome.status, outcome.answer, office.writes) == ("done", answer, [])


def test_going_somewhere(run, office):
    assert run("Open the customer Kelp Marine", yes=False).final_url == f"{office.url}/customers/13"


@pytest.mark.slow
def test_creating(run, office):
    assert (
        run('Create an invoice "B-7" for Elm Bakery for $1,250.50, due 3 March 2031').status
        == "done"
    )
    assert office.invoices[1:] == [
        {"number": "B-7", "customer": "7", "amount": "1250.50", "due": "2031-03-03"}
    ]


@pytest.mark.slow
def test_toggling(run, office):
    assert run("Stop sending the newsletter to Dune Travel").status == "done"
    assert [each["name"] for each in office.customers.values() if not each["newsletter"]] == [
        "Dune Travel"
    ]


@pytest.mark.slow
def test_deleting_takes_the_whole_name(run, office):
    assert run("Delete the customer Birch Legal").status == "done"
    assert [each.path for each in office.writes] == ["/customers/3/delete"]


@pytest.mark.slow
def test_two_changes_in_one_sentence(run, office):
    assert (
        run("Change the deposit of Ivy Clinic to 75 and archive the customer Elm Bakery").status
        == "done"
    )
    assert (
        office.customer("Ivy Clinic")["deposit"],
        office.customer("Elm Bakery")["archived"],
    ) == ("75", "yes")


@pytest.mark.slow
def test_a_label_in_brackets_is_a_hint(run, office):
    assert run("Change Ivy Clinic to 75 [deposit]").status == "done"
    assert office.customer("Ivy Clinic")["deposit"] == "75"


def test_chinese(other, home):
    other.pages["/"] = (
        "<h1>客户</h1><table><tr><th>名称<th>电话<tr><td>青山书店<td>010-1234<tr><td>青山书店分店<td>010-9876</table>"
    )
    assert trodden.run("青山书店的电话是多少？", other.url, home=home).answer == ("010-1234",)


def test_a_form_over_several_pages(other, home):
    page = "<h1>New visitor</h1><form method=post action={}><label>{} <input name=v></label><button>{}</button></form>"
    other.pages["/"] = lambda _: (
        page.format("/two", "Name", "Next")
        + "".join(f"<p>{each.form['v']}" for each in other.writes if len(other.writes) == 2)
    )
    other.pages["/two"] = lambda request: (
        redirect("/two") if request.body else page.format("/end", "Email", "Finish")
    )
    other.pages["/end"] = "<p role=status>The visitor was created.</p>"
    assert (
        trodden.run(
            'Register the visitor "Ann Lee", ann@example.org', other.url, home=home, yes=True
        ).status
        == "done"
    )
    assert [each.form["v"] for each in other.writes] == ["Ann Lee", "ann@example.org"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "task",
    [
        "Change the credit limit of Larch Houses to $7,500",
        "Delete the customer Birch",
        "Delete the photo of Larch Homes",
        "Delete every customer except Larch Homes",
        "Don't delete the customer Larch Homes",
        "Change the discount of Larch Homes to 5",
    ],
)
def test_what_the_site_does_not_account_for_changes_nothing(run, office, task):
    assert run(task).status in ("failed", "unsure")
    assert office.writes == []


def test_a_missing_record_names_the_nearest(run):
    assert "Larch Homes" in run("What is the phone number of Larch Home Co?").message


@pytest.mark.slow
def test_two_equal_records_are_unsure_until_one_is_picked(run, office):
    office.customers[2]["name"] = "Alder Cycles"
    outcome = run(task := "Delete the customer Alder Cycles")
    assert (outcome.status, office.writes) == ("unsure", [])
    assert len(outcome.candidates) > 1
    second = next(n for n, each in enumerate(outcome.candidates, 1) if "555-0102" in each.reading)
    assert run(task, pick=second).status == "done"
    assert [each.path for each in office.writes] == ["/customers/2/delete"]


@pytest.mark.parametrize(
    "task", ["Ask Nettle Farm for 20 up front", "Give Nettle Farm 20 as a welcome"]
)
def test_values_that_merely_fit_a_form_make_no_record(run, office, task):
    assert (run(task).status, office.writes) == ("unsure", [])


@pytest.mark.slow
def test_without_approval_the_write_waits_and_a_replay_carries_it_out(run, office, home):
    held = run(CHANGE, yes=False)
    assert (held.status, [each.state for each in held.writes], office.writes) == (
        "needs_approval",
        ["held"],
        [],
    )
    assert trodden.replay(held.tasklet, yes=True, home=home).status == "done"
    assert office.customer("Larch Homes")["credit_limit"] == "7500"


@pytest.mark.slow
def test_an_approval_lapses_when_the_record_drifts(run, office, home):
    held = run(CHANGE, yes=False)
    office.customer("Larch Homes")["credit_limit"] = "3"
    again = trodden.replay(held.tasklet, yes=True, home=home)
    assert (again.status, again.writes[0].changes[0].old, office.writes) == (
        "needs_approval",
        "3",
        [],
    )


@pytest.mark.slow
@pytest.mark.parametrize("reply", [True, False])
def test_the_approver_sees_the_plan_before_anything_is_sent(run, office, reply):
    seen = []
    outcome = run(
        CHANGE,
        yes=False,
        approve=lambda plan: seen.append((plan.write.record, len(office.writes))) or reply,
    )
    assert seen == [("Larch Homes", 0)]
    assert (outcome.status, len(office.writes)) == (("done", 1) if reply else ("needs_approval", 0))


def test_a_validation_error_under_200_is_rejected(run, office):
    outcome = run("Change the credit limit of Larch Homes to $90,000")
    assert (outcome.status, outcome.writes[0].state, len(office.writes)) == (
        "failed",
        "rejected",
        1,
    )
    assert "at most 50,000" in outcome.message


@pytest.mark.slow
@pytest.mark.parametrize("fault", [{"fails_with": 500}, {"forgets": True}])
def test_a_write_without_proof_is_unsure_and_is_not_sent_again(run, office, fault):
    vars(office).update(fault)
    outcome = run(CHANGE)
    assert (outcome.status, outcome.writes[0].state, len(office.writes)) == ("unsure", "sent", 1)


@pytest.mark.slow
def test_a_secret_is_sent_and_never_kept(run, office, home, monkeypatch):
    said = []
    outcome = run('Add a user "kim" with the password "Plum-Kite-77"', progress=said.append)
    assert (outcome.status, office.users["kim"]) == ("done", "Plum-Kite-77")
    with pytest.raises(trodden.InputError, match="TRODDEN_SECRET_PASSWORD"):
        trodden.replay(outcome.tasklet, {"username": "lee"}, yes=True, home=home)
    monkeypatch.setenv("TRODDEN_SECRET_PASSWORD", "Fig-Boat-88")
    again = trodden.replay(outcome.tasklet, {"username": "lee"}, yes=True, home=home)
    assert office.users["lee"] == "Fig-Boat-88"
    kept = (
        everything_in(home) + outcome.model_dump_json() + again.model_dump_json() + " ".join(said)
    )
    assert "kim" in kept and "Plum-Kite" not in kept and "Fig-Boat" not in kept


def test_the_storage_state_signs_in_and_an_expired_one_is_named(run, office, tmp_path):
    office.needs_cookie = True
    for value, words in (("fresh", "555-0107"), ("stale", "sign-in has expired")):
        cookie = {"name": "session", "value": value, "domain": "127.0.0.1", "path": "/"}
        (state := tmp_path / "auth.json").write_text(
            text := json.dumps({"cookies": [cookie], "origins": []})
        )
        assert words in run("What is the phone number of Elm Bakery?", storage_state=state).message
        assert state.read_text() == text


def test_an_area_that_is_off_limits_is_never_asked_for(run, office, tmp_path):
    (site := tmp_path / "site.toml").write_text('off_limits = ["/customers*"]')
    assert run(CHANGE, site=site).status in ("failed", "unsure")
    assert not [each for each in office.received if each.path.startswith("/customers")]


def test_the_sync_api_works_inside_a_running_loop(run):
    async def notebook_cell():
        return run("Open the invoices")

    assert asyncio.run(notebook_cell()).status == "done"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tabs", "sent"), [(["sales-north", "sales"], ["sales"]), (["sales-north", "support"], [])]
)
def test_a_tab_is_named_whole(other, home, tabs, sent):
    buttons = "".join(
        f"<button role=tab type=button onclick='pick(this)'>{name}</button>"
        for name in ["general", *tabs]
    )
    other.pages["/"] = f"""<h1>Chat</h1><div role=tablist>{buttons}</div><p id=at>general</p>
        <form method=post action=/say><input type=hidden name=to><input name=text aria-label=Message><button>Send</button></form>
        <script>pick = (tab) => {{ tab.ariaSelected = true; at.innerText = document.forms[0].to.value = tab.innerText }}</script>"""
    other.pages["/say"] = "<p role=status>Your message was sent.</p>"
    trodden.run('Send "Back at noon" to the sales chat', other.url, home=home, yes=True)
    assert [each.form["to"] for each in other.writes] == sent
