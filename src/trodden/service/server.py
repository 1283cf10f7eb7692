"""Listens, and serves until the process is told to end."""

from __future__ import annotations

import socket
from collections.abc import Callable

import uvicorn

from trodden.core.errors import InputError
from trodden.service.app import make_app
from trodden.service.bounds import Bounds
from trodden.service.guards import Access

_LAST_CALLS_S = 1  # a stream of events would otherwise hold the end up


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
        app = make_app(bounds, access)
        config = uvicorn.Config(
            app,
            log_level="warning",
            lifespan="on",
            ws="none",
            server_header=False,
            timeout_graceful_shutdown=_LAST_CALLS_S,
        )
        ready()
        uvicorn.Server(config).run([listener])
