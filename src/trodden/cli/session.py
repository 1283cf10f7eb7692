"""`trodden session`: the step tools as commands, on a browser that stays warm between them."""

from __future__ import annotations

import json
import subprocess
import sys
from base64 import b64decode
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from trodden.assistant import address
from trodden.cli import options as o
from trodden.cli.output import EXIT_STATUS, without_controls
from trodden.core.apps import App
from trodden.core.errors import InputError
from trodden.store.database import home_folder

app = typer.Typer(
    help="Do a task step by step, as a coding assistant does. `trodden skill` teaches it how.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
Name = Annotated[
    str, Option("--session", "-s", metavar="NAME", envvar="TRODDEN_SESSION", help="The session.")
]
Yes = Annotated[bool, Option("--yes", help="Approve this command's writes and reads.")]
Reads = Annotated[
    list[str] | None,
    Option("--read", metavar="RULE", help="A request that only reads. Repeatable."),
]
Ignored = Annotated[
    list[str] | None,
    Option("--ignore", metavar="RULE", help="One that need not be sent. Repeatable."),
]
Code = Annotated[str | None, Argument(help="Python. Default: standard input.")]
_DEFAULT = "default"
_ACTIONS = "click hover type select check upload press scroll goto back"


@app.command("open")
@o.on_a_site()
def open_page(
    url: Annotated[str, Argument(help="Where to start. Leave it out with --app.")] = "",
    task: Annotated[str, Argument(help="The user's sentence, word for word.")] = "",
    app: o.App = None,
    session: Name = _DEFAULT,
    as_json: o.Json = False,
    home: o.Home = None,
    timeout: Annotated[float, Option(metavar="S", help="Seconds for each command.")] = 120,
    **shared: Any,
) -> int:
    """Begin a task, and show what is known of the site, and the page."""
    if app and not task:
        url, task = "", url
    if bool(app) == bool(url):
        raise InputError("Give either a URL or --app.")
    url = App.of(app, Path.cwd()).url if app else url
    folder, shared["app"] = home_folder(home).absolute(), app
    options = json.loads(json.dumps(shared | {"home": folder, "timeout": timeout}, default=str))
    try:
        is_alike = address.call(folder, session, "status") == {
            "options": options,
            "folder": str(Path.cwd()),
        }
        if not is_alike:
            address.call(folder, session, "close")
    except address.NotRunningError:
        is_alike = False
    if not is_alike:
        _start(session, options)
    return _shown(_step(home, session, "open_page", url=url, task=task), as_json)


def _start(name: str, options: dict[str, Any]) -> None:
    daemon = subprocess.Popen(
        [sys.executable, "-P", "-m", "trodden.assistant.daemon"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    assert daemon.stdin and daemon.stdout
    with daemon.stdin:
        daemon.stdin.write(json.dumps({"name": name, "options": options}).encode())
    said = json.loads(daemon.stdout.readline() or '{"error": "The session did not start."}')
    if "error" in said:
        raise InputError(said["error"])


@app.command()
def observe(
    find: Annotated[str, Option(metavar="WORDS", help="Only the lines around these.")] = "",
    screenshot: Annotated[
        Path | None, Option(metavar="FILE", help="Save a picture with the elements' numbers.")
    ] = None,
    session: Name = _DEFAULT,
    as_json: o.Json = False,
    home: o.Home = None,
) -> int:
    """Show the whole page again."""
    reply = _step(home, session, "observe", find=find, screenshot=screenshot is not None)
    if screenshot:
        from trodden.core.files import write_file

        picture = b64decode(reply["picture"])
        saved = f"Saved {write_file(screenshot, picture)}." if picture else "There is no picture."
        reply["result"] = saved
    return _shown(reply, as_json)


@app.command("run-code")
def run_code(
    code: Code = None,
    show_page: Annotated[
        bool | None, Option(help="Show what changed. Default: if nothing was printed.")
    ] = None,
    fresh: Annotated[bool, Option("--fresh", help="Start again, in a new context.")] = False,
    read: Reads = None,
    ignore: Ignored = None,
    yes: Yes = False,
    session: Name = _DEFAULT,
    as_json: o.Json = False,
    home: o.Home = None,
) -> int:
    """Run Python on the open `page`. Variables and functions last between commands."""
    arguments = {"show_page": show_page, "fresh": fresh, "reads": read, "ignored": _rules(ignore)}
    return _shown(_step(home, session, "run_code", yes, code=_code(code), **arguments), as_json)


@app.command()
def act(
    action: Annotated[str, Argument(help=f"One of: {_ACTIONS}.")],
    words: Annotated[
        list[str] | None,
        Argument(metavar="[NUMBER] [VALUE]", help="An element's number, and the action's value."),
    ] = None,
    session: Name = _DEFAULT,
    as_json: o.Json = False,
    home: o.Home = None,
) -> int:
    """Do one action without code, as in `act type 3 Leeds`, `act click 40,80` or `act back`."""
    words = words or []
    has_target = bool(words) and words[0].isdecimal() and (action != "scroll" or len(words) > 1)
    target = int(words.pop(0)) if has_target else None
    if action not in _ACTIONS.split() or len(words) > 1:
        raise InputError(f"Give one of {_ACTIONS}, and at most a number and one value.")
    reply = _step(home, session, "act", action=action, target=target, value="".join(words))
    return _shown(reply, as_json)


@app.command()
def commit(
    yes: Yes = False, session: Name = _DEFAULT, as_json: o.Json = False, home: o.Home = None
) -> int:
    """Make the write that the last act tried, and go on from there."""
    return _shown(_step(home, session, "commit", yes), as_json)


@app.command()
def finish(
    code: Annotated[
        str | None, Argument(help="Python. Default: standard input with --template, else the acts.")
    ] = None,
    template: Annotated[
        str, Option(metavar="TEXT", help="The sentence, with {name} for each value.")
    ] = "",
    answer: Annotated[
        list[str] | None, Option(metavar="VALUE", help="After acts alone. Repeatable.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Say what it would do.")] = False,
    settings: o.Values = None,
    before: Annotated[
        str, Option(metavar="JSON", help="What `before` would have returned, after commits.")
    ] = "null",
    note: Annotated[str, Option(metavar="TEXT", help="For the next task on this site.")] = "",
    read: Reads = None,
    ignore: Ignored = None,
    yes: Yes = False,
    session: Name = _DEFAULT,
    as_json: o.Json = False,
    home: o.Home = None,
) -> int:
    """Carry the program out, prove it and store it. What was sent is never sent again."""
    try:
        earlier = json.loads(before)
    except ValueError:
        raise InputError('--before takes JSON, such as 3 or "text".') from None
    arguments = {
        "code": _code(code) if code or template else "",
        "template": template,
        "answer": answer,
        "dry_run": dry_run,
        "values": o.values_of(settings),
        "before": earlier,
        "note": note,
        "reads": read,
        "ignored": _rules(ignore),
    }
    return _shown(_step(home, session, "finish", yes, **arguments), as_json)


@app.command()
def close(session: Name = _DEFAULT, home: o.Home = None) -> None:
    """End a session and its browser. One that is left alone ends after half an hour."""
    address.call(home_folder(home), session, "close")
    print(f"Closed {session}.")


@app.command("list")
def list_sessions(home: o.Home = None) -> None:
    """Name the sessions that are open."""
    for name in address.names_in(home_folder(home)):
        with suppress(address.NotRunningError):
            address.call(home_folder(home), name, "status")
            print(name)


def _rules(given: list[str] | None) -> list[str] | None:
    """An empty rule stands for an empty list."""
    return [rule for rule in given if rule] if given else None


def _code(given: str | None) -> str:
    if given not in (None, "-"):
        return given or ""
    if sys.stdin.isatty():
        raise InputError("Give the code as an argument, or on standard input.")
    try:
        return sys.stdin.buffer.read(address.MAX_MESSAGE).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("The code is not UTF-8 text.") from None


def _step(
    home: Path | None, session: str, tool: str, yes: bool = False, **arguments: Any
) -> dict[str, Any]:
    return address.call(home_folder(home), session, tool, yes=yes, arguments=arguments)


def _shown(reply: dict[str, Any], as_json: bool) -> int:
    outcome = reply["outcome"]
    if as_json:
        print(json.dumps(outcome or {key: reply[key] for key in ("result", "url", "page")}))
    else:
        text = "\n".join(filter(None, [reply["result"], reply["page"]]))
        print(*(without_controls(line) for line in text.split("\n")), sep="\n")
    return EXIT_STATUS[outcome["status"]] if outcome else int(reply["failed"])
