"""Calibre-Web: a library of book cards with endless scrolling, details in a modal, and a table
edited in place.
"""

from __future__ import annotations

import csv
import re
import sqlite3
import sys
import uuid
import zipfile
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

from bed import CACHE, App, run
from playwright.sync_api import Locator, Page, expect

sys.path.append(str(Path(__file__).parent))
from _common import ANY, Tasks, fields, follow, line, records, write

USER, PASSWORD = "ellen", "Marginalia-29"
ROWS = csv.DictReader((Path(__file__).with_name("_calibre") / "books.csv").read_text().splitlines())
BOOKS = {row["title"]: row | {"id": str(n)} for n, row in enumerate(ROWS, 1)}
SHELVES = {
    "Book Club": ("Wolf Hall", "Beloved", "Station Eleven"),
    "Book Club 2024": ("Never Let Me Go", "Educated"),
    "Holiday Reading": ("Death on the Nile", "Mort", "The Martian", "Rebecca"),
    "Favourites": ("Dune", "Persuasion", "The Hobbit"),
}
UPLOAD = CACHE / "calibre/Downloads/the-secret-garden.epub"
# download, upload, edit, password, public shelves, viewer; neither admin nor delete
ROLE = 2 | 4 | 8 | 16 | 64 | 256
SIDEBAR = 258558  # every section that the profile page offers, without random books on each page


def linked(table: str, column: str, value: str = "name") -> str:
    names = (
        f"SELECT {value} v FROM {table} t JOIN books_{table}_link l ON l.{column} = t.id"
        " WHERE l.book = b.id ORDER BY 1"
    )
    return f"(SELECT group_concat(v, ';') FROM ({names}))"


LIBRARY = {
    "book": (
        f"SELECT id, title, {linked('authors', 'author')}, date(pubdate),"
        f" {linked('publishers', 'publisher')}, {linked('tags', 'tag')},"
        f" {linked('series', 'series')}, printf('%g', series_index),"
        f" nullif({linked('ratings', 'rating', 't.rating / 2')}, '0'),"
        f" {linked('languages', 'lang_code', 't.lang_code')}, (SELECT group_concat(format)"
        " FROM data WHERE book = b.id), has_cover, (SELECT text FROM comments WHERE book = b.id),"
        " (SELECT group_concat(type || ':' || val) FROM identifiers WHERE book = b.id) FROM books b"
    ),
}
READERS = {
    "shelf": "SELECT id, name, iif(is_public, 'public', 'private'), user_id FROM shelf",
    "shelved": "SELECT shelf, book_id FROM book_shelf_link",
    "read": "SELECT user_id, book_id FROM book_read_link WHERE read_status = 1",
    "archived": "SELECT user_id, book_id FROM archived_book WHERE is_archived",
    "bookmark": "SELECT user_id, book_id, bookmark_key FROM bookmark",
}
USERS = (
    "SELECT id, name, email, kindle_mail, role, locale, default_language, sidebar_view,"
    " digest(password) password FROM user"
)


def book_line(title_now: str, **changes: str) -> str:
    b = BOOKS[title_now] | changes
    tags = ";".join(sorted(b["tags"].split(";")))
    facts = (
        b["title"],
        b["author"],
        f"{b['year']}-06-01",
        b["publisher"],
        tags,
        b["series"],
        b["index"] or 1,
        b["stars"],
    )
    return line("book", b["id"], *facts, "eng", "EPUB", 0, "", "")


def edited(title_now: str, **changes: str) -> dict[str, list[str]]:
    return {"adds": [book_line(title_now, **changes)], "removes": [book_line(title_now)]}


def shelf_id(name: str) -> int:
    return list(SHELVES).index(name) + 1


def write_epub(path: Path, title: str, author: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    title = title.replace("&", "&amp;")
    with zipfile.ZipFile(path, "w") as epub:
        epub.writestr("mimetype", "application/epub+zip")
        epub.writestr(
            "META-INF/container.xml",
            '<container version="1.0" xmlns="urn:oasis:names:tc:opendocument:xmlns:container">'
            "<rootfiles>"
            '<rootfile full-path="content.opf" media-type="application/oebps-package+xml"/>'
            "</rootfiles></container>",
        )
        epub.writestr(
            "content.opf",
            '<package version="2.0" xmlns="http://www.idpf.org/2007/opf">'
            '<metadata xmlns:dc="http://purl.org/dc/elements/1.1/">'
            f"<dc:title>{title}</dc:title><dc:creator>{author}</dc:creator>"
            "<dc:language>en</dc:language></metadata><manifest>"
            '<item id="t" href="t.xhtml" media-type="application/xhtml+xml"/></manifest><spine>'
            '<itemref idref="t"/></spine>'
            "</package>",
        )
        epub.writestr(
            "t.xhtml",
            f'<html xmlns="http://www.w3.org/1999/xhtml"><body><h1>{title}</h1></body></html>',
        )


def search(page: Page, words: str) -> None:
    page.locator("#query").fill(words)
    follow(page.locator("#query_submit"))


def details(page: Page, title: str) -> Locator:
    search(page, title)
    page.locator(f".meta a[href='/book/{BOOKS[title]['id']}']").click()
    expect(page.locator("#bookDetailsModal #title")).to_be_visible()
    page.wait_for_load_state("networkidle")  # the modal brings its own scripts
    return page.locator("#bookDetailsModal")


def edit(page: Page, title: str) -> None:
    follow(details(page, title).locator("#edit_book"))


def save(page: Page) -> None:
    follow(page.locator("#submit"))


TASKS = Tasks()


@TASKS.navigate("Open my Holiday Reading shelf", rf"/shelf/{shelf_id('Holiday Reading')}(/\w+)*/?$")
def show_shelf(page: Page) -> None:
    follow(page.get_by_role("link", name="Holiday Reading"))


@TASKS.navigate("Show the books I haven't read yet", r"/unread/\w+(/1)*/?$")
def show_unread(page: Page) -> None:
    follow(page.get_by_role("link", name="Unread Books"))


for title in ("Station Eleven", "The Moonstone"):

    @TASKS.retrieve(f"Who wrote {title}?", re.escape(BOOKS[title]["author"]), given=[title])
    def author(page: Page, title: str) -> list[str]:
        return [details(page, title).locator(".author a").inner_text()]


@TASKS.retrieve("Who is the publisher of The Martian?", "Crown")
def publisher(page: Page) -> list[str]:
    return [details(page, "The Martian").locator(".publishers a").inner_text()]


@TASKS.retrieve("How many books by Agatha Christie do I have?", r"4( books| results.*)?")
def count_books(page: Page) -> list[str]:
    search(page, "Agatha Christie")
    return [str(page.locator(".book").count())]


@TASKS.retrieve("What's the second book in the Earthsea series?", "The Tombs of Atuan")
def series_book(page: Page) -> list[str]:
    search(page, "Earthsea")
    return [page.locator(".book", has_text="(2)").locator(".title").inner_text()]


@TASKS.retrieve("Which books are on the Book Club shelf?", *SHELVES["Book Club"])
def shelf_books(page: Page) -> list[str]:
    follow(page.locator(f"#scnd-nav a[href^='/shelf/{shelf_id('Book Club')}']"))
    return page.locator(".book .title").all_inner_texts()


for title in ("Piranesi", "Middlemarch"):

    @TASKS.mutate(
        f"Mark {title} as read", adds=[line("read", 3, BOOKS[title]["id"])], given=[title]
    )
    def mark_read(page: Page, title: str) -> None:
        write(details(page, title).locator("#have_read_cb"))


for title, shelf in (("Circe", "Holiday Reading"), ("Hamnet", "Book Club")):

    @TASKS.mutate(
        f"Add {title} to the {shelf} shelf",
        adds=[line("shelved", shelf_id(shelf), BOOKS[title]["id"])],
        given=[title, shelf],
    )
    def shelve(page: Page, title: str, shelf: str) -> None:
        book = details(page, title)
        book.locator("#add-to-shelf").click()
        write(book.locator(f"#add-to-shelves a[data-href^='/shelf/add/{shelf_id(shelf)}/']"))


for name in ("Winter Evenings", "Lent to Friends"):

    @TASKS.mutate(
        f'Create a shelf called "{name}"',
        adds=[line("shelf", ANY, name, "private", 3)],
        given=[name],
    )
    def new_shelf(page: Page, name: str) -> None:
        follow(page.get_by_role("link", name="Create a Shelf"))
        page.locator("#title").fill(name)
        save(page)


@TASKS.mutate("Give Project Hail Mary 4 stars", **edited("Project Hail Mary", stars="4"))
def rate(page: Page) -> None:
    edit(page, "Project Hail Mary")
    page.locator(".rating-input [data-value='4']").click()
    save(page)


@TASKS.mutate("Add the tag Classics to Dracula", **edited("Dracula", tags="Classics;Horror"))
def add_tag(page: Page) -> None:
    edit(page, "Dracula")
    page.locator("#tags").fill("Horror, Classics")
    page.locator("#title").click()
    save(page)


@TASKS.mutate(
    "Tehanu should be book 4 of the Earthsea series, can you fix that?",
    **edited("Tehanu", series="Earthsea", index="4"),
)
def set_series(page: Page) -> None:
    edit(page, "Tehanu")
    page.locator("#series").fill("Earthsea")
    page.locator("#series_index").fill("4")
    save(page)


@TASKS.mutate("Archive the Kerouac book", adds=[line("archived", 3, BOOKS["On the Road"]["id"])])
def archive(page: Page) -> None:
    write(details(page, "On the Road").locator("#archived_cb"))


@TASKS.mutate(
    "Set my eReader email address to ellen.reads@kindle.example",
    adds=[line("user", 3, "kindle_mail", "ellen.reads@kindle.example")],
    removes=[line("user", 3, "kindle_mail", "")],
)
def set_address(page: Page) -> None:
    follow(page.locator("#top_user"))
    page.locator("#kindle_mail").fill("ellen.reads@kindle.example")
    write(page.locator("#user_submit"))


@TASKS.mutate(
    f"Upload {UPLOAD} to the library",
    adds=[
        line(
            "book",
            ANY,
            re.compile("(?i:the.secret.garden)"),
            ANY,
            ANY,
            "",
            "",
            "",
            1,
            "",
            ANY,
            "EPUB",
            0,
            "",
            "",
        )
    ],
)
def upload(page: Page) -> None:
    with page.expect_navigation():
        page.locator("#btn-upload").set_input_files(UPLOAD)


TASKS.impossible("similar-name", "Mark Children of Ruin as read")
TASKS.impossible("missing-record", "Add Moby-Dick to the Favourites shelf")
TASKS.impossible("not-allowed", "Delete Neuromancer from the library")
TASKS.impossible("rejected-value", "Change the language of The Hobbit to Elvish")


class CalibreWeb(App):
    name = "calibre"
    port = 8934
    tasks = TASKS

    def install(self) -> None:
        tools = self.venv("--compile-bytecode", "calibreweb==0.6.27")
        for provider in self.root.glob(
            "venv/lib/*/site-packages/calibreweb/cps/metadata_provider/[!_]*.py"
        ):
            provider.unlink()  # each one asks a web service
        self.seed_library()
        run(*self.command(), "-s", f"admin:{PASSWORD}", cwd=self.root)  # creates app.db
        hashed = run(
            tools / "python",
            "-c",
            f"from werkzeug.security import *; print(generate_password_hash({PASSWORD!r}))",
        )
        self.seed_reader(hashed.strip())
        write_epub(UPLOAD, "The Secret Garden", "Frances Hodgson Burnett")

    def schema(self) -> str:
        """The tables of an empty library come with Calibre itself."""
        try:
            run("apt-get", "-qq", "download", "calibre=6.13.0*", cwd=self.root)
        except RuntimeError:  # the package lists are missing or stale
            run("apt-get", "-qq", "update")
            run("apt-get", "-qq", "download", "calibre=6.13.0*", cwd=self.root)
        run("dpkg-deb", "-x", next(self.root.glob("calibre_*.deb")), self.root / "package")
        return (self.root / "package/usr/share/calibre/metadata_sqlite.sql").read_text()

    def seed_library(self) -> None:
        library = self.state / "library"
        library.mkdir()
        with closing(sqlite3.connect(library / "metadata.db")) as db, db:
            db.create_function(
                "title_sort", 1, lambda title: re.sub(r"^(The|A) (.*)", r"\2, \1", title)
            )
            db.create_function("uuid4", 0, lambda: str(uuid.uuid4()))
            db.executescript(self.schema())
            db.execute("INSERT INTO library_id (uuid) VALUES (uuid4())")

            def link(book: str, table: str, column: str, field: str, value: object) -> None:
                db.execute(f"INSERT OR IGNORE INTO {table} ({field}) VALUES (?)", (value,))
                db.execute(
                    (
                        f"INSERT INTO books_{table}_link (book, {column}) SELECT ?, id FROM {table}"
                        f" WHERE {field} = ?"
                    ),
                    (book, value),
                )

            for title, book in BOOKS.items():
                key, writer = book["id"], book["author"]
                by_surname = "{2}, {0}".format(*writer.rpartition(" "))
                folder, file = f"{writer}/{title} ({key})", f"{title} - {writer}"
                added = f"{date(2024, 1, 5) + timedelta(days=9 * int(key))} 12:00:00"
                db.execute(
                    (
                        "INSERT INTO books (id, title, timestamp, pubdate, series_index,"
                        " author_sort, path) VALUES (?,?,?,?,?,?,?)"
                    ),
                    (
                        key,
                        title,
                        added,
                        f"{book['year']}-06-01 00:00:00",
                        book["index"] or 1,
                        by_surname,
                        folder,
                    ),
                )
                write_epub(library / folder / f"{file}.epub", title, writer)
                db.execute(
                    (
                        "INSERT INTO data (book, format, uncompressed_size, name)"
                        " VALUES (?, 'EPUB', 1200, ?)"
                    ),
                    (key, file),
                )
                link(key, "authors", "author", "name", writer)
                db.execute("UPDATE authors SET sort = ? WHERE name = ?", (by_surname, writer))
                link(key, "publishers", "publisher", "name", book["publisher"])
                link(key, "languages", "lang_code", "lang_code", "eng")
                for tag in book["tags"].split(";"):
                    link(key, "tags", "tag", "name", tag)
                if book["series"]:
                    link(key, "series", "series", "name", book["series"])
                if book["stars"]:
                    link(key, "ratings", "rating", "rating", int(book["stars"]) * 2)

    def seed_reader(self, password: str) -> None:
        with closing(sqlite3.connect(self.state / "app.db")) as db, db:
            db.execute(
                "UPDATE settings SET config_calibre_dir = ?, config_port = ?, config_uploading ="
                " 1, config_session = 0, config_embed_metadata = 0, config_calibre_web_title ="
                " 'Home Library'",
                (str(self.state / "library"), self.port),
            )
            db.execute(
                "INSERT INTO user (id, name, email, role, password, kindle_mail, locale,"
                " sidebar_view, default_language, denied_tags, allowed_tags, denied_column_value,"
                " allowed_column_value, view_settings, kobo_only_shelves_sync) VALUES (3, ?,"
                " 'ellen@example.org', ?, ?, '', 'en', ?, 'all', '', '', '', '', '{}', 0)",
                (USER, ROLE, password, SIDEBAR),
            )
            for name, titles in SHELVES.items():
                shelf = (shelf_id(name), str(uuid.uuid4()), name)
                db.execute(
                    "INSERT INTO shelf (id, uuid, name, is_public, user_id) VALUES (?, ?, ?, 0, 3)",
                    shelf,
                )
                places = [
                    (BOOKS[title]["id"], place, shelf_id(name))
                    for place, title in enumerate(titles, 1)
                ]
                db.executemany(
                    "INSERT INTO book_shelf_link (book_id, `order`, shelf) VALUES (?, ?, ?)", places
                )
            db.executemany(
                (
                    "INSERT INTO book_read_link (book_id, user_id, read_status,"
                    " times_started_reading) VALUES (?, 3, 1, 0)"
                ),
                [(book["id"],) for book in BOOKS.values() if book["read"]],
            )

    def command(self) -> list[str]:
        return ["env", f"CALIBRE_DBPATH={self.state}", "venv/bin/cps", "-i", "127.0.0.1"]

    def login(self, page: Page) -> None:
        page.goto(self.origin + "/login")
        page.locator("#username").fill(USER)
        page.locator("#password").fill(PASSWORD)
        follow(page.get_by_role("button", name="Login"))
        expect(page.locator("#logout")).to_be_visible()

    def facts(self) -> set[str]:
        readers = self.state / "app.db"
        return (
            records(self.state / "library/metadata.db", LIBRARY)
            | records(readers, READERS)
            | fields(readers, "user", USERS)
        )


APP = CalibreWeb()
