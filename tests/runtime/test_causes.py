"""What passes the barrier outside a commit: by protocol, by cause or by an approved rule."""

import pytest
from aiohttp import web
from support.notes import ADD, paths, serve_notes

import trodden
from trodden.browser.policy import BarrierPolicy
from trodden.core.rules import Rules
from trodden.core.site import Site
from trodden.core.writes import Gesture, Request

FETCH = "fetch('/search', {method: 'POST'}).then(r => r.text()).then(t => out.innerText = t)"
PAGE = f'<input aria-label=Name><p id=out>No items</p><button onclick="{FETCH}">Search</button>'
SEARCH = """
def run(page):
    page.get_by_role("button").click()
    return page.locator("#out").inner_text()
"""


@pytest.fixture
def searchable(other):
    other.pages["/"], other.pages["/search"] = PAGE, lambda _: web.Response(text="3 items")


def test_what_a_page_posts_as_it_loads_passes(replay, other, searchable):
    other.pages["/"] = f"<p id=out>No items</p><script>{FETCH}</script>"
    assert replay('def run(page):\n    return page.locator("#out").inner_text()').answer == (
        "3 items",
    )


def test_it_does_not_pass_after_typing_or_as_a_form(replay, other, searchable):
    other.pages["/two"] = f"<p id=out>No items</p><script>{FETCH}</script>"
    other.pages["/form"] = (
        "<form method=post action=/write></form><script>document.forms[0].submit()</script>"
    )
    typed = 'def run(page):\n    page.get_by_label("Name").fill("x")\n    page.goto("/two")\n    return page.title()'
    assert (
        replay(typed).status == replay('def run(page):\n    page.goto("/form")').status == "unsure"
    )
    assert other.writes == []


def test_what_a_page_sends_as_it_is_left_is_no_part_of_the_next_ones_loading(replay, other):
    leave = "fetch('/write', {method: 'POST', keepalive: true})"
    other.pages["/"] = f'<script>addEventListener("pagehide", () => {leave})</script>'
    other.pages["/two"] = "Two"
    replay('def run(page):\n    page.goto("/two")')
    assert other.writes == []


def test_an_answer_after_a_held_post_is_unsure_whatever_its_words(replay, other, searchable):
    outcome = replay(SEARCH)
    assert (outcome.status, outcome.answer, other.writes) == ("unsure", None, [])
    assert "'POST /search'" in outcome.message


def test_a_persons_approval_of_a_read_holds_for_the_site(replay, other, searchable):
    reads = {"header": 'READS = ["POST /search"]', "yes": False}
    assert (replay(SEARCH, **reads).status, other.writes) == ("needs_approval", [])
    assert replay(SEARCH, **reads | {"yes": True}).answer == ("3 items",)
    assert replay(SEARCH).status == "unsure"  # --yes held for that tasklet alone
    assert (
        replay(SEARCH, **reads, approve=lambda plan: plan.reads == ("POST /search",)).status
        == "done"
    )
    assert replay(SEARCH, yes=False).answer == ("3 items",)


def test_an_ignored_write_is_answered_and_not_sent(replay, other, searchable):
    outcome = replay(SEARCH, header='IGNORED = ["POST /search"]')
    assert (outcome.answer, other.writes) == (("{}",), [])


def test_the_answer_to_an_ignored_write_has_a_version(replay, other):
    save = "fetch('/layout', {method: 'PUT'}).then(reply => document.title = reply.headers.has('etag'))"
    other.pages["/"] = f'<button onclick="{save}">Fold</button>'
    body = 'def run(page):\n    page.get_by_role("button").click()\n    return page.title()'
    assert replay(body, header='IGNORED = ["PUT /layout"]').answer == ("true",)


def test_a_read_that_matches_the_commits_write_is_refused(replay, other):
    serve_notes(other)
    outcome = replay(ADD, {"text": "milk"}, header='READS = ["POST /notes"]')
    assert (outcome.status, paths(other), "refused" in outcome.message) == ("failed", [], True)


@pytest.mark.parametrize("rule", ["POST *", "POST /*", "DELETE /items/*", "/search", "POST search"])
def test_a_rule_that_is_too_wide_or_malformed_is_refused(rule):
    with pytest.raises(trodden.InputError, match="rule"):
        Rules(reads=(rule,)).checked()


@pytest.mark.parametrize(
    ("request_", "action"),
    [
        ({"url": "/admin/sso/providers"}, "hold"),
        ({"url": "/api/search", "gesture": Gesture(label="Search", purpose="search")}, "hold"),
        ({"fields": (("query", "query Q { a }"),)}, "pass"),
        ({"fields": (("query", '{ a(note: "mutation") }'),)}, "pass"),
        ({"fields": (("query", "query Q { a } mutation M { b }"),)}, "hold"),
        ({"fields": (("query", "{ not graphql"),)}, "hold"),
        ({"fields": (("0.query", "{ a }"), ("1.id", "stored-mutation"))}, "hold"),
        ({"method": "OPTIONS"}, "pass"),
        ({"method": "SOCKET", "fields": (("", "2"),)}, "pass"),
        ({"method": "SOCKET", "url": "/ws", "fields": (("type", "item/list"),)}, "pass"),
        ({"method": "SOCKET", "url": "/ws", "fields": (("type", "item/drop"),)}, "hold"),
        ({"method": "PUT", "on_load": True, "untouched": True}, "hold"),
        ({"kind": "Document", "source": "http://idp", "fields": (("SAMLResponse", "x"),)}, "pass"),
        ({"method": "GET", "url": "/items/7/delete"}, "hold"),
        ({"method": "GET", "url": "/items?ship=7&csrf_token=a"}, "hold"),
        ({"method": "GET", "url": "/?action=logout", "fields": (("action", "logout"),)}, "hold"),
        ({"method": "GET", "url": "/wiki/how-to-delete-an-account?q=delete"}, "pass"),
        ({"method": "GET", "url": "/icons/delete.svg", "kind": "Image"}, "pass"),
    ],
)
def test_each_ruling_names_its_rule(request_, action):
    policy = BarrierPolicy(Site(origins=("http://site",), reads=("SOCKET /ws type=item/list",)))
    details = {"method": "POST", "kind": "XHR"} | request_
    ruling = policy.rule_on(
        Request(**details | {"url": "http://site" + details.get("url", "/api")})
    )
    assert (ruling.action, bool(ruling.rule)) == (action, True)
