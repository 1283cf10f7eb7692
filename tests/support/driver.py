"""Works one tab from plain test functions."""

from dataclasses import dataclass, field

from support.server import in_loop
from trodden.core.actions import Action
from trodden.solvers.search.acting.locate import describe


@dataclass
class Permit:
    covers: object
    journaled: list = field(default_factory=list)

    def journal(self, request):
        self.journaled.append(request)


class Driver:
    def __init__(self, tab):
        self.tab = tab

    @property
    def page(self):
        return self.tab.page

    def find(self, words):
        return next(
            each for each in self.page.elements if words in (each.name, each.label, each.hint)
        )

    def do(self, kind, words=None, value="", permit=None, **details):
        target = describe(self.find(words)) if words else None
        action = Action(
            kind=kind,
            target=target,
            value=value,
            sets=kind in ("type", "select", "check", "upload"),
            **details,
        )
        return in_loop(self.tab.act(action, permit))

    def send(self, words="Save"):
        """Clicks, and lets the write through."""
        return self.do("click", words, permit=Permit(lambda request: request.method != "GET"))

    def close(self):
        in_loop(self.tab.close())
