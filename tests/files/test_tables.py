import csv
import datetime
import io
import zipfile

import openpyxl
import pytest
import xlsxwriter

from grader.errors import Refusal
from grader.files.tables import Row, csv_chunks, read_sheets, write_xlsx
from grader.files.tables.reading import MAX_CELLS, MAX_ROWS, MAX_UNPACKED_BYTES

AWKWARD = ["=1+1", "+880171", "-Ann", "@sum", "00042", "রহিম", 'a "b", c\nd', "http://example.edu"]


def workbook(fill):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        fill(book, book.add_worksheet())
    return file.getvalue()


def read_rows(data):
    [rows] = read_sheets(data).values()
    return rows


def refusal(data):
    with pytest.raises(Refusal) as caught:
        read_rows(data)
    return str(caught.value.message)


def test_rows_keep_the_numbers_that_a_spreadsheet_shows():
    assert read_rows(b'a,b,,\r\n\r\n,,\r\n"two\nlines", c \r\nd\r\n') == [
        Row(1, ["a", "b"]),
        Row(4, ["two\nlines", "c"]),
        Row(5, ["d"]),
    ]


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("id;z1\n7;0,5, 0,25, 1,5\n8;1, 2, 3\n", ["8", "1, 2, 3"]),
        ("id,Z\n7,1 2; 3 4\n8,5 6; 7 8\n", ["8", "5 6; 7 8"]),
        ('id,Z\n8,"1\t2\n3\t4\n5\t6"\n', ["8", "1\t2\n3\t4\n5\t6"]),
        ("Spring, 2027\n\nid\tname\n8\tRoy, Mita\n", ["8", "Roy, Mita"]),
        ("sep=;\nid;name\n8;Roy, Mita\n", ["8", "Roy, Mita"]),
        ("email\na@example.edu\n", ["a@example.edu"]),
    ],
)
def test_the_separator_is_the_one_that_the_header_uses(text, last):
    assert read_rows(text.encode())[-1].cells == last


def test_a_workbooks_cells_are_read_as_they_are_shown():
    def fill(book, sheet):
        sheet.write_number("B3", 42, book.add_format({"num_format": "00000"}))
        sheet.write_row("C3", [20271234567, 0.1 + 0.2, -0.00001])
        sheet.write_formula("F3", "=1+1", value=2)
        sheet.write_datetime("G3", datetime.date(2027, 1, 2), book.add_format({"num_format": "d/m"}))

    assert read_rows(workbook(fill)) == [
        Row(3, ["", "00042", "20271234567", "0.3", "-0.00001", "2", "2027-01-02"])
    ]


def test_a_stray_cell_far_away_costs_no_memory():
    def fill(book, sheet):
        sheet.write("A1", "id")
        sheet.write("XFD100000", " ")

    assert read_rows(workbook(fill)) == [Row(1, ["id"])]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "empty"),
        (b"\n,,\n", "empty"),
        ("id,name\n1,José\n".encode("cp1252"), "CSV UTF-8"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", ".xlsx"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"<html><table>", "not a table"),
        (b'id,name\n1,"Ann\n2,Bob\n', "Row 2"),
        (b"id\n" * (MAX_ROWS + 1), "50,000 rows"),
        (b"," * MAX_CELLS, "2,000,000 cells"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(data, words):
    assert words in refusal(data)


@pytest.mark.parametrize(
    ("piece", "count", "words"),
    [(b" ", MAX_UNPACKED_BYTES + 1, "50 MB"), (b"<c/>", 10**6, "400,000 cells")],
)
def test_a_workbook_that_unpacks_past_a_limit_is_refused_unread(piece, count, words):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", piece * count)

    assert words in refusal(file.getvalue())


def test_in_csv_text_cannot_run_as_a_formula_and_a_negative_number_gets_no_quote():
    data = b"".join(csv_chunks([["=1+1", " -Ann", "00042", -2.5, 10.0, 1e-5, None]]))

    cells = next(csv.reader([data.decode("utf-8-sig")]))
    assert cells == ["'=1+1", "' -Ann", "00042", "-2.5", "10", "0.00001", ""]


def test_csv_starts_with_the_mark_by_which_excel_knows_utf8():
    assert b"".join(csv_chunks([["রহিম"]])) == "রহিম\r\n".encode("utf-8-sig")


def test_our_own_csv_is_read_back_unchanged():
    assert read_rows(b"".join(csv_chunks([AWKWARD]))) == [Row(1, AWKWARD)]


def test_in_xlsx_text_stays_text_and_numbers_stay_numbers():
    file = io.BytesIO()
    write_xlsx(file, iter([AWKWARD, [-2.5, None, 3, "<r>&</r>"]]), title="Quiz 1: [a]/b")
    file.seek(0)

    header, row = openpyxl.load_workbook(file).active.rows

    assert [(cell.value, cell.data_type) for cell in header] == [(text, "s") for text in AWKWARD]
    assert [cell.value for cell in row[:4]] == [-2.5, None, 3, "<r>&</r> "]
