"""How to do a tasklet's run with no browser, as far as its runs in the browser agree on it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from pydantic import JsonValue

from trodden.core.frozen import Frozen
from trodden.core.tape import Stage
from trodden.direct.envelopes import Envelope
from trodden.direct.errors import ObstacleError
from trodden.direct.recipes.sightings import Sighting
from trodden.direct.recipes.sources import ARGUMENT, COOKIES, STORAGE, Slot
from trodden.direct.recipes.templates import RequestTemplate, Template

_ALWAYS_THERE = (ARGUMENT, COOKIES, STORAGE)


class Step(Frozen):
    """One call of the program."""

    name: str
    signature: str
    gives_handle: bool = False
    error: str = ""
    result: JsonValue = None  # unless it is read
    read: Slot | None = None
    expected: str = ""  # the argument that `holds` compares it with
    is_choice: bool = False
    sighting: Sighting | None = None
    is_action: bool = False  # its sighting matters only where its name differs between runs
    enters: bool = False
    requests: tuple[str, ...] = ()  # that are sent whether or not anything is taken from them

    def merged(self, later: Step) -> Step:
        blank = {"read": None, "sighting": None}
        if self.but(**blank) != later.but(**blank):
            raise ObstacleError("its program takes another way from run to run")
        return self.but(
            read=self.read and later.read and self.read.merged(later.read),
            sighting=self._merged_sighting(later),
        )

    def _merged_sighting(self, later: Step) -> Sighting | None:
        if self.sighting is None or later.sighting is None:
            return None
        try:
            return self.sighting.merged(later.sighting)
        except ObstacleError:  # which is one only if the sighting matters
            return self.sighting.but(origins=(), always=frozenset(), is_found=True)


class Description(Frozen):
    """What the log says of the write."""

    record: Slot
    changes: Template
    form_url: Template

    def merged(self, later: Description) -> Description:
        return Description(**{name: part.merged(getattr(later, name)) for name, part in self})


class Recipe(Frozen):
    runs: int = 1
    stages: dict[Stage, tuple[Step, ...]]
    requests: dict[str, RequestTemplate]  # by name, in the order in which they were sent
    arguments: dict[str, Envelope]  # by reference; the tasklet's own begin with `value`
    shapes: dict[str, frozenset[str]]  # by request: each key of its JSON, with its kinds of value
    final_url: Template
    write: str = ""  # the name of that request
    description: Description | None = None
    kept: dict[str, Slot]  # for each argument that is entered, where the site then shows it
    listing: str = ""  # the request for the list on which the record stands
    optional: frozenset[str] = frozenset()  # the paths of JSON values that may be left out
    is_scripted: bool = False
    start_scripts: str = ""

    def merged(self, later: Recipe) -> Recipe:
        """Raises where the later run does not fit the earlier ones."""
        lengths = [
            {stage: len(steps) for stage, steps in one.stages.items()} for one in (self, later)
        ]
        if lengths[0] != lengths[1] or self.arguments.keys() != later.arguments.keys():
            raise ObstacleError("its program takes another way from run to run")
        if (self.write, self.start_scripts) != (later.write, later.start_scripts):
            raise ObstacleError("its write, or the site's scripts, differ from run to run")
        requests = {}
        for name in [name for name in self.requests if name in later.requests]:
            try:
                requests[name] = self.requests[name].merged(later.requests[name])
            except ObstacleError:
                if name == self.write:
                    raise
        final_url = Template()
        with suppress(ObstacleError):
            final_url = self.final_url.merged(later.final_url)
        return self.but(
            runs=self.runs + 1,
            stages={
                stage: tuple(map(Step.merged, steps, later.stages[stage]))
                for stage, steps in self.stages.items()
            },
            requests=requests,
            arguments={
                name: one.merged(later.arguments[name]) for name, one in self.arguments.items()
            },
            shapes={name: self.shapes[name] | later.shapes[name] for name in requests},
            final_url=final_url,
            description=self.description
            and later.description
            and self.description.merged(later.description),
            kept={name: slot.merged(later.kept[name]) for name, slot in self.kept.items()},
            listing=self.listing if self.listing == later.listing else "",
            optional=self.optional | later.optional,
            is_scripted=self.is_scripted or later.is_scripted,
        )

    @cached_property
    def usable(self) -> frozenset[str]:
        """The requests that can be built."""
        names = set(_ALWAYS_THERE)
        for name, request in self.requests.items():
            has_form = request.form is None or request.form.origin in names
            if has_form and all(_within(slot, names).is_known for slot in request.slots):
                names.add(name)
        return frozenset(names)

    @property
    def start(self) -> str:
        """The request for the start URL."""
        return next((name for name in self.requests if name.startswith("run 0:")), "")

    def narrowed(self, slot: Slot) -> Slot:
        return _within(slot, self.usable)

    def knows(self, slots: Iterable[Slot]) -> bool:
        return all(self.narrowed(slot).is_known for slot in slots)

    def sighting_of(self, step: Step) -> Sighting | None:
        sighting = step.sighting
        if sighting and step.is_action:
            has_varied = any(self.arguments[word].has_varied for word in sighting.words)
            return sighting if has_varied else None
        return sighting

    @property
    def steps(self) -> Iterator[Step]:
        return (step for steps in self.stages.values() for step in steps)


def _within(slot: Slot, origins: set[str] | frozenset[str]) -> Slot:
    return slot.but(sources=tuple(source for source in slot.sources if source.origin in origins))
