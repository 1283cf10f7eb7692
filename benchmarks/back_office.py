"""Measures long tables, unattended batches, sets and undo.

python benchmarks/back_office.py tables [ROWSxPAGES]...
    Seconds and Python's peak memory for tables of these sizes, on a local server.
python benchmarks/back_office.py expiry|undo|set TESTBED [PORT]
    On the testbed's `admin`, judged by its database.
"""

import hashlib
import json
import os
import secrets
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

import testbed
from support.command import COMMAND
from support.library import tasklet_file
from support.server import Server

import trodden

SIGN_IN = """
def run(page, user, password: Secret):
    page.get_by_label("Username").fill(user)
    page.get_by_label("Password").fill(password)
    with commit():
        page.get_by_role("button", name="Log in").click()

def check(page):
    return page.get_by_role("button", name="Log out").count() == 1
"""
SITE = """storage_state = "auth.json"
[sign_in]
tasklet = "sign_in.py"
values = { user = "admin" }
secrets.password = { env = "ADMIN_PASSWORD" }
"""
OPEN = """
def open_record(page, model, name):
    page.goto(f"/admin/sales/{model}/?q=" + quote(name))
    find(page, name).click()

def save(page):
    with commit():
        page.get_by_role("button", name="Save", exact=True).click()
"""
NEW_REGION = """
def run(page, name):
    page.goto("/admin/sales/region/add/")
    page.get_by_label("Name").fill(name)
    save(page)

def check(page, name):
    page.goto("/admin/sales/region/?name=" + quote(name))
    return page.get_by_role("link", name=name, exact=True).count() > 0
"""
ACCOUNT = """
def run(page, name, limit: Decimal, tier):
    open_record(page, "customer", name)
    page.get_by_label("Credit limit").fill(str(limit))
    choose(page.get_by_label("Tier"), tier)
    save(page)

def check(page, name, limit: Decimal, tier):
    open_record(page, "customer", name)
    has_limit = holds(page.get_by_label("Credit limit"), limit)
    return has_limit and holds(page.get_by_label("Tier"), tier)
"""
ADD_FEE = """
def drafts(page):
    page.goto("/admin/sales/invoice/?status__exact=draft")
    return table(page)

def before(page):
    return [parse_number(amount) for amount in column(drafts(page), "Amount")]

def run(page):
    for number in column(drafts(page), "Number"):
        open_record(page, "invoice", number)
        box = page.get_by_label("Amount")
        box.fill(str(Decimal(box.input_value()) + 5))
        save(page)

def check(page, before):
    return [parse_number(amount) - 5 for amount in column(drafts(page), "Amount")] == before
"""


def tables(*sizes):
    for size in sizes or ("5000x200", "50000x200"):
        count, pages = map(int, size.split("x"))
        with Server() as server, TemporaryDirectory() as folder:
            server.pages["/"] = listing(count // pages, pages)
            path, rows = Path(folder, "list.py"), Path(folder, "rows.jsonl")
            path.write_text(
                tasklet_file("def run(page):\n    return table(page)", "List", server.url)
            )
            began = time.monotonic()
            command = [*COMMAND, "replay", path, "-o", rows, "--home", folder, "--timeout", "3600"]
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
            usage = os.wait4(process.pid, 0)[2]
            read = [json.loads(line)["Number"] for line in rows.read_text().splitlines()]
        print(
            f"{size}: every row once and in order: {read == [f'N{n}' for n in range(count)]};"
            f" {time.monotonic() - began:.0f} s; {usage.ru_utime + usage.ru_stime:.0f} s of CPU;"
            f" largest process {usage.ru_maxrss / 1024:.0f} MB",
            flush=True,
        )


def listing(size, pages):
    def page(request):
        number = int(request.query.get("page", 1))
        numbers = range((number - 1) * size, number * size)
        rows = "".join(f"<tr><td>N{n}<td>Firm {n % 97}<td>{n % 900}.50" for n in numbers)
        more = f"<a href=?page={number + 1}>Next</a>" if number < pages else ""
        return f"<table><tr><th>Number<th>Customer<th>Amount{rows}</table>{more}"

    return page


@contextmanager
def admin(folder, port=None):
    bed, apps = testbed.load(folder)
    kind = type(apps["admin"])
    kind.port = int(port or kind.port)
    app = kind()
    with bed.chromium() as browser:
        app.up(browser)
    try:
        with TemporaryDirectory() as home:
            yield app, Path(home)
    finally:
        app.down()


def stored(app, home, name, body, task):
    (path := home / f"{name}.py").write_text(tasklet_file(body, task, app.url))
    return path


def query(app, statement):
    with closing(sqlite3.connect(app.state / "db.sqlite3", timeout=30)) as db, db:
        return db.execute(statement).fetchall()


def saves(app):
    """The app's own history has an entry for each save."""
    return [name for (name,) in query(app, "SELECT object_repr FROM django_admin_log")]


def end_sessions(app):
    """Django ends a user's sessions when the password's hash changes, as with a new salt."""
    salt = secrets.token_hex(16)
    digest = hashlib.md5((salt + os.environ["ADMIN_PASSWORD"]).encode()).hexdigest()
    query(app, f"UPDATE auth_user SET password = 'md5${salt}${digest}' WHERE username = 'admin'")


def expiry(app, home):
    """The session ends while rows 70 and 140 run."""
    os.environ["ADMIN_PASSWORD"] = sys.modules["_admin.base"].PASSWORD
    stored(app, home, "sign_in", SIGN_IN, "Sign in")
    (home / "site.toml").write_text(SITE)
    names = [f"Zone {n:03}" for n in range(200)]
    (rows := home / "rows.csv").write_text("\n".join(["name", *names]))
    tasklet = stored(app, home, "region", OPEN + NEW_REGION, "Add the region {name}")
    command = [*COMMAND, "batch", tasklet, rows, "--yes", "--json", "--home", home]
    cookies = []
    with subprocess.Popen(
        [*command, "--site", home / "site.toml"], stdout=(out := (home / "out").open("w"))
    ) as process:
        for count in (70, 140):
            while len(saves(app)) < count and process.poll() is None:
                time.sleep(0.7)
            cookies.append((home / "auth.json").read_text())
            end_sessions(app)
    out.close()
    outcome = json.loads((home / "out").read_text())
    print(outcome["counts"], f"each row saved once: {sorted(saves(app)) == names}")
    print(f"sign-ins: {len({*cookies, (home / 'auth.json').read_text()})}")


def undo(app, home):
    facts, names = app.facts(), list(app.business.customers)[:30]
    lines = [f"{name},{n + 1}.25,{('Gold', 'Silver')[n % 2]}" for n, name in enumerate(names)]
    (rows := home / "rows.csv").write_text("\n".join(["name,limit,tier", *lines]))
    tasklet = stored(app, home, "account", OPEN + ACCOUNT, "Give {name} {limit} and {tier}")
    batch = trodden.run_batch(tasklet, rows, yes=True, home=home, storage_state=app.auth)
    print(batch.counts, f"{len(app.facts() - facts)} records changed")
    held = trodden.undo(batch=rows, home=home)
    print(held.status, f"with {len(held.writes)} writes")
    outcome = trodden.approve(held.plan, home=home)
    print(outcome.status, f"the facts equal those before: {app.facts() == facts}")


def killed_set(app, home):
    """A relative change to every draft invoice, killed after each second save."""
    total = "SELECT sum(amount), count(*) FROM sales_invoice WHERE status = 'draft'"
    ((amount, count),) = query(app, total)
    tasklet = stored(app, home, "fee", OPEN + ADD_FEE, "Add the fee to all draft invoices")
    held = trodden.replay(tasklet, home=home, storage_state=app.auth)
    print(held.status, [write.record for write in held.writes])
    kills, command = 0, [*COMMAND, "approve", held.plan, "--home", home]
    for after in range(2, count, 2):
        with subprocess.Popen(command) as process:
            while len(saves(app)) < after and process.poll() is None:
                time.sleep(0.02)
            process.kill()
        kills += 1
    outcome = trodden.approve(held.plan, home=home)
    is_right = round(query(app, total)[0][0] - amount, 2) == 5 * count
    is_once = len(set(saves(app))) == len(saves(app)) == count
    print(f"{outcome.status} after {kills} kills; sum right: {is_right}; each once: {is_once}")


if __name__ == "__main__":
    if sys.argv[1] == "tables":
        tables(*sys.argv[2:])
    else:
        with admin(*sys.argv[2:]) as (app, home):
            {"expiry": expiry, "undo": undo, "set": killed_set}[sys.argv[1]](app, home)
