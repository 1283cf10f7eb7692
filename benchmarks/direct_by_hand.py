"""Edits as a person would script them, each read back. `http` is for `admin` alone.

python benchmarks/direct_by_hand.py APP|http URL STORAGE_STATE ROWS
"""

import json
import os
import sys
from pathlib import Path
from urllib.parse import quote, urljoin

LIST = "/admin/sales/customer/?q="


def admin(page, url, name, value):
    def box():
        page.goto(urljoin(url, LIST + quote(name)))
        page.get_by_role("link", name=name, exact=True).click()
        return page.get_by_label("Credit limit")

    box().fill(value)
    page.get_by_role("button", name="Save", exact=True).click()
    page.locator(".messagelist .success").wait_for()
    assert float(box().input_value()) == float(value)


def roundup(page, url, name, value):
    def box():
        page.goto(urljoin(url, "user"))
        page.get_by_role("link", name=name, exact=True).click()
        return page.locator("[name=phone]")

    box().fill(value)
    page.get_by_role("button", name="Submit Changes").click()
    page.locator(".ok-message").wait_for()
    assert box().input_value() == value


def wagtail(page, url, name, value):
    def box():
        page.goto(urljoin(url, "/admin/snippets/centre/contributor/?q=" + quote(name)))
        page.get_by_role("link", name=name, exact=True).click()
        return page.get_by_role("textbox", name="Telephone")

    box().fill(value)
    page.get_by_role("button", name="Save", exact=True).click()
    page.locator(".messages .success").wait_for()
    assert box().input_value() == value


def mlflow(page, url, name, value):
    def box():
        page.goto("about:blank")  # a route alone would load nothing anew
        page.goto(urljoin(url, "#/models"))
        page.get_by_role("link", name=name, exact=True).click()
        page.get_by_role("button", name="Edit", exact=True).click()
        return page.locator("textarea")

    box().fill(value)
    with page.expect_response(lambda response: response.request.method == "PATCH"):
        page.get_by_role("button", name="Save").click()
    assert box().input_value() == value


def labelstudio(page, url, name, value):
    from playwright.sync_api import expect

    def box():
        page.goto(url)
        card = page.locator("a[href$='/data']").filter(has=page.get_by_text(name, exact=True))
        page.goto(urljoin(url, card.get_attribute("href").replace("/data", "/settings")))
        expect(page.get_by_label("Project Name")).to_have_value(name)
        return page.locator("textarea[name=description]")

    box().fill(value)
    with page.expect_response(lambda response: response.request.method == "PATCH"):
        page.get_by_role("button", name="Save general settings").click()
    expect(box()).to_have_value(value)


def in_a_browser(edit, url, storage_state, rows):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=os.environ["CHROMIUM"])
        page = browser.new_context(storage_state=storage_state).new_page()
        for name, value in rows:
            edit(page, url, name, value)


def fields_of(form):
    fields = {}
    for box in form.css("input[name]"):
        kind, attributes = box.attributes.get("type"), box.attributes
        if kind != "submit" and (kind not in ("checkbox", "radio") or "checked" in attributes):
            fields[attributes["name"]] = attributes.get("value") or "on" * (kind == "checkbox")
    for area in form.css("textarea[name]"):
        fields[area.attributes["name"]] = area.text()
    for select in form.css("select[name]"):
        chosen = select.css("option[selected]")
        fields[select.attributes["name"]] = [one.attributes["value"] or "" for one in chosen]
    return fields


def over_http(url, storage_state, rows):
    import httpx2
    from selectolax.lexbor import LexborHTMLParser

    def form_at(path):
        return fields_of(LexborHTMLParser(client.get(path).text).css_first("#customer_form"))

    cookies = json.loads(Path(storage_state).read_text())["cookies"]
    jar = {cookie["name"]: cookie["value"] for cookie in cookies}
    with httpx2.Client(base_url=urljoin(url, "/"), cookies=jar, trust_env=False) as client:
        for name, value in rows:
            links = LexborHTMLParser(client.get(LIST + quote(name)).text).css("#result_list a")
            (path,) = (link.attributes["href"] for link in links if link.text() == name)
            saved = client.post(path, data=form_at(path) | {"credit_limit": value})
            assert saved.status_code == 302
            assert float(form_at(path)["credit_limit"]) == float(value)


if __name__ == "__main__":
    way, url, storage_state, rows = sys.argv[1:]
    rows = json.loads(Path(rows).read_text())
    if way == "http":
        over_http(url, storage_state, rows)
    else:
        edits = {edit.__name__: edit for edit in (admin, roundup, wagtail, mlflow, labelstudio)}
        in_a_browser(edits[way], url, storage_state, rows)
