"""What a student, or their teacher, may see of a set and an attempt. Pages and the API show only this."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, cached_property, lru_cache
from typing import Any, Literal

import orjson
import sqlalchemy as sa
from sqlalchemy.orm import Session
from sqlalchemy.orm.attributes import set_committed_value

from grader.engine import Result, Variant
from grader.errors import Refusal
from grader.records.assignments.models import ProblemSet
from grader.records.attempts import assignment_records, deadlines, keys, rules, submissions
from grader.records.attempts.answers import stored_result
from grader.records.attempts.models import AssignmentRecord, Attempt, AttemptQuestion, Submission
from grader.records.courses.models import Membership
from grader.sets import QuestionPlan
from grader.sets.plan import MAX_TRIES

State = Literal["upcoming", "open", "started", "finished", "missed"]

_SUBMISSIONS = (
    submissions.of_attempt(sa.bindparam("attempt"))
    .order_by(Submission.id)
    .execution_options(populate_existing=True)
)


class _OfVariant:
    _record: dict[str, Any]

    @cached_property
    def variant(self) -> Variant:
        return keys.variant(self._record)

    @property
    def available(self) -> bool:
        return self.variant.template is not keys.UNAVAILABLE


@dataclass(frozen=True)
class SubmissionView(_OfVariant):
    _record: dict[str, Any] = field(repr=False)
    id: int
    number: int
    submitted_at: datetime
    answers: dict[str, Any]
    version: int
    source: str
    late: bool
    faulted: bool
    _marks: dict[str, Any] | None = field(repr=False)

    @cached_property
    def result(self) -> Result | None:
        """None while marks are withheld."""
        return stored_result(self._marks) if self._marks else None


class QuestionView(_OfVariant):
    """Each fact is worked out when it is asked for, since a page often shows one question of many."""

    def __init__(
        self,
        question: AttemptQuestion,
        now: datetime,
        for_staff: bool,
        marks_shown: bool,
        class_is_working: Callable[[], bool],
    ) -> None:
        self._question, self._now, self._for_staff = question, now, for_staff
        self._marks_shown, self._class_is_working = marks_shown, class_is_working
        self.number = question.number

    @cached_property
    def _record(self) -> dict[str, Any]:  # type: ignore[override]
        return keys.current(self._question)

    @property
    def points(self) -> float:
        return self._question.set_question.points

    @property
    def dropped(self) -> bool:
        return self._question.set_question.dropped

    @property
    def version(self) -> int:
        return self._question.version

    @cached_property
    def answers(self) -> dict[str, Any]:
        return rules.latest_answers(self._question)

    @cached_property
    def submissions(self) -> list[SubmissionView]:
        return [submission_view(each, self._for_staff) for each in self._question.submissions]

    @property
    def draft_saved_at(self) -> datetime | None:
        return None if self._question.draft is None else self._question.draft_saved_at

    @property
    def tries_allowed(self) -> int | None:
        """None where there is no limit worth showing."""
        allowed = rules.tries_allowed(self._question)
        return None if allowed == MAX_TRIES else allowed

    @property
    def tries_left(self) -> int:
        return rules.tries_left(self._question)

    @cached_property
    def can_submit(self) -> bool:
        return rules.can_submit(self._question, self._now)

    @property
    def can_give_up(self) -> bool:
        question = self._question
        return self.can_submit and rules.has_solution(question) and not rules.solution_needs_class(question)

    @property
    def solution_shown(self) -> bool:
        return self._for_staff or (self._solution_is_due and not self.solution_waits)

    @property
    def solution_waits(self) -> bool:
        """Whether the solution is held back only because somebody else can still answer."""
        is_due = self._solution_is_due and not self._for_staff
        return is_due and rules.solution_needs_class(self._question) and self._class_is_working()

    @property
    def _solution_is_due(self) -> bool:
        return not self.can_submit and rules.has_solution(self._question)

    @property
    def overridden(self) -> bool:
        return self._question.override is not None

    # The rest tell nothing while marks are withheld.
    @property
    def solved(self) -> bool:
        return self._marks_shown and rules.is_solved(self._question)

    @cached_property
    def earned(self) -> float | None:
        if not self._marks_shown:
            return None
        untouched = self._question.score is None and not self.overridden and self.can_submit
        return None if untouched else rules.earned(self._question)

    @property
    def late_penalty(self) -> float:
        return rules.lost_to_lateness(self._question) if self._marks_shown else 0

    @property
    def comment(self) -> str:
        return self._question.comment if self._marks_shown else ""


@dataclass(frozen=True)
class AttemptView:
    id: int
    number: int
    problem_set: ProblemSet
    student: Membership
    started_at: datetime
    due_at: datetime | None
    deadline: datetime | None
    finished_at: datetime | None
    is_open: bool
    marks_shown: bool
    points: float | None
    max_points: float
    questions: list[QuestionView]
    excused: bool
    # Points for the whole set that staff have given in place of the attempt's, once they may be seen.
    grade_by_hand: float | None
    comment: str

    @property
    def late_penalty(self) -> float:
        return sum(question.late_penalty for question in self.questions)


@dataclass(frozen=True)
class SetView:
    problem_set: ProblemSet
    state: State
    opens_at: datetime | None
    due_at: datetime | None
    closes_at: datetime | None
    time_limit_minutes: int | None
    attempt_id: int | None
    can_start: bool
    points: float | None
    max_points: float
    excused: bool
    comment: str

    @property
    def has_single_try(self) -> bool:
        """Whether a question may have one try although the set gives more."""
        described = (orjson.dumps(each.description) for each in self.problem_set.questions)
        return self.problem_set.tries > 1 and any(map(_has_shared_choice, described))


def student_view(db: Session, attempt: Attempt, now: datetime) -> AttemptView:
    deadlines.catch_up(db, attempt.record, now)
    return _attempt_view(db, attempt, now, for_staff=False)


def staff_view(db: Session, attempt: Attempt, now: datetime) -> AttemptView:
    """With every mark and solution, released or not."""
    deadlines.catch_up(db, attempt.record, now)
    return _attempt_view(db, attempt, now, for_staff=True)


def submission_view(submission: Submission, for_staff: bool = False) -> SubmissionView:
    question = submission.question
    return SubmissionView(
        keys.current(question, submission.variant),
        id=submission.id,
        number=question.number,
        submitted_at=submission.submitted_at,
        answers=submission.answers,
        version=submission.version,
        source=submission.source,
        late=rules.is_late(question.attempt, submission.submitted_at),
        faulted=submission.fault is not None,
        _marks=submission.marks if for_staff or rules.marks_shown(question.attempt) else None,
    )


def overview(db: Session, student: Membership, now: datetime) -> list[SetView]:
    found = {record.problem_set_id: record for record in assignment_records.of_student(db, student)}
    sets = sa.select(ProblemSet).where(ProblemSet.course_id == student.course_id).order_by(ProblemSet.id)
    return [_set_view(db, each, student, found.get(each.id), now) for each in db.scalars(sets).all()]


def set_view(db: Session, problem_set: ProblemSet, student: Membership, now: datetime) -> SetView:
    return _set_view(db, problem_set, student, assignment_records.find(db, problem_set, student), now)


@lru_cache(maxsize=1024)
def _has_shared_choice(description: bytes) -> bool:
    for source in QuestionPlan.model_validate(orjson.loads(description)).sources:
        with suppress(Refusal):
            if source.params_to_redraw() is None and source.draw_one(0, 1).variant.has_choices:
                return True
    return False


def _attempt_view(db: Session, attempt: Attempt, now: datetime, for_staff: bool) -> AttemptView:
    sent: dict[int, list[Submission]] = {question.id: [] for question in attempt.questions}
    if attempt.record.submitted_at is not None:
        for submission in db.scalars(_SUBMISSIONS, {"attempt": attempt.id}):
            sent.setdefault(submission.question_id, []).append(submission)
    for question in attempt.questions:
        set_committed_value(question, "submissions", sent[question.id])
    record, marks_shown = attempt.record, for_staff or rules.marks_shown(attempt)
    by_hand = record.override is not None and marks_shown
    class_is_working = cache(lambda: deadlines.anyone_can_answer(db, attempt.problem_set, now))
    return AttemptView(
        id=attempt.id,
        number=attempt.number,
        problem_set=attempt.problem_set,
        student=attempt.student,
        started_at=attempt.started_at,
        due_at=rules.window_of(attempt.record).due_at,
        deadline=rules.deadline(attempt),
        finished_at=attempt.finished_at,
        is_open=rules.is_open(attempt, now),
        marks_shown=marks_shown,
        points=(rules.points(attempt) or 0) if marks_shown else None,
        max_points=attempt.problem_set.max_points,
        questions=[
            QuestionView(each, now, for_staff, marks_shown, class_is_working) for each in attempt.questions
        ],
        excused=record.excused,
        grade_by_hand=rules.grade(record) if by_hand else None,
        comment=record.comment if by_hand or record.excused else "",
    )


def _set_view(
    db: Session, problem_set: ProblemSet, student: Membership, record: AssignmentRecord | None, now: datetime
) -> SetView:
    if record:
        deadlines.catch_up(db, record, now)
    attempts = record.attempts if record else []
    times = rules.window(problem_set, student, record)
    can_start = rules.may_start(times, record, now)
    state: State
    if attempts:
        state = "finished" if rules.is_complete(attempts[-1]) else "started"
    elif can_start:
        state = "open"
    else:
        state = "missed" if rules.has_passed(times.start_by, now) else "upcoming"
    points, comment = None, ""
    if record and (record.override is None or rules.grade_shown(record)):
        points, comment = rules.grade(record, list(filter(rules.marks_shown, attempts))), record.comment
    return SetView(
        problem_set=problem_set,
        state=state,
        opens_at=times.opens_at,
        due_at=times.due_at,
        closes_at=times.closes_at if attempts else times.start_by,
        time_limit_minutes=times.time_limit_minutes,
        attempt_id=attempts[-1].id if attempts else None,
        can_start=can_start,
        points=points,
        max_points=problem_set.max_points,
        excused=bool(record and record.excused),
        comment=comment,
    )
