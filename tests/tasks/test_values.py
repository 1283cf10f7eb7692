"""Values that follow from what a field holds already."""

import pytest

import trodden

START = {
    "name": "Rowan",
    "price": "3.50",
    "stock": "12",
    "phone": "555-0101",
    "tags": "Tall, Hardy",
    "owner": "1",
}


@pytest.fixture
def plant(other):
    def page(_=None):
        now = START | (other.writes[-1].form if other.writes else {})
        boxes = "".join(
            f"<label>{name.title()} <input name={name} value='{now[name]}'></label>"
            for name in [*START][:-1]
        )
        people = [
            ("0", "Nobody"),
            ("1", "Priya Nair"),
            ("2", "Tom Ashford"),
            ("3", "Tom Berger"),
            ("4", "Yara Aziz"),
        ]
        options = "".join(
            f"<option value={n} {'selected' * (n == now['owner'])}>{name}" for n, name in people
        )
        return f"""<h1>Rowan</h1><form method=post action=/write>{boxes}
        <label>Owner <select name=owner>{options}</select></label><button>Save</button></form>"""

    other.pages["/"] = page
    return other


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "changed"),
    [
        ("Raise the price of Rowan by 1.25", {"price": "4.75"}),
        ("Reduce Rowan's stock by 5", {"stock": "7"}),
        ("Add 5 to the stock of Rowan", {"stock": "17"}),
        ("Clear the phone of Rowan", {"phone": ""}),
        ("Remove Rowan's owner", {"owner": "0"}),
        ("Remove the tag Tall from Rowan", {"tags": "Hardy"}),
        ("Change the owner of Rowan to Yara", {"owner": "4"}),
    ],
)
def test_the_new_value_is_worked_out_and_proved(plant, home, task, changed):
    outcome = trodden.run(task, plant.url, home=home, yes=True)
    assert (outcome.status, [START | each.form for each in plant.writes]) == (
        "done",
        [START | changed],
    )


@pytest.mark.parametrize(
    "task", ["Change the owner of Rowan to Tom", "Remove the tag Short from Rowan"]
)
def test_a_name_that_two_have_or_an_item_that_is_not_there(plant, home, task):
    assert (trodden.run(task, plant.url, home=home, yes=True).status != "done", plant.writes) == (
        True,
        [],
    )


@pytest.mark.slow
def test_a_stored_rise_is_not_taken_for_a_cut(plant, home):
    for task in (
        "Increase the stock of Rowan by 5",
        "Increase the stock of Rowan by 2",
        "Decrease the stock of Rowan by 1",
    ):
        trodden.run(task, plant.url, home=home, yes=True)
    assert [each.form["stock"] for each in plant.writes] == ["17", "19", "18"]


def test_emptying_a_field_is_not_taken_for_deleting_its_record(plant, home):
    for task in ("Delete the phone of Rowan", "Delete Rowan"):
        outcome = trodden.run(task, plant.url, home=home, yes=True)
    assert (outcome.status != "done", len(plant.writes)) == (True, 1)
