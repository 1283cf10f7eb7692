"""Lets an assistant that can run shell commands be the MCP client for the desktop tasks.

python benchmarks/desktop/drive.py FOLDER serve [--practice] [--task NAME ...] &
python benchmarks/desktop/drive.py FOLDER next               the task and its URL
python benchmarks/desktop/drive.py FOLDER tools              the server's instructions and tools
python benchmarks/desktop/drive.py FOLDER call TOOL [JSON]   JSON may come on standard input
python benchmarks/desktop/drive.py FOLDER end                ends the task, which is then judged

Each task has a server and a library of its own, and at most 40 calls. It passes only if the
server's last status is `done`, and the program has saved just what was asked for. The verdicts go
to FOLDER/rows.json, and the assistant is not told them. `replay.py` then runs the tasklets.
"""

import argparse
import asyncio
import base64
import json
import os
import shlex
import socket
import sys
import time
from pathlib import Path

from tasks import PRACTICE, SCORED

HERE, MAX_CALLS = Path(__file__).resolve().parent, 40


class Assistant:
    """Its commands, one at a time."""

    def __init__(self):
        self._commands, self._writer = asyncio.Queue(), None

    async def accept(self, reader, writer):
        await self._commands.put((json.loads(await reader.readline()), writer))

    async def tell(self, reply):
        if self._writer:
            self._writer.write(reply.encode())
            self._writer.close()

    async def ask(self, reply):
        await self.tell(reply)
        words, self._writer = await self._commands.get()
        return words


def shown(result, folder):
    parts = ["ERROR:"] if result.is_error else []
    for part in result.content:
        if part.type == "image":
            (picture := folder / f"{time.time_ns()}.png").write_bytes(base64.b64decode(part.data))
            parts.append(f"(image: {picture})")
        else:
            parts.append(part.text)
    return "\n".join(parts)


async def reply_to(words, client, row, folder):
    if words[0] == "tools":
        tools = (await client.list_tools()).tools
        listed = (f"{t.name}: {t.description}\n{json.dumps(t.input_schema)}" for t in tools)
        return "\n\n".join([client.instructions, *listed])
    if words[0] != "call" or len(words) != 3 or len(row["calls"]) == MAX_CALLS:
        return f"A task is open: `call TOOL JSON` at most {MAX_CALLS} times, then `end` it."
    try:
        arguments = json.loads(words[2])
    except ValueError as error:
        return f"That is not JSON: {error}"
    began, result = time.monotonic(), await client.call_tool(words[1], arguments)
    reply, data = shown(result, folder), result.structured_content or {}
    row["said"] = data.get("outcome") or (data if "status" in data else row["said"])
    seconds = round(time.monotonic() - began, 1)
    row["calls"].append({"call": [words[1], arguments], "reply": reply[:600], "seconds": seconds})
    return reply


async def attempt(task, folder, assistant):
    import mcp

    program, files = task.program, folder / "files"
    program.reset(files)
    before = program.facts(files)
    reset = shlex.join([sys.executable, str(HERE / "programs.py"), program.name, str(files)])
    words = ["mcp", "--app", program.command(files), "--sandbox", "--reset", reset]
    words += ["--home", str(folder / task.name), "--timeout", "300"]
    server = mcp.StdioServerParameters(
        command=sys.executable, args=["-m", "trodden", *words], env=dict(os.environ)
    )
    row = {"task": task.name, "sentence": task.sentence(0), "calls": [], "said": {}}
    async with mcp.Client(server) as client:
        reply = f"Task: {task.sentence(0)}\nURL: app://{program.name}"
        while (words := await assistant.ask(reply))[0] != "end":
            reply = await reply_to(words, client, row, folder)
    is_done, after = row["said"].get("status") == "done", program.facts(files)
    is_achieved = task.is_achieved(0, before, after, row["said"].get("answer"))
    return row | {"passed": is_done and is_achieved, "false_done": is_done and not is_achieved}


async def serve(folder, tasks):
    assistant, rows, reply = Assistant(), [], ""
    folder.mkdir(parents=True, exist_ok=True)
    async with await asyncio.start_unix_server(assistant.accept, folder / "socket", limit=2**22):
        print("ready", flush=True)
        for number, task in enumerate(tasks, 1):
            while (await assistant.ask(reply))[0] != "next":
                reply = "No task is open: `next` begins one."
            rows.append(await attempt(task, folder, assistant))
            (folder / "rows.json").write_text(json.dumps(rows, indent=1, ensure_ascii=False))
            reply = f"{len(tasks) - number} tasks are left."
        await assistant.tell(reply)
    passed, false = (sum(row[key] for row in rows) for key in ("passed", "false_done"))
    print(f"{passed} of {len(rows)} passed; {false} false `done`.")


def main(folder, verb, *words):
    folder = Path(folder).resolve()
    if verb == "serve":
        parser = argparse.ArgumentParser()
        parser.add_argument("--practice", action="store_true")
        parser.add_argument("--task", action="append")
        given = parser.parse_args(words)
        tasks = PRACTICE if given.practice else SCORED
        asyncio.run(serve(folder, [t for t in tasks if t.name in (given.task or [t.name])]))
        return
    if verb == "call" and len(words) == 1:
        words = (*words, sys.stdin.read())
    with socket.socket(socket.AF_UNIX) as link:
        link.connect(str(folder / "socket"))
        link.sendall(json.dumps([verb, *words]).encode() + b"\n")
        print(link.makefile(encoding="utf-8").read())


if __name__ == "__main__":
    main(*sys.argv[1:])
