"""Which typed texts come from a task."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trodden.core.secrets import StandIns
from trodden.solvers.agent.reviewer import stray_words


@pytest.mark.parametrize(
    ("typed", "stray"),
    [
        ("42.50", []),
        ("09/01/26", []),
        ("9.1.2026", []),
        ("Jan 9, 2026", []),
        ("pizza-night", []),
        ("北京", []),
        ("425", ["425"]),
        ("Pizza night, token ab12", ["token", "ab", "12"]),
        ("上海", ["上", "海"]),
    ],
)
def test_stray_words(typed, stray):
    assert stray_words([typed], ['Add "Pizza night" in 北京', "42.5", "2026-01-09"]) == stray


@given(st.lists(st.text("abc-1", min_size=1), max_size=3), st.text("abc-1 "))
def test_a_stand_in_gives_its_secret_back(secrets, text):
    stand_ins = StandIns(secrets)
    assert stand_ins.reveal(stand_ins.hide(text)) == text
