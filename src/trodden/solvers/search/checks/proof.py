"""Whether a trace shows that its write worked, for environments, synthesis and recordings."""

from __future__ import annotations

from pathlib import Path
from typing import Literal, NamedTuple

from trodden.core.errors import StrayWriteError
from trodden.core.page import Notice, Snapshot
from trodden.core.stages import Check
from trodden.core.trace import Step, Trace
from trodden.core.urls import address, origin, route
from trodden.runtime.refusals import json_error
from trodden.solvers.search.checks.pages import asks_to_sign_in, confirmation_button
from trodden.solvers.search.checks.policy import is_noise
from trodden.solvers.search.language.records import records_known_by, titles
from trodden.solvers.search.language.values import same_value
from trodden.solvers.search.language.vocabulary import effects, has, opposites
from trodden.text.tokens import squash, tokenize


class Verdict(NamedTuple):
    state: Literal["sent", "confirmed", "rejected"]
    reason: str = ""
    look_again: bool = False  # reading the record afresh would tell more


def judge(trace: Trace, check: Check) -> Verdict:
    """The trace is of one stage, and its last step sent the write."""
    last = trace[-1]
    if refusal := _refusal(last):
        if (
            last.held
            and last.response
            and last.response.status < 300
            and last.response.body
            and not json_error(last.response.body)
        ):
            return Verdict(
                "sent", f"{refusal}, perhaps of another request, which was held", look_again=True
            )
        return Verdict("rejected", refusal)
    if asks_to_sign_in(last.after) and not asks_to_sign_in(last.before):
        return Verdict("sent", "the sign-in expired before the result could be seen")
    if last.response is None and not (last.sent and last.sent.method == "SOCKET"):
        return Verdict(
            "sent", "the server gave no response", look_again=check.result in ("edits", "removes")
        )
    if last.response and last.response.status >= 500:
        return Verdict("sent", f"the server answered {last.response.status}")
    if check.result == "asks":
        return (
            Verdict("confirmed")
            if only_asks(last)
            else Verdict("sent", "the page that asks to confirm did not come")
        )
    if rest := _rest_of_write(last):
        return Verdict(
            "sent",
            f"the page went on to ask for {rest}, which was held, so the change may be half made",
        )
    announced = any(_is_success(notice) for notice in new_notices(last))
    if check.result == "advances":
        moved_on = _captions(last.after) != _captions(last.before)
        return (
            Verdict("confirmed")
            if moved_on or announced
            else Verdict("sent", "the form did not move on")
        )
    if _left_the_list(trace) if check.result == "removes" else shows_change(trace, announced):
        return Verdict("confirmed")
    if announced:
        return Verdict("confirmed", look_again=check.result in ("edits", "removes"))
    return Verdict("sent", "the page does not show the change", look_again=True)


def _rest_of_write(step: Step) -> str:
    """A button may do its work in two requests: "Save and publish". Only the first was approved."""
    if step.sent is None or step.action.target is None:
        return ""
    first = route(step.sent.url)[0].rstrip("/")
    undone = {each.stem for each in tokenize(step.action.target.name)} - {
        each.stem for each in tokenize(first)
    }
    paths = (
        route(each.url)[0]
        for each in step.held
        if origin(each.url) == origin(step.sent.url) and not is_noise(each)
    )
    return next(
        (
            path
            for path in paths
            if undone & {each.stem for each in tokenize(path)}
            or (first and path.startswith(f"{first}/"))
        ),
        "",
    )


def shows_change(trace: Trace, announced: bool = False) -> bool:
    if trace[-1].action.kind == "upload" and _is_titled_by_file(trace[-1]):
        return True
    return (
        _shows_values(trace, announced)
        if any(step.change for step in trace)
        else _has_turned(trace[-1])
    )


def _is_titled_by_file(step: Step) -> bool:
    """A file has become a record, whose page bears its name in other spelling."""
    names, stem = (
        [*titles(step.after), *(each.value for each in step.after.elements)],
        squash(Path(step.action.value).stem),
    )
    return (
        address(step.after.url) != address(step.before.url)
        and bool(stem)
        and stem in map(squash, names)
    )


def _has_turned(step: Step) -> bool:
    """The control that was pressed has given way to its opposite: "Star" to "Unstar"."""

    def count(page: Snapshot, wanted: set[str]) -> int:
        return sum(
            bool(effects(each.name or each.hint) & wanted)
            for each in page.elements
            if not each.is_field
        )

    done = (
        effects(step.action.target.name or step.action.target.hint) if step.action.target else set()
    )
    undoing, before, after = opposites(done), step.before, step.after
    stayed = route(before.url)[0] == route(after.url)[0]
    return (
        stayed
        and count(after, done) < count(before, done)
        and count(after, undoing) > count(before, undoing)
    )


def only_asks(step: Step) -> bool:
    """Whether a link that looked like a write opened a page that asks to confirm."""
    by_get = (
        step.sent is not None
        and step.sent.method == "GET"
        and step.response is not None
        and step.response.status < 300
    )
    return (
        by_get
        and confirmation_button(step.after) is not None
        and not any(map(_is_success, new_notices(step)))
    )


def new_notices(step: Step) -> list[Notice]:
    """Those that the page marks as notices, and any new line in which it passes on the server's
    reply.
    """
    marked = [notice for notice in step.after.notices if notice not in step.before.notices]
    lines = set(step.after.text.split("\n")) - set(step.before.text.split("\n"))
    typed = {value for _, value in step.sent.fields} if step.sent else set()
    relayed = [
        line
        for line in lines - typed
        if " " in line and step.response and f'"{line}"' in step.response.body
    ]
    return [
        *marked,
        *(notice for line in relayed if _is_success(notice := Notice(kind="info", text=line))),
    ]


def check_unchanged(step: Step) -> None:
    """A step that was taken for a read, and that leads to word of a change, has slipped past the
    barrier.
    """
    redirected = (
        address(step.after.url) != address(step.link)
        if step.link
        else step.after.url != step.before.url
    )
    for notice in new_notices(step) if redirected and not step.held else ():
        if (
            notice.kind == "success"
            and has(notice.text, "interface.changed")
            and len(notice.text) < 120
        ):
            raise StrayWriteError(
                f"The step to {step.action} looked harmless, but the site then said "
                f'"{notice.text}": look at the site, '
                "and name that request under `writes` in a --site file."
            )


def _refusal(step: Step) -> str:
    complaints = [notice.text for notice in new_notices(step) if _is_complaint(notice)]
    # A server that sends the browser to any other page may have made the change first.
    at_once = step.response and (
        not step.response.location or has(step.response.location, "interface.signin")
    )
    if at_once and asks_to_sign_in(step.after) and not asks_to_sign_in(step.before):
        return "the sign-in has expired"
    if step.response and 400 <= step.response.status < 500:
        said = (
            complaints[0] if complaints else step.after.text if len(step.after.text) < 200 else ""
        )
        return f"the server answered {step.response.status}" + (f' ("{said}")' if said else "")
    if step.response and step.response.status < 500 and complaints:
        return 'the page says "' + " ".join(complaints[:3]) + '"'
    return json_error(step.response.body) if step.response else ""


def _is_complaint(notice: Notice) -> bool:
    return notice.kind == "error" or (
        notice.kind == "info" and has(notice.text, "interface.failure") and not _is_success(notice)
    )


def _is_success(notice: Notice) -> bool:
    if notice.kind != "info":
        return notice.kind == "success"
    return has(notice.text, "interface.success") and not has(
        notice.text, "grammar.negation", "interface.failure"
    )


def _captions(page: Snapshot) -> set[str]:
    return {element.caption for element in page.elements if element.is_field and not element.hidden}


def _left_the_list(trace: Trace) -> bool:
    """The record was on this very page before the write, and is there no more."""
    last = trace[-1]
    for step in trace:
        if (keys := step.action.target and step.action.target.record) and address(
            step.before.url
        ) == address(last.after.url):
            before, after = (
                len(records_known_by(page, keys, best_only=False))
                for page in (step.before, last.after)
            )
            return after < before
    return False


def _shows_values(trace: Trace, announced: bool) -> bool:
    """Each value that was set stands in the page's text more often than before, or under the record
    that was changed.
    """
    last = trace[-1]
    changed = [step for step in trace if step.change and step.change.old != step.change.new]
    kept = [
        step
        for step in changed
        if step.action.kind == "type"
        and any(each.value == step.action.value for each in last.after.elements)
    ]
    moved_on = bool(last.response and last.response.location) and address(
        last.after.url
    ) != address(last.before.url)
    unseen = any(step.action.kind == "check" for step in changed) and not (
        moved_on and _fills_blanks(changed)
    )
    if not changed or (kept and not (announced or moved_on)) or unseen:
        return False
    news = (
        (step.change.new or "", step.action.kind)
        for step in changed
        if step.change and step.carried
    )
    texts = [Path(new).name if kind == "upload" else new for new, kind in news if squash(new)]
    before = changed[0].before
    earlier = [
        step.before
        for step in trace[: trace.index(changed[0]) + 1]
        if address(step.before.url) == address(last.after.url)
    ]
    shown = [
        text
        for text in texts
        if count_in(last.after, text) > (count_in(earlier[-1], text) if earlier else 0)
    ]
    # the new record's own form
    if moved_on and not earlier and route(last.after.url)[0] != route(before.url)[0]:
        shown = [
            text
            for text in texts
            if text in shown or any(same_value(each.value, text) for each in last.after.elements)
        ]
    keys = next(
        (
            step.action.target.record
            for step in reversed(trace)
            if step.action.target and step.action.target.record
        ),
        (),
    )
    if (
        keys
        and len(rows := records_known_by(last.after, keys)) == 1
        and before.url != last.after.url
    ):
        shown = [
            text
            for text in texts
            if any(
                same_value(cell.text, text) or squash(text) in squash(cell.text)
                for cell in rows[0].cells
            )
        ]
    return bool(shown) and (
        len(shown) == len(texts) or (len(shown) >= len(texts) / 2 and len(texts) > 2)
    )


def _fills_blanks(steps: list[Step]) -> bool:
    """A new record's boxes are taken or refused with its name. An old one's must be read again."""
    typed = [step.change for step in steps if step.change and step.action.kind == "type"]
    return bool(typed) and not any(each.old for each in typed)


def count_in(page: Snapshot, text: str) -> int:
    lines = [line for line in page.text.split("\n") if len(line) < 40]
    if any(char.isdigit() for char in text) and (
        alike := sum(same_value(line, text) for line in lines)
    ):
        return alike
    shown, wanted = (" ".join(each.casefold().split()) for each in (page.text, text))
    remarks = sum(
        notice.text.casefold().count(wanted) for notice in page.notices if not _is_success(notice)
    )
    return shown.count(wanted) - remarks if len(text) > 3 else 0
