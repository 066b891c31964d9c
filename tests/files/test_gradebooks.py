import io

import openpyxl
import pytest

from grader.errors import Refusal
from grader.files.gradebooks import Column, Row, export
from grader.files.rosters import read_roster

COLUMNS = [Column("Quiz", 10), Column("Final Score", 20)]
FROM_CANVAS = {"Student": "Roy, Mita", "ID": "102", "SIS User ID": "", "SIS Login ID": "mroy", "Section": "B"}
ROWS = [
    Row("00042", "রহিম", "r@example.edu", "", {}, [20 / 3, None]),
    Row("mroy", "=1+1", "m@example.edu", "B", FROM_CANVAS, [0, 12.5]),
]


def lines(layout, columns=COLUMNS, rows=ROWS):
    return b"".join(export(layout, columns, iter(rows)).chunks).decode("utf-8-sig").splitlines()


def test_the_plain_gradebook_tells_no_grade_from_zero():
    assert lines("csv") == [
        "student_id,name,email,section,Quiz,Final Score,total",
        "00042,রহিম,r@example.edu,,6.6667,,6.6667",
        "mroy,'=1+1,m@example.edu,B,0,12.5,12.5",
    ]


def test_the_workbook_has_ids_as_text_and_points_as_numbers():
    file = io.BytesIO(b"".join(export("xlsx", COLUMNS, iter(ROWS)).chunks))

    assert list(openpyxl.load_workbook(file, data_only=True).active.values)[1:] == [
        ("00042", "রহিম", "r@example.edu", None, 6.6667, None, 6.6667),
        ("mroy", "=1+1", "m@example.edu", "B", 0, 12.5, 12.5),
    ]


def test_canvas_gets_its_own_identity_columns_back_and_no_title_that_it_would_drop():
    assert lines("canvas") == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz,Final-Score",
        "Points Possible,,,,,10,20",
        "রহিম,,00042,r@example.edu,,6.67,",
        '"Roy, Mita",102,,mroy,B,0,12.5',
    ]


def test_moodle_matches_by_email_unless_a_student_has_none():
    assert lines("moodle")[:2] == ["Email address,Quiz,Final Score", "r@example.edu,6.6667,"]
    without = [ROWS[0], ROWS[1]._replace(email="")]
    assert lines("moodle", rows=without) == ["ID number,Quiz,Final Score", "00042,6.6667,", "mroy,0,12.5"]


def test_no_two_columns_share_a_heading():
    columns = [Column(title, 1) for title in ("Quiz", "Quiz", "name")]

    assert lines("csv", columns, []) == ["student_id,name,email,section,Quiz,Quiz #2,name #2,total"]


@pytest.mark.parametrize("layout", ["csv", "xlsx"])
def test_a_gradebook_serves_as_a_roster(layout):
    entries = read_roster(b"".join(export(layout, COLUMNS, ROWS).chunks))

    assert [entry[:4] for entry in entries] == [row[:4] for row in ROWS]


def test_an_unknown_layout_is_refused():
    with pytest.raises(Refusal, match="canvas"):
        export("pdf", COLUMNS, ROWS)
