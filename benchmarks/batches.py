"""Measures `trodden batch` on the tests' back office, which has a customer for each row.

python benchmarks/batches.py kills [ROWS [KILLS [SEED]]]
    Kills it at random moments, and reads the server's log.
python benchmarks/batches.py speed [ROWS [ROUNDS]]
    Rows a second and CPU, beside a hand-written Playwright loop.
python benchmarks/batches.py memory [ROWS]
    Memory, with the browser's, near row 100 and near the last.
"""

import asyncio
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

import psutil
from playwright.async_api import async_playwright

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from batch.office_rows import INVOICE, invoices, stored
from support.command import COMMAND
from support.office import Office

import trodden
from trodden.browser.chromium import SWITCHES, find_chromium, runs_as_root

os.environ["TRODDEN_EMBEDDINGS"] = "off"
AT_ONCE = 4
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


async def by_hand(url, path):
    """What a careful person would write: a context for each lane, straight to the list, and a wait
    for the notice.

    Its browser gets trodden's switches, so that they count for neither side.
    """
    rows = iter(line.split(",") for line in Path(path).read_text().splitlines()[1:])

    async def lane(browser):
        page = await (await browser.new_context()).new_page()
        for name, limit in rows:
            await page.goto(f"{url}/customers")
            await page.get_by_role("textbox", name="Search").fill(name)
            await page.keyboard.press("Enter")
            await page.get_by_role("link", name=name, exact=True).click()
            await page.get_by_label("Credit limit").fill(limit)
            await page.get_by_role("button", name="Save").click()
            await page.get_by_text("Saved.").wait_for()

    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=find_chromium(), args=SWITCHES, chromium_sandbox=not runs_as_root()
        )
        await asyncio.gather(*(lane(browser) for _ in range(AT_ONCE)))
        await browser.close()


def watched(office, command, count, every=0.5):
    """Runs it to its end.

    Returns the time of each write, and samples of (writes, CPU seconds by kind of process, PSS).
    """
    office.reset(count + 16)
    times, samples, used, answer = [], [], {}, office.answer

    def noting(request):
        times.extend([time.monotonic()] * (request.method == "POST"))
        return answer(request)

    office.answer = noting
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while not time.sleep(every) and process.poll() is None:
            size = 0
            for at, each in enumerate(family(process.pid)):
                with suppress(psutil.Error):
                    used[each.pid] = (
                        ("python", "driver", "browser")[min(at, 2)],
                        sum(each.cpu_times()[:2]),
                    )
                    size += each.memory_full_info().pss if every >= 1 else 0
            cpu = Counter()
            for kind, seconds in used.values():
                cpu[kind] += seconds
            samples.append((len(times), cpu, size))
    del office.answer
    assert process.returncode == 0 and len(times) == count, (process.returncode, len(times))
    return times, samples


def speed(office, folder, count=100, rounds=3):
    """From the 8th write to the last but 4, so that neither start-up nor the last lanes count."""
    command, _ = prepare(office, folder, count)
    ways = {
        "trodden": [*command, "--afresh"],
        "by hand": [sys.executable, __file__, "hand", office.url, str(folder / "rows.csv")],
    }
    rates = {name: [] for name in ways}
    for number in range(rounds):
        for name in list(ways)[:: -1 if number % 2 else 1]:
            times, samples = watched(office, ways[name], count)
            rates[name].append((count - 12) / (times[-5] - times[7]))
            first, *_, last = [each for each in samples if 8 <= each[0] <= count - 4]
            cpu = {
                kind: round(1000 * (last[1][kind] - first[1][kind]) / (last[0] - first[0]))
                for kind in last[1]
            }
            load = os.getloadavg()[0]
            print(
                f"{name}: {rates[name][-1]:.2f} rows/s; CPU ms a row {sum(cpu.values())}"
                f" {cpu}; load {load:.1f}",
                flush=True,
            )
    ratios = [ours / theirs for ours, theirs in zip(*rates.values(), strict=True)]
    print(f"ratio: median {statistics.median(ratios):.2f} of {[round(each, 2) for each in ratios]}")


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
    if sys.argv[1] == "hand":
        asyncio.run(by_hand(*sys.argv[2:]))
    else:
        with Office() as app, TemporaryDirectory() as scratch:
            {"kills": kills, "speed": speed, "memory": memory}[sys.argv[1]](
                app, Path(scratch), *map(int, sys.argv[2:])
            )
