"""Marking stored answers again, after a key, a template or the credit for follow-through has changed.

Marks that were set by hand stay as they are, and those whose `basis` still holds are passed over.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import Session

from grader.records.assignments import audit_log, effects, problem_sets
from grader.records.assignments.models import ProblemSet
from grader.records.attempts import (
    answers,
    assigning,
    assignment_records,
    basis,
    deadlines,
    keys,
    lifecycle,
    rules,
    scoring,
)
from grader.records.attempts.answers import Marking
from grader.records.attempts.models import AssignmentRecord, Attempt, AttemptQuestion, Submission
from grader.records.courses.models import Membership, Person
from grader.records.database import ROWS_AT_ONCE
from grader.records.jobs import queue
from grader.records.jobs.models import Job


class GradeChange(NamedTuple):
    student: Membership
    before: float | None
    after: float | None
    attempt_id: int


@dataclass
class Counts:
    checked: int = 0
    # Submissions on which the grader failed this time. They keep the marks that they had.
    failed: int = 0
    # Answers to a question that has since been replaced. They keep its key.
    reworded: int = 0
    # Answers whose marks or messages are not as they were.
    altered: int = 0


@dataclass
class Regrade(Counts):
    """Withdrawn students are regraded too, in case they come back, but are not counted."""

    changes: list[GradeChange] = field(default_factory=list)

    @property
    def lowered(self) -> int:
        return sum((change.after or 0) < (change.before or 0) for change in self.changes)


def preview(db: Session, problem_set: ProblemSet, now: datetime) -> Regrade:
    """What `start` would do. It is the same work, left unwritten."""
    deadlines.sweep(db, now, problem_set.course_id)
    holding = basis.holding_now(problem_set)
    outcome, ids = Regrade(checked=_count(db, problem_set)), _ids_to_regrade(db, problem_set, holding)
    with effects.scratch(db) as scratch:
        for batch in assignment_records.batches(scratch, problem_sets.find(scratch, problem_set.id), ids):
            for record in batch:
                if record.student.in_class:
                    _regrade(record, _mark([record], holding), outcome, now)
                    outcome.changes += filter(None, [_change(record)])
    return outcome


def start(db: Session, actor: Person, problem_set: ProblemSet, now: datetime, comment: str = "") -> Job:
    comment, title = audit_log.checked_comment(comment), f"Regrading “{problem_set.title}”"
    deadlines.sweep(db, now, problem_set.course_id)
    return queue.start(
        db, regrade_class, title, actor, problem_set.course_id, now, set_id=problem_set.id, comment=comment
    )


def apply(db: Session, actor: Person, problem_set: ProblemSet, now: datetime, comment: str = "") -> Regrade:
    """`start`, and wait for the outcome."""
    result = queue.finish(db, start(db, actor, problem_set, now, comment), now)
    enrolled = sa.select(Membership).where(Membership.course_id == problem_set.course_id)
    changed = {id_ for id_, *_rest in result["changes"]}
    found = db.scalars(enrolled.execution_options(yield_per=ROWS_AT_ONCE)) if changed else ()
    students = {student.id: student for student in found if student.id in changed}
    changes = [GradeChange(students[id_], *rest) for id_, *rest in result["changes"] if id_ in students]
    return Regrade(**result["counts"], changes=changes)


@queue.task
def regrade_class(db: Session, job: Job, now: datetime, set_id: int, comment: str) -> queue.Steps:
    """Short transactions, between which students go on submitting."""
    problem_set, actor = problem_sets.find(db, set_id), job.person
    holding = basis.holding_now(problem_set)
    ids = [each for each in _ids_to_regrade(db, problem_set, holding) if each > job.state.get("after", 0)]
    counts = Counts(**job.state.get("counts", {"checked": _count(db, problem_set)}))
    done, total = job.done, job.done + len(ids)
    changes: list[Any] = job.state.setdefault("changes", [])
    for batch in assignment_records.batches(db, problem_set, ids):
        markings = _mark(batch, holding)
        with assignment_records.holding(db, *batch) as changed:
            markings, graded = _mark(batch, holding) if changed else markings, {}
            for record in batch:
                tally = counts if record.student.in_class else Counts()
                graded[record] = _regrade(record, markings, tally, now)
                if change := _change(record):
                    summary = f"Regraded from {change.before or 0:g} to {audit_log.points(change.after or 0)}"
                    audit_log.note(db, actor, problem_set, now, summary, comment, record.student)
                    changes += [[record.membership_id, *change[1:]]] if record.student.in_class else []
                job.state["after"] = record.id
            scoring.update_all(db, graded, now)
        job.state["counts"], done = asdict(counts), done + len(batch)
        yield done, total
    message = "No mark was different, so the regrade changed nothing."
    if counts.altered or changes:
        audit_log.note(db, actor, problem_set, now, "Regraded the set", comment)
        message = f"The set is regraded. Grades changed: {len(changes):,}."
    return {"message": message, "counts": asdict(counts), "changes": changes}


def _regrade(
    record: AssignmentRecord, markings: dict[int, Marking], counts: Counts, now: datetime
) -> list[Submission]:
    """Gives the submissions whose score moved."""
    graded = []
    for submission in (each for each in _submissions(record) if each.id in markings):
        marking, score = markings[submission.id], submission.score
        counts.reworded += keys.is_replaced(submission.question.set_question, submission.variant)
        if marking.result is None:
            counts.failed += 1
            continue
        counts.altered += assigning.replace_marks(submission, marking)
        if submission.score != score:
            graded.append(submission)
    return graded + lifecycle.advance(record, now)


def _change(record: AssignmentRecord) -> GradeChange | None:
    after, attempt = rules.grade(record), rules.counted_attempt(record.attempts)
    if attempt is None or after == record.points:
        return None
    return GradeChange(record.student, record.points, after, attempt.id)


def _ids_to_regrade(db: Session, problem_set: ProblemSet, holding: set[str]) -> Sequence[int]:
    stale = Submission.basis.is_(None) | Submission.basis.not_in(holding)
    ids = _of_set(problem_set, AssignmentRecord.id).where(stale).distinct().order_by(AssignmentRecord.id)
    return db.scalars(ids).all()


def _count(db: Session, problem_set: ProblemSet) -> int:
    return db.scalar(_of_set(problem_set, sa.func.count()).join(Membership).where(Membership.in_class)) or 0


def _of_set(problem_set: ProblemSet, column: Any) -> sa.Select[int]:
    submissions = sa.select(column).select_from(Submission).join(AttemptQuestion).join(Attempt)
    return submissions.join(AssignmentRecord).where(AssignmentRecord.problem_set_id == problem_set.id)


def _mark(records: Sequence[AssignmentRecord], holding: set[str]) -> dict[int, Marking]:
    stale = [each for record in records for each in _submissions(record) if each.basis not in holding]
    # As for drafts, one question after another is the quicker order.
    stale.sort(key=lambda each: each.question.number)
    return {each.id: answers.mark_again(each.question, each.answers, each.variant) for each in stale}


def _submissions(record: AssignmentRecord) -> Iterator[Submission]:
    return (
        each for attempt in record.attempts for question in attempt.questions for each in question.submissions
    )
