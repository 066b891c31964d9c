"""Changing a set for the whole class: the preview, the change itself, and the job that carries it through."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Session

from grader.errors import Conflict, Refusal
from grader.records.assignments import audit_log, effects, problem_sets
from grader.records.assignments.effects import Effect, Effects
from grader.records.assignments.models import ProblemSet
from grader.records.attempts import assignment_records, deadlines, lifecycle, rules
from grader.records.attempts.models import AssignmentRecord
from grader.records.courses.models import Membership, Person
from grader.records.database import lock, transaction
from grader.records.jobs import queue
from grader.records.jobs.models import Job

# Changes the set's loaded rows or refuses, and gives the line for the audit log.
Change = Callable[[Session, ProblemSet, datetime], str]


class Unchanged(Conflict):
    """Things already are as was asked."""


def preview(db: Session, problem_set: ProblemSet, change: Change, now: datetime) -> Effects:
    """What `start` would do to each student. It is the same work, left unwritten."""
    deadlines.sweep(db, now, problem_set.course_id)
    with effects.scratch(db) as old, effects.scratch(db) as new:
        before, after = (problem_sets.find(each, problem_set.id) for each in (old, new))
        _change(new, after, change, now)
        found = []
        ids = assignment_records.ids_in(db, problem_set)
        loaded = (
            assignment_records.batches(session, version, ids, reread_set=False)
            for session, version in ((old, before), (new, after))
        )
        for earlier, later in zip(*loaded, strict=True):
            was = {record.id: effects.of_record(record, now) for record in earlier}
            for record in later:
                if record.id in was and record.student.in_class:
                    lifecycle.advance(record, now)
                    found.append(Effect(record.student, was[record.id], effects.of_record(record, now)))
        enrolled = sa.select(Membership).where(Membership.course_id == before.course_id, Membership.in_class)
        recorded = sa.select(AssignmentRecord.membership_id).where(
            AssignmentRecord.problem_set_id == before.id
        )
        for student in db.scalars(enrolled.where(Membership.id.not_in(recorded))):
            found.append(
                Effect(student, *(effects.state(each, student, None, now) for each in (before, after)))
            )
        ends = rules.has_passed(rules.window(after).start_by, now)
        ends = ends and not any(each.after.working or each.after.attempts_left for each in found)
        releases = ends and after.show_marks == "after-close" and not after.marks_are_out
        return Effects(
            found, before.max_points, after.max_points, after.solutions_opened_at is not None, releases
        )


def start(
    db: Session, actor: Person, problem_set: ProblemSet, change: Change, now: datetime, comment: str = ""
) -> Job:
    """Make the change, which holds from now on. The job brings each student's grade into line with it."""
    comment = audit_log.checked_comment(comment)
    deadlines.sweep(db, now, problem_set.course_id)
    with transaction(db):
        lock(db, problem_set)
        db.expire(problem_set, ["questions"])
        assignment_records.remove_trials(db, problem_set)
        summary = _change(db, problem_set, change, now)
        audit_log.note(db, actor, problem_set, now, summary, comment)
        title, course_id = f"Updating “{problem_set.title}”", problem_set.course_id
        return queue.start(db, update_class, title, actor, course_id, now, set_id=problem_set.id)


def apply(
    db: Session, actor: Person, problem_set: ProblemSet, change: Change, now: datetime, comment: str = ""
) -> None:
    """`start`, and wait for the whole class."""
    queue.finish(db, start(db, actor, problem_set, change, now, comment), now)


@queue.task
def update_class(db: Session, job: Job, now: datetime, set_id: int) -> queue.Steps:
    yield from deadlines.update_class(db, problem_sets.find(db, set_id), now)
    return {}


def note_open_solutions(db: Session, problem_set: ProblemSet, now: datetime) -> None:
    """Record it if the class can read the solutions that wait until everyone has finished."""
    shown = problem_set.marks_are_out and problem_set.show_solutions != "never"
    if shown and not deadlines.anyone_can_answer(db, problem_set, now):
        problem_set.solutions_opened_at = now


def _change(db: Session, problem_set: ProblemSet, change: Change, now: datetime) -> str:
    note_open_solutions(db, problem_set, now)
    summary = change(db, problem_set, now)
    problem_set.max_points = problem_sets.max_points(problem_set)
    if not problem_set.max_points:
        raise Refusal("A set needs one question that counts, so its last question cannot be dropped.")
    problem_set.revision += 1
    return summary
