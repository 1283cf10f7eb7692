"""The operator's webhook."""

import json
import queue

import pytest
from batch.office_rows import NEVER
from service.serving import service

from trodden import InputError
from trodden.service.server import listen


def test_it_hears_of_each_wait_and_end_and_holds_no_run_up(limit, office, other, home):
    heard = queue.Queue()

    def never_answer(request):
        heard.put(json.loads(request.body))
        return NEVER.wait()

    other.pages["/hook"] = never_answer
    with service(home, office.url, webhook=f"{other.url}/hook") as api:
        values = {"customer": "Elm Bakery", "limit": "12"}
        run = api.rested(api.post(f"/api/tasklets/{limit}/runs", {"values": values}))
        assert api.approve(run)["status"] == "done"
        notices = [heard.get(timeout=30) for _ in range(2)]
    assert [
        (notice["run"], notice["state"], notice["status"], notice["plan"]) for notice in notices
    ] == [
        (run["id"], "waiting", "needs_approval", run["plan"]["id"]),
        (run["id"], "ended", "done", None),
    ]
    assert "Elm" not in str(notices)


def test_a_dead_receiver_is_logged_without_its_url(office, home, caplog):
    with listen("127.0.0.1", 0) as closed:
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/key-of-the-hook"
    with service(home, office.url, webhook=url) as api:
        run = api.rested(api.post("/api/runs", {"task": "\t", "url": office.url}))
    assert f"The webhook was not told of run {run['id']}" in caplog.text
    assert "key-of-the-hook" not in caplog.text


def test_it_must_be_a_web_url(home):
    with pytest.raises(InputError, match="--webhook"), service(home, webhook="file:///hook"):
        pass
