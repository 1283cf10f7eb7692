"""Runs through the API, judged by what the site received."""

import asyncio
import threading

import pytest
from batch.office_rows import INVOICE, LIMIT, NEVER, USER, posted, stored
from service.serving import command, service
from support import programs
from support.files import everything_in

import trodden


def invoice(number, **more):
    return {"values": {"number": number, "amount": "5", "day": "2031-03-04"}} | more


def stall(office, method):
    """The first such request for the invoice form gets no reply."""
    reached = threading.Event()

    def page(request):
        if request.method != method or reached.is_set():
            return office._invoices(request, "new")
        reached.set()
        return NEVER.wait()

    office.pages["/invoices/new"] = page
    return reached


def test_an_approval_is_for_one_plan_and_outlives_a_restart(office, home):
    call = (
        f"/api/tasklets/{stored(LIMIT, office, home)}/runs",
        {"values": {"name": "Elm Bakery", "credit_limit": "$12"}},
    )
    with service(home, office.url) as api:
        run = api.rested(api.post(*call, Idempotency_Key="k"))
        assert (run["state"], run["plan"]["write"]["changes"]) == (
            "waiting",
            [{"field": "Credit limit", "old": "1700", "new": "12"}],
        )
        assert api.call("GET", f"/api/runs/{run['id']}/screenshots/{len(run['steps'])}")[
            1
        ].startswith(b"\x89PNG")
    office.customer("Elm Bakery")["credit_limit"] = "999"
    with service(home, office.url) as api:
        assert api.post(*call, Idempotency_Key="k")["id"] == run["id"]
        assert api.call("POST", call[0], {"values": {}}, Idempotency_Key="k")[0] == 409
        again = api.approve(run)
        assert (again["state"], again["plan"]["write"]["changes"][0]["old"], office.writes) == (
            "waiting",
            "999",
            [],
        )
        assert (
            api.call("POST", f"/api/runs/{run['id']}/approve", {"plan": run["plan"]["id"]})[0]
            == 409
        )
        assert api.approve(again)["status"] == "done"
        assert (
            api.call("POST", f"/api/runs/{run['id']}/approve", {"plan": again["plan"]["id"]})[0]
            == 409
        )
        assert posted(office, "credit_limit") == {"12": 1}
        events = api.events(run)
        assert [each["text"] for each in events if each["kind"] == "state"][-4:] == [
            "waiting",
            "queued",
            "running",
            "ended",
        ]
        assert api.events(run, Last_Event_ID=str(len(events) - 1)) == events[-1:]
        assert [(each["id"], each["status"]) for each in api.get("/api/runs")] == [
            (run["id"], "done")
        ]
        assert [each["write"]["state"] for each in api.get("/api/log")] == ["confirmed"]
        trodden.explore(office.url, home=home, pages=2)
        assert [each["origin"] for each in api.get("/api/maps")] == [office.url]
        assert [each["id"] for each in api.get("/api/tasklets")] == [LIMIT.id]
        assert b'trodden_runs_total{status="done"} 1.0' in api.get("/metrics")


@pytest.mark.slow
def test_a_full_queue_answers_429_and_a_cancelled_run_writes_nothing(office, home):
    path, reached = f"/api/tasklets/{stored(INVOICE, office, home)}/runs", stall(office, "GET")
    with service(home, office.url, workers=1, queue=2) as api:
        running, dropped, kept = (
            api.post(path, invoice(number, yes=True), Idempotency_Key=" ") for number in "ABC"
        )
        with api.open("POST", path, invoice("D", yes=True)) as full:
            assert (full.status, full.headers["retry-after"]) == (429, "5")
        assert reached.wait(60)
        assert [
            api.post(f"/api/runs/{run['id']}/cancel")["state"] for run in (dropped, running)
        ] == ["cancelled"] * 2
        assert api.rested(kept)["status"] == "done"
        assert api.call("POST", f"/api/runs/{kept['id']}/cancel")[0] == 409
    assert posted(office) == {"C": 1}


@pytest.mark.slow
def test_after_a_kill_queued_runs_go_on_and_a_write_is_not_repeated(office, home):
    path, reached = f"/api/tasklets/{stored(INVOICE, office, home)}/runs", stall(office, "POST")
    secret = {"values": {"username": "kim", "password": "Plum-Kite-77"}, "yes": True}
    with command(home, "--allow-origin", office.url, "--workers", "1") as (api, process):
        runs = [api.post(path, invoice(number, yes=True)) for number in "AB"]
        runs.append(api.post(f"/api/tasklets/{stored(USER, office, home)}/runs", secret))
        assert reached.wait(60)
        process.kill()
    with service(home, office.url) as api:
        cut_short, queued, with_secret = (api.rested(run) for run in runs)
        assert [run["status"] for run in (cut_short, queued, with_secret)] == [
            "unsure",
            "done",
            "failed",
        ]
        assert "submit it again" in with_secret["outcome"]["message"]
        assert posted(office) == {"A": 1, "B": 1}
        waiting = api.rested(
            api.post(
                "/api/runs",
                {"task": 'Add a user "kim" with the password "Plum-Kite-77"', "url": office.url},
            )
        )
        assert (api.approve(waiting)["status"], office.users["kim"]) == ("done", "Plum-Kite-77")
        assert "Plum-Kite" not in everything_in(home) + str([waiting, api.events(waiting)])


@pytest.mark.slow
def test_a_picked_candidate_waits_for_approval(other, home):
    forms = (
        f"<form method=post action=/write/{n}><label>Title <input name=title></label><button>Save</button></form>"
        for n in "ab"
    )
    other.pages["/"] = "<h1>Notes</h1>" + "".join(forms)
    with service(home, other.url) as api:
        run = api.rested(
            api.post(
                "/api/runs",
                {
                    "task": 'Set the title to "Spring", except on Mondays',
                    "url": other.url,
                    "yes": True,
                },
            )
        )
        assert (run["status"], run["can_pick"], bool(run["candidates"][0]["parts"])) == (
            "unsure",
            True,
            True,
        )
        picked = api.rested(api.post(f"/api/runs/{run['id']}/pick", {"candidate": 1}))
        assert (picked["state"], other.writes) == ("waiting", [])
        api.approve(picked)
    assert [each.form for each in other.writes] == [{"title": "Spring"}]


@pytest.mark.slow
def test_an_approved_run_that_is_stopped_before_its_write_asks_again(office, home):
    path = f"/api/tasklets/{stored(INVOICE, office, home)}/runs"
    with service(home, office.url) as api:
        run = api.rested(api.post(path, invoice("A")))
        reached = stall(office, "GET")
        api.post(f"/api/runs/{run['id']}/approve", {"plan": run["plan"]["id"]})
        assert reached.wait(60)
    with service(home, office.url) as api:
        again = api.rested(run)
        assert (again["state"], office.writes) == ("waiting", [])
        assert api.approve(again)["status"] == "done"
    assert posted(office) == {"A": 1}


@pytest.mark.slow
def test_two_runs_that_give_neighbours_one_value_are_both_done(imported, office, home):
    both_saving = asyncio.Barrier(2)

    async def save_together(request):
        if request.method == "POST":
            await both_saving.wait()
        return office._edit(request, int(request.path.rpartition("/")[2]))

    office.pages |= dict.fromkeys(("/customers/1", "/customers/2"), save_together)
    by_link = programs.LIMIT.replace(
        "find(page, customer)", 'page.get_by_role("link", name=customer)'
    )
    path = f"/api/tasklets/{imported(by_link, programs.TEMPLATE, office.url)}/runs"
    with service(home, office.url) as api:
        runs = [
            api.post(path, {"values": {"customer": name, "limit": "77"}, "yes": True})
            for name in ("Alder Cycles", "Aspen Foods")
        ]
        assert [api.rested(run)["status"] for run in runs] == ["done", "done"]
    assert posted(office, "credit_limit") == {"77": 2}
