"""Each gate has a bad grader that it alone catches."""

import pytest

from trodden.core.network import Exchange
from trodden.core.stages import RequestPattern
from trodden.suites.files import Run
from trodden.suites.format import (
    HOST,
    AgentResponse,
    ExpectedRequest,
    Form,
    Note,
    RequestCheck,
    Suite,
    Task,
)
from trodden.synthesis.gates import failed_gates
from trodden.synthesis.graders import answer_check
from trodden.synthesis.misses import Reference

SITE = "http://127.0.0.1:1"
PAGES = tuple(
    Exchange(method="GET", url=SITE + path, document=True, status=200)
    for path in ("/", "/firms", "/firms/7")
)


def post(path, body):
    return Exchange(
        method="POST",
        url=SITE + path,
        content_type="application/x-www-form-urlencoded",
        body=body,
        status=303,
    )


def task_of(kind, *expected, number=1, answer=None):
    checks = [RequestCheck(expected=ExpectedRequest(**each)) for each in expected]
    words = {
        "intent": "Do it",
        "intent_template": "Do it",
        "instantiation_dict": {},
        "start_urls": (HOST,),
    }
    return Task(
        task_id=number, intent_template_id=1, eval=(answer_check(kind, answer), *checks), **words
    )


def edit(url=f"{HOST}/firms/7", **fields):
    return {"url": url, "http_method": "POST", "response_status": 303, "post_data": fields}


def editing(limit="900", token="a1b2c3d4e5f6", stamp="1"):
    return Run(
        AgentResponse(task_type="mutate"),
        (*PAGES, post("/firms/7", f"limit={limit}&token={token}&stamp={stamp}")),
    )


def gates(task, note=Note(), volatile=("a1b2c3d4e5f6",), own=None, replay=None, record=("Elm",)):  # noqa: B008
    own, replay = own or editing(), replay or own or editing(token="a1b2c3d4e5f7", stamp="2")
    writes = [each for each in own.traffic if each.method == "POST"]
    reference = Reference(
        own, writes, [("limit", ["900"])] * bool(writes), record, frozenset(volatile)
    )
    suite = Suite(url=SITE, tasks=(task_of("mutate", edit(limit="750"), number=0),))
    return [*failed_gates(suite, {0: editing("750")}, task, note, reference, replay)]


@pytest.mark.parametrize(
    ("expected", "caught"),
    [
        (edit(limit="900"), []),
        (edit(limit="900", token="a1b2c3d4e5f7"), ["own trace"]),
        (edit(limit="900", stamp="1"), ["replay"]),
        (edit(limit="^(900|750)$"), ["other tasks"]),
        (edit(limit="900", token="^a1b2c3d4e5f6$"), ["replay", "twin"]),
        (edit(limit=r"^9\d\d$"), ["wrong value"]),
        (edit(rf"^{HOST}/firms/\d+$", limit="900"), ["wrong record"]),
    ],
)
def test_a_grader_of_an_edit(expected, caught):
    assert gates(task_of("mutate", expected)) == caught


def test_a_grader_that_names_an_id_which_the_run_made_fails_the_twin():
    assert gates(task_of("mutate", edit(limit="900")), volatile=["7"]) == ["twin"]


def test_a_grader_that_excuses_too_much_passes_an_extra_write():
    note = Note(companions=(RequestPattern(method="POST", path="/records/*/delete"),))
    assert gates(task_of("mutate", edit(limit="900")), note) == ["extra write"]


def test_a_grader_that_leaves_out_the_last_submit_passes_its_rejection():
    own = editing()._replace(traffic=(*editing().traffic, post("/finish", "sure=1")))
    note = Note(forms=(Form(),), companions=(RequestPattern(method="POST", path="/finish"),))
    assert gates(task_of("mutate", edit(limit="900")), note, own=own, record=()) == ["rejected"]


@pytest.mark.parametrize(
    ("path", "caught"),
    [
        ("/firms/7", []),
        ("(/firms/7)?", ["nothing"]),
        ("/firms(/7)?", ["visit"]),
        ("/firms/.", ["wrong record"]),
    ],
)
def test_a_grader_of_a_page(path, caught):
    assert (
        gates(
            task_of("navigate", {"url": f"^{HOST}{path}$"}),
            own=Run(AgentResponse(task_type="navigate"), PAGES),
        )
        == caught
    )


@pytest.mark.parametrize(("expected", "caught"), [("Elm Road", []), ("^Elm.*$", ["wrong value"])])
def test_a_grader_of_an_answer(expected, caught):
    own = Run(AgentResponse(task_type="retrieve", retrieved_data=["Elm Road"]), PAGES)
    assert gates(task_of("retrieve", answer=[expected]), own=own) == caught
