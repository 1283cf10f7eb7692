"""One run of a tasklet with no browser: check first, run, send the write, read back, compare."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urljoin

import httpx2
from pydantic import JsonValue

from trodden.browser.bodies import request_fields
from trodden.core.edits import FormEdit
from trodden.core.protocols import Intends
from trodden.core.tasklet import Tasklet
from trodden.core.urls import without_credentials
from trodden.core.writes import Change, Request, Write
from trodden.direct.comparison import ListComparison, damage
from trodden.direct.documents import Document
from trodden.direct.errors import SurpriseError
from trodden.direct.fetching import form_in
from trodden.direct.replay import Player
from trodden.runtime.errors import FlawError
from trodden.runtime.kinds import is_of_kind, subject_of
from trodden.runtime.log import SentWrite, WriteLog
from trodden.runtime.refusals import json_error
from trodden.store.unsettled import SentCommit
from trodden.text.values import convert

_COMPLAINTS = "[role=alert], [class*=error], [class*=danger], [class*=invalid-feedback]"


@dataclass
class DirectExecution:
    """Before the write, a `SurpriseError` leaves the whole run to the browser. After it, only the
    check.
    """

    player: Player
    tasklet: Tasklet
    values: Mapping[str, str]
    log: WriteLog
    key: str
    intends: Intends
    is_alone: bool = True  # no other run of ours changes the site's records meanwhile
    value: Any = None
    final_url: str = ""
    refusal: str = ""  # what the site said against the write
    saves: list[tuple[str, str]] = field(default_factory=list)  # as a session has them

    def __post_init__(self) -> None:
        self._fetcher, self._recipe = self.player.fetcher, self.player.fetcher.recipe
        parameters = [one for one in self.tasklet.parameters if one.name in self.values]
        self._arguments: dict[str, object] = {
            one.name: convert(one, self.values[one.name]) for one in parameters
        }

    @property
    def sent(self) -> SentWrite:
        return SentWrite(self._arguments.get("before"), self.value, self.saves, self.refusal)

    async def perform(self) -> None:
        recipe, player = self._recipe, self.player
        if self.values.keys() != {
            name[6:] for name in recipe.arguments if name.startswith("value")
        }:
            raise SurpriseError("other parameters are given than before")
        for name, text in self.values.items():
            player.bind(f"value {name}", text)
        if "before" in recipe.stages:
            self._arguments["before"] = await player.play("before", self._arguments)
        if "first check" in recipe.stages and await player.play("first check", self._arguments):
            raise SurpriseError("the check is true already")
        self.value = await player.play("run", self._arguments)
        if recipe.write:
            await self._commit()
            await self._read_back()
        else:
            await self._end_reading()

    async def _end_reading(self) -> None:
        fetcher, recipe = self._fetcher, self._recipe
        if recipe.knows(recipe.final_url.slots):
            self.final_url = await fetcher.url_of(recipe.final_url)
        pages = [name for name, request in recipe.requests.items() if request.is_page]
        if not fetcher.sent or self.value is None:  # the page that it ends on must be there
            if not pages or pages[-1] not in recipe.usable:
                raise SurpriseError("the last page cannot be asked for")
            await fetcher.document(pages[-1])
        fetcher.check_shapes()

    async def _commit(self) -> None:
        fetcher, recipe = self._fetcher, self._recipe
        if recipe.start_scripts:
            start = await fetcher.document(recipe.start)
            if start.scripts != recipe.start_scripts:
                raise SurpriseError("the site has other scripts")
        names = [name for name in recipe.lists if name in recipe.usable and self.is_alone]
        self._lists = {name: await fetcher.document(name) for name in names}
        self._write = await self._described()
        fetcher.announce = self._announce
        sent = await fetcher.request(template := recipe.requests[recipe.write])
        self._before = dict(fetcher.documents)
        await self._announce(sent)
        fetcher.sent.append(f"{sent.method} {sent.url.path}")
        reply = await fetcher.client.send(sent, is_write=True)
        fetcher.note_write(reply)
        self._judge(reply, template.status)
        await fetcher.document(recipe.write)  # where it leads, the site shows its notice, once

    async def _announce(self, sent: httpx2.Request) -> None:
        """Logs a request that is about to be sent, unless it may not be."""
        fetcher, log, kinds = self._fetcher, self.log, self.tasklet.requests
        fetcher.check_shapes()
        fetcher.client.check_bounds(sent, is_write=True)
        content_type = sent.headers.get("content-type", "")
        self._fields = request_fields(str(sent.url), content_type, sent.read())
        request = Request(method=sent.method, url=str(sent.url), fields=self._fields)
        if kinds and not any(is_of_kind(request, kind) for kind in kinds):
            raise SurpriseError("the tasklet sent no such request when it was proved")
        write = self._write.but(method=sent.method, url=request.url.partition("?")[0])
        await fetcher.client.await_turn()
        if not log.writes:
            log.expect(self.key, repr(self._arguments.get("before")))
            await self.intends(write)
        count = len(log.writes) + 1
        log.note_commit(0, SentCommit(write=write, subjects=(subject_of(request),), count=count))
        log.begin(write.but(changes=(), form_edit=None) if log.writes else write)

    async def _described(self) -> Write:
        fetcher, recipe = self._fetcher, self._recipe
        described = recipe.description
        assert described
        data = described.changes.filled(await fetcher.values(described.changes))
        changes = (Change(**change | {"old": change["old"] or None}) for change in data["changes"])
        form_edit = FormEdit.model_validate(data["form_edit"])
        if recipe.knows(described.form_url.slots):
            form_edit = form_edit.but(url=await fetcher.url_of(described.form_url))
        else:
            form_edit = FormEdit(obstacle="the URL of its form is not known")
        began = form_edit.url or fetcher.url
        self.final_url, self.saves = began, [(began, began)]
        record = ", ".join(self.values.values())
        if recipe.knows([described.record]):
            record = str(await fetcher.value(described.record))
        return Write(
            method="",
            url="",
            record=record,
            changes=tuple(change for change in changes if (change.old or "") != change.new),
            form_edit=form_edit,
        )

    def _judge(self, reply: httpx2.Response, status: int) -> None:
        if reply.has_redirect_location:
            self.final_url = without_credentials(
                urljoin(str(reply.request.url), reply.headers["location"])
            )
            self.saves = [(self.saves[0][0], self.final_url)]
        self.refusal = _refusal_in(reply, was_expected=reply.status_code == status)
        if reply.status_code in (401, 403):
            self.log.note_reply("turned away")
        if self.refusal or reply.status_code != status:
            raise SurpriseError(f"the write was answered with {reply.status_code}")

    async def _read_back(self) -> None:
        """A doubled record is a surprise to the check, and the browser's might pass it."""
        surprise = None
        try:
            if not await self.player.play("check", self._arguments):
                raise SurpriseError("the check is false")
            flaw = await self._damage() or await self._flaw_in_lists()
        except SurpriseError as error:
            surprise, flaw = error, self._flaw_seen()
        if flaw:
            self.log.note_flaw(flaw)
            raise FlawError(flaw)
        if surprise:
            await self._note_if_turned_away()
            raise surprise
        self.log.settle("confirmed")

    async def _note_if_turned_away(self) -> None:
        reply = self._fetcher.reply
        if reply and reply.has_redirect_location:
            page = await self._fetcher.document(self._recipe.write)
            is_direct = page.url == urljoin(str(reply.request.url), reply.headers["location"])
            if is_direct and page.tree and len(page.tree.css("input[type=password]")) == 1:
                self.log.note_reply("turned away")

    @property
    def _comparison(self) -> ListComparison:
        return ListComparison(
            list(self.values.values()),
            [self._fetcher.arguments[reference] for reference in self._recipe.kept],
            removes=any(change.new is None for change in self._write.changes),
            may_repeat="before" in self._recipe.stages,
            is_alone=self.is_alone,
        )

    def _flaw_seen(self) -> str:
        """In what has been fetched since the write."""
        before = {document.url: document for document in self._before.values()}
        after = [one for name, one in self._fetcher.documents.items() if name not in self._before]
        flaws = (self._comparison.flaw(before.get(one.url), one) for one in after)
        return next(filter(None, flaws), "")

    async def _flaw_in_lists(self) -> str:
        for name, before in self._lists.items():
            if flaw := self._comparison.flaw(before, await self._fetcher.again(name)):
                return flaw
        return self._flaw_seen()

    async def _damage(self) -> str:
        fetcher = self._fetcher
        labels = {change.new: change.field for change in self._write.changes}
        for reference, slot in self._recipe.kept.items():
            text = fetcher.arguments[reference]
            with suppress(SurpriseError):  # what cannot be found is not compared
                if flaw := damage(labels.get(text, "A value"), text, await fetcher.value(slot)):
                    return flaw
        sent = {name.rpartition(".")[2]: text for name, text in self._fields}
        stored = await self._stored_fields()
        flaws = (damage(name, sent.get(name, ""), value) for name, value in stored)
        return next(filter(None, flaws), "")

    async def _stored_fields(self) -> list[tuple[str, JsonValue]]:
        """Those of the objects that the check has read, and of an edit's form as it is now."""
        fetcher, place = self._fetcher, self._recipe.requests[self._recipe.write].form
        objects = [fetcher.documents[name].objects[path] for name, path in fetcher.drawn_on]
        fields = [(key, value) for data in objects for key, value in data.items()]
        if place and self._write.form_edit and self._write.form_edit.fields:
            earlier = form_in(self._before[place.origin], place).as_served()
            with suppress(SurpriseError):  # the change may have moved it
                now = form_in(await fetcher.again(place.origin), place)
                fields += [
                    (control.name, control.sent[0])
                    for control in now.controls
                    if control.kind != "hidden" and len(control.sent) == 1
                    if list(control.sent) != earlier.get(control.name)
                ]
        return fields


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
