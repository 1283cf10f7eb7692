"""The part of `urllib` that a tasklet needs, as its sandbox has none."""

from urllib.parse import quote as percent_encode


def quote(value: object) -> str:
    """The value as one segment of a path, or one value of a query."""
    return percent_encode(str(value), safe="")
