"""Makes the checks of a task's answer and traffic from its reference run."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal

from trodden.core.network import Exchange
from trodden.core.page import TOGGLE_ROLES, Element
from trodden.core.urls import origin
from trodden.core.writes import Request
from trodden.runtime.act import searches
from trodden.runtime.blocks import Commit
from trodden.runtime.kinds import IDENTIFIER
from trodden.runtime.proxy import INPUTS
from trodden.solvers.search.checks.policy import operation
from trodden.solvers.search.checks.requests import carries
from trodden.solvers.search.language.dates import days_in
from trodden.solvers.search.language.numbers import as_number
from trodden.suites.app import Recording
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
from trodden.suites.volatile import is_secret, is_today, looks_one_off, minted, segments
from trodden.text.tokens import squash

Role = Literal["asked", "key", "untouched", "dropped"]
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


def place_check(last: Exchange, is_a_record: bool) -> RequestCheck:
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
        ignored_query_params_patterns=(f"^(?!({kept})$)",) if is_a_record else ("^_",),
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
    """One write of the task."""

    exchange: Exchange
    commit: Commit
    values: Collection[str]  # the task's
    volatile: Collection[str]  # the names of the fields that differ from run to run
    minted: Collection[str]  # the ids that the run itself has brought into being

    @cached_property
    def body(self) -> dict[str, list[str]]:
        return body_of(self.exchange)

    @cached_property
    def _controls(self) -> list[Element]:
        """Those of the form that was sent."""
        last = self.commit.acts[-1] if self.commit.acts else None
        if last is None or last.element is None:
            return []
        form = last.element.form
        return [control for control in last.page.elements if control.form == form and control.field]

    @cached_property
    def asked(self) -> list[str]:
        """The fields that the run has set, and those that carry what it entered."""
        changed = self.commit.form.changed
        touched = {
            act.element.field
            for act in self.commit.acts
            if act.method in INPUTS and act.element and not searches(act.element)
        }
        names = [
            control.field
            for control in self._controls
            if control.field in touched or any(control.caption == field.label for field in changed)
            if control.field in self.body or (self.body and control.role in TOGGLE_ROLES)
        ]
        entered = [field.new for field in changed if field.kind != "toggle" and field.new]
        for name, sent in self.body.items():
            request = Request(method="", url="", fields=((name, sent[0]),))
            is_shown = any(control.field == name for control in self._controls)
            if not (is_shown or is_secret(name)) and carries(request, entered):
                names.append(name)
        return list(dict.fromkeys(names))

    @property
    def overwrites(self) -> bool:
        """Whether doing it twice comes to the same as once: it only replaces values."""
        changed = self.commit.form.changed
        is_an_edit = any(field.kind == "text" and field.old for field in self.commit.form.fields)
        return is_an_edit and bool(changed) and all(field.old for field in changed)

    def _role(self, name: str) -> Role:
        value = self.body[name][0]
        control = next((found for found in self._controls if found.field == name), None)
        if self._is_passing(name, value) or self._is_now(value):
            return "dropped"
        if control and not control.is_field:  # the button, unless another may do as well
            buttons = {found.field for found in self._controls if found.submits}
            return "dropped" if len(buttons) > 1 and self.commit.form.changed else "key"
        if control:
            return "untouched"
        if value and len(value) <= _LONGEST_KEY and self._says_which(name, value):
            return "key"
        return "dropped" if looks_one_off(value) or re.match(r"/|https?:", value) else "untouched"

    def _is_passing(self, name: str, value: str) -> bool:
        is_minted = value in self.minted and IDENTIFIER.search(name)
        return bool(is_secret(name) or name in self.volatile or is_minted)

    def _is_now(self, value: str) -> bool:
        """The present day, or a time of day beside it."""
        is_clock = re.fullmatch(r"\d\d?:\d\d(:\d\d)?( ?[AP]M)?", value, re.IGNORECASE)
        return is_today(value) or bool(
            is_clock and any(is_today(values[0]) for values in self.body.values())
        )

    def _says_which(self, name: str, value: str) -> bool:
        """Which record, or which operation."""
        is_named = squash(value) in {squash(own) for own in self.values} - {""}
        return (
            is_named
            or bool(IDENTIFIER.search(name))
            or name in operation(request_of(self.exchange))
        )

    def check(self) -> tuple[RequestCheck, Form]:
        roles = {name: self._role(name) for name in self.body} | dict.fromkeys(self.asked, "asked")
        nested = "json" in self.exchange.content_type
        data: dict[str, Any] = {
            field_key(name, nested): self.body.get(name, [None])[0]
            for name, role in roles.items()
            if role in ("asked", "key") and name
        }
        schemas = {
            key: schema
            for key, value in data.items()
            if value in self.commit.form.typed and not key.startswith("$")
            if (schema := _schema(value))
        }
        query = {
            name: values
            for name, values in query_of(self.exchange.url).items()
            if self._is_key_param(name, values[0])
        }
        expected = ExpectedRequest(
            url=_url(self.exchange.url, self.minted),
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

    def _is_key_param(self, name: str, value: str) -> bool:
        if self._is_passing(name, value) or looks_one_off(value):
            return False
        if self.exchange.method == "GET":
            return not re.search(r"[/=&?]", value)
        return name not in self.body and self._says_which(name, value)

    def _form(self, roles: dict[str, Any]) -> Form:
        toggles = {
            control.field
            for control in self._controls
            if control.role in TOGGLE_ROLES and not control.disabled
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


def sendings_in(recording: Recording, volatile: Collection[str]) -> list[Sending]:
    """The writes that its network log has, and that the site has taken."""
    pairs = list(_exchanges_of(recording))
    made = minted(recording.traffic, [exchange for exchange, _ in pairs])
    values = list(recording.values.values())
    return [Sending(exchange, commit, values, volatile, made) for exchange, commit in pairs]


def _exchanges_of(recording: Recording) -> Iterator[tuple[Exchange, Commit]]:
    site = origin(recording.last.url)
    left = [sent for sent in recording.traffic if origin(sent.url) == site and sent.status < 400]
    for commit in recording.commits:
        for request in commit.requests:
            address = (request.method, request.url.partition("#")[0])
            alike = [sent for sent in left if (sent.method, sent.url.partition("#")[0]) == address]
            same = [sent for sent in alike if request_of(sent).fields == request.fields]
            for exchange in (same or alike)[:1]:
                left = left[left.index(exchange) + 1 :]
                yield exchange, commit


def differing_fields(one: Sequence[Sending], other: Sequence[Sending]) -> tuple[str, ...]:
    """The names of those that are not the same when the writes are made a second time."""
    names = set()
    for first, second in zip(one, other, strict=False):
        fields = [set(request_of(sending.exchange).fields) for sending in (first, second)]
        names |= {name for name, _ in fields[0] ^ fields[1]}
    return tuple(sorted(names))
