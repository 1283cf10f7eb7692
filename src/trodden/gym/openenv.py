"""A suite as an OpenEnv server."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from pydantic import Field

from trodden.core.errors import InputError
from trodden.core.extras import missing_extra
from trodden.gym.rollout import ACTIONS, Rollout

try:
    from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app
    from starlette.responses import PlainTextResponse
    from starlette.types import ASGIApp, Receive, Scope, Send
except ImportError as error:
    raise missing_extra("trodden.gym.openenv", "openenv", error) from None


class WebAction(Action):
    action: str = Field(description=f"One of: {ACTIONS}.")


class WebObservation(Observation):
    text: str = Field(description="The task and the page.")
    cause: str = Field(default="", description="Why the episode has ended, such as success.")


class WebEnvironment(Environment):
    """One client's session."""

    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, suite: str | Path, options: dict[str, Any]) -> None:
        super().__init__()
        self._rollout, self._state = Rollout(suite, **options), State()

    def reset(
        self, seed: int | None = None, episode_id: str | None = None, task_id: int | None = None
    ) -> WebObservation:
        self._state = State(episode_id=episode_id or str(uuid4()))
        return WebObservation(text=self._rollout.begin(task_id, seed))

    def step(self, action: WebAction, timeout_s: float | None = None) -> WebObservation:
        text, reward = self._rollout.act(action.action)
        self._state.step_count += 1
        cause = self._rollout.info.get("cause", "")
        return WebObservation(text=text, reward=reward, done=bool(cause), cause=cause)

    @property
    def state(self) -> State:
        return self._state

    def close(self) -> None:
        self._rollout.close()


class _NoWebPages:
    """OpenEnv has no sign-in, so any page in the user's own browser could drive the app."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_from_a_page = b"origin" in dict(scope.get("headers", ()))
        refusal = PlainTextResponse("A web page may not call this server.", 403)
        await (refusal if is_from_a_page else self._app)(scope, receive, send)


def create_app(suite: str | Path, sessions: int = 1, **options: Any) -> Any:
    """An ASGI app for up to `sessions` clients at once.

    `options` are those of `trodden/Suite-v0`, and the `budget` of `TextEnv`.
    """
    if sessions < 1 or options.get("screenshot"):
        raise InputError("An OpenEnv server needs sessions above 0, and gives no screenshot.")
    sample = Rollout(suite, **options)
    if sessions > 1:
        sample.env.check_side_by_side()
    make = partial(WebEnvironment, suite, options)
    app = create_fastapi_app(make, WebAction, WebObservation, max_concurrent_envs=sessions)
    app.add_middleware(_NoWebPages)
    return app
