"""Runs that differ a little from the reference: a twin that must pass, and near misses that must
not.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import quote, urlencode, urlsplit

from trodden.core.network import Exchange
from trodden.core.writes import Request
from trodden.runtime.kinds import IDENTIFIER
from trodden.solvers.search.checks.requests import carries
from trodden.suites.comparing import text_of
from trodden.suites.files import Run
from trodden.suites.format import AgentResponse
from trodden.suites.requests import body_of, query_of
from trodden.suites.volatile import segments
from trodden.text.tokens import squash

# from a field's name and value to its new value; a path segment has no name
Rewrite = Callable[[str, str], str]


@dataclass(frozen=True)
class Reference:
    """A run, and what is known of it without its grader."""

    run: Run
    writes: Sequence[Exchange] = ()  # the task's own
    # for each that it sets: the field's name, and the forms that it may take
    values: Sequence[tuple[str, Sequence[str]]] = ()
    record: Collection[str] = ()  # what its record is known by; empty where it is about none
    volatile: frozenset[str] = frozenset()


def twin(reference: Reference) -> Run:
    def renewed(name: str, value: str) -> str:
        return other(value) if value in reference.volatile else value

    return reference.run._replace(
        traffic=tuple(_rewritten(each, renewed) for each in reference.run.traffic)
    )


def near_misses(reference: Reference) -> Iterator[tuple[str, Run]]:
    """Each with the name of its gate."""
    (response, traffic), writes = reference.run, reference.writes
    silent = response.but(retrieved_data=None, status="SUCCESS")
    if writes or response.task_type != "mutate" or response.status != "SUCCESS":
        yield "nothing", Run(silent, traffic[:1])
    stray = Exchange(
        method="POST",
        url=urlsplit(traffic[0].url)._replace(path="/records/7/delete", query="").geturl(),
        status=302,
    )
    for extra in (stray, *_for_another_record(reference, writes[-1:])):
        yield "extra write", Run(response, (*traffic, extra))
    if response.status != "SUCCESS":
        return
    if response.task_type == "retrieve":
        yield "visit", Run(silent, traffic)
        yield from (("wrong value", Run(each, traffic)) for each in _wrong_answers(response))
    elif response.task_type == "navigate":
        *earlier, last = (
            at for at, each in enumerate(traffic) if each.document and each.status < 300
        )
        # it went back again
        yield ("visit", Run(response, (*traffic, traffic[max(earlier, default=0)])))
        yield "wrong record", Run(response, (*traffic[:last], _elsewhere(traffic[last])))
    elif writes:
        yield from ((gate, Run(response, changed)) for gate, changed in _wrong_writes(reference))


def _wrong_answers(response: AgentResponse) -> Iterator[AgentResponse]:
    first, *rest = response.retrieved_data or [""]
    for wrong in ([other(text_of(first))], ["^.*$"], [[first, "x"]], [first, "x"]):
        yield response.but(retrieved_data=[*wrong, *rest])


def _wrong_writes(reference: Reference) -> Iterator[tuple[str, tuple[Exchange, ...]]]:
    traffic, writes = reference.run.traffic, reference.writes

    def replaced(
        change: Callable[[Exchange], Exchange], among: Sequence[Exchange] = writes
    ) -> tuple[Exchange, ...]:
        return tuple(change(each) if each in among else each for each in traffic)

    yield "visit", traffic[: traffic.index(writes[0])]
    for field, forms in reference.values:
        yield "wrong value", replaced(lambda each: _with_wrong_value(each, field, forms))  # noqa: B023 - used at once
    if _for_another_record(reference, writes):
        yield "wrong record", replaced(lambda each: _rewritten(each, _other_record(reference)))
    last = writes[-1]
    yield "rejected", replaced(lambda each: each.but(status=422), [last])
    if last.status >= 300 or last.reply:
        yield (
            "rejected",
            replaced(
                lambda each: each.but(status=200, reply='{"error": "Invalid"}' * bool(each.reply)),
                [last],
            ),
        )


def other(value: str) -> str:
    """A value of the same shape."""
    changed = re.sub(r"\d(?=\D*$)", lambda found: str(int(found[0]) % 9 + 1), value, count=1)
    return changed if changed != value else f"{value}x"


def _with_wrong_value(exchange: Exchange, field: str, forms: Sequence[str]) -> Exchange:
    """A value that no field is known to carry is taken to be an id or a flag."""
    body = body_of(exchange)

    def holds(name: str, value: str) -> bool:
        return (
            name == field
            if field in body
            else carries(Request(method="", url="", fields=((name, value),)), forms)
        )

    # a box that was not ticked
    if not forms and field and field not in body and "json" not in exchange.content_type:
        return exchange.but(
            content_type="application/x-www-form-urlencoded",
            body=urlencode(body | {field: ["on"]}, doseq=True),
        )
    return _rewritten(
        exchange,
        lambda name, value: (
            other(value) if name and (holds(name, value) or (not forms and not field)) else value
        ),
    )


def _for_another_record(reference: Reference, writes: Sequence[Exchange]) -> list[Exchange]:
    """Those of the writes that name a record, with another in its place."""
    others = [_rewritten(write, _other_record(reference)) for write in writes]
    same = [_rewritten(write, lambda _, value: value) for write in writes]
    return [write for write in others if reference.record and write not in same]


def _other_record(reference: Reference) -> Rewrite:
    names = {squash(each) for each in reference.record}

    def changed(name: str, value: str) -> str:
        if value in reference.volatile:
            return value
        is_id = bool(IDENTIFIER.search(name)) if name else bool(re.search(r"\d", value))
        return other(value) if is_id or squash(value) in names or squash(name) in names else value

    return changed


def _elsewhere(page: Exchange) -> Exchange:
    query = [
        (name, values[0]) for name, values in query_of(page.url).items() if not name.startswith("_")
    ]
    last = [*(("", part) for part in segments(page.url) if part), *query][-1:]
    return _rewritten(page, lambda name, value: other(value) if (name, value) in last else value)


def _rewritten(exchange: Exchange, change: Rewrite) -> Exchange:
    def fields(grouped: dict[str, list[str]]) -> dict[str, list[str]]:
        return {name: [change(name, value) for value in values] for name, values in grouped.items()}

    path = "/".join(
        part if (new := change("", part)) == part or not part else quote(new, "%")
        for part in segments(exchange.url)
    )
    url = (
        urlsplit(exchange.url)
        ._replace(path=path, query=urlencode(fields(query_of(exchange.url)), doseq=True))
        .geturl()
    )
    body = fields(body_of(exchange))
    if "json" in exchange.content_type:  # its nested names are read back as they were flattened
        return exchange.but(
            url=url, body=json.dumps({name: values[0] for name, values in body.items()})
        )
    return exchange.but(
        url=url, content_type="application/x-www-form-urlencoded", body=urlencode(body, doseq=True)
    )
