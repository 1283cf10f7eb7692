"""Tasklets for the back office that no search has to find, and rows for them."""

import asyncio
from collections import Counter
from pathlib import Path

from trodden.core.actions import Action, Target
from trodden.core.stages import Check, RequestPattern, Stage
from trodden.core.tasklet import Parameter, Tasklet
from trodden.store.database import Store
from trodden.store.library import Library

NEVER = asyncio.Event()  # what a request that gets no reply waits for
LIMIT = Tasklet.loads(
    (Path(__file__).parent.parent / "stored" / "tasklet-1.json").read_bytes(), "the sample"
)


def _fill(kind, role, label, value):
    return Action(
        kind=kind, target=Target(role=role, name=label, label=label), value=value, sets=True
    )


def _adding(id, sentence, parameters, section, fills):
    links = [(section.title(), f"/{section}"), (f"New {section[:-1]}", f"/{section}/new")]
    steps = [
        Action(kind="click", target=Target(role="link", name=name, href=href))
        for name, href in links
    ]
    steps += [*fills, Action(kind="click", target=Target(role="button", name="Create"))]
    check = Check(request=RequestPattern(method="POST", path=f"/{section}/new", navigates=True))
    return Tasklet(
        id=id,
        sentence=sentence,
        url=LIMIT.url,
        parameters=parameters,
        stages=(Stage(steps=steps, check=check),),
    )


INVOICE = _adding(
    "invoice",
    'Create an invoice "{number}" for {amount}, due {day}',
    (
        Parameter(name="number"),
        Parameter(name="amount", type="number"),
        Parameter(name="day", type="date"),
    ),
    "invoices",
    [
        _fill("type", "textbox", label, f"{{{name}}}")
        for label, name in [("Number", "number"), ("Amount", "amount"), ("Due", "day")]
    ],
)
USER = _adding(
    "user",
    'Add a user "{username}" with the password "{password}"',
    (Parameter(name="username"), Parameter(name="password", type="secret")),
    "users",
    [_fill("type", "textbox", name.title(), f"{{{name}}}") for name in ("username", "password")],
)


def stored(tasklet, office, home):
    Library(Store(home)).add(tasklet.but(url=office.url))
    return tasklet.id


def invoices(path, count):
    path.write_text(
        "number,amount,day\n" + "".join(f"N-{n},{100 + n},2031-03-04\n" for n in range(count))
    )
    return path


def posted(office, field="number"):
    return Counter(each.form[field] for each in office.writes)
