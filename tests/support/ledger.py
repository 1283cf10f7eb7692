"""One small app twice: as a GTK program, and as a web page with the same roles and names."""

import json
import shlex
from pathlib import Path

import psutil
from aiohttp import web

import trodden
from support.library import tasklet_file
from support.server import Server
from trodden.desktop.processes import is_alive

SEED = {
    "note": "first",
    "owner": "Ada",
    "region": "North",
    "shared": False,
    "ruler": False,
    "rows": [["Birch", "100"], ["Birch Legal", "250"], ["Cedar", "75"]],
}
PAGE = """<meta charset=utf-8><title>Ledger</title>
<div role=menubar>
<button role=menuitem onclick="file.hidden = false">File</button><div role=menu id=file hidden><button role=menuitem onclick="file.hidden = true; save()">Save</button></div>
<button role=menuitem onclick="edit.hidden = false">Edit</button><div role=menu id=edit hidden><button role=menuitem onclick="edit.hidden = true; box.showModal()">Properties…</button></div>
</div>
<label>Note <input id=note></label>
<table><tr><th>Customer<th>Limit</tr>ROWS</table><button disabled>Print</button><p>3 customers</p>
<dialog id=box aria-label=Properties><label>Owner: <input id=owner></label><label for=region>Region:</label><select id=region><option>North<option>North East<option>South</select>
<label><input type=checkbox id=shared> Shared</label><button onclick="box.close()">Cancel</button><button onclick="box.close()">OK</button></dialog>
<script>const data = DATA;
note.value = data.note; owner.value = data.owner; region.value = data.region; shared.checked = data.shared;
const save = () => fetch("/save", {method: "POST", body: JSON.stringify({note: note.value, owner: owner.value, region: region.value, shared: shared.checked})});
</script>"""
SET_NOTE = """
def run(page, note: str):
    page.get_by_label("Note").fill(note)
    page.get_by_role("menuitem", name="File").click()
    with commit():
        page.get_by_role("menuitem", name="Save").click()

def check(page, note: str):
    return holds(page.get_by_label("Note"), note)
"""
TEMPLATE = "Set the note to {note}"


class Ledger:
    """`where` has the options that lead to it."""

    def __init__(self, folder):
        self.folder, self.file = folder, folder / "ledger.json"
        self.file.write_text(json.dumps(SEED))

    @property
    def changes(self):
        saved = json.loads(self.file.read_text())
        return {name: value for name, value in saved.items() if value != SEED[name]}

    def tasklet(self, body, task=TEMPLATE):
        (path := self.folder / "tasklet.py").write_text(tasklet_file(body, task, self.url))
        return path

    def replay(self, body, values=None, **options):
        path = self.tasklet(body, TEMPLATE if "note" in (values or ()) else "Do it")
        return trodden.replay(path, values, **self.where | {"yes": True} | options)


class Program(Ledger):
    url = "app://python3"

    def command(self, fault=""):
        words = ["/usr/bin/python3", str(Path(__file__).with_name("ledger_gtk.py")), str(self.file)]
        return shlex.join(["env", f"FAULT={fault}", *words])

    @property
    def where(self):
        return {"app": self.command(), "home": self.folder / "home"}

    @property
    def reset(self):
        return f"echo {shlex.quote(json.dumps(SEED))} > {self.file}"

    @property
    def starts(self):
        path = Path(f"{self.file}.starts")
        return path.read_text().splitlines() if path.exists() else []

    def processes_left(self):
        """Its own, and whatever else has this test's cache folder, as each part of an instance does."""
        own = {int(pid) for line in self.starts for pid in line.split()}
        return [
            process.info["cmdline"]
            for process in psutil.process_iter(["cmdline", "environ"])
            if is_alive(process) and (process.pid in own or self._is_a_part(process))
        ]

    def _is_a_part(self, process):
        variables = process.info["environ"] or {}
        is_ours = variables.get("XDG_CACHE_HOME") == str(self.folder / "cache")
        return is_ours and "TRODDEN_INSTANCE" in variables


class Site(Ledger, Server):
    def __init__(self, folder):
        Ledger.__init__(self, folder)
        Server.__init__(self)

    @property
    def where(self):
        return {"home": self.folder / "home"}

    def answer(self, request):
        data = json.loads(self.file.read_text())
        if request.method == "POST":
            self.file.write_text(json.dumps(data | json.loads(request.body)))
            return web.json_response({})
        rows = "".join(f"<tr><td>{name}<td>{limit}" for name, limit in data["rows"])
        page = PAGE.replace("ROWS", rows).replace("DATA", json.dumps(data))
        return web.Response(text=page, content_type="text/html")
