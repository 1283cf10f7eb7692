"""`check` says `broken` only of a tasklet that the site no longer fits."""

import pytest

import trodden

CLOSE = """
def run(page):
    with commit():
        page.get_by_role("button", name="Close").click(timeout=200)

def check(page) -> bool:
    return page.get_by_text("It is closed").count() == 1
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("page", "state"),
    [
        ("<p>It is closed</p><form method=post><button>Reopen</button></form>", "skipped"),
        ("<p>It is open</p><a href=/login>Log in</a>", "error"),
        ("<p>It is open</p><a href=/logout>Log out</a>", "broken"),
    ],
)
def test_why_a_step_fails(imported, other, home, page, state):
    other.pages["/"] = f"<h1>Ticket</h1>{page}"
    imported(CLOSE, "Close the ticket", other.url)
    assert ([checked.state for checked in trodden.check(home=home)], other.writes) == ([state], [])
