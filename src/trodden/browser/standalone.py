"""What an exported script needs beside its steps. `trodden export` copies the functions that it uses; trodden never runs them."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from urllib.parse import unquote_plus, urlsplit

from playwright.sync_api import Frame, Locator, Page, Response, expect, sync_playwright


@contextmanager
def browser_page(storage_state: str | None) -> Iterator[Page]:
    """Chromium from TRODDEN_CHROMIUM, on PATH, or else in Playwright's cache."""
    names = [
        "chromium-headless-shell",
        "chrome-headless-shell",
        "chromium",
        "chromium-browser",
        "google-chrome",
    ]
    program = os.environ.get("TRODDEN_CHROMIUM") or next(filter(shutil.which, names), None)
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program and (shutil.which(program) or program),
            chromium_sandbox=not is_root,
        )
        page = browser.new_page(
            storage_state=storage_state, viewport={"width": 1366, "height": 900}
        )
        page.set_default_timeout(10_000)
        page.on("dialog", lambda dialog: dialog.accept())
        yield page


def whole(text: str) -> re.Pattern[str]:
    """Matches this text, in any case. A name must stand alone; the words of a description may stand among others."""
    words = re.findall(r"\w+", text)
    if sum(word.islower() for word in words) > 2 or (text.islower() and len(words) < 3):
        return re.compile(
            "".join(f"(?=.*{word[:5]})" for word in words if len(word) > 3 or len(words) < 3),
            re.IGNORECASE,
        )
    return re.compile(
        r"(^\W*|:\s*)"
        + r"[\s_-]*".join(map(re.escape, re.split(r"[\s_-]+", text)))
        + r"\s*($|[(\[:*])",
        re.IGNORECASE,
    )


def control(scope: Page | Locator, role: str, name: str = "", field: str = "") -> Locator:
    """By the name that a field is sent under, or by role and label, in whichever frame has it."""

    def inside(part: Frame | Locator) -> Locator:
        if field:
            return part.locator(
                f'[name^="{field}"]:not([type=hidden])'
                if field.endswith(("-", "_", "["))
                else f'[name="{field}"]:not([type=hidden])'
            )
        if role == "clickable":
            return part.get_by_text(whole(name))
        by_role = part.get_by_role(
            role, name=whole(name) if name else None, include_hidden=role == "link"
        )  # type: ignore[arg-type]
        if name and role in (
            "button",
            "menuitem",
            "link",
        ):  # an icon's label is part of Playwright's name, and not of ours
            return by_role.or_(part.get_by_role(role).filter(has_text=whole(name)))  # type: ignore[arg-type]
        return by_role.or_(part.get_by_placeholder(name, exact=True)) if name else by_role

    if isinstance(scope, Locator):
        return inside(scope).first
    scope.wait_for_load_state()
    return next(
        (found for frame in scope.frames if (found := inside(frame)).count()),
        inside(scope.main_frame),
    ).first


def onward(page: Page) -> Locator:
    name = re.compile(r"^(next|(go to )?next page|older|下一页)\W*$|^[›»>]$", re.IGNORECASE)
    button = page.get_by_role("button", name=re.compile("next page", re.IGNORECASE), disabled=False)
    return page.get_by_role("link", name=name).or_(button).first


def on_some_page(wanted: Locator) -> Locator:
    """Turns a list's pages until one has it."""
    wanted.page.wait_for_load_state()
    while not wanted.count() and onward(wanted.page).count():
        click(onward(wanted.page))
    return wanted


def record(page: Page, *keys: str) -> Locator:
    """The one row or card that has these values, on this page of its list or a later one."""
    rows = page.locator("tr, li, article, [role=row]")
    for key in keys:
        rows = (
            rows.filter(has_text=key)
            if re.fullmatch(r"\d{4}-[\d-]+", key)
            else rows.filter(has=page.get_by_text(whole(key)))
        )
    rows = rows.filter(has_not=rows).filter(visible=True)
    expect(on_some_page(rows), f"There should be one record {', '.join(keys)}").to_have_count(1)
    return rows


def click(target: Locator) -> None:
    """A link in a closed menu, or to a new tab, is loaded in this one."""
    link = target.evaluate(
        "el => (el.target === '_blank' || !el.checkVisibility({visibilityProperty: true})) && el.href"
    )
    if link:
        target.page.goto(link)
    else:
        target.click()
        target.page.wait_for_load_state()


def type_in(field: Locator, text: str) -> None:
    """By keys, which masks and date pickers need."""
    if field.get_attribute("type") in ("text", None) and len(text) < 40 and "\n" not in text:
        field.clear()
        field.press_sequentially(text)
    else:
        field.fill(text)


def choose(field: Locator, value: str) -> None:
    page = field.page
    if field.get_attribute("type") == "radio":
        page.get_by_role("radio", name=whole(value)).check(force=True)
    elif (options := field.locator("option").filter(has_text=whole(value))).count():
        exact = options.filter(has_text=re.compile(rf"^\s*{re.escape(value)}\s*$", re.IGNORECASE))
        field.select_option(
            label=(exact if exact.count() else options).inner_text().strip(), force=True
        )
    else:
        (
            field.locator("xpath=following-sibling::*[1]")
            if field.evaluate("el => el.localName === 'select'")
            else field
        ).click(force=True)
        page.keyboard.type(value)
        page.get_by_role("option", name=whole(value)).filter(visible=True).click()


def changed(field: Locator, label: str, value: str) -> str:
    """The field's text with the value after `label:` replaced, or, with no label, with the value added."""
    text = field.input_value()
    if not label:
        return (
            f"{text.rstrip()}{chr(10) if chr(10) in text else ','}{value}"
            if text.strip()
            else value
        )
    new, count = re.subn(
        rf"(?im)^([\W_]*{re.escape(label)}[*_ ]*[:=：|][*_]*[ \t]*)[^\n|]*",
        lambda line: line[1] + value,
        text,
    )
    assert count == 1, f"There should be one line for {label}"
    return new


@contextmanager
def accepted(page: Page, method: str, path: str, values: Sequence[str]) -> Iterator[None]:
    """Asserts that the block makes this request with these values, and that neither server nor page refuses it."""

    def is_the_write(response: Response) -> bool:
        return (
            response.request.method == method
            and re.fullmatch(path, urlsplit(response.url).path) is not None
        )

    errors = page.locator(
        ".error, .errorlist, .errornote, .alert-danger, .invalid-feedback, [aria-invalid=true]"
    ).filter(visible=True)
    before = errors.count()
    with page.context.expect_event("response", is_the_write) as caught:
        yield
    response = caught.value
    assert response.status < 400, f"The server answered {response.status}"
    body = (response.request.post_data_buffer or b"").decode(errors="replace")
    sent = re.sub(r"\W", "", body + unquote_plus(body + response.url))
    assert not body or all(re.sub(r"\W", "", value) in sent for value in values), (
        "The request lacks a value"
    )
    page.wait_for_load_state()
    assert errors.count() <= before, f"The page says: {errors.first.inner_text()}"


def is_about(page: Page, key: str) -> None:
    expect(
        page.locator("h1, h2, h3, [class*=title]").filter(has_text=key.split()[-1]).first,
        f"The page should be about {key}",
    ).to_be_attached()


def cell(row: Locator, header: str) -> str:
    """What a row has in the column with this header; in a card, under this label or class; with no header, its name."""
    headers = [
        " ".join(text.split()).casefold()
        for text in row.locator("xpath=ancestor::table[1]//tr[1][th]/*").all_text_contents()
    ]
    if header.casefold() in headers:
        return row.locator("xpath=*").nth(headers.index(header.casefold())).inner_text().strip()
    return (
        labelled(row, header)
        if header
        else row.locator("a, th, td").filter(has_text=re.compile(r"\S")).first.inner_text().strip()
    )


def labelled(scope: Page | Locator, label: str) -> str:
    """The value of the field with this label, or the text that follows the label."""
    if (field := scope.get_by_label(whole(label))).count():
        return str(
            field.first.evaluate("el => el.selectedOptions?.[0]?.label ?? el.value ?? el.innerText")
        )
    if (caption := scope.get_by_text(whole(label)).filter(visible=True)).count():
        after = caption.first.inner_text().partition(":")[2].strip()
        return (
            after
            or str(
                caption.first.evaluate(
                    "el => el.nextSibling?.data?.trim() || el.nextElementSibling.innerText"
                )
            ).strip()
        )
    return (
        scope.locator("".join(f'[class*="{word}"]' for word in re.findall(r"\w+", label)))
        .first.inner_text()
        .strip()
    )


def column(page: Page, header: str, *keys: str) -> list[str]:
    """A column of the rows that have these values, over all the pages of the list."""
    found: list[str] = []
    while True:
        rows = page.locator("tr:has(td)")
        for key in keys:
            rows = rows.filter(has=page.get_by_text(whole(key)))
        found += [cell(row, header) for row in rows.all()]
        if not onward(page).count():
            return found
        click(onward(page))


def total(page: Page, noun: str) -> str:
    """The count that the page states."""
    text = page.inner_text("body")
    nouns = "|".join(word[:5] for word in re.findall(r"\w+", noun))
    stated = re.search(r"\d+ ?(?:[-–]|to) ?\d+ of ([\d,]+)", text) or re.search(
        r"(\d[\d,]*) ?(?:results?|match|条结果)", text
    )
    stated = stated or re.search(rf"(\d[\d,]*) ?(?:个 ?)?(?:{nouns})", text, re.IGNORECASE)
    assert stated, "The page should state a count"
    return stated[1].replace(",", "")
