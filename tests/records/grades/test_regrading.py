"""A regrade passes over marks that would come out the same, and over no others."""

import random

import pytest
import sqlalchemy as sa

from grader import bank
from grader.engine import Variant
from grader.engine.simulation import possible_mistakes, work_through
from grader.records.attempts import basis
from grader.records.attempts.models import Submission
from grader.records.grades import regrading
from tests.coursework import NONSENSE, SUM, TRACE, Classroom


@pytest.fixture
def room(make):
    return Classroom(make)


@pytest.fixture
def marked(monkeypatch):
    """The templates of the answers that are marked."""
    seen, grade = [], Variant.grade
    monkeypatch.setattr(Variant, "grade", lambda self, *a: seen.append(self.template.id) or grade(self, *a))
    return seen


def regrade(room, problem_set):
    return regrading.apply(room.db, room.teacher, problem_set, room.clock.now)


def test_only_the_question_whose_key_was_corrected_is_marked_again(room, marked):
    problem_set = room.set(TRACE, SUM | {"answer": 33})
    attempt = room.start(problem_set)
    room.submit(attempt, room.right(attempt))
    room.submit(attempt, {"answer": "32"}, number=2)
    room.edit(problem_set, TRACE, SUM)
    marked.clear()

    outcome = regrade(room, problem_set)

    assert (outcome.checked, outcome.altered, room.points(attempt)) == (2, 1, 10)
    assert len(marked) == 1 and "forward-pass" not in marked


def test_another_credit_for_follow_through_reaches_the_answers_that_follow_through(room, marked):
    problem_set = room.set(follow_through=0)
    right, slipped, wrong = (room.start(problem_set) for _ in range(3))
    room.submit(right, room.right(right))
    room.submit(slipped, room.slip(slipped))
    room.submit(wrong, NONSENSE)
    room.edit(problem_set, follow_through=1)
    marked.clear()

    regrade(room, problem_set)

    assert ([room.points(each) for each in (right, slipped, wrong)], len(marked)) == ([8, 6, 0], 1)


def test_a_key_that_is_changed_and_changed_back_gives_the_first_marks(room):
    problem_set = room.set(SUM)
    attempt = room.start(problem_set)
    room.submit(attempt, {"answer": "32"})
    points = []
    for answer in (33, 34, 32):
        room.edit(problem_set, SUM | {"answer": answer})
        regrade(room, problem_set)
        points.append(room.points(attempt))

    assert points == [0, 0, 2]


def test_after_an_upgrade_a_mark_that_the_old_program_got_wrong_is_mended(room, db, monkeypatch):
    problem_set = room.set()
    attempt = room.start(problem_set)
    room.submit(attempt, room.right(attempt))
    db.execute(sa.update(Submission).values(score=0.25))
    db.commit()
    monkeypatch.setattr(basis, "_PROGRAM", "the next release")

    assert (regrade(room, problem_set).altered, room.points(attempt)) == (1, 8)


def test_answers_to_a_replaced_question_are_counted_by_every_regrade(room):
    problem_set = room.set(SUM)
    attempt = room.start(problem_set)
    room.edit(problem_set, SUM | {"text": "What is 20 + 13?", "answer": 33}, reworded="new")
    room.submit(attempt, {"answer": "32"})

    assert [regrade(room, problem_set).reworded for _ in range(2)] == [1, 1]


@pytest.mark.parametrize("id_", ["forward-pass", "backprop-step", "model-memory", "batch-forward"])
def test_a_result_says_when_the_credit_for_follow_through_matters(id_):
    rng, said = random.Random(1), set()
    for variant in map(bank.template(id_).configure().draw, range(4)):
        for mistake in possible_mistakes(variant):
            whole = work_through(variant, mistake=mistake) or {}
            answers = {part: each for part, each in whole.items() if rng.random() < 0.8}
            none, full = variant.grade(answers, 0), variant.grade(answers, 1)
            assert none.uses_follow_through or none.to_json() == full.to_json()
            said.add(none.uses_follow_through)

    assert said == {True, False}
