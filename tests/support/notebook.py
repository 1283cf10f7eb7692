"""An app that runs as a process of its own: one note, kept in a file.

python notebook.py serves it on TRODDEN_PORT, from TRODDEN_DIR. Each save is also appended to a log.
"""

import os
import sys
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl

FIRST = "Water the ferns"
URL = "http://127.0.0.1:1/"  # of the original, which is never asked


def site_file(folder, *lines, reset=True):
    start = f"exec {sys.executable} -S {__file__}"
    lines = [*lines, "[instance]", f"start = '{start}'"]
    lines += ["reset = 'rm -f $TRODDEN_DIR/saves'"] * reset
    (path := Path(folder) / "site.toml").write_text("\n".join(lines))
    return path


class Notebook(BaseHTTPRequestHandler):
    @property
    def saves(self):
        return Path(os.environ["TRODDEN_DIR"], "saves")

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
        self.wfile.write(page.encode())

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        with self.saves.open("a") as file:
            print(form.get("note", ""), file=file)
        self.send_response(303)
        self.send_header("Location", "/")
        self.end_headers()


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(os.environ["TRODDEN_PORT"])), Notebook).serve_forever()
