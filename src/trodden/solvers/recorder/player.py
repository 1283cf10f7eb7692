"""Plays a script's calls in the recorder's window, in the place of a person."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from playwright.async_api import Dialog, Error, Locator, Page, expect

from trodden.browser.chromium import reason
from trodden.core.errors import StepError
from trodden.solvers.recorder.script import ANSWERS, TYPING, Chain, Command, Link, Script
from trodden.solvers.recorder.watcher import Recorder


@dataclass
class Player:
    script: Script
    _pages: dict[str, Page] = field(default_factory=dict)  # by variable
    _accepts: bool = False

    async def __call__(self, recorder: Recorder) -> None:
        self._pages = {"page": recorder.window.page}
        recorder.window.context.on("dialog", self._answer)
        for command in self.script.commands:
            try:
                await self._play(command, recorder)
            except (Error, AssertionError, AttributeError, TypeError) as error:
                cause = reason(error) if isinstance(error, Error) else str(error).split("\n")[0]
                raise StepError(
                    f"Line {command.line} of the script failed: {cause.rstrip('.')}."
                ) from None
            await recorder.settle()
            if command.popup:
                self._pages[command.popup] = recorder.window.page

    async def _answer(self, dialog: Dialog) -> None:
        with suppress(Error):  # its page has closed
            await (dialog.accept() if self._accepts else dialog.dismiss())

    async def _play(self, command: Command, recorder: Recorder) -> None:
        self._accepts, name = command.accepts, command.call.name
        target = self._resolved(command.target)
        is_a_field = isinstance(target, Locator) and name in TYPING
        if is_a_field and await target.get_attribute("type") == "password":
            recorder.secrets.add(str((command.call.arguments or [""])[0]))
        page = self._pages[command.target.page]
        try:
            await self._called(expect(target) if command.is_assertion else target, command.call)
        except Error:
            if not page.is_closed() or page is self._pages["page"]:
                raise
        if name in ANSWERS:
            read = target.input_value if name == "to_have_value" else target.inner_text
            recorder.moves.marked = (await read()).strip()

    def _resolved(self, value: Any) -> Any:
        if not isinstance(value, Chain):
            return value
        found: Any = self._pages[value.page]
        for link in value.links:
            found = (
                getattr(found, link.name) if link.arguments is None else self._called(found, link)
            )
        return found

    def _called(self, subject: object, link: Link) -> Any:
        options = {name: self._resolved(value) for name, value in (link.options or {}).items()}
        return getattr(subject, link.name)(*map(self._resolved, link.arguments or ()), **options)
