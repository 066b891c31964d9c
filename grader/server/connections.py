"""Hanging up on a client that stops before the end of its headers.

Gunicorn times the pauses in a body and between two requests, but has no setting for this.
"""

from __future__ import annotations

import asyncio

from gunicorn.asgi.protocol import ASGIProtocol

from grader.server.asgi import REQUEST_SECONDS

PAUSE_SECONDS = 30


class Connection(ASGIProtocol):  # type: ignore[misc]
    _deadline = 0.0

    def connection_made(self, transport: asyncio.Transport) -> None:
        super().connection_made(transport)
        self._wait_for_headers()

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self._current_request:
            self._deadline = 0.0
        else:
            self._wait_for_headers()

    def _wait_for_headers(self) -> None:
        loop = self.worker.loop
        self._deadline = self._deadline or loop.time() + REQUEST_SECONDS
        self._cancel_keepalive_timer()
        # Gunicorn cancels this timer when the headers are whole, or the client has gone.
        self._keepalive_handle = loop.call_at(
            min(loop.time() + PAUSE_SECONDS, self._deadline), self._keepalive_timeout
        )
