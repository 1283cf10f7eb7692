import pytest
from support.server import in_loop

from trodden.browser import window
from trodden.core.errors import SiteError

NAMED = """
<a href=/a>Plain <b>link</b></a> <a href=/b><img alt="Picture link" src=x.png></a> <a href=/c aria-label="Given">ignored</a>
<button>Text</button> <button title="Only title"></button> <button><svg><title>Icon</title></svg></button>
<button>Shown<span aria-hidden=true> muted</span><span hidden> gone</span></button>
<span id=one>First</span><span id=two>Second</span><button aria-labelledby="one two">x</button>
<label>Wrapped <input></label> <label for=f>For</label><input id=f type=number> <input placeholder="Hint" type=search>
<input type=submit> <input type=button value="Valued"> <label><input type=checkbox> Tick</label>
<label><input type=radio name=r> Dot</label> <label>Pick <select><option>A</select></label>
<textarea aria-label="Long"></textarea> <select multiple aria-label="Many"><option>B</select>
<div role=tab>Tab</div> <div role=switch aria-checked=true>Switch</div> <input type=range aria-label="Slide">
"""


def test_roles_and_names_agree_with_chromiums_own_tree(browse):
    driver = browse(NAMED)

    async def tree():
        page = driver.tab.window.page
        return (
            await (await page.context.new_cdp_session(page)).send("Accessibility.getFullAXTree")
        )["nodes"]

    ours = sorted((each.role, each.name) for each in driver.page.elements)
    theirs = [
        (node["role"]["value"], node["name"]["value"].strip())
        for node in in_loop(tree())
        if not node["ignored"]
    ]
    assert len(ours) == 21
    assert ours == sorted(pair for pair in theirs if pair[0] in {role for role, _ in ours})


def test_a_control_has_its_label_value_options_box_and_record(browse):
    page = browse(
        """<table><tr><th>Name<th>Size<tr><td>Ada<td><select style="font-size: 20px"><option>S<option selected>M</select>
        <tr><td>Bo<td>L</table>"""
    ).page
    (select,) = page.elements
    assert (select.label, select.value, select.font_size) == ("Size", "M", 20)
    assert [option.label for option in select.options] == ["S", "M"]
    assert select.box[2] > 10
    assert page.record_by_ref[select.record].cells[0].text == "Ada"


def test_cards_are_records(browse):
    card = "<div class=tile><h3>{}</h3><p class=price>{}</p><button>Buy</button></div>"
    page = browse(card.format("Mug", "$4") + card.format("Jug", "$9")).page
    assert [record.text for record in page.records] == ["Mug · $4", "Jug · $9"]


def test_frames_and_shadow_roots_are_read(browse, server, other):
    server.pages["/inner"] = "<button>Nested</button>"
    other.pages["/"] = f"<button>Foreign</button><iframe src={server.url}/inner></iframe>"
    shadow = (
        "<div><template shadowrootmode=open><button><slot></slot></button></template>Slotted</div>"
    )
    page = browse(f"{shadow}<iframe height=300 src=http://localhost:{other.port}/></iframe>").page
    assert {each.name for each in page.elements} == {"Slotted", "Foreign", "Nested"}


@pytest.mark.parametrize(
    "modal",
    [
        "<dialog id=d><button>Inside</button></dialog><script>d.showModal()</script>",
        "<div style='position: fixed; inset: 0; background: #0008'><p style='margin: 9em'><button>Inside</button></div>",
    ],
)
def test_what_a_modal_covers_is_left_out(browse, modal):
    page = browse(f"<button>Behind</button>{modal}").page
    assert page.modal
    assert [each.name for each in page.elements] == ["Inside"]


def test_a_button_inside_a_label_or_heading_is_not_its_text(browse):
    page = browse(
        "<h2>Add <button>Note</button></h2><label><input placeholder=Memo><button>m</button></label>"
    ).page
    assert [heading.text for heading in page.headings] == ["Add"]
    assert [each.label for each in page.elements if each.is_field] == ["Memo"]


def test_a_password_is_not_in_the_snapshot(browse):
    assert (
        "hunter2"
        not in browse(
            "<table><tr><td>Ada<td><input type=password value=hunter2></table>"
        ).page.model_dump_json()
    )


def test_a_page_past_the_limit_is_refused(browse, monkeypatch):
    monkeypatch.setattr(window, "MAX_NODES", 100)
    with pytest.raises(SiteError, match="more than 100 elements"):
        browse("<p>x" * 200)


def test_a_frame_without_scripts_is_read(browse):
    assert (
        browse("<iframe sandbox srcdoc='<button>Inside</button>'></iframe>").find("Inside").role
        == "button"
    )


def test_only_the_pages_own_breadcrumb_is_a_title(browse):
    page = browse(
        "<div class=breadcrumbs><a href=/a>Tea</a> › Green</div><p>Seen: <a class=breadcrumbs href=/b>Coffee</a>"
    ).page
    assert [each.text for each in page.headings] == ["Green"]
