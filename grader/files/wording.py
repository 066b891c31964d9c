"""The words around the questions, on paper and in exports."""

from __future__ import annotations

import math

from grader.engine import Part, plain
from grader.language import Text, _

SOLUTION = _("Worked solution")


def version(code: str) -> Text:
    return _("Version %(code)s", code=code)


def question(number: int) -> Text:
    return _("Question %(number)s", number=number)


def points(worth: float) -> Text:
    return _("1 point") if worth == 1 else _("%(points)s points", points=plain(worth))


def decimals(places: int) -> Text:
    return _("Decimal places to keep: %(decimals)s.", decimals=places)


def grid(part: Part) -> tuple[int, int]:
    """The rows and columns of a part's boxes. A vector is a column, unless its columns have captions."""
    if len(part.shape) == 2:
        return part.shape[0], part.shape[1]
    length = math.prod(part.shape)
    return (1, length) if part.columns and len(part.columns) == length and not part.rows else (length, 1)


def is_symbol(label: Text) -> bool:
    """Whether an equals sign may follow it."""
    return all(span.style == "math" for span in label.spans())
