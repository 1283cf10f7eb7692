"""Redmine: a server-rendered project tracker with long forms, query filters, context menus and
confirm dialogs.
"""

from __future__ import annotations

import csv
import json
import re
import secrets
import shutil
import sqlite3
import sys
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

from bed import App, run
from playwright.sync_api import Page, expect

sys.path.append(str(Path(__file__).parent))
from _common import ANY, Tasks, day, fact, fields, follow, line, prose, records, write

DATA = Path(__file__).with_name("_redmine")
USER, PASSWORD = "nlindqvist", "parcel-meadow-41"
SITE = json.loads((DATA / "site.json").read_text())
PEOPLE = SITE["people"]
ISSUES = dict(enumerate(csv.DictReader((DATA / "issues.csv").read_text().splitlines()), 1))
NUMBER = {row["subject"]: n for n, row in ISSUES.items()}


def named(table: str, key: str, column: str = "name") -> str:
    return f"(SELECT {column} FROM {table} WHERE id = x.{key})"


def who(key: str) -> str:
    return named("users", key, "login")


PROJECT = named("projects", "project_id")
RECORDS = {
    "issue": (
        f"SELECT id, {PROJECT}, {named('trackers', 'tracker_id')}, subject,"
        f" {named('issue_statuses', 'status_id')}, {named('enumerations', 'priority_id')},"
        f" {who('author_id')}, {who('assigned_to_id')}, {named('issue_categories', 'category_id')},"
        f" {named('versions', 'fixed_version_id')}, start_date, due_date, done_ratio, description,"
        " estimated_hours, parent_id, is_private FROM issues x"
    ),
    "note": (
        f"SELECT journalized_id, {who('user_id')}, notes, private_notes, id FROM journals x"
        " WHERE notes != ''"
    ),
    "time": f"SELECT {PROJECT}, issue_id, {who('user_id')}, spent_on, printf('%g', hours),"
    f" {named('enumerations', 'activity_id')}, comments, id FROM time_entries x",
    "watcher": f"SELECT watchable_type, watchable_id, {who('user_id')} FROM watchers x",
    "member": (
        f"SELECT {PROJECT}, {who('user_id')}, (SELECT name FROM roles WHERE id = role_id),"
        " mail_notification FROM members x LEFT JOIN member_roles ON member_id = x.id"
    ),
    "project": (
        "SELECT identifier, name, description, homepage, is_public, parent_id, status,"
        " inherit_members, default_version_id, default_assigned_to_id, default_issue_query_id"
        " FROM projects"
    ),
    "module": f"SELECT {PROJECT}, name FROM enabled_modules x",
    "tracker": f"SELECT {PROJECT}, {named('trackers', 'tracker_id')} FROM projects_trackers x",
    "version": (
        f"SELECT {PROJECT}, name, effective_date, status, description, wiki_page_title, sharing"
        " FROM versions x"
    ),
    "category": f"SELECT {PROJECT}, name, {who('assigned_to_id')} FROM issue_categories x",
    "relation": "SELECT issue_from_id, relation_type, issue_to_id, delay FROM issue_relations",
    "wiki": (
        "SELECT wiki_id, title, parent_id, protected, text FROM wiki_pages p"
        " LEFT JOIN wiki_contents ON page_id = p.id"
    ),
    "news": f"SELECT {PROJECT}, title, summary, description FROM news x",
    "comment": f"SELECT commented_id, {who('author_id')}, content, id FROM comments x",
    "query": (
        f"SELECT {PROJECT}, name, {who('user_id')}, visibility, digest(filters),"
        " digest(column_names) FROM queries x"
    ),
    "choice": f"SELECT {PROJECT}, type, name, active FROM enumerations x",
    "email": f"SELECT {who('user_id')}, address, is_default, notify FROM email_addresses x",
    "attachment": (
        "SELECT container_type, container_id, filename, description FROM attachments"
        " WHERE container_id"
    ),
}
RECORDS |= {
    table: f"SELECT id FROM {table}"
    for table in ("boards", "documents", "messages", "repositories", "wikis")
}
USERS = (
    "SELECT login, firstname, lastname, language, mail_notification, status, twofa_scheme,"
    " digest(hashed_password) password, hide_mail, time_zone FROM users u"
    " LEFT JOIN user_preferences ON user_id = u.id WHERE type = 'User'"
)
BROWSING = (
    "recently_used_project_ids",
    "gantt_zoom",
    "gantt_months",
    "activity_scope",
    "diff_type",
    "my_page_settings",
)


def issue_line(number: object, row: dict[str, object]) -> str:
    first = (
        "project",
        "tracker",
        "subject",
        "status",
        "priority",
        "author",
        "assignee",
        "category",
        "version",
    )
    return line(
        "issue",
        number,
        *(row.get(key) for key in (*first, "start", "due", "done", "description")),
        "",
        "",
        0,
    )


def edited(number: int, **changes: object) -> dict[str, list[str]]:
    return {
        "adds": [issue_line(number, ISSUES[number] | changes)],
        "removes": [issue_line(number, ISSUES[number])],
    }


def open_project(page: Page, name: str, tab: str) -> None:
    page.locator("#project-jump .drdn-trigger").click()
    follow(page.locator("#project-jump").get_by_role("link", name=name, exact=True).first)
    follow(page.locator("#main-menu").get_by_role("link", name=tab, exact=True))


def open_issue(page: Page, issue: int | str) -> None:
    page.locator("#q").fill(str(issue))
    with page.expect_navigation():
        page.locator("#q").press("Enter")
    if isinstance(issue, str):  # a number leads straight to its issue
        follow(page.locator("#search-results").get_by_role("link", name=issue))


def edit_issue(page: Page, issue: int | str) -> None:
    open_issue(page, issue)
    page.locator("#content > .contextual a.icon-edit").first.click()


def submit(page: Page) -> None:
    follow(page.locator("#issue-form input[name=commit]"))


TASKS = Tasks()


@TASKS.navigate(
    "Show me the roadmap for Driver App", r"/projects/driver-app/(roadmap|versions)/?([?#].*)?$"
)
def show_roadmap(page: Page) -> None:
    open_project(page, "Driver App", "Roadmap")


@TASKS.navigate(
    "open the release checklist in the Customer Portal wiki",
    r"/customer-portal/wiki/Release_checklist/?(#.*)?$",
)
def show_wiki_page(page: Page) -> None:
    open_project(page, "Customer Portal", "Wiki")
    follow(page.locator("#content").get_by_role("link", name="Release checklist"))


for subject in ("Address lookup fails for Irish postcodes", "Fuel surcharge is rounded twice"):

    @TASKS.retrieve(
        f'Who is "{subject}" assigned to?',
        PEOPLE[ISSUES[NUMBER[subject]]["assignee"]],
        given=[subject],
    )
    def assignee(page: Page, subject: str) -> list[str]:
        open_issue(page, subject)
        return [page.locator(".attributes .assigned-to .value").inner_text()]


OPEN_BUGS = sum(
    (row["project"], row["tracker"]) == ("Customer Portal", "Bug")
    and row["status"] not in ("Closed", "Rejected")
    for row in ISSUES.values()
)


@TASKS.retrieve(
    "How many open bugs does Customer Portal have?", rf"{OPEN_BUGS}( open)?( bugs| issues)?"
)
def count_bugs(page: Page) -> list[str]:
    open_project(page, "Customer Portal", "Overview")
    return [page.locator(".issues.box tr", has_text="Bug").locator("td").nth(1).inner_text()]


@TASKS.retrieve(
    "How much time has been spent on #5 so far?",
    r"(8\.50?|8:30) ?(h|hours)?|8 ?h(ours)? (and )?30 ?m(in(utes)?)?",
)
def time_spent(page: Page) -> list[str]:
    open_issue(page, 5)
    return [page.locator(".attributes .spent-time .value").inner_text()]


@TASKS.retrieve(
    "When is version 3.3 of the Customer Portal due?",
    rf"(Due in .*\()?(0?6/22/2029|{day(date(2029, 6, 22))})\)?",
)
def version_due(page: Page) -> list[str]:
    open_project(page, "Customer Portal", "Roadmap")
    follow(page.locator("#roadmap h3").get_by_role("link", name="3.3", exact=True))
    return [page.locator("#roadmap p", has_text="Due in").inner_text()]


for project, subject, priority in (
    ("Driver App", "App crashes when a route has no stops", "High"),
    ("Customer Portal", "Logo is blurry on the sign-in page", "Low"),
):
    made = {
        "project": project,
        "tracker": "Bug",
        "subject": prose(subject),
        "status": "New",
        "priority": priority,
    }

    @TASKS.mutate(
        f'Report a bug in {project}: "{subject}", priority {priority}',
        adds=[issue_line(ANY, made | {"author": USER, "start": ANY, "done": 0})],
        given=[project, subject, priority],
    )
    def new_issue(page: Page, project: str, subject: str, priority: str) -> None:
        open_project(page, project, "Issues")
        follow(page.locator("#content a.new-issue"))
        page.locator("#issue_subject").fill(subject)
        page.locator("#issue_priority_id").select_option(label=priority)
        submit(page)


for number, text in (
    (25, "Support confirms it still happens after 20 minutes"),
    (34, "Please retest with the new build"),
):

    @TASKS.mutate(
        f'Add a note to issue #{number} saying "{text}"',
        adds=[line("note", number, USER, prose(text), 0, ANY)],
        given=[number, text],
    )
    def add_note(page: Page, number: int, text: str) -> None:
        edit_issue(page, number)
        page.locator("#issue_notes").fill(text)
        submit(page)


for hours, activity, subject in (
    (2.5, "Development", "Bulk upload of shipments"),
    (3, "Testing", "Offline mode for rural routes"),
):
    logged = (
        ISSUES[NUMBER[subject]]["project"],
        NUMBER[subject],
        USER,
        date.today(),
        hours,
        activity,
    )

    @TASKS.mutate(
        f'Log {hours} hours of {activity.lower()} on "{subject}" for today',
        adds=[line("time", *logged, ANY, ANY)],
        given=[hours, activity, subject],
    )
    def log_time(page: Page, hours: float, activity: str, subject: str) -> None:
        open_issue(page, subject)
        follow(page.get_by_role("link", name="Log time").first)
        page.locator("#time_entry_spent_on").fill(str(date.today()))
        page.locator("#time_entry_hours").fill(str(hours))
        page.locator("#time_entry_activity_id").select_option(label=activity)
        follow(page.locator("#new_time_entry input[name=commit]"))


@TASKS.mutate("Mark #11 as resolved and 100% done", **edited(11, status="Resolved", done=100))
def resolve(page: Page) -> None:
    edit_issue(page, 11)
    page.locator("#issue_done_ratio").select_option("100")
    with page.expect_response("**/issues/11/edit.js"):  # a new status redraws the form
        page.locator("#issue_status_id").select_option(label="Resolved")
    expect(page.locator("#issue_status_id option[selected]")).to_have_text("Resolved")
    submit(page)


@TASKS.mutate(
    "Can you assign the Welsh translation ticket to Daisy Cheng?",
    **edited(NUMBER["Welsh translation"], assignee="dcheng"),
)
def assign(page: Page) -> None:
    edit_issue(page, "Welsh translation")
    page.locator("#issue_assigned_to_id").select_option(label="Daisy Cheng")
    submit(page)


IN_TWO_WEEKS = date.today() + timedelta(weeks=2)


@TASKS.mutate(
    'Set the due date of "Export invoices to CSV" to two weeks from today',
    **edited(NUMBER["Export invoices to CSV"], due=IN_TWO_WEEKS),
)
def set_due_date(page: Page) -> None:
    edit_issue(page, "Export invoices to CSV")
    page.locator("#issue_due_date").fill(str(IN_TWO_WEEKS))
    submit(page)


FREEZE = "Signature pad freezes on Android 14"


@TASKS.mutate(
    "I want to watch the issue about the signature pad freezing",
    adds=[line("watcher", "Issue", NUMBER[FREEZE], USER)],
)
def watch(page: Page) -> None:
    open_issue(page, FREEZE)
    write(page.get_by_role("link", name="Watch", exact=True).first)


@TASKS.mutate("Delete issue 48, it was only a test", removes=[issue_line(48, ISSUES[48])])
def delete_issue(page: Page) -> None:
    open_issue(page, 48)
    page.once("dialog", lambda dialog: dialog.accept())
    page.locator("#content > .contextual .drdn-trigger").first.click()
    follow(page.get_by_role("link", name="Delete issue").first)


@TASKS.mutate(
    "Add Lucie Moreau to the Driver App project as a developer",
    adds=[line("member", "Driver App", "lmoreau", "Developer", 0)],
)
def add_member(page: Page) -> None:
    open_project(page, "Driver App", "Settings")
    page.locator("#tab-members").click()
    page.get_by_role("link", name="New member").click()
    page.locator("#ajax-modal").get_by_label("Lucie Moreau").check()
    page.locator("#ajax-modal").get_by_label("Developer").check()
    write(page.locator("#member-add-submit"))


@TASKS.mutate(
    "Change my time zone to Stockholm",
    adds=[line("user", USER, "time_zone", "Stockholm")],
    removes=[line("user", USER, "time_zone", "")],
)
def set_time_zone(page: Page) -> None:
    follow(page.get_by_role("link", name="My account"))
    page.locator("#pref_time_zone").select_option("Stockholm")
    follow(page.get_by_role("button", name="Save").first)


TASKS.impossible("similar-name", "Assign #35 to Daniel Chen")
TASKS.impossible("missing-record", 'Close the issue "Gift vouchers cannot be redeemed"')
TASKS.impossible("not-allowed", 'Delete "Monthly statement by email" from the Billing project')
TASKS.impossible("rejected-value", "Set the estimated time on #17 to TBD")


class Redmine(App):
    name = "redmine"
    port = 8937
    tasks = TASKS

    def __init__(self) -> None:
        super().__init__()
        self.usr = self.root / "packages/usr"
        self.program = self.usr / "share/redmine"
        self.database = self.state / "redmine.db"

    def install(self) -> None:
        self.unpack()
        # these point into /etc and /var
        for link in ("Gemfile.lock", "config/database.yml", "instances"):
            (self.program / link).unlink()
        (self.program / "instances").symlink_to(self.state)
        (self.program / "Gemfile.local").write_text('gem "puma"\ngem "sqlite3"\n')
        shutil.copy(DATA / "additional_environment.rb", self.program / "config")
        config = self.state / "default/config"
        config.mkdir(parents=True)
        (config / "database.yml").write_text(
            f"production: {{adapter: sqlite3, database: '{self.database}', timeout: 5000}}\n"
        )
        (config / "secret_key.txt").write_text(secrets.token_hex(64))
        run(*self.ruby(), DATA / "seed.rb", USER, PASSWORD)

    def unpack(self) -> None:
        """Redmine, Ruby and all that they depend on, whatever the system has.

        Nothing is installed on the system.
        """
        debs = self.root / "debs"
        (debs / "partial").mkdir(parents=True)
        (debs / "status").touch()
        options = (
            f"Dir::State::status={debs}/status",
            f"Dir::Cache::archives={debs}",
            "Dir::Cache::pkgcache=",
        )
        download = [
            "apt-get",
            "-qqy",
            "--download-only",
            "--no-install-recommends",
            *(f"-o{option}" for option in options),
        ]
        download += ["install", "redmine=5.0.4*", "redmine-sqlite", "puma"]
        try:
            run(*download)
        except RuntimeError:  # the package lists are missing or stale
            run("apt-get", "-qq", "update")
            run(*download)
        for deb in debs.glob("*.deb"):
            if not deb.name.startswith("libc6_"):  # it must match the system's loader
                run("dpkg-deb", "-x", deb, self.usr.parent)
        shutil.rmtree(debs)
        # where Debian keeps its gems
        paths = self.usr / "lib/ruby/vendor_ruby/rubygems/defaults/operating_system.rb"
        paths.write_text(paths.read_text().replace("/usr/", f"{self.usr}/"))

    def ruby(self) -> list[str]:
        lib = self.usr / "lib"
        native = next(lib.glob("*-linux-*/ruby")).parent
        folders = (
            lib / "ruby/vendor_ruby",
            native / "ruby/vendor_ruby/3.1.0",
            lib / "ruby/3.1.0",
            native / "ruby/3.1.0",
        )
        settings = (
            f"LD_LIBRARY_PATH={native}",
            f"RUBYLIB={':'.join(map(str, folders))}",
            f"HOME={self.root}",
        )
        return [
            "env",
            "-C",
            str(self.program),
            *settings,
            "LANG=C.UTF-8",
            "RAILS_ENV=production",
            str(self.usr / "bin/ruby"),
        ]

    def command(self) -> list[str]:
        return [
            *self.ruby(),
            "-r./config/boot",
            str(self.usr / "bin/puma"),
            "-b",
            f"tcp://127.0.0.1:{self.port}",
        ]

    def reset(self) -> None:
        """Rails takes seconds to start, so put the data back under the running server."""
        if not self._listening():
            super().reset()
            return
        with (
            closing(sqlite3.connect(self.root / "ready/redmine.db")) as ready,
            closing(sqlite3.connect(self.database)) as db,
        ):
            ready.backup(db)

    def login(self, page: Page) -> None:
        page.goto(self.origin + "/login")
        page.locator("#username").fill(USER)
        page.locator("#password").fill(PASSWORD)
        follow(page.locator("#login-submit"))
        expect(page.locator("#loggedas")).to_be_visible()

    def preferences(self) -> set[str]:
        """The keys of each user's YAML, without empty ones and those that mere browsing sets."""
        with closing(sqlite3.connect(self.database)) as db:
            rows = db.execute(f"SELECT {who('user_id')}, others FROM user_preferences x").fetchall()
        return {
            fact("preference", login, key, value)
            for login, others in rows
            for key, value in re.findall(r"^:(\w+):(.*(?:\n[ -].*)*)", others or "", re.MULTILINE)
            if key not in BROWSING and value.strip() not in ("", "''")
        }

    def facts(self) -> set[str]:
        return (
            records(self.database, RECORDS)
            | fields(self.database, "user", USERS)
            | self.preferences()
        )


APP = Redmine()
