"""A direct replay gives the browser's result, or leaves the run to the browser before it writes."""

import shutil
import subprocess
import sys
import time

import pytest
from aiohttp import web
from support.command import trodden as command
from support.files import everything_in
from support.library import tasklet_file
from support.stock import COUNTING_PROGRAM, PROGRAM, Stock

import trodden
from trodden.direct import fast_path

TASK = "Set the count of {name} to {count}"
slow = pytest.mark.slow
both_ways = pytest.mark.parametrize("way", ["form", "scriptless"])


def learn(app, home, program=PROGRAM, runs=(("Ash", 5), ("Elm", 400))):
    (path := home.parent / "count.py").write_text(tasklet_file(program, TASK, app.url))
    trodden.import_library(path, home=home)
    for name, count in runs:
        assert replay(home, name, count).path == "browser"


def replay(home, name, count, **options):
    values = {"name": name, "count": str(count)}
    return trodden.replay("count", values, **{"home": home, "yes": True} | options)


@pytest.fixture(scope="module")
def _learned(tmp_path_factory):
    apps = {}
    yield apps, tmp_path_factory
    for app, _ in apps.values():
        app.__exit__()


@pytest.fixture
def learned(_learned, home):
    """Gives an app of a kind, on which the home's tasklet has run twice."""
    apps, folders = _learned

    def app_of(kind):
        if kind not in apps:
            app = Stock("form" if kind == "scriptless" else kind)
            apps[kind] = app, folders.mktemp(kind) / "home"
            learn(*apps[kind], COUNTING_PROGRAM if kind == "scriptless" else PROGRAM)
        app, first_home = apps[kind]
        shutil.copytree(first_home, home)
        app.reset()
        return app

    return app_of


@pytest.mark.parametrize(
    "kind", ["form", "scriptless", "rest", pytest.param("graphql", marks=slow)]
)
def test_the_whole_record_is_sent_as_it_is_now_with_a_fresh_token(learned, home, kind):
    app = learned(kind)
    expected = app.named("Ivy") | {"bed": "Moved just now", "count": 77}
    app.named("Ivy")["bed"] = "Moved just now"
    outcome = replay(home, "Ivy", 77)
    assert (outcome.status, outcome.path, app.named("Ivy")) == ("done", "direct", expected)
    (write,) = outcome.writes
    assert (str(write), write.state, app.saved) == ("Count: 37 → 77 for Ivy", "confirmed", ["Ivy"])
    assert not any(word in everything_in(home) for word in ("Moved just", "Bed A", "k0000"))


@both_ways
def test_a_box_that_is_off_stays_off_and_the_edit_can_be_undone(learned, home, way):
    app = learned(way)
    app.named("Fig")["hardy"] = False
    before = dict(app.named("Fig"))
    assert (replay(home, "Fig", 8).path, app.named("Fig")) == ("direct", before | {"count": 8})
    assert (trodden.undo(yes=True, home=home).status, app.named("Fig")) == ("done", before)


@both_ways
def test_a_look_alike_is_told_apart_and_a_twin_is_not_chosen(learned, home, way):
    app = learned(way)
    app.plants = {1: app.named("Holly") | {"id": 1, "name": "Fig Tree"}} | app.plants
    assert (replay(home, "Fig", 8).path, app.saved) == ("direct", ["Fig"])
    app.plants[1]["name"] = "Fig"
    outcome = replay(home, "Fig", 9)
    assert (outcome.status, outcome.path, app.saved) == ("failed", "browser", ["Fig"])
    assert "2 records fit" in outcome.message


@pytest.mark.parametrize(
    ("trait", "words"),
    [
        pytest.param(
            {"extra": "<input name=owner required aria-label=Owner>"}, "no request", marks=slow
        ),
        ({"fault": "signed out"}, "sign-in has expired"),
    ],
)
@both_ways
def test_a_surprise_leaves_the_run_to_the_browser_before_any_write(
    learned, home, way, trait, words
):
    app = learned(way)
    vars(app).update(trait)
    outcome = replay(home, "Fig", 8)
    assert (outcome.status, outcome.path, app.writes) == ("failed", "browser", [])
    assert words in outcome.message


def test_a_value_that_a_script_may_treat_otherwise_goes_to_the_browser(learned, home):
    app = learned("rest")
    assert (replay(home, "Fig", 600).path, app.named("Fig")["bulk"]) == ("browser", True)


@slow
@pytest.mark.parametrize("program", [PROGRAM, COUNTING_PROGRAM], ids=["form", "scriptless"])
@pytest.mark.parametrize("rule", ["this.value * 2", "this.value > 500"])
def test_a_field_that_a_script_computes_is_never_guessed(home, rule, program):
    with Stock("form") as app:
        app.extra = f"<script>document.forms[0].count.oninput = function () {{ this.form.bulk.value = {rule} }}</script>"
        learn(app, home, program)
        outcome = replay(home, "Fig", 600)
        assert (outcome.status, outcome.path) == ("done", "browser")
        assert app.writes[-1].form["bulk"] in ("1200", "true")
        assert replay(home, "Ivy", 550).path == "browser"
        shown = command("show", "count", "--home", home).stdout
        assert ("no fast path" in shown and '"bulk"' in shown) == ("*" in rule)


@pytest.mark.parametrize(("fault", "words"), [("blanks", "is now empty"), ("doubles", "2 times")])
@both_ways
def test_a_bad_save_is_unsure(learned, home, way, fault, words):
    app = learned(way)
    app.fault = fault
    outcome = replay(home, "Fig", 8)
    assert (outcome.status, outcome.path, words in outcome.message) == ("unsure", "direct", True)


@both_ways
def test_after_the_write_the_browser_only_checks(learned, home, way):
    app = learned(way)
    outcome = replay(home, "Fig", 9001)
    assert (outcome.status, "That is too many" in outcome.message) == ("failed", True)
    assert ([write.state for write in outcome.writes], len(app.writes)) == (["rejected"], 1)


@both_ways
def test_retry_after_is_obeyed(learned, home, way):
    app, times = learned(way), []
    app.refusals = [web.Response(status=429, headers={"Retry-After": "1"})]
    answer, app.answer = (
        app.answer,
        lambda request: times.append(time.monotonic()) or answer(request),
    )
    assert (replay(home, "Fig", 8).path, times[1] - times[0] >= 1) == ("direct", True)
    app.refusals, count = [web.Response(status=429, headers={"Retry-After": "900"})], len(times)
    assert ("wait 900 s" in replay(home, "Fig", 9).message, len(times)) == (True, count + 1)
    del app.answer


def test_without_approval_nothing_is_sent_directly(learned, home):
    app = learned("form")
    assert (replay(home, "Fig", 8, yes=False).status, app.writes) == ("needs_approval", [])


@slow
@both_ways
def test_a_sample_that_differs_drops_the_fast_path(learned, home, way, monkeypatch):
    app = learned(way)
    app.extra = "<script>document.forms[0].onsubmit = () => { document.forms[0].bulk.value = 'true' }</script>"
    monkeypatch.setattr(fast_path, "SAMPLE_EVERY", 1)
    assert replay(home, "Fig", 8).path == "browser"
    monkeypatch.undo()
    assert (replay(home, "Ivy", 8).path, app.named("Ivy")["bulk"]) == ("browser", True)


@both_ways
def test_a_batch_and_a_sentence_run_directly_with_no_playwright(learned, home, way, tmp_path):
    app = learned(way)
    (rows := tmp_path / "rows.csv").write_text("name,count\nFig,1\nHolly,2\n")
    script = f"""import sys, trodden
ran = [*trodden.run_batch("count", {str(rows)!r}, yes=True, home={str(home)!r}).rows]
ran += [trodden.run("Set the count of Ivy to 3", {app.url!r}, yes=True, home={str(home)!r})]
print(*[one.path for one in ran], "playwright" in sys.modules)"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert ended.stdout.split() == ["direct", "direct", "direct", "False"], ended.stderr
    assert [app.named(name)["count"] for name in ("Fig", "Holly", "Ivy")] == [1, 2, 3]


@slow
@pytest.mark.parametrize("kind", ["form", "rest"])
def test_an_answer_is_read_directly(home, kind):
    program = (
        PROGRAM.partition("def run")[0]
        + 'def run(page, name, count: int):\n    open_plant(page, name)\n    return int(page.get_by_label("Count").input_value()) + count'
    )
    with Stock(kind) as app:
        learn(app, home, program)
        outcome = replay(home, "Ivy", 100, yes=False)
        assert (outcome.answer, outcome.path) == (("137",), "direct")


@slow
def test_a_field_that_the_api_leaves_out_while_it_is_empty_is_logged_as_it_was(home):
    program = PROGRAM.replace("count: int", "count").replace('"Count"', '"Note"')
    with Stock("rest") as app:
        learn(app, home, program, runs=(("Ash", "dry"), ("Elm", "wetter")))
        edits = [replay(home, "Ivy", "damp"), replay(home, "Ash", "moist")]
        assert [str(edit.writes[0]) for edit in edits] == [
            "Note: damp for Ivy",
            "Note: dry → moist for Ash",
        ]
        assert (edits[0].path, app.named("Ivy")["note"]) == ("direct", "damp")
