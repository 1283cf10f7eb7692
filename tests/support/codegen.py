"""Scripts in the forms that `playwright codegen` writes."""

from textwrap import dedent, indent

LIBRARY = """import re
from playwright.sync_api import Playwright, sync_playwright, expect


def run(playwright: Playwright) -> None:
    browser = playwright.chromium.launch(headless=False)
    context = browser.new_context()
    page = context.new_page()
    page.goto("{url}/")
{body}

    # ---------------------
    context.close()
    browser.close()


with sync_playwright() as playwright:
    run(playwright)
"""
PYTEST = """import re
from playwright.sync_api import Page, expect


def test_example(page: Page) -> None:
    page.goto("{url}/")
{body}
"""


def script_file(folder, url, body, form=LIBRARY):
    """In a library script, the body begins on line 10."""
    path = folder / "script.py"
    path.write_text(form.format(url=url, body=indent(dedent(body).strip(), "    ")))
    return path
