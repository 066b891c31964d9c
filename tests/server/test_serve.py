"""`grader serve` as its own process, on real sockets."""

import http.client
import os
import re
import select
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path
from urllib.request import urlopen

import pytest
import sqlalchemy as sa
from click.testing import CliRunner

from grader.cli import main
from grader.records import database
from grader.records.auth import sign_ins
from grader.records.courses.models import Person
from tests.conftest import empty_settings

PATIENCE = 20


@contextmanager
def serving(settings, port=0):
    variables = {
        "GRADER_DATA_DIR": str(settings.data_dir),
        "GRADER_DATABASE_URL": settings.database_url or "",
    }
    command = [sys.executable, "-m", "grader", "serve", "--port", str(port), "--workers", "1"]
    with subprocess.Popen(
        command, env=os.environ | variables, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def read_address(server):
    said = "".join(server.stdout.readline() for _ in range(3))
    port, server.link = re.search(r"http://127\.0\.0\.1:(\d+)(/in/\S+)", said).groups()
    server.port = int(port)


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    """Two servers that were started together on an empty database."""
    with empty_settings(tmp_path_factory.mktemp("serve") / "data") as settings, ExitStack() as stack:
        started = [stack.enter_context(serving(settings)) for _ in range(2)]
        for server in started:
            read_address(server)
            server.settings = settings
        yield started


@pytest.fixture
def own_server(settings):
    """One that a test may stop."""
    with serving(settings) as server:
        read_address(server)
        yield server


def connect(server):
    return socket.create_connection(("127.0.0.1", server.port), timeout=PATIENCE)


def status_of(server, path):
    with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=PATIENCE)) as link:
        link.request("GET", path)
        return link.getresponse().status


def eventually(look):
    deadline = time.monotonic() + PATIENCE
    while not (found := look()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return found


def background_of(server):
    for child in Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text().split():
        with suppress(OSError):
            if Path(f"/proc/{child}/cmdline").read_bytes().endswith(b"worker\0"):
                return int(child)
    return None


def test_servers_that_start_together_share_one_database(servers):
    first, second = servers

    assert [status_of(first, second.link), status_of(second, first.link)] == [200, 200]


def test_the_data_is_readable_by_its_owner_alone(servers):
    folder = servers[0].settings.data_dir
    if servers[0].settings.database_url:
        assert not folder.exists()
    else:
        assert {path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir())} == {0}


@pytest.mark.parametrize(
    "sent",
    [
        b"",
        b"GET /healthz HTTP/1.1\r\nHo",
        b"POST /sign-in HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\ncode=",
        b"POST /sign-in HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99999999\r\n\r\ncode=",
        b"GET /healthz HTTP/1.0\r\n\r\n",
        b"POST /read HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n1000\r\n0\r\n\r\n",
        b"GET /static/swagger/swagger-ui-bundle.js HTTP/1.1\r\nHost: localhost\r\n\r\n",
    ],
    ids=["idle", "half a head", "half a body", "too large", "never hangs up", "half a chunk", "never reads"],
)
def test_slow_connections_do_not_stall_the_server(servers, sent):
    with ExitStack() as stack:
        for _ in range(60):
            stack.enter_context(connect(servers[0])).sendall(sent)

        assert status_of(servers[0], "/healthz") == 200


def test_a_students_slow_large_posts_do_not_stall_the_server(servers):
    engine, now = database.connect(servers[0].settings), datetime.now(UTC)
    with database.open_session(engine) as db, database.transaction(db):
        db.add(student := Person(name="Ada", created_at=now))
        db.flush()
        token = sign_ins.begin(db, student.id, now)
    engine.dispose()
    head = (
        f"POST /read HTTP/1.1\r\nHost: localhost\r\nOrigin: http://localhost\r\nCookie: sign_in={token}\r\n"
        "Content-Type: application/json\r\nContent-Length: 300000\r\n\r\n"
    )
    with ExitStack() as stack:
        links = [stack.enter_context(connect(servers[0])) for _ in range(40)]
        for link in links:
            link.sendall(head.encode() + b" " * 299_998)

        assert status_of(servers[0], "/healthz") == 200
        links[0].sendall(b"{}")
        # It was read to its end, as only someone's who is signed in would be, and holds no answer.
        assert links[0].recv(12) == b"HTTP/1.1 422"


@pytest.mark.skipif(sys.platform != "linux", reason="It finds the process through /proc")
def test_a_class_can_connect_while_the_workers_are_busy(servers):
    server = servers[0]
    assert status_of(server, "/healthz") == 200
    children = Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text().split()
    [worker] = set(map(int, children)) - {eventually(lambda: background_of(server))}
    with ExitStack() as stack:
        os.kill(worker, signal.SIGSTOP)
        stack.callback(os.kill, worker, signal.SIGCONT)
        # One that finds the queue full is tried again only after a second.
        links = [
            stack.enter_context(socket.create_connection(("127.0.0.1", server.port), 0.9)) for _ in range(300)
        ]
        os.kill(worker, signal.SIGCONT)
        links[-1].settimeout(PATIENCE)
        links[-1].sendall(b"GET /healthz HTTP/1.0\r\n\r\n")

        assert links[-1].recv(12).endswith(b"200")


def test_a_large_reply_arrives_whole(servers):
    with urlopen(f"http://127.0.0.1:{servers[0].port}/static/swagger/swagger-ui-bundle.js") as reply:
        assert reply.read() == (files("flask_swagger_ui") / "dist" / "swagger-ui-bundle.js").read_bytes()


def test_a_header_spelt_with_underscores_is_not_taken_for_the_proxys(servers):
    with connect(servers[0]) as link:
        link.sendall(b"GET /healthz HTTP/1.0\r\nX_Request_Id: chosen-by-the-client\r\n\r\n")

        assert b"chosen-by-the-client" not in link.makefile("rb").read()


def test_requests_that_wait_for_the_database_do_not_hold_up_others(servers):
    engine = database.connect(servers[0].settings)
    with ExitStack() as stack:
        stack.callback(engine.dispose)
        db = stack.enter_context(database.open_session(engine))
        # A wrong code is counted, under the lock that this takes.
        db.execute(sa.text("LOCK tallies" if servers[0].settings.database_url else "DELETE FROM tallies"))
        # More than there are threads, all to one address.
        waiting = [stack.enter_context(connect(servers[0])) for _ in range(12)]
        for link in waiting:
            link.sendall(b"GET /in/wrong HTTP/1.1\r\nHost: localhost\r\n\r\n")

        assert status_of(servers[0], "/healthz") == 200
        assert select.select(waiting, [], [], 0)[0] == []
        db.rollback()
        assert [link.recv(12) for link in waiting] == [b"HTTP/1.1 404"] * 12


def test_requests_sent_back_to_back_are_each_answered(servers):
    request = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n"
    with connect(servers[0]) as link:
        link.sendall(request + b"\r\n" + request + b"Connection: close\r\n\r\n")

        assert link.makefile("rb").read().count(b"200 OK") == 2


def test_a_port_in_use_is_explained(servers, environment):
    reply = CliRunner().invoke(main, ["serve", "--port", str(servers[0].port)], env=environment)

    assert reply.exit_code == 1
    assert "Address already in use" in reply.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="It finds the process through /proc")
def test_the_background_work_is_restarted_when_it_dies(servers):
    server = servers[0]
    first = eventually(lambda: background_of(server))
    assert os.getpgid(first) == server.pid

    os.kill(first, signal.SIGKILL)

    assert eventually(lambda: background_of(server) not in (None, first))


@pytest.mark.skipif(sys.platform != "linux", reason="It finds the process through /proc")
def test_the_background_work_is_restarted_when_it_is_stopped(servers):
    server = servers[0]
    first = eventually(lambda: background_of(server))

    def replaced():
        # The timer's signal, sent early: it takes three to notice, kill and start again.
        server.send_signal(signal.SIGALRM)
        return background_of(server) not in (None, first)

    os.kill(first, signal.SIGSTOP)

    assert eventually(replaced)


def test_sigterm_lets_a_request_in_flight_finish(own_server):
    server = own_server
    with connect(server) as link:
        link.sendall(
            b"POST /sign-in HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: 6\r\n"
            b"Content-Type: application/x-www-form-urlencoded\r\n\r\n"
        )
        assert link.recv(100).startswith(b"HTTP/1.1 100")

        server.terminate()
        time.sleep(0.3)
        link.sendall(b"code=X")

        assert b"no longer works" in link.makefile("rb").read()
        assert server.wait(PATIENCE) == 0


@pytest.mark.skipif(sys.platform != "linux", reason="It finds the process through /proc")
def test_the_background_work_ends_when_its_server_is_killed(own_server):
    worker = eventually(lambda: background_of(own_server))

    own_server.kill()

    def ended():
        with suppress(OSError):
            return not Path(f"/proc/{worker}/cmdline").read_bytes()
        return True

    assert worker
    assert eventually(ended)
