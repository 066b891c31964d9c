"""Keeps a long-running process near the memory that it is using."""

from __future__ import annotations

import ctypes
import multiprocessing
import platform
from contextlib import suppress

from grader.errors import Refusal
from grader.records.database.schema import open_database
from grader.settings import Settings

# The numbers of glibc's settings, from malloc.h.
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8
_LARGE_BYTES = 2 * 1024 * 1024


def share_one_heap() -> None:
    """Otherwise each thread keeps the most that it has ever held, such as 19 MB for checking a password."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_ARENA_MAX, 1)
        mallopt(_MMAP_THRESHOLD, _LARGE_BYTES)
        mallopt(_TRIM_THRESHOLD, 2 * _LARGE_BYTES)


def migrate_apart(settings: Settings) -> None:
    """In a process of its own, since Alembic would keep 9 MB in every worker until the next restart."""

    def migrate() -> None:
        # The caller opens the database next, and is told what is wrong.
        with suppress(Refusal):
            open_database(settings)

    process = multiprocessing.get_context("fork").Process(target=migrate)
    process.start()
    process.join()
