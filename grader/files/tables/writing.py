"""Rows of cells as CSV or XLSX, in which text stays text."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import IO, Any

from grader.engine.numerals import plain

CSV_TYPE = "text/csv; charset=utf-8"
XLSX_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

Cell = str | float | None

# A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
_FORMULA_START = re.compile(r"\s*[-=+@]|[\t\r]")


def csv_chunks(rows: Iterable[Sequence[Cell]]) -> Iterator[bytes]:
    # Without the byte-order mark, Excel takes UTF-8 for the system's code page.
    yield "\ufeff".encode()
    remaining = iter(rows)
    while batch := list(islice(remaining, 500)):
        chunk = io.StringIO()
        csv.writer(chunk).writerows([_csv_cell(cell) for cell in row] for row in batch)
        yield chunk.getvalue().encode(errors="replace")


def write_xlsx(file: IO[bytes], rows: Iterable[Sequence[Cell]], title: str = "Sheet1") -> None:
    """The first row is the header. Each row goes to disk as it comes."""
    import xlsxwriter

    with xlsxwriter.Workbook(file, {"constant_memory": True}) as workbook:
        sheet = workbook.add_worksheet(re.sub(r"[][:*?/\\'\x00-\x1f]", " ", title)[:31].strip() or None)
        sheet.freeze_panes(1, 0)
        heading = workbook.add_format({"bold": True, "bottom": 1, "num_format": "@"})
        # As text, a cell is not turned into a number, a date or a formula when someone edits it.
        text = workbook.add_format({"num_format": "@"})
        widths: dict[int, int] = {}
        for number, row in enumerate(rows):
            for column, cell in enumerate(row):
                if isinstance(cell, str):
                    write_text(sheet, number, column, cell, text if number else heading)
                    widths[column] = max(widths.get(column, 8), len(cell))
                elif cell is not None:
                    sheet.write_number(number, column, cell)
        for column, width in widths.items():
            sheet.set_column(column, column, min(width, 40) + 2)


def write_text(sheet: Any, row: int, column: int, text: str, style: object) -> None:
    if not text:
        sheet.write_blank(row, column, None, style)
    else:
        # XlsxWriter takes text of the form <r>...</r> for its own markup, and writes it unescaped.
        sheet.write_string(row, column, text + " " * text.endswith("</r>"), style)


def _csv_cell(cell: Cell) -> str:
    if isinstance(cell, str):
        return "'" + cell if _FORMULA_START.match(cell) else cell
    return "" if cell is None else plain(cell)
