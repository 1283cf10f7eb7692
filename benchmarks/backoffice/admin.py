"""Back-office requests for the testbed's Django admin."""

from __future__ import annotations

import re
import sys
from pathlib import Path

from bed import Task

sys.path.append(str(Path(__file__).resolve().parents[1]))
from backoffice._base import any_day, any_money, in_words, rows, twice
from sentences._base import Change, load, mutate, phone

own = load("admin")
CUSTOMERS, INVOICES = own.ENGLISH.customers, own.ENGLISH.invoices


def customer(name: str, /, **changes: object) -> Change:
    return Change(**own.base.customer_change(own.ENGLISH, name, **changes))


def invoice(number: str, /, **changes: object) -> Change:
    old = INVOICES[number]
    return Change([own.fact("invoice", old | changes)], [own.fact("invoice", old)])


def customers(tier: str, region: str) -> list[dict]:
    return [row for row in CUSTOMERS.values() if (row["tier"], row["region"]) == (tier, region)]


def large_invoices(floor: int) -> Task:
    return rows(
        "rows-large-invoices",
        f"Give me the number, customer, due date and amount of every invoice over ${floor:,}",
        (
            (number, re.escape(row["customer"]), any_day(row["due"]), any_money(row["amount"]))
            for number, row in INVOICES.items()
            if float(row["amount"]) > floor
        ),
    )


def call_list(tier: str, region: str) -> Task:
    return rows(
        "rows-call-list",
        "I need the company name, contact person and telephone"
        f" of all our {tier} customers in the {region} region",
        (
            (re.escape(row["name"]), re.escape(row["contact"]), phone(row["phone"]))
            for row in customers(tier, region)
        ),
    )


def mark_overdue(before: str) -> Task:
    late = [n for n, row in INVOICES.items() if row["status"] == "sent" and row["due"] < before]
    return mutate(
        "set-mark-overdue",
        f"Mark all sent invoices that were due before {in_words(before)} as overdue",
        *(invoice(number, status="overdue") for number in late),
    )


def credit_limits(tier: str, region: str, limit: int) -> Task:
    return mutate(
        "set-credit-limits",
        f"Set the credit limit of every {tier} customer in the {region} region to ${limit:,}",
        *(customer(row["name"], credit_limit=f"{limit:.2f}") for row in customers(tier, region)),
    )


def hold_if_overdue(name: str) -> Task:
    holds = any((row["customer"], row["status"]) == (name, "overdue") for row in INVOICES.values())
    return mutate(
        "if-overdue-hold",
        f"If {name} has an invoice marked Overdue, put them on credit hold",
        *[customer(name, on_hold=1)] * holds,
    )


def send_if_small(number: str, ceiling: int) -> Task:
    holds = float(INVOICES[number]["amount"]) < ceiling
    return mutate(
        "if-small-send",
        f"Mark invoice {number} as sent, provided it is for less than ${ceiling:,}",
        *[invoice(number, status="sent")] * holds,
    )


def reissue(number: str, new_number: str, issued: str, due: str) -> Task:
    old = INVOICES[number]
    new = old | {"number": new_number, "issued": issued, "due": due, "status": "draft"}
    with_or_without_memo = "|".join(own.fact("invoice", row) for row in (new, new | {"memo": ""}))
    return mutate(
        "flow-reissue-invoice",
        f"Void invoice {number} and raise a new draft invoice {new_number} for the same customer"
        f" and amount, issued {in_words(issued)} and due {in_words(due)}",
        invoice(number, status="void"),
        Change(adds=[with_or_without_memo]),
    )


def new_contact(name: str, contact: str) -> Task:
    return mutate(
        "plain-new-contact",
        f"Change the contact person for {name} to {contact}",
        customer(name, contact=contact),
    )


APP = own.APP
APP.tasks = (
    *twice(large_invoices, (2000,), (3500,)),
    *twice(call_list, ("gold", "Midwest"), ("silver", "South")),
    *twice(mark_overdue, ("2025-10-01",), ("2025-11-15",)),
    *twice(credit_limits, ("silver", "Northwest", 7000), ("gold", "Northeast", 8500)),
    # The repeat's condition is false: the overdue invoice is Summit Roofing Supply's.
    *twice(hold_if_overdue, ("Harbor Bakery",), ("Summit Roofing",)),
    *twice(send_if_small, ("INV-1045", 2000), ("INV-1018", 750)),
    *twice(
        reissue,
        ("INV-1029", "INV-1061", "2026-01-05", "2026-02-04"),
        ("INV-1038", "INV-1062", "2026-01-12", "2026-02-26"),
    ),
    *twice(new_contact, ("Eastgate Hotel", "Marta Ilves"), ("Willow Yoga", "Simon Achebe")),
)
