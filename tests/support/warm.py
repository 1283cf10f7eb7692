"""One Chromium for a process's blocking calls, as starting it is a third of a short test."""

import asyncio
import threading
from contextlib import contextmanager

import pytest

from trodden.browser.contexts import Guarded


class _Lasting(Guarded):
    async def aclose(self):
        pass


@contextmanager
def one_browser():
    """A call that names a browser, or that runs in another loop or process, still starts its own."""
    loop, shared = asyncio.new_event_loop(), _Lasting()
    (thread := threading.Thread(target=loop.run_forever, daemon=True)).start()

    def wait(work):
        return asyncio.run_coroutine_threadsafe(work, loop).result()

    def chromium(headed, cdp):
        is_plain = threading.current_thread() is thread and not headed and not cdp
        return shared if is_plain else Guarded(headed, cdp)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("trodden.api.calls.wait", wait)
        patch.setattr("trodden.browser.contexts.Guarded", chromium)
        yield
    wait(Guarded.aclose(shared))
    loop.call_soon_threadsafe(loop.stop)
