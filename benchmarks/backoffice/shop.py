"""Back-office requests for the testbed's shop, from someone who does the office's buying."""

from __future__ import annotations

import ast
import sys
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from bed import Task

sys.path.append(str(Path(__file__).resolve().parents[1]))
from backoffice._base import any_day, any_money, rows, twice
from sentences._base import Change, load, mutate

own = load("shop")


def seeded(name: str) -> Any:
    """A constant of the shop's seed, which cannot be imported without Django."""
    seed = Path(own.__file__).with_name("_shop") / "seed.py"
    return next(
        ast.literal_eval(node.value)
        for node in ast.parse(seed.read_text()).body
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == name
    )


PRICES = {
    entry.rpartition(" ")[0]: float(entry.rpartition(" ")[2])
    for shelf in seeded("CATALOGUE").values()
    for entry in shelf.split(", ")
}
STOCKED = [title for title in PRICES if title not in ("Window Box", "Smoked Black Tea")]
ORDERS = {  # each order's titles and quantities, as the seed works them out
    100201 + n: {STOCKED[(n * 5 + k * 17) % len(STOCKED)]: k % 2 + 1 for k in range(n % 3 + 1)}
    for n in range(26)
}
PLACED = {number: date(2025, 1, 9) + timedelta(n * 13) for n, number in enumerate(ORDERS)}
TOTALS = {
    number: sum(PRICES[title] * quantity for title, quantity in lines.items())
    for number, lines in ORDERS.items()
}


def large_orders(floor: int) -> Task:
    return rows(
        "rows-large-orders",
        f"List the order number, date and total of each of my orders over £{floor}",
        (
            (f"#?{number}", any_day(str(PLACED[number])), any_money(total))
            for number, total in TOTALS.items()
            if total > floor
        ),
    )


def trim_basket(ceiling: int) -> Task:
    cheap = [title for title in seeded("BASKET") if PRICES[title] < ceiling]
    return mutate(
        "set-trim-basket",
        f"Remove everything that costs less than £{ceiling} apiece from my basket",
        Change(removes=[own.fact("basket", "Open", title) for title in cheap]),
    )


def buy_if_cheap(title: str, ceiling: int, quantity: int) -> Task:
    return mutate(
        "if-cheap-buy",
        f"If the {title} costs less than £{ceiling}, put {quantity} of them in my basket",
        *[Change(adds=[own.fact("basket", "Open", title, quantity)])] * (PRICES[title] < ceiling),
    )


def wish_from_order(number: int, wish_list: str) -> Task:
    dearest = max(ORDERS[number], key=PRICES.__getitem__)
    return mutate(
        "flow-wish-from-order",
        f"Find the most expensive product in order {number} and add it to my {wish_list} wish list",
        Change(adds=[own.fact("wish", wish_list, dearest, 1)]),
    )


def rename_list(old: str, new: str) -> Task:
    def facts(name: str) -> list[str]:
        """Each wish carries its list's name, so its fact changes too."""
        wishes = [own.fact("wish", name, title, 1) for title in seeded("WISH_LISTS")[old]]
        return [own.fact("wish-list", name, "Private"), *wishes]

    return mutate(
        "plain-rename-wish-list",
        f'Rename my {old} wish list to "{new}"',
        Change(facts(new), facts(old)),
    )


APP = own.APP
APP.tasks = (
    *twice(large_orders, (20,), (50,)),
    *twice(trim_basket, (4,), (5,)),
    *twice(buy_if_cheap, ("Recipe Journal", 15, 2), ("Speckled Mug", 12, 6)),
    *twice(wish_from_order, (100206, "Allotment"), (100224, "Birthday")),
    *twice(rename_list, ("New Flat", "Office Kitchen"), ("Allotment", "Roof Terrace")),
)
