"""Lists that load as one scrolls, are edited in place, or are put in order by dragging."""

import json

import pytest

import trodden

ROW = "const row = n => `<td><a href=/parts/${n}>Part ${n}</a><td>${n % 3 ? 'Steel' : 'Brass'}`;"
HEAD = "<h1>Parts</h1><style>tr { height: 40px }</style>"
ENDLESS = f"""{HEAD}<table><thead><tr><th>Name<th>Metal<tbody id=rows></table><script>{ROW}
let shown = 0;
const more = () => {{ for (const end = Math.min(shown + 30, 90); shown < end; ) rows.insertRow().innerHTML = row(++shown) }};
addEventListener('scroll', () => scrollY + innerHeight > document.body.scrollHeight - 50 && more()); more()</script>"""
VIRTUAL = f"""{HEAD}<div id=view style="height: 400px; overflow: auto"><div id=all style="height: 3660px; box-sizing: border-box">
<table style="border-spacing: 0"><thead><tr><th>Name<th>Metal<tbody id=rows></table></div></div><script>{ROW}
view.onscroll = () => {{
  const from = Math.max(Math.floor(view.scrollTop / 40) - 2, 0);
  all.style.paddingTop = `${{40 * from}}px`;
  rows.innerHTML = Array.from({{length: Math.min(14, 90 - from)}}, (_, n) => `<tr>${{row(from + n + 1)}}`).join('');
}}; view.onscroll()</script>"""


@pytest.mark.slow
@pytest.mark.parametrize("page", [ENDLESS, VIRTUAL], ids=["endless", "virtual"])
def test_a_list_is_scrolled_to_its_end(other, home, page):
    other.pages["/"] = page
    assert trodden.run("How many parts are Brass?", other.url, home=home).answer == ("30",)
    assert trodden.run("What is the metal of Part 77?", other.url, home=home).answer == ("Steel",)


def test_a_grid_that_draws_a_row_in_two_parts_has_one_record_for_it(browse):
    def part(number, column, role, text):
        return f"<div role=row aria-rowindex={number}><div role={role} aria-colindex={column}>{text}</div></div>"

    heads = "<div role=row><div role=columnheader aria-colindex=1>Name</div><div role=columnheader aria-colindex=2>Size</div></div>"
    page = browse(
        f"<div role=grid>{heads}{part(2, 1, 'gridcell', 'Bolt')}{part(2, 2, 'gridcell', 'M8')}</div>"
    ).page
    assert [[(cell.header, cell.text) for cell in each.cells] for each in page.records] == [
        [("Name", "Bolt"), ("Size", "M8")]
    ]


def test_a_value_is_edited_in_its_cell(other, home):
    shelves = {"Bolt": "A1", "Nut": "B2"}

    def page(_):
        rows = "".join(
            f"<tr><td>{name}<td><a href=# onclick=\"return edit(this, '{name}')\">{at}</a>"
            for name, at in shelves.items()
        )
        return f"""<h1>Parts</h1><table><tr><th>Name<th>Shelf{rows}</table><script>function edit(link, name) {{
          document.body.insertAdjacentHTML('beforeend', `<form id=f><input id=box value=${{link.text}}><button>OK</button></form>`);
          f.onsubmit = () => (fetch('/write', {{method: 'POST', body: JSON.stringify({{[name]: box.value}})}}), false);
          box.focus(); return false }}</script>"""

    other.pages |= {
        "/": page,
        "/write": lambda request: shelves.update(json.loads(request.body)) or "",
    }
    outcome = trodden.run("Change the shelf of Nut to C7", other.url, home=home, yes=True)
    assert (outcome.status, shelves) == ("done", {"Bolt": "A1", "Nut": "C7"})


def test_a_row_is_dragged_to_its_place(other, home):
    order = ["Wash Up", "Dry Up", "Sweep Floor", "Lock Door"]

    def page(_):
        return f"""<h1>Chores</h1><ul id=list>{"".join(f"<li draggable=true style='height: 40px'>{name}" for name in order)}</ul><script>
          list.ondragstart = event => window.held = event.target; list.ondragover = () => false;
          list.ondrop = ({{target, offsetY}}) => {{
            target[offsetY < 20 ? 'before' : 'after'](held);
            fetch('/write', {{method: 'POST', body: JSON.stringify([...list.children].map(each => each.innerText))}}) }}</script>"""

    def write(request):
        order[:] = json.loads(request.body)
        return ""

    other.pages |= {"/": page, "/write": write}
    for task in ("Move Lock Door above Dry Up", "Move Sweep Floor above Wash Up"):
        outcome = trodden.run(task, other.url, home=home, yes=True)
    assert (outcome.status, outcome.tier, order) == (
        "done",
        "library",
        ["Sweep Floor", "Wash Up", "Lock Door", "Dry Up"],
    )


def test_a_dropdown_that_draws_only_what_is_in_view_is_scrolled(replay, other):
    other.pages["/"] = """<button role=combobox id=face onclick="list.hidden = false">Part</button>
        <div role=listbox id=list hidden style="height: 180px; overflow: auto">
        <div id=all style="height: 1800px; box-sizing: border-box"></div></div><script>
        const option = (n) => `<div role=option style="height: 30px">Part ${n}</div>`;
        list.onscroll = () => {
          const from = Math.floor(list.scrollTop / 30);
          all.style.paddingTop = `${30 * from}px`;
          const count = Math.min(8, 60 - from);
          all.innerHTML = Array.from({length: count}, (_, n) => option(from + n)).join('');
        };
        list.onclick = ({target}) => { face.textContent = target.textContent; list.hidden = true };
        list.onscroll()</script>"""
    outcome = replay("""
        def run(page):
            choose(page.get_by_role("combobox"), "Part 31")
            return page.get_by_role("combobox").inner_text()
    """)
    assert outcome.answer == ("Part 31",)
