"""A scripted model behind an OpenAI-compatible server, so that the real client is used."""

import json
import re

from aiohttp import web

from support.server import Server


def number_of(page, name):
    """The number of the last element with this name, or of the first after `row text > `."""
    row, _, name = name.rpartition(" > ")
    row = re.escape(row) + " [|].*?" if row else ""
    return int(re.findall(rf'{row}\[(\d+)\] \w+ "{re.escape(name)}"', page)[-1])


def tool(name, **arguments):
    return lambda _: (name, arguments)


def act(action, name=None, value=""):
    def reply(seen):
        target = number_of(seen, name) if isinstance(name, str) else name
        return "act", {"action": action, "target": target, "value": value}

    return reply


FINISH, COMMIT, GIVE_UP = tool("finish"), tool("commit"), tool("give_up", reason="No.")


def intent(kind="change", values=(), tasklet=0, **arguments):
    """Each argument is its words, or its words and its value."""
    pairs = {
        name: [given] * 2 if isinstance(given, str) else given for name, given in arguments.items()
    }
    listed = [
        {"name": name, "words": words, "value": value} for name, (words, value) in pairs.items()
    ]
    return lambda _: {"kind": kind, "values": values, "tasklet": tasklet, "arguments": listed}


def reviewing(agrees):
    return lambda prompt: {"reason": "Scripted.", "agrees": bool(agrees(prompt))}


def choosing(words):
    """Chooses the first option with these words, or none."""

    def reply(prompt):
        found = re.search(rf"(?m)^(\d+)\. .*{re.escape(words)}", prompt)
        return {"reasoning": "Scripted.", "option": int(found[1]) if found else 0}

    return reply


def refusal(status, code="", message="No."):
    body = {"error": {"message": message, "type": code, "code": code}}
    return lambda _: web.json_response(body, status=status, headers={"retry-after-ms": "1"})


def _parts_of(messages):
    for message in messages:
        content = message.get("content") or [] if message["role"] in ("user", "tool") else []
        yield from [{"text": content}] if isinstance(content, str) else content


class Model(Server):
    """`script` has the agent's replies, the last of which repeats.

    `intent`, `reviewer` and `adviser` reply to the other kinds of call. Each gets all that the
    model has been shown but its instructions.
    """

    def __init__(self):
        super().__init__()
        self.script, self.intent, self.adviser = [GIVE_UP], intent(), choosing("\0")
        self.reviewer = reviewing(lambda _: True)
        self.blind, self.finish_reason = None, "stop"
        self.prompts, self.images, self.reviews = [], [], []

    def answer(self, request):
        if request.method == "GET":
            return super().answer(request)
        body = json.loads(request.body)
        parts = list(_parts_of(body["messages"]))
        prompt = "\n".join(part["text"] for part in parts if "text" in part)
        images = [part["image_url"]["url"] for part in parts if "image_url" in part]
        if images and self.blind:
            return self.blind(prompt)
        self.prompts.append(prompt)
        self.images += images
        first = body["tools"][0]["function"]
        reply = self._replier(first["parameters"]["properties"], prompt)(prompt)
        if isinstance(reply, web.Response):
            return reply
        return self._completion((first["name"], reply) if isinstance(reply, dict) else reply)

    def _replier(self, fields, prompt):
        if "screenshot" in fields:
            return self.script.pop(0) if len(self.script) > 1 else self.script[0]
        if "kind" in fields:
            return self.intent
        if fields.keys() == {"reason", "agrees"}:
            self.reviews.append(prompt)
            return self.reviewer
        return self.adviser

    def _completion(self, reply):
        message = {"role": "assistant", "content": reply}
        if not isinstance(reply, str):
            function = {"name": reply[0], "arguments": json.dumps(reply[1])}
            call = {"id": f"call{len(self.prompts)}", "type": "function", "function": function}
            message = {"role": "assistant", "content": None, "tool_calls": [call]}
        return web.json_response(
            {"id": "1", "object": "chat.completion", "created": 1, "model": "scripted"}
            | {"choices": [{"index": 0, "message": message, "finish_reason": self.finish_reason}]}
            | {"usage": {"prompt_tokens": 90, "completion_tokens": 10, "total_tokens": 100}}
        )
