"""Files that are changed between calls, given back, or saved in other ways."""

import csv
from datetime import timedelta

import openpyxl
import pytest
from batch.office_rows import INVOICE, LIMIT, USER, stored
from hypothesis import given
from hypothesis import strategies as st
from support.notes import ADD, serve_notes

import trodden
from trodden import InputError, run_batch
from trodden.batch.cells import Spelling, read_cell
from trodden.batch.grids import read_grids
from trodden.batch.progress import Standing
from trodden.batch.results import write_results
from trodden.batch.sheet import Layout, read_sheet
from trodden.core.outcome import RowResult
from trodden.export import tables
from trodden.store.database import Store
from trodden.store.ledger import Ledger

HEADER = "number,amount,day\n"


@pytest.fixture
def rows(tmp_path):
    return tmp_path / "rows.csv"


def standing_of(path, home, tasklet=INVOICE, **layout):
    sheet = read_sheet(path, tasklet, tasklet.url, {}, Layout(**layout))
    return sheet, Standing(
        sheet, Ledger(Store(home), tasklet.id, str(path), sheet.digest), False, True
    )


@pytest.mark.parametrize("is_of_the_release", [False, True])
def test_a_row_with_another_secret_is_another_row(rows, home, is_of_the_release):
    def left(password):
        rows.write_text(f"username,password\nkim,{password}\n")
        return standing_of(rows, home, USER)[1]

    first = left("Plum-1")
    (row,) = first.left
    first.ledger.settle(
        row.open_key if is_of_the_release else row.key, first.of(row).but(status="done")
    )
    assert [len(left(password).left) for password in ("Plum-1", "Plum-2")] == [0, 1]


@pytest.mark.slow
def test_a_value_that_comes_back_is_written_again_and_a_dry_run_spares_the_results(
    office, home, rows
):
    tasklet = stored(LIMIT, office, home)
    for limit in (900, 950, 900):
        rows.write_text(f"name,credit_limit\nElm Bakery,{limit}\n")
        real = run_batch(tasklet, rows, yes=True, home=home)
    assert [request.form["credit_limit"] for request in office.writes] == ["900", "950", "900"]
    rows.write_text("name,credit_limit\nElm Bakery,5\n")
    assert run_batch(tasklet, rows, dry_run=True, home=home).results.endswith("rows.dry-run.csv")
    assert "Credit limit: 950" in rows.with_name("rows.results.csv").read_text()
    assert real.results.endswith("rows.results.csv")


def test_a_corrected_row_makes_a_second_record_only_after_a_preview(office, home, rows):
    tasklet = stored(INVOICE, office, home)
    rows.write_text(f"{HEADER}B-7,100,2031-03-04\n")
    run_batch(tasklet, rows, yes=True, home=home)
    rows.write_text(f"{HEADER}B-8,100,2031-03-04\n")
    warned = run_batch(tasklet, rows, yes=True, home=home)
    assert (warned.status, "second record" in warned.notes[-1], len(office.writes)) == (
        "needs_approval",
        True,
        1,
    )
    assert (run_batch(tasklet, rows, yes=True, home=home).status, len(office.writes)) == ("done", 2)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".jsonl"])
def test_a_file_of_results_leaves_only_the_rows_that_sent_nothing(rows, tmp_path, suffix):
    rows.write_text(HEADER + "".join(f"+44 {number},1,2031-03-04\n" for number in range(4)))
    sheet, _ = standing_of(rows, tmp_path / "home")
    statuses = ("done", "failed", "unknown", "pending")
    results = [RowResult(row=2, task="", status=status) for status in statuses]
    write_results(path := tmp_path / f"results{suffix}", sheet, results)
    again, standing = standing_of(path, tmp_path / "another home")
    assert [row.values["number"] for row in standing.left] == ["+44 1", "+44 3"]
    assert (again.header, len(standing.unknown)) == (sheet.header, 1)


@given(st.text("'=+-1a ", max_size=5))
def test_a_guarded_cell_can_be_read_back(cell):
    assert tables.unguarded(tables._guarded(cell)) == cell


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_and_then_read(rows, home, encoding):
    rows.write_text(f"{HEADER}Café,1,2031-03-04\n", encoding)
    with pytest.raises(InputError, match=f"--encoding {encoding}"):
        standing_of(rows, home)
    assert standing_of(rows, home, encoding=encoding)[0].rows[0].values["number"] == "Café"


@pytest.mark.slow
def test_bad_rows_can_be_skipped(office, home, rows):
    rows.write_text(f"{HEADER}B-7,n/a,2031-03-04\nB-8,5,2031-03-04\nB-9,5,\n")
    tasklet = stored(INVOICE, office, home)
    with pytest.raises(InputError, match="--skip-bad-rows"):
        run_batch(tasklet, rows, yes=True, home=home)
    outcome = run_batch(tasklet, rows, yes=True, home=home, skip_bad_rows=True)
    assert (outcome.status, [request.form["number"] for request in office.writes]) == (
        "partial",
        ["B-8"],
    )
    with rows.with_name("rows.results.csv").open(encoding="utf-8-sig") as file:
        assert [line["status"] for line in csv.DictReader(file)] == ["failed", "done", "failed"]


def test_a_year_of_two_digits():
    def day(text):
        return read_cell(INVOICE.parameters[2], text, Spelling())

    assert (day("25/12/85"), day("25/12/31")) == ("1985-12-25", "2031-12-25")
    with pytest.raises(InputError, match="1965 or 2065"):
        day("25/12/65")


def test_cells_as_a_spreadsheet_shows_them(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["one_x000D_\ntwo", timedelta(hours=26, minutes=30), 21341234, 7])
    for place, style in (("B1", "[h]:mm"), ("C1", "00000\\-0000"), ("D1", "000")):
        book.active[place].number_format = style
    book.save(path := tmp_path / "rows.xlsx")
    assert next(read_grids(path)[0].lines).cells == ["one\ntwo", "26:30", "02134-1234", "007"]


def test_a_cell_between_tabs_may_begin_with_a_quotation_mark(tmp_path, home):
    (path := tmp_path / "rows.tsv").write_text(
        'number\tamount\tday\nA\t1\t2031-03-04\n"Big" sale\t2\t2031-03-04\n'
    )
    assert [row.values["number"] for row in standing_of(path, home)[0].rows] == ["A", '"Big" sale']


def test_a_missing_column_is_not_taken_for_a_stray_quotation_mark(rows, home):
    rows.write_text('number,amount\n"A, 1",5\n')
    with pytest.raises(InputError, match="no column 'day'"):
        standing_of(rows, home)


def test_a_row_that_failed_after_its_last_write_is_settled_by_its_check(
    imported, other, home, tmp_path
):
    notes = serve_notes(other)
    body = ADD.replace(
        "\ndef check", "    raise RuntimeError('The page has crashed.')\n\ndef check"
    )
    id, rows = imported(body, "Note {text}", other.url), tmp_path / "notes.csv"
    rows.write_text("text\nfig\n")
    counts = [trodden.run_batch(id, rows, yes=True, home=home).counts for _ in range(2)]
    assert (counts, notes) == ([{"partial": 1}, {"done": 1}], ["fig"])
