"""The small questions that search puts to a model."""

from support.model import choosing, refusal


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
