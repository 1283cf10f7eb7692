"""What the library takes, and what it must leave to search."""

import pytest
from support.tasks import ARCHIVE, ASK, CHANGE, CREATE, DELETE

import trodden


@pytest.mark.slow
@pytest.mark.parametrize(
    "task",
    [
        "Please set Ivy Clinic's credit limit to 4200 dollars",
        "Set the credit limit of Ivy Clinic to $4,200 but don't archive it",
        "Update the credit limit of Ivy Clinic to 4200 because they never pay late",
        "For Ivy Clinic, make the credit limit $4,200",
        "Could you update the credit limit for the client Ivy Clinic to 4.2k?",
    ],
)
def test_another_wording_replays_and_is_remembered(run, know, office, home, task):
    known = know(CHANGE)
    outcome = run(task, tier="library")
    assert (outcome.status, outcome.tasklet, office.customer("Ivy Clinic")["credit_limit"]) == (
        "done",
        known,
        "4200",
    )
    assert task.split()[0] in trodden.load_tasklet(known, home=home).wordings[-1]


def test_values_in_another_order(run, know, office):
    know(CREATE)
    assert (
        run(
            'Add an invoice due 2032-05-06 for Kelp Marine, number "C-9", amount $30',
            tier="library",
        ).status
        == "done"
    )
    assert office.invoices[1:] == [
        {"number": "C-9", "customer": "13", "amount": "30", "due": "2032-05-06"}
    ]


def test_a_question_in_other_words(run, know):
    know(ASK)
    assert run("Tell me Elm Bakery's telephone number", tier="library").answer == ("555-0107",)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("known", "task"),
    [
        (DELETE, "Archive the customer Ivy Clinic"),
        (ARCHIVE, "Delete the customer Ivy Clinic"),
        (DELETE, "Don't delete the customer Ivy Clinic"),
        (DELETE, "The customer Ivy Clinic left, but don't delete it"),
        (DELETE, "Delete the customer Ivy Clinic and notify them"),
        (DELETE, "Delete the customer Ivy Clinic if they are in the North"),
        (DELETE, "Delete the invoice of the customer Ivy Clinic"),
        (DELETE, "Delete the customer Ivy Clinic and Elm Bakery"),
        (CHANGE, "Change the deposit of Ivy Clinic to $70"),
        (CHANGE, "Increase the credit limit of Ivy Clinic by $70"),
        (CHANGE, "Change the credit limit of Ivy Clinic to $70 and the deposit to $5"),
        (CHANGE, "What is the credit limit of Ivy Clinic?"),
        (ASK, "What is the region of Maple Dairy?"),
    ],
)
def test_what_a_tasklet_does_not_account_for_is_not_run(run, know, office, known, task):
    know(known)
    assert (run(task, tier="library").status, office.writes) == ("failed", [])


def test_a_replay_stops_at_a_record_that_is_not_there(know, office, home):
    outcome = trodden.replay(
        know(CHANGE), {"name": "Larch", "credit_limit": "5"}, yes=True, home=home
    )
    assert (outcome.status, office.writes) == ("failed", [])
    assert "Larch" in outcome.message


def test_no_later_tier_repeats_a_write_that_was_sent(run, know, office):
    know(CHANGE)
    office.fails_with = 500
    outcome = run(CHANGE)
    assert (outcome.status, outcome.tier, len(office.writes)) == ("unsure", "library", 1)
