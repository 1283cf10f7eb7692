"""Batches against the back office, judged by what it received."""

import asyncio
import csv
import json
import subprocess
import threading
import time

import pytest
from batch.office_rows import INVOICE, LIMIT, NEVER, USER, invoices, posted, stored
from support.command import COMMAND, as_json
from support.files import everything_in
from support.office import Office

import trodden
from trodden.api.batch import run_batch, run_batch_async
from trodden.api.multi_site import run_each
from trodden.store.database import Store


@pytest.fixture
def rows(tmp_path):
    return tmp_path / "rows.csv"


@pytest.mark.slow
def test_one_approval_runs_every_row_and_a_second_call_only_what_was_mended(office, home, rows):
    rows.write_text(
        "Limits for May\n\nNAME;Credit limit;Note\nElm Bakery;1.250,50;=1+1\nNobody;5;\nAlder Cycles;60000;\nElm Bakery;70;\n"
    )
    tasklet, previews = stored(LIMIT, office, home), []

    def approve(preview):
        previews.append((preview, list(office.writes)))
        return True

    outcome = run_batch(tasklet, rows, approve=approve, home=home)
    ((preview, written_before),) = previews
    assert (written_before, len(preview.rows), preview.columns) == (
        [],
        4,
        {"name": "NAME", "credit_limit": "Credit limit"},
    )
    assert [(each.old, each.new) for each in preview.rows[0].writes[0].changes] == [
        ("1700", "1250.50")
    ]
    assert [(each.row, each.status) for each in outcome.rows] == [
        (4, "done"),
        (5, "failed"),
        (6, "rejected"),
        (7, "done"),
    ]
    assert [
        each.form["credit_limit"] for each in office.writes if each.form["name"] == "Elm Bakery"
    ] == ["1250.50", "70"]
    assert sorted(each.write.state for each in trodden.write_log(home=home)) == [
        "confirmed",
        "confirmed",
        "rejected",
    ]
    with rows.with_name("rows.results.csv").open(encoding="utf-8-sig") as file:
        first = next(csv.DictReader(file))
    assert (outcome.status, first["Note"], first["status"], first["old values"]) == (
        "partial",
        "'=1+1",
        "done",
        "Credit limit: 1700",
    )

    office.received.clear()
    rows.write_text(
        "name,credit_limit\nDune Travel,5\nElm Bakery,70\nAlder Cycles,60000\nElm Bakery,1250.5\n"
    )
    assert run_batch(tasklet, rows, yes=True, home=home).counts == {"done": 3, "rejected": 1}
    assert run_batch(
        tasklet, rows.rename(rows.with_name("moved.csv")), yes=True, home=home
    ).counts == {"done": 3, "rejected": 1}
    assert posted(office, "name") == {"Dune Travel": 1}


def test_nothing_is_written_without_approval_or_while_any_row_is_bad(office, home, rows):
    tasklet = stored(INVOICE, office, home)
    status, held = as_json("batch", tasklet, invoices(rows, 2), "--home", home)
    assert (status, held["status"], held["counts"]) == (
        3,
        "needs_approval",
        {"held": 1, "pending": 1},
    )
    assert run_batch(tasklet, rows, dry_run=True, yes=True, home=home).counts == {"held": 2}
    rows.write_text(rows.read_text() + "N-9,5,03/04/2031\n")
    status, refused = as_json("batch", tasklet, rows, "--home", home, "--yes")
    assert status == 2
    assert "Row 4: The date 03/04/2031 may be" in refused["message"]
    assert office.writes == []


def test_a_killed_batch_resumes_and_leaves_a_row_that_is_not_there_to_a_person(office, home, rows):
    call = [
        "batch",
        stored(INVOICE, office, home),
        invoices(rows, 4),
        "--home",
        home,
        "--yes",
        "--workers",
        "1",
    ]
    taken = threading.Event()

    def take_and_stall(request):
        if request.form.get("number") != "N-1" or taken.is_set():
            return office._invoices(request, "new")
        taken.set()
        return NEVER.wait()

    office.pages["/invoices/new"] = take_and_stall
    with subprocess.Popen([*COMMAND, *map(str, call)], stderr=subprocess.DEVNULL) as process:
        assert taken.wait(60)
        with pytest.raises(trodden.InputError, match="Another trodden is running"):
            run_batch("invoice", rows, yes=True, home=home)
        process.kill()
    with pytest.raises(trodden.InputError, match="finish it first"):
        run_batch("invoice", rows, yes=True, home=home, afresh=True)
    outcome = run_batch("invoice", rows, yes=True, home=home)
    assert (outcome.status, [each.status for each in outcome.rows]) == (
        "unsure",
        ["done", "unknown", "done", "done"],
    )
    assert "unknown rows (3)" in outcome.message and "--retry unknown" in outcome.message
    assert "the site does not show the change" in outcome.rows[1].message
    assert posted(office) == {f"N-{n}": 1 for n in range(4)}
    assert [each.write.state for each in trodden.write_log(home=home)].count("sent") == 1
    with pytest.raises(trodden.InputError, match="Row 2 is done"):
        run_batch("invoice", rows, yes=True, home=home, retry=[2])
    assert run_batch("invoice", rows, yes=True, home=home, retry="unknown").status == "done"
    assert posted(office).most_common(2)[0] == ("N-1", 2)
    assert len(office.writes) == 5


def test_a_row_whose_reply_was_lost_is_settled_by_its_check(office, home, rows, imported):
    counted = """
        def run(page, number):
            page.goto("/invoices/new")
            page.get_by_label("Number").fill(number)
            with commit():
                page.get_by_role("button").click()
        def before(page):
            page.goto("/invoices")
            return page.get_by_role("row").count()
        def check(page, before):
            page.goto("/invoices")
            return page.get_by_role("row").count() == before + 1
    """
    tasklet, written = imported(counted, "Bill {number}", office.url), threading.Event()

    def write_and_stall(request):
        reply = office._invoices(request, "new")
        if request.method == "GET":
            return reply
        written.set()
        return NEVER.wait()

    office.pages["/invoices/new"] = write_and_stall
    call = [*COMMAND, "batch", tasklet, str(invoices(rows, 1)), "--home", str(home), "--yes"]
    with subprocess.Popen(call, stderr=subprocess.DEVNULL) as process:
        assert written.wait(60)
        process.kill()
    outcome = run_batch(tasklet, rows, yes=True, home=home, retry=[2])
    assert (outcome.status, posted(office)) == ("done", {"N-0": 1})
    assert [each.write.state for each in trodden.write_log(home=home)] == ["confirmed"]


@pytest.mark.slow
def test_yes_after_a_preview_is_for_the_rows_that_it_showed(office, home, rows):
    tasklet = stored(INVOICE, office, home)
    assert run_batch(tasklet, invoices(rows, 1), home=home).status == "needs_approval"
    rows.write_text(rows.read_text().replace(",100,", ",100000,"))
    again = run_batch(tasklet, rows, yes=True, home=home)
    assert (again.status, office.writes) == ("needs_approval", [])
    assert "changed since their preview" in again.notes[-1] and "100000" in again.rows[0].task
    assert run_batch(tasklet, rows, yes=True, home=home).status == "done"


def test_a_batch_that_is_cancelled_first_proves_the_write_under_way(office, home, rows):
    async def cancelled_while_writing():
        work = asyncio.ensure_future(
            run_batch_async(
                stored(INVOICE, office, home), invoices(rows, 2), yes=True, home=home, workers=1
            )
        )

        def page(request):
            if request.method == "POST":
                work.get_loop().call_soon_threadsafe(work.cancel)
            return office._invoices(request, "new")

        office.pages["/invoices/new"] = page
        await work

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(cancelled_while_writing())
    with rows.with_name("rows.results.csv").open(encoding="utf-8-sig") as file:
        assert ([line["status"] for line in csv.DictReader(file)], posted(office)) == (
            ["done", "pending"],
            {"N-0": 1},
        )


@pytest.mark.slow
def test_a_site_that_keeps_failing_gets_no_more_rows_and_a_500_is_never_sent_again(
    office, home, rows, monkeypatch
):
    monkeypatch.setattr("trodden.batch.owner.MAX_FAULTS", 2)
    tasklet, office.fails_with = stored(INVOICE, office, home), 500
    outcome = run_batch(tasklet, invoices(rows, 3), yes=True, home=home, workers=1, per_site=1)
    assert outcome.counts == {"unknown": 2, "pending": 1}
    assert "no more rows" in outcome.notes[-1]
    office.fails_with = None
    assert run_batch(tasklet, rows, yes=True, home=home, mark_done=[2, 3]).status == "done"
    assert posted(office) == {f"N-{n}": 1 for n in range(3)}


@pytest.mark.slow
def test_each_site_has_its_own_limit_and_rate(office, home, rows):
    busy, most, arrivals = {}, {}, []

    def counting(site):
        async def save(request):
            busy[site] = busy.get(site, 0) + 1
            most[site], most["all"] = (
                max(most.get(site, 0), busy[site]),
                max(most.get("all", 0), sum(busy.values())),
            )
            if most["all"] == 2:
                both.set()
            await both.wait()
            busy[site] -= 1
            return site._invoices(request, "new")

        return lambda request: (
            save(request) if request.method == "POST" else site._invoices(request, "new")
        )

    with Office() as second:
        both = asyncio.Event()
        for site in (office, second):
            site.pages["/invoices/new"] = counting(site)
        rows.write_text(
            "number,amount,day,Branch\n"
            + "".join(f"N-{n},5,2031-03-04,{(office, second)[n // 2].url}\n" for n in range(4))
        )
        began = time.monotonic()
        outcome = run_batch(
            stored(INVOICE, office, home), rows, url_column="branch", per_site=1, rate=0.5, yes=True, home=home,
            progress=lambda *_: arrivals.append(time.monotonic() - began),
        )  # fmt: skip
        assert (outcome.status, most) == ("done", {office: 1, second: 1, "all": 2})
        assert (sorted(posted(office)), sorted(posted(second))) == (["N-0", "N-1"], ["N-2", "N-3"])
        assert arrivals[2] > 2


@pytest.mark.slow
def test_rows_in_frames_do_not_take_each_others_leave_to_write(office, home, rows):
    office.pages["/invoices/new"] = "<iframe src=/framed width=900 height=500></iframe>"
    office.pages["/framed"] = lambda request: office._invoices(request, "new")
    stage = INVOICE.stages[0]
    framed = stage.but(check=stage.check.but(request=stage.check.request.but(path="/framed")))
    outcome = run_batch(
        stored(INVOICE.but(stages=(framed,)), office, home),
        invoices(rows, 4),
        yes=True,
        home=home,
        workers=3,
    )
    assert (outcome.counts, posted(office)) == ({"done": 4}, {f"N-{n}": 1 for n in range(4)})


def test_a_secret_column_reaches_the_site_and_no_file(office, home, tmp_path):
    (rows := tmp_path / "users.jsonl").write_text(
        json.dumps({"Username": "kim", "Password": "Plum-Kite-77"})
    )
    outcome = run_batch(stored(USER, office, home), rows, yes=True, home=home)
    assert (outcome.status, office.users["kim"]) == ("done", "Plum-Kite-77")
    assert (
        "Plum-Kite"
        not in everything_in(home)
        + outcome.model_dump_json()
        + (tmp_path / "users.results.jsonl").read_text()
    )


def test_a_row_that_cannot_be_noted_is_not_sent(office, home, rows):
    tasklet = stored(INVOICE, office, home)
    with Store(home).transaction() as db:
        db.execute(
            "CREATE TRIGGER full BEFORE INSERT ON writes BEGIN SELECT raise(FAIL, 'disk is full'); END"
        )
    with pytest.raises(trodden.InputError, match="disk is full"):
        run_batch(tasklet, invoices(rows, 2), yes=True, home=home)
    assert office.writes == []


@pytest.mark.slow
def test_one_task_is_learned_on_each_of_several_sites(office, home):
    with Office() as second:
        outcomes = run_each("Open the Invoices page", [office.url, second.url], home=home)
        assert [(each.url, each.final_url) for each in outcomes.sites] == [
            (site.url, f"{site.url}/invoices") for site in (office, second)
        ]
    assert (outcomes.status, len(trodden.tasklets(home=home))) == ("done", 2)
