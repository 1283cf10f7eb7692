"""The agent tier, with a scripted model: this tests the logic around a model, and says nothing of any model's skill."""

from functools import partial

import pytest
from support.files import everything_in
from support.model import answer, step
from support.tasks import CREATE, SECRET

import trodden

OWE = "Cedar Tools may owe us up to $7,500"
TO_CEDAR = (step("click", "Customers"), step("click", "Cedar Tools"))
SAVE = step("click", "Save", complete=True)


@pytest.fixture
def agent(agent):
    """A person approves each write."""
    return partial(agent, approve=lambda plan: True)


def test_a_proved_run_is_paid_for_once(agent, run, model, office, home):
    first = agent(
        OWE, step("click", "Invoices"), *TO_CEDAR, step("type", "Credit limit", "7500"), SAVE
    )
    assert (first.status, first.tier, first.model_calls, first.model_tokens) == (
        "done",
        "agent",
        5,
        500,
    )
    assert (office.customer("Cedar Tools")["credit_limit"], len(office.writes)) == ("7500", 1)
    again = run("Nettle Farm may owe us up to $20")
    assert (again.status, again.tier, again.model_calls, len(model.prompts)) == (
        "done",
        "library",
        0,
        5,
    )
    assert office.customer("Nettle Farm")["credit_limit"] == "20"


def test_it_is_told_what_search_found(agent, model, office):
    outcome = agent(
        "Change the credit limit of Cedar Tools to $7,500 at Easter",
        step("give_up", value="no"),
        tier=None,
    )
    prompt = model.prompts[-1]
    assert "Search found, and doubted" in prompt
    assert (outcome.status, outcome.tier, office.writes) == ("unsure", "agent", [])


def test_a_new_record(agent, office):
    fills = [
        ("type", "Number", "B-7"),
        ("select", "Customer", "Elm Bakery"),
        ("type", "Amount", "1250.50"),
        ("type", "Due", "2031-03-03"),
    ]
    way = [
        step("click", "Invoices"),
        step("click", "New invoice"),
        *(step(*each) for each in fills),
        step("click", "Create"),
    ]
    assert agent(CREATE, *way, step("commit"), step("none", complete=True)).status == "done"
    assert office.invoices[1:] == [
        {"number": "B-7", "customer": "7", "amount": "1250.50", "due": "2031-03-03"}
    ]


def test_yes_does_not_approve_its_write(agent, office, home):
    held = agent(OWE, *TO_CEDAR, step("type", "Credit limit", "7500"), SAVE, approve=None)
    assert (held.status, held.writes[0].changes[0].old, office.writes) == (
        "needs_approval",
        "1500",
        [],
    )
    assert trodden.replay(held.tasklet, yes=True, home=home).status == "done"


def test_an_answer_is_read_from_the_page(agent, run):
    assert agent(
        "How do I ring Cedar Tools?", step("click", "Customers"), answer("555-0105")
    ).answer == ("555-0105",)
    assert run("How do I ring Kelp Marine?").answer == ("555-0113",)


@pytest.mark.parametrize(
    ("task", "script"),
    [
        (OWE, [step("none", complete=True)]),
        (OWE, [*TO_CEDAR, step("type", "Credit limit", "7500"), step("none", complete=True)]),
        ("What is the phone of Cedar Tools?", [step("click", "Customers"), answer("555-9999")]),
        ("What is the phone of Cedar Tools?", [step("click", "Customers"), answer("555-0101")]),
        ("What is the phone of Cedar Tools?", [step("click", "Customers"), answer()]),
        ("How many customers are in the south?", [step("click", "Customers"), answer("6")]),
    ],
)
def test_complete_is_only_a_claim(agent, office, task, script):
    outcome = agent(task, *script)
    assert (
        outcome.status in ("unsure", "failed"),
        outcome.answer,
        outcome.tasklet,
        office.writes,
    ) == (True, None, None, [])
    assert "loop" in outcome.message


def test_a_write_that_the_site_rejects_is_not_done(agent, office):
    outcome = agent(
        "Cedar Tools may owe us up to $90,000",
        *TO_CEDAR,
        step("type", "Credit limit", "90000"),
        SAVE,
    )
    assert (outcome.status, outcome.writes[0].state, len(office.writes)) == (
        "failed",
        "rejected",
        1,
    )


def test_a_bad_step_is_fed_back(agent, model):
    agent(
        OWE,
        step("click", 99),
        step("type", "Customers", "x"),
        *TO_CEDAR,
        step("click", "Delete"),
        step("give_up"),
    )
    for words in ("no element 99", "cannot type a link", "HELD POST /customers/*/delete"):
        assert words in model.prompts[-1]


def test_a_secret_is_a_placeholder(agent, model, office, home):
    way = [
        step("click", "Users"),
        step("click", "New user"),
        step("type", "Username", "kim"),
        step("type", "Password", "<secret-1>"),
    ]
    outcome = agent(SECRET, *way, step("click", "Create", complete=True))
    assert (outcome.status, office.users["kim"]) == ("done", "Plum-Kite-77")
    assert (
        "Plum-Kite"
        not in "".join(each.body for each in model.received)
        + everything_in(home)
        + outcome.model_dump_json()
    )
