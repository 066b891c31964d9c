"""CSV, TSV and XLSX, as people save them, read into rows of cells."""

from __future__ import annotations

import csv
import io
import json
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from grader.engine.numerals import plain
from grader.errors import Refusal

MAX_ROWS = 50_000
MAX_CELLS = 2_000_000
MAX_WORKBOOK_CELLS = 400_000
MAX_UNPACKED_BYTES = 50_000_000

_SAVE_AS = 'Save it as "CSV UTF-8" or as an Excel workbook (.xlsx) with no password.'
# The two ways in which a CSV file tells a spreadsheet that a cell is text.
_MARKED_AS_TEXT = re.compile(r"""'([-=+@].*)|="([^"]*)\"""", re.DOTALL)


class Row(NamedTuple):
    """`number` is the one that a spreadsheet shows beside it. Empty cells at the end are left off."""

    number: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def rows_below(self, rows: Iterable[Row]) -> list[Row]:
        """The rows under this header, without its repeats."""
        return [row for row in rows if row.number > self.number and row.cells != self.cells]


def read_sheets(data: bytes) -> dict[str, list[Row]]:
    """Each visible sheet that has something in it, by name. The kind of file is told by its content."""
    sheets = _workbook(data) if data.startswith(b"PK\x03\x04") else {"": _kept(_records(data), _Budget())}
    if not any(sheets.values()):
        raise Refusal("The file is empty.")
    return {name: rows for name, rows in sheets.items() if rows}


class _Budget:
    """What one file may still hold, over all its sheets."""

    rows = MAX_ROWS
    cells = MAX_CELLS


def _kept(records: Iterable[list[str]], budget: _Budget) -> list[Row]:
    rows = []
    for number, record in enumerate(records, 1):
        budget.cells -= len(record) or 1
        if budget.cells < 0:
            raise _too_many_cells()
        cells = [cell.strip() for cell in record]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            budget.rows -= 1
            if budget.rows < 0:
                raise Refusal(f"The file has more than {MAX_ROWS:,} rows. Split it into smaller files.")
            rows.append(Row(number, cells))
    return rows


def _records(data: bytes) -> Iterator[list[str]]:
    if len(data) > MAX_UNPACKED_BYTES:
        raise _too_large()
    # Excel's "Unicode text" is UTF-16.
    encoding = json.detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        raise Refusal(f"The file is neither UTF-8 text nor an .xlsx workbook. {_SAVE_AS}") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise Refusal(f"Line {line} holds a NUL character, which is no part of any text. {_SAVE_AS}")
    if text.lstrip().startswith(("%PDF", "<", "{")):
        raise Refusal(f"The file is not a table of rows and columns. {_SAVE_AS}")
    separator = _separator(text)
    # Checked ahead, since the reader builds a whole row before it hands it over.
    if text.count(separator) > MAX_CELLS:
        raise _too_many_cells()
    number = 1
    # A StringIO of the text would take four bytes for each character.
    lines = io.TextIOWrapper(io.BytesIO(data), encoding, newline="")
    try:
        # Were it not strict, a stray quotation mark would swallow the rows after it.
        for record in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
            yield [_unmarked(cell) if cell[:1] in "'=" else cell for cell in record]
            number += 1
    except csv.Error:
        raise Refusal(
            f"Row {number} has a quotation mark that is not closed at the end of its cell, or a cell that "
            "is too long."
        ) from None


def _unmarked(cell: str) -> str:
    marked = _MARKED_AS_TEXT.fullmatch(cell)
    return marked[1] or marked[2] if marked else cell


def _separator(text: str) -> str:
    """The one found on the longest run of lines. Any other is missing from the header at least."""
    lines = [line for line in re.sub(r'"[^"]*+"', "_", text[:50_000]).splitlines()[:100] if line.strip(" ")]

    def longest_run(separator: str) -> int:
        return max(
            (len([*run]) for found, run in groupby(separator in line for line in lines) if found), default=0
        )

    best = max("\t;,|", key=longest_run)
    return best if longest_run(best) else ","


def _workbook(data: bytes) -> dict[str, list[Row]]:
    # Of the readers at hand, only this one streams rows and tells how a cell is formatted.
    import openpyxl

    budget, sheets = _Budget(), {}
    try:
        _check_unpacked_size(zipfile.ZipFile(io.BytesIO(data)))
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            workbook = openpyxl.load_workbook(
                io.BytesIO(data), read_only=True, data_only=True, keep_links=False
            )
            for sheet in workbook.worksheets:
                if sheet.sheet_state == "visible":
                    # Some programs state a sheet's size wrongly, which would cut rows off.
                    sheet.reset_dimensions()
                    sheets[sheet.title] = _kept(
                        ([_shown(cell) for cell in row] for row in sheet.rows), budget
                    )
    except Refusal:
        raise
    except Exception as error:  # A damaged file can fail in the unzipping, the XML or any cell.
        raise Refusal(f"The file is damaged, or is not an .xlsx workbook. {_SAVE_AS}") from error
    return sheets


def _check_unpacked_size(archive: zipfile.ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise _too_large()
    # Time and memory go by the number of XML elements, of which a filled cell has two.
    parts = map(archive.read, archive.infolist())
    if sum(part.count(b"<") - part.count(b"</") for part in parts) > 2 * MAX_WORKBOOK_CELLS:
        raise Refusal(
            f"The workbook has more than about {MAX_WORKBOOK_CELLS:,} cells. "
            "Save it as CSV, or copy the columns that matter to a new file."
        )


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value).removesuffix(" 00:00:00")
    # An id such as 00042 is often the number 42 in the format 00000.
    if value == int(value) and re.fullmatch("0+", cell.number_format) and abs(value) < 1e15:
        return f"{int(value):0{len(cell.number_format)}}"
    # Excel keeps 15 digits. The exponent on a longer number shows that the rest are lost.
    return plain(value) if abs(value) < 1e15 else f"{value:.14E}"


def _too_large() -> Refusal:
    return Refusal(
        f"The file holds more than {MAX_UNPACKED_BYTES // 10**6} MB. "
        "Copy the columns that matter to a new file."
    )


def _too_many_cells() -> Refusal:
    return Refusal(f"The file has more than {MAX_CELLS:,} cells. Copy the ones that matter to a new file.")
