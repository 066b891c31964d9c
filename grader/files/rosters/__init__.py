"""A class list, in the plain form or as an LMS or a registrar exports it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Mapping
from typing import NamedTuple

from grader.errors import Refusal
from grader.files import tables
from grader.files.rosters import headings, layouts
from grader.files.rosters.layouts import FIELDS, NAME_FIELDS, Columns, Layout, UnknownColumns, words
from grader.files.tables import Row
from grader.records.courses.identity import id_key, name_key

__all__ = ["FIELDS", "Entry", "Roster", "UnknownColumns", "columns_of", "read", "read_roster"]

MAX_CELL_LENGTH = 254

_EMAIL = re.compile(r"[^\s@<>,;]+@[^\s@<>,;.]+(?:\.[^\s@<>,;.]+)*")
_NO_VALUE = {"-", "—", "n/a", "N/A", "NULL"}
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|ERROR!)")
_ROUNDED_BY_EXCEL = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.IGNORECASE)
_STAFF_ROLE = re.compile(r"teach|instructor|assistant|designer|observer|grader|manager|\bta\b", re.IGNORECASE)
# Bengali needs its zero-width joiners, so they are not among these.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]"
)


class Entry(NamedTuple):
    """One student. Only `student_id` and `name` are never empty."""

    student_id: str
    name: str
    email: str
    section: str
    # The cells by which Canvas knows the student, which its gradebook wants back.
    lms_columns: dict[str, str]


class Roster(NamedTuple):
    entries: list[Entry]
    # Those whose status says that they have left, or are waiting for a place.
    not_enrolled: list[Entry]
    # The numbers of the rows that list staff, or an LMS's test student.
    skipped: list[int]
    columns: Columns


def read(
    data: bytes,
    columns: Mapping[str, int | None] | None = None,
    has_header: bool = True,
    not_enrolled: Collection[str] | None = None,
) -> Roster:
    """Every student, or a refusal that names the row at fault.

    After `UnknownColumns`, call again with `columns`: for each of `FIELDS` that the file has, its column,
    counted from 0. If it names statuses, give those of them that keep a student out as `not_enrolled`.
    """
    rows = _sheet(data)
    layout = layouts.picked(rows, columns, has_header) if columns else layouts.recognised(rows)
    listed = layout.header.rows_below(rows) if layout.header else rows
    students = [row for row in listed if _is_student(row, layout)]
    if not students:
        raise Refusal("The file has a header, but no students under it.")
    statuses = _statuses(students, layout)
    if (unknown := [status for status, left in statuses.items() if left is None]) and not_enrolled is None:
        named = ", ".join(f'"{status[:30]}"' for status in unknown[:6])
        message = f"The status {named} does not say whether a student is enrolled. Choose what it means."
        raise UnknownColumns(message, rows, layout, unknown)
    left = {status for status, left in statuses.items() if left} | set(not_enrolled or ())
    gone = {row.number for row in students if _has_left(row, layout, left)}
    entries = _entries([row for row in students if row.number not in gone], layout)
    # A student who changed section is dropped from one and enrolled in the other.
    ids = {entry.student_id for entry in entries}
    leavers = _entries([row for row in students if row.number in gone], layout)
    others = [entry for entry in leavers if entry.student_id not in ids]
    skipped = sorted({row.number for row in listed} - {row.number for row in students})
    return Roster(entries, others, skipped, layouts.described(rows, layout))


def read_roster(data: bytes) -> list[Entry]:
    """The enrolled students of a file that needs no question asked."""
    return read(data).entries


def columns_of(data: bytes) -> Columns:
    """The columns as their headings give them, for a picker to start from."""
    rows = _sheet(data)
    return layouts.described(rows, layouts.by_headings(rows))


def _statuses(rows: list[Row], layout: Layout) -> dict[str, bool | None]:
    if (column := layout.fields.get("status")) is None:
        return {}
    cells = dict.fromkeys(_cleaned(row, column) for row in rows)
    return {cell: headings.has_left(layout.heading(column), cell) for cell in cells}


def _has_left(row: Row, layout: Layout, statuses: set[str]) -> bool:
    fields = layout.fields
    return (
        ("status" in fields and _cleaned(row, fields["status"]) in statuses)
        or ("role" in fields and headings.plainly_says_left(row.cell(fields["role"])))
        or any(headings.has_left(layout.heading(n), _cleaned(row, n)) for n in layout.notes)
    )


def _entries(rows: list[Row], layout: Layout) -> list[Entry]:
    """A student may be listed once for each section, and a spreadsheet may have changed one of the ids."""
    found: dict[tuple[str, str, str], Entry] = {}
    first_seen: dict[str, tuple[int, tuple[str, str, str]]] = {}
    for row in rows:
        entry = _entry(row, layout)
        key = (id_key(entry.student_id), name_key(entry.name), entry.email)
        number, earlier_key = first_seen.setdefault(entry.student_id, (row.number, key))
        if earlier_key != key:
            raise Refusal(
                f'Rows {number} and {row.number} both have the id "{entry.student_id}", with different names '
                "or emails. Give each student an id of their own."
            )
        if (earlier := found.setdefault(key, entry)) is not entry:
            sections = dict.fromkeys(filter(None, [*earlier.section.split(", "), *entry.section.split(", ")]))
            student_id = max(earlier.student_id, entry.student_id, key=len)
            found[key] = earlier._replace(
                student_id=student_id, section=", ".join(sections)[:MAX_CELL_LENGTH]
            )
    return list(found.values())


def _sheet(data: bytes) -> list[Row]:
    sheets = tables.read_sheets(data)
    rosters = [name for name, rows in sheets.items() if layouts.looks_like_roster(rows)]
    if len(rosters) > 1:
        raise Refusal(
            f'The sheets "{rosters[0]}" and "{rosters[1]}" both list students. '
            "Save the one that you want as a file of its own."
        )
    return sheets[rosters[0] if rosters else next(iter(sheets))]


def _is_student(row: Row, layout: Layout) -> bool:
    def cell(field: str) -> str:
        return row.cell(layout.fields[field]).casefold() if field in layout.fields else ""

    if "points possible" in map(str.casefold, row.cells) or (layout.canvas and _is_canvas_extra(row, layout)):
        return False
    # Blackboard's counterpart of the test student.
    if cell("username").endswith("_previewuser"):
        return False
    return "student" in cell("role") or not _STAFF_ROLE.search(cell("role"))


def _is_canvas_extra(row: Row, layout: Layout) -> bool:
    """Whether it is the row of posting policies, which belongs to nobody, or the test student."""
    if not any(row.cell(column) for column in [*layout.canvas.values(), *layout.fields.values()]):
        return True
    has_sis_id = "SIS User ID" in layout.canvas and row.cell(layout.canvas["SIS User ID"])
    name = " ".join(row.cell(layout.fields[field]) for field in NAME_FIELDS if field in layout.fields)
    return not has_sis_id and sorted(re.findall(r"\w+", name.casefold())) == ["student", "test"]


def _entry(row: Row, layout: Layout) -> Entry:
    if layout.header and len(row.cells) > max(
        len(layout.header.cells), max(layout.fields.values(), default=0) + 1
    ):
        raise Refusal(
            f"Row {row.number} has {len(row.cells)} cells, but the header has {len(layout.header.cells)}. "
            "Give every column a heading, and put quotation marks round a name that has a comma."
        )
    cells = {field: _cleaned(row, column) for field, column in layout.fields.items()}
    canvas = {name: _cleaned(row, column) for name, column in layout.canvas.items()}
    student_id, username = cells.get("student_id", ""), cells.get("username", "")
    if "end_of_line" in cells:
        # Brightspace marks its ids as text in this way.
        student_id, username = student_id.removeprefix("#"), username.removeprefix("#")
    email = cells.get("email", "").removeprefix("mailto:").lower()
    if email and not _EMAIL.fullmatch(email):
        raise Refusal(
            f'Row {row.number}: "{email}" is not an email address. Correct it, or leave the cell empty.'
        )
    if _ROUNDED_BY_EXCEL.fullmatch(student_id):
        raise Refusal(
            f'Row {row.number}: a spreadsheet has rounded the id to "{student_id}". '
            "Format that column as text and put the ids in again."
        )
    if not email and _EMAIL.fullmatch(username):
        email = username.lower()
    student_id = student_id or email or username or canvas.get("ID", "")
    if not student_id:
        raise Refusal(f"Row {row.number} has no student id and no email. Give it one, or delete the row.")
    return Entry(
        student_id, _name(row, cells, layout, email) or student_id, email, cells.get("section", ""), canvas
    )


def _name(row: Row, cells: Mapping[str, str], layout: Layout, email: str) -> str:
    name, first, middle, last = (cells.get(field, "") for field in NAME_FIELDS)
    if not name or (first and last and words(name) < words(f"{first} {last}")):
        parts = [first, middle, last]
    elif "first_name" in cells and "last_name" in cells:
        parts = [name]
    else:
        # Beside a column of given names alone, "Name" heads the surnames, and the other way round.
        first, middle, last = (
            part if not words(part) <= words(name) else "" for part in (first, middle, last)
        )
        parts = [first, middle, name] if first else [name, middle, last]
    name = " ".join(filter(None, parts))
    # A note or a total under the list must not become a student.
    if layout.has_names and not name and not email:
        raise Refusal(f"Row {row.number} has no name and no email. Give it one, or delete the row.")
    return name


def _cleaned(row: Row, column: int) -> str:
    cell = row.cell(column)
    if len(cell) > MAX_CELL_LENGTH:
        raise Refusal(f'Row {row.number}: "{cell[:30]}…" is longer than {MAX_CELL_LENGTH} characters.')
    if _SPREADSHEET_ERROR.fullmatch(cell):
        raise Refusal(f'Row {row.number} holds the spreadsheet error "{cell}". Put the value in its place.')
    cell = " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).split())
    # A program that took a column of ids for numbers writes 42 as 42.0.
    if re.fullmatch(r"\d+\.0", cell):
        return cell.removesuffix(".0")
    return "" if cell in _NO_VALUE else cell
