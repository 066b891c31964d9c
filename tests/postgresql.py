"""A throwaway PostgreSQL cluster on 127.0.0.1.

    python -m tests.postgresql COMMAND [ARGUMENT ...]

runs the command with the cluster's address in GRADER_TEST_DATABASE_URL, and then removes the cluster.
"""

import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.lms.loopback import free_port

# PostgreSQL refuses to run as root.
OWNER = "postgres" if os.geteuid() == 0 else None


class Cluster:
    def __init__(self, folder, settings):
        self.folder, port, password = folder, free_port(), secrets.token_hex(16)
        self.url = f"postgresql://grader:{password}@127.0.0.1:{port}/postgres"
        (folder / "password").write_text(password)
        if OWNER:
            for path in (folder, folder / "password"):
                shutil.chown(path, OWNER)
        account = ["--username=grader", "--pwfile=password", "--auth=scram-sha-256"]
        self._run("initdb", *account, "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync")
        place = {"listen_addresses": "127.0.0.1", "port": port, "unix_socket_directories": ""}
        with (folder / "data" / "postgresql.conf").open("a") as file:
            file.writelines(f"{name} = '{value}'\n" for name, value in (place | settings).items())

    def start(self):
        self._run("pg_ctl", "start", "--log=log")

    def crash(self):
        """Stop with no checkpoint, so that the next start has to recover from the write-ahead log."""
        if (self.folder / "data" / "postmaster.pid").exists():
            self._run("pg_ctl", "stop", "--mode=immediate")

    def _run(self, program, *arguments):
        command = [find(program) or sys.exit("PostgreSQL is not installed."), "--pgdata=data", *arguments]
        subprocess.run(command, cwd=self.folder, user=OWNER, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def cluster(**settings):
    """A running cluster. `settings` are those of postgresql.conf."""
    with tempfile.TemporaryDirectory(prefix="postgresql-") as folder:
        made = Cluster(Path(folder), settings)
        try:
            made.start()
            yield made
        finally:
            made.crash()


def find(program):
    """Debian keeps the server's programs off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{program}"))
    return debian[-1] if debian else shutil.which(program)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with cluster(fsync="off") as running:
        variables = os.environ | {"GRADER_TEST_DATABASE_URL": running.url}
        sys.exit(subprocess.call(sys.argv[1:] or sys.exit(__doc__), env=variables))
