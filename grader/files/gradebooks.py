"""A gradebook as a spreadsheet, or in the layout that Canvas or Moodle imports."""

from __future__ import annotations

import math
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from grader.errors import Refusal
from grader.files import tables
from grader.files.roster_columns import CANVAS_COLUMNS
from grader.files.tables import Cell

LAYOUTS = ("csv", "xlsx", "canvas", "moodle")

# Canvas takes a column with such a title for one of its own totals, and drops it without a word.
_CANVAS_TOTAL = re.compile(r"(Current|Final|Override) (?=Score|Points|Grade)")


class Column(NamedTuple):
    title: str
    max_points: float


class Row(NamedTuple):
    student_id: str
    name: str
    email: str
    section: str
    lms_columns: Mapping[str, str]
    # One for each column; None where the student has no grade.
    points: Sequence[float | None]


class Export(NamedTuple):
    chunks: Iterator[bytes]
    content_type: str
    suffix: str


Table = Iterator[Sequence[Cell]]


def export(layout: str, columns: Sequence[Column], rows: Iterable[Row]) -> Export:
    """`rows` is read only as the chunks are."""
    if layout not in LAYOUTS:
        raise Refusal(f"A gradebook's layout is one of {', '.join(LAYOUTS)}.", "layout")
    if layout == "xlsx":
        return Export(_workbook(_plain(columns, rows)), tables.XLSX_TYPE, ".xlsx")
    table = {"csv": _plain, "canvas": _canvas, "moodle": _moodle}[layout](columns, rows)
    return Export(tables.csv_chunks(table), tables.CSV_TYPE, ".csv")


def _plain(columns: Sequence[Column], rows: Iterable[Row]) -> Table:
    identity = ["student_id", "name", "email", "section"]
    yield [*identity, *_distinct([column.title for column in columns], [*identity, "total"]), "total"]
    for row in rows:
        total = math.fsum(filter(None, row.points))
        yield [row.student_id, row.name, row.email, row.section, *_rounded([*row.points, total], 4)]


def _canvas(columns: Sequence[Column], rows: Iterable[Row]) -> Table:
    titles = [_CANVAS_TOTAL.sub(r"\1-", column.title) for column in columns]
    yield [*CANVAS_COLUMNS, *_distinct(titles, CANVAS_COLUMNS)]
    yield ["Points Possible", "", "", "", "", *_rounded([column.max_points for column in columns], 2)]
    for row in rows:
        # For a student who did not come from a Canvas file, these are Canvas's best chances of a match.
        guessed = {} if row.lms_columns else {"SIS User ID": row.student_id, "SIS Login ID": row.email}
        known = {"Student": row.name, "Section": row.section, **guessed, **row.lms_columns}
        yield [*(known.get(name, "") for name in CANVAS_COLUMNS), *_rounded(row.points, 2)]


def _moodle(columns: Sequence[Column], rows: Iterable[Row]) -> Table:
    # Moodle matches on one column, and gives up the whole file at the first student whom it cannot find.
    students = list(rows)
    by_email = all(row.email for row in students)
    identity = "Email address" if by_email else "ID number"
    yield [identity, *_distinct([column.title for column in columns], [identity])]
    for row in students:
        yield [row.email if by_email else row.student_id, *_rounded(row.points, 4)]


def _rounded(points: Sequence[float | None], decimals: int) -> list[Cell]:
    return [None if value is None else round(value, decimals) for value in points]


def _distinct(titles: Sequence[str], reserved: Sequence[str]) -> list[str]:
    """A repeated title gets "#2". Canvas would read "(2)" as the id of an assignment."""
    headings = list(reserved)
    for title in titles:
        heading, copy = title, 1
        while heading in headings:
            copy += 1
            heading = f"{title} #{copy}"
        headings.append(heading)
    return headings[len(reserved) :]


def _workbook(table: Table) -> Iterator[bytes]:
    with tempfile.TemporaryFile() as file:
        tables.write_xlsx(file, table, "Gradebook")
        file.seek(0)
        while chunk := file.read(1 << 16):
            yield chunk
