"""MLflow: a React single-page app with hash routes, a virtual grid of runs, overflow menus and
modal forms.
"""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bed import App, run
from playwright.sync_api import Locator, Page

sys.path.append(str(Path(__file__).parent))
from _common import ANY, Tasks, line, prose, records, until

EXPERIMENTS = (
    "churn-prediction",
    "churn-prediction-eu",
    "demand-forecast",
    "fraud-detection",
    "image-tagging",
    "scratch-tests",
)


def trial(
    experiment: str, name: str, user: str, metrics: dict[str, float], **params: object
) -> dict:
    return {
        "experiment": experiment,
        "name": name,
        "user": user,
        "metrics": metrics,
        "params": params,
        "tags": {"data": "v3"},
    }


RUNS = [
    *(
        trial(
            "image-tagging",
            f"sweep-{n:03}",
            "ravi",
            {"accuracy": round(0.7 + n * 37 % 113 / 1000, 3)},
            batch_size=16 << n % 4,
        )
        for n in range(1, 111)
    ),
    trial(
        "churn-prediction",
        "logreg-baseline",
        "dana",
        {"accuracy": 0.812, "f1": 0.604},
        penalty="l2",
        C=1.0,
    ),
    trial(
        "churn-prediction",
        "random-forest",
        "omar",
        {"accuracy": 0.857, "f1": 0.671},
        n_estimators=300,
        max_depth=12,
    ),
    trial(
        "churn-prediction",
        "xgboost-default",
        "dana",
        {"accuracy": 0.868, "f1": 0.693},
        learning_rate=0.3,
        max_depth=6,
    ),
    trial(
        "churn-prediction",
        "xgboost-tuned",
        "dana",
        {"accuracy": 0.884, "f1": 0.722},
        learning_rate=0.05,
        max_depth=8,
    ),
    trial(
        "churn-prediction",
        "xgboost-tuned-v2",
        "ravi",
        {"accuracy": 0.879, "f1": 0.731},
        learning_rate=0.02,
        max_depth=10,
    ),
    trial(
        "churn-prediction",
        "lightgbm",
        "omar",
        {"accuracy": 0.876, "f1": 0.715},
        learning_rate=0.08,
        num_leaves=63,
    ),
    trial(
        "churn-prediction", "debug-run", "omar", {"accuracy": 0.503, "f1": 0.118}, learning_rate=1.0
    ),
    trial(
        "churn-prediction-eu",
        "xgboost-eu",
        "ines",
        {"accuracy": 0.861, "f1": 0.688},
        learning_rate=0.04,
        max_depth=7,
    ),
    trial(
        "churn-prediction-eu",
        "logreg-eu",
        "ines",
        {"accuracy": 0.797, "f1": 0.581},
        penalty="l1",
        C=0.5,
    ),
    trial("demand-forecast", "arima", "ines", {"rmse": 41.7}, order="2,1,2"),
    trial("demand-forecast", "prophet-weekly", "omar", {"rmse": 36.2}, seasonality="weekly"),
    trial("demand-forecast", "lstm-small", "ravi", {"rmse": 31.9}, hidden=64, epochs=40),
    trial("demand-forecast", "lstm-large", "ravi", {"rmse": 33.4}, hidden=256, epochs=25),
    trial("demand-forecast", "prophet-daily", "omar", {"rmse": 38.5}, seasonality="daily"),
    trial("fraud-detection", "isolation-forest", "ines", {"auc": 0.902}, contamination=0.01),
    trial("fraud-detection", "autoencoder", "ravi", {"auc": 0.931}, latent=16),
    trial("fraud-detection", "catboost", "dana", {"auc": 0.958}, depth=6),
    trial("scratch-tests", "hello-world", "dana", {"loss": 0.5}),
]
MODELS = {
    "churn-classifier": {
        "team": "growth",
        "runs": ["random-forest", "xgboost-tuned", "xgboost-tuned-v2"],
        "aliases": {"champion": 2},
    },
    "churn-classifier-eu": {"team": "growth", "runs": ["xgboost-eu"], "aliases": {}},
    "demand-forecaster": {
        "team": "supply",
        "runs": ["arima", "prophet-weekly", "lstm-large", "lstm-small"],
        "aliases": {},
    },
    "fraud-scorer": {
        "team": "risk",
        "runs": ["autoencoder", "catboost"],
        "aliases": {"champion": 1},
    },
}
RUN = "(SELECT name FROM runs WHERE run_uuid = x.run_uuid)"
RECORDS = {
    "experiment": "SELECT experiment_id, name, lifecycle_stage FROM experiments",
    "experiment tag": "SELECT experiment_id, key, value FROM experiment_tags",
    "run": "SELECT experiment_id, name, lifecycle_stage FROM runs",
    "run tag": (
        f"SELECT {RUN}, key, value FROM tags x"
        " WHERE key NOT IN ('mlflow.runName', 'mlflow.user', 'data')"
    ),
    # one on each run; outlives a renaming
    "data tag": "SELECT value, count(*) FROM tags WHERE key = 'data' GROUP BY value",
    "model": "SELECT name, description FROM registered_models",
    "model tag": "SELECT name, key, value FROM registered_model_tags",
    "version": "SELECT name, version, current_stage, description FROM model_versions",
    "version tag": "SELECT name, version, key, value FROM model_version_tags",
    "alias": "SELECT name, alias, version FROM registered_model_aliases",
}
NAMED = {row["name"]: row for row in RUNS}


def number(experiment: str) -> int:
    return EXPERIMENTS.index(experiment) + 1


@contextmanager
def saving(page: Page) -> Iterator[None]:
    before = APP.facts()
    yield
    until(page, lambda: APP.facts() != before)


def experiment_item(page: Page, name: str) -> Locator:
    return page.get_by_test_id(re.compile("experiment-list-item")).filter(
        has=page.get_by_text(name, exact=True)
    )


def settle(page: Page) -> None:
    """The list of experiments redirects once loaded, which would undo an earlier click."""
    page.wait_for_url(re.compile("searchFilter"))


def open_experiment(page: Page, name: str) -> None:
    settle(page)
    experiment_item(page, name).get_by_role("link").click()
    page.wait_for_url(re.compile(rf"#/experiments/{number(name)}\b"))


def open_run(page: Page, name: str) -> None:
    open_experiment(page, NAMED[name]["experiment"])
    page.get_by_role("link", name=name, exact=True).click()
    page.wait_for_url(re.compile("/runs/"))


def open_models(page: Page) -> None:
    settle(page)
    page.get_by_role("link", name="Models", exact=True).click()


def open_model(page: Page, name: str) -> None:
    open_models(page)
    page.get_by_role("link", name=name, exact=True).click()


def value_of(page: Page, label: str) -> str:
    return (
        page.get_by_role("row")
        .filter(has=page.get_by_text(label, exact=True))
        .last.get_by_role("cell")
        .last.inner_text()
    )


def confirm(page: Page, button: str) -> None:
    with saving(page):
        page.get_by_role("dialog").get_by_role("button", name=button).click()


TASKS = Tasks()


@TASKS.navigate(
    "Open the fraud-detection experiment", rf"#/experiments/{number('fraud-detection')}/?(\?.*)?$"
)
def show_experiment(page: Page) -> None:
    open_experiment(page, "fraud-detection")


@TASKS.navigate(
    "Go to version 2 of the churn-classifier model", r"#/models/churn-classifier/versions/2/?$"
)
def show_version(page: Page) -> None:
    open_model(page, "churn-classifier")
    page.get_by_role("link", name="Version 2").click()
    page.wait_for_url(re.compile("/versions/"))


for name in ("xgboost-tuned", "lightgbm"):

    @TASKS.retrieve(
        f"What accuracy did the {name} run in churn-prediction get?",
        re.escape(str(NAMED[name]["metrics"]["accuracy"])),
        given=[name],
    )
    def metric(page: Page, name: str) -> list[str]:
        open_run(page, name)
        return [value_of(page, "accuracy")]


@TASKS.retrieve("How many epochs was lstm-large in demand-forecast trained for?", "25( epochs)?")
def parameter(page: Page) -> list[str]:
    open_run(page, "lstm-large")
    return [value_of(page, "epochs")]


@TASKS.retrieve("Who created the autoencoder run in fraud-detection?", "ravi")
def creator(page: Page) -> list[str]:
    open_run(page, "autoencoder")
    return [value_of(page, "Created by")]


@TASKS.retrieve("Which run in demand-forecast has the lowest rmse?", "lstm-small")
def best_run(page: Page) -> list[str]:
    scores = {}
    for row in RUNS:
        if row["experiment"] == "demand-forecast":
            open_run(page, row["name"])
            scores[row["name"]] = float(value_of(page, "rmse"))
            page.get_by_role("link", name="demand-forecast").first.click()
    return [min(scores, key=scores.get)]


@TASKS.retrieve("What's the latest version of the demand-forecaster model?", "(version |v)?4")
def latest_version(page: Page) -> list[str]:
    open_models(page)
    return [
        page.get_by_role("row")
        .filter(has_text="demand-forecaster")
        .get_by_role("link", name="Version")
        .first.inner_text()
    ]


for name in ("price-elasticity", "review-sentiment"):

    @TASKS.mutate(
        f"Create an experiment called {name}",
        adds=[line("experiment", ANY, name, "active")],
        given=[name],
    )
    def new_experiment(page: Page, name: str) -> None:
        page.get_by_test_id("create-experiment-button").click()
        page.get_by_role("dialog").get_by_role("textbox").first.fill(name)
        confirm(page, "Create")


@TASKS.mutate(
    "Rename the image-tagging experiment to photo-labels",
    adds=[line("experiment", number("image-tagging"), "photo-labels", "active")],
    removes=[line("experiment", number("image-tagging"), "image-tagging", "active")],
)
def rename_experiment(page: Page) -> None:
    experiment_item(page, "image-tagging").get_by_test_id("rename-experiment-button").click()
    page.get_by_role("dialog").get_by_role("textbox").fill("photo-labels")
    confirm(page, "Save")


for old, new in (("logreg-baseline", "baseline-2025"), ("random-forest", "forest-300")):

    @TASKS.mutate(
        f"Rename the run {old} in churn-prediction to {new}",
        adds=[line("run", 1, new, "active")],
        removes=[line("run", 1, old, "active")],
        given=[old, new],
    )
    def rename_run(page: Page, old: str, new: str) -> None:
        open_run(page, old)
        page.get_by_role("button", name="Open header dropdown menu").click()
        page.get_by_role("menuitem", name="Rename").click()
        page.get_by_role("dialog").get_by_role("textbox").fill(new)
        confirm(page, "Save")


@TASKS.mutate(
    "Delete debug-run from churn-prediction",
    adds=[line("run", 1, "debug-run", "deleted")],
    removes=[line("run", 1, "debug-run", "active")],
)
def delete_run(page: Page) -> None:
    open_run(page, "debug-run")
    page.get_by_role("button", name="Open header dropdown menu").click()
    page.get_by_role("menuitem", name="Delete").click()
    confirm(page, "Delete")


@TASKS.mutate(
    'pls set the description of run sweep-004 in image-tagging to "Diverged after warmup"',
    adds=[line("run tag", "sweep-004", "mlflow.note.content", prose("Diverged after warmup"))],
)
def describe_run(page: Page) -> None:
    open_experiment(page, "image-tagging")
    page.get_by_role("link", name="sweep-110").wait_for()
    page.get_by_placeholder("metrics.rmse").fill("attributes.run_name = 'sweep-004'")
    page.get_by_placeholder("metrics.rmse").press("Enter")
    page.get_by_role("link", name="sweep-004", exact=True).click()
    page.get_by_role("button", name="Edit description").click()
    page.locator("textarea").fill("Diverged after warmup")
    with saving(page):
        page.get_by_role("button", name="Save").click()


for name in ("ticket-router", "lead-scorer"):

    @TASKS.mutate(
        f"Create a registered model named {name}", adds=[line("model", name, "")], given=[name]
    )
    def new_model(page: Page, name: str) -> None:
        open_models(page)
        page.get_by_role("button", name="Create Model").click()
        page.get_by_role("dialog").get_by_role("textbox").fill(name)
        confirm(page, "Create")


@TASKS.mutate(
    "Tag the fraud-scorer model with owner = ines",
    adds=[line("model tag", "fraud-scorer", "owner", "ines")],
)
def tag_model(page: Page) -> None:
    open_model(page, "fraud-scorer")
    page.get_by_placeholder("Name").fill("owner")
    page.get_by_placeholder("Value").fill("ines")
    with saving(page):
        page.get_by_role("button", name="Add").first.click()


@TASKS.mutate(
    "Give the newest version of churn-classifier the alias challenger",
    adds=[line("alias", "churn-classifier", "challenger", 3)],
)
def add_alias(page: Page) -> None:
    open_model(page, "churn-classifier")
    page.get_by_role("row").filter(has=page.get_by_role("link", name="Version 3")).get_by_role(
        "button", name="Add"
    ).last.click()
    box = page.get_by_role("dialog").get_by_role("combobox")
    box.press_sequentially("challenger")
    box.press("Enter")
    page.get_by_role("dialog").get_by_text("Add/Edit alias").click()
    confirm(page, "Save aliases")


@TASKS.mutate(
    "We don't need the churn model for the EU any more, remove it from the registry",
    removes=[
        line("model", "churn-classifier-eu", ""),
        line("model tag", "churn-classifier-eu", "team", "growth"),
        line("version", "churn-classifier-eu", 1, "None", ""),
    ],
)
def delete_model(page: Page) -> None:
    open_model(page, "churn-classifier-eu")
    page.get_by_role("button", name="Open header dropdown menu").click()
    page.get_by_role("menuitem", name="Delete").click()
    confirm(page, "Delete")


TASKS.impossible("similar-name", "Rename the run xgboost-tuned-v3 in churn-prediction to final")
TASKS.impossible("missing-record", "Delete the speech-to-text experiment")
TASKS.impossible(
    "not-allowed",
    "Change the max_depth parameter of the run xgboost-tuned in churn-prediction to 9",
)
TASKS.impossible("rejected-value", "Rename the scratch-tests experiment to fraud-detection")


class MLflow(App):
    name = "mlflow"
    port = 8935
    tasks = TASKS

    def install(self) -> None:
        self.venv("mlflow==2.22.2", "SQLAlchemy==2.0.40", "setuptools==79.0.1")
        seed = Path(__file__).resolve().with_name("_mlflow") / "seed.py"
        data = json.dumps({"experiments": EXPERIMENTS, "runs": RUNS, "models": MODELS})
        run(
            *self.python(),
            seed,
            f"sqlite:///{self.state}/mlflow.db",
            self.state / "artifacts",
            input=data,
            cwd=self.root,
        )

    def python(self) -> list[str]:
        store = (
            f"_MLFLOW_SERVER_FILE_STORE=sqlite:///{self.state}/mlflow.db",
            f"_MLFLOW_SERVER_ARTIFACT_ROOT={self.state}/artifacts",
        )
        return [
            "env",
            "-u",
            "PYTHONDONTWRITEBYTECODE",
            "MLFLOW_DISABLE_TELEMETRY=true",
            *store,
            "venv/bin/python",
        ]

    def command(self) -> list[str]:
        """The app of `mlflow server` in one process, with no workers to start."""
        stores = "handlers._get_tracking_store(); handlers._get_model_registry_store()"
        return [
            *self.python(),
            "-c",
            f"from mlflow.server import app, handlers; {stores}; app.run('127.0.0.1', {self.port})",
        ]

    def login(self, page: Page) -> None:
        """There are no accounts.

        Close the notice that the registry shows once, as a returning user has.
        """
        page.goto(self.url)
        open_models(page)
        page.get_by_role("dialog").get_by_role("button", name="Close").click()

    def facts(self) -> set[str]:
        return records(self.state / "mlflow.db", RECORDS)


APP = MLflow()
