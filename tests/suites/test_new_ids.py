"""The grader of state, where a new record gets another id than it had in the reference's run."""

import itertools
from collections import Counter
from urllib.request import urlopen
from uuid import uuid4

import pytest
from support.library import tasklet_file
from support.server import Server, html, redirect
from support.suites import graded_by_state, sandbox

import trodden
from trodden.core.network import Exchange
from trodden.suites.files import load_suite
from trodden.suites.new_ids import NewIds
from trodden.suites.pages import Line, PageState

ADD = """
def run(page, title: str):
    page.get_by_role("link", name="New").click()
    page.get_by_label("Title").fill(title)
    with commit():
        page.get_by_role("button", name="Save").click()

def check(page, title):
    return open_result(page) and holds(page.get_by_label("Title"), title)
"""


class Cards(Server):
    """No id is given twice, until a reset."""

    ends_on_list = False

    def __init__(self, is_random):
        super().__init__()
        self.is_random = is_random
        self.reset()

    def reset(self):
        self.ids = (
            iter(lambda: str(uuid4()), None) if self.is_random else map(str, itertools.count(71))
        )
        self.cards = {id: {"title": f"Old {id}", "place": "Desk"} for id in "12"}

    def answer(self, request):
        if request.path in self.pages:
            return super().answer(request)
        id = request.path.removeprefix("/cards/")
        if request.path == "/":
            rows = "".join(
                f"<tr><td><a href=/cards/{id}>{card['title']}</a><td>{id}"
                for id, card in self.cards.items()
            )
            return f"<a href=/cards/new>New</a><table><tr><th>Title<th>Number{rows}</table>"
        if id != "new" and id not in self.cards:
            return html("<h1>Not found</h1>", 404)
        if request.method == "POST":
            return self._save(id, request.form)
        card = self.cards.get(id, {"title": "", "place": "Desk"})
        fields = "".join(
            f"<label>{key.title()} <input name={key} value='{text}'></label>"
            for key, text in card.items()
        )
        return f"<h1>Card {id}</h1><form method=post>{fields}<button>Save</button></form>"

    def _save(self, id, form):
        if "remove" in form:
            del self.cards[id]
            return redirect("/")
        id = next(self.ids) if id == "new" else id
        self.cards[id] = self.cards.get(id, {"place": "Desk"}) | form
        self.cards[id] = {key: self.cards[id][key] for key in ("title", "place")}
        return redirect("/" if self.ends_on_list else f"/cards/{id}")

    def post(self, url, body):
        """As an agent's browser would, and returns the traffic."""
        with urlopen(url, body.encode()) as reply:
            shown = Exchange(method="GET", url=url, document=True, status=200)
            kind = "application/x-www-form-urlencoded"
            sent = Exchange(method="POST", url=url, body=body, status=303, content_type=kind)
            return [shown, sent, shown.but(url=reply.url)]


def suite_for(cards, program, folder):
    (folder / "add.py").write_text(tasklet_file(program, "Add the card {title}", cards.url))
    trodden.import_library(folder / "add.py", home=folder)
    options = sandbox(cards, cards.reset)
    trodden.synth(cards.url, folder, count=1, from_library=True, home=folder, **options)
    return load_suite(folder), options


@pytest.fixture(scope="module", params=[False, True], ids=["counted", "random"])
def made(request, tmp_path_factory):
    with Cards(request.param) as cards:
        yield cards, *suite_for(cards, ADD, tmp_path_factory.mktemp("suite"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("posts", "reason"),
    [
        (["+title={}&place=Desk"], ""),
        (["+title=Oops", "remove=1", "+title={}"], ""),
        (["+title=Oops", "title={}"], ""),
        (["+title=Oops", "remove=1", "+title={}&place=Hall"], 'and has "Place: Hall"'),
        (["+title=Oops", "+title={}"], "The page /"),
        (["+title=Oops"], "The change is missing or wrong"),
    ],
    ids=["same", "second try", "renamed", "field", "one too many", "value"],
)
def test_a_new_record_is_known_under_another_id(made, posts, reason):
    """A post with a plus makes a card, and any other goes to the page that is open."""
    cards, suite, options = made
    cards.reset()
    title, traffic = suite.tasks[0].instantiation_dict["title"].replace(" ", "+"), []
    for body in posts:
        url = f"{cards.url}/cards/new" if body[0] == "+" else traffic[-1].url
        traffic += cards.post(url, body.lstrip("+").format(title))
    grade = graded_by_state(suite, traffic, options)
    assert reason in grade.reason and grade.passed == (not reason)


@pytest.mark.slow
def test_a_new_records_page_is_read_though_no_run_opens_it(tmp_path):
    by_list = ADD.partition("    return open_result")[0] + "    return exists(page, title)"
    with Cards(is_random=False) as cards:
        cards.ends_on_list = True
        suite, options = suite_for(cards, by_list, tmp_path)
        title = suite.tasks[0].instantiation_dict["title"].replace(" ", "+")
        traffic = cards.post(f"{cards.url}/cards/new", f"title={title}&place=Hall")
        assert 'has "Place: Hall"' in graded_by_state(suite, traffic, options).reason


def listing(*links):
    return PageState(Counter(), links=tuple(Line(*link) for link in links))


def test_a_record_that_is_gone_is_not_taken_for_the_references():
    """Its page still opens, and the history links to it."""
    gone = PageState(Counter([Line("", "No such note")]))
    found = {"/": listing(("Notes", "/note/9"), ("History", "/note/8")), "/note/8": gone}
    wanted = {"/": listing(("Notes", "/note/8"), ("History", "/note/8")), "/note/8": listing()}
    ids = NewIds.between(found | {"/note/9": listing()}, wanted, [], ["History"])
    assert ids.renamed(found | {"/note/9": listing()}) == found | {"/note/8": listing()}
    assert ids.masked("Note 9 of 19") == ids.masked("Note 8 of 19") != ids.masked("Note 8 of 18")
