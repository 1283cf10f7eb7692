"""Puts the routes, the page and the guards together."""

from importlib.metadata import version
from pathlib import Path
from typing import Literal

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, PlainTextResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.routing import compile_path

from trodden.core.errors import TroddenError
from trodden.core.frozen import Frozen
from trodden.service import batches, inbox, library, log, results, runs, sites
from trodden.service.bounds import Bounds
from trodden.service.calls import TheQueue
from trodden.service.guards import Access, Guards
from trodden.service.queue import JobQueue
from trodden.service.refusal import Refusal, documented

_PAGE = Path(__file__).with_name("page")
# For the document. The guards check the token before a body is read.
_BEARER = [Depends(HTTPBearer(auto_error=False))]
_operation = APIRouter(tags=["operation"])


class Health(Frozen):
    status: Literal["ok"]


@_operation.get("/health", responses=documented(403, 503))
def get_health(queue: TheQueue) -> Health:
    """It needs no token."""
    with queue.bounds.store.transaction():
        return Health(status="ok")


@_operation.get(
    "/metrics",
    response_class=PlainTextResponse,
    dependencies=_BEARER,
    responses=documented(401, 403),
)
async def get_metrics(queue: TheQueue) -> Response:
    """In Prometheus's text format."""
    return Response(queue.metrics.text(), media_type=CONTENT_TYPE_LATEST)


@_operation.get("/", include_in_schema=False)
async def get_page() -> Response:
    return FileResponse(_PAGE / "index.html")


def _first_fault(error: RequestValidationError) -> str:
    """Without the value, which may be a secret."""
    fault = error.errors()[0]
    place = ".".join(map(str, fault["loc"]))
    if (place, fault["type"]) == ("body.task", "string_pattern_mismatch"):
        return "Type a task: say in one sentence what to do."
    return f"{place}: {fault['msg']}"


def make_app(bounds: Bounds, access: Access) -> FastAPI:
    queue = JobQueue(bounds)
    app = FastAPI(
        title="trodden",
        version=version("trodden"),
        docs_url=None,  # both pages would load scripts from elsewhere
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        lifespan=lambda _: queue.working(),
    )
    app.state.queue = queue
    for routes in (runs, results, inbox, batches, library, log, sites):
        app.include_router(
            routes.router,
            prefix="/api",
            dependencies=_BEARER,
            responses=documented(401, 403, 413, 422, 503),
        )
    app.include_router(_operation)
    app.mount("/page", StaticFiles(directory=_PAGE))
    app.add_middleware(Guards, access=access)

    async def refuse(request: Request, error: Exception) -> Response:
        if isinstance(error, RequestValidationError):
            error = Refusal(422, _first_fault(error))
        refusal = error if isinstance(error, Refusal) else Refusal(503, str(error))
        queue.metrics.refusals.labels(refusal.status).inc()
        return refusal.response()

    async def refuse_method(request: Request, error: Exception) -> Response:
        """Starlette would name the methods of only the first route with this path."""
        paths = app.openapi()["paths"]
        methods = [
            method.upper()
            for path in paths
            if compile_path(path)[0].match(request.url.path)
            for method in paths[path]
        ]
        return Refusal(405, "This path has no such method.").response(
            {"Allow": ", ".join(methods) or "GET"}
        )

    app.add_exception_handler(405, refuse_method)
    for kind in (Refusal, RequestValidationError, TroddenError):
        app.add_exception_handler(kind, refuse)
    return app
