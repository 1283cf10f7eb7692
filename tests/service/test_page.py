"""The web page in a real browser: by keyboard alone, on a phone, with each screen audited."""

import asyncio
import re
import threading

import pytest
from aiohttp import web
from batch.office_rows import NEVER, USER, posted, stored
from playwright.sync_api import expect
from service.browsing import MARKUP, Operator
from service.serving import service, sheet
from support import programs
from support.model import Model, intent, tool

import trodden
from trodden.demo.nursery import serving
from trodden.service.queue import new_run
from trodden.store.database import Store
from trodden.store.jobs import Job, Jobs

ELM = {"customer": "Elm Bakery", "limit": "12"}
ROWS = """
def run(page):
    page.get_by_role("link", name="Customers").click()
    return table(page)
"""
DOWNLOAD = """
def run(page):
    download(page.get_by_role("link", name="Report"))
"""
EVERY_TYPE = """
from datetime import datetime
from typing import Literal

def run(page, count: int, price: Decimal, day: date, moment: datetime, urgent: bool,
        tags: list[str], size: Literal["small", "large"], key: Secret, note: str = ""):
    return [page.title(), count, price, day, moment, urgent, "|".join(tags), size]
"""
RAISE_ALL = """
NAMES = ["Elm Bakery", "Ivy Clinic"]

def run(page, limit: Decimal):
    for name in NAMES:
        page.goto(URL)
        open_customer(page, name)
        page.get_by_label("Credit limit").fill(str(limit))
        with commit():
            page.get_by_role("button", name="Save").click()

def check(page, limit: Decimal):
    for name in NAMES:
        page.goto(URL)
        open_customer(page, name)
        if not holds(page.get_by_label("Credit limit"), limit):
            return False
    return True
"""


@pytest.fixture
def model(monkeypatch):
    with Model() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "scripted")
        yield server


def test_a_plan_is_found_in_the_inbox_and_cancelled(operator, limit, office, home):
    office.customer("Elm Bakery")["credit_limit"] = MARKUP
    with service(home, office.url) as api:
        api.post(f"/api/tasklets/{limit}/runs", {"values": ELM})
        operator.open(api)
        operator.press("Inbox 1", "link")
        operator.press("Elm Bakery may owe", "link")
        expect(operator.page.get_by_role("deletion")).to_have_text(MARKUP)
        operator.press("Cancel")
        operator.shows_heading("Nothing was changed")
        expect(operator.page.get_by_role("insertion")).to_have_text("12")
        expect(operator.page.get_by_role("figure")).to_be_hidden()
    assert (office.writes, trodden.plans(home=home)) == ([], [])


@pytest.mark.slow
def test_a_models_change_on_a_signed_in_site_is_approved_logged_and_undone(
    operator, model, state, office, home
):
    model.intent = intent("change", ["7500"])
    model.script = [tool("finish", template=programs.TEMPLATE, code=programs.LIMIT)]
    page, cedar = operator.page, office.customer("Cedar Tools")
    with service(home, office.url, state=state, model="openai:scripted") as api:
        operator.open(api)
        operator.audit("new task")
        operator.type("Task", "   \n")
        operator.shows("Type a task")
        operator.type("Task", f"{programs.OWE}\n")
        operator.shows_heading("This change waits for you")
        expect(page.get_by_role("row", name="Credit limit 1500 7500")).to_be_visible()
        expect(page.get_by_label("The program")).to_contain_text("with commit():")
        screenshot = page.get_by_role("img", name="The page after step")
        expect(screenshot).to_have_js_property("naturalWidth", 1366)
        operator.audit("plan")
        operator.go("Library")
        operator.shows("draft")

        cedar["credit_limit"] = "999"
        operator.go("Inbox")
        operator.audit("inbox")
        operator.press("Cedar Tools", "link")
        operator.press("Approve")
        operator.shows("The record has changed since the plan was shown")
        operator.audit("changed record")
        assert office.writes == []
        operator.press("Approve")
        operator.shows_heading("The change is made")
        operator.shows("it shows the change")
        operator.audit("done")
        assert (cedar["credit_limit"], len(office.writes)) == ("7500", 1)

        operator.go("Log")
        operator.type("Search the log", "nobody")
        operator.shows("Nothing matches")
        operator.type("Search the log", "cedar")
        operator.shows("Entry 1")
        operator.audit("log")
        operator.press("Cedar Tools may owe", "link")
        operator.shows_heading("The change is made")
        page.go_back()
        expect(page.get_by_label("Search the log")).to_have_value("cedar")
        operator.press("Undo")
        expect(page.get_by_role("row", name="Credit limit 7500 999")).to_be_visible()
        operator.audit("undo")
        operator.press("Approve")
        operator.shows_heading("The change is made")
        operator.go("Log")
        operator.shows("undone")
    assert (cedar["credit_limit"], len(office.writes)) == ("999", 2)


@pytest.mark.slow
def test_a_failed_run_is_edited_and_a_late_cancel_is_answered(operator, limit, office, home):
    reached, released = threading.Event(), threading.Event()

    async def slow_save(request):
        if request.method == "POST":
            reached.set()
            await asyncio.to_thread(released.wait, 60)
        return office._edit(request, 7)

    office.pages["/customers/7"] = slow_save
    with service(home, office.url) as api:
        run = api.post(f"/api/tasklets/{limit}/runs", {"values": ELM | {"customer": "Nobody"}})
        operator.open(api, f"runs/{run['id']}")
        operator.shows_heading("This run changed nothing")
        expect(operator.page.get_by_label("limit")).to_have_value("12")
        operator.audit("failed")
        operator.type("customer", "Elm Bakery\n")
        operator.press("Approve")
        assert reached.wait(90)
        expect(operator.page.get_by_label("Progress")).to_contain_text("Committing: Elm Bakery")
        operator.press("Cancel")
        operator.shows("Too late to cancel")
        operator.audit("running")
        released.set()
        operator.shows_heading("The change is made")

        office.forgets = True
        operator.unfold("Edit and run again")
        operator.type("limit", "13\n")
        operator.press("Approve")
        operator.shows_heading("A write was sent, and is not confirmed")
        expect(operator.page.get_by_role("button", name="Run again")).to_be_visible()
        operator.audit("unsure")
    assert posted(office, "credit_limit") == {"12": 1, "13": 1}


@pytest.mark.slow
def test_a_candidate_on_a_later_page_is_offered_again_after_a_cancel(operator, home):
    page, task = operator.page, "Set the thyme stock to 55"
    with serving() as url, service(home, url) as api:
        operator.open(api)
        operator.type("Task", f"{task}\n")
        for wanted in ("Lemon Thyme", "Woolly Thyme"):
            operator.shows_heading("Not sure, so no write was sent")
            card = page.get_by_role("listitem").filter(has=page.get_by_role("button", name="Pick"))
            operator.audit("candidates")
            operator.press(
                "Pick", within=card.filter(has_text=re.compile(f"^[\\d.]+[^.]*{wanted}"))
            )
            operator.shows_heading("This change waits for you")
            expect(page.locator(".plan")).to_contain_text(wanted)
            if wanted == "Lemon Thyme":
                operator.press("Cancel")
                operator.shows("Edit and run again")
                operator.audit("cancelled")
                operator.press("Run again")
        operator.press("Approve")
        operator.shows_heading("The change is made")
        operator.go("New task")
        operator.type("Task", "What is the stock of woolly thyme?\n")
        operator.shows_heading("The answer")
        expect(page.locator(".result")).to_contain_text(re.compile("55.*Woolly Thyme", re.I))
        operator.audit("answer")
        operator.go("Sites")
        operator.shows("of page and")
        operator.audit("sites")
    assert [entry.write.record for entry in trodden.write_log(home=home)] == ["Woolly Thyme"]


@pytest.mark.slow
def test_the_page_goes_through_a_restart(operator, limit, office, home):
    page, reached = operator.page, threading.Event()

    def hang(_):
        reached.set()
        return NEVER.wait()

    office.pages["/customers"] = hang
    with service(home, office.url) as api:
        operator.open(api, token=False)
        operator.audit("sign in")
        operator.type("Token", "wrong\n")
        operator.shows("That is not this service's token.")
        operator.type("Token", f"{api.token}\n")
        for section, words in {
            "Inbox": "Nothing waits",
            "Log": "Nothing has",
            "Runs": "No runs",
        }.items():
            operator.go(section)
            operator.shows(words)
        run = api.post(f"/api/tasklets/{limit}/runs", {"values": ELM})
        operator.press(re.compile("Elm Bakery.*running"), "link")
        operator.shows_heading("Working")
        assert reached.wait(90)
    operator.shows("The service does not answer")
    operator.audit("unreachable")
    del office.pages["/customers"]
    with service(home, office.url, port=api.port):
        operator.shows_heading("This change waits for you")
        expect(page.get_by_text("does not answer")).to_be_hidden()
    with service(home, office.url, port=api.port, token="another") as api:
        operator.shows("The service has another token now")
        operator.type("Token", f"{api.url}/#token=another\n")
        operator.shows_heading("This change waits for you")
        second = Operator(page.context.new_page())
        second.page.goto(f"{api.url}/#/runs/{run['id']}")
        second.press("Approve")
        operator.shows_heading("The change is made")
        second.press("Sign out")
        operator.shows_heading("Sign in")
    assert posted(office, "credit_limit") == {"12": 1}


@pytest.mark.slow
def test_many_runs_are_counted_filtered_and_paged_also_after_a_lost_connection(
    operator, office, home
):
    for number in range(1, 61):
        run = new_run("task", f"Task {number} {MARKUP}", office.url)
        ending = {"state": "ended", "status": "unsure" if number % 5 == 0 else "done"}
        Jobs(Store(home)).put(Job(run=run.but(**ending)))
    page = operator.page
    with service(home, office.url) as api:
        operator.open(api, "runs")
        operator.shows("Task 60 <img")
        operator.audit("runs")
        page.context.set_offline(True)
        operator.press("Show older")
        expect(page.get_by_role("alert")).to_contain_text("does not answer")
        page.context.set_offline(False)
        operator.press("Show older")
        expect(page.get_by_role("listitem")).to_have_count(10)
        operator.type("Show", "Unsure")
        expect(page.get_by_role("option", selected=True)).to_have_text("Unsure (12)")
        expect(page.get_by_role("listitem")).to_have_count(12)
        operator.type("Search the runs", "task 55")
        expect(page.get_by_role("listitem")).to_have_count(1)


@pytest.mark.slow
def test_a_tasklet_is_read_run_with_every_type_and_managed(operator, imported, office, home):
    for code in (EVERY_TYPE.replace("page.title()", "page.url"), EVERY_TYPE):
        id = imported(code, "Echo {count} things", office.url)
    page = operator.page
    with service(home, office.url) as api:
        operator.open(api, "library")
        operator.shows("Echo")
        operator.audit("library")
        operator.press("Echo", "link")
        expect(page.get_by_label("What revision 2 changed")).to_contain_text(
            "+    return [page.title"
        )
        typed = {
            "count": "3",
            "price": "2.50",
            "day": "03042031",
            "moment": "030420310530P",
            "urgent": "Yes",
            "tags": "red, dark\nblue",
            "size": "large",
            "key": "Plum-Kite-77",
        }
        for label, text in typed.items():
            operator.type(re.compile(f"^{label}"), text)
        operator.audit("tasklet")
        operator.press(re.compile("^Run$"))
        answer = ["Back office", "3", "2.50", "2031-03-04", "2031-03-04T17:30:00", "yes"]
        expect(page.locator(".result li")).to_have_text([*answer, "red, dark|blue", "large"])
        operator.unfold("Edit and run again")
        expect(page.get_by_label("tags")).to_have_value("red, dark\nblue")
        expect(page.get_by_label("moment")).to_have_value("2031-03-04T17:30")
        expect(page.get_by_label("key")).to_have_value("")

        operator.press(id, "link")
        operator.shows("1 done")
        operator.press("Pin")
        operator.shows("pinned")
        operator.press("Rename")
        operator.type("New id", "no spaces\n")
        operator.shows("An id has")
        operator.audit("rename")
        operator.type("New id", "echo\n")
        operator.shows("echo · revision 2")
        operator.shows("1 done")
        operator.press("Export")
        name, text = operator.download("Download", page.get_by_role("dialog"))
        assert (name, "PINNED = True" in text) == ("echo.py", True)
        operator.press("Remove")
        operator.press("Remove it")
        operator.shows("No tasklets yet")
    assert trodden.tasklets(home=home) == []


@pytest.mark.slow
def test_rows_a_list_of_changes_and_a_read_are_shown(operator, imported, office, home):
    office.customer("Aspen Foods")["phone"] = "=1+1"
    listing = imported(ROWS, "List the customers", office.url, 'READS = ["POST /search"]')
    every = imported(programs.OPEN_CUSTOMER + RAISE_ALL, "Set all limits to {limit}", office.url)
    trodden.replay(every, {"limit": "77"}, home=home)
    page = operator.page
    with service(home, office.url) as api:
        operator.open(api, f"library/{listing}")
        operator.press(re.compile("^Run$"))
        operator.shows("POST /search would be sent to the site")
        operator.audit("read")
        operator.go("Inbox")
        expect(page.get_by_role("listitem")).to_have_count(2)
        operator.audit("inbox of two")
        operator.press("List the customers", "link")
        operator.press("Approve")
        operator.shows_heading("16 rows")
        expect(page.get_by_role("row", name="Nettle Farm")).to_be_visible()
        operator.audit("rows")
        table = operator.download("Download CSV")[1].splitlines()
        assert (len(table), '"\'=1+1"' in table[2]) == (17, True)

        operator.press("Next in the inbox", "link")
        operator.shows_heading("2 changes wait for you")
        expect(page.get_by_role("row", name="Ivy Clinic")).to_contain_text("2100 → 77")
        expect(page.get_by_label("The program")).to_contain_text('NAMES = ["Elm Bakery"')
        operator.audit("list of changes")
        operator.press("Approve")
        operator.shows_heading("The change is made")
        operator.audit("list made")
    assert posted(office, "credit_limit") == {"77": 2}


@pytest.mark.slow
def test_a_sheet_is_uploaded_matched_previewed_run_and_downloaded(
    operator, limit, state, office, home, tmp_path
):
    rows = f"Kunde;Limit\nElm Bakery;1.250\nIvy Clinic;34\nCafé {MARKUP};5\n"
    (path := tmp_path / "limits.csv").write_text(rows, "cp1252")
    page = operator.page
    with service(home, office.url, state=state) as api:
        operator.open(api, "batches")
        operator.press("may owe", "link")
        operator.upload(path)
        operator.shows("is not UTF-8 text")
        operator.type("Encoding", "Excel")
        expect(page.get_by_label("Column for limit")).to_have_value("column:Limit")
        operator.type("Column for customer", "Kunde")
        operator.press("Check and preview")
        operator.shows("choose the decimal mark")
        operator.audit("upload")
        operator.type("Decimal mark", "Comma")
        operator.press("Check and preview")
        operator.shows_heading("This batch waits for you")
        expect(page.get_by_role("row", name="Credit limit 1700 1250").first).to_be_visible()
        operator.audit("preview")
        assert office.writes == []
        operator.press("Approve 3 rows")
        expect(page.get_by_role("progressbar")).to_be_visible()
        operator.audit("batch running")
        operator.shows_heading("2 of 3 rows done")
        expect(page.get_by_role("row", name="failed")).to_contain_text(f"Café {MARKUP}")
        operator.audit("batch ended")
        name, table = operator.download("Download CSV")
        assert (name, table.count('"done"'), table.count('"failed"')) == (
            "limits.results.csv",
            2,
            1,
        )
        operator.go("Batches")
        operator.shows("for each row of limits.csv")
        operator.audit("batches")
    assert posted(office, "credit_limit") == {"1250": 1, "34": 1}


@pytest.mark.slow
def test_an_unknown_row_is_decided_a_plan_discarded_and_a_file_saved(
    operator, limit, imported, office, home
):
    office.forgets = True
    attached = {"Content-Disposition": "attachment; filename=report.txt"}
    office.pages["/files"] = "<a href=/report>Report</a>"
    office.pages["/report"] = lambda _: web.Response(text="All is well", headers=attached)
    saving = imported(DOWNLOAD, "Save the report", f"{office.url}/files")
    trodden.replay(stored(USER, office, home), {"username": "kim", "password": "Kite-7"}, home=home)
    with service(home, office.url) as api:
        rows = sheet("customer,limit\nElm Bakery,12\n", yes=True)
        operator.open(api, f"runs/{api.post(f'/api/tasklets/{limit}/batches', rows)['id']}")
        operator.shows("decide each one below")
        operator.type("Decide row 2", "Mark")
        operator.audit("unknown row")
        operator.press("Go on with the rest")
        operator.shows_heading("The row is done")

        operator.press("Next in the inbox", "link")
        expect(operator.page.get_by_label("password")).to_have_attribute("type", "password")
        operator.audit("plan with a secret")
        operator.press("Discard")
        operator.shows("Nothing waits for you")

        operator.open(api, f"runs/{api.post(f'/api/tasklets/{saving}/runs', {})['id']}")
        assert operator.download("Download report.txt") == ("report.txt", "All is well")
    assert (len(office.writes), trodden.plans(home=home)) == (1, [])
