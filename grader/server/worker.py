"""The background loop: deliveries, jobs, and the chores that fall due with time. Any number may run."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Session

from grader.errors import Refusal
from grader.lms import deliveries
from grader.lms.client import Client
from grader.lms.dispatcher import LEASE, Dispatcher
from grader.lms.lti import keys
from grader.records.attempts import deadlines, drawing_ahead
from grader.records.database import UNAVAILABLE, open_session, reason_for
from grader.records.forms import sent_forms
from grader.records.jobs import housekeeping, queue
from grader.records.jobs.models import Job
from grader.records.practice import practice

POLL_SECONDS = 0.5
# Each has a thread to itself, which spends its time waiting on the network.
ENDPOINTS_AT_ONCE = 200
# Counted for each task, so that a regrade never waits for papers.
JOBS_AT_ONCE = 2
GRACE_SECONDS = 20

_log = logging.getLogger(__name__)

Chore = Callable[[Session, datetime], object]


# With the seconds between runs.
CHORES: dict[Chore, float] = {
    # Often, since it also takes a share of the class when staff close a set.
    deadlines.sweep: POLL_SECONDS,
    drawing_ahead.top_up: 1,
    # Anyone can begin an LTI login, so their rows are not left to pile up.
    housekeeping.remove_expired: 60,
    keys.retire: 60,
    practice.expire: 3600,
    sent_forms.expire: 600,
    deliveries.purge: 6 * 3600,
}


class Worker:
    def __init__(self, engine: sa.Engine, client: Client, clock: Callable[[], datetime]) -> None:
        self._engine, self._clock = engine, clock
        self._dispatcher = Dispatcher(client, clock)
        self._turns: dict[threading.Thread, int] = {}
        self._jobs: dict[threading.Thread, tuple[int, str]] = {}
        self._wake = threading.Event()
        self._database_away = False

    def run(self) -> None:
        """Blocks until `stop` is called and the work in hand is done."""
        with self._session() as db:
            drawing_ahead.forget(db)
        chores = [self._start(self._repeat, chore, seconds) for chore, seconds in CHORES.items()]
        renewed = time.monotonic()
        while not self._dispatcher.stopping.is_set():
            self._wake.clear()
            self._turns = {thread: held for thread, held in self._turns.items() if thread.is_alive()}
            with self._session() as db:
                if self._turns and time.monotonic() > renewed + LEASE.total_seconds() / 4:
                    self._dispatcher.renew(db, list(self._turns.values()))
                    renewed = time.monotonic()
                for endpoint_id in self._dispatcher.claim(db, ENDPOINTS_AT_ONCE - len(self._turns)):
                    self._turns[self._start(self._take_turn, endpoint_id)] = endpoint_id
                self._start_jobs(db)
                self._database_away = False
            self._wake.wait(POLL_SECONDS)
        deadline = time.monotonic() + GRACE_SECONDS
        for thread in (*chores, *self._turns, *self._jobs):
            thread.join(max(0, deadline - time.monotonic()))

    def stop(self) -> None:
        self._dispatcher.stopping.set()
        self._wake.set()

    def _take_turn(self, endpoint_id: int) -> None:
        with self._session() as db:
            if self._dispatcher.take_turn(db, endpoint_id):
                self._wake.set()

    def _start_jobs(self, db: Session) -> None:
        self._jobs = {thread: job for thread, job in self._jobs.items() if thread.is_alive()}
        for job in queue.due(db, self._clock()):
            alike = [job_id for job_id, task in self._jobs.values() if task == job.task]
            if job.id not in alike and len(alike) < JOBS_AT_ONCE:
                self._jobs[self._start(self._run_job, job.id)] = job.id, job.task

    def _run_job(self, job_id: int) -> None:
        with self._session() as db, suppress(Refusal):
            if job := db.get(Job, job_id):
                queue.run(db, job, self._clock(), stop=self._dispatcher.stopping.is_set)

    def _repeat(self, chore: Chore, seconds: float) -> None:
        while True:
            with self._session() as db:
                chore(db, self._clock())
            if self._dispatcher.stopping.wait(seconds):
                return

    def _start(self, work: Callable[..., None], *arguments: object) -> threading.Thread:
        thread = threading.Thread(target=work, args=arguments, daemon=True)
        thread.start()
        return thread

    @contextmanager
    def _session(self) -> Iterator[Session]:
        """Whatever fails is logged, and comes round again: all that is owed is in the database."""
        try:
            with open_session(self._engine) as db:
                yield db
        except UNAVAILABLE as error:
            if not self._database_away:
                _log.warning("Waiting for the database: %s", reason_for(error))
            self._database_away = True
        except Exception:
            _log.exception("Background work failed")
