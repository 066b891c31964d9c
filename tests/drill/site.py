"""App servers behind nginx, and requests to them."""

import http.client
import json
import os
import select
import shutil
import signal
import subprocess
import sys
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from tests.drill.waiting import PATIENCE_SECONDS, wait_for
from tests.lms.loopback import free_port, listening

GRADER = [sys.executable, "-m", "grader"]

_NGINX = """
daemon off;
pid nginx.pid;
worker_rlimit_nofile 4096;
events { worker_connections 4000; }
http {
    access_log off;
    %(folders)s
    upstream grader { %(servers)s }
    server {
        listen 127.0.0.1:%(port)s backlog=2048;
        location / {
            proxy_pass http://grader;
            proxy_http_version 1.1;
            proxy_set_header X-Forwarded-For $remote_addr;
        }
    }
}
"""


class Reply(NamedTuple):
    """The status is 0 if no whole reply came."""

    status: int
    headers: dict
    body: bytes

    @property
    def failed(self):
        return self.status == 0 or self.status >= 500

    @property
    def json(self):
        return json.loads(self.body)


def request(port, method, path, body=None, headers=None):
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE_SECONDS)) as link:
        try:
            link.request(method, path, body, headers or {})
            reply = link.getresponse()
            return Reply(reply.status, reply.headers, reply.read())
        except (OSError, http.client.HTTPException):
            return Reply(0, {}, b"")


class Server:
    """One `grader serve`: gunicorn's master, its web workers, and the background worker."""

    def __init__(self, variables, log, workers, program=GRADER):
        self.variables, self.log, self.port = variables, log, free_port()
        self.command = [*program, "serve", "--port", str(self.port), "--workers", str(workers)]
        self.start()

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self.command, env=self.variables, stdout=log, stderr=log, start_new_session=True
            )

    def revive(self):
        """What systemd's Restart=always does."""
        if self.process.poll() is not None:
            self.start()

    def kill(self):
        if self.process.returncode is None:
            children = self.children()
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            # They hold the database until they are gone.
            for child in children:
                with suppress(OSError), os.fdopen(os.pidfd_open(child)) as ended:
                    select.select([ended], [], [], 5)

    def children(self, last_argument=b""):
        """The ids of its living child processes whose command ends so."""
        found, master = [], self.process.pid
        with suppress(OSError):
            for child in Path(f"/proc/{master}/task/{master}/children").read_text().split():
                if Path(f"/proc/{child}/cmdline").read_bytes().endswith(last_argument + b"\0"):
                    found.append(int(child))
        return found

    def web_workers(self):
        return self.children(self.command[-1].encode())

    def background_workers(self):
        return self.children(b"worker")


class Site:
    def __init__(self, port, servers, token, temporary):
        self.port, self.servers, self.token, self.temporary = port, servers, token, temporary
        self.url = f"http://127.0.0.1:{port}"

    def api(self, method, path, body=None, **headers):
        """One call with an administrator's token, as a course's own site would make it."""
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"} | headers
        content = json.dumps(body) if isinstance(body, dict) else body
        return request(self.port, method, f"/api/v1{path}", content, headers)

    def await_servers(self):
        """A server listens only once it has its database. /healthz would queue behind the whole class."""

        def all_listen():
            for server in self.servers:
                server.revive()
            return all(listening(each.port) for each in (self, *self.servers))

        if not wait_for(all_listen):
            raise RuntimeError(f"The site is not up. Its log ends:\n{self.logs()[-2000:]}")

    def logs(self):
        return "".join(server.log.read_text(errors="replace") for server in self.servers)


@contextmanager
def running_site(folder, data_dir, database_url, server_count, workers):
    port, servers, temporary = free_port(), [], folder / "temporary"
    temporary.mkdir()
    variables = {name: value for name, value in os.environ.items() if not name.startswith("GRADER_")} | {
        "TMPDIR": str(temporary),
        "GRADER_DATA_DIR": str(data_dir),
        "GRADER_DATABASE_URL": database_url or "",
        "GRADER_BASE_URL": f"http://127.0.0.1:{port}",
        "GRADER_TRUSTED_PROXIES": "127.0.0.1",
        "GRADER_ALLOW_NETWORKS": "127.0.0.1",
    }
    try:
        for number in range(server_count):
            servers.append(Server(variables, folder / f"server-{number}.log", workers))
        with _nginx(folder, port, servers):
            token = subprocess.check_output([*GRADER, "token", "create"], env=variables, text=True)
            site = Site(port, servers, token.strip(), temporary)
            site.await_servers()
            yield site
    finally:
        for server in servers:
            server.kill()


@contextmanager
def _nginx(folder, port, servers):
    program = shutil.which("nginx") or shutil.which("/usr/sbin/nginx") or sys.exit("nginx is not installed.")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    filling = {
        "port": port,
        "folders": " ".join(f"{kind}_temp_path {kind};" for kind in kinds),
        "servers": " ".join(f"server 127.0.0.1:{server.port} max_fails=0;" for server in servers),
    }
    # Started by root, its workers would be nobody, who cannot enter the folder.
    (folder / "nginx.conf").write_text(("user root;" if os.geteuid() == 0 else "") + _NGINX % filling)
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "nginx.log"]) as process:
        try:
            yield
        finally:
            process.terminate()
