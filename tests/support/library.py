"""Small tasklets that no search has to find."""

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
