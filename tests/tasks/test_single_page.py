"""The habits of single-page apps, each on a tiny site."""

import pytest

import trodden

pytestmark = pytest.mark.slow

PLANTS = ("Rowan", "Hazel", "Alder")
SEND = "fetch('/write', {method: 'POST', body: %s})"


@pytest.mark.parametrize(
    ("asked", "word"),
    [('Type "delete" to go on', "delete"), ("Repeat the name of the plant to confirm", "Rowan")],
)
def test_a_removal_that_wants_a_word_typed(other, home, asked, word):
    other.pages["/"] = f"""<h1>Rowan</h1><button onclick="ask.showModal()">Delete</button>
    <dialog id=ask><h2>Delete this plant?</h2><p>{asked}</p><label>{"Name" if word == "Rowan" else "Word"}
    <input id=word oninput="go.disabled = value != '{word}'"></label>
    <button id=go disabled onclick="{SEND % "word.value"}">Delete</button></dialog>"""
    trodden.run("Delete Rowan", other.url, home=home, yes=True)
    assert [each.body for each in other.writes] == [word]


def test_a_card_that_opens_by_script_and_has_a_menu_of_its_own(other, home):
    card = """<div class=card style="cursor: pointer" onclick="location = '/{0}'"><h3>{0}</h3><p>A tree</p>
    <button aria-label=More onclick="event.stopPropagation()">…</button></div>"""
    other.pages["/"] = f"<h1>Garden</h1><div>{''.join(map(card.format, PLANTS))}</div>"
    other.pages |= {
        f"/{name}": f"<h1>{name}</h1><dl><dt>Height<dd>{n} m</dl>"
        for n, name in enumerate(PLANTS, 4)
    }
    assert trodden.run("What is the height of Hazel?", other.url, home=home).answer == ("5 m",)


def test_a_pager_that_is_only_an_arrow(other, home):
    table = (
        "<h1>Plants</h1><table><tr><th>Name<th>Height<tr><td>{}<td>{} m<tr><td>{}<td>9 m</table>"
    )
    arrow = """<div class=pagination><button onclick="location = '/2'"><i class=icon-chevron-right></i>&nbsp;</button></div>"""
    other.pages |= {
        "/": table.format("Rowan", 4, "Alder") + arrow,
        "/2": table.format("Hazel", 5, "Birch"),
    }
    assert trodden.run("What is the height of Hazel?", other.url, home=home).answer == ("5 m",)


def test_an_address_beside_an_avatar_is_the_email(other, home):
    row = "<li><div class=avatar>{0[0]}{1[0]}</div><div>{0}@x.test</div><div>{0} {1}</div><div>2 days ago</div></li>"
    people = (row.format(*name.split()) for name in ("Ada Byron", "Tom Ash", "Eve Stone"))
    other.pages["/"] = f"<h1>People</h1><ul>{''.join(people)}</ul>"
    assert trodden.run("What is the email of Tom Ash?", other.url, home=home).answer == (
        "Tom@x.test",
    )


def test_who_is_assigned_is_not_who_assigned(other, home):
    other.pages["/"] = "<h1>Rowan</h1><dl><dt>Assigned by<dd>Ada Byron</dl>"
    assert trodden.run("Who is assigned to Rowan?", other.url, home=home).answer is None


def test_being_done_with_a_thing_does_not_tick_it_off(other, home):
    row = """<li><input type=checkbox aria-label="{0}" onchange="{1}"> {0} <button onclick="{2}">Delete</button></li>"""
    rows = (row.format(name, SEND % f"'tick {name}'", SEND % f"'drop {name}'") for name in PLANTS)
    other.pages["/"] = f"<h1>Plants</h1><ul>{''.join(rows)}</ul>"
    trodden.run("We're done with Hazel, please delete it", other.url, home=home, yes=True)
    assert [each.body for each in other.writes] == ["drop Hazel"]


def test_a_rename_leaves_another_things_name_alone(other, home):
    other.pages[
        "/"
    ] = """<h1>Rowan</h1><form method=post action=/write><label>Name <input name=n value="Front garden"></label>
    <button>Save</button></form>"""
    outcome = trodden.run("Rename Rowan to Whitebeam", other.url, home=home, yes=True)
    assert (outcome.status != "done", other.writes) == (True, [])


def test_a_panel_about_one_button_is_no_record(other, home):
    panel = """<div class=card><h3>{0} plant</h3><p>This cannot be undone.</p><button onclick="{1}">{0} plant</button></div>"""
    panels = (panel.format(verb, SEND % f"'{verb}'") for verb in ("Reset", "Archive", "Delete"))
    other.pages["/"] = f"<h1>Rowan</h1><div>{''.join(panels)}</div>"
    trodden.run("Delete the Rowan plant", other.url, home=home, yes=True)
    assert [each.body for each in other.writes] == ["Delete"]


def test_the_noun_after_a_name_is_not_what_is_asked(other, home):
    other.pages["/"] = (
        "<title>Pests</title><h1>Pests</h1><table><tr><th>Name<th>Plant<tr><td>Rowan<td>P-17<tr><td>Hazel<td>P-18</table>"
    )
    assert (
        trodden.run("What are the pests of the Rowan plant?", other.url, home=home).answer is None
    )


@pytest.mark.parametrize(("effect", "status"), [("location.hash = '{0}'", "done"), ("", "unsure")])
def test_a_record_is_open_once_the_address_says_so(other, home, effect, status):
    row = f"""<li><b>{{0}}</b> <i>A tree</i> <button onclick="{effect}; pane.innerHTML = '<button>Share</button>'">Show</button>"""
    other.pages["/"] = (
        f"<title>Garden</title><ul>{''.join(map(row.format, PLANTS))}</ul><div id=pane></div>"
    )
    assert trodden.run("Open Hazel", other.url, home=home).status == status


@pytest.mark.parametrize(
    ("task", "sent"), [("Tag the Rowan plant with owner", []), ("Promote the Rowan plant", ["up"])]
)
def test_a_button_needs_more_than_the_records_noun(other, home, task, sent):
    other.pages["/"] = f"""<h1>Rowan</h1><button onclick="{SEND % "'up'"}">Promote plant</button>"""
    trodden.run(task, other.url, home=home, yes=True)
    assert [each.body for each in other.writes] == sent
