"""What counts as a write, and which request is the approved one."""

import json
from urllib.parse import urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trodden.browser.bodies import body_fields
from trodden.core.errors import InputError
from trodden.core.rules import rule_apart
from trodden.core.site import Site
from trodden.core.urls import without_credentials
from trodden.core.writes import Gesture, Request
from trodden.solvers.search.checks.policy import SearchPolicy
from trodden.solvers.search.checks.requests import carries, fits, pattern_of, task_write

SITE = "http://127.0.0.1:1"


def request(method, path, **fields):
    return Request(method=method, url=SITE + path, kind="Fetch", fields=tuple(fields.items()))


@pytest.mark.parametrize(
    ("sent", "writes"),
    [
        (request("GET", "/orders?page=2"), False),
        (request("GET", "/orders/7/delete"), True),
        (request("GET", "/index.php?action=remove&id=7"), True),
        (request("GET", "/orders/7?csrf_token=abc"), True),
        (request("GET", "/logout"), True),
        (request("POST", "/orders"), True),
        (request("POST", "/api/search"), False),
        (request("POST", "/graphql", query="query { orders { id } }"), False),
        (request("POST", "/graphql", query="query A { id } mutation B { drop }"), True),
        (request("DELETE", "/api/search"), True),
        (request("POST", "/api", action="list"), False),
        (request("POST", "/api/views", **{"data.type": "list"}), True),
        (request("POST", "/api/filters", column="name"), True),
    ],
)
def test_what_counts_as_a_write(sent, writes):
    assert SearchPolicy(Site()).is_write(sent) == writes


def test_a_site_can_name_more():
    policy = SearchPolicy(Site(reads=("POST /report*",), writes=("/tick/*",)))
    assert (
        policy.is_write(request("POST", "/reports")),
        policy.is_write(request("GET", "/tick/4")),
    ) == (False, True)


def test_a_pattern_takes_another_record_but_no_other_operation():
    pattern = pattern_of(request("POST", "/orders/7/edit", action="save"), SITE, [])
    others = [
        ("/orders/9/edit", "save"),
        ("/orders/7/edit", "delete"),
        ("/orders/7/drop", "save"),
        ("/users/7/edit", "save"),
    ]
    assert [
        fits(request("POST", path, action=action), pattern, SITE) for path, action in others
    ] == [True, False, False, False]


@given(st.integers(1, 10**6), st.integers(0, 9))
def test_a_number_is_not_carried_inside_a_longer_one(number, digit):
    assert carries(request("POST", "/", amount=f"{number}.00"), [str(number)])
    assert not carries(request("POST", "/", amount=f"{number}{digit}"), [str(number)])


@given(st.dictionaries(st.text("abc_", min_size=1), st.text(), min_size=1))
def test_a_body_has_the_same_fields_in_each_encoding(fields):
    as_form = body_fields("application/x-www-form-urlencoded", urlencode(fields).encode())
    assert (
        as_form
        == body_fields("application/json", json.dumps(fields).encode())
        == tuple(fields.items())
    )


@given(
    st.sampled_from(["csrf_token", "api_key", "sessionid", "password"]),
    st.text("XYZ789", min_size=4),
)
def test_a_stored_address_has_no_credentials(name, value):
    stored = without_credentials(f"{SITE}/a?page=2&{name}={value}")
    assert "page=2" in stored and value not in stored


@pytest.mark.parametrize(
    ("path", "label", "is_the_write"),
    [
        ("/api/posts/draft", "Save", True),
        ("/api/issues/3/lock", "Lock conversation", True),
        ("/admin/sso/providers", "Create", True),
        ("/api/posts/draft", "Next", False),
        ("/analytics/collect", "Save", False),
    ],
)
def test_a_word_in_the_url_does_not_hide_the_write_that_a_button_makes(path, label, is_the_write):
    sent = request("POST", path).but(gesture=Gesture(label=label, purpose="plain"))
    assert SearchPolicy(Site(), approves_reads=True).rule_on(sent).action == "hold"
    assert (task_write([sent], []) is sent) == is_the_write


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("customers/*", "begins with /"),
        ("/orders/{id}/ship", r"write \* for a part"),
        ("/orders/:id/ship", r"write \* for a part"),
        ("GET,POST /orders/*/ship", "each method a rule of its own"),
        ("FETCH /orders", "the methods are"),
        ("/app#/admin", "is not sent"),
        ("/orders /invoices", "only have fields"),
    ],
)
def test_a_site_files_rule_that_can_never_match_is_refused(tmp_path, rule, words):
    (path := tmp_path / "site.toml").write_text(f"off_limits = [{json.dumps(rule)}]")
    with pytest.raises(InputError, match=f"can never match: .*{words}"):
        Site.load(path)


def test_a_read_is_told_from_a_write_on_the_same_endpoint():
    read, write = request("POST", "/admin", q="a", find="1"), request("POST", "/admin", q="a")
    assert (rule_apart(read, write), rule_apart(write, read)) == ("POST /admin find=*", None)
