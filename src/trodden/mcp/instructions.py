"""What the client's model is told about the server."""

from collections.abc import Sequence

from trodden.solvers.agent.guide import GUIDE

INSTRUCTIONS = f"""\
Does a web task once in a real browser, proves it, and keeps a small program that repeats it with \
other values and no model. Only the status "done" is success.

1. open_page(url, task), with the user's sentence word for word.
2. Explore with run_code: Playwright's sync Python API on `page`. Exploring changes nothing: every \
request that is not a GET is HELD. A plain link can write too, so do not click one that acts.
3. finish(template, code). It runs your program from the URL in a fresh browser, reads the change \
back, and stores the program. If it fails, it says why and you can call it again.
If you already know the site's start page, skip open_page: give `url` and `task` to your first \
run_code, or straight to finish if you can write the program.

{GUIDE}

A stored program is a tool of its own, and list_tasklets(query) finds more. If one does the task, \
call it. If it fails as the site has changed, repair it with open_page and finish."""


def instructions_for(programs: Sequence[str]) -> str:
    if not programs:
        return INSTRUCTIONS
    return (
        f"{INSTRUCTIONS}\n\nThe user has also named desktop programs, whose URLs are"
        f" {', '.join(programs)}. Nothing is held there: begin with open_page, which says what else"
        " differs."
    )
