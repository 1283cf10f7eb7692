"""Small tasklets that no search has to find."""

from trodden.core.actions import Action, Target
from trodden.core.tasklet import Check, Parameter, Stage, Tasklet
from trodden.memory.library import Library
from trodden.memory.store import Store


def tasklet(id, sentence="Open the page of {name}", url="http://127.0.0.1:1"):
    stage = Stage(steps=(Action(kind="click", target=Target(role="link", says="{name}")),), check=Check(shows=("{name}",)))
    return Tasklet(id=id, sentence=sentence, url=url, parameters=(Parameter(name="name", default="Acme"),), stages=(stage,))


def fill(home, prefix, count):
    for n in range(count):
        Library(Store(home)).add(tasklet(f"{prefix}{n}"))
