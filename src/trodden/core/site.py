"""What differs between sites, and the TOML file that holds it."""

from __future__ import annotations

import tomllib
from pathlib import Path

from pydantic import ValidationError

from trodden.core.errors import InputError, first_fault
from trodden.core.frozen import Frozen
from trodden.core.rules import checked_rule


class HttpAuth(Frozen):
    username: str
    password_env: str  # the name of the environment variable, so that the file can live in git
    keep_alive: bool = False  # for NTLM, whose sign-in lasts only as long as its connection


class Certificate(Frozen):
    origin: str
    cert: Path
    key: Path


class Access(Frozen):
    """The options by which a run reached its site, and by which its plan is carried out."""

    storage_state: Path | None = None
    site: Path | None = None
    allow_origins: tuple[str, ...] = ()
    cdp: str | None = None


class Site(Frozen):
    origins: tuple[str, ...] = ()
    storage_state: Path | None = None
    reads: tuple[str, ...] = ()  # rules such as "POST /api/report*"
    ignored: tuple[str, ...] = ()  # answered with success, and not sent
    writes: tuple[str, ...] = ()
    off_limits: tuple[str, ...] = ()
    reset: str | None = None
    proxy: str | None = None
    ignore_certificate_errors: bool = False
    certificates: tuple[Certificate, ...] = ()
    http_auth: HttpAuth | None = None
    locale: str | None = None
    timezone: str | None = None

    @classmethod
    def load(cls, path: Path) -> Site:
        """Paths in the file are relative to it."""
        try:
            site = cls.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
        except OSError as error:
            raise InputError(f"The site file {path} cannot be read: {error.strerror}.") from None
        except ValidationError as error:
            raise InputError(f"The site file {path} is wrong ({first_fault(error)}).") from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"The site file {path} is not UTF-8 TOML: {error}.") from None
        try:
            for rule in (*site.reads, *site.ignored, *site.writes, *site.off_limits):
                checked_rule(rule)
        except InputError as error:
            raise InputError(f"The site file {path} is wrong. {error}") from None
        certificates = tuple(
            each.but(cert=path.parent / each.cert, key=path.parent / each.key)
            for each in site.certificates
        )
        return site.but(
            storage_state=site.storage_state and path.parent / site.storage_state,
            certificates=certificates,
        )
