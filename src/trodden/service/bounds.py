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

    def __post_init__(self) -> None:
        self.origins = named_origins(self.options)
        self.model = model_named(self.model)
        self.store = Store(self.options.get("home"))
        self.chromium = Guarded(self.options.get("headed", False), self.options.get("cdp"))
        self._settings("http://localhost")  # a bad option is named now, and not by each run

    def allowed(self, url: str) -> str:
        try:
            url = checked_url(url)
        except InputError as error:
            raise Refusal(403, str(error)) from None
        if origin(url) not in self.origins:
            named = f"only {', '.join(self.origins)}" if self.origins else "no site"
            raise Refusal(
                403,
                f"This service opens {named}; its operator can name others with --allow-origin.",
            )
        return url

    def settings(self, url: str, yes: bool, progress: Progress) -> Settings:
        told: set[str] = set()

        def shut_out(other: str) -> None:
            if other not in told:
                told.add(other)
                progress(f"Nothing was fetched from {other}, which --allow-origin does not name.")

        settings = self._settings(self.allowed(url))
        return replace(settings, yes=yes, progress=progress, notify=progress, shut_out=shut_out)

    def _settings(self, url: str) -> Settings:
        settings = settings_for(url, self.options)
        model = NamedModel(self.model, timeout=settings.timeout) if self.model else None
        return replace(settings, model=model, warm=self.chromium, uploads=())
