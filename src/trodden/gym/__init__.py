"""Any site, suite or MiniWoB++ task as a Gymnasium environment.

Importing this registers the three.
"""

from trodden.core.errors import InputError

try:
    from gymnasium import register
except ImportError as error:
    raise InputError(
        f"Environments and training need the rl extra: pip install 'trodden[rl]' ({error})."
    ) from None

from trodden.gym.text import TextEnv
from trodden.gym.video import Video

__all__ = ["TextEnv", "Video"]

register("trodden/Site-v0", "trodden.gym.site:SiteEnv")
register("trodden/Suite-v0", "trodden.gym.suite:SuiteEnv")
register("trodden/MiniWoB-v0", "trodden.gym.miniwob:MiniWoBEnv")
