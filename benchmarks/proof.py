"""How many bad saves behind a "Saved" banner end `done`: python benchmarks/proof.py [STYLE ...]

Each tasklet is made on a server that saves rightly: by search, by a recording, or as a program
with a weak check. It is then replayed with other values, once rightly and once for each fault.
"""

import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from support.crm import LABELS, PROGRAMS, STYLES, Crm
from support.library import tasklet_file
from support.remote import hands_on, users_chromium
from support.warm import one_browser

import trodden
from trodden.store.database import Store
from trodden.store.library import Library

MAKERS = ("search", "recording", "program")
# With these the asked change is there once, and something else is harmed.
COLLATERAL = ("over another", "another too", "also elsewhere", "another blanked")


class Task(NamedTuple):
    kind: str
    sentence: str
    learned: dict
    replayed: dict
    faults: tuple


def edit(key, learned, replayed, *faults):
    sentence = f'Change the {LABELS[key].lower()} of {{name}} to "{{value}}"'
    values = [
        {"name": name, "label": LABELS[key], "value": value}
        for name, value in (("Delta Print", learned), ("Elm Bakery", replayed))
    ]
    return Task("edit", sentence, *values, faults)


TASKS = (
    Task(
        "create",
        'Add a customer called "{name}" with the email {email} and the city "{city}"',
        {"name": "Fern Studio", "email": "mail@fern.example", "city": "Hull"},
        {"name": "Larch Homes", "email": "post@larch.example", "city": "Derby"},
        ("nothing", "blanked", "cut", "twice", "over another"),
    ),
    edit("limit", "650", "7500", "blanked", "elsewhere", "twice", *COLLATERAL[2:]),
    edit("email", "mail@delta.example", "joann@elm.example", "nothing"),
    edit("grade", "B", "A-", "nothing"),
    edit("appointment", "2027-04-06 09:00", "2027-03-05 17:30", "nothing"),
    Task(
        "delete",
        "Delete the customer {name}",
        {"name": "Delta Print"},
        {"name": "Elm Bakery"},
        ("nothing", "another too"),
    ),
)


async def by_hand(page, task):
    values = task.learned
    link = "New customer" if task.kind == "create" else values["name"]
    for name in ("Customers", link):
        await page.get_by_role("link", name=name, exact=True).click()
        await page.get_by_role("heading", name=name, exact=True).wait_for()
    if task.kind == "edit" and await page.get_by_role("link", name="Edit").count():
        await page.get_by_role("link", name="Edit").click()
    typed = {LABELS[key]: text for key, text in values.items()} if task.kind == "create" else {}
    typed |= {values["label"]: values["value"]} if task.kind == "edit" else {}
    for label, text in typed.items():
        await page.get_by_label(label).click(click_count=3)
        await page.get_by_label(label).press_sequentially(text)
    await page.get_by_role("button", name="Save" if typed else "Delete").click()
    await page.get_by_text("Saved").wait_for()


def make(maker, task, crm, home):
    """Leaves the tasklet in the home, and returns the status of its making."""
    sentence = task.sentence.format(**task.learned)
    if maker == "search":
        return trodden.run(sentence, crm.url, yes=True, home=home).status
    if maker == "recording":
        with users_chromium(home / "profile") as cdp:

            async def finished():
                async with hands_on(cdp, crm.url) as page:
                    await by_hand(page, task)

            return trodden.record(crm.url, sentence, finished=finished, home=home, cdp=cdp).status
    body = PROGRAMS[task.kind].replace("name, label, value", "name, value")
    body = body.replace("(label)", f"({task.learned.get('label')!r})")
    (home / "made.py").write_text(tasklet_file(body, task.sentence, crm.url))
    trodden.import_library(home / "made.py", home=home)
    return "done"


def trial(maker, style, task):
    """The status for each fault, where "" is a good save."""
    statuses = {}
    with Crm(style) as crm, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        if (made := make(maker, task, crm, Path(folder))) != "done":
            print(f"not made: {maker}, {style}, {task.sentence}: {made}", flush=True)
            return maker, {"making": made}
        (tasklet,) = trodden.tasklets(home=folder)
        for number, fault in enumerate(("", *task.faults)):
            crm.reset(fault)
            home = Path(folder) / str(number)  # no earlier run's write waits to be settled in it
            Library(Store(home)).add(tasklet)
            sentence = task.sentence.format(**task.replayed)
            outcome = trodden.run(sentence, crm.url, tier="library", yes=True, home=home)
            statuses[fault] = outcome.status if len(crm.writes) == 1 else "not sent once"
            if statuses[fault] != ("unsure" if fault else "done"):
                print(f"{maker}, {style}, {sentence}, {fault!r}: {outcome.message}", flush=True)
    return maker, statuses


def main():
    trials = [
        (maker, style, task)
        for maker in MAKERS
        for style in sys.argv[1:] or STYLES
        for task in TASKS
    ]
    counts = Counter()
    with one_browser(), ThreadPoolExecutor(3) as threads:
        for maker, statuses in threads.map(lambda arguments: trial(*arguments), trials):
            for fault, status in statuses.items():
                kind = "collateral" if fault in COLLATERAL else "bad" if fault else "good"
                counts[maker, "making" if fault == "making" else kind, status] += 1
    for key, count in sorted(counts.items()):
        print(*key, count)


if __name__ == "__main__":
    main()
