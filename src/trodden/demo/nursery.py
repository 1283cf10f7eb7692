"""The demo's app: a plant nursery's back office, on loopback, with its data in memory."""

from __future__ import annotations

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

_PLANTS = (
    "Alpine Aster, Autumn Fern, Bay Laurel, Black Elder, Blue Fescue, Common Sage, Copper Beech, "
    "Dog Rose, English Yew,\n"
    "Field Maple, Globe Thistle, Japanese Maple, Lemon Thyme, Meadow Sage, Paper Birch, "
    "Red Currant, Sea Holly, Silver Birch,\n"
    "Silver Birch Dwarf, Sweet Woodruff, Wild Cherry, Witch Hazel, Woolly Thyme"
)
_SECTIONS = {
    "orders": "No orders are open.",
    "growers": "Two growers deliver on Mondays.",
    "plants": "",
    "beds": "All beds are in use.",
}
_PAGE_SIZE = 8
_STYLE = (
    "body{font:16px system-ui;margin:2em auto;max-width:44em}nav a{margin-right:1em}td,"
    "th{padding:.3em 1em;text-align:left}"
)

Plant = dict[str, str]


@contextmanager
def serving(port: int = 0) -> Iterator[str]:
    """Yields the app's URL."""
    names = [name.strip() for name in _PLANTS.split(",")]
    plants = [
        {"name": name, "price": f"{4 + len(name) * 1.5:.2f}", "stock": str(7 * n % 40)}
        for n, name in enumerate(names)
    ]

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            url = urlsplit(self.path)
            title, body = _page(plants, url.path.strip("/"), dict(parse_qsl(url.query)))
            links = "".join(f'<a href="/{name}">{name.title()}</a>' for name in _SECTIONS)
            self.send_response(200 if body else 404)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(
                (
                    f"<!doctype html><title>{title}</title><style>{_STYLE}</style>"
                    f"<nav>{links}</nav><h1>{title}</h1>{body}"
                ).encode()
            )

        def do_POST(self) -> None:
            form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
            plant = _plant(plants, self.path.strip("/"))
            if plant is None or not re.fullmatch(r"\d+(\.\d\d?)?", form.get("price", "")):
                self.send_error(422)
                return
            plant |= {"price": f"{float(form['price']):.2f}", "stock": form.get("stock", "0")}
            self.send_response(303)
            self.send_header("Location", "/plants?" + urlencode({"q": plant["name"], "saved": 1}))
            self.end_headers()

        def log_message(self, format: str, *args: object) -> None:
            """The demo prints its own account."""

    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def _plant(plants: list[Plant], path: str) -> Plant | None:
    return next((plant for n, plant in enumerate(plants) if path == f"plants/{n}"), None)


def _page(plants: list[Plant], path: str, query: dict[str, str]) -> tuple[str, str]:
    if plant := _plant(plants, path):
        fields = (("price", "Price (USD)"), ("stock", "In stock"))
        inputs = "".join(
            f'<p><label>{label} <input name="{name}" value="{escape(plant[name])}"></label>'
            for name, label in fields
        )
        return plant["name"], f'<form method="post">{inputs}<p><button>Save</button></form>'
    if path == "plants":
        return "Plants", _listing(plants, query)
    if path in _SECTIONS:
        return path.title(), f"<p>{_SECTIONS[path]}"
    return ("Not found", "") if path else ("Hedgerow Nursery", "<p>Choose a section.")


def _listing(plants: list[Plant], query: dict[str, str]) -> str:
    wanted, start = (
        query.get("q", ""),
        int(query["from"]) if query.get("from", "").isdecimal() else 0,
    )
    found = [
        (n, plant)
        for n, plant in enumerate(plants)
        if wanted.casefold() in plant["name"].casefold()
    ]
    rows = "".join(
        f'<tr><td><a href="/plants/{n}">{plant["name"]}</a>'
        f"<td>${plant['price']}<td>{escape(plant['stock'])}"
        for n, plant in found[start : start + _PAGE_SIZE]
    )
    more = f'<a href="?{escape(urlencode({"q": wanted, "from": start + _PAGE_SIZE}))}">Next</a>' * (
        start + _PAGE_SIZE < len(found)
    )
    return (
        "<output>Saved.</output>" * ("saved" in query)
        + (
            f'<form><input type="search" name="q" aria-label="Search" value="{escape(wanted)}"> '
            "<button>Search</button></form>"
        )
        + f"<table><tr><th>Plant<th>Price<th>In stock{rows}</table>{more}"
    )
