"""`--timeout` bounds a run, and a limit that stops one is named."""

import asyncio
import threading

import pytest

import trodden
from trodden.core.timeouts import time_limit
from trodden.solvers.search import job
from trodden.text import embeddings


def test_the_time_limit_stops_work_that_never_awaits():
    async def endless():
        async with time_limit(0.01):
            while True:
                pass

    with pytest.raises(TimeoutError):
        asyncio.run(endless())


@pytest.mark.parametrize("fault", ["refused", "silent"])
def test_search_goes_on_without_a_model_that_cannot_be_downloaded(run, monkeypatch, fault):
    ended, notes = threading.Event(), []

    def download(*_, **__):
        if fault == "silent":
            ended.wait()
        raise RuntimeError("403 Forbidden")

    monkeypatch.delenv("TRODDEN_EMBEDDINGS")
    monkeypatch.setattr(embeddings, "local_files", lambda: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    monkeypatch.setattr(job, "DOWNLOAD_S", 1)
    outcome = run("Open the invoices", notify=notes.append)
    assert (outcome.status, "matched literally" in notes[-1]) == ("done", True)
    ended.set()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "words"),
    [
        ("How many invoices are overdue?", "more than 50 pages"),
        ("What is the status of Firm Zed?", "pages of a longer list"),
    ],
)
def test_a_list_that_is_too_long_is_named_as_the_cause(other, home, task, words):
    def listing(request):
        page = int(request.query.get("page", 1))
        names = [f"Firm {chr(65 + page % 26)}{page}{n}" for n in range(3)]
        rows = "".join(f"<tr><td>{name}<td>Overdue<td>{page}.50" for name in names)
        table = f"<table><tr><th>Customer<th>Status<th>Amount{rows}</table>"
        return f"<h1>Invoices</h1>{table}<a href=?page={page + 1}>Next</a>"

    other.pages["/"] = listing
    outcome = trodden.run(task, other.url, home=home)
    assert outcome.status != "done" and words in outcome.message
