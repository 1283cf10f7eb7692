"""The values with which a tasklet is run."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping

from trodden.core.errors import InputError
from trodden.core.tasklet import Parameter, Tasklet
from trodden.tasklet.names import fit_of
from trodden.text.values import AmbiguousValueError, convert, plain

SECRET_PREFIX = "TRODDEN_SECRET_"
_STAND_IN = "Check-Only-1"


def read_value(parameter: Parameter, text: str, sentence: str = "") -> str:
    """Its plain spelling. Only a value in words, such as "next Friday", needs the parser.

    The sentence that it stands in may give a date its year.
    """
    if parameter.options and not any(
        fit_of(text, label, loose=True) for label in parameter.options
    ):
        from trodden.solvers.search.language.values import option_in_words

        text = option_in_words(parameter, text)
    try:
        if parameter.type != "period":
            return plain(convert(parameter, text))
    except InputError as error:
        if isinstance(error, AmbiguousValueError) or parameter.type not in (
            "number",
            "integer",
            "date",
        ):
            raise
    from trodden.solvers.search.language.values import value_in_words

    return plain(convert(parameter, value_in_words(parameter, text, sentence)))


def arguments_for(
    tasklet: Tasklet,
    given: Mapping[str, str],
    ask_secret: Callable[[str], str] | None = None,
    *,
    changes_nothing: bool = False,
) -> dict[str, str]:
    """A tasklet that writes never falls back on the values that it was learned with."""
    check_names(tasklet, given)
    values, missing = {}, []
    for parameter in tasklet.parameters:
        text = given.get(parameter.name)
        if text is None and parameter.type == "secret":
            text = _secret(parameter, ask_secret)
        elif text is None and (changes_nothing or not tasklet.writes):
            text = parameter.default
        if text is not None:
            values[parameter.name] = read_value(parameter, str(text))
        elif not parameter.optional:
            missing.append(parameter.name)
    if missing:
        options = " ".join(f"--set {name}=VALUE" for name in missing)
        raise InputError(
            f"The tasklet needs a value for {', '.join(missing)}: give {options}. No plan with"
            " values of its own was named; `trodden plans` lists those that wait."
        )
    return values


def rehearsal_arguments(tasklet: Tasklet, given: Mapping[str, str]) -> dict[str, str]:
    """For a run that sends nothing: the learned values will do, and any text for a secret."""
    return arguments_for(tasklet, given, lambda _: _STAND_IN, changes_nothing=True)


def check_names(tasklet: Tasklet, given: Iterable[str]) -> None:
    names = [parameter.name for parameter in tasklet.parameters]
    if unknown := set(given) - set(names):
        raise InputError(
            f"The tasklet has no parameter {min(unknown)!r}; it has {', '.join(names) or 'none'}."
        )


def _secret(parameter: Parameter, ask: Callable[[str], str] | None) -> str | None:
    variable = SECRET_PREFIX + parameter.name.upper()
    if variable in os.environ:
        return os.environ[variable]
    if ask:
        return ask(parameter.name)
    if parameter.optional:
        return None
    raise InputError(f"The parameter {parameter.name} needs a value: set {variable}.")
