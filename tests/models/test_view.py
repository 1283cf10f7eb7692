"""What a model is shown."""

import io
import re

import pytest
from PIL import Image
from support.command import as_json

import trodden


@pytest.fixture
def observe(server, home):
    def observed(page, task="", **options):
        server.pages["/"] = page
        return trodden.observe(server.url, task, home=home, **options)

    return observed


def test_the_tree_has_text_and_numbered_controls_in_order(observe, server):
    server.pages["/inner"] = "<button disabled>Pay</button>"
    seen = observe("""<title>T</title><nav><div><span><a href=/a>Home</a></span></div><ul hidden><li><a href=/b>Menu</a></ul></nav><h1>Staff</h1><p>See [1] below.
        <table><tr><th>Name<th>Role<tr><td><a href=/1>Ada</a><td>Cook</table><button hidden>No</button>
        <label><input type=checkbox checked> Paid</label> <label>Size <select><option>S<option selected>M</select></label>
        <iframe src=/inner></iframe>""")
    assert seen.text.split("\n")[1:] == [
        'navigation: [1] link "Home" →/a',
        'heading "Staff"',
        "See (1) below.",
        "table:",
        " row: Name | Role",
        ' row: [2] link "Ada" →/1 | Cook',
        '[3] checkbox "Paid" checked Paid',
        'Size [4] combobox "Size" = "M" options "S|M"',
        'iframe: [5] button "Pay" disabled',
    ]


def test_a_folded_section_shows_its_summary_and_none_of_its_options(observe):
    seen = observe("""<details><summary style="cursor: pointer">More</summary>
        <label>Coin <select><option>Peso<option>Yen</select></label></details>""")
    assert seen.text.split("\n")[1:] == ["[1] clickable More"]


def test_a_large_page_is_cut_by_relevance_and_says_so(observe):
    rows = "".join(
        f"<tr><td><a href=/{n}>{'Quince Orchard' if n == 700 else f'Firm {n}'}</a><td>{n}"
        for n in range(1000)
    )
    text = observe(
        f"<table><tr><th>Name<th>Size{rows}</table><button>Save</button>",
        "Open Quince Orchard",
        budget=2000,
    ).text
    assert len(text) <= 2000
    for part in ('[701] link "Quince Orchard"', "Name | Size", '[1001] button "Save"'):
        assert part in text
    left_out = sum(map(int, re.findall(r"(\d+) more rows", text)))
    assert len(re.findall(r"\[\d+\] link", text)) + left_out == 1000


def test_the_screenshot_has_marks_and_no_secret(observe):
    style = "style='position:fixed;margin:0;box-sizing:border-box;left:100px;width:300px;height:40px;top:{}px'"
    page = f"<input aria-label=Copy value=Plum-Kite-77 {style.format(100)}><p {style.format(200)}>It is Plum-Kite-77</p><input {style.format(300)}>"
    seen = observe(page, 'Set the password to "Plum-Kite-77"')
    picture = Image.open(io.BytesIO(seen.screenshot)).convert("RGB")
    assert "Plum" not in seen.text
    assert [
        picture.crop((105, top + 5, 395, top + 35)).getextrema()[0] for top in (100, 200, 300)
    ] == [
        (0, 0),
        (0, 0),
        (255, 255),
    ]
    assert picture.getpixel((100, 292)) == (0x88, 0, 0xAA)


def test_the_command(office, home, tmp_path):
    status, seen = as_json("observe", office.url, "--home", home, "-o", tmp_path / "page.png")
    assert (
        status,
        '[1] link "Customers"' in seen["text"],
        Image.open(seen["screenshot"]).format,
    ) == (0, True, "PNG")
