"""Replays a tasklet in each program with a fault: its change is not saved, or the program is
killed or stopped as the save begins, or as the check does.

python benchmarks/desktop/faults.py FOLDER [TIMEOUT]
"""

import json
import os
import signal
import sys
import threading
from pathlib import Path

import psutil
from programs import CALC, HOMEBANK, MOUSEPAD

import trodden
from trodden.desktop.processes import MARK, is_alive

SAVE = 'page.keyboard.press("Control+S")'
OPEN_OWNER = """page.get_by_role("menuitem", name="File", exact=True).click()
    page.get_by_role("menuitem", name="Properties").click()"""
TASKLET = """FORMAT = 2
TASK = "Make a change"
URL = "app://{name}"
def run(page):
    {change}
    with commit():
        {save}
def check(page):
    {check}
"""
CASES = {  # each with its process's name, a change, and a check
    CALC: (
        "soffice.bin",
        'page.get_by_role("cell", name="C2").fill("5")',
        'return holds(page.get_by_role("cell", name="C2"), "5")',
    ),
    HOMEBANK: (
        "homebank",
        f"""{OPEN_OWNER}
    page.get_by_role("textbox").first.fill("Ada")
    page.get_by_role("button", name="OK").click()""",
        f'{OPEN_OWNER}\n    return holds(page.get_by_role("textbox").first, "Ada")',
    ),
    MOUSEPAD: (
        "mousepad",
        'page.get_by_role("textbox").fill("Ada")',
        'return holds(page.get_by_role("textbox"), "Ada")',
    ),
}
FAULTS = {  # the signal, and the words of progress after which it is sent
    "none": None,
    "not saved": None,
    "crash in the save": (signal.SIGKILL, "Committing"),
    "hang in the save": (signal.SIGSTOP, "Committing"),
    "crash in the check": (signal.SIGKILL, "Reading the record again"),
    "hang in the check": (signal.SIGSTOP, "Reading the record again"),
}


def processes_in(files):
    """Every part of an instance inherits this run's cache folder."""
    return [
        process
        for process in psutil.process_iter(["environ", "name"])
        if MARK in (variables := process.info["environ"] or {}) and is_alive(process)
        if variables.get("XDG_CACHE_HOME") == str(files.parent / "cache")
    ]


def attempt(program, fault, folder, timeout):
    name, change, check = CASES[program]
    program.reset(files := folder / "files")
    before, ended = program.facts(files), threading.Event()
    save = 'page.keyboard.press("Shift")' if fault == "not saved" else SAVE
    code = TASKLET.format(name=program.name, change=change, save=save, check=check)
    (path := folder / "tasklet.py").write_text(code)

    def own():
        return [process for process in processes_in(files) if process.info["name"] == name]

    def strike_the_next(old):
        while not ended.wait(0.05):
            if new := [process for process in own() if process not in old]:
                new[0].send_signal(FAULTS[fault][0])
                return

    def progress(text):
        if FAULTS[fault] and text.startswith(FAULTS[fault][1]):
            if text.startswith("Committing"):
                own()[0].send_signal(FAULTS[fault][0])
            else:
                threading.Thread(target=strike_the_next, args=(own(),)).start()

    home = folder / f"{program.name} {fault}"
    options = {"yes": True, "home": home, "timeout": timeout, "progress": progress}
    outcome = trodden.replay(path, app=program.command(files), **options)
    ended.set()
    return {
        "program": program.name,
        "fault": fault,
        "status": outcome.status,
        "is_saved": program.facts(files) != before,
        "seconds": outcome.seconds,
        "left": len(processes_in(files)),
        "message": outcome.message,
    }


def main(folder, timeout="90"):
    folder, rows = Path(folder).resolve(), []
    os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
    for program in CASES:
        for fault in FAULTS:
            rows.append(attempt(program, fault, folder, float(timeout)))
            print(json.dumps(rows[-1], ensure_ascii=False), flush=True)
    faulty = [row for row in rows if row["fault"] != "none"]
    print(
        f"Of {len(faulty)} faults, {sum(row['status'] == 'done' for row in faulty)} ended done;"
        f" the longest took {max(row['seconds'] for row in faulty)} of {timeout} s;"
        f" {sum(row['left'] for row in rows)} processes were left."
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
