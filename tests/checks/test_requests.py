"""What counts as a write, and which request is the approved one."""

import json
from urllib.parse import urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trodden.browser.bodies import body_fields
from trodden.core.site import Site
from trodden.core.urls import without_credentials
from trodden.core.writes import Request
from trodden.solvers.search.checks.policy import SearchPolicy
from trodden.solvers.search.checks.requests import carries, fits, pattern_of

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
