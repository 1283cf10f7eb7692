"""A run in words, from which a model writes the task's sentence."""

from __future__ import annotations

from trodden.core.prompts import quoted
from trodden.runtime.act import Act
from trodden.runtime.results import answer_of
from trodden.suites.app import Recording
from trodden.suites.paths import path_of
from trodden.suites.steps import action_of
from trodden.synthesis.gates import DiscardedError
from trodden.synthesis.tasks import refusal_in

_SHOWN_STEPS = 25


def trace_of(run: Recording) -> str:
    lines = [f"With {quoted(run.values)}:"]
    if run.error:
        try:
            return f"{lines[0]} it cannot be done ({refusal_in(run)}: {str(run.error)[:200]})"
        except DiscardedError as discard:
            return f"{lines[0]} this example will be left out. {discard.reason[:500]}"
    steps = [_in_words(act) for act in run.acts]
    more = len(steps) - _SHOWN_STEPS
    lines.append("  " + "; ".join(steps[:_SHOWN_STEPS]) + (f"; {more} more" if more > 0 else ""))
    for commit in run.commits:
        changes = [f"{item.label}: {item.old!r} → {item.new!r}" for item in commit.form.changed]
        where = path_of(commit.form.url)
        lines.append(f"  saved on {where} {'; '.join(changes)[:600] or 'by a button'}")
    if run.skipped:
        lines.append(f"  skipped: {run.skipped}")
    if not run.tasklet.writes:
        answer = answer_of(run.value)
        lines.append(
            f"  answer: {quoted(answer)}" if answer else f"  ends on {path_of(run.last.url)}"
        )
    return "\n".join(lines)


def _in_words(act: Act) -> str:
    if act.method == "goto":
        return f"go to {path_of(act.value)}"
    return str(action_of(act, "")) if act.method == "select_option" else str(act)
