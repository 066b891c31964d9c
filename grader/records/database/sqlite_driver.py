"""A SQLite connection whose writers queue on a lock.

SQLite's own busy handler sleeps for up to 100 ms and tries again, so under load a newcomer overtakes a
writer that has waited for seconds. Here a writer blocks on a lock, and is woken as soon as it is free.
Reads open no transaction: as on PostgreSQL, each statement sees all that was committed before it.

Every checkpoint is made under that lock, the automatic ones as part of a commit. Before 3.51.3, SQLite can
corrupt a database if one connection writes while another checkpoints (sqlite.org/wal.html#walresetbug).
"""

from __future__ import annotations

import fcntl
import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, Self

PATIENCE_SECONDS = 20
# For SQLite's own locks, which only a program that does not take our write lock can hold for long.
_BUSY_SECONDS = 10
_LOCKED = "database is locked by a process that has stopped, or is very slow"

_WRITES = ("INSERT", "UPDATE", "DELETE", "SAVEPOINT")


class _WriteLock:
    """Threads wait for a lock of their process, and the first of each process for a lock on a file."""

    def __init__(self, database: Path) -> None:
        self._threads = threading.Lock()
        self._holder: int | None = None
        # Not the database itself: closing any descriptor of that file would drop SQLite's locks on it.
        self._path = database.with_suffix(".lock")
        self._file = -1
        # Another process has outlasted a writer's patience, and still has the lock.
        self.is_stuck = False

    def enter(self, patience: float) -> None:
        if self._holder == threading.get_ident():
            raise RuntimeError("This thread has an uncommitted write in another session.")
        deadline = time.monotonic() + patience
        # Failing at once leaves the threads free for requests that only read.
        if self.is_stuck or not self._threads.acquire(timeout=patience):
            raise sqlite3.OperationalError(_LOCKED)
        try:
            if self._file < 0:
                self._file = os.open(self._path, os.O_CREAT | os.O_RDWR, 0o600)
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._await_file(deadline)
        except OSError as error:
            self._threads.release()
            raise sqlite3.OperationalError(f"{self._path} cannot be used: {error.strerror}") from None
        self._holder = threading.get_ident()

    def leave(self) -> None:
        self._holder, self.is_stuck = None, False
        fcntl.flock(self._file, fcntl.LOCK_UN)
        self._threads.release()

    def _await_file(self, deadline: float) -> None:
        """flock has no timeout, so another thread blocks in it, and lets go if the lock comes too late."""
        locked: Future[None] = Future()

        def wait() -> None:
            fcntl.flock(self._file, fcntl.LOCK_EX)
            locked.set_result(None)

        try:
            threading.Thread(target=wait, daemon=True).start()
        except RuntimeError:
            self._threads.release()
            raise
        try:
            locked.result(deadline - time.monotonic())
        except TimeoutError:
            self.is_stuck = True
            locked.add_done_callback(lambda _locked: self.leave())
            raise sqlite3.OperationalError(_LOCKED) from None


@cache
def _write_lock(database: Path, process: int) -> _WriteLock:
    # A forked process needs its own: a lock on a file is shared by all who inherit the descriptor.
    return _WriteLock(database)


_making_a_lock = threading.Lock()


class _Cursor(sqlite3.Cursor):
    connection: Connection

    def execute(self, sql: str, parameters: Any = (), /) -> Self:
        if sql.startswith(_WRITES):
            self.connection.begin_write()
        return super().execute(sql, parameters)

    def executemany(self, sql: str, parameters: Any, /) -> Self:
        self.connection.begin_write()
        return super().executemany(sql, parameters)


class Connection(sqlite3.Connection):
    def __init__(self, path: Path) -> None:
        super().__init__(path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        with _making_a_lock:
            self._write_lock = _write_lock(path, os.getpid())
        self._writing = False
        # secure_delete overwrites what is erased, which would otherwise stay in the file's free pages.
        self.executescript("PRAGMA synchronous=FULL; PRAGMA foreign_keys=ON; PRAGMA secure_delete=ON")
        # Otherwise the log would keep, for good, the size to which it grew during a long read.
        self.executescript(f"PRAGMA journal_size_limit={64 * 1024 * 1024}")
        # In kB. Any other connection's commit empties it, and the system keeps the file's pages anyway.
        self.executescript("PRAGMA cache_size=-512")
        # SQLite's own lower() knows only ASCII, and searches must find the same rows as on PostgreSQL.
        self.create_function("lower", 1, lambda text: text and str(text).lower(), deterministic=True)

    def cursor(self, *_: Any) -> Any:
        return super().cursor(_Cursor)

    def use_write_ahead_log(self) -> None:
        if self.execute("PRAGMA journal_mode").fetchall() == [("wal",)]:
            return
        # Two processes that switch together would get SQLITE_BUSY at once, whatever the timeout.
        with self._turn():
            self.execute("PRAGMA journal_mode=WAL").fetchall()

    def empty_write_ahead_log(self) -> None:
        """Drop the log's old copies of erased rows, unless a long read still needs them."""
        with suppress(sqlite3.OperationalError), self._turn():
            self.executescript("PRAGMA busy_timeout=200; PRAGMA wal_checkpoint(TRUNCATE)")
        self.executescript(f"PRAGMA busy_timeout={_BUSY_SECONDS * 1000}")

    def shut_others_out(self) -> bool:
        """Keep the file from all other connections until this one closes. False if one has it open."""
        try:
            self.executescript(
                "PRAGMA busy_timeout=0; PRAGMA locking_mode=EXCLUSIVE; BEGIN IMMEDIATE; COMMIT"
            )
        except sqlite3.OperationalError:
            return False
        return True

    @property
    def is_stuck(self) -> bool:
        return self._write_lock.is_stuck

    def begin_write(self, patience: float | None = None) -> None:
        if not self._writing:
            self._write_lock.enter(patience or PATIENCE_SECONDS)
            self._writing = True
        if not self.in_transaction:
            self.execute("BEGIN IMMEDIATE")

    def commit(self) -> None:
        super().commit()
        self._end_write()

    def rollback(self) -> None:
        try:
            super().rollback()
        finally:
            self._end_write()

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._end_write()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        self._write_lock.enter(PATIENCE_SECONDS)
        try:
            yield
        finally:
            self._write_lock.leave()

    def _end_write(self) -> None:
        if self._writing:
            self._writing = False
            self._write_lock.leave()
