"""The ways on from a page that change nothing, each with how much it promises."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

from trodden.core.actions import Action
from trodden.core.page import CHROME, Element
from trodden.core.urls import address, route, shape
from trodden.solvers.search.acting.locate import describe
from trodden.solvers.search.checks.answers import columns, main_list
from trodden.solvers.search.checks.policy import view_of
from trodden.solvers.search.claims import Claim, claimed, record_claim, still_holds, text_claims
from trodden.solvers.search.finding import is_explorable, is_file, next_page, search_boxes, turning
from trodden.solvers.search.goal import Goal
from trodden.solvers.search.language.criteria import ranks
from trodden.solvers.search.language.matching import overlap, phrase
from trodden.solvers.search.language.records import Named, is_echo
from trodden.solvers.search.language.sentence import Tokens
from trodden.solvers.search.language.vocabulary import begins, has, is_just
from trodden.solvers.search.narrowing import filter_moves, search_moves, sought
from trodden.solvers.search.spans import span_slot
from trodden.solvers.search.visit import Move, Visit
from trodden.text.embeddings import Meaning
from trodden.text.tokens import tokenize

WEIGHTS = {
    "held": 1.5,  # share of the sentence that the page already accounts for
    "gain": 3.0,  # share that the move would add
    "hoped": 1.5,  # share that it searches for, or that its label only hints at
    "fit": 0.3,  # share of its label that the sentence says
    "meaning": 0.8,  # likeness of its label to the sentence
    "verb": 0.7,  # it opens a form of the kind that the verb asks for
    "own": 0.9,  # the user's profile or settings, for a task about "my" something
    "section": 0.3,  # a hub, such as "Admin"
    "list": 0.3,  # it searches, or turns the page of, a list
    "favoured": 0.7,  # it lies on the graph's path to a likely state
    "stranger": -0.7,  # a record that the sentence does not name
    "button": -0.25,  # it has no address, so it costs a reload
    "depth": -0.08,
    "idle": -0.3,
}
_MANY = 4  # words that fit this many records lead to none of them


def moves_from(
    goal: Goal,
    visit: Visit,
    origins: set[str],
    meaning: Meaning,
    bonus: Callable[[Move], dict[str, float]],
) -> Iterator[Move]:
    held = claimed(visit.claims) & goal.wanted
    base = {"held": goal.share(held), "depth": visit.depth, "idle": visit.idle}
    topic = goal.sentence.said(goal.wanted - frozenset(goal.sentence.literal_at) - held)
    openings = _whole_labels_first([*_openings(goal, visit, origins)])
    moves = [
        *openings,
        *search_moves(goal, visit),
        *filter_moves(goal, visit),
        *_paging(goal, visit),
    ]
    if visit.menu:  # the rest of the page has offered its moves already
        moves = [
            move
            for move in moves
            if move.kind == "filter" or (move.element and move.element.ref in visit.menu)
        ]
    for move in moves:
        gain = goal.share(claimed(claim for claim in move.claims if claim.twins < _MANY) - held)
        # "Tasks due today" says little of "task"
        if move.claims and all(claim.kind == "place" for claim in move.claims):
            gain *= max(0.4, *(claim.fit for claim in move.claims))
        features = base | move.promise | bonus(move) | {"gain": gain}
        if move.kind == "filter":  # the records named here are likely to be there still
            features["held"] = goal.share(
                held.union(*(each.tokens for each in visit.named if each.by_name))
            )
        is_apt = move.kind == "search" and not held and _lists_the_kind(goal, visit)
        hope = 0.3 + base["held"] + 0.4 * (not topic) + 0.7 * is_apt
        features["hoped"] = features.get("hoped", 0) + goal.share(move.query) * hope
        if (
            move.kind == "open"
            and topic
            and not gain
            and features.get("stranger", 0) < 0.2
            and 0 < len(tokenize(move.label)) <= 5
        ):
            features["meaning"] = (
                meaning.likeness(topic, [move.label])[0]
                if move.label.isascii() and topic.isascii()
                else 0
            )
        yield replace(
            move, promise={name: WEIGHTS[name] * value for name, value in features.items() if value}
        )


def _openings(goal: Goal, visit: Visit, origins: set[str]) -> Iterator[Move]:
    page, pager = visit.page, next_page(visit.page)
    sizes = Counter(record.group for record in page.records)
    folded = [each for each in page.elements if each.opener]
    menus = {each.opener for each in folded} - {
        each.opener for each in folded if not page.destination(each)
    }  # links, all known
    strangers: Counter[str] = Counter()
    repeated = Counter(
        (each.name, each.hint, shape(each.href)) for each in page.elements if each.record
    )
    targets = Counter(each.href for each in page.elements)
    referred = {
        key.cell.header
        for each in visit.named
        if not each.by_name
        for key in each.keys
        if key.match.tokens & goal.sentence.hard
    }
    best = max((goal.sentence.weight(named.tokens) for named in visit.named), default=0)
    alike = Counter(
        each.tokens
        for each in visit.named
        if not each.criteria and not each.tokens & goal.sentence.hard
    )
    named = [
        each
        for each in sorted(visit.named, key=lambda each: not each.by_name)
        if alike[each.tokens] <= _MANY
        if each.by_name
        or (goal.sentence.weight(each.tokens) == best and each.tokens & goal.sentence.hard)
    ][:8]
    for element in page.elements:
        if (
            element is pager
            or element.ref in menus
            or not _is_explorable(goal, visit, element, origins)
        ):
            continue
        holder = next(
            (each for each in named if page.within(element.record, each.record.ref)), None
        )
        if holder and _is_section(goal, visit, holder):
            holder = None
        move = _opening(
            goal,
            visit,
            element,
            holder if holder and _opens_record(visit, element, holder) else None,
        )
        listed = element.record and element.region != "banner" and not _is_own_tab(visit, element)
        is_kept = _has_keys(move) and (
            claimed(move.claims, "record") or targets[element.href] > 1 or not element.href
        )
        if (
            listed
            and not holder
            and repeated[element.name, element.hint, shape(element.href)] > 2
            and not is_kept
        ):
            move = replace(
                move, claims=(), promise={"stranger": 1, "button": move.promise["button"]}
            )  # each row's "Edit"
            strangers[move.template] += 1
            if strangers[move.template] > 1:
                continue
        elif (
            listed
            and not move.claims
            and sizes[group := page.record_by_ref[element.record].group] > 3
        ):
            strangers[group] += 1
            if strangers[group] > (3 if sizes[group] > 9 else 12):
                continue
            is_menu = page.record_by_ref[element.record].text == element.name
            move.promise["stranger"] = 1 if sizes[group] > 9 else 0.1 if is_menu else 0.3
        elif holder and not holder.by_name and _is_a_value(goal, holder.tokens):
            continue
        elif (
            holder
            and not holder.by_name
            and len(holder.keys) < 2
            and not claimed(visit.claims, "place") & goal.sentence.soft
        ):
            move.promise["stranger"] = 1
        elif (
            not element.record
            and element.href
            and any(overlap(phrase(each), element.name).fit > 0.85 for each in referred)
        ):
            # a name in the column "Company" has its own record under "Companies"
            move.promise["hoped"] += 0.5
        yield _reweighed(goal, visit, element, move)


def _reweighed(goal: Goal, visit: Visit, element: Element, move: Move) -> Move:
    """A way to another list or to a search promises more, and a way to the new value less."""
    if _is_next_list(visit, element) and not (move.claims or claimed(visit.claims, "record")):
        move.promise.update(
            hoped=move.promise.get("hoped", 0) + goal.share(_missing(goal, visit)) / 2,
            stranger=0,
        )
    if _opens_search(visit, element) and not goal.made:
        move.promise.update(
            hoped=goal.share(_missing(goal, visit)) + _lists_the_kind(goal, visit) / 2,
            stranger=0,
            list=1,
        )
    if (
        goal.is_verb("intents.edit")
        and route(element.href)[1]
        and move.claims
        and _is_a_value(goal, claimed(move.claims))
    ):
        # a list of those that have the value already
        move = replace(move, claims=(), promise={"stranger": 1})
    elif goal.clause.verb & goal.sentence.having("synonyms.assignee") and _follows_to(
        goal, claimed(move.claims, "record")
    ):
        move.promise["stranger"] = 2  # the assignee's own page
    return move


def _follows_to(goal: Goal, tokens: Tokens) -> bool:
    return min(tokens, default=0) - 1 in goal.sentence.having("grammar.becoming")


def _is_next_list(visit: Visit, link: Element) -> bool:
    """Beside a table's own link in a menu stand those of the site's other tables."""
    if link.region not in CHROME:
        return False
    here, there = (
        route(url)[0].rstrip("/").rpartition("/")[0] for url in (visit.page.url, link.href)
    )
    return here == there != "" and any(
        cell.header for row in main_list(visit.page)[:1] for cell in row.cells
    )


def _opens_search(visit: Visit, control: Element) -> bool:
    """A list's search box may be folded into a button."""
    is_button = (
        control.role == "button"
        and not control.region
        and is_just(control.name or control.hint, "interface.finding")
    )
    return (
        is_button
        and len(main_list(visit.page)) > 9
        and all(each.region for each in search_boxes(visit.page))
    )


def _is_a_value(goal: Goal, tokens: Tokens) -> bool:
    """ "Promote Ada to Editor" does not lead to the editors that there are."""
    sentence, tokens = goal.sentence, tokens or frozenset([0])
    before = min(tokens) - 1 - (min(tokens) - 1 in sentence.having("grammar.article"))
    is_owner = [each.word for each in sentence.tokens[max(tokens) + 1 : max(tokens) + 2]] == ["s"]
    is_later = any(at < before for at in sentence.literal_at)
    return (
        sentence.intent == "change"
        and before in sentence.having("grammar.becoming")
        and is_later
        and not is_owner
    )


def _has_keys(move: Move) -> bool:
    return any(claim.keys for claim in move.claims)


def _is_own_tab(visit: Visit, link: Element) -> bool:
    """A menu's link to another part of the record that the page is about."""
    records = (
        claim for claim in visit.claims if claim.kind == "record" and route(claim.url)[0].strip("/")
    )
    return (
        link.region == "navigation"
        and bool(link.href)
        and any(still_holds(claim, link.href, False) for claim in records)
    )


def _whole_labels_first(moves: list[Move]) -> Iterator[Move]:
    """Beside a tab "Sales", the tab "Sales archive" does not account for the word "sales"."""
    exact = {
        (claim.tokens, move.element.role)
        for move in moves
        for claim in move.claims
        if move.element and claim.fit > 0.99
    }
    for move in moves:
        role = move.element and move.element.role
        outdone = role != "link" and any(
            claim.fit < 0.85 and (claim.tokens, role) in exact for claim in move.claims
        )
        yield replace(move, claims=(), promise={"stranger": 1}) if outdone else move


def _names_a_new_record(goal: Goal, tokens: Tokens) -> bool:
    sentence, first = goal.sentence, min(tokens, default=0)
    quoted = first in sentence.literal_at and sentence.literal_at[first].kind == "quote"
    return goal.is_verb("intents.create", "intents.place") and (
        quoted or first - 1 in sentence.having("grammar.naming")
    )


def _is_explorable(goal: Goal, visit: Visit, element: Element, origins: set[str]) -> bool:
    if is_echo(visit.page, element) and not _names_a_new_record(goal, visit.echoed):
        return False
    if (
        is_file(element.href) or begins(element.name, "interface.download")
    ) and not goal.sentence.having("interface.download"):
        return False
    return is_explorable(
        visit.page,
        element,
        origins,
        named=overlap(goal.sentence, element.name, _nouns_of(goal)).fit > 0.6,
    )


def _nouns_of(goal: Goal) -> Tokens:
    """A sentence's first word may be a verb that the vocabulary lacks."""
    return goal.sentence.soft - {0} - goal.sentence.verbs


def _is_section(goal: Goal, visit: Visit, named: Named) -> bool:
    """A row of links under a plain noun is a menu: "Invoices, Add, Change"."""
    links = {each.name for each in visit.page.controls_of(named.record) if each.href}
    plain = not named.tokens & goal.sentence.hard and goal.sentence.weight(named.tokens) <= 1
    return plain and all(cell.text in links for cell in named.record.cells if cell.text)


def _opens_record(visit: Visit, element: Element, named: Named) -> bool:
    """A row also links to other records: its customer, its milestone."""
    if (
        not visit.page.destination(element)
        or not tokenize(element.name)
        or begins(element.name, "interface.viewing", "interface.editing")
    ):
        return True
    links = [
        each for each in visit.page.controls_of(named.record) if each.href and tokenize(each.name)
    ]
    is_linked = any(each.name in key.cell.text for each in links for key in named.keys)
    first = next((each for each in links if not is_linked and "*" in shape(each.href)), links[0])
    return element.href == first.href or any(
        key.cell.leads and not key.cell.header and element.name in key.cell.text
        for key in named.keys
    )


def _opening(goal: Goal, visit: Visit, element: Element, holder: Named | None) -> Move:
    sentence, link = goal.sentence, visit.page.destination(element)
    label = element.name if tokenize(element.name) else element.hint
    claims = text_claims(goal, label, goal.nameable | goal.wanted)
    filters = (
        bool(link) and route(link)[0] == route(visit.page.url)[0] and _narrows(visit, element, link)
    )
    whole = next((claim for claim in claims if claim.keys), None)
    target = describe(element)
    in_table = holder is not None and any(cell.header for cell in holder.record.cells)
    record = holder and record_claim(goal, _without_parts(visit, holder, link), visit.named)
    if record and (
        whole is None
        or record.tokens > whole.tokens
        or not link
        or (in_table and (whole.kind == "place" or record.twins))
    ):
        claims = [record, *(claim for claim in claims if claim.kind == "place" and not claim.keys)]
        target = describe(element, record=record.keys)
    elif whole and (
        filters or whole.kind == "record" or element.role == "tab" or sentence.intent == "go"
    ):
        hint = (
            "filter"
            if filters
            else "name"
            if whole.tokens & sentence.hard or sentence.intent != "go"
            else "page"
        )
        target = describe(element, says=span_slot(sentence, whole.tokens, hint))
        twins = _twins(visit, element) if whole.kind == "record" and not filters else 0
        claims = [
            replace(claim, kind="filter" if filters else claim.kind, twins=twins)
            if claim is whole
            else claim
            for claim in claims
        ]
    elif element.record and not holder and not link:
        claims = []  # a button of a record that was not named
    place = "" if element.region in CHROME else shape(visit.page.url)
    return Move(
        visit,
        "filter" if filters and whole else "open",
        (Action(kind="click", target=target),),
        label,
        ""
        if ranks(target.record) and turning(visit.page)
        else link,  # the record may be on a later page
        " ".join([shape(link), *view_of(link)])
        if link
        else f"{place} {element.role} {label if not element.record else ''}",
        tuple(claims),
        element=element,
        promise=_promise(goal, visit, element, label, claims)
        | ({"stranger": 1} if filters and not claims else {}),
    )


def _without_parts(visit: Visit, row: Named, link: str) -> Named:
    """A link to a record does not lead to those of its parts that the row links to as well: its
    "Version 2".
    """
    under = route(link)[0].rstrip("/") + "/"
    parts = [
        each.name
        for each in visit.page.controls_of(row.record)
        if link and route(each.href)[0].startswith(under) and each.href != link
    ]
    keys = tuple(
        key
        for key in row.keys
        if not any(part and part in " ".join(key.cell.text.split()) for part in parts)
    )
    return row._replace(keys=keys or row.keys)


def _narrows(visit: Visit, element: Element, link: str) -> bool:
    """A link to the same list with one more condition, or one condition changed, beside others of
    its kind.
    """
    now, then = route(visit.page.url)[1], route(link)[1]
    changed = [name for name in then if then[name] != now.get(name)]
    return (
        bool(visit.page.records)
        and not element.record
        and bool(changed)
        and changed != ["id"]
        and not (view_of(visit.page.url) and view_of(link) != view_of(visit.page.url))
        and now.keys() - {"p", "page"} <= then.keys()
    )


def _twins(visit: Visit, link: Element) -> int:
    same = (
        each
        for each in visit.page.elements
        if each.name == link.name and each.href and shape(each.href) == shape(link.href)
    )
    return len({address(each.href) for each in same} - {address(link.href)})


def _promise(
    goal: Goal, visit: Visit, element: Element, label: str, claims: list[Claim]
) -> dict[str, float]:
    sentence, words = goal.sentence, f"{label} {element.hint}"
    has_record = bool(claimed([*visit.claims, *claims], "record"))
    creates = begins(label, "intents.create") or has(words, "interface.new") or element.name == "+"
    # "New search" makes no record
    creates = creates and (sentence.intent == "change" or not has(label, "interface.search"))
    verb = float(creates and bool(goal.for_making))
    if sentence.intent == "change":
        edits = has(words, "interface.editing") and has_record
        verb = float(
            edits or (creates and not goal.is_verb("intents.edit") and not goal.clause.effects)
        )
        # "Upload" and "Send" make only one kind of thing
        if not (edits or has(words, "interface.new") or element.name == "+"):
            verb *= 0.4
        verb *= 0.5 if edits and goal.made else 1
        is_own = element.region not in CHROME or (
            element.region == "complementary" and bool(element.method)
        )
        if (
            has_record
            and has(words, "interface.menu")
            and not visit.page.destination(element)
            and is_own
        ):
            verb = max(verb, 0.6)  # a record's menu of actions
        if not goal.is_verb("intents.edit") or has_record:
            verb = max(verb, float(bool(overlap(sentence, label, goal.clause.verb))))
        nouns = phrase(label).soft - phrase(label).having(
            "intents.", "interface.new", "interface.editing"
        )
        if any(each.kind == "file" for each in sentence.literals):
            nouns -= phrase(label).having("synonyms.file", "synonyms.picture")
        if (
            nouns
            and not has(label, "grammar.anything")
            and not overlap(phrase(label), sentence.text, nouns)
        ):
            verb *= 0.3  # it makes or edits another kind of thing
        if (
            has_record
            and goal.is_verb("effects.delete", "effects.archive")
            and begins(label, "interface.danger")
        ):
            verb = 1.0
        # "add Ada to it as a helper"
        enrols = has_record and goal.is_verb("intents.append") and sentence.having("grammar.role")
        if enrols and has(label, "synonyms.member", "synonyms.participant", "synonyms.settings"):
            verb = 1.0
    own = sentence.having("grammar.own", *["interface.preference"] * (sentence.intent == "change"))
    # "our contact at Acme"
    own = own if sentence.intent == "change" or not sentence.literals else frozenset()
    hinted = overlap(
        sentence, words, goal.wanted - goal.field_words - claimed([*visit.claims, *claims])
    )
    return {
        "fit": max((claim.fit for claim in claims), default=0),
        "hoped": goal.share(hinted.tokens) * hinted.fit,
        "verb": verb - (creates and not verb),
        "own": bool(own & goal.clause.tokens) and has(label, "synonyms.profile"),
        "section": has(label, "interface.broad", "interface.menu")
        or element.role == "tab"
        or _is_own_tab(visit, element),
        "list": sentence.intent != "change"
        and bool(visit.claims)
        and not has_record
        and has(label, "interface.search"),
        "button": not visit.page.destination(element),
    }


def _lists_the_kind(goal: Goal, visit: Visit) -> bool:
    """A long list that the sentence speaks of, or one of whose columns it does."""
    rows = main_list(visit.page)
    if len(rows) < 10:
        return False
    headed = (
        overlap(goal.sentence, name, goal.wanted & goal.sentence.soft, synonyms=False)
        for name in columns(rows[0])
    )
    return bool(claimed(visit.claims, "place") & goal.sentence.soft) or any(
        each.fit > 0.99 for each in headed
    )


def _missing(goal: Goal, visit: Visit) -> Tokens:
    """What may be searched for, and nothing on the page accounts for."""
    return goal.wanted & sought(goal) - claimed(visit.claims) - frozenset().union(
        *(each.tokens for each in visit.named)
    )


def _paging(goal: Goal, visit: Visit) -> Iterator[Move]:
    page, control = visit.page, next_page(visit.page)
    if (turn := turning(page)) and page.records:
        promise = {"list": 1.0, "idle": 0.0, "depth": min(visit.depth, 3), "button": not control}
        if _lists_the_kind(goal, visit):
            promise["hoped"] = goal.share(_missing(goal, visit) & goal.numbered)
        elif not claimed(visit.claims) and search_boxes(page):
            promise["stranger"] = 1
        link, template = page.destination(control) if control else "", f"page {route(page.url)[0]}"
        yield Move(
            visit, "page", (turn,), "next page", link, template, element=control, promise=promise
        )
