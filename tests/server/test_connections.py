"""Gunicorn's own protocol on a pair of sockets, with a clock that the test moves."""

import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from gunicorn.config import Config
from gunicorn.glogging import Logger

from grader.server.connections import Connection

START, HEADER = b"GET / HTTP/1.1\r\nHost: localhost\r\n", b"Accept: */*\r\n"
WHOLE = START + b"\r\n"


async def app(_scope, _receive, send):
    await asyncio.sleep(100)
    await send({"type": "http.response.start", "status": 204, "headers": []})
    await send({"type": "http.response.body"})


async def converse(script):
    """Sends each piece of bytes, and lets each number of seconds pass. Gives (replies, still open)."""
    loop, config = asyncio.get_running_loop(), Config()
    now, loop.time = 0, lambda: now
    worker = SimpleNamespace(
        cfg=config, log=Logger(config), asgi=app, loop=loop, nr_conns=0, nr=0, max_requests=9, alive=True
    )
    ours, theirs = socket.socketpair()
    with ours:
        transport, _ = await loop.connect_accepted_socket(lambda: Connection(worker), theirs)
        for step in script:
            if isinstance(step, int):
                now += step
            elif not transport.is_closing():
                ours.sendall(step)
            for _ in range(20):
                await asyncio.sleep(0)
        is_open = not transport.is_closing()
        transport.close()
        await asyncio.sleep(0)
        return ours.recv(9999).count(b"HTTP/1.1 204"), is_open


@pytest.mark.parametrize(
    ("script", "replies", "is_open"),
    [
        pytest.param([29], 0, True, id="not yet"),
        pytest.param([31], 0, False, id="sends nothing"),
        pytest.param([START, 31], 0, False, id="half the headers"),
        pytest.param([WHOLE, 100, START, 31], 1, False, id="half the next headers"),
        pytest.param([START, *[29, HEADER] * 21], 0, False, id="headers with no end"),
        pytest.param([WHOLE, 50, 50], 1, True, id="a slow reply"),
        pytest.param([START, *[29, HEADER] * 15, b"\r\n", 100] * 2, 2, True, id="a slow phone, twice"),
    ],
)
def test_only_a_client_that_stops_sending_is_hung_up_on(script, replies, is_open):
    # In a thread, since a browser test may have left its own event loop running in this one.
    with ThreadPoolExecutor(1) as apart:
        assert apart.submit(asyncio.run, converse(script)).result() == (replies, is_open)
