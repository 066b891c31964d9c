import pytest

from grader.records.courses import courses, joining
from tests.lms.connected import SUMS, ConnectedClassroom
from tests.lms.loopback import serving
from tests.lms.lti.launching import STUDENT, launch, member, open_course
from tests.lms.stand_ins import Moodle, User, register


@pytest.fixture
def room(make):
    return ConnectedClassroom(make)


def lines(reply):
    return reply.data.decode("utf-8-sig").splitlines()


def download(room, query="", layout="moodle"):
    return room.make.api().get(f"/api/v1/courses/{room.course.id}/gradebook.csv?layout={layout}&{query}")


def test_marks_that_students_cannot_see_are_left_out_unless_their_set_is_chosen(room, make):
    homework, exam = room.sums(title="Homework"), room.exam(*SUMS, title="Exam")
    done, working = (make.student(room.course, email=f"{name}@example.edu") for name in "ab")
    room.answer(room.start(homework, done), 1, "2")
    attempts = [room.start(exam, student) for student in (done, working)]
    for attempt in attempts:
        room.answer(attempt, 1, "2")
    room.hand_in(attempts[0])

    assert lines(download(room)) == ["Email address,Homework", "a@example.edu,5"]
    assert lines(download(room, f"sets={exam.id}"))[1:] == ["a@example.edu,5", "b@example.edu,5"]

    room.release(exam)
    assert lines(download(room, f"sets={exam.id}&missing=zero"))[1:] == ["a@example.edu,5"]


def test_a_students_missing_mark_splits_the_pages_file_and_the_apis_counts_what_it_leaves_out(room, make):
    first, second, untouched = (room.sums(title=title) for title in "ABC")
    students = [make.student(room.course, name, name, f"{name}@example.edu") for name in "xyz"]
    for problem_set, student in [*((first, each) for each in students), (second, students[2])]:
        room.answer(room.start(problem_set, student), 1, "2")
    teacher, page = make.client(room.teacher), f"/teach/courses/{room.course.id}/gradebook/canvas"

    assert teacher.get(f"{page}?download=1&sets={first.id}&sets={second.id}").mimetype == "application/zip"
    assert "Tick one" in teacher.get(f"{page}?download=1").text
    assert teacher.get(f"{page}?download=1&sets={first.id}&sets={untouched.id}").mimetype == "text/csv"
    assert lines(reply := download(room)) == ["Email address,A", *(f"{name}@example.edu,5" for name in "xyz")]
    assert reply.headers["Marks-Left-Out"] == "1"
    assert lines(download(room, f"sets={first.id},{second.id}&missing=zero", "canvas"))[2].endswith(",5,0")
    assert "missing=zero" in download(room, f"sets={first.id},{second.id}").json["message"]
    assert download(room, f"sets={untouched.id + 1}").json["field"] == "sets"


def test_a_script_gets_a_file_when_nothing_is_released_or_nobody_has_an_email(room, make):
    attempt = room.start(exam := room.exam(*SUMS), make.student(room.course, "007", email=""))
    room.answer(attempt, 1, "2")
    room.hand_in(attempt)
    assert lines(download(room)) == ["ID number"]

    room.release(exam)
    assert lines(download(room)) == ["ID number,Quiz", "007,5"]

    make.student(room.course)
    assert download(room).headers["Marks-Left-Out"] == "1"


def test_the_page_names_those_whom_a_file_by_email_leaves_out(room, make):
    room.sums()
    make.student(room.course, name="No Address", email="")

    page = make.client(room.teacher).get(f"/teach/courses/{room.course.id}/gradebook/moodle")

    assert "1 student with no email of their own: No Address" in page.text


def test_marks_of_one_who_joined_under_a_classmates_email_do_not_go_to_the_classmate(room, make, clock):
    homework = room.sums(title="Homework")
    courses.open_joining(room.db, room.course)
    other = joining.join(room.db, room.course, "Zed", "99", "rina@example.edu", "", clock.now)
    rina = make.student(room.course, "42", "Rina", "Rina@example.edu")
    for student, answer in ((rina, "2"), (other, "3")):
        room.answer(room.start(homework, student), 1, answer)

    page = make.client(room.teacher).get(f"/teach/courses/{room.course.id}/gradebook/moodle")

    assert lines(download(room))[1:] == ["Rina@example.edu,5"]
    assert [line.lower().count("rina@") for line in lines(download(room, layout="canvas"))[2:]] == [1, 0]
    assert "no email of their own: Zed" in page.text


def test_importing_the_usual_file_erases_nothing_and_freezes_no_lti_column(room, app, make, clock):
    moodle = Moodle(app.test_client(), clock)
    with serving(moodle.server):
        register(moodle, make.api(), app.test_client())
        open_course(room, moodle)
        by_lti, by_file = room.sums(title="By LTI"), room.sums(title="By file")
        linked, manual = moodle.add_link({"problem_set": str(by_lti.id)}), moodle.add_link()
        on_paper = User("s-2", email="paper@example.edu")
        for user in (STUDENT, on_paper):
            launch(room, moodle, user, linked)
        moodle.grades[manual.column, on_paper.sub] = {"points": 9}
        attempts = [room.start(each, member(room.db, STUDENT)) for each in (by_lti, by_file)]
        room.answer(attempts[1], 1, "2")

        moodle.import_grades(download(room).data, [manual])
        room.answer(attempts[0], 1, "2")
        room.deliver()

    assert [moodle.grade(manual, user) for user in (STUDENT, on_paper)] == [5, 9]
    assert moodle.grade(linked, STUDENT) == 50
