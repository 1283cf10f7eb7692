"""What in a run's traffic would be different another time: tokens, and the ids that the run itself
brought into being.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from datetime import date
from urllib.parse import unquote, urlsplit

from trodden.core.network import Exchange, Traffic
from trodden.core.secrets import Secrets
from trodden.core.states import State
from trodden.core.urls import is_token_name, without_credentials
from trodden.runtime.kinds import ONE_OFF
from trodden.solvers.search.language.dates import days_in
from trodden.solvers.search.language.vocabulary import has
from trodden.suites.requests import request_of

_CLOCK = re.compile(r"\d{10}|\d{13}|\d{16}")  # seconds, milliseconds or microseconds since 1970


def segments(url: str) -> list[str]:
    return urlsplit(url).path.split("/")


def looks_one_off(value: str) -> bool:
    """By length and character mix. Words with a number, as in `blue-mug-2`, are a name."""
    return bool(
        ONE_OFF.fullmatch(value) and len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]", value)) > 1
    ) or bool(_CLOCK.fullmatch(value))


def is_secret(name: str) -> bool:
    return is_token_name(name) or has(name, "interface.secret")


def is_today(value: str) -> bool:
    """A default that is the present day, in any time zone."""
    days = (date.fromisoformat(day) for day in days_in(value) if len(day) == 10)
    return len(value) < 40 and any(abs((day - date.today()).days) <= 1 for day in days)


def minted(traffic: Traffic, writes: Sequence[Exchange]) -> set[str]:
    """Ids that first appear in the response to a write. Another agent's run may get others."""
    known, found = set[str](), set[str]()
    for exchange in traffic:
        known |= {*segments(exchange.url), *(value for _, value in request_of(exchange).fields)}
        if exchange in writes:
            said = [
                *segments(exchange.location),
                *re.findall(r'(?:"id"|Id"|_id")\s*:\s*"?([\w-]+)', exchange.reply),
            ]
            found |= {
                part
                for part in said
                if part not in known and (looks_one_off(part) or part.isdecimal())
            }
    return found


def tokens_in(traffic: Traffic) -> Iterator[str]:
    for exchange in traffic:
        yield from (
            value
            for name, value in request_of(exchange).fields
            if is_secret(name) and len(value) > 5
        )


def note_secrets(state: State, secrets: Secrets) -> None:
    """Cookies and stored values that may be credentials.

    A short or wordy one is a preference, and may stand in an address.
    """
    stored = [item for place in state.get("origins", ()) for item in place.get("localStorage", ())]
    for value in (item["value"] for item in (*state.get("cookies", ()), *stored)):
        if looks_one_off(value) or len(value) >= 24:
            secrets.add(value)


def scrubbed(traffic: Traffic, secrets: Secrets) -> Traffic:
    """As it may be published: without tokens, and without what the server replied."""
    for token in tokens_in(traffic):
        secrets.add(token)

    def clean(url: str) -> str:
        return without_credentials(
            url if secrets.mask(unquote(url)) == unquote(url) else secrets.mask(url)
        )

    return tuple(
        each.but(
            url=clean(each.url),
            location=clean(each.location),
            body=secrets.mask(each.body),
            reply="",
        )
        for each in traffic
    )
