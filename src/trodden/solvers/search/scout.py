"""Walks a site in a tab whose writes are all held: takes moves, comes back to visits, and tries readings out."""

from __future__ import annotations

from dataclasses import dataclass, replace

from trodden.browser.choice_input import NoOptionError
from trodden.browser.locate import describe
from trodden.browser.tab import Tab
from trodden.checks.answers import look_up
from trodden.checks.policy import is_noise
from trodden.checks.requests import task_write
from trodden.core.actions import Action
from trodden.core.errors import StepError
from trodden.core.graph import page_key
from trodden.core.page import CHROME, Snapshot
from trodden.core.trace import Step
from trodden.core.urls import WITHHELD, address, route
from trodden.core.writes import Request
from trodden.language.records import named_records
from trodden.language.tokens import squash
from trodden.language.values import render
from trodden.solvers.finding import next_page
from trodden.solvers.playing import gather
from trodden.solvers.search.claims import Claim, claimed, mentions, still_holds, title_claims
from trodden.solvers.search.goal import Goal
from trodden.solvers.search.reading import Reading
from trodden.solvers.search.recall import Recall
from trodden.solvers.search.visit import Move, Visit
from trodden.solvers.spans import SpanValues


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
        self._tab, self._goal, self._recall, self._values = tab, goal, recall, SpanValues(goal.sentence)
        self._start: Visit | None = None
        self._everywhere: set[tuple[str, str]] = set()  # the start page's links: taking one later is a jump

    def start(self, page: Snapshot, steps: tuple[Action, ...] = ()) -> Visit:
        visit = self._seen(Visit(page, page.url, steps), ())
        if not self._goal.settled and not steps:
            self._everywhere = {
                (each.name, route(each.href)[0]) for each in page.elements if each.href and not route(each.href)[1]
            }
        if all(step.kind == "goto" for step in steps):
            self._start = visit
        return visit

    def way(self, move: Move) -> str:
        if move.href:
            return page_key(move.href)
        return page_key(move.origin.anchor, map(self._values.fill, (*move.origin.since, *move.actions)))

    def bonus(self, move: Move) -> dict[str, float]:
        way = self.way(move) if move.href or move.kind == "open" else ""
        return {"mapped": bool(way) and self._recall.is_mapped(way), "favoured": way in self._recall.favoured}

    async def take(self, move: Move) -> Visit | None:
        """None where the move fails, tries to write, or changes nothing."""
        origin, downloads = move.origin, self._tab.download_count
        page = self._recall.page(way := self.way(move))
        if page is None and (page := await self._load(move)) is None:
            return None
        if self._tab.download_count > downloads:
            return self._arrival(move, origin.page, downloaded=True)
        self._recall.note(way, page)
        return None if page.looks == origin.page.looks else self._arrival(move, page, downloaded=False)

    async def _load(self, move: Move) -> Snapshot | None:
        try:
            if move.href and move.element and WITHHELD not in move.href:
                trace = [await self._tab.follow(move.origin.page, move.element)]
            else:
                await self._return_to(move.origin)
                trace = [await self._tab.act(self._values.fill(action)) for action in move.actions]
        except StepError:
            self._lose_place()
            return None
        if move.kind == "open" and not move.href and not trace[-1].held and trace[-1].after.looks == move.origin.page.looks:
            self._tab.page = trace[0].before
        return None if any(request.kind == "Document" for step in trace for request in step.held) else trace[-1].after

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
            if still_holds(claim, page, progressed and not leaves) and not (opens_another and claim.tokens & claimed(move.claims))
            if not (page.modal and leaves) and not (claim.kind == "record" and move.href and origin.page.modal)
        ]
        left_behind = claimed((claim for claim in origin.claims if claim not in kept), "record")
        kept = [claim for claim in kept if claim.kind != "place" or not claim.tokens & left_behind]
        made = [
            replace(claim, url=page.url)
            for claim in move.claims
            if claim.kind != "record" or mentions(goal, page, claim) or downloaded
        ]
        query = move.query if move.kind == "search" else origin.echoed if move.kind in ("page", "filter") else frozenset()
        addressed = bool(move.href) or (address(page.url) != address(origin.page.url) and self._loaded_by_get(move, page))
        jumped = (
            move.kind == "search"
            and addressed
            and squash(goal.sentence.said(query))[:4] not in squash(" ".join(route(page.url)[1].values()))
        )
        visit = Visit(
            page,
            anchor=page.url if addressed and not downloaded else origin.anchor,
            steps=self._way_to(move, page, kept) + (() if move.kind == "page" else move.actions),
            since=() if addressed else origin.since + move.actions,
            echoed=frozenset() if jumped and not page.records else query,
            begun=origin.begun if not move.href else (),
            depth=origin.depth + 1,
            paged=move.kind == "page",
            downloaded=downloaded,
        )
        visit = self._seen(visit, (*kept, *made))
        gained |= (claimed(visit.claims) - held) & goal.wanted
        return replace(visit, gained=gained & claimed(visit.claims), idle=0 if gained else origin.idle + (not progressed))

    def _leaves(self, move: Move, page: Snapshot) -> bool:
        """Whether the move could be made from anywhere, so that the words of the page it starts from stay behind."""
        if move.kind == "search":
            return route(page.url)[0] != route(move.origin.page.url)[0]
        if move.element is None or move.kind == "page":
            return False
        return move.element.region in CHROME or (move.element.name, route(move.href)[0]) in self._everywhere

    def _way_to(self, move: Move, page: Snapshot, kept: list[Claim]) -> tuple[Action, ...]:
        """The steps that the move needs before it: none, if the start page has the same link or site-wide search box."""
        start, target = self._start, move.actions[0].target
        if start is None or target is None or claimed(kept, "record", "filter") or move.origin.begun:
            return move.origin.steps
        if move.kind == "search":
            boxes = (describe(each) for each in start.page.elements if each.method == "GET")
            site_wide = route(page.url)[0] != route(move.origin.page.url)[0] or target.region in (*CHROME, "search")
            there = site_wide and any(box == target or (box.id and box == target.but(path=box.path)) for box in boxes)
        else:
            there = any(move.href and (each.href, each.name) == (move.href, move.label) for each in start.page.elements)
        return start.steps if there and not target.record else move.origin.steps

    def _loaded_by_get(self, move: Move, page: Snapshot) -> bool:
        target = move.actions[-1].target
        posts = any(each.method == "POST" and target and each.path == target.path for each in move.origin.page.elements)
        return not posts

    def _seen(self, visit: Visit, claims: tuple[Claim, ...]) -> Visit:
        """Adds what the page says of itself, and the records on it that are named."""
        goal = self._goal
        titled = [claim for claim in title_claims(goal, visit.page, visit.echoed) if not _is_repeat(claim, claims)]
        claims = (*claims, *{(claim.kind, claim.tokens): claim for claim in reversed(titled)}.values())
        among = goal.nameable - goal.sentence.verbs - claimed(claims, "filter") | {
            at for at in claimed(claims, "filter") if goal.is_date(at)
        }
        if goal.sentence.having("intents.person") & goal.sentence.verbs:  # "who is assigned" asks, and is no row's status
            among -= goal.sentence.having("synonyms.assignee", "synonyms.author")
        return replace(
            visit,
            claims=claims,
            named=tuple(
                each
                for each in named_records(goal.sentence, visit.page, among)
                if each.record.region in ("", "dialog", "complementary")
            ),
        )

    def _lose_place(self) -> None:
        """An action failed part way, so the tab is on no visit's page: a visit is known by its very snapshot."""
        self._tab.page = self._tab.page.but()

    async def _return_to(self, visit: Visit) -> None:
        if self._tab.page is not visit.page:
            await self._tab.revisit(visit.anchor, map(self._values.fill, visit.since))

    async def try_out(self, reading: Reading) -> Trial:
        page, lookup = reading.visit.page, reading.check.answer
        if not lookup and not reading.actions:
            return Trial()
        lookup = lookup and lookup.but(record=tuple(render(key, self._values) for key in lookup.record))
        if lookup and (lookup.kind in ("value", "total") or not next_page(page)) and (answer := look_up([page], lookup)):
            return Trial(answer=tuple(answer))
        try:
            await self._return_to(reading.visit)
            return Trial(answer=tuple(await gather(self._tab, lookup, []))) if lookup else await self._try_change(reading)
        except StepError as error:
            self._lose_place()
            return Trial(failure=str(error).rstrip("."))

    async def _try_change(self, reading: Reading) -> Trial:
        trace: list[Step] = []
        actions = reading.actions
        disposable, self._tab.gate.disposable = self._tab.gate.disposable, False
        try:
            for action in actions:
                trace.append(await self._tab.act(self._values.fill(action), expect_write=action is actions[-1]))
            carried = [step.carried for step in trace if step.carried]
            if actions[-1].kind == "type" and not task_write(trace[-1].held, carried):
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
            if not any(later.carried for later in trace[at + 1 :]) and (request := task_write(step.held, carried)) and carried:
                return Trial(actions[: at + 1], request)
        if any(not is_noise(request) for request in trace[-1].held):
            return Trial(failure="the request that it makes does not carry the values")
        if trace[-1].after.looks == trace[-1].before.looks or len(reading.visit.begun) > 30:
            return Trial(failure="the page sent nothing")
        visit = reading.visit
        begun = tuple(claim for claim in reading.claims if claim not in visit.claims)
        after = replace(
            visit, page=trace[-1].after, steps=visit.steps + actions, since=visit.since + actions, begun=begun, named=()
        )
        return Trial(leads_to=after, failure="it leads on to another step")


def _is_repeat(claim: Claim, claims: tuple[Claim, ...]) -> bool:
    return any(claim.tokens <= other.tokens and (other.kind != "place" or claim.kind == "place") for other in claims)
