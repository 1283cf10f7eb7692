"""The MCP server, with the real client over stdio."""

import asyncio
from textwrap import dedent, indent

import psutil
import pytest
from mcp.types import ElicitResult
from support.assistant import assistant, in_a_loop
from support.notes import ADD, CHECK, serve_notes
from support.tasks import ASK, CHANGE, DELETE

import trodden

OWE = "Cedar Tools may owe us up to $7,500"


async def fill_in(call, office, value="7500"):
    await call("open_page", url=office.url, task=OWE)
    for name in ("Customers", "Cedar Tools"):
        await call.act("click", name)
    await call.act("type", "Credit limit", value)
    return await call.act("click", "Save")


@in_a_loop
async def test_tools_have_hints_and_no_argument_that_approves(home):
    async with assistant(home) as call:
        tools = {tool.name: tool for tool in (await call.client.list_tools()).tools}
    assert {name for name, tool in tools.items() if tool.annotations.destructive_hint} == {
        "run_task",
        "replay_tasklet",
        "run_code",
        "commit",
        "finish",
    }
    assert {name for name, tool in tools.items() if tool.annotations.read_only_hint} == {
        "list_tasklets",
        "observe",
    }
    arguments = {name for tool in tools.values() for name in tool.input_schema["properties"]}
    assert not arguments & {
        "yes",
        "approve",
        "sandbox",
        "reset",
        "home",
        "site",
        "storage_state",
        "cdp",
        "context",
    }


@pytest.mark.slow
@in_a_loop
async def test_a_write_stops_for_approval(office, home):
    async with assistant(home) as call:
        held = await call("run_task", task=DELETE, url=office.url, yes=True)
        assert (held["status"], held.keys()) == (
            "needs_approval",
            trodden.Outcome.model_fields.keys() - {"rows"},
        )
        again = await call("replay_tasklet", tasklet=held["tasklet"], values={"name": "Ivy Clinic"})
        assert again["status"] == "needs_approval"
        assert "HELD POST /customers/*" in (await fill_in(call, office))["result"]
        assert (await call("commit"))["outcome"]["status"] == "needs_approval"
        assert len((await call("list_tasklets"))["tasklets"]) == 2
    assert office.writes == []


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["auto", "legacy"])
@in_a_loop
async def test_the_user_approves_by_elicitation(office, home, know, mode):
    asked, replies = (
        [],
        [
            ElicitResult(action="decline"),
            *(
                ElicitResult(action="accept", content={"approve": each})
                for each in (False, True, True)
            ),
        ],
    )

    async def user(context, question):
        asked.append(question.message)
        return replies.pop(0)

    known = await asyncio.to_thread(know, CHANGE)
    async with assistant(home, mode=mode, elicitation_callback=user) as call:
        given = {"tasklet": known, "values": {"name": "Larch Homes", "credit_limit": "7500"}}
        statuses = [(await call("replay_tasklet", **given))["status"] for _ in range(3)]
        assert (statuses, len(office.writes)) == (["needs_approval", "needs_approval", "done"], 1)
        await fill_in(call, office)
        assert (await call("finish"))["status"] == "done"
    assert "Larch Homes" in asked[0] and "2400 → 7500" in asked[0] and "Cedar Tools" in asked[3]


@pytest.mark.slow
@in_a_loop
async def test_a_task_done_step_by_step_replays(office, home):
    async with assistant(home, "--yes") as call:
        assert 'click(element(page, "button", "Save"))' in (await fill_in(call, office))["result"]
        assert "SENT POST" in (await call("commit"))["result"]
        assert (await call("finish"))["status"] == "done"
        again = await call("run_task", task="Ivy Clinic may owe us up to $30", url=office.url)
    assert (again["status"], again["tier"], again["model_calls"]) == ("done", "library", 0)
    assert [each.form["credit_limit"] for each in office.writes] == ["7500", "30"]


@in_a_loop
async def test_it_opens_only_what_the_user_allows(office, other, home, tmp_path):
    async with assistant(home, "--allow-origin", office.url) as call:
        for tool, more in (("open_page", {}), ("explore_site", {}), ("run_task", {"task": ASK})):
            assert "http://" in await call(tool, url=tmp_path.as_uri(), **more)
            assert "opens only" in await call(tool, url=other.url, **more)
        assert "no tasklet" in await call("replay_tasklet", tasklet=__file__)
        assert "open_page first" in await call("observe")
        assert (await call("explore_site", url=office.url, pages=4))["states"] > 1
    assert other.received == []


@pytest.mark.slow
@in_a_loop
async def test_uploads_come_only_from_the_users_folder(office, home, tmp_path):
    office.pages["/"] = (
        "<form method=post action=/write><input type=file aria-label=File name=f><button>Send</button></form>"
    )
    (folder := tmp_path / "files").mkdir()
    for path in (folder / "in.txt", tmp_path / "out.txt"):
        path.write_text("text")
    (folder / "link.txt").symlink_to(tmp_path / "out.txt")
    async with assistant(home, "--files", folder) as call:
        for name in ("../out.txt", str(tmp_path / "out.txt"), "link.txt", "in.txt"):
            await call("open_page", url=office.url, task=f'Send the file "{name}"')
            reply = await call.act("upload", "File", name)
            assert ("outside the folder" in reply) == (name != "in.txt")


@pytest.mark.slow
@in_a_loop
async def test_the_browser_stays_warm_and_ends_with_the_client(office, home):
    def browsers():
        return {
            each
            for each in psutil.Process().children(recursive=True)
            if "--remote-debugging-pipe" in each.cmdline()
            and not any(word.startswith("--type") for word in each.cmdline())
        }

    others = browsers()
    async with assistant(home) as call:
        assert (await call("run_task", task=ASK, url=office.url))["answer"] == ["555-0115"]
        first = browsers() - others
        await call("open_page", url=office.url)
        shown = await call.client.call_tool("observe", {"screenshot": True})
        assert [part.type for part in shown.content] == ["text", "image"]
        assert shown.structured_content is None
        assert first and browsers() - others == first
    assert psutil.wait_procs(first, timeout=10)[1] == []


@in_a_loop
async def test_a_program_is_mended_in_one_session_and_repeats(other, home):
    notes = serve_notes(other)
    program = {"template": "Jot down {text}", "code": ADD}
    async with assistant(home, "--yes") as call:
        await call("open_page", url=other.url, task="Jot down milk")
        tried = await call(
            "run_code", code='page.get_by_role("button").click()\nprint(page.nothing)'
        )
        assert "HELD POST /notes" in tried and "Line 2" in tried
        assert "word for word" in await call("finish", **program | {"template": "Note {text}"})
        dry = await call("finish", **program, dry_run=True, values={"text": "eggs"})
        assert ("Text: eggs" in dry["result"], notes) == (True, [])
        blind = ADD.replace("text in page", "[] != page")
        weak = await call("finish", **program | {"code": blind})
        assert (weak["status"], "wrong text" in weak["message"]) == ("unsure", True)
        assert trodden.tasklets(home=home) == []
        assert ((await call("finish", **program))["status"], notes) == ("done", ["milk"])
        again = await call("run_task", task="Jot down eggs", url=other.url, tier="library")
    assert (again["status"], notes) == ("done", ["milk", "eggs"])


@in_a_loop
async def test_a_commit_while_exploring_sends_nothing_that_was_held_before(other, home):
    notes = serve_notes(other)
    commit = "text = 'milk'\n" + dedent(ADD.split("def check")[0].split(":", 1)[1])
    async with assistant(home, "--yes") as call:
        await call("open_page", url=other.url, task="Jot down milk")
        await call("run_code", code='page.get_by_role("button").click()')
        assert "fresh=true" in await call("run_code", code=commit)
        assert "SENT POST" in (await call("run_code", code=commit, fresh=True))["result"]
        assert "refused" in await call("run_code", code="1", reads=["POST /notes"])
        assert (await call("finish", template="Jot down {text}", code=ADD))["status"] == "done"
    assert (notes, trodden.tasklets(home=home)[0].draft) == (["milk"], False)


@pytest.mark.slow
@pytest.mark.parametrize(("texts", "shown"), [("[text] * 13", 2), ("text + 'abcdefghn'", 13)])
@in_a_loop
async def test_yes_does_not_let_a_draft_make_thirteen_changes(other, home, texts, shown):
    """The same commit over and over is rehearsed as a loop with no known end."""
    notes = serve_notes(other)
    run = f"def run(page, text):\n    for text in {texts}:\n" + indent(
        ADD.split("def check")[0].split(":", 1)[1], "    "
    )
    async with assistant(home, "--yes") as call:
        await call("open_page", url=other.url, task="Jot down milk")
        held = await call("finish", template="Jot down {text}", code=run + CHECK)
        unmatched = await call("run_task", task="Jot down eggs", url=other.url, tier="library")
    assert (held["status"], len(held["writes"]), notes) == ("needs_approval", shown, [])
    assert "No stored tasklet" in unmatched["message"]


@in_a_loop
async def test_a_rule_can_be_taken_back_and_holds_for_no_other_program(other, home):
    other.pages["/"] = """<button onclick="fetch('/layout', {method: 'POST'})">Fold</button>"""
    fold = 'page.get_by_role("button").click()'
    program = {"code": f"def run(page):\n    {fold}\n    return page.url and page.title()"}
    async with assistant(home, "--yes") as call:
        await call("open_page", url=other.url, task="Fold it")
        for ignored, is_held in ((["POST /layout"], False), (None, False), ([], True)):
            assert (
                "HELD" in (await call("run_code", code=fold, ignored=ignored))["result"]
            ) == is_held
        await call("finish", **program, reads=["POST /layout"], dry_run=True)
        assert (await call("finish", **program))["status"] == "unsure"
    assert len(other.writes) == 1
