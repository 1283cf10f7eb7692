"""Holds the pages that a run has left against those that the app shows after the reference."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from trodden.core.network import Exchange
from trodden.suites.app import App
from trodden.suites.new_ids import NewIds
from trodden.suites.pages import PageState, difference
from trodden.suites.residue import Residue, sent_in

_QUOTED = 150  # characters of a line


@dataclass(frozen=True)
class PageComparison:
    app: App
    found: Mapping[str, PageState]  # by the reference's addresses
    wanted: Mapping[str, PageState]
    ids: NewIds
    logs: Sequence[str]

    @classmethod
    async def of(
        cls, app: App, found: Mapping[str, PageState], landed: Sequence[str], logs: Sequence[str]
    ) -> PageComparison:
        """Against the app as it is now. `landed` are the pages that its last saves led to."""
        wanted = await app.read(found)
        if any(wanted.get(path) != page for path, page in found.items()):
            wanted |= await app.read(path for path in landed if path not in wanted)
        ids = NewIds.between(found, wanted, landed, logs)
        found = ids.renamed(found)
        wanted |= await app.read(path for path in found if path not in wanted)
        return cls(app, found, {path: wanted[path] for path in found if path in wanted}, ids, logs)

    @property
    def has_other_filters(self) -> bool:
        return any(self.found[path].filters != page.filters for path, page in self.wanted.items())

    async def fault(self, writes: Mapping[str, Sequence[Exchange]]) -> str:
        """A page whose lists are under other filters does not count.

        `writes` are the run's, by the pages around them.
        """
        for path, wanted in self.wanted.items():
            residue = Residue(self.found[path], wanted, sent_in(writes.get(path, ())), self.ids)
            if residue.found.filters == wanted.filters:
                if fault := await self._fault_on(path, residue):
                    return f"The page {path} {fault}."
        return ""

    async def _fault_on(self, path: str, residue: Residue) -> str:
        """A line that differs from load to load does not count."""
        differences = residue.other_differences(self.logs)
        if not any(differences):
            return ""
        again = (await self.app.read([path])).get(path, residue.wanted)
        unsteady = difference(again, residue.wanted, self.logs)
        extra, lacking = (
            [line.text[:_QUOTED] for line in lines if line not in unsteady] for lines in differences
        )
        if lacking:
            return f'lacks "{lacking[0]}"' + (f', and has "{extra[0]}"' if extra else "")
        return (
            f'has "{extra[0]}", which was not asked for' if 2 * len(extra) > len(unsteady) else ""
        )
