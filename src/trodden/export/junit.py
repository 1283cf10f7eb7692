"""The results of `check` as JUnit XML."""

from __future__ import annotations

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from trodden.core.outcome import Checked

_TAGS = {"drifted": "failure", "broken": "failure", "error": "error", "skipped": "skipped"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def junit_of(results: Sequence[Checked]) -> str:
    tags = [_TAGS.get(each.state) for each in results]
    counts = {
        "tests": len(tags),
        "failures": tags.count("failure"),
        "errors": tags.count("error"),
        "skipped": tags.count("skipped"),
    }
    root = Element("testsuites")
    suite = SubElement(
        root,
        "testsuite",
        {name: str(count) for name, count in counts.items()},
        name="trodden check",
    )
    for result, tag in zip(results, tags, strict=True):
        case = SubElement(
            suite, "testcase", classname="tasklets", name=result.tasklet, time=str(result.seconds)
        )
        if tag:
            SubElement(case, tag, message=_NOT_XML.sub(" ", result.message), type=result.state)
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'
