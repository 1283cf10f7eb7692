"""Keeps what is typed into password fields out of everything that is shown or stored."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeVar
from urllib.parse import quote, quote_plus

from trodden.core.frozen import Frozen

MASK = "••••"
_SECRET_LABEL = re.compile(
    r"pass ?(word|phrase|code|wor[dt])|secret|\b(pwd?|pin|otp|totp|token|api ?key)\b"
    r"|(one.time|verification|recovery|security) code|kennwort|mot de passe|contraseña|密码",
    re.IGNORECASE,
)
_FIXED = (
    "status",
    "state",
    "tier",
    "path",
    "method",
    "tasklet",
    "id",
    "plan",
    "kind",
    "edit",
    "role",
)  # these hold one of a few set words
Model = TypeVar("Model", bound=Frozen)


def names_a_secret(label: str) -> bool:
    return _SECRET_LABEL.search(label.replace("_", " ")) is not None


class Secrets:
    def __init__(self) -> None:
        self.as_given: list[str] = []
        self._forms: set[str] = set()

    def add(self, secret: str) -> None:
        if secret:
            self.as_given.append(secret)
            self._forms |= {
                secret,
                quote(secret, safe=""),
                quote_plus(secret),
                json.dumps(secret, ensure_ascii=False)[1:-1],
            }

    def __iter__(self) -> Iterator[str]:
        return iter(self._forms)

    def __contains__(self, text: str) -> bool:
        return text in self._forms

    def mask(self, text: str) -> str:
        for form in sorted(self._forms, key=len, reverse=True):
            text = text.replace(form, MASK)
        return text

    def without(self, values: Mapping[str, str]) -> dict[str, str]:
        """Those that hold no secret."""
        return {name: text for name, text in values.items() if self.mask(text) == text}

    def mask_all(self, model: Model) -> Model:
        """A copy with every free text in it masked."""
        if not self._forms:
            return model
        free = (name for name in type(model).model_fields if name not in _FIXED)
        return model.but(**{name: self._masked(getattr(model, name)) for name in free})

    def _masked(self, value: Any) -> Any:
        if isinstance(value, Frozen):
            return self.mask_all(value)
        if isinstance(value, tuple):
            return tuple(map(self._masked, value))
        if isinstance(value, dict):
            return {key: self._masked(inner) for key, inner in value.items()}
        return self.mask(value) if isinstance(value, str) else value


class StandIns:
    """Names such as <secret-1>, which a model and its code have in place of the secrets."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        longest_first = sorted(dict.fromkeys(filter(None, secrets)), key=len, reverse=True)
        self._names = {secret: f"<secret-{n}>" for n, secret in enumerate(longest_first, 1)}
        self._secrets = {name: secret for secret, name in self._names.items()}

    def __bool__(self) -> bool:
        return bool(self._names)

    def hide(self, value: Any) -> Any:
        """A text, or a list or dict of texts, with a name for each secret."""
        if not self._names:
            return value
        if isinstance(value, list):
            return [self.hide(item) for item in value]
        if isinstance(value, dict):
            return {self.hide(key): self.hide(item) for key, item in value.items()}
        return _replaced(value, self._names) if isinstance(value, str) else value

    def reveal(self, text: str) -> str:
        return _replaced(text, self._secrets) if self._secrets else text


def _replaced(text: str, replacements: Mapping[str, str]) -> str:
    return re.sub("|".join(map(re.escape, replacements)), lambda old: replacements[old[0]], text)
