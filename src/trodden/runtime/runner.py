"""Runs code in one window: serves its calls, follows its forms, and opens its commit blocks."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import urljoin

import greenback
from pydantic import Field

from trodden import tasklet as helpers
from trodden.core.errors import ModelError
from trodden.core.frozen import Frozen
from trodden.core.page import Element, Snapshot
from trodden.core.prompts import DATA, quoted
from trodden.core.urls import origin
from trodden.core.writes import APP, Change, Write
from trodden.runtime import proxy as api
from trodden.runtime.act import Act
from trodden.runtime.approval import NO_BARRIER
from trodden.runtime.blocks import Block, Rehearsal
from trodden.runtime.calls import arguments_of_call
from trodden.runtime.driver import Driver, Listener
from trodden.runtime.errors import OutOfActionsError, ProgramError, UnsureError
from trodden.runtime.failures import explained
from trodden.runtime.forms import FormWatch
from trodden.runtime.healing import LOCATING_HELPERS, Healer, healable_places
from trodden.runtime.program import parse
from trodden.runtime.proxy import Origin, Proxy
from trodden.runtime.pure import PURE
from trodden.runtime.sandbox import Call, Sandbox, SandboxError, open_sandbox
from trodden.runtime.taping import Taper
from trodden.tasklet.errors import NoElement
from trodden.tasklet.labels import labelled_values

if TYPE_CHECKING:
    from trodden.runtime.session import Session

MAX_CALL_DEPTH = 4
_LATE_ELEMENT_S = 3.0
_KEPT_ACTS = 60


@dataclass(frozen=True)
class Step:
    text: str
    page: Snapshot  # before it
    element: Element | None
    url: str = ""  # after it


@dataclass
class Runner(Listener):
    session: Session
    driver: Driver
    forms: FormWatch = field(default_factory=FormWatch)
    new_block: Callable[[Runner], Block] | None = None  # None where the code may not commit
    healer: Healer | None = None
    taper: Taper | None = None
    steps: list[Step] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    block: Block | None = None  # that is open
    extras: dict[str, Callable[..., Any]] = field(default_factory=dict)  # more names for the code
    output: str = ""  # what the code has printed
    acts: list[Act] = field(default_factory=list)  # the latest, since the last commit
    typed: list[str] = field(default_factory=list)  # each text that it has entered
    actions: int = 0  # how many it has done in all
    most_actions: int | None = None
    asks_for_each_action: bool = False  # as nothing holds it back, and no plan has shown it
    skipped: str = ""  # the reason that the code last gave to `skip`
    awaits_start: bool = False  # its page is blank until the code first uses it
    _is_skipping: bool = False
    _is_paging: bool = False
    _url: str = ""  # of the called tasklet that is running
    _places: Mapping[tuple[int, int], int] = field(default_factory=dict)
    _depth: int = 0
    _block_url: str = ""
    _sandbox: Sandbox | None = None
    _stack: AsyncExitStack = field(default_factory=AsyncExitStack)

    def __post_init__(self) -> None:
        self.driver.listener = self

    async def call(self, code: str, function: str, values: Mapping[str, object]) -> Any:
        """Runs a function of a program, with those of the values that it takes."""
        arguments = parse(code).arguments_for(function, values)
        given = {name: self.session.stand_ins.hide(value) for name, value in arguments.items()}
        outer, self._places = self._places, {}
        if self.healer and not self._depth:
            self._places = healable_places(code)
        try:
            async with open_sandbox(self._serve) as sandbox:
                return await self._run(sandbox, code, function, given)
        finally:
            self._places = outer

    async def run_code(self, code: str) -> Any:
        """Runs loose code. Its variables last until code is stopped from outside."""
        sandbox = self._sandbox or await self._stack.enter_async_context(open_sandbox(self._serve))
        self._sandbox = None
        try:
            value = await self._run(sandbox, code, None, {})
        except ProgramError:
            self._sandbox = sandbox
            raise
        self._sandbox = sandbox
        return value

    async def _run(
        self, sandbox: Sandbox, code: str, function: str | None, given: Mapping[str, object]
    ) -> Any:
        page, url = self.driver.page, self._url or self.session.url
        try:
            value = await sandbox.load(code, {"page": page, "URL": url})
            if function:
                value = await sandbox.call(function, page, url, given)
            await self._start(None)
            if self.taper and not self._depth:
                self.taper.end_function(value)
        except SandboxError as error:
            if self._is_skipping:
                self._is_skipping = False
                return None
            raise await explained(error, self.driver, self.session.signs_in) from None
        finally:
            self.output, sandbox.output = self.output + sandbox.output, ""
            if self.block and not self._depth:
                self._leave_block()
        return value

    async def end_code(self) -> None:
        """Ends the sandbox of `run_code`, and with it the variables."""
        self._sandbox = None
        await self._stack.aclose()

    async def close(self) -> None:
        await self.end_code()
        await self.driver.close()

    async def _start(self, call: Call | None) -> str:
        """Loads the start page, unless this first call goes elsewhere. Returns where."""
        if not self.awaits_start or (call and call.receiver is None and call.name in PURE):
            return ""
        self.awaits_start = False
        if call and call.name == "goto" and call.arguments:
            url = urljoin(self.session.url, str(call.arguments[0]))
            if self.session.replaces_start(url):
                return url
        await self.session.arrive(self)
        return ""

    async def _serve(self, call: Call) -> Any:
        if url := await self._start(call):
            call = call._replace(arguments=(url,))
        return await (self.taper.serve(call, self._do) if self.taper else self._do(call))

    async def _do(self, call: Call) -> Any:
        if call.receiver and call.receiver.has_attribute(call.name):
            return getattr(call.receiver, call.name)
        if isinstance(self.block, Rehearsal) and call.name in api.WAITS:
            self.block.before_wait()
        place = self._places.get(call.span) if call.span else None
        if isinstance(call.receiver, Proxy):
            value = await _blocking(call.receiver.method(call.name), call)
            if place is not None:
                value.origin = Origin(place, call.receiver)
            return value
        own: dict[str, Callable[..., Any]] = {
            "_begin_commit": self._begin_commit,
            "_end_commit": self._end_commit,
            "reopen": self._reopen,
            "open_result": self._open_result,
            "download": self.driver.download,
            "call": partial(self._call_tasklet, "run"),
            "call_before": partial(self._call_tasklet, "before"),
            "call_check": partial(self._call_tasklet, "check"),
            "skip": self._skip,
            "ask": self._ask,
        }
        if function := (self.extras | own).get(call.name):
            return await function(*call.arguments, **call.options)
        if call.name not in helpers.__all__:
            raise NameError(f"name {call.name!r} is not defined")
        if call.name in LOCATING_HELPERS:
            return await self._locate(call, place)
        if call.name == "table":
            return await self._read_table(call)
        return _named(await _blocking(self.driver.helper(call.name), call), call)

    async def _read_table(self, call: Call) -> Any:
        """A list whose next part fails to come looks like one that has ended."""
        self._is_paging = True
        try:
            with self.driver.fetching_all() as failures:
                rows = await _blocking(self.driver.helper("table"), call)
        finally:
            self._is_paging = False
        if failures:
            raise RuntimeError(f"The list was cut short after {len(rows):,} rows: {failures[0]}.")
        return rows

    async def _locate(self, call: Call, place: int | None) -> Any:
        """A helper looks once. Here it may be healed, or look again as the page changes."""
        deadline = asyncio.get_running_loop().time() + _LATE_ELEMENT_S
        while True:
            try:
                value = _named(await _blocking(self.driver.helper(call.name), call), call)
            except NoElement:
                if place is not None and (healed := await self._heal(call, place)) is not None:
                    return healed
                left = deadline - asyncio.get_running_loop().time()
                if left <= 0 or not await self.driver.page_changes(left):
                    raise
                continue
            if place is not None and isinstance(value, Proxy):
                value.origin = Origin(place, call.arguments[0])
            elif place is not None and self.healer:
                self.healer.note_label(place, call.arguments[1], await _values_in(call))
            return value

    async def _heal(self, call: Call, place: int) -> Any:
        assert self.healer
        scope = call.arguments[0]
        if call.name == "value_of":
            label = self.healer.successor_label(place, await _values_in(call))
            return label and await _blocking(
                helpers.value_of, call._replace(arguments=(scope, label))
            )
        locator = await self.healer.successor(self.driver, place, scope)
        return locator and _named(scope.wrapped(locator, ""), call)

    async def found(self, locator: Proxy) -> None:
        if self.healer and locator.origin:
            await self.healer.note(self.driver, locator.origin.place, locator.target())
            locator.origin = None

    async def lost(self, locator: Proxy) -> None:
        if self.healer and (made := locator.origin):
            if successor := await self.healer.successor(self.driver, made.place, made.scope):
                locator.target = lambda: successor

    async def before(self, act: Act) -> None:
        if act.element and act.element.takes_a_secret and act.method in api.INPUTS:
            self.session.secrets.add(str(act.arguments[0]) if act.arguments else "")
        if self.taper:
            await self.taper.note_act(act)
        if self.actions == self.most_actions:
            raise OutOfActionsError
        self.acts, self.actions = [*self.acts[-_KEPT_ACTS:], act], self.actions + 1
        if self.asks_for_each_action:
            action = Change(field="action", old=None, new=str(act))
            write = Write(method=APP, url=self.driver.url, record=act.page.title, changes=(action,))
            await self.session.approve_reached(self, write, (NO_BARRIER,))
        if self.new_block is None or (self._is_paging and not self.block):
            return
        self.forms.see(act.page, *await self.driver.hidden_fields())
        self.forms.foresee(act)
        if text := act.entered_text(is_committing=self.block is not None):
            self.typed.append(text)
        if self.block:
            self.block.acts = self.block.acts if self.block.has_written else self.acts
            await self.block.before_action()

    async def pages(self) -> list[Snapshot]:
        """Before each of `acts`, and now."""
        return [*(act.page for act in self.acts), await self.driver.look()]

    async def after(self, act: Act) -> None:
        if self.new_block and not self._is_paging:
            text = self.session.secrets.mask(str(act))
            self.steps.append(Step(text, act.page, act.element, self.driver.url))
            await self.session.stepped(self)
        if self.block:
            self.block.after_action()

    async def _begin_commit(self, reply: str | None) -> None:
        if self.new_block is None:
            raise RuntimeError("Only `run` may commit.")
        if self.block:
            raise RuntimeError("A commit cannot stand inside another.")
        self.block, self._block_url = self.new_block(self), self.driver.url
        self.blocks.append(self.block)
        self.driver.answer_dialogs(confirms=True, reply=reply)
        self.typed += [reply] if reply else []
        if isinstance(self.block, Rehearsal):
            self.driver.gate.permit = self.block

    async def _end_commit(self, failed: bool) -> bool:
        assert self.block
        block, gate = self.block, self.driver.gate
        try:
            return await block.finish(failed)
        finally:
            self._leave_block()
            if block.requests and not isinstance(block, Rehearsal):
                self.session.note_save(self._block_url, gate.shown_url, block.requests)

    def _leave_block(self) -> None:
        self.block = self.driver.gate.permit = None
        self.driver.answer_dialogs(confirms=False)
        self.forms.leave_record()
        self.acts = []
        self.driver.forget_page()

    async def _reopen(self, page: Proxy, number: int = -1) -> bool:
        saves = self.session.saves[number:]
        return bool(saves) and await self._go(saves[0][0])

    async def _open_result(self, page: Proxy, number: int = -1) -> bool:
        saves = self.session.saves[number:]
        return bool(saves) and saves[0][0] != saves[0][1] and await self._go(saves[0][1])

    async def _go(self, url: str) -> bool:
        await greenback.with_portal_run_sync(self.driver.page.goto, url)
        return all(status < 400 for status in self.driver.statuses[-1:])

    async def _skip(self, reason: str) -> None:
        if self.new_block is None or self.block:
            raise RuntimeError("Only `run` may skip, and not inside a commit.")
        self.skipped, self._is_skipping = str(reason) or "the tasklet found nothing to do", True
        raise SystemExit

    async def _call_tasklet(
        self, function: str, page: Proxy, tasklet: str, /, **values: object
    ) -> Any:
        """After one on another site, the page is the caller's start page."""
        if self._depth == MAX_CALL_DEPTH:
            raise RuntimeError(f"Tasklets may call each other only {MAX_CALL_DEPTH} deep.")
        called = self.session.find_tasklet(tasklet)
        if called is None or called.draft:
            raise LookupError(f"The library has no tasklet {tasklet!r} that has been carried out.")
        arguments = arguments_of_call(called, function, values)
        own_url, own_names = self._url or self.session.url, self.forms.arguments
        await self._go(url := self.session.start_of(called))
        self._depth, self._url = self._depth + 1, url
        self.forms.arguments = (*own_names, *map(str, values.values()))
        try:
            value = await self.call(called.code, function, arguments)
        finally:
            self._depth, self._url, self.forms.arguments = self._depth - 1, own_url, own_names
        if origin(url) != origin(own_url):
            await self._go(own_url)
        return value

    async def _ask(self, text: str, question: str) -> str:
        session = self.session
        if session.model is None:
            raise UnsureError(
                f'the tasklet needs a model (--model) to answer "{question}" of: {text}'
            )
        prompt = session.secrets.mask(f"{question}\nText: {quoted(text)}")
        try:
            reading = await session.model.ask(Reading, f"Answer from the text. {DATA}", prompt)
        except ModelError as error:
            raise UnsureError(f'"{question}" was not answered. {error}'.rstrip(".")) from None
        return reading.answer


class Reading(Frozen):
    """What the text says."""

    answer: Annotated[str, Field(description="The value alone.")]


async def _blocking(function: Callable[..., Any], call: Call) -> Any:
    return await greenback.with_portal_run_sync(lambda: function(*call.arguments, **call.options))


async def _values_in(call: Call) -> dict[str, str]:
    return await greenback.with_portal_run_sync(labelled_values, call.arguments[0])


def _named(value: Any, call: Call) -> Any:
    """A helper's locator goes by the call that made it."""
    if isinstance(value, Proxy):
        words = [repr(argument) for argument in call.arguments[1:]]
        value.code = f"{call.name}({', '.join([str(call.arguments[0]), *words])})"
    return value
