"""A list before and after a direct write."""

import pytest

from trodden.direct.comparison import ListComparison
from trodden.direct.documents import Document

BEFORE = [("Ash", "low", 1), ("Elm", "high", 2), ("Fig", "low", 3), ("Ivy", "low", 4)]


def listing(rows):
    lines = "".join(
        f"<tr><td><a href=/{name}>{name}</a><td>{level}<td>{count}" for name, level, count in rows
    )
    body = f"<table><tr><th>Name<th>Level<th>Count{lines}</table>"
    return Document("/", {"content-type": "text/html"}, body.encode())


@pytest.mark.parametrize(
    ("others", "flaw"),
    [
        (BEFORE[1:], ""),  # one has had the value all along
        ([("Elm", "high", 9), *BEFORE[2:]], ""),
        ([BEFORE[1], ("Fig", "high", 3), BEFORE[3]], 'another record now has "high"'),
        ([BEFORE[1], BEFORE[3]], "the list has also lost another record"),
        ([("Ash", "high", 1), *BEFORE[1:]], 'the site now lists "ash" 2 times, and had it 1'),
    ],
)
def test_only_what_has_happened_to_another_record_is_a_flaw(others, flaw):
    comparison = ListComparison(["Ash", "High"], ["high"], False, may_repeat=False, is_alone=True)
    assert comparison.flaw(listing(BEFORE), listing([("Ash", "high", 1), *others])) == flaw
