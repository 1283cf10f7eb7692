"""A program's actions as the steps of a suite."""

import pytest

from trodden.core.page import Element, Snapshot
from trodden.runtime.act import Act
from trodden.suites.steps import action_of


@pytest.mark.parametrize(
    ("method", "arguments", "options", "value"),
    [
        ("check", (), {}, "on"),
        ("uncheck", (), {}, "off"),
        ("set_checked", (False,), {}, "off"),
        ("set_checked", (), {"checked": True}, "on"),
    ],
)
def test_a_box_is_turned_on_or_off_however_the_program_says_so(method, arguments, options, value):
    box = Element(ref="1", role="checkbox", name="Paid")
    act = Act(method, arguments, options, "", Snapshot(url="", elements=[box]), box)
    assert action_of(act, "").value == value
