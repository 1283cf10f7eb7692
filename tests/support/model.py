"""A scripted model behind an OpenAI-compatible server, so that the real client is used."""

import json
import re

from aiohttp import web

from support.server import Server


def number_of(page, name):
    """The number of the first control with this name, or of the first after `row text > `."""
    row, _, name = name.rpartition(" > ")
    row = re.escape(row) + " [|]" * bool(row)
    return int(re.search(rf'{row}.*?\[(\d+)\] \w+ "{re.escape(name)}"', page)[1])


def step(action, name=None, value="", **rest):
    def reply(prompt):
        target = number_of(prompt.partition("\nPage: ")[2], name) if isinstance(name, str) else name
        return {
            "sees": "A page.",
            "reasoning": "Scripted.",
            "action": action,
            "target": target,
            "value": value,
            **rest,
        }

    return reply


def answer(*values):
    return step("none", complete=True, answer=values)


def choosing(words):
    """Chooses the first option with these words, or none."""

    def reply(prompt):
        found = re.search(rf"(?m)^(\d+)\. .*{re.escape(words)}", prompt)
        return {"reasoning": "Scripted.", "option": int(found[1]) if found else 0}

    return reply


def refusal(status, code=""):
    body = {"error": {"message": "No.", "type": code, "code": code}}
    return lambda _: web.json_response(body, status=status, headers={"retry-after-ms": "1"})


class Model(Server):
    """`script` has the replies to the agent, the last of which repeats; `adviser` replies to small questions."""

    def __init__(self):
        super().__init__()
        self.script, self.adviser, self.blind, self.finish_reason = (
            [step("give_up")],
            choosing("\0"),
            False,
            "stop",
        )
        self.prompts, self.images = [], []

    def answer(self, request):
        body = json.loads(request.body)
        content = next(each["content"] for each in body["messages"] if each["role"] == "user")
        prompt, *images = (
            [content]
            if isinstance(content, str)
            else [each.get("text") or each["image_url"]["url"] for each in content]
        )
        if images and self.blind:
            return refusal(400)(prompt)
        self.prompts.append(prompt)
        self.images += images
        steers = "\nPage: " in prompt
        reply = (
            self.adviser
            if not steers
            else self.script.pop(0)
            if len(self.script) > 1
            else self.script[0]
        )(prompt)
        if isinstance(reply, web.Response):
            return reply
        message = {
            "role": "assistant",
            "content": reply if isinstance(reply, str) else json.dumps(reply),
        }
        return web.json_response(
            {"id": "1", "object": "chat.completion", "created": 1, "model": "scripted"}
            | {"choices": [{"index": 0, "message": message, "finish_reason": self.finish_reason}]}
            | {"usage": {"prompt_tokens": 90, "completion_tokens": 10, "total_tokens": 100}}
        )
