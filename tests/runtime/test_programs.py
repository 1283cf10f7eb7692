"""What a tasklet file may say and do, and what it gives back."""

from datetime import date, datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.library import tasklet_file

import trodden
from trodden.core.tasklet import Parameter
from trodden.core.template import escaped
from trodden.runtime.program import tasklet_of
from trodden.text.templates import fillings
from trodden.text.values import convert, plain


def test_the_sandbox_reaches_only_the_page(replay, other, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("classified")
    other.pages["/"] = "<input type=file>"
    attempts = [
        f"open({str(secret)!r}).read()",
        "os.getenv('HOME')",
        "page.evaluate('1')",
        "page.context",
        "page.target",
        "page.locator('input').evaluate('1')",
        f"page.goto({secret.as_uri()!r})",
        f"page.locator('input').set_input_files({str(secret)!r})",
    ]
    tries = [
        f"    try:\n        found.append({code})\n    except Exception:\n        pass"
        for code in attempts
    ]
    body = "\n".join(
        [
            "import os\ndef run(page):\n    found = [page.locator('input').count()]",
            *tries,
            "    return found",
        ]
    )
    assert replay(body).answer == ("1",)


def test_rows_go_to_data_and_lists_are_read_over_their_pages(replay, office):
    body = """
        def run(page, least: int):
            page.goto("/customers")
            return where(table(page), "credit limit", "at least", least)
    """
    outcome = replay(body, {"least": "2,500"}, url=office.url)
    assert (outcome.status, outcome.answer) == ("done", None)
    assert outcome.data[0] == {
        "Name": "Maple Dairy",
        "Phone": "555-0115",
        "Region": "North",
        "Credit limit": "2500",
    }
    assert len(outcome.data) == 2


def test_a_twin_on_a_later_page_is_ambiguous(replay, other):
    row = "<table><tr><th>Name<th>Town<tr><td><a href=/{0}>Ash</a><td>{0}</table>"
    other.pages |= {
        "/": row.format("Leeds") + "<a href=/more>Next</a>",
        "/more": row.format("York"),
    }
    body = """
        def run(page):
            try:
                find(page, "Ash")
            except Ambiguous:
                page.goto(URL)
                found = row(page, "Ash", "York")
                return [value_of(found, "Town"), *found.locator("td").all_inner_texts()]
    """
    assert replay(body).answer == ("York", "Ash", "York")


def test_an_answer_must_come_from_the_page(replay, other):
    other.pages["/"] = "<p>Open from nine"
    assert "without reading the page" in replay("def run(page):\n    return 9").message
    asked = replay("def run(page):\n    return ask(page.locator('p').inner_text(), 'When?')")
    assert (asked.status, "Open from nine" in asked.message) == ("unsure", True)


def test_a_download_is_saved(replay, other):
    other.pages |= {"/": "<a href=/report download=r.txt>Get</a>", "/report": "figures"}
    outcome = replay("def run(page):\n    download(page.get_by_role('link'))")
    assert outcome.status == "done" and outcome.downloads[0].endswith("r.txt")


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("def go(page): pass", "must define run"),
        ("def run(page, name:", "not Python"),
        ("def run(page): pass", "no such parameter"),
        ("def run(page, name: float): pass", "The types are"),
        ("def run(page, name):\n    with commit(): pass", "must define check"),
        ("def run(page, name): pass\ndef check(page, other): pass", "check takes other"),
        ("FORMAT = 3\ndef run(page, name): pass", "upgrade trodden"),
        ("READS = 5\ndef run(page, name): pass", "list of strings"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(body, words):
    with pytest.raises(trodden.InputError, match=words):
        tasklet_of(tasklet_file(body, "Open {name}", "http://site"), "It")


@pytest.mark.parametrize(
    ("kind", "text", "value"),
    [
        ("number", "$7,500", Decimal(7500)),
        ("number", "12,50 €", Decimal("12.50")),
        ("integer", "1 200", 1200),
        ("date", "3 March 2031", date(2031, 3, 3)),
        ("date", "25/12/2030", date(2030, 12, 25)),
        ("date", "3. März 2031", date(2031, 3, 3)),
        ("datetime", "March 3, 2031 at 5:30 pm", datetime(2031, 3, 3, 17, 30)),
        ("boolean", "Yes", True),
        ("list", "Ann, Bob and Cy", ["Ann", "Bob", "Cy"]),
        ("list", '"Salt, fine" and "Tea"', ["Salt, fine", "Tea"]),
    ],
)
def test_a_value_is_converted_and_its_plain_spelling_reads_back(kind, text, value):
    parameter = Parameter(name="value", type=kind)
    assert convert(parameter, text) == value == convert(parameter, plain(value))


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("number", "1.500 €"),
        ("number", "5k"),
        ("number", "10 or 20"),
        ("integer", "2.5"),
        ("date", "03/04/2026"),
        ("date", "a week after 3 March 2031"),
        ("boolean", "maybe"),
        ("text", " "),
    ],
)
def test_what_is_ambiguous_is_refused(kind, text):
    with pytest.raises(trodden.InputError):
        convert(Parameter(name="value", type=kind), text)


WORDS = st.text("abcXYZ{}[]().*+\\é7", min_size=1, max_size=8)


@given(WORDS, WORDS, WORDS)
def test_a_sentence_made_from_a_template_fits_it(fixed, first, second):
    template = f'Put {{a}} {escaped(fixed)} under "{{b}}" now'
    assert {"a": first, "b": second} in fillings(
        template, f"put {first} {fixed} under “{second}” now."
    )


def test_fill_replaces_the_text_of_a_field_that_moves_its_caret(replay, other):
    other.pages["/"] = """<form action=/found><input name=q aria-label=Query value=open
        onfocus="this.setSelectionRange(99, 99)"></form>"""
    other.pages["/found"] = "<h1>Found</h1>"
    replay("""
        def run(page):
            page.get_by_label("Query").fill("closed")
            page.keyboard.press("Enter")
    """)
    assert [each.query for each in other.received if each.path == "/found"] == [{"q": "closed"}]


def test_a_pager_of_bare_arrows_is_followed(replay, other):
    other.pages[
        "/"
    ] = """<style>.pagination div { width: 9px; height: 9px; cursor: pointer }</style>
        <table><tr><th>Name<th>Town<tr><td id=who>Ada<td id=town>Leeds</table>
        <div class=pagination><div class=arrow-right-double></div><div class=arrow-right onclick="
          who.textContent = 'Bea'; town.textContent = 'York'; this.classList.add('disabled')"></div></div>"""
    body = 'def run(page):\n    return value_of(row(page, "Bea"), "Town")'
    assert replay(body).answer == ("York",)


def test_a_double_arrow_that_leads_to_the_next_page_is_followed(replay, other):
    def listing(request):
        page = int(request.query.get("page", 1))
        more = f"<a href=?page={page + 1}>»</a>" * (page < 3)
        return f"<table><tr><th>Name<th>Page<tr><td>Ada<td>{page}</table>{more}"

    other.pages["/"] = listing
    assert replay("def run(page):\n    return len(table(page))").answer == ("3",)


def test_a_list_that_is_still_loading_is_not_read_as_empty(replay, other):
    grid = (
        "<table role=grid><thead><tr><td role=gridcell>Name<td role=gridcell>Town"
        "<tbody><tr><td>Ada<td>Leeds</table>"
    )
    other.pages["/"] = f"""<main><p role=alert>Loading content.</main>
        <script>setTimeout(() => document.querySelector("main").innerHTML = "{grid}", 1500)</script>"""
    outcome = replay("def run(page):\n    return table(page)")
    assert outcome.data == ({"Name": "Ada", "Town": "Leeds"},)


def test_a_folded_section_is_opened_for_the_field_in_it(replay, other):
    other.pages["/"] = "<details><summary>Comments</summary><input id=new></details>"
    body = """
        def run(page):
            page.locator("#new").fill("Hello", timeout=300)
            return page.locator("#new").input_value()
    """
    assert replay(body).answer == ("Hello",)
