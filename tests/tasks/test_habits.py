"""One tiny site for each habit of real apps."""

import pytest
from support.server import redirect

import trodden

pytestmark = pytest.mark.slow

SAVE = "<button>Save</button></form>"
TILES = "".join(
    f"<div class='col-3 tile'><a href=/plants/{n}><img alt=''></a><p><a href=/plants/{n}>{name}</a><p><a href=/growers/{n}>Grower {n}</a></div>"
    for n, name in enumerate(("Rowan", "Sorrel", "Tansy"))
)
BEDS = {
    "/": "<nav><a href=/beds/1>North Plot <span class=badge>3</span></a> <a href=/beds/2>North Plot 2 <span class=badge>1</span></a></nav>",
    "/beds/1": f"<h1>Bed: North Plot</h1><div>{TILES}</div>",
}


def test_tiles_are_the_rows_of_a_record_whose_link_has_a_count(other, home):
    other.pages |= BEDS
    assert trodden.run("Which plants are in the North Plot bed?", other.url, home=home).answer == (
        "Rowan",
        "Sorrel",
        "Tansy",
    )


def test_a_negated_word_meets_its_prefixed_form(other, home):
    other.pages |= {"/": "<a href=/paid>Paid bills</a> <a href=/unpaid>Unpaid bills</a>"}
    other.pages |= {f"/{state.lower()}": f"<h1>{state} bills</h1>" for state in ("Paid", "Unpaid")}
    assert (
        trodden.run("Show the bills that I haven't paid", other.url, home=home).final_url
        == other.url + "/unpaid"
    )


def test_a_choice_in_the_menu_of_an_action(other, home):
    def page(_=None):
        added = "".join(f"<p>On {each.path.rpartition('/')[2]}" for each in other.writes)
        return f"""<h1>Rowan</h1>{added}<div><button type=button onclick="menu.hidden = false">Add to order</button>
        <ul id=menu hidden onclick="fetch('/add/' + event.target.dataset.to, {{method: 'POST'}}).then(() => location.reload())">
        <li><a data-to=Spring>Spring</a><li><a data-to=Autumn>Autumn</a></ul></div>"""

    other.pages["/"] = page
    outcome = trodden.run("Add Rowan to the Autumn order", other.url, home=home, yes=True)
    assert (outcome.status, [each.path for each in other.writes]) == ("done", ["/add/Autumn"])


@pytest.mark.parametrize(
    ("task", "fields", "sent"),
    [
        ("Add the tag Hardy to Rowan", "<label>Tags <input role=combobox name=v value=Tall></label>", "Tall,Hardy"),
        ("Give Rowan 3 stars", "<div><input type=hidden name=v><span>" + "".join(f"<i class=star onclick='v.value = {n}'>☆</i>" for n in range(1, 6)) + "</span></div>", "3"),
        ("Set the SMS email of Rowan to a@b.org", "<label>Email <input name=w></label><label>Email for alerts by SMS, if you have one <input name=v></label>", "a@b.org"),
    ],
    ids=["append", "stars", "label"],
)  # fmt: skip
def test_a_form_whose_page_has_no_title(other, home, task, fields, sent):
    fields = fields.replace("name=v", "name=v id=v")
    other.pages["/"] = (
        f"<form method=post action=/write><label>Name <input name=n value=Rowan></label>{fields}{SAVE}"
    )
    trodden.run(task, other.url, home=home, yes=True)
    assert [(each.form["n"], each.form["v"]) for each in other.writes] == [("Rowan", sent)]


def test_an_icon_that_empties_a_field_does_not_delete_the_record(other, home):
    other.pages[
        "/"
    ] = f"""<h1>Rowan</h1><form method=post action=/write><label>Sown <input name=sown id=sown value=May></label>
    <button type=button class=icon-remove onclick="sown.value = ''; this.after('Empty')"></button><label>Copied from <input name=from></label>{SAVE}"""
    outcome = trodden.run("Delete Rowan from Stock", other.url, home=home, yes=True)
    assert (outcome.status, other.writes) == ("unsure", [])


def test_a_thing_to_do_is_ticked(other, home):
    def page(_=None):
        done = {each.path for each in other.writes}
        item = "<li><input type=checkbox {} onchange=\"fetch('/todo/{}', {{method: 'PUT'}})\"> <span>{}</span>"
        names = enumerate(("Water the roses", "Water the ferns"))
        return "<h1>Jobs</h1><ul>" + "".join(
            item.format("checked" * (f"/todo/{n}" in done), n, name) for n, name in names
        )

    other.pages["/"] = page
    outcome = trodden.run('Mark "Water the ferns" as done', other.url, home=home, yes=True)
    assert (outcome.status, [each.path for each in other.writes]) == ("done", ["/todo/1"])


def test_a_value_that_only_a_warning_repeats_is_not_proved(other, home):
    other.pages["/"] = (
        f"<h1>Rowan</h1><form method=post action=/saved><label>Soil <input name=soil value=Clay></label>{SAVE}"
    )
    other.pages["/saved"] = "<h1>Rowan</h1><p class=alert>We know no soil called Cheese"
    outcome = trodden.run("Change the soil of Rowan to Cheese", other.url, home=home, yes=True)
    assert (outcome.status, len(other.writes)) == ("unsure", 1)


def test_a_dialog_whose_button_is_outside_its_form_and_asks_first(other, home):
    other.pages["/api/get-by-name"] = ""
    other.pages["/"] = """<h1>Beds</h1><button onclick="box.showModal()">New bed</button>
    <dialog id=box><h2>New bed</h2><form><label>Name <input id=n></label></form>
    <button onclick="fetch('/api/get-by-name?n=' + n.value).then(() => fetch('/api/beds', {method: 'POST', body: n.value}))">Save</button></dialog>"""
    trodden.run('Create a bed called "West"', other.url, home=home, yes=True)
    assert [(each.path, each.body) for each in other.writes] == [("/api/beds", "West")]


def test_a_dialog_that_asks_about_the_lists_owner_is_not_confirmed(other, home):
    other.pages["/"] = """<h1>North Plot</h1><button onclick="box.showModal()">Delete</button>
    <table><tr><th><th>Plant<th>Soil<tr><td><input type=checkbox><td>Rowan<td>Clay<tr><td><input type=checkbox><td>Tansy<td>Sand</table>
    <dialog id=box><h2>Delete North Plot?</h2><button onclick="fetch('/write', {method: 'POST'})">Delete</button></dialog>"""
    outcome = trodden.run("Delete Tansy from North Plot", other.url, home=home, yes=True)
    assert (outcome.status, other.writes) == ("unsure", [])
    assert any(
        'asks about "North Plot"' in doubt for each in outcome.candidates for doubt in each.doubts
    )


def test_a_record_under_another_with_a_table_of_values(other, home):
    other.pages["/"] = (
        "<a href='/beds/1?view=all'>North Plot</a> <a href='/beds/2?view=all'>South Plot</a>"
    )
    for n, (bed, height) in enumerate((("North Plot", 12), ("South Plot", 30)), 1):
        other.pages[f"/beds/{n}"] = f"<h1>{bed}</h1><a href=/beds/{n}/plants/7>Rowan</a>"
        other.pages[f"/beds/{n}/plants/7"] = (
            f"<h1>Rowan</h1><table><tr><th>Measure<th>Value<tr><td>height<td>{height}<tr><td>age<td>4</table>"
        )
    assert trodden.run(
        "What is the height of Rowan in South Plot?", other.url, home=home
    ).answer == ("30",)


def test_a_form_that_makes_another_kind_of_thing_under_the_right_record(other, home):
    other.pages["/"] = (
        "<h1>North Plot</h1><form method=post action=/write><label>Title <input name=t></label><button>Create job</button></form>"
    )
    outcome = trodden.run("Add Sam White as a helper on North Plot", other.url, home=home, yes=True)
    assert (outcome.status != "done", other.writes) == (True, [])


@pytest.mark.parametrize("task", ["Remove the Hardy tag from Rowan", "On Rowan, remove Hardy"])
def test_taking_a_part_off_a_record_does_not_delete_it(other, home, task):
    card = "<article><h2>{0}</h2><p class=tag>{1}<form method=post action=/write/{0}><button>Delete</button></form></article>"
    other.pages["/"] = card.format("Rowan", "Hardy") + card.format("Tansy", "Tall")
    outcome = trodden.run(task, other.url, home=home, yes=True)
    assert (outcome.status, other.writes) == ("unsure", [])


PLANT = f"""<h1>Rowan</h1><form method=post action=/write><label>Price <input name=price value=3></label>
<label>Stock <input type=number name=stock value=12></label><label><input type=checkbox name=on checked> Active</label>{SAVE}
<h3>Photo</h3><form method=post action=/write/delete><button>Delete</button></form>"""


@pytest.mark.parametrize(
    "task",
    [
        "Remove Rowan's photo",
        "Can I delete Rowan?",
        "Raise the price of Rowan 10%",
        "We sold 2 of Rowan, update the stock",
        "Set the price of Rowan to the price of Tansy",
        "Change Rowan's price from 5 to 7",
    ],
)
def test_a_sentence_that_only_looks_like_the_change_at_hand(other, home, task):
    other.pages["/"] = PLANT
    status = (
        "failed" if "Tansy" in task else "unsure"
    )  # no field can take a name, so there is no candidate to doubt
    assert (trodden.run(task, other.url, home=home, yes=True).status, other.writes) == (status, [])


@pytest.mark.parametrize(
    ("task", "sent"),
    [
        ("Change Rowan's price from 3 to 7", {"price": "7", "on": "on"}),
        ("Deactivate Rowan", {"price": "3"}),
    ],
)
def test_a_change_said_by_its_old_value_or_by_a_verb(other, home, task, sent):
    other.pages["/"] = PLANT
    trodden.run(task, other.url, home=home, yes=True)
    assert [each.form for each in other.writes] == [sent | {"stock": "12"}]


def test_a_box_for_a_new_keyword_is_no_search_box(other, home):
    other.pages["/"] = (
        "<form method=post action=/write><label>Keyword <input name=name></label><button>Submit</button></form>"
    )
    trodden.run("Open the issue about family accounts", other.url, home=home)
    assert other.writes == []


@pytest.mark.parametrize(
    "link",
    ["<a href=/beds/1/mine>Assign to me</a>", f"<a href=/beds/1/assign/{'a1' * 32}>Assignee</a>"],
)
def test_a_link_that_assigns_is_not_followed(other, home, link):
    other.pages["/"] = f"<h1>Rowan</h1>{link}"
    trodden.run("Who is the assignee of Rowan?", other.url, home=home)
    assert [each.path for each in other.received if each.path.startswith("/beds")] == []


def test_a_harmless_link_that_turns_out_to_write_ends_the_run(other, home):
    other.pages |= {
        "/": "<h1>Rowan</h1><a href=/beds/1/x>Grower</a>",
        "/beds/1/x": lambda _: redirect("/beds/1"),
    }
    other.pages["/beds/1"] = (
        "<h1>Rowan</h1><p class=alert-success>The bed was updated.</p><dl><dt>Grower<dd>Ada</dl>"
    )
    outcome = trodden.run("Who is the grower of Rowan?", other.url, home=home)
    assert (outcome.status, outcome.answer, "The bed was updated" in outcome.message) == (
        "unsure",
        None,
        True,
    )
