"""What a model is told of a site, and tasklets that it finds in other words."""

import pytest
from support.command import as_json, trodden
from support.model import GIVE_UP, intent, tool
from support.programs import LIMIT, OPEN_CUSTOMER, OWE, PHONE, TEMPLATE

import trodden as api
from trodden.core.tasklet import Tasklet
from trodden.scheduler import memory
from trodden.solvers.agent.shared import Shared
from trodden.text.embeddings import Meaning

ALLOW = "Allow Ivy Clinic a debt of $900"
IMPORTS = "from decimal import Decimal\n"


@pytest.fixture
def limit(imported, office):
    return imported(IMPORTS + LIMIT, TEMPLATE, office.url)


def test_another_wording_costs_one_call_and_is_remembered(run, limit, model, office):
    model.intent = intent(tasklet=1, customer="Ivy Clinic", limit=("$900", "900"))
    outcome = run(ALLOW)
    assert (outcome.status, outcome.tier, outcome.model_calls) == ("done", "library", 1)
    again = run("Allow Elm Bakery a debt of $5")
    assert (again.status, again.model_calls) == ("done", 0)
    assert [request.form["credit_limit"] for request in office.writes] == ["900", "5"]
    assert "Sets how much" not in model.prompts[0]


def test_a_wording_whose_words_are_not_its_values_is_not_remembered(run, limit, model, home):
    model.intent = intent(tasklet=1, customer="Ivy Clinic", limit=("a grand", "1000"))
    calls = [run("Allow Ivy Clinic a grand").model_calls for _ in range(2)]
    assert (calls, api.load_tasklet(limit, home=home).wordings) == ([1, 0], ())


@pytest.mark.parametrize(
    ("task", "reading"),
    [
        (ALLOW, intent(tasklet=0)),
        (ALLOW, intent(tasklet=7, customer="Ivy Clinic", limit="900")),
        (ALLOW, intent(tasklet=1, customer="Ivy Clinic")),
        (ALLOW, intent(tasklet=1, customer="Ivy Clinic", limit="900", city="Leeds")),
        (ALLOW, intent(tasklet=1, customer="Ivy Clinic", limit="lots")),
        ("Allow Ivy Clinic 10% more", intent(tasklet=1, customer="Ivy Clinic", limit="10")),
        (
            "May Ivy Clinic owe $900?",
            intent("question", tasklet=1, customer="Ivy Clinic", limit="900"),
        ),
        ("Note password Plum-77 on 5", intent(tasklet=1, customer="<secret-1>", limit="5")),
    ],
)
def test_a_match_that_does_not_hold_is_not_run(run, limit, model, office, task, reading):
    model.intent = reading
    outcome = run(task, tier="library")
    assert (outcome.status, outcome.model_calls, office.received) == ("failed", 1, [])


def test_the_next_task_is_told_of_the_last_and_can_call_its_functions(agent, model, office, home):
    note = "Invoices are under /invoices."
    agent(OWE, tool("finish", template=TEMPLATE, code=LIMIT, note=note))
    look = tool("run_code", code='open_customer(page, "Kelp Marine")')
    ring = tool("finish", template="Ring {customer}", code=PHONE)
    outcome = agent("Ring Kelp Marine", look, ring, kind="question", tier=None)
    assert (outcome.answer, outcome.model_calls) == (("555-0113",), 3)
    for words in (note, "def open_customer", TEMPLATE, "Sets how much", '"555-0113"'):
        assert words in model.prompts[-1]
    assert OPEN_CUSTOMER.strip() in api.load_tasklet(outcome.tasklet, home=home).code
    assert api.site_maps(home=home)[0].notes == (note,)
    api.forget_map(office.url, home=home)
    assert api.site_maps(home=home) == []


def test_a_function_is_shared_only_with_what_it_was_written_for():
    codes = [
        "ROWS = 5\ndef look(page): return ROWS\ndef run(page): pass",
        "ROWS = 9\ndef count(page): return ROWS\ndef both(page): return count(page)\n"
        "def home(page): page.goto(URL)\ndef again(page): run(page)\nURL = ''\ndef run(page): pass",
    ]
    shared = Shared.of(Tasklet(id="a", sentence="A", url="", code=code) for code in codes)
    assert list(shared.definitions) == ["ROWS", "look", "home"]
    assert shared.needed_by("def run(page, home): look(page)") == [
        "ROWS = 5",
        "def look(page): return ROWS",
    ]


class Topics(Meaning):
    """Texts are alike if both are about debt."""

    def __init__(self):
        self.embedded = []

    def likeness(self, text, others):
        return [float("debt" in text and "may owe." in other) for other in others]

    def vectors(self, texts):
        self.embedded += texts
        return dict.fromkeys(texts, b"vector")


def test_a_tasklet_is_found_by_the_meaning_of_its_summary(
    run, imported, model, office, monkeypatch
):
    async def meaning_within(*_):
        return topics

    topics = Topics()
    monkeypatch.setattr(memory, "meaning_within", meaning_within)
    imported(IMPORTS + LIMIT, "Cap {customer}: {limit}", office.url)
    for number in range(15):
        imported("def run(page): pass", f"Allow a look at page {number} of the clinic", office.url)
    for task in (ALLOW, f"{ALLOW}0"):
        run(task, tier="library")
    assert ('Tasklet 1: "Cap {customer}' in model.prompts[0], len(topics.embedded)) == (True, 16)


@pytest.mark.slow
def test_the_map_is_described_once_and_shown_with_its_paths(agent, model, office, home, know):
    def describe(prompt):
        items = prompt.split("\n")
        return {
            "sentences": ["Caps a debt." if "Credit limit" in item else "Other." for item in items]
        }

    model.adviser = describe
    api.explore(office.url, home=home, rate=50, model="openai:scripted")
    _, found = as_json("map", "--home", home, "--model", "openai:scripted")
    assert ({state["description"] for state in found["states"]}, len(model.received)) == (
        {"Caps a debt.", "Other."},
        1,
    )
    agent("Cap a debt", GIVE_UP)
    first = model.prompts[-1].partition("The site's map:\n")[2]
    assert '/customers/{id} "Caps a debt."\n  way: click link "Customers"; open a record' in first


def test_a_summary_is_kept(imported, model, office, home):
    known = imported("def run(page): pass", "Go", office.url)
    model.adviser = lambda _: {"sentences": ["Opens the office."]}
    trodden("show", known, "--home", home, "--model", "openai:scripted")
    assert "Opens the office." in trodden("show", known, "--home", home).stdout
