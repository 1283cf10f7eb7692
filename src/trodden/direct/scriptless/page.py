"""The part of Playwright's sync API that a tasklet has, over a tab with no scripts.

Where the browser would wait or raise, this is surprised, so that the browser gives the verdict.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from trodden.direct.errors import SurpriseError
from trodden.direct.scriptless import finders, selectors
from trodden.direct.scriptless.acting import Hands
from trodden.direct.scriptless.dom import Element, in_order
from trodden.direct.scriptless.finders import Search
from trodden.direct.scriptless.snapshot import Node, snapshot_of
from trodden.direct.scriptless.tab import Tab
from trodden.direct.scriptless.text import Wanted, inner_text, matcher, text_of
from trodden.runtime.proxy import ATTRIBUTES, METHODS
from trodden.runtime.sandbox import Handle

_SOME_BOX = {"x": 0, "y": 0, "width": 100, "height": 20}


class Part(Handle):
    def __init__(self, hands: Hands) -> None:
        self._hands = hands

    @property
    def _tab(self) -> Tab:
        return self._hands.tab

    def has_attribute(self, name: str) -> bool:
        return name in ATTRIBUTES.get(type(self).__name__, ())

    def member(self, name: str) -> Any:
        """As a program asks for it."""
        kind = type(self)
        is_known = self.has_attribute(name) or name in METHODS[kind.__name__]
        if not (is_known and hasattr(kind, name)):
            raise SurpriseError(f"{name} needs the browser")
        return getattr(self, name)


class _Scope(Part):
    def _then(self, search: Search) -> Locator:
        raise NotImplementedError

    def locator(self, selector: str | Locator, **filters: Any) -> Locator:
        if isinstance(selector, Locator):
            return self._then(selector.search).filter(**filters)
        return self._then(lambda scope: selectors.matches(scope, selector)).filter(**filters)

    def get_by_role(self, role: str, **options: Any) -> Locator:
        return self._then(finders.by_role(role, **options))

    def get_by_text(self, text: Wanted, exact: bool = False) -> Locator:
        return self._then(finders.by_text(text, exact))

    def get_by_label(self, text: Wanted, exact: bool = False) -> Locator:
        return self._then(finders.by_label(text, exact))

    def get_by_placeholder(self, text: Wanted, exact: bool = False) -> Locator:
        return self._then(finders.by_attribute("placeholder", text, exact))

    def get_by_title(self, text: Wanted, exact: bool = False) -> Locator:
        return self._then(finders.by_attribute("title", text, exact))

    def get_by_alt_text(self, text: Wanted, exact: bool = False) -> Locator:
        return self._then(finders.by_attribute("alt", text, exact))

    def get_by_test_id(self, test_id: Wanted) -> Locator:
        return self._then(finders.by_attribute("data-testid", test_id, exact=True))


class Page(_Scope):
    def __str__(self) -> str:
        return "page"

    def _then(self, search: Search) -> Locator:
        return Locator(self._hands, search)

    @property
    def url(self) -> str:
        return self._tab.url

    @property
    def frames(self) -> list[Page]:
        return [self]

    @property
    def keyboard(self) -> Keyboard:
        return Keyboard(self._hands)

    @property
    def mouse(self) -> Mouse:
        return Mouse(self._hands)

    def title(self) -> str:
        return self._tab.dom.title

    def goto(self, url: str, **_: object) -> None:
        self._tab.go_to(url)

    def wait_for_load_state(self, *_: object, **__: object) -> None:
        pass

    def wait_for_url(self, *_: object, **__: object) -> None:
        if not self._tab.held:
            raise SurpriseError("wait_for_url needs the browser")

    def get_by_ref(self, ref: str) -> Locator:
        dom = self._tab.dom
        return self._then(lambda root: [dom.elements[int(ref[1:])]] if root.dom is dom else [])

    def aria_snapshot_json(self, mode: str) -> list[Node]:
        dom = self._tab.dom
        if "snapshot" not in dom.memo:
            dom.memo["snapshot"] = snapshot_of(dom.root, self._tab.base_url)
        return list(dom.memo["snapshot"])


class Keyboard(Part):
    def press(self, key: str, **_: object) -> None:
        self._hands.press(self._hands.focused, key)

    def insert_text(self, text: str) -> None:
        self._hands.type(self._hands.focused, text)

    def type(self, text: str, **_: object) -> None:
        self._hands.type(self._hands.focused, text)


class Mouse(Part):
    def move(self, *_: object, **__: object) -> None:
        pass

    def wheel(self, *_: object, **__: object) -> None:
        self._hands.scroll_on()


class Locator(_Scope):
    def __init__(self, hands: Hands, search: Search) -> None:
        super().__init__(hands)
        self.search = search  # within the page, or within a match of another locator

    def __str__(self) -> str:
        return "a locator"

    def _all(self) -> list[Element]:
        return self.search(self._tab.dom.root)

    def _one(self) -> Element:
        found = self._all()
        if len(found) != 1:
            raise SurpriseError(f"a locator has {len(found)} matches")
        return found[0]

    def _narrowed(self, narrow: Callable[[list[Element], Element], list[Element]]) -> Locator:
        return Locator(self._hands, lambda scope: narrow(self.search(scope), scope))

    def _then(self, search: Search) -> Locator:
        return self._narrowed(lambda found, _: in_order(one for at in found for one in search(at)))

    def filter(
        self,
        has_text: Wanted | None = None,
        has_not_text: Wanted | None = None,
        has: Locator | None = None,
        has_not: Locator | None = None,
        visible: bool | None = None,
    ) -> Locator:
        def passes(element: Element) -> bool:
            return (
                (not has_text or matcher(has_text)(text_of(element)))
                and not (has_not_text and matcher(has_not_text)(text_of(element)))
                and (has is None or bool(has.search(element)))
                and not (has_not and has_not.search(element))
                and visible in (None, element.is_shown)
            )

        return self._narrowed(lambda found, _: [one for one in found if passes(one)])

    def nth(self, index: int) -> Locator:
        return self._narrowed(lambda found, _: found[index:][:1])

    def or_(self, locator: Locator) -> Locator:
        return self._narrowed(lambda found, scope: in_order([*found, *locator.search(scope)]))

    def and_(self, locator: Locator) -> Locator:
        return self._narrowed(lambda found, scope: in_order({*found} & {*locator.search(scope)}))

    @property
    def first(self) -> Locator:
        return self.nth(0)

    @property
    def last(self) -> Locator:
        return self.nth(-1)

    @property
    def page(self) -> Page:
        return Page(self._hands)

    def count(self) -> int:
        return len(self._all())

    def all(self) -> list[Locator]:
        return [self.nth(place) for place in range(self.count())]

    def all_inner_texts(self) -> list[str]:
        return list(map(inner_text, self._all()))

    def all_text_contents(self) -> list[str]:
        return [element.node.text() for element in self._all()]

    def inner_text(self, **_: object) -> str:
        return inner_text(self._one())

    def text_content(self, **_: object) -> str:
        return self._one().node.text()

    def get_attribute(self, name: str, **_: object) -> str | None:
        element = self._one()
        return element.get(name) if name in element.attributes else None

    def input_value(self, **_: object) -> str:
        return self._hands.field_of(self._one()).value

    def is_checked(self, **_: object) -> bool:
        return "checked" in self._hands.field_of(self._one()).attributes

    def is_visible(self, **_: object) -> bool:
        return bool(self._all()) and self._one().is_shown

    def is_hidden(self, **_: object) -> bool:
        return not self.is_visible()

    def is_disabled(self, **_: object) -> bool:
        return self._one().is_disabled

    def is_enabled(self, **_: object) -> bool:
        return not self._one().is_disabled

    def bounding_box(self, **_: object) -> dict[str, int] | None:
        return _SOME_BOX if self._one().is_shown else None

    def aria_snapshot_json(self, mode: str) -> list[Node]:
        return snapshot_of(self._one(), self._tab.base_url)

    def wait_for(self, state: str = "visible", **_: object) -> None:
        """Nothing comes later, so it must be so already."""
        if self._tab.held:
            return
        is_there = self.is_visible() if state in ("visible", "hidden") else self.count() == 1
        if is_there != (state in ("visible", "attached")):
            raise SurpriseError("what it waits for needs the page's scripts")

    def click(self, trial: bool = False, timeout: float = 0, force: bool = False) -> None:
        if not trial:
            self._hands.click(self._one())

    def dispatch_event(self, type: str, **_: object) -> None:
        if type != "click":
            raise SurpriseError("an event needs the page's scripts")
        self._hands.click(self._one())

    def hover(self, **_: object) -> None:
        self._hands.hover(self._one())

    def focus(self, **_: object) -> None:
        self._hands.focus(self._one())

    def blur(self, **_: object) -> None:
        self._one()

    def scroll_into_view_if_needed(self, **_: object) -> None:
        self._hands.in_view = self._one()

    def fill(self, value: str, **_: object) -> None:
        self._hands.fill(self._one(), value)

    def clear(self, **_: object) -> None:
        self.fill("")

    def press(self, key: str, **_: object) -> None:
        self._hands.press(self._one(), key)

    def press_sequentially(self, text: str, **_: object) -> None:
        self._hands.type(self._one(), text)

    def type(self, text: str, **_: object) -> None:
        self._hands.type(self._one(), text)

    def set_checked(self, checked: bool, **_: object) -> None:
        if self.is_checked() != checked:
            self._hands.click(self._one())
        if self.is_checked() != checked:
            raise SurpriseError("a box does not change")

    def check(self, **_: object) -> None:
        self.set_checked(True)

    def uncheck(self, **_: object) -> None:
        self.set_checked(False)

    def select_option(
        self,
        value: str | Sequence[str] = (),
        label: str | Sequence[str] = (),
        index: int | Sequence[int] = (),
        **_: object,
    ) -> list[str]:
        select = self._hands.field_of(self._one())
        options = select.options
        labels = [" ".join(option.node.text().split()) for option in options]
        pairs = [(option.value, text) for option, text in zip(options, labels, strict=True)]
        places = [[at for at, pair in enumerate(pairs) if one in pair] for one in _each(value)]
        places += [[at for at, text in enumerate(labels) if one == text] for one in _each(label)]
        places += [[at for at in range(len(options)) if one == at] for one in _each(index)]
        if not all(places) or not options:
            raise SurpriseError("a list has no such option")
        self._hands.select(select, [options[fitting[0]] for fitting in places])
        return [option.value for option in select.chosen]


def _each(given: object) -> Sequence[object]:
    return given if isinstance(given, list | tuple) else [given]
