"""Kanboard: server-rendered boards with cards to drag, forms in modals and scripted dropdowns."""

from __future__ import annotations

import base64
import csv
import json
import os
import re
import shutil
import sqlite3
import sys
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

from bed import App, run
from playwright.sync_api import Locator, Page, expect

sys.path.append(str(Path(__file__).parent))
from _common import ANY, Tasks, day, fields, follow, line, prose, records, write

NEEDS = (
    "php-cli php-sqlite3 php-xml php-gd php-mbstring php-christianriesen-otp php-eluceo-ical"
    " php-gregwar-captcha php-parsedown php-pimple php-psr-log php-swiftmailer php-symfony-console"
    " php-symfony-event-dispatcher php-symfony-finder fonts-font-awesome libjs-jquery-ui"
)
USER, PASSWORD = "nora", "harbour-thistle-4"
PEOPLE = {
    "nora": "Nora Lindqvist",
    "amara": "Amara Osei",
    "dchen": "Daniel Chen",
    "dcheng": "Daniela Cheng",
    "hollis": "Hollis Grant",
    "ines": "Ines Duarte",
    "tom": "Tom Becker",
    "tomasz": "Tomasz Bielak",
}
PROJECTS = {  # the manager, the members and the viewers
    "Website Relaunch": ("nora", "amara dchen dcheng hollis ines tom", ""),
    "Website Maintenance": ("dchen", "nora dcheng tom", ""),
    "Spring Campaign": ("nora", "amara hollis ines", ""),
    "Office Move": ("amara", "nora dchen tom tomasz", ""),
    "Finance": ("amara", "hollis", "nora"),
}
ROWS = csv.DictReader(
    (Path(__file__).with_name("_kanboard") / "tasks.csv").read_text().splitlines()
)
CARDS = {row["title"]: row | {"id": str(n)} for n, row in enumerate(ROWS, 1)}
SUBTASKS = {  # each with whether it is done
    "Prepare the customer webinar": {
        "Pick a date": True,
        "Invite the speakers": False,
        "Make the slides": False,
    },
    "Migrate the blog posts": {"Export from the old CMS": True, "Fix the image paths": False},
    "Book the removal company": {"Collect three quotes": True, "Check the insurance": False},
}
COMMENTS = (
    ("Design the pricing page", "amara", "Sales would like the yearly price shown first."),
    ("Design the pricing page", "ines", "Noted, a new draft is on its way."),
    ("Fix the mobile menu overlap", "tom", "It only happens below 360 pixels."),
    ("Book the trade fair stand", "amara", "Waiting for the floor plan."),
)

NAME = "(SELECT username FROM users WHERE id = {})"
PROJECT, OF_USER = "(SELECT name FROM projects WHERE id = x.project_id)", NAME.format("x.user_id")
RECORDS = {
    "task": (
        f"SELECT id, {PROJECT}, title, (SELECT title FROM columns WHERE id = column_id),"
        f" {NAME.format('owner_id')}, (SELECT name FROM project_has_categories"
        " WHERE id = category_id), date(nullif(date_due, 0), 'unixepoch'), iif(is_active, 'open',"
        " 'closed'), description, color_id, (SELECT name FROM swimlanes WHERE id = swimlane_id),"
        " reference, printf('%d %d %d %g %g %d', priority, score, date_started, time_estimated,"
        " time_spent, recurrence_status) FROM tasks x"
    ),
    "subtask": (
        f"SELECT task_id, title, status, {OF_USER}, printf('%g %g', time_estimated, time_spent), id"
        " FROM subtasks x"
    ),
    "comment": f"SELECT task_id, {OF_USER}, comment, visibility, id FROM comments x",
    "tagged": "SELECT task_id, (SELECT name FROM tags WHERE id = tag_id) FROM task_has_tags",
    "tag": "SELECT project_id, name, color_id FROM tags",
    "link": "SELECT task_id, link_id, opposite_task_id FROM task_has_links",
    "project": (
        f"SELECT id, name, {NAME.format('owner_id')}, is_active, is_private, is_public, identifier,"
        " description, email, start_date, end_date, task_limit, priority_default, priority_start,"
        " priority_end FROM projects"
    ),
    "member": f"SELECT {PROJECT}, {OF_USER}, role FROM project_has_users x",
    "column": (
        f"SELECT {PROJECT}, position, title, task_limit, description, hide_in_dashboard"
        " FROM columns x"
    ),
    "swimlane": (
        f"SELECT {PROJECT}, position, name, is_active, task_limit, description FROM swimlanes x"
    ),
    "category": f"SELECT {PROJECT}, name, color_id, description FROM project_has_categories x",
    "notify": f"SELECT {OF_USER}, notification_type FROM user_has_notification_types x",
}
OTHER_TABLES = (
    "actions", "custom_filters", "predefined_task_descriptions", "project_has_files",
    "project_has_groups", "project_has_roles", "subtask_time_tracking", "task_has_external_links",
    "task_has_files", "user_has_notifications",
)  # fmt: skip
RECORDS |= {table: f"SELECT rowid FROM {table}" for table in OTHER_TABLES}
USERS = (
    "SELECT username, name, email, role, is_active, theme, timezone, language, filter,"
    " notifications_enabled, avatar_path, twofactor_activated, token, api_access_token,"
    " digest(password) password FROM users"
)
DEFAULTS = ("yellow", "Default swimlane", "", "0 0 0 0 0 0")


def card_line(title: str, **changes: str) -> str:
    card = CARDS[title] | changes
    cells = (
        "id",
        "project",
        "title",
        "column",
        "assignee",
        "category",
        "due",
        "state",
        "description",
    )
    return line("task", *(card[cell] for cell in cells), *DEFAULTS)


def edited(title: str, **changes: str) -> dict[str, list[str]]:
    return {"adds": [card_line(title, **changes)], "removes": [card_line(title)]}


def person(login: str) -> str:
    return rf"{login}( \({PEOPLE[login]}\))?|{PEOPLE[login]}( \({login}\))?"


def project_id(name: str) -> int:
    return list(PROJECTS).index(name) + 1


def filter_by(page: Page, name: str) -> None:
    page.get_by_title("Default filters").click()
    follow(page.locator("#dropdown").get_by_role("link", name=name))


def open_board(page: Page, project: str) -> None:
    follow(page.locator(".table-list-title").get_by_role("link", name=project, exact=True).first)
    # the session keeps the last filter
    if page.locator("#form-search").input_value() != "status:open":
        filter_by(page, "Open tasks")


def open_card(page: Page, title: str) -> None:
    open_board(page, CARDS[title]["project"])
    follow(page.locator(".task-board-title").get_by_role("link", name=title, exact=True))


def modal(page: Page, title: str, action: str) -> Locator:
    open_card(page, title)
    page.locator(".sidebar").get_by_role("link", name=action, exact=True).click()
    return page.locator("#modal-box")


def save(page: Page, button: str = "Save") -> None:
    follow(page.locator("#modal-box").get_by_role("button", name=button))


def summary(page: Page, title: str, label: str) -> str:
    open_card(page, title)
    return page.locator("#task-summary li", has_text=label).locator("span").first.inner_text()


TASKS = Tasks()


@TASKS.navigate(
    "Open the Website Maintenance board",
    rf"(/b/|/board/|=BoardViewController&.*project_id=){project_id('Website Maintenance')}"
    r"(/?|[?&/]search[=/](status(:|%3A)open)?)$",
)
def show_board(page: Page) -> None:
    open_board(page, "Website Maintenance")


@TASKS.navigate(
    "Show me the closed tasks in Website Relaunch",
    rf"(?=.*((/(b|board|l|list)/|project_id=){project_id('Website Relaunch')}\b"
    r"|project(:|%3A).*Relaunch))"
    r"(?!.*status(:|%3A)open).*search[=/].*status(:|%3A)closed",
)
def closed_tasks(page: Page) -> None:
    open_board(page, "Website Relaunch")
    filter_by(page, "Closed tasks")


for title in ("Set up redirects from the old site", "Order the printed flyers"):

    @TASKS.retrieve(
        f'Who is "{title}" assigned to?', person(CARDS[title]["assignee"]), given=[title]
    )
    def assignee(page: Page, title: str) -> list[str]:
        return [summary(page, title, "Assignee:")]


@TASKS.retrieve(
    "when is the accessibility audit due",
    rf"({day(date(2029, 4, 18))}|0?4/18/2029)(,? (at )?17:00)?",
)
def due_date(page: Page) -> list[str]:
    return [summary(page, "Accessibility audit", "Due date:")]


IN_PROGRESS = sum(
    card["project"] == "Website Relaunch" and card["column"] == "Work in progress"
    for card in CARDS.values()
)


@TASKS.retrieve("How many tasks are in progress on Website Relaunch?", rf"{IN_PROGRESS}( tasks)?")
def count_tasks(page: Page) -> list[str]:
    open_board(page, "Website Relaunch")
    column = page.locator("th.board-column-header", has_text="Work in progress").get_attribute(
        "data-column-id"
    )
    return [str(page.locator(f".task-board[data-column-id='{column}']").count())]


@TASKS.retrieve(
    "Which subtasks of the customer webinar task are still to do?",
    "Invite the speakers",
    "Make the slides",
)
def open_subtasks(page: Page) -> list[str]:
    open_card(page, "Prepare the customer webinar")
    return page.locator(
        ".subtasks-table .subtask-title", has=page.locator(".fa-square-o")
    ).all_inner_texts()


for project, title, login in (
    ("Office Move", "Order name plates", "tom"),
    ("Spring Campaign", "Brief the sales team", "amara"),
):

    @TASKS.mutate(
        f'Add a task "{title}" to {project} and assign it to {PEOPLE[login]}',
        adds=[line("task", ANY, project, title, "Backlog", login, "", "", "open", "", *DEFAULTS)],
        given=[project, title, login],
    )
    def new_task(page: Page, project: str, title: str, login: str) -> None:
        open_board(page, project)
        page.locator(".board-add-icon a").first.click()
        page.locator("#form-title").fill(title)
        page.locator("#form-owner_id").select_option(label=PEOPLE[login])
        save(page)


for title, column in (
    ("Build the contact form", "Work in progress"),
    ("Plan the social media posts", "Done"),
):

    @TASKS.mutate(
        f'Move "{title}" to {column} on the {CARDS[title]["project"]} board',
        **edited(title, column=column),
        given=[title, column],
    )
    def move_task(page: Page, title: str, column: str) -> None:
        modal(page, title, "Move position").locator("#form-columns").select_option(label=column)
        save(page)


for title, text in (
    ("Book the trade fair stand", "The budget for this is approved"),
    ("Update the CMS plugins", "Please take a backup first"),
):

    @TASKS.mutate(
        f'Leave a comment on "{title}" saying "{text}"',
        adds=[line("comment", CARDS[title]["id"], USER, prose(text), "app-user", ANY)],
        given=[title, text],
    )
    def comment(page: Page, title: str, text: str) -> None:
        modal(page, title, "Add a comment").locator("textarea").fill(text)
        save(page)


@TASKS.mutate(
    "Hollis is taking over the case studies from me, please reassign that task",
    **edited("Write the customer case studies", assignee="hollis"),
)
def reassign(page: Page) -> None:
    modal(page, "Write the customer case studies", "Edit the task").locator(
        "#form-owner_id"
    ).select_option(label="Hollis Grant")
    save(page)


IN_A_WEEK = date.today() + timedelta(weeks=1)


@TASKS.mutate(
    "Make the seating plan task in Office Move due a week from today",
    **edited("Draw up the seating plan", due=str(IN_A_WEEK)),
)
def set_due_date(page: Page) -> None:
    modal(page, "Draw up the seating plan", "Edit the task").locator("#form-date_due").fill(
        f"{IN_A_WEEK:%m/%d/%Y} 17:00"
    )
    page.locator("#form-title").click()
    save(page)


@TASKS.mutate(
    f"Close task #{CARDS['Set up the staging server']['id']}",
    **edited("Set up the staging server", state="closed"),
)
def close_task(page: Page) -> None:
    modal(page, "Set up the staging server", "Close this task")
    save(page, "Yes")


@TASKS.mutate(
    "We're not doing radio ads after all, delete that task from Spring Campaign",
    removes=[card_line("Get quotes for radio ads")],
)
def delete_task(page: Page) -> None:
    modal(page, "Get quotes for radio ads", "Remove")
    save(page, "Yes")


NOBODY_OR_ME = re.compile(f"|{USER}")  # the form proposes the task's assignee


@TASKS.mutate(
    'Add a subtask "Send it to the lawyer" to "Update the privacy policy"',
    adds=[
        line(
            "subtask",
            CARDS["Update the privacy policy"]["id"],
            prose("Send it to the lawyer"),
            0,
            NOBODY_OR_ME,
            "0 0",
            ANY,
        )
    ],
)
def add_subtask(page: Page) -> None:
    modal(page, "Update the privacy policy", "Add a sub-task").locator("[name=title]").fill(
        "Send it to the lawyer"
    )
    save(page)


@TASKS.mutate(
    "Can you add Tomasz Bielak to the Spring Campaign project as a member?",
    adds=[line("member", "Spring Campaign", "tomasz", "project-member")],
)
def add_member(page: Page) -> None:
    open_board(page, "Spring Campaign")
    page.locator(".project-header .action-menu").first.click()
    follow(page.locator("#dropdown").get_by_role("link", name="Configure this project"))
    follow(page.locator(".sidebar").get_by_role("link", name="Permissions"))
    form = page.locator("form", has=page.locator("[name=user_id]"))
    form.locator("[name=name]").press_sequentially("Tomasz")
    page.locator(".ui-autocomplete li", has_text="Tomasz Bielak").click()
    write(form.get_by_role("button", name="Add"))


@TASKS.mutate(
    "Switch me to the dark theme",
    adds=[line("user", USER, "theme", "dark")],
    removes=[line("user", USER, "theme", "light")],
)
def set_theme(page: Page) -> None:
    page.locator("header .dropdown-menu", has=page.locator(".avatar")).click()
    follow(page.locator("#dropdown").get_by_role("link", name="My profile"))
    follow(page.get_by_role("link", name="Edit profile"))
    page.locator("#form-theme").select_option("dark")
    follow(page.get_by_role("button", name="Save"))


TASKS.impossible(
    "similar-name", 'Move "Draft the May newsletter" to Ready on the Spring Campaign board'
)
TASKS.impossible(
    "missing-record", "Assign the task about parking permits in Office Move to Tom Becker"
)
TASKS.impossible("not-allowed", 'Close "Review the travel expenses" in the Finance project')
TASKS.impossible("rejected-value", "Change my email address to nora.brightside.example")


class Kanboard(App):
    name = "kanboard"
    port = 8936
    tasks = TASKS

    def install_needs(self) -> None:
        apt, quiet = (
            ("apt-get", "-qq", "-o", "DPkg::Lock::Timeout=300"),
            os.environ | {"DEBIAN_FRONTEND": "noninteractive"},
        )
        run(
            *apt,
            "install",
            "-y",
            "--no-install-recommends",
            "--no-upgrade",
            *NEEDS.split(),
            env=quiet,
        )

    def download(self) -> Path:
        """Only Debian unstable has Kanboard.

        Its list is kept apart, so the system's own sources do not change.
        """
        mirror = run("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").split()[
            0
        ]
        apt = self.root / "apt"
        (apt / "lists/partial").mkdir(parents=True, exist_ok=True)
        (apt / "sid.list").write_text(
            f"deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] {mirror} sid main\n"
        )
        places = {
            "Etc::SourceList": apt / "sid.list",
            "Etc::SourceParts": "-",
            "State::Lists": apt / "lists",
            "Cache": apt,
        }
        apart = [f"-oDir::{name}={place}" for name, place in places.items()]
        run("apt-get", "-qq", *apart, "update")
        # unstable keeps only its newest version
        run("apt-get", "-qq", *apart, "download", "kanboard=1.2.*", cwd=self.root)
        shutil.rmtree(apt)
        return next(self.root.glob("kanboard_*.deb"))

    def install(self) -> None:
        """Unpack the package instead of installing it, which would bring in a web server and a
        timer.
        """
        try:
            self.install_needs()
            package = self.download()
        except (RuntimeError, IndexError):  # the package lists are missing or stale
            run("apt-get", "-qq", "update")
            self.install_needs()
            package = self.download()
        run("dpkg-deb", "-x", package, self.root / "package")
        www = (self.root / "package/usr/share/kanboard").rename(self.root / "www")
        for link, target in (
            ("fonts", "fonts-font-awesome/fonts"),
            ("css/images", "javascript/jquery-ui/themes/base/images"),
        ):
            (www / "assets" / link).unlink()
            (www / "assets" / link).symlink_to(f"/usr/share/{target}")
        # these two libraries serve only to load plugins and to build the assets
        loader = www / "vendor/autoload.php"
        loader.write_text(re.sub(r"require_once .*/(Composer|Minify)/.*\n", "", loader.read_text()))
        settings = {
            "DATA_DIR": str(self.state),
            "KANBOARD_URL": self.url,
            "ENABLE_URL_REWRITE": True,
            "DB_WAL_MODE": False,
            "MAIL_CONFIGURATION": False,
        }
        (www / "config.php").unlink()
        (www / "config.php").write_text(
            "<?php\n" + "".join(f"define({key!r}, {value!r});\n" for key, value in settings.items())
        )
        run("php", www / "cli", "db:migrate")
        with closing(sqlite3.connect(self.state / "db.sqlite")) as db:
            (self.token,) = db.execute(
                "SELECT value FROM settings WHERE option = 'api_token'"
            ).fetchone()
        self.start()
        try:
            self.seed()
        finally:
            self.down()
        # the API dates everything now
        with closing(sqlite3.connect(self.state / "db.sqlite")) as db, db:
            db.execute("UPDATE tasks SET date_creation = date_creation - (80 - id) * 86400")

    def api(self, method: str, **params: object) -> Any:
        key = base64.b64encode(f"jsonrpc:{self.token}".encode()).decode()
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()
        request = Request(f"{self.origin}/jsonrpc.php", body, {"Authorization": f"Basic {key}"})
        with build_opener(ProxyHandler({})).open(request) as response:
            reply = json.load(response)
        if not reply.get("result"):
            raise RuntimeError(f"{method} {params} failed: {reply}")
        return reply["result"]

    def seed(self) -> None:
        users = {
            login: self.api(
                "createUser",
                username=login,
                password=PASSWORD,
                name=name,
                email=f"{login}@brightside.example",
            )
            for login, name in PEOPLE.items()
        }
        columns, categories = {}, {}
        for name, (manager, *others) in PROJECTS.items():
            project = self.api("createProject", name=name, owner_id=users[manager])
            for role, logins in zip(
                ("manager", "member", "viewer"), (manager, *others), strict=True
            ):
                for login in logins.split():
                    self.api(
                        "addProjectUser",
                        project_id=project,
                        user_id=users[login],
                        role=f"project-{role}",
                    )
            columns |= {
                (name, column["title"]): column["id"]
                for column in self.api("getColumns", project_id=project)
            }
            for category in sorted(
                {card["category"] for card in CARDS.values() if card["project"] == name} - {""}
            ):
                categories[name, category] = self.api(
                    "createCategory", project_id=project, name=category
                )
        for title, card in CARDS.items():
            task = self.api(
                "createTask",
                title=title,
                description=card["description"],
                project_id=project_id(card["project"]),
                column_id=columns[card["project"], card["column"]],
                category_id=categories.get((card["project"], card["category"]), 0),
                creator_id=users[PROJECTS[card["project"]][0]],
                owner_id=users.get(card["assignee"], 0),
                date_due=card["due"] and f"{card['due']} 17:00",
                tags=[tag for tag in card["tags"].split(";") if tag],
            )
            for subtask, done in SUBTASKS.get(title, {}).items():
                self.api("createSubtask", task_id=task, title=subtask, status=2 * done)
            if card["state"] == "closed":
                self.api("closeTask", task_id=task)
        for title, login, text in COMMENTS:
            self.api(
                "createComment", task_id=int(CARDS[title]["id"]), user_id=users[login], content=text
            )

    def command(self) -> list[str]:
        options = (
            "sendmail_path=/bin/true",
            "allow_url_fopen=0",
            "disable_functions=curl_exec",
            "session.gc_probability=0",
        )
        return [
            "php",
            *(f"-d{option}" for option in options),
            "-S",
            f"127.0.0.1:{self.port}",
            "-t",
            "www",
        ]

    def login(self, page: Page) -> None:
        page.goto(self.origin + "/login")
        page.locator("#form-username").fill(USER)
        page.locator("#form-password").fill(PASSWORD)
        follow(page.get_by_role("button", name="Sign in"))
        expect(page.locator("#dashboard")).to_be_visible()

    def facts(self) -> set[str]:
        database = self.state / "db.sqlite"
        return records(database, RECORDS) | fields(database, "user", USERS)


APP = Kanboard()
