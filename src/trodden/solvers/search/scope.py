"""What a change is made to: the page itself, or one of its records."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from trodden.core.actions import Action
from trodden.core.page import Element
from trodden.solvers.search.acting.locate import describe
from trodden.solvers.search.claims import Claim, claimed
from trodden.solvers.search.goal import Goal
from trodden.solvers.search.language.matching import names, pieces
from trodden.solvers.search.language.records import Named, titles
from trodden.solvers.search.language.vocabulary import has
from trodden.solvers.search.visit import Visit


@dataclass(frozen=True)
class Scope:
    """The page itself, or one of the records on it that the sentence names."""

    goal: Goal
    visit: Visit
    named: Named | None
    claims: tuple[Claim, ...]
    keys: tuple[str, ...]

    def holds(self, element: Element) -> bool:
        return self.named is not None and self.visit.page.within(
            element.record, self.named.record.ref
        )

    def may_use(self, element: Element) -> bool:
        """A control of another record is never used."""
        reachable = (
            not element.hidden
            or bool(element.opener or element.href)
            or (self.holds(element) and not element.is_field)
        )
        return reachable and (self.holds(element) or not self._is_listed(element))

    def _is_listed(self, element: Element) -> bool:
        page = self.visit.page
        if not element.record:
            return False
        record = page.record_by_ref[element.record]
        alike = (
            each
            for each in page.elements
            if each.record and each.record != element.record and each.role == element.role
        )
        repeats = any(
            each.caption == element.caption
            and page.record_by_ref[each.record].group == record.group
            for each in alike
        )
        return (
            repeats
            or any(cell.header for cell in record.cells)
            or not (element.is_field or element.submits)
        )

    def click(self, control: Element, says: str = "") -> Action:
        return Action(
            kind="click", target=describe(control, says, self.keys if self.holds(control) else ())
        )


def unnamed(scope: Scope) -> Iterator[str]:
    """What is there already is changed only if the sentence names it in full, or calls it the
    user's own.
    """
    goal = scope.goal
    titled = any(
        names(goal.sentence, part)
        for title in titles(scope.visit.page)[:2]
        for part in pieces(title)
    )
    visit, said = scope.visit, goal.clause.tokens
    labels = [step.target.name for step in visit.steps if step.target]
    personal = any(
        has(text, "synonyms.profile", "synonyms.settings", "interface.personal")
        for text in [*labels, *titles(visit.page)]
    )
    own = bool(
        goal.sentence.having("synonyms.settings") & said
        or (goal.sentence.having("grammar.own") & said and (personal or not labels))
    )
    own = (own and not visit.echoed) or any(
        has(label, "grammar.own") and has(label, "synonyms.profile") for label in labels
    )
    if not (
        claimed(scope.claims, "record")
        or titled
        or goal.continues
        or (own and not goal.is_verb("effects.delete"))
    ):
        yield f'the task does not name "{subject(scope)}"'


def twin(scope: Scope) -> str:
    """What tells this record from others that the sentence names as well."""
    return (
        scope.named.record.ref if scope.named and any(claim.twins for claim in scope.claims) else ""
    )


def subject(scope: Scope) -> str:
    records = [claim.by for claim in scope.claims if claim.kind == "record"]
    # a twin is told by the rest of its row
    records = [claim.by for claim in scope.claims if claim.twins] or records
    return " ".join((records[-1:] or titles(scope.visit.page) or [scope.visit.page.url])[0].split())


def forgets_referent(scope: Scope, claims: Sequence[Claim]) -> Iterator[str]:
    goal = scope.goal
    if (
        goal.refers_back
        and not goal.refers_back <= claimed(claims)
        and not (goal.continues and not scope.visit.steps)
    ):
        yield f'it is not about "{goal.sentence.said(goal.refers_back)}"'
