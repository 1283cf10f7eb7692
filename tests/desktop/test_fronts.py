"""Assistants, the agent, search, batches and the environment, in a program."""

import json

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env
from support.assistant import assistant, in_a_loop
from support.command import as_json
from support.command import trodden as command
from support.ledger import SET_NOTE, TEMPLATE
from support.model import Model, number_of, tool

import trodden
import trodden.gym
from trodden.core.errors import InputError

pytestmark = pytest.mark.slow
TASK, FILL = "Set the note to second", 'page.get_by_label("Note").fill("tried")'
SAVE = "\n".join(
    f'page.get_by_role("menuitem", name="{name}").click()' for name in ("File", "Save")
)


@in_a_loop
async def test_an_assistant_in_a_sandbox_leaves_a_tasklet(program, home):
    flags = ("--app", program.command(), "--sandbox", "--reset", program.reset)
    async with assistant(home, *flags) as call:
        assert "has not been named" in await call("open_page", url="app://sh", task=TASK)
        opened = await call("open_page", url=program.url, task=TASK)
        assert ('textbox "Note" = "first"' in opened["page"], "HELD" in opened["result"]) == (
            True,
            True,
        )
        await call("run_code", code=f"{FILL}\n{SAVE}")
        assert program.changes == {"note": "tried"}
        given = {"template": TEMPLATE, "code": SET_NOTE}
        tried = await call("finish", **given, dry_run=True, values={"note": "other"})
        assert ("check proved it" in tried["result"], program.changes) == (True, {})
        weak = SET_NOTE.replace(
            'holds(page.get_by_label("Note"), note)', 'not holds(field(page, "Note"), "first")'
        )
        assert "wrong note" in (await call("finish", **given | {"code": weak}))["message"]
        done = await call("finish", **given)
        assert (done["status"], program.changes) == ("done", {"note": "second"})
        assert 'textbox "Note" = "second"' in (await call("observe"))["page"]
        again = await call("run_task", task="Set the note to third", url=program.url)
        assert (again["status"], again["tier"]) == ("done", "library")
    assert program.changes == {"note": "third"}


@in_a_loop
async def test_yes_lets_no_assistant_explore_or_approve_its_own_program(program, home):
    async with assistant(home, "--app", program.command(), "--yes") as call:
        tools = {tool.name: tool for tool in (await call.client.list_tools()).tools}
        assert tools["act"].annotations.destructive_hint
        refused = await call("run_code", url=program.url, task=TASK, code=f"{FILL}\n{SAVE}")
        assert "no write barrier" in refused
        held = await call("finish", template=TEMPLATE, code=SET_NOTE)
        assert held["status"] == "needs_approval"
        again = await call("replay_tasklet", tasklet=held["tasklet"])
        assert (again["status"], program.changes) == ("needs_approval", {})
    assert as_json("approve", again["plan"], "--home", home)[1]["status"] == "done"
    assert program.changes == {"note": "second"}


def test_the_agent_is_asked_for_each_action_and_then_for_the_whole(program, monkeypatch):
    plans = []
    with Model() as model:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{model.url}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "key")
        model.script = [
            tool("run_code", code=FILL),
            tool("finish", template=TEMPLATE, code=SET_NOTE),
        ]
        outcome = trodden.run(
            TASK,
            model="openai:scripted",
            yes=True,
            approve=lambda plan: plans.append(plan) or True,
            **program.where,
        )
    assert (outcome.status, outcome.tier, program.changes) == ("done", "agent", {"note": "second"})
    assert [plan.write.changes[0].new for plan in plans] == [
        'type "tried" in textbox "Note"',
        "second",
    ]


def test_acts_alone_make_a_tasklet(program, home):
    def step(*words):
        ended = command("session", *words, "--home", home)
        assert ended.returncode == 0, ended.stdout + ended.stderr
        return ended.stdout

    page = step("open", "--app", program.command(), TASK, "--sandbox")
    try:
        step("act", "type", number_of(page, "Note"), "second")
        step("act", "click", number_of(step("act", "click", number_of(page, "File")), "Save"))
        assert '"status": "done"' in step("finish")
    finally:
        step("close")
    again = trodden.run("Set the note to third", yes=True, **program.where)
    assert (again.tier, again.status, program.changes) == ("library", "done", {"note": "third"})


def test_search_finds_a_menu_item_without_acting(program):
    held = trodden.run("Show the ruler", yes=True, **program.where)
    assert (held.status, program.changes) == ("needs_approval", {})
    assert trodden.approve(held.plan, home=program.where["home"]).status == "done"
    assert program.changes == {"ruler": True}


def test_search_fills_a_dialog_only_in_a_sandbox(program):
    task = 'Set the owner to "Bo Li" and the region to South'
    assert "--sandbox" in trodden.run(task, yes=True, **program.where).message
    found = trodden.run(task, sandbox=True, **program.where)
    assert (found.status, program.changes) == ("done", {"owner": "Bo Li", "region": "South"})
    again = trodden.run(task.replace("Bo Li", "Cy"), yes=True, **program.where)
    assert (again.tier, again.status, program.changes["owner"]) == ("library", "done", "Cy")
    doubted = trodden.run('Set the owner to "Di" on Mondays', sandbox=True, **program.where)
    assert (doubted.status, program.changes["owner"]) == ("unsure", "Cy")


def test_a_batch_is_previewed_with_no_start(program, tmp_path):
    (rows := tmp_path / "rows.csv").write_text("note\nsecond\nthird\n")
    held = trodden.run_batch(program.tasklet(SET_NOTE), rows, **program.where)
    assert (held.status, program.starts) == ("needs_approval", [])
    done = trodden.run_batch(program.tasklet(SET_NOTE), rows, yes=True, **program.where)
    assert (done.counts, program.changes) == ({"done": 2}, {"note": "third"})


def test_a_site_file_names_a_program_to_observe(program, home, tmp_path):
    (site := tmp_path / "site.toml").write_text(f"[apps]\nledger = {json.dumps(program.command())}")
    seen = trodden.observe("app://ledger", site=site, home=home)
    assert all(words in seen.text for words in ('menuitem "File"', "row: Birch Legal | 250"))
    assert seen.screenshot.startswith(b"\x89PNG")


def test_the_environment_rewards_only_a_saved_change(program):
    given = {"tasklet": program.tasklet(SET_NOTE), "values": {"note": "42"}} | program.where
    with pytest.raises(InputError, match="sandbox"):
        gymnasium.make("trodden/App-v0", **given)
    with gymnasium.make("trodden/App-v0", sandbox=True, reset=program.reset, **given) as env:

        def play(*steps):
            info = env.reset()[1]
            for words in steps:
                rows = (row for row, choice in enumerate(info["choices"]) if words in choice)
                _, reward, terminated, _, info = env.step(next(rows, words))
            return reward, terminated, info["cause"]

        assert play('"42" in textbox "Note"', "File", "Save", "finish") == (1, True, "success")
        assert play('field(page, "Note").fill("42")', "finish") == (0, True, "stopped early")
        check_env(env.unwrapped, skip_render_check=True)
