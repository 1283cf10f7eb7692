"""A bad save behind a banner is `unsure`, also where the tasklet's own check is weak."""

import pytest
from batch.office_rows import INVOICE, stored
from support.crm import PROGRAMS, Crm
from support.notes import paths
from support.server import redirect

import trodden

VALUES = {
    "create": {"name": "Larch Homes", "email": "post@larch.example", "city": "Derby"},
    "edit": {"name": "Elm Bakery", "label": "Credit limit", "value": "7500"},
    "delete": {"name": "Elm Bakery"},
}


@pytest.mark.parametrize(
    ("style", "task", "fault", "words"),
    [
        ("list", "create", "blanked", '"Email" is now empty, and should be "post@larch.example"'),
        ("record", "create", "blanked", '"Email" is now empty'),
        ("reload", "create", "cut", '"Email" was cut short: it has "post@lar"'),
        ("banner", "create", "twice", 'lists "Larch Homes" 2 times'),
        ("list", "create", "over another", 'another record, "Cedar Tools", now has'),
        ("banner", "edit", "another blanked", '"Notes" is now empty'),
        ("record", "edit", "twice", '"Elm Bakery" 2 times'),
        ("list", "edit", "also elsewhere", 'another record, "Cedar Tools", now has "7500"'),
        ("reload", "delete", "another too", 'also lost "Cedar Tools"'),
    ],
)
def test_a_bad_save_is_unsure_and_the_message_says_what_differs(replay, style, task, fault, words):
    with Crm(style) as crm:
        crm.reset(fault)
        outcome = replay(PROGRAMS[task], VALUES[task], url=crm.url)
    assert (outcome.status, len(crm.writes)) == ("unsure", 1)
    assert words in outcome.message


def test_the_next_call_does_not_take_a_bad_save_for_done(replay):
    with Crm() as crm:
        crm.reset("twice")
        outcomes = [replay(PROGRAMS["create"], VALUES["create"], url=crm.url) for _ in range(2)]
    assert ([outcome.status for outcome in outcomes], len(crm.writes)) == (["unsure"] * 2, 1)
    assert "an earlier run made this change, but the site now lists" in outcomes[1].message


@pytest.mark.parametrize(
    ("style", "task"), [("record", "create"), ("banner", "edit"), ("list", "delete")]
)
def test_a_good_save_is_done(replay, style, task):
    with Crm(style) as crm:
        assert replay(PROGRAMS[task], VALUES[task], url=crm.url).status == "done"


def test_the_comparison_follows_no_link_of_a_row_but_its_name(replay, other):
    def listing(_):
        rows = "".join(
            f"<tr><td><a href=/write/claim><img alt=Claim></a><td>{request.form['name']}<td>open"
            for request in other.writes
            if request.method == "POST"
        )
        return f"<table><tr><th><th>Name<th>State{rows}</table><a href=/new>New</a>"

    other.pages |= {"/": listing, "/add": lambda _: redirect("/")}
    other.pages["/new"] = """<form method=post action=/add><label>Name <input name=name></label>
        <label>Notes <input name=notes value=None></label><button>Save</button></form>"""
    body = """
        def run(page, name):
            page.get_by_role("link", name="New").click()
            page.get_by_label("Name").fill(name)
            with commit():
                page.get_by_role("button").click()
        def check(page, name):
            return page.get_by_text(name).count() == 1
    """
    assert (replay(body, {"name": "Order plates"}).status, paths(other)) == ("done", ["/add"])


def test_like_records_that_others_add_meanwhile_are_no_doubles(office, home):
    def add_two_more(request):
        if request.method == "POST":
            office.invoices += [request.form | {"number": number} for number in ("C-2", "C-3")]
        return office._invoices(request, "new")

    office.pages["/invoices/new"] = add_two_more
    values = {"number": "C-1", "amount": "5", "day": "2031-03-04"}
    outcome = trodden.replay(stored(INVOICE, office, home), values, yes=True, home=home)
    assert (outcome.status, len(office.writes)) == ("done", 1)


def test_a_record_may_be_copied_on_purpose(replay, other):
    def listing(_):
        added = [request.form["what"] for request in other.writes]
        rows = "".join(
            f"<tr><td><a href=/entry?n={n}>Ada</a><td>{what}<td>{'May' if n else 'April'}"
            for n, what in enumerate(["Rent", *added])
        )
        return f"<table><tr><th>Payer<th>What<th>Month{rows}<tr><td><a href=/entry?n=9>Bo</a><td>Gas<td>May</table>"

    other.pages |= {"/": listing, "/entry": "<a href=/new>New</a>", "/add": lambda _: redirect("/")}
    other.pages["/new"] = """<form method=post action=/add><label>What <input name=what></label>
        <button>Save</button></form>"""
    body = """
        def run(page, what):
            page.get_by_role("row").filter(has_text=what).get_by_role("link").click()
            page.get_by_role("link", name="New").click()
            page.get_by_label("What").fill(what)
            with commit():
                page.get_by_role("button").click()
        def check(page, what):
            return page.get_by_text(what).count() == 2
    """
    assert (replay(body, {"what": "Rent"}).status, paths(other)) == ("done", ["/add"])


def test_a_section_that_gains_an_entry_is_not_another_record(replay, other):
    def ticket(_):
        notes = "".join(f"<p>{request.form['note']}" for request in other.writes)
        sections = {"Details": "", "Files": "", "Notes": notes}
        cards = "".join(
            f"<details class=part {'open' * bool(body)}><summary>{name}</summary><div>{body}</div></details>"
            for name, body in sections.items()
        )
        form = "<form method=post action=/add><label>Note <input name=note></label><button>Save</button></form>"
        table = "<table><tr><th>Day<th>Hours<tr><td>Monday<td>2<tr><td>Friday<td>1</table>"
        return f"<h1>Ticket</h1><div>{cards}</div>{table}{form}"

    other.pages |= {"/": ticket, "/add": lambda _: redirect("/")}
    body = """
        def run(page, note):
            page.get_by_label("Note").fill(note)
            with commit():
                page.get_by_role("button").click()
        def check(page, note):
            return page.get_by_text(note).count() == 1
    """
    assert (replay(body, {"note": "Oiled it"}).status, paths(other)) == ("done", ["/add"])
