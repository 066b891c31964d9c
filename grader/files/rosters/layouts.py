"""Finds a roster's header and which of its columns holds what, and asks where that is in doubt."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

from grader.errors import Refusal
from grader.files.rosters import headings
from grader.files.tables import Row

# What a column picker offers.
FIELDS = {
    "student_id": "Student id",
    "name": "Full name",
    "first_name": "First name",
    "middle_name": "Middle name",
    "last_name": "Last name",
    "email": "Email",
    "section": "Section",
    "status": "Status",
}
NAME_FIELDS = ("name", "first_name", "middle_name", "last_name")
CANVAS_COLUMNS = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")

# The headings under which Canvas's gradebook, class roster, quiz report and list of groups give its columns.
_CANVAS_FILES = (
    {"ID": "id", "SIS User ID": "sisuserid", "SIS Login ID": "sisloginid"},
    {"ID": "id", "SIS User ID": "sisuserid"},
    {"ID": "id", "SIS Login ID": "sisloginid"},
    {"ID": "studentid", "SIS User ID": "studentsisid"},
    {"ID": "id", "SIS User ID": "sisid"},
    {"ID": "canvasuserid", "SIS User ID": "userid", "SIS Login ID": "loginid"},
)
_ROWS_SEARCHED = 30
_SAMPLE_ROWS = 5
_MAX_COLUMNS = 500
_MAX_OFFERED = 50
_ID = re.compile(r"(?!\d{4}-\d\d-\d\d|\d\d?[-/]\d\d?[-/]\d{2,4}$)[\w/-]+")
_LONG_NUMBER = re.compile(r"\d{4}")
_PRIVATE = re.compile("personal|private|home|alt|second|other")


class Layout(NamedTuple):
    header: Row | None
    # The column of each field that the file has, from 0.
    fields: Mapping[str, int]
    # The same for the columns by which Canvas knows a student, if the file is from there.
    canvas: Mapping[str, int]
    # Further columns that can say that a student has left, such as a date of dropping.
    notes: Collection[int] = ()

    @property
    def used(self) -> set[int]:
        return {*self.fields.values(), *self.canvas.values(), *self.notes}

    @property
    def has_names(self) -> bool:
        return not self.fields.keys().isdisjoint(NAME_FIELDS)

    @property
    def has_ids(self) -> bool:
        return bool(self.canvas) or not self.fields.keys().isdisjoint({"student_id", "email", "username"})

    def heading(self, column: int) -> str:
        return self.header.cell(column) if self.header else ""


class Columns(NamedTuple):
    """What a preview and a column picker show. Columns are counted from 0."""

    headers: list[str]
    samples: list[list[str]]
    taken: dict[str, int]
    left_out: list[int]


class UnknownColumns(Refusal):
    """The file does not say which column is which, or what a status means."""

    def __init__(self, message: str, rows: list[Row], layout: Layout, statuses: Collection[str] = ()) -> None:
        super().__init__(message, "not_enrolled" if statuses else "columns")
        self.columns = described(rows, layout)
        self.statuses = list(statuses)[:_MAX_OFFERED]


def described(rows: list[Row], layout: Layout) -> Columns:
    header = layout.header or Row(0, [])
    samples, used = header.rows_below(rows[: _ROWS_SEARCHED + _SAMPLE_ROWS])[:_SAMPLE_ROWS], layout.used
    width = min(max(len(row.cells) for row in [header, *samples]), _MAX_OFFERED)
    columns = range(max(width, max(used, default=0) + 1))
    return Columns(
        [header.cell(n)[:80] for n in columns],
        [[row.cell(n)[:80] for n in columns] for row in samples],
        dict(layout.fields) | ({"lms_id": layout.canvas["ID"]} if layout.canvas else {}),
        [n for n in columns if n not in used],
    )


def looks_like_roster(rows: list[Row]) -> bool:
    layout = by_headings(rows)
    return layout.has_ids and layout.has_names


def recognised(rows: list[Row]) -> Layout:
    layout = by_headings(rows)
    header = layout.header
    assert header
    keys = [headings.key(cell) for cell in header.cells[:_MAX_COLUMNS]]
    for column in layout.fields.values():
        if keys.count(keys[column]) > 1:
            problem = f'Row {header.number} has two columns headed "{header.cells[column][:40]}".'
            raise UnknownColumns(f"{problem} Rename or remove one of them.", rows, layout)
    # Brightspace may export no names. In another file, they may be under a heading that we do not know.
    nameless = "end_of_line" in layout.fields or all(map(headings.field_of, header.cells))
    if not (layout.has_ids and (layout.has_names or nameless)):
        seen = ", ".join(f'"{cell[:30]}"' for cell in header.cells[:6]) + ", …" * (len(header.cells) > 6)
        raise UnknownColumns(
            f"No column of {'names' if layout.has_ids else 'student ids or emails'} was found among {seen} "
            f"in row {header.number}. Head the columns student_id, name and email.",
            rows,
            layout,
        )
    if doubt := _doubt(_Table(rows, header), layout):
        raise UnknownColumns(doubt, rows, layout)
    return layout


def picked(rows: list[Row], columns: Mapping[str, int | None], has_header: bool) -> Layout:
    """A status that is not mentioned is still found by its heading. None leaves it out."""
    found = by_headings(rows)
    width = min(max(len(row.cells) for row in rows), _MAX_COLUMNS)
    if any(field not in FIELDS or not 0 <= (column or 0) < width for field, column in columns.items()):
        raise UnknownColumns("A column that was picked is not in this file.", rows, found)
    unasked = {field: n for field, n in found.fields.items() if field not in FIELDS or field == "status"}
    fields = {
        field: n for field, n in {**(unasked if has_header else {}), **columns}.items() if n is not None
    }
    notes = found.notes if fields.get("status") == found.fields.get("status") else ()
    layout = Layout(found.header, fields, found.canvas, notes) if has_header else Layout(None, fields, {})
    if not layout.has_ids:
        raise UnknownColumns("Pick the column of student ids, or the column of emails.", rows, layout)
    return layout


class _Table:
    """The cells under the header, column by column."""

    def __init__(self, rows: list[Row], header: Row) -> None:
        self.header, self.rows = header, header.rows_below(rows)

    def cells(self, column: int) -> list[str]:
        return [row.cell(column) for row in self.rows]

    def filled(self, column: int) -> list[str]:
        return [cell for cell in self.cells(column) if cell]

    def named(self, column: int) -> str:
        heading = self.header.cell(column)[:40]
        return f'"{heading}"' if heading else f"column {column + 1}"


def _doubt(table: _Table, layout: Layout) -> str | None:
    """Why the file cannot be read without asking, if a column that is left out may matter."""
    width = min(len(table.header.cells), _MAX_COLUMNS)
    unused = [n for n in range(width) if n not in layout.used and table.filled(n)]
    chosen = layout.fields.get("student_id")
    # Canvas's headings and our own leave no doubt.
    is_sure = layout.canvas or (chosen is not None and layout.heading(chosen) == "student_id")
    if not is_sure and (ids := [n for n in unused if _could_be_id(table, layout, n)]):
        choices = " or ".join(map(table.named, ids if chosen is None else sorted([chosen, *ids])))
        return f"The student id could be {choices}. Choose its column, or head that student_id."
    for column in unused:
        if _could_be_part_of_name(table, layout, column):
            return f"Part of the name may be in {table.named(column)}. Choose the columns of the name."
        if cell := _unheeded_status(table, layout, column):
            return f'{table.named(column)} has "{cell[:30]}" in it. Choose it as the status, or leave it out.'
    return None


def _unheeded_status(table: _Table, layout: Layout, column: int) -> str | None:
    """A cell that seems to say that a student has left, in a row whose status does not."""
    heading, status = layout.heading(column), layout.fields.get("status")
    telling = {cell for cell in set(table.filled(column)) if headings.may_say_left(heading, cell)}
    for row in table.rows if telling else ():
        is_out = status is not None and headings.has_left(layout.heading(status), row.cell(status))
        if row.cell(column) in telling and not is_out:
            return row.cell(column)
    return None


def _could_be_id(table: _Table, layout: Layout, column: int) -> bool:
    heading, cells, chosen = layout.heading(column), table.cells(column), layout.fields.get("student_id")
    if chosen is not None and cells == table.cells(chosen):
        return False
    if known := headings.field_of(heading):
        return known[0] == "student_id"
    filled = table.filled(column)
    if not headings.is_about_the_student(heading) or not all(map(_ID.fullmatch, filled)):
        return False
    is_row_number = all(cell.isdecimal() and int(cell[:9]) == n for n, cell in enumerate(filled, 1))
    # A student in two sections has two rows.
    if is_row_number or max(map(len, filled)) < 2 or 2 * len(set(filled)) < len(cells) + (len(cells) > 1):
        return False
    return headings.hints_at_id(heading) or all(map(_LONG_NUMBER.search, filled))


def _could_be_part_of_name(table: _Table, layout: Layout, column: int) -> bool:
    heading, parts = layout.heading(column), {f: n for f, n in layout.fields.items() if f in NAME_FIELDS}
    if any(re.search(r"[\d@]", cell) for cell in table.filled(column)):
        return False
    has_half = "name" not in parts and not {"first_name", "last_name"} <= parts.keys()
    is_between = {column - 1, column + 1} <= set(parts.values())
    is_likely = (is_between or headings.hints_at_name(heading)) and headings.is_about_the_student(heading)
    if not (is_likely or (has_half and parts) or (not heading and column - 1 in parts.values())):
        return False
    return any(
        not words(row.cell(column)) <= words(" ".join(row.cell(n) for n in parts.values()))
        for row in table.rows
    )


def words(name: str) -> set[str]:
    return set(re.findall(r"[^\s,.]+", name.casefold()))


def _header(rows: list[Row]) -> Row:
    """The row with the most headings that we know. With none, the first that is no mere title."""
    top = rows[:_ROWS_SEARCHED]
    usual = Counter(len(row.cells) for row in reversed(top)).most_common(1)[0][0]

    def known(row: Row) -> int:
        # A student's own row may say "Student" or "Enrolled".
        is_student = any("@" in cell or cell.isdigit() for cell in row.cells[:3]) or "@" in "".join(row.cells)
        return 0 if is_student and len(_fields(row)) < 3 else len(_fields(row))

    best = max(top, key=lambda row: (known(row), len(row.cells) >= usual))
    if known(best) > 1 or (known(best) and len(best.cells) >= usual):
        return best
    return next(row for row in top if len(row.cells) >= usual)


def _fields(header: Row) -> dict[str, list[int]]:
    """For each field, the columns whose heading names it, the surest first."""
    found: dict[str, list[int]] = {}
    meanings = map(headings.field_of, header.cells[:_MAX_COLUMNS])
    for (field, _rank), column in sorted((meaning, n) for n, meaning in enumerate(meanings) if meaning):
        found.setdefault(field, []).append(column)
    return found


def by_headings(rows: list[Row]) -> Layout:
    header = _header(rows)
    table, candidates = _Table(rows, header), _fields(header)
    fields = {field: next(filter(table.filled, found), found[0]) for field, found in candidates.items()}
    keys = [headings.key(cell) for cell in header.cells[:_MAX_COLUMNS]]
    if "email" not in fields:
        # An LMS knows a student by the institution's address.
        for column, heading in sorted(enumerate(keys), key=lambda each: bool(_PRIVATE.search(each[1]))):
            is_theirs = not re.search("advis|instructor|teacher|parent|guardian", heading)
            if "mail" in heading and is_theirs and any("@" in cell for cell in table.cells(column)):
                fields.setdefault("email", column)
    notes = [n for n in candidates.get("status", ()) if n != fields["status"]]
    source = next((source for source in _CANVAS_FILES if set(source.values()) <= set(keys)), None)
    if source is None:
        return Layout(header, fields, {}, notes)
    canvas = {name: keys.index(heading) for name, heading in source.items()}
    canvas |= {
        name: fields[field]
        for name, field in (("Student", "name"), ("Section", "section"))
        if field in fields
    }
    # Canvas's own number for a person means nothing to them, so it is the last resort.
    del fields["student_id"]
    if "SIS User ID" in canvas:
        fields["student_id"] = canvas["SIS User ID"]
    return Layout(header, fields, canvas, notes)
