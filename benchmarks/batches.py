"""Measures `trodden batch` on the tests' back office, which has a customer for each row.

python benchmarks/batches.py kills [ROWS [KILLS [SEED]]]
    Kills it at random moments, and reads the server's log.
python benchmarks/batches.py owner [ROWS]
    Rows a second that one owner records, with workers that do nothing.
python benchmarks/batches.py speed [ROWS]
    Rows a second and their CPU: in the browser, directly, and directly on two Ray nodes and one.
python benchmarks/batches.py memory [ROWS]
    Memory, with the browser's, near row 100 and near the last.
"""

import json
import os
import random
import signal
import statistics
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import psutil

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from batch.cluster import two_nodes
from batch.office_rows import INVOICE, invoices, stored
from support.command import COMMAND
from support.office import Office

import trodden
from trodden.batch.worker import Intent, Reply
from trodden.core.outcome import Outcome
from trodden.core.writes import Change, Write

os.environ["TRODDEN_EMBEDDINGS"] = "off"
FORM = (
    "<h1>New invoice</h1><form method=post><label>Number <input"
    " name=number></label><button>Create</button></form>"
)


def prepare(office, folder, count):
    """Learns the tasklet by search, and returns the command for a batch of `count` rows, with those
    rows.
    """
    office.reset(count + 16)
    learned = trodden.run(
        "Change the credit limit of Firm 0017 to $7,500",
        office.url,
        home=folder,
        yes=True,
        timeout=600,
    )
    assert learned.status == "done", learned.message
    office.reset(count + 16)
    rows = [(f"Firm {n:04}", str(7 + n % 900)) for n in range(count)]
    (folder / "rows.csv").write_text(
        "name,credit limit\n" + "".join(f"{name},{limit}\n" for name, limit in rows)
    )
    return [
        *COMMAND,
        "batch",
        learned.tasklet,
        str(folder / "rows.csv"),
        "--home",
        str(folder),
        "--yes",
        "--json",
    ], rows


def family(pid):
    with suppress(psutil.Error):
        return [root := psutil.Process(pid), *root.children(recursive=True)]
    return []


def kills(office, folder, count=1000, times=20, seed=1):
    """In turn: trodden alone, trodden with its driver and browser, and the browser alone, which
    trodden outlives.
    """
    (command, rows), chance, left_behind = prepare(office, folder, count), random.Random(seed), 0
    for number, after in enumerate(sorted(chance.sample(range(count - 30), times))):
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as process:
            floor = max(after, len(office.writes) + 1)
            while len(office.writes) < floor and process.poll() is None:
                time.sleep(0.1)
            time.sleep(chance.uniform(0, 1))
            assert process.poll() is None, "it ended before the kill"
            tree = family(process.pid)
            if number % 3 == 2:
                for each in tree[2:]:
                    with suppress(psutil.Error):
                        each.kill()
                time.sleep(chance.uniform(1, 4))
                tree += family(process.pid)
            for each in tree if number % 3 == 1 else tree[:1]:
                with suppress(psutil.Error):
                    each.send_signal(signal.SIGKILL)
        left_behind += sum(each.status() != "zombie" for each in psutil.wait_procs(tree[1:], 30)[1])
        print(f"kill {number + 1}, after {len(office.writes)} writes", flush=True)
    outcome = json.loads(subprocess.run(command, capture_output=True).stdout)
    received = Counter(each.form["name"] for each in office.writes)
    status = {
        name: result["status"] for (name, _), result in zip(rows, outcome["rows"], strict=True)
    }
    unknown = [name for name in status if status[name] == "unknown"]
    print(outcome["counts"], f"{left_behind} processes left behind")
    print("written twice:", sum(times > 1 for times in received.values()))
    print(
        "done, and the site lacks the value:",
        sum(status[n] == "done" and office.customer(n)["credit_limit"] != v for n, v in rows),
    )
    print(
        "lost (neither done nor listed as unknown):",
        sum(each not in ("done", "unknown") for each in status.values()),
    )
    print(
        f"unknown: {len(unknown)}, of which the site received"
        f" {sum(name in received for name in unknown)}"
    )
    print(
        "received, and neither done nor unknown:",
        sum(status[name] not in ("done", "unknown") for name in received),
    )
    numbers = {
        name: str(result["row"]) for (name, _), result in zip(rows, outcome["rows"], strict=True)
    }
    decided = [
        ",".join(numbers[name] for name in unknown if (name in received) == was)
        for was in (True, False)
    ]
    outcome = json.loads(
        subprocess.run(
            [*command, "--mark-done", decided[0], "--retry", decided[1]], capture_output=True
        ).stdout
    )
    once = Counter(each.form["name"] for each in office.writes) == dict.fromkeys(status, 1)
    print(
        f"after --mark-done and --retry: {outcome['counts']}; each row received exactly once:"
        f" {once}"
    )


def watched(office, command, count, every=0.5, env=None):
    """Runs it to its end.

    Returns the time of each write, and samples of (writes, CPU seconds by kind of process, PSS).
    """
    office.reset(count + 16)
    times, samples, used, answer = [], [], {}, office.answer

    def noting(request):
        times.extend([time.monotonic()] * (request.method == "POST"))
        return answer(request)

    office.answer = noting
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=env
    ) as process:
        while not time.sleep(every) and process.poll() is None:
            size = 0
            for each in family(process.pid):
                with suppress(psutil.Error):
                    used[each.pid] = sum(each.cpu_times()[:2])
                    size += each.memory_full_info().pss if every >= 1 else 0
            samples.append((len(times), sum(used.values()), size))
    del office.answer
    assert process.returncode == 0 and len(times) == count, (process.returncode, len(times))
    return times, samples


class IdleWorker:
    """Asks before its write, as any worker does, and at once reports it as done."""

    def __init__(self, brief):
        pass

    async def work(self, order, tell):
        change = Change(field="Credit limit", old="5", new="7")
        write = Write(method="POST", url=order.url, record=str(order.values), changes=(change,))
        await tell(Intent(write, "None"))
        outcome = Outcome(status="done", message="Done.", writes=(write.but(state="confirmed"),))
        return Reply(outcome, played_out=True, own_fault=False)

    async def aclose(self):
        pass


def owner(office, folder, count=3000):
    command, _ = prepare(office, folder, count)
    tasklet, rows = command[command.index("batch") + 1 :][:2]
    for lanes in (1, 32):
        times = []
        with patch("trodden.api.batch.RowWorker", IdleWorker):
            trodden.run_batch(
                tasklet,
                rows,
                home=folder,
                yes=True,
                afresh=True,
                workers=lanes,
                per_site=lanes,
                progress=lambda *_, times=times: times.append(time.monotonic()),
            )
        print(
            f"{lanes} at once: {(len(times) - 1) / (times[-1] - times[0]):.0f} rows/s", flush=True
        )


def speed(office, folder, count=400):
    """The first tenth of the writes and the last do not count, as start-up is in them.

    The CPU is that of trodden and its child processes, so on Ray it is the owner's.
    """
    command, _ = prepare(office, folder, count)
    command, sheet = [*command, "--afresh"], (folder / "rows.csv").read_text().splitlines()

    def report(name, count, options=(), env=None):
        (folder / "rows.csv").write_text("\n".join(sheet[: count + 1]))
        times, samples = watched(office, [*command, *options], count, env=env)
        edge = count // 10
        rate = (count - 2 * edge - 1) / (times[-edge - 1] - times[edge])
        first, *_, last = [each for each in samples if edge <= each[0] <= count - edge]
        cpu = 1000 * (last[1] - first[1]) / (last[0] - first[0])
        load = os.getloadavg()[0]
        print(f"{name}: {rate:.1f} rows/s; {cpu:.0f} ms of CPU a row; load {load:.1f}", flush=True)

    report("browser", count // 10, env=os.environ | {"TRODDEN_DIRECT": "off"})
    report("direct", count)
    with two_nodes() as cluster:
        report("direct, two nodes", count, ["--ray", cluster.address], cluster.env)
        cluster.kill_second_node()
        report("direct, one node", count, ["--ray", cluster.address], cluster.env)


def memory(office, folder, count=1000):
    """Contexts are replaced as it goes, so each figure is the median over the 100 rows around its
    point.
    """
    (stage,) = INVOICE.stages
    numbered = stage.but(
        steps=(*stage.steps[:3], stage.steps[-1])
    )  # an invoice with a number alone, so that a row is quick
    office.pages["/invoices"] = (
        "<p role=status>The invoice was created.</p><a href=/invoices/new>New invoice</a>"
    )
    office.pages["/invoices/new"] = lambda request: (
        office._invoices(request, "new") if request.method == "POST" else FORM
    )
    tasklet, rows = (
        stored(INVOICE.but(stages=(numbered,)), office, folder),
        invoices(folder / "rows.csv", count + 50),
    )
    _, samples = watched(
        office, [*COMMAND, "batch", tasklet, rows, "--home", folder, "--yes"], count + 50, every=2
    )
    sizes = {
        point: statistics.median(
            size for done, _, size in samples if point - 50 <= done < point + 46
        )
        / 2**20
        for point in range(100, count + 1, 100)
    }
    print({point: round(size) for point, size in sizes.items()}, "MB of PSS")
    print(
        f"ratio {sizes[count] / sizes[100]:.2f}; peak"
        f" {max(size for *_, size in samples) / 2**20:.0f} MB"
    )


if __name__ == "__main__":
    with Office() as app, TemporaryDirectory() as scratch:
        measure = {"kills": kills, "owner": owner, "speed": speed, "memory": memory}[sys.argv[1]]
        measure(app, Path(scratch), *map(int, sys.argv[2:]))
