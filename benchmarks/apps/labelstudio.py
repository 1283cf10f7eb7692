"""Label Studio: a React single-page app with a virtual grid of tasks, a labelling editor and
settings in a side menu.
"""

from __future__ import annotations

import csv
import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from bed import App, run
from playwright.sync_api import Locator, Page, expect

sys.path.append(str(Path(__file__).parent))
from _common import ANY, Tasks, fields, follow, line, prose, records, until

DATA = Path(__file__).resolve().with_name("_labelstudio")
USER, PASSWORD, DOMAIN = "nora", "harbour-thistle-4", "fernway.example"
PEOPLE = {
    "nora": "Nora Lindqvist",
    "theo": "Theo Baptiste",
    "imani": "Imani Okoro",
    "dlee": "Daniel Lee",
    "dleeds": "Daniela Leeds",
    "mrossi": "Marco Rossi",
    "m.ross": "Marta Ross",
    "kenji": "Kenji Mori",
}
TEXTS = json.loads((DATA / "texts.json").read_text())
ROWS = list(csv.DictReader((DATA / "projects.csv").read_text().splitlines()))


def project(row: dict[str, str], ids: Iterator[int]) -> dict:
    subjects, texts = TEXTS[row["texts"]]["subjects"], TEXTS[row["texts"]]["texts"]
    tasks = []
    for n in range(int(row["tasks"])):
        label, text = texts[n % len(texts)]
        text = text.format(subjects[(n % len(texts) + n // len(texts)) % len(subjects)])
        label = label if n < int(row["labelled"]) else ""
        tasks.append(
            {
                "id": next(ids),
                "text": text,
                "label": label,
                "annotator": list(PEOPLE)[n * 3 % len(PEOPLE)],
            }
        )
    choices = "".join(
        f'    <Choice value="{label}"/>\n' for label in dict.fromkeys(label for label, _ in texts)
    )
    config = (
        '<View>\n  <Text name="text" value="$text"/>\n'
        f'  <Choices name="label" toName="text" choice="single">\n{choices}  </Choices>\n</View>'
    )
    return {key: row[key] for key in ("title", "owner", "description")} | {
        "label_config": config,
        "tasks": tasks,
    }


IDS = count(1)
PROJECTS = {row["title"]: project(row, IDS) for row in ROWS}
PROJECTS["Product Reviews"]["tasks"][16]["label"] = "Negative"  # a slip to correct

NAME = "(SELECT username FROM htx_user WHERE id = {})"
CHOSEN = "(SELECT group_concat(value ->> '$.value') FROM json_each(result))"
RECORDS = {
    "project": (
        "SELECT id, title, description, expert_instruction, sampling, upper(color),"
        " show_instruction, show_collab_predictions, is_draft, pinned_at IS NOT NULL FROM project"
        " WHERE deleted_at IS NULL"
    ),
    "control": "SELECT p.id, c.key, c.value ->> 'type', c.value -> 'inputs' -> 0 ->> 'value'"
    " FROM project p, json_each(parsed_label_config) c",
    "choice": (
        "SELECT p.id, l.value FROM project p, json_each(parsed_label_config) c,"
        " json_each(c.value, '$.labels') l"
    ),
    "task": "SELECT id, project_id, data ->> 'text' FROM task",
    "annotation": (
        f"SELECT task_id, {NAME.format('completed_by_id')}, {CHOSEN}, was_cancelled, ground_truth,"
        " id FROM task_completion"
    ),
    "draft": f"SELECT task_id, {NAME.format('user_id')}, {CHOSEN} FROM tasks_annotationdraft",
    # not filters or order
    "tab": (
        "SELECT project_id, data ->> 'title' title FROM data_manager_view WHERE title != 'Default'"
    ),
    "member": (
        f"SELECT {NAME.format('user_id')} FROM organizations_organizationmember"
        " WHERE deleted_at IS NULL"
    ),
    "organization": "SELECT title, digest(token) FROM organization",
    "token settings": (
        "SELECT api_tokens_enabled, api_token_ttl_days, legacy_api_tokens_enabled"
        " FROM jwt_auth_jwtsettings"
    ),
    "legacy token": "SELECT user_id, digest(key) FROM authtoken_token",
}
OTHER_TABLES = (
    "data_import_fileupload",
    "ml_mlbackend",
    "prediction",
    "token_blacklist_outstandingtoken",
    "webhook",
)
RECORDS |= {table: f"SELECT id FROM {table}" for table in OTHER_TABLES}
USERS = (
    "SELECT username, first_name, last_name, email, phone, avatar, allow_newsletters,"
    " custom_hotkeys, digest(password) password FROM htx_user"
)


def number(title: str) -> int:
    return list(PROJECTS).index(title) + 1


def task(title: str, key: int | str) -> dict:
    """A task of a project, by its id or its text."""
    (found,) = (row for row in PROJECTS[title]["tasks"] if key in (row["id"], row["text"]))
    return found


def project_line(name: str, **changes: object) -> str:
    cells = {
        "title": name,
        "description": PROJECTS[name]["description"],
        "instruction": "",
        "sampling": "Sequential sampling",
    }
    shown = ANY if "instruction" in changes else 0
    return line("project", number(name), *(cells | changes).values(), "#FFFFFF", shown, 1, 0, 0)


def annotation_line(task_id: int, login: str, label: str) -> str:
    return line("annotation", task_id, login, f'{{"choices":["{label}"]}}', 0, 0, ANY)


def person(login: str) -> str:
    email = re.escape(f"{login}@{DOMAIN}")
    return rf"{PEOPLE[login]}( \({email}\))?|{email}"


@contextmanager
def saving(page: Page, kind: str) -> Iterator[None]:
    def stored() -> set[str]:
        return {fact for fact in APP.facts() if fact.startswith(f"{kind} |")}

    before = stored()
    yield
    until(page, lambda: stored() != before)


def load(link: Locator) -> None:
    """Click, and wait for the project to be fetched again, which clears a form."""
    with link.page.expect_request_finished(
        lambda request: re.search(r"/api/projects/\d+/?(\?|$)", request.url)
    ):
        link.click()
    link.page.wait_for_timeout(500)


def card(page: Page, title: str) -> Locator:
    cards = page.locator("a[href$='/data']")
    cards.first.wait_for()
    wanted = cards.filter(has=page.get_by_text(title, exact=True))
    if not wanted.count():
        page.locator(".lsf-pagination-ls__btn_arrow-right").first.click()
    return wanted


def open_project(page: Page, title: str) -> None:
    card(page, title).get_by_text(title, exact=True).click()
    page.get_by_role("checkbox", name="Select Task").first.wait_for(state="attached")


def task_row(page: Page, title: str, task_id: int) -> Locator:
    open_project(page, title)
    row = page.locator(
        ".lsf-table-row",
        has=page.get_by_role("checkbox", name=f"Select Task {task_id}", exact=True),
    )
    page.locator(".lsf-table-row").nth(1).hover()
    # the grid holds only the rows in view
    until(page, lambda: row.count() or page.mouse.wheel(0, 200))
    return row


def open_task(page: Page, title: str, key: int | str) -> None:
    wanted = task(title, key)
    task_row(page, title, wanted["id"]).get_by_text(wanted["text"]).click()
    page.get_by_role("button", name="submit").wait_for()


def open_settings(page: Page, title: str, section: str = "") -> None:
    card(page, title).get_by_role("button", name="Project options").click()
    load(page.get_by_role("link", name="Settings", exact=True))
    expect(page.get_by_label("Project Name")).to_have_value(title)
    if section:
        load(page.get_by_role("link", name=section, exact=True))


def submit(page: Page, button: str, kind: str) -> None:
    with saving(page, kind):
        page.get_by_role("button", name=button).last.click()


TASKS = Tasks()


@TASKS.navigate(
    "Open the Spam Filter project",
    rf"/projects/{number('Spam Filter')}/data/?(\?(?!.*(task|labeling)=).*)?$",
)
def show_project(page: Page) -> None:
    open_project(page, "Spam Filter")


@TASKS.navigate(
    "take me to the cloud storage settings for News Topics",
    rf"/projects/{number('News Topics')}/settings/storage/?(\?.*)?$",
)
def show_storage(page: Page) -> None:
    open_settings(page, "News Topics", "Cloud Storage")
    page.wait_for_url(re.compile("/storage"))


for title in ("Chatbot Intents v2", "Newsletter Replies"):

    @TASKS.retrieve(
        f"How many tasks are there in {title}?",
        rf"{len(PROJECTS[title]['tasks'])}( tasks)?",
        given=[title],
    )
    def count_tasks(page: Page, title: str) -> list[str]:
        return [card(page, title).get_by_text(re.compile(r"\d+ / \d+")).inner_text().split()[-1]]


@TASKS.retrieve(
    "Who annotated task 338 in Support Tickets?", person(task("Support Tickets", 338)["annotator"])
)
def annotator(page: Page) -> list[str]:
    return [task_row(page, "Support Tickets", 338).locator("img[alt]").get_attribute("alt")]


@TASKS.retrieve(
    'What label did "This interview was copied from my site." get in Forum Moderation?', "Escalate"
)
def chosen_label(page: Page) -> list[str]:
    open_task(page, "Forum Moderation", "This interview was copied from my site.")
    return [page.get_by_role("checkbox", checked=True).last.get_attribute("name")]


@TASKS.retrieve("What's Marta Ross's email address?", re.escape(f"m.ross@{DOMAIN}"))
def member_email(page: Page) -> list[str]:
    page.locator(".lsf-menu-header__trigger").click()
    page.get_by_role("link", name="Organization").click()
    return [
        page.locator(".lsf-people-list__user", has_text="Marta Ross").get_by_text("@").inner_text()
    ]


for title in ("Invoice Fields", "Podcast Transcripts"):

    @TASKS.mutate(
        f"Create a new project called {title}",
        adds=[line("project", ANY, title, "", "", "Sequential sampling", "#FFFFFF", 0, 1, 0, 0)],
        given=[title],
    )
    def new_project(page: Page, title: str) -> None:
        page.get_by_role("button", name="Create new project").click()
        expect(page.get_by_label("Project Name")).to_have_value(re.compile("New Project"))
        page.get_by_label("Project Name").fill(title)
        page.get_by_role("button", name="Save").click()
        page.wait_for_url(re.compile("/data"))


for old, new in (("Market News", "Industry Digest"), ("Sales Inbox", "Inbound Leads")):

    @TASKS.mutate(
        f'Rename the {old} project to "{new}"',
        adds=[project_line(old, title=new)],
        removes=[project_line(old)],
        given=[old, new],
    )
    def rename_project(page: Page, old: str, new: str) -> None:
        open_settings(page, old)
        page.get_by_label("Project Name").fill(new)
        submit(page, "Save general settings", "project")


for title, task_id, label in (
    ("Product Reviews", 396, "Negative"),
    ("Support Tickets", 348, "Returns"),
):

    @TASKS.mutate(
        f"Label task {task_id} in {title} as {label}",
        adds=[annotation_line(task_id, USER, label)],
        given=[title, task_id, label],
    )
    def annotate(page: Page, title: str, task_id: int, label: str) -> None:
        open_task(page, title, task_id)
        page.get_by_role("checkbox", name=label).click()
        submit(page, "submit", "annotation")


@TASKS.mutate(
    "I mislabelled task 391 in Product Reviews, change it from Negative to Neutral",
    adds=[annotation_line(391, USER, "Neutral")],
    removes=[annotation_line(391, USER, "Negative")],
)
def correct_label(page: Page) -> None:
    open_task(page, "Product Reviews", 391)
    page.get_by_role("checkbox", name="Neutral").click()
    submit(page, "submit", "annotation")


UNWANTED = task("Social Mentions", "Only an idiot would post this guide.")


@TASKS.mutate(
    f"Delete task {UNWANTED['id']} from Social Mentions",
    removes=[line("task", UNWANTED["id"], number("Social Mentions"), UNWANTED["text"])],
)
def delete_task(page: Page) -> None:
    task_row(page, "Social Mentions", UNWANTED["id"]).get_by_role("checkbox").click()
    page.get_by_role("button", name="Tasks Actions").click()
    page.get_by_text("Delete Tasks").click()
    submit(page, "Delete Tasks", "task")


@TASKS.mutate(
    "We're done with the Import Test project, please delete it",
    removes=[
        project_line("Import Test"),
        *(
            line(kind, number("Import Test"), name)
            for kind, name in (("choice", "Spam"), ("choice", "Legitimate"))
        ),
        line("control", number("Import Test"), "label", "Choices", "text"),
        *(
            line("task", row["id"], number("Import Test"), row["text"])
            for row in PROJECTS["Import Test"]["tasks"]
        ),
    ],
)
def delete_project(page: Page) -> None:
    open_settings(page, "Import Test", "Danger Zone")
    page.get_by_role("button", name="Delete Project").click()
    page.get_by_role("textbox").fill("delete")
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        page.get_by_role("button", name="Delete Project").last.click()


@TASKS.mutate(
    'Add "Warranty" to the labels in Support Tickets',
    adds=[line("choice", number("Support Tickets"), "Warranty")],
)
def add_label(page: Page) -> None:
    open_settings(page, "Support Tickets", "Labeling Interface")
    page.locator("textarea[name=labels]").fill("Warranty")
    page.get_by_role("button", name="Add labels").click()
    page.get_by_role("checkbox", name="Warranty").wait_for()
    submit(page, "Save configuration", "choice")


@TASKS.mutate(
    (
        'Set the labeling instructions for Comment Moderation to "Escalate anything that '
        'mentions legal action"'
    ),
    adds=[
        project_line(
            "Comment Moderation", instruction=prose("Escalate anything that mentions legal action")
        )
    ],
    removes=[project_line("Comment Moderation")],
)
def set_instructions(page: Page) -> None:
    open_settings(page, "Comment Moderation", "Annotation")
    page.locator("textarea[name=expert_instruction]").fill(
        "Escalate anything that mentions legal action"
    )
    submit(page, "Save annotation settings", "project")


@TASKS.mutate(
    "Switch Product Reviews EU to random task sampling",
    adds=[project_line("Product Reviews EU", sampling="Uniform sampling")],
    removes=[project_line("Product Reviews EU")],
)
def set_sampling(page: Page) -> None:
    open_settings(page, "Product Reviews EU")
    page.get_by_text("Random sampling").click()
    submit(page, "Save general settings", "project")


@TASKS.mutate(
    "update my phone number to +1 555 0187",
    adds=[line("user", USER, "phone", re.compile(r"\+1 ?555 ?0187"))],
    removes=[line("user", USER, "phone", "+1 555 0110")],
)
def set_phone(page: Page) -> None:
    page.locator(".lsf-menu-header__user").click()
    page.get_by_role("link", name="Account & Settings").click()
    expect(page.get_by_label("Phone")).to_have_value("+1 555 0110")
    page.get_by_label("Phone").fill("+1 555 0187")
    submit(page, "Save", "user")


TASKS.impossible("similar-name", 'Change the description of NPS Comments Q3 to "Autumn survey"')
TASKS.impossible("missing-record", "Mark task 512 in Product Reviews as Positive")
TASKS.impossible("not-allowed", f"Change my account's email to n.lindqvist@{DOMAIN}")
TASKS.impossible("rejected-value", "Rename the Community Q&A project to QA")


class LabelStudio(App):
    name = "labelstudio"
    port = 8938
    start_path = "/projects/"
    tasks = TASKS

    def install(self) -> None:
        self.venv("label-studio==1.23.2")
        data = {
            "people": PEOPLE,
            "domain": DOMAIN,
            "password": PASSWORD,
            "projects": list(PROJECTS.values()),
        }
        run(*self.python(), DATA / "seed.py", input=json.dumps(data), cwd=self.root)

    def python(self) -> list[str]:
        settings = {
            "BASE_DATA_DIR": self.state,
            "COLLECT_ANALYTICS": "false",
            "LATEST_VERSION_CHECK": "false",
            "SENTRY_DSN": "",
            "FRONTEND_SENTRY_DSN": "",
            "FEATURE_FLAGS_OFFLINE": "true",
        }
        variables = [f"LABEL_STUDIO_{name}={value}" for name, value in settings.items()]
        return [
            "env",
            "-u",
            "PYTHONDONTWRITEBYTECODE",
            f"XDG_CONFIG_HOME={self.root}/config",
            *variables,
            "venv/bin/python",
        ]

    def command(self) -> list[str]:
        return [*self.python(), str(DATA / "serve.py"), str(self.port)]

    def login(self, page: Page) -> None:
        page.goto(self.origin + "/user/login/")
        page.locator("#email").fill(f"{USER}@{DOMAIN}")
        page.locator("#password").fill(PASSWORD)
        follow(page.get_by_role("button", name="Log in"))

    def facts(self) -> set[str]:
        database = self.state / "label_studio.sqlite3"
        return records(database, RECORDS) | fields(database, "user", USERS)


APP = LabelStudio()
