"""Site files by which trodden starts its own copies of the apps in `benchmarks/apps`.

    python benchmarks/copies.py TESTBED OUT APP...

OUT/APP gets the app's seeded data, a sign-in and `site.toml`. A reset only copies the data back.
"""

import copy
import json
import shlex
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

from testbed import load

APPS = Path(__file__).with_name("apps")
# Each runs in OUT/APP, after the data has been copied to $TRODDEN_DIR.
START = {
    "ihatemoney": 'exec {root}/venv/bin/python {apps}/_ihatemoney/serve.py "$TRODDEN_DIR/budget.db"'
    " $TRODDEN_PORT",
    "roundup": 'sed -i "s/:{port}/:$TRODDEN_PORT/; s#{root}/state#$TRODDEN_DIR#"'
    ' "$TRODDEN_DIR/tracker/config.ini" && exec {root}/venv/bin/roundup-server -n 127.0.0.1'
    ' -p $TRODDEN_PORT -u root -t thread "issues=$TRODDEN_DIR/tracker"',
    "kanboard": 'cp -a {root}/www "$TRODDEN_DIR/www" && cd "$TRODDEN_DIR" &&'
    ' sed -i "s/:{port}/:$TRODDEN_PORT/; s#{root}/state#$TRODDEN_DIR#" www/config.php &&'
    " exec php -dsendmail_path=/bin/true -dallow_url_fopen=0 -ddisable_functions=curl_exec"
    " -dsession.gc_probability=0 -S 127.0.0.1:$TRODDEN_PORT -t www",
}
RESET = {
    "ihatemoney": 'cp seed/budget.db "$TRODDEN_DIR"',
    "roundup": 'rm -r "$TRODDEN_DIR/tracker/db" && cp -r seed/tracker/db "$TRODDEN_DIR/tracker"',
    "kanboard": 'cp seed/db.sqlite "$TRODDEN_DIR"',
}
DATABASE = {"ihatemoney": "budget.db", "kanboard": "db.sqlite", "roundup": "tracker/db/db"}
# In place of the app's own facts of these kinds, which have row ids, or lack a detail.
FINER = {
    "ihatemoney": {
        "bill": "SELECT date, what, payer_id, printf('%.2f', amount), original_currency, bill_type,"
        " external_link, (SELECT group_concat(person_id) FROM (SELECT person_id FROM billowers"
        " WHERE bill_id = bill.id ORDER BY 1)), row_number() OVER (PARTITION BY date, what,"
        " payer_id, amount) FROM bill",
    },
    "roundup": {"messages": "SELECT nodeid, count(*) FROM issue_messages GROUP BY nodeid"},
    "kanboard": {
        "subtask": "SELECT task_id, row_number() OVER (PARTITION BY task_id ORDER BY position),"
        " title, status, user_id, printf('%g %g', time_estimated, time_spent) FROM subtasks",
        "comment": "SELECT task_id, row_number() OVER (PARTITION BY task_id ORDER BY id), user_id,"
        " comment, visibility FROM comments",
        "due": "SELECT id, datetime(date_due, 'unixepoch') FROM tasks WHERE date_due",
    },
}


def apps_of(testbed):
    bed, _ = load(testbed)
    return bed, {app.name: app for app in bed.load_apps(APPS)}


def prepare(bed, app, folder):
    with bed.chromium() as browser:
        app.up(browser)
    app.down()
    shutil.copytree(app.root / "ready", folder / "seed", dirs_exist_ok=True)
    shutil.copy(app.auth, folder / "auth.json")
    if app.name == "kanboard":  # its sign-in would lapse
        with closing(sqlite3.connect(folder / "seed/db.sqlite")) as db, db:
            db.execute("UPDATE sessions SET expire_at = 9999999999")
    start = START[app.name].format(root=app.root, port=app.port, apps=shlex.quote(str(APPS)))
    noted = 'mkdir -p copies && echo "$TRODDEN_DIR" > copies/$TRODDEN_PORT'
    commands = {"start": f'{noted} && cp -r seed/. "$TRODDEN_DIR" && {start}'}
    commands["reset"] = RESET[app.name]
    lines = [f"{name} = {json.dumps(command)}" for name, command in commands.items()]
    (folder / "site.toml").write_text(
        "\n".join(['storage_state = "auth.json"', "[instance]", *lines, ""])
    )


def storage_of(folder, url):
    """The folder in which the copy at this URL keeps its data."""
    return Path((folder / "copies" / str(urlsplit(url).port)).read_text().strip())


def facts_of(app, folder, url):
    """What the storage of the copy at this URL holds."""
    own = copy.copy(app)
    own.state = storage_of(folder, url)
    if not (finer := FINER.get(app.name)):
        return own.facts()
    facts = {fact for fact in own.facts() if fact.partition(" | ")[0] not in finer}
    with closing(sqlite3.connect(own.state / DATABASE[app.name])) as db:
        rows = [(kind, *row) for kind, select in finer.items() for row in db.execute(select)]
    return facts | {" | ".join(map(str, row)) for row in rows}


def main(testbed, out, *names):
    bed, apps = apps_of(testbed)
    for name in names:
        prepare(bed, apps[name], Path(out) / name)


if __name__ == "__main__":
    main(*sys.argv[1:])
