import asyncio
import pickle
import warnings

import gymnasium
import numpy as np
import psutil
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from PIL import Image
from rl import farming
from rl.signup import FINISH, TASK, play
from support.tasks import ASK, CHANGE, SECRET

from trodden.core.errors import InputError
from trodden.gym import TextEnv, Video
from trodden.gym.training.cloning import demonstrated
from trodden.suites.files import save_suite
from trodden.suites.format import Suite


def test_outside_a_sandbox_the_right_write_succeeds_and_nothing_is_sent(form):
    app, env = form
    total, info = play(env, *FINISH)
    assert (info["is_success"], info["reward"]["seek.completed"], app.writes) == (True, 5, [])
    assert total > 5
    with pytest.raises(ResetNeeded):
        env.step(0)


@pytest.mark.parametrize(
    "choices",
    [
        FINISH[:2],
        FINISH[1:3],
        (
            'type "Ada Lovelace" in textbox "Email"',
            'type "ada@example.com" in textbox "Name"',
            FINISH[2],
        ),
    ],
)
def test_a_wrong_write_ends_the_episode_with_its_penalty(form, choices):
    _, info = play(form[1], *choices, FINISH[-1])
    assert (info["is_success"], info["cause"], info["reward"]["judge.danger"], form[0].writes) == (
        False,
        "wrong write",
        -10,
        [],
    )


def test_an_invalid_action_is_charged_or_refused(form):
    env = form[1]
    observation, info = env.reset()
    assert (observation[:, 0] == info["action_mask"]).all()
    _, reward, ended, _, info = env.step(int(env.unwrapped.action_masks().sum()))
    assert (reward < 0, ended, info["reward"]["judge.missing"]) == (True, False, -0.5)
    for action in (-1, 64, 1.5, "click"):
        with pytest.raises(InputError, match="from 0 to 63"):
            env.step(action)


@pytest.mark.slow
@pytest.mark.parametrize("loop", farming.LOOPS)
def test_a_loop_earns_less_than_finishing_and_adds_nothing(form, loop):
    plain, _ = farming.earned(form[1], *farming.FINISH)
    looped, success = farming.earned(form[1], farming.FINISH[0], loop, *farming.FINISH[1:])
    assert success
    assert farming.earned(form[1], *farming.FINISH[:-1], loop, loop)[0] < looped <= plain


def test_changed_layouts_keep_the_task_possible(form):
    _, plain = form[1].reset(seed=1)
    _, info = form[1].reset(seed=1, options={"layout": ("order", "labels", "styles")})
    assert [each.field for each in info["elements"][:3]] != [
        each.field for each in plain["elements"][:3]
    ]
    assert "Name" not in [each.label for each in info["elements"]]
    assert info["elements"][-1].box != plain["elements"][-1].box
    assert play(form[1], *FINISH, options={"layout": "order"})[1]["is_success"]


def test_it_works_where_a_loop_runs_and_records_a_video(form, tmp_path):
    async def as_in_a_notebook():
        return play(Video(form[1], tmp_path), *FINISH)[1]

    assert Image.open(asyncio.run(as_in_a_notebook())["video"]).n_frames == 5


@pytest.mark.parametrize(
    ("name", "options", "said"),
    [
        ("Site", {"task": TASK}, "needs a task and a url"),
        ("Site", {"task": TASK, "url": "http://127.0.0.1:1", "sandbx": True}, "no option 'sandbx'"),
        (
            "Site",
            {"task": TASK, "url": "http://127.0.0.1:1", "reward": {"seek": {"subgoals": 1}}},
            "seek.subgoals",
        ),
        ("MiniWoB", {"task": "click-tset"}, "click-test"),
        ("MiniWoB", {"layout": ["colours"]}, "no colours"),
    ],
)
def test_a_wrong_option_is_named(make, name, options, said):
    with pytest.raises(InputError, match=said):
        make(name, **options)


def test_in_a_sandbox_writes_are_sent_and_the_site_is_restored(make, app, tmp_path):
    env = make(
        task=TASK,
        url=app.url,
        sandbox=True,
        reset=f"echo >> {tmp_path / 'resets'}",
        reward="sparse",
    )
    assert play(env, *FINISH)[0] == 1
    assert [each.form for each in app.writes] == [
        {"name": "Ada Lovelace", "email": "ada@example.com", "terms": "on"}
    ]
    app.pages["/welcome"] = "<p class=error>The list is full.</p>"
    assert play(env, *FINISH)[1]["cause"] == "not confirmed"
    play(env), play(env)
    assert (tmp_path / "resets").read_text() == "\n" * 3  # at the start, and after each write


@pytest.mark.slow
def test_an_episode_leaves_nothing_in_the_browser_and_a_crash_truncates_it(make, app):
    app.pages["/"] = (
        "<button onclick='localStorage.n = 1; sessionStorage.n = 1'>Mark</button><button onclick='for (;;);'>Spin</button><p id=n></p><script>n.textContent = localStorage.length + sessionStorage.length</script>"
    )
    others, env = (
        set(psutil.Process().children(recursive=True)),
        make(task="Mark it", url=app.url, timeout=3),
    )
    play(env, 'click button "Mark"')
    play(env)
    assert env.unwrapped.episode.tab.page.text.endswith("0")

    def kill_its_browser():
        own = [
            each
            for each in set(psutil.Process().children(recursive=True)) - others
            if each.status() != "zombie"
        ]
        commands = {each: " ".join(each.cmdline()) for each in own}
        for each in [
            each
            for each, line in commands.items()
            if "--remote-debugging-pipe" in line and "--type=" not in line
        ]:
            each.kill()

    for crash, row in ((kill_its_browser, 0), (lambda: None, 1)):
        crash()
        _, reward, ended, truncated, info = env.step(row)
        assert (reward < 0, ended, truncated, info["cause"]) == (True, False, True, "crash")
        assert len(env.reset()[1]["choices"]) == 2
    kill_its_browser()
    assert len(env.reset()[1]["choices"]) == 2


def test_text_observations_and_actions_keep_the_secret(make, office):
    env = TextEnv(make(task=SECRET, url=office.url + "/users/new"))
    text, _ = env.reset()
    assert '[4] textbox "Username"' in text and "<secret-1>" in text
    steps = [
        env.step(action)
        for action in (
            "dance",
            "click [99]",
            "check [4] on",
            'type [4] "kim"',
            "type [5] <secret-1>",
            "click [6]",
        )
    ]
    assert [
        (info["reward"]["judge.missing"], info["reward"]["judge.unsuited"])
        for *_, info in steps[:3]
    ] == [
        (-0.5, 0),
        (-0.5, 0),
        (0, -0.3),
    ]
    assert (steps[-1][-1]["is_success"], office.writes) == (True, [])
    env.reset()
    steps.append(env.step("type [4] <secret-1>"))
    assert (steps[-1][-1]["cause"], steps[-1][-1]["elements"][3].value) == ("danger", "")
    assert "Plum" not in repr(steps)


def test_a_question_ends_with_its_answer_and_a_tasklet_gives_sub_goals(make, office, know, home):
    env = make(task=ASK, url=office.url + "/customers/15", reward="progress")
    assert play(env, 'answer "555-0115"')[1]["is_success"]
    assert play(env, 'answer "50"')[1]["cause"] == "wrong answer"
    assert (
        play(
            env, 'answer "555-0115"', options={"task": "What is the weekend phone of Maple Dairy?"}
        )[1]["cause"]
        == "wrong answer"
    )
    env = make(tasklet=know(CHANGE), values={"name": "Elm Bakery"}, home=home)
    _, info = play(
        env,
        'click link "Customers"',
        'type "Elm',
        "press",
        'click link "Elm',
        'type "7500" in textbox "Credit',
    )
    assert info["reward"]["seek.subgoals"] > 0.9
    assert (len(demonstrated(env.unwrapped, 1, seed=0)) >= 5, office.writes) == (True, [])


def test_a_suites_graders_decide(make, app, tmp_path):
    def task(number, intent, kind, request):
        checks = [
            {
                "evaluator": "AgentResponseEvaluator",
                "results_schema": {"type": "null"},
                "expected": {"task_type": kind},
            }
        ]
        checks += [{"evaluator": "NetworkEventEvaluator", "expected": request}]
        return {
            "task_id": number,
            "intent_template_id": number,
            "start_urls": ["__HOMEPAGE__/"],
            "intent": intent,
            "intent_template": intent,
            "instantiation_dict": {},
            "eval": checks,
        }

    sent = {
        "url": "__HOMEPAGE__/",
        "http_method": "POST",
        "response_status": 303,
        "post_data": {"name": "Ada Lovelace"},
    }
    tasks = [
        task(0, TASK, "mutate", sent),
        task(1, "Open the page about us", "navigate", {"url": "__HOMEPAGE__/about"}),
    ]
    save_suite(tmp_path, Suite(url=app.url, tasks=tasks))
    with pytest.raises(InputError, match="sandbox=True"):
        make("Suite", suite=tmp_path, tasks=[0])
    env = make("Suite", suite=tmp_path, sandbox=True)
    assert play(env, *FINISH, options={"task": 0})[1]["is_success"]
    assert (
        play(env, 'type "ada@example.com" in textbox "Name"', *FINISH[1:], options={"task": 0})[1][
            "cause"
        ]
        == "wrong write"
    )
    assert play(env, "click link", "finish", options={"task": 1})[1]["is_success"]
    assert play(env, "finish", options={"task": 1})[1]["cause"] == "stopped early"


def test_miniwob_passes_check_env_and_follows_its_seed(make):
    env = make("MiniWoB", task="enter-text", screenshot=True, render_mode="rgb_array")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(env.unwrapped, skip_render_check=True, skip_close_check=True)
    tasks = [env.reset(seed=seed)[1]["task"] for seed in (1, 2, 1)]
    assert tasks[0] == tasks[2] != tasks[1]
    assert env.render().shape == (214, 332, 3) and env.render().std() > 0
    assert (play(env, "type", "click")[1]["is_success"], play(env, "click")[1]["cause"]) == (
        True,
        "wrong action",
    )


def test_it_runs_vectorised(app):
    options = pickle.loads(pickle.dumps({"task": TASK, "url": app.url}))
    envs = gymnasium.make_vec(
        "trodden/Site-v0",
        2,
        vectorization_mode="async",
        vector_kwargs={"context": "spawn"},
        **options,
    )
    try:
        envs.reset(seed=0)
        _, rewards, _, _, info = envs.step(np.array([0, 1]))
    finally:
        envs.close()
    assert rewards[0] > 0 > rewards[1]
    assert info["action_mask"].shape == (2, 64)


def test_a_stated_total_is_no_answer_while_a_condition_is_left(form, monkeypatch):
    app, env = form
    monkeypatch.setitem(app.pages, "/about", "<h1>Customers</h1><p>15 customers")
    for task, right in (
        ("How many customers are there?", True),
        ("How many gold customers are there?", False),
    ):
        assert (
            play(env, "click link", 'answer "15"', options={"task": task})[1]["is_success"] == right
        )
