"""Questions for an LMS's own quizzes. What its marking cannot do is reported, by question."""

from __future__ import annotations

from typing import IO

from grader.engine import Variant
from grader.files.exports import moodle, qti
from grader.files.papers import Run

_FORMATS = {"moodle": moodle, "qti": qti}


def export(format_: str, run: Run, file: IO[bytes], language: str) -> list[str]:
    """Write the run, and say what was left out of it."""
    notes: list[str] = _FORMATS[format_].write(run, file, language)
    return notes


def losses(format_: str, variant: Variant) -> list[str]:
    """What the format leaves out of this variant."""
    found: list[str] = _FORMATS[format_].fit(variant).losses
    return found
