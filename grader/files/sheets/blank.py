"""The answer sheet as it is handed to the instructor."""

from __future__ import annotations

import datetime
import itertools
import math
from collections import defaultdict
from typing import IO, Any, NamedTuple

from grader.files import tables
from grader.files.papers import Paper, letter
from grader.files.sheets.versions import packed

IDENTITY = ("student_id", "name", "version")
RECORD = "record"
# What Excel can hold in a cell.
CELL_LENGTH = 32_000

GUIDE = [
    "Type each student's answers in their row, exactly as they wrote them. Q2b is part (b) of question 2.",
    "A vector goes in one cell, from the top: 0.3, -0.45",
    "A matrix goes in one cell, row by row, with a semicolon between rows: 0.1, 0.2; 0.3, 0.4",
    "For a shape, type (3, 2). For a choice, type the letter in its circle.",
    "Where several choices may be right, type each letter: A, C. Type a formula as it was written.",
    "Leave a cell empty if the part was not answered. A grey cell is not on that student's paper.",
    "A row with no answers is taken for an absence. For a paper handed in empty, type - in one cell.",
    "If students share a version, add a row for each, with their id and the version's code.",
    "Keep the cells formatted as text, or 1/2 becomes a date and 0.60 becomes 0.6.",
    "A hidden column records each version's questions. Keep it, and keep this file from students.",
    "Then run `grader grade` on this file, or upload it on the problem set's page. CSV works too.",
]


class _Row(NamedTuple):
    identity: tuple[str, str, str]
    # For each question's number, the names of its parts.
    parts: dict[int, list[str]]
    record: str


class BlankSheet:
    """Keeps only what it needs of each paper, since the columns depend on them all."""

    def __init__(self) -> None:
        self._rows: list[_Row] = []

    def add(self, paper: Paper) -> None:
        parts = {number: [part.name for part in each.variant.parts] for number, each in paper.numbered()}
        self._rows.append(_Row((*paper.student, paper.code), parts, packed(paper)))

    def write(self, file: IO[bytes]) -> None:
        import xlsxwriter

        with xlsxwriter.Workbook(file, {"in_memory": True}) as workbook:
            # A fixed date, so that one seed gives the same bytes.
            workbook.set_properties({"created": datetime.datetime(2000, 1, 1)})
            self._write_answers(workbook)
            guide = workbook.add_worksheet("How to fill it in")
            guide.set_column(0, 0, 110)
            guide.write_column(0, 0, GUIDE)

    def _write_answers(self, workbook: Any) -> None:
        sheet = workbook.add_worksheet("Answers")
        text = workbook.add_format({"num_format": "@"})
        unused = workbook.add_format({"num_format": "@", "bg_color": "#d9d9d9"})
        heading = workbook.add_format({"num_format": "@", "bold": True, "bottom": 1})
        columns = self._columns()
        pieces = max(math.ceil(len(row.record) / CELL_LENGTH) for row in self._rows)
        records = [RECORD, *(f"{RECORD} {n}" for n in range(2, pieces + 1))]
        first, last = len(IDENTITY), len(IDENTITY) + len(columns) - 1
        for column, width in enumerate((14, 26, 13)):
            sheet.set_column(column, column, width, text)
        sheet.set_column(first, last, 26, text)
        sheet.set_column(last + 1, last + pieces, None, text, {"hidden": True})
        sheet.freeze_panes(1, first)
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        sheet.write_row(0, 0, [*IDENTITY, *columns.values(), *records], heading)
        for number, row in enumerate(self._rows, 1):
            for column, cell in enumerate(row.identity):
                tables.write_text(sheet, number, column, cell, text)
            for column, (question, index) in enumerate(columns, first):
                sheet.write_blank(number, column, None, text if index < len(row.parts[question]) else unused)
            for column, start in zip(itertools.count(last + 1), range(0, len(row.record), CELL_LENGTH)):
                sheet.write_string(number, column, row.record[start : start + CELL_LENGTH], text)

    def _columns(self) -> dict[tuple[int, int], str]:
        """Columns follow the letters on the paper. A part's name is added where all versions agree on it."""
        names, places = defaultdict(set), defaultdict(set)
        for row in self._rows:
            for question, parts in row.parts.items():
                for index, name in enumerate(parts):
                    names[question, index].add(name)
                    places[question, name].add(index)
        return {
            (question, index): f"Q{question}{letter(index)}"
            + (f" {min(found)}" if len(found) == len(places[question, min(found)]) == 1 else "")
            for (question, index), found in sorted(names.items())
        }
