"""The size of the model's uncut view against Playwright's `aria_snapshot`, and whether it has the controls that tasks need.

    python benchmarks/view.py TESTBED [APP...]

It plays the first reference script of each family, and reads the page before each of the script's actions.
"""

import statistics
import sys
from contextlib import suppress

from playwright.sync_api import Error, Locator
from testbed import load

from trodden.browser.window import MAX_NODES, MAX_TEXT, page_script
from trodden.core.page import Snapshot
from trodden.core.secrets import Secrets
from trodden.gym.view import view_of
from trodden.solvers.search.language.sentence import Sentence

ACTIONS = (
    "click",
    "fill",
    "check",
    "uncheck",
    "select_option",
    "press",
    "press_sequentially",
    "hover",
    "set_checked",
)
SNAPSHOT = f"() => __trodden.snapshot({{prefix: '', maxNodes: {MAX_NODES}, maxText: {MAX_TEXT}, outlined: true}})"
# The element itself, the control that it lies in, labels or wraps, or the links of the closed menu that it heads.
REFS = """el => {
    const near = [el.control, ...el.querySelectorAll("*"), ...el.shadowRoot?.querySelectorAll("*") ?? []];
    if (el.nextElementSibling?.checkVisibility() === false) near.push(...el.nextElementSibling.querySelectorAll("a"));
    for (let at = el; at; at = at.parentElement ?? at.getRootNode().host) {
        near.push(at, at.control, at.previousElementSibling?.localName === "select" && at.previousElementSibling);
    }
    return near.filter(Boolean).map(__trodden.knownRef);
}"""


def main(folder, *names):
    bed, apps = load(folder)
    ratios, used, missed = {}, [], []

    def watched(act):
        def acting(locator, *arguments, **options):
            handle = locator.element_handle()
            with suppress(Error):  # lets the script answer a cookie banner first, as trodden does
                plain["hover"](locator, trial=True, timeout=1500)
            locator.page.wait_for_load_state()
            frame = handle.owner_frame()
            view = view_of(
                Snapshot.model_validate_json(frame.evaluate(SNAPSHOT)),
                Sentence("look"),
                Secrets(),
                budget=None,
            )
            ratios[frame.url, view.text] = len(view.text) / len(
                frame.locator("body").aria_snapshot()
            )
            used.append(locator)
            if not view.numbers.keys() & set(handle.evaluate(REFS)):
                missed.append(
                    handle.evaluate("el => location.href + ' ' + el.outerHTML.slice(0, 150)")
                )
            return act(locator, *arguments, **options)

        return acting

    plain = {name: getattr(Locator, name) for name in ACTIONS}
    with bed.chromium() as browser:
        for app in (apps[name] for name in names or apps):
            app.up(browser)
            for task in {
                task.family: task for task in reversed(app.tasks) if task.reference
            }.values():
                with browser.new_context(storage_state=app.auth) as context:
                    context.add_init_script(page_script())
                    (page := context.new_page()).goto(app.url)
                    for name, act in plain.items():
                        setattr(Locator, name, watched(act))
                    task.reference(page)
                    for name, act in plain.items():
                        setattr(Locator, name, act)
                app.reset()
            app.down()
    print(*missed, sep="\n")
    print(
        f"{len(ratios)} pages: median ratio {statistics.median(ratios.values()):.2f}, largest {max(ratios.values()):.2f}"
    )
    print(f"{len(used) - len(missed)} of the {len(used)} controls used are in the view")


if __name__ == "__main__":
    main(*sys.argv[1:])
