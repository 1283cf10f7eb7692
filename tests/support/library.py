"""Small tasklets that no search has to find."""

from pathlib import Path
from textwrap import dedent

from support import tasks
from trodden.compiler.program import with_program
from trodden.core.actions import Action, Target
from trodden.core.stages import Check, Stage
from trodden.core.tasklet import Parameter, Tasklet
from trodden.store.database import Store
from trodden.store.library import Library


def tasklet(id, sentence="Open the page of {name}", url="http://127.0.0.1:1"):
    stage = Stage(
        steps=(Action(kind="click", target=Target(role="link", says="{name}")),),
        check=Check(shows=("{name}",)),
    )
    return Tasklet(
        id=id,
        sentence=sentence,
        url=url,
        parameters=(Parameter(name="name", default="Acme"),),
        stages=(stage,),
    )


def fill(home, prefix, count):
    for n in range(count):
        Library(Store(home)).add(tasklet(f"{prefix}{n}"))


def released(task, url):
    """The tasklet that the release learned for one of the back office's sentences."""
    name = next(
        name for name, text in vars(tasks).items() if text == task and name.isupper()
    ).lower()
    path = Path(__file__).parent.parent / "stored" / "tasklets-1" / f"{name}.json"
    return with_program(Tasklet.loads(path.read_bytes(), name).but(url=url))


def tasklet_file(body, task, url, header=""):
    """The body begins on line 8."""
    imports = (
        "from datetime import date\nfrom decimal import Decimal\nfrom trodden.tasklet import *"
    )
    return (
        f"{imports}\nFORMAT = 2\nTASK = {task!r}\nURL = {url!r}\n{header}\n{dedent(body).strip()}\n"
    )
