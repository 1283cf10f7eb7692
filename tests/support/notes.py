"""A list of notes behind a JSON API, with whatever script a test gives its page."""

import json
from html import escape

from aiohttp import web

CHECK = """
def check(page, text):
    return text in page.get_by_role("listitem").all_inner_texts()
"""
ADD = (
    """
def run(page, text):
    page.get_by_label("Text").fill(text)
    with commit():
        page.get_by_role("button", name="Save").click()
"""
    + CHECK
)
SAVE = "post('/notes', text.value)"


def serve_notes(server, on_save=SAVE, script=""):
    """Returns the list in which the server keeps them."""
    notes = []

    def add(request):
        notes.append(json.loads(request.body)["text"])
        return web.json_response({})

    server.pages["/notes"] = add
    server.pages["/"] = lambda _: (
        f"<h1>Notes</h1><ul>{''.join(f'<li>{escape(note)}' for note in notes)}</ul>"
        f'<label>Text <input id=text></label><button onclick="{on_save}">Save</button><script>'
        "post = (url, text) => fetch(url, {method: 'POST', body: JSON.stringify({text})});"
        f"{script}</script>"
    )
    return notes


def paths(server):
    return [request.path for request in server.writes]
