"""What search takes for a write, by the words of a control or a URL."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from urllib.parse import urlsplit

from trodden.browser.policy import BarrierPolicy, is_graphql_query
from trodden.core.page import Element, Snapshot
from trodden.core.rules import Rules, rule_apart, rule_for
from trodden.core.site import Site
from trodden.core.urls import carries_token, route
from trodden.core.writes import Gesture, Request, Ruling
from trodden.solvers.search.language.vocabulary import begins, effects, has, is_just, senses
from trodden.text.tokens import tokenize, words

_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
_CALLS = ("Document", "XHR", "Fetch", "Ping", "Other", "")
_ASSET = re.compile(
    r"\.(m?js|css|png|jpe?g|gif|svg|ico|webp|avif|woff2?|ttf|map|wasm)$", re.IGNORECASE
)
_OPERATION_NAME = re.compile(
    r"(^|\.)[_@:]?(action|do|op|cmd|command|method|type|task|act|call|event|operation(Name)?|0)$",
    re.IGNORECASE,
)
_CALL_NAME = re.compile(
    r"(\d+\.)?(params\.)?[_@:]?(action|do|op|cmd|command|method|act|call|operation(Name)?)",
    re.IGNORECASE,
)
_SIGNATURE = re.compile(
    r"[0-9a-f]{48,}"
)  # after a verb, a token against forgery; a commit's hash is shorter
_COMMAND = re.compile(r"\d[^/]*/([a-z_-]*[^s/])/?$")  # after a record's number; a plural is a list
_HEARTBEAT = re.compile(r"\d{0,2}(probe|ping|pong)?")
_LANGUAGE = re.compile(r"(set[-_]?)?(lang|language|locale)")  # /lang/de changes the user's language
_SHOWING = ("interface.viewing", "interface.editing", "interface.new", "interface.next_page")
_EXPLORABLE = {"effects.buy", "effects.complete"}  # these words also name pages


class SearchPolicy(BarrierPolicy):
    """The barrier's rules, and the words by which search holds more and proposes reads."""

    def __init__(self, site: Site, approves_reads: bool = False) -> None:
        super().__init__(site)
        self._approves_reads = approves_reads
        # One of each kind. They are let through if `approves_reads`, and else held.
        self._proposed: dict[object, Request] = {}

    def rule_on(self, request: Request) -> Ruling:
        ruling = super().rule_on(request)
        if ruling.action != "hold" or self.by_site_rule(request) or not _reads(request):
            return ruling
        self._proposed[rule_for(request), frozenset(dict(request.fields))] = request
        return Ruling(action="pass", rule=rule_for(request)) if self._approves_reads else ruling

    def proposed(self, write: Request | None = None) -> Rules:
        """For the requests that looked like reads, and not for this write."""
        reads = self._proposed.values()
        rules = (rule_apart(read, write) if write else rule_for(read) for read in reads)
        return Rules(reads=tuple(dict.fromkeys(filter(None, rules))))

    def why_get_may_write(self, request: Request) -> str:
        return "its label or URL speaks of a change" if _get_writes(request) else ""

    def is_write(self, request: Request) -> bool:
        """The best guess, for graders and recordings. It lets nothing through."""
        if ruling := self.by_site_rule(request):
            return ruling.action == "hold"
        if request.method in _SAFE_METHODS:
            return request.method != "OPTIONS" and _get_writes(request)
        return not _reads(request)


def gesture_of(page: Snapshot, element: Element) -> Gesture:
    """What working this control suggests about the requests that follow."""
    if not element.is_field and (has_effect(element) or acting_menu(page, element)):
        return Gesture(label=element.caption, purpose="effect")
    if searches(page, element):
        return Gesture(label=element.caption, purpose="search")
    return Gesture(label=element.caption, purpose="view" if only_views(element) else "plain")


def has_effect(element: Element) -> bool:
    """Whether a link's or button's label or markup says that it changes something."""
    if element.href and element.method not in ("", "GET"):
        return True
    label = element.name if tokenize(element.name) else element.hint
    if (
        element.entitles
        or len(tokenize(label)) > 10
        or element.role in ("tab", "option")
        or begins(label, "interface.menu")
    ):
        return False
    if (element.href.startswith("http") and _filters_by(element.href, label)) or _clears_search(
        element, label
    ):
        return False
    verbs = [
        sense
        for sense in senses(label)
        if sense.name.startswith("effects.") or sense.name == "interface.mutate"
    ]
    if element.href.startswith("http") and len(tokenize(label)) > 2 and label.istitle():
        verbs = [
            verb for verb in verbs if verb.name == "effects.delete"
        ]  # a name, such as "Star Anise Tea"
    return any(
        verb.start == 0 or label != element.name or verb.name == "effects.signout" for verb in verbs
    )


def acting_menu(page: Snapshot, item: Element) -> Element | None:
    """The button, such as "Move to", of which this is one of the choices."""
    opener = page.element_by_ref.get(item.opener)
    return opener if opener and has_effect(opener) else None


def _clears_search(control: Element, label: str) -> bool:
    """ "Remove filters" by a plain link.

    A saved search is a record, and is removed by a form or with its number.
    """
    words = tokenize(label)
    plain = control.href.startswith("http") and not link_writes(control.href) and not control.record
    return plain and len(words) > 1 and is_just(words[-1].word, "interface.search")


def _filters_by(url: str, label: str) -> bool:
    """Whether a link such as "Void" is the state by which a whole list is narrowed.

    With a record's number it may set one.
    """
    path, query = route(url)
    names_record = re.search(r"\d", " ".join([path, *query.values()])) or any(
        has(name, "synonyms.number") for name in query
    )
    by_state = any(
        begins(name, "synonyms.status") and words(value) == words(label)
        for name, value in query.items()
    )
    return by_state and not names_record and not has(label, "effects.delete")


def only_views(link: Element) -> bool:
    """Whether a link's label outweighs its address.

    It must speak of any verb there, as "Manage subscriptions" does.
    """
    spoken = {word[:6] for word in words(link.name)}
    explained = all(
        verb[:6].lower() in spoken
        and not has(verb, "effects.delete", "effects.signout", "intents.append")
        for verb in _verbs_in(link.href)
    )
    return (
        bool(link.href or (link.submits and link.method == "GET"))
        and begins(link.name, "interface.viewing")
        and explained
    )


def changes_data(control: Element) -> bool:
    return has_effect(control) or (
        control.href.startswith("http") and link_writes(control.href) and not only_views(control)
    )


def may_be_a_command(page: Snapshot, link: Element) -> bool:
    """Whether a link names an operation on one record, and nothing says that it only shows.

    /orders/7/ship and /flag?id=7 may do their work when they are opened, whatever their words.
    """
    path, query = route(link.href)
    label = link.name or link.hint
    if link.region == "navigation" or link.role == "tab" or link.in_prose or link.entitles:
        return False
    if not re.search(r"\d", " ".join([path, *query.values()])) or len(words(label)) > 3:
        return False
    if has(label, *_SHOWING) or re.search(r"\d", label):
        return False
    parts = [*path.split("/"), *query, *(query[name] for name in query if names_view(name))]
    operations = {word for part in parts for word in words(part) if not word.endswith("s")}
    command = _COMMAND.search(path)
    is_command = command is not None and not has(command[1], *_SHOWING)
    is_named_in_url = not operations.isdisjoint(words(label)[:1])
    return (is_command or is_named_in_url) and not _leads_its_record(page, link)


def _leads_its_record(page: Snapshot, link: Element) -> bool:
    """Its words are the record's own, and do not stand in each row."""
    alike = sum(bool(other.record) and other.name == link.name for other in page.elements)
    return bool(link.record and link.name) and alike == 1 and len(page.records) > 1


def link_writes(url: str) -> bool:
    """Whether an address alone suggests an effect: by a verb, or by a token against forgery."""
    guarded = carries_token(url)
    return (
        any(_verbs_in(url))
        or _returns_at_once(url)
        or (guarded and not any(has(command, "interface.viewing") for command in _commands(url)))
    )


def _returns_at_once(url: str) -> bool:
    """/orders/7/ship?next=/orders does its work and sends the browser back.

    A form to edit is told the way back too.
    """
    path, query = route(url)
    command = _COMMAND.search(path)
    shows = command and has(
        command[1], "interface.viewing", "interface.editing", "interface.new", "interface.signin"
    )
    return bool(command) and not shows and query.get("next", "").startswith("/")


def _commands(url: str) -> list[str]:
    path, query = route(url)
    segments = [re.sub(r"\.\w{2,4}$", "", segment) for segment in path.split("/") if segment]
    return [
        *segments[-3:],
        *query,
        *(value for name, value in query.items() if _OPERATION_NAME.search(name)),
    ]


def _verbs_in(url: str) -> Iterator[str]:
    path, query = route(url)
    for command in _commands(url):
        size = len(tokenize(command))
        verbs = {sense.name for sense in senses(command) if sense.start == 0 or sense.end == size}
        if size <= 3 and ({name for name in verbs if name.startswith("effects.")} - _EXPLORABLE):
            if (
                size == 1
                or verbs & {"effects.delete", "effects.signout", "effects.reset"}
                or command in query
            ):
                yield command
        elif is_just(command, "interface.mutate"):
            yield command
    for one, other in pairwise(path.split("/")):
        signed = _SIGNATURE.fullmatch(path.rpartition("/")[2]) and begins(
            one, "intents.create", "intents.edit", "intents.place"
        )
        signed = signed and not has(one, "synonyms.file")
        if (
            signed
            or (is_just(one, "intents.append") and re.search(r"\d", other))
            or (_LANGUAGE.fullmatch(one) and other == path.split("/")[-1] != "")
        ):
            yield one


def searches(page: Snapshot, element: Element) -> bool:
    """Whether a control belongs to a search box, a filter or a pager."""
    if element.is_field:
        return is_search_box(page, element) and not in_saving_form(page, element)
    if is_just(element.name, "interface.next_page"):
        return any(
            other.form == element.form and is_just(other.name, "interface.other_page")
            for other in page.elements
        )
    return begins(element.name or element.hint, "interface.search") or element.region == "search"


def in_saving_form(page: Snapshot, field: Element) -> bool:
    """Enter in any box of such a form saves it, also in one that only narrows a list of choices."""
    if field.method != "POST":
        return False
    parts = [each for each in page.elements if each.form == field.form]
    buttons = [each.name or each.hint for each in parts if each.submits]
    boxes = sum(each.role == "textbox" for each in parts)
    return (
        boxes > 1
        and bool(buttons)
        and not any(begins(label, "interface.search") for label in buttons)
    )


def is_search_box(page: Snapshot, field: Element) -> bool:
    first = next(
        (other for other in page.elements if other.form == field.form and other.submits), None
    )
    if field.method == "POST" and not (
        first and begins(first.name or first.hint, "interface.search")
    ):
        if (first and has(first.name, "interface.new", "interface.save")) or begins(
            field.caption, "interface.stored"
        ):
            return False
    if field.type == "search" and not (
        field.method or field.region or field.record or field.readonly or field.value
    ):
        return True
    if (
        field.role == "searchbox"
        or field.region == "search"
        or is_just(field.field, "interface.search")
    ):
        return True
    if begins(field.caption, "interface.search") or (
        field.role != "combobox" and begins(field.hint, "interface.search")
    ):
        return True
    return (
        first is not None
        and not field.record
        and begins(first.name or first.hint, "interface.search")
    )


def operation(request: Request) -> dict[str, str]:
    """The fields that say which operation a request is."""
    return {
        name: value
        for name, value in request.fields
        if _OPERATION_NAME.search(name) and re.fullmatch(r"[A-Za-z][\w.:/-]{0,39}", value)
    }


def view_of(url: str) -> tuple[str, ...]:
    """The part of the query that says which kind of page it is, on a site that has one path for
    many.
    """
    query = route(url)[1]
    return tuple(
        value
        for name, value in query.items()
        if names_view(name) and re.fullmatch(r"[^\W\d][\w/.-]*", value)
    )


def names_view(name: str) -> bool:
    return bool(_OPERATION_NAME.search(name)) or name in (
        "page",
        "view",
        "module",
        "section",
        "route",
    )


def is_noise(request: Request) -> bool:
    """Analytics, heartbeats, previews and drafts, unless the pressed button asks for one."""
    if request.kind == "Ping":
        return True
    spoken, label = set(words(_operation_words(request))), request.gesture.label
    is_saved_draft = "draft" in spoken and has(label, "interface.save")
    is_asked_for = is_saved_draft or bool(spoken.intersection(words(label)) - {"preview"})
    return sounds_like_noise(request) and not is_asked_for


def sounds_like_noise(request: Request) -> bool:
    return request.kind != "Document" and has(_operation_words(request), "interface.noise")


def _operation_words(request: Request) -> str:
    flags = [name for name, value in request.fields if name == "preview" and value]
    path = urlsplit(request.url).path.split("/")
    return " ".join([*path[-2:], *operation(request).values(), *flags])


def _get_writes(request: Request) -> bool:
    if _ASSET.search(urlsplit(request.url).path):
        return False
    last = route(request.url)[0].rpartition("/")[2]
    looks_up = (
        request.kind != "Document"
        and len(words(last)) > 1
        and begins(last, "interface.query")
        and not has(last, "interface.write")
    )
    if (
        request.gesture.purpose == "effect" and request.kind in _CALLS and not looks_up
    ):  # a form may ask whether a name is free
        return True
    viewed = request.gesture.purpose == "view" and request.kind == "Document"
    return (
        request.kind not in ("Script", "Stylesheet", "Font")
        and not viewed
        and link_writes(request.url)
    )


def _reads(request: Request) -> bool:
    """Whether there is evidence that a POST or a socket message only reads."""
    if request.method not in ("POST", "SOCKET"):
        return False
    if any(name.rpartition(".")[2] == "query" and "{" in value for name, value in request.fields):
        return is_graphql_query(request)
    if request.method == "SOCKET" and all(
        not name and _HEARTBEAT.fullmatch(value) for name, value in request.fields
    ):
        return True
    fields = operation(request)
    named = list(fields.values())
    path = (
        []
        if request.method == "SOCKET"
        else [segment for segment in urlsplit(request.url).path.split("/") if segment]
    )
    if any(
        effects(text) - {"effects.subscribe"} or has(text, "interface.write")
        for text in [*path[-2:], *named]
    ):
        return False
    if request.gesture.purpose == "effect":
        return False
    if request.method == "SOCKET":
        return any(has(text, "interface.read") for text in named)
    if (
        path and path[-1].endswith("s") and is_just(path[-1], "interface.search")
    ):  # a POST to /filters makes one
        return False
    if request.gesture.purpose == "search":
        return True
    unasked = request.kind != "Document" and not has(
        request.gesture.label, "interface.submit", "interface.new"
    )
    at_search = any(
        (begins if unasked else is_just)(text, "interface.search") for text in path[-1:]
    )
    return at_search or _calls_a_query(fields, request.gesture.label)


def _calls_a_query(fields: dict[str, str], pressed: str) -> bool:
    """The "list" of a record's type, of its tags or of a rule that is being added is data, and no
    operation.
    """
    calls = (
        value.rpartition(".")[2] for name, value in fields.items() if _CALL_NAME.fullmatch(name)
    )
    adds = has(pressed, "interface.new")
    return any(
        begins(call, "interface.query") and not (adds and len(words(call)) == 1) for call in calls
    )
