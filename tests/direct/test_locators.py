"""A page with no scripts answers as Playwright does."""

import asyncio
import re

import greenback
import httpx2
import pytest
from playwright.sync_api import sync_playwright
from selectolax.lexbor import LexborHTMLParser

from trodden.browser.chromium import find_chromium
from trodden.direct.scriptless.acting import Hands
from trodden.direct.scriptless.describing import Watch
from trodden.direct.scriptless.familiar import Familiar, Recorder
from trodden.direct.scriptless.page import Page
from trodden.direct.scriptless.tab import Tab
from trodden.direct.scriptless.visits import Visit, kind_of_page
from trodden.tasklet import element, field, field_value, mentions, row, table, value_of
from trodden.tasklet.tree import tree_of

URL = "http://127.0.0.1:9/shop/"
HTML = """<!doctype html><meta charset=utf-8><title> The  shop </title>
<header><nav><ul><li><a href=/>Home</a><li><a href="?page=2" title=More>Next <span>page</span></a></ul></nav></header>
<main><h1>Orders <small>2 open</small></h1><p>First<br>second  line</p><pre>a  b
 c</pre><dl><dt>Owner<dd><div>Ann Lee</div></dl><div hidden><a href=/old>Old</a></div>
<table><caption>Open</caption><thead><tr><th>Name<th>Sum<th><tbody>
<tr><th><a href=1>Oak <b>desk</b></a><td>12.50<td><button aria-label="Drop it">x</button>
<tr><th><a href=2><img alt=Elm src="data:,"> chair</a><td><span class=sum>7</span><td><input type=submit value=Go>
</table><form method=post><fieldset><legend>Size</legend>
<label><input type=radio name=size value=s> Small</label><label><input type=radio name=size checked value=l> Large</label>
</fieldset><label for=note>Note:</label><textarea id=note name=note>
Hello</textarea><input name=city placeholder=City value=Oslo><input type=hidden name=key value=1>
<span id=said>Colour</span><select aria-labelledby=said name=colour><option>Red<option value=g>Dark  green</select>
<button disabled>Save</button></form><details><summary>More</summary><p>Folded</p></details>
<noscript><a href=/plain>Plain</a></noscript></main>"""
QUESTIONS = """
page.title()
page.get_by_role("link").all_inner_texts()
page.get_by_role("link", include_hidden=True).count()
page.get_by_role("link", name="elm CHAIR").get_attribute("href")
page.get_by_role("link", name="Next", exact=True).count()
page.get_by_role("button", name=re.compile("^(Go|Drop)")).count()
page.get_by_role("rowheader").all_text_contents()
page.get_by_role("row", name="Oak desk 12.50").inner_text()
page.get_by_role("combobox", name="Colour").input_value()
page.get_by_role("group", name="Size").get_by_role("radio", name="Large").is_checked()
page.get_by_role("button", name="Save").is_disabled()
page.get_by_label("Note").input_value()
page.get_by_placeholder("cit").input_value()
page.get_by_title("More").inner_text()
page.get_by_text("desk").all_inner_texts()
page.get_by_text("Folded").is_visible()
page.locator("p").first.inner_text()
page.locator("pre").inner_text()
page.locator("dl").inner_text()
page.locator("option:checked").inner_text()
page.locator("a:visible, [name=key]:visible").count()
page.locator("tr:has-text('oak') td").count()
page.locator("tbody").locator("table td").count()
page.locator("tbody").locator(":scope > tr").count()
page.locator("tr").filter(has=page.locator(".sum"), has_not_text="Oak").nth(-1).inner_text()
page.locator(".sum").locator("xpath=ancestor::tr[1]//input").get_attribute("value")
page.locator("main a").and_(page.locator("[href='1']")).or_(page.locator("h1")).all_inner_texts()
table(page)
value_of(page, "Owner")
value_of(row(page, "Oak desk"), "Sum")
field_value(field(page, "Size", name="size"))
element(page, "link", "Old").get_attribute("href")
mentions(page, "Oslo", "Red", "Dark green", "Large", "Folded")
[(node.role, node.name) for node in tree_of(page).walk()]
""".strip().splitlines()
NAMES = {one.__name__: one for one in (element, field, field_value, mentions, row, table, value_of)}


def answers_of(page):
    names = NAMES | {"page": page, "re": re, "tree_of": tree_of}
    return {question: eval(question, names) for question in QUESTIONS}


@pytest.fixture(scope="module")
def browsers():
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium()).new_page()
        page.route("**", lambda route: route.fulfill(body=HTML, content_type="text/html"))
        page.goto(URL)
        return answers_of(page)


def test_locators_and_helpers_give_the_browsers_answers(browsers):
    async def load(sending):
        return Visit(httpx2.Request("GET", URL), URL, 200, "text/html", HTML.encode())

    recorder = Recorder(Familiar(pages={kind_of_page(LexborHTMLParser(HTML), 200): {}}))
    page = Page(Hands(Tab(URL, {}, recorder, load, has_arrived=False), Watch(())))
    for question, answer in asyncio.run(greenback.with_portal_run_sync(answers_of, page)).items():
        assert answer == browsers[question], question
