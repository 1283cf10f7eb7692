"""Tells the operator's receiver of each run that has ended or waits."""

from __future__ import annotations

import asyncio
import logging
from datetime import UTC, datetime

import httpx2

from trodden.core.errors import InputError
from trodden.core.frozen import Frozen
from trodden.core.outcome import Status
from trodden.core.urls import checked_url, origin
from trodden.store.jobs import Kind, RunDetail, State

_REPLY_S = 10
_LAST_CALLS_S = 2  # for which a service that stops waits for the calls that are under way


class Notice(Frozen):
    """It has no text of the task or the site, where a secret could stand."""

    run: str
    kind: Kind
    state: State
    status: Status | None
    site: str
    plan: str | None
    time: datetime


class Webhook:
    def __init__(self, url: str) -> None:
        try:
            self._url = httpx2.URL(checked_url(url))
        except (InputError, httpx2.InvalidURL):
            raise InputError(
                "--webhook must be an http(s) URL, with no user name or password."
            ) from None
        self._client = httpx2.AsyncClient(timeout=None)
        self._calls: set[asyncio.Task[None]] = set()

    def tell(self, run: RunDetail) -> None:
        """Returns at once."""
        notice = Notice(
            run=run.id,
            kind=run.kind,
            state=run.state,
            status=run.status,
            site=origin(run.url),
            plan=run.plan.id if run.plan else None,
            time=datetime.now(UTC),
        )
        call = asyncio.create_task(self._post(notice))
        self._calls.add(call)
        call.add_done_callback(self._calls.discard)

    async def _post(self, notice: Notice) -> None:
        """A fault is logged without the URL, whose path is often the receiver's key."""
        body = notice.model_dump(mode="json")
        try:
            async with (
                asyncio.timeout(_REPLY_S),
                self._client.stream("POST", self._url, json=body) as response,
            ):
                fault = "" if response.is_success else f"status {response.status_code}"
        except (httpx2.HTTPError, TimeoutError) as error:
            fault = type(error).__name__
        if fault:
            logging.getLogger(__name__).warning(
                "The webhook was not told of run %s: %s.", notice.run, fault
            )

    async def aclose(self) -> None:
        if self._calls:
            await asyncio.wait(self._calls, timeout=_LAST_CALLS_S)
        for call in self._calls:
            call.cancel()
        await asyncio.gather(*self._calls, return_exceptions=True)
        await self._client.aclose()
