from datetime import UTC, datetime, timedelta

import pytest
import sqlalchemy as sa

from grader.errors import Conflict, Refusal
from grader.records.assignments import audit_log, closing, editing, problem_sets, revisions
from grader.records.attempts import deadlines
from grader.records.attempts.models import Submission
from grader.records.grades import overrides
from tests.coursework import CHOICE, REASON, SUM, TRACE, Classroom

WIDER = TRACE | {"params": TRACE["params"] | {"sizes": "3-3-1"}}
POOL = {"pool": [{"template": "shapes"}, {"template": "parameter-count"}], "pick": 1}


@pytest.fixture
def room(make):
    return Classroom(make)


def test_local_times_are_stored_in_utc_on_both_sides_of_a_clock_change(room, make, db, clock):
    course = make.course(time_zone="America/New_York")

    problem_set = problem_sets.create(
        db, course, room.plan(opens="2030-03-09 09:00", due="2030-03-11 09:00"), clock.now
    )

    assert problem_set.opens_at == datetime(2030, 3, 9, 14, tzinfo=UTC)
    assert problem_set.due_at == datetime(2030, 3, 11, 13, tzinfo=UTC)
    assert problem_sets.plan_of(problem_set).due.hour == 9


@pytest.mark.parametrize(
    ("times", "words"),
    [
        ({"due": "2030-03-10 02:30"}, "clocks change"),
        ({"due": "2030-11-03 01:30"}, "clocks change"),
        ({"opens": "2030-03-01 09:00", "due": "2030-03-01T10:00Z"}, "after opens"),
    ],
)
def test_times_that_do_not_work_in_the_courses_zone_are_refused(room, make, db, clock, times, words):
    with pytest.raises(Refusal, match=words) as refused:
        problem_sets.create(db, make.course(time_zone="America/New_York"), room.plan(**times), clock.now)

    assert refused.value.field == "due"


def test_an_edit_changes_what_later_students_get_and_never_what_one_has_seen(room):
    problem_set = room.set()
    early = room.start(problem_set)
    seen = room.given(early)

    room.edit(problem_set, WIDER)

    assert room.given(early) == seen
    assert len(room.given(room.start(problem_set))["x"]) == 3


def test_marks_follow_their_questions_through_new_points(room, db):
    problem_set = room.set(TRACE, SUM)
    attempt = room.start(problem_set)
    room.submit(attempt, room.slip(attempt))

    room.edit(problem_set, WIDER | {"points": 20}, SUM)

    assert (room.points(attempt), problem_set.max_points) == (15, 22)
    assert [question.points for question in room.view(attempt).questions] == [20, 2]
    assert audit_log.history(db, problem_set)[0].summary == "Edited question 1"


def test_ids_tell_like_questions_apart(room):
    problem_set = room.set(SUM, SUM)
    attempt = room.start(problem_set)
    room.submit(attempt, {"answer": "32"}, 2)
    first, second = (question.id for question in problem_set.questions)

    with pytest.raises(Conflict, match="order cannot change"):
        room.edit(problem_set, SUM | {"id": second}, SUM | {"id": first})
    room.edit(problem_set, SUM | {"id": first}, SUM | {"id": second, "points": 7})

    assert room.points(attempt) == 7


def test_a_question_added_to_homework_reaches_those_who_have_started(room):
    problem_set = room.set()
    attempt = room.start(problem_set)

    room.edit(problem_set, TRACE, SUM)

    assert [each.variant.template.id for each in room.view(attempt).questions] == [
        "forward-pass",
        "written-number",
    ]
    room.submit(attempt, {"answer": "32"}, 2)
    assert room.points(attempt) == 2


@pytest.mark.parametrize(
    ("questions", "settings", "words"),
    [
        ([POOL], {"kind": "exam"}, "question 1, so it cannot be removed"),
        ([TRACE, POOL, SUM], {"kind": "exam"}, "no question can be added"),
        ([TRACE, POOL | {"pick": 2}], {"kind": "exam"}, "number picked"),
        ([TRACE, POOL], {}, "kind cannot change"),
    ],
)
def test_an_edit_that_would_lose_or_skew_students_work_is_refused(room, questions, settings, words):
    exam = room.exam(TRACE, POOL)
    room.start(exam)
    before = problem_sets.plan_of(exam)

    with pytest.raises(Conflict, match=words):
        room.edit(exam, *questions, **settings)

    assert problem_sets.plan_of(exam) == before


def test_anything_can_change_before_a_student_starts(room):
    problem_set = room.set(TRACE, SUM, REASON)

    room.edit(problem_set, CHOICE, kind="exam")

    assert [question.plan.text for question in problem_set.questions] == [CHOICE["text"]]


def test_a_later_close_reopens_attempts_that_the_old_one_ended(room, db, clock):
    problem_set = room.set(closes=clock.now + timedelta(hours=1))
    attempt = room.start(problem_set)
    clock.advance(hours=2)
    deadlines.sweep(db, clock.now)

    room.edit(problem_set, closes=clock.now + timedelta(hours=1))

    assert room.submit(attempt, room.right(attempt)).submission.score == 1


def test_the_sweep_finishes_an_edit_whose_job_never_ran(room, db, clock):
    problem_set = room.set(SUM)
    attempt = room.start(problem_set)
    room.submit(attempt, {"answer": "32"})
    edit = editing.edit(problem_set, lambda _present: room.plan(SUM | {"points": 5}))
    revisions.start(db, room.teacher, problem_set, edit, clock.now)

    deadlines.sweep(db, clock.now)

    assert room.points(attempt) == 5


def test_a_draft_is_taken_before_the_job_that_opens_the_set_again_has_run(room, db, clock):
    problem_set = room.set(SUM)
    attempt = room.start(problem_set)
    room.close(problem_set)
    revisions.start(db, room.teacher, problem_set, closing.reopen, clock.now)

    room.draft(attempt, {"answer": "32"})

    room.hand_in(attempt)
    assert room.points(attempt) == 2


def test_an_attempt_that_ends_before_the_job_has_run_still_gets_the_added_question(room, db, clock):
    problem_set = room.set(SUM, time_limit_minutes=10)
    attempt = room.start(problem_set)
    edit = editing.edit(problem_set, lambda _present: room.plan(SUM, TRACE, time_limit_minutes=10))
    revisions.start(db, room.teacher, problem_set, edit, clock.now)
    clock.advance(minutes=11)

    deadlines.sweep(db, clock.now)

    assert [question.points for question in room.view(attempt).questions] == [2, 8]


def test_a_copy_has_the_questions_and_none_of_the_work(room, db, clock):
    exam = room.exam(TRACE, POOL, CHOICE)
    room.start(exam)

    copy = problem_sets.copy(db, exam, room.course, clock.now)

    assert (copy.title, copy.time_limit_minutes, problem_sets.has_attempts(db, copy)) == (
        "Quiz (copy)",
        60,
        False,
    )
    assert [each.description for each in copy.questions] == [each.description for each in exam.questions]


def test_an_excusal_is_work_that_a_deletion_warns_of(room, db, make, clock):
    problem_set = room.set(SUM)
    overrides.set_grade(
        db, room.teacher, problem_set, make.student(room.course), clock.now, excused=True, comment="Ill"
    )

    with pytest.raises(Conflict, match="their work"):
        problem_sets.delete(db, problem_set)


def test_a_set_with_work_is_deleted_only_when_that_is_meant(room, db):
    problem_set = room.set(SUM)
    room.submit(room.start(problem_set), {"answer": "32"})

    with pytest.raises(Conflict, match="their work"):
        problem_sets.delete(db, problem_set)
    problem_sets.delete(db, problem_set, with_work=True)

    assert (problem_sets.in_course(db, room.course.id), db.scalars(sa.select(Submission)).all()) == ([], [])
