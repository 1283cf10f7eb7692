"""What the tests of suites share: a reset command, and programs for the office."""

import shlex
import sys

from trodden.api import calls
from trodden.suites.app import open_app
from trodden.suites.files import Run
from trodden.suites.format import AgentResponse
from trodden.suites.state import grade_by_state

OPEN = """
def open_customer(page, customer):
    page.goto("/customers")
    find(page, customer).click()
"""
LIMIT = f"""{OPEN}
def run(page, customer: str, limit: int):
    open_customer(page, customer)
    page.get_by_label("Credit limit").fill(str(limit))
    with commit():
        page.get_by_role("button", name="Save").click()

def check(page, customer: str, limit: int):
    open_customer(page, customer)
    return holds(page.get_by_label("Credit limit"), limit)
"""
TOTAL = """
def run(page, region: str):
    page.goto("/customers")
    rows = where(table(page), "Region", "is", region)
    if not rows:
        raise NotFound(region)
    return sum([parse_number(text) for text in column(rows, "Credit limit")])
"""


def sandbox(server, reset):
    server.pages["/reset"] = lambda _: reset() or ""
    call = f"import urllib.request as web; web.urlopen('{server.url}/reset')"
    return {"sandbox": True, "reset": shlex.join([sys.executable, "-S", "-c", call])}


def graded_by_state(suite, traffic, options):
    """The verdict on a run of the suite's first task, which says that it has made the change."""

    async def grade():
        async with open_app(calls.settings_for(suite.url, options), suite.tasklets) as app:
            run = Run(AgentResponse(task_type="mutate"), tuple(traffic))
            return await grade_by_state(app, suite, suite.tasks[0], run)

    return calls.wait(grade())
