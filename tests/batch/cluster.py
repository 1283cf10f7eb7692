"""A Ray cluster of two nodes on loopback, in a process of its own, with one CPU on each.

Left to itself, a head node asks the cloud's metadata service where it runs, unless ~/ray_bootstrap_config.yaml exists. With
usage statistics off, it still posts a report that says so. Here the first finds that file, and the second goes to a local server.
"""

import os
import secrets
import subprocess
import sys
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil


@dataclass
class TwoNodes:
    address: str
    env: dict  # for any process that joins
    _process: subprocess.Popen

    def kill_second_node(self):
        print(file=self._process.stdin, flush=True)
        assert self._process.stdout.readline() == "killed\n"


@contextmanager
def two_nodes():
    from support.server import Server

    with (
        TemporaryDirectory() as scratch,
        Server() as reports,
    ):  # a short path, as Ray's sockets are made in it
        Path(scratch, "ray_bootstrap_config.yaml").write_text("{}")
        env = os.environ | {
            "HOME": scratch,
            "PLAYWRIGHT_BROWSERS_PATH": os.environ.get("PLAYWRIGHT_BROWSERS_PATH")
            or str(Path.home() / ".cache/ms-playwright"),
            "RAY_TMPDIR": scratch,
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": reports.url,
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(),
        }
        with subprocess.Popen(
            [sys.executable, __file__],
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as process:
            address = process.stdout.readline().strip()
            assert address, "Ray did not start."
            yield TwoNodes(address, env, process)


def _serve():
    from ray.cluster_utils import Cluster

    node = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 100 * 2**20}
    checks = {"health_check_period_ms": 1000, "health_check_failure_threshold": 4}
    cluster = Cluster(
        True,
        head_node_args=node
        | {"include_dashboard": False, "no_monitor": True, "_system_config": checks},
    )
    try:
        second = cluster.add_node(**node)
        print(cluster.address, flush=True)
        for _ in sys.stdin:
            workers = psutil.Process(second.all_processes["raylet"][0].process.pid).children()
            cluster.remove_node(second, allow_graceful=False)
            for worker in workers:  # each would outlive its node for long enough to finish a row
                with suppress(psutil.NoSuchProcess):
                    worker.kill()
            print("killed", flush=True)
    finally:
        cluster.shutdown()


if __name__ == "__main__":
    _serve()
