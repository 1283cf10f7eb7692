"""A person does a task once, with real mouse and key events."""

import asyncio
from pathlib import Path

import pytest
from aiohttp import web
from support.files import everything_in
from support.remote import hands_on

import trodden


def recorded(office, home, cdp, task, act):
    async def finished():
        async with hands_on(cdp, office.url) as page:
            await act(page)
            await page.wait_for_load_state()

    return trodden.record(office.url, task, finished=finished, home=home, cdp=cdp, timeout=60)


async def retype(field, text):
    await field.click(click_count=3)
    await field.press_sequentially(text)


async def change_deposit(page):
    for name in ("Invoices", "Customers", "Next", "Ivy Clinic"):  # the first is a detour
        await page.get_by_role("link", name=name, exact=True).click()
    await retype(page.get_by_label("Deposit"), "75")
    await page.get_by_role("button", name="Save").click()
    await page.get_by_text("Saved.").wait_for()


def test_a_recording_becomes_a_tasklet_with_parameters_and_a_check(run, office, home, cdp):
    outcome = recorded(office, home, cdp, "Ask Ivy Clinic for 75 up front", change_deposit)
    assert (outcome.status, office.customer("Ivy Clinic")["deposit"], len(office.writes)) == (
        "done",
        "75",
        1,
    )
    (stage,) = trodden.load_tasklet(outcome.tasklet, home=home).stages
    assert (stage.check.request.path, stage.check.shows, stage.steps[0].target.name) == (
        "/customers/*",
        ("{name}",),
        "Customers",
    )
    again = run("Ask Nettle Farm for 20 up front")
    assert (again.status, again.tier, office.customer("Nettle Farm")["deposit"]) == (
        "done",
        "library",
        "20",
    )


@pytest.mark.slow
def test_without_a_sentence_the_values_are_parameters_all_the_same(office, home, cdp):
    outcome = recorded(office, home, cdp, "", change_deposit)
    assert (
        trodden.replay(
            outcome.tasklet, {"name": "Elm Bakery", "deposit": "5"}, yes=True, home=home
        ).status
        == "done"
    )
    assert office.customer("Elm Bakery")["deposit"] == "5"


def test_a_marked_text_is_the_answer(run, office, home, cdp):
    async def look_up(page):
        await page.get_by_role("link", name="Customers").click()
        await (
            page.get_by_role("row", name="Cedar Tools")
            .get_by_text("1500")
            .dblclick(position={"x": 8, "y": 8})
        )

    assert recorded(office, home, cdp, "How far can Cedar Tools go?", look_up).answer == ("1500",)
    assert run("How far can Kelp Marine go?").answer == ("2300",)


def test_a_typed_password_is_not_kept(office, home, cdp):
    async def add_user(page):
        for name in ("Users", "New user"):
            await page.get_by_role("link", name=name).click()
        await retype(page.get_by_label("Username"), "kim")
        await retype(page.get_by_label("Password"), "Plum-Kite-77")
        await page.keyboard.press("Enter")
        await page.get_by_text("was created").wait_for()

    outcome = recorded(office, home, cdp, "", add_user)
    assert (outcome.status, office.users["kim"]) == ("done", "Plum-Kite-77")
    assert [each.type for each in trodden.load_tasklet(outcome.tasklet, home=home).parameters] == [
        "text",
        "secret",
    ]
    assert "Plum-Kite" not in everything_in(home) + outcome.model_dump_json()


def test_a_download_is_kept_as_a_step(other, home, cdp):
    other.pages["/"] = "<h1>Reports</h1><a href=/yearly>Yearly figures</a>"
    other.pages["/yearly"] = lambda _: web.Response(
        text="1,2", headers={"Content-Disposition": "attachment; filename=year.csv"}
    )

    async def download(page):
        async with page.expect_download():
            await page.get_by_role("link").click()

    id = recorded(other, home, cdp, "Get the report", download).tasklet
    (saved,) = trodden.replay(id, home=home).downloads
    assert (Path(saved).read_text(), Path(saved).stat().st_mode & 0o077) == ("1,2", 0)


def test_a_recording_that_reaches_its_timeout_is_kept(run, office, home, cdp):
    async def never_finished():
        async with hands_on(cdp, office.url) as page:
            await page.get_by_role("link", name="Invoices").click()
        await asyncio.Event().wait()

    task = "Open the invoices"
    outcome = trodden.record(
        office.url, task, finished=never_finished, home=home, cdp=cdp, timeout=6
    )
    assert (outcome.status, run(task, tier="library").final_url) == (
        "done",
        f"{office.url}/invoices",
    )


@pytest.mark.slow
def test_a_change_that_was_never_saved_is_only_a_draft(run, office, home, cdp):
    async def leave_unsaved(page):
        for name in ("Customers", "Aspen Foods"):
            await page.get_by_role("link", name=name).click()
        await retype(page.get_by_label("Deposit"), "75")

    task = "Set the deposit of Aspen Foods to 75"
    outcome = recorded(office, home, cdp, task, leave_unsaved)
    assert (outcome.status, office.writes) == ("unsure", [])
    assert '"Deposit"' in trodden.load_tasklet(outcome.tasklet, home=home).code
    assert run(task, tier="library").status == "failed"


@pytest.mark.slow
def test_a_popup_that_was_only_looked_at_is_a_detour(office, home, cdp):
    office.pages["/"] = (
        """<button onclick="window.open('/users')">Help</button><a href=/customers>Customers</a>"""
    )

    async def look_around(page):
        async with page.expect_popup() as opened:
            await page.get_by_role("button").click()
        await (await opened.value).get_by_role("link", name="New user").click()
        await page.get_by_role("link", name="Customers").click()
        await page.get_by_role("link", name="Next").click()
        await page.wait_for_url("**from=6")
        await page.go_back()

    outcome = recorded(office, home, cdp, "Open the customers", look_around)
    (stage,) = trodden.load_tasklet(outcome.tasklet, home=home).stages
    assert [str(step) for step in stage.steps] == ['click link "Customers"']
