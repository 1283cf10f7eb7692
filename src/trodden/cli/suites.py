"""`synth`, `grade`, `eval` and `dataset`."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

import trodden
from trodden.cli import options as o
from trodden.core.errors import InputError
from trodden.core.extras import missing_extra

if TYPE_CHECKING:
    from trodden.api.calls import Options
    from trodden.suites.format import Grades
    from trodden.synthesis.run import Order

Suite = Annotated[Path, Argument(help="A folder that `synth` made.")]
Split = Annotated[
    Literal["train", "test"] | None, Option(help="Only the tasks of this split's templates.")
]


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
        int, Option(metavar="N", help="At most this many tasks of one template.")
    ] = 2,
    seed: Annotated[
        int | None, Option(metavar="N", help="The same seed gives the same suite. Default: 0.")
    ] = None,
    model: o.Model = None,
    mcp: Annotated[
        bool, Option("--mcp", help="Let an assistant make the templates, as an MCP client.")
    ] = False,
    from_library: Annotated[
        bool, Option("--from-library", help="Make the templates of the stored tasklets.")
    ] = False,
    learned_on: Annotated[
        str | None,
        Option(metavar="URL", help="The site of those tasklets, where --url is a copy of it."),
    ] = None,
    jobs: Annotated[
        int, Option(metavar="N", help="Fill templates on this many instances of the app at once.")
    ] = 1,
    as_json: o.Json = False,
    home: o.Home = None,
    timeout: Annotated[
        float | None, Option(metavar="S", help="Seconds in all: 600, or 3600 with a model.")
    ] = None,
    **shared: Any,
) -> int:
    """Make benchmark tasks with tested graders.

    Tasks that change data need --sandbox and --reset.
    """
    from trodden.cli.terminal import Terminal

    terminal = Terminal()
    options = terminal.options(home=home, **o.timeout_given(timeout), **shared)
    if mcp:
        from trodden.synthesis.run import Order

        if model or from_library or as_json:
            raise InputError("--mcp cannot be used with --model, --from-library or --json.")
        return _serve(url, Order(out, count, per_class, seed, jobs=jobs), options)
    work = trodden.synth_async(
        url,
        out,
        count=count,
        per_class=per_class,
        seed=seed,
        model=model,
        from_library=from_library,
        learned_on=learned_on,
        jobs=jobs,
        **options,
    )
    made = terminal.until_done(work)
    print(made.model_dump_json(ensure_ascii=True) if as_json else made.message)
    return int(not made.tasks)


def _serve(url: str, order: Order, options: Options) -> int:
    from asyncio import CancelledError

    from trodden.api.calls import settings_for
    from trodden.api.suites import checked
    from trodden.cli.terminal import until_stopped
    from trodden.store.database import Store

    try:
        from trodden.mcp.authoring import serve
    except ImportError as error:
        raise missing_extra("The MCP server", "mcp", error) from None
    settings = settings_for(url, options | {"approve": None, "progress": None})
    with suppress(CancelledError):
        until_stopped(serve(Store(options.get("home")), settings, checked(order, settings)))
    return 0


def grade(
    suite: Suite,
    runs: Annotated[
        Path,
        Option(metavar="DIR", help="Has ID/agent_response.json and ID/network.har for each task."),
    ],
    split: Split = None,
    as_json: o.Json = False,
    home: o.Home = None,
) -> int:
    """Grade any agent's runs, offline."""
    return _report(trodden.grade(suite, runs, split=split), as_json)


def dataset(
    suite: Suite,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The file to write.")],
    runs: Annotated[
        Path | None, Option(metavar="DIR", help="Runs that `eval` kept. Default: the references.")
    ] = None,
    split: Split = None,
    home: o.Home = None,
) -> None:
    """Export each step's observation, action and reward as JSON Lines."""
    count = trodden.export_dataset(suite, output, runs=runs, split=split)
    print(f"Wrote {count:,} steps to {output}.")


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
    split: Split = None,
    sample: Annotated[
        int | None, Option(metavar="N", help="Only this many tasks, spread over the templates.")
    ] = None,
    jobs: Annotated[
        int,
        Option(metavar="N", help="Tasks at once. Without instances, only those that just read."),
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
        suite,
        agent=agent,
        runs=runs,
        url=url,
        model=model,
        jobs=jobs,
        ray=ray,
        split=split,
        sample=sample,
        **options,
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
