"""The small questions of the cheaper tiers."""

import pytest
from support.command import as_json, trodden
from support.model import choosing, refusal
from support.tasks import CHANGE

OWE = "Update Ivy Clinic so they may owe $900"


@pytest.mark.slow
def test_a_tasklet_in_words_that_the_site_does_not_use(run, know, model, office):
    know(CHANGE)
    model.adviser = choosing("credit limit of Ivy Clinic to 900")
    outcome = run(OWE, tier="library")
    assert (outcome.status, outcome.model_calls, office.customer("Ivy Clinic")["credit_limit"]) == (
        "done",
        1,
        "900",
    )
    assert run("Update Elm Bakery so they may owe $5", tier="library").model_calls == 0


def test_an_answer_is_cached(run, know, model, office):
    know(CHANGE)
    assert [
        (each.status, each.model_calls)
        for each in (run(OWE, tier="library"), run(OWE, tier="library"))
    ] == [
        ("failed", 1),
        ("failed", 0),
    ]
    assert office.writes == []


def test_another_verb_or_clause_is_not_put_to_the_model(run, know, model):
    know(CHANGE)
    model.adviser = choosing("Ivy Clinic")
    for task in (
        "Archive Ivy Clinic at $900",
        f"{OWE} and notify them",
        f"{OWE} unless they are late",
    ):
        assert run(task, tier="library").status == "failed"
    assert model.received == []


def two_forms(office):
    form = "<h1>Notes</h1><form method=post action=/write/{}><label>Note <input name=note></label><button>Add</button></form>"
    office.pages["/"] = form.format("a").replace("Note <", "Home note <") + form.format(
        "b"
    ).replace("Note <", "Work note <")


def test_close_readings(run, model, office):
    two_forms(office)
    model.adviser = refusal(401)
    assert (run('Add a note "Call the boss"', tier="search").status, office.writes) == (
        "unsure",
        [],
    )
    model.adviser = choosing("Work note")
    run('Add a note "Call the boss"', tier="search")
    assert [each.path for each in office.writes] == ["/write/b"]


def test_the_way_on_when_search_is_lost(run, model, office):
    words = [
        f"{one} {other}"
        for one in ("North", "South", "East", "West", "Upper")
        for other in ("wing", "hall", "yard", "gate", "lane")
    ]
    office.pages |= {f"/{name.replace(' ', '')}": f"<h1>{name}</h1>" for name in words}
    office.pages["/"] = "".join(f"<a href=/{name.replace(' ', '')}>{name}</a> " for name in words)
    office.pages["/Upperlane"] = "<h1>Canteen</h1>"
    model.adviser = choosing("Upper lane")
    outcome = run("Open the canteen", tier="search")
    assert (outcome.status, outcome.model_calls, outcome.pages_loaded < 15) == ("done", 1, True)


@pytest.mark.slow
def test_descriptions(run, model, home):
    known = run(CHANGE, tier="search").tasklet
    model.adviser = lambda _: {"sentence": "Keeps the books."}
    _, found = as_json("map", "--home", home, "--model", "openai:scripted")
    assert {each["description"] for each in found["states"]} == {"Keeps the books."}
    assert (
        "Keeps the books."
        in trodden("show", known, "--home", home, "--model", "openai:scripted").stdout
    )
    assert "Keeps the books." not in trodden("map", "--home", home, "--json").stdout
