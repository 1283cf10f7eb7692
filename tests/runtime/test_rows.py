"""Rows go to a file or a schema, and a list that was cut short is not `done`."""

import asyncio
import csv
import json
from datetime import date
from decimal import Decimal

import pytest
from aiohttp import web
from pydantic import BaseModel
from support.command import trodden as command
from support.library import tasklet_file

import trodden
from trodden.api.rows import Delivery

TABLE = "def run(page):\n    return table(page)"
HEAD = "<table><thead><tr><th>Name<th>Town<tbody id=rows>"
ENDLESS = f"""{HEAD}</table><p id=end>End<script>
let next = 0;
new IntersectionObserver(async ([end]) => {{
  if (!end.isIntersecting) return;
  const reply = await fetch("/more?from=" + next);
  if (!reply.ok) return;
  for (const name of await reply.json()) {{
    rows.insertAdjacentHTML("beforeend", `<tr style="height: 60px"><td>${{name}}<td>Leeds`);
    next++;
  }}
}}).observe(end);
</script>"""
VIRTUAL = f"""<div id=box style="height: 300px; overflow: auto"><div style="height: 1400px">
{HEAD}</table></div></div><style>table {{ position: relative; border-spacing: 0 }}
tr {{ height: 20px }} td {{ padding: 0 }}</style><script>
(box.onscroll = () => {{
  const first = Math.min(Math.floor(box.scrollTop / 20), 69 - 16);
  rows.parentNode.style.top = first * 20 + "px";
  rows.innerHTML = Array.from({{length: 16}}, (_, n) => `<tr><td>Firm ${{first + n}}<td>Leeds`).join("");
}})();
</script>"""


def more(request):
    start = int(request.query["from"])
    return web.json_response([f"Firm {n}" for n in range(start, min(start + 20, 69))])


async def slowly(request):
    """Later than a request that is taken for a long poll."""
    await asyncio.sleep(5 if request.query["from"] == "40" else 0)
    return more(request)


def test_the_command_writes_the_rows_of_every_page(office, home, tmp_path):
    body = "def run(page):\n    page.goto('/customers')\n    return table(page)"
    (path := tmp_path / "list.py").write_text(tasklet_file(body, "List them", office.url))
    office.customers[16]["name"] = "=1+1"
    ended = command("replay", path, "-o", tmp_path / "out.csv", "--home", home)
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert (ended.returncode, len(rows), rows[-1]["Name"]) == (0, 16, "'=1+1")


@pytest.mark.parametrize(
    ("page", "feed"),
    [(ENDLESS, more), (VIRTUAL, more), pytest.param(ENDLESS, slowly, marks=pytest.mark.slow)],
    ids=["endless", "virtual", "slow"],
)
def test_a_list_that_scrolls_is_read_to_its_end(replay, other, page, feed):
    other.pages |= {"/": page, "/more": feed}
    assert [row["Name"] for row in replay(TABLE).data] == [f"Firm {n}" for n in range(69)]


@pytest.mark.parametrize(
    "pages",
    [
        {
            "/": ENDLESS,
            "/more": lambda r: more(r) if r.query["from"] == "0" else web.Response(status=500),
        },
        {
            "/": f"{HEAD}<tr><td>Ash<td>York</table><a href=/2>Next</a>",
            "/2": lambda _: web.Response(status=429, text="Wait"),
        },
        {
            "/": f"{HEAD}<tr><td>Ash<td>York<tr><td>Elm<td>York</table><p>1–2 of 9 <b onclick=0>on</b>"
        },
    ],
    ids=["a fetch fails", "a page fails", "the pager is not found"],
)
def test_a_list_that_is_cut_short_is_not_done_and_not_written(replay, other, tmp_path, pages):
    other.pages |= pages
    outcome = replay(TABLE, output=(path := tmp_path / "out.csv"))
    assert (outcome.status, outcome.data, path.exists()) == ("failed", None, False)
    assert "cut short" in outcome.message


class Invoice(BaseModel):
    number: str
    amount: Decimal
    due_date: date | None


def listed(*rows):
    return trodden.Outcome(status="done", message="", data=rows)


def test_a_schema_takes_cells_as_the_page_writes_them(tmp_path):
    row = {"Number": "007", "AMOUNT": "$1,250.50", "Due date": "March 3, 2031", "Notes": "x"}
    deliver = Delivery(path := tmp_path / "out.jsonl", Invoice)
    assert deliver(listed(row, row | {"Due date": "-"})).rows == (
        Invoice(number="007", amount=Decimal("1250.50"), due_date=date(2031, 3, 3)),
        Invoice(number="007", amount=Decimal("1250.50"), due_date=None),
    )
    assert json.loads(path.read_text().splitlines()[0]) == row


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ({"Number": "1", "Total": "5", "Due date": ""}, "no amount; its columns are Number, Total"),
        ({"Number": "1", "Amount": "5", "Due date": "03/04/2031"}, "may be 2031-03-04 or"),
    ],
)
def test_a_row_that_does_not_fit_the_schema_is_named(row, words):
    outcome = Delivery(None, Invoice)(listed(row))
    assert (outcome.status, outcome.rows, words in outcome.message) == ("failed", None, True)


def test_an_unknown_format_is_refused_before_the_run(replay, other):
    with pytest.raises(trodden.InputError, match="xlsx"):
        replay(TABLE, output="rows.pdf")
    assert other.received == []
