"""When a description fits a title."""

import pytest

from trodden.tasklet.names import fit_of, near_matches


@pytest.mark.parametrize(
    ("place", "fits"), [("at Eastgate", True), ("", True), ("at Westgate", False)]
)
def test_a_description_may_miss_a_word_but_not_a_name(place, fits):
    title = "Card payments declined at Eastgate"
    assert bool(fit_of(f"card payments declined {place}", title, loose=True)) == fits


def test_the_name_itself_is_no_near_match():
    assert near_matches("Roof", ["Roof", "Roofs"]).endswith(
        "another role. The nearest are 'Roofs'."
    )


def test_a_description_with_another_word_is_of_another_record():
    assert not fit_of("invoice webhook fires twice", "Payment webhook fires twice", loose=True)
