"""Whether the site shows the words that were typed, which a check need not look at."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from urllib.parse import urljoin

from trodden.core.writes import Write
from trodden.direct.errors import SurpriseError
from trodden.direct.scriptless.tab import Sending
from trodden.direct.scriptless.visits import Visit, page_request
from trodden.runtime.comparison.record import is_words
from trodden.tasklet.names import spelling


def typed_words(write: Write) -> dict[str, str]:
    """By their fields' labels."""
    return {
        change.field: change.new
        for change in write.changes
        if change.new and change.field != "action" and change.new not in ("on", "off")
        if is_words(change.new)
    }


async def unshown(
    words: Mapping[str, str],
    checked: Sequence[Visit],
    landing: Callable[[], Awaitable[Visit]],
    load: Callable[[Sending], Awaitable[Visit]],
) -> list[str]:
    """The labels of those that are on no page of the check, of the save or of the record."""
    pages = list(checked)
    if _missing(words, pages):
        pages.append(await landing())
    if _missing(words, pages) and (link := next(_links_to_record(words, pages), None)):
        with suppress(SurpriseError):
            pages.append(await load(link))
    return _missing(words, pages)


def _missing(words: Mapping[str, str], pages: Sequence[Visit]) -> list[str]:
    return [
        label
        for label, text in words.items()
        if not any(spelling(text) in page.spelling for page in pages)
    ]


def _links_to_record(words: Mapping[str, str], pages: Sequence[Visit]) -> Iterator[Sending]:
    names = set(map(spelling, words.values()))
    for page in pages:
        links = page.document.tree.css("tr a[href]") if page.document.tree else []
        for link in (link for link in links if spelling(link.text()) in names):
            url = urljoin(page.url, link.attributes["href"] or "")
            yield Sending(page_request(url, page.own_headers))
