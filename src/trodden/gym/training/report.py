"""A training run's report, as one HTML page beside its replays."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from html import escape
from statistics import fmean

from trodden.gym.training.records import Ended, Trained

WINDOW = 20  # episodes
_WIDTH, _HEIGHT, _POINTS = 440, 180, 300
_STYLE = (
    "body { font: 15px/1.4 system-ui; max-width: 66em; margin: 2em auto; padding: 0 1em }\n"
    "table { border-collapse: collapse } th, td { text-align: left; vertical-align: top; padding: "
    ".3em 1.2em .3em 0 }\n"
    "figure { display: inline-block; margin: 0 1em 0 0 } img { max-width: 30em; border: "
    "1px solid #ccc } text { font-size: 12px }"
)


def page_of(trained: Trained, episodes: Sequence[Ended]) -> str:
    tests = [
        (
            escape(each.layout),
            f"{each.success:.0%} ± {each.standard_error:.0%}",
            each.episodes,
            _replay(each.replay),
        )
        for each in trained.tests
    ]
    failures = sorted(
        ((each, test.layout) for test in trained.tests for each in test.failures),
        key=lambda pair: pair[0].cause,
    )
    causes = [
        (escape(each.cause), escape(layout), each.count, escape(each.example), _replay(each.replay))
        for each, layout in failures
    ]
    trials = [(each.alpha, each.beta, f"{each.success:.0%}") for each in trained.trials]
    return "\n".join(
        [
            (
                "<!doctype html><html lang=en><meta charset=utf-8><title>Training report</title>"
                f"<style>{_STYLE}</style>"
            ),
            (
                f"<h1>{trained.algorithm.upper()}: {trained.steps:,} steps, "
                f"{trained.episodes:,} episodes</h1>"
            ),
            (
                f"<p>Means over {WINDOW} episodes. A reward that rises while success does not is "
                "being farmed.</p>"
            ),
            _plot("True success rate", episodes, [float(each.success) for each in episodes]),
            _plot("Reward of an episode", episodes, [each.reward for each in episodes]),
            _table("Success in the tests", ("Test", "Success", "Episodes", "A success"), tests),
            _table(
                "Failed episodes by cause",
                ("Cause", "Test", "Episodes", "For example", "Replay"),
                causes,
            ),
            _table("Search over the weights", ("α", "β", "Success"), trials) * bool(trials),
        ]
    )


def _replay(path: str) -> str:
    return (
        f'<details><summary>Watch</summary><img src="{escape(path)}" alt="A replay"></details>'
        if path
        else ""
    )


def _table(title: str, headers: Sequence[str], rows: Sequence[Iterable[object]]) -> str:
    body = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in rows)
    return f"<h2>{title}</h2>" + (
        f"<table><tr>{''.join(f'<th>{each}' for each in headers)}{body}</table>"
        if rows
        else "<p>None.</p>"
    )


def _plot(title: str, episodes: Sequence[Ended], amounts: Sequence[float]) -> str:
    places = (
        range(min(WINDOW, len(amounts)) - 1, len(amounts), len(amounts) // _POINTS + 1)
        if amounts
        else range(0)
    )
    means = [(episodes[at].step, fmean(amounts[max(at + 1 - WINDOW, 0) : at + 1])) for at in places]
    low, high = min([0.0, *(mean for _, mean in means)]), max([1.0, *(mean for _, mean in means)])
    last = episodes[-1].step if episodes else 1
    points = " ".join(
        f"{_WIDTH * step / last:.1f},{_HEIGHT * (high - mean) / (high - low):.1f}"
        for step, mean in means
    )
    return (
        f"<figure><figcaption>{title}</figcaption>\n"
        f'<svg role=img aria-label="{title}" width={_WIDTH + 60} viewBox="-50 -10 {_WIDTH + 60} '
        f'{_HEIGHT + 35}">\n'
        f'<path d="M0 0V{_HEIGHT}H{_WIDTH}" fill=none stroke="#888"/>'
        f'<polyline points="{points}" fill=none stroke="#26a" stroke-width="2"/>\n'
        f"<g text-anchor=end><text x=-6 y=4>{high:.3g}</text>"
        f"<text x=-6 y={_HEIGHT}>{low:.3g}</text>\n"
        f"<text x={_WIDTH} y={_HEIGHT + 18}>{last:,} steps</text></g></svg></figure>"
    )
