import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import sqlalchemy as sa

from grader.engine import Variant
from grader.errors import NotFound, Refusal, Unreadable
from grader.records.attempts import attempts, submissions, views
from grader.records.attempts.answers import MAX_ANSWERS_BYTES
from grader.records.attempts.models import Submission
from grader.records.attempts.refusals import Closed, NoTriesLeft, Stale
from grader.records.attempts.submissions import UnreadableAnswers
from grader.records.courses import people
from grader.records.database import open_session
from tests.coursework import CHOICE, NONSENSE, PINNED_TRACE, REASON, SUM, TRACE, Classroom, reason


@pytest.fixture
def room(make):
    return Classroom(make)


def together(engine, attempt, jobs):
    """Run each job in a session of its own, every one having read the attempt before any writes."""
    sessions = [open_session(engine) for _ in jobs]
    loaded = [attempts.find(session, attempt.id) for session in sessions]

    def run(job, session, attempt):
        with session:
            try:
                return job(session, attempt)
            except Refusal as refusal:
                return refusal

    with ThreadPoolExecutor(len(jobs)) as pool:
        return list(pool.map(run, jobs, sessions, loaded))


def test_homework_keeps_the_best_try(room):
    attempt = room.start(room.set())

    room.submit(attempt, room.slip(attempt))
    room.submit(attempt, NONSENSE)

    assert room.points(attempt) == 6
    assert room.view(attempt).questions[0].tries_left == 1


def test_an_exam_keeps_the_last_answer_even_if_it_was_sent_before(room):
    attempt = room.start(room.exam())

    for answers in (NONSENSE, room.right(attempt), NONSENSE):
        assert room.submit(attempt, answers).fresh

    assert room.points(attempt) == 0


def test_no_answer_is_taken_after_the_last_try(room):
    attempt = room.start(room.set(tries=1))
    room.submit(attempt, NONSENSE)

    with pytest.raises(NoTriesLeft):
        room.submit(attempt, room.right(attempt))


def test_a_repeated_key_gets_the_first_result_even_after_the_close(room, clock):
    attempt = room.start(room.set(tries=1, time_limit_minutes=5))
    first = room.submit(attempt, NONSENSE, key="k")
    clock.advance(minutes=6)

    again = room.submit(attempt, {"z1": "1, 1"}, key="k")

    assert (again.submission.id, again.fresh) == (first.submission.id, False)


def test_copies_of_one_request_at_once_are_recorded_once(room, engine, clock):
    attempt = room.start(room.set())

    outcomes = together(
        engine, attempt, [lambda db, a: submissions.submit(db, a, 1, NONSENSE, clock.now, "k")] * 6
    )

    assert sorted(outcome.fresh for outcome in outcomes) == [False] * 5 + [True]
    assert len(room.view(attempt).questions[0].submissions) == 1


def test_different_answers_at_once_do_not_pass_the_limit_of_tries(room, engine, clock):
    attempt = room.start(room.set(tries=2))
    jobs = [lambda db, a, n=n: submissions.submit(db, a, 1, {"z1": f"{n}, 9"}, clock.now) for n in range(6)]

    outcomes = together(engine, attempt, jobs)

    assert sum(isinstance(outcome, NoTriesLeft) for outcome in outcomes) == 4
    assert len(room.view(attempt).questions[0].submissions) == 2


def test_answers_to_two_questions_at_once_both_reach_the_grade(room, engine, clock):
    attempt = room.start(room.set(SUM, SUM))
    jobs = [lambda db, a, n=n: submissions.submit(db, a, n, {"answer": "32"}, clock.now) for n in (1, 2)]

    together(engine, attempt, jobs)

    assert room.points(attempt) == 4


@pytest.mark.parametrize("try_number", [1, 3])
def test_the_database_itself_refuses_a_doubled_or_surplus_try(room, db, try_number):
    attempt = room.start(room.set(tries=2))
    room.submit(attempt, NONSENSE)
    row = dict(db.execute(sa.select(Submission.__table__)).mappings().one())

    with pytest.raises(sa.exc.IntegrityError):
        db.execute(sa.insert(Submission), row | {"id": row["id"] + 1, "try_number": try_number})


def test_the_same_wrong_answer_again_costs_nothing_and_says_so(room):
    attempt = room.start(room.set())
    room.submit(attempt, {"z1": "9.4, 9"})
    room.submit(attempt, NONSENSE)

    again = room.submit(attempt, {"z1": " 9.4,  9 ", "a1": ""})

    assert "no try was used" in str(again.notice)
    assert room.view(attempt).questions[0].tries_left == 1
    assert room.submit(attempt, {"z1": "9.40, 9"}).fresh


def test_a_form_that_is_changed_after_back_is_a_new_submission():
    assert submissions.form_key("n", {"z1": "1"}) == submissions.form_key("n", {"z1": "1 "})
    assert submissions.form_key("n", {"z1": "1"}) != submissions.form_key("n", {"z1": "2"})


def test_an_unreadable_answer_uses_no_try_and_is_kept_as_the_draft(room):
    attempt = room.start(room.set())
    answers = room.right(attempt) | {"a1": "oops"}

    with pytest.raises(UnreadableAnswers) as refused:
        room.submit(attempt, answers)

    question = room.view(attempt).questions[0]
    assert list(refused.value.parts) == ["a1"]
    assert (question.tries_left, question.submissions, question.answers) == (3, [], answers)


@pytest.mark.parametrize(
    ("answers", "refusal", "words"),
    [
        ({"z1": " "}, Unreadable, "Type an answer"),
        ({"z9": "1"}, Refusal, "z9"),
        ({"z1": "1" * MAX_ANSWERS_BYTES}, Refusal, "too long"),
        ({"z1": "\ud800"}, Refusal, "neither text nor a number"),
    ],
)
def test_an_answer_that_cannot_be_marked_uses_no_try(room, answers, refusal, words):
    attempt = room.start(room.set())

    with pytest.raises(refusal, match=words):
        room.submit(attempt, answers)

    assert room.view(attempt).questions[0].tries_left == 3


@pytest.mark.parametrize("number", [0, 2, -1])
def test_a_question_that_the_attempt_lacks_is_not_found(room, number):
    with pytest.raises(NotFound):
        room.submit(room.start(room.set()), NONSENSE, number)


def test_a_choice_is_drawn_afresh_after_a_wrong_try_and_the_old_tab_is_recognised(room):
    attempt = room.start(room.set(REASON))
    first = room.given(attempt)

    assert room.submit(attempt, reason(first, right=False), version=1).redrawn
    with pytest.raises(Stale):
        room.submit(attempt, reason(first), version=1)

    question = room.view(attempt).questions[0]
    assert (question.version, question.tries_left, question.answers) == (2, 2, {})
    assert question.submissions[0].variant.given == first
    assert room.submit(attempt, reason(question.variant.given)).submission.score == 1


def test_an_exam_keeps_its_choices_so_that_nothing_betrays_a_wrong_one(room):
    attempt = room.start(room.exam(REASON))

    outcome = room.submit(attempt, reason(room.given(attempt), right=False))

    assert (outcome.redrawn, outcome.notice) == (False, None)


def test_a_choice_that_cannot_be_drawn_afresh_has_one_try(room):
    attempt = room.start(room.set(CHOICE, tries=3))
    room.submit(attempt, {"answer": "a"})

    with pytest.raises(NoTriesLeft):
        room.submit(attempt, {"answer": "b"})


def test_a_fault_in_the_grader_keeps_the_answer_and_uses_no_try(room, monkeypatch):
    attempt = room.start(room.set())
    answers = room.right(attempt)
    with monkeypatch.context() as broken:
        broken.setattr(Variant, "grade", lambda *_: 1 / 0)
        outcome = room.submit(attempt, answers)

    question = room.view(attempt).questions[0]
    assert "fault of ours" in str(outcome.notice)
    assert (question.tries_left, question.answers, room.points(attempt)) == (3, answers, None)
    assert room.submit(attempt, answers).submission.score == 1


def test_the_deadline_itself_is_too_late(room, clock):
    attempt = room.start(room.set(closes=clock.now + timedelta(hours=1)))
    clock.advance(hours=1, microseconds=-1)
    room.submit(attempt, NONSENSE)
    clock.advance(microseconds=1)

    for send in (room.submit, room.draft):
        with pytest.raises(Closed):
            send(attempt, {"z1": "1, 1"})


def test_a_submission_that_loses_the_race_with_handing_in_is_refused(room, engine, clock):
    attempt = room.start(room.exam())
    with open_session(engine) as other:
        read_before = attempts.find(other, attempt.id)
        room.hand_in(attempt)

        with pytest.raises(Closed):
            submissions.submit(other, read_before, 1, NONSENSE, clock.now)


def test_only_what_a_late_try_gains_is_penalised(room, clock):
    problem_set = room.set(due=clock.now + timedelta(hours=1), late_penalty_percent=50)
    punctual, late = room.start(problem_set), room.start(problem_set)
    room.submit(punctual, room.slip(punctual))
    clock.advance(hours=2)

    for attempt in (punctual, late):
        room.submit(attempt, room.right(attempt))

    assert (room.points(punctual), room.points(late)) == (7, 4)
    assert room.view(late).questions[0].solved
    assert views.set_view(room.db, problem_set, late.student, clock.now).state == "finished"


def test_follow_through_earns_the_credit_that_the_set_gives(room):
    attempt = room.start(room.set(PINNED_TRACE, follow_through=0.5))

    room.submit(attempt, room.slip(attempt))

    assert room.points(attempt) == 3


def test_a_draft_is_saved_after_the_servers_clock_has_stepped_back(room, clock):
    attempt = room.start(room.exam())
    clock.advance(minutes=10)
    room.draft(attempt, {"z1": "first"})
    clock.advance(minutes=-5)

    room.draft(attempt, {"z1": "second"})

    assert room.view(attempt).questions[0].answers == {"z1": "second"}


def test_a_submission_takes_few_statements_however_much_came_before(room, db, clock, queries):
    attempt = room.start(room.set(*[TRACE] * 5, tries=10))
    for n in range(5):
        room.submit(attempt, {"z1": f"{n}, 9"})
    answers = room.right(attempt)
    db.expunge_all()

    with queries() as seen:
        submissions.submit(db, attempts.find(db, attempt.id), 1, answers, clock.now, "k")

    assert len(seen) <= 7


def test_no_statement_of_a_submission_reads_a_whole_table(room, db, engine, clock):
    attempt = room.start(room.set())
    room.submit(attempt, NONSENSE)
    answers, run = room.right(attempt), []

    def note(connection, cursor, statement, parameters, *_):
        run.append((statement, parameters))

    sa.event.listen(engine, "before_cursor_execute", note)
    room.submit(attempt, answers, key="k")
    sa.event.remove(engine, "before_cursor_execute", note)

    execute, explain = db.connection().exec_driver_sql, "EXPLAIN QUERY PLAN"
    if engine.dialect.name == "postgresql":
        # It would rightly scan tables this small, unless there is no index to use.
        execute("SET LOCAL enable_seqscan = off")
        explain = "EXPLAIN"
    steps = [step[-1] for statement, values in run for step in execute(f"{explain} {statement}", values)]
    assert steps
    assert [step for step in steps if re.search("^SCAN|AUTOMATIC|Seq Scan", step)] == []


def test_the_key_of_a_repeated_answer_keeps_its_result_too(room):
    attempt = room.start(room.exam(SUM))
    first = room.submit(attempt, {"answer": "31"}, key="first").submission.id
    room.submit(attempt, {"answer": "31"}, key="again")
    room.submit(attempt, {"answer": "32"}, key="corrected")

    retried = room.submit(attempt, {"answer": "31"}, key="again")

    assert (retried.submission.id, retried.fresh, room.points(attempt)) == (first, False, 2)


def test_no_answer_is_taken_for_a_student_who_has_been_withdrawn(room, db):
    attempt = room.start(room.set(SUM))
    people.withdraw(db, attempt.student)

    with pytest.raises(Closed, match="no longer in this course"):
        room.submit(attempt, {"answer": "32"})


def test_a_right_choice_is_not_drawn_afresh_because_another_part_is_wrong(room):
    attempt = room.start(room.set({"template": "find-the-bug"}))
    line = room.view(attempt).questions[0].variant.key["line"]

    outcome = room.submit(attempt, {"line": line})

    assert (outcome.submission.score < 1, outcome.redrawn) == (True, False)


def test_an_answer_to_numbers_that_were_replaced_uses_no_try_though_it_names_no_version(room):
    homework = room.set(tries=1)
    attempt = room.start(homework)
    old = room.right(attempt)
    room.submit(attempt, NONSENSE)
    room.edit(homework, tries=2)

    with pytest.raises(Stale):
        room.submit(attempt, old)


def test_six_sixths_are_exactly_one_point(room):
    attempt = room.start(room.set(*[SUM | {"points": 1 / 6}] * 6))

    for number in range(1, 7):
        room.submit(attempt, {"answer": "32"}, number)

    assert (room.points(attempt), attempt.problem_set.max_points) == (1, 1)
