"""Other values for a tasklet, from the pages that one run has seen."""

from random import Random

from trodden.core.page import Cell, Element, Option, Record, Snapshot
from trodden.core.tasklet import Parameter, Tasklet
from trodden.suites.app import Recording
from trodden.synthesis.sources import Drawer

HEADERS = ("Job", "Day", "Tags")
ROWS = [
    ("Paint the fence", "2030-01-05", "garden"),
    ("Mend the roof", "2030-02-11", "garden, urgent"),
    ("Clear old gutters", "2030-03-20", "house"),
    ("Oil every hinge", "2030-04-02", "house, small"),
]


def drawer_for(types, **values):
    records = [
        Record(ref=row[0], group="jobs", cells=[Cell(text=text, header=header) for header, text in zip(HEADERS, row, strict=True)])
        for row in ROWS
    ]  # fmt: skip
    parameters = [Parameter(name=name, type=types.get(name, "text")) for name in values]
    tasklet = Tasklet(id="t", sentence="Do", url="", parameters=parameters, code="pass")
    drawer = Drawer(parameters, (), Random(0))
    page = Snapshot(url="", text="\n".join(map(" ".join, ROWS)), records=records)
    drawer.learn(Recording(tasklet, values, last=page))
    return drawer


def drawn_on(page, name, *lists):
    parameters = [Parameter(name="name", type="text")]
    tasklet = Tasklet(id="t", sentence="Do", url="", parameters=parameters, code="pass")
    drawer = Drawer(parameters, (), Random(0), *lists)
    drawer.learn(Recording(tasklet, {"name": name}, last=page))
    return {drawer.draw()["name"] for _ in range(30)}


def test_the_values_of_one_row_are_drawn_together():
    drawer = drawer_for({"day": "date"}, day="2030-01-05", job="Paint the fence")
    drawn = {(values["job"], values["day"]) for values in (drawer.draw() for _ in range(30))}
    assert drawn == {row[:2] for row in ROWS[1:]}


def test_a_cell_that_lists_values_gives_each():
    drawer = drawer_for({}, tag="garden")
    assert {drawer.draw()["tag"] for _ in range(30)} == {"urgent", "house", "small"}


def test_a_value_is_also_replaced_from_the_lists_that_other_tasklets_have_seen():
    seen = drawer_for({}, tag="garden").lists
    assert drawn_on(Snapshot(url=""), ROWS[0][0], seen) == {row[0] for row in ROWS[1:]}


def test_an_icon_in_some_cards_shifts_no_value():
    cards = [("", "Oak", "open"), ("", "Elm", "shut"), ("Ash", "open"), ("", "Fir", "open")]
    records = [
        Record(ref=str(n), group="trees", cells=[Cell(text=text) for text in card])
        for n, card in enumerate(cards)
    ]
    assert drawn_on(Snapshot(url="", records=records), "Oak") == {"Elm", "Fir"}


def test_a_filters_option_for_all_is_not_drawn():
    names = {"Wer auch immer": "", "Ada": "1", "Bo": "2"}
    options = [Option(label=label, value=value) for label, value in names.items()]
    page = Snapshot(url="", elements=[Element(ref="1", role="combobox", options=options)])
    assert drawn_on(page, "Ada") == {"Bo"}


def test_a_missing_name_is_like_the_others_and_is_none_of_them():
    name = drawer_for({}, job="Paint the fence").missing()["job"]
    words = {word for row in ROWS for word in row[0].split()}
    assert name not in [row[0] for row in ROWS] and set(name.split()) <= words
