"""Checks on the short texts that people type into forms."""

from __future__ import annotations

import re
import unicodedata

from grader.errors import Refusal
from grader.language import _

MAX_NAME_LENGTH = 200

_EMAIL = re.compile(r"[^@\s]+@[^@\s]+")


def one_line(typed: str, field: str, required: bool = True) -> str:
    visible = "".join(" " if unicodedata.category(letter) in ("Cc", "Cs") else letter for letter in typed)
    text = unicodedata.normalize("NFC", " ".join(visible.split()))
    if required and not text:
        raise Refusal(_("Fill in this field."), field)
    if len(text) > MAX_NAME_LENGTH:
        raise Refusal(_("Use at most %(count)s characters.", count=MAX_NAME_LENGTH), field)
    return text


def email_address(typed: str, field: str = "email", required: bool = True) -> str:
    address = one_line(typed, field, required).lower()
    if address and not _EMAIL.fullmatch(address):
        raise Refusal(_("Type an email address such as name@example.edu."), field)
    return address


def student_number(typed: str, field: str = "student_id") -> str:
    """An id as a roster would hold it, even if it was typed in Bengali digits."""
    return "".join(str(unicodedata.decimal(letter, letter)) for letter in one_line(typed, field))
