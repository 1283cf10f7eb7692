"""An OpenAI-compatible server on loopback, whose replies a model writes through a shell.

python benchmarks/relay.py serve
python benchmarks/relay.py next NAME            prints the request that NAME is to answer
python benchmarks/relay.py reply NAME TOOL      the tool's arguments, as JSON, on standard input

A responder sees only the requests. One whose name begins with "q" gets the single questions, and
so never sees a page. Any other gets whole conversations, and at most one for each site, so that it
knows nothing of a site but what that conversation tells it. A run's base URL is /SITE/RUN/v1.
"""

import asyncio
import base64
import json
import os
import sys
import tempfile
import uuid
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.request import urlopen

URL = f"http://127.0.0.1:{os.environ.get('RELAY_PORT', 8790)}"
WAIT_S = 240


@dataclass
class Pending:
    site: str
    run: str
    body: dict
    reply: asyncio.Future

    @property
    def is_question(self):
        return len(self.body["tools"]) == 1


@dataclass
class Responder:
    sites: set = field(default_factory=set)
    run: str = ""
    shown: int = 0  # messages of that run
    request: Pending | None = None


def text_of(content):
    if isinstance(content, str):
        return content
    texts = []
    for part in content:
        if part["type"] == "text":
            texts.append(part["text"])
            continue
        with tempfile.NamedTemporaryFile(suffix=".png", delete=False) as picture:
            picture.write(base64.b64decode(part["image_url"]["url"].partition(",")[2]))
        texts.append(f"(image: {picture.name})")
    return "\n".join(texts)


def rendered(body, start):
    lines = [
        f"[{message['role']}]\n{text_of(message['content'])}"
        for message in body["messages"][start:]
        if message["role"] != "assistant"
    ]
    tools = [f"[tool] {json.dumps(tool['function'])}" for tool in body["tools"] if not start]
    return "\n\n".join([*tools, *lines])


class Relay:
    def __init__(self):
        self.pending, self.ended, self.open_sites = [], set(), set()
        self.responders = defaultdict(Responder)
        self.changed = asyncio.Condition()

    async def _announce(self):
        async with self.changed:
            self.changed.notify_all()

    async def complete(self, site, run, body):
        request = Pending(site, run, body, asyncio.get_running_loop().create_future())
        self.pending.append(request)
        await self._announce()
        try:
            name, arguments = await request.reply
        finally:
            with suppress(ValueError):
                self.pending.remove(request)
        function = {"name": name, "arguments": arguments}
        call = {"id": uuid.uuid4().hex, "type": "function", "function": function}
        choice = {"index": 0, "finish_reason": "tool_calls"}
        choice["message"] = {"role": "assistant", "content": None, "tool_calls": [call]}
        sizes = {
            "prompt_tokens": len(json.dumps(body)) // 4,
            "completion_tokens": len(arguments) // 4,
        }
        usage = sizes | {"total_tokens": sum(sizes.values())}
        head = {"id": call["id"], "object": "chat.completion", "created": 1, "model": "relay"}
        return head | {"choices": [choice], "usage": usage}

    async def mark(self, site, run, event):
        """A site is `opened` and `closed` around its runs, and each run is `ended`."""
        if event == "ended":
            self.ended.add(run)
        else:
            (self.open_sites.add if event == "opened" else self.open_sites.discard)(site)
        await self._announce()

    def _take(self, name):
        responder = self.responders[name]
        if responder.request and not responder.request.reply.done():
            return rendered(responder.request.body, 0)
        if responder.run in self.ended:
            responder.run = ""
        taken = {other.run for other in self.responders.values()}
        for request in self.pending:
            if name.startswith("q") != request.is_question:
                continue
            is_new = not responder.run and request.run not in taken
            if request.is_question or (is_new and request.site not in responder.sites):
                responder.shown = 0
            elif request.run != responder.run:
                continue
            return self._hand_over(responder, request)
        if not responder.run and self.open_sites <= responder.sites:
            return "There is nothing more for you."
        return None

    def _hand_over(self, responder, request):
        self.pending.remove(request)
        is_anew = len(request.body["messages"]) <= responder.shown
        start, responder.request = 0 if is_anew else responder.shown, request
        if not request.is_question:
            responder.run, responder.shown = request.run, len(request.body["messages"])
            responder.sites.add(request.site)
        return ("" if start else "=== A NEW CONVERSATION ===\n") + rendered(request.body, start)

    async def next(self, name):
        with suppress(TimeoutError):
            async with asyncio.timeout(WAIT_S), self.changed:
                return await self.changed.wait_for(lambda: self._take(name))
        return "Nothing yet: call next again."

    async def reply(self, name, tool, arguments):
        request = self.responders[name].request
        if request and not request.reply.done():
            request.reply.set_result((tool, arguments))
        return await self.next(name)


def serve():
    from aiohttp import web

    relay = Relay()

    async def complete(request):
        return web.json_response(
            await relay.complete(**request.match_info, body=await request.json())
        )

    async def mark(request):
        await relay.mark(**request.match_info)
        return web.Response()

    async def respond(request):
        name, tool = request.match_info["name"], request.query.get("tool")
        said = await (relay.reply(name, tool, await request.text()) if tool else relay.next(name))
        return web.Response(text=said)

    app = web.Application(client_max_size=2**26)
    app.router.add_post("/{site}/{run}/v1/chat/completions", complete)
    app.router.add_post("/{site}/{run}/{event}", mark)
    app.router.add_post("/{name}", respond)
    web.run_app(app, host="127.0.0.1", port=int(URL.rpartition(":")[2]), handler_cancellation=True)


def post(path, data=b""):
    with urlopen(f"{URL}/{path}", data) as response:
        return response.read().decode()


def main(verb, name="", tool=""):
    if verb == "serve":
        serve()
    elif verb == "next":
        print(post(name))
    else:
        print(post(f"{name}?tool={tool}", sys.stdin.buffer.read()))


if __name__ == "__main__":
    main(*sys.argv[1:])
