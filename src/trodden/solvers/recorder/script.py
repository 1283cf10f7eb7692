"""Reads the calls of a script that `playwright codegen` wrote. The script is never executed."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urljoin, urlsplit

from trodden.core.errors import InputError
from trodden.core.secrets import MASK, names_a_secret
from trodden.core.tasklet import MAX_FILE_BYTES
from trodden.core.urls import origin
from trodden.runtime.proxy import FINDERS

Function = ast.FunctionDef | ast.AsyncFunctionDef


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_FINDERS = FINDERS | {"filter", "nth"}
_ATTRIBUTES = _names("first last content_frame keyboard")
TYPING = _names("fill type press_sequentially")
_ACTIONS = TYPING | _names(
    "goto go_back reload close click dblclick hover press clear check uncheck set_checked"
    " select_option set_input_files drag_to"
)
ANSWERS = _names("to_contain_text to_have_text to_have_value")
_ASSERTIONS = ANSWERS | _names(
    "to_be_visible to_be_hidden to_be_checked not_to_be_checked to_be_empty to_have_url"
    " to_have_title to_match_aria_snapshot"
)
_SETTING_UP = re.compile(
    r"browser = playwright\.\w+\.launch\(.*|context = browser\.new_context\(.*"
    r"|(context|browser)\.close\(\)|context\.storage_state\(.*|\w+ = download\w*_info\.value"
)
_FRAMING = re.compile(  # what stands around the function in each of codegen's targets
    r"(import|from) .*|with sync_playwright\(\) as playwright:\s+run\(playwright\)"
    r"|async def main\(\).*|asyncio\.run\(main\(\)\)|@pytest\.fixture.*def browser_context_args.*",
    re.DOTALL,
)
_DIALOG = re.compile(r"(\w+)\.once\('dialog', lambda (\w+): \2\.(accept|dismiss)\(\)\)")
_POPUP = re.compile(r"(\w+) = (\w+)\.value")
_EXPECTING = re.compile(r"(\w+)\.expect_(popup|download|navigation)\(\)")


class Link(NamedTuple):
    """A call or, with no arguments at all, an attribute."""

    name: str
    arguments: tuple[Any, ...] | None = None
    options: dict[str, Any] | None = None


class Chain(NamedTuple):
    page: str  # the variable of its tab
    links: tuple[Link, ...]


@dataclass(frozen=True)
class Command:
    line: int
    target: Chain
    call: Link
    text: str  # for a person to read. It has no password
    accepts: bool = False  # the dialog that it opens
    popup: str = ""  # the variable of the tab that it opens

    @property
    def is_assertion(self) -> bool:
        return self.call.name in _ASSERTIONS


@dataclass(frozen=True)
class Script:
    url: str  # the first that it opens
    commands: tuple[Command, ...]


def read_script(path: Path, url: str = "") -> Script:
    """With `url`, it starts there, and the pages of its first site are opened on that origin."""
    try:
        with path.open("rb") as file:
            source = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"The script {path} cannot be read: {error.strerror}.") from None
    try:
        reader = _Reader(path.parent, url)
        reader.read(_function_in(_parsed(source)).body)
        if not reader.url:
            raise InputError("It opens no page, so it needs --url.")
    except InputError as error:
        raise InputError(f"The script {path} was not played. {error}") from None
    return Script(reader.url, tuple(reader.commands))


def _parsed(source: bytes) -> ast.Module:
    if len(source) > MAX_FILE_BYTES:
        raise InputError(f"It is larger than {MAX_FILE_BYTES:,} bytes.")
    try:
        module: ast.Module = _WithoutAwait().visit(ast.parse(source))
    except SyntaxError as error:
        raise InputError(f"Line {error.lineno} is not Python: {error.msg}.") from None
    except (ValueError, RecursionError, MemoryError):
        raise InputError("It is not Python, or is nested too deeply.") from None
    return module


class _WithoutAwait(ast.NodeTransformer):
    def visit_Await(self, node: ast.Await) -> Any:
        return self.visit(node.value)


def _function_in(module: ast.Module) -> Function:
    found = None
    for node in module.body:
        if isinstance(node, Function) and not found and re.fullmatch(r"run|test_\w+", node.name):
            found = node
        elif not _FRAMING.fullmatch(ast.unparse(node)):
            raise _unsupported(node, "a script may have one function, `run` or a test")
    if found is None:
        raise InputError("It has no function `run`, and no test.")
    return found


def _unsupported(node: ast.stmt | ast.expr, reason: str) -> InputError:
    """It does not quote the line, which may hold a password."""
    return InputError(f"Line {node.lineno} is not supported: {reason}.")


@dataclass
class _Reader:
    folder: Path
    url: str
    commands: list[Command] = field(default_factory=list)
    _own_origin: str = ""
    _pages: set[str] = field(default_factory=lambda: {"page"})
    _popups: dict[str, int] = field(default_factory=dict)  # the command that each event waits on
    _accepts: bool = False

    def read(self, body: Sequence[ast.stmt]) -> None:
        for node in body:
            code = ast.unparse(node)
            if _SETTING_UP.fullmatch(code) or code == "page = context.new_page()":
                continue
            if dialog := _DIALOG.fullmatch(code):
                self._accepts = dialog[3] == "accept"
            elif (popup := _POPUP.fullmatch(code)) and popup[2] in self._popups:
                opener = self._popups[popup[2]]
                self.commands[opener] = replace(self.commands[opener], popup=popup[1])
                self._pages.add(popup[1])
            elif isinstance(node, ast.With | ast.AsyncWith):
                self._read_block(node)
            elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
                self._read_call(node.value)
            else:
                raise _unsupported(node, "only a call on a page or a locator can be played")

    def _read_block(self, node: ast.With | ast.AsyncWith) -> None:
        item, count = node.items[0], len(self.commands)
        expected = _EXPECTING.fullmatch(ast.unparse(item.context_expr))
        if not expected or len(node.items) > 1:
            raise _unsupported(node, "a block may only expect a popup, a download or a navigation")
        self.read(node.body)
        if expected[2] == "popup" and item.optional_vars and len(self.commands) > count:
            self._popups[ast.unparse(item.optional_vars)] = len(self.commands) - 1

    def _read_call(self, node: ast.Call) -> None:
        if not isinstance(node.func, ast.Attribute):
            raise _unsupported(node, "only a call on a page or a locator can be played")
        subject, name, allowed = node.func.value, node.func.attr, _ACTIONS
        if isinstance(subject, ast.Call) and ast.unparse(subject.func) == "expect" and subject.args:
            subject, allowed = subject.args[0], _ASSERTIONS
        if name not in allowed:
            raise _unsupported(node, f"`{name}` cannot be played")
        target, call = self._chain(subject), self._link(name, node)
        if name == "close" and target.page == "page":
            return
        if name == "goto" and not (call := self._goto(node, call)).arguments:
            return
        if name == "set_input_files":
            call = Link(name, (self._file(node, call),), {})
        text = ast.unparse(node)
        if name in TYPING | ANSWERS and names_a_secret(ast.unparse(subject)):
            text = f"{ast.unparse(node.func)}({MASK!r})"
        self.commands.append(Command(node.lineno, target, call, text, self._accepts))
        self._accepts = False

    def _goto(self, node: ast.Call, call: Link) -> Link:
        """It has no arguments if the window is there from the start."""
        written = str((call.arguments or [""])[0])
        self._own_origin = self._own_origin or origin(written)
        self.url = self.url or written
        if origin(written) == self._own_origin:
            written = urlsplit(written)._replace(scheme="", netloc="").geturl() or "/"
        url = urljoin(self.url, written)
        if not origin(url):
            raise _unsupported(node, "only an http or https URL can be opened")
        is_start = not self.commands and url.rstrip("/") == self.url.rstrip("/")
        return Link("goto", () if is_start else (url,), {})

    def _file(self, node: ast.Call, call: Link) -> Path:
        """Codegen writes only a file's name, so it is also looked for beside the script."""
        given = (call.arguments or [None])[0]
        names = given if isinstance(given, list) else [given]
        if len(names) != 1 or not isinstance(names[0], str):
            raise _unsupported(node, "one file can be uploaded at a time")
        for path in (Path(names[0]), self.folder / names[0]):
            if path.is_file():
                return path.absolute()
        raise InputError(f"Line {node.lineno} uploads {names[0]}, and there is no such file.")

    def _chain(self, node: ast.expr) -> Chain:
        if isinstance(node, ast.Name) and node.id in self._pages:
            return Chain(node.id, ())
        if isinstance(node, ast.Attribute) and node.attr in _ATTRIBUTES:
            before, link = node.value, Link(node.attr)
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") in _FINDERS:
            assert isinstance(node.func, ast.Attribute)
            before, link = node.func.value, self._link(node.func.attr, node)
        else:
            raise _unsupported(node, "an argument must be a constant or a locator of a known page")
        page, links = self._chain(before)
        return Chain(page, (*links, link))

    def _link(self, name: str, node: ast.Call) -> Link:
        options = {item.arg or "": self._value(item.value) for item in node.keywords}
        return Link(name, tuple(map(self._value, node.args)), options)

    def _value(self, node: ast.expr) -> object:
        if not isinstance(node, ast.Call | ast.Attribute):
            try:
                return ast.literal_eval(node)
            except (ValueError, TypeError):
                raise _unsupported(node, "an argument must be a constant or a locator") from None
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "re.compile" and node.args:
            ignores_case = any(ast.unparse(flag) in ("re.I", "re.IGNORECASE") for flag in node.args)
            try:
                return re.compile(str(self._value(node.args[0])), re.I if ignores_case else 0)
            except re.error as error:
                raise _unsupported(node, f"its pattern is malformed ({error.msg})") from None
        return self._chain(node)
