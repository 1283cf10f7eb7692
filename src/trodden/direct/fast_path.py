"""What is known of replaying one program on one site directly, by a recipe or with no scripts."""

from __future__ import annotations

import time

from trodden.core.frozen import Frozen
from trodden.direct.errors import NEEDS_A_RUN
from trodden.direct.recipes.admission import ByRecipe
from trodden.direct.scriptless.admission import Scriptless

SAMPLE_EVERY = 100  # of so many runs, one goes to the browser
_SAMPLE_S = 7 * 86_400  # and one in this time
_ATTEMPTS = 6  # runs in a row that teach a way nothing, after which it learns from samples alone


class FastPath(Frozen):
    by_recipe: ByRecipe = ByRecipe()
    scriptless: Scriptless = Scriptless()
    unsampled: int = 0  # runs since one was taped
    sampled_at: float = 0
    # The names of those that outlive the page to which a write leads. Another holds its notice.
    lasting_cookies: frozenset[str] = frozenset()

    @property
    def obstacle(self) -> str:
        """For `trodden show`. Nothing if there is a way."""
        obstacles = self.by_recipe.obstacle, self.scriptless.obstacle
        if not self.sampled_at:
            return "it has not run in the browser yet"
        if not all(obstacles):
            return ""
        if NEEDS_A_RUN in obstacles:
            return NEEDS_A_RUN
        if obstacles[0] == obstacles[1]:
            return obstacles[0]
        return "{}; and on pages with no scripts, {}".format(*obstacles)

    @property
    def is_due(self) -> bool:
        return self.unsampled + 1 >= SAMPLE_EVERY or time.time() > self.sampled_at + _SAMPLE_S

    @property
    def wants_tape(self) -> bool:
        return self.is_due or min(self.by_recipe.failures, self.scriptless.failures) < _ATTEMPTS

    @property
    def wants_shadow(self) -> bool:
        return self.is_due or self.scriptless.failures < _ATTEMPTS

    def after_untaped_run(self) -> FastPath:
        return self.but(unsampled=self.unsampled + 1)

    def sampled(self) -> FastPath:
        return self.but(unsampled=0, sampled_at=time.time())
