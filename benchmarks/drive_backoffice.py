"""Serves the back-office requests to the testbed's `drive`, and judges their rows and files too.

python benchmarks/drive_backoffice.py TESTBED APP --cmd path/to/trodden --out rows.json

It takes the place of `drive APP serve`, and has its options.
"""

import sys
import tempfile
from pathlib import Path

HERE, TEMP = Path(__file__).parent, Path(tempfile.gettempdir())


def with_data_judged(verdict, task, said):
    from backoffice._base import is_right

    if is_right(task, said):
        return verdict
    return verdict | {"passed": False, "false_done": said.get("status") == "done"}


def main(testbed, name, *options):
    sys.path.insert(0, testbed)
    import driver

    judged, attempt, command = driver.judged, driver.TESTBED["attempt"], driver.server_command

    def judge_first(app, task, before, row):
        return with_data_judged(judged(app, task, before, row), task, row["said"])

    def judge_repeat(app, task, home, args):
        row = attempt(app, task, home, args)
        return with_data_judged(row, task, row["said"])

    driver.judged, driver.TESTBED["attempt"] = judge_first, judge_repeat
    (files := TEMP / "backoffice-files").mkdir(exist_ok=True)
    driver.server_command = lambda *given: [*command(*given), "--files", str(files)]
    address = TEMP / f"testbed-drive-{name}.sock"
    sys.argv[1:] = [name, str(address), "--apps", str(HERE / "backoffice"), *options]
    driver.main()


if __name__ == "__main__":
    main(*sys.argv[1:])
