"""Fill a new tracker through Roundup's own API.

Runs in the app's environment; the data comes as JSON on stdin.
"""

import json
import sys

from roundup import instance
from roundup.password import Password

data = json.load(sys.stdin)
db = instance.open(sys.argv[1]).open("admin")
password = Password(data["password"], config=db.config)
for login, (name, phone) in data["people"].items():
    details = {
        "realname": name,
        "phone": phone,
        "address": f"{login}@fernway.example",
        "organisation": "Fernway",
    }
    db.user.create(username=login, password=password, roles="User", timezone="UTC", **details)
for keyword in data["keywords"]:
    db.keyword.create(name=keyword)


def message(author: str, text: str) -> str:
    db.setCurrentUser(author)
    return db.msg.create(author=db.getuid(), content=text)


for row in data["issues"]:
    notes = [message(row["creator"], row["note"])]
    fields = {name: row[name] or None for name in ("title", "priority", "status")}
    owner = db.user.lookup(row["assignedto"]) if row["assignedto"] else None
    issue = db.issue.create(
        messages=notes, keyword=row["keywords"].split(";"), assignedto=owner, **fields
    )
    for author, text in data["replies"].get(row["title"], []):
        notes = [*notes, message(author, text)]
        db.issue.set(issue, messages=notes, status=db.status.lookup(row["status"]))

db.setCurrentUser(data["user"])
queries = [
    db.query.create(klass="issue", name=name, url=url, private_for=db.getuid())
    for name, url in data["queries"].items()
]
db.user.set(db.getuid(), queries=queries)
db.commit()
db.close()
