"""Files as people save them, and the results that are written back."""

import csv
import json
from datetime import datetime

import openpyxl
import pytest
from batch.office_rows import INVOICE
from hypothesis import given
from hypothesis import strategies as st

from trodden import InputError
from trodden.batch.cells import Spelling, read_cell
from trodden.batch.results import write_results
from trodden.batch.sheet import Layout, read_sheet
from trodden.core.outcome import RowResult

WANTED = [
    {"number": "A, 1", "amount": "1250.5", "day": "2031-03-25"},
    {"number": "007", "amount": "80", "day": "2031-03-04"},
]
SAVED = {
    "clean.csv": 'number,amount,day\n"A, 1",1250.5,2031-03-25\n007,80,2031-03-04\n',
    "windows.CSV": '\ufeffNumber,AMOUNT , Due\r\n"A, 1","$1,250.5",3/25/2031\r\n,,\r\n007,80,"March 4, 2031"\r\n\r\n',
    "german.csv": "sep=;\nInvoices, March\n\n;day;amount;number;\n;25.03.2031;1.250,5;A, 1;\n;04.03.2031;80;007;\n",
    "tabs.tsv": "number\tamount\tday\rA, 1\t1 250,5\t2031-03-25 00:00:00\rnumber\tamount\tday\r007\t+80\t4 Mar 2031",
    "lines.jsonl": '{"number": "A, 1", "amount": 1250.5, "day": "2031-03-25"}\n\n{"day": "2031/03/04", "amount": 80, "number": "007", "x": []}',
}
AMOUNT, DAY = INVOICE.parameters[1:]


def read(path, fixed=None, **layout):
    return read_sheet(path, INVOICE, INVOICE.url, fixed or {}, Layout(**layout))


def saved(folder, text, name="rows.csv"):
    (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return folder / name


@pytest.mark.parametrize("name", SAVED)
def test_each_way_of_saving_gives_the_same_rows(tmp_path, name):
    assert [row.values for row in read(saved(tmp_path, SAVED[name], name)).rows] == WANTED


def test_a_workbook_gives_them_from_the_sheet_that_has_the_columns(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("March")
    for line in (
        ["Invoices"],
        [],
        ["Number", "Amount", "Due"],
        ["A, 1", 1250.5, datetime(2031, 3, 25)],
        [7, 80.0, "2031-03-04"],
    ):
        sheet.append(line)
    sheet["A5"].number_format = "000"
    book.save(path := tmp_path / "rows.xlsx")
    assert [(row.number, row.values) for row in read(path).rows] == list(
        zip((4, 5), WANTED, strict=True)
    )
    book.copy_worksheet(sheet)["B5"].number_format = "0%"
    book.save(path)
    with pytest.raises(InputError, match="choose one with --sheet"):
        read(path)
    with pytest.raises(InputError, match=r"Row 5: .*8000%.* may also mean 80"):
        read(path, sheet="march copy")


@pytest.mark.parametrize(
    ("parameter", "text", "spelling", "value"),
    [
        (AMOUNT, "1,250", Spelling(decimal="point"), "1250"),
        (AMOUNT, "1,250", Spelling(decimal="comma"), "1.250"),
        (AMOUNT, "-1.250 €", Spelling(decimal="comma"), "-1250"),
        (DAY, "03/04/2031", Spelling(dates="dmy"), "2031-04-03"),
        (DAY, "03-04-31", Spelling(dates="mdy"), "2031-03-04"),
    ],
)
def test_two_readings_are_named_until_the_caller_says_which(parameter, text, spelling, value):
    with pytest.raises(InputError, match=r"may be \S+ or \S+: give --"):
        read_cell(parameter, text, Spelling())
    assert read_cell(parameter, text, spelling) == value


@pytest.mark.parametrize(
    "text", ["(2500.5)", "2500.5-", "$-2,500.5", "-２５００．５", "-2.5005E+03"]
)
def test_a_negative_number_has_many_spellings(text):
    assert read_cell(AMOUNT, text, Spelling()) == "-2500.5"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("number,price,day\nA,1,2031-03-04", "no column 'amount'.*--column amount=HEADER"),
        ("number,amount,Amount,day\nA,1,2,2031-03-04", "more than one column"),
        ("number,amount,day\nA,1,250,2031-03-04", "Row 2: It has more cells"),
        (
            "number,amount,day\nA,1,2031-03-04\n,1,2031-03-04\nB,x,2031-03-04",
            r"2 to mend:\nRow 3: .* empty.\nRow 4: .* not a number",
        ),
        ("number,amount,day\nA,1.23E+11,2031-03-04", "lost its last digits"),
        ("number,amount,day\nA\0,1,2031-03-04", "control character"),
        ("number,amount,day\nA,1,tomorrow", "no year"),
        ("number,amount,day\nA,1,31/02/2031", "no day 31/02/2031"),
        ("number,amount,day\n#N/A,1,2031-03-04", "spreadsheet's error"),
        ("number,amount,day\nA,1,2031-03-04\nTotal,1,2031-03-04", "Row 3: .* a sum"),
        ('number,amount,day\n"A,1,2031-03-04\nB,1,2031-03-04', "stray quotation mark"),
        ("number,amount,day\n", "a header and no rows"),
        ("", "no rows"),
        ("number,amount,day\nCafé,1,2031-03-04".encode("cp1252"), "not UTF-8"),
        (b"x" * 20_000_001, "larger than"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(saved(tmp_path, text))


def test_columns_can_be_named_or_replaced_by_one_value(tmp_path):
    sheet = read(
        saved(tmp_path, "Ref,Price,Note\nA,5,x\nA,5,y\n"),
        {"day": "2031-03-04"},
        columns={"number": "ref", "amount": "Price"},
    )
    assert [row.values for row in sheet.rows] == [
        {"number": "A", "amount": "5", "day": "2031-03-04"}
    ] * 2
    assert sheet.rows[0].key != sheet.rows[1].key
    assert sheet.notes == [
        "These columns are not used: Note.",
        "These rows repeat an earlier one, and are run as well: 3.",
    ]


@given(
    st.sampled_from(["csv", "jsonl", "xlsx"]),
    st.binary(max_size=40) | st.text('a1,;"\n{}[]:.-\0').map(str.encode),
    st.booleans(),
)
def test_any_bytes_give_rows_or_an_input_error(tmp_path_factory, suffix, data, headed):
    try:
        sheet = read(
            saved(
                tmp_path_factory.mktemp("rows"),
                b"number,amount,day\n" * headed + data,
                f"rows.{suffix}",
            )
        )
    except InputError:
        return
    assert all(row.values.keys() == WANTED[0].keys() for row in sheet.rows)


def test_what_is_written_back_is_text_in_a_spreadsheet(tmp_path):
    sheet = read(saved(tmp_path, "number,amount,day\n=SUM(A1),-5,2031-03-04\n"))
    results = [RowResult(row=2, task="", status="done", message="@cmd\x07", answer=("+1 555",))]
    for suffix in ("csv", "xlsx", "jsonl"):
        write_results(tmp_path / f"out.{suffix}", sheet, results)
    _, line = csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert line == ["'=SUM(A1)", "-5", "2031-03-04", "2", "done", "'@cmd\x07", "'+1 555", ""]
    cells = [cell for cell in openpyxl.load_workbook(tmp_path / "out.xlsx").active[2] if cell.value]
    assert ({cell.data_type for cell in cells}, cells[0].value) == ({"s"}, "=SUM(A1)")
    assert json.loads((tmp_path / "out.jsonl").read_text())["cells"]["number"] == "=SUM(A1)"
