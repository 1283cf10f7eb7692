"""The command line of an exported script."""

import argparse
import os

from playwright.sync_api import Page, sync_playwright

from trodden.compiler.exported.running import (
    _CONTEXT,
    _installed_chromium,
    _run_and_check,
    _Tasklet,
    as_texts,
)


def _parser_for(tasklet: _Tasklet, task: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=task.replace("%", "%%"))
    parser.add_argument("--url", default=tasklet.url)
    parser.add_argument("--storage-state")
    for name, (_, kind, default, is_optional) in tasklet.parameters.items():
        spelt = f"value_{name}" if name in ("url", "storage_state", "help") else name
        flags = dict.fromkeys([f"--{spelt.replace('_', '-')}", f"--{spelt}"])
        is_set = kind == "secret" and f"TRODDEN_SECRET_{name.upper()}" in os.environ
        required = default is None and not is_optional and not is_set
        parser.add_argument(*flags, dest=f"value_{name}", default=default, required=required)
    return parser


def _run_from_command_line(tasklet: _Tasklet) -> None:
    options = vars(_parser_for(tasklet, tasklet.load(tasklet.url)["TASK"]).parse_args())
    texts = {name: options[f"value_{name}"] for name in tasklet.parameters}
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=_installed_chromium(), chromium_sandbox=not is_root
        )

        def new_page() -> Page:
            context = browser.new_context(storage_state=options["storage_state"], **_CONTEXT)
            return context.new_page()

        answer = _run_and_check(tasklet, options["url"], texts, new_page(), new_page)
    for line in ["done"] if answer is None else as_texts(answer):
        print(line)
