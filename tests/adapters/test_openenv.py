import socket
from contextlib import contextmanager
from threading import Thread
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
import uvicorn
from openenv.core import GenericEnvClient
from rl.notebook_suite import NOTES, notebook_suite, notes_on, saving
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from trodden.gym.openenv import create_app


@contextmanager
def served(app):
    server = uvicorn.Server(uvicorn.Config(app, log_level="error"))
    with socket.create_server(("127.0.0.1", 0)) as listening:
        (thread := Thread(target=server.run, args=([listening],))).start()
        try:
            yield f"127.0.0.1:{listening.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@pytest.mark.parametrize("reward", ["sparse", "seek-judge"])
def test_a_right_and_a_wrong_client_get_their_rewards_side_by_side(tmp_path, reward):
    with (
        served(create_app(sessions=2, reward=reward, **notebook_suite(tmp_path))) as address,
        GenericEnvClient(f"http://{address}").sync() as right,
        GenericEnvClient(f"http://{address}").sync() as wrong,
    ):
        results = []
        for client in (right, wrong):
            assert NOTES[0] in client.reset(task_id=0).observation["text"]
        for client, note in zip((right, wrong), NOTES, strict=False):
            results.append([client.step({"action": action}) for action in saving(note)])
            assert notes_on(results[-1][-1].observation["text"]) == {note}
        for client, own in zip((right, wrong), results, strict=True):
            own.append(client.step({"action": "finish"}))
        assert right.state()["step_count"] == 3
    assert [[step.done for step in own] for own in results] == [[False, False, True]] * 2
    assert [own[-1].observation["cause"] for own in results] == ["success", "wrong write"]
    good, bad = ([step.reward for step in own] for own in results)
    if reward == "sparse":
        assert (good, bad) == ([0, 0, 1], [0, 0, 0])
    else:
        assert min(good) > 0 > sum(bad)


def test_a_web_page_cannot_call_the_server(tmp_path):
    with served(create_app(**notebook_suite(tmp_path))) as address:
        page = "http://127.0.0.1:1"
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"ws://{address}/ws", origin=page)
        with pytest.raises(HTTPError, match="403"):
            urlopen(Request(f"http://{address}/reset", b"{}", {"Origin": page}))
        assert urlopen(f"http://{address}/health").status == 200
