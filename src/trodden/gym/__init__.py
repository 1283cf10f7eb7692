"""Any site, desktop program, suite or MiniWoB++ task as a Gymnasium environment.

Importing this registers them.
"""

from trodden.core.extras import missing_extra

try:
    from gymnasium import register
except ImportError as error:
    raise missing_extra("An environment", "rl", error) from None

from trodden.gym.text import TextEnv
from trodden.gym.video import Video

__all__ = ["TextEnv", "Video"]

register("trodden/Site-v0", "trodden.gym.site:SiteEnv")
register("trodden/App-v0", "trodden.gym.app:AppEnv")
register("trodden/Suite-v0", "trodden.gym.suite:SuiteEnv")
register("trodden/MiniWoB-v0", "trodden.gym.miniwob:MiniWoBEnv")
