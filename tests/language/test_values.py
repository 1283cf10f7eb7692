"""Dates, amounts and names, in the spellings that people use."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trodden.core.template import escaped, expand, slots
from trodden.solvers.search.language.matching import says
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.language.values import same_value

SPELLINGS = (
    "{d:%Y-%m-%d}",
    "{d:%B} {d.day}, {d.year}",
    "{d.day} {d:%b} {d.year}",
    "{d.year}年{d.month}月{d.day}日",
)


def values(text):
    return [(each.kind, each.value) for each in Sentence(text, date(2030, 6, 5)).literals]


@given(st.dates(date(1990, 1, 1), date(2090, 1, 1)), st.sampled_from(SPELLINGS))
def test_a_date_in_any_spelling(day, spelling):
    assert values(f"set it to {spelling.format(d=day)}") == [("date", day.isoformat())]


@given(
    st.integers(1, 10**9), st.sampled_from(["${:,.2f}", "{:.2f} dollars", "€{:.2f}", "{:,.2f}元"])
)
def test_an_amount_in_any_spelling(cents, spelling):
    ((kind, value),) = values(f"set it to {spelling.format(cents / 100)}")
    assert (
        kind == "money"
        and same_value(value, f"{cents / 100:.2f}")
        and not same_value(value, f"{(cents + 1) / 100:.2f}")
    )


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("due tomorrow", [("date", "2030-06-06")]),
        ("in the third quarter of 2024", [("period", "2024-Q3")]),
        ('call it "12 May, or so"', [("quote", "12 May, or so")]),
        (
            "write to Ann Lee at ann@example.org",
            [("name", "Ann Lee"), ("email", "ann@example.org")],
        ),
        ("Remind Acme Ltd about the bill", [("name", "Acme Ltd")]),
        ("Acme Ltd in Leeds has moved", [("name", "Acme Ltd"), ("name", "Leeds")]),
        ("以后天禾的额度改为8万元", [("money", "80000")]),
    ],
)
def test_values_are_found_by_their_form(text, found):
    assert values(text) == found


def test_an_ambiguous_date_has_both_readings():
    (literal,) = Sentence("due 03/04/2031").literals
    assert {literal.value, literal.other} == {"2031-03-04", "2031-04-03"}


@pytest.mark.parametrize(
    ("value", "text", "matches"),
    [
        ("2.1", "Release: 2.1", True),
        ("2.1", "Release: 2.1.1", False),
        ("Birch Legal", "birch legal", True),
        ("Birch Legal", "Birch Legal Services", False),
        ("Birch Legal", "Birch Legal (old)", False),
        ("Oak Table", "Pine Table", False),
    ],
)
def test_a_record_matches_whole(value, text, matches):
    assert bool(says(value, text)) == matches


@pytest.mark.parametrize(
    ("text", "intent", "clauses"),
    [
        ("Could you show me the invoices?", "go", 1),
        ("Who owns the Acme account?", "ask", 1),
        ("Rename Acme to Apex and archive Bolt", "change", 2),
        ('Post "Rename it and archive it"', "change", 1),
        ("把额度改为5元", "change", 1),
    ],
)
def test_intent_and_clauses(text, intent, clauses):
    assert (Sentence(text).intent, len(Sentence(text).clauses)) == (intent, clauses)


@given(st.text(max_size=60))
def test_any_text_is_read_and_its_values_do_not_overlap(text):
    sentence = Sentence(text)
    edges = [edge for each in sentence.literals for edge in (each.start, each.end)]
    assert (
        edges == sorted(edges)
        and not sentence.hard & sentence.soft
        and sentence.intent in ("go", "ask", "change")
    )


@given(st.text("{}|ab "))
def test_text_never_becomes_a_slot(text):
    assert (slots(escaped(text)), expand(escaped(text), lambda *_: "?")) == ([], text)


def test_a_sense_is_not_taken_for_one_whose_name_begins_alike():
    assert not Sentence("the phone of Acme").having("grammar.own")
    assert (
        Sentence("my phone").having("grammar.own") == Sentence("my phone").having("grammar.") == {0}
    )


@pytest.mark.parametrize(
    ("words", "value"),
    [
        ("two weeks from today", "2030-06-19"),
        ("in 3 days", "2030-06-08"),
        ("a month ago", "2030-05-05"),
        ("last Wednesday", "2030-05-29"),
        ("last month", "2030-05"),
        ("dans une semaine", "2030-06-12"),
        ("3 de marzo de 2031", "2031-03-03"),
        ("gestern", "2030-06-04"),
    ],
)
def test_a_day_said_from_today_or_in_another_language(words, value):
    assert [said for _, said in values(f"set it to {words}")] == [value]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Star the build-tools repository", ["build-tools"]),
        ("Add a follow-up for Tom Ayer", ["Tom Ayer"]),
        ("Lösche die Rechnung von Weber", ["Weber"]),
        ("Supprime la facture d'Hugo", ["Hugo"]),
    ],
)
def test_what_is_a_name(text, names):
    assert [value for _, value in values(text)] == names


def test_a_foreign_word_that_is_also_english_has_no_sense_in_english():
    english, german = Sentence("Open the die cutter"), Sentence("Öffne die Liste")
    assert english.said(english.soft) == "die cutter" and not german.soft


@pytest.mark.parametrize(
    ("typed", "read"),
    [("Delte", "Delete"), ("udpate", "update"), ("Remote", "Remote"), ("Charge", "Charge")],
)
def test_a_slip_in_the_verb_is_mended(typed, read):
    assert Sentence(f"{typed} it").text == f"{read} it"
