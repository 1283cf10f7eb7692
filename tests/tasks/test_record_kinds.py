"""A tiny page for each kind of input. A script plays the person, and the tasklet is then repeated."""

import json
import re

import pytest
from support.codegen import script_file
from support.server import redirect

import trodden

SEND = """<script>
  const send = (name, value) => fetch("/write", {method: "POST", body: JSON.stringify({name, value})});
</script>"""


@pytest.fixture
def data(other):
    """What the pages show, and what a write changes."""
    stored = {"Alder Room": "Free", "Birch Room": "Free", "Cedar Room": "Free"}

    def write(request):
        sent = request.form if "name" in request.form else json.loads(request.body)
        stored[sent["name"]] = sent["value"]
        return redirect(sent["back"]) if "back" in sent else ""

    other.pages["/write"] = write
    return stored


@pytest.fixture
def repeats(other, home, tmp_path):
    """Records the first sentence, does the second from the library, and returns the tasklet."""

    def ran(body, first, second):
        script = script_file(tmp_path, other.url, body)
        recorded = trodden.record(task=first, script=script, yes=True, home=home)
        assert recorded.status == "done", recorded.message
        tasklet = trodden.load_tasklet(recorded.tasklet, home=home)
        again = trodden.run(second, other.url, tier="library", yes=True, home=home)
        assert again.status == "done", again.message + tasklet.code
        return tasklet

    return ran


def rooms(data, cell):
    rows = "".join(f"<tr><td>{name}<td>{cell(name, value)}" for name, value in data.items())
    return f"{SEND}<h1>Rooms</h1><table><thead><tr><th>Room<th>State<tbody>{rows}</table>"


def form(name, value, more=""):
    return f"""<h1>{name}</h1><form method=post action=/write><input type=hidden name=name value="{name}">
        <label>Note <input name=value value="{value}"></label>{more}<button>Save</button></form>"""


MENU = """<script>
  customElements.define("state-menu", class extends HTMLElement {
    connectedCallback() {
      const root = this.attachShadow({mode: "open"});
      root.innerHTML = `<button>${this.dataset.value}</button><div role=menu hidden>
        <p role=menuitem>Free</p><p role=menuitem>Booked</p><p role=menuitem>Closed</p></div>`;
      const [button, menu] = root.children;
      button.onclick = () => { menu.hidden = false; };
      menu.onclick = async ({target}) => {
        menu.hidden = true;
        await send(this.dataset.name, target.textContent);
        button.textContent = target.textContent;
      };
    }
  });
</script>"""


def test_a_menu_in_a_shadow_root_in_a_frame(repeats, other, data):
    cell = '<state-menu data-name="{}" data-value="{}"></state-menu>'.format
    other.pages["/"] = "<h1>Hotel</h1><iframe src=/rooms width=700 height=500></iframe>"
    other.pages["/rooms"] = lambda _: rooms(data, cell) + MENU
    body = """
        page.locator("iframe").content_frame.get_by_role("row", name="Birch Room").get_by_role("button").click()
        page.locator("iframe").content_frame.get_by_role("menuitem", name="Booked").click()
    """
    tasklet = repeats(body, "Mark Birch Room as Booked", "Mark Cedar Room as Closed")
    assert list(data.values()) == ["Free", "Booked", "Closed"]
    assert tasklet.sentence == "Mark {room} as {state}"


@pytest.mark.slow
def test_a_field_in_a_frame_that_the_page_around_it_saves(repeats, other, data):
    save = "send('Motto', frames[0].document.querySelector('input').value)"
    other.pages["/"] = f'{SEND}<iframe src=/editor></iframe><button onclick="{save}">Save</button>'
    other.pages["/editor"] = lambda _: f'<label>Motto <input value="{data.get("Motto", "None")}">'
    body = """
        page.locator("iframe").content_frame.get_by_label("Motto").fill("Rest well")
        page.get_by_role("button", name="Save").click()
    """
    repeats(body, 'Change the motto to "Rest well"', 'Change the motto to "Stay on"')
    assert data["Motto"] == "Stay on"


@pytest.mark.slow
@pytest.mark.parametrize(
    "reply", ["<p>Saved", "<script>opener.location.reload(); close()</script>"]
)
def test_a_form_in_a_popup(repeats, other, data, reply):
    button = """<button onclick="window.open('/edit?name={}')">Edit</button>""".format
    other.pages["/"] = lambda _: rooms(data, button)
    back = "<input type=hidden name=back value=/saved>"
    other.pages["/edit"] = lambda got: form(got.query["name"], data[got.query["name"]], back)
    other.pages["/saved"] = reply
    body = """
        with page.expect_popup() as page1_info:
            page.get_by_role("row", name="Birch Room").get_by_role("button").click()
        page1 = page1_info.value
        page1.get_by_label("Note").fill("Needs paint")
        page1.get_by_role("button", name="Save").click()
        page1.close()
    """
    repeats(body, 'Note "Needs paint" on Birch Room', 'Note "Leaks" on Cedar Room')
    assert list(data.values()) == ["Free", "Needs paint", "Leaks"]


@pytest.mark.slow
@pytest.mark.parametrize("is_hidden", [False, True])
def test_an_upload(repeats, other, tmp_path, is_hidden):
    def page(request):
        names = re.findall(r'filename="(.*?)"', "".join(sent.body for sent in other.writes))
        picker = '<input type=file name=plan aria-label="Floor plan">'
        if is_hidden:
            picker = """<input type=file name=plan hidden aria-label="Floor plan" onchange="form.submit()">
                <button type=button onclick="form.plan.click()">Add a plan</button>"""
        listed = "".join(f"<li>{name}" for name in names)
        return f"<h1>Plans</h1><ul>{listed}</ul><form method=post enctype=multipart/form-data>{picker}<button>Upload</button></form>"

    other.pages["/"] = page
    for name in ("east", "west"):
        (tmp_path / f"{name}.txt").write_text(f"The {name} wing")
    lines = [
        'page.locator("input").set_input_files("east.txt")',
        'page.get_by_text("Upload").click()',
    ]
    if is_hidden:
        lines = ['page.get_by_text("Add a plan").click()', lines[0]]
    tasklet = repeats(
        "\n".join(lines), f"Upload {tmp_path}/east.txt", f"Upload {tmp_path}/west.txt"
    )
    assert ["The west wing" in sent.body for sent in other.writes] == [False, True]
    assert "floor_plan: File" in tasklet.code and "Add a plan" not in tasklet.code


EDITOR = """<script>
  addEventListener("dblclick", ({target}) => {
    target.innerHTML = `<input value="${target.textContent}">`;
    target.firstChild.select();
    target.onkeydown = async ({key, target: {value}}) => {
      if (key === "Enter") await send(target.parentNode.firstChild.textContent, (target.textContent = value));
    };
  });
</script>"""


@pytest.mark.slow
def test_a_cell_that_a_double_click_opens(repeats, other, data):
    other.pages["/"] = lambda _: rooms(data, lambda _, value: value) + EDITOR
    body = """
        page.get_by_role("row", name="Birch Room").get_by_role("cell").nth(1).dblclick()
        page.get_by_role("textbox").fill("Booked")
        page.get_by_role("textbox").press("Enter")
    """
    repeats(body, "Set the state of Birch Room to Booked", "Set the state of Cedar Room to Closed")
    assert list(data.values()) == ["Free", "Booked", "Closed"]


DRAGGING = """<script>
  let held;
  ondragstart = ({target}) => { held = target; };
  ondragover = (event) => event.preventDefault();
</script>"""


@pytest.mark.slow
def test_a_card_that_is_dragged_into_a_column(repeats, other, data):
    def lane(state):
        cards = "".join(f"<div draggable=true>{name}</div>" for name in data if data[name] == state)
        drop = f"this.append(held); send(held.textContent, '{state}')"
        return f'<section style="width: 200px; height: 200px" ondrop="{drop}"><h2>{state}</h2>{cards}</section>'

    other.pages["/"] = lambda _: (
        f'{SEND}{DRAGGING}<h1>Rooms</h1><div style="display: flex">{"".join(map(lane, ["Free", "Booked", "Closed"]))}</div>'
    )
    body = 'page.get_by_text("Birch Room").drag_to(page.locator("section").nth(1))'
    repeats(body, "Move Birch Room to Booked", "Move Cedar Room to Closed")
    assert list(data.values()) == ["Free", "Booked", "Closed"]


@pytest.mark.slow
def test_a_row_that_is_dragged_above_another(repeats, other, data):
    data.clear()
    data["order"] = "Alder Room,Birch Room,Cedar Room,Dune Room"
    drop = "event.target.before(held); send('order', String([...this.children].map((li) => li.textContent)))"
    other.pages["/"] = lambda _: (
        f'{SEND}{DRAGGING}<h1>Round</h1><ul ondrop="{drop}">'
        + "".join(f"<li draggable=true>{name}</li>" for name in data["order"].split(","))
    )
    body = 'page.get_by_text("Dune Room").drag_to(page.get_by_text("Birch Room"))'
    repeats(body, "Put Dune Room above Birch Room", "Put Cedar Room above Dune Room")
    assert data["order"] == "Alder Room,Cedar Room,Dune Room,Birch Room"


@pytest.mark.slow
def test_a_field_that_saves_itself_as_one_types(repeats, other, data):
    other.pages["/"] = lambda _: (
        f"""{SEND}<label>Note <input value="{data["Alder Room"]}" oninput="send('Alder Room', value)"></label>"""
    )
    body = 'page.get_by_label("Note").fill("Leaks")'
    repeats(body, 'Change the note to "Leaks"', 'Change the note to "Dry"')
    assert data["Alder Room"] == "Dry"


@pytest.mark.slow
def test_one_box_of_several_is_no_record(repeats, other, data):
    def page(_):
        boxes = "".join(
            f"""<label style="display: block"><input type=checkbox {"checked" * (value == "true")} onchange="send('{name}', String(checked))"> {name}</label>"""
            for name, value in data.items()
        )
        return f"{SEND}<h1>Heating</h1><fieldset>{boxes}</fieldset>"

    other.pages["/"] = page
    repeats('page.get_by_label("Birch Room").check()', "Heat Birch Room", "Heat Cedar Room")
    assert list(data.values()) == ["Free", "true", "true"]


def test_a_menu_that_is_a_table_gives_no_parameter(repeats, other, data):
    rows = "".join(
        f"<tr><th><a href=/{name}/>{name.title()}</a><td><a href=/{name}/>Change</a>"
        for name in ("guests", "rooms", "invoices")
    )
    other.pages["/"] = f"<h1>Hotel</h1><table><thead><tr><th>Model<th>Link<tbody>{rows}</table>"
    other.pages["/invoices/"] = "<h1>Invoices</h1>" + "".join(
        f'<p><a href="/invoice?name=INV-{number}">INV-{number}</a>' for number in (1049, 1058)
    )
    back = "<input type=hidden name=back value=/>"
    other.pages["/invoice"] = lambda got: form(
        got.query["name"], data.get(got.query["name"], "None"), back
    )
    body = """
        page.get_by_role("link", name="Invoices").click()
        page.get_by_role("link", name="INV-1058").click()
        page.get_by_label("Note").fill("Chased by phone")
        page.get_by_role("button", name="Save").click()
    """
    repeats(body, 'Note "Chased by phone" on invoice INV-1058', 'Note "Paid" on invoice INV-1049')
    assert (data["INV-1058"], data["INV-1049"]) == ("Chased by phone", "Paid")


@pytest.mark.slow
def test_rows_are_counted_unless_a_condition_is_left_over(office, home, tmp_path):
    script = script_file(tmp_path, office.url, 'page.get_by_role("link", name="Customers").click()')

    def recorded(task):
        return trodden.record(task=task, script=script, yes=True, home=home)

    assert recorded("How many customers are in the South region?").answer == ("6",)
    assert recorded("How many customers owe us money?").status == "unsure"
    assert recorded("How many phones for the customer Aspen Foods?").status == "unsure"


@pytest.mark.slow
def test_a_picker_is_one_step_and_a_filled_in_dialog_none(repeats, other, data):
    other.pages["/"] = lambda _: (
        f"""{SEND}<h1>Alder Room</h1>
        <button onclick="floor.value = 'Second'; editor.hidden = false">Edit</button>
        <form id=editor hidden onsubmit="send('Alder Room', state.value); return false">
          <label>Floor <select id=floor name=floor><option>First<option>Second</select></label>
          <label>State <input id=state name=state value="{data["Alder Room"]}" onclick="picker.hidden = false"></label>
          <button>Save</button></form>
        <div id=picker hidden><select aria-label=Group><option>Open<option>Shut</select>
          <b onclick="state.value = 'Booked'; state.dispatchEvent(new Event('change'))">Booked</b></div>"""
    )
    body = """
        page.get_by_text("Edit").click()
        page.get_by_label("State").click()
        page.get_by_label("Group").select_option("Shut")
        page.get_by_text("Booked").click()
        page.get_by_text("Save").click()
    """
    tasklet = repeats(body, "Set the state to Booked", "Set the state to Closed")
    assert (tasklet.sentence, data["Alder Room"]) == ("Set the state to {state}", "Closed")
