"""A suite's folder, and the folder of each run."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pydantic import TypeAdapter, ValidationError

from trodden.compiler.files import tasklet_file
from trodden.core.errors import InputError, first_fault
from trodden.core.files import write_file
from trodden.core.network import Traffic
from trodden.core.urls import origin
from trodden.suites.format import FORMAT, HOST, AgentResponse, Grade, Suite, Task
from trodden.suites.har import Har, har_of

TASKS, NOTES, CONFIG, RUNS = "tasks.json", "trodden.json", "config.json", "runs"
RESPONSE, NETWORK, SCREENSHOT = "agent_response.json", "network.har", "last.png"
TASKLETS, STATE = "tasklets", "state.json"
MAX_BYTES = 200_000_000
# Upstream takes a response as a model wrote it.
_FENCED = re.compile(r"```\w*\s*(.*?)```", re.DOTALL)
Read = TypeVar("Read")


class Run(NamedTuple):
    response: AgentResponse
    traffic: Traffic


def folder_of(suite: str | Path) -> Path:
    return Path(suite).parent if Path(suite).name == TASKS else Path(suite)


def load_suite(folder: str | Path) -> Suite:
    """From its folder, or its tasks.json. The notes may be missing."""
    path = folder_of(folder) / TASKS
    tasks = _valid(path, tuple[Task, ...], _json(path))
    notes = (
        _valid(beside, dict[str, Any], _json(beside))
        if (beside := path.with_name(NOTES)).exists()
        else {}
    )
    if isinstance(version := notes.get("format"), int) and version > FORMAT:
        raise InputError(
            f"{beside} has format {version}, and this trodden reads up to {FORMAT}: "
            "upgrade trodden."
        )
    if len({task.task_id for task in tasks}) < len(tasks):
        raise InputError(f"Two tasks in {path} have the same task_id.")
    return _valid(beside, Suite, notes).but(format=FORMAT, tasks=tasks)


def save_suite(folder: Path, suite: Suite) -> None:
    """The notes go first: notes without their task are harmless, and a task without its notes is
    graded more loosely.
    """
    write_file(
        folder / NOTES,
        json.dumps(
            {"format": FORMAT}
            | suite.model_dump(mode="json", exclude={"tasks"}, exclude_defaults=True)
        ),
        whole=True,
    )
    write_file(
        folder / TASKS,
        json.dumps([*map(_upstream, suite.tasks)], indent=1, ensure_ascii=False),
        whole=True,
    )
    for template in suite.templates:
        path = folder / TASKLETS / f"{template.tasklet}.py"
        if not path.exists():
            write_file(path, tasklet_file(suite.tasklets[template.tasklet]), whole=True)
    config = {"test_data_file": TASKS, "environments": {HOST: {"urls": [origin(suite.url)]}}}
    write_file(folder / CONFIG, json.dumps(config, indent=1), whole=True)


def _upstream(task: Task) -> dict[str, Any]:
    body = task.model_dump(mode="json", exclude_none=True)
    for check in body["eval"]:
        # without this key, upstream fails a correct run
        if check["evaluator"] == task.answer.evaluator:
            check["expected"].setdefault("retrieved_data", None)
    return body


def load_run(folder: Path) -> Run:
    said = _json(folder / RESPONSE)
    if isinstance(said, dict) and "status" not in said:
        raise InputError(f"{folder / RESPONSE} is wrong (it has no status).")
    response = _valid(folder / RESPONSE, AgentResponse, said)
    return Run(response, _valid(folder / NETWORK, Har, _json(folder / NETWORK)).traffic(folder))


def load_verdict(folder: Path) -> Grade | None:
    """What the grader of state made of a run, while the app still had the run's data."""
    path = folder / STATE
    return _valid(path, Grade, _json(path)) if path.exists() else None


def save_verdict(folder: Path, verdict: Grade) -> None:
    write_file(folder / STATE, verdict.model_dump_json(), whole=True)


def save_run(folder: Path, run: Run) -> None:
    response = run.response.model_dump() | {"task_type": run.response.task_type.upper()}
    write_file(folder / RESPONSE, json.dumps(response, ensure_ascii=False), whole=True)
    write_file(folder / NETWORK, har_of(run.traffic), whole=True)


def _json(path: Path) -> object:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is larger than {MAX_BYTES:,} bytes, which is the limit.")
        if path.name != RESPONSE:
            return json.loads(path.read_bytes())
        text = path.read_text("utf-8-sig")
        fenced = None if text.lstrip().startswith("{") else _FENCED.search(text)
        return json.loads(fenced[1] if fenced else text)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON in UTF-8 ({error}).") from None


def _valid(path: Path, shape: type[Read], body: object) -> Read:
    try:
        return TypeAdapter(shape).validate_python(body)
    except ValidationError as error:
        raise InputError(f"{path} is wrong ({first_fault(error)}).") from None
