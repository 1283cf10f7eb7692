import json

import pytest
from playwright.sync_api import sync_playwright
from service.browsing import PHONE, Operator
from support import programs

from trodden.browser.chromium import find_chromium


@pytest.fixture
def limit(imported, office):
    """The id of a stored program that sets a customer's credit limit."""
    return imported(programs.LIMIT, programs.TEMPLATE, office.url)


@pytest.fixture
def state(office, tmp_path):
    """The office then wants a sign-in, which this file holds."""
    office.needs_cookie = True
    cookie = {"name": "session", "value": "fresh", "url": office.url}
    (path := tmp_path / "auth.json").write_text(json.dumps({"cookies": [cookie], "origins": []}))
    return path


@pytest.fixture
def browser():
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=find_chromium())
        yield chromium
        chromium.close()


@pytest.fixture
def operator(browser):
    """On a phone, in the light scheme."""
    user = Operator(browser.new_context(viewport=PHONE).new_page())
    yield user
    assert user.faults == []
