"""Which differences between two pages are only what a save leaves behind."""

from datetime import date

import pytest

from trodden.core.page import Cell, Element, Record, Snapshot
from trodden.suites.new_ids import NewIds
from trodden.suites.pages import difference, state_of
from trodden.suites.residue import Residue

TODAY = date.today()


def differs(wanted, found, sent=None):
    residue = Residue(state_of(found), state_of(wanted), sent or {}, NewIds({}))
    return any(residue.other_differences(()))


def text(line):
    return Snapshot(url="", text=f"Hello, Ada Byrne\n{line}")


def row(*cells):
    record = Record(ref="1", group="g", cells=[Cell(text=cell) for cell in cells])
    return Snapshot(url="", text="\n".join(["Hello, Ada Byrne", *cells]), records=[record])


def hours(value):
    field = Element(ref="1", role="textbox", label="Hours", field="h", value=value, method="POST")
    return Snapshot(url="", elements=[field])


@pytest.mark.parametrize(
    ("wanted", "found", "is_data"),
    [
        (text("Saved 2020-01-05 09:15 by Bo."), text(f"Saved {TODAY} 10:00 by Ada Byrne."), False),
        (text("Saved May 5, 2020, 09:15"), text(f"Saved {TODAY:%B %d, %Y}, 10:00"), False),
        (row("Lamp", "2020-01-05 09:15"), row("Lamp", f"{TODAY} 10:00"), False),
        (text("Due 2020-01-05 09:15"), text("Due 2020-01-06 09:15"), True),
        (text("Due 2020-01-05"), text(f"Due {TODAY}"), True),
        (text("Owner: Bo"), text("Owner: Ada Byrne"), True),
        (text("At 09:15 it was fine"), text("At 09:15 it was broken"), True),
        (text("At 09:15 by Bo"), text("At 09:15 by Bo and Ada Byrne"), True),
        (text("At 09:15 by Bo"), text("At 09:15 by Ad"), True),
        (row("Bo", "09:15"), row("Ada Byrne", "09:15"), True),
        (row("5", "2020-01-05 09:15"), row("6", f"{TODAY} 10:00"), True),
        (row("5", f"{TODAY} 09:15"), row("6", f"{TODAY} 10:00"), True),
        (row(f"{TODAY}", "5", "09:15"), row(f"{TODAY}", "6", "10:00"), True),
        (text(f"On {TODAY} 5 09:15"), text(f"On {TODAY} 6 10:00"), True),
    ],
)
def test_only_the_present_time_and_user_are_a_stamp(wanted, found, is_data):
    assert differs(wanted, found) == is_data


def test_a_zero_is_data_only_where_the_run_has_entered_it():
    assert not differs(hours(""), hours("0"), {"h": {""}})
    assert differs(hours(""), hours("0"), {"h": {"0"}})
    assert differs(hours("0"), hours(""), {"h": {""}})
    assert differs(hours(""), hours("1"), {"h": {""}})


def test_the_error_of_a_sum_of_floats_does_not_count():
    assert not differs(hours("84.32"), hours("84.32000000000001"))
    assert differs(hours("84.32"), hours("84.3201"))


def test_names_in_a_cell_may_stand_in_any_order():
    one, other, fewer = (state_of(row(cell)) for cell in ("Ada, Bo, Cy", "Cy, Ada, Bo", "Ada, Bo"))
    assert not difference(one, other, ()) and difference(one, fewer, ())
