"""Starts instances of one program, one at a time."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from trodden.core.apps import App
from trodden.core.site import Site
from trodden.desktop.needs import check_needs

if TYPE_CHECKING:
    from trodden.desktop.instance import Instance


class Instances:
    def __init__(self, site: Site, app: App, headed: bool = False) -> None:
        check_needs(headed)
        self.site, self.app, self._headed = site, app, headed
        self.pages_loaded = 0  # how often it was started
        self.time_left: Callable[[], float] = lambda: math.inf
        self._last: Instance | None = None

    async def start(self) -> Instance:
        """The last one is closed first, and what it had not saved is lost."""
        from trodden.desktop.instance import Instance

        await self.aclose()
        self._last = instance = Instance(self.app, self._headed, lambda: self.time_left())
        self.pages_loaded += 1
        await instance.start()
        return instance

    async def aclose(self) -> None:
        if self._last:
            await self._last.close()
