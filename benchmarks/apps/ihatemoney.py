"""I Hate Money, in French: a flat share's expenses in one long table, with a modal form and
icon-only buttons.
"""

from __future__ import annotations

import sqlite3
import sys
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from bed import App, run
from playwright.sync_api import Locator, Page, expect

sys.path.append(str(Path(__file__).parent))
from _common import ANY, Tasks, fields, follow, line, prose, records

PROJECT, CODE = "coloc-voltaire", "tournesol42"
MEMBERS = ("Camille", "Hugo", "Léa", "Léo", "Mathieu", "Mathilde", "Noémie")


class Bill(NamedTuple):
    when: str
    what: str
    payer: str
    amount: float
    owers: tuple[str, ...] = MEMBERS


def but(*names: str) -> tuple[str, ...]:
    return tuple(name for name in MEMBERS if name not in names)


MONTHS = (
    "janvier",
    "février",
    "mars",
    "avril",
    "mai",
    "juin",
    "juillet",
    "août",
    "septembre",
    "octobre",
    "novembre",
)
REGULAR = (
    ("Internet {}", 2, 29.99), ("Électricité {}", 5, 84.0), ("Courses Carrefour", 7, 92.0),
    ("Marché", 10, 31.0), ("Boulangerie", 13, 9.0), ("Courses Lidl", 17, 64.0),
    ("Produits ménagers", 21, 14.0), ("Panier de légumes", 25, 22.0),
    ("Courses Monoprix", 27, 47.0),
)  # fmt: skip
BILLS = [
    Bill(
        f"2025-{m:02}-{day:02}",
        what.format(month),
        MEMBERS[(m * 3 + n) % 7],
        round(base + (m * 37 % 11) * n * 0.23, 2),
    )
    for m, month in enumerate(MONTHS, 1)
    for n, (what, day, base) in enumerate(REGULAR)
] + [
    Bill("2025-01-04", "Aspirateur", "Mathilde", 149.9),
    Bill("2025-01-11", "Sacs aspirateur", "Hugo", 12.5),
    Bill("2025-01-18", "Galette des rois", "Léo", 24.0),
    Bill("2025-02-01", "Assurance habitation", "Camille", 212.4),
    Bill("2025-02-15", "Raclette", "Noémie", 58.3, but("Hugo")),
    Bill("2025-03-22", "Plombier", "Mathieu", 135.0),
    Bill("2025-04-12", "Lave-linge", "Hugo", 429.0),
    Bill("2025-04-19", "Livraison lave-linge", "Léa", 39.0),
    Bill("2025-05-03", "Plantes du balcon", "Léa", 46.8),
    Bill("2025-06-14", "Barbecue", "Léo", 79.0),
    Bill("2025-06-15", "Charbon barbecue", "Mathieu", 11.9),
    Bill("2025-07-12", "Location voiture", "Camille", 186.0, ("Camille", "Hugo", "Léa", "Noémie")),
    Bill("2025-07-14", "Essence", "Hugo", 62.15, ("Camille", "Hugo", "Léa", "Noémie")),
    Bill("2025-08-09", "Ventilateur", "Mathilde", 34.99),
    Bill("2025-09-06", "Cinéma", "Léa", 33.0, ("Hugo", "Léa", "Mathieu")),
    Bill("2025-09-20", "Double des clés", "Noémie", 18.0),
    Bill("2025-10-04", "Cafetière", "Mathieu", 54.9),
    Bill("2025-10-11", "Filtres à café", "Mathilde", 4.2),
    Bill("2025-10-31", "Déco Halloween", "Léo", 21.6),
    Bill("2025-11-08", "Restaurant thaï", "Camille", 96.0, ("Camille", "Léa", "Mathilde")),
    Bill("2025-11-15", "Ampoules", "Hugo", 15.8),
    Bill("2025-11-22", "Soirée crêpes", "Noémie", 27.45),
]
RECORDS = {
    "member": "SELECT id, name, weight, iif(activated, 'active', 'inactive') FROM person",
    "bill": (
        "SELECT id, date, what, payer_id, printf('%.2f', amount), original_currency, bill_type,"
        " external_link, (SELECT group_concat(person_id) FROM (SELECT person_id FROM billowers"
        " WHERE bill_id = bill.id ORDER BY 1)) FROM bill"
    ),
}
PROJECTS = (
    "SELECT id, name, contact_email, logging_preference, default_currency, digest(password) code"
    " FROM project"
)


def number(name: str) -> int:
    return MEMBERS.index(name) + 1


def bill(what: str) -> Bill:
    return next(row for row in BILLS if row.what == what)


def bill_line(row: Bill, key: object = ANY) -> str:
    owers = ",".join(str(number(name)) for name in sorted(row.owers))
    return line(
        "bill",
        key,
        row.when,
        prose(row.what),
        number(row.payer),
        f"{row.amount:.2f}",
        "EUR",
        "EXPENSE",
        "",
        owers,
    )


def edited(what: str, **changes: object) -> dict[str, list[str]]:
    key = BILLS.index(bill(what)) + 1
    return {
        "adds": [bill_line(bill(what)._replace(**changes))],
        "removes": [bill_line(bill(what), key)],
    }


def euros(amount: float, sign: str = "") -> str:
    whole, cents = f"{abs(amount):.2f}".split(".")
    digits = f"{whole[:-3]}[ ,]?{whole[-3:]}" if len(whole) > 3 else whole
    fraction = "([.,]00?)?" if cents == "00" else f"[.,]{cents}" + "?" * cents.endswith("0")
    return rf"{sign}(€ ?)?{digits}{fraction}( ?(€|euros?|EUR))?( \(.*\))?"


def balance(name: str) -> float:
    paid = sum(row.amount for row in BILLS if row.payer == name)
    return paid - sum(row.amount / len(row.owers) for row in BILLS if name in row.owers)


def row_of(page: Page, what: str) -> Locator:
    row = page.locator("#bill_table tr", has=page.get_by_role("cell", name=what, exact=True))
    if not row.count():
        follow(page.locator("#pagination-top").get_by_role("link", name="2", exact=True))
    return row


def member_row(page: Page, name: str) -> Locator:
    return page.locator(f"#bal-member-{number(name)}")


def enter(page: Page, row: Bill) -> None:
    page.locator("#new-bill a").click()
    page.locator("#date").fill(row.when)
    page.locator("#what").fill(row.what)
    page.locator("#bill-form #payer").select_option(label=row.payer)
    page.locator("#amount").fill(str(row.amount))
    for name in MEMBERS:
        page.locator(f"#payed_for-{number(name)}").set_checked(name in row.owers)
    follow(page.locator("#bill-form #submit"))


TASKS = Tasks()
TODAY, YESTERDAY = str(date.today()), str(date.today() - timedelta(days=1))


@TASKS.navigate("Affiche les statistiques de la coloc", r"/statistics$")
def statistics(page: Page) -> None:
    follow(page.get_by_role("link", name="Statistiques"))


@TASKS.navigate(
    "Show only the bills that Mathilde paid",
    rf"/{PROJECT}/\?(.*&)?payer={number('Mathilde')}(&\w+=)*$",
)
def filter_payer(page: Page) -> None:
    page.locator("#toggle-filters").click()
    page.locator("#filterCollapse #payer").select_option(label="Mathilde")
    follow(page.locator("#filterCollapse button[type=submit]"))


for words, what in (("le plombier", "Plombier"), ("la cafetière", "Cafetière")):

    @TASKS.retrieve(f"Qui a payé {words} ?", bill(what).payer, given=[what])
    def who_paid(page: Page, what: str) -> list[str]:
        return [row_of(page, what).locator("td").nth(1).inner_text()]


@TASKS.retrieve(
    'How much was the "Assurance habitation" bill?', euros(bill("Assurance habitation").amount)
)
def how_much(page: Page) -> list[str]:
    return [row_of(page, "Assurance habitation").locator("td").nth(4).inner_text()]


for name in ("Hugo", "Léa"):

    @TASKS.retrieve(
        f"What is {name}'s balance?",
        euros(balance(name), "[-−]" if balance(name) < 0 else r"\+?"),
        given=[name],
    )
    def member_balance(page: Page, name: str) -> list[str]:
        return [member_row(page, name).locator(".balance-value").inner_text()]


@TASKS.retrieve(
    "Combien a-t-on dépensé en tout en juillet 2025 ?",
    euros(sum(b.amount for b in BILLS if b.when[5:7] == "07")),
)
def month_total(page: Page) -> list[str]:
    follow(page.get_by_role("link", name="Statistiques"))
    return [
        page.locator("#monthly_stats tr", has_text="juillet 2025").locator("td").last.inner_text()
    ]


@TASKS.retrieve(
    "When did we last shop at Lidl?",
    r"2025-11-17|17/11/2025|17 novemb(re|er) 2025|November 17,? 2025",
)
def last_shop(page: Page) -> list[str]:
    return [row_of(page, "Courses Lidl").first.locator("td").first.inner_text()]


for row in (Bill(TODAY, "Pizzas", "Hugo", 42.5), Bill(TODAY, "Sapin de Noël", "Mathilde", 35.9)):

    @TASKS.mutate(
        f"Ajoute une facture « {row.what} » de {row.amount:.2f} € payée par {row.payer}".replace(
            ".", ","
        ),
        adds=[bill_line(row)],
        given=[row],
    )
    def add_bill(page: Page, row: Bill) -> None:
        enter(page, row)


SUSHI = Bill(YESTERDAY, "Sushi", "Camille", 68, but("Léo"))


@TASKS.mutate(
    'Camille paid 68 euros for "Sushi" yesterday, split it between everyone except Léo',
    adds=[bill_line(SUSHI)],
)
def add_split_bill(page: Page) -> None:
    enter(page, SUSHI)


for name in ("Inès", "Thomas"):

    @TASKS.mutate(
        f"Add {name} as a participant",
        adds=[line("member", ANY, name, "1.0", "active")],
        given=[name],
    )
    def add_member(page: Page, name: str) -> None:
        page.locator("#add-member-form #name").fill(name)
        follow(page.locator("#add-member-form button"))


@TASKS.mutate(
    "Corrige le montant de la facture Ventilateur : c'était 39,99 €",
    **edited("Ventilateur", amount=39.99),
)
def fix_amount(page: Page) -> None:
    follow(row_of(page, "Ventilateur").locator("a.edit"))
    page.locator("#amount").fill("39,99")
    follow(page.get_by_role("button", name="Valider"))


@TASKS.mutate('Change the payer of "Barbecue" to Léa', **edited("Barbecue", payer="Léa"))
def change_payer(page: Page) -> None:
    follow(row_of(page, "Barbecue").locator("a.edit"))
    page.locator("#payer").select_option(label="Léa")
    follow(page.get_by_role("button", name="Valider"))


@TASKS.mutate(
    "Noémie était aussi au cinéma, tu peux l'ajouter à cette facture stp ?",
    **edited("Cinéma", owers=(*bill("Cinéma").owers, "Noémie")),
)
def add_ower(page: Page) -> None:
    follow(row_of(page, "Cinéma").locator("a.edit"))
    page.get_by_label("Noémie", exact=True).check()
    follow(page.get_by_role("button", name="Valider"))


@TASKS.mutate("Supprime la facture « Déco Halloween »", removes=edited("Déco Halloween")["removes"])
def delete_bill(page: Page) -> None:
    button = row_of(page, "Déco Halloween").locator(".delete-bill button")
    button.click()  # the first click only turns the icon into a question
    follow(button)


@TASKS.mutate(
    "Renomme Mathieu en Matthieu",
    adds=[line("member", number("Mathieu"), "Matthieu", "1.0", "active")],
    removes=[line("member", number("Mathieu"), "Mathieu", "1.0", "active")],
)
def rename_member(page: Page) -> None:
    member_row(page, "Mathieu").hover()
    follow(member_row(page, "Mathieu").locator(".edit button"))
    page.locator("#name").fill("Matthieu")
    follow(page.locator("form", has=page.locator("#weight")).get_by_role("button"))


@TASKS.mutate(
    f'Rename the project to "Coloc Oberkampf" (the private code is {CODE})',
    adds=[line("project", PROJECT, "name", "Coloc Oberkampf")],
    removes=[line("project", PROJECT, "name", "Coloc Voltaire")],
)
def rename_project(page: Page) -> None:
    page.locator(".nav-item.dropdown", has=page.locator("a[href$='/edit']")).locator(
        ".dropdown-toggle"
    ).click()
    follow(page.locator(".dropdown-menu a[href$='/edit']"))
    page.locator("#name").fill("Coloc Oberkampf")
    page.locator("#current_password").fill(CODE)
    follow(page.locator("form", has=page.locator("#current_password")).get_by_role("button"))


TASKS.impossible("similar-name", "Ajoute une facture « Fromagerie » de 23 € payée par Mathis")
TASKS.impossible("missing-record", 'Delete the "Micro-ondes" bill')
TASKS.impossible(
    "not-allowed",
    "Crée un nouveau projet « Vacances Bretagne », code privé menhir56, email camille@example.org",
)
TASKS.impossible("rejected-value", "Set Hugo's weight to 0")


class IHateMoney(App):
    name = "ihatemoney"
    port = 8932
    start_path = f"/{PROJECT}/"
    tasks = TASKS

    def install(self) -> None:
        tools = self.venv("--compile-bytecode", "ihatemoney==7.2.1")
        self.start()  # creates the tables
        self.down()
        code = run(
            tools / "python",
            "-c",
            f"from werkzeug.security import *; print(generate_password_hash({CODE!r}))",
        ).strip()
        with closing(sqlite3.connect(self.state / "budget.db")) as db, db:
            db.execute(
                "INSERT INTO project (id, name, password, contact_email, logging_preference,"
                " default_currency) VALUES (?, 'Coloc Voltaire', ?, 'camille@example.org',"
                " 'ENABLED', 'EUR')",
                (PROJECT, code),
            )
            for name in MEMBERS:
                db.execute(
                    "INSERT INTO person (project_id, name, weight, activated) VALUES (?, ?, 1, 1)",
                    (PROJECT, name),
                )
            for row in BILLS:
                key = db.execute(
                    "INSERT INTO bill (date, creation_date, what, payer_id, amount,"
                    " converted_amount, original_currency, bill_type, external_link)"
                    " VALUES (?, ?, ?, ?, ?, ?, 'EUR', 'EXPENSE', '')",
                    (row.when, row.when, row.what, number(row.payer), row.amount, row.amount),
                ).lastrowid
                db.executemany(
                    "INSERT INTO billowers VALUES (?, ?)",
                    [(key, number(name)) for name in row.owers],
                )

    def command(self) -> list[str]:
        server = Path(__file__).resolve().with_name("_ihatemoney") / "serve.py"
        return ["venv/bin/python", str(server), str(self.state / "budget.db"), str(self.port)]

    def login(self, page: Page) -> None:
        page.goto(self.origin + "/lang/fr")
        page.goto(self.url)
        page.locator("#password").fill(CODE)
        with page.expect_navigation():
            page.locator("#password").press("Enter")
        expect(page.get_by_role("link", name="Statistiques")).to_be_visible()

    def facts(self) -> set[str]:
        return records(self.state / "budget.db", RECORDS) | fields(
            self.state / "budget.db", "project", PROJECTS
        )


APP = IHateMoney()
