"""Ways to speak of records and values that are not the site's own, on one small site."""

import pytest

import trodden

pytestmark = pytest.mark.slow

STAFF = [
    ("Priya Nair", "2021-03-04", "Yes", "Pollen", 41000),
    ("Tom Ash", "2019-06-01", "No", "Nuts", 30000),
    ("Tom Reed", "2020-01-09", "Yes", "None", 52000),
    ("Olga Berg", "2023-11-20", "Yes", "Wool", 28000),
]
ROWS = "".join(
    f"<tr><td><a href=/staff/{n}>{name}</a><td>{joined}<td>{active}<td><form method=post action=/write/{n}/delete>"
    "<button>Delete</button></form>"
    for n, (name, joined, active, *_) in enumerate(STAFF, 1)
)
LIST = f"""<title>Staff - Mill</title><h1>Staff</h1><h2>Teams</h2><a class=btn href=/staff/new>Add staff</a>
<table><tr><th>Name<th>Joined<th>Active<th>{ROWS}</table>"""
PERSON = """<title>{1} - Mill</title><h1>{1}</h1><dl><dt>Allergies<dd>{4}<dt>Shift duration<dd>8 hours</dl>
<form method=post action=/write/{0}><label>Salary <input name=salary value={5}></label><button>Save</button></form>
<form method=post action=/write/{0}/in><button>Check in</button></form>
<form method=post action=/write/{0}/out><button>Check out</button></form>
<button onclick="fetch('/write/{0}/vetted', {{method: 'POST'}})">Vet</button>"""
NEW = """<title>Add staff - Mill</title><h1>Add staff</h1><form method=post action=/write/new>
<label>First name <input name=first required></label><label>Last name <input name=last required></label>
<button>Save</button></form>"""


@pytest.fixture
def mill(other):
    other.pages |= {"/": LIST, "/staff/new": NEW} | {
        f"/staff/{n}": PERSON.format(n, *each) for n, each in enumerate(STAFF, 1)
    }
    return other


@pytest.mark.parametrize(
    ("task", "answer"),
    [
        ("What is Priya allergic to?", ("Pollen",)),
        ("How long is Olga Berg's shift?", ("8 hours",)),
        ("Who is the second newest of the staff?", ("Priya Nair",)),
        ("Which staff are not active?", ("Tom Ash",)),
        ("What is Tom allergic to?", None),
    ],
)
def test_a_question(mill, home, task, answer):
    outcome = trodden.run(task, mill.url, home=home)
    assert (outcome.answer or None, mill.writes) == (answer, [])


@pytest.mark.parametrize(
    ("task", "path", "form"),
    [
        ("Raise Tom Ash's salary by 10%", "/write/2", {"salary": "33000"}),
        ("Add Lena Holt to the staff", "/write/new", {"first": "Lena", "last": "Holt"}),
        ("Olga Berg has arrived, check her in", "/write/4/in", {}),
        ("Could you vet Tom Reed?", "/write/3/vetted", {}),
    ],
)
def test_a_change(mill, home, task, path, form):
    trodden.run(task, mill.url, home=home, yes=True)
    assert [(each.path, each.form) for each in mill.writes] == [(path, form)]


def test_neither_of_two_records_goes_if_one_is_not_there(mill, home):
    outcome = trodden.run("Delete Tom Ash and Ivan Holt", mill.url, home=home, yes=True)
    assert (outcome.status != "done", mill.writes) == (True, [])
