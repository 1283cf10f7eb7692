"""Connects this process to a Ray cluster that is running already."""

from __future__ import annotations

import logging
import os
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from urllib.parse import urlsplit

from trodden.core.errors import InputError
from trodden.core.extras import missing_extra

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_CONNECT_S = 5


@contextmanager
def joined(address: str) -> Iterator[None]:
    """Meanwhile standard output goes to standard error: Ray prints its warnings there, the last
    ones as it disconnects.
    """
    with redirect_stdout(sys.stderr):
        is_ours = join(address)
        try:
            yield
        finally:
            if is_ours:
                import ray

                ray.shutdown()


def join(address: str) -> bool:
    """False if this process had joined one already.

    It never starts a cluster: a new head node reports to Ray's makers, and asks the cloud's
    metadata service.
    """
    host, port = _host_and_port(address)
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    if host in _LOOPBACK:  # Ray would swap it for the outward-facing address
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    try:
        import ray
    except ImportError as error:
        raise missing_extra("--ray", "cluster", error) from None
    if ray.is_initialized():
        return False
    try:
        # Ray itself would try for many minutes
        socket.create_connection((host, port), _CONNECT_S).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, RuntimeError, ray.exceptions.RayError) as error:
        raise InputError(
            f"The Ray cluster at {address} cannot be joined: {str(error).strip().splitlines()[0]}."
        ) from None
    return True


def _host_and_port(address: str) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{address}")
        if parts.hostname and parts.port and parts.netloc == address:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise InputError(
        f"--ray takes the head node's HOST:PORT, such as 10.0.0.5:6379, and was given {address!r}."
    )
