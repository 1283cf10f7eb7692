"""One browser context's side of the barrier: what may pass now, and what was held."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, field
from pathlib import Path

from trodden.core.errors import StepError, TroddenError
from trodden.core.protocols import Permit, Progress, WritePolicy
from trodden.core.rules import rule_naming
from trodden.core.urls import origin
from trodden.core.writes import Gesture, Request, Response, Ruling


@dataclass(eq=False)
class Sent:
    """A write that has left."""

    request: Request
    response: Response | None = None  # None also where the connection broke
    answered: asyncio.Event = field(default_factory=asyncio.Event)

    def answer(self, response: Response | None) -> None:
        self.response = response
        self.answered.set()


@dataclass
class Gate:
    policy: WritePolicy
    origins: set[str]
    off_limits: tuple[str, ...] = ()
    uploads: tuple[Path, ...] | None = None  # the folders whose files may be uploaded; None for any
    # If set, nothing at all is fetched from other origins, and it is told of each.
    shut_out: Progress | None = None
    unneeded: tuple[str, ...] = ()  # the kinds of request that are not worth loading
    disposable: bool = False  # a sandbox: writes go through
    arriving: bool = False  # the start URL is loading, and may redirect anywhere
    untouched: bool = True  # nothing has been held or typed
    loading: str = ""  # the URL that has been loading since the last action
    shown_url: str = ""
    gesture: Gesture = field(default_factory=Gesture)
    permit: Permit | None = None
    held: list[Request] = field(default_factory=list)
    sent_now: list[Sent] = field(default_factory=list)  # since `begin`
    all_sent: list[Sent] = field(default_factory=list)
    fault: TroddenError | None = None  # why a write could not be logged, and so stayed held
    refused: str = ""  # the last URL that was out of bounds
    known_reads: set[str] = field(default_factory=set)  # URLs that only look like writes
    frame_origins: set[str] = field(default_factory=set)
    pages: set[str] = field(default_factory=set)  # target ids
    documents: int = 0
    wrote: asyncio.Event = field(default_factory=asyncio.Event)  # a write was held or sent
    _left_url: str = ""  # of the page before the one that is loading

    @property
    def sent(self) -> Request | None:
        """The first write since `begin`."""
        return self.sent_now[0].request if self.sent_now else None

    def begin(self, gesture: Gesture, permit: Permit | None = None) -> None:
        """Forgets what was held and sent so far, and starts an action."""
        self.permit, self.held, self.sent_now, self.fault = permit, [], [], None
        self.wrote.clear()
        self.act(gesture)

    def act(self, gesture: Gesture) -> None:
        """What the page sends from now on, it does not send by itself."""
        self.gesture, self.loading, self.refused = gesture, "", ""

    def begins_to_load(self, url: str, top_level: bool, redirected: bool) -> None:
        self.documents += not redirected
        self.frame_origins.add(origin(url))
        if top_level:
            self.loading, self._left_url = url, self.shown_url

    def is_loading(self, referrer: str) -> bool:
        """Whether a request is from the page that is loading, and not from the one it replaces."""
        if not self.loading:
            return False
        may_be_the_last_pages = self._left_url.startswith(referrer or "http")
        return referrer == self.loading or not may_be_the_last_pages

    def is_out_of_bounds(self, request: Request, top_level: bool) -> bool:
        foreign = self.shuts_out(request.url)
        leaves = (
            top_level and request.kind == "Document" and origin(request.url) not in self.origins
        )
        if (leaves and (foreign or not self.arriving)) or rule_naming(self.off_limits, request):
            self.refused = request.url
            return True
        return foreign

    def shuts_out(self, url: str) -> bool:
        if self.shut_out is None or origin(url) in self.origins:
            return False
        self.shut_out(origin(url))
        return True

    def stand_in(self) -> Gate:
        """For a request that may be another context's: the same bounds, and no write passes."""
        return Gate(self.policy, self.origins, self.off_limits, shut_out=self.shut_out)

    def file_to_upload(self, name: str) -> Path:
        """Where folders are set, a relative name is inside the first, and no link leads out."""
        path = Path(*(self.uploads or ())[:1], Path(name).expanduser())
        if self.uploads == ():
            raise StepError(f"The file {name} was not read: this server uploads no local file.")
        if self.uploads is not None and not any(
            path.resolve().is_relative_to(folder.resolve()) for folder in self.uploads
        ):
            raise StepError(f"The file {name} is outside the folder that --files names.")
        if not path.is_file():
            raise StepError(f"There is no file {path} to upload.")
        return path

    def rule_on(self, request: Request) -> Ruling:
        """Decides at once: a request that is left paused is sent when the session ends."""
        ruling = self.policy.rule_on(request)
        if request.method == "GET" and request.url in self.known_reads:
            ruling = Ruling(action="pass", rule="it is known to change nothing")
        if self.permit and ruling.action != "ignore":
            try:
                ruling = self.permit.rule_on(request, ruling)
            except TroddenError as error:
                self.fault = error
                self.wrote.set()
                return Ruling(action="hold", rule="it could not be logged")
        if ruling.action == "hold" and self.disposable:
            return Ruling(action="pass", rule="the site is a sandbox")
        if ruling.action == "send":
            self.sent_now.append(sent := Sent(request))
            self.all_sent.append(sent)
        elif ruling.action == "hold":
            self.held.append(request.but(rule=ruling.rule))
            self.untouched &= request.kind == "Ping"  # a page cannot tell that a beacon failed
        if ruling.action in ("send", "hold"):
            self.wrote.set()
        return ruling

    def abandon(self) -> None:
        """The context has closed, so no response will come."""
        for sent in self.all_sent:
            sent.answered.set()
