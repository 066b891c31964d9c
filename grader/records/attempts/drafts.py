"""Draft answers in an attempt: what a student has typed and not yet submitted, and what came too late."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy.orm import Session

from grader.engine import Preview
from grader.language import _
from grader.records.attempts import answers as stored
from grader.records.attempts import assignment_records, deadlines, keys, refusals, rules
from grader.records.attempts.answers import Answers
from grader.records.attempts.models import Attempt, AttemptQuestion
from grader.records.draft_answers import Draft, Edit, counter_at


class KeptAsLate(refusals.Closed):
    def __init__(self) -> None:
        super().__init__(
            _("This attempt has ended, so this answer counts only if your instructor accepts it.")
        )


class LateAnswer(NamedTuple):
    answers: dict[str, Any]
    received_at: datetime
    # By the counters, and so only the device's own word. None if it sent none.
    typed_at: datetime | None


def late_answer(question: AttemptQuestion) -> LateAnswer | None:
    late = question.late_answer
    if not late or late["version"] != question.version:
        return None
    typed_at = datetime.fromtimestamp(late["typed_at"] / 1000, UTC) if late["typed_at"] else None
    return LateAnswer(late["answers"], datetime.fromisoformat(late["received_at"]), typed_at)


def current(question: AttemptQuestion) -> Draft:
    """The newest that the student has typed, whether it is a draft, was submitted or came late."""
    counters, late = dict(question.draft_counters or {}), late_answer(question)
    sent = rules.last_sent(question) if question.draft is None else None
    if sent and sent.source == "student":
        # A submission brings no counters, and still comes after all that was typed before it.
        counters |= {part: max(counters.get(part, 0), counter_at(sent.submitted_at)) for part in sent.answers}
    return Draft(dict(late.answers if late else rules.latest_answers(question)), counters)


def save_draft(
    db: Session, attempt: Attempt, number: int, answers: Answers, now: datetime, version: int | None = None
) -> dict[str, Preview]:
    """Replace the whole draft. Returns how each part reads, which says nothing of its marks."""
    question = deadlines.current_question(db, attempt, number, now)
    stored.check_storable(answers)
    refusals.check_open(question, version, now)
    version, previews = question.version, stored.read(keys.current(question), answers)
    with assignment_records.holding(db, attempt.record):
        refusals.check_open(question, version, now)
        _store(db, question, current(question).edited(Edit(answers), now), now)
    return previews


def save_edit(
    db: Session, attempt: Attempt, number: int, edit: Edit, now: datetime, version: int | None = None
) -> Draft:
    """Save the parts that were changed. Once the attempt has ended, they are kept for staff to see."""
    question = deadlines.current_question(db, attempt, number, now)
    if not edit.changed:
        return current(question)
    version = version or question.version
    with assignment_records.holding(db, attempt.record):
        draft = current(question).edited(edit, now)
        stored.check_storable(draft.answers)
        if version != question.version or attempt.student.withdrawn:
            refusals.check_open(question, version, now)
        if draft.answers == rules.latest_answers(question):
            question.draft_counters, question.late_answer = draft.counters, None
        elif rules.is_open(attempt, now):
            refusals.check_open(question, version, now)
            _store(db, question, draft, now)
        else:
            _store_late(question, draft, edit, now)
    if late_answer(question):
        raise KeptAsLate
    return draft


def given_at(question: AttemptQuestion, answers: Answers, now: datetime) -> datetime:
    """The time at which the answer counts. One that equals a draft saved before the due time is not late."""
    attempt, draft, saved_at = question.attempt, question.draft, question.draft_saved_at
    if draft and saved_at and rules.is_late(attempt, now) and not rules.is_late(attempt, saved_at):
        return saved_at if stored.fingerprint(draft) == stored.fingerprint(answers) else now
    return now


def _store(db: Session, question: AttemptQuestion, draft: Draft, now: datetime) -> None:
    at = given_at(question, draft.answers, now)
    deadlines.keep_on_time_draft(db, question, at)
    question.store_draft(draft)
    question.draft_saved_at = at


def _store_late(question: AttemptQuestion, draft: Draft, edit: Edit, now: datetime) -> None:
    earlier, question.draft_counters = late_answer(question), draft.counters
    if earlier is None or earlier.answers != draft.answers:
        newest = max(counter or 0 for counter in (edit.changed or {}).values())
        question.late_answer = {
            "answers": draft.answers,
            "version": question.version,
            "received_at": now.isoformat(),
            "typed_at": min(newest, counter_at(now)),
        }
