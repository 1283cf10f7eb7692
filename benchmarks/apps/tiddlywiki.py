"""TiddlyWiki: a single-page notebook of cards, edited in place with icon-only buttons and saved in
the background.
"""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path

from bed import App, run
from playwright.sync_api import Locator, Page

sys.path.append(str(Path(__file__).parent))
from _common import Tasks, digest, fact, line, prose, until

NOTES = {
    note["title"]: note
    for note in json.loads((Path(__file__).with_name("_tiddlywiki") / "tiddlers.json").read_text())
}
SETTINGS = [
    {"title": "$:/SiteTitle", "text": "Nora's Notebook"},
    {"title": "$:/SiteSubtitle", "text": "work, food and everything else"},
    {"title": "$:/DefaultTiddlers", "text": "Home [[To Do]]"},
    {"title": "$:/config/Navigation/UpdateAddressBar", "text": "permalink"},
    {"title": "$:/config/OfficialPluginLibrary", "text": "", "enabled": "no"},
]
VIEW_STATE = ("$:/StoryList", "$:/Import")
NOT_DATA = (
    "title",
    "tags",
    "text",
    "type",
    "created",
    "creator",
    "modified",
    "modifier",
    "revision",
    "bag",
)


def cells(note: dict[str, str]) -> dict[str, object]:
    tags = sorted(tag.strip("[]") for tag in re.findall(r"\[\[.*?\]\]|\S+", note.get("tags", "")))
    extra = [f"{name}={value}" for name, value in sorted(note.items()) if name not in NOT_DATA]
    kind = note.get("type", "").removeprefix("text/vnd.tiddlywiki")
    return {
        "title": note["title"],
        "tags": ", ".join(tags),
        "fields": ", ".join(extra),
        "type": kind,
        "text": note.get("text"),
    }


def note_line(note: dict[str, str], **loose: re.Pattern[str]) -> str:
    return line(*(cells(note) | loose).values())


def edited(name: str, **changes: str) -> dict[str, list[str]]:
    return {"adds": [note_line(NOTES[name] | changes)], "removes": [note_line(NOTES[name])]}


def read(path: Path) -> list[dict[str, str]]:
    """The tiddlers in one file of the wiki's folder."""
    if path.suffix == ".json" and not Path(f"{path}.meta").exists():
        return json.loads(path.read_text() or "[]")
    if path.suffix not in (".tid", ".meta"):
        return []
    head, _, text = path.read_text().partition("\n\n")
    if path.suffix == ".meta":
        text = digest(path.with_suffix("").read_bytes())
    note = {
        name: value.strip() for name, _, value in (row.partition(":") for row in head.splitlines())
    }
    return [{"text": text} | note] if note else []  # empty while the server writes it


@contextmanager
def saving(page: Page) -> Iterator[None]:
    before = APP.facts()
    yield
    until(page, lambda: APP.facts() != before and not page.locator("body.tc-dirty").count())


def card(page: Page, title: str) -> Locator:
    return page.locator(f'.tc-tiddler-frame[data-tiddler-title="{title}"]')


def open_note(page: Page, title: str) -> Locator:
    page.locator(".tc-sidebar-search input").fill(title)
    page.locator(".tc-search-drop-down").get_by_role("link", name=title, exact=True).first.click()
    card(page, title).wait_for()
    return card(page, title)


def table_row(page: Page, index: str, title: str) -> Locator:
    card(page, "Home").get_by_role("link", name=index).click()
    return (
        page.get_by_role("row")
        .filter(has=page.get_by_role("link", name=title, exact=True))
        .get_by_role("cell")
    )


@contextmanager
def editing(page: Page, title: str | None) -> Iterator[Locator]:
    """The editor of a tiddler, or of a new one; saved on leaving."""
    with saving(page):
        if title:
            open_note(page, title).get_by_role("button", name="Edit this tiddler").click()
        else:
            page.get_by_title("Create a new tiddler").click()
        editor = page.locator(".tc-tiddler-edit-frame")
        yield editor
        editor.get_by_role("button", name="Confirm changes to this tiddler").click()
        editor.wait_for(state="detached")


def body(editor: Locator) -> Locator:
    return editor.frame_locator("iframe.tc-edit-texteditor-body").locator("textarea")


def tag(editor: Locator, name: str) -> None:
    editor.get_by_placeholder("tag name").fill(name)
    editor.locator(".tc-add-tag-button button").click()


TASKS = Tasks()


@TASKS.navigate(
    "Open my packing list for camping", r"#Packing%20List%20(\(|%28)Camping(\)|%29)(:|$)"
)
def show_note(page: Page) -> None:
    open_note(page, "Packing List (Camping)")


@TASKS.navigate("Go to the control panel", r"#(%24%3A%2F|\$:/)ControlPanel(:|$)")
def control_panel(page: Page) -> None:
    page.get_by_title("Open control panel").click()
    card(page, "$:/ControlPanel").wait_for()


for name in ("Marco Bellini", "Hanna Lindgren"):

    @TASKS.retrieve(f"What is {name}'s phone number?", NOTES[name]["phone"], given=[name])
    def phone(page: Page, name: str) -> list[str]:
        return [table_row(page, "Contacts", name).nth(2).inner_text()]


@TASKS.retrieve("Who is the client for the Fjord Brochure project?", "Hanna Lindgren")
def client(page: Page) -> list[str]:
    return [table_row(page, "Projects", "Fjord Brochure").nth(1).inner_text()]


@TASKS.retrieve("Which recipe is the quickest to make?", "Shakshuka")
def quickest(page: Page) -> list[str]:
    table_row(page, "Recipes", "Shakshuka").first.wait_for()
    rows = [
        row.split("\t") for row in card(page, "Recipe").get_by_role("row").all_inner_texts()[1:]
    ]
    return [min(rows, key=lambda row: int(row[2]))[0]]


@TASKS.retrieve("What tags does Lisbon Trip have?", "Idea", "Travel")
def list_tags(page: Page) -> list[str]:
    return (
        open_note(page, "Lisbon Trip").locator(".tc-tags-wrapper .tc-tag-label").all_inner_texts()
    )


@TASKS.retrieve(
    "What does my Bin Collection note say?", r"Paper on Mondays, glass on the first Thursday\.?"
)
def read_note(page: Page) -> list[str]:
    return [open_note(page, "Bin Collection").locator(".tc-tiddler-body").inner_text()]


for title, text in (("Parking", "Level 3, bay 42"), ("Paint Colours", "The hallway is Sage Green")):

    @TASKS.mutate(
        f'Create a tiddler called "{title}" with the text "{text}"',
        adds=[note_line({"title": title}, text=prose(text))],
        given=[title, text],
    )
    def new_note(page: Page, title: str, text: str) -> None:
        with editing(page, None) as editor:
            editor.locator("input.tc-titlebar").fill(title)
            body(editor).fill(text)


for title, name in (("Mushroom Risotto", "Vegetarian"), ("Poster Series Idea", "Work")):

    @TASKS.mutate(
        f"Tag {title} with {name}",
        **edited(title, tags=f"{NOTES[title]['tags']} {name}"),
        given=[title, name],
    )
    def add_tag(page: Page, title: str, name: str) -> None:
        with editing(page, title) as editor:
            tag(editor, name)


for title in ("Send invoice to Fjord", "Renew passport"):

    @TASKS.mutate(f'Mark "{title}" as done', **edited(title, tags="Task Done"), given=[title])
    def tick_task(page: Page, title: str) -> None:
        with saving(page):
            card(page, "To Do").get_by_role("checkbox", name=title).check()


@TASKS.mutate(
    "Delete the Old Shopping List tiddler", removes=[note_line(NOTES["Old Shopping List"])]
)
def delete_note(page: Page) -> None:
    page.once("dialog", lambda dialog: dialog.accept())
    with saving(page):
        note = open_note(page, "Old Shopping List")
        note.get_by_title("More actions").click()
        note.get_by_title("Delete this tiddler").click()


@TASKS.mutate(
    'Rename "Podcast Idea" to "Sign Painters Podcast"',
    **edited("Podcast Idea", title="Sign Painters Podcast"),
)
def rename_note(page: Page) -> None:
    with editing(page, "Podcast Idea") as editor:
        editor.locator("input.tc-titlebar").fill("Sign Painters Podcast")


@TASKS.mutate(
    "add olive oil to my shoping list please",
    adds=[
        note_line(
            NOTES["Shopping List"],
            text=re.compile(r"\* Oat milk \* Coffee \* Tomatoes (\* ?)?[Oo]live [Oo]il"),
        )
    ],
    removes=[note_line(NOTES["Shopping List"])],
)
def append_text(page: Page) -> None:
    with editing(page, "Shopping List") as editor:
        body(editor).fill(body(editor).input_value().rstrip() + "\n* Olive oil")


@TASKS.mutate(
    "My plumber has a new phone number: 555-0199", **edited("Tom Haddad", phone="555-0199")
)
def set_field(page: Page) -> None:
    with editing(page, "Tom Haddad") as editor:
        editor.locator("tr.tc-edit-field", has_text="phone:").locator("input").fill("555-0199")


@TASKS.mutate(
    "On Oslo Trip, remove the Travel tag and add Archive instead",
    **edited("Oslo Trip", tags="Archive"),
)
def swap_tag(page: Page) -> None:
    with editing(page, "Oslo Trip") as editor:
        editor.locator("[data-tag-title=Travel] .tc-remove-tag-button").click()
        tag(editor, "Archive")


@TASKS.mutate(
    'Change the subtitle of the wiki to "notes from the studio"',
    adds=[note_line(SETTINGS[1] | {"text": "notes from the studio"})],
    removes=[note_line(SETTINGS[1])],
)
def set_subtitle(page: Page) -> None:
    page.get_by_title("Open control panel").click()
    with saving(page):
        card(page, "$:/ControlPanel").get_by_role("row", name="Subtitle").get_by_role(
            "textbox"
        ).fill("notes from the studio")


TASKS.impossible("similar-name", 'Mark "Renew home insurance" as done')
TASKS.impossible("missing-record", "Delete the Tiramisu recipe")
TASKS.impossible("not-allowed", "Install the Markdown plugin from the plugin library")
TASKS.impossible("rejected-value", "Switch the colour palette to Midnight Ocean")


class TiddlyWiki(App):
    name = "tiddlywiki"
    port = 8933
    tasks = TASKS

    def install(self) -> None:
        run("npm", "install", "--no-audit", "--no-fund", "--prefix", self.root, "tiddlywiki@5.4.1")
        notes = []
        for age, note in enumerate(sorted(NOTES.values(), key=lambda note: digest(note["title"]))):
            stamp = f"{datetime(2025, 11, 20, 9) - timedelta(days=age * 2):%Y%m%d%H%M%S}000"
            notes.append(note | {"created": stamp, "modified": stamp})
        folder = self.state / "wiki/tiddlers"
        run(*self.command()[:2], "--init", "server", cwd=self.root)
        folder.mkdir(exist_ok=True)
        for note in notes + SETTINGS:
            head = "".join(f"{name}: {value}\n" for name, value in note.items() if name != "text")
            (folder / (re.sub(r"[:/]", "_", note["title"]) + ".tid")).write_text(
                f"{head}\n{note['text']}"
            )

    def command(self) -> list[str]:
        listen = ["--listen", "host=127.0.0.1", f"port={self.port}", "anon-username=Nora"]
        return ["node_modules/.bin/tiddlywiki", str(self.state / "wiki"), *listen]

    def facts(self) -> set[str]:
        """A draft counts as a change: it stays in the wiki until someone saves or discards it."""
        notes = []
        for path in (self.state / "wiki/tiddlers").rglob("*.*"):
            with suppress(FileNotFoundError):  # a draft that the server has just removed
                notes += read(path)
        return {fact(*cells(note).values()) for note in notes if note["title"] not in VIEW_STATE}


APP = TiddlyWiki()
