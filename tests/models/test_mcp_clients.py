"""What the MCP server offers of its memory, and how it gets on with clients' habits."""

import asyncio

import pytest
from mcp.types import ElicitResult, ErrorData
from support.assistant import assistant, in_a_loop
from support.programs import LIMIT, OWE, PHONE, TEMPLATE

import trodden

IMPORTS = "from decimal import Decimal\n"
IVY = {"customer": "Ivy Clinic", "limit": 30.5}


async def tasklet_tools(call):
    tools = (await call.client.list_tools(cache_mode="bypass")).tools
    return {tool.name: tool for tool in tools if "stored tasklet, at" in tool.description}


@in_a_loop
async def test_a_new_tasklet_becomes_a_typed_tool_and_helps_the_next_task(office, home):
    changes = []

    async def hear(message):
        changes.append(getattr(message, "method", ""))

    async with assistant(home, "--yes", mode="legacy", message_handler=hear) as call:
        assert await tasklet_tools(call) == {}
        given = {"url": office.url, "task": OWE, "template": TEMPLATE, "code": LIMIT}
        id = (await call("finish", **given, note="Limits are whole dollars."))["tasklet"]
        tool = (await tasklet_tools(call))[id]
        assert tool.input_schema["properties"]["limit"]["type"] == "number"
        assert (tool.input_schema["required"], tool.annotations.destructive_hint) == (
            ["customer", "limit"],
            True,
        )
        assert (await call(id, **IVY))["status"] == "done"
        assert "not a number" in await call(id, **IVY | {"limit": "lots"})
        known = (await call("open_page", url=office.url, task="Ring Kelp Marine"))["result"]
        assert "whole dollars" in known and "def open_customer" in known
        assert (await call("finish", template="Ring {customer}", code=PHONE))["answer"] == [
            "555-0113"
        ]
    assert [request.form["credit_limit"] for request in office.writes] == ["7500", "30.5"]
    assert "notifications/tools/list_changed" in changes


@in_a_loop
async def test_of_many_tasklets_a_search_says_which_are_tools(office, other, home, imported):
    sought = imported(IMPORTS + LIMIT, TEMPLATE, office.url)
    for number in range(25):
        imported("def run(page): pass", f"Open report {number}", office.url)
    elsewhere = imported("def run(page): pass", "Open the other site", other.url)
    async with assistant(home, "--allow-origin", office.url) as call:
        tools = await tasklet_tools(call)
        assert (len(tools), sought in tools, elsewhere in tools) == (20, False, False)
        found = await call("list_tasklets", url=office.url, query="how much a customer may owe")
        assert found["tasklets"][0]["id"] == sought and sought in await tasklet_tools(call)
        assert "opens only" in await call(elsewhere)


@pytest.mark.slow
@in_a_loop
async def test_a_long_call_reports_its_progress(other, home, imported):
    told, loop, release = [], asyncio.get_running_loop(), asyncio.Event()

    async def slow(_):
        await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(release.wait(), loop))
        return "<h1>At last</h1>"

    async def progress(count, total, message):
        told.append(message)
        if message.startswith("Replaying"):
            release.set()

    other.pages["/"] = slow
    id = imported("def run(page): pass", "Open it", other.url)
    async with assistant(home) as call:
        reply = await call.client.call_tool(id, {}, progress_callback=progress)
    assert (reply.structured_content["status"], len(told) > 1) == ("done", True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mode", "answer", "status"),
    [
        ("auto", ElicitResult(action="accept", content={}), "done"),
        ("auto", ElicitResult(action="cancel"), "needs_approval"),
        ("legacy", ErrorData(code=-32603, message="No window"), "needs_approval"),
    ],
)
@in_a_loop
async def test_a_plan_waits_unless_the_user_has_answered(
    office, home, imported, mode, answer, status
):
    async def user(context, question):
        assert question.requested_schema["properties"]["approve"]["default"] is True
        return answer

    id = imported(IMPORTS + LIMIT, TEMPLATE, office.url)
    async with assistant(home, mode=mode, elicitation_callback=user) as call:
        assert (await call(id, **IVY))["status"] == status
    assert (len(office.writes), len(trodden.plans(home=home))) == (
        (1, 0) if status == "done" else (0, 1)
    )
