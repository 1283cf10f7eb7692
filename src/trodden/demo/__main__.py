"""`python -m trodden.demo` serves the bundled app until Ctrl-C, for the tutorial."""

import threading
from contextlib import suppress

from trodden.demo.nursery import serving

with serving(8765) as url, suppress(KeyboardInterrupt):
    print(f"A plant nursery's back office is running at {url}", flush=True)
    threading.Event().wait()
