"""The grader of state, on runs that take other ways than the reference."""

import json
import shlex
import sys
import time
from datetime import datetime
from urllib.request import urlopen

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rl.notebook_suite import NOTE_AGENT, NOTE_AGENT_PASSES, notebook_suite
from support.library import tasklet_file
from support.server import Server, redirect
from support.suites import graded_by_state, sandbox

import trodden
from trodden.core.network import Exchange
from trodden.core.page import Cell, Element, Record, Snapshot
from trodden.suites.files import load_suite
from trodden.suites.pages import difference, logs_in, state_of

SET_OWNER = """
def run(page, lamp: Literal["1", "2"], owner: str):
    page.goto("/lamps/" + lamp)
    page.get_by_label("Owner").fill(owner)
    with commit():
        page.get_by_role("button", name="Save").click()

def check(page, lamp, owner):
    page.goto("/lamps/" + lamp)
    return holds(page.get_by_label("Owner"), owner)
"""
BY_SOCKET = """<script>const socket = new WebSocket(`ws://${location.host}${location.pathname}`);
document.forms[0].onsubmit = (event) => { event.preventDefault(); socket.send(document.forms[0].owner.value) }</script>"""


class Lamps(Server):
    """Each lamp has a form and a history. An owner can also be set by a second form."""

    script, delay, stumbles = "", 0, 0

    def reset(self):
        self.lamps = {n: {"owner": "Ann", "room": f"Room {n}"} for n in "123"}
        self.history = {n: ["made"] for n in self.lamps}
        self.filter, self.queue = "", []
        self.received.clear()

    def answer(self, request):
        if not request.path.startswith("/lamps/"):
            return self.pages.get(request.path, lambda _: "<h1>Lamps</h1>")(request)
        number = request.path.split("/")[2]
        for message in [sent for sent in self.received if sent.method == "SOCKET"]:
            self.lamps[message.path[-1]]["owner"] = message.body
        lamp, self.filter = self.lamps[number], request.query.get("q", self.filter)
        if request.method == "POST":
            self.queue.append((time.monotonic() + self.delay, number, request.form))
            return redirect(f"/lamps/{number}")
        while self.queue and self.queue[0][0] <= time.monotonic():
            _, saved, form = self.queue.pop(0)
            self.lamps[saved] |= form
            self.history[saved].append(f"changed to {form}")
        if self.stumbles:
            self.stumbles -= 1
            return "<h1>Loading</h1>"
        fields = "".join(
            f'<label>{key.title()} <input name={key} value="{text}"></label>'
            for key, text in lamp.items()
        )
        rows = "".join(
            f"<tr><td>{datetime.now():%H:%M:%S}<td>{said}" for said in self.history[number]
        )
        history = f"<table><thead><tr><th>When<th>What<tbody>{rows}</table>"
        return f"<h1>Lamp {number}</h1><input type=search value={self.filter!r}><form method=post>{fields}<button>Save</button></form>{history}{self.script}"

    def post(self, number, body, form="", query=""):
        """As an agent's browser would, and returns the traffic."""
        page = f"{self.url}/lamps/{number}"
        urlopen(page + query).close()
        urlopen(page + form, body.encode()).close()
        shown = Exchange(method="GET", url=page, document=True, status=200)
        sent = Exchange(
            method="POST",
            url=page + form,
            body=body,
            status=303,
            content_type="application/x-www-form-urlencoded",
        )
        return [shown.but(url=page + query), shown, sent, shown]


def suite_for(lamps, folder):
    lamps.reset()
    (folder / "owner.py").write_text(
        tasklet_file(SET_OWNER, "Give lamp {lamp} to {owner}", lamps.url)
    )
    trodden.import_library(folder / "owner.py", home=folder)
    options = sandbox(lamps, lamps.reset)
    trodden.synth(lamps.url, folder, count=1, from_library=True, home=folder, **options)
    return load_suite(folder), options


def graded(lamps, suite, options, writes, after_the_run=lambda: None):
    lamps.reset()
    (task,) = suite.tasks
    owner = task.instantiation_dict["owner"].replace(" ", "+")
    traffic = [
        sent for n, body, *form in writes for sent in lamps.post(n, body.format(owner), *form)
    ]
    after_the_run()
    return graded_by_state(suite, traffic, options)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    with Lamps() as lamps:
        yield lamps, *suite_for(lamps, tmp_path_factory.mktemp("suite"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("writes", "reason"),
    [
        ([(1, "owner={}&room=Room+1")], ""),
        ([(1, "owner={}", "/quick")], ""),
        ([(1, "owner=Bo", "/quick"), (1, "owner={}", "/quick")], ""),
        ([(2, "room=Hall"), (2, "room=Room+2"), (1, "owner={}")], ""),
        ([(1, "owner=Bo")], "The change is missing or wrong"),
        ([(2, "owner={}")], "The change is missing or wrong"),
        ([(1, "owner={}&room=Hall")], 'lacks "Room: Room 1", and has "Room: Hall"'),
        ([(1, "owner={}"), (3, "room=Hall", "/quick")], "The page /lamps/3"),
        ([(1, "owner={}&room=Hall", "", "?q=lit")], 'has "Room: Hall"'),
    ],
    ids=[
        "same",
        "other form",
        "corrected",
        "undone",
        "value",
        "record",
        "field",
        "extra",
        "filtered",
    ],
)
def test_a_run_is_judged_by_what_it_leaves(made, writes, reason):
    grade = graded(*made, writes)
    assert made[1].logs == ("When | What",)
    assert reason in grade.reason and grade.passed == (not reason)


@pytest.mark.slow
@pytest.mark.parametrize("when", ["check", "reference"])
def test_a_mishap_of_the_graders_own_does_not_fail_the_run(made, monkeypatch, when):
    lamps, reset, mishaps = made[0], made[0].reset, [1]

    def stumble():
        lamps.stumbles = mishaps.pop() if mishaps else 0

    def after_the_run():
        if when == "check":
            stumble()
        else:  # for its check and its run
            mishaps[0] = 2
            monkeypatch.setitem(lamps.pages, "/reset", lambda _: reset() or stumble() or "")

    assert graded(*made, [(1, "owner={}", "/quick")], after_the_run).passed
    assert not mishaps and not lamps.stumbles


@pytest.mark.slow
def test_an_app_that_saves_late_is_waited_for(tmp_path):
    with Lamps() as lamps:
        lamps.delay = 4
        suite, options = suite_for(lamps, tmp_path)
        assert graded(lamps, suite, options, [(1, "owner={}", "/quick")]).passed


@pytest.mark.slow
def test_a_write_by_socket_is_graded_by_eval(tmp_path):
    with Lamps() as lamps:
        lamps.script = BY_SOCKET
        suite, options = suite_for(lamps, tmp_path)
        assert suite.note(suite.tasks[0]).state.is_needed and not suite.tasks[0].requests
        assert trodden.evaluate(tmp_path, home=tmp_path, **options).passed == 1
        assert trodden.grade(tmp_path, tmp_path / "eval").passed == 1
        assert trodden.export_dataset(tmp_path, tmp_path / "own.jsonl", runs=tmp_path / "eval") == 4
        copier = f"import os, shutil; shutil.copytree({str(tmp_path / 'runs/0')!r}, os.environ['TRODDEN_RUN'], dirs_exist_ok=True)"
        grades = trodden.evaluate(
            tmp_path, agent=shlex.join([sys.executable, "-c", copier]), **options
        )
    assert "The change is missing or wrong" in grades.rows[0].reason
    assert not json.loads((tmp_path / "eval/0/state.json").read_text())["passed"]
    (tmp_path / "eval/0/state.json").unlink()
    assert "trodden eval" in trodden.grade(tmp_path, tmp_path / "eval").rows[0].reason


def test_eval_gives_each_job_a_copy_and_reads_its_state(tmp_path):
    options = notebook_suite(tmp_path, by_state=True)
    grades = trodden.evaluate(agent=NOTE_AGENT, jobs=2, **options)
    assert [row.passed for row in grades.rows] == NOTE_AGENT_PASSES, grades
    assert "The change is missing or wrong" in grades.rows[1].reason
    assert "Feed the cat" in grades.rows[2].reason


def page_with(rows, owner="Ann", comments=()):
    records = [
        Record(ref=f"{header}{at}", group=header, cells=(Cell(text=text, header=header),))
        for header, texts in (("History", rows), ("Comments", comments))
        for at, text in enumerate(texts)
    ]
    field = Element(ref="1", role="textbox", label="Owner", value=owner, method="POST")
    return state_of(
        Snapshot(url="", text="\n".join([*rows, *comments]), records=records, elements=(field,))
    )


@given(st.lists(st.text("abc", min_size=1), max_size=5), st.randoms())
def test_order_and_clocks_do_not_count_and_a_row_does(rows, random):
    one = page_with([f"{row} 09:15" for row in rows])
    other = [f"{row} 2 minutes ago" for row in random.sample(rows, len(rows))]
    assert not difference(one, page_with(other), ())
    assert difference(one, page_with([*other, "a 09:15"]), ())


def test_only_a_list_that_grows_by_an_edit_alone_is_a_history():
    before = page_with(["made 09:00"])
    edited = page_with(["made 09:00", "set 09:15"], "Bo")
    commented = page_with(["made 09:00"], "Ann", ["Hello 09:15"])
    both = page_with(["made 09:00", "set 09:15"], "Bo", ["Hello 09:15"])
    assert [logs_in([(before, after)]) for after in (edited, commented, both)] == [
        {"History"},
        set(),
        set(),
    ]
