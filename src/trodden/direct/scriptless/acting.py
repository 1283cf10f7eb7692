"""What a click, a key or a choice does by HTML's own rules."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import urldefrag, urlencode, urljoin, urlsplit

from trodden.direct.errors import SurpriseError
from trodden.direct.forms import form_of, with_crlf
from trodden.direct.scriptless.describing import Watch, is_saved
from trodden.direct.scriptless.dom import Element
from trodden.direct.scriptless.roles import name_of, role_of
from trodden.direct.scriptless.tab import Tab
from trodden.direct.scriptless.text import flat, text_of

_PLAIN_LINK = frozenset({"href", "class", "id", "title", "rel", "aria-label", "aria-current"})
_POINTING = ("aria-controls", "data-target", "data-bs-target", "href")
_SELECT_ALL = re.compile(r"(Control|Meta|ControlOrMeta)\+(a|KeyA)", re.IGNORECASE)
_TOGGLES, _SUBMITS = ("checkbox", "radio"), ("submit", "image")


@dataclass
class Hands:
    tab: Tab
    watch: Watch
    place: object = None  # of the program's call
    in_view: Element | None = None
    _focus: Element | None = None
    _has_selected_all: bool = False
    _edited: set[Element] = field(default_factory=set)

    @property
    def focused(self) -> Element:
        if self._focus is None or self._focus.dom is not self.tab.dom:
            raise SurpriseError("it is not known where the focus is")
        return self._focus

    def focus(self, element: Element) -> None:
        self._has_selected_all &= element is self._focus
        self._focus = element

    def field_of(self, element: Element) -> Element:
        """A label stands for its control."""
        label = element.closest("label", "input", "select", "textarea")
        control = label and (label.dom.control_of(label) if label.tag == "label" else label)
        if control is None:
            raise SurpriseError("a field is made by the page's scripts")
        return control

    def hover(self, element: Element) -> None:
        self._note("hover", element)
        element.dom.reveal(element.descendants)

    def scroll_on(self) -> None:
        row = self.in_view
        self.tab.observer.scrolls_past(len(row.parent.elements) if row and row.parent else 0)

    def click(self, element: Element) -> None:
        target = element.closest("a", "button", "input", "label", "summary", "select", "textarea")
        if target and target.tag == "label":
            target = target.dom.control_of(target)
        target = target or element
        if target.is_disabled:
            raise SurpriseError("a control is disabled")
        self.focus(target)
        if target.type in _TOGGLES:
            self._toggle(target)
        elif target.type in _SUBMITS and target.form:
            self.watch.note("click", target, self.tab.url)
            self._submit(target.form, target)
        elif url := self._destination(target):
            if self.tab.describe or not _PLAIN_LINK.issuperset(target.attributes):
                self._note("a link", target)
                self.watch.note("click", target, self.tab.url)
            self.tab.follow(url, name_of(target))
        elif target.tag not in ("textarea", "select") and role_of(target) != "textbox":
            self._click_for_a_script(target)

    def _destination(self, link: Element) -> str:
        """Nothing for a link that acts within the page."""
        href = link.get("href").strip()
        if link.tag != "a" or "href" not in link.attributes or href.startswith("#"):
            return ""
        if any(not target.is_shown for target in _pointed_at(link)):
            return ""
        url = urljoin(self.tab.base_url, href)
        stays = "#" in url and urldefrag(url).url == urldefrag(self.tab.url).url
        return url if url.startswith("http") and not stays else ""

    def _click_for_a_script(self, target: Element) -> None:
        """It is taken to show what it points at, or else what is hidden in it and beside it."""
        if self.tab.describe or target.type == "reset":
            raise SurpriseError("its commit needs the page's scripts")
        self._note("a click for a script", target, flat(text_of(target))[:200])
        self.watch.note("click", target, self.tab.url)
        beside = target.parent.elements if target.parent else []
        target.dom.reveal(_pointed_at(target) or [*target.elements, *beside])

    def _toggle(self, box: Element) -> None:
        is_on = box.type == "radio" or "checked" not in box.attributes
        self._enter(box, box.value if is_on else "", is_choice=True)
        for other in _namesakes(box) if box.type == "radio" else ():
            other.set_flag("checked", False)
        box.set_flag("checked", is_on)

    def select(self, select: Element, options: Sequence[Element]) -> None:
        if any(option.is_disabled for option in options):
            raise SurpriseError("an option is disabled")
        chosen = options if "multiple" in select.attributes else options[:1]
        self._enter(select, " ".join(option.value for option in chosen), is_choice=True)
        for option in select.options:
            option.set_flag("selected", option in chosen)

    def fill(self, element: Element, text: str) -> None:
        box = self.field_of(element)
        takes_text = (
            role_of(box) in ("textbox", "searchbox", "spinbutton") or "list" in box.attributes
        )
        if not takes_text or "readonly" in box.attributes or not isinstance(text, str):
            raise SurpriseError("a field takes no text")
        self._enter(box, text, is_choice=False)
        box.typed, self._has_selected_all = text, False

    def type(self, element: Element, text: str) -> None:
        self.focus(element)
        if (element.value and not self._has_selected_all) or "\n" in text:
            raise SurpriseError("it is not known where the caret is")
        self.fill(element, text)

    def press(self, element: Element, key: str) -> None:
        self.focus(element)
        is_box = element.tag == "input" and role_of(element) not in ("button", *_TOGGLES)
        if _SELECT_ALL.fullmatch(key) or (key == "Delete" and self._has_selected_all):
            self._has_selected_all = True  # what is typed next replaces it
        elif key == "Enter" and is_box and element.form:
            self.watch.note("press", element, self.tab.url, key)
            self._submit(element.form, _default_button(element.form))
        elif (key, role_of(element)) in (
            ("Enter", "link"),
            ("Enter", "button"),
            ("Space", "checkbox"),
        ):
            self.click(element)
        elif key == "Tab":
            self._focus = None
        else:
            raise SurpriseError(f"the key {key} needs the page's scripts")

    def _enter(self, control: Element, text: str, is_choice: bool) -> None:
        if control.is_disabled:
            raise SurpriseError("a field is disabled")
        self._note("a field", control)
        if is_saved(control):
            self.tab.observer.enters(_without_numbers(control.get("name")), text, is_choice)
            self.watch.note("fill", control, self.tab.url)
        self.focus(control)
        self._edited.add(control)
        control.dom.note_change()

    def _submit(self, form: Element, button: Element | None) -> None:
        def setting(name: str) -> str:
            return (button.get(f"form{name}") if button else "") or form.get(name)

        if button and (button.is_disabled or button.type == "image"):
            raise SurpriseError("a form's button is disabled, or a picture")
        served = form_of(form.node, form.dom.tree)
        if button and "formnovalidate" in button.attributes:
            served = replace(served, is_validated=False)
        entered = {one.get("name"): _values_of(one) for one in self._edited if one.form is form}
        if button and button.get("name"):
            entered[button.get("name")] = [button.value]
        entered.pop("", None)
        pairs = with_crlf(served.filled(entered))
        if not self.tab.visit.is_utf8 and not all(text.isascii() for _, text in pairs):
            raise SurpriseError("the form's page does not say that it is UTF-8")
        url = urljoin(self.tab.base_url, setting("action")) if setting("action") else self.tab.url
        is_posted = setting("method").lower() == "post"
        if is_posted or self.tab.describe:
            self._note("a form", button or form, _kind_of(form), served.outline)
        if is_posted and self.tab.describe:
            pairs = self.tab.observer.as_scripts_send(pairs, entered)
        label = name_of(button) if button else ""
        if is_posted:
            self.tab.follow(url, label, pairs, "multipart" in setting("enctype").lower())
        else:
            self.tab.follow(urlsplit(url)._replace(query=urlencode(pairs)).geturl(), label)

    def _note(self, words: str, element: Element, *marks: object) -> None:
        self.tab.observer.step(words, words, self.place, _kind_of(element), *marks)


def _kind_of(element: Element) -> object:
    """What a script could tell it by, other than its record."""
    stated = [_without_numbers(element.get(name)) for name in ("class", "name", "type")]
    attributes = sorted(element.attributes.keys() - {"checked", "value"})
    return element.tag, attributes, stated, element.is_shown


def _without_numbers(text: str) -> str:
    return re.sub(r"\d+", "*", text)


def _pointed_at(element: Element) -> list[Element]:
    ids = (name.removeprefix("#") for key in _POINTING for name in element.get(key).split())
    return [element.dom.by_id[name] for name in ids if name and name in element.dom.by_id]


def _controls_of(form: Element) -> list[Element]:
    return [one for one in form.dom.css("input, select, textarea, button") if one.form is form]


def _default_button(form: Element) -> Element | None:
    controls = _controls_of(form)
    buttons = [control for control in controls if control.type in _SUBMITS]
    if not buttons and sum(role_of(one) in ("textbox", "searchbox") for one in controls) > 1:
        raise SurpriseError("Enter does not send this form")
    return next(iter(buttons), None)


def _namesakes(control: Element) -> list[Element]:
    others = _controls_of(control.form) if control.form else [control]
    return [other for other in others if other.get("name") == control.get("name")]


def _values_of(control: Element) -> list[str]:
    """All that is sent under its name."""
    values: list[str] = []
    for other in _namesakes(control):
        is_off = other.type in _TOGGLES and "checked" not in other.attributes
        if other.tag == "select":
            values += [option.value for option in other.chosen]
        elif not (is_off or other.is_disabled or role_of(other) == "button"):
            values.append(other.value)
    return values
