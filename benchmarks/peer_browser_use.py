"""browser-use's side of `speed.py`, run by the Python of its own environment. It answers each line
with the seconds taken.

snapshot URL | record URL | replay default | replay brisk
"""

import asyncio
import os
import re
import sys
import time
from pathlib import Path
from tempfile import mkdtemp

os.environ.update(
    ANONYMIZED_TELEMETRY="false",
    BROWSER_USE_CLOUD_SYNC="false",
    BROWSER_USE_VERSION_CHECK="false",
    BROWSER_USE_SETUP_LOGGING="false",
)

from browser_use import Agent, BrowserSession
from browser_use.agent.views import AgentHistoryList
from browser_use.browser.watchdogs.aboutblank_watchdog import AboutBlankWatchdog
from browser_use.llm.views import ChatInvokeCompletion

HISTORY = Path(mkdtemp()) / "history.json"


async def _no_logo(*_, **__):
    """It would be fetched from the internet."""


AboutBlankWatchdog._show_dvd_screensaver_loading_animation_cdp = _no_logo


def browser():
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    return BrowserSession(
        executable_path=sys.argv[1],
        headless=True,
        chromium_sandbox=os.geteuid() != 0,
        user_data_dir=None,
        enable_default_extensions=False,
        args=[offline],
    )


class Scripted:
    """Stands in for the model. Each step is an action, and a pattern for its element's line."""

    model = name = model_name = provider = "scripted"
    _verified_api_keys = True

    def __init__(self, *steps):
        self.steps = list(steps)

    async def ainvoke(self, messages, output_format=None, **_):
        reply = {"summary": "", "success": True, "completion_status": "complete"}
        if output_format.__name__ != "RerunSummaryAction":
            verb, pattern, details = self.steps.pop(0)
            shown = "\n".join(each.text for each in messages[1:])
            index = {"index": int(re.findall(rf"\[(\d+)\]<{pattern}", shown)[0])} if pattern else {}
            reply = {
                "evaluation_previous_goal": "",
                "memory": "",
                "next_goal": "",
                "action": [{verb: index | details}],
            }
        return ChatInvokeCompletion(completion=output_format.model_validate(reply), usage=None)


def agent(*steps):
    return Agent(
        task="Change a limit",
        llm=Scripted(*steps),
        browser_session=browser(),
        use_vision=False,
        use_judge=False,
    )


async def record(url):
    recorder = agent(
        ("navigate", "", {"url": url}),
        ("click", r"a[^>]*>\s*Customers", {}),
        ("click", r"a[^>]*>\s*Aspen Foods", {}),
        ("input", "input[^>]*credit_limit", {"text": "7500"}),
        ("click", r"button[^>]*>\s*Save", {}),
        ("done", "", {"text": "Saved", "success": True}),
    )
    await recorder.run(max_steps=8)
    recorder.save_history(HISTORY)


async def replay(pace):
    player = agent()
    pauses = {"delay_between_actions": 0, "max_step_interval": 0} if pace == "brisk" else {}
    await player.rerun_history(
        AgentHistoryList.load_from_file(HISTORY, player.AgentOutput), **pauses
    )


async def main():
    session = None
    while line := await asyncio.to_thread(sys.stdin.readline):
        verb, argument = line.split()
        if verb == "snapshot" and session is None:
            await (session := browser()).start()
            await session.navigate_to(argument)
        began = time.perf_counter()
        if verb == "snapshot":
            state = await session.get_browser_state_summary(include_screenshot=False)
            assert len(state.dom_state.selector_map) > 900 and state.dom_state.llm_representation()
        else:
            await {"record": record, "replay": replay}[verb](argument)
        print("seconds", time.perf_counter() - began, flush=True)
    if session:
        await session.kill()


asyncio.run(main())
