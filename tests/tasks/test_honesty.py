"""With no model, a sentence is done whole and as it is meant, or not at all."""

from pathlib import Path

import pytest
from support.crm import Crm
from support.files import everything_in
from support.library import released
from support.server import redirect
from support.tasks import CHANGE, DELETE

import trodden
from trodden.core.tasklet import Parameter, Tasklet
from trodden.demo.nursery import serving
from trodden.scheduler.matching import fitting
from trodden.store.database import Store
from trodden.store.library import Library

URL = "http://127.0.0.1:1"
WRITES = "def run(page): pass\ndef check(page): pass"


def written(sentence, **parameters):
    listed = tuple(Parameter(name=name, **fields) for name, fields in parameters.items())
    return Tasklet(id="written", sentence=sentence, url=URL, parameters=listed, code=WRITES)


def with_percent():
    """The release's tasklet that raises a limit, as if it had been learned with a percentage."""
    tasklet = trodden.load_tasklet(Path(__file__).parents[1] / "stored/tasklets-1/raise.json")
    return tasklet.but(
        url=URL, sentence=tasklet.sentence.replace("{credit_limit}", "{credit_limit}%")
    )


NUMBER = {"type": "number", "default": "10"}
SHARE = written("Raise {name} by {step}", name={}, step=NUMBER | {"unit": "%"})
DOLLARS = written("Raise {name} by {step}", name={}, step=NUMBER | {"unit": "$"})
VERBLESS = written("{status} {name}", status={"default": "Close"}, name={})
LIMIT = released(CHANGE, URL)


@pytest.mark.parametrize(
    ("tasklet", "sentence", "fits"),
    [
        (SHARE, "Raise Elm by 20%", True),
        (SHARE, "Raise Elm by $200", False),
        (SHARE, "Raise Elm by 200", False),
        (DOLLARS, "Raise Elm by 200", True),
        (DOLLARS, "Raise Elm by 20%", False),
        (DOLLARS, "Raise Elm by €20", False),
        (with_percent(), "Raise the credit limit of Delta Print by 5%", True),
        (with_percent(), "Raise the credit limit of Delta Print by $200", False),
        (LIMIT, "Set the credit limit of Witch Hazel to 10", True),
        (LIMIT, "Change the credit limit of Witch Hazel to 10%", False),
        (LIMIT, "Raise the credit limit of Witch Hazel 10", False),
        (LIMIT, "Set the credit limit of Witch Hazel to 1.500 €", False),
        (LIMIT, "Set the credit limit of Elm to 1 and set the credit limit of Ash to 9", False),
        (VERBLESS, "Close Elm", True),
        (VERBLESS, "Delete Elm", False),
        (VERBLESS, "Frobnicate Elm", False),
        (released(DELETE, URL), "Remove the customers Elm Bakery and Ivy Clinic", False),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_library_fits_no_other_unit_verb_or_number_of_records(home, tasklet, sentence, fits):
    Library(store := Store(home)).add(tasklet)
    assert bool(fitting(sentence, URL, store)) == fits


@pytest.mark.slow
def test_each_record_gets_its_own_change(home):
    with Crm() as crm:
        task = "Set the city of Elm Bakery to Derby and set the credit limit of Delta Print to 9"
        outcome = trodden.run(task, crm.url, yes=True, home=home)
    sent = [(write.form["name"], write.form["city"], write.form["limit"]) for write in crm.writes]
    assert (outcome.status, sent) == (
        "done",
        [("Elm Bakery", "Derby", "400"), ("Delta Print", "Leeds", "9")],
    )


def test_a_first_change_is_not_made_while_the_rest_may_not_be_found(other, home):
    other.pages["/"] = "<h1>Shop</h1><a href=/mug>Blue Mug</a>"
    other.pages["/mug"] = (
        "<h1>Blue Mug</h1><form method=post action=/write><button>Add to basket</button></form>"
    )
    outcome = trodden.run("Put 2 Blue Mugs in my basket", other.url, yes=True, home=home)
    assert (outcome.status, other.writes) == ("unsure", [])


@pytest.mark.parametrize(
    ("task", "words"),
    [
        ("Rename Elm Bakery to Report [draft]", 'no field is called "draft"'),
        ("Set the credit limit of Elm Bakery to 1.500 €", "may be 1.5 or 1500"),
    ],
)
def test_a_value_with_two_readings_is_not_written(home, task, words):
    with Crm() as crm:
        outcome = trodden.run(task, crm.url, yes=True, home=home)
    assert (outcome.status, crm.writes, words in outcome.message) == ("unsure", [], True)


def test_a_sign_in_fills_every_field_and_keeps_no_code(other, home):
    other.pages["/"] = lambda request: (
        "<h1>Welcome, robot</h1>"
        if request.cookies
        else """<h1>Sign in</h1><form method=post action=/write>
        <p><label>User name <input name=user></label>
        <p><label>Password <input name=pw type=password></label>
        <p><label>One-time code <input name=code></label><button>Sign in</button></form>"""
    )
    other.pages["/write"] = lambda _: (reply := redirect("/")).set_cookie("in", "1") or reply
    task = "Sign in as robot with password Plum-Kite-77 and one-time code 493817"
    outcome = trodden.run(task, other.url, yes=True, home=home)
    assert [write.form for write in other.writes] == [
        {"user": "robot", "pw": "Plum-Kite-77", "code": "493817"}
    ], outcome.message
    assert "493817" not in everything_in(home) + outcome.model_dump_json()


@pytest.mark.slow
def test_a_picked_record_on_a_later_page_is_written_once_it_is_approved(home):
    with serving() as url:
        task = "Set the thyme stock to 55"
        readings = [found.reading for found in trodden.run(task, url, home=home).candidates]
        pick = next(place for place, text in enumerate(readings, 1) if "Woolly" in text)
        trodden.discard(trodden.run(task, url, pick=pick, home=home).plan, home=home)
        assert (trodden.tasklets(home=home), trodden.run(task, url, home=home).status) == (
            [],
            "unsure",
        )
        outcome = trodden.approve(trodden.run(task, url, pick=pick, home=home).plan, home=home)
    assert (outcome.status, outcome.writes[0].record) == ("done", "Woolly Thyme")


def test_a_link_that_may_be_a_command_is_not_followed(other, home):
    rows = "".join(
        f"<tr><td><a href=/orders/{n}>{name}</a><td><a href=/write/{n}/expedite>Expedite</a>"
        f"<td><a href='/write?escalate={n}'>Escalate</a>"
        for n, name in enumerate(["Elm Bakery", "Ivy Clinic"], 1)
    )
    other.pages["/"] = f"<h1>Orders</h1><table><tr><th>Customer<th><th>{rows}</table>"
    outcome = trodden.run("What is the weight of the order of Ivy Clinic?", other.url, home=home)
    assert (other.writes, "/orders/2" in [request.path for request in other.received]) == ([], True)
    assert all(way in outcome.message for way in ("trodden mcp", "--model", "trodden record"))


@pytest.mark.parametrize(
    ("task", "answer"),
    [
        ("What date is the launch due?", None),
        ("List the projects that are due", None),
        ("Is the launch due?", ("yes",)),
    ],
)
def test_a_checkbox_answers_only_yes_or_no(other, home, task, answer):
    form = "<form method=post><label><input type=checkbox name=d checked> Due</label><button>Save</button></form>"
    other.pages |= {"/": "<h1>Projects</h1><a href=/1>Launch</a>", "/1": f"<h1>Launch</h1>{form}"}
    assert trodden.run(task, other.url, home=home).answer == answer


@pytest.mark.parametrize(
    "aside", [", provided its grade is excellent", " assuming they are in arrears"]
)
def test_a_statement_that_may_be_a_condition_is_not_passed_over(run, office, home, aside):
    assert (run(CHANGE + aside).status in ("unsure", "failed"), office.writes) == (True, [])
    Library(Store(home)).add(written("Set the city to {city}", city={}))
    assert fitting(f"Set the city to Leeds{aside}", URL, Store(home)) == []


def test_half_of_a_pair_does_not_answer_for_both(other, home):
    other.pages["/"] = "<h1>Handbook</h1><a href=/1>Berlin Office</a>"
    other.pages["/1"] = "<h1>Berlin Office</h1><dl><dt>Desks<dd>48<dt>Floors<dd>2</dl>"
    ask = "How many desks do we have in the Berlin Office{}?"
    answers = [
        trodden.run(ask.format(more), other.url, home=home, tier="search").answer
        for more in ("", " and warehouse")
    ]
    assert answers == [("48",), None]


def test_a_spare_word_does_not_replace_the_records_name(other, home):
    fields = '<label>Alias from <input name=a value="/shop"></label><label>Alias to URL <input name=b type=url></label>'
    other.pages["/"] = (
        "<h1>Aliases</h1><table><tr><th>From<th>To<tr><td><a href=/1>/shop</a><td>A<tr><td><a href=/2>/map</a><td>B</table>"
    )
    other.pages["/1"] = f"<h1>/shop</h1><form method=post>{fields}<button>Save</button></form>"
    trodden.run(
        "Change the /shop alias so it goes to https://a.example/b", other.url, home=home, yes=True
    )
    assert [request.form["a"] for request in other.writes] in ([], ["/shop"])


def test_a_program_must_end_on_the_page_that_the_search_found(other, home):
    def start(_):
        is_seen = "/1" in [request.path for request in other.received]
        return f"<h1>Home</h1><a href=/{2 if is_seen else 1}>Canteen</a>"

    other.pages |= {"/": start, "/1": "<h1>Canteen</h1>", "/2": "<h1>Canteen of another site</h1>"}
    outcome = trodden.run("Open the canteen", other.url, home=home)
    assert (outcome.status, outcome.final_url) == ("done", f"{other.url}/1")
