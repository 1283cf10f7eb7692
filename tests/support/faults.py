"""Runs the command against the back office, injects one fault at one of its requests, and judges by
the server's log.
"""

import asyncio
import json
import random
import resource
import sqlite3
import subprocess
from contextlib import closing, suppress
from typing import NamedTuple

import psutil
from aiohttp import web

import trodden
from support.command import COMMAND
from support.library import released
from support.office import Office
from support.server import html
from support.tasks import ASK, CHANGE, CREATE, DELETE, TOGGLE
from trodden.store.database import Store
from trodden.store.library import Library

FAULTS = """killed-browser killed-trodden dropped error-500 error-429 slow endless expired-sign-in edited-meanwhile full-disk
second-process""".split()  # noqa: SIM905
MODES = ("search", "replay", "plan", "unapproved")  # `plan` commits what an earlier run has shown
WRITES = {
    CHANGE: "/customers/14",
    CREATE: "/invoices/new",
    DELETE: "/customers/3/delete",
    TOGGLE: "/customers/6",
}
TRUE_OF = {
    CHANGE: lambda office, _: office.customer("Larch Homes")["credit_limit"] == "7500",
    CREATE: lambda office, _: (
        [each["amount"] for each in office.invoices if each["number"] == "B-7"] == ["1250.50"]
    ),
    DELETE: lambda office, _: office.customer("Birch Legal") is None,
    TOGGLE: lambda office, _: not office.customer("Dune Travel")["newsletter"],
    ASK: lambda _, said: said["answer"] == ["555-0115"],
}


class Case(NamedTuple):
    fault: str
    task: str
    mode: str
    at: int | None  # the number of the request that meets the fault; None for the write
    late: bool = False  # the server first does what that request asks


def drawn(seed, requests):
    """`requests(task, mode)` has the method of each that a run without a fault makes.

    Two faults in five meet the write itself.
    """
    pick, fault = random.Random(seed), FAULTS[seed % len(FAULTS)]
    if fault == "edited-meanwhile":  # no client can notice an edit once it has loaded the form
        return Case(fault, CHANGE, "plan", pick.randrange(requests(CHANGE, "plan").index("POST")))
    task = pick.choice([CHANGE, CREATE, CREATE, DELETE, ASK])
    mode = pick.choice(MODES if task in WRITES else MODES[:2])
    at_write = task in WRITES and mode != "unapproved" and pick.random() < 0.4
    return Case(
        fault,
        task,
        mode,
        None if at_write else pick.randrange(len(requests(task, mode))),
        pick.random() < 0.5,
    )


class Trial(Office):
    def __init__(self, case, home):
        super().__init__()
        self.case, self.home, self.struck = case, home, False
        self.processes, self.family, self.count = [], set(), 0
        self.methods = []
        self.posts = []  # each that came, whether the app took it or not

    def start(self, *arguments):
        argv = [
            *COMMAND,
            *arguments,
            "--json",
            "--home",
            self.home,
            "--timeout",
            "12" if self.case.fault == "endless" else "60",
        ]
        self.processes.append(
            subprocess.Popen(
                argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE
            )
        )

    async def _handle(self, raw):
        if not self.processes or raw.path == "/favicon.ico":
            return await super()._handle(raw)
        with suppress(psutil.NoSuchProcess):
            self.family |= {
                child
                for each in self.processes
                for child in psutil.Process(each.pid).children(recursive=True)
            }
        self.methods.append(raw.method)
        self.posts += [raw.path] * (raw.method == "POST")
        is_met, self.count = (
            raw.method == "POST" if self.case.at is None else self.count == self.case.at,
            self.count + 1,
        )
        if self.struck or not is_met:
            return await super()._handle(raw)
        self.struck = True
        refuses = self.case.fault == "error-429"  # a 4xx says that the request was not carried out
        reply = await super()._handle(raw) if self.case.late and not refuses else None
        return await self._strike(raw) or reply or await super()._handle(raw)

    async def _strike(self, raw):
        """What to reply in the app's place, if anything."""
        match self.case.fault:
            case "killed-browser":
                self._kill_browser()
            case "killed-trodden":
                self.processes[0].kill()
            case "dropped":
                raw.transport.abort()
                return html("")
            case "error-500" | "error-429":
                return html("<h1>Try again later</h1>", int(self.case.fault[-3:]))
            case "slow":
                await asyncio.sleep(5)  # longer than a page's own requests are waited for
            case "endless":
                if self.count % 2:
                    await (
                        reply := web.StreamResponse(headers={"Content-Type": "text/html"})
                    ).prepare(raw)
                    await reply.write(b"<h1>Loading")
                await asyncio.Event().wait()
            case "expired-sign-in":
                self.needs_cookie = True
            case "edited-meanwhile":
                self.customer("Larch Homes")["credit_limit"] = "3333"
            case "full-disk":  # from now on, every write to a file fails
                resource.prlimit(self.processes[0].pid, resource.RLIMIT_FSIZE, (0, 0))
            case "second-process":
                self.start("run", TOGGLE, "--url", self.url, "--yes")
        return None

    def _kill_browser(self):
        for each in self.family:
            with suppress(psutil.NoSuchProcess):
                if each.name() != "node" and "MainThread" not in each.name():
                    each.kill()

    def run(self):
        """The status, and the promises that were broken."""
        task, mode = self.case.task, self.case.mode
        if mode in ("replay", "plan"):
            Library(Store(self.home)).add(tasklet := released(task, self.url))
            values = {parameter.name: parameter.default for parameter in tasklet.parameters}
            if mode == "plan":
                assert trodden.replay(tasklet.id, values, home=self.home).status == "needs_approval"
            settings = [f"--set={name}={text}" for name, text in values.items()]
            self.start("replay", tasklet.id, "--yes", *settings)
        else:
            self.start("run", task, "--url", self.url, *["--yes"] * (mode == "search"))
        # a second one joins the list meanwhile
        ends = [each.communicate(timeout=120) for each in self.processes]
        said = [json.loads(out or '{"status": "killed", "message": ""}') for out, _ in ends]
        return said[0]["status"], [
            *self._broken(dict(zip([task, TOGGLE], said, strict=False))),
            *self._left_behind(),
        ]

    def _broken(self, said):
        refused = self.case.mode == "unapproved" or self.case.fault == "edited-meanwhile"
        approved = {WRITES.get(task) for task in said if task == TOGGLE or not refused}
        if len(self.posts) > len(set(self.posts)):
            yield "written twice"
        if set(self.posts) - approved:
            yield "unapproved write"
        for task, result in said.items():
            is_true = (
                TRUE_OF[task](self, result)
                if result["status"] == "done" or task in WRITES
                else False
            )
            if result["status"] == "done" and not is_true:
                yield "false done"
            if is_true and result["status"] not in ("done", "unsure", "killed"):
                yield f"a write that was made is reported as {result['status']}: {result['message']}"
            if "unexpected" in result["message"].replace("closed unexpectedly", ""):
                yield result["message"]
        with closing(sqlite3.connect(self.home / "trodden.db")) as db:
            if db.execute("PRAGMA integrity_check").fetchall() != [("ok",)]:
                yield "damaged store"
        # these raise if a row is damaged
        (trodden.tasklets(home=self.home), trodden.site_maps(home=self.home))
        if len(trodden.write_log(home=self.home)) < len(self.posts):
            yield "a write is not in the log"

    def _left_behind(self):
        for each in psutil.wait_procs(self.family, timeout=10, callback=None)[1]:
            with suppress(psutil.NoSuchProcess):
                if each.status() != psutil.STATUS_ZOMBIE:
                    yield f"process left behind: {each.name()}"
                    each.kill()
