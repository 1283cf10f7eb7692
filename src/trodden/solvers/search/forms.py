"""Changes that a form makes, and the reasons to doubt that it is the one that is meant."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from trodden.core.actions import Action
from trodden.core.page import Element
from trodden.core.stages import Check
from trodden.core.urls import address, route
from trodden.solvers.search.acting.locate import describe
from trodden.solvers.search.assignment import Assignment, assignments
from trodden.solvers.search.checks.policy import is_search_box, searches
from trodden.solvers.search.claims import Claim, claimed
from trodden.solvers.search.fields import Field, Fill, Filler, fields_of
from trodden.solvers.search.language.choices import mentioned
from trodden.solvers.search.language.matching import names, overlap
from trodden.solvers.search.language.records import titles
from trodden.solvers.search.language.sentence import Tokens
from trodden.solvers.search.language.vocabulary import begins, effects, has, is_just
from trodden.solvers.search.objections import against_verb
from trodden.solvers.search.places import shown_keys
from trodden.solvers.search.reading import Reading
from trodden.solvers.search.scope import Scope, forgets_referent, subject, twin, unnamed
from trodden.text.tokens import squash, tokenize

_CROWDED = 40  # fields in one form, of which some will fit any words by a synonym
# of the focus: the button is the task's very verb; the form is not in view
_VERB, _FOLDED = (0.3, -0.3)
_CLOSE = 0.05  # two assignments nearer than this are one guess


def form_readings(scope: Scope, refused: Container[Action]) -> Iterator[Reading]:
    goal, page = scope.goal, scope.visit.page
    forms: dict[str, list[Element]] = defaultdict(list)
    for element in page.elements:
        if (
            element.is_field
            and element.method != "GET"
            and scope.may_use(element)
            and not _finds(scope, element)
        ):
            forms[element.form].append(element)
    everything = frozenset(range(len(goal.sentence.tokens)))
    free = ((everything - (goal.settled & goal.sentence.content)) | goal.refers_back) - claimed(
        scope.claims, "record", "filter", "value"
    )
    free -= {
        at
        for at in goal.sentence.having("grammar.naming")
        if at + 1 in claimed(scope.claims, "record")
    }
    day_first = page.language.lower() not in ("", "en", "en-us") and page.language[:2] != "zh"
    placed = claimed(
        (each for each in scope.claims if address(each.url) == address(page.url)), "place"
    )
    filler = Filler(goal, free, scope.keys, day_first, refused, placed)
    for form, elements in forms.items():
        if scope.named and not any(map(scope.holds, elements)):
            continue
        fields = fields_of(elements)
        ranked = [
            each
            for each in assignments(goal.sentence, [filler.fills(field) for field in fields])
            if each.fills
        ]
        if ranked and (
            not scope.named or any(scope.holds(fill.field.element) for fill in ranked[0].fills)
        ):
            close = len(ranked) > 1 and ranked[1].score > ranked[0].score - _CLOSE
            differing = set(ranked[0].fills) ^ set(ranked[1].fills) if close else set()
            yield _form_reading(
                scope, form, fields, ranked[0], any(_is_free_text(fill) for fill in differing)
            )


def _is_free_text(fill: Fill) -> bool:
    """A dropdown settles for itself whether a value is its own."""
    return fill.actions[-1].kind == "type" and not fill.evidence.get("kind")


def _finds(scope: Scope, field: Element) -> bool:
    """Search boxes and the filters around a page's edge change no data."""
    return is_search_box(scope.visit.page, field) or (
        not field.method
        and field.region in ("banner", "navigation", "complementary")
        and field.tag != "textarea"
    )


def _form_reading(
    scope: Scope, form: str, fields: list[Field], assignment: Assignment, rival: bool
) -> Reading:
    goal, sentence = scope.goal, scope.goal.sentence
    fills = _with_repeats(fields, assignment.fills)
    button = _submit_button(scope, form, fills[-1].field.element)
    claims = [
        claim
        for claim in scope.claims
        if claim.kind != "place" or not claim.tokens & goal.made or _bears(scope, claim)
    ]
    for fill in fills:
        claims += [
            Claim("value", fill.tokens, f"{fill.field.label}: {fill.shown}", fill.fit),
            Claim("label", fill.cue, fill.field.label),
        ]
    around = [
        button.name if button else "",
        *(each.text for each in scope.visit.page.headings if each.form == form),
    ]
    plain = goal.nameable - frozenset(sentence.literal_at) - sentence.having("grammar.guard")
    claims += [
        Claim("control", match.tokens, words)
        for words in around
        if (match := overlap(sentence, words, plain))
    ]
    if button and (
        closing := overlap(
            sentence,
            button.name,
            frozenset(range(max(goal.clause.tokens) + 1, len(sentence.tokens))),
        )
    ):
        claims.append(Claim("control", closing.tokens, button.name))  # "and save it as a draft"
    onward = button is not None and begins(button.name, "interface.onward")
    left = goal.open - claimed(claims)
    outstanding = (
        left
        if onward
        else left & goal.later
        if goal.later & (sentence.hard | sentence.soft) & left
        else frozenset()
    )
    if (
        button
        and not outstanding
        and not claimed(claims, "record") & goal.refers_back
        and goal.later & claimed(claims)
    ):
        claims.append(Claim("control", goal.later & sentence.verbs, button.name))
    edits = _edits_record(scope, fields, fills, button)
    doubts = [
        *against_verb(scope, fills, button, edits),
        *_missing(fields, fills),
        *forgets_referent(scope, claims),
    ]
    if (
        edits
        and any(fill.field.element.value for fill in fills)
        and not _is_a_setting(scope, fills)
    ):
        doubts += unnamed(scope)
    appends = [
        fill.field for fill in fills if fill.actions[-1].edit == "append" and fill.field.is_large
    ]
    if appends and not (shown_keys(goal, scope.visit) or scope.holds(appends[0].element)):
        doubts.append(f'nothing says that the text in "{appends[0].label}" is the one to add to')
    doubts += _loose_fits(scope, fields, fills, claims)
    if (
        not (edits and goal.is_verb("intents.append"))
        and not goal.continues
        and goal.made
        and not _makes_it(scope, claims)
    ):
        doubts.append(f'nothing says that this form makes a "{sentence.said(goal.made)}"')
    pressed = claimed(scope.visit.begun, "control") & goal.clause.verb and goal.clause.effects
    if pressed and not (
        button and (button.region == "dialog" or effects(button.name) == goal.clause.effects)
    ):
        doubts.append(
            f'nothing says that this form goes on with "{sentence.said(goal.clause.verb)}"'
        )
    doubts += _for_another_thing(scope, fills, button, claims, outstanding)
    for fill in fills:
        later = (
            mentioned(sentence, fill.field.element.options, outstanding)[:1] if outstanding else []
        )
        doubts += [
            f'the task also says "{option.label}" for "{fill.field.label}"' for option, _ in later
        ]
    if rival:
        doubts.append("its values could go into other fields just as well")
    # That the values fit is enough only if the sentence says nothing else.
    is_sure = claimed(claims, "record") and edits and not any(fill.is_guess for fill in fills)
    says_more = (outstanding and not is_sure) or (
        not claimed(claims, "record") and (left & sentence.soft or not goal.clause.verb)
    )
    if (
        says_more
        and not claimed(claims, "place", "label", "control") & (sentence.soft | sentence.verbs)
        and not goal.continues
    ):
        doubts.append("nothing says that this is the form that is meant")
    doubts += [
        f"the date {each.value} may also be {each.other}"
        for each in sentence.literals
        if each.other
    ]
    actions = tuple(action for fill in fills for action in fill.actions)
    says_verb = (
        button is not None
        and overlap(sentence, button.name, goal.clause.verb, synonyms=False).fit > 0.99
    )
    is_folded = all(fill.field.element.hidden for fill in fills)
    changes = ", ".join(f'{fill.field.label} = "{fill.shown}"' for fill in fills)
    return Reading(
        scope.visit,
        f'On "{subject(scope)}" set {changes}' + (f', then "{button.name}"' if button else ""),
        f"{sorted((min(fill.tokens), squash(fill.field.label)) for fill in fills)} {twin(scope)}",
        tuple(claims),
        Check(
            shows=shown_keys(goal, scope.visit),
            result="advances" if onward else "edits" if edits else "adds",
        ),
        (*actions, scope.click(button)) if button else actions,
        outstanding,
        sum(min(fill.score, 3) for fill in fills) / (3 * len(fills))
        + _VERB * says_verb
        + _FOLDED * is_folded,
        doubts=tuple(dict.fromkeys(doubts)),
    )


def _loose_fits(
    scope: Scope, fields: Sequence[Field], fills: Sequence[Fill], claims: Sequence[Claim]
) -> list[str]:
    """Doubts about a tab that is only partly named, and about fields that may fit by chance."""
    doubts: list[str] = []
    if not claimed(claims, "record", "label"):
        tabs = {
            each.name for each in scope.visit.page.elements if each.role == "tab" and each.current
        }
        doubts += [
            f'the task names only a part of "{each.by}"'
            for each in claims
            if each.by in tabs and each.fit < 0.85
        ]
    if len(fields) > _CROWDED:
        loose = (
            each
            for each in fills
            if not any(map(each.evidence.get, ("literal", "hinted", "option", "kind")))
        )
        doubts += [
            f'among so many fields, "{each.field.label}" may fit by chance'
            for each in loose
            if len(fills) > 1
        ]
    return doubts


def _for_another_thing(
    scope: Scope,
    fills: Sequence[Fill],
    button: Element | None,
    claims: Sequence[Claim],
    outstanding: Tokens,
) -> Iterator[str]:
    """The button makes a new thing, and nothing accounts for the sentence's nouns."""
    goal, sentence = scope.goal, scope.goal.sentence
    making = (
        button is not None
        and begins(button.name, "interface.new")
        and len(tokenize(button.name)) > 1
    )
    nouns = goal.open & sentence.soft - sentence.background - outstanding - claimed(
        claims, "record", "value"
    )
    # "the tools repo"
    nouns -= {at + 1 for at in claimed(claims, "record")} & sentence.having("synonyms.")
    if making and nouns and all(fill.is_guess for fill in fills):
        if not nouns & claimed(
            each for each in claims if each.kind != "place" or _bears(scope, each)
        ):
            yield f'nothing says that this form is for "{sentence.said(nouns)}"'


def _is_a_setting(scope: Scope, fills: Sequence[Fill]) -> bool:
    """A setting belongs to no record.

    Where only the way there says "settings", the task must use the field's own words.
    """
    visit, sentence = scope.visit, scope.goal.sentence
    way = [route(visit.page.url)[0], *(step.target.name for step in visit.steps if step.target)]
    said = (overlap(sentence, fill.field.label, synonyms=False).fit for fill in fills)
    by_way = (
        any(has(each, "synonyms.settings") for each in way)
        and min(said) >= 0.5
        and not re.search(r"\d", way[0])
    )
    typed = (
        fill
        for fill in fills
        if _is_free_text(fill) and fill.field.element.value and not fill.evidence.get("hinted")
    )
    is_named = all(overlap(sentence, fill.field.label, fill.cue).fit >= 0.5 for fill in typed)
    return by_way or (
        is_named and any(has(title, "synonyms.settings") for title in titles(visit.page))
    )


def _bears(scope: Scope, claim: Claim) -> bool:
    """Whether the form's own page, or the step that opened it, names the thing that is to be
    made.
    """
    visit = scope.visit
    opener = [step.target.name or step.target.hint for step in visit.steps[-1:] if step.target]
    own = [*titles(visit.page), *opener, route(visit.page.url)[0]]
    return address(claim.url) == address(visit.page.url) or any(
        overlap(scope.goal.sentence, each, claim.tokens) for each in own
    )


def _makes_it(scope: Scope, claims: Sequence[Claim]) -> bool:
    """A field's label vouches for the noun only in its own words, and not in the form for a new
    thing of another kind.
    """
    goal = scope.goal
    is_new = any(
        begins(title, "interface.new") and len(tokenize(title)) > 1
        for title in titles(scope.visit.page)[:1]
    )
    labels = (each for each in claims if each.kind == "label" and not is_new)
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
                result.append(
                    replace(
                        fill,
                        field=field,
                        actions=(fill.actions[-1].but(target=describe(field.element)),),
                    )
                )
    return sorted(result, key=lambda fill: fill.field.position)


def _submit_button(scope: Scope, form: str, last: Element) -> Element | None:
    goal, page = scope.goal, scope.visit.page
    at = page.elements.index(last)

    def merit(position: int, button: Element) -> float:
        label = button.name or button.hint
        asked = bool(effects(label) & goal.clause.effects)
        if (
            (effects(label) - {"effects.complete"} and not asked)
            or searches(page, button)
            or has(label, "grammar.everything")
        ):
            return 0
        if (
            has(label, "interface.dismiss")
            and not asked
            and not overlap(goal.sentence, label).fit > 0.9
        ):
            return 0
        worded = (
            begins(label, "interface.submit", "interface.onward")
            or overlap(goal.sentence, label, goal.clause.verb).fit > 0
        )
        if not (worded or button.submits or asked):
            return 0
        return (
            2
            + worded
            + button.submits
            + 0.3 * begins(label, "interface.save")
            + asked
            + 1.5
            * (
                overlap(goal.sentence, label, goal.sentence.verbs | goal.later, synonyms=False).fit
                > 0.99
            )
            + scope.holds(button)
            - (position < at)
            - 0.1 * len(tokenize(label))
            - abs(position - at) / 1000
        )

    buttons = [
        (n, each)
        for n, each in enumerate(page.elements)
        if each.role in ("button", "clickable") and scope.may_use(each)
    ]
    own = [(n, each) for n, each in buttons if each.form == form and each.type != "reset"]
    # A dialog's buttons often stand outside its form.
    footer = [
        (n, each)
        for n, each in buttons
        if each.region == last.region == "dialog" and not (each.hidden or each.method)
    ]
    # So does the "Save" in a page's header or bottom bar.
    filled = {
        each.form
        for each in page.elements
        if each.is_field and not each.hidden and not is_search_box(page, each)
    }
    apart = [
        (n, each)
        for n, each in buttons
        if not (each.hidden or each.method or each.record or each.form in filled - {form})
    ]
    apart = [
        (n, each)
        for n, each in apart
        if has(each.name, "interface.save") or is_just(each.name, "interface.submit")
    ]
    groups = (own, footer, apart if last.region == "" and last.method != "POST" else [])
    bests = (
        max(
            ((merit(n, each), each) for n, each in among),
            key=lambda pair: pair[0],
            default=(0, None),
        )
        for among in groups
    )
    return next((button for best, button in bests if best > 0), None)


def _edits_record(
    scope: Scope, fields: Sequence[Field], fills: Sequence[Fill], button: Element | None
) -> bool:
    """Whether the form holds a record that is there already."""
    page = scope.visit.page
    creating = [button.name if button else "", *titles(page)[:1], *[page.title] * (not page.modal)]
    creating += [
        part
        for part in route(page.url)[0].split("/")
        if is_just(part, "interface.new") and not page.modal
    ]
    if any(begins(words, "interface.new") for words in creating):
        return False
    if scope.goal.continues and all(fill.field.element.value for fill in fills):
        return True
    held = [
        each
        for each in fields
        if each.element.value and each.element.role == "textbox" and each.element.type != "date"
    ]
    holds_name = any(
        names(scope.goal.sentence, each.element.value, claimed(scope.claims, "record"))
        for each in held
    )
    return (
        scope.named is not None
        or len(held) > 1
        or holds_name
        or any(each.is_large or each in [fill.field for fill in fills] for each in held)
    )


def _missing(fields: Sequence[Field], fills: Sequence[Fill]) -> Iterator[str]:
    filled = {fill.field.element.ref for fill in fills}
    has_password = any(fill.field.element.type == "password" for fill in fills)
    empty = [
        each.label
        for each in fields
        if (each.element.required or (has_password and each.is_for("synonyms.username")))
        and not each.element.value
        and not each.element.hidden
        and each.element.ref not in filled
    ]
    if empty:
        yield f"the form also needs {', '.join(empty)}, which the task does not give"
