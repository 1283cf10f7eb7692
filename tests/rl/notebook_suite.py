"""A suite for the notebook, whose tasks all write to its one note, and policies for it."""

import re
import shlex
import sys
from pathlib import Path

from support import notebook
from support.library import tasklet_file

from trodden.core.actions import Action, Target
from trodden.runtime.program import tasklet_of
from trodden.suites.files import save_suite
from trodden.suites.format import Call, Note, StateCheck, Suite

NOTES = ("Buy oats", "Call Kim", "Fix the gate", "Pay the rent")
QUESTION, IMPOSSIBLE = 4, 5
NOTE_AGENT = shlex.join([sys.executable, "-S", str(Path(__file__).with_name("note_agent.py"))])
NOTE_AGENT_PASSES = [True, False, False, True, True, False]
PROGRAM = """
def run(page, note: str):
    page.get_by_label("Note").fill(note)
    with commit():
        page.get_by_role("button", name="Save").click()

def check(page, note: str):
    return page.get_by_label("Note").input_value() == note
"""


def _task(number, intent, expected, *requests, **values):
    answer = {"evaluator": "AgentResponseEvaluator", "results_schema": {}, "expected": expected}
    checks = [{"evaluator": "NetworkEventEvaluator", "expected": sent} for sent in requests]
    return {
        "task_id": number,
        "intent_template_id": 1 if requests else number,
        "start_urls": ["__HOMEPAGE__/"],
        "intent": intent,
        "intent_template": intent,
        "instantiation_dict": values,
        "eval": [answer, *checks],
    }


def notebook_suite(folder, by_state=False):
    """The options of an environment on it."""
    tasks, notes = [], {}
    for number, note in enumerate(NOTES):
        sent = {"url": "__HOMEPAGE__/", "http_method": "POST", "response_status": 303}
        sent["post_data"] = {"note": note}
        intent = f'Change the note to "{note}"'
        tasks.append(_task(number, intent, {"task_type": "mutate"}, sent, note=note))
        field = Target(role="textbox", name="Note", label="Note")
        steps = (
            Action(kind="type", target=field, value=note, sets=True),
            Action(kind="click", target=Target(role="button", name="Save")),
        )
        notes[number] = Note(
            steps=steps,
            reference=Call(tasklet="note", values={"note": note}),
            state=StateCheck(changes=True, pages=("/",), writes=1) if by_state else None,
        )
    answer = {"task_type": "retrieve", "retrieved_data": [notebook.FIRST]}
    refusal = {"task_type": "mutate", "status": "NOT_FOUND_ERROR"}
    tasks += [_task(QUESTION, "What is the note?", answer), _task(IMPOSSIBLE, "Share it", refusal)]
    tasklet = tasklet_of(tasklet_file(PROGRAM, "Change the note to {note}", notebook.URL), "note")
    suite = Suite(url=notebook.URL, tasks=tasks, notes=notes, tasklets={"note": tasklet})
    save_suite(folder / "suite", suite)
    return {"suite": folder / "suite", "site": notebook.site_file(folder), "sandbox": True}


def saving(note):
    return [f'type [1] "{note}"', "click [2]"]


def notes_on(page):
    """Each that a text observation shows, in the field or in the history."""
    shown = page.partition("Page:")[2]
    return set(re.findall("|".join([*NOTES, notebook.FIRST]), shown))
