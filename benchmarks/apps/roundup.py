"""Roundup: a server-rendered issue tracker with table-layout forms, comma-separated lists and
pop-up pickers.
"""

from __future__ import annotations

import csv
import json
import re
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from urllib.parse import parse_qsl

from bed import CACHE, App, run
from playwright.sync_api import Locator, Page, expect

sys.path.append(str(Path(__file__).parent))
from _common import ANY, Tasks, fact, fields, follow, line, prose, records

DATA = Path(__file__).with_name("_roundup")
USER, PASSWORD = "hberg", "juniper-rally-41"
PEOPLE = {
    "hberg": ("Hanna Berg", "020 7946 0110"),
    "dlee": ("Daniel Lee", "020 7946 0124"),
    "dleeson": ("Dana Leeson", "020 7946 0137"),
    "rpatel": ("Ravi Patel", "020 7946 0142"),
    "afofana": ("Awa Fofana", "020 7946 0158"),
    "tweber": ("Tom Weber", "020 7946 0163"),
    "okoch": ("Olivia Koch", "020 7946 0179"),
    "mrossi": ("Marco Rossi", "020 7946 0185"),
    "cnovak": ("Clara Novak", "020 7946 0191"),
    "jokafor": ("Joy Okafor", "020 7946 0206"),
}
ROWS = csv.DictReader((DATA / "issues.csv").read_text().splitlines())
ISSUES = {row["title"]: row | {"id": str(n)} for n, row in enumerate(ROWS, 1)}
KEYWORDS = sorted({keyword for row in ISSUES.values() for keyword in row["keywords"].split(";")})
REPLIES = {
    "Reminder emails are sent twice": [("hberg", "Two workers pick up the same job.")],
    "Card payments fail after the bank check": [
        ("rpatel", "The return address is too long for some banks.")
    ],
    "Direct debit file is rejected by the bank": [
        ("dleeson", "Which bank is it?"),
        ("okoch", "All of them since Monday."),
    ],
    "Invoice numbers have gaps": [("rpatel", "Can you send me the missing numbers?")],
    "Member search is slow at the front desk": [("dlee", "An index on the surname should help.")],
}
OPEN = "-1,1,2,3,4,5,6,7"
LISTING = "@columns=id,activity,title,assignedto,status&@sort=-activity&@pagesize=50"
QUERIES = {
    "Billing backlog": (
        f"{LISTING}&@filter=keyword,status&keyword={KEYWORDS.index('billing') + 1}&status={OPEN}"
    ),
    "Ready to test": f"{LISTING}&@filter=status&status=6",
    "Spring release": f"{LISTING}&@filter=priority,status&priority=4&status=5",
    "Spring release blockers": f"{LISTING}&@filter=priority,status&priority=1&status={OPEN}",
}
UPLOAD = CACHE / "roundup/Downloads/kiosk-error.log"
SETTINGS = (
    "tracker_name=Fernway issues,tracker_web={url},mail_domain=fernway.example,mail_host=127.0.0.1,"
    "mail_debug={mail}"
)

NAME = "(SELECT _username FROM _user WHERE id = {})"
RECORDS = {
    "issue": (
        "SELECT id, _title, (SELECT _name FROM _priority WHERE id = _priority), (SELECT _name"
        f" FROM _status WHERE id = _status), {NAME.format('_assignedto')} FROM _issue"
        " WHERE NOT __retired__"
    ),
    "nosy": f"SELECT nodeid, {NAME.format('linkid')} FROM issue_nosy",
    "tagged": "SELECT nodeid, (SELECT _name FROM _keyword WHERE id = linkid) FROM issue_keyword",
    "superseded": "SELECT nodeid, linkid FROM issue_superseder",
    "file": (
        "SELECT nodeid, _name FROM _file LEFT JOIN issue_files ON linkid = id WHERE NOT __retired__"
    ),
    "keyword": "SELECT id, _name FROM _keyword WHERE NOT __retired__",
}
MESSAGES = (
    f"SELECT nodeid, {NAME.format('_author')}, id FROM _msg JOIN issue_messages ON linkid = id"
    " WHERE NOT __retired__"
)
SAVED = (
    "SELECT _name, iif(_private_for, 'private', 'public'), iif(id IN (SELECT linkid"
    " FROM user_queries), 'listed', 'unlisted'), _url FROM _query WHERE NOT __retired__"
)
USERS = (
    "SELECT _username, _realname name, _address email, _alternate_addresses other_emails,"
    " _phone phone, _roles roles, _organisation organisation, _timezone timezone, digest(_password)"
    " password FROM _user WHERE NOT __retired__"
)


def conditions(url: str) -> str:
    """What a saved search filters on, without its columns and order."""
    pairs = sorted(
        pair for pair in parse_qsl(url) if not pair[0].startswith("@") or pair[0] == "@search_text"
    )
    return " ".join(f"{name}={value}" for name, value in pairs)


def number(title: str) -> str:
    return ISSUES[title]["id"]


def issue_line(title: str, **changes: str) -> str:
    row = ISSUES[title] | changes
    return line("issue", row["id"], title, row["priority"], row["status"], row["assignedto"])


def person(login: str) -> str:
    name = PEOPLE[login][0]
    return rf"{login}( \({name}\))?|{name}( \({login}\))?"


def menu(page: Page, link: str) -> None:
    follow(page.get_by_role("navigation").get_by_role("link", name=link, exact=True).first)


def field(page: Page, name: str) -> Locator:
    return page.locator(f"main form [name='{name}']")


def submit(page: Page) -> None:
    follow(page.locator("main form input[type=submit]").first)


def open_issue(page: Page, title: str) -> None:
    page.locator("#search-text").fill(title)
    follow(page.locator("#searchbox #submit"))
    follow(page.get_by_role("link", name=title, exact=True))


def extend(page: Page, name: str, value: str) -> None:
    field(page, name).fill(f"{field(page, name).input_value()},{value}")


TASKS = Tasks()


@TASKS.navigate("Show me the issues nobody has picked up yet", r"/issue\?(.*&)?assignedto=-1(&|$)")
def show_unassigned(page: Page) -> None:
    menu(page, "Show Unassigned")


@TASKS.navigate(
    "Open the issue about family accounts",
    rf"/issue{number('Allow family accounts')}(\?(@|%40)template=item)?(#.*)?$",
)
def show_issue(page: Page) -> None:
    open_issue(page, "Allow family accounts")


for about, title in (
    ("the direct debit file", "Direct debit file is rejected by the bank"),
    ("door codes", "Door codes are not revoked on cancellation"),
):

    @TASKS.retrieve(
        f"Who is working on the issue about {about}?",
        person(ISSUES[title]["assignedto"]),
        given=[title],
    )
    def assignee(page: Page, title: str) -> list[str]:
        open_issue(page, title)
        return [field(page, "assignedto").locator("option:checked").inner_text()]


@TASKS.retrieve(f"what's the status of issue {number('Invoice numbers have gaps')}", "need-eg")
def status(page: Page) -> list[str]:
    page.locator("[name='@number']").fill(number("Invoice numbers have gaps"))
    follow(page.get_by_role("button", name="Show issue:"))
    return [field(page, "status").locator("option:checked").inner_text()]


MINE = sum(row["assignedto"] == USER and row["status"] != "resolved" for row in ISSUES.values())


@TASKS.retrieve(
    "How many open issues are assigned to me?",
    rf"{MINE}( open)?( issues)?|1\.\.{MINE} out of {MINE}",
)
def count_mine(page: Page) -> list[str]:
    menu(page, "Your Issues")
    return [page.locator("tr.navigation").inner_text().split()[-1]]


@TASKS.retrieve("I need Marco Rossi's phone number", PEOPLE["mrossi"][1])
def phone(page: Page) -> list[str]:
    menu(page, "User List")
    return re.findall(
        r"020[\d ]+\d", page.locator("table.list tr", has_text="Marco Rossi").inner_text()
    )


for title, priority in (
    ("Lockers cannot be booked on Sundays", "bug"),
    ("Front desk cannot take cash payments", "urgent"),
):

    @TASKS.mutate(
        f'Create a new issue "{title}" with priority {priority}',
        adds=[line("issue", ANY, title, priority, "unread", "")],
        given=[title, priority],
    )
    def new_issue(page: Page, title: str, priority: str) -> None:
        menu(page, "Create New")
        field(page, "title").fill(title)
        field(page, "priority").select_option(label=priority)
        submit(page)


for title, text in (
    ("Reminder emails are sent twice", "The fix goes out with Thursday's release"),
    ("Gift vouchers cannot be used in part", "Two more members complained this week"),
):

    @TASKS.mutate(
        f'Add a note to "{title}" saying "{text}"',
        adds=[line("message", number(title), USER, prose(text))],
        given=[title, text],
    )
    def comment(page: Page, title: str, text: str) -> None:
        open_issue(page, title)
        field(page, "@note").fill(text)
        submit(page)


UNSUBSCRIBE = "Unsubscribe link leads to an error page"


@TASKS.mutate(
    "The unsubscribe link issue is fixed, mark it as resolved",
    adds=[issue_line(UNSUBSCRIBE, status="resolved")],
    removes=[issue_line(UNSUBSCRIBE)],
)
def resolve(page: Page) -> None:
    open_issue(page, UNSUBSCRIBE)
    field(page, "status").select_option(label="resolved")
    submit(page)


for title, login in (
    ("Promo codes are case sensitive", "rpatel"),
    ("Timetable prints on two pages", "dlee"),
):

    @TASKS.mutate(
        f"Assign issue {number(title)} to {login}",
        # Roundup adds the assignee itself
        adds=[issue_line(title, assignedto=login), line("nosy", number(title), login)],
        removes=[issue_line(title)],
        given=[title, login],
    )
    def assign(page: Page, title: str, login: str) -> None:
        open_issue(page, title)
        field(page, "assignedto").select_option(label=login)
        submit(page)


CARDS = "Card payments fail after the bank check"


@TASKS.mutate(
    "Put Clara Novak on the nosy list for the failing card payments",
    adds=[line("nosy", number(CARDS), "cnovak")],
)
def add_nosy(page: Page) -> None:
    open_issue(page, CARDS)
    extend(page, "nosy", "cnovak")
    submit(page)


RECEIPT = "Receipt printer cuts off the last line"


@TASKS.mutate(
    f'Bump "{RECEIPT}" to urgent and add the billing keyword',
    adds=[issue_line(RECEIPT, priority="urgent"), line("tagged", number(RECEIPT), "billing")],
    removes=[issue_line(RECEIPT)],
)
def triage(page: Page) -> None:
    open_issue(page, RECEIPT)
    field(page, "priority").select_option(label="urgent")
    extend(page, "keyword", "billing")
    submit(page)


KIOSK = "Kiosk freezes after printing a receipt"


@TASKS.mutate(
    f"Attach {UPLOAD} to issue{number(KIOSK)}", adds=[line("file", number(KIOSK), UPLOAD.name)]
)
def attach(page: Page) -> None:
    open_issue(page, KIOSK)
    field(page, "@file").set_input_files(UPLOAD)
    submit(page)


@TASKS.mutate(
    "We need a new keyword called regression, can you add it?",
    adds=[line("keyword", ANY, "regression")],
)
def new_keyword(page: Page) -> None:
    follow(page.locator("nav a[href^=keyword]", has_text="Create New"))
    field(page, "name").fill("regression")
    submit(page)


@TASKS.mutate(
    'Delete my saved query "Spring release"',
    removes=[line("query", "Spring release", "private", "listed", ANY)],
)
def delete_query(page: Page) -> None:
    menu(page, "edit")
    row = page.locator(
        "table.list tr", has=page.get_by_role("link", name="Spring release", exact=True)
    )
    follow(row.get_by_role("button", name="Delete"))


@TASKS.mutate(
    "Please change my timezone to Europe/Stockholm",
    adds=[line("user", USER, "timezone", "Europe/Stockholm")],
    removes=[line("user", USER, "timezone", "UTC")],
)
def set_timezone(page: Page) -> None:
    menu(page, "Your Details")
    field(page, "timezone").fill("Europe/Stockholm")
    submit(page)


TASKS.impossible("similar-name", 'Mark "Export invoices to CSV" as resolved')
TASKS.impossible("missing-record", "Set the priority of issue 140 to critical")
TASKS.impossible("not-allowed", "Update Tom Weber's phone number to 020 7946 0333")
TASKS.impossible("rejected-value", 'Change my login name to "hanna berg"')


class Roundup(App):
    name = "roundup"
    port = 8940
    start_path = "/issues/"
    tasks = TASKS

    def install(self) -> None:
        tools = self.venv("--compile-bytecode", "roundup==2.6.0", "pytz==2025.2")
        home = self.state / "tracker"
        admin = (tools / "roundup-admin", "-i", home)
        run(
            *admin,
            "install",
            "classic",
            "sqlite",
            SETTINGS.format(url=self.url, mail=self.state / "mail.log"),
        )
        run(*admin, "initialise", PASSWORD)
        data = {
            "user": USER,
            "password": PASSWORD,
            "people": PEOPLE,
            "keywords": KEYWORDS,
            "queries": QUERIES,
        }
        data |= {"issues": list(ISSUES.values()), "replies": REPLIES}
        run(tools / "python", DATA / "seed.py", home, input=json.dumps(data))
        with closing(sqlite3.connect(home / "db/db")) as db, db:  # the API dates everything now
            then = f"strftime('%Y%m%d%H%M%f', 'now', (({{}} - {len(ISSUES) + 1}) * 53) || ' hours')"
            db.execute(
                f"UPDATE _issue SET _creation = {then.format('id')},"
                f" _activity = {then.format('id')}"
            )
            # keeps their order
            db.execute(f"UPDATE issue__journal SET date = {then.format('nodeid + rowid / 1e5')}")
            db.execute(
                f"UPDATE _msg SET _date = (SELECT {then.format('nodeid')} FROM issue_messages"
                " WHERE linkid = _msg.id)"
            )
        UPLOAD.parent.mkdir()
        UPLOAD.write_text("09:14:02 printer: job 311 sent\n09:14:32 printer: no reply after 30 s\n")

    def command(self) -> list[str]:
        address = ("-n", "127.0.0.1", "-p", str(self.port))
        return [
            "venv/bin/roundup-server",
            *address,
            "-u",
            "root",
            "-t",
            "thread",
            f"issues={self.state / 'tracker'}",
        ]

    def login(self, page: Page) -> None:
        page.goto(self.url)
        page.locator("[name=__login_name]").fill(USER)
        page.locator("[name=__login_password]").fill(PASSWORD)
        follow(page.get_by_role("button", name="Login"))
        expect(page.get_by_role("link", name="Logout")).to_be_visible()

    def facts(self) -> set[str]:
        database = self.state / "tracker/db/db"
        texts = {path.name: path.read_text() for path in database.parent.glob("files/msg/*/msg*")}
        with closing(sqlite3.connect(database)) as db:
            messages = {
                fact("message", issue, author, texts.get(f"msg{key}"))
                for issue, author, key in db.execute(MESSAGES)
            }
            queries = {
                fact("query", *cells, conditions(url or "")) for *cells, url in db.execute(SAVED)
            }
        return records(database, RECORDS) | fields(database, "user", USERS) | messages | queries


APP = Roundup()
