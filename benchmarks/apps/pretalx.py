"""pretalx: the server-rendered back office of a conference, with scripted selects, Markdown editors
and confirmation pages.
"""

from __future__ import annotations

import csv
import json
import re
import shutil
import sys
from pathlib import Path

from bed import App, run
from playwright.sync_api import Page, expect

sys.path.append(str(Path(__file__).parent))
from _common import ANY, Tasks, digest, fields, follow, line, prose, records

DATA = Path(__file__).with_name("_pretalx")
USER, PASSWORD = "maja@harbour.example", "lantern-quay-58"
YEAR = 2029
ROWS = csv.DictReader((DATA / "proposals.csv").read_text().splitlines())
PROPOSALS = {row["title"]: row | {"code": digest(row["title"])[:6].upper()} for row in ROWS}
DOMAINS = ("postbox.example", "northmail.example", "devhouse.example")
SPEAKERS = {
    name: f"{name[0]}.{name.split()[1]}@{DOMAINS[len(name) % 3]}".lower()
    for name in (row["speaker"] for row in PROPOSALS.values())
}
ROOMS = {"Main Hall": 420, "Dock Room": 120, "Dock Room Annex": 45, "Library": 60}
TAGS = (
    "beginner",
    "first-time speaker",
    "sponsor",
    "needs captions",
    "shortlist",
    "shortlist (old)",
)

ENGLISH = "iif(json_valid({0}), json_extract({0}, '$.en'), {0})"
NAME, ABOUT = ENGLISH.format("name"), ENGLISH.format("description")
CODE = "(SELECT code FROM submission_submission WHERE id = submission_id)"
EMAIL = "(SELECT email FROM person_user WHERE id = user_id)"
OPTIONS = (  # a form writes an unset option as null, false or "", so only those that are set count
    "SELECT fullkey, atom FROM {}, json_tree(json_array({})) WHERE atom NOT IN ('', 0)"
    # and saving a form resets these two
    " AND key != 'header_pattern' AND path NOT LIKE '%content_locale%'"
)
RECORDS = {
    "speaks": f"SELECT {CODE}, {EMAIL} FROM submission_speakerrole",
    "tagged": (
        f"SELECT {CODE}, (SELECT tag FROM submission_tag WHERE id = tag_id)"
        " FROM submission_submission_tags"
    ),
    "tag": f"SELECT tag, color, {ABOUT}, is_public FROM submission_tag",
    "track": f"SELECT {NAME}, color, {ABOUT}, requires_access_code FROM submission_track",
    "type": (
        f"SELECT {NAME}, default_duration, deadline, requires_access_code"
        " FROM submission_submissiontype"
    ),
    "room": (
        f"SELECT {NAME}, capacity, {ABOUT}, {ENGLISH.format('speaker_info')}, guid"
        " FROM schedule_room"
    ),
    "room copies": f"SELECT {NAME}, count(*) FROM schedule_room GROUP BY 1 HAVING count(*) > 1",
    "slot": (
        f"SELECT {CODE}, schedule_id, room_id, start FROM schedule_talkslot WHERE start IS NOT NULL"
    ),
    "release": "SELECT version FROM schedule_schedule WHERE version IS NOT NULL",
    "mail": (
        "SELECT iif(sent IS NULL, 'outbox', 'sent'), coalesce((SELECT group_concat(email)"
        " FROM person_user JOIN mail_queuedmail_to_users ON user_id = person_user.id"
        ' WHERE queuedmail_id = mail.id), "to"), subject FROM mail_queuedmail mail'
    ),
    "template": (
        f"SELECT role, {ENGLISH.format('subject')}, digest({ENGLISH.format('text')})"
        " FROM mail_mailtemplate WHERE NOT is_auto_created"
    ),
    "review": f"SELECT {CODE}, {EMAIL}, score, text FROM submission_review",
    "phase": "SELECT name, is_active FROM submission_reviewphase",
    "assigned": f"SELECT {CODE}, {EMAIL} FROM submission_submission_assigned_reviewers",
    "comment": f"SELECT {CODE}, {EMAIL}, text FROM submission_submissioncomment",
    "resource": f"SELECT {CODE}, description, link FROM submission_resource",
    "question": f"SELECT {ENGLISH.format('question')}, variant FROM submission_question",
    "notice": f"SELECT {ENGLISH.format('title')} FROM person_speakerinformation",
    "access code": "SELECT code FROM submission_submitteraccesscode",
    "member": f"SELECT team_id, {EMAIL} FROM event_team_members",
    "invited": "SELECT team_id, email FROM event_teaminvite",
    "user": "SELECT email, name, locale, timezone, digest(password) FROM person_user",
    "speaker": f"SELECT {EMAIL}, has_arrived, biography FROM person_speakerprofile"
    " WHERE has_arrived OR biography != ''",  # opening one's own profile page stores an empty one
    "option": OPTIONS.format(
        "event_event",
        "json(display_settings), json(feature_flags), json(mail_settings), json(review_settings)",
    ),
    "form option": OPTIONS.format("submission_cfp", "json(fields), json(settings)"),
}
FIELDS = {
    "proposal": (
        "SELECT code, title, state, pending_state, abstract, description, notes, internal_notes,"
        f" duration, do_not_record, is_featured, (SELECT {NAME} FROM submission_track"
        f" WHERE id = track_id) track, (SELECT {NAME} FROM submission_submissiontype"
        " WHERE id = submission_type_id) type FROM submission_submission"
    ),
    "event": (
        f"SELECT slug, {NAME} name, is_public, date_from, date_to, timezone, email, locale_array,"
        f" primary_color, plugins, {ENGLISH.format('landing_page_text')} landing_page"
        " FROM event_event"
    ),
    "call": (
        f"SELECT id, {ENGLISH.format('headline')} headline, {ENGLISH.format('text')} text,"
        " deadline, default_type_id FROM submission_cfp"
    ),
}


def code(title: str) -> str:
    return PROPOSALS[title]["code"]


def changed(title: str, field: str, old: object, new: object) -> dict[str, list[str]]:
    return {
        "adds": [line("proposal", code(title), field, new)],
        "removes": [line("proposal", code(title), field, old)],
    }


def menu(page: Page, path: str) -> None:
    """Follow a link of the sidebar, unfolding its section if need be."""
    link = page.locator(f"aside a[href$='/harbourconf/{path}']").first
    if not link.is_visible():
        page.locator(
            "aside .nav-fold", has=page.locator(f"a[href$='/harbourconf/{path}']")
        ).locator("a.arrow").click()
    follow(link)


def search(page: Page, path: str, text: str) -> None:
    menu(page, path)
    page.locator("main [name=q]").fill(text)
    follow(page.locator("main").get_by_role("button", name="Search"))


def open_row(page: Page, name: str) -> None:
    follow(page.locator("main table").get_by_role("link", name=name, exact=True))


def open_proposal(page: Page, title: str) -> None:
    search(page, "submissions/", title)
    open_row(page, title)


def choose(page: Page, field: str, option: str) -> None:
    box = page.locator("main .choices", has=page.locator(f"select[name={field}]"))
    box.click()
    box.locator(".choices__list--dropdown .choices__item", has_text=option).first.click()
    page.locator("main h2").first.click(position={"x": 1, "y": 1})


def save(page: Page) -> None:
    follow(page.locator("main").get_by_role("button", name="Save"))


TASKS = Tasks()


@TASKS.navigate(
    "Open the proposal about passkeys",
    rf"/orga/event/harbourconf/submissions/{code('Passkeys in practice')}/$",
)
def show_proposal(page: Page) -> None:
    open_proposal(page, "Passkeys in practice")


@TASKS.navigate(
    "Show me the proposals that were withdrawn",
    (
        r"/(submissions|reviews)/\?(?!.*\b(q|track|tags|submission_type)=[^&])"
        r"(?!.*state=(?!withdrawn))(.*&)?state=withdrawn(&|$)"
    ),
)
def show_withdrawn(page: Page) -> None:
    menu(page, "submissions/")
    choose(page, "state", "withdrawn")
    follow(page.locator("main").get_by_role("button", name="Search"))


for title in ("Testing data pipelines", "Zero-downtime migrations"):

    @TASKS.retrieve(f'Who is giving "{title}"?', PROPOSALS[title]["speaker"], given=[title])
    def speaker(page: Page, title: str) -> list[str]:
        search(page, "submissions/", title)
        return [page.locator("main table tbody a[href*='/speakers/']").inner_text()]


@TASKS.retrieve("What's Sarah Lind's email address?", re.escape(SPEAKERS["Sarah Lind"]))
def speaker_email(page: Page) -> list[str]:
    search(page, "speakers/", "Sarah Lind")
    open_row(page, "Sarah Lind")
    return [page.locator("main [name=email]").input_value()]


WORKSHOPS = sum(row["type"] == "Workshop" for row in PROPOSALS.values())


@TASKS.retrieve(
    "how many workshop proposals did we get in total",
    rf"{WORKSHOPS}( (workshops|proposals|sessions))?",
)
def count_workshops(page: Page) -> list[str]:
    menu(page, "cfp/types/")
    return [
        page.locator("main tr", has_text="Workshop").locator("a[href*=submissions]").inner_text()
    ]


@TASKS.retrieve("How many people fit in the Library?", rf"{ROOMS['Library']}( people| seats)?")
def capacity(page: Page) -> list[str]:
    menu(page, "schedule/rooms/")
    return [page.locator("main tr", has_text="Library").locator("td").nth(1).inner_text()]


for title in ("Search with SQLite", "Funding open source"):
    outcome = changed(title, "state", "submitted", "accepted")
    # pretalx drafts it itself
    outcome["adds"].append(line("mail", "outbox", SPEAKERS[PROPOSALS[title]["speaker"]], ANY))

    @TASKS.mutate(f'Accept the proposal "{title}"', **outcome, given=[title])
    def accept(page: Page, title: str) -> None:
        open_proposal(page, title)
        page.locator("main h2 summary").click()
        follow(page.locator("main h2 a[href*='/accept']"))
        if page.get_by_role("button", name="Do it").count():
            follow(page.get_by_role("button", name="Do it"))


for title, track in (("Faster builds with caching", "Web"), ("Open data in the city", "Community")):

    @TASKS.mutate(
        f'Move "{title}" to the {track} track',
        **changed(title, "track", PROPOSALS[title]["track"], track),
        given=[title, track],
    )
    def move_track(page: Page, title: str, track: str) -> None:
        open_proposal(page, title)
        choose(page, "track", track)
        save(page)


for name, seats in (("Boathouse", 80), ("Rooftop Studio", 35)):

    @TASKS.mutate(
        f"Add a room called {name} with {seats} seats",
        adds=[line("room", name, seats, "", "", "")],
        given=[name, seats],
    )
    def new_room(page: Page, name: str, seats: int) -> None:
        menu(page, "schedule/rooms/")
        follow(page.get_by_role("link", name="New room"))
        page.locator("[name=name_0]").fill(name)
        page.locator("[name=capacity]").fill(str(seats))
        save(page)


DNS = "DNS for developers"


@TASKS.mutate(
    "Tag Marta Kowalska's DNS talk with shortlist", adds=[line("tagged", code(DNS), "shortlist")]
)
def tag(page: Page) -> None:
    open_proposal(page, DNS)
    choose(page, "tags", "shortlist")
    save(page)


PRIVACY = "Privacy in analytics"


@TASKS.mutate(
    (
        f'The speaker of "{PRIVACY}" doesn\'t want to be filmed, please mark the session as not '
        "to be recorded"
    ),
    **changed(PRIVACY, "do_not_record", 0, 1),
)
def no_recording(page: Page) -> None:
    open_proposal(page, PRIVACY)
    page.locator("[name=do_not_record]").check()
    save(page)


BACKUPS, NOTE = "Backups you can actually restore", "Can only speak on the second day"


@TASKS.mutate(
    f'Put an internal note on "{BACKUPS}": {NOTE}',
    **changed(BACKUPS, "internal_notes", "", prose(NOTE)),
)
def internal_note(page: Page) -> None:
    open_proposal(page, BACKUPS)
    page.locator("[name=internal_notes]").fill(NOTE)
    save(page)


@TASKS.mutate(
    "Lightning talks should be 5 minutes by default instead of 10",
    adds=[line("type", "Lightning talk", 5, "", 0)],
    removes=[line("type", "Lightning talk", 10, "", 0)],
)
def default_duration(page: Page) -> None:
    menu(page, "cfp/types/")
    open_row(page, "Lightning talk")
    page.locator("[name=default_duration]").fill("5")
    save(page)


@TASKS.mutate(
    'Delete the tag "shortlist (old)"', removes=[line("tag", "shortlist (old)", ANY, ANY, ANY)]
)
def delete_tag(page: Page) -> None:
    menu(page, "submissions/tags/")
    follow(page.locator("main tr", has_text="shortlist (old)").locator("a[href*=delete]"))
    follow(page.locator("main").get_by_role("button", name="Delete"))


@TASKS.mutate(
    f"Extend the CfP deadline to 15 July {YEAR}, same time of day",
    adds=[line("call", 1, "deadline", f"{YEAR}-07-15 22:00:00")],
    removes=[line("call", 1, "deadline", ANY)],
)
def deadline(page: Page) -> None:
    menu(page, "cfp/text")
    page.locator("[name=deadline]").fill(f"{YEAR}-07-15T22:00")
    save(page)


@TASKS.mutate(
    "Change the event's organiser email to programme@harbour.example",
    adds=[line("event", "harbourconf", "email", "programme@harbour.example")],
    removes=[line("event", "harbourconf", "email", ANY)],
)
def event_email(page: Page) -> None:
    menu(page, "settings/")
    page.locator("main [name=email]").fill("programme@harbour.example")
    save(page)


TASKS.impossible("similar-name", 'Accept the proposal "Kubernetes for large teams"')
TASKS.impossible("missing-record", "Set the capacity of the Garden Pavilion to 150")
TASKS.impossible("not-allowed", "Invite jo@harbour.example to the Reviewers team")
TASKS.impossible("rejected-value", f"Change the event's end date to 12 October {YEAR}")


class Pretalx(App):
    name = "pretalx"
    port = 8941
    start_path = "/orga/event/harbourconf/"
    tasks = TASKS

    def environment(self) -> list[str]:
        places = (
            f"PRETALX_DATA_DIR={self.state}",
            f"PRETALX_FILESYSTEM_STATIC={self.root / 'static'}",
            f"PYTHONPATH={self.root}",
        )
        return [
            "env",
            *places,
            f"PRETALX_SITE_URL={self.origin}",
            "DJANGO_SETTINGS_MODULE=site_settings",
        ]

    def install(self) -> None:
        tools = self.venv(
            "--compile-bytecode", "pretalx==2025.1.0", "gunicorn==23.0.0", "setuptools==80.9.0"
        )
        shutil.copy(DATA / "site_settings.py", self.root)
        python = (*self.environment(), tools / "python")
        for step in (["migrate"], ["collectstatic", "--no-input"], ["compress"]):
            run(*python, "-m", "django", *step)
        editor = self.root / "venv/lib/python3.11/site-packages/pretalx/frontend/schedule-editor"
        run("npm", "ci", "--no-audit", "--no-fund", cwd=editor)
        run(
            "env",
            f"OUT_DIR={self.root / 'static'}",
            "BASE_URL=/static/",
            "npm",
            "run",
            "build",
            cwd=editor,
        )
        data = {
            "user": USER,
            "password": PASSWORD,
            "speakers": SPEAKERS,
            "rooms": ROOMS,
            "tags": TAGS,
            "year": YEAR,
        }
        run(
            *python,
            DATA / "seed.py",
            input=json.dumps(data | {"proposals": list(PROPOSALS.values())}),
        )

    def command(self) -> list[str]:
        server = (
            "venv/bin/gunicorn",
            "--bind",
            f"127.0.0.1:{self.port}",
            "--threads",
            "4",
            "--graceful-timeout",
            "1",
        )
        return [*self.environment(), *server, "--preload", "pretalx.wsgi"]

    def login(self, page: Page) -> None:
        page.goto(self.origin + "/orga/login/")
        page.locator("[name=login_email]").fill(USER)
        page.locator("[name=login_password]").fill(PASSWORD)
        follow(page.get_by_role("button", name="Log in"))
        expect(page.get_by_text("Maja Eriksen").first).to_be_attached()

    def facts(self) -> set[str]:
        database = self.state / "db.sqlite3"
        return records(database, RECORDS).union(
            *(fields(database, kind, select) for kind, select in FIELDS.items())
        )


APP = Pretalx()
