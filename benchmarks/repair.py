"""How many tasklets the agent repairs, after redesigns of the tests' back office that are too deep
for healing. The relay must be serving.

python benchmarks/repair.py [REDESIGN ...]

A tasklet counts as broken if its replay with no model fails. It counts as repaired if a replay with
the model leaves the right data, and so does a later one, with other values and no model.
"""

import os
import re
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

import relay
from agent import TIMEOUT_S, relayed
from support import tasks
from support.library import released
from support.office import Office
from support.server import html

import trodden
from trodden.store.database import Store
from trodden.store.library import Library

TASKS = (tasks.CHANGE, tasks.CREATE, tasks.DELETE, tasks.TOGGLE, tasks.ASK)
OTHER_NAMES = {"Larch Homes", "Elm Bakery", "Birch Legal", "Dune Travel", "Maple Dairy"}


class Hubs(Office):
    """The sections have other names and URLs, behind pages for each department."""

    def answer(self, request):
        if request.path == "/sales":
            links = self._link("Accounts", "/sales/accounts") + self._link(
                "Billing", "/sales/bills"
            )
            return self._page("Sales", links)
        if re.match("/(customers|invoices)", request.path):
            return html("<h1>Not found</h1>", 404)
        path = request.path.replace("/sales/accounts", "/customers")
        return super().answer(replace(request, path=path.replace("/sales/bills", "/invoices")))

    def _at(self, path, **query):
        moved = path.replace("/customers", "/sales/accounts").replace("/invoices", "/sales/bills")
        return super()._at(moved, **query)

    def _page(self, title, body, request=None):
        menu = '<nav><a href="/sales">Sales</a> <a href="/users">Staff</a></nav>'
        return re.sub("<nav>.*?</nav>", menu, super()._page(title, body, request))


class Steps(Office):
    """A record opens as text, and its form and its removal are a page further on."""

    def _edit(self, request, number):
        page, customer = super()._edit(request, number), self.customers[number]
        if request.method == "POST":
            return page
        forms = re.findall("<form.*?</form>", page)
        if "tab" in request.query:
            shown = forms[:1] if request.query["tab"] == "details" else forms[1:]
            return self._page(customer["name"], "".join(shown))
        links = self._link("Details", "?tab=details") + self._link("Advanced", "?tab=advanced")
        return self._page(
            customer["name"], f"<p>A customer in the {customer['region']}.</p>{links}"
        )

    def _invoices(self, request, verb):
        if verb and request.method == "GET" and "kind" not in request.query:
            kinds = self._link("Standard", "?kind=standard") + self._link("Cancel", "/invoices")
            return self._page("Which kind of invoice?", kinds)
        return super()._invoices(request, verb)


class Forms(Office):
    """Each field has another label and name, and each button is in a dialog."""

    NAMES = ("name", "phone", "credit_limit", "deposit", "region", "newsletter")
    NAMES += ("number", "customer", "amount", "due")
    LABELS = (
        "Company",
        "Telephone no.",
        "Maximum debt",
        "Paid up front",
        "Area",
        "Monthly mailing",
    )
    LABELS += ("Reference", "Bill to", "Sum", "Pay by")

    def answer(self, request):
        names = {f"f{place}": name for place, name in enumerate(self.NAMES)}
        form = {names.get(key, key): value for key, value in request.form.items()}
        return super().answer(replace(request, body=urlencode(form)))

    def _field(self, label, name, *more, **options):
        if name not in self.NAMES:
            return super()._field(label, name, *more, **options)
        place = self.NAMES.index(name)
        return super()._field(self.LABELS[place], f"f{place}", *more, **options)

    def _form(self, fields, button, action=""):
        word = {"Save": "Apply", "Create": "Issue", "Delete": "Erase"}.get(button, button)
        opener = f'<button type=button onclick="nextSibling.showModal()">{word}…</button>'
        dialog = f"<dialog><p>{word} it?</p><button>Yes</button></dialog>"
        return f'<form method=post action="{action}">{"".join(fields)}{opener}{dialog}</form>'


class Cards(Office):
    """Lists are cards with a link that says "Open", and have no search box."""

    def _table(self, headers, rows):
        cards = []
        for first, *cells in rows:
            link = re.sub(">.*</a>", ">Open</a>", first) if "<a" in first else ""
            title = re.sub("<.*?>", "", first)
            cards.append(f"<article><h2>{title}</h2><p>{' · '.join(cells)}</p>{link}</article>")
        return "".join(cards)

    def _customers(self, request, verb):
        return re.sub("<form.*?</form>", "", super()._customers(request, verb))


REDESIGNS = {design.__name__.lower(): design for design in (Hubs, Steps, Forms, Cards)}


def replayed(office, id, values, home, **options):
    office.reset()
    outcome = trodden.replay(id, values, url=office.url, yes=True, home=home, **options)
    return outcome, (outcome.status, outcome.answer, office.facts())


def verdict_on(name, task, old, new, home):
    tasklet = released(task, new.url).but(stages=())  # without its trace, no search repairs it
    Library(Store(home)).add(tasklet)
    first = {parameter.name: parameter.default for parameter in tasklet.parameters}
    second = {key: "Ivy Clinic" if text in OTHER_NAMES else text for key, text in first.items()}
    wanted = [replayed(old, tasklet.id, values, home)[1] for values in (first, second)]
    if replayed(new, tasklet.id, first, home)[1] == wanted[0]:
        return "not broken"
    with relayed(name):
        outcome, got = replayed(
            new, tasklet.id, first, home, model="openai:relay", timeout=TIMEOUT_S
        )
    if got != wanted[0]:
        return f"NOT REPAIRED: {outcome.status}: {outcome.message}"
    again, got = replayed(new, tasklet.id, second, home)
    if got != wanted[1]:
        return f"NOT FOR OTHER VALUES: {again.status}: {again.message}"
    return f"repaired in {outcome.model_calls} calls"


def main(names):
    os.environ.pop("TRODDEN_MODEL", None)
    for name in names:
        relay.post(f"{name}/-/opened")
        for task in TASKS:
            with Office() as old, REDESIGNS[name]() as new, TemporaryDirectory() as home:
                print(f"{name}: {task}: {verdict_on(name, task, old, new, home)}", flush=True)
        relay.post(f"{name}/-/closed")


if __name__ == "__main__":
    main(sys.argv[1:] or REDESIGNS)
