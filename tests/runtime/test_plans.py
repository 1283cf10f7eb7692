"""A plan is carried out at most once, on its own site and with its own values."""

import asyncio
import json
import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.command import as_json
from support.command import trodden as command
from support.notes import ADD, CHECK, SAVE, serve_notes
from support.server import Server, html

import trodden
from trodden.runtime import proof

AGAIN = ADD.replace(CHECK, "") + (
    "def before(page, text):\n    return page.get_by_text(text).count()\n"
    "def check(page, text, before):\n    return page.get_by_text(text).count() == before + 1"
)


@pytest.fixture
def hold(imported, other, home):
    """Leaves a plan waiting for a tasklet that may rightly be done twice."""
    id = imported(AGAIN, "Note {text}", other.url)

    def held(text, **options):
        outcome = trodden.replay(id, {"text": text}, home=home, **options)
        assert outcome.status == "needs_approval"
        return outcome

    return held


def test_the_printed_command_writes_once_to_the_plans_own_site(hold, other, home, tmp_path):
    cookie = {"name": "session", "value": "kept", "domain": "127.0.0.1", "path": "/"}
    (state := tmp_path / "auth.json").write_text(json.dumps({"cookies": [cookie]}))
    with Server() as second:
        notes = serve_notes(second)
        held = hold("caffè → tea", url=second.url, storage_state=state)
        (listed,) = as_json("plans", "--home", home)[1]
        assert (listed["id"], listed["arguments"]) == (held.plan, {"text": "caffè → tea"})
        printed = shlex.split(held.message.partition("run: trodden ")[2])
        first = command(*printed, variables={"PYTHONIOENCODING": "ascii"})
        assert (first.returncode, "Done and confirmed" in first.stdout) == (0, True)
        status, refusal = as_json(*printed)
    assert (status, f"No plan {held.plan} waits" in refusal["message"]) == (2, True)
    assert (notes, second.writes[0].cookies, other.received) == (
        ["caffè → tea"],
        {"session": "kept"},
        [],
    )


def test_replay_takes_the_one_plan_that_waits_and_never_the_learned_values(hold, other, home):
    notes = serve_notes(other)
    milk, eggs = hold("milk"), hold("eggs")
    with pytest.raises(trodden.InputError, match=f"(?s)2 plans wait.*trodden approve {eggs.plan}"):
        trodden.replay(milk.tasklet, yes=True, home=home)
    assert trodden.replay(milk.tasklet, {"text": "eggs"}, yes=True, home=home).status == "done"
    assert trodden.replay(milk.tasklet, yes=True, home=home).status == "done"
    with pytest.raises(trodden.InputError, match=r"needs a value for text.*trodden plans"):
        trodden.replay(milk.tasklet, yes=True, home=home)
    assert notes == ["eggs", "milk"]


def test_of_two_approvals_at_once_one_is_refused(hold, other, home):
    notes, plan = serve_notes(other), hold("milk").plan
    with ThreadPoolExecutor(2) as threads:
        calls = [threads.submit(trodden.approve, plan, home=home) for _ in range(2)]
    kinds = sorted(type(call.exception() or call.result()).__name__ for call in calls)
    assert (kinds, notes) == (["InputError", "Outcome"], ["milk"])


def test_a_plan_that_is_discarded_or_made_another_way_is_gone(hold, other, home):
    notes = serve_notes(other)
    milk, eggs = hold("milk"), hold("eggs")
    trodden.discard(milk.plan, home=home)
    assert trodden.run("Note eggs", other.url, yes=True, home=home).status == "done"
    for held in (milk, eggs):
        with pytest.raises(trodden.InputError, match="No plan"):
            trodden.approve(held.plan, home=home)
    assert notes == ["eggs"]


def test_a_plan_outlasts_a_site_that_is_down(replay, other, home):
    notes = serve_notes(other)
    plan, page = replay(ADD, {"text": "milk"}, yes=False).plan, other.pages["/"]
    other.pages["/"] = lambda _: html("Later", 503)
    assert "still waits" in trodden.approve(plan, home=home).message
    other.pages["/"] = page
    assert (trodden.approve(plan, home=home).status, notes) == ("done", ["milk"])
    assert trodden.tasklets(home=home) == []


def test_only_a_person_has_a_write_sent_again(imported, other, home, monkeypatch):
    monkeypatch.setattr(proof, "PATIENCE_S", 0)
    serve_notes(other)
    other.pages["/notes"] = ""
    id = imported(ADD, "Note {text}", other.url)
    outcomes = [trodden.replay(id, {"text": "milk"}, yes=True, home=home) for _ in range(3)]
    assert [outcome.status for outcome in outcomes] == ["unsure", *["needs_approval"] * 2]
    assert (len(other.writes), "does not show the change" in outcomes[2].message) == (1, True)
    notes = serve_notes(other, SAVE)
    assert (trodden.approve(outcomes[2].plan, home=home).status, notes) == ("done", ["milk"])


def test_a_call_that_is_cancelled_after_its_write_is_settled_by_the_next(imported, other, home):
    notes, id = serve_notes(other), imported(AGAIN, "Note {text}", other.url)

    async def cancelled():
        call = asyncio.ensure_future(trodden.run_async("Note milk", other.url, yes=True, home=home))
        add = other.pages["/notes"]
        other.pages["/notes"] = lambda request: (
            call.get_loop().call_soon_threadsafe(call.cancel) and add(request)
        )
        await call

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(cancelled())
    outcome = trodden.replay(id, {"text": "milk"}, yes=True, home=home)
    assert (outcome.status, notes) == ("done", ["milk"])
