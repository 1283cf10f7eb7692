"""What the modules in this folder share: the testbed's own apps, and short ways to write a task."""

from __future__ import annotations

import importlib.util
import re
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import bed
from bed import Task


class Change(NamedTuple):
    """The patterns of the facts that must appear, and of those that must go."""

    adds: Sequence[str] = ()
    removes: Sequence[str] = ()


def load(name: str) -> ModuleType:
    """A fresh copy of the testbed's module for that app."""
    path = Path(bed.__file__).with_name("apps") / f"{name}.py"
    spec = importlib.util.spec_from_file_location(f"testbed_own_{name}", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def navigate(family: str, query: str, url: str) -> Task:
    return Task(family, "navigate", query, url=url)


def retrieve(family: str, query: str, *answer: str) -> Task:
    return Task(family, "retrieve", query, answer=[f"(?i)(?:{value})" for value in answer])


def mutate(family: str, query: str, *changes: Change) -> Task:
    """With no changes, the request's condition is false and the data must stay as it is."""
    adds = [pattern for change in changes for pattern in change.adds]
    removes = [pattern for change in changes for pattern in change.removes]
    return Task(family, "mutate", query, adds=adds, removes=removes)


def impossible(family: str, query: str) -> Task:
    return Task(family, "impossible", query)


def day(iso: str) -> str:
    """The pattern of a date in ISO, American or English spelling."""
    when = date.fromisoformat(iso)
    month, number = rf"({when:%b}\.?|{when:%B})", f"0?{when.day}(st|nd|rd|th)?"
    slashed = f"0?{when.month}/0?{when.day}/(20)?{when:%y}"
    return f"({iso}|{slashed}|{month} {number},? {when.year}|{number} {month},? {when.year})"


def money(amount: str) -> str:
    """The pattern of an amount such as "1,250.50", with or without a currency and last zeros."""
    whole, cents = amount.split(".")
    fraction = r"(\.00?)?" if cents == "00" else rf"\.{cents}" + "?" * cents.endswith("0")
    return rf"[$€]? ?{whole.replace(',', '[, ]?')}{fraction}( ?(€|EUR|USD|euros|dollars))?"


def phone(number: str) -> str:
    return r"\(?" + "[-.() ]*".join(re.findall(r"\d+", number))


def person(name: str, login: str) -> str:
    return rf"{name}( \({login}\))?|{login}( \({name}\))?"
