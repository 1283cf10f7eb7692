"""Sub-goals from a reference run, and the observation of words, on pages written out as data."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from trodden.core.actions import Action
from trodden.core.page import Element, Notice, Snapshot
from trodden.core.trace import Step
from trodden.solvers.search.acting.locate import describe
from trodden.solvers.search.language.parameters import values_of
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.learning.choices import Choice, choices_on
from trodden.solvers.search.learning.forms import simulated
from trodden.solvers.search.learning.observing import WIDTHS, Observation
from trodden.solvers.search.reward.reference import ReferenceGoals


def control(role, name, **more):
    label = name if role == "textbox" else ""
    return Element(ref=name, role=role, name=name, label=label, path=f"/{name}", form="f", **more)


def link(name, path):
    return control("link", name, href=f"http://site{path}")


NEXT, LIMIT, CITY = (
    control("button", "Next", submits=True),
    *(control("textbox", name, tag="input") for name in ("Limit", "City")),
)
CUSTOMERS, ELM, OAK = link("Customers", "/all"), link("Elm", "/1"), link("Oak", "/2")
PAGES = {
    path: Snapshot(url=f"http://site{path}", text=path, elements=(CUSTOMERS, *elements))
    for path, elements in {
        "/": (ELM,),
        "/all": (ELM, OAK),
        "/1": (LIMIT, NEXT),
        "/2": (LIMIT, NEXT),
        "/city": (CITY, NEXT),
        "/review": (NEXT,),
    }.items()
}
ONWARD = {"/1": "/city", "/2": "/city", "/city": "/review", "/review": "/"}
RIGHT = [CUSTOMERS, ELM, (LIMIT, "75"), NEXT, (CITY, "Ely"), NEXT]


def walked(moves):
    """A move is a control to click, a field with a value, or "back"."""
    trace, page, history = [], PAGES["/"], []
    for move in moves:
        element = move[0] if isinstance(move, tuple) else move
        if move == "back" and history:
            trace.append(Step(action=Action(kind="back"), before=page, after=history.pop()))
        elif move == "back" or element.ref not in page.element_by_ref:
            continue
        elif isinstance(move, tuple):
            trace.append(simulated(page, Choice("type", element, move[1])))
        else:
            history.append(page)
            path = element.href.removeprefix("http://site") or ONWARD[page.text]
            click = Action(kind="click", target=describe(element))
            trace.append(Step(action=click, before=page, after=PAGES[path]))
        page = trace[-1].after
    return tuple(trace)


REFERENCE = [step.action for step in walked([*RIGHT, NEXT])]


def held(trace, steps=REFERENCE):
    """How many sub-goals hold after each step."""
    goals = ReferenceGoals(steps, ["Elm", "75", "Ely"])
    return [
        sum(goal.holds for goal in goals.on(step.after, trace[: at + 1]))
        for at, step in enumerate(trace)
    ]


def test_each_step_of_the_reference_earns_one_though_its_pages_share_a_button():
    assert held(walked(RIGHT)) == [1, 2, 3, 4, 5, 6]


def test_a_short_cut_to_the_record_earns_the_steps_that_it_saves():
    assert held(walked(RIGHT[1:3])) == [2, 3]


def test_another_records_form_earns_nothing():
    assert held(walked([CUSTOMERS, OAK, *RIGHT[2:]])) == [1, 0, 0, 0, 0, 0]


def test_going_on_with_a_wrong_value_earns_nothing_and_can_be_put_right():
    assert held(walked([ELM, (LIMIT, "Ely"), NEXT, "back", *RIGHT[2:4]])) == [2, 2, 2, 2, 3, 4]


def test_leaving_the_way_takes_back_what_returning_restores():
    assert held(walked([*RIGHT[:5], CUSTOMERS, "back"]))[-3:] == [5, 1, 5]


def test_a_form_that_comes_back_with_an_error_is_not_passed():
    *earlier, last = walked(RIGHT[:4])
    refused = last.before.but(text="No", notices=(Notice(kind="error", text="No"),))
    assert held((*earlier, last.but(after=refused)))[-1] == 3


def test_a_goto_of_the_reference_is_done_by_a_link_or_by_being_there():
    gotos = [Action(kind="goto", value=f"http://copy{path}") for path in ("/", "/1")]
    assert held(walked(RIGHT[1:3]), [*gotos, *REFERENCE[2:]]) == [2, 3]


@given(st.lists(st.sampled_from([*RIGHT, OAK, "back", (LIMIT, "Ely"), (CITY, "75")]), max_size=20))
def test_all_hold_only_with_the_right_record_and_values_however_often_it_is_asked(moves):
    trace = walked(moves)
    for at, count in enumerate(held(trace), 1):
        afresh = ReferenceGoals(REFERENCE, ["Elm"]).on(trace[at - 1].after, trace[:at])
        assert count == sum(goal.holds for goal in afresh)
        if count >= len(RIGHT):
            assert all(action in [step.action for step in trace] for action in REFERENCE[1:6])


def test_the_observation_of_words_compares_no_label_with_the_task():
    sentence = Sentence("Set the limit to 75")

    def rows(kind, label):
        page = Snapshot(url="http://site/", elements=(control("textbox", label),))
        values = values_of(sentence)
        choices = choices_on(page, sentence, values, (), 8)
        seen = Observation(kind, page, sentence, values, ()).of(choices)
        assert seen.shape == (1, WIDTHS[kind]) and seen[0, 0] == 1
        return np.sort(seen[0])

    assert not np.array_equal(rows("fits", "Limit"), rows("fits", "City"))
    assert np.array_equal(rows("words", "Limit"), rows("words", "City"))
    assert rows("both", "Limit").max() == 1
