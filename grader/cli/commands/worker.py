from __future__ import annotations

import click


@click.command(epilog="Example: GRADER_DATABASE_URL=postgresql://grader@localhost/grader grader worker")
def worker() -> None:
    """Deliver webhooks and grades, and close attempts whose time is up.

    `grader serve` runs one of these itself. Any number may share a database.
    """
    import logging
    import signal
    import threading
    from datetime import UTC, datetime

    from grader.lms.client import Client
    from grader.lms.worker import Worker
    from grader.records.schema import open_database
    from grader.settings import load_settings

    # Blocked in every thread and awaited in this one: a handler could interrupt the holder of a lock.
    endings = {signal.SIGINT, signal.SIGTERM}
    signal.pthread_sigmask(signal.SIG_BLOCK, endings)
    logging.basicConfig(format="%(asctime)s %(levelname)s worker %(message)s")
    settings = load_settings()
    loop = Worker(open_database(settings), Client(settings.allow_networks), lambda: datetime.now(UTC))

    def stop_when_asked() -> None:
        signal.sigwait(endings)
        loop.stop()

    threading.Thread(target=stop_when_asked, daemon=True).start()
    loop.run()
