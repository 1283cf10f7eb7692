"""Gives a solver tabs to look in, and has the runtime carry out each stage that it finds.

A later stage may exist only after a write. So each is compiled and run when it is found, where the
one before ended, and the whole program is handed in afterwards.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from trodden.compiler.program import compiled
from trodden.core.errors import SiteError, StepError
from trodden.core.outcome import Plan
from trodden.core.page import Snapshot
from trodden.core.protocols import Progress
from trodden.core.rules import Rules, rule_for
from trodden.core.secrets import Secrets
from trodden.core.stages import Stage
from trodden.core.tasklet import RequestKind, Tasklet
from trodden.core.urls import route, without_credentials
from trodden.core.writes import Request
from trodden.runtime.errors import EXPIRED, UnsureError
from trodden.runtime.execution import Execution
from trodden.runtime.failures import doubtful
from trodden.runtime.results import answer_of
from trodden.runtime.session import Session
from trodden.solvers.search.acting.tab import Tab, Tabs
from trodden.solvers.search.checks.pages import asks_to_sign_in, confirmation_button
from trodden.solvers.search.checks.policy import is_noise
from trodden.solvers.search.language.sentence import Sentence, Tokens
from trodden.solvers.search.language.values import same_value
from trodden.solvers.search.parameters import tasklet_for
from trodden.solvers.solver import Solution


@dataclass
class Staging:
    session: Session
    tabs: Tabs
    expects_sign_in: bool = False  # the task is to sign in
    plan: Plan | None = None  # that approves the first stage
    questions: list[str] = field(default_factory=list)  # URLs that only asked to confirm
    forms: list[Snapshot] = field(default_factory=list)  # on which the stages were found
    _site: str = ""
    _start: str = ""  # the URL at which the last stage ended
    _rules: Rules = field(default_factory=Rules)
    _kinds: tuple[RequestKind, ...] = ()
    _ran: Tasklet | None = None  # the last stage's program, as it was healed

    @property
    def url(self) -> str:
        return self.session.url

    @property
    def site(self) -> str:
        """Where the start URL leads."""
        return self._site or self.url

    @property
    def secrets(self) -> Secrets:
        return self.session.secrets

    @property
    def progress(self) -> Progress:
        return self.session.progress

    async def arrive(self, tab: Tab, url: str) -> Tab:
        page = await tab.arrive(url)
        self._site = self._site or page.url
        if asks_to_sign_in(page) and not self.expects_sign_in:
            held = [request for request in tab.gate.held if not is_noise(request)]
            hint = (
                f" Or the page needs {held[0]}, which was held: if that changes no data, name it"
                " under `reads` in a --site file."
                if held
                else ""
            )
            raise SiteError(EXPIRED + hint)
        if page.status >= 400 and url == self.url:
            raise SiteError(f"The site answered {page.status} at {url}.")
        return tab

    async def fork(self) -> Tab:
        """Another context, where the last stage ended; at the start URL before there is one."""
        live = self.session.live if self._start else None
        state = await live.driver.storage() if live else None
        return await self.arrive(await self.tabs.open_tab(state), self._start or self.url)

    async def start_over(self) -> None:
        """Drops what a stage that sent nothing has done."""
        if self._start and self.session.live:
            state = await self.session.live.driver.storage()
            await self.session.go_live(await self.session.open(True, state, self._start))

    async def ask_for_reads(self) -> bool:
        """Whether the requests that were held, and look like reads, may now pass."""
        policy = self.tabs.policy
        wanted = policy.proposed() - policy.rules
        if not wanted or self.session.approval.waives_plan():
            return False
        await self.session.allow(wanted)
        policy.rules |= wanted
        return True

    async def perform(
        self,
        sentence: Sentence,
        stages: list[Stage],
        outstanding: str,
        rehearsed: Request | None,
        answer: Sequence[str] | None = None,
        url: str = "",
    ) -> None:
        """Of the last stage, whose result becomes `asks` if its request only opens a question.

        `rehearsed`, `answer` and `url` are what the solver's own trial came to, which the program
        must too.
        """
        if self.session.approval.waives_plan():
            self._rules |= self.tabs.policy.proposed(rehearsed)
        try:
            await self._perform(sentence, stages, outstanding, rehearsed)
        except UnsureError:
            live = self.session.live
            held = doubtful(live.driver.gate.held) if live else []
            if rehearsed or not held or not all(map(is_noise, held)):
                raise
            self._rules |= Rules(ignored=tuple(map(rule_for, held)))
            await self._perform(sentence, stages, outstanding, rehearsed)
        ended = self.session.live.driver.url if self.session.live else ""
        if url and route(without_credentials(ended)) != route(without_credentials(url)):
            raise StepError("The program ends on another page than the search did.")
        found = answer_of(self.session.value) or ()
        if answer is not None and not same_value(" ".join(found), " ".join(answer)):
            raise StepError(
                f"The program reads {', '.join(found)} where the search read {', '.join(answer)}."
            )

    async def _perform(
        self, sentence: Sentence, stages: list[Stage], outstanding: str, rehearsed: Request | None
    ) -> None:
        session = self.session
        tasklet, values = tasklet_for(
            sentence, session, stages, frozenset(), outstanding, self.forms
        )
        tasklet = compiled(tasklet, self._rules, only_last=True).but(draft=tasklet.writes)
        plan, self.plan = self.plan, None
        execution = Execution(
            session, tasklet, values, plan, resumes=bool(self._start), rehearsed=rehearsed
        )
        if await execution.carry_out():
            if await self._only_asks(execution):
                stages[-1] = stages[-1].but(check=stages[-1].check.but(result="asks"))
            elif stages[-1].check.result != "advances":
                await execution.prove()
            elif not outstanding:
                raise UnsureError("the form only moved on to another step")
        self._ran = execution.proved()
        self._kinds += self._ran.requests
        if execution.has_sent and session.live:
            shown = session.live.driver.url
            leads_on = stages[-1].check.result in ("asks", "advances")
            self._start = shown if leads_on or not session.saves else session.saves[-1][1]

    async def _only_asks(self, execution: Execution) -> bool:
        """Whether a link that looked like a write has opened a page that asks to confirm."""
        log, live = self.session.log, self.session.live
        requests = [request for commit in execution.commits for request in commit.requests]
        if not live or not requests or any(request.method != "GET" for request in requests):
            return False
        page = await live.driver.look()
        has_succeeded = any(notice.kind == "success" for notice in page.notices)
        if has_succeeded or confirmation_button(page) is None:
            return False
        self.questions += [request.url for request in requests]
        first = len(log.writes) - len(requests)
        log.replace(first, log.writes[first].but(changes=()))
        log.settle("confirmed", first)
        return True

    def learned(
        self, sentence: Sentence, stages: Sequence[Stage], idle: Tokens, outstanding: str
    ) -> Solution:
        tasklet, values = tasklet_for(sentence, self.session, stages, idle, outstanding, self.forms)
        tasklet = compiled(tasklet, self._rules)
        if self._ran and len(stages) == 1 and self._ran.stages == tasklet.stages:
            tasklet = tasklet.but(code=self._ran.code, fingerprints=self._ran.fingerprints)
        is_draft = tasklet.writes and not any(
            write.state == "confirmed" for write in self.session.log.writes
        )
        approved = self._rules - (self._rules - self.session.policy.rules)
        return Solution(
            tasklet.but(draft=is_draft, requests=self._kinds, approved=approved), values
        )
