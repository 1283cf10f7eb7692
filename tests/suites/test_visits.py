"""Which pages of a run the grader of state opens again."""

from trodden.core.network import Exchange
from trodden.core.tasklet import RequestKind, Tasklet
from trodden.suites.format import Suite
from trodden.suites.visits import Visits

SITE = "http://127.0.0.1:1"


def page(path):
    return Exchange(method="GET", url=SITE + path, document=True, status=200)


def test_the_pages_around_a_write_are_its_own_its_form_and_the_next():
    form = Exchange(method="GET", url=f"{SITE}/1/form", status=200)
    sent = Exchange(method="POST", url=f"{SITE}/1", status=303, location="/done")
    visits = Visits(Suite(url=SITE), [page("/"), page("/1"), form, sent, page("/done"), page("/2")])
    assert visits.around_writes() == {"/1": [sent], "/1/form": [sent], "/done": [sent]}
    assert (visits.writes, visits.saves()) == ([sent], (("/1", "/done"),))


def test_a_get_by_which_the_app_saves_is_never_made_again():
    kind = RequestKind(method="GET", path="/find", operation={"action": "search"})
    tasklet = Tasklet(id="t", sentence="Keep a search", url=SITE, code="pass", requests=[kind])
    saving, plain = page("/find?action=search&name=Mine"), page("/find?q=oak")
    visits = Visits(Suite(url=SITE, tasklets={"t": tasklet}), [page("/"), saving, plain])
    assert visits.writes == [saving]
    assert visits.pages() == [*visits.around_writes()] == ["/", "/find?q=oak"]
    assert visits.searches() == ["/find?q=oak"]


def test_a_form_that_names_an_operation_may_save_and_a_plain_search_does_not():
    form, others = page("/find?action=keep&q=&name=Mine"), ["/find?q=&kind=oak", "/1?action=edit"]
    visits = Visits(Suite(url=SITE), [form, *map(page, others)])
    assert (visits.writes, len(visits.pages())) == ([form], 2)
