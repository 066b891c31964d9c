"""Accepting an answer that reached the server after its attempt had ended."""

from __future__ import annotations

from datetime import datetime

from sqlalchemy.orm import Session

from grader.errors import Conflict
from grader.records.assignments import audit_log
from grader.records.attempts import answers, assigning, assignment_records, deadlines, drafts, rules
from grader.records.attempts.models import Attempt
from grader.records.courses.models import Person


def accept(
    db: Session, actor: Person, attempt: Attempt, number: int, fingerprint: str, now: datetime
) -> None:
    """Count it as if it had come at the attempt's last moment. `fingerprint` is of what staff have read."""
    question = deadlines.current_question(db, attempt, number, now)
    with assignment_records.holding(db, attempt.record):
        late = drafts.late_answer(question)
        if late is None or attempt.finished_at is None:
            raise Conflict("This question has no late answer to accept now.")
        if answers.fingerprint(late.answers) != fingerprint:
            raise Conflict("More has arrived from the student since you opened this page. Read it first.")
        before, marking = rules.earned(question), answers.mark_again(question, late.answers)
        submission = assigning.add_submission(question, late.answers, marking, attempt.finished_at, "late")
        question.late_answer = None
        deadlines.update(db, attempt.record, now, [submission])
        summary = f"Late answer {number} accepted: from {before:g} to {rules.earned(question):g} points"
        audit_log.note(db, actor, attempt.problem_set, now, summary, "", attempt.student)
