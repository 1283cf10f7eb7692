"""Wagtail's admin over a museum's site: a page tree, an editor that saves drafts by itself,
snippets, documents and users.
"""

from __future__ import annotations

import html
import json
import re
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from bed import App, run
from playwright.sync_api import Locator, Page, expect

sys.path.append(str(Path(__file__).parent))
from _common import ANY, Tasks, day, digest, fact, fields, follow, line, prose, records
from _wagtail.content import (
    CONTACT,
    DOCUMENTS,
    DRAFTS,
    IDS,
    LOCKS,
    NEWS,
    PAGES,
    PASSWORD,
    REDIRECTS,
    STAFF,
    USER,
    slug,
)

PACKAGES = ("wagtail==7.4.5", "django==5.2.20", "waitress==3.0.2", "whitenoise==6.9.0")
DJANGO = ("env", "PYTHONPATH=site", "DJANGO_SETTINGS_MODULE=museum.settings")
CONTENT = ("title", "slug", "date", "author", "venue", "price", "body")
PROMOTION = ("seo_title", "search_description", "show_in_menus", "go_live_at", "expire_at")
COPIES = (
    "SELECT 'latest', p.id, content FROM wagtailcore_page p JOIN wagtailcore_revision r ON r.id ="
    " latest_revision_id UNION ALL SELECT 'live', p.id, content FROM wagtailcore_page p"
    " JOIN wagtailcore_revision r ON r.id = live_revision_id WHERE live"
)
RECORDS = {
    "page": "SELECT id, url_path FROM wagtailcore_page",
    "lock": "SELECT id, locked_by_id FROM wagtailcore_page WHERE locked",
    "private": "SELECT page_id, restriction_type FROM wagtailcore_pageviewrestriction",
    "comment": "SELECT page_id, text FROM wagtailcore_comment",
    "review": "SELECT object_id, status FROM wagtailcore_workflowstate",
    "question": "SELECT page_id, label, field_type, required FROM museum_formfield",
    "submission": "SELECT id, page_id, form_data FROM wagtailforms_formsubmission",
    "redirect": (
        "SELECT old_path, redirect_page_id, redirect_link, is_permanent"
        " FROM wagtailredirects_redirect"
    ),
    "document": "SELECT id, title, file, collection_id FROM wagtaildocs_document",
    "image": (
        "SELECT id, title, description, file, collection_id, focal_point_x FROM wagtailimages_image"
    ),
    "tag": (
        "SELECT content_type_id, object_id, name FROM taggit_taggeditem"
        " JOIN taggit_tag t ON t.id = tag_id"
    ),
    "staff": "SELECT id, name, job_title, email FROM museum_staffmember",
    "venue": "SELECT id, name FROM museum_venue",
    "user": (
        "SELECT username, first_name, last_name, email, is_active, is_superuser, digest(password)"
        " FROM auth_user"
    ),
    "role": (
        "SELECT username, name FROM auth_user_groups JOIN auth_user u ON u.id = user_id"
        " JOIN auth_group g ON g.id = group_id"
    ),
    "profile": (
        "SELECT user_id, submitted_notifications, approved_notifications, rejected_notifications,"
        " preferred_language, updated_comments_notifications, current_time_zone, theme, density,"
        " contrast FROM wagtailusers_userprofile"
    ),
}
SETTINGS = "SELECT id, phone, email, address FROM museum_contactdetails"


def copy_fact(copy: str, key: int, content: dict, names: dict[str, dict[int, str]]) -> str:
    """One copy of a page: the `latest` that was saved, or the `live` one.

    The editor rewrites markup, so only text counts.
    """
    content["body"] = html.unescape(re.sub(r"<[^>]*>", " ", content["body"]))
    content |= {field: known.get(content.get(field)) for field, known in names.items()}
    if content.get("price"):
        content["price"] = f"{float(content['price']):.2f}"
    return fact(copy, key, *(content.get(field) or "" for field in CONTENT + PROMOTION))


def copy_line(copy: str, key: object, values: dict) -> str:
    return line(copy, key, *(values.get(field, "") for field in CONTENT + PROMOTION))


def seeded(copy: str, title: str, **changes: str) -> str:
    return copy_line(
        copy, IDS[title], PAGES[title] | {"title": title, "slug": slug(title)} | changes
    )


def address(title: str) -> str:
    """The path of a page on the site, without the last slash."""
    return "" if title == "Home" else f"{address(PAGES[title]['parent'])}/{slug(title)}"


def staff_line(name: str, job: object) -> str:
    return line(
        "staff",
        list(STAFF).index(name) + 1,
        name,
        job,
        f"{name.lower().replace(' ', '.')}@saltmarsh.example",
    )


def menu(page: Page, *names: str) -> None:
    sidebar = page.locator("#wagtail-sidebar")
    for name in names[:-1]:
        sidebar.get_by_role("button", name=name, exact=True).click()
    follow(sidebar.get_by_role("link", name=names[-1], exact=True))


def row(page: Page, name: str) -> Locator:
    return page.get_by_role("row").filter(has=page.get_by_role("link", name=name, exact=True))


def narrow(page: Page, words: str) -> None:
    with page.expect_response(lambda response: "/results/" in response.url):
        page.locator("#id_q").fill(words)
    page.wait_for_url(re.compile(r"[?&]q="))


def find(page: Page, title: str) -> Locator:
    page.locator("#menu-search-q").fill(title)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    return row(page, title)


def edit(page: Page, title: str) -> None:
    follow(find(page, title).get_by_role("link", name=title, exact=True))


def act(record: Locator, action: str) -> None:
    record.get_by_role("button", name="More options").click()
    follow(record.get_by_role("link", name=action))


def explore(page: Page, title: str) -> None:
    follow(find(page, title).get_by_role("link", name="Explore"))


def choose_page(page: Page, name: str) -> None:
    page.get_by_role("button", name="Choose a page").click()
    dialog = page.locator(".modal")
    expect(dialog).to_have_css("opacity", "1")  # it takes the focus as it fades in
    with page.expect_response(lambda response: "q=" in response.url):
        dialog.locator("#id_q").fill(name)
    dialog.get_by_role("link", name=name, exact=True).click()
    expect(dialog).to_be_hidden()


def submit(page: Page, name: str) -> None:
    follow(page.get_by_role("button", name=name, exact=True))
    expect(page.locator(".messages .success")).to_be_visible()


def publish(page: Page) -> None:
    page.locator("footer").get_by_role("button", name="More actions").click()
    submit(page, "Publish")


TASKS = Tasks()


@TASKS.navigate(
    "Open the Getting here page in the editor", rf"/admin/pages/{IDS['Getting here']}/edit/"
)
def open_editor(page: Page) -> None:
    edit(page, "Getting here")


@TASKS.navigate(
    "Show me the submissions from the Contact us form",
    rf"/admin/forms/submissions/{IDS['Contact us']}/(\?.*)?$",
)
def show_submissions(page: Page) -> None:
    menu(page, "Forms")
    follow(page.get_by_role("link", name="Contact us", exact=True))


for path in ("/teachers", "/weddings"):
    target = REDIRECTS[path]

    @TASKS.retrieve(
        f"Where does {path} redirect to?", rf"{target}( page)?|\S*{address(target)}/?", given=[path]
    )
    def redirect_target(page: Page, path: str) -> list[str]:
        menu(page, "Settings", "Redirects")
        narrow(page, path)
        return [row(page, path).get_by_role("cell").nth(2).inner_text()]


@TASKS.retrieve("What date is the Sea Shanty Evening?", day(PAGES["Sea Shanty Evening"]["date"]))
def event_date(page: Page) -> list[str]:
    edit(page, "Sea Shanty Evening")
    return [page.locator("#id_date").input_value()]


@TASKS.retrieve("who locked the Ticket prices page", LOCKS["Ticket prices"].replace(" ", "[ .]"))
def locked_by(page: Page) -> list[str]:
    edit(page, "Ticket prices")
    return [re.search(r"locked by (\w+ \w+)", page.locator(".messages").inner_text())[1]]


@TASKS.retrieve(
    "Which news posts are still in draft?", *(title for title in DRAFTS if title in NEWS)
)
def draft_posts(page: Page) -> list[str]:
    explore(page, "News")
    drafts = (
        page.get_by_role("row")
        .filter(has=page.locator(".w-status", has_text="draft"))
        .locator(".title-wrapper a")
    )
    first = drafts.all_inner_texts()
    follow(page.get_by_role("link", name="Next"))
    return first + drafts.all_inner_texts()


for title in ("Lift out of service", "Rock Pool Safari"):

    @TASKS.mutate(f'Unpublish the "{title}" page', removes=[seeded("live", title)], given=[title])
    def unpublish(page: Page, title: str) -> None:
        act(find(page, title), "Unpublish")
        submit(page, "Yes, unpublish it")


@TASKS.mutate(
    "The Museum Sleepover draft is ready, please publish it",
    adds=[seeded("live", "Museum Sleepover")],
)
def publish_draft(page: Page) -> None:
    edit(page, "Museum Sleepover")
    publish(page)


POST = {
    "title": "Boat shed closed on Monday",
    "text": "The boat shed will be closed on Monday for electrical work",
}


@TASKS.mutate(
    (
        f'Add a news post titled "{POST["title"]}" with the text "{POST["text"]}." and '
        "save it as a draft"
    ),
    adds=[
        line("page", ANY, re.compile(r"/museum/news/[^/]+/")),
        copy_line(
            "latest",
            ANY,
            {"title": POST["title"], "slug": ANY, "date": ANY, "body": prose(POST["text"])},
        ),
    ],
)
def new_post(page: Page) -> None:
    explore(page, "News")
    follow(page.locator(f"a[href$='/pages/{IDS['News']}/add_subpage/']:visible").first)
    page.locator("#id_title").fill(POST["title"])
    page.locator(".public-DraftEditor-content").press_sequentially(POST["text"] + ".")
    expect(page.locator("#id_body")).to_have_value(re.compile(POST["text"]))
    submit(page, "Save draft")


@TASKS.mutate(
    "Change the ticket price for the Harbour Boat Tour to £14.50 and publish the change",
    adds=[seeded(copy, "Harbour Boat Tour", price="14.50") for copy in ("latest", "live")],
    removes=[seeded(copy, "Harbour Boat Tour") for copy in ("latest", "live")],
)
def event_price(page: Page) -> None:
    edit(page, "Harbour Boat Tour")
    page.locator("#id_price").fill("14.50")
    publish(page)


@TASKS.mutate(
    "Move the Volunteering page under Support us",
    adds=[
        line("page", IDS["Volunteering"], "/museum/support-us/volunteering/"),
        line("redirect", address("Volunteering"), IDS["Volunteering"], "", 1),  # Wagtail adds it
    ],
    removes=[line("page", IDS["Volunteering"], f"/museum{address('Volunteering')}/")],
)
def move_page(page: Page) -> None:
    act(find(page, "Volunteering"), "Move")
    page.locator(".chooser").get_by_role("button", name="Actions").click()
    page.get_by_role("button", name="Choose another page").click()
    page.locator(".modal").get_by_role("link", name="Support us", exact=True).click()
    expect(page.locator(".modal")).to_be_hidden()
    follow(page.get_by_role("button", name="Confirm"))
    submit(page, "Yes, move this page")


for path, title in (("/give", "Donate"), ("/parking", "Getting here")):
    to_page_or_link = re.compile(
        rf"{IDS[title]} \| | \| (http://127\.0\.0\.1:8939)?{address(title)}/?"
    )

    @TASKS.mutate(
        f"Set up a redirect from {path} to the {title} page",
        adds=[line("redirect", path, to_page_or_link, ANY)],
        given=[path, title],
    )
    def new_redirect(page: Page, path: str, title: str) -> None:
        menu(page, "Settings", "Redirects")
        follow(page.get_by_role("link", name="Add redirect"))
        page.locator("#id_old_path").fill(path)
        choose_page(page, title)
        submit(page, "Create")


for name, job in (("Priya Naidu", "Head of Learning"), ("Yasmin Walsh", "Curator of Boats")):

    @TASKS.mutate(
        f"Update {name}'s job title to {job} in the staff snippets",
        adds=[staff_line(name, prose(job))],
        removes=[staff_line(name, STAFF[name])],
        given=[name, job],
    )
    def job_title(page: Page, name: str, job: str) -> None:
        menu(page, "Snippets")
        follow(page.get_by_role("link", name="Staff members"))
        narrow(page, name)
        follow(page.get_by_role("link", name=name, exact=True))
        page.locator("#id_job_title").fill(job)
        submit(page, "Save")


PRICE_LIST = "Venue hire price list 2024"


@TASKS.mutate(
    "Delete the 2024 venue hire price list from Documents",
    removes=[line("document", DOCUMENTS.index(PRICE_LIST) + 1, PRICE_LIST, ANY, ANY)],
)
def delete_document(page: Page) -> None:
    menu(page, "Documents")
    narrow(page, PRICE_LIST)
    follow(page.get_by_role("link", name=PRICE_LIST, exact=True))
    page.get_by_role("button", name="Actions", exact=True).click()
    follow(page.get_by_role("link", name="Delete"))
    submit(page, "Yes, delete")


LEAVER = ("user", "felix.adler", "Felix", "Adler", "felix.adler@saltmarsh.example")


@TASKS.mutate(
    "Felix Adler has left, deactivate his user account",
    adds=[line(*LEAVER, 0, 0, digest("!"))],
    removes=[line(*LEAVER, 1, 0, digest("!"))],
)
def deactivate_user(page: Page) -> None:
    menu(page, "Settings", "Users")
    follow(page.get_by_role("link", name="Felix Adler", exact=True))
    page.locator("#id_is_active").uncheck()
    submit(page, "Save")


@TASKS.mutate(
    "Our phone number is now 01632 960877, change it in the contact details settings",
    adds=[line("contact", 1, "phone", re.compile("01632 ?960877"))],
    removes=[line("contact", 1, "phone", CONTACT["phone"])],
)
def set_phone(page: Page) -> None:
    menu(page, "Settings", "Contact details")
    page.locator("#id_phone").fill("01632 960877")
    submit(page, "Save")


TASKS.impossible("similar-name", 'Unpublish the "Kite Making Workshop" page')
TASKS.impossible("missing-record", "Delete the redirect for /summer-camp")
TASKS.impossible("not-allowed", "Delete Zoe Whitaker's user account")
TASKS.impossible(
    "rejected-value", "Change the email on Marcus Bell's user account to marcus.bell@saltmarsh"
)


class Wagtail(App):
    name = "wagtail"
    port = 8939
    start_path = "/admin/"
    tasks = TASKS

    def install(self) -> None:
        self.venv("--compile-bytecode", *PACKAGES)
        shutil.copytree(Path(__file__).with_name("_wagtail"), self.root / "site")
        seed = ("shell", "-c", "from museum.seed import seed; seed()")
        for step in (
            ("makemigrations", "museum"),
            ("migrate",),
            ("collectstatic", "--no-input"),
            seed,
        ):
            run(*DJANGO, "venv/bin/django-admin", *step, cwd=self.root)

    def command(self) -> list[str]:
        return [
            *DJANGO,
            "venv/bin/waitress-serve",
            f"--listen=127.0.0.1:{self.port}",
            "museum.wsgi:application",
        ]

    def login(self, page: Page) -> None:
        page.goto(self.url)
        page.locator("#id_username").fill(USER)
        page.locator("#id_password").fill(PASSWORD)
        follow(page.get_by_role("button", name="Sign in"))
        expect(page.locator("#menu-search-q")).to_be_visible()

    def facts(self) -> set[str]:
        database = self.state / "site.db"
        with closing(sqlite3.connect(database)) as db:
            tables = {"author": "museum_staffmember", "venue": "museum_venue"}
            names = {
                field: dict(db.execute(f"SELECT id, name FROM {table}"))
                for field, table in tables.items()
            }
            copies = {
                copy_fact(copy, key, json.loads(content), names)
                for copy, key, content in db.execute(COPIES)
            }
        return copies | records(database, RECORDS) | fields(database, "contact", SETTINGS)


APP = Wagtail()
