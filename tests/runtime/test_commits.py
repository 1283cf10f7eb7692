"""The commit loop, from tasklet files, judged by what the server received."""

import asyncio

import pytest
from aiohttp import web
from support.library import tasklet_file
from support.notes import ADD, CHECK, SAVE, paths, serve_notes
from support.server import redirect
from support.suites import sandbox
from support.tasks import LIMIT

import trodden
from trodden.api.calls import settings_for, wait
from trodden.runtime import proof
from trodden.runtime.program import tasklet_of
from trodden.suites.app import open_app

EACH = """
def run(page, texts: list[str]):
    for text in texts:
        page.get_by_label("Text").fill(text)
        with commit():
            page.get_by_role("button", name="Save").click()

def check(page, texts):
    return page.get_by_role("listitem").all_inner_texts() == texts
"""


def test_an_imported_file_is_matched_to_a_sentence_at_once(imported, run, office):
    imported(LIMIT, "Let {name} owe {limit}", office.url)
    outcome = run("let Maple Dairy owe $1,250.50.", tier="library")
    (write,) = outcome.writes
    assert (outcome.status, write.state, write.record) == ("done", "confirmed", "Maple Dairy")
    assert [(each.field, each.old, each.new) for each in write.changes] == [
        ("Credit limit", "2500", "1250.50")
    ]
    assert paths(office) == ["/customers/15"]
    again = run("Let Maple Dairy owe 1250.50", tier="library")
    assert (again.status, "already so" in again.message, len(office.writes)) == ("done", True, 1)


def test_a_partial_name_is_offered_and_not_acted_on(replay, office):
    outcome = replay(LIMIT, {"name": "Birch", "limit": "5"}, url=office.url)
    assert (outcome.status, office.writes) == ("failed", [])
    assert "'Birch Legal Services'" in outcome.message and "Line 10" in outcome.message


def test_a_method_that_is_not_called_is_explained(replay, office):
    body = "def run(page):\n    by_role = page.get_by_role\n    return by_role('link').count()"
    assert "cannot be kept in a variable" in replay(body, url=office.url).message


def test_a_failure_gives_its_line_its_locator_and_what_the_page_has(replay, office):
    body = LIMIT.replace(
        'page.get_by_label("Credit limit").fill(',
        'page.get_by_label("Credit cap").fill(timeout=300, value=',
    )
    message = replay(body, {"name": "Aspen Foods", "limit": "5"}, url=office.url).message
    assert "Line 14" in message and "get_by_label('Credit cap')" in message
    assert 'has: textbox "Credit limit"' in message


@pytest.mark.parametrize(
    ("on_save", "sent"),
    [
        (f"post('/draft').then(() => {SAVE})", ["/draft", "/notes"]),
        (f"setTimeout(() => {SAVE}, 2000)", ["/notes"]),
        (f"post('/draft').then(() => setTimeout(() => {SAVE}, 1000))", ["/draft", "/notes"]),
        (f"confirm('Sure?') && {SAVE}", ["/notes"]),
    ],
    ids=["two requests", "in the background", "a queue", "a native dialog"],
)
def test_all_that_the_block_causes_is_sent_and_logged(replay, other, home, on_save, sent):
    notes = serve_notes(other, on_save)
    assert (replay(ADD, {"text": "milk"}).status, notes, paths(other)) == ("done", ["milk"], sent)
    logged = [entry.write for entry in trodden.write_log(home=home)]
    assert [(write.url, write.state) for write in logged] == [
        (other.url + path, "confirmed") for path in sent
    ]


def test_a_save_that_shows_later_is_waited_for(replay, other):
    notes = serve_notes(other)

    def queue(request):
        asyncio.get_running_loop().call_later(2, notes.append, "milk")
        return web.Response(status=202)

    other.pages["/notes"] = queue
    assert (replay(ADD, {"text": "milk"}).status, paths(other)) == ("done", ["/notes"])


@pytest.mark.parametrize(
    ("end", "status"), [("Completed", "done"), ("Failed: no stock", "unsure"), ("Queued", "unsure")]
)
def test_the_row_of_a_queued_job_proves_nothing_until_it_has_ended(
    replay, other, monkeypatch, end, status
):
    monkeypatch.setattr(proof, "QUEUED_PATIENCE_S", 30 if end != "Queued" else 0)
    states = []

    def page(_):
        rows = [
            ("tea", "Failed"),
            ("eggs", "Completed"),
            *(("milk", state) for state in states[:1]),
        ]
        states[:1] = [end] if states else []
        cells = "".join(f"<tr><td>{name}<td>{state}" for name, state in rows)
        return f"""<button onclick="fetch('/jobs', {{method: 'POST'}})">Go</button><table><tr><th>Item<th>State{cells}</table>"""

    other.pages |= {
        "/": page,
        "/jobs": lambda _: states.append("Queued") or web.Response(status=202),
    }
    body = """
def run(page, item):
    with commit():
        page.get_by_role("button").click()

def check(page, item):
    return page.get_by_role("cell", name=item).count() > 0
"""
    outcome = replay(body, {"item": "milk"})
    assert (outcome.status, end in outcome.message, paths(other)) == (
        status,
        status != "done",
        ["/jobs"],
    )


def test_a_write_outside_the_block_stays_held(replay, other):
    serve_notes(other)
    body = 'def run(page):\n    page.get_by_role("button").click()\n    return page.title()'
    outcome = replay(body)
    assert (outcome.status, other.writes, "POST /notes" in outcome.message) == ("unsure", [], True)


def test_a_banner_proves_nothing_and_the_write_is_not_sent_again(
    imported, other, home, monkeypatch
):
    monkeypatch.setattr(proof, "PATIENCE_S", 0)
    notes = serve_notes(other, f"{SAVE}.then(() => document.body.append('Saved'))")
    other.pages["/notes"] = ""
    id = imported(ADD, "Note {text}", other.url)

    def again():
        return trodden.run("Note milk", other.url, tier="library", yes=True, home=home)

    assert [again().status, again().status, len(other.writes)] == ["unsure", "needs_approval", 1]
    notes.append("milk")
    assert (trodden.replay(id, {"text": "milk"}, home=home).status, len(other.writes)) == (
        "done",
        1,
    )
    assert [entry.write.state for entry in trodden.write_log(home=home)] == ["confirmed"]


def test_a_change_that_is_there_is_made_again_only_with_before(replay, other):
    notes = serve_notes(other)
    notes.append("milk")
    assert (replay(ADD, {"text": "milk"}).status, other.writes) == ("unsure", [])
    counted = ADD.replace(CHECK, "") + (
        "def before(page, text):\n    return page.get_by_text(text).count()\n"
        "def check(page, text, before):\n    return page.get_by_text(text).count() == before + 1"
    )
    assert (replay(counted, {"text": "milk"}).status, notes) == ("done", ["milk", "milk"])


def test_a_plan_has_every_field_that_differs_and_sends_nothing(replay, other):
    other.pages["/"] = """<h1>Acme</h1><form method=post action=/write>
        <label>Grade <input name=grade value=A+ oninput="limit.value = 0; risk.value = 'high'"></label>
        <label>Limit <input id=limit name=limit value=900></label>
        <input type=hidden id=risk name=risk value=low><button>Save</button></form>"""
    body = ADD.replace('"Text"', '"Grade"')
    plans = []
    outcome = replay(body, {"text": "A-"}, yes=False, approve=lambda plan: plans.append(plan))
    assert (outcome.status, other.writes) == ("needs_approval", [])
    (plan,) = plans
    assert (plan.write.record, plan.write.url, plan.arguments) == (
        "Acme",
        f"{other.url}/write",
        {"text": "A-"},
    )
    assert [(each.field, each.old, each.new) for each in plan.write.changes] == [
        ("Grade", "A+", "A-"),
        ("Limit", "900", "0"),
        ("risk (hidden)", "low", "high"),
    ]


def test_a_link_that_writes_is_held_in_a_rehearsal(replay, other):
    other.pages["/"] = lambda _: "Taken" if other.writes else "<a href=/write>Take</a>"
    body = """
        def run(page):
            with commit():
                page.get_by_role("link").click()
        def check(page):
            return page.get_by_text("Taken").count() == 1
    """
    assert (replay(body, yes=False).status, other.writes) == ("needs_approval", [])
    outcome = replay(body)
    assert (outcome.status, outcome.writes[0].method, paths(other)) == ("done", "GET", ["/write"])
    other.received.clear()
    again = body.replace("def check(page):", "def check(page):\n            open_result(page)")
    assert (replay(again).status, paths(other)) == ("done", ["/write"])


def test_one_approval_covers_a_list_of_more_than_twelve(replay, other):
    notes, plans, texts = serve_notes(other), [], [f"n{number}" for number in range(13)]
    outcome = replay(
        EACH, {"texts": ", ".join(texts)}, yes=False, approve=lambda plan: not plans.append(plan)
    )
    assert (outcome.status, notes) == ("done", texts)
    (plan,) = plans
    assert [write.changes[0].new for write in (plan.write, *plan.further)] == texts


def test_a_wizards_later_step_is_approved_when_it_is_reached(replay, other):
    form = "<form method=post action={}><label>{} <input name=v></label><button>Go</button></form>"
    other.pages["/"] = lambda _: form.format("/two", "Name") + f"<p>{len(other.writes)} saved"
    other.pages["/two"] = lambda sent: (
        redirect("/two") if sent.body else form.format("/end", "Email")
    )
    body = """
        def run(page):
            for label in ("Name", "Email"):
                page.get_by_label(label).fill(label.lower(), timeout=300)
                with commit():
                    page.get_by_role("button").click()
        def check(page):
            return page.get_by_text("2 saved").count() == 1
    """
    asked = []
    outcome = replay(
        body, yes=False, approve=lambda plan: not asked.append((plan, len(other.writes)))
    )
    assert (outcome.status, [each.form["v"] for each in other.writes]) == (
        "done",
        ["name", "email"],
    )
    assert [(bool(plan.outstanding), sent) for plan, sent in asked] == [(True, 0), (False, 1)]


def test_an_error_after_a_commit_is_partial(replay, other):
    notes = serve_notes(other)
    outcome = replay(ADD.replace(CHECK, "    raise ValueError('later')" + CHECK), {"text": "milk"})
    assert (outcome.status, notes) == ("partial", ["milk"])
    assert "Sent: Text: milk" in outcome.message and "later" in outcome.message


def test_a_rejected_commit_is_not_followed_by_the_next(replay, other):
    serve_notes(other)
    other.pages["/notes"] = lambda _: web.json_response({"error": "too short"}, status=422)
    outcome = replay(EACH, {"texts": "a and b"})
    assert (outcome.status, [each.state for each in outcome.writes]) == ("failed", ["rejected"])
    assert len(other.writes) == 1 and "too short" in outcome.message


def test_a_proved_tasklet_sends_only_the_kinds_that_it_sent_then(imported, other, home):
    serve_notes(other)
    id = imported(ADD, "Note {text}", other.url)
    assert trodden.replay(id, {"text": "milk"}, yes=True, home=home).status == "done"
    serve_notes(other, "post('/wipe')")
    outcome = trodden.replay(id, {"text": "eggs"}, yes=True, home=home)
    assert (outcome.status, paths(other), "/wipe" in outcome.message) == (
        "failed",
        ["/notes"],
        True,
    )


def test_a_tasklet_calls_another(imported, replay, other):
    notes, id = serve_notes(other), imported(ADD, "Note {text}", other.url)
    body = f"def run(page, text):\n    call(page, {id!r}, text=text)" + CHECK
    assert (replay(body, {"text": "milk"}, yes=False).status, notes) == ("needs_approval", [])
    assert (replay(body, {"text": "milk"}).status, notes) == ("done", ["milk"])


def test_a_commit_that_waits_and_has_sent_nothing_says_so(replay, other):
    serve_notes(other, "null")
    body = ADD.replace(
        'name="Save").click()', 'name="Save").click()\n        page.get_by_text("Saved").wait_for()'
    )
    assert "sent no request before this line" in replay(body, {"text": "milk"}, yes=False).message


def test_a_plan_names_no_earlier_commits_row_for_a_later_one(replay, other):
    rows = "<tr><td>Sam<td>Here<td><form method=post action=/write/off><button>Pause</button></form><tr><td>Kim<td>Here<td>"
    form = "<form method=post action=/write/add><input aria-label=Name name=n><button>Add</button></form>"
    other.pages["/"] = lambda _: (
        f"<h1>House</h1><table><tr><th>Name<th>State<th>{rows}</table>{form}<p>{len(other.writes)} saved"
    )
    other.pages |= dict.fromkeys(("/write/off", "/write/add"), lambda _: redirect("/"))
    body = """
def run(page):
    with commit():
        page.get_by_text("Pause").click()
    page.get_by_label("Name").fill("Nadia")
    with commit():
        page.get_by_text("Add").click()

def check(page):
    return page.get_by_text("2 saved").is_visible()
"""
    outcome = replay(body, yes=False, approve=lambda plan: True)
    assert (outcome.status, [write.record[:3] for write in outcome.writes]) == (
        "done",
        ["Sam", "Hou"],
    )


@pytest.mark.parametrize(
    ("limit", "seconds", "words"),
    [("_WRONG_VALUE_S", 0, "also true with a wrong text"), ("_RESERVE_S", 999, "no time was left")],
)
def test_a_drafts_check_is_not_trusted_because_its_test_was_cut_short(
    other, monkeypatch, limit, seconds, words
):
    monkeypatch.setattr(proof, limit, seconds)
    notes = serve_notes(other)
    blind = tasklet_file(ADD.replace("text in page", "[] != page"), "Note {text}", other.url)

    async def recorded():
        settings = settings_for(other.url, sandbox(other, notes.clear))
        async with open_app(settings, {}) as app:
            return await app.record(tasklet_of(blind, "note").but(draft=True), {"text": "milk"})

    assert (words in str(wait(recorded()).error), notes) == (True, ["milk"])
