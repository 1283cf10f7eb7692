import json

import pytest
from rl.notebook_suite import notebook_suite
from rl.signup import PEOPLE, TASK, task_for
from support.command import as_json

import trodden
from trodden.gym.training.trainer import train
from trodden.solvers.search.learning.solver import Method

SITE, SUITE = "trodden/Site-v0", "trodden/Suite-v0"


@pytest.mark.slow
def test_a_cloned_policy_is_reported_resumed_and_used_as_a_solver(app, home, tmp_path):
    out = tmp_path / "trained"
    assert trodden.run(TASK, app.url, home=home, strategy="hierarchical").status == "needs_approval"
    status, trained = as_json(
        "train",
        TASK,
        "--url",
        app.url,
        "--home",
        home,
        "--out",
        out,
        "--clone",
        "--steps",
        0,
        "--test-episodes",
        1,
    )
    assert (status, trained["cloned"], app.writes) == (0, 4, [])
    assert {each["layout"]: each["success"] for each in trained["tests"]} == {
        "as it is": 1,
        "order": 1,
        "labels": 1,
        "styles": 1,
    }
    assert (out / trained["tests"][0]["replay"]).is_file()

    done = trodden.run(task_for(*PEOPLE[1]), app.url, home=tmp_path / "new", yes=True, strategy=out)
    assert [each.form["email"] for each in app.writes] == [PEOPLE[1][1]]
    assert done.status == "unsure"  # no page of the app shows the email again

    options = {"task": TASK, "url": app.url, "reward": {"judge": {"model": out / "judge.json"}}}
    with pytest.raises(trodden.InputError, match="--resume"):
        train(SITE, options, out)
    assert [
        train(SITE, options, out, steps=16, resume=True, test_episodes=0).steps for _ in range(2)
    ] == [16, 16]
    state = json.loads((out / "state.json").read_text())
    assert (state["experience"]["steps"], [each.name for each in out.glob("model-*")]) == (
        16,
        ["model-16.zip"],
    )
    assert (
        sum(each["success"] for each in state["episodes"]) >= 2
    )  # untrained, it would succeed about once in 50 episodes


@pytest.mark.slow
def test_dqn_with_a_search_over_the_weights_reports_failures_by_cause(app, tmp_path):
    said = []
    options = {"task": TASK, "url": app.url, "max_steps": 2}  # too few to succeed
    trained = train(
        SITE,
        options,
        tmp_path,
        algorithm="dqn",
        steps=8,
        search_weights=True,
        test_episodes=1,
        progress=said.append,
    )
    assert (len(trained.trials), trained.steps, app.writes) == (4, 8, [])
    failure, page = trained.tests[0].failures[0], (tmp_path / "report.html").read_text("utf-8")
    assert failure.cause in ("out of steps", "wrong write")
    assert all(
        words in page
        for words in (failure.cause, f'src="{failure.replay}"', "True success rate", "<polyline")
    )
    assert any("success 0%" in line for line in said)


@pytest.mark.slow
def test_two_copies_train_on_a_suite_and_the_held_out_task_is_tested(tmp_path):
    options = notebook_suite(tmp_path) | {"features": "words", "max_steps": 3}
    arguments = {"clone": True, "envs": 2, "steps": 4, "test_episodes": 0, "hold_out": "tasks"}
    trained = train(SUITE, options, tmp_path / "out", **arguments)
    assert trained.cloned == 6
    assert [(test.layout, test.episodes, test.success) for test in trained.tests] == [
        ("held out", 1, 1)
    ]
    assert Method.named(str(tmp_path / "out")).make()
    with pytest.raises(trodden.InputError, match="other --features"):
        train(SUITE, options | {"features": "fits"}, tmp_path / "out", resume=True)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"resume": True}, "nothing to resume"),
        ({"envs": 0}, "--envs"),
        ({"algorithm": "a2c"}, "ppo or dqn"),
        ({"hold_out": "tasks"}, "needs --suite"),
    ],
)
def test_a_wrong_call_is_refused_before_any_browser_starts(tmp_path, arguments, said):
    with pytest.raises(trodden.InputError, match=said):
        train(SITE, {"task": TASK, "url": "http://127.0.0.1:1"}, tmp_path, **arguments)
