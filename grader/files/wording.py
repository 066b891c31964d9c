"""The words around the questions, on paper and in exports."""

from __future__ import annotations

from collections.abc import Sequence

from grader.engine import plain
from grader.language import Text, _

SOLUTION = _("Worked solution")


def version(code: str) -> Text:
    return _("Version %(code)s", code=code)


def question(number: int) -> Text:
    return _("Question %(number)s", number=number)


def points(worth: float) -> Text:
    return _("1 point") if worth == 1 else _("%(points)s points", points=plain(worth))


def shape(boxes: Sequence[str]) -> str:
    """A box for each axis, as NumPy writes a shape."""
    return f"( {', '.join(boxes)}{',' * (len(boxes) == 1)} )"


def is_symbol(label: Text) -> bool:
    return all(span.style == "math" for span in label.spans())


def takes_equals(label: Text, kind: str) -> bool:
    """Whether an equals sign may follow the label of a part of this kind."""
    return kind != "shape" and is_symbol(label)
