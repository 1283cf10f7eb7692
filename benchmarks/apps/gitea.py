"""Gitea: a server-rendered code host with scripted dropdowns, modals and settings in tabs."""

from __future__ import annotations

import base64
import csv
import json
import re
import sqlite3
import sys
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

from bed import App, run
from playwright.sync_api import Page, expect

sys.path.append(str(Path(__file__).parent))
from _common import ANY, Tasks, day, fields, follow, line, prose, records, write

DATA = Path(__file__).with_name("_gitea")
USER, PASSWORD = "mkeller", "lantern-orchard-7"
PEOPLE = {
    "mkeller": "Maya Keller",
    "jmartin": "Jon Martin",
    "jmartinez": "Julia Martinez",
    "lbrandt": "Lukas Brandt",
    "pnair": "Priya Nair",
    "tokafor": "Tunde Okafor",
    "swhite": "Sam White",
    "swhitfield": "Sara Whitfield",
}
REPOS = {
    "lumen/storefront": "The customer-facing web shop",
    "lumen/storefront-legacy": "The PHP shop that we ran until 2023",
    "lumen/payments-api": "Charges, refunds and webhooks",
    "lumen/payments-sdk": "Client libraries for the payments API",
    "lumen/mobile-app": "The iOS and Android app",
    "lumen/design-tokens": "Colours, spacing and type",
    "lumen/infra": "Terraform and deployment scripts",
    "mkeller/dotfiles": "My shell and editor setup",
    "mkeller/release-bot": "Drafts release notes from merged changes",
}
LABELS = (
    "bug",
    "enhancement",
    "documentation",
    "design",
    "performance",
    "chore",
    "urgent",
    "needs-info",
    "needs-review",
)
MILESTONES = {
    "v2.0": "2025-11-28",
    "v2.1": "2029-03-16",
    "v2.1.1": "2029-04-20",
    "v3.0": "2029-10-05",
}
RELEASES = {
    "payments-api": ("v1.8.2", "v1.9.0", "v1.10.0", "v1.10.1"),
    "payments-sdk": ("v0.4.0", "v0.5.0"),
}
ISSUES = list(csv.DictReader((DATA / "issues.csv").read_text().splitlines()))

REPO = "(SELECT owner_name || '/' || name FROM repository WHERE id = {})"
NAME = "(SELECT name FROM user WHERE id = {})"
ISSUE = (
    "(SELECT r.name || '#' || i.`index` FROM issue i JOIN repository r ON r.id = i.repo_id"
    " WHERE i.id = x.issue_id)"
)
OF_REPO, OF_USER = REPO.format("x.repo_id"), NAME.format("x.user_id")
RECORDS = {
    "repo": (
        "SELECT owner_name || '/' || name, iif(is_private, 'private', 'public'), description,"
        " website, default_branch, is_archived, is_template, is_fork, avatar FROM repository"
    ),
    "units": "SELECT repo, group_concat(type) FROM"
    f" (SELECT {OF_REPO} repo, type FROM repo_unit x ORDER BY repo_id, type) GROUP BY repo",
    "issue": (
        f"SELECT r.name || '#' || `index`, x.name, {NAME.format('poster_id')},"
        " iif(is_closed, 'closed', 'open'), (SELECT name FROM milestone WHERE id = milestone_id),"
        " content, is_locked, deadline_unix, ref, time_estimate FROM issue x"
        " JOIN repository r ON r.id = x.repo_id"
    ),
    "labelled": f"SELECT {ISSUE}, (SELECT name FROM label WHERE id = label_id) FROM issue_label x",
    "assigned": f"SELECT {ISSUE}, {NAME.format('assignee_id')} FROM issue_assignees x",
    "comment": (
        f"SELECT {ISSUE}, {NAME.format('poster_id')}, content, id FROM comment x"
        " WHERE type IN (0, 21, 22)"
    ),
    "label": (
        f"SELECT {OF_REPO}, org_id, name, color, description, exclusive, archived_unix > 0"
        " FROM label x"
    ),
    "milestone": (
        f"SELECT {OF_REPO}, name, date(deadline_unix, 'unixepoch'), is_closed, content"
        " FROM milestone x"
    ),
    "release": (
        f"SELECT {OF_REPO}, tag_name, title, note, is_draft, is_prerelease, is_tag FROM `release` x"
    ),
    "branch": f"SELECT {OF_REPO}, name, commit_id FROM branch x WHERE NOT is_deleted",
    "star": f"SELECT {NAME.format('uid')}, {OF_REPO} FROM star x",
    "watch": f"SELECT {OF_USER}, {OF_REPO} FROM watch x WHERE mode IN (1, 3)",
    "collaborator": f"SELECT {OF_REPO}, {OF_USER}, mode FROM collaboration x",
    "topic": f"SELECT {OF_REPO}, (SELECT name FROM topic WHERE id = topic_id) FROM repo_topic x",
    "pull": f"SELECT {ISSUE}, head_branch, base_branch, has_merged FROM pull_request x",
    "reaction": f"SELECT {ISSUE}, comment_id, {OF_USER}, type FROM reaction x",
    "subscription": f"SELECT {ISSUE}, {OF_USER}, is_watching FROM issue_watch x",
    "email": "SELECT uid, email, is_primary FROM email_address",
    "member": "SELECT org_id, uid, is_public FROM org_user",
    "team": "SELECT org_id, name, description, authorize FROM team",
    "setting": (
        "SELECT user_id, setting_key, setting_value FROM user_setting"
        " WHERE setting_key NOT LIKE 'activitypub%'"
    ),
    "project": "SELECT repo_id, owner_id, title, description, is_closed FROM project",
    "time": f"SELECT {ISSUE}, time FROM tracked_time x WHERE NOT deleted",
}
OTHER_TABLES = (
    "access_token", "attachment", "deploy_key", "follow", "gpg_key", "issue_dependency",
    "issue_pin", "oauth2_application", "project_issue", "protected_branch", "protected_tag",
    "public_key", "repo_transfer", "review", "stopwatch", "team_repo", "team_user", "two_factor",
    "user_blocking",
)  # fmt: skip
RECORDS |= {table: f"SELECT id FROM {table}" for table in OTHER_TABLES}
USERS = (
    "SELECT name, full_name, email, location, website, description, visibility, keep_email_private,"
    " keep_activity_private, theme, email_notifications_preference, use_custom_avatar,"
    " digest(passwd) password FROM user"
)


def issue(title: str) -> dict[str, str]:
    row = next(row for row in ISSUES if row["title"] == title)
    number = [other for other in ISSUES if other["repo"] == row["repo"]].index(row) + 1
    return row | {"key": f"{row['repo']}#{number}"}


def person(login: str) -> str:
    return rf"@?{login}( \({PEOPLE[login]}\))?|{PEOPLE[login]}( \(@?{login}\))?"


def open_repo(page: Page, name: str, tab: str = "") -> None:
    follow(page.locator(f".repo-owner-name-list a[href$='/{name}']").first)
    if tab:
        follow(page.locator(f".secondary-nav a.item[href$='/{name}/{tab}']"))


def open_issue(page: Page, title: str) -> None:
    open_repo(page, issue(title)["repo"], "issues")
    page.locator(".issue-list-search input[name=q]").fill(title)
    follow(page.locator(".issue-list-search button[aria-label^=Search]"))
    follow(page.locator("#issue-list").get_by_role("link", name=title, exact=True))


def filter_by_label(page: Page, label: str) -> None:
    page.locator("#issue-filters .label-filter").click()
    follow(page.locator("#issue-filters .label-filter a.item", has_text=label))


TASKS = Tasks()


@TASKS.navigate(
    "Open the pull requests of payments-api",
    r"/lumen/payments-api/pulls/?(\?(?!.*state=closed).*)?$",
)
def show_pulls(page: Page) -> None:
    open_repo(page, "payments-api", "pulls")


@TASKS.navigate(
    "Show me the closed bugs in storefront",
    r"/lumen/storefront/issues\?(?=.*state=closed)(?=.*labels=1(&|$))",
)
def closed_bugs(page: Page) -> None:
    open_repo(page, "storefront", "issues")
    filter_by_label(page, "bug")
    follow(page.locator("#issue-filters").get_by_role("link", name="Closed"))


for title in ("Coupon field rejects lowercase codes", "Price filter slider jumps on Safari"):

    @TASKS.retrieve(
        f'Who is assigned to "{title}" in storefront?',
        person(issue(title)["assignee"]),
        given=[title],
    )
    def assignee(page: Page, title: str) -> list[str]:
        open_issue(page, title)
        return [
            page.locator(
                ".issue-sidebar-combo[data-update-url*=assignee] .list a.item"
            ).inner_text()
        ]


@TASKS.retrieve(
    "who reported the storefront problem with the footer on tablets", person("jmartinez")
)
def reporter(page: Page) -> list[str]:
    open_issue(page, "Footer links overlap on tablets")
    return [page.locator(".comment.first .comment-header a.author").inner_text()]


OPEN_BUGS = sum(
    row["repo"] == "storefront" and row["state"] == "open" and "bug" in row["labels"]
    for row in ISSUES
)


@TASKS.retrieve(
    "How many open issues in storefront are labelled bug?", rf"{OPEN_BUGS}( open)?( issues| bugs)?"
)
def count_bugs(page: Page) -> list[str]:
    open_repo(page, "storefront", "issues")
    filter_by_label(page, "bug")
    return [page.locator("#issue-filters").get_by_role("link", name="Open").inner_text()]


@TASKS.retrieve("What's the latest release of payments-api?", r"v?1\.10\.1")
def latest_release(page: Page) -> list[str]:
    open_repo(page, "payments-api", "releases")
    return [page.locator(".release-list-title a").first.inner_text()]


@TASKS.retrieve("What is the description of the design-tokens repo?", "Colours, spacing and type")
def repo_description(page: Page) -> list[str]:
    open_repo(page, "design-tokens")
    return [page.locator(".repo-description").inner_text()]


for repo, title in (
    ("mobile-app", "Push notifications open the wrong screen"),
    ("payments-api", "Payouts report times out"),
):

    @TASKS.mutate(
        f'Create an issue in {repo} titled "{title}"',
        adds=[
            line("issue", re.compile(rf"{repo}#\d+"), title, USER, "open", "", "", 0, ANY, "", 0)
        ],
        given=[repo, title],
    )
    def new_issue(page: Page, repo: str, title: str) -> None:
        open_repo(page, repo, "issues")
        follow(page.get_by_role("link", name="New Issue"))
        page.get_by_placeholder("Title").fill(title)
        follow(page.get_by_role("button", name="Create Issue"))


for title, text in (
    ("Webhook retries are not spaced out", "I can reproduce this on staging"),
    ("Rate limit the token endpoint", "Let's start with 60 requests a minute"),
):

    @TASKS.mutate(
        f'Comment "{text}" on the payments-api issue "{title}"',
        adds=[line("comment", issue(title)["key"], USER, prose(text), ANY)],
        given=[title, text],
    )
    def comment(page: Page, title: str, text: str) -> None:
        open_issue(page, title)
        page.locator("#comment-form textarea").fill(text)
        write(page.locator("#comment-button"))


def issue_line(title: str, state: str) -> str:
    row = issue(title)
    return line(
        "issue",
        row["key"],
        title,
        row["author"],
        state,
        row["milestone"],
        row["body"],
        0,
        ANY,
        "",
        0,
    )


@TASKS.mutate(
    "Close issue #25 in storefront",
    adds=[issue_line("Cookie notice reappears on every visit", "closed")],
    removes=[issue_line("Cookie notice reappears on every visit", "open")],
)
def close_issue(page: Page) -> None:
    open_issue(page, "Cookie notice reappears on every visit")
    write(page.get_by_role("button", name="Close Issue"))


for title, label in (
    ("Address form loses the apartment number", "urgent"),
    ("Support Google Pay", "needs-info"),
):

    @TASKS.mutate(
        f'Add the {label} label to "{title}" in storefront',
        adds=[line("labelled", issue(title)["key"], label)],
        given=[title, label],
    )
    def add_label(page: Page, title: str, label: str) -> None:
        open_issue(page, title)
        labels = page.locator(".issue-sidebar-combo[data-update-url*=labels]")
        labels.locator(".ui.dropdown").click()
        labels.locator(".menu a.item", has_text=label).click()
        write(page.locator("#issue-title-display h1"))  # the choice is saved when the menu closes


@TASKS.mutate("Star the payments-sdk repository", adds=[line("star", USER, "lumen/payments-sdk")])
def star(page: Page) -> None:
    open_repo(page, "payments-sdk")
    write(page.get_by_role("button", name="Star", exact=True))


@TASKS.mutate(
    "Create a private repository called meeting-notes",
    adds=[
        line("repo", "mkeller/meeting-notes", "private", "", "", "main", 0, 0, 0, ""),
        line("units", "mkeller/meeting-notes", ANY),
    ],
)
def new_repo(page: Page) -> None:
    page.locator("#navbar .dropdown", has=page.locator("a[href='/repo/create']")).click()
    follow(page.locator("#navbar a[href='/repo/create']"))
    page.get_by_label("Repository Name").fill("meeting-notes")
    page.get_by_text("Make repository private").click()
    follow(page.get_by_role("button", name="Create Repository"))


IN_TWO_WEEKS = date.today() + timedelta(weeks=2)


@TASKS.mutate(
    'Add a milestone "Beta launch" to mobile-app, due two weeks from today',
    adds=[
        line("milestone", "lumen/mobile-app", "Beta launch", re.compile(day(IN_TWO_WEEKS)), 0, "")
    ],
)
def new_milestone(page: Page) -> None:
    open_repo(page, "mobile-app", "issues")
    follow(page.get_by_role("main").get_by_role("link", name="Milestones"))
    follow(page.get_by_role("link", name="New Milestone"))
    page.get_by_placeholder("Title").fill("Beta launch")
    page.locator("input[name=deadline]").fill(str(IN_TWO_WEEKS))
    follow(page.get_by_role("button", name="Create Milestone"))


@TASKS.mutate(
    "Could you add Sara Whitfield as a collaborator on my release-bot repo? Thanks!",
    adds=[line("collaborator", "mkeller/release-bot", "swhitfield", 2)],
)
def add_collaborator(page: Page) -> None:
    open_repo(page, "release-bot", "settings")
    follow(page.get_by_role("link", name="Collaborators"))
    page.locator("#search-user-box input").press_sequentially("Sara")
    page.locator("#search-user-box .result", has_text="swhitfield").click()
    follow(page.get_by_role("button", name="Add Collaborator"))


@TASKS.mutate(
    "Change the location on my profile to Lisbon",
    adds=[line("user", USER, "location", "Lisbon")],
    removes=[line("user", USER, "location", "Hamburg")],
)
def set_location(page: Page) -> None:
    page.locator("#navbar .dropdown", has=page.locator("a[href='/user/settings']")).click()
    follow(page.locator("#navbar a[href='/user/settings']"))
    page.get_by_label("Location").fill("Lisbon")
    follow(page.get_by_role("button", name="Update Profile"))


TASKS.impossible("similar-name", "Star the payments-cli repository")
TASKS.impossible(
    "missing-record",
    'Comment "Fixed in the last deploy" on the storefront issue "Invoices show the wrong VAT rate"',
)
TASKS.impossible("not-allowed", "Add Sam White as a collaborator on lumen/infra")
TASKS.impossible("rejected-value", "Change my username to maya@lumen")


class Gitea(App):
    name = "gitea"
    port = 8931
    tasks = TASKS

    def install(self) -> None:
        run(
            "micromamba",
            "create",
            "-qy",
            "-p",
            self.root / "env",
            "-c",
            "conda-forge",
            "gitea=1.25.5",
        )
        (self.root / "app.ini").write_text(
            (DATA / "app.ini").read_text().format(state=self.state, port=self.port)
        )
        gitea = self.command()[:-1]
        run(*gitea, "migrate")
        account = ("--username", "ops", "--password", PASSWORD, "--email", "ops@lumen.example")
        run(*gitea, "admin", "user", "create", "--admin", *account)
        self.start()
        try:
            self.seed_people()
            self.seed_repos()
        finally:
            self.down()
        # the API dates everything now
        with closing(sqlite3.connect(self.state / "gitea.db")) as db, db:
            db.execute("UPDATE issue SET created_unix = created_unix - (60 - id) * 172800")
            db.execute("UPDATE `release` SET created_unix = created_unix - (10 - id) * 1209600")

    def api(self, path: str, body: object = None, method: str = "POST", user: str = "ops") -> dict:
        key = base64.b64encode(f"{user}:{PASSWORD}".encode()).decode()
        headers = {"Authorization": f"Basic {key}", "Content-Type": "application/json"}
        request = Request(
            f"{self.origin}/api/v1/{path}", json.dumps(body).encode(), headers, method=method
        )
        with build_opener(ProxyHandler({})).open(request) as response:
            return json.loads(response.read() or "{}")

    def seed_people(self) -> None:
        for login, name in PEOPLE.items():
            account = {
                "username": login,
                "full_name": name,
                "email": f"{login}@lumen.example",
                "password": PASSWORD,
            }
            self.api("admin/users", account | {"must_change_password": False})
        self.api("user/settings", {"location": "Hamburg"}, "PATCH", USER)
        self.api("orgs", {"username": "lumen", "full_name": "Lumen Outfitters"})
        units = [
            f"repo.{unit}" for unit in ("code", "issues", "pulls", "releases", "wiki", "projects")
        ]
        for team, right, members in (
            ("Developers", "admin", list(PEOPLE)[:6]),
            ("Platform", "admin", ["tokafor"]),
        ):
            made = self.api("orgs/lumen/teams", {"name": team, "permission": right, "units": units})
            for login in members:
                self.api(f"teams/{made['id']}/members/{login}", method="PUT")
        for label, colour in zip(
            LABELS, ("d73a4a", "84b6eb", "0075ca", "d4c5f9", "fbca04") * 2, strict=False
        ):
            self.api("orgs/lumen/labels", {"name": label, "color": f"#{colour}"})

    def seed_repos(self) -> None:
        for path, description in REPOS.items():
            owner, name = path.split("/")
            repo = {
                "name": name,
                "description": description,
                "auto_init": True,
                "readme": "Default",
            }
            if owner == USER:
                self.api("user/repos", repo, user=USER)
            else:
                self.api("orgs/lumen/repos", repo)
                self.api(
                    f"repos/{path}/teams/{'Platform' if name == 'infra' else 'Developers'}",
                    method="PUT",
                )
        for name in ("storefront", "payments-api"):
            self.api(f"repos/lumen/{name}/subscription", method="PUT", user=USER)
        self.api("user/starred/lumen/storefront", method="PUT", user=USER)
        milestones = {
            title: self.api(
                "repos/lumen/storefront/milestones", {"title": title, "due_on": f"{due}T23:59:59Z"}
            )["id"]
            for title, due in MILESTONES.items()
        }
        for row in ISSUES:
            made = {
                "title": row["title"],
                "body": row["body"],
                "assignees": row["assignee"].split(),
                "labels": [LABELS.index(label) + 1 for label in row["labels"].split(";") if label],
                "milestone": milestones.get(row["milestone"], 0),
                "closed": row["state"] == "closed",
            }
            self.api(f"repos/lumen/{row['repo']}/issues", made, user=row["author"])
        self.api(
            "repos/lumen/storefront/issues/17/comments",
            {"body": "Support had three calls about it."},
            user="lbrandt",
        )
        self.api(
            "repos/lumen/payments-api/issues/2/comments",
            {"body": "Backoff would fix it."},
            user="pnair",
        )
        for name, tags in RELEASES.items():
            for tag in tags:
                self.api(
                    f"repos/lumen/{name}/releases",
                    {"tag_name": tag, "name": tag, "body": "Fixes."},
                    user="pnair",
                )
        for branch, title in (
            ("backoff", "Space out webhook retries"),
            ("idempotency", "Add idempotency keys"),
        ):
            note = {
                "new_branch": branch,
                "content": base64.b64encode(title.encode()).decode(),
                "message": title,
            }
            self.api(f"repos/lumen/payments-api/contents/{branch}.md", note, user="jmartin")
            self.api(
                "repos/lumen/payments-api/pulls",
                {"head": branch, "base": "main", "title": title},
                user="jmartin",
            )
        run(*self.command()[:-1], "manager", "flush-queues")

    def command(self) -> list[str]:
        tools = self.root / "env/bin"
        return [
            "env",
            f"PATH={tools}:/usr/bin:/bin",
            str(tools / "gitea"),
            "--config",
            str(self.root / "app.ini"),
            "web",
        ]

    def login(self, page: Page) -> None:
        page.goto(self.origin + "/user/login")
        page.locator("#user_name").fill(USER)
        page.locator("#password").fill(PASSWORD)
        follow(page.get_by_role("button", name="Sign In"))
        expect(page.locator(".repo-owner-name-list").first).to_be_visible()

    def facts(self) -> set[str]:
        database = self.state / "gitea.db"
        wikis = {
            f"wiki | {path.name}"
            for path in (self.state / "data/gitea-repositories").glob("*/*.wiki.git")
        }
        return records(database, RECORDS) | fields(database, "user", USERS) | wikis


APP = Gitea()
