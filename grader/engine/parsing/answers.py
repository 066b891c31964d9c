"""From an answer of any JSON type to numbers."""

from __future__ import annotations

import math
import re

from grader.engine.parsing import layout, whole
from grader.engine.parsing.entries import (
    MAX_ANSWER_LENGTH,
    MAX_MAGNITUDE,
    Entries,
    Shape,
    fitted,
    is_empty,
    not_rows,
    stacked,
    too_large,
    too_long,
)
from grader.errors import Unreadable
from grader.language import _


def read_numbers(answer: object, shape: Shape) -> Entries:
    """The numbers in `shape`, except that a matrix typed with its sides swapped keeps them so."""
    if isinstance(answer, (list, tuple)):
        return _read_boxes(stacked(answer, shape) or _rows(answer), shape)
    return layout.read(_as_text(answer), shape)


def read_count(answer: object) -> int:
    return whole.count(_only_text(answer))


def read_shape(answer: object) -> Shape:
    if not isinstance(answer, (list, tuple)):
        return whole.shape(_as_text(answer))
    if len(answer) > whole.MAX_RANK:
        raise too_long()
    filled = [box for box in answer if not is_empty(box)]
    if len(filled) == 1 == len(answer):
        return whole.shape(_as_text(filled[0]))
    if len(filled) < len(answer):
        if len(filled) == 1 and len(pasted := whole.shape(_as_text(filled[0]))) > 1:
            return pasted
        raise _empty_box([list(answer)])
    return whole.shape_of([_only_text(box) for box in answer])


def _only_text(answer: object) -> str:
    while isinstance(answer, (list, tuple)) and len(answer) == 1:
        answer = answer[0]
    return _as_text(answer)


def _as_text(box: object) -> str:
    if isinstance(box, str):
        if len(box) > MAX_ANSWER_LENGTH:
            raise too_long()
        return box
    if isinstance(box, bool) or not isinstance(box, (int, float)) or box != box:
        raise Unreadable(_("This is not a number. Type the result in digits."))
    if abs(box) > MAX_MAGNITUDE:
        raise too_large()
    return str(box)


def _rows(answer: list[object] | tuple[object, ...]) -> list[list[object]]:
    rows = [list(row) for row in answer if isinstance(row, (list, tuple))]
    if rows and len(rows) < len(answer):
        raise not_rows()
    return rows or [list(answer)]


def _read_boxes(rows: list[list[object]], shape: Shape) -> Entries:
    filled = [box for row in rows for box in row if not is_empty(box)]
    boxes = sum(map(len, rows))
    if len(filled) == 1 and isinstance(filled[0], str) and (boxes == 1 or _is_pasted(filled[0], shape)):
        return read_numbers(filled[0], shape)
    if len(filled) < boxes:
        raise _empty_box(rows)
    shape = fitted([len(row) for row in rows], shape)
    if sum(len(box) for box in filled if isinstance(box, str)) > MAX_ANSWER_LENGTH:
        raise too_long()
    values, digits = [], []
    for index, box in enumerate(filled):
        try:
            value, spelt = layout.read_one(_as_text(box))
        except Unreadable as refusal:
            if boxes == 1:
                raise
            raise _in_box(refusal, rows, index) from None
        values.append(value)
        digits.append(spelt)
    return Entries(values, shape, digits)


def _is_pasted(text: str, shape: Shape) -> bool:
    """Whether one box holds more than one number. Beside an empty box, "0,5" is a half, not a pair."""
    if math.prod(shape) == 1 or re.fullmatch(r"\s*+[^\s\w,]?\d++,\d++\s*+", text):
        return False
    try:
        read_numbers(text, ())
    except Unreadable:
        return True
    return False


def _row_and_column(rows: list[list[object]], index: int) -> tuple[int, int] | None:
    """Where a box stands, counting from 1, if the boxes form more than a single row or column."""
    if len(rows) == 1 or max(map(len, rows)) == 1:
        return None
    return [(r, c) for r, row in enumerate(rows, 1) for c in range(1, len(row) + 1)][index]


def _empty_box(rows: list[list[object]]) -> Unreadable:
    index = [is_empty(box) for row in rows for box in row].index(True)
    if place := _row_and_column(rows, index):
        return Unreadable(
            _(
                "The box in row %(row)s, column %(column)s is empty. Fill every box.",
                row=place[0],
                column=place[1],
            )
        )
    return Unreadable(_("Box %(number)s is empty. Fill every box.", number=index + 1))


def _in_box(refusal: Unreadable, rows: list[list[object]], index: int) -> Unreadable:
    if place := _row_and_column(rows, index):
        return Unreadable(
            _(
                "Row %(row)s, column %(column)s: %(reason)s",
                row=place[0],
                column=place[1],
                reason=refusal.message,
            )
        )
    return Unreadable(_("Box %(number)s: %(reason)s", number=index + 1, reason=refusal.message))
