"""Single numbers, and how rows of them are fitted to the shape that was asked for."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Sequence
from itertools import repeat
from typing import Any, NamedTuple

from grader.errors import Unreadable
from grader.language import _

# A 64 × 64 matrix fits at full precision, even with "np.float64(...)" round each entry.
MAX_ANSWER_LENGTH = 200_000
# Far above any real answer, and low enough that later steps cannot overflow on it.
MAX_MAGNITUDE = 1e100
MAX_NESTING = 6
_QUOTED_LENGTH = 24
# These show nothing, although Unicode counts them neither as spaces nor as format characters.
_FILLERS = "\u2800\u3164\ufe0f"

Shape = tuple[int, ...]


class Entries(NamedTuple):
    """A value laid flat, row by row. A count, a shape or a choice is one entry."""

    values: list[Any]
    shape: Shape = ()
    # For an answer, each entry as a decimal in Python's spelling, or as a fraction of two whole numbers.
    digits: Sequence[str] = ()

    @property
    def places(self) -> list[int | None]:
        """The decimal places typed in each entry. A fraction has none."""
        return [*map(_places, self.digits)]

    def is_near(self, other: Entries, gaps: list[float] | None) -> bool:
        """Whether each entry is within its gap of the other's. With no gaps, they must be equal."""
        if gaps is None or self.shape != other.shape:
            return self == other
        for a, b, gap in zip(self.values, other.values, gaps, strict=False):  # noqa: SIM110 (twice as fast)
            if abs(a - b) > gap:
                return False
        return True

    def to_json(self) -> Any:
        nested = self.values
        if not self.shape:
            return list(nested[0]) if isinstance(nested[0], tuple) else nested[0]
        for length in self.shape[:0:-1]:
            nested = [nested[start : start + length] for start in range(0, len(nested), length)]
        return nested


def is_blank(answer: object, depth: int = MAX_NESTING) -> bool:
    if not isinstance(answer, (list, tuple)):
        return is_empty(answer)
    return depth > 0 and all(map(is_blank, answer, repeat(depth - 1)))


def is_empty(box: object) -> bool:
    if not isinstance(box, str):
        return box is None
    text = box.strip()
    if text.isascii():
        return not text
    return all(c.isspace() or c in _FILLERS or unicodedata.category(c) == "Cf" for c in set(text))


def quoted(text: str) -> str:
    """Enough of what was typed to recognise it, with nothing that cannot be printed or stored."""
    piece = "".join(c if c.isprintable() else " " for c in text.strip()[:_QUOTED_LENGTH])
    return piece + "…" if len(text.strip()) > _QUOTED_LENGTH else piece


def too_large() -> Unreadable:
    return Unreadable(_("That number is too large to be read. Check its digits and its exponent."))


def too_long() -> Unreadable:
    return Unreadable(_("This answer is too long to be read. Type only the result."))


def not_rows() -> Unreadable:
    return Unreadable(_("The brackets do not form rows. Put each row in one pair of brackets."))


def _number(digits: str) -> float:
    if "/" in digits:
        top, bottom = map(_number, digits.split("/"))
        if not bottom:
            raise Unreadable(_('"%(seen)s" divides by zero. Type a number.', seen=quoted(digits)))
        return top / bottom + 0.0
    value = float(digits)
    if abs(value) > MAX_MAGNITUDE:
        raise too_large()
    # Adding zero turns -0.0 into 0.0.
    return value + 0.0


def _places(digits: str) -> int | None:
    mantissa, _e, exponent = digits.partition("e")
    return None if "/" in digits else max(len(mantissa.partition(".")[2]) - int(exponent or 0), 0)


def is_grid(shape: Shape) -> bool:
    """Whether rows and columns matter. A single row or column may be typed either way."""
    return len(_long_axes(shape)) > 1


def _long_axes(shape: Shape) -> Shape:
    return tuple(length for length in shape if length > 1)


def stacked(nested: Sequence[Any], shape: Shape) -> list[list[Any]] | None:
    """For an array of three axes or more that was typed with all its brackets, its rows one below another."""
    if len(shape) < 3:
        return None
    level: list[Any] = [nested]
    found: list[int] = []
    while len(found) <= MAX_NESTING and all(isinstance(item, list | tuple) and item for item in level):
        if len(set(map(len, level))) > 1:
            return None
        found.append(len(level[0]))
        level = [entry for item in level for entry in item]
    if len(found) < 3 or any(isinstance(item, list | tuple) for item in level):
        return None
    if _long_axes(tuple(found)) != _long_axes(shape):
        raise Unreadable(
            _(
                "We read an array of shape %(seen)s. This needs the shape %(wanted)s.",
                seen=tuple(found),
                wanted=shape,
            )
        )
    return [level[start : start + shape[-1]] for start in range(0, len(level), shape[-1])]


def fitted(widths: list[int], shape: Shape) -> Shape:
    """The shape in which rows of these lengths are read, when `shape` was asked for."""
    if len(shape) < 2 and widths == [shape[0] if shape else 1]:
        return shape
    found = (len(widths), max(widths, default=0))
    count, even = sum(widths), len(set(widths)) == 1
    if is_grid(shape):
        rows, columns = math.prod(shape[:-1]), shape[-1]
        if even and found in ((rows, columns), _long_axes(shape)):
            return shape
        if even and found == shape[::-1]:
            return found
        if not even and count:
            raise Unreadable(
                _(
                    "The rows have different lengths. Type %(rows)s rows of %(columns)s numbers.",
                    rows=rows,
                    columns=columns,
                )
            )
        raise Unreadable(
            _(
                "We read a %(seen)s matrix. Type %(rows)s rows of %(columns)s numbers, "
                "with a semicolon or a new line after each row.",
                seen=" × ".join(map(str, found)),
                rows=rows,
                columns=columns,
            )
        )
    wanted = math.prod(shape)
    if count == wanted and 1 in found:
        return shape
    if wanted == 1:
        raise Unreadable(_("We read %(seen)s numbers. Type just one.", seen=count))
    if count == wanted:
        raise Unreadable(_("Type the %(count)s numbers in one row or in one column.", count=wanted))
    raise Unreadable(
        _(
            "This needs %(count)s numbers, and we read %(seen)s. Type one for each entry.",
            count=wanted,
            seen=count,
        )
    )


def arranged(rows: list[list[str]], shape: Shape) -> Entries:
    digits, values, widths = [], [], []
    for row in rows:
        widths.append(len(row))
        digits += row
        for spelt in row:
            values.append(_number(spelt))
    return Entries(values, fitted(widths, shape), digits)
