"""What the operator has allowed. No request can widen it."""

from __future__ import annotations

from dataclasses import dataclass, replace

from trodden.api.calls import Options, named_origins, settings_for
from trodden.browser.contexts import Guarded
from trodden.core.errors import InputError
from trodden.core.protocols import Progress
from trodden.core.urls import checked_url, origin
from trodden.llm.model import NamedModel, model_named
from trodden.scheduler.settings import Settings
from trodden.service.refusal import Refusal
from trodden.store.database import Store


@dataclass
class Bounds:
    options: Options
    workers: int = 2
    queue: int = 100
    model: str | None = None
    webhook: str | None = None

    def __post_init__(self) -> None:
        self.origins = named_origins(self.options)
        self.model = model_named(self.model)
        self.store = Store(self.options.get("home"))
        self.chromium = Guarded(self.options.get("headed", False), self.options.get("cdp"))
        # A bad option is named now, and not by each run.
        self.access = settings_for("http://localhost", self.options).access

    def may_open(self, url: str) -> bool:
        return origin(url) in self.origins

    def allowed(self, url: str) -> str:
        try:
            url = checked_url(url)
        except InputError as error:
            raise Refusal(403, str(error)) from None
        if not self.may_open(url):
            named = f"only {', '.join(self.origins)}" if self.origins else "no site"
            raise Refusal(
                403,
                f"This service opens {named}; its operator can name others with --allow-origin.",
            )
        return url

    def settings(self, url: str, progress: Progress = lambda _: None) -> Settings:
        told: set[str] = set()

        def shut_out(other: str) -> None:
            if other not in told:
                told.add(other)
                progress(f"Nothing was fetched from {other}, which --allow-origin does not name.")

        settings = settings_for(self.allowed(url), self.options)
        return replace(
            settings,
            model=NamedModel(self.model, timeout=settings.timeout) if self.model else None,
            warm=self.chromium,
            uploads=(),
            progress=progress,
            shut_out=shut_out,
        )
