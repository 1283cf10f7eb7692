"""One browser context's side of the barrier: what may pass now, and what was held."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, field
from pathlib import Path

from trodden.core.errors import StepError, TroddenError
from trodden.core.protocols import Permit, Progress, WritePolicy
from trodden.core.site import any_rule_names
from trodden.core.urls import origin
from trodden.core.writes import Gesture, Request, Response


@dataclass
class Gate:
    policy: WritePolicy
    origins: set[str]
    off_limits: tuple[str, ...] = ()
    uploads: tuple[Path, ...] | None = None  # the folders whose files may be uploaded; None for any
    shut_out: Progress | None = (
        None  # if set, nothing at all is fetched from other origins, and it is told of each
    )
    disposable: bool = False  # a sandbox: writes go through
    arriving: bool = False  # the start URL is loading, and may redirect anywhere
    gesture: Gesture = field(default_factory=Gesture)
    permit: Permit | None = None
    held: list[Request] = field(default_factory=list)
    sent: Request | None = None
    response: Response | None = None
    fault: TroddenError | None = (
        None  # why the approved write could not be journaled, and so stayed held
    )
    refused: str = ""  # the last address that was out of bounds
    known_reads: set[str] = field(
        default_factory=set
    )  # addresses that look like writes and were seen not to be
    frame_origins: set[str] = field(default_factory=set)
    pages: set[str] = field(default_factory=set)  # target ids
    documents: int = 0
    wrote: asyncio.Event = field(default_factory=asyncio.Event)  # a write was held or sent
    answered: asyncio.Event = field(default_factory=asyncio.Event)

    def begin(self, gesture: Gesture, permit: Permit | None = None) -> None:
        """A new action starts."""
        self.gesture, self.permit, self.held, self.sent, self.response, self.refused = (
            gesture,
            permit,
            [],
            None,
            None,
            "",
        )
        self.fault = None
        self.wrote.clear()
        self.answered.clear()

    def is_out_of_bounds(self, request: Request, top_level: bool) -> bool:
        foreign = self.shuts_out(request.url)
        leaves = (
            top_level and request.kind == "Document" and origin(request.url) not in self.origins
        )
        if (leaves and (foreign or not self.arriving)) or any_rule_names(
            self.off_limits, request.method, request.url
        ):
            self.refused = request.url
            return True
        return foreign

    def shuts_out(self, url: str) -> bool:
        if self.shut_out is None or origin(url) in self.origins:
            return False
        self.shut_out(origin(url))
        return True

    def stand_in(self) -> Gate:
        """For a request that may be another context's: it gets the same bounds, and no write passes."""
        return Gate(self.policy, self.origins, self.off_limits, shut_out=self.shut_out)

    def file_to_upload(self, name: str) -> Path:
        """Where folders are set, a relative name is inside the first, and no link leads out of them."""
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

    def lets_pass(self, request: Request) -> bool:
        """Decides at once: a request that is left paused is sent when the session ends."""
        if self.permit and self.permit.covers(request):
            permit, self.permit = self.permit, None
            self.wrote.set()
            try:
                permit.journal(request)
            except TroddenError as error:
                self.fault = error
                return False
            self.sent = request
            return True
        if (
            self.disposable
            or (request.method == "GET" and request.url in self.known_reads)
            or not self.policy.is_write(request)
        ):
            return True
        self.held.append(request)
        self.wrote.set()
        return False

    def answer(self, response: Response | None) -> None:
        self.response = response
        self.answered.set()
