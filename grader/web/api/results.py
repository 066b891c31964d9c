"""Reviewing attempts and changing their marks, for staff."""

from __future__ import annotations

from contextlib import suppress
from datetime import datetime
from typing import Any

from apiflask import APIBlueprint
from flask import g
from pydantic import AliasPath, Field

from grader.records.assignments import audit_log, editing, revisions
from grader.records.assignments.revisions import Unchanged
from grader.records.attempts import assignment_records, attempts, deadlines, views
from grader.records.attempts.models import AssignmentRecord, Attempt, AuditEntry
from grader.records.courses import people
from grader.records.courses.models import Role
from grader.records.grades import overrides, regrading
from grader.web.api import In, Out, Paging, StudentId, list_of, page
from grader.web.api.attempt_replies import AttemptOut, SubmissionOut, attempt_reply, submission_reply
from grader.web.api.attempts import ATTEMPT, QUESTION
from grader.web.api.problem_sets import SET, SetOut, described
from grader.web.auth import access

blueprint = APIBlueprint("results", __name__, tag="Results")


class AttemptSummaryOut(Out):
    id: int
    student_id: StudentId
    number: int
    started_at: datetime
    finished_at: datetime | None


class ReviewedSubmissionOut(SubmissionOut):
    given: dict[str, Any] = Field(description="As it was shown at the time.")


class ReviewOut(AttemptOut):
    submissions: list[ReviewedSubmissionOut]


class CommentIn(In):
    comment: str = ""


class OverrideIn(CommentIn):
    points: float | None = Field(description="Null goes back to the automatic mark.")


class SetGradeIn(CommentIn):
    student_id: str
    points: float | None = Field(None, description="Left out and not excused, the student's attempts count.")
    excused: bool = False


class SetGradeOut(Out):
    points: float | None
    excused: bool


class DropIn(CommentIn):
    dropped: bool = True


class GradeChangeOut(Out):
    student_id: StudentId
    attempt_id: int
    before: float | None
    after: float | None


class RegradeOut(Out):
    checked: int
    failed: int
    reworded: int = Field(description="Answers that keep an old key, as a new question has replaced theirs.")
    lowered: int
    changes: list[GradeChangeOut]


class ChangeOut(Out):
    at: datetime
    actor_name: str
    student_id: str | None = Field(None, validation_alias=AliasPath("student", "student_id"))
    summary: str
    comment: str


def _review(attempt: Attempt) -> dict[str, Any]:
    view = views.staff_view(g.db, attempt, g.now)
    sent = (each for question in view.questions for each in question.submissions)
    submissions = [submission_reply(each) | {"given": each.variant.given} for each in sent]
    return attempt_reply(view) | {"submissions": submissions}


@blueprint.get(f"{SET}/attempts")
@blueprint.input(Paging, location="query", arg_name="paging")
@blueprint.output(list_of(AttemptSummaryOut))
def list_attempts(set_id: int, paging: Paging) -> dict[str, Any]:
    """List the attempts at a set."""
    problem_set = access.set_for(set_id, Role.ASSISTANT)
    deadlines.sweep(g.db, g.now, problem_set.course_id)
    return page(attempts.of_set(problem_set), Attempt.id, paging)


@blueprint.get(f"{ATTEMPT}/review")
@blueprint.output(ReviewOut)
def review_attempt(attempt_id: int) -> dict[str, Any]:
    """Get an attempt with every submission, mark and solution, released or not. Not for its student."""
    return _review(access.attempt_for(attempt_id, Role.ASSISTANT))


@blueprint.put(f"{QUESTION}/override")
@blueprint.input(OverrideIn, arg_name="body")
@blueprint.output(ReviewOut)
def override_mark(attempt_id: int, number: int, body: OverrideIn) -> dict[str, Any]:
    """Set a question's points by hand. The student sees the comment."""
    attempt = access.attempt_for(attempt_id, Role.ASSISTANT)
    with suppress(Unchanged):
        overrides.override(g.db, access.signed_in_person(), attempt, number, body.points, body.comment, g.now)
    return _review(attempt)


@blueprint.put(f"{SET}/grade")
@blueprint.input(SetGradeIn, arg_name="body")
@blueprint.output(SetGradeOut)
def set_grade(set_id: int, body: SetGradeIn) -> AssignmentRecord | SetGradeOut:
    """Give a student points for the whole set, or excuse them. They need not have started."""
    problem_set, actor = access.set_for(set_id, Role.ASSISTANT), access.signed_in_person()
    student = people.student(g.db, problem_set.course_id, body.student_id)
    with suppress(Unchanged):
        overrides.set_grade(g.db, actor, problem_set, student, g.now, body.points, body.excused, body.comment)
    return assignment_records.find(g.db, problem_set, student) or SetGradeOut(points=None, excused=False)


@blueprint.put(f"{SET}/questions/<int:question_id>/dropped")
@blueprint.input(DropIn, arg_name="body")
@blueprint.output(SetOut)
def drop_question(set_id: int, question_id: int, body: DropIn) -> dict[str, Any]:
    """Take a question out of everyone's marks, or put it back."""
    problem_set, actor = access.set_for(set_id, Role.INSTRUCTOR), access.signed_in_person()
    with suppress(Unchanged):
        revisions.apply(
            g.db, actor, problem_set, editing.drop(question_id, body.dropped), g.now, body.comment
        )
    return described(problem_set)


@blueprint.get(f"{SET}/regrade")
@blueprint.output(RegradeOut)
def preview_regrade(set_id: int) -> regrading.Regrade:
    """See whose grades a regrade would change."""
    return regrading.preview(g.db, access.set_for(set_id, Role.ASSISTANT), g.now)


@blueprint.post(f"{SET}/regrade")
@blueprint.input(CommentIn, arg_name="body")
@blueprint.output(RegradeOut)
def regrade(set_id: int, body: CommentIn) -> regrading.Regrade:
    """Bring every stored answer's marks up to date. Marks that were set by hand stay."""
    return regrading.apply(
        g.db, access.signed_in_person(), access.set_for(set_id, Role.INSTRUCTOR), g.now, body.comment
    )


@blueprint.get(f"{SET}/changes")
@blueprint.input(Paging, location="query", arg_name="paging")
@blueprint.output(list_of(ChangeOut))
def list_changes(set_id: int, paging: Paging) -> dict[str, Any]:
    """List who changed what about a set and its marks."""
    return page(audit_log.of_set(access.set_for(set_id, Role.ASSISTANT)), AuditEntry.id, paging)
