"""The agent tier, with a scripted model: this tests the logic around a model, and no model's skill."""

import pytest
from support.files import everything_in
from support.model import COMMIT, FINISH, GIVE_UP, act, intent, reviewing, tool
from support.programs import LIMIT, OPEN_CUSTOMER, OWE, TEMPLATE
from support.tasks import CREATE, SECRET

import trodden

TO_CEDAR = (act("click", "Customers"), act("click", "Cedar Tools"))
SAVE = (act("type", "Credit limit", "7500"), act("click", "Save"), FINISH)
PROGRAM = tool("finish", template=TEMPLATE, code=LIMIT)
RING = "How do I ring Cedar Tools?"


def test_it_comes_straight_after_the_library_and_is_paid_for_once(agent, run, model, office):
    told = []
    look = tool("run_code", code='page.goto("/customers/5")')
    first = agent(OWE, look, PROGRAM, tier=None, progress=told.append)
    assert (first.status, first.tier, first.model_calls, first.model_tokens) == (
        "done",
        "agent",
        4,
        400,
    )
    assert (office.customer("Cedar Tools")["credit_limit"], len(office.writes)) == ("7500", 1)
    assert "/invoices" not in [request.path for request in office.received]
    assert any(line.startswith("Model, call 2: run_code page.goto") for line in told)
    again = run("Nettle Farm may owe us up to $20")
    assert (again.status, again.tier, again.model_calls, len(model.prompts)) == (
        "done",
        "library",
        0,
        4,
    )
    assert office.customer("Nettle Farm")["credit_limit"] == "20"


@pytest.mark.slow
def test_a_new_record_by_acts_alone(agent, office):
    fills = [
        act("type", "Number", "B-7"),
        act("select", "Customer", "Elm Bakery"),
        act("type", "Amount", "1250.50"),
        act("type", "Due", "2031-03-03"),
    ]
    way = [act("click", "Invoices"), act("click", "New invoice"), *fills, act("click", "Create")]
    assert agent(CREATE, *way, COMMIT, FINISH, values=["1250.5", "2031-03-03"]).status == "done"
    assert office.invoices[1:] == [
        {"number": "B-7", "customer": "7", "amount": "1250.50", "due": "2031-03-03"}
    ]


@pytest.mark.slow
@pytest.mark.parametrize("yes", [True, False])
def test_a_write_that_yes_does_not_cover_waits(agent, model, office, home, yes):
    model.reviewer = reviewing(lambda _: False)
    held = agent(OWE, PROGRAM, yes=yes)
    assert (held.status, held.writes[0].changes[0].old, office.writes) == (
        "needs_approval",
        "1500",
        [],
    )
    assert (len(model.reviews), "its review says" in held.message) == (yes, yes)
    assert trodden.approve(held.plan, home=home).status == "done"
    assert office.customer("Cedar Tools")["credit_limit"] == "7500"


def test_an_answer_is_read_from_the_page(agent, run):
    answer = tool("finish", answer=["555-0105"])
    assert agent(RING, act("click", "Customers"), answer, kind="question").answer == ("555-0105",)
    assert run("How do I ring Kelp Marine?").answer == ("555-0113",)


@pytest.mark.parametrize(
    ("task", "script"),
    [
        (OWE, [FINISH]),
        (OWE, [*TO_CEDAR, SAVE[0], FINISH]),
        (OWE, [tool("finish", code="def run(page):\n    return page.title()")]),
        (RING, [act("click", "Customers"), tool("finish", answer=["555-9999"])]),
        (RING, [act("click", "Customers"), FINISH]),
        (RING, [tool("finish", code="def run(page):\n    return '555-0105'")]),
    ],
)
def test_finish_is_only_a_claim(agent, office, home, task, script):
    outcome = agent(task, *script, kind="change" if task == OWE else "question")
    assert (outcome.status, outcome.answer, office.writes) == ("failed", None, [])
    assert ("loop" in outcome.message, trodden.tasklets(home=home)) == (True, [])


@pytest.mark.slow
def test_a_write_that_the_site_rejects_is_not_done(agent, office):
    outcome = agent("Cedar Tools may owe us up to $90,000", PROGRAM, GIVE_UP, values=["90000"])
    assert (outcome.status, outcome.writes[0].state, len(office.writes)) == (
        "failed",
        "rejected",
        1,
    )
    assert "rejected" in outcome.message


@pytest.mark.slow
def test_a_write_that_is_not_proved_is_not_sent_again(agent, office):
    office.customer("Cedar Tools")["credit_limit"] = "1"
    again = (
        OPEN_CUSTOMER
        + """
open_customer(page, "Cedar Tools")
page.get_by_label("Credit limit").fill("0")
page.get_by_label("Credit limit").fill("7500")
with commit():
    page.get_by_role("button", name="Save").click()
"""
    )
    blind = tool(
        "finish", template=TEMPLATE, code=LIMIT.replace("return holds", "return False and holds")
    )

    def undone(_):
        office.customer("Cedar Tools")["credit_limit"] = "1"
        return "run_code", {"code": again, "fresh": True}

    outcome = agent(OWE, blind, undone, GIVE_UP)
    assert (outcome.status, len(office.writes)) == ("unsure", 1)


def test_a_bad_step_is_fed_back(agent, model):
    bad = [act("click", 99), act("type", "Customers", "x"), tool("run_code", code="page.nothing")]
    agent(OWE, *bad, *TO_CEDAR, act("click", "Delete"), GIVE_UP)
    for words in ("no element 99", "cannot type a link", "Line 1", "HELD POST /customers/*/delete"):
        assert words in model.prompts[-1]


def test_it_can_look_and_click_a_point(agent, model, office):
    office.pages["/"] = (
        """<body style=margin:0><canvas width=200 height=100 onclick="if (event.x > 100) location = '/invoices'"></canvas>"""
    )
    agent(
        "Open the right half",
        tool("observe", screenshot=True),
        act("click", value="150,50"),
        GIVE_UP,
    )
    assert (
        model.images[0].startswith("data:image/png")
        and "page.mouse.click(150, 50)" in model.prompts[-1]
    )
    assert "/invoices" in [request.path for request in office.received]


USER = """
def run(page, name: str, password: Secret):
    page.goto("/users")
    page.get_by_role("link", name="New user").click()
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(password)
    PEEK
    with commit():
        page.get_by_role("button", name="Create").click()

def check(page, name: str):
    page.goto("/users")
    return exists(page, name)
"""


@pytest.mark.parametrize("by_code", [True, False])
def test_neither_the_model_nor_its_code_has_a_secret(agent, model, office, home, by_code):
    template = SECRET.replace("kim", "{name}").replace("Plum-Kite-77", "{password}")
    peek = 'raise ValueError(" ".join(password + page.get_by_label("Password").input_value()))'
    programs = [
        tool("finish", template=template, code=USER.replace("PEEK", line)) for line in (peek, "")
    ]
    way = [act("click", "Users"), act("click", "New user"), act("type", "Username", "kim")]
    acts = [*way, act("type", "Password", "<secret-1>"), act("click", "Create"), FINISH]
    outcome = agent(SECRET, *(programs if by_code else acts))
    assert (outcome.status, office.users["kim"]) == ("done", "Plum-Kite-77")
    seen = "".join(request.body for request in model.received)
    assert "Plum-Kite" not in seen + everything_in(home) + outcome.model_dump_json()
    assert ("P l u m" in seen, "< s e c r e t" in seen) == (False, by_code)


@pytest.mark.parametrize("broken", ["run", "check"])
def test_it_repairs_a_tasklet_from_the_line_that_failed(
    agent, run, imported, model, office, home, broken
):
    old = {
        "run": LIMIT.replace('"Credit limit").fill', '"Ceiling").fill'),
        "check": LIMIT.replace(
            'holds(page.get_by_label("Credit limit")', 'holds(field(page, "Ceiling")'
        ),
    }
    known = imported("from decimal import Decimal\n" + old[broken], TEMPLATE, office.url)
    model.script = [tool("finish", code=LIMIT)]
    model.intent = intent(values=["7500"])
    outcome = trodden.replay(
        known, {"customer": "Cedar Tools", "limit": "7500"}, yes=True, home=home
    )
    assert (outcome.status, outcome.tier, outcome.tasklet, len(office.writes)) == (
        "done",
        "agent",
        known,
        1,
    )
    assert "Its failure" in model.prompts[1] and "Line " in model.prompts[1]
    assert ('textbox "Credit limit"' in model.prompts[1].partition("Page: ")[2]) == (
        broken == "run"
    )
    again = run("Ivy Clinic may owe us up to $5")
    assert (again.status, again.model_calls, trodden.load_tasklet(known, home=home).revision) == (
        "done",
        0,
        2,
    )


def test_a_tasklet_can_ask_the_model(replay, other, model):
    other.pages["/"] = "<p>We close at noon on Fridays."
    model.adviser = lambda prompt: {"answer": "noon" if "Fridays" in prompt else ""}
    code = 'def run(page):\n    return ask(page.locator("p").inner_text(), "When do they close?")'
    assert replay(code).answer == ("noon",)
