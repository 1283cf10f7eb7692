"""Records chosen by a column's value, over a list of three pages."""

import pytest

import trodden


@pytest.mark.parametrize(
    ("task", "answer"),
    [
        ("Which customer has the highest credit limit?", "Nettle Farm"),
        ("What is the total credit limit of the customers in the West region?", "9000"),
        ("How many customers have a credit limit over $2,200 and are not in the South?", "2"),
    ],
)
def test_a_question_reads_the_whole_list(run, office, task, answer):
    outcome = run(task)
    assert (outcome.status, outcome.answer, office.writes) == ("done", (answer,), [])


@pytest.mark.slow
def test_a_superlative_names_whichever_record_it_fits_at_the_time(run, office, home):
    office.customer("Ivy Clinic")["credit_limit"] = "9000"
    outcome = run("Archive the customer with the highest credit limit")
    assert (outcome.status, [each.path for each in office.writes]) == (
        "done",
        ["/customers/11/archive"],
    )
    office.customer("Maple Dairy")["credit_limit"] = office.customer("Nettle Farm")["credit_limit"]
    tied = trodden.replay(outcome.tasklet, yes=True, home=home)
    assert (tied.status != "done", len(office.writes)) == (True, 1)
