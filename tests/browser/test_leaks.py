"""Ways round request interception, against a server that logs what it receives."""

import asyncio
import json

import pytest
from aiohttp import web
from support.notes import ADD, paths, serve_notes
from support.remote import hands_on
from support.server import Server, html, in_loop

RULES = {"urls": ["/write/7/delete"]}
SEND = "s = new WebSocket('ws://HOST/live'); s.onopen = () => s.send('drop 7');"
# Each worker reports how its socket ended, so the test knows when to look.
REPORT = "s.onerror = s.onmessage = () => fetch('http://HOST/ended');"
IN_WORKER = f"{{ let s; try {{ {SEND} {REPORT} }} catch {{ fetch('http://HOST/ended') }} }}"
BLOB = "URL.createObjectURL(new Blob([CODE], {type: 'text/javascript'}))"
WORKERS = {
    "worker": "w = new Worker('/worker.js')",
    "module": "w = new Worker('/worker.js', {type: 'module'})",
    "nested": "w = new Worker('/outer.js')",
    "shared": "w = new SharedWorker('/worker.js')",
    "service": "navigator.serviceWorker.register('/worker.js')",
    "blob": f"u = {BLOB}; w = new Worker(u); URL.revokeObjectURL(u)",
    "blob module": f"w = new Worker({BLOB}, {{type: 'module'}})",
    "data": "w = new Worker('data:text/javascript,' + encodeURIComponent(CODE))",
}


def arrival(server, path):
    """Returns a function that waits for a request for this path."""
    came = asyncio.Event()
    server.pages[path] = lambda _: came.set() or ""
    return lambda: in_loop(asyncio.wait_for(came.wait(), 20))


@pytest.mark.parametrize("way", WORKERS)
def test_a_socket_in_a_worker_sends_nothing(browse, server, way):
    code, ended = IN_WORKER.replace("HOST", f"127.0.0.1:{server.port}"), arrival(server, "/ended")
    server.pages |= {"/worker.js": code, "/outer.js": "w = new Worker('/worker.js')"}
    browse(f"<script>CODE = {json.dumps(code)}; {WORKERS[way]}</script>")
    ended()
    assert server.writes == []


def test_the_page_has_no_channel_that_the_barrier_cannot_see(browse):
    driver = browse("""<p id=out></p><script>
        try { new RTCPeerConnection().createDataChannel('x').send } catch { out.append('closed ') }
        out.append(typeof WebSocketStream, ' ', typeof WebTransport)</script>""")
    assert driver.page.text == "closed undefined undefined"


@pytest.mark.parametrize("way", ["prefetch", "prerender", "later", "shadow", "header"])
def test_speculation_rules_fetch_nothing(browse, server, way):
    rules = json.dumps({"prerender" if way == "prerender" else "prefetch": [RULES]})
    make = f"s = document.createElement('script'); s.type = 'speculationrules'; s.text = '{rules}';"
    page = {
        "later": f"<body><script>{make} document.body.append(s)</script>",
        "shadow": f"<p id=p><script>{make} p.attachShadow({{mode: 'closed'}}).append(s)</script>",
        "header": "",
    }.get(way, f"<script type=speculationrules>{rules}</script>")
    server.pages["/rules"] = lambda _: web.Response(
        text=rules, content_type="application/speculationrules+json"
    )

    def start(_):
        response = html(page + "<script>setTimeout(() => fetch('/ended'), 1000)</script>")
        response.headers.update({"Speculation-Rules": '"/rules"'} if way == "header" else {})
        return response

    ended = arrival(server, "/ended")
    browse(start)
    ended()
    assert server.writes == []


def test_json_in_a_multipart_blob_is_read(browse):
    send = """f = new FormData();
        f.append('data', new Blob([JSON.stringify({id: 7})], {type: 'application/json'}));
        fetch('/write', {method: 'POST', body: f})"""
    (held,) = browse(f'<button onclick="{send}">Go</button>').do("click", "Go").held
    assert held.fields == (("data.id", "7"),)


def test_a_write_is_not_sent_again_when_its_connection_breaks(replay, tmp_path, monkeypatch):
    class Dropping(Server):
        async def _handle(self, raw):
            reply = await super()._handle(raw)
            if raw.method == "POST":
                raw.transport.abort()
            return reply

    monkeypatch.setenv("SITE_PASSWORD", "x")
    (site := tmp_path / "site.toml").write_text(
        '[http_auth]\nusername = "kim"\npassword_env = "SITE_PASSWORD"'
    )
    with Dropping() as server:
        notes = serve_notes(server)
        outcome = replay(ADD, {"text": "milk"}, url=server.url, site=site)
    assert (outcome.status, notes) == ("done", ["milk"])


def test_a_tab_that_the_user_opens_later_is_left_alone(replay, other, cdp):
    serve_notes(other)
    other.pages["/mine"] = "<iframe src=/framed></iframe>"
    other.pages["/framed"] = (
        "<button onclick=\"confirm('Sure?') && fetch('/theirs', {method: 'POST'})\">Go</button>"
    )

    async def use_a_new_tab():
        async with hands_on(cdp) as first:
            page = await first.context.new_page()
            page.on("dialog", lambda dialog: dialog.accept())
            await page.goto(f"{other.url}/mine")
            async with page.expect_response("**/theirs"):
                await page.frame_locator("iframe").get_by_role("button").click()

    def approve(plan):  # as a terminal's prompt does, it blocks
        in_loop(use_a_new_tab())
        return False

    outcome = replay(ADD, {"text": "milk"}, yes=False, approve=approve, cdp=cdp)
    assert (outcome.status, paths(other)) == ("needs_approval", ["/theirs"])
