"""Makes a task's checks from its trace."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal

from trodden.core.network import Exchange
from trodden.core.page import TOGGLE_ROLES, Element
from trodden.core.site import Site
from trodden.core.trace import UNSEEN_ID, Step
from trodden.core.writes import Request
from trodden.runtime.kinds import IDENTIFIER
from trodden.solvers.search.acting.locate import locate
from trodden.solvers.search.checks.policy import SearchPolicy, names_view, operation
from trodden.solvers.search.checks.proof import only_asks
from trodden.solvers.search.checks.requests import carries, task_write
from trodden.solvers.search.language.dates import days_in
from trodden.solvers.search.language.numbers import as_number
from trodden.solvers.search.language.vocabulary import begins, has
from trodden.suites.format import (
    HOST,
    AgentResponse,
    AnswerCheck,
    ExpectedRequest,
    Form,
    Kind,
    RequestCheck,
    Scalar,
)
from trodden.suites.requests import body_of, field_key, query_of, request_of
from trodden.suites.volatile import is_secret, is_today, looks_one_off, segments
from trodden.synthesis.whereabouts import Whereabouts
from trodden.text.tokens import squash

Role = Literal["asked", "key", "untouched", "dropped"]
_POLICY = SearchPolicy(Site())
_LONGEST_KEY = 80
# on a record's page, these choose another page
_VIEWS = "action|do|op|cmd|view|page|tab|version|rev"


def answer_check(kind: Kind, answer: Sequence[str] | None) -> AnswerCheck:
    if answer is None:
        return AnswerCheck(results_schema={"type": "null"}, expected=AgentResponse(task_type=kind))
    schema = (
        _schema(answer[0], loosely=True)
        if len({str(_schema(each, loosely=True)) for each in answer}) == 1
        else None
    )
    values: list[Any] = [_typed(each, schema) for each in answer]
    expected = AgentResponse(task_type=kind, retrieved_data=values)
    return AnswerCheck(
        results_schema={"type": "array", "items": schema or {"type": "string"}}, expected=expected
    )


def _schema(value: str, loosely: bool = False) -> dict[str, str] | None:
    """An answer may be spelled `loosely`; a field is sent as the site wants it."""
    if re.fullmatch(r"-?(0|[1-9]\d{0,8})(\.\d+)?", value):
        return {"type": "number"}
    if (
        loosely
        and (number := as_number(value))
        and re.search(r"\d", value)
        and (number.money or "," in value)
    ):
        return {"type": "number", "format": "currency"}
    days = days_in(value)
    is_day = len(days) == 1 and len(min(days)) == 10 and len(value) < 20 and ":" not in value
    return {"type": "string", "format": "date"} if is_day and (loosely or value in days) else None


def _typed(value: str, schema: dict[str, str] | None) -> Scalar:
    if schema and schema["type"] == "number" and (number := as_number(value)):
        return float(number.value) if "." in number.value else int(Decimal(number.value))
    return min(days_in(value)) if schema else value


def place_check(last: Exchange, where: Whereabouts) -> RequestCheck:
    """A list must have just these conditions.

    A record's page is the same however one came to it.
    """
    query = {
        name: values for name, values in query_of(last.url).items() if not name.startswith("_")
    }
    expected = ExpectedRequest(url=_url(last.url, ()), query_params=query or None)
    kept = "|".join([*map(re.escape, query), _VIEWS])
    return RequestCheck(
        expected=expected,
        ignored_query_params_patterns=(f"^(?!({kept})$)",) if where.record else ("^_",),
    )


def _url(url: str, volatile: Collection[str]) -> str:
    parts = segments(url)
    if not any(part in volatile for part in parts):
        return HOST + "/".join(parts)
    return (
        f"^{HOST}"
        + "/".join("[^/]+" if part in volatile else re.escape(part) for part in parts).rstrip("/")
        + "$"
    )


@dataclass(frozen=True)
class Sending:
    """One write of the task, with the steps since the one before."""

    exchange: Exchange
    again: Exchange  # the same, in the second run
    steps: tuple[Step, ...]
    where: Whereabouts
    follows: bool = False  # the page made it after the write that a step made

    @cached_property
    def body(self) -> dict[str, list[str]]:
        return body_of(self.exchange)

    @cached_property
    def _given(self) -> list[tuple[Step, Element]]:
        return [
            (step, locate(step.before, step.action.target))
            for step in self.steps
            if step.action.sets and step.action.target
        ]

    @cached_property
    def _controls(self) -> list[Element]:
        """Those of the form that was sent."""
        last = self.steps[-1]
        assert last.action.target
        form = locate(last.before, last.action.target).form
        return [each for each in last.before.elements if each.form == form and each.field]

    @cached_property
    def _carriers(self) -> list[list[str]]:
        """For each value, the fields that carry it."""
        return [[*self._carrying(step, element)] for step, element in self._given]

    def _carrying(self, step: Step, element: Element) -> Iterator[str]:
        if element.field and (element.field in self.body or element.role in TOGGLE_ROLES):
            yield element.field
            return
        forms = [form for form in step.carried if form != UNSEEN_ID]
        for name, values in self.body.items():
            if (
                forms
                and carries(Request(method="", url="", fields=((name, values[0]),)), forms)
                and not is_secret(name)
            ):
                yield name

    @cached_property
    def asked(self) -> list[str]:
        """A value that cannot be traced to a field may be behind any that no control explains."""
        names = [name for names in self._carriers for name in names]
        untraced = [
            name
            for name in self.body
            if not all(self._carriers) and self._role(name) == "untouched"
        ]
        return [
            *dict.fromkeys(
                [
                    *names,
                    *(
                        name
                        for name in untraced
                        if all(name != each.field for each in self._controls)
                    ),
                ]
            )
        ]

    def _role(self, name: str) -> Role:
        values = self.body[name]
        value, control = (
            values[0],
            next((each for each in self._controls if each.field == name), None),
        )
        if (
            is_secret(name)
            or values != body_of(self.again).get(name)
            or name in self.where.ambient
            or self._is_now(value)
        ):
            return "dropped"
        if control and not control.is_field:  # the button, unless another would do as well
            rivals = {
                each.field
                for each in self._controls
                if each.submits and begins(each.name, "interface.submit")
            }
            return "dropped" if name in rivals and len(rivals) > 1 else "key"
        if control:
            ticked = any(
                step.action.kind == "check" and step.action.target and step.action.target.record
                for step in self.steps
            )
            return (
                "key" if ticked and control.role == "checkbox" and control.record else "untouched"
            )
        if value and len(value) <= _LONGEST_KEY and self._says_which(name, value):
            return "key"
        return (
            "dropped"
            if looks_one_off(value) or re.match(r"/|https?:", value) or _is_passing(name)
            else "untouched"
        )

    def _is_now(self, value: str) -> bool:
        """The present day, or a time of day beside it."""
        is_clock = re.fullmatch(r"\d\d?:\d\d(:\d\d)?( ?[AP]M)?", value, re.IGNORECASE)
        return is_today(value) or bool(
            is_clock and any(is_today(values[0]) for values in self.body.values())
        )

    def _says_which(self, name: str, value: str) -> bool:
        """Which record, or which operation."""
        named = value in self.where.marks or squash(value) == squash(self.where.record or "\0")
        return (
            named or bool(IDENTIFIER.search(name)) or name in operation(request_of(self.exchange))
        )

    @property
    def hidden(self) -> list[str]:
        """The fields that a model may add to the key ones."""
        shown = {each.field for each in self._controls}
        return [
            name
            for name in self.body
            if name not in shown | {*self.asked} and self._role(name) == "untouched"
        ]

    def check(
        self, volatile: Collection[str], picked: Collection[str] = ()
    ) -> tuple[RequestCheck, Form]:
        roles = (
            {name: self._role(name) for name in self.body}
            | dict.fromkeys(picked, "key")
            | dict.fromkeys(self.asked, "asked")
        )
        nested = "json" in self.exchange.content_type
        sent = {
            name: self.body.get(name, [None])[0]
            for name, role in roles.items()
            if role in ("asked", "key") and name
        }
        data: dict[str, Scalar | None] = {
            field_key(name, nested): value for name, value in sent.items()
        }
        typed = {step.action.value for step, _ in self._given if step.action.kind == "type"}
        schemas = {
            key: _schema(value)
            for key, value in data.items()
            if value in typed and isinstance(value, str)
        }
        schemas = {
            key: schema for key, schema in schemas.items() if schema and not key.startswith("$")
        }
        query = {
            name: values
            for name, values in query_of(self.exchange.url).items()
            if self._is_key_param(name, values)
        }
        expected = ExpectedRequest(
            url=_url(self.exchange.url, volatile),
            http_method=self.exchange.method,
            response_status=self.exchange.status,
            query_params=query or None,
            post_data=data or None,
        )
        check = RequestCheck(
            expected=expected,
            last_event_only=False,
            ignored_query_params_patterns=(
                f"^(?!({'|'.join(map(re.escape, query))})$)" if query else ".*",
            ),
            post_data_schema={"type": "object", "properties": schemas} if schemas else None,
        )
        return check, self._form(roles)

    def _is_key_param(self, name: str, values: list[str]) -> bool:
        if (
            is_secret(name)
            or values != query_of(self.again.url).get(name)
            or name in self.where.ambient
        ):
            return False
        if self.exchange.method == "GET":
            return not re.search(r"[/=&?]", values[0]) and not _is_passing(name)
        carried = any(values[0] in step.carried for step in self.steps)
        return name not in self.body and (
            carried or names_view(name) or self._says_which(name, values[0])
        )

    def _form(self, roles: dict[str, Any]) -> Form:
        toggles = {
            each.field for each in self._controls if each.role in TOGGLE_ROLES and not each.disabled
        }
        ticked = (
            sorted(name for name in toggles if roles.get(name) != "dropped") if self.body else []
        )
        kept = [
            name
            for name, role in roles.items()
            if role == "untouched" or (role != "dropped" and len(self.body.get(name, ())) > 1)
        ]
        untouched = {name: tuple(self.body.get(name, ())) for name in (*kept, *ticked)}
        return Form(asked=tuple(self.asked), untouched=untouched, ticked=tuple(ticked))


def _is_passing(name: str) -> bool:
    """A field that depends on the way that one came: the state of a list, or a record's version."""
    return has(name, "interface.search", "interface.passing")


def sendings(
    runs: Sequence[tuple[Sequence[Step], Sequence[Exchange]]], where: Whereabouts
) -> list[Sending]:
    """From the steps and the traffic of two runs.

    A link that only opened a question is no write.
    """
    (trace, traffic), (second, other) = runs
    found, begun = [], 0
    for at, (step, again) in enumerate(zip(trace, second, strict=False)):
        if (
            step.sent
            and again.sent
            and not (at < len(trace) - 1 and (only_asks(step) or step.sent.method == "GET"))
        ):
            if (one := _exchange_of(step.sent, traffic)) and (
                two := _exchange_of(again.sent, other)
            ):
                steps = tuple(trace[begun : at + 1])
                found.append(Sending(one, two, steps, where))
                pairs = zip(
                    _following(one, traffic, steps), _following(two, other, steps), strict=False
                )
                found += [Sending(*pair, steps, where, follows=True) for pair in pairs]
            begun = at + 1
    made = [each.exchange for each in found if not each.follows]
    return [each for each in found if not each.follows or each.exchange not in made]


def _following(
    write: Exchange, traffic: Sequence[Exchange], steps: Sequence[Step]
) -> list[Exchange]:
    """The later writes that carry the same values."""
    carried = [step.carried for step in steps if step.carried and UNSEEN_ID not in step.carried]
    later = (
        each
        for each in traffic[traffic.index(write) + 1 :]
        if each.method != "GET" and each.status < 400
    )
    return [
        each
        for each in later
        if carried
        and task_write([request_of(each)], carried)
        and _POLICY.is_write(request_of(each))
    ]


def _exchange_of(sent: Request, traffic: Sequence[Exchange]) -> Exchange | None:
    alike = [
        each
        for each in traffic
        if (each.method, each.url.partition("#")[0]) == (sent.method, sent.url.partition("#")[0])
    ]
    return next(
        (each for each in alike if request_of(each).fields == sent.fields),
        alike[-1] if alike else None,
    )
