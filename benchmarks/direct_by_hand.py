"""Edits on the testbed's `admin` as a person would script them, each read back.

python benchmarks/direct_by_hand.py browser|http URL STORAGE_STATE ROWS
"""

import json
import os
import sys
from pathlib import Path
from urllib.parse import quote, urljoin

LIST = "/admin/sales/customer/?q="


def in_a_browser(url, storage_state, rows):
    from playwright.sync_api import sync_playwright

    def open_customer(name):
        page.goto(urljoin(url, LIST + quote(name)))
        page.get_by_role("link", name=name, exact=True).click()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=os.environ["CHROMIUM"])
        page = browser.new_context(storage_state=storage_state).new_page()
        for name, value in rows:
            open_customer(name)
            page.get_by_label("Credit limit").fill(value)
            page.get_by_role("button", name="Save", exact=True).click()
            page.locator(".messagelist .success").wait_for()
            open_customer(name)
            assert float(page.get_by_label("Credit limit").input_value()) == float(value)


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
    edit = {"browser": in_a_browser, "http": over_http}[way]
    edit(url, storage_state, json.loads(Path(rows).read_text()))
