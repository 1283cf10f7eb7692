from trodden.core.errors import SiteError
from trodden.core.secrets import Secrets
from trodden.core.writes import Write
from trodden.runtime.log import WriteLog
from trodden.scheduler.report import Report


def test_a_run_that_is_cut_short_after_its_proof_claims_nothing_as_left():
    write = Write(method="POST", url="http://127.0.0.1/notes", state="confirmed")
    report = Report(Secrets(), 30, log=WriteLog("Add a note", Secrets(), None, writes=[write]))
    outcome = report.of(SiteError("The browser closed unexpectedly."))
    assert (outcome.status, "Not made" in outcome.message) == ("unsure", False)
