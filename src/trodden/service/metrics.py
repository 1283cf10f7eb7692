"""What Prometheus is shown."""

from __future__ import annotations

from collections.abc import Callable

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)

from trodden.store.jobs import RunDetail

_SECONDS = (0.5, 1, 2, 5, 10, 20, 60, 120, 300)


class Metrics:
    def __init__(self, queued: Callable[[], int], running: Callable[[], int]) -> None:
        registry = self._registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        Gauge(
            "trodden_runs_queued", "Runs that wait for a worker.", registry=registry
        ).set_function(queued)
        Gauge("trodden_runs_running", "Runs that a worker has.", registry=registry).set_function(
            running
        )
        self._runs = Counter(
            "trodden_runs",
            "Runs that have ended or stopped for approval.",
            ["status"],
            registry=registry,
        )
        self._writes = Counter(
            "trodden_writes", "Writes, by what became of them.", ["state"], registry=registry
        )
        self._seconds = Histogram(
            "trodden_run_seconds",
            "Time with a worker.",
            ["tier"],
            registry=registry,
            buckets=_SECONDS,
        )
        self.refusals = Counter(
            "trodden_refusals",
            "Calls that were turned down past the guards.",
            ["code"],
            registry=registry,
        )

    def count(self, run: RunDetail) -> None:
        self._runs.labels("cancelled" if run.state == "cancelled" else run.status).inc()
        if outcome := run.outcome:
            self._seconds.labels(outcome.tier or "none").observe(outcome.seconds)
            for write in outcome.writes:
                self._writes.labels(write.state).inc()

    def text(self) -> bytes:
        return generate_latest(self._registry)
