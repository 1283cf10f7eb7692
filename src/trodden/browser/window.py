"""One browser context: its current page, what that shows, and when it has settled."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.resources import files
from itertools import count
from pathlib import Path
from typing import Any

from playwright.async_api import (
    BrowserContext,
    Dialog,
    Download,
    ElementHandle,
    Error,
    Frame,
    Page,
    Request,
    Response,
)

from trodden.browser.chromium import reason
from trodden.browser.gate import Gate
from trodden.browser.storage import state_of
from trodden.core.errors import StepError
from trodden.core.files import make_private
from trodden.core.page import Line, Notice, Snapshot
from trodden.core.states import State
from trodden.core.urls import origin
from trodden.core.writes import Gesture

MAX_NODES = 200_000
MAX_TEXT = 500_000
MAX_FRAMES = 30
_SCRIPTS = (
    "channels",
    "tree",
    "names",
    "layers",
    "records",
    "facts",
    "controls",
    "lists",
    "layout",
    "settle",
    "widgets",
    "outline",
    "main",
)
_QUIET_MS = 1500  # a page that never rests is read after this long
_FETCH_S = 4.0  # a request that stays open longer is taken for a long poll
_LOAD_S = 30.0
_DATA = ("document", "xhr", "fetch")
_AWAITED = ("document", "xhr", "fetch", "script", "stylesheet")


@cache
def page_script(names: tuple[str, ...] = _SCRIPTS, preamble: str = "") -> str:
    folder = files(__package__).joinpath("scripts")
    return "\n".join(
        [
            "(() => {",
            preamble,
            *(folder.joinpath(f"{name}.js").read_text("utf-8") for name in names),
            "})();",
        ]
    )


class Window:
    def __init__(self, context: BrowserContext, gate: Gate, endless: set[str]) -> None:
        """`endless` has the addresses whose requests have stayed open, in any window."""
        self.context, self.gate, self._endless = context, gate, endless
        self.downloads: list[Download] = []
        self.alerts: list[Notice] = []
        self.attended = False  # a person is at the window, and answers its dialogs
        self.confirms = True  # else a dialog that asks is dismissed
        self.reply: str | None = None  # to a dialog that asks for text
        self.dismissed: list[str] = []  # the questions of such dialogs
        self.outlined = False  # its snapshots have the page's tree
        self.brisk = False  # a page that has begun no request, timer or animation is read at once
        self.heap = 0  # the bytes that the page's scripts held when it was last still
        self._settled = -1  # `_started`, when the page was last still
        self._pages: list[Page] = []
        self._frames: list[Frame] = []
        self._open: dict[Request, float] = {}  # each with the time at which to stop waiting for it
        self._started = 0
        self.statuses: list[int] = []  # of the pages that were loaded
        self._failures: list[str] | None = None  # see `fetching_all`
        self._polls: set[str] = set()  # the addresses that have ever been endless here
        self._changed = asyncio.Event()
        context.on("page", self._page_opened)
        context.on("close", self._closed)
        context.on("dialog", self._dialog)
        context.on("request", self._request_began)
        context.on("response", self._answered)
        context.on("requestfinished", self._request_ended)
        context.on("requestfailed", self._request_ended)

    @property
    def page(self) -> Page:
        """The newest tab or popup that is still open."""
        for page in reversed(self._pages):
            if not page.is_closed():
                return page
        raise StepError("The page closed itself.")

    async def leave_popups(self) -> None:
        for page in self._pages[1:]:
            await page.close()

    def _page_opened(self, page: Page) -> None:
        self._pages.append(page)
        page.on("download", lambda download: self.downloads.append(download))
        page.on("framenavigated", self._frame_navigated)
        page.on("close", self._page_closed)
        self._changed.set()

    def _page_closed(self, page: Page) -> None:
        """Playwright reports no end for what a popup was fetching when it closed itself."""
        for request in list(self._open):
            with suppress(Error):  # a worker's request has no frame
                if request.frame.page is page:
                    del self._open[request]
        self._changed.set()

    def _closed(self, _: BrowserContext) -> None:
        """Nothing that is being waited for will come."""
        self.forget_requests()
        self._changed.set()
        self.gate.abandon()

    def _frame_navigated(self, frame: Frame) -> None:
        if frame.parent_frame is None:
            self.gate.shown_url = frame.url
        self._started += 1

    async def _dialog(self, dialog: Dialog) -> None:
        """Accepting is safe, as the write that follows meets the barrier.

        A question is a sign that there is one.
        """
        if dialog.type == "confirm" and self.confirms:
            self.gate.gesture = self.gate.gesture.but(purpose="effect")
        if self.attended:
            return
        if dialog.type == "alert":
            self.alerts.append(Notice(kind="info", text=dialog.message[:300]))
        answers = {"confirm": self.confirms, "prompt": self.confirms and self.reply is not None}
        with suppress(Error):  # its page has closed
            if answers.get(dialog.type, True):
                await dialog.accept(self.reply)
            else:
                self.dismissed.append(dialog.message[:300])
                await dialog.dismiss()

    def _request_began(self, request: Request) -> None:
        # A shared worker's script is fetched with none of the page's headers, and its end is never
        # reported.
        is_workers = request.resource_type == "script" and "user-agent" not in request.headers
        if (
            request.resource_type in _AWAITED
            and not is_workers
            and _bare(request) not in self._endless
        ):
            is_awaited = request.resource_type == "document" or self._is_needed(request)
            patience = _LOAD_S if is_awaited else _FETCH_S
            self._open[request] = asyncio.get_running_loop().time() + patience
            self._started += 1

    def _answered(self, response: Response) -> None:
        if response.request.resource_type == "document":
            self.statuses.append(response.status)
        if response.status >= 500 or response.status in (401, 403, 429):
            self._note_failure(response.request, f"was answered with {response.status}")

    def _request_ended(self, request: Request) -> None:
        self._open.pop(request, None)
        if not request.failure and _bare(request) in self._endless:
            self._endless.discard(_bare(request))
            self._polls.add(_bare(request))
        if request.failure and "ERR_ABORTED" not in request.failure:
            self._note_failure(request, "failed")
        self._changed.set()

    @contextmanager
    def fetching_all(self) -> Iterator[list[str]]:
        """Meanwhile the site's data is waited for as long as a page is. It lists what fails."""
        self._failures = []
        try:
            yield self._failures
        finally:
            self._failures = None

    def _is_needed(self, request: Request) -> bool:
        if self._failures is None or request.resource_type not in _DATA:
            return False
        is_a_poll = _bare(request) in self._polls or _bare(request) in self._endless
        return origin(request.url) in self.gate.origins and not is_a_poll

    def _note_failure(self, request: Request, how: str) -> None:
        if self._failures is not None and self._is_needed(request):
            self._failures.append(f"{request.method} {_bare(request)} {how}")

    def forget_requests(self) -> None:
        """The page is about to be left, and Playwright reports no end for what it was still
        fetching.
        """
        self._open.clear()

    def take_as_still(self) -> None:
        """The caller knows that the page has finished loading."""
        self.forget_requests()
        self._settled = self._started

    async def settle(self) -> None:
        """Returns when no request is open, no tab is opening and every frame is still."""
        for _ in range(10):
            await self._idle()
            started = self._started
            quiet = (
                f"window.__trodden?.quiet({_QUIET_MS},"
                f" {int(self.brisk and started == self._settled)})"
            )
            try:
                self.heap = (
                    await asyncio.gather(*(frame.evaluate(quiet) for frame in self._live_frames()))
                )[0] or 0
            except Error as error:
                if not _is_navigation(error):
                    raise
                continue
            if started == self._started and len(self.gate.pages) <= len(self._pages):
                self._settled = started
                return

    async def at_rest(self, leaving: str = "") -> Snapshot:
        """The page once it has settled. The focus first moves off the control `leaving`."""
        main, *inner = self._live_frames()
        if self.brisk and not inner and self._nothing_began():
            with suppress(Error):  # whatever it was, the long way meets it again
                given = [leaving.partition(":")[2], _QUIET_MS, self._limits(main)]
                read = await main.evaluate("given => window.__trodden?.readAtRest(...given)", given)
                if (
                    read
                    and self._nothing_began()
                    and not self.alerts
                    and len(self._live_frames()) == 1
                ):
                    self.heap = read[0] or 0
                    return Snapshot.model_validate_json(read[1])
        elif leaving:
            await self.call(leaving, "leave")
        await self.settle()
        return await self.snapshot()

    def _nothing_began(self) -> bool:
        return self._started == self._settled and len(self.gate.pages) <= len(self._pages)

    async def _idle(self) -> None:
        now = asyncio.get_running_loop().time
        tab_deadline = now() + _FETCH_S
        while True:
            deadline = max(
                [
                    *self._open.values(),
                    tab_deadline if len(self.gate.pages) > len(self._pages) else 0,
                ]
            )
            self._changed.clear()
            try:
                if deadline <= now():
                    return
                async with asyncio.timeout_at(deadline):
                    await self._changed.wait()
            except TimeoutError:
                for request in self._open:
                    self._note_failure(request, "was not answered")
                self._endless |= {
                    _bare(request) for request in self._open if request.resource_type != "document"
                }
                self.gate.pages = set(
                    list(self.gate.pages)[: len(self._pages)]
                )  # a tab that closed before it showed

    def _live_frames(self) -> list[Frame]:
        return [frame for frame in self.page.frames if frame.url and not frame.is_detached()][
            :MAX_FRAMES
        ] or [self.page.main_frame]

    async def snapshot(self) -> Snapshot:
        for _ in range(3):
            try:
                return await self._snapshot()
            except Error as error:
                if "page too large" in error.message:
                    raise StepError(
                        f"The page has more than {MAX_NODES:,} elements, which is the limit."
                    ) from None
                if not _is_navigation(error):
                    raise
                await self.settle()
        raise StepError("The page keeps navigating.")

    async def _snapshot(self) -> Snapshot:
        main, *inner = self._live_frames()
        page = await self._read(main)
        for frame in inner:
            if await _shows(frame, page.modal):
                part = await self._read(frame)
                joined = {
                    name: getattr(page, name) + getattr(part, name)
                    for name in ("elements", "records", "facts", "headings", "notices")
                }
                framed = (
                    Line(depth=0, role="frame"),
                    *(each.but(depth=each.depth + 1) for each in part.tree),
                )
                page = page.but(
                    text=f"{page.text}\n{part.text}",
                    tree=page.tree + framed * self.outlined,
                    **joined,
                )
        return page.but(notices=(*page.notices, *self.alerts)) if self.alerts else page

    def _limits(self, frame: Frame) -> dict[str, object]:
        if frame not in self._frames:
            self._frames.append(frame)
        return {
            "prefix": f"{self._frames.index(frame)}:",
            "maxNodes": MAX_NODES,
            "maxText": MAX_TEXT,
            "outlined": self.outlined,
        }

    async def _read(self, frame: Frame) -> Snapshot:
        read = await frame.evaluate(
            "limits => window.__trodden?.snapshot(limits)", self._limits(frame)
        )
        return Snapshot.model_validate_json(read) if read else Snapshot(url=frame.url)

    async def storage(self) -> State:
        return await state_of(self.context)

    async def save_downloads(self, folder: Path) -> list[Path]:
        """Never over an older file."""
        saved = []
        for download in self.downloads:
            name = Path(Path(download.suggested_filename).name)
            names = (f"{name.stem} ({n}){name.suffix}" if n else name for n in count())
            saved.append(next(folder / free for free in names if not (folder / free).exists()))
            try:
                folder.mkdir(parents=True, exist_ok=True, mode=0o700)
                await download.save_as(saved[-1])
                make_private(saved[-1])
            except Error as error:
                raise StepError(f"The download of {name} failed: {reason(error)}.") from None
        self.downloads.clear()
        return saved

    async def close(self) -> None:
        self.gate.begin(Gesture())
        with suppress(Error):  # the browser is gone already
            await self.context.close()

    def frame_of(self, ref: str) -> Frame:
        return self._frames[int(ref.partition(":")[0])]

    async def call(self, ref: str, function: str) -> Any:
        """As `ask`, with no handle: Playwright sets a large script up in each document where one is
        used. None if it has left.
        """
        call = (
            "([ref, name]) => { const el = __trodden.element(ref); return el &&"
            " __trodden[name](el); }"
        )
        return await self.frame_of(ref).evaluate(call, [ref.partition(":")[2], function])

    async def handle(self, ref: str) -> ElementHandle:
        found = await self.frame_of(ref).evaluate_handle(
            "ref => __trodden.element(ref)", ref.partition(":")[2]
        )
        if element := found.as_element():
            return element
        raise StepError("The control has left the page.")


async def ask(handle: ElementHandle, function: str, argument: object = None) -> Any:
    """Calls a function of `widgets.js` on an element."""
    return await handle.evaluate(
        "(el, [name, argument]) => __trodden[name](el, argument)", [function, argument]
    )


async def related(handle: ElementHandle, function: str) -> ElementHandle | None:
    return (
        await handle.evaluate_handle("(el, name) => __trodden[name](el)", function)
    ).as_element()


async def _shows(frame: Frame, under_modal: bool) -> bool:
    element = await frame.frame_element()
    box = await element.bounding_box()
    return (
        box is not None
        and box["width"] > 4
        and box["height"] > 4
        and (not under_modal or await ask(element, "aim"))
    )


def _bare(request: Request) -> str:
    return request.url.partition("?")[0]


def _is_navigation(error: Error) -> bool:
    gone = (
        "context was destroyed",
        "detached",
        "Cannot find context",
        "navigat",
        "page, context or browser has been closed",
    )
    return any(words in error.message for words in gone)
