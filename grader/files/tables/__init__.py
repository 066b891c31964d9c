"""Spreadsheets in and out."""

from grader.files.tables.reading import MAX_UNPACKED_BYTES, Row, read_sheets
from grader.files.tables.writing import CSV_TYPE, XLSX_TYPE, Cell, csv_chunks, write_text, write_xlsx

__all__ = [
    "CSV_TYPE",
    "MAX_UNPACKED_BYTES",
    "XLSX_TYPE",
    "Cell",
    "Row",
    "csv_chunks",
    "read_sheets",
    "write_text",
    "write_xlsx",
]
