import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import pytest
from rl.notebook_suite import IMPOSSIBLE, NOTES, PROGRAM, QUESTION, notebook_suite, notes_on, saving
from support import notebook
from support.library import tasklet_file

from trodden.core.errors import InputError
from trodden.gym import TextEnv
from trodden.gym.rollout import Rollout
from trodden.gym.tasks import held_out
from trodden.suites.files import load_suite, save_suite

SIGN_IN = """
def run(page, password: Secret):
    page.get_by_label("Password").fill(password)
    with commit():
        page.get_by_role("button", name="Sign in").click()

def check(page):
    return page.get_by_label("Note").count() == 1
"""


def played(rollout, task, *actions):
    rollout.begin(task)
    for action in actions:
        rollout.act(action)
    return rollout.total, rollout.info.get("cause")


@pytest.fixture(scope="module")
def rollout(tmp_path_factory):
    with closing(Rollout(**notebook_suite(tmp_path_factory.mktemp("notebook")))) as made:
        yield made


@pytest.mark.parametrize(
    ("task", "actions", "ending"),
    [
        (0, [*saving(NOTES[0]), "finish"], (1, "success")),
        (0, [*saving(NOTES[1]), "finish", "finish"], (0, "wrong write")),
        (QUESTION, [f"answer {notebook.FIRST}"], (1, "success")),
        (QUESTION, ["impossible"], (0, "stopped early")),
        (IMPOSSIBLE, ["impossible"], (1, "success")),
        (IMPOSSIBLE, ["finish"], (0, "stopped early")),
    ],
)
def test_the_grader_gives_the_reward_when_the_agent_ends(rollout, task, actions, ending):
    assert played(rollout, task, *actions) == ending


def test_a_model_sees_neither_the_port_nor_what_the_grader_wants(rollout):
    assert "127.0.0.1" not in rollout.begin(QUESTION)
    assert notebook.FIRST not in rollout.act("answer Nothing")[0]


def test_a_copy_whose_page_names_the_original_sends_it_nothing(make, other, tmp_path):
    script = f"fetch('{other.url}/write', {{method: 'POST'}}); new WebSocket('ws{other.url[4:]}/').onopen = (e) => e.target.send('write')"
    (tmp_path / "index.html").write_text(f'<button onclick="{script}">Save</button>')
    start = f"exec {sys.executable} -m http.server -b 127.0.0.1 $TRODDEN_PORT"
    (site := tmp_path / "site.toml").write_text(f"[instance]\nstart = '{start}'")
    env = make(task="Save it", url=other.url, site=site, sandbox=True)
    assert env.reset()[1]["choices"] == ('click button "Save"',)
    env.step(0)
    env.close()
    assert other.received == []


def test_rollouts_that_write_to_one_record_see_only_their_own(tmp_path):
    options, all_have_written = notebook_suite(tmp_path), Barrier(2, timeout=60)

    def episodes(task):
        with closing(Rollout(**options)) as rollout:
            for _ in range(2):
                yield notes_on(rollout.begin(task))
                for action in saving(NOTES[task]):
                    rollout.act(action)
                all_have_written.wait()
                yield notes_on(rollout.act("goto /")[0])

    with ThreadPoolExecutor(2) as threads:
        seen = list(threads.map(lambda task: list(episodes(task)), (0, 1)))
    assert seen == [[{notebook.FIRST}, {note}] * 2 for note in NOTES[:2]]


@pytest.mark.slow
def test_the_grader_of_state_decides_and_a_task_starts_from_its_setup(tmp_path):
    options = notebook_suite(tmp_path, by_state=True)
    suite = load_suite(options["suite"])
    builds_on_the_first = suite.notes[1].but(setup=(suite.notes[0].reference,))
    save_suite(options["suite"], suite.but(notes=suite.notes | {1: builds_on_the_first}))
    with closing(Rollout(**options)) as rollout:
        assert played(rollout, 0, *saving(NOTES[0]), "finish") == (1, "success")
        assert played(rollout, 0, *saving(NOTES[1]), "finish") == (0, "wrong write")
        assert "The change is missing or wrong" in rollout.info["reason"]
        assert notes_on(rollout.begin(1)) == {NOTES[0]}
        assert notes_on(rollout.begin(2)) == {notebook.FIRST}


def test_sub_goals_are_the_references_or_the_users_and_a_point_is_charged_by_its_offset(
    make, tmp_path
):
    options = notebook_suite(tmp_path)
    env = TextEnv(make("Suite", **options))
    _, info = env.reset(options={"task": 0})
    left, top, _, height = info["elements"][0].box
    missed = env.step(f"click ({left + 5}, {top + height + 100})")[-1]["reward"]
    assert (missed["judge.missing"], missed["judge.off_target"]) == (-0.5, -0.5)
    typed = env.step(f'type ({left + 5}, {top + 5}) "{NOTES[0]}"')[-1]["reward"]
    assert (typed["seek.subgoals"], typed["judge.off_target"]) == (0.99, 0)
    assert env.step("click [2]")[-1]["is_success"]

    def is_shouted(page, values):
        return page.elements[0].value == values["note"].upper()

    env = TextEnv(make("Suite", subgoals={"shouted": is_shouted}, **options))
    env.reset(options={"task": 0})
    earned = [env.step(f'type [1] "{note}"')[-1]["reward"] for note in ("Buy oats", "BUY OATS")]
    assert [parts["seek.subgoals"] for parts in earned] == [0, 0.99]


@pytest.mark.slow
def test_a_program_gives_its_steps_as_sub_goals_and_leaves_no_trace(make, tmp_path, home):
    (path := tmp_path / "note.py").write_text(tasklet_file(PROGRAM, "Note {note}", notebook.URL))
    site = {"site": notebook.site_file(tmp_path), "sandbox": True, "home": home}
    env = TextEnv(make(tasklet=path, values={"note": NOTES[0]}, **site))
    assert notes_on(env.reset()[0]) == {notebook.FIRST}
    assert [step.kind for step in env.unwrapped.demonstration()] == ["type", "click"]
    assert env.step(saving(NOTES[0])[0])[-1]["reward"]["seek.subgoals"] == 0.99


@pytest.mark.slow
def test_a_copy_is_signed_in_to_again_after_each_reset(tmp_path, home, monkeypatch):
    monkeypatch.setenv("NOTEBOOK_PASSWORD", "Plum-Kite-77")
    monkeypatch.setenv("TRODDEN_HOME", str(home))
    options = notebook_suite(tmp_path, by_state=True)
    (tmp_path / "in.py").write_text(tasklet_file(SIGN_IN, "Sign in with {password}", notebook.URL))
    secret = "secrets.password = { env = 'NOTEBOOK_PASSWORD' }"
    notebook.site_file(
        tmp_path, "storage_state = 'a.json'", "[sign_in]", "tasklet = 'in.py'", secret
    )
    with closing(Rollout(**options)) as rollout:
        endings = [played(rollout, task, *saving(NOTES[task]), "finish") for task in (0, 1)]
    assert endings == [(1, "success")] * 2
    assert not (tmp_path / "a.json").exists()


def test_tasks_are_held_out_by_template_or_one_in_four(tmp_path):
    suite = notebook_suite(tmp_path)["suite"]
    assert held_out(suite, "templates", sandbox=True) == ([0, 1, 2, 3], [QUESTION])
    assert held_out(suite, "tasks", sandbox=True) == ([0, 1, 2, QUESTION], [3])
    with pytest.raises(InputError, match="too few templates"):
        held_out(suite, "templates", sandbox=False)


def test_rollouts_that_would_share_one_sandbox_are_refused(tmp_path):
    rollout = Rollout(notebook_suite(tmp_path)["suite"], sandbox=True, reset="true")
    with pytest.raises(InputError, match=r"\[instance\]"):
        rollout.env.check_side_by_side()
