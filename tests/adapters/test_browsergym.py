import json
from functools import partial

import gymnasium
import pytest
from browsergym.core import _get_global_playwright, _set_global_playwright
from rl.notebook_suite import IMPOSSIBLE, NOTES, QUESTION, notebook_suite
from support import notebook

from trodden.browser.chromium import find_chromium
from trodden.core.errors import InputError
from trodden.gym.browsergym import register


@pytest.fixture(scope="module", autouse=True)
def _on_the_installed_chromium():
    """BrowserGym would look for Playwright's download, and keeps a loop running in this thread."""
    playwright = _get_global_playwright()
    chromium = playwright.chromium
    chromium.launch = partial(chromium.launch, executable_path=find_chromium())
    yield
    playwright.stop()
    _set_global_playwright(None)


def bid(observation, role):
    nodes = observation["axtree_object"]["nodes"]
    return next(node["browsergym_id"] for node in nodes if node["role"]["value"] == role)


def saved(env, note):
    observation, _ = env.reset()
    assert observation["goal"] == f'Change the note to "{NOTES[0]}"'
    assert notebook.FIRST in json.dumps(observation["axtree_object"])
    actions = [
        f"fill({bid(observation, 'textbox')!r}, {note!r})",
        f"click({bid(observation, 'button')!r})",
        "send_msg_to_user('Done')",
    ]
    steps = [env.step(action) for action in actions]
    assert [step[2] for step in steps] == [False, False, True]
    return [step[1] for step in steps], [step[4]["task_info"] for step in steps]


def made(id):
    return gymnasium.make(id, pre_observation_delay=0, disable_env_checker=True)


def test_a_right_and_a_wrong_policy_get_their_rewards(tmp_path):
    ids = register(name="sparse", **notebook_suite(tmp_path, by_state=True))
    with made(ids[0]) as env:
        assert [saved(env, note)[0] for note in NOTES[:2]] == [[0, 0, 1], [0, 0, 0]]
    for task, action, reward in (
        (QUESTION, f"send_msg_to_user({notebook.FIRST!r})", 1),
        (QUESTION, "send_msg_to_user('Nothing')", 0),
        (IMPOSSIBLE, "report_infeasible('It cannot be shared')", 1),
    ):
        with made(ids[task]) as env:
            env.reset()
            assert env.step(action)[1:3] == (reward, True)


def test_seek_and_judge_shape_the_reward(tmp_path):
    with made(register(name="shaped", reward="seek-judge", **notebook_suite(tmp_path))[0]) as env:
        (good, paid), (bad, charged) = (saved(env, note) for note in NOTES[:2])
    assert min(good) > 0 > sum(bad)
    assert paid[0]["reward"]["seek.subgoals"] == 0.99
    assert charged[0]["reward"]["judge.wrong_text"] < 0


def test_it_is_signed_in_and_kept_on_its_copy(tmp_path, other):
    cookie = {"name": "who", "value": "kim", "domain": "127.0.0.1", "path": "/"}
    (state := tmp_path / "auth.json").write_text(json.dumps({"cookies": [cookie]}))
    options = notebook_suite(tmp_path) | {"url": other.url, "storage_state": state}
    with made(register(name="confined", **options)[0]) as env:
        assert "who=kim" in json.dumps(env.reset()[0]["axtree_object"])
        assert env.step(f"goto({other.url!r})")[0]["last_action_error"]
    assert other.received == []
    with pytest.raises(InputError, match="no write barrier"):
        register(options["suite"])
