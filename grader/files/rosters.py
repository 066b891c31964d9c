"""A class list, in the plain form or as Canvas, Moodle, Blackboard or Brightspace exports it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from typing import NamedTuple

from grader.errors import Refusal
from grader.files import roster_columns, tables
from grader.files.roster_columns import FIELDS, NAME_FIELDS, Layout, UnknownColumns
from grader.files.tables import Row

__all__ = ["FIELDS", "Entry", "UnknownColumns", "read_roster"]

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


def read_roster(
    data: bytes, columns: Mapping[str, int] | None = None, has_header: bool = True
) -> list[Entry]:
    """Every student, or a refusal that names the row at fault.

    After `UnknownColumns`, call again with `columns`: for each of `FIELDS` that the file has, its
    column, counted from 0.
    """
    rows = _sheet(data)
    layout = roster_columns.picked(rows, columns, has_header) if columns else roster_columns.recognised(rows)
    found: dict[str, tuple[int, Entry]] = {}
    for row in rows:
        if not _is_student(row, layout):
            continue
        entry = _entry(row, layout)
        number, earlier = found.setdefault(entry.student_id, (row.number, entry))
        if earlier is entry:
            continue
        if (earlier.name, earlier.email) != (entry.name, entry.email):
            raise Refusal(
                f'Rows {number} and {row.number} both have the id "{entry.student_id}", with different names '
                "or emails. Give each student an id of their own."
            )
        # A student in two sections may be listed once for each.
        sections = dict.fromkeys(filter(None, [*earlier.section.split(", "), entry.section]))
        if entry.section != earlier.section:
            found[entry.student_id] = number, earlier._replace(section=", ".join(sections)[:MAX_CELL_LENGTH])
    if not found:
        raise Refusal("The file has a header, but no students under it.")
    return [entry for _number, entry in found.values()]


def _sheet(data: bytes) -> list[Row]:
    sheets = tables.read_sheets(data)
    rosters = [name for name, rows in sheets.items() if roster_columns.looks_like_roster(rows)]
    if len(rosters) > 1:
        raise Refusal(
            f'The sheets "{rosters[0]}" and "{rosters[1]}" both list students. '
            "Save the one that you want as a file of its own."
        )
    return sheets[rosters[0] if rosters else next(iter(sheets))]


def _is_student(row: Row, layout: Layout) -> bool:
    if layout.header and (row.number <= layout.header.number or row.cells == layout.header.cells):
        return False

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
    if layout.header and len(row.cells) > max(len(layout.header.cells), max(layout.fields.values()) + 1):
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
    first, last = cells.get("first_name", ""), cells.get("last_name", "")
    name = cells.get("name", "")
    # Beside a column of surnames alone, "Name" heads the given names.
    if "first_name" not in cells and last not in name:
        name = f"{name} {last}".strip()
    name = name or f"{first} {last}".strip()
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
