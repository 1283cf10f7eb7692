from random import Random
from types import SimpleNamespace

import pytest
from rl.signup import TASK
from support.server import in_loop
from support.tasks import CHANGE, DELETE

import trodden
from trodden.solvers.search.language.parameters import values_of
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.learning import polishing
from trodden.solvers.search.learning.forms import FormAgent
from trodden.solvers.search.learning.solver import STRATEGIES
from trodden.solvers.search.learning.world import World
from trodden.solvers.search.reward.goals import SentenceGoals
from trodden.solvers.search.reward.progress import Progress

FORM = "<form method=post><p><label>City <input name=city></label><p><label>Fax <input name=fax></label><p><label>Email <input name=email></label><p><button>Save</button></form>"


def world_of(tab, task):
    tab.window.brisk, sentence, reward = True, Sentence(task), Progress()
    reward.begin(sentence, tab.page, SentenceGoals(sentence))
    return World(tab, sentence, reward, 20)


def run_of(world, *choices):
    node = world.root
    for words in choices:
        node = in_loop(
            world.step(node, next(each for each in node.moves if str(each).startswith(words)))
        )
    return node


@pytest.mark.slow
def test_the_hierarchical_learner_finds_a_change_that_waits_for_approval_and_replays(
    run, office, home
):
    held = run(CHANGE, strategy="hierarchical", yes=False)
    assert (held.status, held.tier, office.writes) == ("needs_approval", "search", [])
    assert [(each.field, each.new) for each in held.writes[0].changes] == [("Credit limit", "7500")]
    assert "par_sim" in held.candidates[0].parts
    assert trodden.replay(held.tasklet, yes=True, home=home).status == "done"
    again = run("Change the credit limit of Elm Bakery to $12")
    assert (
        again.status,
        again.tier,
        office.customer("Elm Bakery")["credit_limit"],
        len(office.writes),
    ) == (
        "done",
        "library",
        "12",
        2,
    )


@pytest.mark.slow
def test_hill_climbing_deletes_the_record_and_not_its_namesake(run, office):
    assert run(DELETE, strategy="hill-climbing").status == "done"
    assert (office.customer("Birch Legal"), len(office.customers), len(office.writes)) == (
        None,
        15,
        1,
    )


@pytest.mark.slow
def test_a_run_that_leaves_a_value_out_is_not_sent(app, home):
    app.pages["/"] = (
        "<form method=post><label>Name <input name=name></label><button>Sign up</button></form>"
    )
    outcome = trodden.run(TASK, app.url, home=home, yes=True, strategy="mcts")
    assert (outcome.status, app.writes) == ("unsure", [])
    assert all(each.doubts for each in outcome.candidates)


@pytest.mark.parametrize("name", ["ordered", "random", "mcts"])
def test_a_strategy_finds_reward_behind_the_barrier(browse, server, name):
    world = world_of(
        browse(
            "<form method=post><label>City <input name=city></label><button>Save</button></form>"
        ).tab,
        "Set the city to Leeds",
    )
    strategy, random = STRATEGIES[name](), Random(1)
    ends = [in_loop(strategy.episode(world, random)) for _ in range(8)]
    assert (max(end.score for end in ends if end.write) > world.root.score + 10, server.writes) == (
        True,
        [],
    )


def test_runs_are_pruned_submitted_and_merged(browse, server):
    world = world_of(browse(FORM).tab, "Save the city Leeds and the email a@example.com")
    city, email, stray = (
        'type "Leeds" in textbox "City"',
        'type "a@example.com" in textbox "Email"',
        'type "Leeds" in textbox "Fax"',
    )
    shorter = in_loop(polishing.pruned(world, run_of(world, city, stray, email)))
    assert [str(node.choice) for node in shorter.path] == [city, email]
    (sent,) = in_loop(polishing.submitted(world, shorter))
    assert (dict(sent.write.fields), server.writes) == (
        {"city": "Leeds", "fax": "", "email": "a@example.com"},
        [],
    )
    runs = [run_of(world, *choices) for choices in ([city], [city, stray], [email], [stray, email])]
    assert {str(node.choice) for node in in_loop(polishing.template(world, runs)).path} == {
        city,
        email,
    }


def test_the_form_agent_learns_without_the_browser_and_carries_it_to_another_form(browse):
    agent, pages = (
        FormAgent(),
        [browse(page).page for page in (FORM, FORM.replace("City", "Pet").replace("Fax", "Owner"))],
    )
    for page, task, trains in zip(
        pages,
        ("Save the city Leeds and the email a@example.com", "Save the owner Kim"),
        (True, False),
        strict=True,
    ):
        world = SimpleNamespace(
            sentence=Sentence(task), values=values_of(Sentence(task)), reward=Progress()
        )
        world.reward.begin(world.sentence, page, None)
        if trains:
            agent.train(world, page, Random(0))
        filled = {
            each.element.label: each.value
            for each in agent.plan(world, page, Random(0), exploration=0)
        }
        assert filled == (
            {"City": "Leeds", "Email": "a@example.com"} if trains else {"Owner": "Kim"}
        )


@pytest.mark.parametrize(
    ("options", "said"),
    [({"strategy": "greedy"}, "there is no greedy"), ({"strategy": "mcts", "pick": 1}, "--pick")],
)
def test_a_wrong_strategy_is_refused(run, options, said):
    with pytest.raises(trodden.InputError, match=said):
        run(CHANGE, **options)
