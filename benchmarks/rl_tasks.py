"""The two tasks of rl_rewards.py: a small app, and environments on it with and without a browser.

python benchmarks/rl_tasks.py PAGES.json

That records the app's pages from the browser, and then plays random episodes in both environments
to check that they give the same observations and rewards.
"""

import asyncio
import json
import random
import re
import sys
from contextlib import closing, contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from types import SimpleNamespace
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

import numpy as np

from trodden.core.actions import Action, Target
from trodden.core.page import Snapshot
from trodden.core.trace import Step
from trodden.core.writes import Request
from trodden.gym.base import BrowserEnv
from trodden.solvers.search.acting.locate import locate
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.learning.choices import Choice
from trodden.solvers.search.learning.episode import Brief
from trodden.solvers.search.learning.forms import simulated
from trodden.solvers.search.learning.referee import SUCCESS, Ruling
from trodden.solvers.search.reward.reference import ReferenceGoals

ORIGIN = "http://127.0.0.1:1"  # of the recorded pages
PATTERNS = {"email": r"\S+@\S+", "phone": r"[\d ]+"}  # the browser sends no form that breaks one
OPTIONAL = ("company", "insured", "news")


def text_field(label):
    name = label.lower()
    rules = "" if name in OPTIONAL else f' required pattern="{PATTERNS.get(name, ".+")}"'
    return f"<p><label>{label} <input name={name}{rules}></label>"


def box(name, label):
    return f"<p><label><input type=checkbox name={name}> {label}</label>"


def form(button, *fields):
    return f"<form method=post>{''.join(fields)}<p><button>{button}</button></form>"


SERVICES = ("Economy", "Express", "Overnight")
SERVICE = (
    "<p><label>Service <select name=service required><option>"
    + "".join(f"<option>{name}" for name in SERVICES)
    + "</select></label>"
)
HELP, HOME = "<p><a href=/help>Help</a>", "<p><a href=/>Home</a>"
TERMS, INSURANCE = box("terms", "I agree to the terms"), box("insured", "Insurance")
JOIN = form("Sign up", text_field("Name"), text_field("Email"), TERMS)
SENDER = form("Next", *map(text_field, ("Name", "Company", "Email")))
RECIPIENT = form("Next", *map(text_field, ("City", "Phone")))
OPTIONS = form("Next", SERVICE, INSURANCE, box("news", "Newsletter"))
# For each path: its title, its content, and where its form leads
PAGES = {
    "/join": ("Sign up", JOIN + "<p><a href=/about>About us</a>", "/done"),
    "/about": ("About us", "<p>We carry parcels.<p><a href=/join>Join</a>", ""),
    "/": ("Parcels", "<p><a href=/prices>Prices</a><p><a href=/sender>New shipment</a>" + HELP, ""),
    "/sender": ("Sender", SENDER + HELP, "/recipient"),
    "/recipient": ("Recipient", RECIPIENT + HELP, "/options"),
    "/options": ("Options", OPTIONS + HELP, "/review"),
    "/review": ("Review", form("Confirm") + "<p><a href=/>Start again</a>", "/done"),
    "/prices": ("Prices", "<p>From 4 pounds." + HOME, ""),
    "/help": ("Help", "<p>Write to us." + HOME, ""),
    "/done": ("Thank you", "<p>That is all.", ""),
}
GIVEN = ("Ada", "Kim", "Ravi", "Mona", "Paul", "Irene", "Omar", "Lena", "Hugo", "Nora")
FAMILY = ("Lovelace", "Okafor", "Menon", "Berg", "Castillo", "Novak", "Duarte", "Lindgren")
CITIES = ("Leeds", "Bristol", "Glasgow", "Cardiff", "Oxford", "Derby", "Exeter")
WORDINGS = {
    "short": (
        "Sign up with the name {name} and the email {email}, and agree to the terms",
        "Accept the terms and register the address {email} for the member {name}",
    ),
    "long": (
        "Create a shipment for the sender {name}, email {email}, to the city {city}, phone {phone},"
        " by {service}{insured}",
        "Book a parcel by {service} with the destination {city}, telephone {phone}, from the"
        " customer {name}, address {email}{insured}",
    ),
}
STARTS, MAX_STEPS = {"short": "/join", "long": "/"}, {"short": 10, "long": 30}
# No two sets have a person in common.
TRAINING, TUNING, TESTING = range(20), range(20, 40), range(40, 80)


class Instance(NamedTuple):
    sentence: Sentence
    wanted: dict[str, str]  # what the app must have been given
    steps: list[Action]  # the reference


def step(kind, role, name, value=""):
    label = name if role not in ("link", "button") else ""
    target = Target(role=role, name=name, label=label)
    return Action(kind=kind, target=target, value=value, sets=kind != "click")


@cache
def instance(task, number):
    draw = random.Random(f"{task} {number}")
    given, family = GIVEN[number % len(GIVEN)], FAMILY[number // len(GIVEN)]
    wanted = {"name": f"{given} {family}", "email": f"{given}.{family}@example.org".lower()}
    steps = [step("type", "textbox", label, wanted[label.lower()]) for label in ("Name", "Email")]
    wording = WORDINGS[task][number % 2]
    if task == "short":
        steps += [step("check", "checkbox", "I agree to the terms", "on")]
        steps += [step("click", "button", "Sign up")]
        return Instance(Sentence(wording.format(**wanted)), wanted | {"terms": "on"}, steps)
    phone = f"020 7946 {draw.randrange(1000):04}"
    wanted |= {"city": draw.choice(CITIES), "phone": phone, "service": draw.choice(SERVICES)}
    insured, onward = number // 2 % 2, step("click", "button", "Next")
    steps = [step("click", "link", "New shipment"), *steps, onward]
    steps += [step("type", "textbox", label, wanted[label.lower()]) for label in ("City", "Phone")]
    steps += [onward, step("select", "combobox", "Service", wanted["service"])]
    steps += [step("check", "checkbox", "Insurance", "on")] if insured else []
    steps += [onward, step("click", "button", "Confirm")]
    sentence = wording.format(**wanted, insured=", and insure it" if insured else "")
    return Instance(Sentence(sentence), wanted | ({"insured": "on"} if insured else {}), steps)


class App:
    """It keeps each page's last form. Success is having been given what is wanted, and no more."""

    def __init__(self):
        self.forms, self.wanted, self.is_done = {}, {}, False

    def take(self, path, fields):
        self.forms[path] = {name: value for name, value in fields if value}
        self.is_done = PAGES[path][2] == "/done"
        return PAGES[path][2]

    async def rule(self, trace, page, choice, write):
        if not self.is_done:
            return Ruling()
        given = {name: value for fields in self.forms.values() for name, value in fields.items()}
        return SUCCESS if given == self.wanted else Ruling("wrong write", str(given), unasked=True)


@contextmanager
def served(app):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            title, content, _ = PAGES.get(self.path, ("Not found", "", ""))
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(f"<!doctype html><title>{title}</title><h1>{title}</h1>".encode())
            self.wfile.write(content.encode())

        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            self.send_response(303)
            self.send_header("Location", app.take(self.path, parse_qsl(body)))
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


class TaskEnv(BrowserEnv):
    stateless = True

    def __init__(self, task, numbers, app, url, reward):
        options = {"max_steps": MAX_STEPS[task], "max_choices": 20, "features": "words"}
        super().__init__(url, reward=reward, sandbox=True, **options)
        self.task, self.numbers, self.app = task, numbers, app

    async def start(self, tab, options):
        drawn = self.numbers[self.np_random.integers(len(self.numbers))]
        self.instance = chosen = instance(self.task, options.get("task", drawn))
        self.app.forms, self.app.wanted, self.app.is_done = {}, chosen.wanted, False
        await tab.arrive(self.settings.url + STARTS[self.task])
        return Brief(chosen.sentence, ReferenceGoals(chosen.steps), self.app)

    def demonstration(self):
        return self.instance.steps


class RecordedTab:
    """The recorded pages in place of a browser. Typing sets a value, and a form goes to the app."""

    def __init__(self, pages, app):
        self.pages, self.app, self.history = pages, app, []
        self.gate = SimpleNamespace(refused="")
        self.window = SimpleNamespace(heap=0, at_rest=self.at_rest)

    async def at_rest(self):
        return self.page

    async def arrive(self, url):
        self.page, self.history = self.pages[urlsplit(url).path], []

    async def act(self, action):
        before, sent = self.page, None
        element = locate(before, action.target) if action.target else None
        if action.kind == "back":
            self.page = self.history.pop()
        elif action.kind not in ("click", "press"):
            self.page = simulated(before, Choice(action.kind, element, action.value)).after
        elif element.href:
            self.load(urlsplit(element.href).path)
        elif all(map(is_valid, fields := [each for each in before.elements if each.is_field])):
            given = [(each.field, each.shown_value) for each in fields if each.shown_value != "off"]
            self.load(self.app.take(urlsplit(before.url).path, given))
            sent = Request(method="POST", url=before.url)
        return Step(action=action, before=before, after=self.page, sent=sent)

    def load(self, path):
        self.history.append(self.page)
        self.page = self.pages[path]


def is_valid(field):
    return not field.required or re.fullmatch(PATTERNS.get(field.field, ".+"), field.value)


class RecordedRunner:
    def __init__(self, tab):
        self.tab, self.loop = tab, asyncio.new_event_loop()

    def __call__(self, work):
        return self.loop.run_until_complete(work)

    async def clean_tab(self, spoiled):
        return self.tab

    async def started(self, tab):
        pass


def recorded_env(pages, task, numbers, reward):
    env = TaskEnv(task, numbers, App(), ORIGIN, reward)
    env._runner = RecordedRunner(RecordedTab(pages, env.app))
    return env


@contextmanager
def live_env(task, numbers, reward):
    with served(app := App()) as url, closing(TaskEnv(task, numbers, app, url, reward)) as env:
        yield env


def load_pages(path):
    pages = json.loads(Path(path).read_text())
    return {name: Snapshot.model_validate_json(page) for name, page in pages.items()}


def record(path):
    with live_env("long", TRAINING, "sparse") as env:
        env.reset()
        url, tab = env.settings.url, env.episode.tab
        pages = {name: env.runner(tab.arrive(url + name)).model_dump_json() for name in PAGES}
    Path(path).write_text(json.dumps(pages).replace(url, ORIGIN))


def compare(pages, task, episodes):
    """Half the steps are those that earn most, so that late pages are reached."""
    draw, steps, differing = random.Random(0), 0, 0
    with live_env(task, TRAINING, "seek-judge") as live:
        recorded = recorded_env(pages, task, TRAINING, "seek-judge")
        for seed in range(episodes):
            results = [env.reset(seed=seed) for env in (live, recorded)]
            while not live.episode.over:
                choices = live.episode.choices
                row = next_row(live) if draw.random() < 0.5 else draw.randrange(len(choices))
                results = [env.step(row) for env in (live, recorded)]
                steps += 1
                ours, theirs = results
                same = np.array_equal(ours[0], theirs[0]) and ours[2:4] == theirs[2:4]
                if not (same and np.isclose(ours[1], theirs[1])):
                    print(
                        "They differ after",
                        ours[4]["action"],
                        "at",
                        ours[4]["url"],
                        ours[1],
                        theirs[1],
                    )
                    differing += 1
                    break
    print(f"{task}: {differing} of {steps} steps differ, in {episodes} episodes")


def next_row(env):
    """That of the first open sub-goal, or else the last."""
    episode = env.episode
    goals = ReferenceGoals(env.demonstration()).on(episode.tab.page, episode.trace)
    rows = (
        row
        for goal in goals
        for row, choice in enumerate(episode.choices)
        if goal.target and not goal.holds and choice.element is goal.target
        if choice.value == (goal.wanted or "")
    )
    return next(rows, len(episode.choices) - 1)


if __name__ == "__main__":
    record(sys.argv[1])
    for name in STARTS:
        compare(load_pages(sys.argv[1]), name, int(sys.argv[2]) if sys.argv[2:] else 20)
