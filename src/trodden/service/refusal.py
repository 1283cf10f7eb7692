"""How a call is turned down."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from starlette.responses import JSONResponse

from trodden.core.errors import InputError
from trodden.core.frozen import Frozen
from trodden.service.wording import for_a_client

_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "5"}}
_MEANINGS = {
    400: "The body is not JSON.",
    401: "The token is missing or wrong.",
    403: "The Host or Origin is foreign, or the site is not one that the operator has named.",
    404: "There is no such thing.",
    409: (
        "The call does not fit the run's state, the tasklet, the sheet, or an earlier call with"
        " this key."
    ),
    413: "The body is too large.",
    422: "The call does not fit the schema.",
    429: "The queue is full.",
    503: "The store cannot be used.",
}


class Problem(Frozen):
    detail: str


class Refusal(Exception):
    def __init__(self, status: int, detail: str) -> None:
        self.status, self.detail = status, detail

    def response(self, headers: Mapping[str, str] | None = None) -> JSONResponse:
        detail = self.detail.encode(errors="replace").decode()
        return JSONResponse({"detail": detail}, self.status, headers or _HEADERS.get(self.status))


@contextmanager
def refusing_bad_input() -> Iterator[None]:
    """For what fits the schema, and not the tasklet or the store's state."""
    try:
        yield
    except InputError as error:
        raise Refusal(409, for_a_client(str(error))) from None


def documented(*statuses: int) -> dict[int | str, dict[str, object]]:
    """Each is JSON, also on a route that otherwise answers with a stream or a picture."""
    content = {"application/json": {"schema": Problem.model_json_schema()}}
    return {status: {"description": _MEANINGS[status], "content": content} for status in statuses}
