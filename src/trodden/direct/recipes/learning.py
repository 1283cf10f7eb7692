"""Makes a recipe of the tapes of one run in the browser."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from http.cookies import SimpleCookie
from typing import NamedTuple, get_args

from pydantic import JsonValue

from trodden.browser.bodies import request_fields
from trodden.core.tape import Exchange, Stage, Tape, TapedCall, TapedRun
from trodden.core.urls import origin
from trodden.core.writes import Request, Write
from trodden.direct.comparison import list_among
from trodden.direct.documents import Document, general
from trodden.direct.envelopes import Envelope
from trodden.direct.errors import ObstacleError, SurpriseError
from trodden.direct.recipes import calls
from trodden.direct.recipes.recipe import Description, Recipe, Step
from trodden.direct.recipes.requests import request_template
from trodden.direct.recipes.sightings import Sighting, places_of
from trodden.direct.recipes.sources import COOKIES, STORAGE, Slot
from trodden.direct.recipes.templates import RequestTemplate, Template, json_template, url_template
from trodden.direct.recipes.tracing import Argument, Scene
from trodden.runtime.kinds import kind_of

_MOST_CALLS, _MOST_REQUESTS = 300, 200
_CHANGING = ("old", "new", "row")  # the parts of a logged edit that differ between records


class _Locator(NamedTuple):
    words: tuple[str, ...] = ()  # arguments
    is_exact: bool = False
    is_worded: bool = True  # nothing else has narrowed it
    is_placed: bool = False  # it is one of several, by its place


def recipe_of(run: TapedRun, url: str, writes: Sequence[Write]) -> Recipe:
    tapes = {stage: run.tapes[stage] for stage in get_args(Stage) if stage in run.tapes}
    if writes and ("check" not in tapes or tapes["first check"].has_raised):
        raise ObstacleError("its check raises before the change")
    exchanges = [one for tape in tapes.values() for call in tape.calls for one in call.exchanges]
    only_ask = all(write.method == "GET" for write in writes[:-1])  # a link may lead to a question
    if not only_ask or sum(exchange.is_write for exchange in exchanges) != len(writes):
        raise ObstacleError("its change is not one HTTP request")
    if len(exchanges) > _MOST_REQUESTS or any(
        len(one.calls) > _MOST_CALLS for one in tapes.values()
    ):
        raise ObstacleError("its run is too long")
    optional = _places_of_changes(tapes["check"], writes[0]) if writes else frozenset()
    learner = _Learner(url, run.values, run.storage, writes[0] if writes else None, optional)
    stages = {stage: learner.steps_of(stage, tape) for stage, tape in tapes.items()}
    return Recipe(
        stages=stages,
        requests=learner.requests,
        arguments={name: Envelope.of(text) for name, text in learner.texts.items()},
        shapes={name: shape_of(learner.documents.get(name)) for name in learner.requests},
        final_url=learner.final_url,
        write=learner.write_name,
        description=learner.description,
        kept=learner.kept,
        listing=learner.listing,
        optional=optional,
        is_scripted=tapes["run"].is_scripted or learner.is_sent_by_script,
        start_scripts=learner.start_scripts if learner.is_sent_by_script else "",
    )


def _places_of_changes(check: Tape, write: Write) -> frozenset[str]:
    """Where the site's JSON has what was entered. Many an API leaves that out while it is empty."""
    texts, places = {change.new for change in write.changes if change.new}, set[str]()
    for exchange in check.exchanges:
        if exchange.reply and not exchange.is_page:
            with suppress(SurpriseError):
                document = Document("", exchange.reply_headers, exchange.reply)
                places |= {
                    general(f"{path}/{key}")
                    for path, data in document.objects.items()
                    for key, value in data.items()
                    if isinstance(value, str) and value in texts
                }
    return frozenset(places)


def shape_of(document: Document | None, within: str | None = None) -> frozenset[str]:
    """Each key of its objects, or of one of them, with the kind of its value."""
    marks = set()
    for path, data in document.objects.items() if document else ():
        for key, value in data.items() if within in (None, path) else ():
            kind = value if isinstance(value, bool) else type(value).__name__ if value else "empty"
            marks.add(f"{general(path)}/{re.sub(r'[0-9]+', '', key)} {kind}")
    return frozenset(marks)


@dataclass
class _Learner:
    url: str
    values: Mapping[str, str]
    storage: Mapping[str, str]
    write: Write | None
    optional: frozenset[str]
    texts: dict[str, str] = field(default_factory=dict)  # of each argument
    documents: dict[str, Document] = field(default_factory=dict)
    requests: dict[str, RequestTemplate] = field(default_factory=dict)
    lists: list[str] = field(default_factory=list)
    kept: dict[str, Slot] = field(default_factory=dict)
    final_url: Template = Template()  # noqa: RUF009 - it is frozen
    write_name: str = ""
    description: Description | None = None
    is_sent_by_script: bool = False
    start_scripts: str = ""

    def __post_init__(self) -> None:
        self.texts |= {f"value {name}": text for name, text in self.values.items()}
        self._run_documents: dict[str, Document] = {}
        self._setters: set[str] = set()  # the requests for a start page that sets a cookie

    @property
    def listing(self) -> str:
        """A list before the write, other than one on the page of its form."""
        form = self.requests[self.write_name].form if self.write_name else None
        pages = {name: self.documents[name] for name in self.lists}
        pages.pop(form.origin if form else "", None)
        return (self.write and list_among(pages, self.values.values(), self.write)) or ""

    def steps_of(self, stage: Stage, tape: Tape) -> tuple[Step, ...]:
        self._stage, self._tape = stage, tape
        self._scene = Scene(documents={STORAGE: Document.of_texts(self.storage)})
        self._view: list[str] = []  # the responses that the open page is made from
        self._locators: dict[int | None, _Locator] = {None: _Locator()}
        self._fields: dict[str, str] = {}
        steps = tuple(self._step(number, call) for number, call in enumerate(tape.calls))
        if stage == "run":
            self._run_documents = self._scene.documents
            self.final_url = url_template(tape.final_url, self._scene)
            self._entered = [one for one in self._scene.arguments if one.is_entered]
        if stage == "check":
            self._trace_entered(len(steps), tape)
        return steps

    def _trace_entered(self, number: int, tape: Tape) -> None:
        """Where the site shows each value that was entered, which the check may not look at."""
        own = [Argument(f"value {name}", text, False, True) for name, text in self.values.items()]
        self._scene.arguments += own
        self._note_exchanges(number, TapedCall("", "", exchanges=tape.afterwards), {}, _Locator())
        for entered in self._entered:
            self.kept[entered.reference] = self._scene.slot(entered.text, "read", "")

    def _step(self, number: int, call: TapedCall) -> Step:
        if call.name not in calls.KNOWN:
            raise ObstacleError(f"it uses {call.name}, which needs the page")
        if call.error not in ("", "NotFound"):
            raise ObstacleError("its program catches an error of the page")
        own = {name: f"{self._stage} {number} {name}" for name in call.arguments}
        for name, text in call.arguments.items():
            self.texts[own[name]] = text
            self._scene.arguments.append(
                Argument(own[name], text, call.enters, text in self.values.values())
            )
        self._fields |= call.fields
        subject = self._locators.get(call.subject, _Locator(is_worded=False))
        self._locators[number] = _locator_of(call, own, subject)
        is_late = self._stage == "run" and self.description is not None
        if is_late and call.name not in calls.ACTIONS | calls.PLACED | {*calls.WORDED, "wait_for"}:
            raise ObstacleError("it reads the page after its commit")
        step = Step(
            name=call.name,
            signature=call.signature,
            gives_handle=call.gives_handle,
            error=call.error,
            enters=call.enters,
            is_choice=call.is_choice or call.name in calls.CHOICES,
        )
        if call.name in calls.ACTIONS | calls.READS and subject.words and not is_late:
            sighting = self._sighting(subject, self._view, is_found=True, needs_details=False)
            step = step.but(sighting=sighting, is_action=True)
        names = self._note_exchanges(number, call, own, subject)
        step = step.but(requests=() if is_late else self._with_effects(names))
        if call.name in calls.FINDS | calls.LOOKS and not is_late:
            return self._looking(step, call, self._locators[number], names)
        if call.name in calls.READS:
            return self._reading(step, call, own)
        return step.but(result=call.result if isinstance(call.result, bool) else None)

    def _with_effects(self, names: Sequence[str]) -> tuple[str, ...]:
        """A page that redirects, or is posted to, may leave a choice in the session."""
        requests = {name: self.requests[name] for name in names if name in self.requests}
        return tuple(
            name
            for name, request in requests.items()
            if request.is_page and not request.is_write
            if request.method != "GET" or 300 <= request.status < 400 or name in self._setters
        )

    def _reading(self, step: Step, call: TapedCall, own: Mapping[str, str]) -> Step:
        scene = Scene(self._scene.arguments, {name: self.documents[name] for name in self._view})
        label = call.arguments.get("1", "") if call.name == "value_of" else ""
        read = scene.slot(call.result, "read", next(iter(call.fields), label))
        expected = own.get("1", own.get("value", "")) if call.name == "holds" else ""
        return step.but(read=read, expected=expected)

    def _looking(self, step: Step, call: TapedCall, looked: _Locator, names: list[str]) -> Step:
        found = call.result if isinstance(call.result, list) else [call.result]
        is_found = not call.error and all(value is None or value for value in found)
        is_plain = looked.is_worded and call.arguments.get("state", "visible") == "visible"
        if not (looked.words and is_plain) or (not is_found and any(found)):
            raise ObstacleError(f"its {call.name} depends on more than the page's words")
        origins = self._view if is_found else list(dict.fromkeys([*self._view, *names]))
        is_counted = call.name in ("find", "row", "count", "mentions")
        sighting = self._sighting(looked, origins, is_found, is_counted=is_counted)
        return step.but(sighting=sighting, result=call.result)

    def _sighting(
        self,
        looked: _Locator,
        origins: Sequence[str],
        is_found: bool,
        needs_details: bool = True,
        is_counted: bool = True,
    ) -> Sighting:
        texts, is_exact = [self.texts[word] for word in looked.words], looked.is_exact and is_found
        documents = {name: self.documents[name] for name in origins if name in self.documents}
        if is_found:
            origins = [
                name for name, one in documents.items() if places_of(one, texts[0], is_exact)
            ][-1:]
        else:
            origins = sorted(name for name in origins if _may_list(documents.get(name)))
        sighting = Sighting(
            words=looked.words,
            origins=tuple(origins),
            is_exact=is_exact,
            is_found=is_found,
            is_counted=is_counted,
            needs_details=needs_details,
        )
        if not documents.keys() >= set(origins):
            raise ObstacleError("a response in which it looks could not be read")
        return sighting.with_marks(documents, texts)

    def _note_exchanges(
        self, number: int, call: TapedCall, own: Mapping[str, str], subject: _Locator
    ) -> list[str]:
        names: list[str] = []
        for place, exchange in enumerate(call.exchanges):
            if origin(exchange.url) != origin(self.url):
                if exchange.is_write or exchange.is_page:
                    raise ObstacleError("it reaches another origin than its own")
                continue
            names.append(name := self._name_of(number, exchange, names))
            if call.name == "open" and not place and _sets_a_cookie(self._tape):
                self._setters.add(name)
            url_argument = own.get("0", "") if call.name == "goto" and not place else ""
            is_chosen = subject.is_placed and not place
            self._note_request(name, exchange, url_argument, is_chosen, call.name)
            self._note_response(name, exchange)
        return names

    def _name_of(self, number: int, exchange: Exchange, taken: Sequence[str]) -> str:
        """The same in another run, although a page's requests may come in any order."""
        content_type = exchange.headers.get("content-type", "")
        fields = request_fields(exchange.url, content_type, exchange.body)
        request = Request(method=exchange.method, url=exchange.url, fields=fields)
        kind = kind_of(request, [text for text in self.values.values() if len(text) > 2])
        name = " ".join(
            [f"{self._stage} {number}:", kind.method, kind.path, *kind.operation.values()]
        )
        earlier = sum(other.partition(" #")[0] == name for other in taken)
        return f"{name} #{earlier + 1}" if earlier else name

    def _note_request(
        self, name: str, exchange: Exchange, url_argument: str, is_chosen: bool, cause: str
    ) -> None:
        cookies = SimpleCookie(exchange.headers.get("cookie", ""))
        jar = Document.of_texts({key: morsel.value for key, morsel in cookies.items()})
        earlier = self._run_documents if cause in ("reopen", "open_result") else {}
        scene = Scene(
            self._scene.arguments,
            earlier | self._scene.documents | ({COOKIES: jar} if self._view else {}),
        )
        try:
            self.requests[name] = request_template(
                exchange, scene, self._fields, url_argument, is_chosen
            )
        except ObstacleError:
            if exchange.is_write:
                raise
        if exchange.is_write and exchange.status == 202:
            raise ObstacleError("the site only queues its change")
        if exchange.is_write:
            self.write_name, self.is_sent_by_script = name, not exchange.is_page
            self.description = self.description or self._description()

    def _note_response(self, name: str, exchange: Exchange) -> None:
        if exchange.is_page:
            self._view = []
        with suppress(SurpriseError):
            if exchange.reply is None:
                return
            document = Document(exchange.final_url, exchange.reply_headers, exchange.reply)
            document.supply(self.optional)
            self.documents[name] = self._scene.documents[name] = document
            self._view.append(name)
            if name.startswith("run 0:") and exchange.is_page:
                self.start_scripts = document.scripts
            is_read = self._stage == "run" and not self.write_name and exchange.method == "GET"
            if is_read and document.rows:
                self.lists.append(name)

    def _description(self) -> Description:
        write, scene = self.write, self._scene
        if write is None or write.form_edit is None:
            raise ObstacleError("its change is not one HTTP request")
        names = {label: name for name, label in self._fields.items()}

        def label_of(holder: dict[str, JsonValue], key: str) -> str | None:
            control = holder.get("control")
            if key not in _CHANGING or (key == "row" and not holder[key]):
                return None
            if isinstance(control, dict):
                return str(control["field"] or control["name"])
            return names.get(str(holder.get("field")), str(holder.get("field", "")))

        changes: JsonValue = {
            "changes": [
                {**change.model_dump(), "old": change.old or ""} for change in write.changes
            ],
            "form_edit": write.form_edit.model_dump(mode="json", exclude={"url"}),
        }
        return Description(
            record=scene.slot(write.record, "logged", ""),
            changes=json_template(changes, scene, "logged", label_of),
            form_url=url_template(write.form_edit.url or self.url, scene),
        )


def _locator_of(call: TapedCall, own: Mapping[str, str], subject: _Locator) -> _Locator:
    """What the call looks for, or the locator that it makes."""
    if call.name in ("count", "wait_for") or call.name in calls.PARTS:
        return subject
    if call.name in calls.FINDS | calls.LOOKS:
        places = ["1"] if call.name == "kept" else [name for name in own if name.isdecimal()]
        words = (*subject.words, *(own[name] for name in places if name in own))
        return subject._replace(words=words, is_exact=call.name in ("find", "row", "exists"))
    if call.name not in calls.WORDED:
        return subject._replace(is_worded=False, is_placed=call.name in calls.PLACED)
    word = own.get(calls.WORDED[call.name])
    is_exact = call.name == "element" or call.arguments.get("exact") == "True"
    is_narrowed = own.keys() - {"0", "1", "2", "name", "exact", "has_text", "visible"}
    return _Locator(
        words=(*subject.words, word)
        if word and call.arguments[calls.WORDED[call.name]]
        else subject.words,
        is_exact=subject.is_exact if subject.words else is_exact,
        is_worded=subject.is_worded and not is_narrowed,
        is_placed=subject.is_placed or not word,
    )


def _sets_a_cookie(tape: Tape) -> bool:
    return len({exchange.headers.get("cookie") for exchange in tape.exchanges[:2]}) > 1


def _may_list(document: Document | None) -> bool:
    if document is None or document.tree:
        return True
    return any(isinstance(value, list) for value in document.values.values())
