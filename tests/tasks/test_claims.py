"""Words of the sentence that one page has do not vouch for an answer on an unrelated page."""

import pytest

import trodden

SEARCH = "<header><form action=/search role=search><input type=search name=q aria-label=Search></form></header>"


def test_a_site_wide_search_leaves_the_words_of_its_first_page_behind(other, home):
    other.pages["/help"] = (
        f"{SEARCH}<h1>Parcels pay a delivery fee in Sweden</h1><p>Ask at the counter."
    )
    other.pages["/search"] = f"{SEARCH}<h1>Results</h1><p>In Norway: our office is shut on Mondays"
    outcome = trodden.run(
        "What is the delivery fee for parcels in Norway?", other.url + "/help", home=home
    )
    assert any(each.query.get("q") == "Norway" for each in other.received)
    assert (outcome.status, outcome.answer) in (("unsure", None), ("failed", None))


TRACKER = {
    "/": "<nav><a href=/notes>Notes</a> <a href=/labels>Labels</a></nav>",
    "/notes": "<h1>Notes</h1><ul><li><a href=/notes/7>Gate code 7</a> by Ada<li><a href=/notes/8>Boiler 8</a> by Bo</ul>",
    "/notes/7": "<h1>Gate code</h1><form method=post action=/write><label>Reply <textarea name=t></textarea></label><button>Send</button></form>",
    "/labels": "<h1>Labels</h1><a href=/new>New note</a>",
    "/new": "<h1>New note</h1><form method=post action=/write><label>Title <input name=title></label><button>Create</button></form>",
}


@pytest.mark.parametrize(
    ("task", "gone"),
    [('Write a note "Call the roofer"', "/new"), ('Add a label to "Roof leak"', "/notes/7")],
    ids=["stranger", "noun"],
)
def test_a_form_that_merely_takes_the_value_is_not_the_task(other, home, task, gone):
    other.pages |= {path: page for path, page in TRACKER.items() if path != gone}
    outcome = trodden.run(task, other.url, home=home, yes=True)
    assert (outcome.status in ("unsure", "failed"), other.writes) == (True, [])
    assert task.split('"')[1] in outcome.candidates[0].reading
