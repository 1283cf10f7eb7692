"""Walks a site in a tab whose writes are all held: takes moves, comes back to visits, and tries
readings out.
"""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, replace

from trodden.core.actions import Action
from trodden.core.errors import StepError
from trodden.core.graph import page_key
from trodden.core.page import CHROME, Snapshot
from trodden.core.trace import Step
from trodden.core.urls import WITHHELD, address, route, shape
from trodden.core.writes import Request
from trodden.runtime.kinds import IDENTIFIER
from trodden.solvers.search.acting.choice_input import NoOptionError
from trodden.solvers.search.acting.locate import describe, locate
from trodden.solvers.search.acting.playing import bring_up, gather, spans_pages
from trodden.solvers.search.acting.tab import Tab
from trodden.solvers.search.checks.answers import columns, look_up, main_list
from trodden.solvers.search.checks.policy import is_noise, view_of
from trodden.solvers.search.checks.proof import check_unchanged
from trodden.solvers.search.checks.requests import task_write
from trodden.solvers.search.claims import Claim, claimed, mentions, still_holds, title_claims
from trodden.solvers.search.finding import turning
from trodden.solvers.search.goal import Goal
from trodden.solvers.search.language.criteria import ranks
from trodden.solvers.search.language.matching import DESCRIBED, ONE_NAME, overlap, says
from trodden.solvers.search.language.records import named_records, titles
from trodden.solvers.search.language.sentence import Tokens
from trodden.solvers.search.language.values import render
from trodden.solvers.search.language.vocabulary import begins, has
from trodden.solvers.search.reading import Reading
from trodden.solvers.search.recall import Recall
from trodden.solvers.search.selecting import extreme, lists_people
from trodden.solvers.search.spans import SpanValues
from trodden.solvers.search.visit import Move, Stray, Visit
from trodden.text.tokens import squash

_SITE_NAME = re.compile(r" [-–—|·] [^-–—|·]+$")


@dataclass(frozen=True)
class Trial:
    """What came of trying a reading. A change has a request, or else leads on to another page."""

    actions: tuple[Action, ...] = ()
    request: Request | None = None
    answer: tuple[str, ...] | None = None
    leads_to: Visit | None = None
    failure: str = ""
    refused: Action | None = None  # its dropdown turned out not to offer its value


class Scout:
    def __init__(self, tab: Tab, goal: Goal, recall: Recall) -> None:
        self._tab, self._goal, self._recall, self._values = (
            tab,
            goal,
            recall,
            SpanValues(goal.sentence),
        )
        self._start: Visit | None = None
        self._site_name = ""  # it ends every title, and so says nothing of any page
        # the start page's links: taking one later is a jump
        self._everywhere: set[tuple[str, str]] = set()

    def start(self, page: Snapshot, steps: tuple[Action, ...] = ()) -> Visit:
        self._site_name = self._site_name or "".join(_SITE_NAME.findall(page.title))
        visit = self._seen(Visit(page, page.url, steps), ())
        if not self._goal.settled and not steps:
            self._everywhere = {
                (each.name, route(each.href)[0])
                for each in page.elements
                if each.href and not route(each.href)[1]
            }
        if all(step.kind == "goto" for step in steps):
            self._start = visit
        return visit

    def way(self, move: Move) -> str:
        if move.href:
            return page_key(move.href)
        return page_key(
            move.origin.anchor, map(self._values.fill, (*move.origin.since, *move.actions))
        )

    def bonus(self, move: Move) -> dict[str, float]:
        way = self.way(move) if move.href or move.kind == "open" else ""
        known: dict[str, float] = {"favoured": way in self._recall.favoured}
        if self._is_in_sites_menu(move):  # it leads away from most of what its page accounts for
            kept = (
                each
                for each in move.origin.claims
                if move.href and still_holds(each, move.href, False)
            )
            known["held"] = self._goal.share(claimed(kept))
        if self._is_in_top_bar(move):
            known["stranger"] = 1
        return known

    def _is_in_top_bar(self, move: Move) -> bool:
        """A button that the start page has in the same place opens what it opens there."""
        control, start = move.element, self._start
        if (
            control is None
            or start is None
            or move.href
            or move.claims
            or control.hidden
            or control.box[1] >= 60
        ):
            return False
        looks = ((each.name, each.hint, each.box) for each in start.page.elements)
        return (
            address(move.origin.page.url) != address(start.page.url)
            and (control.name, control.hint, control.box) in looks
        )

    def _is_in_sites_menu(self, move: Move) -> bool:
        control = move.element
        if control is None or control.region not in CHROME or self._start is None:
            return False
        return any(
            (each.name, each.href) == (control.name, control.href)
            for each in self._start.page.elements
        )

    async def take(self, move: Move) -> Visit | None:
        """None where the move fails, tries to write, or changes nothing."""
        origin, downloads = move.origin, len(self._tab.window.downloads)
        page = self._recall.pages.get(way := self.way(move))
        if page is None and (page := await self._load(move)) is None:
            return None
        if (
            move.href
            and move.element
            and len(self._tab.window.downloads) == downloads
            and _is_fragment(page, origin.page)
        ):
            self._recall.pages[way] = page
            return await self.take(replace(move, href=""))
        if len(self._tab.window.downloads) > downloads:
            return self._arrival(move, origin.page, downloaded=True)
        self._recall.pages[way] = page
        same_list = (
            [each.cells for each in page.records]
            == [each.cells for each in origin.page.records]
            != []
        )
        # it has not taken effect
        if move.kind == "filter" and same_list and address(page.url) == address(origin.page.url):
            return None
        return (
            None if page.looks == origin.page.looks else self._arrival(move, page, downloaded=False)
        )

    async def _load(self, move: Move) -> Snapshot | None:
        try:
            if move.href and move.element and WITHHELD not in move.href:
                trace = [await self._tab.follow(move.origin.page, move.element)]
            else:
                await self._return_to(move.origin)
                trace = []
                for action in move.actions:
                    trace.append(await self._act(action, trace))
        except StepError:
            self._lose_place()
            return None
        # word of an earlier stage's write may come late
        if not (self._goal.settled or self._tab.gate.disposable):
            check_unchanged(trace[-1])
        if (
            move.kind == "open"
            and not move.href
            and not trace[-1].held
            and trace[-1].after.looks == move.origin.page.looks
        ):
            self._tab.page = trace[0].before
        return (
            None
            if any(request.kind == "Document" for step in trace for request in step.held)
            else trace[-1].after
        )

    async def _act(self, action: Action, trace: list[Step], expect_write: bool = False) -> Step:
        action = self._values.fill(action)
        if action.target and ranks(action.target.record):
            await bring_up(self._tab, action, trace[-1:])
        return await self._tab.act(action, expect_write=expect_write)

    def _arrival(self, move: Move, page: Snapshot, downloaded: bool) -> Visit:
        origin, goal = move.origin, self._goal
        held = claimed(origin.claims)
        gained = (claimed(move.claims) & goal.wanted) - (
            held - claimed(origin.claims, "place") if move.claims and move.claims[0].keys else held
        )
        progressed = bool(gained) or move.kind != "open" or move.promise.get("verb", 0) > 0
        leaves = self._leaves(move, page)
        opens_another = any(claim.kind == "record" for claim in move.claims)
        kept = [
            claim
            for claim in origin.claims
            if still_holds(claim, page.url, progressed and not leaves)
            and not (opens_another and claim.tokens & claimed(move.claims))
            if not (
                leaves and claim.kind == "place" and self._start and claim in self._start.claims
            )
            if not (page.modal and leaves)
            and not (claim.kind == "record" and move.href and origin.page.modal)
        ]
        # beside a row's open menu, the list's own links are still not that row's
        if origin.since and move.href:
            rows = frozenset().union(*(each.tokens for each in origin.named))
            kept = [
                claim
                for claim in kept
                if claim.kind != "record" or not claim.tokens & rows or mentions(goal, page, claim)
            ]
        left_behind = claimed((claim for claim in origin.claims if claim not in kept), "record")
        kept = [claim for claim in kept if claim.kind != "place" or not claim.tokens & left_behind]
        made = [
            replace(claim, url=page.url)
            for claim in move.claims
            if claim.kind != "record" or mentions(goal, page, claim) or downloaded
        ]
        query = (
            move.query
            if move.kind == "search"
            else origin.echoed
            if move.kind in ("page", "filter")
            else frozenset()
        )
        addressed = bool(move.href) or (
            address(page.url) != address(origin.page.url) and self._loaded_by_get(move, page)
        )
        jumped = (
            move.kind == "search"
            and addressed
            and squash(goal.sentence.said(query))[:4]
            not in squash(" ".join(route(page.url)[1].values()))
        )
        visit = Visit(
            page,
            anchor=page.url if addressed and not downloaded else origin.anchor,
            steps=self._way_to(move, page, kept) + (() if move.kind == "page" else move.actions),
            since=() if addressed else origin.since + move.actions,
            echoed=frozenset()
            if jumped and (not page.records or shape(page.url).endswith("*"))
            else query,
            sole=origin.sole,
            begun=origin.begun if not move.href else (),
            menu=frozenset() if addressed else _opened_menu(origin.page, page),
            depth=origin.depth + 1,
            paged=(origin.paged or origin) if move.kind == "page" else None,
            narrowed=_is_narrowed(move, page),
            downloaded=downloaded,
            stray=_stray(goal, move, page) or origin.stray,
            detour_of=origin if move.href and move.kind == "open" and not gained else None,
        )
        visit = self._seen(visit, (*kept, *made))
        gained |= (claimed(visit.claims) - held) & goal.wanted
        return replace(
            visit,
            gained=gained & claimed(visit.claims),
            idle=0 if gained else origin.idle + (not progressed),
        )

    def _leaves(self, move: Move, page: Snapshot) -> bool:
        """Whether the move could be made from anywhere, so that the words of the page it starts
        from stay behind.
        """
        if move.kind == "search":
            return _is_site_wide(move, page)
        if move.element is None or move.kind == "page":
            return False
        return (
            move.element.region in CHROME
            or (move.element.name, route(move.href)[0]) in self._everywhere
        )

    def _way_to(self, move: Move, page: Snapshot, kept: list[Claim]) -> tuple[Action, ...]:
        """The steps that the move needs before it: none, if the start page has the same link or
        site-wide search box.
        """
        start, target = self._start, move.actions[0].target
        earlier = move.origin.detour_of
        if earlier and target and not target.record and _offers(earlier.page, move):
            return earlier.steps
        if (
            start is None
            or target is None
            or claimed(kept, "record", "filter")
            or move.origin.begun
        ):
            return move.origin.steps
        if move.kind == "search":
            boxes = (describe(each) for each in start.page.elements if each.method == "GET")
            there = (_is_site_wide(move, page) or target.region == "search") and any(
                box == target or (box.id and box == target.but(path=box.path)) for box in boxes
            )
        else:
            there = _offers(start.page, move)
        return start.steps if there and not target.record else move.origin.steps

    def _loaded_by_get(self, move: Move, page: Snapshot) -> bool:
        target = move.actions[-1].target
        posts = any(
            each.method == "POST" and target and each.path == target.path
            for each in move.origin.page.elements
        )
        return not posts

    def _seen(self, visit: Visit, claims: tuple[Claim, ...]) -> Visit:
        """Adds what the page says of itself, and the records on it that are named."""
        goal = self._goal
        own = visit.page.but(title=visit.page.title.removesuffix(self._site_name))
        titled = [
            claim
            for claim in title_claims(goal, own, visit.echoed)
            if not _is_repeat(claim, claims)
        ]
        claims = (
            *claims,
            *{(claim.kind, claim.tokens): claim for claim in reversed(titled)}.values(),
        )
        among = goal.nameable - goal.sentence.verbs - claimed(claims, "filter") | {
            at for at in claimed(claims, "filter") if goal.is_date(at)
        }
        # "who is assigned" asks, and is no row's status
        if goal.sentence.having("intents.person") & goal.sentence.verbs:
            among -= goal.sentence.having("synonyms.assignee", "synonyms.author")
        found = named_records(goal.sentence, visit.page, among)
        named = [each for each in found if each.record.region in ("", "dialog", "complementary")]
        # a box headed "Description"
        named = [each for each in named if not each.tokens <= goal.field_words - goal.sentence.hard]
        whom = goal.sentence.having("intents.person") and lists_people(main_list(visit.page))
        listed = (whom or claimed(claims, "place") & goal.sentence.soft) and not (
            visit.paged or visit.narrowed
        )
        ranked = (
            extreme(goal.sentence, visit.page, named, among - claimed(claims, "record"))
            if listed
            else None
        )
        visit = replace(
            visit,
            claims=claims,
            named=(*filter(None, [ranked]), *named),
            stray=_still_stray(goal, visit, claims),
        )
        return replace(visit, sole=visit.sole | _sole_names(visit))

    def _lose_place(self) -> None:
        """An action failed part way, so the tab is on no visit's page: a visit is known by its very
        snapshot.
        """
        self._tab.page = self._tab.page.but()

    async def _return_to(self, visit: Visit) -> None:
        if self._tab.page is not visit.page:
            await self._tab.revisit(visit.anchor, map(self._values.fill, visit.since))

    async def try_out(self, reading: Reading) -> Trial:
        page, lookup = reading.visit.page, reading.check.answer
        if not lookup and not reading.actions:
            return Trial()
        lookup = lookup and lookup.but(
            record=tuple(render(key, self._values) for key in lookup.record)
        )
        if (
            lookup
            and not (spans_pages(lookup) and turning(page))
            and (answer := look_up([page], lookup))
        ):
            return Trial(answer=tuple(answer))
        try:
            await self._return_to(reading.visit)
            return (
                Trial(answer=tuple(await gather(self._tab, lookup, [])))
                if lookup
                else await self._try_change(reading)
            )
        except StepError as error:
            self._lose_place()
            return Trial(failure=str(error).rstrip("."))

    async def _try_change(self, reading: Reading) -> Trial:
        trace: list[Step] = []
        actions = reading.actions
        disposable, self._tab.gate.disposable = self._tab.gate.disposable, False
        try:
            for action in actions:
                trace.append(await self._act(action, trace, expect_write=action is actions[-1]))
            carried = [step.carried for step in trace if step.carried]
            if reading.check.result == "removes" and not trace[-1].held and _is_armed(trace[-1]):
                actions = (*actions, _once_more(actions[-1], trace[-1]))
                trace.append(await self._act(actions[-1], trace, expect_write=True))
            elif actions[-1].kind == "type" and not task_write(trace[-1].held, carried):
                actions = (*actions, Action(kind="press", target=actions[-1].target, value="Enter"))
                trace.append(await self._tab.act(self._values.fill(actions[-1]), expect_write=True))
        except NoOptionError as error:
            self._lose_place()
            return Trial(failure=str(error).rstrip("."), refused=actions[len(trace)])
        finally:
            self._tab.gate.disposable = disposable
        if request := task_write(trace[-1].held, carried):
            return Trial(actions, request)
        for at, step in enumerate(trace[:-1]):  # a field that saves itself
            if (
                not any(later.carried for later in trace[at + 1 :])
                and (request := task_write(step.held, carried))
                and carried
            ):
                return Trial(actions[: at + 1], request)
        if any(not is_noise(request) for request in trace[-1].held):
            return Trial(failure="the request that it makes does not carry the values")
        if trace[-1].after.looks == trace[-1].before.looks or len(reading.visit.begun) > 30:
            return Trial(failure="the page sent nothing")
        visit = reading.visit
        begun = tuple(claim for claim in reading.claims if claim not in visit.claims)
        after = replace(
            visit,
            page=trace[-1].after,
            steps=visit.steps + actions,
            since=visit.since + actions,
            begun=begun,
            named=(),
        )
        return Trial(leads_to=after, failure="it leads on to another step")


def _offers(page: Snapshot, move: Move) -> bool:
    """Whether the page has the move's link."""
    links = ((address(link.href), link.name) for link in page.elements if link.href)
    return bool(move.href) and (address(move.href), move.label) in links


def _is_fragment(page: Snapshot, origin: Snapshot) -> bool:
    """What a link's address gives when a script was meant to fetch it and show it in place."""
    return page.status in (400, 406, 422) or (
        page.status == 200 and bool(origin.title) and not page.title and not page.language
    )


def _opened_menu(before: Snapshot, after: Snapshot) -> frozenset[str]:
    old = {each.name for each in before.elements if not each.hidden}
    new = frozenset(each.ref for each in after.elements if not each.hidden and each.name not in old)
    items = frozenset(each.ref for each in after.elements if each.role == "menuitem")
    return new | items if new & items else frozenset()


def _is_armed(step: Step) -> bool:
    """Whether a click has left all the controls as they were: some buttons ask to be pressed
    twice.
    """
    shown = [
        [each.ref for each in page.elements if not each.hidden]
        for page in (step.before, step.after)
    ]
    return shown[0] == shown[1] and step.before.url == step.after.url


def _once_more(click: Action, step: Step) -> Action:
    """The same button, which may now read "Sure?"."""
    assert click.target and step.action.target
    now = step.after.element_by_ref.get(locate(step.before, step.action.target).ref)
    return click.but(target=describe(now, record=click.target.record)) if now else click


def _is_site_wide(move: Move, page: Snapshot) -> bool:
    """Whether a search left the list that it started from."""
    before, target = move.origin.page.url, move.actions[0].target
    return (route(page.url)[0], view_of(page.url)) != (route(before)[0], view_of(before)) or bool(
        target and target.region in CHROME
    )


def _is_narrowed(move: Move, page: Snapshot) -> bool:
    (path, query), (old_path, old_query) = route(page.url), route(move.origin.page.url)
    same_list = (
        path == old_path
        and view_of(page.url) == view_of(move.origin.page.url)
        and bool(move.origin.page.records)
    )
    unasked = (
        move.kind == "open"
        and not move.claims
        and query != old_query
        and not has(move.label, "grammar.everything")
    )
    return move.kind == "search" or (same_list and (unasked or move.origin.narrowed))


def _parts(url: str) -> frozenset[str]:
    """Those of an address that may stand for a record."""
    path, query = route(url)
    return frozenset(
        [*path.split("/"), *(value for name, value in query.items() if IDENTIFIER.search(name))]
    )


def _stray(goal: Goal, move: Move, page: Snapshot) -> Stray | None:
    """A listed record that the move opened, though the sentence does not name it."""
    element, target = move.element, move.actions[-1].target
    if move.kind != "open" or element is None or target is None or target.record:
        return None
    marks = frozenset(
        part for part in _parts(page.url) - _parts(move.origin.page.url) if re.search(r"\d", part)
    )
    if element.record and len(columns(move.origin.page.record_by_ref[element.record])) > 2:
        marks |= {move.label} & _parts(page.url)
    named = any(claim.keys and (claim.fit > 0.85 or _is_described(claim)) for claim in move.claims)
    if item := re.fullmatch(r"\W*\d+\W+(\w+ .+)", move.label):  # an item of a numbered menu
        named |= overlap(goal.sentence, item[1]).fit > 0.85
    own = goal.sentence.having("grammar.own") and begins(move.label, "interface.viewing")
    listed = (element.record and element.region not in CHROME) or re.search(r"\d", move.label)
    return Stray(move.label, marks) if marks and listed and not (named or own) else None


def _is_described(claim: Claim) -> bool:
    return claim.kind == "record" and (
        0.89 * DESCRIBED < claim.fit <= DESCRIBED or claim.fit <= ONE_NAME
    )


def _still_stray(goal: Goal, visit: Visit, claims: tuple[Claim, ...]) -> Stray | None:
    """Its page may show that it is the record that was meant after all."""
    said = [goal.sentence.said(claim.tokens) for claim in claims if claim.kind == "record"]
    own = [
        title
        for at, title in enumerate(titles(visit.page))
        if visit.stray and (not at or visit.stray.label in title)
    ]
    meant = any(
        says(words, visit.stray.label if at else title)
        for words in said
        for at, title in enumerate(own)
        if visit.stray
    )
    return (
        visit.stray
        if visit.stray and visit.stray.marks & _parts(visit.page.url) and not meant
        else None
    )


def _sole_names(visit: Visit) -> Tokens:
    keys = [key for each in visit.named for key in each.keys if key.match.fit <= ONE_NAME]
    if not keys or visit.paged or turning(visit.page):
        return frozenset()
    is_whole = not visit.narrowed and len(main_list(visit.page)) > 2
    people = {
        (at, key.cell.text)
        for key in keys
        for at in key.match.tokens
        if is_whole or at in visit.echoed
    }
    return frozenset(at for at, count in Counter(at for at, _ in people).items() if count == 1)


def _is_repeat(claim: Claim, claims: tuple[Claim, ...]) -> bool:
    return any(
        claim.tokens <= other.tokens and (other.kind != "place" or claim.kind == "place")
        for other in claims
    )
