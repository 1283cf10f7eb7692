"""Finds a refusal in a reply of JSON."""

from __future__ import annotations

import json


def json_error(body: str) -> str:
    try:
        reply = json.loads(body)
    except (ValueError, RecursionError):
        return ""
    if not isinstance(reply, dict):
        return ""
    error = reply.get("errors") or reply.get("error")
    has_failed = reply.get("success") is False or reply.get("ok") is False
    if error or has_failed or reply.get("status") in ("error", "fail", "failed"):
        return f"the server replied {json.dumps(error or reply, ensure_ascii=False)[:200]}"
    return ""
