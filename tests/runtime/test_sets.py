"""Changes over a set, conditions and workflows, judged by what the server received."""

import asyncio
import subprocess
import threading

import pytest
from support.command import COMMAND
from support.notes import ADD, paths, serve_notes
from support.programs import LIMIT, OPEN_CUSTOMER, PHONE, TEMPLATE

import trodden
from trodden.core.outcome import Plan
from trodden.core.writes import Change, Write
from trodden.runtime.resuming import Rehearsed, resumption
from trodden.store.unsettled import SentCommit, Unsettled

RAISE_ALL = """
def rows_in(page, region):
    page.goto("/customers?region=" + region)
    return table(page)

def before(page, region):
    return [int(row["Credit limit"]) for row in rows_in(page, region)]

def run(page, region):
    for name in column(rows_in(page, region), "Name"):
        page.goto("/customers?region=" + region)
        find(page, name).click()
        box = page.get_by_label("Credit limit")
        box.fill(str(int(box.input_value()) + 1))
        with commit():
            page.get_by_role("button", name="Save").click()

def check(page, region, before):
    return [int(row["Credit limit"]) - 1 for row in rows_in(page, region)] == before
"""
IF_IN = """
def run(page, customer, region):
    open_customer(page, customer)
    if not holds(page.get_by_label("Region"), region):
        skip(f"{customer} is not in the {region}")
    page.get_by_label("Deposit").fill("0")
    with commit():
        page.get_by_role("button", name="Save").click()

def check(page, customer):
    open_customer(page, customer)
    return holds(page.get_by_label("Deposit"), 0)
"""
NORTH = [f"/customers/{number}" for number in (3, 6, 9, 12, 15)]


def test_a_set_takes_one_approval_and_resumes_after_a_kill(imported, office, home):
    id = imported(RAISE_ALL, "Raise every limit in the {region}", office.url)
    held = trodden.replay(id, {"region": "North"}, home=home)
    assert [write.record for write in held.writes][::4] == ["Birch Legal", "Maple Dairy"]
    assert (held.status, len(held.writes), office.writes) == ("needs_approval", 5, [])

    answer, third = office.answer, threading.Event()

    def never_reply_to_the_third(request):
        reply = answer(request)
        if request.path == NORTH[2] and request.method == "POST":
            third.set()
            return asyncio.Event().wait()
        return reply

    office.answer = never_reply_to_the_third
    with subprocess.Popen([*COMMAND, "approve", held.plan, "--home", home]) as process:
        assert third.wait(90)
        process.kill()
    office.answer = answer

    resumed = trodden.approve(held.plan, home=home)
    assert (resumed.status, paths(office)) == ("done", NORTH)
    assert [write.state for write in resumed.writes] == ["confirmed"] * 5
    with pytest.raises(trodden.InputError, match="No plan"):
        trodden.approve(held.plan, home=home)


def edit(record, old="1"):
    change = Change(field="Limit", old=old, new=str(int(old) + 1))
    return Write(method="POST", url="/save", record=record, changes=(change,))


@pytest.mark.parametrize(
    ("reply", "now", "made", "doubt"),
    [
        ("accepted", [edit("B"), edit("C")], set(), ""),  # A has left the list
        ("accepted", [edit("A"), edit("B")], {0}, ""),
        ("none", [edit("A", old="2"), edit("B")], {0}, ""),
        ("none", [edit("B"), edit("A · raised", old="2")], {1}, ""),
        ("none", [edit("A"), edit("B")], set(), "would be sent again"),
        ("accepted", [edit("A"), edit("B"), edit("D")], {0}, "its list did not have"),
    ],
)
def test_what_an_earlier_run_has_made_is_told_from_the_rest(reply, now, made, doubt):
    plan = Plan(steps=(), write=edit("A"), further=(edit("B"), edit("C")))
    sent = SentCommit(write=edit("A"), subjects=("POST /save",), count=1, reply=reply)
    earlier = Unsettled(before="None", writes={1: sent.write}, commits=(sent,), plan=plan)
    found = resumption(
        earlier, [Rehearsed(write, frozenset(sent.subjects), False) for write in now]
    )
    assert found.made == made
    assert [doubt in text for text in found.doubts] == [True] * bool(doubt)


def test_a_false_condition_changes_nothing_and_says_so(replay, office):
    body, values = OPEN_CUSTOMER + IF_IN, {"customer": "Elm Bakery", "region": "West"}
    outcome = replay(body, values, url=office.url)
    assert (outcome.status, office.writes) == ("done", [])
    assert outcome.message == "Nothing was changed: Elm Bakery is not in the West."
    assert replay(body, values | {"region": "South"}, url=office.url).status == "done"
    assert office.customer("Elm Bakery")["deposit"] == "0"


def test_a_skip_must_rest_on_the_page(replay, other):
    other.pages["/"] = "<p>Open"
    assert replay("def run(page):\n    skip('it is closed')").status == "failed"


@pytest.mark.slow
def test_a_loop_that_waits_for_its_own_effect_is_not_rehearsed_for_ever(replay, other):
    notes = serve_notes(other, "post('/notes', 'x').then(() => location.reload())")
    body = """
        def run(page):
            while page.get_by_role("listitem").count() < 2:
                with commit():
                    page.get_by_role("button").click()

        def check(page):
            return page.get_by_role("listitem").count() == 2
    """
    assert (replay(body).status, notes) == ("done", ["x", "x"])


def test_a_workflow_carries_a_value_to_another_site(imported, office, other, home, tmp_path):
    notes = serve_notes(other)
    phone = imported(OPEN_CUSTOMER + PHONE, "What is the phone of {customer}?", office.url)
    note = imported(ADD, "Note {text}", other.url)
    body = f"""
        def run(page, customer):
            call(page, "{note}", text=call(page, "{phone}", customer=customer))

        def check(page, customer):
            return call_check(page, "{note}", text=call(page, "{phone}", customer=customer))
    """
    id = imported(body, "Note the phone of {customer}", office.url)
    refused = trodden.replay(id, {"customer": "Elm Bakery"}, yes=True, home=home)
    assert (refused.status, "--allow-origin" in refused.message) == ("failed", True)
    assert other.received == []
    (rows := tmp_path / "rows.csv").write_text("customer\nElm Bakery\n")
    batch = trodden.run_batch(id, rows, yes=True, home=home, allow_origins=[other.url])
    assert (batch.status, notes) == ("done", ["555-0107"])


@pytest.mark.slow
def test_one_tasklets_rows_feed_a_batch(imported, replay, office, home, tmp_path):
    body = """
        def run(page):
            page.goto("/customers?q=Birch")
            return [{"Customer": row["Name"], "Limit": 7} for row in table(page)]
    """
    replay(body, url=office.url, output=(rows := tmp_path / "rows.xlsx"))
    outcome = trodden.run_batch(imported(LIMIT, TEMPLATE, office.url), rows, yes=True, home=home)
    assert (outcome.status, paths(office)) == ("done", ["/customers/3", "/customers/4"])
