"""The code for one step of a stage: its values, its element and its action."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from trodden import tasklet as helpers
from trodden.core.actions import START, Action, Target
from trodden.core.page import FIELD_ROLES, TOGGLE_ROLES
from trodden.core.stages import split_keys
from trodden.core.tasklet import Fingerprint, Parameter
from trodden.core.template import expand, slot
from trodden.core.urls import origin
from trodden.runtime.program import literal, variable_for

_TAKEN = frozenset(
    {
        *helpers.__all__,
        "page",
        "before",
        "rows",
        "box",
        "target",
        "str",
        "len",
        "sum",
        "URL",
        "open_page",
    }
)
_IN_A_CELL = re.compile(r"/tbody\d*/tr\d*/t[dh]\d*/a\d*$")
_EDITS = {
    "append": "with_item({old}, {value})",
    "remove": "without_item({old}, {value})",
    "labelled": "with_line({old}, {anchor}, {value})",
    "amount": "with_amount({old}, {value})",
    "raise": "shifted({old}, {value})",
    "lower": "shifted({old}, {value}, -1)",
}


@dataclass
class Writer:
    url: str = ""
    parameters: Sequence[Parameter] = ()
    # What each locator matched in the trace, by the code of its call without the first argument.
    fingerprints: dict[str, Fingerprint] = field(default_factory=dict)

    def variable(self, name: str) -> str:
        return variable_for(name, _TAKEN)

    def type_of(self, name: str) -> str:
        return next(parameter.type for parameter in self.parameters if parameter.name == name)

    def value(self, template: str) -> str:
        """A template that is one slot keeps its parameter's type."""
        expressions = []

        def marked(name: str, style: str) -> str:
            expressions.append((self._styled(name, style), bool(style) or self._is_text(name)))
            return "\0"

        texts = expand(template.replace("\0", ""), marked).split("\0")
        if texts == ["", ""]:
            return expressions[0][0]
        parts = [literal(texts[0])] if texts[0] or not expressions else []
        for (expression, is_text), text in zip(expressions, texts[1:], strict=True):
            parts.append(expression if is_text else f"str({expression})")
            parts += [literal(text)] if text else []
        return " + ".join(parts)

    def _is_text(self, name: str) -> bool:
        return self.type_of(name) in ("text", "period", "secret")

    def _styled(self, name: str, style: str) -> str:
        variable = self.variable(name)
        if style in ("keywords", "words"):
            return f"search_words({variable}{', stems=False' if style == 'words' else ''})"
        if style.startswith("%") and self.type_of(name) == "date":
            return f"{variable}.strftime({literal(style)})"
        return variable

    def keys(self, keys: Sequence[str]) -> str:
        """The arguments by which `find`, `row` and `exists` know a record."""
        names, criteria = split_keys(keys)
        if criteria:
            return f"page, column([only({self.rows(keys)})])[0]"
        return ", ".join(["page", *map(self.value, names), "loose=True"])

    def rows(self, keys: Sequence[str]) -> str:
        names, criteria = split_keys(keys)
        code = f"table({', '.join(['page', *map(self.value, names)])})"
        for criterion in sorted(criteria, key=lambda criterion: criterion.ranks):
            arguments = [code, self.value(criterion.column), literal(criterion.test)]
            arguments += [self.value(criterion.value)] if criterion.value else []
            code = f"where({', '.join(arguments)})"
        return code

    def record_of(self, target: Target) -> tuple[str, ...]:
        """A field's label may begin with the name of its record."""
        for parameter in (
            self.parameters if not target.record and target.role in FIELD_ROLES else ()
        ):
            if parameter.type == "text" and target.label.startswith(f"{parameter.default} "):
                return (slot(parameter.name),)
        return target.record

    def element(self, target: Target) -> str:
        if target.locator:
            return f"page.{target.locator}"
        record = self.record_of(target)
        scope = f"row({self.keys(record)})" if record else "page"
        if record and target.column:
            scope = f"cell({scope}, {literal(target.column)})"
            return scope if target.role == "cell" else f"element({scope}, {literal(target.role)})"
        if not record and target.role == "button" and re.search(r"/dialog\d*/", target.path):
            scope = 'page.locator("dialog")'  # which may be closed, behind a button of this name
        role = "generic" if target.role == "clickable" else target.role
        if target.says:
            return self._chosen_by_value(target, scope, role)
        if target.role == "handle":
            return scope
        name = target.label or target.name or target.hint.split(" · ")[0]
        if role == "link" and not record and "*" in target.href and _IN_A_CELL.search(target.path):
            return f'find(page, {literal(name)}, role="link")'  # it may be on a later page
        if record and self._is_the_records(name):
            return self._own_element(target, record, scope, role, name)
        if target.role in FIELD_ROLES:
            return self._field(target, scope, name)
        arguments = [literal(role), literal(name)]
        is_in_a_row = not record and re.search(r"/td\d*/a\d*$", target.path)
        if is_in_a_row and re.fullmatch(r"[\w/.-]+", target.href):
            selector = f"[href$='{target.href}']"  # each row may have a link of this name
            arguments.append(f"css={literal(selector)}")
        return self._located(target, "element", scope, arguments)

    def _chosen_by_value(self, target: Target, scope: str, role: str) -> str:
        is_in_prose = target.path.endswith("/p/a")
        if target.record or is_in_prose or role not in ("link", "generic"):
            return f"element({scope}, {literal(role)}, {self._as_text(target.says)})"
        kind = ', role="link"' if role == "link" else ""
        return f"find(page, {self.value(target.says)}{kind}, loose=True)"

    def _as_text(self, template: str) -> str:
        code = self.value(template)
        is_typed = any(
            code == self.variable(parameter.name) and not self._is_text(parameter.name)
            for parameter in self.parameters
        )
        return f"str({code})" if is_typed else code

    def _is_the_records(self, name: str) -> bool:
        """Whether a name differs from one record to the next."""
        learned = [item.default.casefold() for item in self.parameters if item.default]
        is_learned = any(value in name.casefold() or name.casefold() == value for value in learned)
        return not name or is_learned or bool(re.search(r"\d", name)) or len(name.split()) > 4

    def _own_element(
        self, target: Target, record: Sequence[str], scope: str, role: str, name: str
    ) -> str:
        names = {(item.default or "").casefold(): slot(item.name) for item in self.parameters}
        own = names.get(name.casefold(), "") if name else ""
        if role == "link" and own in record and not split_keys(record)[1]:
            others = [key for key in record if key != own]
            return f'find({self.keys([own, *others])}, role="link")'
        if role == "generic" and name:  # the card itself
            return scope
        if role == "link" and name:
            return f'{scope}.get_by_role("link").first'
        if role in FIELD_ROLES and target.field and "[" not in target.field:
            return self._located(target, "field", scope, ['""', f"name={literal(target.field)}"])
        if verb := re.match(r"[^\W\d]+(?= )", name if role == "button" else ""):
            return f'{scope}.get_by_role("button", name={literal(verb[0])})'
        return self._located(target.but(name="", label=""), "element", scope, [literal(role)])

    def _field(self, target: Target, scope: str, label: str) -> str:
        has_words = re.search(r"[^\W\d]", label) is not None
        if not has_words and not target.field:
            return self._located(target, "element", scope, [literal(target.role)])
        arguments = [literal(label if has_words else "")]
        arguments += [f"name={literal(target.field)}"] if target.field else []
        return self._located(target, "field", scope, arguments)

    def _located(self, target: Target, helper: str, scope: str, arguments: list[str]) -> str:
        self.fingerprints[f"{helper}({', '.join(arguments)})"] = Fingerprint(
            role=target.role,
            name=(target.label or target.name or target.hint)[:100],
            field=target.field,
            id=target.id,
            href=target.href,
            region=target.region,
            path=target.path,
        )
        return f"{helper}({', '.join([scope, *arguments])})"

    def new_value(self, step: Action, old: str) -> str:
        """What a step puts into its field, given the code for the field's present text."""
        if step.kind == "check":
            return str(step.value == "on")
        value = self.value(step.value.replace("|%Y-%m-%d}", "}"))
        if step.edit == "replace":
            return value
        return _EDITS[step.edit].format(old=old, value=value, anchor=literal(step.anchor))

    def lines(self, step: Action, following: Action | None = None) -> list[str]:
        if step.target is None:
            return [self._on_the_page(step)]
        element = self.element(step.target)
        if step.kind == "type" and step.edit != "replace":
            new = self.new_value(step, "field_value(box)")
            return [f"box = {element}", f"{_setter(step, following)}(box, {new})"]
        if step.kind in ("type", "select", "check", "upload"):
            helper = _setter(step, following)
            return [f"{helper}({element}, {self.new_value(step, '')})"]
        return [
            {
                "click": f"{element}.dblclick()" if step.twice else f"click({element})",
                "press": f"{element}.press({self.value(step.value)})",
                "hover": f"{element}.hover()",
                "drag": f"drag({element}, {self.value(step.value)})",
            }.get(step.kind, f"{element}.scroll_into_view_if_needed()")
        ]

    def _on_the_page(self, step: Action) -> str:
        if step.kind == "goto" and step.value == START:
            return "page.goto(URL)"
        if step.kind == "goto":
            is_own = origin(step.value) == origin(self.url)
            path = urlsplit(step.value)._replace(scheme="", netloc="").geturl() or "/"
            return f"page.goto({self._as_text(path if is_own else step.value)})"
        if step.kind == "press":
            return f"page.keyboard.press({self.value(step.value)})"
        if step.kind == "back":
            return "page.go_back()"
        pixels = step.value if re.fullmatch(r"-?\d+", step.value) else "600"
        return f"page.mouse.wheel(0, {int(pixels)})"


def _setter(step: Action, following: Action | None) -> str:
    assert step.target
    if step.kind == "select":
        return "choose"
    if step.kind != "type" or step.target.role in TOGGLE_ROLES:
        return "set_field"
    is_entered = following is not None and following.kind == "press"
    return (
        "type_in" if is_entered or not step.sets or step.target.role == "combobox" else "set_field"
    )
