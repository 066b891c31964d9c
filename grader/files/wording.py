"""The words around the questions, on paper and in exports."""

from __future__ import annotations

from grader.engine import plain
from grader.language import Text, _

SOLUTION = _("Worked solution")


def version(code: str) -> Text:
    return _("Version %(code)s", code=code)


def question(number: int) -> Text:
    return _("Question %(number)s", number=number)


def points(worth: float) -> Text:
    return _("1 point") if worth == 1 else _("%(points)s points", points=plain(worth))
