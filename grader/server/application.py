"""Gunicorn, set up for a class that arrives all at once, with the background work beside it."""

from __future__ import annotations

import asyncio
import gc
import resource
import socket
from contextlib import suppress
from datetime import UTC, datetime

import click
from flask import Flask
from gunicorn.app.base import BaseApplication
from gunicorn.workers import gasgi
from gunicorn.workers.base import Worker

from grader.errors import Refusal
from grader.records.auth import accounts
from grader.records.database import POOL_SIZE, open_session
from grader.server import memory
from grader.server.asgi import REQUEST_SECONDS, Site
from grader.server.connections import PAUSE_SECONDS, Connection
from grader.server.supervisor import Supervisor
from grader.server.warm_up import warm_up
from grader.settings import load_settings
from grader.web import addresses
from grader.web.app import create_app
from grader.web.middleware import logs

GRACE_SECONDS = 10
# Threads that run together pass Python's lock to and fro at each of SQLite's many short calls, which makes a
# submission 40% dearer. A request to PostgreSQL waits on the network, so there overlap pays.
HEAD_START_SECONDS = 0.02


class Application(BaseApplication):  # type: ignore[misc]
    def __init__(self, app: Site, **options: object) -> None:
        self.app, self.options = app, options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> Site:
        return self.app


def run(host: str, port: int, workers: int) -> None:
    logs.to_standard_error()
    settings = load_settings()
    memory.share_one_heap()
    memory.migrate_apart(settings)
    app = create_app(settings)
    listener = _listen(host, port)
    _announce(app, *listener.getsockname()[:2])
    warm_up(app)
    _allow_open_files()
    # Otherwise each worker would copy all that is loaded by now, and stop for 0.2 s at a time to walk it.
    gc.freeze()
    background = Supervisor()
    gasgi.ASGIProtocol = Connection
    application = Application(
        Site(app, POOL_SIZE, 0 if settings.database_url else HEAD_START_SECONDS),
        bind=f"fd://{listener.detach()}",
        workers=workers,
        worker_class="asgi",
        asgi_lifespan="off",
        # In seconds. Gunicorn holds every closed connection for this long, and `Site` ends its work anyway.
        asgi_disconnect_grace_period=1,
        # Also the longest pause within a request's body.
        timeout=PAUSE_SECONDS,
        post_worker_init=_keep_backlog,
        when_ready=lambda _arbiter: background.start(),
        on_exit=lambda _arbiter: background.stop(GRACE_SECONDS),
        preload_app=True,
        graceful_timeout=GRACE_SECONDS,
        control_socket_disable=True,
        # Gunicorn would otherwise believe the X-Forwarded headers of anyone on this machine.
        forwarded_allow_ips="",
        # The longest allowed: an LMS passes signed tokens in the query.
        limit_request_line=8190,
        loglevel="warning",
    )
    application.run()


def _keep_backlog(worker: Worker) -> None:
    """As a worker starts, asyncio cuts the queue of new connections to 100, and the system drops the rest."""
    for listener in worker.sockets:
        asyncio.get_event_loop().call_later(0.01, listener.listen, worker.cfg.backlog)


def _allow_open_files() -> None:
    """Each connection is an open file, and the usual limit is 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 65_536)), hard))


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        reason = str(error.strerror).partition(" (")[0]
        raise Refusal(
            f"Cannot listen on {host}, port {port}: {reason}. Try another --port or --host."
        ) from None
    # Connections inherit this, by which the system drops those of a phone that has left the network.
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    # And this, by which Linux drops a client that has stopped reading its reply.
    if hasattr(socket, "TCP_USER_TIMEOUT"):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, REQUEST_SECONDS * 1000)
    return listener


def _announce(app: Flask, host: str, port: int) -> None:
    everywhere = host in ("0.0.0.0", "::")
    address = app.config["SETTINGS"].base_url or addresses.origin("localhost" if everywhere else host, port)
    with open_session(app.config["ENGINE"]) as db:
        code = accounts.first_start_code(db, datetime.now(UTC))
    app.config["ENGINE"].dispose()
    click.echo(f"MLP Grader is at {address}")
    if code:
        click.echo(f"To become its administrator, open this link. It works once:\n  {address}/in/{code}")
