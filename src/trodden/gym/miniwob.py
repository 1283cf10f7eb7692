"""`trodden/MiniWoB-v0`: the pages of the `miniwob` package. Only this file knows their harness."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Unpack

from trodden.core.errors import InputError
from trodden.core.extras import missing_extra
from trodden.core.page import Snapshot
from trodden.core.trace import Trace
from trodden.core.writes import Request
from trodden.gym.base import BrowserEnv, EnvOptions
from trodden.solvers.search.acting import staging
from trodden.solvers.search.acting.tab import Tab
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.learning.choices import Choice
from trodden.solvers.search.learning.episode import Brief
from trodden.solvers.search.learning.referee import SUCCESS, Ruling, wrong_ending
from trodden.solvers.search.reward.goals import SentenceGoals

# The instruction is hidden with the rest of the harness, as it would be taken for the label of the
# first field.
_START = (
    "async (seed) => {\n"
    '  document.head.append(Object.assign(document.createElement("style"), {\n'
    '    textContent: "#reward-display, #click-canvas, #sync-task-cover, #query { display: '
    'none !important }" }));\n'
    "  Math.seedrandom(seed);\n"
    "  core.EPISODE_MAX_TIME = 3600000;\n"
    "  core.startEpisodeReal();\n"
    "  while (!WOB_TASK_READY) await new Promise(requestAnimationFrame);\n"
    "  const said = core.getUtterance();\n"
    "  return said.utterance ?? said;\n"
    "}"
)


def _folder() -> Path:
    found = find_spec("miniwob")
    if found is None or not found.submodule_search_locations:
        raise missing_extra("trodden/MiniWoB-v0", "rl", "it has no miniwob")
    return Path(found.submodule_search_locations[0]) / "html"


def task_names() -> list[str]:
    return sorted(page.stem for page in (_folder() / "miniwob").glob("*.html"))


class _Pages(SimpleHTTPRequestHandler):
    extensions_map = {".html": "text/html; charset=utf-8", ".js": "text/javascript; charset=utf-8"}  # noqa: RUF012

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "max-age=86400")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        """Nothing is logged."""


@cache
def pages_url() -> str:
    """One server on loopback for the process."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_Pages, directory=str(_folder())))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/miniwob/"


class _Harness:
    """Success is a raw reward above 0."""

    def __init__(self, tab: Tab) -> None:
        self._tab = tab

    async def rule(
        self, trace: Trace, page: Snapshot, choice: Choice, write: Request | None
    ) -> Ruling:
        done, raw = await staging.evaluate(
            self._tab, "[window.WOB_DONE_GLOBAL, window.WOB_RAW_REWARD_GLOBAL]"
        ) or (False, 0)
        if done:
            return (
                SUCCESS._replace(reason=f"the raw reward is {raw:g}")
                if raw > 0
                else Ruling("wrong action", f"the raw reward is {raw:g}")
            )
        return wrong_ending(choice, "the page's task is not done") if choice.ends else Ruling()


class MiniWoBEnv(BrowserEnv):
    viewport, stateless, default_steps = (332, 214), True, 10

    def __init__(self, task: str = "click-test", **options: Unpack[EnvOptions]) -> None:
        self._names = task_names()
        self._task = self._checked(task)
        super().__init__(pages_url(), **options)

    def _checked(self, task: str) -> str:
        if task not in self._names:
            near = ", ".join(get_close_matches(task, self._names, cutoff=0))
            raise InputError(f"MiniWoB has no task {task!r}; the nearest are {near}.")
        return task

    async def start(self, tab: Tab, options: Mapping[str, Any]) -> Brief:
        url = f"{self.settings.url}{self._checked(options.get('task', self._task))}.html"
        sentence = Sentence(
            await staging.start_page(tab, url, _START, int(self.np_random.integers(2**31)))
        )
        return Brief(sentence, SentenceGoals(sentence), _Harness(tab))
