"""The service in this process, or as the command, with a small client."""

import base64
import json
import os
import subprocess
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection

from support.command import COMMAND

from trodden.service.bounds import Bounds
from trodden.service.guards import Access
from trodden.service.server import Server, listen

TOKEN = "token-for-tests"


@dataclass
class Client:
    port: int
    token: str = TOKEN

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def open(self, method, path, body=None, **headers):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=600)
        headers = {
            "Authorization": f"Bearer {self.token}",
            "Content_Type": "application/json",
        } | headers
        sent = json.dumps(body) if isinstance(body, dict) else body
        connection.request(
            method,
            path,
            sent,
            {name.replace("_", "-"): value for name, value in headers.items() if value},
        )
        return connection.getresponse()

    def call(self, method, path, body=None, **headers):
        with self.open(method, path, body, **headers) as response:
            data, kind = response.read(), response.headers.get("content-type", "")
            return response.status, json.loads(data) if "json" in kind else data

    def get(self, path):
        status, found = self.call("GET", path)
        assert status == 200, found
        return found

    def post(self, path, body=None, **headers):
        status, run = self.call("POST", path, body, **headers)
        assert status in (200, 202), run
        return run

    def refusal(self, path, body=None, method="POST"):
        status, problem = self.call(method, path, body)
        return status, problem["detail"]

    def events(self, run, **headers):
        lines = self.call("GET", f"/api/runs/{run['id']}/events", **headers)[1].splitlines()
        return [json.loads(line[5:]) for line in lines if line.startswith(b"data:")]

    def rested(self, run):
        self.events(run)
        return self.get(f"/api/runs/{run['id']}")

    def approve(self, run):
        return self.rested(self.post(f"/api/runs/{run['id']}/approve", {"plan": run["plan"]["id"]}))


def sheet(text, name="rows.csv", **more):
    data = text.encode() if isinstance(text, str) else text
    return {"name": name, "content": base64.b64encode(data).decode()} | more


@contextmanager
def service(home, *origins, port=0, token=TOKEN, state=None, **limits):
    options = {"home": home, "allow_origins": origins, "storage_state": state}
    server = Server(Bounds(options, **limits), Access(token))
    with listen("127.0.0.1", port) as listener:
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        try:
            yield Client(listener.getsockname()[1], token)
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def command(home, *arguments):
    """With the token that it makes and prints."""
    call = [*COMMAND, "serve", "--port", "0", "--home", *map(str, (home, *arguments))]
    env = {name: value for name, value in os.environ.items() if name != "TRODDEN_TOKEN"}
    with subprocess.Popen(call, stdout=subprocess.PIPE, text=True, env=env) as process:
        try:
            address, _, token = process.stdout.readline().strip().partition("/#token=")
            assert address.startswith("Serving at http://127.0.0.1:")
            yield Client(int(address.rpartition(":")[2]), token), process
        finally:
            process.terminate()
