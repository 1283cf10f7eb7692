"""A suite's tasks as BrowserGym tasks. BrowserGym has the browser, so no barrier stands."""

from __future__ import annotations

import re
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from trodden.browser.storage import session_storage_script
from trodden.core.errors import InputError
from trodden.core.states import SESSION_STORAGE, read_state
from trodden.core.urls import origin
from trodden.gym.grading import Trial
from trodden.gym.onlooker import Onlooker
from trodden.gym.runner import Runner
from trodden.gym.suite import SuiteEnv
from trodden.solvers.search.learning.choices import Choice
from trodden.solvers.search.learning.referee import Ruling
from trodden.suites.format import Task

INSTALL = "pip install --no-deps browsergym-core==0.14.3"
try:
    from browsergym.core.registration import register_task
    from browsergym.core.task import AbstractBrowserTask
except ImportError as error:
    raise InputError(
        f"trodden.gym.browsergym needs the browsergym extra ({error}), and then BrowserGym without"
        f" its pin of an old Playwright: {INSTALL}"
    ) from None


class _Apps:
    """BrowserGym makes a new task for each episode, and these outlast it."""

    def __init__(self, env: SuiteEnv) -> None:
        self.env, self._idle, self._all = env, list[Runner](), list[Runner]()

    def borrow(self) -> Runner:
        if self._idle:
            return self._idle.pop()
        if self._all:
            self.env.check_side_by_side()
        self._all.append(runner := Runner(self.env.settings))
        weakref.finalize(self, runner.close)
        return runner

    def give_back(self, runner: Runner) -> None:
        runner.spoil()  # with no barrier, nothing is known of what was written
        self._idle.append(runner)


class SuiteTask(AbstractBrowserTask):
    """It is graded when the agent sends a message, its answer, or reports it infeasible."""

    def __init__(self, seed: int, apps: _Apps, task: Task) -> None:
        super().__init__(seed)
        self._apps, self._task, site = apps, task, apps.env.settings.site
        self.viewport = dict(zip(("width", "height"), apps.env.viewport, strict=True))
        self.slow_mo, self.locale, self.timezone_id = 0, site.locale, site.timezone
        self._runner: Runner | None = None

    def setup(self, page: Any) -> tuple[str, dict[str, Any]]:
        env = self._apps.env
        runner = self._runner = self._apps.borrow()
        runner(runner.restore())
        self._trial = Trial(env.suite, self._task, runner)
        runner(self._trial.set_up())
        _sign_in(page.context, runner)
        _confine(page.context, runner.settings.site.origins)
        self._onlooker = Onlooker(page.context, env.new_reward())
        page.goto(self._trial.start_url)
        self._onlooker.begin(page, self._task.intent, self._trial.goals(env.subgoals))
        return self._task.intent, {"task_id": self._task.task_id}

    def validate(
        self, page: Any, chat_messages: Sequence[Mapping[str, Any]]
    ) -> tuple[float, bool, str, dict[str, Any]]:
        assert self._runner
        ruling = Ruling()
        if choice := _ending(chat_messages[-1]):
            ruling = self._runner(self._trial.ruling(choice, self._onlooker.traffic()))
        score = self._onlooker.score(page, ruling)
        info = {"reward": score.parts, "is_success": ruling.success, "cause": ruling.cause}
        return score.total, bool(ruling.cause), "", info

    def teardown(self) -> None:
        if self._runner:
            self._apps.give_back(self._runner)
        self._runner = None


def _ending(message: Mapping[str, Any]) -> Choice | None:
    if message["role"] == "infeasible":
        return Choice("impossible")
    return Choice("answer", value=message["message"]) if message["role"] == "assistant" else None


def _sign_in(context: Any, runner: Runner) -> None:
    if path := runner.settings.site.saved_state:
        state = read_state(path)
        context.set_storage_state({key: state[key] for key in state.keys() - {SESSION_STORAGE}})
        if script := session_storage_script(state):
            context.add_init_script(script)


def _confine(context: Any, urls: Sequence[str]) -> None:
    """Another origin may only be asked for the parts of a page."""

    def rule_on(route: Any) -> None:
        is_part = route.request.method == "GET" and not route.request.is_navigation_request()
        (route.continue_ if is_part else route.abort)()

    own = "|".join(re.escape(origin(url)) for url in urls)
    context.route(re.compile(f"^(?!(?:{own})/)"), rule_on)


def register(suite: str | Path, name: str = "trodden", **options: Any) -> list[str]:
    """Registers `browsergym/NAME.ID` for each task, and returns these ids.

    `options` are those of `trodden/Suite-v0` that concern the site, the tasks and the reward.
    """
    defaults: Any = {"reward": "sparse"}
    env = SuiteEnv(suite, **defaults | options)
    if not env.settings.sandbox:
        raise InputError("BrowserGym's browser has no write barrier: give sandbox=True.")
    if env.settings.site.off_limits:
        raise InputError("BrowserGym's browser cannot keep to the site file's off_limits.")
    apps = _Apps(env)
    for task in env.tasks:
        register_task(f"{name}.{task.task_id}", SuiteTask, {"apps": apps, "task": task})
    return [f"browsergym/{name}.{task.task_id}" for task in env.tasks]
