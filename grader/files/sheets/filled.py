"""Reads the answer sheet back. Whatever is in doubt is reported by row and column, and never scored."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from grader.errors import Refusal
from grader.files import tables
from grader.files.papers import Paper, Student, letter
from grader.files.sheets import cells
from grader.files.sheets.blank import RECORD
from grader.files.sheets.versions import Versions
from grader.language import SOURCE_LANGUAGE
from grader.render import notation

MAX_SHEET_ROWS = 10_000

_PART = re.compile(r"q ?([0-9]{1,3}) ?\(?([a-z]{1,2}\b)?\)?(?: .*)?", re.DOTALL)
_RECORD = re.compile(rf"{RECORD}(?: ([0-9]{{1,3}}))?")
_NAMES = {"student id": "student_id", "id": "student_id", "name": "name", "version": "version"}


@dataclass
class Script:
    """One row: a student's paper, and what they wrote on it."""

    row: int
    student: Student
    code: str
    paper: Paper | None = None
    answers: list[dict[str, str]] = field(default_factory=list)
    # No answer was typed at all.
    absent: bool = False
    # A row with problems has no marks. One with warnings has, but they deserve a second look.
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def absence(self) -> str:
        return f"Row {self.row}: {self.student.name or self.student.student_id} has no answers, so no marks."


class Header:
    def __init__(self, row: tables.Row) -> None:
        self.row = row
        self.named: dict[str, int] = {}
        # By the question's number and the part's letter.
        self.parts: dict[tuple[int, str], int] = {}
        self.repeated: list[str] = []
        records = {}
        for column, cell in enumerate(row.cells):
            name = " ".join(cell.casefold().replace("_", " ").split())
            first = column
            if part := _PART.fullmatch(name):
                first = self.parts.setdefault((int(part[1]), part[2] or "a"), column)
            elif record := _RECORD.fullmatch(name):
                records[int(record[1] or 1)] = column
            elif name in _NAMES:
                first = self.named.setdefault(_NAMES[name], column)
            if first != column:
                self.repeated.append(cell)
        self.records = [records[number] for number in sorted(records)]

    def cell(self, row: tables.Row, name: str) -> str:
        return row.cell(self.named[name]) if name in self.named else ""

    def where(self, row: int, column: int) -> str:
        from xlsxwriter.utility import xl_col_to_name

        return f"Row {row}, column {xl_col_to_name(column)} ({self.row.cell(column)})"


class FilledSheet:
    def __init__(self, content: bytes, versions: Versions, student_ids: Collection[str] = ()) -> None:
        """The sheet's own record joins `versions`. An id is spelt as in `student_ids`, or as printed."""
        header, rows = _table(content)
        for row in rows:
            versions.add_packed("".join(row.cell(column) for column in header.records))
        if not versions:
            raise Refusal(
                f"The sheet has lost its hidden column, {RECORD}, which says what each version asked. "
                "Copy the answers into the sheet that came with the papers, or give `grader grade` the "
                "--versions file."
            )
        spellings = defaultdict(list)
        for known in student_ids or versions.student_ids:
            spellings[_loosely(known)].append(known)
        scripts = [_identified(row, header, spellings) for row in rows]
        _check_repeats(scripts, header)
        self.student_ids = {script.student.student_id for script in scripts}
        # A student who sat another version may have answers in one row, and an empty one of their own.
        answered = {script.student.student_id for script in scripts if not script.absent} - {""}
        self._rows = [
            (script, row)
            for script, row in zip(scripts, rows, strict=True)
            if not script.absent or (any(script.student) and script.student.student_id not in answered)
        ]
        self._header, self._versions = header, versions

    def __len__(self) -> int:
        return len(self._rows)

    def scripts(self, first: int = 0) -> Iterator[Script]:
        for script, row in self._rows[first:]:
            # A copy, so that only one paper's variants are in memory at a time.
            copy = replace(script, problems=[*script.problems], warnings=[])
            if copy.absent:
                with suppress(Refusal):
                    copy.paper = self._versions.paper(copy.code)
            yield copy if copy.absent else _answered(copy, row, self._header, self._versions)


def _table(content: bytes) -> tuple[Header, list[tables.Row]]:
    found = []
    for name, rows in tables.read_sheets(content).items():
        headers = (Header(row) for row in rows[:50])
        if header := next((each for each in headers if "version" in each.named and each.parts), None):
            found.append((name, header, header.row.rows_below(rows)))
    if not found:
        raise Refusal(
            "This is not an answer sheet: no row has the headings version and Q1a. "
            "Use the sheet that came with the papers.",
            "file",
        )
    if len(found) > 1:
        raise Refusal(
            f"Both {found[0][0]} and {found[1][0]} hold answers. Put them all on one sheet.", "file"
        )
    _name, header, rows = found[0]
    if header.repeated:
        raise Refusal(f"Row {header.row.number} has two columns for {header.repeated[0]}.", "file")
    if not rows:
        raise Refusal("The sheet has no rows below its headings.", "file")
    if len(rows) > MAX_SHEET_ROWS:
        raise Refusal(f"An answer sheet holds up to {MAX_SHEET_ROWS:,} rows. Split it up.", "file")
    return header, rows


def _loosely(student_id: str) -> str:
    return student_id.casefold().lstrip("0")


def _identified(row: tables.Row, header: Header, spellings: dict[str, list[str]]) -> Script:
    typed = header.cell(row, "student_id")
    # A spreadsheet that has opened the sheet as CSV turns 00042 into 42.
    known = spellings.get(_loosely(typed), []) if typed else []
    student = Student(known[0] if len(known) == 1 else typed, header.cell(row, "name"))
    script = Script(row.number, student, header.cell(row, "version"))
    script.absent = not any(row.cell(column) for column in header.parts.values())
    if not script.absent and (cells.is_shortened(typed) or (len(known) > 1 and typed not in known)):
        script.problems.append(
            f"{header.where(row.number, header.named['student_id'])}: The spreadsheet seems to have changed "
            f"the id into {typed}. Format the cell as text and type it again."
        )
    return script


def _check_repeats(scripts: list[Script], header: Header) -> None:
    by_student = defaultdict(list)
    for script in scripts:
        if script.student.student_id and not script.absent:
            by_student[script.student.student_id].append(script)
    for student_id, same in by_student.items():
        for script in same if len(same) > 1 else ():
            other = same[1] if script is same[0] else same[0]
            where = header.where(script.row, header.named["student_id"])
            script.problems.append(f"{where}: {student_id} has answers in row {other.row} too.")


def _answered(script: Script, row: tables.Row, header: Header, versions: Versions) -> Script:
    try:
        script.paper = versions.paper(script.code)
        if script.paper is None:
            raise Refusal(
                f'No version has the code "{script.code[:40]}". Copy it from the foot of the paper.'
                if script.code
                else "The version is missing. Copy its code from the foot of the paper."
            )
    except Refusal as refusal:
        script.problems.append(f"{header.where(row.number, header.named['version'])}: {refusal.message}")
        return script
    script.answers, left = [], dict(header.parts)
    for number, (variant, _points) in script.paper.numbered():
        answers = {}
        for index, part in enumerate(variant.parts):
            column = left.pop((number, letter(index)), None)
            if column is None:
                script.problems.append(f"Row {row.number}: The sheet has no column Q{number}{letter(index)}.")
            elif not cells.is_unanswered(cell := row.cell(column)):
                where = header.where(row.number, column)
                try:
                    answers[part.name] = cells.answer_in(cell, variant, part)
                except Refusal as refusal:
                    script.problems.append(f"{where}: {notation.inline(refusal.message, SOURCE_LANGUAGE)}")
                    continue
                if cells.may_have_lost_a_zero(cell, variant, part):
                    script.warnings.append(
                        f"{where}: {cell} earns nothing, but {float(cell):.2f} would earn part credit. "
                        "Check that the spreadsheet did not drop a zero."
                    )
        script.answers.append(answers)
    for column in left.values():
        if not cells.is_unanswered(row.cell(column)):
            where = header.where(row.number, column)
            script.problems.append(f"{where}: This version has no such part. Check the row's other cells.")
    return script
