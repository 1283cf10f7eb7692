"""On pages with no scripts, a replay does only what the browser has been seen to do alike."""

from html import escape

import pytest
from support.library import tasklet_file
from support.server import Server, html, redirect

import trodden

pytestmark = pytest.mark.slow

SHELVE = """
def book_row(page, title):
    rows = page.locator("tbody tr:visible").filter(has=page.get_by_text(title, exact=True))
    if rows.count() != 1:
        raise NotFound(f"{rows.count()} books are called so.")
    return rows

def run(page, title, shelf):
    page.goto("/books")
    book_row(page, title).get_by_role("link").click()
    page.get_by_role("button", name="Move").click()
    if shelf == "Attic":
        page.get_by_role("button", name="Wrap it").click()
    page.get_by_role("textbox", name="Shelf").fill(shelf)
    with commit():
        page.get_by_role("button", name="Save").click()

def check(page, title, shelf):
    page.goto("/books")
    return book_row(page, title).get_by_role("cell").last.inner_text() == shelf
"""
COUNT = """
def run(page, title, shelf):
    page.goto("/books")
    return len(table(page, shelf))
"""
FORM = """<h1>{title}</h1><button aria-controls=move onclick="move.className = ''">Move</button>
<form id=move class=folded method=post><label>Shelf <input name=shelf value="{shelf}"></label>
<input name=spare value=none aria-label=Spare><input type=hidden name=wrapped value=no>
<button type=button onclick="form.wrapped.value = 'yes'">Wrap it</button><button>Save</button></form>
<script>move.spare.disabled = true</script>"""


class Library(Server):
    """Its start page chooses the branch, which a cookie then has."""

    def __init__(self):
        super().__init__()
        shelves = {"Emma": "Hall", "Kim": "Hall", "Nana": "Study", "She": "Porch", "We": "Hall"}
        self.books = [{"title": title, "shelf": shelf} for title, shelf in shelves.items()]
        self.start = f"{self.url}/east"

    def answer(self, request):
        if request.path == "/style.css":
            sheet = html("")
            sheet.content_type, sheet.text = "text/css", ".folded, .lent { display: none }"
            return sheet
        if request.path == "/east":
            reply = html("<h1>East branch</h1>")
            reply.set_cookie("branch", "east")
            return reply
        if request.cookies.get("branch") != "east":
            return "<h1>West branch</h1>"
        return (
            "<link rel=stylesheet href=/style.css>" + self._page(request)
            if request.method == "GET"
            else self._save(request)
        )

    def _page(self, request):
        if request.path != "/books":
            book = self.books[int(request.path.rpartition("/")[2])]
            return FORM.format(**{name: escape(text) for name, text in book.items()})
        rows = "".join(
            f"<tr class='{book.get('class', '')}'><td><a href=/books/{number}>{book['title']}</a><td>{book['shelf']}"
            for number, book in enumerate(self.books)
        )
        return f"<h1>Books</h1><table><thead><tr><th>Title<th>Shelf<tbody>{rows}</table>"

    def _save(self, request):
        self.books[int(request.path.rpartition("/")[2])]["shelf"] = request.form["shelf"]
        return redirect("/books")


@pytest.fixture
def library():
    with Library() as app:
        yield app


def learned(app, home, program, *runs):
    path = home.parent / "shelve.py"
    path.write_text(tasklet_file(program, "Put {title} in the {shelf}", app.start))

    def replay(title, shelf):
        return trodden.replay(str(path), {"title": title, "shelf": shelf}, home=home, yes=True)

    assert [replay(*run).path for run in runs] == ["browser"] * len(runs)
    return replay


def test_it_sends_what_the_browser_sends_and_heeds_the_style_sheet(library, home):
    replay = learned(library, home, SHELVE, ("Emma", "Den"), ("Kim", "Kitchen"))
    library.books.append({"title": "Nana", "shelf": "Gone", "class": "lent"})
    outcome = replay("Nana", "Porch")
    assert (outcome.status, outcome.path) == ("done", "direct")
    assert (library.writes[-1].path, library.writes[-1].form) == (
        "/books/2",
        {"shelf": "Porch", "wrapped": "no"},
    )
    assert str(outcome.writes[0]) == "Shelf: Study → Porch for Nana"
    assert trodden.undo(yes=True, home=home).status == "done"
    assert library.books[2]["shelf"] == "Study"


def test_a_click_that_no_run_has_shown_to_be_idle_is_left_to_the_browser(library, home):
    replay = learned(library, home, SHELVE, ("Emma", "Den"), ("Kim", "Kitchen"))
    for title in ("She", "We"):
        assert (replay(title, "Attic").path, library.writes[-1].form["wrapped"]) == (
            "browser",
            "yes",
        )
    assert (replay("Nana", "Porch").path, len(library.writes)) == ("direct", 5)


def test_a_link_that_the_barrier_would_hold_is_not_followed(library, home):
    program = 'def run(page, title, shelf):\n    page.goto("/books")\n    page.get_by_role("link", name=title).click()'
    replay = learned(library, home, program, ("Emma", "any"), ("Kim", "any"))
    library.books[2]["title"] = "Delete"
    assert replay("She", "any").path == "direct"
    replay("Delete", "any")
    assert "/books/2" not in [request.path for request in library.received]


def test_an_answer_is_trusted_once_it_has_differed(library, home):
    replay = learned(library, home, COUNT, ("any", "Study"), ("any", "Porch"), ("any", "Hall"))
    library.books.append({"title": "Pnin", "shelf": "Hall"})
    outcome = replay("any", "Hall")
    assert (outcome.path, outcome.answer) == ("direct", ("4",))


def test_the_browser_loads_the_start_page_once_and_keeps_what_it_set(library, home, monkeypatch):
    monkeypatch.setenv("TRODDEN_DIRECT", "off")
    assert learned(library, home, SHELVE)("Emma", "Den").status == "done"
    paths = [request.path for request in library.received]
    assert (paths.count("/east"), library.books[0]["shelf"]) == (1, "Den")
