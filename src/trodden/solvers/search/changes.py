"""Reads a page as a change: a form to fill and send, or a control to press for a record."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from trodden.browser.locate import describe
from trodden.checks.pages import confirmation_button
from trodden.checks.policy import acting_menu, changes_data, is_search_box, searches
from trodden.core.actions import Action
from trodden.core.page import Element
from trodden.core.tasklet import Check
from trodden.core.urls import address, route
from trodden.language.matching import named_pieces, names, overlap, pieces
from trodden.language.records import Named, titles
from trodden.language.sentence import Tokens
from trodden.language.tokens import squash, tokenize
from trodden.language.vocabulary import begins, effects, has, positions
from trodden.solvers.search.assignment import Assignment, assignments
from trodden.solvers.search.claims import Claim, claimed, mentions, record_claim
from trodden.solvers.search.fields import Field, Fill, Filler, fields_of
from trodden.solvers.search.goal import Goal
from trodden.solvers.search.places import shown_keys
from trodden.solvers.search.reading import Reading
from trodden.solvers.search.visit import Visit
from trodden.solvers.spans import span_slot

_CROWDED = 40  # fields in one form, of which some will fit any words by a synonym
_VERB, _FOLDED = 0.3, -0.3  # of the focus: the button is the task's very verb; the form is not in view
_CLOSE = 0.05  # two assignments nearer than this are one guess


@dataclass(frozen=True)
class _Scope:
    """The page itself, or one of the records on it that the sentence names."""

    goal: Goal
    visit: Visit
    named: Named | None
    claims: tuple[Claim, ...]
    keys: tuple[str, ...]

    def holds(self, element: Element) -> bool:
        return self.named is not None and self.visit.page.within(element.record, self.named.record.ref)

    def may_use(self, element: Element) -> bool:
        """A control of another record is never used."""
        reachable = not element.hidden or bool(element.opener or element.href) or (self.holds(element) and not element.is_field)
        return reachable and (self.holds(element) or not self._is_listed(element))

    def _is_listed(self, element: Element) -> bool:
        page = self.visit.page
        if not element.record:
            return False
        record = page.record_by_ref[element.record]
        alike = (each for each in page.elements if each.record and each.record != element.record and each.role == element.role)
        repeats = any(each.caption == element.caption and page.record_by_ref[each.record].group == record.group for each in alike)
        return repeats or any(cell.header for cell in record.cells) or not (element.is_field or element.submits)

    def click(self, control: Element, says: str = "") -> Action:
        return Action(kind="click", target=describe(control, says, self.keys if self.holds(control) else ()))


def change_readings(goal: Goal, visit: Visit, refused: Container[Action]) -> Iterator[Reading]:
    """`refused` are choices that a dropdown was found not to offer."""
    if goal.confirming or visit.begun:
        yield from _confirmations(goal, visit)
    if goal.confirming:
        return
    # A filter helps to find a record, and puts no value in a new one. A date must be the record's own.
    held = [each for each in (*visit.claims, *visit.begun) if each.kind != "filter" or not any(map(goal.is_date, each.tokens))]
    narrowed = bool(claimed(visit.claims, "record"))
    scopes = [_Scope(goal, visit, None, tuple(each for each in held if narrowed or each.kind != "filter"), ())]
    for named in sorted(visit.named, key=lambda each: -len(each.tokens))[:6]:
        record = record_claim(goal, named, visit.named)
        others = (claim for claim in held if claim.kind != "record" or not claim.tokens & record.tokens)
        scopes.append(_Scope(goal, visit, named, (*others, record), record.keys))
    for scope in scopes:
        yield from _presses(scope)
        yield from _ticks(scope)
        yield from _forms(scope, refused)


def _confirmations(goal: Goal, visit: Visit) -> Iterator[Reading]:
    """The button that goes on with what was begun."""
    page = visit.page
    agreeing = (
        each
        for each in page.elements
        if each.region == "dialog" and each.role == "button" and effects(each.name) & goal.clause.effects
    )
    button = confirmation_button(page) or next(agreeing, None)
    if button and not visit.depth * goal.confirming:
        result: Literal["removes", "adds"] = "removes" if goal.is_verb("effects.delete") else "adds"
        click = Action(kind="click", target=describe(button))
        claims = (*visit.claims, *visit.begun)
        begun = "; ".join(claim.by for claim in visit.begun)
        check = Check(shows=shown_keys(goal, visit), result=result)
        summary = f'{begun}, then "{button.name}"'.lstrip(", ")
        yield Reading(
            visit, summary, begun, claims, check, (click,), goal.later, focus=1, doubts=(*_asks_of_another(goal, visit),)
        )


def _asks_of_another(goal: Goal, visit: Visit) -> Iterator[str]:
    """A question that names the list's owner, and not the row, is about the owner."""
    rows, owners = ([each for each in claims if each.kind == "record"] for claims in (visit.begun, visit.claims))
    if visit.page.modal and not all(mentions(goal, visit.page, row) for row in rows):
        yield from (f'the dialog asks about "{each.by}"' for each in owners if mentions(goal, visit.page, each))


def _presses(scope: _Scope) -> Iterator[Reading]:
    """A control whose own label is the whole operation: "Delete", "Add to basket"."""
    goal, page = scope.goal, scope.visit.page
    sentence = goal.sentence
    tick = next((each for each in page.elements if each.role == "checkbox" and scope.holds(each) and not each.hidden), None)
    for control in page.elements if claimed(scope.claims, "record") or goal.clause.effects else ():
        menu = None if changes_data(control) else acting_menu(page, control)
        if control.is_field or not scope.may_use(control) or not (menu or changes_data(control)):
            continue
        label = f"{menu.name}: {control.name}" if menu else control.name if tokenize(control.name) else control.hint
        by_tick = scope.named is not None and not scope.holds(control)
        if (by_tick and not (tick and effects(control.name))) or (control.disabled and not by_tick):
            continue
        among = goal.nameable - claimed(scope.claims, "record", "filter", "value")
        named = next(
            (match for match in named_pieces(sentence, label, among) if match.tokens & frozenset(sentence.literal_at)), None
        )
        shared = overlap(sentence, label, among - frozenset(sentence.literal_at))
        agrees = effects(label) or shared.tokens & sentence.soft or (menu and overlap(sentence, menu.name, goal.clause.verb))
        if effects(menu.name if menu else label) != goal.clause.effects or not agrees or (menu and not named):
            continue
        claims = [*scope.claims, Claim("control", shared.tokens | goal.clause.verb, label)]
        claims += [Claim("value", named.tokens, label, named.fit)] if named else []
        focus = overlap(sentence, label, shared.tokens | (named.tokens if named else frozenset())).fit if not named else 1.0
        ticks = (Action(kind="check", target=describe(tick, record=scope.keys), value="on"),) if by_tick and tick else ()
        quantity = _quantity(goal, claimed(claims)) if begins(label, "intents.append") else frozenset()
        yield Reading(
            scope.visit,
            f'Press "{label}" for "{_subject(scope)}"',
            f"{sorted(effects(label))} {squash(label) if not effects(label) else ''} {_twin(scope)}",
            tuple(claims),
            Check(shows=shown_keys(goal, scope.visit), result="removes" if "effects.delete" in effects(label) else "adds"),
            (*ticks, scope.click(control, span_slot(sentence, named.tokens, "choice") if named else "")),
            goal.later | quantity,
            focus - 0.2 * by_tick,
            doubts=(*_unsaid(goal, label, control, bool(named)), *_forgets_referent(scope, claims), *_unnamed(scope)),
        )


def _ticks(scope: _Scope) -> Iterator[Reading]:
    """In a list of things to do, a record is marked done by its one box."""
    goal, sentence = scope.goal, scope.goal.sentence
    boxes = [each for each in scope.visit.page.elements if each.role == "checkbox" and scope.holds(each) and not each.hidden]
    done = sentence.having("effects.complete") & goal.clause.tokens
    if len(boxes) == 1 and done and not (boxes[0].checked or has(boxes[0].caption, "interface.unchosen")):
        tick = Action(kind="check", target=describe(boxes[0], record=scope.keys), value="on", sets=True)
        claims = (*scope.claims, Claim("control", done | goal.clause.verb, boxes[0].caption))
        check = Check(shows=shown_keys(goal, scope.visit), result="edits")
        yield Reading(scope.visit, f'Tick "{_subject(scope)}"', f"tick {_twin(scope)}", claims, check, (tick,), goal.later)


def _unnamed(scope: _Scope) -> Iterator[str]:
    """What is there already is changed only if the sentence names it in full, or calls it the user's own."""
    goal = scope.goal
    titled = any(names(goal.sentence, part) for title in titles(scope.visit.page)[:2] for part in pieces(title))
    own = goal.sentence.having("grammar.own", "synonyms.settings") & goal.clause.tokens and not scope.visit.echoed
    if not (claimed(scope.claims, "record") or titled or goal.continues or (own and not goal.is_verb("effects.delete"))):
        yield f'the task does not name "{_subject(scope)}"'


def _twin(scope: _Scope) -> str:
    """What tells this record from others that the sentence names as well."""
    return scope.named.record.ref if scope.named and any(claim.twins for claim in scope.claims) else ""


def _subject(scope: _Scope) -> str:
    records = [claim.by for claim in scope.claims if claim.kind == "record"]
    records = [claim.by for claim in scope.claims if claim.twins] or records  # a twin is told by the rest of its row
    return " ".join((records[-1:] or titles(scope.visit.page) or [scope.visit.page.url])[0].split())


def _quantity(goal: Goal, accounted: Tokens) -> Tokens:
    """A bare number that "Add to ..." has no field for: it is set afterwards, on the line that was added."""
    numbers = [
        goal.sentence.tokens_of(each) for each in goal.sentence.literals if each.kind == "number" and each.value.isdecimal()
    ]
    return next((tokens for tokens in numbers if not tokens & (accounted | goal.settled)), frozenset())


def _unsaid(goal: Goal, label: str, control: Element, named: bool) -> Iterator[str]:
    """A control may do more than was asked, or do it to something else: "Delete all", "Delete comment"."""
    if label == control.hint and control.method == "POST" and not (control.record or control.submits or control.href):
        yield f'the icon "{label}" stands in a form, and may be for one of its fields'
    if has(label, "grammar.everything") and not goal.sentence.having("grammar.everything"):
        yield f'"{label}" acts on every record'
    idle = positions(
        label, "grammar.stop", "grammar.generic", "interface.chosen", "interface.mutate", *effects(label), "intents.append"
    )
    words = [token for at, token in enumerate(tokenize(label)) if at not in idle and not token.is_han]
    unsaid = [token.word for token in words if not overlap(goal.sentence, token.word)]
    if unsaid and label == control.name and not named and overlap(goal.sentence, label).fit < 0.85:
        yield f'"{label}" speaks of "{" ".join(unsaid)}", and the task does not'


def _forgets_referent(scope: _Scope, claims: Sequence[Claim]) -> Iterator[str]:
    goal = scope.goal
    if goal.refers_back and not goal.refers_back <= claimed(claims) and not (goal.continues and not scope.visit.steps):
        yield f'it is not about "{goal.sentence.said(goal.refers_back)}"'


def _forms(scope: _Scope, refused: Container[Action]) -> Iterator[Reading]:
    goal, page = scope.goal, scope.visit.page
    forms: dict[str, list[Element]] = defaultdict(list)
    for element in page.elements:
        if element.is_field and element.method != "GET" and scope.may_use(element) and not _finds(scope, element):
            forms[element.form].append(element)
    everything = frozenset(range(len(goal.sentence.tokens)))
    free = ((everything - (goal.settled & goal.sentence.content)) | goal.refers_back) - claimed(
        scope.claims, "record", "filter", "value"
    )
    free -= {at for at in goal.sentence.having("grammar.naming") if at + 1 in claimed(scope.claims, "record")}
    day_first = page.language.lower() not in ("", "en", "en-us") and page.language[:2] != "zh"
    placed = claimed((each for each in scope.claims if address(each.url) == address(page.url)), "place")
    filler = Filler(goal, free, scope.keys, day_first, refused, placed)
    for form, elements in forms.items():
        if scope.named and not any(map(scope.holds, elements)):
            continue
        fields = fields_of(elements)
        ranked = [each for each in assignments(goal.sentence, [filler.fills(field) for field in fields]) if each.fills]
        if ranked and (not scope.named or any(scope.holds(fill.field.element) for fill in ranked[0].fills)):
            close = len(ranked) > 1 and ranked[1].score > ranked[0].score - _CLOSE
            differing = set(ranked[0].fills) ^ set(ranked[1].fills) if close else set()
            yield _form_reading(scope, form, fields, ranked[0], any(_is_free_text(fill) for fill in differing))


def _is_free_text(fill: Fill) -> bool:
    """A dropdown settles for itself whether a value is its own."""
    return fill.actions[-1].kind == "type" and not fill.evidence.get("kind")


def _finds(scope: _Scope, field: Element) -> bool:
    """Search boxes and the filters around a page's edge change no data."""
    return is_search_box(scope.visit.page, field) or (
        not field.method and field.region in ("banner", "navigation", "complementary")
    )


def _form_reading(scope: _Scope, form: str, fields: list[Field], assignment: Assignment, rival: bool) -> Reading:
    goal, sentence = scope.goal, scope.goal.sentence
    fills = _with_repeats(fields, assignment.fills)
    button = _submit_button(scope, form, fills[-1].field.element)
    claims = [claim for claim in scope.claims if claim.kind != "place" or not claim.tokens & goal.made or _bears(scope, claim)]
    for fill in fills:
        claims += [
            Claim("value", fill.tokens, f"{fill.field.label}: {fill.shown}", fill.fit),
            Claim("label", fill.cue, fill.field.label),
        ]
    around = [button.name if button else "", *(each.text for each in scope.visit.page.headings if each.form == form)]
    plain = goal.nameable - frozenset(sentence.literal_at) - sentence.having("grammar.guard")
    claims += [Claim("control", match.tokens, words) for words in around if (match := overlap(sentence, words, plain))]
    onward = button is not None and begins(button.name, "interface.onward")
    left = goal.open - claimed(claims)
    outstanding = left if onward else left & goal.later if goal.later & (sentence.hard | sentence.soft) & left else frozenset()
    if button and not outstanding and not claimed(claims, "record") & goal.refers_back and goal.later & claimed(claims):
        claims.append(Claim("control", goal.later & sentence.verbs, button.name))
    edits = _edits_record(scope, fields, fills, button)
    doubts = [*_against_verb(scope, fills, button, edits), *_missing(fields, fills), *_forgets_referent(scope, claims)]
    if (
        edits
        and any(fill.field.element.value for fill in fills)
        and not any(has(title, "synonyms.settings") for title in titles(scope.visit.page))
    ):
        doubts += _unnamed(scope)
    appends = [fill.field for fill in fills if fill.actions[-1].edit == "append" and fill.field.is_large]
    if appends and not (shown_keys(goal, scope.visit) or scope.holds(appends[0].element)):
        doubts.append(f'nothing says that the text in "{appends[0].label}" is the one to add to')
    if not claimed(claims, "record", "label"):
        tabs = {each.name for each in scope.visit.page.elements if each.role == "tab" and each.current}
        doubts += [f'the task names only a part of "{each.by}"' for each in claims if each.by in tabs and each.fit < 0.85]
    if len(fields) > _CROWDED:
        loose = (each for each in fills if not any(map(each.evidence.get, ("literal", "hinted", "option", "kind"))))
        doubts += [f'among so many fields, "{each.field.label}" may fit by chance' for each in loose if len(fills) > 1]
    if not (edits and goal.is_verb("intents.append")) and not goal.continues and goal.made and not _makes_it(goal, claims):
        doubts.append(f'nothing says that this form makes a "{sentence.said(goal.made)}"')
    pressed = claimed(scope.visit.begun, "control") & goal.clause.verb and goal.clause.effects
    if pressed and not (button and (button.region == "dialog" or effects(button.name) == goal.clause.effects)):
        doubts.append(f'nothing says that this form goes on with "{sentence.said(goal.clause.verb)}"')
    if rival:
        doubts.append("its values could go into other fields just as well")
    # That the values fit is enough only if the sentence says nothing else.
    says_more = outstanding or (not claimed(claims, "record") and (left & sentence.soft or not goal.clause.verb))
    if says_more and not claimed(claims, "place", "label", "control") & (sentence.soft | sentence.verbs) and not goal.continues:
        doubts.append("nothing says that this is the form that is meant")
    doubts += [f"the date {each.value} may also be {each.other}" for each in sentence.literals if each.other]
    actions = tuple(action for fill in fills for action in fill.actions)
    says_verb = button is not None and overlap(sentence, button.name, goal.clause.verb, synonyms=False).fit > 0.99
    is_folded = all(fill.field.element.hidden for fill in fills)
    changes = ", ".join(f'{fill.field.label} = "{fill.shown}"' for fill in fills)
    return Reading(
        scope.visit,
        f'On "{_subject(scope)}" set {changes}' + (f', then "{button.name}"' if button else ""),
        f"{sorted((min(fill.tokens), squash(fill.field.label)) for fill in fills)} {_twin(scope)}",
        tuple(claims),
        Check(shows=shown_keys(goal, scope.visit), result="advances" if onward else "edits" if edits else "adds"),
        (*actions, scope.click(button)) if button else actions,
        outstanding,
        sum(min(fill.score, 3) for fill in fills) / (3 * len(fills)) + _VERB * says_verb + _FOLDED * is_folded,
        doubts=tuple(dict.fromkeys(doubts)),
    )


def _bears(scope: _Scope, claim: Claim) -> bool:
    """Whether the form's own page, or the step that opened it, names the thing that is to be made."""
    visit = scope.visit
    opener = [step.target.name or step.target.hint for step in visit.steps[-1:] if step.target]
    own = [*titles(visit.page), *opener, route(visit.page.url)[0]]
    return address(claim.url) == address(visit.page.url) or any(overlap(scope.goal.sentence, each, claim.tokens) for each in own)


def _makes_it(goal: Goal, claims: Sequence[Claim]) -> bool:
    """A field's label vouches for the noun only in its own words."""
    labels = (each for each in claims if each.kind == "label")
    labelled = any(overlap(goal.sentence, each.by, goal.made, synonyms=False) for each in labels)
    return labelled or goal.made <= claimed(claims, "place", "control", "value", "record", "filter")


def _with_repeats(fields: Sequence[Field], fills: Sequence[Fill]) -> list[Fill]:
    """A field that asks for a password or an address again gets the same value."""
    result = list(fills)
    for fill in fills:
        kind = fill.field.element.type
        for field in fields if kind in ("password", "email") else ():
            unfilled = all(other.field is not field for other in result)
            if (
                unfilled
                and field.element.type == kind
                and (field.is_for("interface.repeat") or fill.field.is_for("interface.repeat"))
            ):
                result.append(replace(fill, field=field, actions=(fill.actions[-1].but(target=describe(field.element)),)))
    return sorted(result, key=lambda fill: fill.field.position)


def _submit_button(scope: _Scope, form: str, last: Element) -> Element | None:
    goal, page = scope.goal, scope.visit.page
    at = page.elements.index(last)

    def merit(position: int, button: Element) -> float:
        label = button.name or button.hint
        asked = bool(effects(label) & goal.clause.effects)
        if (effects(label) - {"effects.complete"} and not asked) or searches(page, button) or has(label, "grammar.everything"):
            return 0
        if has(label, "interface.dismiss") and not asked and not overlap(goal.sentence, label).fit > 0.9:
            return 0
        worded = begins(label, "interface.submit", "interface.onward") or overlap(goal.sentence, label, goal.clause.verb).fit > 0
        if not (worded or button.submits or asked):
            return 0
        return (
            2
            + worded
            + button.submits
            + asked
            + scope.holds(button)
            - (position < at)
            - 0.1 * len(tokenize(label))
            - abs(position - at) / 1000
        )

    buttons = [(n, each) for n, each in enumerate(page.elements) if each.role in ("button", "clickable") and scope.may_use(each)]
    own = [(n, each) for n, each in buttons if each.form == form and each.type != "reset"]
    # A dialog's buttons often stand outside its form.
    footer = [(n, each) for n, each in buttons if each.region == last.region == "dialog" and not (each.hidden or each.method)]
    bests = (
        max(((merit(n, each), each) for n, each in among), key=lambda pair: pair[0], default=(0, None)) for among in (own, footer)
    )
    return next((button for best, button in bests if best > 0), None)


def _edits_record(scope: _Scope, fields: Sequence[Field], fills: Sequence[Fill], button: Element | None) -> bool:
    """Whether the form holds a record that is there already."""
    creating = [button.name if button else "", *titles(scope.visit.page)[:1]]
    if any(begins(words, "interface.new") for words in creating):
        return False
    if scope.goal.continues and all(fill.field.element.value for fill in fills):
        return True
    held = [each for each in fields if each.element.value and each.element.role == "textbox" and each.element.type != "date"]
    holds_name = any(names(scope.goal.sentence, each.element.value, claimed(scope.claims, "record")) for each in held)
    return (
        scope.named is not None
        or len(held) > 1
        or holds_name
        or any(each.is_large or each in [fill.field for fill in fills] for each in held)
    )


def _against_verb(scope: _Scope, fills: Sequence[Fill], button: Element | None, edits: bool) -> Iterator[str]:
    goal, sentence = scope.goal, scope.goal.sentence
    records = claimed(scope.claims, "record")
    typed = [fill for fill in fills if fill.actions[-1].kind == "type"]
    if goal.continues:
        yield from (f'"{fill.shown}" has been used already' for fill in typed if fill.tokens & goal.refers_back)
        return
    if goal.is_verb("intents.edit") and not goal.is_verb("intents.create"):
        if (
            not edits
            and not records
            and ((typed and any(fill.tokens & sentence.hard and fill.is_guess for fill in typed)) or len(typed) > 1)
        ) or (not edits and button and begins(button.name, "interface.new")):
            yield "the task changes a record, and this form makes a new one"
    elif goal.is_verb("intents.create") and edits and records:
        start = min(records)
        is_target = any(
            at in sentence.having("grammar.towards", "grammar.owner", "grammar.about") for at in range(start - 4, start)
        )
        if not (is_target or (goal.is_verb("intents.append") and max(records) + 1 in sentence.having("grammar.towards"))):
            yield "the task makes a new record, and this form changes one"
    elif (
        goal.is_verb("intents.create")
        and edits
        and not goal.is_verb("intents.append")
        and any(fill.field.element.value for fill in typed if fill.field.element.type != "number")
    ):
        if not any(fill.evidence.get("kind") for fill in typed):
            yield "the task makes a new record, and this form changes one"
    for fill in fills if edits and goal.is_verb("intents.append") else ():
        element, action = fill.field.element, fill.actions[-1]
        replaces = element.value and action.kind != "check" and action.edit == "replace" and not element.multiple
        if replaces and not (fill.evidence.get("literal") or fill.evidence.get("kind")):
            yield f'the task adds "{fill.shown}", and in "{fill.field.label}" it would replace {element.value}'
    for fill in typed:
        field, before = fill.field, frozenset([min(fill.tokens) - 1])
        if field.is_large and before & sentence.having("grammar.naming") and not field.is_for("synonyms.name"):
            yield f'"{fill.shown}" is a name, and "{field.label}" is not for one'
        vouched = (
            fill.evidence.get("kind") or fill.evidence.get("hinted") or (fill.evidence.get("before") and fill.cue - goal.made)
        )
        if fill.tokens <= goal.references and not vouched:
            yield f'the task speaks of "{fill.shown}" as being there, and this form types it as new'
        first_blank = (
            fill.field.position <= 1
            or fill.field.element.required
            or fill.field.is_large
            or fill.field.is_for("synonyms.name", "synonyms.text")
        )
        if fill.is_guess and (edits or not first_blank or _is_put_into(fill, typed)):
            yield f'nothing says that "{fill.shown}" belongs in "{fill.field.label}"'
    if not records and not goal.continues and not claimed([*scope.claims], "place") and all(fill.is_guess for fill in fills):
        yield "nothing says that this is the form that is meant"


def _is_put_into(fill: Fill, typed: Sequence[Fill]) -> bool:
    """In "Add X to a new list called Y", X is another record, and not the list's description."""
    named_later = any(other.field.is_for("synonyms.name") and min(other.tokens) > min(fill.tokens) for other in typed)
    return named_later and fill.field.is_large and not fill.field.element.required


def _missing(fields: Sequence[Field], fills: Sequence[Fill]) -> Iterator[str]:
    filled = {fill.field.element.ref for fill in fills}
    empty = [
        each.label
        for each in fields
        if each.element.required and not each.element.value and not each.element.hidden and each.element.ref not in filled
    ]
    if empty:
        yield f"the form also needs {', '.join(empty)}, which the task does not give"
