"""Exploring a site, its map, and the tier that uses it."""

import json
import time

import pytest
from support.command import as_json
from support.command import trodden as command
from support.office import Office
from support.server import html

import trodden
from trodden.store.database import Store
from trodden.store.graph import Graph


def test_many_records_are_one_state_and_nothing_is_changed(home):
    with Office(200) as office:
        status, found = as_json("explore", "--url", office.url, "--home", home, "--rate", 50)
        assert (status, found["complete"], office.writes) == (0, True, [])
    (site,) = trodden.site_maps(home=home)
    (record,) = (state for state in site.states if state.pattern == "/customers/{id}")
    assert (found["states"], found["actions"]) == (len(site.states), len(site.actions))
    assert len(record.pages) > 1 and found["pages_loaded"] < 40 and 5 <= found["states"] <= 9
    assert any("Credit limit" in each for each in record.can) and 'press "Save"' in record.can


def test_it_keeps_to_its_budget_and_rate_and_resumes(office, home):
    first = trodden.explore(office.url, pages=4, home=home, rate=50)
    seen = {(each.path, str(each.query)) for each in office.received if each.path != "/"}
    assert (first.pages_loaded, first.complete) == (4, False)
    office.received.clear()
    times, answer = [], office.answer
    office.answer = lambda request: (
        request.path != "/favicon.ico" and times.append(time.monotonic()),
        answer(request),
    )[1]
    second = trodden.explore(office.url, pages=4, home=home, rate=2)
    assert not seen & {
        (each.path, str(each.query)) for each in office.received if each.path != "/favicon.ico"
    }
    assert second.states > first.states and times[-1] - times[0] >= 1


@pytest.mark.slow
def test_the_graph_tier_loads_fewer_pages_than_search(run, office, home, tmp_path):
    names = [
        f"{side}{part}" for side in ("North", "South", "East") for part in ("wing", "hall", "yard")
    ]
    office.pages |= {f"/{name}": f"<h1>{name}</h1>" for name in names}
    office.pages["/"] = "".join(f"<a href=/{name}>{name}</a> " for name in names)
    office.pages["/Eastyard"] = "<h1>Canteen</h1>"
    searched = run("Open the canteen", home=tmp_path / "other")
    trodden.explore(office.url, home=home, rate=50)
    mapped = run("Open the canteen")
    assert (mapped.status, mapped.tier, mapped.final_url) == ("done", "graph", searched.final_url)
    assert mapped.pages_loaded < searched.pages_loaded / 2


def test_an_answer_comes_from_the_site_and_not_from_its_map(run, office, home):
    trodden.explore(office.url, home=home, rate=50)
    office.customer("Aspen Foods")["phone"] = "555-7777"
    assert run("What is the phone number of Aspen Foods?").answer == ("555-7777",)


@pytest.mark.slow
def test_a_record_that_the_map_lacks_is_still_found(run, office, home):
    trodden.explore(office.url, home=home, rate=50)
    office.customers[1]["name"] = "Zinnia Tiles"
    assert run("Delete the customer Alder Cycles").status in ("failed", "unsure")
    assert run("Delete the customer Zinnia Tiles").status == "done"
    assert [each.path for each in office.writes] == ["/customers/1/delete"]


def test_every_run_adds_to_the_map_and_an_edge_that_fails_is_dropped(run, office, home):
    def links():
        return {edge.link for edge in Graph(Store(home), office.url).edges()}

    assert run("Open the invoices").status == "done"
    assert f"{office.url}/invoices" in links()
    office.pages["/invoices"] = lambda _: html("<h1>Gone</h1>", 404)
    assert run("Open the invoices").status != "done"
    assert f"{office.url}/invoices" not in links()


def test_the_picture_is_searchable_and_shows_page_text_as_text(
    other, home, tmp_path, browse, server
):
    other.pages["/"] = "<h1>Start</h1><a href=/a>Ledger</a><a href=/b/c>Odd</a>"
    other.pages["/a"] = (
        "<h1>Ledger</h1><form method=post><label>Amount <input name=a></label><button>Save</button></form>"
    )
    other.pages["/b/c"] = "<h1>&lt;img src=/write&gt; $title</h1>"
    trodden.explore(other.url, home=home, rate=50)
    command("map", "--home", home, "-o", picture := tmp_path / "map.html", check=True)
    driver = browse(picture.read_text())
    assert "<img src=/write> $title" in driver.page.text
    driver.do("type", "Search states, fields and operations", "amount")
    assert [each.text for each in driver.page.headings if each.level == 3] == ["Ledger"]
    assert {each.path for each in server.received} <= {"/", "/favicon.ico"}
    assert len(json.loads(command("map", "--home", home, "--json").stdout)["states"]) == 3
