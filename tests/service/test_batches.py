"""Batches and undo through the API, judged by what the site received."""

import gc
import threading

import pytest
from batch.office_rows import INVOICE, NEVER, USER, posted, stored
from service.serving import command, service, sheet
from support.files import everything_in

import trodden
from trodden.service.guards import MAX_UPLOAD

LIMITS = "Client;Limit\nElm Bakery;12\nIvy Clinic;34\n"
UPLOAD = """
def run(page, name):
    page.get_by_label("File").set_input_files(name)
"""


def test_a_sheet_names_no_file_or_unnamed_site(limit, imported, office, other, home, tmp_path):
    (private := tmp_path / "private.csv").write_text("customer,limit\nElm Bakery,1\n")
    path = f"/api/tasklets/{limit}/batches"
    with service(home, office.url) as api:
        assert api.refusal(path, sheet("", str(private))) == (409, "private.csv has no rows.")
        elsewhere = f"customer,limit,site\nElm Bakery,1,{office.url}\nIvy Clinic,2,{other.url}\n"
        assert api.refusal(path, sheet(elsewhere, url_column="site", yes=True))[0] == 403
        assert api.refusal(path, sheet(LIMITS, url=other.url))[0] == 403
        assert api.refusal(path, sheet(LIMITS, output=str(private)))[0] == 422
        assert "not base64" in api.refusal(path, {"name": "rows.csv", "content": "é"})[1]
        assert "Choose a column for customer" in api.refusal(path, sheet(LIMITS))[1]
        assert "choose the decimal mark" in api.refusal(path, sheet("customer;limit\nA;1,250"))[1]
        assert "the limit for a batch" in api.refusal(path, sheet(" " * 20_000_001))[1]
        assert api.call("POST", path, Content_Length=str(MAX_UPLOAD + 1))[0] == 413
        assert api.get("/api/runs") == []

        office.pages["/form"] = f"<img src={other.url}/x><label>File <input type=file></label>"
        uploading = imported(UPLOAD, "Attach {name}", f"{office.url}/form")
        run = api.post(f"/api/tasklets/{uploading}/batches", sheet(f"name\n{private}", yes=True))
        assert api.rested(run)["status"] == "failed"
        assert "uploads no local file" in api.get(f"/api/runs/{run['id']}/rows")[0]["message"]
    assert (other.received, office.writes) == ([], [])


@pytest.mark.slow
def test_a_batch_outlives_a_restart_and_is_undone(limit, office, home):
    before = office.facts()
    columns = {"customer": "Client", "limit": "Limit"}
    with service(home, office.url) as api:
        found = api.post(f"/api/tasklets/{limit}/columns", sheet(f"Limits\n{LIMITS}"))
        assert (found["header"], found["columns"]) == (["Client", "Limit"], {"limit": "Limit"})
        run = api.rested(api.post(f"/api/tasklets/{limit}/batches", sheet(LIMITS, columns=columns)))
        assert (run["batch"]["left"], run["plan"]["write"]["record"]) == (2, "Elm Bakery")
        assert (api.get("/api/inbox")["items"][0]["size"], office.writes) == (2, [])
    with service(home, office.url) as api:
        assert api.approve(run)["batch"]["counts"] == {"done": 2}
        assert [entry["run"] for entry in api.get("/api/log")] == [run["id"]] * 2
        again = api.post(f"/api/tasklets/{limit}/batches", sheet(LIMITS, columns=columns, yes=True))
        assert api.rested(again)["status"] == "done"
        assert posted(office, "credit_limit") == {"12": 1, "34": 1}
        undo = api.rested(api.post("/api/log/1/undo", {"whole_batch": True}))
        assert (undo["state"], len(undo["plan"]["further"]), len(office.writes)) == (
            "waiting",
            1,
            2,
        )
        assert api.approve(undo)["status"] == "done"
        assert api.refusal(f"/api/runs/{run['id']}/undo")[0] == 409
    assert office.facts() == before


def test_an_undo_reaches_no_unnamed_site(limit, office, other, home):
    trodden.replay(limit, {"customer": "Elm Bakery", "limit": "12"}, yes=True, home=home)
    office.received.clear()
    with service(home, other.url) as api:
        assert [(entry["id"], entry["run"]) for entry in api.get("/api/log?search=elm")] == [
            (1, None)
        ]
        assert [api.refusal(f"/api/log/{entry}/undo", {})[0] for entry in (1, 2)] == [403, 404]
    assert office.received == []


def test_a_sheets_passwords_are_sent_and_not_kept(office, other, home):
    text = "username,password,Old password\nkim,Plum-Kite-77,Rust-Bell-11\n"
    with service(home, office.url, webhook=other.url) as api:
        path = f"/api/tasklets/{stored(USER, office, home)}/batches"
        run = api.approve(api.rested(api.post(path, sheet(text))))
        shown = [run, api.events(run), api.get("/api/log")]
        shown += [api.get(f"/api/runs/{run['id']}/{part}") for part in ("rows", "table")]
    assert (run["status"], office.users["kim"]) == ("done", "Plum-Kite-77")
    everything = everything_in(home) + str([shown, other.received])
    assert [word for word in ("Plum-Kite", "Rust-Bell") if word in everything] == []


@pytest.mark.slow
def test_after_a_kill_a_batch_goes_on_and_a_person_decides_its_unknown_row(office, home):
    reached = threading.Event()

    def swallow_the_second(request):
        if request.form.get("number") != "B" or reached.is_set():
            return office._invoices(request, "new")
        reached.set()
        return NEVER.wait()

    office.pages["/invoices/new"] = swallow_the_second
    rows = sheet("number\nA\nB\nC\n", values={"amount": "5", "day": "2031-03-04"}, yes=True)
    with command(home, "--allow-origin", office.url, "--workers", "1") as (api, process):
        run = api.post(f"/api/tasklets/{stored(INVOICE, office, home)}/batches", rows)
        assert reached.wait(90)
        process.kill()
    with service(home, office.url) as api:
        ended = api.rested(run)
        assert (ended["status"], ended["batch"]["counts"]) == ("unsure", {"done": 2, "unknown": 1})
        assert posted(office) == {"A": 1, "B": 1, "C": 1}
        (unknown,) = api.get(f"/api/runs/{run['id']}/rows?status=unknown")
        resumed = api.rested(api.post(f"/api/runs/{run['id']}/resume", {"retry": [unknown["row"]]}))
        assert (resumed["state"], resumed["batch"]["left"]) == ("waiting", 1)
        assert api.approve(resumed)["status"] == "done"
    assert sorted(invoice["number"] for invoice in office.invoices) == ["A", "A-100", "B", "C"]


@pytest.mark.slow
def test_a_cancelled_batch_goes_on_with_the_rest(limit, office, home, caplog):
    reached = threading.Event()

    def hang(_):
        reached.set()
        return NEVER.wait()

    office.pages["/customers/11"] = hang
    rows = sheet(LIMITS, columns={"customer": "Client"}, yes=True)
    with service(home, office.url) as api:
        path = f"/api/runs/{api.post(f'/api/tasklets/{limit}/batches', rows)['id']}"
        assert reached.wait(90)
        run = api.post(f"{path}/cancel")
        assert (run["state"], run["batch"]["counts"]) == ("cancelled", {"done": 1, "pending": 1})
        office.pages.clear()
        assert api.approve(api.rested(api.post(f"{path}/resume", {})))["status"] == "done"
    gc.collect()  # an exception that nobody took is logged only then
    assert (posted(office, "credit_limit"), caplog.text) == ({"12": 1, "34": 1}, "")
