"""The gradebook, marks set by hand, regrading, insights and flags."""

import math

import pytest

from grader.engine import Variant
from grader.errors import Refusal
from grader.records.analytics import flags, insights
from grader.records.assignments import audit_log, editing, problem_sets
from grader.records.attempts import assignment_records, basis
from grader.records.database import open_session
from grader.records.grades import gradebook, overrides, regrading
from tests.coursework import NONSENSE, REASON, SUM, TRACE, Classroom


@pytest.fixture
def room(make):
    return Classroom(make)


def override(room, attempt, points, comment="Marked by hand", number=1):
    overrides.override(room.db, room.teacher, room.fresh(attempt), number, points, comment, room.clock.now)


def regrade(room, problem_set):
    return regrading.apply(room.db, room.teacher, problem_set, room.clock.now, "The key was wrong")


def test_the_gradebook_tells_a_zero_from_no_work(room, make, db, clock):
    problem_set = room.set()
    _absent, idle, wrong, right = (make.student(room.course, name=name) for name in ("a", "B", "c", "D"))
    room.start(problem_set, idle)
    room.submit(room.start(problem_set, wrong), NONSENSE)
    attempt = room.start(problem_set, right)
    room.submit(attempt, room.right(attempt))

    page = gradebook.page(db, room.course, clock.now)

    assert [row.cells[problem_set.id].points for row in page.rows] == [None, None, 0, 8]
    assert page.rows[3].cells[problem_set.id].attempt_id == attempt.id
    streamed = gradebook.stream(db, room.course.id, [problem_set.id])
    assert [(s.name, *points) for s, points in streamed] == [("a", None), ("B", None), ("c", 0), ("D", 8)]


@pytest.mark.parametrize(
    ("search", "names"),
    [
        ("ÉMILE", ["Émile Roy"]),
        ("roy em", ["Émile Roy"]),
        ("%", []),
        ("রায়", ["রিনা রায়"]),
        ("x42\0", ["Émile Roy"]),
    ],
)
def test_the_gradebook_searches_names_and_ids_as_plain_words(room, make, db, clock, search, names):
    make.student(room.course, "X42", "Émile Roy", "em@example.edu")
    make.student(room.course, "7", "রিনা রায়", "")

    assert [row.student.name for row in gradebook.page(db, room.course, clock.now, search).rows] == names


def test_a_page_beyond_the_last_is_the_last(room, make, db, clock, monkeypatch):
    monkeypatch.setattr(gradebook, "PAGE_SIZE", 2)
    for name in "abc":
        make.student(room.course, name=name)

    page = gradebook.page(db, room.course, clock.now, page=10**20)

    assert ([row.student.name for row in page.rows], page.number, page.pages, page.total) == (["c"], 2, 2, 3)


def test_results_take_no_more_queries_for_a_larger_class(room, engine, clock, queries):
    problem_set, counts = room.set(TRACE, SUM), []
    for size in (1, 6):
        for _ in range(size):
            attempt = room.start(problem_set)
            room.submit(attempt, room.slip(attempt))
        with open_session(engine) as db, queries() as seen:
            found = problem_sets.find(db, problem_set.id)
            gradebook.page(db, found.course, clock.now)
            list(gradebook.stream(db, found.course_id, [found.id]))
            insights.of_set(db, found, clock.now)
            flags.of_set(db, found)
        counts.append(len(seen))

    assert counts[0] == counts[1]


def test_a_mark_set_by_hand_outlasts_later_tries_until_it_is_lifted(room, db):
    attempt = room.start(room.set())
    override(room, attempt, 5)
    room.submit(attempt, room.right(attempt))
    assert (room.points(attempt), room.view(attempt).questions[0].comment) == (5, "Marked by hand")

    override(room, attempt, None, "")

    assert room.points(attempt) == 8
    assert [(c.actor_name, c.summary) for c in audit_log.history(db, attempt.problem_set)] == [
        (room.teacher.name, "Question 1 set back to the automatic mark: from 5 to 8 points"),
        (room.teacher.name, "Question 1 set by hand: from 0 to 5 points"),
    ]


@pytest.mark.parametrize(
    ("points", "comment", "field"), [(9, "x", "points"), (math.nan, "x", "points"), (5, " ", "comment")]
)
def test_a_mark_set_by_hand_needs_possible_points_and_a_reason(room, points, comment, field):
    with pytest.raises(Refusal) as refused:
        override(room, room.start(room.set()), points, comment)

    assert refused.value.field == field


def test_a_dropped_question_leaves_the_points_and_the_maximum_and_can_come_back(room, db, clock):
    problem_set = room.set(TRACE, SUM)
    attempt = room.start(problem_set)
    room.submit(attempt, room.slip(attempt))
    room.submit(attempt, {"answer": "32"}, 2)
    first, second = (question.id for question in problem_set.questions)

    room.change(problem_set, editing.drop(first))
    assert (room.points(attempt), problem_set.max_points) == (2, 2)
    with pytest.raises(Refusal, match="last question"):
        room.change(problem_set, editing.drop(second))

    room.change(problem_set, editing.drop(first, dropped=False))
    assert (room.points(attempt), problem_set.max_points) == (8, 10)


def test_a_regrade_is_previewed_keeps_marks_set_by_hand_and_leaves_a_record(room, db):
    problem_set = room.set(SUM | {"answer": 33})
    wronged, lucky, by_hand = (room.start(problem_set) for _ in range(3))
    for attempt, answer in ((wronged, "32"), (lucky, "33"), (by_hand, "32")):
        room.submit(attempt, {"answer": answer})
    override(room, by_hand, 1)
    room.edit(problem_set, SUM)

    preview = regrading.preview(db, problem_set, room.clock.now)
    db.commit()
    assert sorted((c.attempt_id, c.before, c.after) for c in preview.changes) == [
        (wronged.id, 0, 2),
        (lucky.id, 2, 0),
    ]
    assert (preview.checked, preview.lowered) == (3, 1)
    assert [room.view(each).questions[0].submissions[0].result.score for each in (wronged, lucky)] == [0, 1]

    assert [c[1:] for c in regrade(room, problem_set).changes] == [c[1:] for c in preview.changes]
    assert [room.points(attempt) for attempt in (wronged, lucky, by_hand)] == [2, 0, 1]
    assert "Regraded from 2 to 0 points" in [
        c.summary for c in audit_log.history(db, problem_set, lucky.student)
    ]
    assert regrade(room, problem_set).changes == []


def test_a_regrade_never_applies_the_key_of_a_different_question(room):
    problem_set = room.set(SUM)
    attempt = room.start(problem_set)
    room.submit(attempt, {"answer": "32"})
    room.edit(problem_set, SUM | {"text": "What is 20 + 13?", "answer": 33}, reworded="new")

    assert regrade(room, problem_set).changes == []


def test_a_regrade_marks_each_try_against_the_variant_that_it_answered(room):
    problem_set = room.set(REASON)
    attempt = room.start(problem_set)
    options = room.given(attempt)["options"]
    room.submit(attempt, {"reason": next(id_ for id_ in options if id_ not in ("r2", "r6", "r10", "r13"))})

    regrade(room, problem_set)

    assert room.view(attempt).questions[0].submissions[0].result.parts["reason"].verdict == "incorrect"


def test_a_submission_made_in_the_middle_of_a_regrade_is_kept(room, engine, monkeypatch):
    problem_set = room.set(follow_through=0)
    attempt = room.start(problem_set)
    room.submit(attempt, room.slip(attempt))
    room.edit(problem_set)
    right, load = room.right(attempt), assignment_records.batches

    def load_then_submit(*arguments):
        for batch in load(*arguments):
            room.submit(attempt, right)
            yield batch

    monkeypatch.setattr(assignment_records, "batches", load_then_submit)
    with open_session(engine) as db:
        regrading.apply(db, room.teacher, problem_sets.find(db, problem_set.id), room.clock.now)
    monkeypatch.undo()

    assert [each.result.score for each in room.view(attempt).questions[0].submissions] == [0.75, 1]
    assert room.points(attempt) == 8


def test_staff_see_a_fault_and_a_regrade_then_marks_the_kept_answer(room, db, monkeypatch):
    problem_set = room.set()
    faulted, marked = room.start(problem_set), room.start(problem_set)
    room.submit(marked, room.right(marked))
    with monkeypatch.context() as broken:
        broken.setattr(Variant, "grade", lambda *_: 1 / 0)
        broken.setattr(basis, "_PROGRAM", "an upgrade with a fault")
        room.submit(faulted, room.right(faulted))
        assert (regrade(room, problem_set).failed, room.points(marked)) == (2, 8)
    assert [(flag.kind, flag.attempt_id) for flag in flags.of_set(db, problem_set)] == [("fault", faulted.id)]

    regrade(room, problem_set)

    assert (room.points(faulted), flags.of_set(db, problem_set)) == (8, [])


def test_insights_give_the_spread_the_first_wrong_step_and_the_named_mistakes(room, db, clock):
    problem_set = room.set(TRACE, SUM)
    right, slipped, mended, late_slip = (room.start(problem_set) for _ in range(4))
    for attempt in (slipped, mended):
        room.submit(attempt, room.slip(attempt))
    for attempt in (right, mended):
        room.submit(attempt, room.right(attempt))
    room.submit(late_slip, room.right(late_slip) | {"y_hat": "7"})

    found = insights.of_set(db, problem_set, clock.now)

    assert (found.graded, found.mean, found.median) == (4, 7, 7)
    assert {band.low: len(band.attempts) for band in found.spread if band.attempts} == {60: 2, 80: 2}
    first, second = found.questions
    assert (first.answered, first.mean, first.right_first_time) == (4, 0.875, 0.25)
    assert [(each.part, each.share) for each in first.first_wrong] == [("z1", 0.5), ("y_hat", 0.25)]
    [mistake] = first.mistakes
    assert (mistake.mistake, [each.attempt_id for each in mistake.attempts]) == (
        "bias_omitted",
        [slipped.id, mended.id],
    )
    assert (second.answered, second.mean) == (0, None)


def test_a_classmates_key_is_flagged_and_honest_slips_are_not(room, db):
    problem_set = room.set(TRACE | {"params": TRACE["params"] | {"sizes": "3-3-2"}})
    source, copier, *others = (room.start(problem_set) for _ in range(8))
    room.submit(copier, room.right(source))
    for attempt in others:
        room.submit(attempt, room.slip(attempt))
        room.submit(attempt, room.right(attempt) | {"y_hat": "0, 1"})
    before = room.points(copier)

    [flag] = flags.of_set(db, problem_set)

    assert (flag.kind, flag.attempt_id, flag.other_attempt_id) == ("copied", copier.id, source.id)
    assert room.points(copier) == before


def test_each_question_is_compared_with_its_own_keys(room, db):
    problem_set = room.set(*[TRACE | {"params": TRACE["params"] | {"sizes": "3-3-2"}}] * 4)
    first, second = room.start(problem_set), room.start(problem_set)
    room.submit(first, room.right(second, 4), number=4)
    room.submit(first, room.right(second, 1), number=3)
    room.submit(second, room.right(first, 2), number=2)

    found = [(flag.number, flag.attempt_id) for flag in flags.of_set(db, problem_set)]

    assert found == [(2, second.id), (4, first.id)]


def test_one_small_number_in_common_with_a_classmate_is_no_flag(room, db):
    problem_set = room.set(TRACE | {"params": TRACE["params"] | {"ask": ["y_hat"]}})
    source, other = room.start(problem_set), room.start(problem_set)

    room.submit(other, {"y_hat": room.right(source)["y_hat"]})

    assert flags.of_set(db, problem_set) == []
