"""What a list says of a job that the server has only accepted, with status 202.

Its row has the job's values at once, whatever becomes of it. These words can only add a doubt.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from trodden.core.page import Snapshot
from trodden.runtime.comparison.rows import rows_of

_UNFINISHED = re.compile(
    r"(queued|in queue|pending|waiting|processing|running|in progress|started"
    r"|en attente|en cours|wartend|ausstehend|läuft|pendiente|en curso)\b|排队|处理中|进行中",
    re.IGNORECASE,
)
_FAILED = re.compile(
    r"(fail\w*|error\w*|rejected|refused|declined|aborted|cancell?ed|timed out"
    r"|échec|échoué|erreur|fehl\w+|abgelehnt|fallid\w)\b|失败|错误",
    re.IGNORECASE,
)


def unfinished_job(after: Sequence[Snapshot], arguments: Sequence[str]) -> str:
    states = _states(after, arguments, _UNFINISHED)
    return f'its row still says "{states[0]}"' if states else ""


def failed_job(
    before: Sequence[Snapshot], after: Sequence[Snapshot], arguments: Sequence[str]
) -> str:
    """An earlier job with the same values may have failed, and not this one."""
    states = _states(after, arguments, _FAILED)
    is_new = len(states) > len(_states(before, arguments, _FAILED))
    return f'its row says "{states[-1]}"' if is_new else ""


def _states(
    pages: Sequence[Snapshot], arguments: Sequence[str], words: re.Pattern[str]
) -> list[str]:
    """On the page that has most of them, in the rows that have most of the run's values."""
    found = []
    for page in pages:
        rows = [
            row
            for row in rows_of(page)
            if 2 * sum(row.bears([value]) for value in arguments) > len(arguments)
        ]
        cells = [cell[:100] for row in rows for cell in row.cells if cell not in arguments]
        found.append([cell for cell in cells if words.match(cell.strip())])
    return max(found, key=len, default=[])
