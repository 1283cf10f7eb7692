"""Listens, and serves until the process is told to end."""

from __future__ import annotations

import socket
from collections.abc import Callable

import uvicorn

from trodden.core.errors import InputError
from trodden.service.app import make_app
from trodden.service.bounds import Bounds
from trodden.service.guards import Access
from trodden.service.queue import JobQueue

_LAST_CALLS_S = 1


class Server(uvicorn.Server):
    def __init__(self, bounds: Bounds, access: Access) -> None:
        app = make_app(bounds, access)
        self._queue: JobQueue = app.state.queue
        config = uvicorn.Config(
            app,
            log_level="warning",
            lifespan="on",
            ws="none",
            server_header=False,
            timeout_graceful_shutdown=_LAST_CALLS_S,
        )
        super().__init__(config)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._queue.close()  # a stream of events would otherwise be cut, with a traceback
        await super().shutdown(sockets)


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=1024
        )
    except OSError as error:
        raise InputError(
            f"The service cannot listen on {host}, port {port}: {error.strerror}."
        ) from None


def serve_on(
    listener: socket.socket, bounds: Bounds, access: Access, ready: Callable[[], None]
) -> None:
    with bounds.store.sole_use(
        "service",
        f"Another `trodden serve` uses {bounds.store.home}: give this one another --home.",
    ):
        server = Server(bounds, access)
        ready()
        server.run([listener])
