"""Fill a new Label Studio from the JSON on standard input. Run by the app's Python."""

import json
import sys
from datetime import timedelta

from label_studio.server import _apply_database_migrations, _setup_env

_setup_env()
_apply_database_migrations()

from django.utils import timezone  # noqa: E402
from organizations.functions import create_organization  # noqa: E402
from projects.models import Project  # noqa: E402
from rest_framework.test import APIClient  # noqa: E402
from users.models import User  # noqa: E402

HIDDEN = (
    "inner_id", "annotations_results", "annotations_ids", "predictions_score",
    "predictions_model_versions", "predictions_results", "file_upload", "storage_filename",
    "created_at", "updated_at", "updated_by", "avg_lead_time", "draft_exists",
)  # fmt: skip
NARROW = (*HIDDEN, "id", "completed_at", "cancelled_annotations", "total_predictions", "annotators")
TAB = {  # what the first visit to a project stores
    "title": "Default",
    "type": "list",
    "target": "tasks",
    "hiddenColumns": {
        "explore": [f"tasks:{name}" for name in HIDDEN],
        "labeling": [f"tasks:{name}" for name in NARROW],
    },
}

data = json.load(sys.stdin)
users, organization = {}, None
for login, name in data["people"].items():
    first, last = name.split()
    user = users[login] = User.objects.create_user(
        email=f"{login}@{data['domain']}", password=data["password"], username=login,
        first_name=first, last_name=last, phone=f"+1 555 01{len(users) + 10}",
        allow_newsletters=False,
    )  # fmt: skip
    organization = organization or create_organization(title="Fernway", created_by=user)
    organization.add_user(user)
    user.active_organization = organization
    user.save()


def post(login: str, path: str, body: object) -> dict:
    client = APIClient()
    client.force_authenticate(users[login])
    response = client.post(f"/api/{path}", body, format="json")
    assert response.status_code == 201, (path, response.content)
    return response.json()


for age, project in zip(range(len(data["projects"]), 0, -1), data["projects"], strict=True):
    owner, tasks = project.pop("owner"), project.pop("tasks")
    number = post(owner, "projects/", project)["id"]
    post(owner, f"projects/{number}/import", [{"text": task["text"]} for task in tasks])
    post(
        owner,
        "dm/views/",
        {"project": number, "data": TAB | {"filters": {"conjunction": "and", "items": []}}},
    )
    for task in tasks:
        if task["label"]:
            result = [
                {
                    "from_name": "label",
                    "to_name": "text",
                    "type": "choices",
                    "value": {"choices": [task["label"]]},
                }
            ]
            post(
                task["annotator"],
                f"tasks/{task['id']}/annotations/",
                {"result": result, "lead_time": 4 + task["id"] % 9},
            )
    Project.objects.filter(id=number).update(created_at=timezone.now() - timedelta(days=9 * age))
