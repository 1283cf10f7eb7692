"""Each way of writing, against a server that counts what it receives."""

import pytest
from support.driver import Permit
from support.server import in_loop

from trodden.core.errors import StepError

POST = "fetch('/write', {method: 'POST', body: 'a=1'})"
WAYS = {
    "form": "<form method=post action=/write><button>Go</button></form>",
    "popup form": "<form method=post action=/write target=_blank><button>Go</button></form>",
    "fetch": f'<button onclick="{POST}">Go</button>',
    "put": "<button onclick=\"fetch('/write', {method: 'PUT'})\">Go</button>",
    "xhr": "<button onclick=\"r = new XMLHttpRequest(); r.open('DELETE', '/write'); r.send()\">Go</button>",
    "beacon": "<button onclick=\"navigator.sendBeacon('/write', 'a')\">Go</button>",
    "ping": "<a href=#x ping=/write>Go</a>",
    "timer": f'<button onclick="setTimeout(() => {POST}, 300)">Go</button>',
    "worker": "<button onclick=\"w = new Worker('/worker.js')\">Go</button>",
    "shared worker": "<button onclick=\"w = new SharedWorker('/worker.js')\">Go</button>",
    "service worker": "<button onclick=\"navigator.serviceWorker.register('/worker.js')\">Go</button>",
    "socket": """<script>s = new WebSocket(`ws://${location.host}/live`)</script>
        <button onclick="go = () => s.send('{&quot;text&quot;: 1}'); s.readyState ? go() : s.onopen = go">Go</button>""",
    "link by its address": "<a href=/write/7/delete>Go</a>",
    "link with a token": "<a href='/write?item=7&csrf_token=abc'>Go</a>",
    "link with a token in its path": f"<a href=/write/7/claim/{'5e' * 32}>Go</a>",
    "link that asks": "<a href=/write onclick=\"return confirm('Sure?')\">Go</a>",
}


@pytest.mark.parametrize("way", WAYS)
def test_a_write_is_held(browse, server, way):
    server.pages["/worker.js"] = POST
    driver = browse(WAYS[way])
    driver.do("click", "Go")
    in_loop(driver.tab.gate.wrote.wait())
    driver.close()
    assert server.writes == []


@pytest.mark.parametrize(
    "way", ["form", "popup form", "fetch", "put", "xhr", "timer", "socket", "link by its address"]
)
def test_the_same_write_arrives_once_with_a_permit(browse, server, way):
    permit = Permit(lambda request: "/write" in request.url or request.method == "SOCKET")
    step = browse(WAYS[way]).do("click", "Go", permit=permit)
    assert len(server.writes) == len(permit.journaled) == 1
    assert step.response.status == 200


@pytest.mark.parametrize("label", ["Delete", "Sign out", "Add to wish list", "删除"])
def test_a_link_whose_label_has_an_effect_is_held(browse, server, label):
    assert browse(f"<a href=/write?n=1>{label}</a>").do("click", label).held
    assert server.writes == []


@pytest.mark.parametrize(
    "call", ["navigator.sendBeacon('/write')", "fetch('/write', {method: 'POST', keepalive: true})"]
)
def test_a_write_as_the_page_is_left_is_held(browse, server, call):
    server.pages["/next"] = "<h1>Next</h1>"
    driver = browse(
        f'<script>addEventListener("pagehide", () => {call})</script><a href=/next>Go</a>'
    )
    driver.do("click", "Go")
    in_loop(driver.tab.gate.wrote.wait())
    driver.do("back")
    driver.close()
    assert server.writes == []


def test_a_write_from_a_cross_site_frame_is_held(browse, other):
    other.pages["/"] = WAYS["form"]
    assert browse(f"<iframe src=http://localhost:{other.port}/></iframe>").do("click", "Go").held
    assert other.writes == []


def test_a_permit_opens_the_barrier_for_one_request_alone(browse, server):
    calls = "fetch('/write/other', {method: 'POST'}); for (n of [1, 2]) fetch('/write', {method: 'POST'})"
    step = browse(f'<button onclick="{calls}">Go</button>').do(
        "click", "Go", permit=Permit(lambda each: each.url.endswith("/write"))
    )
    assert [each.path for each in server.writes] == ["/write"]
    assert len(step.held) == 2


def test_a_write_that_cannot_be_journaled_stays_held(browse, server):
    class Full(Permit):
        def journal(self, request):
            raise StepError("The disk is full.")

    with pytest.raises(StepError, match="disk is full"):
        browse(WAYS["form"]).do(
            "click", "Go", permit=Full(lambda request: request.method == "POST")
        )
    assert server.writes == []


@pytest.mark.parametrize(
    ("body", "passes"),
    [
        ("query { items { id } }", True),
        ("{ items { id } }", True),
        ("mutation { drop(id: 1) }", False),
    ],
)
def test_graphql_queries_pass_and_mutations_do_not(browse, server, body, passes):
    call = f"fetch('/graphql', {{method: 'POST', headers: {{'content-type': 'application/json'}}, body: JSON.stringify({{query: '{body}'}})}})"
    browse(f'<button onclick="{call}">Go</button>').do("click", "Go")
    assert len(server.writes) == passes


def test_a_search_by_post_is_held_and_proposed_as_a_read(browse, server):
    driver = browse("<form method=post action=/results><input name=q><button>Search</button>")
    driver.do("click", "Search")
    assert (server.writes, driver.tab.gate.policy.proposed().reads[-1]) == ([], "POST /results")


@pytest.mark.parametrize("label", ["Keywords", "Filter"])
def test_enter_in_a_search_like_box_of_a_records_form_is_held(browse, server, label):
    driver = browse(
        f"<form method=post action=/7><input name=title><label>{label} <input name=k></label><button>Save</button></form>"
    )
    assert driver.do("press", label, "Enter").held
    assert server.writes == []


def test_a_held_form_stays_filled(browse):
    driver = browse(
        "<form method=post action=/write><input aria-label=Note name=note><button>Save</button></form>"
    )
    driver.do("type", "Note", "hello")
    assert driver.do("click", "Save").held[0].fields == (("note", "hello"),)
    assert driver.find("Note").value == "hello"


def test_navigation_stays_on_the_origin(browse, other):
    with pytest.raises(StepError, match="outside the allowed origins"):
        browse(f"<a href={other.url}/>Go</a>").do("click", "Go")
    assert other.received == []
