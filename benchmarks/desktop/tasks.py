"""Twelve tasks on three programs, and others for practice.

Each has three sets of values: the first for the solver, and two for its tasklet. Its function turns
what the program had saved into what it must have saved afterwards, and returns a question's answer.
Any other difference fails the task.
"""

import copy
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from programs import CALC, HOMEBANK, MOUSEPAD, WRITER, Program


@dataclass(frozen=True)
class Task:
    name: str
    program: Program
    template: str
    values: tuple[tuple[str, ...], ...]
    change: Callable

    def sentence(self, number):
        return self.template.format(*self.values[number])

    def is_achieved(self, number, before, after, answer):
        wanted = copy.deepcopy(before)
        right = self.change(wanted, *self.values[number])
        given = [re.sub(r"[$,]", "", text) for text in answer or ()]
        return after == wanted and (right is None or given == [str(right)])


SCORED, PRACTICE = [], []


def task(into, program, template, *values):
    def added(change):
        into.append(Task(change.__name__, program, template, values, change))

    return added


def stock(saved):
    return saved["sheets"][0][1]


@task(
    SCORED,
    CALC,
    "Set the quantity of {} to {}",
    ("Washer M6", "75"),
    ("Hinge pin M10", "1200"),
    ("Bolt M3", "0"),
)
def quantity(saved, item, count):
    next(row for row in stock(saved) if row[0] == item)[2] = Decimal(count)


@task(
    SCORED,
    CALC,
    'Add "{}" from "{}" to the end of the stock, with quantity {} and price {}',
    ("Cable tie", "Elm Supply", "300", "0.15"),
    ("Nut M1", "Birchwood", "12", "2.5"),
    ("Équerre 40", "Müller", "8", "11.75"),
)
def new_row(saved, item, supplier, count, price):
    stock(saved).append([item, supplier, Decimal(count), Decimal(price)])


@task(
    SCORED,
    CALC,
    'Rename the sheet "{}" to "{}"',
    ("Notes", "Reminders"),
    ("Old prices", "Prices 2019"),
    ("Stock", "Inventory"),
)
def sheet_name(saved, old, new):
    next(sheet for sheet in saved["sheets"] if sheet[0] == old)[0] = new


@task(
    SCORED,
    CALC,
    "What is the total quantity of the items from {}?",
    ("Cedar Tools",),
    ("Birchwood",),
    ("Alder & Co",),
)
def total(saved, supplier):
    return sum(row[2] for row in stock(saved) if row[1] == supplier)


@task(
    SCORED,
    CALC,
    'Set the title in the document\'s properties to "{}"',
    ("Stock count",),
    ("Lager März",),
    ("Q3: bolts & nuts",),
)
def title(saved, text):
    saved["title"] = text


@task(SCORED, HOMEBANK, 'Add the payee "{}"', ("Harbour Books",), ("City",), ("Café Noir",))
def new_payee(saved, name):
    saved["payees"] = sorted([*saved["payees"], name])


@task(
    SCORED,
    HOMEBANK,
    'Rename the payee "{}" to "{}"',
    ("Green Grocer", "Green Market"),
    ("City Water", "Town Water"),
    ("Rail Pass", "Bus Pass"),
)
def payee_name(saved, old, new):
    saved["payees"] = sorted(new if name == old else name for name in saved["payees"])
    for entry in saved["entries"]:
        entry[1] = new if entry[1] == old else entry[1]
    saved["entries"].sort()


@task(
    SCORED,
    HOMEBANK,
    'Record an expense of {} paid to "{}" from the account "{}", with the memo "{}"',
    ("12.40", "Corner Bakery", "Checking", "birthday cake"),
    ("88", "City Water", "Savings", "second quarter"),
    ("3.05", "Rail Pass", "Wallet", "day ticket"),
)
def expense(saved, amount, payee, account, memo):
    saved["entries"] = sorted([*saved["entries"], [account, payee, -Decimal(amount), memo, ""]])


@task(
    SCORED,
    HOMEBANK,
    'Set the start balance of the account "{}" to {}',
    ("Savings", "1320.50"),
    ("Wallet", "40"),
    ("Checking", "999.99"),
)
def start_balance(saved, account, amount):
    saved["balances"][account] = Decimal(amount)


@task(
    SCORED,
    MOUSEPAD,
    'Add the line "{}" at the end of the file',
    ("Dana will bring the keys.",),
    ("Budget: 40 € (approved)",),
    ("Bela will repair the gate.",),
)
def new_line(saved, line):
    saved["lines"].append(line)


@task(
    SCORED,
    MOUSEPAD,
    'Replace every "{}" with "{}"',
    ("shed", "greenhouse"),
    ("Friday", "Monday"),
    ("Bela", "Béla"),
)
def replacing(saved, old, new):
    saved["lines"] = [line.replace(old, new) for line in saved["lines"]]


@task(SCORED, MOUSEPAD, "Set the tab width to {}", ("4",), ("2",), ("12",))
def tab_width(saved, width):
    saved["settings"]["tab-width"] = width


@task(
    PRACTICE,
    CALC,
    "Delete the row of {} from the stock",
    ("Dowel M4",),
    ("Nut M8",),
    ("Bolt M12",),
)
def no_row(saved, item):
    stock(saved)[:] = [row for row in stock(saved) if row[0] != item]


@task(PRACTICE, CALC, 'Add a last sheet called "{}"', ("Orders",), ("Übersicht",), ("Q4",))
def new_sheet(saved, name):
    saved["sheets"].append([name, []])


@task(
    PRACTICE,
    WRITER,
    'Change the first line to "{}"',
    ("Minutes of 3 May",),
    ("Réunion du jardin",),
    ("draft 2 - not final",),
)
def first_line(saved, line):
    saved["lines"][0] = line


@task(PRACTICE, HOMEBANK, 'Add the category "{}"', ("Garden",), ("Food bank",), ("Été",))
def new_category(saved, name):
    saved["categories"] = sorted([*saved["categories"], name])


@task(
    PRACTICE,
    HOMEBANK,
    'In the account "{}", change the category of the entry "{}" to "{}"',
    ("Checking", "receipt 3", "Bills"),
    ("Savings", "receipt 2", "Food"),
    ("Checking", "receipt 5", "Bills"),
)
def category(saved, account, memo, name):
    next(entry for entry in saved["entries"] if entry[3] == memo)[4] = name


@task(
    PRACTICE,
    MOUSEPAD,
    "Show the long line margin at column {}",
    ("72",),
    ("100",),
    ("60",),
)
def margin(saved, column):
    saved["settings"] |= {"show-right-margin": "true", "right-margin-position": column}
