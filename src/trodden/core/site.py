"""What differs between sites, and the TOML file that holds it."""

from __future__ import annotations

import tomllib
from pathlib import Path
from typing import Self

from pydantic import Field, ValidationError, model_validator

from trodden.core.apps import App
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


class KeyringEntry(Frozen):
    service: str
    username: str


class SecretSource(Frozen):
    """Where a secret is kept, so that the site file can live in git."""

    env: str | None = None
    keyring: KeyringEntry | None = None
    command: tuple[str, ...] = ()  # it prints the secret as its first line
    totp: bool = False  # what is kept is the key of one-time codes

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if sum(map(bool, (self.env, self.keyring, self.command))) != 1:
            raise ValueError("give one of env, keyring and command")
        return self


class SignIn(Frozen):
    tasklet: str  # a stored one's id, or a file
    url: str | None = None  # in place of the tasklet's own
    values: dict[str, str] = Field(default_factory=dict)
    secrets: dict[str, SecretSource] = Field(default_factory=dict)


class InstanceCommands(Frozen):
    """Shell commands for one copy of the app. Each is given TRODDEN_PORT and TRODDEN_DIR."""

    start: str = Field(min_length=1)  # it may stay in the foreground
    reset: str | None = None  # without it, the copy is started anew in an empty folder
    stop: str | None = None  # for what does not end with the processes of `start`
    timeout: float = Field(default=60, gt=0, allow_inf_nan=False)  # seconds, for each
    folder: Path = Path()  # in which they run


class Access(Frozen):
    """The options by which a run reached its site, and by which its plan is carried out."""

    storage_state: Path | None = None
    site: Path | None = None
    allow_origins: tuple[str, ...] = ()
    cdp: str | None = None
    apps: tuple[App, ...] = ()


class Site(Frozen):
    origins: tuple[str, ...] = ()
    storage_state: Path | None = None
    reads: tuple[str, ...] = ()  # rules such as "POST /api/report*"
    ignored: tuple[str, ...] = ()  # answered with success, and not sent
    writes: tuple[str, ...] = ()
    off_limits: tuple[str, ...] = ()
    reset: str | None = None
    instance: InstanceCommands | None = None
    proxy: str | None = None
    ignore_certificate_errors: bool = False
    certificates: tuple[Certificate, ...] = ()
    http_auth: HttpAuth | None = None
    sign_in: SignIn | None = None
    locale: str | None = None
    timezone: str | None = None
    apps: tuple[App, ...] = ()  # the only programs that may be started

    def app_at(self, url: str) -> App:
        for app in self.apps:
            if app.url == url:
                return app
        raise InputError(
            f"The program {url} has not been named. Only the user can: give its command with --app,"
            " or under [apps] in a --site file."
        )

    @property
    def saved_state(self) -> Path | None:
        """A site that signs in by itself has none before its first run."""
        path = self.storage_state
        return path if path and (self.sign_in is None or path.exists()) else None

    @classmethod
    def load(cls, path: Path) -> Site:
        """Paths in the file are relative to it."""
        try:
            data = tomllib.loads(path.read_text("utf-8-sig"))
            site = cls.model_validate(data | {"apps": _apps_in(data.get("apps", {}), path)})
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
        sign_in = site.sign_in
        if sign_in and Path(sign_in.tasklet).suffix:
            sign_in = sign_in.but(tasklet=str(path.parent / sign_in.tasklet))
        instance = site.instance
        return site.but(
            sign_in=sign_in,
            instance=instance and instance.but(folder=path.parent.absolute() / instance.folder),
            storage_state=site.storage_state and path.parent / site.storage_state,
            certificates=certificates,
        )


def _apps_in(table: object, path: Path) -> list[App]:
    if not (isinstance(table, dict) and all(isinstance(line, str) for line in table.values())):
        raise InputError(f'The site file {path} is wrong: [apps] has lines of NAME = "COMMAND".')
    return [App.of(line, path.parent, name) for name, line in table.items()]
