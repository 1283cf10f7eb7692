"""The web page, in a real browser."""

import pytest
from playwright.sync_api import expect, sync_playwright
from service.serving import TOKEN, service

from trodden.browser.chromium import find_chromium

MARKUP = "<img src=x onerror=alert(1)>"
expect.set_options(timeout=90_000)


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        yield browser.new_page(viewport={"width": 375, "height": 700})
        browser.close()


def press(page, name, role="button"):
    """Reaches it by Tab, and presses Enter."""
    control = page.get_by_role(role, name=name).first
    expect(control).to_be_visible()
    for _ in range(40):
        if control.evaluate("el => el === document.activeElement"):
            return page.keyboard.press("Enter")
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab does not reach {name}.")


def shows(page, text):
    expect(page.get_by_text(text).filter(visible=True).first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.slow
def test_a_task_is_typed_watched_approved_and_run_again_by_keyboard_on_a_phone(page, office, home):
    office.customer("Elm Bakery")["phone"] = MARKUP
    asked, faults = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    with service(home, office.url) as api:
        page.goto(api.url)
        for token, then in (("wrong", "That is not this service's token."), (TOKEN, "Start URL")):
            page.get_by_label("Token").fill(token)
            page.keyboard.press("Enter")
            shows(page, then)
        for section, text in {
            "Runs": "No runs yet",
            "Library": "No tasklets yet",
            "Sites": "No site has a map",
            "Writes": "Nothing has been",
        }.items():
            press(page, section, "link")
            shows(page, text)
        press(page, "New task", "link")
        expect(page.get_by_label("Task")).to_be_focused()
        page.keyboard.type('Change the phone of Elm Bakery to "555-0199"\n')
        expect(page.get_by_label("Progress")).to_contain_text("running")
        shows(page, "This change waits for you")
        assert (
            page.locator("del").inner_text(),
            page.locator("ins").inner_text(),
            office.writes,
        ) == (MARKUP, "555-0199", [])
        expect(page.get_by_role("img", name="The page after step")).to_have_js_property(
            "naturalWidth", 1366
        )
        press(page, "Approve")
        shows(page, "Done and confirmed")
        assert (office.customer("Elm Bakery")["phone"], len(office.writes)) == ("555-0199", 1)
        page.reload()
        press(page, 'click link "Customers"')
        expect(page.get_by_role("img", name="The page after step 1")).to_be_visible()
        expect(page.get_by_role("definition").first).to_contain_text("+")
        press(page, "Run it again", "link")
        page.get_by_label("name").fill("Dune Travel")
        page.get_by_label("Start URL").fill("http://127.0.0.1:1")
        page.keyboard.press("Enter")
        shows(page, "This service opens only")
        page.get_by_label("Start URL").fill(office.url)
        page.keyboard.press("Enter")
        shows(page, "This change waits for you")
        press(page, "Cancel")
        expect(page.get_by_role("status")).to_contain_text("cancelled")
        for section, text in {
            "Writes": MARKUP,
            "Sites": "of page and",
            "Library": "Change the phone of",
        }.items():
            press(page, section, "link")
            shows(page, text)
    press(page, "Runs", "link")
    shows(page, "The service does not answer")
    assert (faults, len(office.writes)) == ([], 1)
    assert [url for url in asked if not url.removeprefix("blob:").startswith(api.url)] == []
