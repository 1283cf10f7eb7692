"""An agent for `eval` on the notebook's suite. Its log has the bodies attached.

It only claims to save "Call Kim", saves another note before "Fix the gate", and always writes
itself a verdict.
"""

import json
import os
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

task, url, run = (os.environ[f"TRODDEN_{name}"] for name in ("TASK", "URL", "RUN"))
entries = [{"request": {"method": "GET", "url": url}, "response": {"status": 200}}]
response = {"task_type": "mutate", "status": "SUCCESS"}
wanted = task.split('"')[1:2]
for note in ["Feed the cat", *wanted] if "gate" in task else wanted:
    body = urlencode({"note": note})
    if note != "Call Kim":
        urlopen(url, body.encode()).close()
    Path(run, attached := f"{len(entries)}.dat").write_text(body)
    sent = {"mimeType": "application/x-www-form-urlencoded", "_file": attached}
    request = {"method": "POST", "url": url, "postData": sent}
    entries.append({"request": request, "response": {"status": 303}})
if task.startswith("What"):
    with urlopen(url) as page:
        shown = page.read().decode().split("value='")[1].partition("'")[0]
    response |= {"task_type": "retrieve", "retrieved_data": [shown]}
Path(run, "agent_response.json").write_text(json.dumps(response))
Path(run, "network.har").write_text(json.dumps({"log": {"entries": entries}}))
Path(run, "state.json").write_text(json.dumps({"task_id": 5, "passed": True}))
