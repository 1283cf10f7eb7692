"""The calls that make a locator, each as a search within one element."""

from __future__ import annotations

from collections.abc import Callable

from trodden.direct.errors import SurpriseError
from trodden.direct.scriptless.dom import Element
from trodden.direct.scriptless.roles import is_exposed, labellers_of, name_of, role_of
from trodden.direct.scriptless.text import Wanted, flat, matcher, text_of

Search = Callable[[Element], list[Element]]


def by_role(
    role: str,
    name: Wanted | None = None,
    exact: bool = False,
    include_hidden: bool = False,
    **states: object,
) -> Search:
    if states:
        raise SurpriseError(f"a locator by {min(states)} needs the browser")
    fits = None if name is None else matcher(name, exact)

    def search(scope: Element) -> list[Element]:
        memo = scope.dom.memo
        if "roles" not in memo:
            memo["roles"] = list(map(role_of, scope.dom.elements))
        found = (one for one in scope.descendants if memo["roles"][one.order] == role)
        exposed = [one for one in found if include_hidden or is_exposed(one)]
        return [one for one in exposed if fits is None or fits(_name(one, include_hidden))]

    return search


def _name(element: Element, with_hidden: bool) -> str:
    names = element.dom.memo.setdefault(f"names {with_hidden}", {})
    if element not in names:
        names[element] = name_of(element, with_hidden)
    return str(names[element])


def by_text(text: Wanted, exact: bool = False) -> Search:
    """The innermost elements that have it."""
    fits = matcher(text, exact)

    def has_it(element: Element) -> bool:
        return fits(text_of(element)) and not any(fits(text_of(one)) for one in element.elements)

    return lambda scope: [one for one in (scope, *scope.descendants) if has_it(one)]


def by_label(text: Wanted, exact: bool = False) -> Search:
    fits = matcher(text, exact)
    return lambda scope: [one for one in scope.descendants if any(map(fits, _labels_of(one)))]


def _labels_of(element: Element) -> list[str]:
    if "aria-labelledby" in element.attributes and (labellers := labellers_of(element)):
        return list(map(text_of, labellers))
    if flat(element.get("aria-label")):
        return [element.get("aria-label")]
    return list(map(text_of, element.dom.labels.get(element, ())))


def by_attribute(name: str, text: Wanted, exact: bool = False) -> Search:
    fits = matcher(text, exact)
    return lambda scope: [
        one for one in scope.descendants if name in one.attributes and fits(one.get(name))
    ]
