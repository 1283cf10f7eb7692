"""An app that runs as a process of its own: one note, kept in a file.

python notebook.py serves it on TRODDEN_PORT, from TRODDEN_DIR. Each save is also appended to a log.
Where NOTEBOOK_PASSWORD is set, it asks for that, and keeps the session with its data.
"""

import os
import sys
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl

FIRST = "Water the ferns"
URL = "http://127.0.0.1:1/"  # of the original, which is never asked
SIGN_IN = "<form method=post><label>Password <input type=password name=password></label><button>Sign in</button></form>"


def site_file(folder, *lines, reset=True):
    start = f"exec {sys.executable} -S {__file__}"
    lines = [*lines, "[instance]", f"start = '{start}'"]
    lines += ["reset = 'rm -f $TRODDEN_DIR/*'"] * reset
    (path := Path(folder) / "site.toml").write_text("\n".join(lines))
    return path


class Notebook(BaseHTTPRequestHandler):
    @property
    def saves(self):
        return Path(os.environ["TRODDEN_DIR"], "saves")

    @property
    def session(self):
        return self.saves.with_name("session")

    @property
    def is_signed_in(self):
        has_session = self.session.exists() and "session=1" in self.headers.get("Cookie", "")
        return has_session or "NOTEBOOK_PASSWORD" not in os.environ

    def do_GET(self):
        notes = self.saves.read_text().splitlines() if self.saves.exists() else []
        history = "".join(f"<li>{escape(note)}" for note in notes)
        page = (
            "<!doctype html><title>Notebook</title><h1>Notebook</h1><form method=post>"
            f"<label>Note <input name=note value='{escape([FIRST, *notes][-1])}'></label>"
            f"<button>Save</button></form><ul>{history}</ul>"
            f"<p>Cookies: {escape(self.headers.get('Cookie', 'none'))}"
        )
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write((page if self.is_signed_in else SIGN_IN).encode())

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.send_response(303)
        if self.is_signed_in:
            with self.saves.open("a") as file:
                print(form.get("note", ""), file=file)
        elif form.get("password") == os.environ["NOTEBOOK_PASSWORD"]:
            self.session.touch()
            self.send_header("Set-Cookie", "session=1")
        self.send_header("Location", "/")
        self.end_headers()


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(os.environ["TRODDEN_PORT"])), Notebook).serve_forever()
