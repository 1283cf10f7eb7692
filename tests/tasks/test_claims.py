"""Words of the sentence that one page has do not vouch for an answer on an unrelated page."""

import trodden

SEARCH = "<header><form action=/search role=search><input type=search name=q aria-label=Search></form></header>"


def test_a_site_wide_search_leaves_the_words_of_its_first_page_behind(other, home):
    other.pages["/help"] = f"{SEARCH}<h1>Parcels pay a delivery fee in Sweden</h1><p>Ask at the counter."
    other.pages["/search"] = f"{SEARCH}<h1>Results</h1><p>In Norway: our office is shut on Mondays"
    outcome = trodden.run("What is the delivery fee for parcels in Norway?", other.url + "/help", home=home)
    assert any(each.query.get("q") == "Norway" for each in other.received)
    assert (outcome.status, outcome.answer) in (("unsure", None), ("failed", None))
