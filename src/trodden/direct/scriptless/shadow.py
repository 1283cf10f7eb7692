"""Runs a tasklet with no scripts on the pages of a taped run, and compares the two.

Nothing is sent: each request is answered from the tape, and must be one that the browser made.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import unquote, urlsplit

import httpx2
from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from trodden.browser.bodies import body_fields, request_fields
from trodden.core.tape import Exchange, Stage, Tape, TapedRun
from trodden.core.tasklet import Tasklet
from trodden.core.urls import address, origin
from trodden.core.writes import Write
from trodden.direct.documents import digest
from trodden.direct.errors import ObstacleError, SurpriseError
from trodden.direct.execution import arguments_of
from trodden.direct.scriptless.admission import Way
from trodden.direct.scriptless.familiar import Familiar, Hiding, Recorder
from trodden.direct.scriptless.player import Player
from trodden.direct.scriptless.selectors import alternatives
from trodden.direct.scriptless.showing import typed_words, unshown
from trodden.direct.scriptless.tab import Sending
from trodden.direct.scriptless.visits import OWN_HEADERS, Visit, kind_of_page, note_post


async def way_of(
    run: TapedRun, tasklet: Tasklet, url: str, writes: Sequence[Write], known: Way | None
) -> Way:
    """Raises `ObstacleError` unless it comes to the browser's results and its very write."""
    try:
        return await _Shadow(run, tasklet, url, known).way(writes)
    except SurpriseError as surprise:
        raise ObstacleError(str(surprise)) from None


class _Shadow:
    def __init__(self, run: TapedRun, tasklet: Tasklet, url: str, known: Way | None) -> None:
        self._run, self._arguments = run, arguments_of(tasklet, run.values)
        exchanges = [one for tape in run.tapes.values() for one in tape.exchanges]
        pages = [one for one in exchanges if one.is_page and origin(one.url) == origin(url)]
        if not pages:
            raise ObstacleError("it reaches another origin than its own")
        self._has_fetched = any(one.reply and not one.is_page for one in exchanges)
        self._headers = {name: pages[0].headers.get(name, "") for name in OWN_HEADERS}
        familiar = Familiar(is_scripted=run.tapes["run"].is_scripted)
        for page in pages:
            familiar = familiar.merged(_styles_of(page))
        self._recorder = Recorder(known.familiar.merged(familiar) if known else familiar)
        for write in (exchange for exchange in exchanges if exchange.is_write):
            content_type = write.headers.get("content-type", "")
            self._recorder.browsers_write = body_fields(content_type, write.body)
        values = tuple(run.values.values())
        self._player = Player(
            run.code, url, self._headers, self._recorder, self._load, None, values
        )

    async def way(self, writes: Sequence[Write]) -> Way:
        run, status, missing = self._run, 0, list[str]()
        if writes and "before" in run.tapes:
            self._arguments["before"] = await self._play("before")
        if writes:
            await self._play("first check")
        answer = await self._play("run")
        if writes:
            status, missing = await self._commit(writes)
        elif "first check" in run.tapes or self._player.tab.held:
            raise ObstacleError("it has had nothing to change")
        elif _place_of((await self._player.last_page()).url) != _place_of(self._tape.final_url):
            raise ObstacleError("it ends on another page")
        return Way(
            familiar=self._recorder.known,
            headers={name: value for name, value in self._headers.items() if value},
            status=status,
            unshown=frozenset(missing),
            values=frozenset([digest(dict(run.values))] if run.values else []),
            answers=frozenset([digest(repr(answer))] if answer is not None else []),
            has_fetched=self._has_fetched,
        )

    async def _play(self, stage: Stage) -> object:
        if stage not in self._run.tapes:
            raise ObstacleError(f"its {stage} was not taped")
        self._tape, self._visits = self._run.tapes[stage], list[Visit]()
        value = await self._player.play(stage, self._arguments)
        is_verdict = stage.endswith("check")
        if bool(value) != bool(self._tape.result) if is_verdict else value != self._tape.result:
            raise ObstacleError(f"its {stage.removeprefix('first ')} has another result")
        return value

    async def _commit(self, writes: Sequence[Write]) -> tuple[int, list[str]]:
        held, player = self._player.tab.held, self._player
        writes = writes[: len(writes) - self._tape.beacons]  # outside a commit they are held too
        sent = [exchange for exchange in self._tape.exchanges if exchange.is_write]
        is_one = len(sent) == len(writes) and all(one.method == "GET" for one in writes[:-1])
        if held is None or held.write is None or not is_one:
            raise ObstacleError("its change is not one HTTP request")
        if (exchange := _exchange_for(held.request, self._tape)) is not sent[-1]:
            raise ObstacleError("its write is not the browser's")
        if _edits_in(writes[0]) and _edits_in(writes[0]) != _edits_in(held.write):
            raise ObstacleError("the log would have other old values")
        if exchange.status == 202:
            raise ObstacleError("the site only queues its change")
        note_post(self._recorder, held.request, self._run.values.values())
        if 300 <= exchange.status < 400:
            player.saves = [(player.saves[0][0], exchange.final_url)]

        async def landing() -> Visit:
            return _visit_of(held.request, exchange)

        await self._play("check")
        return exchange.status, await unshown(
            typed_words(held.write), self._visits, landing, self._load
        )

    async def _load(self, sending: Sending) -> Visit:
        exchange = _exchange_for(sending.request, self._tape)
        if sending.write or exchange.method != "GET":
            note_post(self._recorder, sending.request, self._run.values.values())
        self._visits.append(_visit_of(sending.request, exchange))
        return self._visits[-1]


def _exchange_for(request: httpx2.Request, tape: Tape) -> Exchange:
    """The last of its kind, as that page has the token that was sent."""
    own = _content_of(str(request.url), request.headers.get("content-type", ""), request.read())
    nearest: list[str] = []
    for exchange in reversed(tape.exchanges):
        is_alike = exchange.method == request.method and exchange.is_page
        if not is_alike or _path_of(exchange.url) != _path_of(str(request.url)):
            continue
        theirs = _content_of(exchange.url, exchange.headers.get("content-type", ""), exchange.body)
        if own == theirs:
            return exchange
        nearest = nearest or [name for name, _ in (own - theirs) + (theirs - own)]
    if nearest and request.method != "GET":
        raise SurpriseError(f'"{nearest[0]}" is not sent as the browser sends it')
    raise SurpriseError(f"it makes a {request.method} that the browser does not")


def _content_of(url: str, content_type: str, body: bytes) -> Counter[tuple[str, str]]:
    return Counter(request_fields(url, content_type, body))


def _path_of(url: str) -> tuple[str, str]:
    return origin(url), unquote(urlsplit(url).path or "/")


def _place_of(url: str) -> object:
    return _path_of(url), _content_of(url, "", b""), urlsplit(address(url)).fragment


def _visit_of(request: httpx2.Request, exchange: Exchange) -> Visit:
    if exchange.reply is None:
        raise SurpriseError("a page could not be taped")
    content_type = exchange.reply_headers.get("content-type", "")
    return Visit(request, exchange.final_url, exchange.final_status, content_type, exchange.reply)


def _edits_in(write: Write) -> set[tuple[str, str, str]]:
    edits = write.form_edit.fields if write.form_edit else ()
    return {(edit.control.row, edit.old, edit.new) for edit in edits}


def _styles_of(page: Exchange) -> Familiar:
    if page.reply is None:
        return Familiar()
    tree, empty = LexborHTMLParser(page.reply), LexborHTMLParser("")
    hiding: dict[str, frozenset[str]] = {}
    for rule, shown in page.hiding.items():
        for selector in alternatives(rule):
            with suppress(SelectolaxError):  # such as a pseudo-element's
                empty.css(", ".join([selector, *shown]))
                hiding[selector] = frozenset(shown)
    pages: dict[str, Hiding] = {kind_of_page(tree, page.final_status): hiding}
    return Familiar(pages=pages)
