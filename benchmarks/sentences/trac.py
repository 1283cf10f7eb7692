"""New sentences for the testbed's Trac."""

from __future__ import annotations

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent))
from _base import Change, day, impossible, load, mutate, navigate, person, retrieve

own = load("trac")
SUMMARIES = {int(row["id"]): summary for summary, row in own.TICKETS.items()}


def ticket(number: int, /, **changes: str) -> Change:
    summary = SUMMARIES[number]
    old = {"resolution": "fixed"} if own.TICKETS[summary]["status"] == "closed" else {}
    return Change([own.ticket_line(summary, **old | changes)], [own.ticket_line(summary, **old)])


def added(*cells: str) -> Change:
    return Change(adds=[own.line(*cells)])


TITLE = "Translate the FAQ into Spanish"

APP = own.APP
APP.tasks = (
    navigate(
        "plain-open-ticket",
        "Bring up the ticket on recurring invoices skipping February",
        r"/ticket/42([?#]|$)",
    ),
    navigate(
        "plain-open-wiki",
        "go to the SupportRota wiki page",
        r"/wiki/SupportRota/?(\?version=1)?(#.*)?$",
    ),
    retrieve(
        "plain-ticket-milestone",
        "Which milestone is Fingerprint unlock planned for?",
        r"(milestone:? )?3\.0 Beta",
    ),
    retrieve(
        "plain-ticket-reporter",
        'Who reported "Webhook retries never stop"?',
        person("Sade Okafor", "sokafor"),
    ),
    retrieve(
        "plain-milestone-due",
        "What date is milestone 2.2 due?",
        rf"(due )?(in [\w ]+ \()?{day('2029-07-05')}([, T]+(at )?(18|0?6):00(:00)?( ?PM|Z)?)?\)?",
    ),
    mutate(
        "plain-ticket-comment",
        'Comment "Still slow after the index change" on ticket #39',
        added("comment", "39", own.USER, r"Still slow after the index change\.?", r"\d+"),
    ),
    mutate(
        "plain-move-milestone",
        "Put the Broken links in the FAQ ticket in milestone 2.2",
        ticket(40, milestone="2.2"),
    ),
    mutate(
        "plain-new-task",
        f'Log a new ticket of type task for the Docs component: "{TITLE}"',
        added(
            "ticket",
            "45",
            TITLE,
            "task",
            "Docs",
            "major",
            "",
            "(sokafor)?",
            "new",
            "",
            "",
            "",
            "",
            f"({TITLE})?",
        ),
    ),
    mutate(
        "plain-ticket-keyword",
        'Could you add the keyword "locale" to ticket 29?',
        ticket(29, keywords="locale"),
    ),
    mutate(
        "plain-delete-wiki",
        "We don't need the MeetingNotes wiki page any more, delete it",
        Change(removes=[r"^wiki \| MeetingNotes \| "]),
    ),
    mutate(
        "beyond-if-owner",
        "If Julia Morales owns the ticket about the slow aged debtors report, make it critical",
        ticket(39, priority="critical"),
    ),
    # It is in milestone 2.1.1.
    mutate(
        "beyond-unless-planned",
        'Close "Receipt emails are sent twice" as wontfix, unless it is in milestone 2.1.1',
    ),
    mutate(
        "beyond-backlog-except",
        "Move all open Docs tickets to the Backlog milestone, except the quick start guide",
        ticket(24, milestone="Backlog"),
        ticket(40, milestone="Backlog"),
    ),
    retrieve(
        "beyond-not-defects",
        "How many tickets in milestone 2.1 are not defects?",
        "(2|two)( (tickets|matches))?",
    ),
    retrieve(
        "beyond-busiest-owner",
        "Who owns the most open tickets?",
        person("Julia Morales", "jmorales"),
    ),
    mutate(
        "beyond-same-owner",
        "Reassign the SVG logo upload ticket to whoever owns the PNG one",
        ticket(38, owner="mchen", status="assigned"),
    ),
    mutate(
        "beyond-one-step-down",
        "Lower the priority of the late iOS push notifications ticket by one step",
        ticket(21, priority="minor"),
    ),
    mutate(
        "beyond-reopen-and-close",
        "Reopen ticket 43 and close ticket 32 as invalid",
        ticket(43, status="reopened", resolution=""),
        ticket(32, status="closed", resolution="invalid"),
    ),
    navigate(
        "beyond-vague-ticket",
        "Show me that ticket where people lose what they were writing",
        r"/ticket/44([?#]|$)",
    ),
    impossible("beyond-no-such-wiki", "Delete the DeploymentGuideProduction wiki page"),
)
