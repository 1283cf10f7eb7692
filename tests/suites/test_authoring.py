"""A scripted model, or an MCP client, makes the templates."""

import asyncio
import json
import os
import sys

import pytest
from mcp import Client, StdioServerParameters
from support.model import Model, tool
from support.suites import LIMIT, OPEN, TOTAL, sandbox

import trodden
from trodden.suites.files import load_suite

LIMITS = [{"customer": "Elm Bakery", "limit": "9000"}, {"customer": "Ivy Clinic", "limit": "700"}]
REGIONS = [{"region": "South"}, {"region": "West"}]
TOTAL_WORDINGS = ["What may {region} owe in all?", "Add up the credit limits in {region}"]
HALVE = f"""{OPEN}
def before(page, customer: str):
    open_customer(page, customer)
    return int(page.get_by_label("Credit limit").input_value())

def run(page, customer: str):
    limit = before(page, customer)
    if limit < 2000:
        skip("it is low enough")
    page.get_by_label("Credit limit").fill(str(limit // 2))
    with commit():
        page.get_by_role("button", name="Save").click()

def check(page, customer: str, before):
    open_customer(page, customer)
    return holds(page.get_by_label("Credit limit"), before // 2)
"""


@pytest.fixture
def author(office, home, tmp_path, monkeypatch):
    def authored(script, **order):
        with Model() as model:
            model.script = script
            monkeypatch.setenv("OPENAI_BASE_URL", model.url)
            monkeypatch.setenv("OPENAI_API_KEY", "none")
            options = sandbox(office, office.reset) | order
            trodden.synth(office.url, tmp_path, model="openai:scripted", home=home, **options)
        return load_suite(tmp_path), model

    return authored


@pytest.mark.slow
def test_a_model_solves_words_and_builds_on_a_goal(author, office, home, tmp_path):
    before = office.facts()
    suite, model = author(
        [
            tool("run_code", code="page.goto('/customers')"),
            tool("solve", code=LIMIT, examples=LIMITS, impossible=[{"customer": "Oak Law", "limit": "5"}]),
            tool("keep", wordings=["Let {customer} owe more", "Raise {customer}"], skill="change"),
            tool("keep", wordings=["Let {customer} owe {limit}", "Cap {customer} at {limit}"], skill="aggregate"),
            tool("keep", wordings=["Let {customer} owe {limit}", "Cap {customer} at {limit}"], skill="change"),
            tool("build_on", template=1),
            tool("solve", code=HALVE, examples=[{"customer": "Elm Bakery"}, {"customer": "Alder Cycles"}], impossible=[{"customer": "Oak Law"}]),
            tool("keep", wordings=["Halve the limit of {customer} if it is 2000 or more", "If {customer} may owe 2000 or more, halve that"], skill="condition"),
        ],
        count=6,
        per_class=3,
    )  # fmt: skip
    told = model.prompts[-1]
    assert "Credit limit: '1700' → '9000'" in told and "Credit limit: '9000' → '4500'" in told
    assert "Each wording must have just {customer}, {limit}" in told and "does not fit" in told
    assert "/invoices" in told.partition("Pages that no template visits")[2] and model.images
    assert [task.intent for task in suite.tasks[:3]] == [
        "Let Elm Bakery owe 9000",
        "Cap Ivy Clinic at 700",
        "Let Oak Law owe 5",
    ]
    halved, skipped = (suite.note(task) for task in suite.tasks[3:5])
    assert suite.tasks[2].is_impossible and suite.tasks[5].is_impossible
    assert halved.changes and not skipped.changes
    assert [call.values for call in halved.setup] == LIMITS[:1]
    assert trodden.grade(tmp_path, tmp_path / "runs").passed == len(suite.tasks) == 6
    assert office.facts() == before
    outcome = trodden.run(
        "Cap Kelp Marine at 4321", office.url, home=home, yes=True, tier="library"
    )
    assert (outcome.status, office.customer("Kelp Marine")["credit_limit"]) == ("done", "4321")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "told"),
    [
        (LIMIT.replace('holds(page.get_by_label("Credit limit"), limit)', 'not holds(page.get_by_label("Credit limit"), 1700)'), "also true with a wrong limit"),
        (LIMIT.replace("find(page, customer)", 'find(page, "Elm Bakery")').replace("(str(limit))", '("9000")'), "Ivy Clinic"),
    ],
    ids=["weak check", "fixed values"],
)  # fmt: skip
def test_a_bad_program_is_not_kept(author, code, told):
    suite, model = author(
        [
            tool("solve", code=code, examples=LIMITS),
            tool("keep", wordings=["A {customer} {limit}", "B {customer} {limit}"], skill="change"),
            tool("give_up", reason="No."),
        ],
        count=2,
    )
    assert told in model.prompts[-1] and "call solve first" in model.prompts[-1]
    assert not suite.tasks and sum(suite.discards.values()) == 1


@pytest.mark.slow
def test_an_assistant_makes_a_suite_over_mcp(office, home, tmp_path):
    arguments = ["-m", "trodden", "synth", "--mcp", "--url", office.url, "--home", str(home)]
    arguments += ["--out", str(tmp_path), "--count", "3", "--per-class", "3"]

    async def converse():
        server = StdioServerParameters(command=sys.executable, args=arguments, env={**os.environ})
        async with Client(server) as client:
            calls = [
                ("begin", {}),
                ("solve", {"code": LIMIT, "examples": LIMITS}),
                ("solve", {"code": TOTAL, "examples": REGIONS}),
                ("keep", {"wordings": TOTAL_WORDINGS, "skill": "aggregate"}),
                ("fill", {}),
            ]
            return [(await client.call_tool(*call)).content[0].text for call in calls]

    replies = asyncio.run(converse())
    assert "no task may change data" in replies[0] and "needs --sandbox" in replies[1]
    assert replies[-1].startswith("3 tasks (3 retrieve) from 1 template") and not office.writes
    tasks = json.loads((tmp_path / "tasks.json").read_text())
    for task in tasks:
        region = task["instantiation_dict"]["region"]
        limits = [
            row["credit_limit"] for row in office.customers.values() if row["region"] == region
        ]
        assert task["eval"][0]["expected"]["retrieved_data"] == [sum(map(int, limits))]
