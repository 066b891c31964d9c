"""Keeps `grader worker` running beside the web workers, and replaces any of them that has been stopped."""

from __future__ import annotations

import ctypes
import logging
import os
import signal
import subprocess
import sys
from contextlib import suppress

RESTART_SECONDS = 2
_PR_SET_PDEATHSIG = 1

_log = logging.getLogger(__name__)


class Supervisor:
    """It looks on a timer's signal, since gunicorn's master forks and so must have no second thread."""

    _stopped: int | None = None

    def start(self) -> None:
        self._launch()
        signal.signal(signal.SIGALRM, self._restart_if_ended)
        signal.setitimer(signal.ITIMER_REAL, RESTART_SECONDS, RESTART_SECONDS)

    def stop(self, grace_seconds: float) -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)
        self._worker.terminate()
        try:
            self._worker.wait(grace_seconds)
        except subprocess.TimeoutExpired:
            self._worker.kill()

    def _launch(self) -> None:
        command = [sys.executable, "-P", "-m", "grader", "worker"]
        self._worker = subprocess.Popen(command, preexec_fn=_end_with_parent)

    def _restart_if_ended(self, *_signal: object) -> None:
        if hasattr(os, "waitid"):
            self._kill_if_stopped()
        if self._worker.poll() is not None:
            self._launch()

    def _kill_if_stopped(self) -> None:
        """A child that is found stopped twice running is killed, since it may hold the database's locks."""
        with suppress(ChildProcessError, ProcessLookupError):
            found = os.waitid(os.P_ALL, 0, os.WSTOPPED | os.WNOHANG | os.WNOWAIT)
            before, self._stopped = self._stopped, found.si_pid if found else None
            if before and before == self._stopped:
                os.kill(before, signal.SIGKILL)
                _log.warning("Process %d was stopped, and is being replaced", before)


def _end_with_parent() -> None:
    """A worker that outlived a killed server would hold the database, and run old code after an upgrade."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGTERM))
