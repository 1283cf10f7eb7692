"""One run of a tasklet with no browser: check first, run, send the write, read back, compare."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import urljoin

import httpx2
from pydantic_monty import AsyncMonty

from trodden.core.protocols import Intends
from trodden.core.tape import Stage
from trodden.core.tasklet import Tasklet
from trodden.core.urls import route, without_credentials
from trodden.core.writes import Write
from trodden.direct.client import Client, as_the_barrier_sees
from trodden.direct.comparison import ListComparison
from trodden.direct.documents import Document
from trodden.direct.errors import SurpriseError
from trodden.runtime.errors import FlawError
from trodden.runtime.kinds import is_of_kind, subject_of
from trodden.runtime.log import SentWrite, WriteLog, run_key
from trodden.runtime.program import parse
from trodden.runtime.refusals import json_error
from trodden.store.unsettled import SentCommit
from trodden.text.values import convert

_COMPLAINTS = "[role=alert], [class*=error], [class*=danger], [class*=invalid-feedback]"


class Order(NamedTuple):
    """What a run is given, whichever way it goes."""

    tasklet: Tasklet
    url: str
    values: Mapping[str, str]
    log: WriteLog
    intends: Intends
    is_alone: bool  # no other run of ours changes the site's records meanwhile
    sandboxes: AsyncMonty
    lasting_cookies: Collection[str]  # see `FastPath`


def arguments_of(tasklet: Tasklet, values: Mapping[str, str]) -> dict[str, object]:
    given = (parameter for parameter in tasklet.parameters if parameter.name in values)
    return {parameter.name: convert(parameter, values[parameter.name]) for parameter in given}


@dataclass
class DirectExecution(ABC):
    """Before the write, a `SurpriseError` leaves the whole run to the browser. After it, only the
    check.
    """

    order: Order
    client: Client
    value: Any = field(default=None, init=False)
    final_url: str = field(default="", init=False)
    refusal: str = field(default="", init=False)  # what the site said against the write
    saves: list[tuple[str, str]] = field(default_factory=list, init=False)  # as a session's

    @property
    @abstractmethod
    def _status(self) -> int:
        """With which the write has been answered before. 0 for a run that only reads."""

    @abstractmethod
    async def _play(self, stage: Stage) -> Any:
        """Runs one of the tasklet's functions. The commit's last request is kept back."""

    @abstractmethod
    async def _end_reading(self) -> None:
        """Vouches for the page on which a run with no write has ended."""

    @abstractmethod
    async def _prepare(self) -> httpx2.Request:
        """The write. It sets `_write`, `saves` and `_entered`."""

    @abstractmethod
    async def _landing(self) -> Document:
        """The page to which the write's reply leads."""

    @abstractmethod
    async def _damage(self) -> str:
        """A value that the save has blanked or cut."""

    @abstractmethod
    async def _load_list_again(self) -> None:
        """The one on which the record stood, so that it is compared."""

    @abstractmethod
    def _before_and_after(self) -> Iterator[tuple[Document | None, Document]]:
        """Each response since the write, with what its URL gave before."""

    _write: Write = field(init=False)  # what the log says of it
    _entered: list[str] = field(init=False)
    _reply: httpx2.Response = field(init=False)

    @property
    def sent(self) -> SentWrite:
        return SentWrite(self._arguments.get("before"), self.value, self.saves, self.refusal)

    async def perform(self) -> None:
        self._arguments = arguments_of(self.order.tasklet, self.order.values)
        if self._status and "before" in parse(self.order.tasklet.code).functions:
            self._arguments["before"] = await self._play("before")
        if self._status and await self._play("first check"):
            raise SurpriseError("the check is true already")
        self.value = await self._play("run")
        if self._status:
            await self._commit(await self._prepare())
            await self._read_back()
        else:
            await self._end_reading()

    async def _commit(self, request: httpx2.Request) -> None:
        """The page to which it leads is not loaded if a cookie or its URL holds the notice."""
        cookies = self.client.cookies
        lasting = {*self.order.lasting_cookies, *(cookie.name for cookie in cookies.jar)}
        await self._announce(request)
        self._reply = await self.client.write(request)
        self._judge(self._reply)
        notices = {cookie.name for cookie in cookies.jar} - lasting
        for name in notices:
            cookies.delete(name)
        has_sentence = any(text.count(" ") > 1 for text in route(self.final_url)[1].values())
        if not (notices or has_sentence):  # the session has it, and would show it to the user
            await self._landing()

    async def _announce(self, sent: httpx2.Request) -> None:
        """Logs a request that is about to be sent, unless it may not be."""
        tasklet, url, values, log, intends, *_ = self.order
        self.client.check_bounds(sent, is_write=True)
        request = as_the_barrier_sees(sent)
        self._fields = request.fields
        if tasklet.requests and not any(is_of_kind(request, kind) for kind in tasklet.requests):
            raise SurpriseError("the tasklet sent no such request when it was proved")
        write = self._write.but(method=sent.method, url=request.url.partition("?")[0])
        await self.client.await_turn()
        if not log.writes:
            key = run_key(tasklet, url, values, log.secrets)
            log.expect(key, repr(self._arguments.get("before")))
            await intends(write)
        count = len(log.writes) + 1
        log.note_commit(0, SentCommit(write=write, subjects=(subject_of(request),), count=count))
        log.begin(write.but(changes=(), form_edit=None) if log.writes else write)

    def _judge(self, reply: httpx2.Response) -> None:
        if reply.has_redirect_location:
            self.final_url = without_credentials(_location_of(reply))
            self.saves = [(self.saves[0][0], self.final_url)]
        self.refusal = _refusal_in(reply, was_expected=reply.status_code == self._status)
        if reply.status_code in (401, 403):
            self.order.log.note_reply("turned away")
        if self.refusal or reply.status_code != self._status:
            raise SurpriseError(f"the write was answered with {reply.status_code}")

    async def _read_back(self) -> None:
        """A doubled record is a surprise to the check, and the browser's might pass it."""
        surprise, log = None, self.order.log
        try:
            if not await self._play("check"):
                raise SurpriseError("the check is false")
            flaw = await self._damage()
            if self.order.is_alone and not flaw:
                await self._load_list_again()
        except SurpriseError as error:
            surprise, flaw = error, ""
        if flaw := flaw or self._flaw_in_lists():
            log.note_flaw(flaw)
            raise FlawError(flaw)
        if surprise:
            await self._note_if_turned_away()
            raise surprise
        log.settle("confirmed")

    async def _note_if_turned_away(self) -> None:
        if self._reply.has_redirect_location:
            page = await self._landing()
            is_direct = page.url == _location_of(self._reply)
            if is_direct and page.tree and len(page.tree.css("input[type=password]")) == 1:
                self.order.log.note_reply("turned away")

    def _flaw_in_lists(self) -> str:
        comparison = ListComparison(
            list(self.order.values.values()),
            self._entered,
            removes=any(change.new is None for change in self._write.changes),
            may_repeat="before" in self._arguments,
            is_alone=self.order.is_alone,
        )
        flaws = (comparison.flaw(before, after) for before, after in self._before_and_after())
        return next(filter(None, flaws), "")


def _location_of(reply: httpx2.Response) -> str:
    return urljoin(str(reply.request.url), reply.headers["location"])


def _refusal_in(reply: httpx2.Response, was_expected: bool) -> str:
    if reply.has_redirect_location or reply.status_code >= 500:
        return ""
    page = Document("", reply.headers, reply.content)
    notes = (
        [" ".join(node.text().split()) for node in page.tree.css(_COMPLAINTS)] if page.tree else []
    )
    said = next(filter(None, notes), "")[:200]
    if reply.status_code >= 400:
        said = said or ("" if page.tree else reply.text[:200])
        return f"the server answered {reply.status_code}" + (f' ("{said}")' if said else "")
    if said and not was_expected:
        return f'the page says "{said}"'
    return json_error(reply.text)
