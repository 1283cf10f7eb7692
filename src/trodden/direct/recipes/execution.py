"""One run by a recipe."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import httpx2
from pydantic import JsonValue

from trodden.core.edits import FormEdit
from trodden.core.tape import Stage
from trodden.core.writes import Change, Write
from trodden.direct.comparison import damage, damage_in_form
from trodden.direct.documents import Document
from trodden.direct.errors import SurpriseError
from trodden.direct.execution import DirectExecution
from trodden.direct.recipes.fetching import Fetcher, form_in
from trodden.direct.recipes.recipe import Recipe
from trodden.direct.recipes.replay import Player


@dataclass
class RecipeExecution(DirectExecution):
    recipe: Recipe
    storage: Mapping[str, str]  # of the sign-in

    def __post_init__(self) -> None:
        self._fetcher = Fetcher(self.recipe, self.client, self.order.url, self.storage)
        self._player = Player(self._fetcher, self.order.tasklet.code, self.order.sandboxes)

    @property
    def _status(self) -> int:
        return self.recipe.requests[self.recipe.write].status if self.recipe.write else 0

    async def perform(self) -> None:
        values = {f"value {name}": text for name, text in self.order.values.items()}
        if values.keys() != {name for name in self.recipe.arguments if name.startswith("value")}:
            raise SurpriseError("other parameters are given than before")
        for reference, text in values.items():
            self._player.bind(reference, text)
        await super().perform()

    async def _play(self, stage: Stage) -> Any:
        if stage == "check":
            self._fetcher.note_write(self._reply)
        return await self._player.play(stage, self._arguments)

    async def _end_reading(self) -> None:
        fetcher, recipe = self._fetcher, self.recipe
        if recipe.knows(recipe.final_url.slots):
            self.final_url = await fetcher.url_of(recipe.final_url)
        pages = [name for name, request in recipe.requests.items() if request.is_page]
        if not self.client.sent or self.value is None:  # the page that it ends on must be there
            if not pages or pages[-1] not in recipe.usable:
                raise SurpriseError("the last page cannot be asked for")
            await fetcher.document(pages[-1])
        fetcher.check_shapes()

    async def _prepare(self) -> httpx2.Request:
        fetcher, recipe = self._fetcher, self.recipe
        if recipe.start_scripts:
            start = await fetcher.document(recipe.start)
            if start.scripts != recipe.start_scripts:
                raise SurpriseError("the site has other scripts")
        if recipe.listing in recipe.usable and self.order.is_alone:
            await fetcher.document(recipe.listing)
        self._write = await self._described()
        self._entered = [fetcher.arguments[reference] for reference in recipe.kept]
        fetcher.announce = self._announce
        request = await fetcher.request(recipe.requests[recipe.write])
        self._before = dict(fetcher.documents)
        return request

    async def _announce(self, sent: httpx2.Request) -> None:
        self._fetcher.check_shapes()
        await super()._announce(sent)

    async def _described(self) -> Write:
        fetcher, recipe = self._fetcher, self.recipe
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
        record = ", ".join(self.order.values.values())
        if recipe.knows([described.record]):
            record = str(await fetcher.value(described.record))
        return Write(
            method="",
            url="",
            record=record,
            changes=tuple(change for change in changes if (change.old or "") != change.new),
            form_edit=form_edit,
        )

    async def _landing(self) -> Document:
        self._fetcher.note_write(self._reply)
        return await self._fetcher.document(self.recipe.write)

    async def _load_list_again(self) -> None:
        if self.recipe.listing in self._before:
            await self._fetcher.again(self.recipe.listing)

    def _before_and_after(self) -> Iterator[tuple[Document | None, Document]]:
        before = {document.url: document for document in self._before.values()}
        landing = self._fetcher.documents.get(self.recipe.write)
        for document in filter(None, [landing, *self._fetcher.since_write]):
            yield before.get(document.url), document

    async def _damage(self) -> str:
        fetcher = self._fetcher
        labels = {change.new: change.field for change in self._write.changes}
        for reference, slot in self.recipe.kept.items():
            text = fetcher.arguments[reference]
            with suppress(SurpriseError):  # what cannot be found is not compared
                if flaw := damage(labels.get(text, "A value"), text, await fetcher.value(slot)):
                    return flaw
        return self._damage_in_objects() or await self._damage_in_form()

    def _damage_in_objects(self) -> str:
        """Those that the check has read."""
        fetcher = self._fetcher
        sent = {name.rpartition(".")[2]: text for name, text in self._fields}
        objects = [fetcher.documents[name].objects[path] for name, path in fetcher.drawn_on]
        stored: list[tuple[str, JsonValue]] = [pair for data in objects for pair in data.items()]
        flaws = (damage(name, sent.get(name, ""), value) for name, value in stored)
        return next(filter(None, flaws), "")

    async def _damage_in_form(self) -> str:
        place = self.recipe.requests[self.recipe.write].form
        if place and self._write.form_edit and self._write.form_edit.fields:
            with suppress(SurpriseError):  # the change may have moved it
                now = form_in(await self._fetcher.again(place.origin), place)
                return damage_in_form(form_in(self._before[place.origin], place), self._fields, now)
        return ""
