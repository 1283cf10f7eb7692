"""New sentences for the testbed's Roundup."""

from __future__ import annotations

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent))
from _base import Change, impossible, load, mutate, navigate, person, phone, retrieve

own = load("roundup")


def issue(title: str, /, **changes: str) -> Change:
    after, before = own.changed(title, **changes)
    return Change([after], [before])


def user(login: str, /, **changes: str) -> Change:
    row = next(row for row in own.USERS if row[0] == login)
    new = dict(zip(("login", "name", "organisation", "phone"), row, strict=True)) | changes
    cells = (*new.values(), rf"{login}@example\.org", "", "User", "", r"\S{8}")
    return Change([r"^user \d+ \| " + r" \| ".join(cells) + "$"], [rf"^user \d+ \| {login} \| "])


def message(number: int, text: str) -> str:
    return rf"^message \d+ \| issue {number} \| {own.ME} \| {text}\.?$"


APP = own.APP
APP.tasks = (
    navigate(
        "plain-open-issue",
        "I want to look at the Room booking allows overlaps issue",
        r"/issue23([?#]|$)",
    ),
    navigate(
        "plain-user-list",
        "show the list of users",
        r"/library/user/?(\?(?!.*template=(?!index)).*)?(#.*)?$",
    ),
    retrieve("plain-issue-status", 'What status is "Guest wifi page does not load" in?', "testing"),
    retrieve("plain-issue-priority", "what's the priority of issue 14", "urgent"),
    retrieve(
        "plain-user-organisation",
        "Which organisation does Tunde Okafor belong to?",
        "Riverside( Branch)?",
    ),
    mutate(
        "plain-set-priority",
        "Set the priority on Events calendar loads slowly to urgent",
        issue("Events calendar loads slowly", priority="urgent"),
    ),
    mutate(
        "plain-issue-note",
        'Add a note to issue 26 saying "New scanners arrive on Friday"',
        Change(adds=[message(26, "New scanners arrive on Friday")]),
    ),
    mutate(
        "plain-new-keyword",
        'I need a keyword named "accessibility"',
        Change(adds=[r"^keyword \d+ \| accessibility$"]),
    ),
    mutate(
        "plain-user-phone",
        "Hale Yilmaz has a new phone number, 555-0199. Please update it.",
        user("hyilmaz", phone="555-0199"),
    ),
    mutate(
        "plain-new-issue",
        'Raise an issue titled "Scanner glass is cracked", priority bug',
        Change(adds=[own.fact(61, own.Issue("Scanner glass is cracked", "bug"), f"({own.ME})?")]),
    ),
    mutate(
        "beyond-if-unassigned",
        "If nobody is assigned to Wifi drops in meeting room yet, give it to lcheng",
        issue("Wifi drops in meeting room", assignee="lcheng"),
    ),
    # It is in progress.
    mutate(
        "beyond-if-testing",
        "Resolve the Newsletter signup broken issue, provided its status is testing",
    ),
    mutate(
        "beyond-defer-except",
        "Set all the critical issues to deferred, apart from the two that are in progress",
        issue("Self-checkout kiosk freezes", status="deferred"),
        issue("E-book downloads fail", status="deferred"),
    ),
    retrieve(
        "beyond-not-resolved",
        "How many of the issues assigned to Marco Rossi are not resolved?",
        "(4|four)( issues)?",
    ),
    retrieve(
        "beyond-assignee-phone",
        "What number do I call to reach the person working on the empty monthly loans report?",
        phone("555-0187"),
    ),
    retrieve(
        "beyond-newest-critical",
        "Who is assigned to the most recently created critical issue?",
        person("Preeti Naidoo", "pnaidoo"),
    ),
    mutate(
        "beyond-swap-assignees",
        "Swap the assignees of issues 7 and 8",
        issue("Receipt printer jams", assignee="lchen"),
        issue("Receipt printer prints blank lines", assignee="mrossi"),
    ),
    mutate(
        "beyond-vague-issue",
        "Give the complaint about the noisy scanner to Simon Bergman",
        issue("Barcode scanner beeps too loudly", assignee="sbergman"),
    ),
    mutate(
        "beyond-drop-one-keyword",
        "Room booking confirmation missing should no longer be tagged email; keep its other tag",
        issue("Room booking confirmation missing", keywords="bookings"),
    ),
    impossible("beyond-no-such-issue", "Make the Weekly visitors report issue urgent"),
)
