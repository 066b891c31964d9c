"""Finds a roster's header, and which of its columns holds what."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from grader.errors import Refusal
from grader.files.tables import Row

# What a column picker offers.
FIELDS = {
    "student_id": "Student id",
    "name": "Full name",
    "first_name": "First name",
    "last_name": "Last name",
    "email": "Email",
    "section": "Section",
}
NAME_FIELDS = ("name", "first_name", "last_name")
CANVAS_COLUMNS = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")

# Headings, the surest first. Letter case, spaces and punctuation do not matter.
_HEADINGS = {
    "student_id": (
        "student id, SIS user id, org defined id, id number, student number, student no, student id number, "
        "roll number, roll no, roll, registration number, registration no, reg no, matriculation number, "
        "matric no, SID, id no, id, user id, শিক্ষার্থী আইডি, স্টুডেন্ট আইডি, আইডি, রোল নম্বর, রোল নং, রোল"
    ),
    "name": (
        "full name, student name, student's name, name of student, name, display name, student, "
        "শিক্ষার্থীর নাম, নাম"
    ),
    "first_name": "first name, given name, given names, forename",
    "last_name": "last name, surname, family name",
    "email": "email, email address, student email, email id, mail, ইমেইল, ইমেল",
    "section": "section, sections, groups, group, সেকশন, শাখা",
    "username": "SIS login id, username, login id, login, net id",
    "role": "role, roles",
    "end_of_line": "end-of-line indicator",
}
_ROWS_SEARCHED = 30
_SAMPLE_ROWS = 5
_MAX_COLUMNS_OFFERED = 50


def _key(heading: str) -> str:
    return re.sub(r"[^\w\u0980-\u09ff]|_", "", unicodedata.normalize("NFKC", heading[:80]).casefold())


_KNOWN = {
    _key(heading): (field, rank)
    for field, headings in _HEADINGS.items()
    for rank, heading in enumerate(headings.split(", "))
}


class UnknownColumns(Refusal):
    """The headings do not say which column is which. It carries what a column picker shows."""

    def __init__(self, message: str, header: Row, rows: list[Row]) -> None:
        super().__init__(message, "columns")
        samples = [row for row in rows if row.number > header.number][:_SAMPLE_ROWS]
        columns = range(min(max(len(row.cells) for row in [header, *samples]), _MAX_COLUMNS_OFFERED))
        self.headers = [header.cell(n)[:80] for n in columns]
        self.samples = [[row.cell(n)[:80] for n in columns] for row in samples]
        self.guessed = {field: n for field, n in _fields(header).items() if field in FIELDS and n in columns}


class Layout(NamedTuple):
    header: Row | None
    # The column of each field that the file has, from 0.
    fields: Mapping[str, int]
    # The same for the columns by which Canvas knows a student, if the file is from there.
    canvas: Mapping[str, int]

    @property
    def has_names(self) -> bool:
        return not self.fields.keys().isdisjoint(NAME_FIELDS)

    @property
    def has_ids(self) -> bool:
        return bool(self.canvas) or not self.fields.keys().isdisjoint({"student_id", "email", "username"})


def looks_like_roster(rows: list[Row]) -> bool:
    layout = _layout(_header(rows))
    return layout.has_ids and layout.has_names


def recognised(rows: list[Row]) -> Layout:
    header = _header(rows)
    layout = _layout(header)
    keys = [_key(cell) for cell in header.cells]
    for column in layout.fields.values():
        if keys.count(keys[column]) > 1:
            problem = f'Row {header.number} has two columns headed "{header.cells[column][:40]}".'
            raise UnknownColumns(f"{problem} Rename or remove one of them.", header, rows)
    # Brightspace may export no names. In another file, they may be under a heading that we do not know.
    nameless = "end_of_line" in layout.fields or all(key in _KNOWN for key in keys)
    if layout.has_ids and (layout.has_names or nameless):
        return layout
    seen = ", ".join(f'"{cell[:30]}"' for cell in header.cells[:6]) + ", …" * (len(header.cells) > 6)
    raise UnknownColumns(
        f"No column of {'names' if layout.has_ids else 'student ids or emails'} was found among {seen} "
        f"in row {header.number}. Head the columns student_id, name and email.",
        header,
        rows,
    )


def picked(rows: list[Row], columns: Mapping[str, int], has_header: bool) -> Layout:
    header = _header(rows)
    width = max(len(row.cells) for row in rows)
    if any(field not in FIELDS or not 0 <= column < width for field, column in columns.items()):
        raise UnknownColumns("A column that was picked is not in this file.", header, rows)
    if "student_id" not in columns and "email" not in columns:
        raise UnknownColumns("Pick the column of student ids, or the column of emails.", header, rows)
    if not has_header:
        return Layout(None, columns, {})
    return Layout(header, columns, _layout(header).canvas)


def _header(rows: list[Row]) -> Row:
    """The row with the most headings that we know. With none, the first that is no mere title."""
    top = rows[:_ROWS_SEARCHED]
    usual = Counter(len(row.cells) for row in reversed(top)).most_common(1)[0][0]
    best = max(top, key=lambda row: (len(_fields(row)), len(row.cells) >= usual))
    if len(_fields(best)) > 1 or (_fields(best) and len(best.cells) >= usual):
        return best
    return next(row for row in top if len(row.cells) >= usual)


def _fields(header: Row) -> dict[str, int]:
    known = [(_KNOWN[key], n) for n, cell in enumerate(header.cells[:500]) if (key := _key(cell)) in _KNOWN]
    return {field: column for (field, _rank), column in sorted(known, reverse=True)}


def _layout(header: Row) -> Layout:
    fields = _fields(header)
    keys = [_key(cell) for cell in header.cells[:500]]
    canvas = {name: keys.index(_key(name)) for name in CANVAS_COLUMNS if _key(name) in keys}
    if "ID" not in canvas or canvas.keys().isdisjoint({"SIS User ID", "SIS Login ID"}):
        return Layout(header, fields, {})
    # Canvas's own number for a person means nothing to them, so it is the last resort.
    if fields["student_id"] == canvas["ID"] and "username" in fields:
        del fields["student_id"]
    return Layout(header, fields, canvas)
