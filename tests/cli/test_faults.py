"""One case of each fault. `benchmarks/faults.py` draws hundreds."""

import pytest
from support.faults import Case, Trial
from support.tasks import CHANGE, CREATE, DELETE


@pytest.mark.slow
@pytest.mark.parametrize(
    ("case", "status"),
    [
        (Case("killed-browser", CREATE, "replay", None, late=True), "unsure"),
        (Case("killed-trodden", CREATE, "replay", None, late=True), "killed"),
        (Case("dropped", CREATE, "replay", None, late=True), "unsure"),
        (Case("dropped", CHANGE, "replay", None), "unsure"),
        (Case("error-500", DELETE, "replay", None, late=True), "done"),
        (Case("error-500", DELETE, "replay", None), "unsure"),
        (Case("error-429", CREATE, "replay", None), "failed"),
        (Case("expired-sign-in", CHANGE, "replay", 0), "failed"),
        (Case("expired-sign-in", CREATE, "replay", None, late=True), "unsure"),
        (Case("edited-meanwhile", CHANGE, "plan", 0), "needs_approval"),
        (Case("full-disk", CREATE, "replay", 1), "failed"),
        (Case("full-disk", CREATE, "replay", None), "done"),
        (Case("second-process", CHANGE, "replay", 0), "done"),
    ],
    ids=lambda value: getattr(value, "fault", value),
)
def test_a_fault_breaks_no_promise(home, case, status):
    with Trial(case, home) as trial:
        assert (*trial.run(), trial.struck) == (status, [], True)
