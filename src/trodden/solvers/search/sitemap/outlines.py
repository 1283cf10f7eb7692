"""What a page offers, leaving out its data and the frame that every page of the site has."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from trodden.core.graph import Outline
from trodden.core.page import CHROME, Element, Snapshot
from trodden.solvers.search.checks.answers import columns, main_list
from trodden.solvers.search.checks.policy import changes_data, is_search_box
from trodden.solvers.search.language.records import titles
from trodden.text.tokens import tokenize


def outline_of(page: Snapshot) -> Outline:
    content = [each for each in page.elements if each.region not in CHROME and not each.hidden]
    rows = main_list(page)
    tabled = {record.ref for record in page.records if any(cell.header for cell in record.cells)}
    fields = [
        each
        for each in content
        if each.is_field
        and each.region != "search"
        and not (each.role == "checkbox" and each.record)
    ]
    links = (
        each.name
        for each in page.elements
        if each.href and each.record not in tabled and not each.in_prose
    )
    options = (option.label for each in fields if len(each.options) < 30 for option in each.options)
    banners = {each.text for each in page.headings if each.region == "banner"} - {
        each.text for each in page.headings if not each.region
    }
    return Outline(
        url=page.url,
        title=" ".join(
            next(
                (each for each in titles(page) if each not in banners), page.title or page.url
            ).split()
        )[:120],
        structure=_distinct(re.sub(r"\d+", "", each.path) for each in content if not each.in_prose),
        fields=_labels(each.caption for each in fields),
        buttons=_labels(each.name for each in content if each.role == "button"),
        columns=_labels(columns(rows[0]) if rows else ()),
        words=_labels([*(fact.label for fact in page.facts if not fact.implied), *options, *links]),
        can=_distinct(_operations(page, content, fields))[:20],
    )


def _operations(page: Snapshot, content: list[Element], fields: list[Element]) -> Iterator[str]:
    if (rows := main_list(page)) and columns(rows[0]):
        yield f"read a list of {', '.join(columns(rows[0])[:8])}"
    forms = defaultdict(list)
    for field in fields:
        if is_search_box(page, field) or field.method == "GET":
            yield f"filter by {field.caption}" if field.options else "search"
        else:
            forms[field.form].append(" ".join(field.caption.split()[:5]))
    for form, captions in forms.items():
        button = next((each.name for each in content if each.form == form and each.submits), "")
        yield f"fill in {', '.join(_distinct(captions)[:12])}" + (
            f' and press "{button}"' if button else ""
        )
    yield from (
        f'press "{each.caption}"' for each in content if not each.is_field and changes_data(each)
    )
    on_controls = " ".join(each.caption for each in page.elements)
    if labels := _labels(
        each.label
        for each in page.facts
        if not (each.implied or each.record or each.label in on_controls)
    ):
        yield f"read {', '.join(labels[:8])}"


def _labels(texts: Iterable[str]) -> tuple[str, ...]:
    return _distinct(text for text in texts if 0 < len(tokenize(text)) <= 6)


def _distinct(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(texts))[:200]
