"""A batch on two Ray nodes, one of which dies with a write in the air."""

import asyncio
import json
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from batch.cluster import two_nodes
from batch.office_rows import INVOICE, invoices, posted, stored
from rl.notebook_suite import NOTE_AGENT, NOTE_AGENT_PASSES, notebook_suite
from support.command import COMMAND
from support.server import in_loop

from trodden import InputError
from trodden.pool.joining import join

EPISODES = """
import sys
from trodden.gym.cluster import RayVectorEnv

envs = RayVectorEnv("trodden/MiniWoB-v0", 2, sys.argv[1], task="click-test")
observations, info = envs.reset(seed=0)
*_, ended, _, last = envs.step([0, 0])
print(envs.observation_space.contains(observations), ended.tolist(), last["is_success"].tolist(), envs.step([0, 0])[2].tolist())
envs.close()
"""

WRITERS = """
import json, sys
from trodden.gym.cluster import RayVectorEnv

envs = RayVectorEnv("trodden/Suite-v0", 2, sys.argv[1], tasks=[0], **json.loads(sys.argv[2]))
_, info = envs.reset(seed=0)
saves = info["choices"][0].index('click button "Save"')
envs.step([0, saves])  # the second saves the note as it is, and the first only types
*_, last = envs.step([saves + 1, 0])
print(len(set(info["url"])), last["cause"][0], last["elements"][1][0].value)
envs.close()
"""


@pytest.fixture(scope="module")
def cluster():
    with two_nodes() as nodes:
        yield nodes


@pytest.mark.slow
def test_each_environment_on_the_cluster_has_a_copy_of_the_app(cluster, tmp_path):
    options = json.dumps(notebook_suite(tmp_path), default=str)
    ended = subprocess.run(
        [sys.executable, "-c", WRITERS, cluster.address, options],
        env=cluster.env,
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert ended.stdout == "2 success Water the ferns\n", ended.stderr


@pytest.mark.slow
def test_environments_run_on_the_cluster(cluster):
    ended = subprocess.run(
        [sys.executable, "-c", EPISODES, cluster.address],
        env=cluster.env,
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert ended.stdout == "True [True, True] [True, True] [False, False]\n", ended.stderr


@pytest.mark.slow
def test_eval_runs_on_the_cluster(cluster, office, tmp_path):
    stored_tasks = json.loads(
        (Path(__file__).parent.parent / "stored" / "suite-1" / "tasks.json").read_text()
    )
    (tmp_path / "tasks.json").write_text(
        json.dumps([each for each in stored_tasks if each["intent"].startswith("What")][:1])
    )
    call = [*COMMAND, "eval", tmp_path, "--url", office.url, "--ray", cluster.address, "--json"]
    ended = subprocess.run(call, env=cluster.env, capture_output=True, text=True, timeout=200)
    assert json.loads(ended.stdout).get("passed") == 1, ended.stdout + ended.stderr
    assert any(each.path == "/invoices" for each in office.received) and not office.writes


@pytest.mark.slow
def test_eval_reads_the_state_of_each_nodes_own_copy(cluster, tmp_path):
    options = notebook_suite(tmp_path, by_state=True)
    call = [*COMMAND, "eval", options["suite"], "--site", options["site"], "--sandbox", "--json"]
    call += ["--agent", NOTE_AGENT, "--ray", cluster.address, "--jobs", "2"]
    ended = subprocess.run(call, env=cluster.env, capture_output=True, text=True, timeout=200)
    rows = json.loads(ended.stdout)["rows"]
    assert [row["passed"] for row in rows] == NOTE_AGENT_PASSES, ended.stdout + ended.stderr
    assert "The change is missing or wrong" in rows[1]["reason"]


@pytest.mark.slow
def test_a_lost_node_loses_no_row_and_repeats_none(cluster, office, home, tmp_path):
    stalled, all_busy, go_on = [], threading.Event(), asyncio.Event()

    async def take_and_stall(request):
        reply = office._invoices(request, "new")
        if request.method == "POST" and not go_on.is_set():
            stalled.append(request.form["number"])
            if len(stalled) == 4:  # two rows on each node
                all_busy.set()
            await go_on.wait()
        return reply

    async def release():
        go_on.set()

    office.pages["/invoices/new"] = take_and_stall
    call = [
        "batch",
        stored(INVOICE, office, home),
        invoices(tmp_path / "rows.csv", 8),
        "--home",
        home,
        "--yes",
        "--json",
    ]
    with subprocess.Popen(
        [*COMMAND, *map(str, call), "--ray", cluster.address],
        env=cluster.env,
        stdout=subprocess.PIPE,
    ) as process:
        try:
            assert all_busy.wait(100)
            cluster.kill_second_node()
            in_loop(release())
            outcome = json.loads(process.communicate(timeout=100)[0])
        finally:
            process.kill()
    assert posted(office) == {f"N-{n}": 1 for n in range(8)}
    assert outcome["counts"] == {"done": 6, "unknown": 2}
    assert {
        f"N-{each['row'] - 2}" for each in outcome["rows"] if each["status"] == "unknown"
    } <= set(stalled)


@pytest.mark.parametrize("address", ["local", "auto", "", "ray://127.0.0.1:10001", "127.0.0.1"])
def test_no_address_makes_ray_start_a_cluster(address):
    with pytest.raises(InputError, match="HOST:PORT"):
        join(address)
