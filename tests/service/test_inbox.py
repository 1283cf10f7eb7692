"""What waits for approval, in the service and beside it."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from batch.office_rows import USER, posted, stored
from service.serving import service
from support.files import everything_in

import trodden
from trodden.core.outcome import Plan
from trodden.core.writes import Write
from trodden.store.database import Store
from trodden.store.plans import Plans, WaitingPlan

ELM = {"customer": "Elm Bakery", "limit": "12"}


def test_a_plan_from_the_command_line_is_carried_out_once(limit, office, other, home):
    held = trodden.replay(limit, ELM, home=home)
    foreign = Plan(steps=(), write=Write(method="POST", url=other.url), url=other.url)
    Plans(Store(home)).hold(WaitingPlan(plan=foreign, task="Elsewhere"))
    with service(home, office.url) as api:
        inbox = api.get("/api/inbox")
        assert (inbox["count"], inbox["items"][0]["plan"]) == (1, held.plan)
        for method, ending in (("GET", ""), ("POST", "/approve"), ("DELETE", "")):
            assert api.call(method, f"/api/plans/{foreign.id}{ending}", {})[0] == 404
        program = api.get(f"/api/plans/{held.plan}")["program"]
        assert program[0]["text"].startswith("def open_customer")
        assert [line["text"].strip()[:11] for line in program if line["commits"]] == [
            "with commit",
            "page.get_by",
        ]
        assert "def check" not in str(program)
        path = f"/api/plans/{held.plan}/approve"
        assert api.refusal(path, {"secrets": {"limit": "99"}})[0] == 409
        run = api.post(path, {})
        assert api.call("POST", path, {})[0] == 404
        assert api.rested(run)["status"] == "done"
        assert api.get("/api/inbox")["count"] == 0
    assert (posted(office, "credit_limit"), other.received) == ({"12": 1}, [])


@pytest.mark.slow
def test_a_run_stops_waiting_when_its_plan_is_taken_elsewhere(limit, office, home):
    with service(home, office.url) as api:
        run = api.rested(api.post(f"/api/tasklets/{limit}/runs", {"values": ELM}))
        assert [item["run"] for item in api.get("/api/inbox")["items"]] == [run["id"]]
        trodden.discard(run["plan"]["id"], home=home)
        assert (api.get("/api/inbox")["count"], api.get("/api/counts")) == (0, {"failed": 1})
        assert (
            api.call("POST", f"/api/runs/{run['id']}/approve", {"plan": run["plan"]["id"]})[0]
            == 409
        )
    assert office.writes == []


@pytest.mark.slow
def test_a_plan_from_elsewhere_is_given_its_secret_again(office, home):
    values = {"username": "kim", "password": "Plum-Kite-77"}
    held = trodden.replay(stored(USER, office, home), values, home=home)
    with service(home, office.url) as api:
        path = f"/api/plans/{held.plan}"
        assert api.get(path)["secrets"] == ["password"]
        assert "password needs a value" in api.refusal(f"{path}/approve", {})[1]
        run = api.post(f"{path}/approve", {"secrets": {"password": "Plum-Kite-77"}})
        assert api.rested(run)["status"] == "done"
    assert (office.users["kim"], "Plum-Kite" in everything_in(home)) == ("Plum-Kite-77", False)


@pytest.mark.slow
def test_a_plan_waits_on_while_its_site_is_down(limit, office, home):
    with service(home, office.url) as api:
        run = api.rested(api.post(f"/api/tasklets/{limit}/runs", {"values": ELM}))
        office.needs_cookie = True
        again = api.approve(run)
        assert (again["state"], again["status"], again["plan"]) == (
            "waiting",
            "failed",
            run["plan"],
        )
        office.needs_cookie = False
        assert api.approve(again)["status"] == "done"
    assert posted(office, "credit_limit") == {"12": 1}


def test_a_run_that_the_release_stored_is_listed_and_approved(office, home):
    home.mkdir()
    script = (Path(__file__).parent.parent / "stored" / "store-3.sql").read_text("utf-8")
    with closing(sqlite3.connect(home / "trodden.db")) as db:
        db.executescript(script.replace("http://127.0.0.1:42327", office.url))
    with service(home, office.url) as api:
        (listed,) = api.get("/api/runs?state=waiting&search=b-7&tasklet=invoice")
        assert [item["run"] for item in api.get("/api/inbox")["items"]] == [listed["id"]]
        assert api.get(f"/api/runs/{listed['id']}/program")
        run = api.approve(api.get(f"/api/runs/{listed['id']}"))
        # The sample's plan lacks two of the form's changes, so it is shown anew.
        assert (run["state"], office.writes) == ("waiting", [])
        assert api.approve(run)["status"] == "done"
    assert posted(office) == {"B-7": 1}
