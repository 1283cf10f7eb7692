"""Which requests pass outside a commit.

A request passes by its protocol, by its cause or by a rule of the site, and never for a word in
its URL or on its button. Words may only hold more.
"""

from __future__ import annotations

import re

from trodden.core.rules import Rules, operation_of, rule_naming
from trodden.core.site import Site
from trodden.core.urls import carries_token, origin, route
from trodden.core.writes import Request, Ruling
from trodden.text.tokens import words

_REMOVES = re.compile(
    r"\W*((delete|remove|destroy|erase|trash|purge|del|loschen|entfernen|supprimer|effacer"
    r"|eliminar|borrar)\b|删 ?除|移 ?除)",
    re.IGNORECASE,
)
_SIGNS_OUT = re.compile(r"(log|sign) ?(out|off)\b|abmelden|deconnexion|注 ?销|退 ?出")
_ASSET = re.compile(r"\.(m?js|css|png|jpe?g|gif|svg|ico|webp|avif|woff2?|ttf|map|wasm)$", re.I)
_HEARTBEAT = re.compile(r"\d{0,2}(probe|ping|pong)?", re.IGNORECASE)
_SIGN_ON_FIELDS = ({"SAMLResponse"}, {"SAMLRequest"}, {"id_token"}, {"code", "state"})


class BarrierPolicy:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.rules = Rules(reads=site.reads, ignored=site.ignored)  # with those approved since
        self._sent_on_load: set[object] = set()

    def rule_on(self, request: Request) -> Ruling:
        if ruling := self.by_site_rule(request) or self._by_protocol(request):
            return ruling
        if self._is_part_of_loading(request):
            return Ruling(action="pass", rule="the page sends it by itself as it loads")
        if request.method not in ("GET", "HEAD"):
            return Ruling(action="hold", rule="it is not a GET, and no rule names it as a read")
        if cause := self.why_get_may_write(request):
            return Ruling(action="hold", rule=cause)
        return Ruling(action="pass", rule="it is a GET")

    def by_site_rule(self, request: Request) -> Ruling | None:
        if rule := rule_naming(self.site.writes, request):
            return Ruling(action="hold", rule=f'the site file names "{rule}" as a write')
        if rule := rule_naming(self.rules.ignored, request):
            return Ruling(action="ignore", rule=rule)
        if rule := rule_naming(self.rules.reads, request):
            return Ruling(action="pass", rule=rule)
        return None

    def why_get_may_write(self, request: Request) -> str:
        path, query = route(request.url)
        if request.kind in ("Script", "Stylesheet", "Font") or _ASSET.search(path):
            return ""
        if carries_token(request.url):
            return "its URL carries a token against forgery"
        commands = [*path.split("/")[-4:], *query, *operation_of(request).values()]
        if word := next(filter(_is_destructive, commands), None):
            return f'its URL says "{word}"'
        label = request.gesture.label
        if request.is_call and not request.on_load and _is_destructive(label):
            return f'it comes from "{label}"'
        return ""

    def _by_protocol(self, request: Request) -> Ruling | None:
        if request.method == "OPTIONS":
            return Ruling(action="pass", rule="it is a CORS preflight")
        if request.method in ("POST", "SOCKET") and is_graphql_query(request):
            return Ruling(action="pass", rule="it is a GraphQL query")
        if request.method == "SOCKET" and _is_heartbeat(request):
            return Ruling(action="pass", rule="it is a heartbeat")
        if self._is_single_sign_on(request):
            return Ruling(action="pass", rule="it is single sign-on among the allowed origins")
        return None

    def _is_single_sign_on(self, request: Request) -> bool:
        names, allowed = {name for name, _ in request.fields}, set(map(origin, self.site.origins))
        crosses = request.source != origin(request.url) and origin(request.url) in allowed
        is_form = (request.method, request.kind) == ("POST", "Document")
        return is_form and crosses and any(fields <= names for fields in _SIGN_ON_FIELDS)

    def _is_part_of_loading(self, request: Request) -> bool:
        """After typing or a held write, a page may send what it queued, so only repeats pass."""
        if not request.on_load or request.method not in ("GET", "POST", "SOCKET"):
            return False
        key = (request.method, request.url, request.fields)
        if request.untouched and request.method != "GET":
            self._sent_on_load.add(key)
        return request.untouched or key in self._sent_on_load


def says_remove(text: str) -> bool:
    return _REMOVES.match(" ".join(words(text))) is not None


def _is_destructive(text: str) -> bool:
    """A longer text is a title, such as "How to delete an account"."""
    parts = words(re.sub(r"\.\w{2,4}$", "", text))
    if not 0 < len(parts) <= 3:
        return False
    return says_remove(text) or says_remove(parts[-1]) or bool(_SIGNS_OUT.match(" ".join(parts)))


def is_graphql_query(request: Request) -> bool:
    """Every document in it parses, and none has a mutation."""
    documents = [
        value for name, value in request.fields if re.fullmatch(r"(\d+\.|payload\.)?query", name)
    ]
    calls = {name.partition(".")[0] for name, _ in request.fields if re.match(r"\d+\.", name)}
    if not documents or len(calls) > len(documents) or not all("{" in text for text in documents):
        return False
    from graphql import GraphQLError, OperationDefinitionNode, OperationType, parse

    try:
        parts = [part for text in documents for part in parse(text, max_tokens=50_000).definitions]
    except (GraphQLError, RecursionError):
        return False
    kinds = {part.operation for part in parts if isinstance(part, OperationDefinitionNode)}
    return bool(kinds) and OperationType.MUTATION not in kinds


def _is_heartbeat(request: Request) -> bool:
    if all(not name and _HEARTBEAT.fullmatch(value) for name, value in request.fields):
        return True
    others = {name for name, _ in request.fields} - {"type", "id"}
    return not others and dict(request.fields).get("type") in ("ping", "pong")
