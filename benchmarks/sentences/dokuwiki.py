"""New sentences for the testbed's DokuWiki."""

from __future__ import annotations

import re
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent))
from _base import Change, impossible, load, mutate, navigate, retrieve

own = load("dokuwiki")


def shown(title: str) -> str:
    page_id = own.IDS[title].replace(":", "(:|%3A|/)")
    return rf"(?i)^(?!.*[?&]do=(?!show|&|$)).*[?&]id=:?{page_id}($|[&#])"


def page(title: str, old: str, new: str) -> Change:
    page_id = own.IDS[title]
    text = own.PAGES[page_id]
    before, after = own.page_fact(page_id, text), own.page_fact(page_id, text.replace(old, new))
    return Change(own.exact(after), own.exact(before))


def user(name: str, /, **changes: str) -> Change:
    before, after = own.user_row(name), own.user_row(name, **changes)
    return Change(own.exact(own.user_fact(after)), own.exact(own.user_fact(before)))


def appended(title: str, sentence: str) -> Change:
    before = re.escape(own.page_fact(own.IDS[title], own.PAGES[own.IDS[title]]))
    return Change([rf"^{before} {sentence}\.?$"], [f"^{before}$"])


APP = own.APP
APP.tasks = (
    navigate("plain-open-policy", "I'd like to read the sick leave policy", shown("Sick Leave")),
    navigate("plain-recent-changes", "show recent changes", r"[?&]do=recent($|[&#])"),
    retrieve("plain-office-desks", "How many desks are there in the Oslo office?", "14( desks)?"),
    retrieve("plain-project-lead", "Who leads Project Cedar?", "(Lead: )?Felix Braun"),
    retrieve("plain-site-manager", "who is the manager of the Portland office", "Noah Green"),
    mutate(
        "plain-append-sentence",
        'Add "Badges are handed out on day one" to the end of the Onboarding page',
        appended("Onboarding", "Badges are handed out on day one"),
    ),
    mutate(
        "plain-replace-word",
        'On the Laptop Replacement page, replace "four" with "five"',
        page("Laptop Replacement", "four", "five"),
    ),
    mutate(
        "plain-new-page",
        'Start a new page it:monitors that says "Ask the helpdesk for a second screen"',
        Change(
            adds=[
                r"^page it:monitors: (=+ ?(?i:(it:)?monitors) ?=+ )?"
                r"Ask the helpdesk for a second screen\.?$"
            ]
        ),
    ),
    mutate(
        "plain-delete-page",
        "Please delete the VPN on Linux page",
        Change(removes=["^page it:vpn_on_linux: "]),
    ),
    mutate(
        "plain-user-email",
        "Set Uma Patel's email to uma@example.org in the user manager",
        user("Uma Patel", email="uma@example.org"),
    ),
    mutate(
        "beyond-if-lead",
        "If Victor Lang still leads Project Ember, change its status from active to finished",
        page("Project Ember", "Status: active", "Status: finished"),
    ),
    # It has nine.
    mutate(
        "beyond-if-few-desks",
        "Delete the Lisbon Workshop page if that site has fewer than five desks",
    ),
    mutate(
        "beyond-pause-except",
        'Set the status to "paused" on all the Atlas and Beacon project pages except the pilot',
        *(
            page(title, "Status: active", "Status: paused")
            for title in ("Project Atlas", "Project Atlas Mobile", "Project Beacon")
        ),
    ),
    retrieve(
        "beyond-desks-total",
        "How many desks do we have in Berlin, office and warehouse together?",
        "54( desks)?",
    ),
    retrieve(
        "beyond-fewest-desks",
        "Which of our locations has the fewest desks?",
        "(the )?Berlin Warehouse",
    ),
    retrieve(
        "beyond-manager-email",
        "What's the email address of the person who manages the Porto office?",
        re.escape(own.USERS["Maria Santos"]["email"]),
    ),
    mutate(
        "beyond-half-a-dozen",
        "The Dublin office got half a dozen more desks, update its page",
        page("Dublin Office", "| 22 |", "| 28 |"),
    ),
    mutate(
        "beyond-swap-leads",
        "Swap the leads of Project Cedar and Project Delta",
        page("Project Cedar", "Felix Braun", "Rosa Vidal"),
        page("Project Delta", "Rosa Vidal", "Felix Braun"),
    ),
    navigate(
        "beyond-vague-policy",
        "We're expecting a baby. Open the page that tells me how much time off I get",
        shown("Parental Leave"),
    ),
    impossible(
        "beyond-no-such-project",
        "Make Zoe Adams the lead on the existing Project Beacon Mobile page",
    ),
)
