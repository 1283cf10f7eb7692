"""Site maps as one HTML file that loads nothing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from string import Template

from trodden.core.graph import SiteMap, State

_WIDTH, _HEIGHT, _COLUMN, _ROW = 210, 44, 290, 56  # of a box, and of its place


def picture_of(maps: Sequence[SiteMap]) -> str:
    page = Template(files(__package__).joinpath("picture.html").read_text("utf-8"))
    drawn = [(f"m{n}", each) for n, each in enumerate(maps)]
    return page.substitute(
        title=escape(", ".join(each.origin for each in maps)),
        drawings="".join(_drawing(prefix, each) for prefix, each in drawn),
        cards="".join(
            _card(prefix, each, state) for prefix, each in drawn for state in each.states
        ),
    )


def _places(site: SiteMap) -> dict[str, tuple[int, int]]:
    """A column for each number of steps from the first state."""
    depths: dict[str, int] = {}
    for root in site.states:
        queue = [root.id] * (root.id not in depths)
        depths.setdefault(root.id, 0)
        for here in queue:
            for action in site.actions:
                if action.source == here and action.target and action.target not in depths:
                    depths[action.target] = depths[here] + 1
                    queue.append(action.target)
    rows: dict[int, int] = defaultdict(int)
    places = {}
    for state, depth in depths.items():
        places[state] = 10 + depth * _COLUMN, 10 + rows[depth] * _ROW
        rows[depth] += 1
    return places


def _drawing(prefix: str, site: SiteMap) -> str:
    places, parts = _places(site), []
    for source, target, writes in sorted(
        {(each.source, each.target, each.writes) for each in site.actions if each.target}
    ):
        (x1, y1), (x2, y2) = places[source], places[target]
        kind = "write" if writes else "onward" if x2 > x1 else "back"
        x1, y1, y2 = x1 + _WIDTH, y1 + _HEIGHT // 2, y2 + _HEIGHT // 2
        parts.append(
            f'<path class="{kind}" data-from="{prefix}{source}" d="M{x1} {y1}C{x1 + 50} {y1} '
            f'{x2 - 50} {y2} {x2} {y2}"/>'
        )
    for state in site.states:
        x, y = places[state.id]
        parts.append(
            f'<a href="#{prefix}{state.id}"><rect x="{x}" y="{y}" width="{_WIDTH}" '
            f'height="{_HEIGHT}" rx="6"/>'
            f'<text x="{x + 8}" y="{y + 18}">{escape(_cut(state.title, 27))}</text>'
            f'<text x="{x + 8}" y="{y + 35}" class="small">{len(state.pages)} × '
            f"{escape(_cut(state.pattern, 30))}</text></a>"
        )
    width, height = (max((place[axis] for place in places.values()), default=0) for axis in (0, 1))
    heading = (
        f"<h2>{escape(site.origin)}: {len(site.states)} states, {len(site.actions)} actions</h2>"
    )
    return (
        f'{heading}<svg width="{width + _COLUMN}" height="{height + _ROW}">{"".join(parts)}</svg>'
    )


def _card(prefix: str, site: SiteMap, state: State) -> str:
    titles = {each.id: each.title for each in site.states}
    ways = [
        escape(each.description)
        + " (writes)" * each.writes
        + (
            f' → <a href="#{prefix}{each.target}">{escape(titles[each.target])}</a>'
            if each.target
            else ""
        )
        for each in site.actions
        if each.source == state.id
    ]
    can, leads = (
        "".join(f"<li>{item}" for item in items) for items in (map(escape, state.can), ways)
    )
    return (
        f'<article id="{prefix}{state.id}"><h3>{escape(state.title)}</h3>'
        f"<code>{escape(state.pattern)}</code>"
        f"<p>{escape(state.description)}</p><ul class=can>{can}</ul>"
        f"<details><summary>{len(ways)} actions</summary><ul>{leads}</ul></details></article>"
    )


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"
