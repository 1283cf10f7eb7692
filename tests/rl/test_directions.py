import pytest
from support.server import in_loop

import trodden
from trodden.api.calls import settings_for
from trodden.core.errors import StepError
from trodden.scheduler.run import Run
from trodden.solvers.search.directed.following import Follower
from trodden.solvers.search.directed.solver import DirectedSolver
from trodden.solvers.search.language.directions import directions_of, is_step_by_step
from trodden.solvers.search.language.sentence import Sentence
from trodden.store.database import Store

STEPS = "Click Customers, click Elm Bakery, type 7500 in Credit limit, select West from Region, untick Newsletter and click Save"
NOTE = "<p id=note></p><script>const say = (text) => { note.textContent += text + ' ' }</script>"
ROWS = (
    "<table><tr><th>Name<th>Do"
    + "".join(
        f"<tr><td>{name}<td><button onclick='say(`{name}`)'>Ping</button>"
        for name in ("Ada", "Kim")
    )
    + "</table>"
)


def followed(driver, task):
    """The follower's doubts."""
    driver.tab.window.brisk, follower = True, Follower(sentence := Sentence(task))
    while move := follower.next(driver.page):
        in_loop(driver.tab.act(move.choice.action(driver.page, sentence)))
    return follower.doubts


@pytest.mark.slow
def test_directions_are_approved_proved_and_kept(run, office, home):
    held = run(STEPS.replace("Elm Bakery", "Dune Travel").replace("West", "South"), yes=False)
    assert (held.status, office.writes) == ("needs_approval", [])
    assert trodden.replay(held.tasklet, yes=True, home=home).status == "done"
    done = run(STEPS.replace("Elm Bakery", "Cedar Tools").replace("West", "North"))
    assert (done.status, done.tier, len(office.writes)) == ("done", "library", 2)
    assert (
        office.customer("Cedar Tools").items()
        >= {"credit_limit": "7500", "region": "North", "newsletter": ""}.items()
    )


@pytest.mark.parametrize(
    "task",
    [
        "Type 5 in Deposit",
        "Type 5 in Deposit and click Save if it is empty",
        "Type 5 and click Save",
    ],
)
def test_directions_that_save_nothing_or_leave_a_guess_are_not_done(office, home, task):
    run, sentence = (
        Run(Store(home), settings_for(office.url + "/customers/1", {"yes": True})),
        Sentence(task),
    )
    outcome = in_loop(run._attempt(task, lambda tiers: [DirectedSolver(tiers._job, sentence)]))
    assert (outcome.status, office.writes) == ("unsure", [])


@pytest.mark.parametrize(
    ("task", "is_steps"),
    [
        ('Click "Save and close"', True),
        ("For Acme, press Delete", True),
        ("Rename Acme to Apex and click Save", False),
        ("Open the page for milestone 2.1", False),
        ("What type of account is Acme?", False),
        ('Post a notice that says "click here"', False),
    ],
)
def test_only_a_list_of_gestures_is_taken_for_directions(task, is_steps):
    assert is_step_by_step(directions_of(Sentence(task))) == is_steps


@pytest.mark.parametrize(
    ("page", "task", "noted"),
    [
        (ROWS, "Click Ping for Kim", "Kim"),
        (ROWS, "Click the second button", "Kim"),
        (
            "<details><summary>A</summary><button>No</button></details><details><summary>B</summary><button onclick='say(1)'>Yes</button></details>",
            'Click "Yes"',
            "1",
        ),
        (
            "<li class=card style='cursor:pointer'><b>Ada</b> <i class=trash style='display:inline-block;width:9px;height:9px'></i><script>document.querySelector('i').addEventListener('click', () => say('gone'))</script>",
            "Click the trash icon",
            "gone",
        ),
        ("<input type=time onchange='say(value)'>", "Type 3:48 PM in the field", "15:48"),
        (
            "<dl><dt>Code<dd>X-17</dl><label>Copy <input onchange='say(value)'></label>",
            "Type the value of Code into Copy",
            "X-17",
        ),
        (
            "<textarea>one two</textarea><input onchange='say(value)'>",
            "Copy the text from the text area and paste it into the field",
            "one two",
        ),
        (
            "<label>User <input onchange='say(value)'></label><label>Town <input onchange='say(`in ${value}`)'></label>",
            'Enter the town "Ely" and the user "kim"',
            "in Ely kim",
        ),
        (
            "<label>Q <input onkeydown='if (event.key == `Enter`) say(value)'></label>",
            "Fill Q with tea and press Enter",
            "tea",
        ),
        (
            "<textarea rows=2 onscroll='say(scrollTop > 0)'>1\n2\n3\n4\n5\n6</textarea>",
            "Scroll the text area to the bottom",
            "true",
        ),
    ],
    ids=lambda given: given[:30],
)
def test_each_kind_of_direction(browse, page, task, noted):
    driver = browse(page + NOTE)
    assert followed(driver, task) == []
    assert driver.page.text.split("\n")[-1] == noted


def test_a_guess_is_a_doubt_and_a_missing_control_an_error(browse):
    driver = browse(ROWS + NOTE)
    assert "several controls fit" in followed(driver, "Click Ping")[0]
    assert "twice" in followed(driver, "Click Ping twice for Ada")[0]
    with pytest.raises(StepError, match="Pong"):
        followed(driver, "Click Pong")


@pytest.mark.parametrize(
    "late",
    [
        "setTimeout(show, 80)",
        "requestAnimationFrame(() => requestAnimationFrame(show))",
        "fetch('/').then(show)",
        "location = '/next'",
    ],
)
def test_a_brisk_window_still_waits_for_what_a_click_began(browse, server, late):
    server.pages["/next"] = "Shown"
    driver = browse(
        f'<button onclick="{late}">Go</button><script>const show = () => document.body.append("Shown")</script>'
    )
    driver.tab.window.brisk = True
    assert "Shown" in driver.do("click", "Go").after.text
