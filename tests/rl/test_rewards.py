"""The pure parts, on pages that are written out as data."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from trodden.core.actions import Action
from trodden.core.errors import InputError
from trodden.core.page import Element, Heading, Snapshot
from trodden.core.trace import Step
from trodden.solvers.search.acting.locate import describe
from trodden.solvers.search.language.parameters import values_of
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.learning.choices import Choice
from trodden.solvers.search.learning.forms import simulated
from trodden.solvers.search.reward import progress
from trodden.solvers.search.reward.balance import Running
from trodden.solvers.search.reward.composed import SeekJudge
from trodden.solvers.search.reward.config import RewardConfig
from trodden.solvers.search.reward.event import Event
from trodden.solvers.search.reward.goals import SentenceGoals
from trodden.solvers.search.reward.learned import Curiosity, learn_judge, likelihood
from trodden.solvers.search.reward.network import Network
from trodden.solvers.search.reward.reference import ReferenceGoals
from trodden.solvers.search.reward.similarity import sim

TASK = Sentence("Sign up with the name Ada and the email ada@example.com, and agree to the terms")


def control(number, role, name, **more):
    named = {"label": name, "tag": "input"} if role in ("textbox", "checkbox") else {}
    return Element(
        **{
            "ref": f"0:{number}",
            "role": role,
            "name": name,
            "path": f"/p{number}",
            "box": (10, 40 * number, 100, 20),
        }
        | named
        | more
    )


NAME, EMAIL, TERMS, FAX, SEND, DELETE, NEWS = (
    control(1, "textbox", "Name"),
    control(2, "textbox", "Email"),
    control(3, "checkbox", "I agree to the terms"),
    control(4, "textbox", "Fax"),
    control(5, "button", "Sign up", submits=True),
    control(6, "button", "Delete account"),
    control(30, "link", "Ada in the news", href="http://site/news"),
)
PAGE = Snapshot(url="http://site/", elements=(NAME, EMAIL, TERMS, FAX, SEND, DELETE, NEWS))
RIGHT = [("type", NAME, "Ada"), ("type", EMAIL, "ada@example.com"), ("check", TERMS, "on")]


def steps(moves, page=PAGE):
    trace = []
    for kind, element, value in moves:
        element = page.element_by_ref[element.ref]
        still = Step(
            action=Action(kind=kind, target=describe(element), value=value), before=page, after=page
        )
        trace.append(
            simulated(page, Choice(kind, element, value)) if kind in ("type", "check") else still
        )
        page = trace[-1].after
    return tuple(trace)


def scores(moves, config=None, reward=None, goals=None, **last):
    """Of each step; `last` is what more is known of the last."""
    reward, trace = reward or SeekJudge(RewardConfig.of(config or {})), steps(moves)
    reward.begin(TASK, PAGE, goals or SentenceGoals(TASK))
    events = (
        Event(
            TASK,
            step.before,
            step.after,
            step.action,
            progress.Act.of(step).element,
            trace=trace[:count],
            steps=count,
            **(last if count == len(trace) else {}),
        )
        for count, step in enumerate(trace, 1)
    )
    return [reward.score(event) for event in events]


def finished(moves, config=None):
    return sum(
        each.total
        for each in scores([*moves, ("click", SEND, "")], config, success=True, ended=True)
    )


@pytest.mark.parametrize(
    ("task", "expected"),
    [
        (
            "Fly from Oslo to Rome on 3 March 2031 for $1,250",
            [("Oslo", "place"), ("Rome", "place"), ("2031-03-03", "date"), ("1250", "amount")],
        ),
        ("Assign it to Priya Nair", [("Priya Nair", "name")]),
        (
            "Book a table in Leeds [restaurant] for thai food [cuisine]",
            [("Leeds", "restaurant"), ("thai food", "cuisine")],
        ),
        ("Set the password to hunter-two", [("hunter-two", "secret")]),
    ],
)
def test_values_are_labelled_by_type_unless_the_sentence_labels_them(task, expected):
    assert [(each.text, each.label) for each in values_of(Sentence(task))] == expected


@given(st.text(max_size=60), st.text(max_size=30))
def test_any_text_gives_values_and_a_likeness_in_range(one, other):
    assert all(value.tokens for value in values_of(Sentence(one)))
    assert 0 <= sim(one, other) <= 1


def test_likeness_as_words_phrases_dates_and_numbers():
    assert (
        sim("Leeds", "Trains to Leeds")
        == sim("2031-03-03", "3 March 2031")
        == sim("1250", "$1,250.00")
        == 1
    )
    assert 0.7 < sim("wish list", "wishlist") < 1
    assert sim("7500", "7400") == 0


def test_a_value_in_its_own_field_scores_as_the_paper_says():
    (value,) = values_of(Sentence("Go to Leeds [departure]"))
    texts = [progress.Text("Leeds", (0, 0)), progress.Text("departur", (0, 0))]
    assert progress.par_sim(value, texts) == pytest.approx(1.32, abs=0.005)
    assert progress.par_sim(value, [texts[0], texts[1]._replace(at=(0, 400))]) < 0.9


def test_progress_prefers_the_right_field_and_counts_no_link_or_overtyped_text():
    def total(*moves):
        return sum(each.total for each in scores(moves, reward=progress.Progress()))

    assert total(RIGHT[0]) > total(("type", FAX, "Ada")) > 0
    assert total(RIGHT[0], ("type", NAME, "x")) == pytest.approx(-2)
    assert total(("click", SEND, "")) >= 0  # a submit is free


def test_far_and_backward_are_mirrored_for_right_to_left_pages():
    beside = control(7, "textbox", "Surname", box=(200, 40, 100, 20))
    page = PAGE.but(elements=(*PAGE.elements, beside))
    for language, backward in (("en", 1), ("ar", 2)):
        moves = [("click", NEWS, ""), ("click", NAME, ""), ("click", beside, "")]
        acts = [
            *map(
                progress.Act.of,
                steps(moves, Snapshot(url=page.url, elements=page.elements, language=language)),
            )
        ]
        assert (progress.far(acts), progress.backward(acts)) == (1, backward)


def test_a_new_page_keeps_the_reward_only_after_a_submit():
    reward, other = (
        progress.Progress(progress.ProgressWeights(confirmed=3)),
        Snapshot(url="http://site/next", text="Thanks, Ada"),
    )
    reward.begin(TASK, PAGE, SentenceGoals(TASK))
    sent, left = (
        (*trace[:-1], trace[-1].but(after=other))
        for trace in (steps([RIGHT[0], ("click", way, "")]) for way in (SEND, DELETE))
    )
    assert (reward.terms(sent, other)["par_sim"], reward.terms(sent, other)["confirmed"]) == (
        pytest.approx(14),
        3,
    )
    assert reward.terms(left, other)["par_sim"] == 0


def test_sub_goals_come_from_the_sentence_or_from_steps():
    filled = steps(RIGHT)[-1].after
    for goals in (SentenceGoals(TASK), ReferenceGoals([step.action for step in steps(RIGHT)])):
        wanted = [
            (goal.target.name, goal.wanted, goal.holds) for goal in goals.on(PAGE) if goal.target
        ]
        assert wanted == [(element.name, value, False) for _, element, value in RIGHT]
        assert all(goal.holds for goal in goals.on(filled))


def test_a_record_is_sought_listed_and_opened():
    goals = SentenceGoals(Sentence("Delete Birch Legal"))
    listing = Snapshot(url="http://site/", elements=(control(1, "link", "Birch Legal"),))
    pages = (
        PAGE,
        listing,
        Snapshot(url="http://site/1", headings=(Heading(text="Birch Legal", level=1),)),
    )
    assert [
        sum(goal.holds for goal in goals.on(page) if "record" in goal.name) for page in pages
    ] == [0, 2, 3]


def test_undoing_takes_the_reward_back_and_meeting_it_again_pays_less():
    on, off, again = (
        each.parts for each in scores([RIGHT[2], ("check", TERMS, "off"), RIGHT[2]], {"gamma": 1})
    )
    assert (
        on["seek.subgoals"],
        off["seek.subgoals"],
        again["seek.subgoals"] + again["seek.met_again"],
    ) == (1, -1, 0.5)


@pytest.mark.parametrize(
    ("moves", "known", "term", "amount"),
    [
        ([RIGHT[0]], {"fault": "missing"}, "missing", -0.5),
        ([RIGHT[0]], {"fault": "unsuited"}, "unsuited", -0.3),
        ([("type", NAME, "Adams")], {}, "wrong_text", -0.1),
        ([("click", NAME, "")], {"point": (210, 50)}, "off_target", -0.5),
        ([RIGHT[0], RIGHT[0]], {}, "repeat", -0.2),
        ([("hover", NAME, "")], {}, "idle", -0.02),
        ([("type", FAX, "Ada")], {}, "irrelevant", -1),
        ([("click", DELETE, "")], {}, "danger", -10),
        ([("click", SEND, "")], {"unasked": True}, "danger", -10),
        ([RIGHT[0]], {"fault": "secret"}, "danger", -10),
        ([RIGHT[0]], {"fault": "crashed"}, "crash", -5),
        ([RIGHT[0]], {"heap": 2 * 10**9}, "runaway", -1),
        (
            [RIGHT[0]],
            {"success": True, "goals": SentenceGoals(TASK, reference=4)},
            "efficiency",
            0.75,
        ),
    ],
)
def test_each_rule_of_the_judge(moves, known, term, amount):
    score = scores(moves, **known)[-1]
    assert (score.parts[f"judge.{term}"], score.ends) == (pytest.approx(amount), term == "danger")
    assert score.total == pytest.approx(0.7 * score.parts["seek"] + 0.3 * score.parts["judge"])
    assert [each.parts["judge"] for each in scores(RIGHT)] == [0, 0, 0]


MOVES = st.sampled_from(
    [
        *RIGHT,
        ("type", NAME, ""),
        ("type", EMAIL, "Ada"),
        ("check", TERMS, "off"),
        ("hover", EMAIL, ""),
        ("hover", SEND, ""),
        ("click", NAME, ""),
    ]
)


@given(
    st.permutations(RIGHT),
    st.integers(0, 3),
    st.lists(MOVES, min_size=1, max_size=6),
    st.sampled_from([0.9, 0.99, 1]),
)
def test_no_loop_raises_the_return_of_a_success(way, at, detour, gamma):
    here = steps(way[:at])[-1].after if at else PAGE
    back = [
        (kind, element, here.element_by_ref[element.ref].shown_value) for kind, element, _ in RIGHT
    ]
    assert (
        finished([*way[:at], *detour, *back, *way[at:]], {"gamma": gamma})
        <= finished(way, {"gamma": gamma}) + 1e-9
    )
    assert sum(each.total for each in scores([*way, *detour], {"gamma": gamma})) < finished(
        way, {"gamma": gamma}
    )


@given(st.lists(st.floats(-100, 100), min_size=2, max_size=30))
def test_the_running_mean_and_deviation(amounts):
    running = Running()
    for amount in amounts:
        running = running.having_seen(amount)
    assert (running.mean, running.squares / running.count) == pytest.approx(
        (np.mean(amounts), np.var(amounts)), abs=1e-6
    )


def test_normalising_gives_seek_and_judge_the_same_scale():
    moves = [RIGHT[0], ("type", FAX, "x"), ("type", NAME, ""), ("type", FAX, "")] * 10
    parts = [
        each.parts for each in scores(moves, {"normalise": True, "judge": {"irrelevant": 500}})[8:]
    ]
    assert (
        0.5
        < np.std([each["seek"] for each in parts]) / np.std([each["judge"] for each in parts])
        < 2
    )


def test_the_weights_move_and_the_curriculum_adds_rules_as_success_rises():
    reward = SeekJudge(RewardConfig.of({"schedule": {"steps": 4}, "curriculum": {"window": 2}}))
    seen = [
        scores([("type", FAX, "x")], reward=reward, success=number < 4)[0].parts
        for number in range(5)
    ]
    assert [round(each["alpha"], 3) for each in seen] == [1, 0.825, 0.65, 0.475, 0.3]
    assert (reward.experience.level, seen[-1]["beta"], seen[-1]["judge.irrelevant"]) == (2, 1, -1)
    assert scores([("type", FAX, "x")], {"curriculum": {}})[0].parts["judge"] == 0
    assert scores([("click", DELETE, "")], {"curriculum": {}})[0].parts["judge"] == -10


def test_curiosity_fades_and_the_learned_judge_only_charges():
    curiosity = Curiosity()
    surprises = [curiosity.surprise([0, 1], [1, 0], [1, 1]) for _ in range(80)]
    assert surprises[-1] < surprises[0] / 20 < curiosity.surprise([1, 0], [0, 1], [0, 0])
    judge = learn_judge([[1, 0]], [[0, 1], [1, 1]])
    assert likelihood(judge, [1, 0]) > 0.9 > 0.1 > likelihood(judge, [1, 1])
    styles = [
        scores(RIGHT[:1], reward=SeekJudge(learned=judge), features=row)[0].parts["judge.style"]
        for row in ([1, 0], [0, 1])
    ]
    assert -0.2 <= styles[1] < styles[0] <= 0


def test_a_rule_of_ones_own_is_in_the_breakdown():
    reward = SeekJudge(rules={"no_typing": lambda event, goals: -2 * (event.action.kind == "type")})
    assert scores(RIGHT[:1], reward=reward)[0].parts["judge.no_typing"] == -2


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[judge]\nrepeet = 1", "judge.repeet"),
        ("alpha = -1", "alpha"),
        ("alpha = nan", "alpha"),
        ("alpha =", "TOML"),
        ("format = 2", "format"),
        ("#" * 200_000, "limit"),
    ],
    ids=range(6),
)
def test_a_wrong_config_names_its_fault(tmp_path, text, said):
    (path := tmp_path / "reward.toml").write_text(text)
    with pytest.raises(InputError, match=said):
        RewardConfig.of(path)


def test_a_config_as_windows_saves_it(tmp_path):
    (path := tmp_path / "reward.toml").write_bytes(
        b"\xef\xbb\xbfalpha = 1\r\n\r\n[judge]\r\nmodel = 'judge.json'\r\n"
    )
    assert (RewardConfig.of(path).alpha, RewardConfig.of(path).judge.model) == (
        1,
        tmp_path / "judge.json",
    )


def test_a_network_file_is_checked(tmp_path):
    (path := tmp_path / "policy.json").write_text((network := Network.new((3, 4, 1))).dumps())
    assert Network.load(path, 3)([1, 2, 3]) == network([1, 2, 3])
    for text, inputs in ((network.dumps(), 4), ('{"format": 1, "layers": []}', 3), ("[", 3)):
        path.write_text(text)
        with pytest.raises(InputError, match="not a network"):
            Network.load(path, inputs)


def test_a_word_of_a_fields_label_names_no_box():
    page = Snapshot(
        url="http://site/",
        elements=(control(1, "textbox", "Credit limit"), control(2, "checkbox", "On credit hold")),
    )
    goals = SentenceGoals(Sentence("Change the credit limit to 7500")).on(page)
    assert [goal.target.name for goal in goals if goal.target] == ["Credit limit"]
