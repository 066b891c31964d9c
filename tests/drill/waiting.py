"""Waits that are bounded, and that all end at once when the drill is called off."""

import threading
import time

PATIENCE_SECONDS = 60

called_off = threading.Event()


class CalledOff(Exception):
    pass


def sleep_until(moment):
    if called_off.wait(max(0, moment - time.time())):
        raise CalledOff


def sleep(seconds):
    sleep_until(time.time() + seconds)


def wait_for(condition, seconds=PATIENCE_SECONDS):
    """The condition's first true value, or None if it has had none in that time."""
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        if found := condition():
            return found
        sleep(0.1)
    return None
