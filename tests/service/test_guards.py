"""Each guard, against servers that the tests start."""

import pytest
from batch.office_rows import INVOICE, stored
from service.serving import TOKEN, service
from support.library import tasklet
from support.server import redirect

from trodden import InputError
from trodden.core.actions import Action, Target
from trodden.core.stages import Check, Stage
from trodden.service.bounds import Bounds
from trodden.service.guards import MAX_BODY, Access
from trodden.service.server import listen, serve_on
from trodden.store.database import Store


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    """With no site allowed."""
    with service(tmp_path_factory.mktemp("home")) as client:
        yield client


def test_every_operation_but_health_needs_the_token(api):
    paths = api.call("GET", "/openapi.json", Authorization="")[1]["paths"]
    operations = [
        (method.upper(), path) for path in paths for method in paths[path] if path != "/health"
    ]
    assert len(operations) > 10
    for wrong in ("", TOKEN, f"Basic {TOKEN}", f"Bearer {TOKEN}x", "Bearer é"):
        assert {api.call(*operation, Authorization=wrong)[0] for operation in operations} == {401}
    assert api.call("GET", "/health", Authorization="") == (200, {"status": "ok"})
    assert api.get("/api/tasklets") == []


@pytest.mark.parametrize("path", ["/", "/health", "/api/tasklets"])
def test_a_foreign_host_or_origin_is_refused(api, path):
    for host in ("example.test", f"localhost.example.test:{api.port}", "localhost@example.test"):
        assert api.call("GET", path, Host=host)[0] == 403
    for origin in ("http://example.test", "null", f"http://127.0.0.1:{api.port + 1}"):
        assert api.call("GET", path, Origin=origin)[0] == 403
    assert (
        api.call("GET", path, Host=f"localhost:{api.port}", Origin=f"http://localhost:{api.port}")[
            0
        ]
        == 200
    )


def test_a_large_or_malformed_body_is_refused(api):
    assert api.call("POST", "/api/runs", b" " * (MAX_BODY + 1))[0] == 413
    assert api.call("POST", "/api/runs", iter([b" " * MAX_BODY, b" "]))[0] == 413
    for body in (b"[" * 50_000, b"\xff", b'{"task": "\\ud800", "url": 1}', b'{"\\ud800": 1}'):
        assert api.call("POST", "/api/runs", body)[0] in (400, 422)


def test_a_wrong_method_is_told_the_right_ones(api):
    with api.open("DELETE", "/api/runs") as response:
        assert (response.status, sorted(response.headers["allow"].split(", "))) == (
            405,
            ["GET", "POST"],
        )


def test_a_request_names_no_file_command_or_unnamed_site(api, other, tmp_path):
    (file := tmp_path / "t.json").write_text(tasklet("t", url=other.url).dumps())
    for url in (other.url, file.as_uri(), "javascript:void(0)"):
        assert api.call("POST", "/api/runs", {"task": "Open it", "url": url})[0] == 403
    for option in (
        "storage_state",
        "site",
        "reset",
        "home",
        "cdp",
        "model",
        "allow_origins",
        "webhook",
    ):
        assert (
            api.call("POST", "/api/runs", {"task": "Open it", "url": other.url, option: str(file)})[
                0
            ]
            == 422
        )
    assert api.call("POST", f"/api/tasklets/{str(file).replace('/', '%2F')}/runs", {})[0] == 404
    assert (other.received, api.get("/api/runs")) == ([], [])


def test_a_run_reaches_no_unnamed_site_and_uploads_nothing(office, other, home, tmp_path):
    (private := tmp_path / "private.txt").write_text("private")
    embeds = f"<iframe src={other.url}/frame></iframe><img src=/away><script>new WebSocket('ws://127.0.0.1:{other.port}').onopen = (e) => e.target.send('ping')</script>"
    office.pages |= {
        "/away": lambda _: redirect(other.url),
        "/upload": f"{embeds}<label>File <input type=file></label>",
    }
    steps = (Action(kind="upload", target=Target(role="textbox", label="File"), value="{name}"),)
    uploading = stored(
        tasklet("upload").but(stages=(Stage(steps=steps, check=Check()),)), office, home
    )
    with service(home, office.url) as api:
        assert api.call("POST", f"/api/tasklets/{stored(INVOICE, other, home)}/runs", {})[0] == 403
        runs = [
            api.post("/api/runs", {"task": "Open the reports", "url": f"{office.url}/away"}),
            api.post(
                f"/api/tasklets/{uploading}/runs",
                {"values": {"name": str(private)}, "url": f"{office.url}/upload"},
            ),
        ]
        redirected, upload = (api.rested(run)["outcome"] for run in runs)
        assert (redirected["status"], "outside the allowed origins" in redirected["message"]) == (
            "failed",
            True,
        )
        assert (upload["status"], "uploads no" in upload["message"]) == ("failed", True), upload[
            "message"
        ]
        assert any(
            f"Nothing was fetched from {other.url}" in each["text"] for each in api.events(runs[1])
        )
    assert other.received == []


def test_a_home_has_one_service(home):
    with (
        Store(home).sole_use("service", ""),
        listen("127.0.0.1", 0) as listener,
        pytest.raises(InputError, match="Another"),
    ):
        serve_on(listener, Bounds({"home": home}), Access(TOKEN), lambda: None)
