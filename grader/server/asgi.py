"""The site as an ASGI application, so that no thread ever waits for a slow client.

The event loop takes in a request's whole body, a thread then runs Flask on it, and the loop sends the reply.
"""

from __future__ import annotations

import asyncio
import contextvars
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from tempfile import SpooledTemporaryFile
from typing import IO, Any
from weakref import WeakValueDictionary
from wsgiref.types import WSGIApplication

from a2wsgi.wsgi import build_environ
from werkzeug.exceptions import HTTPException, RequestTimeout, ServiceUnavailable
from werkzeug.test import run_wsgi_app

from grader.web import addresses
from grader.web.middleware.limits import MAX_UPLOAD_BYTES

REQUEST_SECONDS = 600
# Of all the bodies that one worker has on its disk at a time.
MAX_WAITING_BYTES = 1024**3

# For requests with the same method and path. A class that starts one costly set then waits for itself,
# and leaves the other threads to everyone else.
THREADS_FOR_A_PATH = 2

_IN_MEMORY_BYTES = 64 * 1024


class Site:
    def __init__(self, app: WSGIApplication, threads: int, head_start: float) -> None:
        """A request runs alone for `head_start` seconds, and only then does the next begin beside it."""
        self._head_start, self._turn = head_start, asyncio.Lock()
        self._app = app
        self._threads = ThreadPoolExecutor(threads)
        self._waiting_bytes = 0
        self._places: WeakValueDictionary[tuple[str, str], asyncio.Semaphore] = WeakValueDictionary()

    async def __call__(self, scope: Any, receive: Callable[[], Any], send: Callable[[Any], Any]) -> None:
        if scope["type"] == "http":
            # Gunicorn cancels the call when its client has gone, but a thread may be reading the body.
            await asyncio.shield(self._serve(scope, receive, send))

    async def _serve(self, scope: Any, receive: Callable[[], Any], send: Callable[[Any], Any]) -> None:
        with SpooledTemporaryFile(_IN_MEMORY_BYTES) as body:
            environ: Any = build_environ(scope, body)  # type: ignore[arg-type]
            environ["wsgi.input_terminated"] = True
            app = self._app
            try:
                # The app refuses a larger body by its stated length, unread.
                if int(environ.get("CONTENT_LENGTH") or 0) <= MAX_UPLOAD_BYTES:
                    await self._read(receive, body)
            except HTTPException as refusal:
                app = refusal
            await self._reply(app, environ, send)

    async def _read(self, receive: Callable[[], Any], body: IO[bytes]) -> None:
        size, more = 0, True
        try:
            async with asyncio.timeout(REQUEST_SECONDS):
                while more and size <= MAX_UPLOAD_BYTES:
                    message = await receive()
                    if message["type"] != "http.request":
                        raise RequestTimeout
                    written, more = body.write(message.get("body", b"")), message.get("more_body", False)
                    size, self._waiting_bytes = size + written, self._waiting_bytes + written
                    if size > _IN_MEMORY_BYTES and self._waiting_bytes > MAX_WAITING_BYTES:
                        raise ServiceUnavailable("Too many uploads are under way. Try again in a minute.")
        except TimeoutError:
            raise RequestTimeout from None
        finally:
            self._waiting_bytes -= size
        body.seek(0)

    async def _reply(self, app: WSGIApplication, environ: Any, send: Callable[[Any], Any]) -> None:
        context, loop = contextvars.copy_context(), asyncio.get_running_loop()

        def begin() -> tuple[Iterator[bytes], bytes, str, Iterable[tuple[str, str]]]:
            reply, status, headers = run_wsgi_app(app, environ)
            chunks = _pieces(reply)
            return chunks, _some(chunks), status, headers

        path = environ["REQUEST_METHOD"], addresses.unframed(environ["PATH_INFO"])
        async with self._places.setdefault(path, asyncio.Semaphore(THREADS_FOR_A_PATH)):
            async with self._turn:
                begun = loop.run_in_executor(self._threads, context.run, begin)
                await asyncio.wait([begun], timeout=self._head_start)
            chunks, chunk, status, headers = await begun
        encoded = [(name.lower().encode("latin-1"), value.encode("latin-1")) for name, value in headers]
        await send({"type": "http.response.start", "status": int(status[:3]), "headers": encoded})
        while len(chunk) >= _IN_MEMORY_BYTES:
            await send({"type": "http.response.body", "body": chunk, "more_body": True})
            chunk = await loop.run_in_executor(self._threads, context.run, _some, chunks)
        await send({"type": "http.response.body", "body": chunk})


def _pieces(reply: Any) -> Iterator[bytes]:
    """The reply in small pieces, so that a large one is not copied whole on its way out."""
    try:
        for chunk in reply:
            for start in range(0, len(chunk), _IN_MEMORY_BYTES):
                yield chunk[start : start + _IN_MEMORY_BYTES]
    finally:
        getattr(reply, "close", lambda: None)()


def _some(chunks: Iterator[bytes]) -> bytes:
    """The next part of a reply. Only the last is shorter than `_IN_MEMORY_BYTES`."""
    taken = bytearray()
    for chunk in chunks:
        taken += chunk
        if len(taken) >= _IN_MEMORY_BYTES:
            break
    return bytes(taken)
