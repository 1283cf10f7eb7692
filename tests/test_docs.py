"""The docs' examples. Each command line is parsed; those that need only a site are run against the back office."""

import json
import re
import shlex
from pathlib import Path

import pytest
from support.command import trodden as command
from support.tasks import CHANGE
from typer.main import get_command

import trodden
from trodden import tasklet as helpers
from trodden.cli import app
from trodden.core.site import Site
from trodden.demo.nursery import serving
from trodden.runtime.program import tasklet_of
from trodden.runtime.proxy import ATTRIBUTES, METHODS
from trodden.solvers.search.reward.config import RewardConfig

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
TESTED_ELSEWHERE = re.compile(
    r"trodden (login|sign-in|serve|mcp|synth|grade|eval|train)|trodden\.gym\.\w|openenv|--model|--ray|Ray|--strategy|eu\.example"
)


def blocks(page, kind):
    return re.findall(rf"(?ms)^```{kind}\n(.*?)^```", (ROOT / page).read_text("utf-8"))


def command_lines(text):
    return [line for line in text.splitlines() if line.startswith("trodden ")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_parse_and_links_lead_somewhere(page):
    for line in command_lines("\n".join(blocks(page, "sh"))):
        _, name, *arguments = shlex.split(line, comments=True)
        found = get_command(app).commands[name]
        if name == "library":
            found = found.commands[arguments.pop(0)]
        found.make_context(name, arguments)
    for block in blocks(page, "json"):
        json.loads(block)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = (page.parent / path if path else page).read_bytes().decode(errors="replace")
        headings = {
            re.sub(r"[^\w -]", "", each).lower().replace(" ", "-")
            for each in re.findall(r"(?m)^#+ (.*)", target)
        }
        assert not anchor or anchor in headings, f"{path}#{anchor}"


def test_the_settings_files_load(tmp_path):
    (path := tmp_path / "example.toml").write_text(blocks("docs/commands.md", "toml")[0])
    assert Site.load(path).off_limits == ("/admin/*",)
    path.write_text(blocks("docs/unattended.md", "toml")[0])
    assert Site.load(path).sign_in.secrets["code"].totp
    assert tasklet_of(blocks("docs/unattended.md", "python")[0], "The example").writes
    instance, reward = blocks("docs/rl.md", "toml")
    path.write_text(instance)
    assert Site.load(path).instance.reset
    path.write_text(reward)
    assert RewardConfig.of(path) == RewardConfig()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("page", "limits"),
    [
        ("README.md", ["7500", "900", "1300"]),
        ("docs/python.md", ["7500", "900", "1300"]),
        ("docs/memory.md", ["1100", "900", "1300"]),
        ("docs/batches.md", ["7500", "900", "12000.00"]),
        ("docs/rl.md", ["1100", "7500", "1300"]),
    ],
)
def test_the_examples_run(know, office, home, tmp_path, monkeypatch, page, limits):
    """Their site is the back office, and their user says yes."""
    for number, name in enumerate(("Apex Dental", "Harbor Bakery", "Blue Fern Cafe"), 1):
        office.customers[number]["name"] = name
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TRODDEN_HOME", str(home))
    Path("auth.json").write_text('{"cookies": [], "origins": []}')
    Path("limits.csv").write_text(blocks("docs/batches.md", "text")[0])
    tasklet = know(CHANGE)
    for kind, text in re.findall(
        r"(?ms)^```(sh|python)\n(.*?)^```", (ROOT / page).read_text("utf-8")
    ):
        text = re.sub(r"https://crm.example.com|http://localhost:8000|\bURL\b", office.url, text)
        text = text.replace("change-credit-limit", tasklet).replace("--timeout 90", "--pages 4")
        for example in command_lines(text) if kind == "sh" else [text]:
            if TESTED_ELSEWHERE.search(example):
                continue
            if kind == "python":
                exec(example, {"trodden": trodden, "url": office.url})
            else:
                arguments = shlex.split(example, comments=True)[1:]
                ended = command(*arguments, *["--yes"] * (arguments[0] in ("run", "batch")))
                assert ended.returncode == 0, ended.stdout + ended.stderr
    assert [office.customers[number]["credit_limit"] for number in (1, 2, 3)] == limits


def test_the_tutorial_runs(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with serving() as url:
        texts = [*blocks("docs/tutorial.md", "python"), "".join(blocks("docs/tutorial.md", "sh"))]
        program, shell = (text.replace("http://127.0.0.1:8765", url) for text in texts)
        Path("price.py").write_text(program)
        ends = [command(*shlex.split(line)[1:], "--home", home) for line in command_lines(shell)]
    assert [ended.returncode for ended in ends] == [0, 3, 0, 0]
    assert [each.write.record for each in trodden.write_log(home=home)] == ["Witch Hazel"]


def test_the_reference_has_every_helper_and_member():
    text = (ROOT / "docs" / "tasklets.md").read_text("utf-8")
    members = set().union(*METHODS.values(), *ATTRIBUTES.values()) - {"name"}
    assert [
        name for name in (*helpers.__all__, *members) if not re.search(rf"`(with )?{name}\b", text)
    ] == []
    assert tasklet_of(blocks("docs/tasklets.md", "python")[0], "The example").writes
