"""The programs of the desktop benchmark: how each is started and seeded, and what it has saved.

python benchmarks/desktop/programs.py NAME FOLDER    puts the folder back as it was seeded
"""

import configparser
import os
import shlex
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

OFFICE = "urn:oasis:names:tc:opendocument:xmlns"
NAMES = {name: f"{OFFICE}:{name}:1.0" for name in ("office", "table", "text", "meta")}
NAMES["dc"] = "http://purl.org/dc/elements/1.1/"
DECLARED = " ".join(f'xmlns:{name}="{url}"' for name, url in NAMES.items())
SUPPLIERS = ("Alder & Co", "Birchwood", "Cedar Tools", "Birchwood North")
ITEMS = [
    f"{kind} {size}"
    for kind in ("Bolt", "Nut", "Washer", "Screw", "Rivet", "Anchor", "Dowel", "Hinge pin")
    for size in ("M3", "M4", "M6", "M8", "M10", "M12")
]
NOTES = """Meeting of the garden committee
Present: Ada, Bela, Chidi

Ada will order the compost by Friday.
Bela will repair the shed door.
Chidi asks whether the shed needs a new lock.
The next meeting is on Friday, in the shed.
"""
NO_TIPS = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc"><prop oor:name="ShowTipOfTheDay" oor:op="fuse">
<value>false</value></prop></item></oor:items>"""


@dataclass(frozen=True)
class Program:
    name: str
    words: str  # of its command, before the file
    file: str
    seed: Callable[[Path], None]
    read: Callable[[Path], dict]

    def command(self, folder):
        return f"env HOME={shlex.quote(str(folder))} {self.words} {folder / self.file}"

    def reset(self, folder):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        self.seed(folder / self.file)

    def facts(self, folder):
        return self.read(folder / self.file)


def _document(path, kind, body):
    """The least that OpenDocument asks for."""
    media = f"application/vnd.oasis.opendocument.{kind}"
    entry = '<m:file-entry m:full-path="{}" m:media-type="{}"/>'
    entries = entry.format("/", media) + entry.format("content.xml", "text/xml")
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", media)
        archive.writestr(
            "META-INF/manifest.xml",
            f'<m:manifest xmlns:m="{OFFICE}:manifest:1.0">{entries}</m:manifest>',
        )
        archive.writestr(
            "content.xml",
            f"<office:document-content {DECLARED}><office:body><office:{kind}>{body}"
            f"</office:{kind}></office:body></office:document-content>",
        )
    (profile := path.parent / ".config/libreoffice/4/user").mkdir(parents=True)
    (profile / "registrymodifications.xcu").write_text(NO_TIPS)


def _cell(value):
    if isinstance(value, str):
        text = value.replace("&", "&amp;")
        return f"<table:table-cell><text:p>{text}</text:p></table:table-cell>"
    return f'<table:table-cell office:value-type="float" office:value="{value}"/>'


def seed_sheet(path):
    stock = [
        (item, SUPPLIERS[n * 7 % 11 % 4], n * 37 % 190 + 10, Decimal(n * 13 % 90 + 5) / 20)
        for n, item in enumerate(ITEMS)
    ]
    sheets = {
        "Stock": [("Item", "Supplier", "Quantity", "Price"), *stock],
        "Notes": [("Count the stock each month",)],
        "Old prices": [("Item", "Price"), ("Bolt M3", 1)],
    }
    tables = ""
    for name, rows in sheets.items():
        cells = ("".join(map(_cell, row)) for row in rows)
        lines = "".join(f"<table:table-row>{line}</table:table-row>" for line in cells)
        columns = '<table:table-column table:number-columns-repeated="4"/>'
        tables += f'<table:table table:name="{name}">{columns}{lines}</table:table>'
    _document(path, "spreadsheet", tables)


def _attribute(element, name, default=None):
    prefix, _, local = name.partition(":")
    return element.get(f"{{{NAMES[prefix]}}}{local}", default)


def _cells_of(row):
    cells = []
    for cell in row:
        number = _attribute(cell, "office:value")
        value = Decimal(number) if number else "".join(cell.itertext())
        cells += [value] * int(_attribute(cell, "table:number-columns-repeated", 1))
    while cells and cells[-1] == "":
        cells.pop()
    return cells


def _parts(path):
    """A document's content, and its properties."""
    with zipfile.ZipFile(path) as archive:
        content = ElementTree.fromstring(archive.read("content.xml"))
        meta = archive.read("meta.xml") if "meta.xml" in archive.namelist() else "<none/>"
    properties = ElementTree.fromstring(meta)
    return content, {
        name: properties.findtext(f".//dc:{name}", "", NAMES) for name in ("title", "subject")
    }


def read_sheet(path):
    content, facts = _parts(path)
    sheets = []
    for table in content.iterfind(".//table:table", NAMES):
        rows = [_cells_of(row) for row in table.iterfind(".//table:table-row", NAMES)]
        while rows and not rows[-1]:
            rows.pop()
        sheets.append([_attribute(table, "table:name"), rows])
    return facts | {"sheets": sheets}


def seed_letter(path):
    _document(path, "text", "".join(f"<text:p>{line}</text:p>" for line in NOTES.splitlines()))


def read_letter(path):
    content, facts = _parts(path)
    lines = ["".join(line.itertext()) for line in content.iterfind(".//text:p", NAMES)]
    return facts | {"lines": lines}


def seed_accounts(path):
    payees = ("Corner Bakery", "City Water", "City Water Board", "Green Grocer", "Rail Pass")
    day = date.today().toordinal()
    lines = [
        '<?xml version="1.0"?>\n<homebank v="1.4" d="050602">',
        '<properties title="Household" curr="1" auto_smode="1" auto_weekday="1"/>',
        '<cur key="1" flags="0" iso="USD" name="US Dollar" symb="$" syprf="1" dchar="."'
        ' gchar="," frac="2" rate="0" mdate="0"/>',
    ]
    for key, name in enumerate(("Checking", "Savings", "Wallet"), 1):
        lines.append(
            f'<account key="{key}" pos="{key}" type="1" curr="1" name="{name}"'
            f' initial="{key * 250}" minimum="0" maximum="0"/>'
        )
    lines += [f'<pay key="{key}" name="{name}"/>' for key, name in enumerate(payees, 1)]
    lines += ['<cat key="1" name="Food"/>', '<cat key="2" name="Bills"/>']
    for n in range(6):
        lines.append(
            f'<ope date="{day - 20 + n}" amount="-{n * 7 + 5}" account="{n % 2 + 1}"'
            f' payee="{n % 5 + 1}" category="{n % 2 + 1}" wording="receipt {n + 1}"/>'
        )
    path.write_text("\n".join([*lines, "</homebank>\n"]))
    (path.parent / ".config/homebank").mkdir(parents=True)
    (path.parent / ".config/homebank/preferences").write_text(
        "[General]\nVersion=50602\nShowSplash=false\n"
    )


def read_accounts(path):
    root = ElementTree.parse(path).getroot()

    def named(tag):
        return {element.get("key"): element.get("name") for element in root.iter(tag)}

    def money(text):
        return round(Decimal(text or 0), 2)

    accounts, payees, categories = named("account"), named("pay"), named("cat")
    entries = [
        [
            accounts[entry.get("account")],
            payees.get(entry.get("payee"), ""),
            money(entry.get("amount")),
            entry.get("wording", ""),
            categories.get(entry.get("category"), ""),
        ]
        for entry in root.iter("ope")
    ]
    return {
        "owner": root.find("properties").get("title"),
        "balances": {one.get("name"): money(one.get("initial")) for one in root.iter("account")},
        "payees": sorted(payees.values()),
        "categories": sorted(categories.values()),
        "entries": sorted(entries),
    }


def seed_notes(path):
    path.write_text(NOTES)


def read_notes(path):
    """The editor's preferences are all of its settings but its windows' sizes and last searches."""
    dump = subprocess.run(
        ["dconf", "dump", "/org/xfce/mousepad/preferences/"],
        env=os.environ | {"HOME": str(path.parent)},
        capture_output=True,
        text=True,
        check=True,
    )
    (sections := configparser.ConfigParser()).read_string(dump.stdout.replace("=uint32 ", "="))
    settings = {key: value for name in sections for key, value in sections[name].items()}
    return {"lines": path.read_text().splitlines(), "settings": settings}


CALC = Program("soffice", "soffice --norestore", "stock.ods", seed_sheet, read_sheet)
WRITER = Program("lowriter", "lowriter --norestore", "minutes.odt", seed_letter, read_letter)
HOMEBANK = Program("homebank", "homebank", "household.xhb", seed_accounts, read_accounts)
MOUSEPAD = Program("mousepad", "mousepad", "minutes.txt", seed_notes, read_notes)
PROGRAMS = {program.name: program for program in (CALC, WRITER, HOMEBANK, MOUSEPAD)}

if __name__ == "__main__":
    PROGRAMS[sys.argv[1]].reset(Path(sys.argv[2]))
