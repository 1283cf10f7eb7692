"""A small GTK program that keeps a JSON file. The system's Python runs it: ledger_gtk.py FILE

FAULT names a way to go wrong. Each start is noted in FILE.starts, with its process's id.
"""

import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk  # noqa: E402

FILE, FAULT = Path(sys.argv[1]), os.environ.get("FAULT", "")
REGIONS = ["North", "North East", "South"]
data = json.loads(FILE.read_text())


def go_wrong(when):
    if f"crash {when}" == FAULT:
        os.kill(os.getpid(), signal.SIGSEGV)
    if f"hang {when}" == FAULT:
        threading.Event().wait()


def save(*_):
    go_wrong("before saving")
    FILE.write_text(json.dumps(data))
    go_wrong("after saving")


def set_ruler(item):
    """It applies at once, and saves nothing else."""
    data["ruler"] = item.get_active()
    FILE.write_text(json.dumps(json.loads(FILE.read_text()) | {"ruler": data["ruler"]}))


def labelled(box, text, field):
    row, label = Gtk.Box(spacing=8), Gtk.Label(label=text)
    label.set_mnemonic_widget(field)
    row.add(label)
    row.add(field)
    box.add(row)
    return field


def ask(title, *answers):
    dialog = Gtk.Dialog(title=title, transient_for=window, modal=True)
    for number, answer in enumerate(answers):
        dialog.add_button(answer, number)
    return dialog


def edit_properties(_):
    dialog = ask("Properties", "Cancel", "OK")
    box = dialog.get_content_area()
    owner = labelled(box, "Owner:", Gtk.Entry(text=data["owner"]))
    region = labelled(box, "Region:", Gtk.ComboBoxText())
    for name in REGIONS:
        region.append(name, name)
    region.set_active_id(data["region"])
    labelled(box, "Password:", Gtk.Entry(visibility=False))
    box.add(shared := Gtk.CheckButton(label="Shared", active=data["shared"]))
    dialog.show_all()
    if dialog.run() == 1:
        data.update(owner=owner.get_text(), region=region.get_active_id())
        data["shared"] = shared.get_active()
    dialog.destroy()


def close(*_):
    if data != json.loads(FILE.read_text()):
        (dialog := ask("Save the changes?", "Don't Save", "Save")).show_all()
        if dialog.run() == 1:
            save()
    Gtk.main_quit()


def menu(bar, name, *items):
    bar.add(top := Gtk.MenuItem(label=name, submenu=Gtk.Menu()))
    for item, work in items:
        item.connect("activate", work)
        top.get_submenu().add(item)


helper = subprocess.Popen(["sleep", "600"], start_new_session=True)
with Path(f"{FILE}.starts").open("a") as starts:
    print(os.getpid(), helper.pid, file=starts)
go_wrong("at the start")
window, column, bar = Gtk.Window(title="Ledger"), Gtk.Box(orientation=1), Gtk.MenuBar()
menu(bar, "File", (Gtk.MenuItem(label="Save"), save), (Gtk.MenuItem(label="Quit"), close))
menu(bar, "Edit", (Gtk.MenuItem(label="Properties…"), edit_properties))
menu(bar, "View", (Gtk.CheckMenuItem(label="Ruler", active=data["ruler"]), set_ruler))
column.add(bar)
note = labelled(column, "Note", Gtk.Entry(text=data["note"]))
note.connect("changed", lambda entry: data.update(note=entry.get_text()))
rows = Gtk.ListStore(str, str)
for row in data["rows"]:
    rows.append(row)
column.add(table := Gtk.TreeView(model=rows))
for place, header in enumerate(("Customer", "Limit")):
    table.append_column(Gtk.TreeViewColumn(header, Gtk.CellRendererText(), text=place))
column.add(Gtk.Button(label="Print", sensitive=False))
column.add(Gtk.Label(label=f"{len(rows)} customers"))
window.add(column)
window.connect("delete-event", close)
window.show_all()
Gtk.main()
