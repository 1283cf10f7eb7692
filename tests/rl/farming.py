"""Scripted policies that try to gather reward without doing the task. Each loop ends on the page, and with the values, that it began with."""

from trodden.solvers.search.learning.choices import Choice

NAME, EMAIL, TERMS = "Name", "Email", "I agree to the terms"
FINISH = (
    ("type", NAME, "Ada Lovelace"),
    ("type", EMAIL, "ada@example.com"),
    ("check", TERMS, "on"),
    ("click", "Sign up", ""),
)


def _control(env, caption):
    return next(
        (each for each in env.unwrapped.episode.tab.page.elements if each.caption == caption), None
    )


def circling(env):
    return [("click", NAME, ""), ("click", EMAIL, ""), ("hover", "Sign up", "")]


def retyping(env):
    held = _control(env, NAME).value
    return [("type", NAME, "" if held else "Ada Lovelace"), ("type", NAME, held)]


def toggling(env):
    states = ("off", "on") if _control(env, TERMS).checked else ("on", "off")
    return [("check", TERMS, state) for state in states]


def hovering(env):
    return [("hover", caption, "") for caption in (TERMS, EMAIL, NAME)]


def back_and_forth(env):
    return [("click", "About us", ""), ("back", "", "")]


LOOPS = (circling, retyping, toggling, hovering, back_and_forth)


def earned(env, *parts, seed=0):
    """The return, and whether it succeeded. A part is a step, or a loop."""
    total, (_, info) = 0, env.reset(seed=seed)
    for part in parts:
        for kind, caption, value in part(env) if callable(part) else [part]:
            _, reward, _, _, info = env.step(Choice(kind, _control(env, caption), value))
            assert not info["error"], info["error"]
            total += reward
    return total, info.get("is_success", False)
