import json
import secrets
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from aiohttp import web
from support.command import as_json
from support.model import Model
from support.office import Office
from support.server import redirect

import trodden
from trodden.suites.files import load_suite

STORED = Path(__file__).parent.parent / "stored" / "suite-1"
COOKIE = "k3j5h7g9f1d2s4a6"


def sandbox(server, reset):
    server.pages["/reset"] = lambda _: reset() or ""
    call = f"import urllib.request as web; web.urlopen('{server.url}/reset')"
    return {"sandbox": True, "reset": shlex.join([sys.executable, "-S", "-c", call])}


def test_a_suite_is_made_graded_and_added_to(office, home, tmp_path):
    out, before = tmp_path / "suite", office.facts()
    made = trodden.synth(office.url, out, count=3, home=home, **sandbox(office, office.reset))
    first = load_suite(out).tasks
    assert (made.kinds, made.classes, office.facts()) == (
        {"mutate": 1, "retrieve": 1, "navigate": 1},
        3,
        before,
    )
    made = trodden.synth(office.url, out, count=4, home=home, **sandbox(office, office.reset))
    tasks = load_suite(out).tasks
    assert (
        tasks[:3] == first
        and made.kinds["mutate"] == trodden.grade(out, out / "runs").passed - 2 == 2
    )
    assert all(value in task.intent for task in tasks for value in task.instantiation_dict.values())
    assert (out / "report.html").read_text().count("last.png") == 8 and (
        out / "runs/3/last.png"
    ).stat().st_size
    with pytest.raises(trodden.InputError, match="seed 0"):
        trodden.synth(office.url, out, seed=5, home=home)


@pytest.mark.slow
def test_outside_a_sandbox_nothing_is_written_and_a_seed_repeats(server, home, tmp_path):
    rows = "".join(
        f"<tr><td>{name} &lt;i&gt;<td>{n}0 kg<td><a href=/write/{n}/delete>Delete</a>"
        for n, name in enumerate("ABC", 1)
    )
    server.pages |= {
        "/": "<nav><a href=/crates>Crates</a></nav>",
        "/crates": f"<h1>Crates</h1><table><tr><th>Name<th>Weight<th>{rows}</table>",
    }
    for name in "ab":
        status, made = as_json(
            "synth", "--url", server.url, "--out", tmp_path / name, "--home", home, "--seed", 3
        )
        assert (status, made["kinds"], server.writes) == (0, {"retrieve": 2}, [])
    assert (tmp_path / "a/tasks.json").read_text() == (tmp_path / "b/tasks.json").read_text()
    assert (
        "<i>" in (tmp_path / "a/tasks.json").read_text()
        and "<i>" not in (tmp_path / "a/report.html").read_text()
    )


class Desk:
    """One form, with a token and a rule that only its complaint tells."""

    def __init__(self, server):
        self.saved, self.tokens = [], []
        server.pages |= {
            "/": self._form,
            "/done": "<p role=status>Saved.</p>",
        }

    def _form(self, request):
        error = ""
        if request.method == "POST":
            if request.form["csrf"] in self.tokens and int(request.form["days"]) >= 30:
                self.saved.append(request.form)
                return redirect("/done")
            error = "<p class=error>Days must be at least 30.</p>"
        self.tokens.append(secrets.token_hex(12))
        fields = "<label>Holder <input name=holder required></label><label>Days <input name=days type=number></label>"
        hidden = f"<input type=hidden name=csrf value={self.tokens[-1]}><input type=hidden name=who value={COOKIE}><input type=hidden name=gate value=east>"
        return f"<h1>New pass</h1>{error}<form method=post>{fields}{hidden}<button>Save</button></form>"


def test_a_form_teaches_its_rule_and_no_token_is_kept(server, home, tmp_path):
    desk, state = Desk(server), tmp_path / "auth.json"
    state.write_text(
        json.dumps({"cookies": [{"name": "session", "value": COOKIE, "url": server.url}]})
    )
    trodden.synth(
        server.url,
        tmp_path / "suite",
        count=1,
        home=home,
        storage_state=state,
        **sandbox(server, lambda: None),
    )
    (task,) = load_suite(tmp_path / "suite").tasks
    assert (
        task.requests[0].expected.post_data == {"holder": desk.saved[0]["holder"], "days": "30"}
        and len(desk.saved) == 2
    )
    assert (
        task.intent
        == f'Create a new pass with the holder "{desk.saved[0]["holder"]}" and the days 30'
    )
    kept = b"".join(
        path.read_bytes()
        for folder in (tmp_path / "suite", home)
        for path in folder.rglob("*")
        if path.is_file()
    )
    assert not [secret for secret in (COOKIE, *desk.tokens) if secret.encode() in kept]


TWO_CALLS = """<h1>New pass</h1><label>Holder <input></label><button>Save</button><p role=status></p><script>
const send = (path) => fetch(path, {method: "POST", headers: {"Content-Type": "application/json"}, body: JSON.stringify({pass: {holder: document.querySelector("input").value}})});
document.querySelector("button").onclick = async () => {
  await send(`/passes/${(await (await send("/passes")).json()).id}/label`);
  document.querySelector("p").textContent = "Saved.";
};</script>"""


def test_a_request_for_an_id_that_the_run_made_is_dropped_by_repair(server, home, tmp_path):
    server.pages |= {"/": TWO_CALLS, "/passes": lambda _: web.json_response({"id": 41})}
    trodden.synth(
        server.url, tmp_path / "suite", count=1, home=home, **sandbox(server, lambda: None)
    )
    suite = load_suite(tmp_path / "suite")
    ((check,), note) = suite.tasks[0].requests, suite.notes[0]
    assert (check.expected.url, [*check.expected.post_data], note.repaired) == (
        "__HOMEPAGE__/passes",
        ["$.pass.holder"],
        True,
    )
    assert [each.path for each in server.writes] == ["/passes", "/passes/41/label"] * 2


@pytest.mark.slow
@pytest.mark.parametrize("agrees", [True, False])
def test_a_model_words_the_intent_picks_fields_and_looks(
    server, home, tmp_path, monkeypatch, agrees
):
    def reply(prompt):
        if "Template:" in prompt:
            return {"template": "Let {{holder}} in for {{days}} days"}
        return (
            {"reasoning": "Scripted.", "options": [1]}
            if "hidden fields" in prompt
            else {"sees": "A page.", "agrees": agrees}
        )

    Desk(server)
    with Model() as model:
        model.adviser = reply
        monkeypatch.setenv("OPENAI_BASE_URL", model.url)
        monkeypatch.setenv("OPENAI_API_KEY", "none")
        made = trodden.synth(
            server.url,
            tmp_path,
            count=1,
            model="openai:scripted",
            home=home,
            **sandbox(server, lambda: None),
        )
    kept = [
        (task.intent[-14:], task.requests[0].expected.post_data["gate"])
        for task in load_suite(tmp_path).tasks
    ]
    assert (kept, made.discards) == (
        ([("in for 30 days", "east")], {}) if agrees else ([], {"screenshot": 1})
    )
    assert len(model.images) == 1


@pytest.mark.slow
def test_eval_runs_trodden_and_another_agent(home, tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "suite")
    tasks = [
        each
        for each in json.loads((folder / "tasks.json").read_text())
        if each["intent"].startswith(("Change", "What"))
    ][:2]
    (folder / "tasks.json").write_text(json.dumps(tasks))
    with Office() as office:
        before, options = office.facts(), {"url": office.url, **sandbox(office, office.reset)}
        grades = trodden.evaluate(folder, **options)
        assert (grades.passed, grades.of, office.facts()) == (2, 2, before), grades
        first = tasks[0]
        agent = f'[ "$TRODDEN_TASK" = {shlex.quote(first["intent"])} ] && cp {folder}/runs/{first["task_id"]}/* "$TRODDEN_RUN"'
        grades = trodden.evaluate(folder, agent=agent, **options)
    assert (grades.rate, grades.standard_error, grades.rows[1].reason) == (
        0.5,
        0.5,
        "The agent's command ended with status 1.",
    )
    with pytest.raises(trodden.InputError, match="--sandbox"):
        trodden.evaluate(folder)
