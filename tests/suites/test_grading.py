"""Grades runs against the stored suite of format 1, which was made from the test office."""

import json
import shutil
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.command import as_json

import trodden
from trodden.api.suites import sample_of
from trodden.core.network import Exchange
from trodden.suites.comparing import same_answer
from trodden.suites.files import load_run, load_suite
from trodden.suites.format import RequestCheck
from trodden.suites.grading import grade, grade_folder
from trodden.suites.har import Har, har_of
from trodden.suites.requests import field_key, field_name

STORED = Path(__file__).parent.parent / "stored" / "suite-1"
SUITE = load_suite(STORED)
EDIT = next(task for task in SUITE.tasks if task.intent.startswith("Change"))
QUESTION = next(task for task in SUITE.tasks if task.kind == "retrieve")


def reference(task):
    return load_run(STORED / "runs" / str(task.task_id))


def edit_with(*sendings):
    """The reason, where the edit is sent once for each of these changes to its fields and its status."""
    response, traffic = reference(EDIT)
    write = next(each for each in traffic if each.method == "POST")
    bodies = [(dict(parse_qsl(write.body)) | fields, status) for fields, status in sendings]
    sent = [
        write.but(body=urlencode({k: v for k, v in body.items() if v is not None}), status=status)
        for body, status in bodies
    ]
    return grade(SUITE, EDIT, response, [traffic[0], *sent]).reason


def test_an_edit_is_judged_by_what_it_leaves():
    (asked,) = SUITE.note(EDIT).forms[0].asked
    assert (
        edit_with(({}, 303))
        == edit_with(({asked: "1"}, 200), ({}, 303))
        == edit_with(({asked: "1"}, 303), ({}, 303))
        == ""
    )
    assert "write that the task does not ask for" in edit_with(({}, 303), ({asked: "1"}, 303))
    assert f"it has {asked} = '^.*$'" in edit_with(({asked: "^.*$"}, 303))
    assert "answered 200, not 303" in edit_with(({}, 200))
    assert "There is no request" in edit_with()


def test_another_form_at_the_same_address_is_an_extra_write():
    others = dict.fromkeys(["phone", "credit_limit", "deposit", "region"]) | {"remove": "1"}
    assert "write that the task does not ask for" in edit_with((others, 200), ({}, 303))


@pytest.mark.parametrize("change", [{"name": "Another"}, {"newsletter": None}])
def test_a_field_that_the_task_does_not_mention_must_stay(change):
    assert f"also changed {min(change)}" in edit_with((change, 303))


def test_answers_that_fool_the_upstream_grader_are_refused():
    response, traffic = reference(QUESTION)
    (right,) = response.retrieved_data

    def reason(*answer):
        return grade(SUITE, QUESTION, response.but(retrieved_data=[*answer]), traffic).reason

    assert reason(f" {right}. ".upper()) == ""
    assert (
        "pattern" in reason("^.*$")
        and "nested" in reason(["x", right])
        and "not asked for" in reason(right, "x")
    )


@pytest.mark.parametrize(
    ("expected", "schema", "same", "different"),
    [
        (1200.5, {"format": "currency"}, "$1,200.50", "1200.55"),
        ("2024-03-05", {"format": "date"}, "March 5, 2024", "3/5/2024"),
    ],
)
def test_a_schema_allows_other_spellings(expected, schema, same, different):
    assert same_answer(expected, same, schema) and not same_answer(expected, different, schema)


def test_a_broken_run_fails_its_task_alone(tmp_path):
    runs = shutil.copytree(STORED / "runs", tmp_path / "runs")
    assert as_json("grade", STORED, "--runs", runs)[0] == 0
    shutil.rmtree(runs / "0")
    (runs / "1" / "network.har").write_text('{"log": {"entries": [{}]}}')
    fenced = runs / "2" / "agent_response.json"
    fenced.write_text(f"```json\n{fenced.read_text()}\n```\n", "utf-8-sig")
    status, grades = as_json("grade", STORED, "--runs", runs)
    assert (status, grades["passed"], grades["of"]) == (1, len(SUITE.tasks) - 2, len(SUITE.tasks))
    assert (
        "cannot be read" in grades["rows"][0]["reason"]
        and "entries.0.request" in grades["rows"][1]["reason"]
    )


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("tasks.json", "[{}]", "task_id"),
        ("tasks.json", "[" * 100_000, "not JSON"),
        ("trodden.json", '{"format": 9}', "upgrade"),
    ],
    ids=["keys", "nesting", "format"],
)
def test_a_wrong_suite_is_named(tmp_path, name, content, cause):
    (shutil.copytree(STORED, tmp_path / "suite") / name).write_text(content)
    with pytest.raises(trodden.InputError, match=cause):
        trodden.grade(tmp_path / "suite", STORED / "runs")


@given(st.text(), st.booleans(), st.integers(200, 599))
def test_traffic_comes_back_from_its_har(body, document, status):
    sent = Exchange(
        method="POST",
        url="http://a/b?c=d",
        document=document,
        content_type="text/plain" * bool(body),
        body=body,
        status=status,
    )
    assert Har.model_validate(json.loads(har_of([sent]))).traffic(STORED) == (sent,)


@given(st.lists(st.from_regex(r"[a-z][a-z -]{0,3}|\d", fullmatch=True), max_size=3), st.booleans())
def test_a_field_is_found_by_its_key(parts, nested):
    assert field_name(field_key(name := ".".join(["top", *parts]), nested)) == name


@pytest.mark.parametrize(
    ("said", "reason"),
    [
        ('{"performed_operation": "RETRIEVE", "status": "SUCCESS", "retrieved_data": [ANSWER]}', ""),
        ('{"task_type": "retrieve", "status": "SUCCESS", "retrieved_data": ANSWER}', ""),
        ('Here it is:\n```json\n{"task_type": "retrieve", "status": "SUCCESS", "retrieved_data": [ANSWER]}\n```\nDone.', ""),
        ('{"task_type": "retrieve", "retrieved_data": [ANSWER]}', "no status"),
        ('{"task_type": "retrieve", "status": "UNKNOWN_ERROR", "error_details": "No list."}', "It said: No list."),
    ],
)  # fmt: skip
def test_the_forms_of_a_response(tmp_path, said, reason):
    shutil.copytree(STORED / "runs", tmp_path, dirs_exist_ok=True)
    answer = json.dumps(QUESTION.answer.expected.retrieved_data[0])
    (tmp_path / f"{QUESTION.task_id}/agent_response.json").write_text(
        said.replace("ANSWER", answer)
    )
    grade = grade_folder(SUITE, QUESTION, tmp_path)
    assert reason in grade.reason and grade.passed == (not reason)


@pytest.mark.parametrize(("name", "reason"), [("body.dat", ""), ("../body.dat", "is not in")])
def test_a_body_that_is_attached_as_a_file(tmp_path, name, reason):
    folder = shutil.copytree(STORED / f"runs/{EDIT.task_id}", tmp_path / str(EDIT.task_id))
    har = json.loads((folder / "network.har").read_text())
    (sent,) = [
        entry["request"]["postData"]
        for entry in har["log"]["entries"]
        if "postData" in entry["request"]
    ]
    (folder / name).write_text(sent.pop("text"))
    sent["_file"] = name
    (folder / "network.har").write_text(json.dumps(har))
    grade = grade_folder(SUITE, EDIT, tmp_path)
    assert reason in grade.reason and grade.passed == (not reason)


@pytest.mark.parametrize(
    ("check", "reason"),
    [
        ({"expected": {"url": ["__SHOP__/a", "__SHOP__/b?x=1"]}}, ""),
        ({"expected": {"url": "__SHOP__/b", "post_data": {"to": ["Bo", "Ann"]}}, "ignored_query_params": ["x"]}, ""),
        ({"expected": {"url": "__SHOP__/b?x=1", "post_data": {"to": ["Bo", "Cy"]}}}, "it has to = 'Ann'"),
        ({"expected": {"url": "__SHOP__/b?x=1", "post_data": {"ids": [2, 1]}}, "post_data_schema": {"properties": {"ids": {"type": "array"}}}}, ""),
        ({"expected": {"url": "__SHOP__/b"}, "should_not_exist": True}, "should not have"),
        ({"expected": {"url": "__SHOP__/b", "headers": {"referer": "/"}}}, "only webarena-verified"),
    ],
)  # fmt: skip
def test_upstreams_other_checks(check, reason):
    check["expected"]["http_method"] = "POST"
    task = EDIT.but(task_id=99, eval=(EDIT.answer, RequestCheck.model_validate(check)))
    body = json.dumps({"to": "Ann", "ids": [1, 2]})
    sent = Exchange(
        method="POST",
        url=f"{SUITE.url}/b?x=1".replace("//b", "/b"),
        content_type="application/json",
        body=body,
        status=200,
    )
    graded = grade(SUITE, task, reference(EDIT).response, [sent])
    assert reason in graded.reason and graded.passed == (not reason)


def test_a_split_and_a_sample_go_by_template():
    splits = [
        {task.intent_template_id for task in SUITE.tasks_in(name)} for name in ("train", "test")
    ]
    assert all(splits) and not splits[0] & splits[1]
    sample = sample_of(SUITE, None, len(splits[0] | splits[1]))
    assert {task.intent_template_id for task in sample} == splits[0] | splits[1]
