"""Makes a download in a process of its own, which neither holds up requests nor leaves the server larger.

That process ends with its parent, and none of its files has a name, so a kill leaves nothing behind.
"""

from __future__ import annotations

import multiprocessing
import os
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from collections.abc import Generator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from multiprocessing.connection import Connection
from typing import IO, NamedTuple

from grader.errors import Refusal
from grader.files import exports
from grader.files.papers import BESIDE, Printing, Run, Student
from grader.sets import SetPlan

REPORT_SECONDS = 0.5
# Without another paper done.
STALLED_SECONDS = 300


class Order(NamedTuple):
    format: str
    plan: SetPlan
    set_key: str
    seed: int
    students: int | Sequence[Student]
    printing: Printing
    # The start of each file's name.
    stem: str
    # The ids of the questions that do not count.
    dropped: Sequence[int] = ()

    @property
    def size(self) -> int:
        return self.students if isinstance(self.students, int) else len(self.students)


def make(order: Order, file: IO[bytes]) -> Generator[int, None, None]:
    """Fill `file`, which is a real one. Yields how many versions are done, every REPORT_SECONDS."""
    ours, theirs = multiprocessing.Pipe()
    command = [sys.executable, "-P", "-c", f"import {__name__} as me; me.serve({file.fileno()})"]
    with ours, theirs, subprocess.Popen(command, stdin=theirs.fileno(), pass_fds=[file.fileno()]) as child:
        theirs.close()
        try:
            ours.send(order)
            yield from _progress(ours)
        finally:
            child.kill()
    file.seek(0)


def _progress(child: Connection) -> Generator[int, None, None]:
    done, heard, reported = 0, time.monotonic(), time.monotonic()
    while time.monotonic() < heard + STALLED_SECONDS:
        if child.poll(REPORT_SECONDS):
            match child.recv():
                case None:
                    return
                case (message, field):
                    raise Refusal(message, field)
            done, heard = done + 1, time.monotonic()
        if time.monotonic() > reported + REPORT_SECONDS:
            reported = time.monotonic()
            yield done
    raise TimeoutError("The process that makes a download has stalled.")


def serve(descriptor: int) -> None:
    """The child's side: sends True for each version, and then None, or a refusal's message and field."""
    os.nice(5)
    parent = Connection(sys.stdin.fileno())

    def end_with_parent() -> None:
        parent.poll(None)
        os._exit(1)

    with suppress(EOFError, ConnectionError):
        order: Order = parent.recv()
        threading.Thread(target=end_with_parent, daemon=True).start()
        run = Run.of_set(order.plan, order.seed, order.students, order.set_key, order.dropped)
        try:
            with os.fdopen(descriptor, "wb") as file:
                _write(order, replace(run, advance=lambda: parent.send(True)), file)
            parent.send(None)
        except Refusal as refusal:
            parent.send((str(refusal.message), refusal.field))


def _write(order: Order, run: Run, file: IO[bytes]) -> None:
    if order.format != "pdf":
        exports.WRITERS[order.format](run, file, order.printing.language)
        return

    from grader.files.printing import print_run

    with ExitStack() as stack:
        files = {order.stem + end: stack.enter_context(tempfile.TemporaryFile()) for end in (".pdf", *BESIDE)}
        notes = print_run(run, order.printing, list(files.values()))
        archive = stack.enter_context(zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED))
        for name, content in files.items():
            content.seek(0)
            archive.writestr(name, content.read())
        if notes:
            archive.writestr("read-before-printing.txt", "\n".join(notes))
