"""`synth`, `grade` and `eval`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import trodden
from trodden.cli import options as o

if TYPE_CHECKING:
    from trodden.suites.format import Grades

Suite = Annotated[Path, Argument(help="A folder that `synth` made.")]


@o.on_a_site()
def synth(
    url: o.Url,
    out: Annotated[
        Path, Option(metavar="DIR", help="The suite's folder. A suite that is there is added to.")
    ] = Path("suite"),
    count: Annotated[
        int, Option(metavar="N", help="Stop when the suite has this many tasks.")
    ] = 25,
    per_class: Annotated[
        int, Option(metavar="N", help="At most this many tasks of one class.")
    ] = 2,
    seed: Annotated[
        int | None, Option(metavar="N", help="The same seed gives the same suite. Default: 0.")
    ] = None,
    model: o.Model = None,
    as_json: o.Json = False,
    home: o.Home = None,
    timeout: o.Timeout = 600,
    **shared: Any,
) -> int:
    """Make benchmark tasks with tested graders.

    Tasks that change data need --sandbox and --reset.
    """
    from trodden.cli.terminal import Terminal

    terminal = Terminal()
    options = terminal.options(home=home, timeout=timeout, **shared)
    made = terminal.until_done(
        trodden.synth_async(
            url, out, count=count, per_class=per_class, seed=seed, model=model, **options
        )
    )
    print(made.model_dump_json(ensure_ascii=True) if as_json else made.message)
    return int(not made.tasks)


def grade(
    suite: Suite,
    runs: Annotated[
        Path,
        Option(metavar="DIR", help="Has ID/agent_response.json and ID/network.har for each task."),
    ],
    as_json: o.Json = False,
    home: o.Home = None,
) -> int:
    """Grade any agent's runs, offline."""
    return _report(trodden.grade(suite, runs), as_json)


@o.on_a_site()
def evaluate(
    suite: Suite,
    agent: Annotated[
        str | None,
        Option(metavar="COMMAND", help="Another agent, run once for each task. Default: trodden."),
    ] = None,
    runs: Annotated[
        Path | None, Option(metavar="DIR", help="Where to keep the runs. Default: SUITE/eval.")
    ] = None,
    jobs: Annotated[
        int, Option(metavar="N", help="Run this many tasks that only read at once.")
    ] = 1,
    ray: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run them on this Ray cluster.")
    ] = None,
    model: o.Model = None,
    url: Annotated[
        str | None, Option("--url", metavar="URL", help="Another copy of the site.")
    ] = None,
    as_json: o.Json = False,
    home: Annotated[
        Path | None,
        Option(metavar="DIR", help="One memory for all tasks. Default: an empty one for each."),
    ] = None,
    timeout: Annotated[float, Option(metavar="S", help="Seconds for each task.")] = 120,
    **shared: Any,
) -> int:
    """Run an agent over a suite, with a reset before each task, and report its success rate."""
    from trodden.cli.terminal import Terminal

    terminal = Terminal()
    options = terminal.options(home=home, timeout=timeout, **shared)
    work = trodden.evaluate_async(
        suite, agent=agent, runs=runs, url=url, model=model, jobs=jobs, ray=ray, **options
    )
    _report(terminal.until_done(work), as_json)
    return 0


def _report(grades: Grades, as_json: bool) -> int:
    from trodden.cli.terminal import out, table

    failed = [(row.task_id, row.reason) for row in grades.rows if not row.passed]
    if as_json:
        print(grades.model_dump_json(ensure_ascii=True))
    else:
        if failed:
            out.print(table(("Task", "Why it failed"), failed))
        print(
            f"Passed {grades.passed} of {grades.of}: {grades.rate:.1%} ±"
            f" {grades.standard_error:.1%} (standard error)."
        )
    return int(bool(failed))
