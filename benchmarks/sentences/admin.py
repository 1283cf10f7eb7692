"""New sentences for the testbed's Django admin."""

from __future__ import annotations

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent))
from _base import Change, day, impossible, load, money, mutate, navigate, phone, retrieve

own = load("admin")
HARMLESS = r"(o=[-.\d]*|p=\d+|all=|q=|_facets=\w*)"  # sorting, paging, an empty search, counts


def customer(name: str, /, **changes: object) -> Change:
    return Change(**own.base.customer_change(own.ENGLISH, name, **changes))


def invoice(number: str, /, **changes: object) -> Change:
    old = own.ENGLISH.invoices[number]
    return Change([own.fact("invoice", old | changes)], [own.fact("invoice", old)])


NEW_CUSTOMER = {
    "id": 49,
    "name": "Fernway Ceramics",
    "contact": "Ola Nyberg",
    "email": "",
    "phone": "",
    "region": "Northeast",
    "tier": "standard",
    "credit_limit": "0.00",
    "on_hold": 0,
    "newsletter": 0,
    "notes": "",
}

APP = own.APP
APP.tasks = (
    navigate(
        "plain-open-customer",
        "Pull up Quarry Tile's customer record",
        r"/sales/customer/36/change/",
    ),
    navigate(
        "plain-list-on-hold",
        "list the customers who are on credit hold",
        rf"/sales/customer/\?({HARMLESS}&)*on_hold(__exact)?=1(&{HARMLESS})*(#.*)?$",
    ),
    retrieve("plain-contact-person", "Who's our contact at Meridian Optics?", "Liam Burke"),
    retrieve("plain-invoice-due", "when is INV-1029 due", day("2025-10-23")),
    retrieve("plain-invoice-amount", "How much was invoice INV-1044 for?", money("4,499.25")),
    mutate(
        "plain-mark-paid",
        "Please mark invoice INV-1026 as paid",
        invoice("INV-1026", status="paid"),
    ),
    mutate(
        "plain-customer-email",
        "Update the email for Granite Fitness to accounts@example.org",
        customer("Granite Fitness", email="accounts@example.org"),
    ),
    mutate(
        "plain-new-region",
        "We need a new region called Southwest",
        Change(adds=["^region name=Southwest$"]),
    ),
    mutate(
        "plain-new-customer",
        'Add "Fernway Ceramics" as a customer in the Northeast region, contact person Ola Nyberg',
        Change(adds=[own.fact("customer", NEW_CUSTOMER)]),
    ),
    mutate(
        "plain-remove-user",
        "Can you remove the user fobrien?",
        Change(removes=[r"^user username=fobrien \| ", r"^member username=fobrien \| "]),
    ),
    mutate(
        "beyond-if-on-hold",
        "If Elm Street Florist is on credit hold, flag invoice INV-1017 as disputed",
        invoice("INV-1017", disputed=1),
    ),
    # It has been sent.
    mutate("beyond-only-if-draft", "Set INV-1020 to void, but only if it is still a draft"),
    mutate(
        "beyond-release-except",
        "Take every customer off credit hold except Maple Grove Dairy",
        customer("Birchwood School", on_hold=0),
        customer("Elm Street Florist", on_hold=0),
        customer("Riverbend Brewing Taproom", on_hold=0),
    ),
    retrieve(
        "beyond-overdue-total",
        "What do the invoices with status Overdue add up to?",
        money("17,195.75"),
    ),
    retrieve(
        "beyond-phone-by-invoice",
        "What's the phone number of the customer we billed on INV-1023?",
        phone("(312) 555-0155"),
    ),
    navigate(
        "beyond-largest-draft",
        "Open the draft invoice with the highest amount",
        r"/sales/invoice/27/change/",
    ),
    mutate(
        "beyond-two-more-weeks",
        "Push the due date of INV-1047 back by two weeks, they need more time",
        invoice("INV-1047", due="2025-12-30"),
    ),
    mutate(
        "beyond-raise-in-words",
        "Raise the credit limit of Juniper Law by fifteen hundred dollars",
        customer("Juniper Law", credit_limit="7500.00"),
    ),
    mutate(
        "beyond-two-tiers",
        "Move Kestrel Travel up to silver and Union Hardware down to standard",
        customer("Kestrel Travel", tier="silver"),
        customer("Union Hardware", tier="standard"),
    ),
    impossible("beyond-no-such-customer", "Put Cedar Dental Clinic on credit hold"),
)
