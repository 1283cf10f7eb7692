"""The library through the API."""

from service.serving import service
from support import programs
from support.library import tasklet

import trodden
from trodden.store.database import Store
from trodden.store.library import Library


def test_a_tasklet_is_found_compared_renamed_pinned_exported_and_removed(
    limit, imported, office, home
):
    imported(programs.LIMIT.replace('"Save"', '"Keep"'), programs.TEMPLATE, office.url)
    Library(Store(home)).add(tasklet("other", "Öffne die Seite von {name}"))
    with service(home, office.url) as api:
        for search, ids in (("OWE%20up", [limit]), ("%C3%B6ffne", ["other"]), ("%25", [])):
            assert [found["id"] for found in api.get(f"/api/tasklets?search={search}")] == ids
        (revision,) = api.get(f"/api/tasklets/{limit}/revisions")
        changed = [(line[0], "Keep" in line) for line in revision["diff"] if line[0] in "+-"]
        assert (revision["revision"], changed) == (2, [("-", False), ("+", True)])
        for bad in ("other", "../up", "a b", ""):
            assert api.refusal(f"/api/tasklets/{limit}/rename", {"id": bad})[0] == 409
        assert api.post(f"/api/tasklets/{limit}/rename", {"id": "owe"})["id"] == "owe"
        assert api.post(f"/api/tasklets/{limit}/pin", {})["pinned"]
        assert b"PINNED = True" in api.get("/api/tasklets/owe/export")
        assert b"__main__" in api.get("/api/tasklets/owe/export?format=script")
        assert api.call("GET", "/api/tasklets/owe/export?format=pytest")[0] == 409
        assert api.refusal("/api/tasklets/owe/runs", {"values": {"limit": "5"}}) == (
            409,
            "The tasklet needs a value for customer.",
        )
        assert api.call("POST", "/api/tasklets/owe/runs", {"values": {"limit": "\ud800"}})[0] == 422
        assert api.call("DELETE", "/api/tasklets/owe")[0] == 204
        assert api.call("GET", "/api/tasklets/owe")[0] == 404
    assert [found.id for found in trodden.tasklets(home=home)] == ["other"]


def test_an_exported_test_has_the_last_runs_values_and_answer(imported, office, home):
    id = imported(programs.OPEN_CUSTOMER + programs.PHONE, "Ring {customer}", office.url)
    with service(home, office.url) as api:
        api.rested(api.post(f"/api/tasklets/{id}/runs", {"values": {"customer": "Aspen Foods"}}))
        office.received.clear()
        test = api.get(f"/api/tasklets/{id}/export?format=pytest").decode()
    assert ('"Aspen Foods"' in test, '["555-0102"]' in test, office.received) == (True, True, [])
