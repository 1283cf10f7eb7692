"""Each kind of input, judged by what the server then receives."""

import pytest
from aiohttp import web
from support.driver import Permit
from support.server import in_loop

from trodden.core.errors import StepError

DROPDOWN = """<span id=l>Owner</span><div role=combobox aria-labelledby=l tabindex=0 id=face onclick="list.hidden = false">None</div>
<ul role=listbox id=list hidden onclick="face.textContent = event.target.textContent; v.value = event.target.dataset.n; list.hidden = true">
<li role=option data-n=1>Ann Lee<li role=option data-n=2>Ann Leeds</ul><input type=hidden name=v id=v>"""
SUGGESTING = """<label>Owner <input role=combobox id=box oninput="clearTimeout(window.t); t = setTimeout(show, 200)"></label>
<div role=listbox id=list></div><input type=hidden name=v id=v><script>
show = () => list.innerHTML = ['Ann Lee', 'Bo Ray'].filter(n => n.includes(box.value)).map(n => `<div role=option>${n}</div>`).join('');
list.onclick = e => { v.value = box.value = e.target.textContent; list.innerHTML = '' }</script>"""
CALENDAR = """<label>Due <input readonly name=v id=v placeholder=yyyy-mm-dd onclick="draw()"></label>
<div id=pop style="position: absolute; background: white" hidden></div><script>
let month = 0;
function draw() {
  pop.hidden = false;
  pop.innerHTML = `<b class=prev onclick="month--; draw()">‹</b> ${['January', 'February', 'March'][month]} 2031
    <b class=next onclick="month++; draw()">›</b><p>` + Array.from({length: 28}, (_, n) => `<i onclick="pick(${n + 1})">${n + 1}</i> `).join('');
}
function pick(day) { v.value = `2031-0${month + 1}-${String(day).padStart(2, 0)}`; pop.hidden = true }</script>"""
KEYS_ONLY = """<label>Code <input name=v id=v onkeydown="typed = true" onblur="if (!window.typed) v.value = ''"></label>"""
EDITOR = """<div contenteditable aria-label=Body oninput="v.value = this.innerText"><p>old</p></div><input type=hidden name=v id=v>"""
RADIOS = """<fieldset><legend>Size</legend><label><input type=radio name=v value=s checked>Small</label>
<label><input type=radio name=v value=l>Large</label></fieldset>"""
INPUTS = {
    "text": (
        "<label>Note <input name=v value=old></label>",
        "type",
        "Note",
        'it\'s <b>"new"</b>',
        'it\'s <b>"new"</b>',
    ),
    "select": (
        "<label>Size <select name=v><option>S<option value=2>Extra large</select></label>",
        "select",
        "Size",
        "extra large",
        "2",
    ),
    "radio": (RADIOS, "select", "Size", "Large", "l"),
    "checkbox": (
        "<label><input type=checkbox name=v style='display: none'> Agree</label>",
        "check",
        "Agree",
        "on",
        "on",
    ),
    "dropdown": (DROPDOWN, "select", "Owner", "Ann Lee", "1"),
    "combobox": (SUGGESTING, "select", "Owner", "Bo Ray", "Bo Ray"),
    "date": (
        "<label>Due <input type=date name=v></label>",
        "type",
        "Due",
        "2031-03-09",
        "2031-03-09",
    ),
    "calendar": (CALENDAR, "type", "Due", "2031-03-09", "2031-03-09"),
    "controlled": (KEYS_ONLY, "type", "Code", "AB12", "AB12"),
    "rich text": (EDITOR, "type", "Body", "New words", "New words"),
}


def form(inner):
    return f"<form method=post action=/write enctype=application/x-www-form-urlencoded>{inner}<p><button>Save</button></form>"


@pytest.mark.parametrize("name", INPUTS)
def test_the_value_reaches_the_server(browse, server, name):
    markup, kind, label, value, sent = INPUTS[name]
    driver = browse(form(markup))
    driver.do(kind, label, value)
    driver.send()
    assert [each.form["v"] for each in server.writes] == [sent]


def test_input_that_a_field_undoes_is_an_error(browse):
    with pytest.raises(StepError, match="did not keep"):
        browse("<input aria-label=Code onblur=\"this.value = 'fixed'\">").do("type", "Code", "mine")


def test_an_option_that_is_not_offered_is_an_error(browse):
    with pytest.raises(StepError, match="no single"):
        browse(DROPDOWN).do("select", "Owner", "Ann Leeson")


def test_a_labelled_line_of_an_editor_is_changed_alone(browse, server):
    driver = browse(form("<label>Source <textarea name=v>Lead: Ann\nBudget: 5</textarea></label>"))
    driver.do("type", "Source", "Bo", edit="labelled", anchor="Lead")
    driver.send()
    assert server.writes[0].form["v"].splitlines() == ["Lead: Bo", "Budget: 5"]


def test_upload(browse, server, tmp_path):
    (path := tmp_path / "notes.txt").write_text("the contents")
    driver = browse(
        "<form method=post enctype=multipart/form-data><label>File <input type=file name=f></label><button>Save</button>"
    )
    driver.do("upload", "File", str(path))
    driver.send()
    assert "the contents" in server.writes[0].body


def test_download(browse, server, tmp_path):
    server.pages["/file"] = lambda _: web.Response(
        body=b"a,b", headers={"Content-Disposition": "attachment; filename=../r.csv"}
    )
    driver = browse("<a href=/file>Report</a>")
    driver.do("click", "Report")
    (saved,) = in_loop(driver.tab.window.save_downloads(tmp_path))
    assert (saved.parent, saved.read_text()) == (tmp_path, "a,b")


def test_a_new_tab_is_followed(browse, server):
    server.pages["/next"] = "<title>Second</title>"
    assert browse("<a href=/next target=_blank>Go</a>").do("click", "Go").after.title == "Second"


def test_a_menu_opens_on_hover(browse):
    css = "<style>li button {display: none} li:hover button {display: block}</style>"
    driver = browse(
        f"{css}<ul><li>Menu<button onclick=\"document.title = 'Chosen'\">Item</button></ul>"
    )
    assert driver.do("click", "Item").after.title == "Chosen"


def test_a_route_that_loads_late_is_waited_for(browse, server):
    server.pages["/data"] = "Loaded"
    load = "history.pushState(0, '', '/route'); setTimeout(() => fetch('/data').then(r => r.text()).then(t => out.innerHTML = t), 200)"
    driver = browse(f'<button onclick="{load}">Go</button><p id=out>')
    page = driver.do("click", "Go").after
    assert page.url.endswith("/route") and "Loaded" in page.text
    assert driver.do("back").after.url == server.url + "/"


def test_scroll_and_press(browse):
    driver = browse(
        "<body style='height: 5000px' onscroll=\"document.title = 'scrolled'\" onkeydown='document.title = event.key'>x"
    )
    assert driver.do("scroll", value="800").after.title == "scrolled"
    assert driver.do("press", value="Escape").after.title == "Escape"


def test_a_cookie_banner_is_refused(browse):
    buttons = "".join(
        f"<button onclick=\"document.title = '{word}'; b.remove()\">{word} all</button>"
        for word in ("Accept", "Reject")
    )
    page = browse(
        f"<button>Go</button><div id=b class=cookie style='position: fixed; inset: 0'>We use cookies. {buttons}</div>"
    ).page
    assert (page.title, [each.name for each in page.elements]) == ("Reject", ["Go"])


PICKER = """<div tabindex=0 id=face onclick="menu.hidden = false" onkeydown="event.key == 'Escape' && save()"><b>Tags</b>
<div id=menu hidden><a class=item href=#>red</a><a class="item checked" href=#>blue</a></div></div><div><a href=/b>blue</a> <a href=/c>teal</a></div>
<script>menu.onclick = (e) => { window.tag = e.target.textContent; face.focus() }; save = () => fetch("/tags", {method: "POST", body: tag})</script>"""


def test_a_dropdown_of_plain_elements_that_saves_as_it_closes(browse, server):
    driver = browse(PICKER)
    assert [(each.label, each.items) for each in driver.page.facts] == [("Tags", ("blue", "teal"))]
    with pytest.raises(StepError, match="already"):
        driver.do("select", "Tags", "blue")
    driver.do("select", "Tags", "red", Permit(lambda request: request.method == "POST"))
    assert [each.body for each in server.writes] == ["red"]
