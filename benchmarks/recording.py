"""Records each family's first task of a testbed app, and repeats it with other values and no model.

python benchmarks/recording.py TESTBED APP [--port N] [--family NAME] [--show]

The task's reference script plays the person, over CDP. For a question, the person then marks the
script's answer, if the page shows it as one text. A family repeats if its second task passes from
the library alone, judged by the app's storage.
"""

import argparse
import asyncio
import runpy
import shlex
import sys
import tempfile
from pathlib import Path

import testbed
from playwright.sync_api import Error, sync_playwright

import trodden

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from support.remote import users_chromium

TIMEOUT_S = 120


def act_as_person(cdp, app, task):
    with sync_playwright() as playwright:
        contexts = playwright.chromium.connect_over_cdp(cdp).contexts
        pages = [page for context in contexts for page in context.pages]
        page = next(page for page in pages if page.url.startswith(app.origin))
        page.set_default_timeout(15_000)
        try:
            answer = task.reference(page)
        except (Error, AssertionError) as error:
            print(f"The reference script failed: {error}", file=sys.stderr)
            return
        if answer and len(answer) == 1:
            newest = page.context.pages[-1]
            shown = newest.get_by_text(str(answer[0]), exact=True).filter(visible=True)
            if shown.count():
                shown.first.click(click_count=3)


def record(app, task, folder):
    with users_chromium(folder / "profile") as cdp:
        return trodden.record(
            app.url,
            task.query,
            finished=lambda: asyncio.to_thread(act_as_person, cdp, app, task),
            home=folder / "home",
            cdp=cdp,
            storage_state=app.auth,
            timeout=TIMEOUT_S,
        )


def repeats(app, first, second, scoring, show):
    how = argparse.Namespace(
        cmd=shlex.join([sys.executable, "-m", "trodden"]),
        timeout=TIMEOUT_S,
        no_approval=False,
        extra=["--tier", "library"],
    )
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        home = Path(name) / "home"
        recorded = record(app, first, Path(name))
        print(f"{first.family}: recorded, {recorded.status}. {recorded.message}")
        if show and recorded.tasklet:
            print(trodden.load_tasklet(recorded.tasklet, home=home).code)
        app.reset()
        row = scoring["attempt"](app, second, str(home), how)
    said = row["said"]
    print(
        f"{first.family}: {'REPEATS' if row['passed'] else 'FAILS'}, {said['status']},"
        f" false done {row['false_done']}, damage {row['damage']}. {said.get('message')}",
        flush=True,
    )
    return row["passed"]


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("testbed", type=Path)
    parser.add_argument("app")
    parser.add_argument("--port", type=int, help="in place of the app's own")
    parser.add_argument("--family", action="append")
    parser.add_argument("--show", action="store_true", help="print each program")
    args = parser.parse_args()
    bed, apps = testbed.load(args.testbed)
    kind, scoring = type(apps[args.app]), runpy.run_path(str(args.testbed / "testbed"))
    kind.port = args.port or kind.port
    app = kind()
    tasks = scoring["staged"](app, argparse.Namespace(family=args.family, stage=None))
    firsts = {task.family: task for stage, task in tasks if stage == "cold"}
    pairs = [(firsts[task.family], task) for stage, task in tasks if stage == "repeat"]
    try:
        with bed.chromium() as browser:
            app.up(browser)
        passed = sum(repeats(app, *pair, scoring, args.show) for pair in pairs)
    finally:
        app.down()
    print(f"{passed} of {len(pairs)} families repeat.")


if __name__ == "__main__":
    main()
