"""Fill an MLflow store from the JSON on standard input: seed.py DATABASE_URI ARTIFACT_FOLDER."""

import json
import sys

from mlflow import MlflowClient
from mlflow.entities import Metric, Param, RunTag

uri, artifacts = sys.argv[1:]
data = json.load(sys.stdin)
client = MlflowClient(uri, uri)
experiments = {
    name: client.create_experiment(name, f"{artifacts}/{name}") for name in data["experiments"]
}
runs = {}
for age, run in enumerate(data["runs"]):
    start = 1_740_000_000_000 + age * 43_200_000
    made = client.create_run(
        experiments[run["experiment"]], start, {"mlflow.user": run["user"]}, run["name"]
    )
    runs[run["name"]] = key = made.info.run_id
    client.log_batch(
        key,
        [Metric(name, value, start, 0) for name, value in run["metrics"].items()],
        [Param(name, str(value)) for name, value in run["params"].items()],
        [RunTag(name, value) for name, value in run["tags"].items()],
    )
    client.set_terminated(key, "FINISHED", start + 300_000 + age * 7_000)
for name, model in data["models"].items():
    client.create_registered_model(name, {"team": model["team"]})
    for run in model["runs"]:
        client.create_model_version(name, f"{artifacts}/{name}/{run}", runs[run])
    for alias, version in model["aliases"].items():
        client.set_registered_model_alias(name, alias, version)
