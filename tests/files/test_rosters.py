import io
import subprocess
import sys

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.errors import Refusal
from grader.files.rosters import UnknownColumns, read_roster

PLAIN = "student_id,name,email\n00042,Ayesha Rahman,ayesha@example.edu\n7,রহিম উদ্দিন,rahim@example.edu\n"
STUDENTS = [("00042", "Ayesha Rahman", "ayesha@example.edu"), ("7", "রহিম উদ্দিন", "rahim@example.edu")]
CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Quiz 1 (55),Current Score\n"
    ",,,,,Manual Posting,\n"
    "    Points Possible,,,,,10.00,(read only)\n"
    '"Rahman, Ayesha",101,00042,ayesha@example.edu,A,9.50,95.00\n'
    '"Roy, Mita",102,,mroy,B,EX,N/A\n'
    '"Student, Test",999,,5f3a9c,A,,\n'
)


def students(data, *arguments):
    data = data.encode() if isinstance(data, str) else data
    return [entry[:3] for entry in read_roster(data, *arguments)]


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for name, text in sheets.items():
            sheet = book.add_worksheet(name)
            for number, line in enumerate(text.splitlines()):
                sheet.write_row(number, 0, line.split(","))
    return file.getvalue()


SAVED_AS = {
    "plain": PLAIN,
    "byte-order mark": PLAIN.encode("utf-8-sig"),
    "UTF-16 with tabs": PLAIN.replace(",", "\t").encode("utf-16"),
    "semicolons": PLAIN.replace(",", ";"),
    "spaces": PLAIN.replace(",", " ,\xa0"),
    "carriage returns": PLAIN.replace("\n", "\r"),
    "letter case": PLAIN.replace("student_id,name,email", "STUDENT ID,Name,E-Mail").replace(
        "ayesha@", "Ayesha@"
    ),
    "Bengali headings": PLAIN.replace("student_id,name,email", "রোল,নাম,ইমেইল"),
    "blank rows": "\n,,\n" + PLAIN.replace("\n", "\n\n,,\n"),
    "title": "Deep Learning, Spring\nSection,A\n\n" + PLAIN,
    "pasted twice": PLAIN + PLAIN,
    "ids as formulas": PLAIN.replace("00042", '="00042"'),
    "ids as floats": PLAIN.replace("\n7,", "\n7.0,"),
    "workbook": workbook(Notes="Read me", Class="Title\n\n" + PLAIN),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_roster_is_the_same_however_it_was_saved(way):
    assert students(SAVED_AS[way]) == STUDENTS


def test_canvas_rows_that_are_no_students_are_skipped_and_its_identity_columns_kept():
    ayesha, mita = read_roster(CANVAS.encode())

    assert ayesha[:4] == ("00042", "Rahman, Ayesha", "ayesha@example.edu", "A")
    assert mita[:4] == ("mroy", "Roy, Mita", "", "B")
    assert mita.lms_columns == {
        "Student": "Roy, Mita",
        "ID": "102",
        "SIS User ID": "",
        "SIS Login ID": "mroy",
        "Section": "B",
    }


def test_a_plain_id_column_is_not_taken_for_canvas_own_ids():
    (entry,) = read_roster(b"Student,ID,Section\nMita Roy,102,A\n")

    assert entry == ("102", "Mita Roy", "", "A", {})


@pytest.mark.parametrize(
    ("text", "student"),
    [
        (
            "LastName,FirstName,ID,SIS Login ID,Section\n    Points Possible,,,,\nRoy,Mita,1,mroy,A\n"
            "Student,Test,9,5f3a,A\n",
            ("mroy", "Mita Roy", ""),
        ),
        (
            "First name,Surname,Email address,Groups\nMita,Roy,m@example.edu,\n",
            ("m@example.edu", "Mita Roy", "m@example.edu"),
        ),
        (
            "First name,Last name,ID number,Email address\nMita,Roy,007,m@example.edu\n",
            ("007", "Mita Roy", "m@example.edu"),
        ),
        (
            "Last Name,First Name,Username,Student ID,Availability,Quiz [Total Pts: 10] |66\n"
            "Roy,Mita,mroy,,Yes,9\nLee_PreviewUser,Ann,alee_previewuser,,Yes,\n",
            ("mroy", "Mita Roy", ""),
        ),
        (
            "OrgDefinedId,Username,Last Name,First Name,Email,End-of-Line "
            "Indicator\n#007,#mroy,Roy,Mita,,#\n",
            ("007", "Mita Roy", ""),
        ),
        ("SIS Login ID,ID,Student\n,,Points Possible\nmroy,1,Mita Roy\n", ("mroy", "Mita Roy", "")),
        ("OrgDefinedId,Quiz Points Grade,End-of-Line Indicator\n#007,9,#\n", ("007", "007", "")),
        ("ID,Name,Surname,Role\n1,Ann,Lee,Teacher\n2,Mita,Roy,Student\n", ("2", "Mita Roy", "")),
    ],
    ids=[
        "Canvas",
        "Moodle",
        "Moodle with ids",
        "Blackboard",
        "Brightspace",
        "reordered",
        "no names",
        "with staff",
    ],
)
def test_each_systems_export_is_read(text, student):
    assert students(text) == [student]


def test_a_student_in_two_sections_is_one_student():
    (entry,) = read_roster(b"id,name,section\n1,Mita,A\n1,Mita,B\n1,Mita,A\n")

    assert entry.section == "A, B"


@pytest.mark.parametrize(
    ("row", "words"),
    [
        (",Mita Roy,", "Row 4 has no student id"),
        ("7,Mita Roy,m@example.edu", 'Rows 3 and 4 both have the id "7"'),
        ("8,Mita Roy,m at example.edu", 'Row 4: "m at example.edu" is not an email'),
        ("8,Roy, Mita,m@example.edu", "Row 4 has 4 cells"),
        ("2.02712E+11,Mita Roy,", "Row 4: a spreadsheet has rounded the id"),
        ("#N/A,Mita Roy,", "Row 4 holds the spreadsheet error"),
        ("Total: 2", "Row 4 has no name"),
        (f"8,{'n' * 300},", "longer than 254"),
    ],
    ids=lambda value: value[:20],
)
def test_one_bad_row_refuses_the_whole_roster_with_its_number_and_the_reason(row, words):
    with pytest.raises(Refusal, match=words):
        students(PLAIN + row)


def test_two_sheets_of_students_are_not_half_imported():
    with pytest.raises(Refusal, match='"A" and "B"'):
        students(workbook(A=PLAIN, B=PLAIN))


def test_unknown_headings_are_offered_for_picking():
    text = "Kursliste\nVorname;Nachname;Email\nMita;Roy;m@example.edu\n"

    with pytest.raises(UnknownColumns) as caught:
        students(text)

    assert caught.value.headers == ["Vorname", "Nachname", "Email"]
    assert caught.value.samples == [["Mita", "Roy", "m@example.edu"]]
    assert caught.value.guessed == {"email": 2}
    picked = {"first_name": 0, "last_name": 1, "email": 2}
    assert students(text, picked) == [("m@example.edu", "Mita Roy", "m@example.edu")]


def test_a_list_with_no_header_loses_nobody():
    text = PLAIN.partition("\n")[2]

    with pytest.raises(UnknownColumns):
        students(text)
    assert students(text, {"student_id": 0, "name": 1, "email": 2}, False) == STUDENTS


@pytest.mark.parametrize("columns", [{"name": 1}, {"student_id": 9}, {"student_id": -1}, {"age": 0}])
def test_a_pick_that_cannot_work_is_asked_for_again(columns):
    with pytest.raises(UnknownColumns):
        students(PLAIN, columns)


def test_twenty_thousand_students_are_read():
    rows = "".join(f"{n:05},Student {n},s{n}@example.edu\n" for n in range(20_000))

    assert len(students("student_id,name,email\n" + rows)) == 20_000


def test_reading_a_roster_needs_no_database_library():
    program = "import sys, grader.files.rosters; sys.exit('sqlalchemy' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(
    st.sampled_from([PLAIN.encode(), CANVAS.encode(), SAVED_AS["UTF-16 with tabs"], SAVED_AS["workbook"]]),
    st.lists(
        st.tuples(
            st.floats(0, 1),
            st.integers(0, 30),
            st.sampled_from(b',;"\n\t\0@#').map(lambda b: bytes([b])) | st.binary(max_size=2),
        ),
        max_size=4,
    ),
)
def test_a_damaged_file_gives_whole_students_or_a_refusal(data, edits):
    for share, removed, inserted in edits:
        at = int(share * len(data))
        data = data[:at] + inserted + data[at + removed :]

    try:
        entries = read_roster(data)
    except Refusal as refusal:
        assert str(refusal.message).endswith(".")
    else:
        assert all(entry.student_id and entry.name for entry in entries)
        assert len({entry.student_id for entry in entries}) == len(entries)
