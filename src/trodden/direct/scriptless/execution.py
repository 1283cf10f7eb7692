"""One run on pages with no scripts."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import httpx2

from trodden.core.tape import Stage
from trodden.direct.comparison import damage_in_form, list_among
from trodden.direct.documents import Document
from trodden.direct.errors import SurpriseError
from trodden.direct.execution import DirectExecution
from trodden.direct.scriptless.admission import Way
from trodden.direct.scriptless.familiar import Observer
from trodden.direct.scriptless.player import Player
from trodden.direct.scriptless.showing import typed_words, unshown
from trodden.direct.scriptless.tab import Sending
from trodden.direct.scriptless.visits import Visit, note_post, visit_of


class _StaleError(SurpriseError):
    """A page that an earlier function has loaded may no longer have the latest token."""


@dataclass
class ScriptlessExecution(DirectExecution):
    way: Way

    def __post_init__(self) -> None:
        order = self.order
        self._observer = Observer(self.way.familiar)
        self._player = Player(
            order.tasklet.code,
            order.url,
            self.way.headers,
            self._observer,
            self._load,
            order.sandboxes,
            tuple(order.values.values()),
        )
        self._visits: list[Visit] = []  # since the write, once that is sent
        self._reusable: dict[str, Visit] = {}  # by URL
        self._reuses = True
        self._landed: Visit | None = None

    @property
    def _status(self) -> int:
        return self.way.status

    async def _play(self, stage: Stage) -> Any:
        try:
            return await self._play_once(stage)
        except _StaleError:
            if stage == "run" and self.order.log.writes:
                raise
            self._reusable, self._reuses = {}, False
            return await self._play_once(stage)

    async def _play_once(self, stage: Stage) -> Any:
        self._player.saves = self.saves if stage == "check" else []
        value = await self._player.play(stage, self._arguments)
        if held := self._player.tab.held:
            self._require_fresh(held)
        return value

    def _require_fresh(self, sending: Sending) -> None:
        if sending.source and sending.source is not self._visits[-1]:
            raise _StaleError("a form's page is not the last that was loaded")

    async def _load(self, sending: Sending) -> Visit:
        """A page is loaded once, unless it may leave a choice in the session, as a redirect may."""
        request, is_get = sending.request, sending.request.method == "GET"
        if is_get and not sending.write and str(request.url) in self._reusable:
            return self._reusable[str(request.url)]
        if sending.write or not is_get:
            self._require_fresh(sending)
            note_post(self._observer, request, self.order.values.values())
        may_write = sending.write is not None and self.client.may_write(request)
        if may_write and sending.write:
            self._write, self.saves = sending.write, self._player.saves
            await self._announce(request)
        status, response = await self.client.read(request, may_write)
        self._visits.append(visit := visit_of(request, response))
        if self._reuses and is_get and status == 200 and not may_write:
            self._reusable[str(request.url)] = visit
        else:
            self._reusable = {}
        return visit

    async def _end_reading(self) -> None:
        page = await self._player.last_page()
        if page.status >= 400:
            raise SurpriseError(f"the last page was answered with {page.status}")
        self.final_url = page.url

    async def _prepare(self) -> httpx2.Request:
        held = self._player.tab.held
        if held is None or held.write is None:
            raise SurpriseError("the program has reached no commit")
        note_post(self._observer, held.request, self.order.values.values())
        self._held, self._write, self.saves = held, held.write, self._player.saves
        self._entered = [
            change.new for change in self._write.changes if change.new and change.field != "action"
        ]
        self.final_url = self.saves[0][0]
        self._before, self._visits, self._reusable = self._visits, [], {}
        return held.request

    async def _landing(self) -> Document:
        return (await self._landing_page()).document

    async def _landing_page(self) -> Visit:
        if self._landed is None:
            self._landed = visit_of(self._held.request, await self.client.follow(self._reply))
        return self._landed

    async def _damage(self) -> str:
        form, edit = self._held.source, self._write.form_edit
        if form and form.is_plain and edit and edit.fields:
            with suppress(SurpriseError):  # the change may have moved it
                now = await self._load(Sending(form.request))
                if flaw := _damage_in_forms(form.document, self._fields, now.document):
                    return flaw
        words = {
            label: text
            for label, text in typed_words(self._write).items()
            if label not in self.way.unshown
        }
        missing = await unshown(words, self._visits, self._landing_page, self._load)
        flaws = (
            f'"{label}" is not shown as it was typed: "{words[label][:60]}"' for label in missing
        )
        return next(flaws, "")

    async def _load_list_again(self) -> None:
        visits = (one for one in self._before if one.is_plain and one is not self._held.source)
        pages = {one: one.document for one in visits if not self.client.may_write(one.request)}
        if listing := list_among(pages, self.order.values.values(), self._write):
            await self._load(Sending(listing.request))

    def _before_and_after(self) -> Iterator[tuple[Document | None, Document]]:
        before = {visit.url: visit for visit in self._before if visit.is_plain}
        for visit in filter(None, [self._landed, *self._visits]):
            is_comparable = visit.url in before and (visit is self._landed or visit.is_plain)
            yield before[visit.url].document if is_comparable else None, visit.document


def _damage_in_forms(before: Document, sent: tuple[tuple[str, str], ...], after: Document) -> str:
    names = {name for name, _ in sent}
    forms = [form for form in before.forms if {one.name for one in form.controls} & names]
    form = max(forms, key=lambda one: len({box.name for box in one.controls} & names), default=None)
    alike = [one for one in after.forms if form and one.schema == form.schema]
    return damage_in_form(form, sent, alike[0]) if form and len(alike) == 1 else ""
