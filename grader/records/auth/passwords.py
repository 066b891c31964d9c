"""Choosing and checking passwords."""

from __future__ import annotations

import threading
import unicodedata
from contextlib import suppress
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from grader.errors import Refusal
from grader.language import _

MIN_PASSWORD_LENGTH = 10
MAX_PASSWORD_LENGTH = 200

_HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)
# Each hash takes that memory, and a whole core.
_one_at_a_time = threading.Lock()


def hashed(password: str) -> str:
    if not MIN_PASSWORD_LENGTH <= len(password) <= MAX_PASSWORD_LENGTH:
        lengths = {"least": MIN_PASSWORD_LENGTH, "most": MAX_PASSWORD_LENGTH}
        raise Refusal(_("Choose a password of %(least)s to %(most)s characters.", **lengths), "password")
    with _one_at_a_time:
        return _HASHER.hash(_normalised(password))


def matches(stored: str | None, password: str) -> bool:
    """With nothing stored it takes just as long, so that the delay does not tell who has an account."""
    with _one_at_a_time, suppress(VerificationError, InvalidHashError):
        return _HASHER.verify(stored or _decoy(), _normalised(password)) and bool(stored)
    return False


def _normalised(password: str) -> str:
    # Keyboards differ in whether they send a letter such as য় as one code point or as two.
    return unicodedata.normalize("NFKC", password)


@cache
def _decoy() -> str:
    return _HASHER.hash("")
