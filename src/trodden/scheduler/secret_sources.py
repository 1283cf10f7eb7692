"""Fetches a secret from where the site file says that it is kept."""

from __future__ import annotations

import asyncio
import os
import subprocess
import time

from trodden.core.errors import InputError
from trodden.core.extras import missing_extra
from trodden.core.site import KeyringEntry, SecretSource
from trodden.core.threads import in_background

_COMMAND_S = 60
_TYPING_S = 5  # for which a one-time code must still be good


async def fetch_secret(name: str, source: SecretSource) -> str:
    if source.env:
        secret, place = os.environ.get(source.env), f"the variable {source.env}"
    elif entry := source.keyring:
        secret, place = await in_background(lambda: _from_keyring(entry)), "the keyring"
    else:
        secret, place = await in_background(lambda: _printed_by(source.command)), source.command[0]
    if not secret:
        raise InputError(f"The sign-in takes its {name} from {place}, which has none.")
    return secret


async def one_time_code(name: str, key: str, last_used: float) -> str:
    """A site takes each code once, so it is of a later period than the time `last_used`.

    The key is in base 32, or is an `otpauth://` URI.
    """
    import pyotp

    try:
        is_uri = key.startswith("otpauth:")
        codes = pyotp.parse_uri(key) if is_uri else pyotp.TOTP("".join(key.split()))
        codes.byte_secret()
    except ValueError:
        raise InputError(f"The key for {name} is neither base 32 nor an otpauth URI.") from None
    if not isinstance(codes, pyotp.TOTP):
        raise InputError(f"The key for {name} is not one for time-based codes.")
    now, length = time.time(), codes.interval
    start = max((now + _TYPING_S) // length, last_used // length + 1) * length
    await asyncio.sleep(start - now)
    return codes.at(int(start))


def _from_keyring(entry: KeyringEntry) -> str | None:
    try:
        import keyring
    except ImportError as error:
        raise missing_extra("The system's keyring", "keyring", error) from None
    try:
        return keyring.get_password(entry.service, entry.username)
    except keyring.errors.KeyringError as error:
        raise InputError(f"The system's keyring cannot be read: {error}") from None


def _printed_by(command: tuple[str, ...]) -> str:
    """Nothing that it prints goes into an error. Its own errors go to the terminal."""
    try:
        ended = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            timeout=_COMMAND_S,
        )
    except OSError as error:
        raise InputError(f"The command {command[0]} cannot be run: {error.strerror}.") from None
    except (subprocess.TimeoutExpired, UnicodeDecodeError):
        raise InputError(f"The command {command[0]} gave no text within {_COMMAND_S} s.") from None
    if ended.returncode:
        raise InputError(f"The command {command[0]} ended with status {ended.returncode}.")
    return ended.stdout.partition("\n")[0]
