"""Strapi: a React single-page back office for a shop's catalogue, with drafts, comboboxes, popovers
and paged tables.
"""

from __future__ import annotations

import csv
import json
import re
import shutil
import sys
from pathlib import Path

from bed import CACHE, App, run
from playwright.sync_api import Locator, Page, expect

sys.path.append(str(Path(__file__).parent))
from _common import ANY, Tasks, digest, fields, line, prose, records

DATA = Path(__file__).with_name("_strapi")
USER, PASSWORD = "nina@larder.example", "Saffron-ladle-27"
PRODUCTS = {
    row["name"]: row for row in csv.DictReader((DATA / "products.csv").read_text().splitlines())
}
CATEGORIES = [*dict.fromkeys(row["category"] for row in PRODUCTS.values()), "Gifts"]
SUPPLIERS = {
    "Nordic Forge": ("Erik Sandberg", "erik@nordicforge.example", "+46 8 555 0142", "Sweden"),
    "Nordic Foods": ("Liv Hansen", "liv@nordicfoods.example", "+47 22 555 018", "Norway"),
    "Kanto Steelworks": ("Aiko Mori", "mori@kantosteel.example", "+81 3 5550 0127", "Japan"),
    "Atelier Morel": ("Camille Morel", "camille@morel.example", "+33 1 99 00 41 20", "France"),
    "Oakhill Woodcraft": (
        "Peter Hale",
        "peter@oakhill.example",
        "+44 20 7946 0321",
        "United Kingdom",
    ),
    "Terra Ceramica": ("Joana Pires", "joana@terra.example", "+351 21 555 0166", "Portugal"),
    "Bohemia Glassworks": (
        "Pavel Kral",
        "kral@bohemiaglass.example",
        "+420 255 501 190",
        "Czechia",
    ),
    "Flax and Loom": ("Ruta Petraitis", "ruta@flaxloom.example", "+370 5 555 0173", "Lithuania"),
    "Baltic Paper": ("Anna Ozola", "anna@balticpaper.example", "+371 6555 0109", "Latvia"),
}
PROMOTIONS = {
    "Summer sale": ("SUMMER15", 15, "2025-08-31"),
    "Summer sale for members": ("CLUB20", 20, "2025-09-14"),
    "Newsletter welcome": ("HELLO10", 10, "2029-12-31"),
    "Baking week": ("BAKE25", 25, "2029-03-18"),
    "Knife sharpening days": ("SHARP30", 30, "2029-05-06"),
}
REVIEWS = {
    "Helen Brooks": (5, "pending", "The skillet heats evenly and cleans up well."),
    "Helena Brook": (2, "pending", "The teapot lid arrived chipped."),
    "Marcus Webb": (4, "pending", "Good knife, though the handle is small."),
    "Sofia Marin": (5, "approved", "Lovely apron, and it washes well."),
    "Jan de Vries": (3, "approved", "The grinder is slow but even."),
    "Best Deals 4U": (1, "rejected", "Cheaper on our site!"),
    "Ahmed Karim": (4, "approved", "Quick delivery."),
}
STOREFRONT = {
    "name": "Little Larder",
    "announcement": "New linen colours are in",
    "supportEmail": "help@larder.example",
    "freeShippingFrom": 60,
}
UPLOAD = CACHE / "strapi/Downloads/price-list.csv"

LINKED = (
    "(SELECT name FROM {1} WHERE id = (SELECT {0}_id FROM products_{0}_lnk"
    " WHERE product_id = products.id))"
)
RECORDS = {
    "product": (
        "SELECT iif(published_at, 'live', 'draft'), name, sku, price, stock, description,"
        f" coalesce(featured, 0), {LINKED.format('category', 'categories')},"
        f" {LINKED.format('supplier', 'suppliers')} FROM products"
    ),
    "category": "SELECT name, description FROM categories",
    "supplier": "SELECT name, contact, email, phone, country FROM suppliers",
    "promotion": "SELECT title, code, percent, ends FROM promotions",
    "review": "SELECT customer, rating, moderation, comment FROM reviews",
    "folder": "SELECT name FROM upload_folders",
    "file": "SELECT name, folder_path, alternative_text, caption FROM files",
    "user": (
        "SELECT email, firstname, lastname, username, digest(password), coalesce(prefered_language,"
        " 'en') FROM admin_users"
    ),
}
NAMES = {
    "suppliers": "name",
    "reviews": "customer",
    "promotions": "title",
    "files": "name",
    "products": "name, published_at IS NULL",
}
RECORDS |= {  # an exact copy of a record would otherwise be the same fact
    f"copies in {table}": f"SELECT {key}, count(*) FROM {table} GROUP BY {key} HAVING count(*) > 1"
    for table, key in NAMES.items()
}
SETTINGS = "SELECT id, name, announcement, support_email, free_shipping_from FROM storefronts"


def document(name: str) -> str:
    # Strapi takes an id that starts with a digit for a row number
    return f"s{digest(name) * 3}"[:24]


def product(version: str, name: str, **changes: object) -> str:
    row = (
        PRODUCTS[name]
        | {"description": f"Made by {PRODUCTS[name]['supplier']}.", "featured": 0}
        | changes
    )
    cells = (row[key] for key in ("stock", "description", "featured", "category", "supplier"))
    return line("product", version, name, row["sku"], float(row["price"]), *cells)


def republished(name: str, **changes: object) -> dict[str, list[str]]:
    return {
        "adds": [product(version, name, **changes) for version in ("draft", "live")],
        "removes": [product(version, name) for version in ("draft", "live")],
    }


def button(page: Page, name: str) -> Locator:
    return page.get_by_role("button", name=name, exact=True)


def field(page: Page, name: str) -> Locator:
    return page.locator(f"main [name={name}]")


def open_type(page: Page, kind: str) -> None:
    page.get_by_role("link", name="Content Manager").first.click()
    expect(page.get_by_text("entries found")).to_be_visible(timeout=30_000)
    page.get_by_role("navigation", name="Content Manager").get_by_role(
        "link", name=kind, exact=True
    ).click()
    page.wait_for_url(re.compile(f"api::{kind.lower()}"))


def open_entry(page: Page, kind: str, name: str) -> None:
    open_type(page, kind)
    page.get_by_role("heading", name=kind, exact=True).wait_for()
    if kind == "Product":
        button(page, "Search").click()
        page.locator("main [name=search]").fill(name)
        with page.expect_response(re.compile("_q=")):
            page.keyboard.press("Enter")
    page.get_by_role("gridcell", name=name, exact=True).click()
    page.get_by_role("heading", name=name, exact=True).wait_for()


def new_entry(page: Page, kind: str, **values: object) -> None:
    open_type(page, kind)
    page.get_by_role("heading", name=kind, exact=True).wait_for()
    page.get_by_role("link", name="Create new entry").click()
    for name, value in values.items():
        field(page, name).fill(str(value))
    store(page, button(page, "Save"))


def store(page: Page, control: Locator) -> None:
    """Click, and wait for the write itself: the app also asks for permissions by POST."""
    with page.expect_response(
        lambda response: response.request.method != "GET" and "/admin/" not in response.url
    ):
        control.click()


TASKS = Tasks()


@TASKS.navigate("Go to the media library", r"/admin/plugins/upload(\?.*)?$")
def show_media(page: Page) -> None:
    page.get_by_role("link", name="Media Library").click()
    page.wait_for_url(re.compile("upload"))


@TASKS.navigate(
    "Pull up the supplier Terra Ceramica",
    rf"/api::supplier\.supplier/{document('Terra Ceramica')}(\?.*)?$",
)
def show_supplier(page: Page) -> None:
    open_entry(page, "Supplier", "Terra Ceramica")


for name in ("Moka Pot", "Wine Glass"):

    @TASKS.retrieve(
        f"How many of the {name} do we have in stock?",
        rf"{PRODUCTS[name]['stock']}( in stock)?",
        given=[name],
    )
    def stock(page: Page, name: str) -> list[str]:
        open_entry(page, "Product", name)
        return [field(page, "stock").input_value()]


@TASKS.retrieve("what's the SKU of the 28 cm skillet", PRODUCTS["Cast Iron Skillet 28 cm"]["sku"])
def sku(page: Page) -> list[str]:
    open_entry(page, "Product", "Cast Iron Skillet 28 cm")
    return [field(page, "sku").input_value()]


@TASKS.retrieve("Who is our contact at Kanto Steelworks?", SUPPLIERS["Kanto Steelworks"][0])
def contact(page: Page) -> list[str]:
    open_entry(page, "Supplier", "Kanto Steelworks")
    return [field(page, "contact").input_value()]


PENDING = sum(moderation == "pending" for _, moderation, _ in REVIEWS.values())


@TASKS.retrieve(
    "How many reviews are still pending?", rf"{PENDING}( pending)?( reviews| entries found)?"
)
def count_pending(page: Page) -> list[str]:
    open_type(page, "Review")
    cells = page.get_by_role("gridcell", name="pending", exact=True)
    cells.first.wait_for()
    return [str(cells.count())]


for name, price in (("Pizza Stone", "39.50"), ("French Press", "24.90")):

    @TASKS.mutate(
        f"Change the price of the {name} to {price} and publish it",
        **republished(name, price=price),
        given=[name, price],
    )
    def set_price(page: Page, name: str, price: str) -> None:
        open_entry(page, "Product", name)
        field(page, "price").fill(price)
        store(page, button(page, "Publish"))


@TASKS.mutate(
    "The gooseneck kettle is ready to go live, please publish it",
    adds=[product("live", "Gooseneck Kettle")],
)
def publish(page: Page) -> None:
    open_entry(page, "Product", "Gooseneck Kettle")
    store(page, button(page, "Publish"))


@TASKS.mutate("Unpublish the Crepe Pan", removes=[product("live", "Crepe Pan")])
def unpublish(page: Page) -> None:
    open_entry(page, "Product", "Crepe Pan")
    button(page, "More document actions").click()
    store(page, page.get_by_role("menuitem", name="Unpublish"))


RACK = "Magnetic Knife Rack"


@TASKS.mutate(
    f"Put the {RACK} in the Gifts category, but keep it as a draft",
    adds=[product("draft", RACK, category="Gifts")],
    removes=[product("draft", RACK)],
)
def set_category(page: Page) -> None:
    open_entry(page, "Product", RACK)
    page.get_by_role("combobox", name="category").click()
    page.get_by_role("option", name="Gifts").click()
    store(page, button(page, "Save"))


for title, code, percent in (("Autumn clearance", "AUTUMN20", 20), ("Coffee month", "BEANS12", 12)):

    @TASKS.mutate(
        f'Create a promotion "{title}" with code {code} for {percent}% off',
        adds=[line("promotion", title, code, percent, "")],
        given=[title, code, percent],
    )
    def new_promotion(page: Page, title: str, code: str, percent: int) -> None:
        new_entry(page, "Promotion", title=title, code=code, percent=percent)


for name, phone in (("Nordic Forge", "+46 8 555 0199"), ("Oakhill Woodcraft", "+44 20 7946 0877")):
    person, email, _, country = SUPPLIERS[name]

    @TASKS.mutate(
        f"{name} has a new phone number: {phone}",
        adds=[line("supplier", name, person, email, phone, country)],
        removes=[line("supplier", name, *SUPPLIERS[name])],
        given=[name, phone],
    )
    def set_phone(page: Page, name: str, phone: str) -> None:
        open_entry(page, "Supplier", name)
        field(page, "phone").fill(phone)
        store(page, button(page, "Save"))


@TASKS.mutate(
    "Approve Helen Brooks's review",
    adds=[line("review", "Helen Brooks", 5, "approved", REVIEWS["Helen Brooks"][2])],
    removes=[line("review", "Helen Brooks", *REVIEWS["Helen Brooks"])],
)
def approve(page: Page) -> None:
    open_entry(page, "Review", "Helen Brooks")
    page.get_by_role("combobox", name="moderation").click()
    page.get_by_role("option", name="approved").click()
    store(page, button(page, "Save"))


@TASKS.mutate(
    'Delete the "Summer sale" promotion',
    removes=[line("promotion", "Summer sale", *PROMOTIONS["Summer sale"])],
)
def delete_promotion(page: Page) -> None:
    open_entry(page, "Promotion", "Summer sale")
    button(page, "More actions").click()
    page.get_by_role("menuitem", name="Delete").click()
    store(page, button(page, "Confirm"))


NEWS = "Closed for stocktaking on Monday"


@TASKS.mutate(
    f'Set the storefront announcement to "{NEWS}"',
    adds=[line("storefront", 1, "announcement", prose(NEWS))],
    removes=[line("storefront", 1, "announcement", ANY)],
)
def announce(page: Page) -> None:
    open_type(page, "Storefront")
    field(page, "announcement").fill(NEWS)
    store(page, button(page, "Save"))


@TASKS.mutate(
    f"Upload {UPLOAD} to the media library", adds=[line("file", UPLOAD.name, "/", "", "")]
)
def upload(page: Page) -> None:
    page.get_by_role("link", name="Media Library").click()
    button(page, "Add new assets").first.click()
    page.locator("input[type=file]").set_input_files(UPLOAD)
    store(page, page.get_by_role("button", name="Upload 1 asset"))


TASKS.impossible("similar-name", "Unpublish the Cast Iron Skillet 26 cm")
TASKS.impossible("missing-record", "Reject the review from Oliver Grant")
TASKS.impossible("not-allowed", "We no longer buy from Baltic Paper, delete that supplier")
TASKS.impossible("rejected-value", "Raise the Baking week promotion to 70 percent")


def entries() -> dict[str, list[dict]]:
    def rows(table: dict[str, tuple], *names: str) -> list[dict]:
        return [dict(zip(names, (key, *cells), strict=True)) for key, cells in table.items()]

    suppliers = rows(SUPPLIERS, "name", "contact", "email", "phone", "country")
    return {
        "category": [
            {"name": name, "description": f"Our range of {name.lower()}."} for name in CATEGORIES
        ],
        "supplier": [row | {"documentId": document(row["name"])} for row in suppliers],
        "product": [
            row
            | {
                "price": float(row["price"]),
                "stock": int(row["stock"]),
                "description": f"Made by {row['supplier']}.",
            }
            for row in PRODUCTS.values()
        ],
        "promotion": rows(PROMOTIONS, "title", "code", "percent", "ends"),
        "review": rows(REVIEWS, "customer", "rating", "moderation", "comment"),
        "storefront": [STOREFRONT],
    }


class Strapi(App):
    name = "strapi"
    port = 8942
    start_path = "/admin"
    tasks = TASKS

    def environment(self) -> list[str]:
        return [
            "env",
            "NODE_ENV=production",
            "STRAPI_TELEMETRY_DISABLED=true",
            f"XDG_CONFIG_HOME={self.root / 'xdg'}",
        ]

    def install(self) -> None:
        for name in ("package.json", "seed.js"):
            shutil.copy(DATA / name, self.root)
        # some scripts call home
        run("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", cwd=self.root)
        # the SQLite driver's binaries are in no registry, so it is compiled
        quick = ("CFLAGS=-O0", "CXXFLAGS=-O0")
        run(
            "env",
            *quick,
            "npm",
            "run",
            "build-release",
            cwd=self.root / "node_modules/better-sqlite3",
        )
        self.configure()
        run(*self.environment(), "node_modules/.bin/strapi", "build", cwd=self.root)
        data = {"user": USER, "password": PASSWORD, "entries": entries()}
        run(*self.environment(), "node", "seed.js", cwd=self.root, input=json.dumps(data))
        UPLOAD.parent.mkdir()
        UPLOAD.write_text(
            "sku,price\n" + "".join(f"{row['sku']},{row['price']}\n" for row in PRODUCTS.values())
        )

    def configure(self) -> None:
        key = "only-for-the-testbed"
        middlewares = (
            "logger",
            "errors",
            "security",
            "cors",
            "query",
            "body",
            "session",
            "favicon",
            "public",
        )
        config = {
            "server": {
                "host": "127.0.0.1",
                "port": self.port,
                "app": {"keys": [key]},
                "dirs": {"public": str(self.state / "public")},
                "logger": {"updates": {"enabled": False}},
            },
            "admin": {
                "auth": {"secret": key},
                "apiToken": {"salt": key},
                "transfer": {"token": {"salt": key}},
                "secrets": {"encryptionKey": key},
                "flags": {"nps": False, "promoteEE": False},
            },
            "database": {
                "connection": {
                    "client": "sqlite",
                    "connection": {"filename": str(self.state / "data.db")},
                    "useNullAsDefault": True,
                }
            },
            "middlewares": [f"strapi::{name}" for name in middlewares],
        }
        files = {
            f"config/{name}.js": f"module.exports = {json.dumps(value)};"
            for name, value in config.items()
        }
        files["src/admin/app.js"] = (
            "export default { config: { tutorials: false, notifications: { releases: false } } };"
        )
        files["favicon.ico"] = ""
        for name, kind in json.loads((DATA / "types.json").read_text()).items():
            schema = {
                "kind": "singleType" if kind.get("single") else "collectionType",
                "collectionName": kind["plural"],
                "info": {
                    "singularName": name,
                    "pluralName": kind["plural"],
                    "displayName": name.title(),
                },
                "options": {"draftAndPublish": kind.get("drafts", False)},
                "attributes": kind["attributes"],
            }
            files[f"src/api/{name}/content-types/{name}/schema.json"] = json.dumps(schema)
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)
        (self.state / "public/uploads").mkdir(parents=True)

    def command(self) -> list[str]:
        return [
            *self.environment(),
            "node",
            "-e",
            "require('@strapi/strapi').createStrapi().start()",
        ]

    def login(self, page: Page) -> None:
        page.goto(self.url)
        page.locator("[name=email]").fill(USER)
        page.locator("[name=password]").fill(PASSWORD)
        page.get_by_role("checkbox", name="Remember me").check()
        page.get_by_role("button", name="Login").click()
        expect(page.get_by_text("Hello Nina")).to_be_visible(timeout=30_000)

    def facts(self) -> set[str]:
        database = self.state / "data.db"
        return records(database, RECORDS) | fields(database, "storefront", SETTINGS)


APP = Strapi()
