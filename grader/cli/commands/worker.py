from __future__ import annotations

import signal
import threading
from datetime import UTC, datetime

import click


@click.command(epilog="Example: GRADER_DATABASE_URL=postgresql://grader@localhost/grader grader worker")
def worker() -> None:
    """Do the background work.

    It delivers webhooks and grades, closes attempts whose time is up, and runs long jobs.

    `grader serve` runs one of these itself. Any number may share a database.
    """
    # Awaited by a thread, since a handler could interrupt the holder of a lock. They must be blocked in
    # all other threads, and NumPy starts its own as it is imported.
    endings = {signal.SIGINT, signal.SIGTERM}
    signal.pthread_sigmask(signal.SIG_BLOCK, endings)
    from grader.lms.client import Client
    from grader.records.database.schema import open_database
    from grader.server import memory
    from grader.server.worker import Worker
    from grader.settings import load_settings
    from grader.web.middleware import logs

    logs.to_standard_error()
    memory.share_one_heap()
    settings = load_settings()
    loop = Worker(open_database(settings), Client(settings.allow_networks), lambda: datetime.now(UTC))

    def stop_when_asked() -> None:
        signal.sigwait(endings)
        loop.stop()

    threading.Thread(target=stop_when_asked, daemon=True).start()
    loop.run()
