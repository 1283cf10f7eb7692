"""The parsers, on hostile input. `pytest tests/test_fuzz.py --hypothesis-profile long` tries far more."""

import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.driver import Driver
from support.office import Office
from support.server import in_loop

from trodden.browser.bodies import request_fields
from trodden.compiler.program import with_program
from trodden.compiler.script import script_of
from trodden.core.errors import InputError
from trodden.core.site import Site
from trodden.core.tasklet import Tasklet
from trodden.core.writes import Request
from trodden.solvers.search.changes import change_readings
from trodden.solvers.search.checks.policy import SearchPolicy, is_noise
from trodden.solvers.search.checks.requests import carries, fits, pattern_of
from trodden.solvers.search.claims import title_claims
from trodden.solvers.search.goal import Goal
from trodden.solvers.search.language.directions import directions_of
from trodden.solvers.search.language.records import named_records
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.language.vocabulary import entries, languages
from trodden.solvers.search.narrowing import filter_moves, search_moves
from trodden.solvers.search.questions import answer_readings
from trodden.solvers.search.reading import account
from trodden.solvers.search.selecting import extreme
from trodden.solvers.search.visit import Visit
from trodden.text.task import checked_task

SITE = "http://127.0.0.1:1"
TABLES = ("grammar", "intents", "effects", "extremes", "bounds", "synonyms")
WORDS = sorted(
    {
        word
        for each in languages()
        for name in TABLES
        for listed in each.get(name, {}).values()
        for word in entries(listed)
    }
)
VALUES = """Aspen Foods|South|credit limit|customers|$7,500|1e999|0,0.0|31 February 2031|03/04/2026|in 99999999 years|last Monday|Q4 0000
"|'|«|[label]|[]|{x}|{|\\|%s|a@b.cd|http://x|25:61|9999999999999999999999999999999|²|٣|½|İ|\u2063|\0|,|:|.|?""".replace(
    "\n", "|"
).split("|")
TASKS = st.lists(
    st.sampled_from(VALUES) | st.sampled_from(WORDS) | st.text(max_size=4), max_size=12
).map(" ".join)
ANY_JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=8)
    | st.sampled_from([*VALUES, "{name}", "{name:%}"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3)
    ),
    max_leaves=6,
)


@pytest.fixture(scope="module")
def pages(_shared):
    with Office() as office:
        driver = Driver(in_loop(_shared[1].open_tab()))
        yield [
            in_loop(driver.tab.arrive(office.url + path))
            for path in ("/customers", "/customers/2", "/invoices/new")
        ]
        driver.close()


@given(text=TASKS)
def test_any_sentence_is_refused_or_read_against_any_page(pages, text):
    try:
        goal = Goal(sentence := Sentence(checked_task(text)))
    except InputError:
        return
    assert (
        sentence.hard | sentence.soft <= sentence.content <= frozenset(range(len(sentence.tokens)))
    )
    assert all(secret in sentence.text for secret in sentence.secrets())
    directions_of(sentence)
    for page in pages:
        named = named_records(sentence, page, goal.nameable)
        named += filter(None, [extreme(sentence, page, named, goal.nameable)])
        visit = Visit(
            page, page.url, claims=tuple(title_claims(goal, page, frozenset())), named=tuple(named)
        )
        assert all(
            move.actions for move in (*search_moves(goal, visit), *filter_moves(goal, visit))
        )
        for reading in (*change_readings(goal, visit, ()), *answer_readings(goal, visit)):
            told = account(goal, reading, ())
            assert told.doubts or not told.left & sentence.hard


@given(
    st.sampled_from(["", "application/json", "application/x-www-form-urlencoded", "multipart/form-data; boundary=b"]) | st.text(),
    st.lists(
        st.binary(max_size=12)
        | ANY_JSON.map(lambda value: json.dumps(value).encode())
        | st.sampled_from([b"--b\r\n", b"--b--", b'Content-Disposition: form-data; name="a"', b"; filename*=x''%ff", b"; name*=", b"\r\n\r\n", b"[" * 5000, b"a=1&", b"9" * 5000]),
        max_size=6,
    ).map(b"".join),
    st.text(),
)  # fmt: skip
def test_any_body_has_fields_that_can_be_judged_and_stored(content_type, body, query):
    url = f"{SITE}/notes?{query}"
    request = Request(method="POST", url=url, fields=request_fields(url, content_type, body))
    assert SearchPolicy(Site(writes=("POST /notes",))).is_write(request) and SearchPolicy(
        Site()
    ).is_write(request) in (
        True,
        False,
    )
    assert is_noise(request) or fits(request, pattern_of(request, SITE, ["7"]), SITE)
    assert all(carries(request, [value]) for _, value in request.fields[:3] if value.strip())
    assert Request.model_validate_json(request.model_dump_json()) == request


def places_in(value):
    for key, inner in (
        value.items()
        if isinstance(value, dict)
        else enumerate(value)
        if isinstance(value, list)
        else ()
    ):
        yield value, key
        yield from places_in(inner)


@given(st.integers(0, 1000), ANY_JSON)
def test_a_damaged_tasklet_is_refused_or_whole(place, value):
    body = json.loads((Path(__file__).parent / "stored" / "tasklet-1.json").read_text())
    holder, key = (places := [*places_in(body)])[place % len(places)]
    holder[key] = value
    with suppress(InputError):
        tasklet = Tasklet.loads(json.dumps(body), "The file")
        assert Tasklet.loads(tasklet.dumps(), "Its copy") == tasklet
        compile(script_of(with_program(tasklet), lambda _: None), "exported", "exec")
