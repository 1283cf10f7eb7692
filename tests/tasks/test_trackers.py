"""The habits of issue trackers and boards, each on a tiny site."""

import pytest
from support.server import redirect

import trodden

pytestmark = pytest.mark.slow

TITLES = [
    "Delete the old price lists",
    "Unsubscribe link leads to an error page",
    "Allow family accounts",
    "Move the tills",
]
ROWS = "".join(
    f"<tr><td>{n}<td><a href=/issues/{n}>{title}</a>" for n, title in enumerate(TITLES, 1)
)
LIST = f"<title>Issues - Desk</title><h1>Issues</h1><table><tr><th>ID<th>Title{ROWS}</table>"
FORM = """<form method=post action=/write/{n}><table>
<tr><th>Status<td><select name=issue[status]><option>open<option>resolved</select>
<th>Assignee<td><select name=issue[owner]><option><option>Ada Byron<option>Tom Ash</select>
<tr><th>Start date<td><input type=date name=issue[start]><th>Due date<td><input type=date name=issue[due]>
<tr><th>Job title<td><input name=issue[job] value=Clerk><th>Parent issue<td><input name=issue[parent]>
</table><button>Save</button></form>"""
BLANK = {"status": "open", "owner": "", "start": "", "due": "", "job": "Clerk", "parent": ""}


@pytest.fixture
def tracker(other):
    other.pages["/"] = LIST
    for n, title in enumerate(TITLES, 1):
        other.pages[f"/issues/{n}"] = (
            f"<title>Bug #{n}: {title} - Desk</title><h1>Bug #{n}: {title}</h1>{FORM.format(n=n)}"
        )
    return other


@pytest.mark.parametrize(
    ("task", "number", "changed"),
    [
        ("The unsubscribe link issue is fixed, mark it as resolved", 2, {"status": "resolved"}),
        ("Assign the family accounts ticket to Ada Byron", 3, {"owner": "Ada Byron"}),
        ("Set the due date of #1 to 3 March 2031", 1, {"due": "2031-03-03"}),
        (
            "Change the job title of issue 4 to Head of Sales in the issues list",
            4,
            {"job": "Head of Sales"},
        ),
    ],
)
def test_a_record_by_a_phrase_or_its_number(tracker, home, task, number, changed):
    trodden.run(task, tracker.url, home=home, yes=True)
    sent = {f"issue[{name}]": value for name, value in (BLANK | changed).items()}
    assert [(each.path, each.form) for each in tracker.writes] == [(f"/write/{number}", sent)]


def test_a_phrase_that_two_titles_have_is_not_acted_on(tracker, home):
    tracker.pages["/"] = LIST.replace(
        "Move the tills", "Family accounts are billed twice over the winter"
    )
    outcome = trodden.run(
        "Assign the family accounts ticket to Ada Byron", tracker.url, home=home, yes=True
    )
    assert (outcome.status != "done", tracker.writes) == (True, [])


BOARD = """<title>Board</title><h1>Rowan</h1><a href=/{0}>{1}</a><dialog></dialog><script>
document.querySelector('a').onclick = (event) => {{ event.preventDefault(); fetch(event.target.href).then((reply) => reply.text())
.then((text) => {{ const box = document.querySelector('dialog'); box.innerHTML = text.replace('<!--', ''); box.showModal(); }}); }}
</script>"""


@pytest.mark.parametrize(
    ("task", "link", "fragment", "sent"),
    [
        ("Change the colour of Rowan to Red", "Edit", "<label>Colour <input name=c value=Blue></label><!--<button>Save</button>", "c=Red"),
        ("Close Rowan", "Close", "<p>Close Rowan?</p><input type=hidden name=sure value=1><button>Yes</button>", "sure=1"),
    ],
)  # fmt: skip
def test_a_link_whose_page_a_script_shows_in_a_dialog(other, home, task, link, fragment, sent):
    other.pages |= {
        "/": BOARD.format(link.lower(), link),
        f"/{link.lower()}": f"<form method=post action=/write>{fragment}</form>",
    }
    trodden.run(task, other.url, home=home, yes=True)
    assert [each.body for each in other.writes] == [sent]


def test_a_save_that_a_dialog_asks_about(other, home):
    other.pages[
        "/"
    ] = """<h1>Rowan</h1><form method=post action=/write id=plant><label>Name <input name=n value=Rowan></label>
    <label>Colour <input name=c value=Blue></label><button type=button onclick="ask.showModal()">Save</button></form>
    <dialog id=ask>Others may be editing this. <button form=plant>Save</button></dialog>"""
    trodden.run("Change the colour of Rowan to Red", other.url, home=home, yes=True)
    assert [each.form for each in other.writes] == [{"n": "Rowan", "c": "Red"}]


def test_publishing_is_not_saving_a_draft(other, home):
    other.pages["/"] = (
        "<h1>Rowan</h1><form method=post action=/write><button>Save draft</button><button name=live>Publish</button>"
    )
    trodden.run("The Rowan draft is ready, please publish it", other.url, home=home, yes=True)
    assert [each.body for each in other.writes] == ["live="]


def test_an_empty_value_is_not_the_next_label(other, home):
    lines = "".join(f"<div class=line><div class=label>{label}:</div><div>{value}</div></div>" for label, value in (("Due date", ""), ("Done", "30%")))  # fmt: skip
    other.pages |= {"/": lambda _: redirect("/rowan"), "/rowan": f"<h1>Rowan</h1>{lines}"}
    assert trodden.run("What is the due date of Rowan?", other.url, home=home).answer is None


def test_a_lists_own_link_is_not_that_of_the_row_whose_menu_is_open(other, home):
    row = """<tr><td>{0}<td>2 h<td><button onclick="menu.innerHTML = '<button>Copy</button>'">Actions</button>"""
    rows = "".join(map(row.format, ("Rowan", "Hazel", "Alder")))
    other.pages["/"] = lambda _: redirect("/times")
    other.pages["/times"] = (
        f"<h1>Times</h1><a href=/times/new>Log time</a><table><tr><th>Plant<th>Spent<th>{rows}</table><div id=menu>"
    )
    other.pages["/times/new"] = (
        "<h1>Log time</h1><form method=post action=/write><label>Hours <input name=h></label><button>Create</button>"
    )
    outcome = trodden.run("Log 3 hours on Hazel", other.url, home=home, yes=True)
    assert (outcome.status != "done", other.writes) == (True, [])


@pytest.mark.parametrize(
    ("task", "titles"),
    [
        ("Move the Rowan page under Trees", []),
        ("Move the Rowan page to Trees", []),
        ("Change the Rowan page to Trees", ["Trees"]),
    ],
)
def test_a_move_is_no_new_name(other, home, task, titles):
    other.pages[
        "/"
    ] = """<h1>Rowan</h1><form method=post action=/write><label>Page title <input name=t value=Rowan></label>
    <button>Save</button></form>"""
    trodden.run(task, other.url, home=home, yes=True)
    assert [each.form["t"] for each in other.writes] == titles
