"""A sheet has too many cells to be listed. These tests need LibreOffice Calc, and CI has none."""

import re
import shutil

import pytest

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed."),
]
OFFICE = "urn:oasis:names:tc:opendocument:xmlns"
NO_TIPS = """<oor:items xmlns:oor="http://openoffice.org/2001/registry"><item oor:path="/org.openoffice.Office.Common/Misc">
<prop oor:name="ShowTipOfTheDay" oor:op="fuse"><value>false</value></prop></item></oor:items>"""


def test_cells_off_the_screen_are_read_filled_and_saved(program, tmp_path):
    lines = [("Tree", "Place"), *((f"Tree {n}", "North Field") for n in range(1, 91))]
    cells = (
        "".join(f"<table:table-cell><text:p>{text}</text:p></table:table-cell>" for text in line)
        for line in lines
    )
    rows = "".join(f"<table:table-row>{line}</table:table-row>" for line in cells)
    names = " ".join(f'xmlns:{name}="{OFFICE}:{name}:1.0"' for name in ("office", "table", "text"))
    (sheet := tmp_path / "trees.fods").write_text(
        f'<?xml version="1.0"?><office:document {names} office:mimetype="application/vnd.oasis.opendocument.spreadsheet">'
        f'<office:body><office:spreadsheet><table:table table:name="Trees">{rows}</table:table></office:spreadsheet></office:body></office:document>'
    )
    (profile := tmp_path / ".config/libreoffice/4/user").mkdir(parents=True)
    (profile / "registrymodifications.xcu").write_text(NO_TIPS)
    outcome = program.replay(
        """
        def run(page):
            find(page, "Tree 80").click(button="right")
            page.get_by_role("menuitem", name="Clear Contents").wait_for()
            page.keyboard.press("Escape")
            page.get_by_role("cell", name="B81").fill("North")
            page.get_by_role("cell", name="B2").fill("Étang")
            with commit():
                page.keyboard.press("Control+S")

        def check(page):
            rows = table(page)
            return len(rows) == 90 and rows[79] == {"Tree": "Tree 80", "Place": "North"}
        """,
        app=f"HOME={tmp_path} soffice --norestore {sheet}",
        timeout=300,
    )
    assert outcome.status == "done", outcome.message
    places = re.findall(r"<text:p>(.*?)</text:p>", sheet.read_text().partition("<office:body>")[2])[
        3::2
    ]
    assert places == ["Étang", *["North Field"] * 78, "North", *["North Field"] * 10]
    assert list(tmp_path.glob(".~lock*")) == []
