"""New sentences for the testbed's I Hate Money."""

from __future__ import annotations

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent))
from _base import Change, day, impossible, load, money, mutate, navigate, retrieve

own = load("ihatemoney")


def bill(what: str, /, **changes: object) -> Change:
    old = own.BILLS[what]
    return Change([old._replace(**changes).fact()], [old.fact()])


def deleted(what: str) -> Change:
    return Change(removes=[own.BILLS[what].fact()])


APP = own.APP
APP.tasks = (
    navigate(
        "plain-open-statistics", "Let me see the statistics", r"/maple-street/statistics([?#]|$)"
    ),
    navigate("plain-open-history", "open the project's history", r"/maple-street/history([?#]|$)"),
    retrieve("plain-who-paid", "Who paid for the barbecue grill?", "Jonas"),
    retrieve("plain-bill-date", "On what date did we buy the kettle?", day("2025-01-18")),
    retrieve(
        "plain-bill-amount", "What did sushi night come to?", money("94.50") + r"( \(\S+ each\))?"
    ),
    mutate(
        "plain-new-member",
        "Oskar has moved in, add him as a participant",
        Change(adds=[r"^person \d+ \| Oskar \| weight 1\.0 \| active \| maple-street$"]),
    ),
    mutate(
        "plain-new-bill",
        'New bill for everyone: "Light bulbs", 13.40, paid by Marta on 2026-01-12',
        Change(adds=[own.Bill("2026-01-12", "Light bulbs", "Marta", "13.40", own.MEMBERS).fact()]),
    ),
    mutate(
        "plain-rename-bill",
        'Rename the Doormat bill to "Front door mat"',
        bill("Doormat", what="Front door mat"),
    ),
    mutate(
        "plain-change-payer",
        "Set the payer of the Standing fan bill to Priya",
        bill("Standing fan", payer="Priya"),
    ),
    mutate("plain-remove-bill", "pls remove the bike pump expense", deleted("Bike pump")),
    mutate(
        "beyond-if-dearer",
        "If the coffee machine cost more than 200 euros, delete the bill for its descaler",
        deleted("Coffee machine descaler"),
    ),
    # Priya paid it.
    mutate("beyond-if-payer", "Delete the Router cable bill if Jonas was the one who paid it"),
    mutate(
        "beyond-split-except",
        "The Board games bill should be shared by everyone except Sam",
        bill("Board games", owers=[name for name in own.MEMBERS if name != "Sam"]),
    ),
    retrieve(
        "beyond-round-trip",
        "How much were the train tickets to the lake and back, both bills together?",
        money("223.20"),
    ),
    retrieve(
        "beyond-second-dearest",
        "What was our second most expensive bill for?",
        "(the |a )?Coffee machine",
    ),
    mutate(
        "beyond-percent-off",
        "We got ten percent refunded on the garden chairs, so lower that bill's amount accordingly",
        bill("Garden chairs", amount="86.40"),
    ),
    mutate(
        "beyond-both-bills",
        "Delete both Halloween bills",
        deleted("Halloween party snacks"),
        deleted("Halloween party drinks"),
    ),
    mutate(
        "beyond-same-payer",
        "Whoever paid for the boiler repair also paid for the boiler service, so fix that bill",
        bill("Boiler service", payer="Marta"),
    ),
    mutate(
        "beyond-amount-in-words",
        "Change the Spare keys bill to thirty-one euros fifty",
        bill("Spare keys", amount="31.50"),
    ),
    impossible("beyond-no-such-year", "Delete the water bill from March 2024"),
)
