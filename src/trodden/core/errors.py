"""What can go wrong. Each message is one sentence for the user."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class TroddenError(Exception):
    """A failure with a known cause."""


class InputError(TroddenError):
    """The call, or a file that it names, is at fault."""


class SiteError(TroddenError):
    """The site, or the browser, cannot be used."""


class StrayWriteError(SiteError):
    """A step that looked harmless seems to have changed data."""


class ModelError(TroddenError):
    """The language model gave no usable reply, or its budget is spent."""


class StepError(TroddenError):
    """One action could not be done; the browser is still usable."""


def first_fault(error: ValidationError) -> str:
    """Where a file is wrong and how, without the value, which may be a secret."""
    fault = error.errors()[0]
    place = ".".join(str(part) for part in fault["loc"])
    return f"{place}: {fault['msg']}" if place else fault["msg"]
