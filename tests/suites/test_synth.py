import json
import secrets
import shlex
import shutil
from pathlib import Path

import pytest
from support.command import as_json
from support.office import Office
from support.server import redirect
from support.suites import LIMIT, TOTAL, sandbox

import trodden
from trodden.suites.files import load_suite

STORED = Path(__file__).parent.parent / "stored" / "suite-1"
COOKIE = "k3j5h7g9f1d2s4a6"


@pytest.mark.slow
def test_a_suite_is_made_graded_and_added_to(office, home, tmp_path):
    out, before = tmp_path / "suite", office.facts()
    options = {"home": home, **sandbox(office, office.reset)}
    made = trodden.synth(office.url, out, count=4, **options)
    first = load_suite(out).tasks
    assert (made.kinds, made.classes) == ({"mutate": 2, "retrieve": 2}, 2)
    assert office.facts() == before and len(trodden.tasklets(home=home)) == 2
    trodden.synth(office.url, out, count=5, per_class=3, **options)
    tasks = load_suite(out).tasks
    assert tasks[:4] == first and trodden.grade(out, out / "runs").passed == 5
    assert all(value in task.intent for task in tasks for value in task.instantiation_dict.values())
    assert len({task.intent_template for task in tasks}) == 5
    assert (out / "report.html").read_text().count("last.png") == 10
    assert (out / "runs/3/last.png").stat().st_size
    assert trodden.import_library(out / "tasklets", home=tmp_path / "other")
    with pytest.raises(trodden.InputError, match="seed 0"):
        trodden.synth(office.url, out, seed=5, home=home)


def test_stored_tasklets_become_tasks_and_steps(office, imported, home, tmp_path):
    imported(TOTAL.replace("str):", 'Literal["South", "West"]):'), "Total {region}", office.url)
    imported(LIMIT, "Let {customer} owe {limit}", "http://127.0.0.1:9")
    made = trodden.synth(office.url, tmp_path, count=2, from_library=True, home=home)
    suite = load_suite(tmp_path)
    assert (made.skills, office.writes) == ({"aggregate": 2}, [])
    for task in suite.tasks:
        rows = [row for row in office.customers.values() if row["region"] in task.intent]
        total = sum(int(row["credit_limit"]) for row in rows)
        assert task.answer.expected.retrieved_data == [total] and rows
    count = trodden.export_dataset(tmp_path, tmp_path / "steps.jsonl")
    steps = [json.loads(line) for line in (tmp_path / "steps.jsonl").read_text().splitlines()]
    own = [step for step in steps if step["task_id"] == 0]
    assert count == len(steps) and [step["reward"] for step in own] == [0] * (len(own) - 1) + [1]
    assert [own[at]["action"]["kind"] for at in (0, 1, -1)] == ["goto", "click", "answer"]
    assert own[1]["observation"]["elements"][own[1]["action"]["element"]]["name"] == "Next"


@pytest.mark.slow
def test_a_tasklet_of_the_real_site_is_filled_on_a_copy(office, imported, home, tmp_path):
    imported(LIMIT, "Let {customer} owe {limit}", real := "http://127.0.0.1:9")
    before, options = office.facts(), sandbox(office, office.reset)
    trodden.synth(
        office.url, tmp_path, count=6, per_class=6, from_library=True, learned_on=real, home=home, **options
    )  # fmt: skip
    tasks = load_suite(tmp_path).tasks
    names = [task.instantiation_dict["customer"] for task in tasks]
    assert [office.customer(name) is None for name in names] == [
        task.is_impossible for task in tasks
    ]
    assert sum(task.is_impossible for task in tasks) == 1 and len(set(names)) > 3
    assert office.facts() == before and trodden.tasklets(home=home)[0].url.startswith(real)


BY_SEARCH = """
def run(page, customer: str):
    page.goto("/customers?q=" + customer)
    find(page, customer).click()
    return page.get_by_label("Phone").input_value()
"""


def test_a_tasklet_that_sees_only_its_own_record_gets_others(office, imported, home, tmp_path):
    imported(BY_SEARCH, "Ring {customer}", office.url)
    trodden.synth(office.url, tmp_path, count=3, per_class=3, from_library=True, home=home)
    tasks = [task for task in load_suite(tmp_path).tasks if not task.is_impossible]
    phones = [office.customer(task.instantiation_dict["customer"])["phone"] for task in tasks]
    assert [task.answer.expected.retrieved_data for task in tasks] == [[phone] for phone in phones]
    assert len(set(phones)) == 3


@pytest.mark.slow
def test_a_change_that_locks_the_user_out_is_discarded(office, other, imported, home, tmp_path):
    def lock_out(request):
        office.needs_cookie = request.method == "POST"
        return office._edit(request, 1)

    def reset():
        office.reset()
        office.needs_cookie = False

    office.pages["/customers/1"] = lock_out
    code = LIMIT.replace("customer: str, ", "").replace(
        "    open_customer(page, customer)", '    open_customer(page, "Alder Cycles")'
    )
    imported(code, "Let Alder Cycles owe {limit}", office.url)
    made = trodden.synth(
        office.url, tmp_path, from_library=True, home=home, **sandbox(other, reset)
    )
    assert (made.tasks, made.discards, office.needs_cookie) == (0, {"run": 1}, False)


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


def test_no_task_is_made_of_a_logs_links_or_of_a_column_that_is_all_alike(server, home, tmp_path):
    rows = "".join(
        f"<tr><td><a href=/crate/{n}>crate{n} weight</a><td>{'hidden' if n else 'mine'}"
        for n in range(6)
    )
    server.pages |= {
        f"/crate/{n}": f"<h1>{name}</h1><dl><dt>Colour<dd>{name} red</dl>"
        for n, name in enumerate(["Figs", "Limes", "Plums", "Pears", "Dates", "Yams"])
    }
    server.pages["/"] = "<nav><a href=/log>Log</a></nav>"
    server.pages["/log"] = f"<h1>Log</h1><table><tr><th>Change<th>Owner{rows}</table>"
    trodden.synth(server.url, tmp_path, home=home)
    intents = [task.intent for task in load_suite(tmp_path).tasks]
    assert [intent for intent in intents if "owner of" not in intent] == []


class Desk:
    """One form, with a token and a rule that only its complaint tells."""

    def __init__(self, server):
        self.saved, self.tokens = [], []
        server.pages |= {
            "/": self._form,
            "/done": lambda _: (
                "<h1>Passes</h1><ul>"
                + "".join(f"<li>{form['holder']}, {form['days']} days" for form in self.saved)
            ),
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


@pytest.mark.slow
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
        **sandbox(server, desk.saved.clear),
    )
    (task,) = load_suite(tmp_path / "suite").tasks
    holder = task.instantiation_dict["holder"]
    assert task.requests[0].expected.post_data == {"holder": holder, "days": "30"}
    assert task.intent == f'Create a new pass with the holder "{holder}" and the days 30'
    kept = b"".join(
        path.read_bytes()
        for folder in (tmp_path / "suite", home)
        for path in folder.rglob("*")
        if path.is_file()
    )
    assert not [secret for secret in (COOKIE, *desk.tokens) if secret.encode() in kept]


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
