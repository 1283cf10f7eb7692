"""The command line. Heavy imports happen inside the commands, so that `--help` is quick."""

from __future__ import annotations

import io
import sys
from collections.abc import Callable

import typer

from trodden.cli import (
    batch,
    editing,
    exporting,
    library,
    mapping,
    models,
    plans,
    recording,
    run,
    serving,
    session,
    setup,
    suites,
    training,
)
from trodden.core.errors import InputError, TroddenError

app = typer.Typer(
    help=(
        "Does a web task from one sentence, proves that it worked, and keeps a script that does"
        " it again."
    ),
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
COMMANDS: dict[str, Callable[..., object]] = {
    "run": run.run,
    "replay": run.replay,
    "plans": plans.plans,
    "approve": plans.approve,
    "discard": plans.discard,
    "undo": plans.undo,
    "batch": batch.batch,
    "record": recording.record,
    "login": setup.login,
    "sign-in": setup.sign_in,
    "explore": mapping.explore,
    "map": mapping.draw_map,
    "check": mapping.check,
    "observe": models.observe,
    "mcp": models.mcp,
    "skill": models.skill,
    "serve": serving.serve,
    "synth": suites.synth,
    "grade": suites.grade,
    "eval": suites.evaluate,
    "dataset": suites.dataset,
    "train": training.train,
    "list": library.list_tasklets,
    "show": library.show,
    "edit": editing.edit,
    "rename": library.rename,
    "pin": library.pin,
    "forget": library.forget,
    "export": exporting.export,
    "log": library.log,
    "demo": setup.demo,
    "doctor": setup.doctor,
}
for name, command in COMMANDS.items():
    app.command(name)(command)
library_app = typer.Typer(
    help="Move a whole library in or out as tasklet files, or keep it in a folder of them.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
library_app.command("export")(library.export_library)
library_app.command("import")(library.import_library)
library_app.command("use")(library.use_library)
app.add_typer(library_app, name="library")
app.add_typer(session.app, name="session")


def main() -> None:
    """Every end is a message and an exit status; with `--json`, one object on standard output."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a pipe on Windows has few characters
            stream.reconfigure(errors="backslashreplace")
    try:
        sys.exit(app(standalone_mode=False))
    except InputError as error:
        _fail(str(error), 2)
    except TroddenError as error:
        _fail(str(error), 1)
    except (KeyboardInterrupt, typer.Abort):
        _fail(
            "Interrupted. No held write was sent; `trodden log` shows any approved one that was.",
            130,
        )
    except Exception as error:  # noqa: BLE001 - the edge of the process
        if hasattr(error, "format_message"):  # a usage error, whose class typer does not export
            _fail(error.format_message(), 2)
        _fail(
            f"trodden met an unexpected {type(error).__name__}; `trodden log` shows any write"
            " that was sent.",
            1,
        )


def _fail(message: str, status: int) -> None:
    if "--json" in sys.argv:
        from trodden.core.outcome import Outcome

        print(
            Outcome(
                status="failed", message=message.encode(errors="replace").decode()
            ).model_dump_json(ensure_ascii=True)
        )
    else:
        print(message, file=sys.stderr)
    sys.exit(status)
