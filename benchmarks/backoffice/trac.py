"""Back-office requests for the testbed's Trac."""

from __future__ import annotations

import re
import sys
import tempfile
from pathlib import Path

from bed import Task

sys.path.append(str(Path(__file__).resolve().parents[1]))
from backoffice._base import download, rows, twice
from sentences._base import Change, load, mutate, person, retrieve

own = load("trac")
TICKETS = {int(row["id"]): row for row in own.TICKETS.values()}
OPEN = {number: row for number, row in TICKETS.items() if row["status"] != "closed"}
PEOPLE = {  # in the order of the seed, which picks each ticket's reporter from them
    "dreyes": "Dana Reyes",
    "mchen": "Mei Chen",
    "pnovak": "Petr Novak",
    "sokafor": "Sade Okafor",
    "lferrari": "Luca Ferrari",
    "tberg": "Tove Berg",
    "achandra": "Anil Chandra",
    "jmorales": "Julia Morales",
}
REPORTERS = {number: list(PEOPLE)[number * 3 % 8] for number in TICKETS}
COMMENTED = {number for number in TICKETS if number % 4 == 1}
FILES = Path(tempfile.gettempdir()) / "backoffice-files"


def ticket(number: int, /, **changes: str) -> Change:
    summary = OPEN[number]["summary"]
    return Change([own.ticket_line(summary, **changes)], [own.ticket_line(summary)])


def open_tickets(but_milestone: str) -> Task:
    return rows(
        "rows-open-tickets",
        "List the number, summary and owner of all open tickets"
        f" except those in milestone {but_milestone}",
        (
            (f"#?{number}", re.escape(row["summary"]), person(PEOPLE[row["owner"]], row["owner"]))
            for number, row in OPEN.items()
            if row["milestone"] != but_milestone
        ),
    )


def export(component: str) -> Task:
    wanted = [number for number, row in OPEN.items() if row["component"] == component]
    others = "|".join(str(number) for number in TICKETS if number not in wanted)
    return download(
        "download-component-csv",
        f"Download the open tickets of the {component} component as a CSV file",
        *(f"(?m)^{number}," for number in wanted),
        rf"(?ms)\A(?!.*^({others}),)",  # and no line for any other ticket
    )


def attach(name: str, text: str, number: int, description: str) -> Task:
    FILES.mkdir(exist_ok=True)
    file = FILES / name
    if not file.exists():
        file.write_text(text)
    added = own.line("attachment", "ticket", str(number), re.escape(name), re.escape(description))
    return mutate(
        "upload-ticket-attachment",
        f'Attach {file} to ticket #{number} with the description "{description}"',
        Change(adds=[added]),
    )


def postpone(component: str, old: str, new: str) -> Task:
    return mutate(
        "set-postpone-tickets",
        f"Move all tickets of the {component} component in milestone {old} to milestone {new}",
        *(
            ticket(number, milestone=new)
            for number, row in TICKETS.items()
            if (row["component"], row["milestone"]) == (component, old)
        ),
    )


def chase_if_quiet(number: int, comment: str) -> Task:
    added = own.line("comment", str(number), own.USER, re.escape(comment) + r"\.?", r"\d+")
    return mutate(
        "if-no-comments-chase",
        f'If nobody has commented on ticket #{number} yet, add the comment "{comment}"',
        *[Change(adds=[added])] * (number not in COMMENTED),
    )


def merge(duplicate: int, kept: int) -> Task:
    login = REPORTERS[duplicate]
    by_login, by_email = ticket(kept, cc=login), ticket(kept, cc=f"{login}@example.com")
    return mutate(
        "flow-duplicate-and-cc",
        f"Close ticket #{duplicate} as a duplicate"
        f" and put its reporter's username in the Cc of ticket #{kept}",
        ticket(duplicate, status="closed", resolution="duplicate"),
        Change(["|".join([*by_login.adds, *by_email.adds])], by_login.removes),
    )


def priority(summary: str) -> Task:
    return retrieve(
        "plain-ticket-priority",
        f'What priority does the ticket "{summary}" have?',
        f"(priority:? )?{own.TICKETS[summary]['priority']}( priority)?",
    )


APP = own.APP
APP.tasks = (
    *twice(open_tickets, ("Backlog",), ("3.0 Beta",)),
    *twice(export, ("API",), ("Mobile",)),
    *twice(
        attach,
        ("report-timings.csv", "invoices,seconds\n1000,4\n10000,40\n", 39, "Timings from Monday"),
        ("dead-links.txt", "/help/tax\n/help/logo\n/help/export\n", 40, "List of the dead links"),
    ),
    *twice(postpone, ("Billing", "2.1", "2.2"), ("Billing Reports", "2.2", "3.0")),
    # The repeat's condition is false.
    *twice(chase_if_quiet, (36, "Please post a status update"), (37, "The customer is waiting")),
    *twice(merge, (38, 37), (10, 9)),
    *twice(priority, ("Tax summary omits credit notes",), ("Pagination cursor expires too early",)),
)
