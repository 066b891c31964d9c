"""Submitting answers."""

from __future__ import annotations

from datetime import datetime
from typing import NamedTuple

import orjson
import sqlalchemy as sa
from sqlalchemy.orm import Session

from grader.errors import Refusal, Unreadable
from grader.language import Text, _
from grader.records.attempts import answers as stored
from grader.records.attempts import (
    assigning,
    assignment_records,
    deadlines,
    drafts,
    keys,
    refusals,
    scoring,
)
from grader.records.attempts.answers import Answers, Marking
from grader.records.attempts.models import Attempt, AttemptQuestion, Submission

MAX_KEY_LENGTH = 255
# All of an attempt's answers are read together, so these bound the memory that one student can take.
MAX_ANSWERS_IN_ATTEMPT = 5000
MAX_ATTEMPT_BYTES = 3_000_000
# An answer up to this size is taken whatever the attempt holds already.
SHORT_ANSWER_BYTES = 1000
_REPEATS_KEPT = 20
SET_BY_HAND = _("Your instructor has set the mark for this question, so further answers will not change it.")

_OF_QUESTION = Submission.question_id == sa.bindparam("question")
_LATEST = sa.select(sa.func.max(Submission.id)).where(_OF_QUESTION).correlate(None).scalar_subquery()
_EARLIER = (
    sa.select(Submission, Submission.id == _LATEST)
    .where(
        _OF_QUESTION,
        (Submission.idempotency_key == sa.bindparam("key"))
        | (Submission.fingerprint == sa.bindparam("typed")),
    )
    .order_by(Submission.id)
)


class UnreadableAnswers(Unreadable):
    def __init__(self, parts: dict[str, Text]) -> None:
        super().__init__(_("Part of your answer could not be read, so no try was used."), "answers")
        self.parts = parts


class Submitted(NamedTuple):
    submission: Submission
    # False when this is an earlier submission, sent again.
    fresh: bool = True
    repeated_answer: bool = False

    @property
    def redrawn(self) -> bool:
        return self.submission.version != self.submission.question.version

    @property
    def notice(self) -> Text | None:
        if self.submission.fault:
            return _(
                "Your answer is saved, but a fault of ours kept it from being marked. "
                "No try was used, and your instructor can see it."
            )
        if self.submission.question.override is not None:
            return SET_BY_HAND
        if self.repeated_answer:
            return _("You have already sent this answer, so no try was used.")
        if self.redrawn:
            return _("Your next try has a new version of this question.")
        return None


def of_attempt(attempt_id: int | sa.BindParameter[int]) -> sa.Select[Submission]:
    return sa.select(Submission).join(AttemptQuestion).where(AttemptQuestion.attempt_id == attempt_id)


def form_key(nonce: str, answers: Answers) -> str:
    """The idempotency key of a form. One that is changed and sent again, after Back, is a new submission."""
    stored.check_storable(answers)
    return f"{nonce[:64]}:{stored.fingerprint(answers)}"


def submit(
    db: Session,
    attempt: Attempt,
    number: int,
    answers: Answers,
    now: datetime,
    key: str | None = None,
    version: int | None = None,
) -> Submitted:
    """Mark and record an answer, once for each `key`. `version` is that of the variant which it answers."""
    question = deadlines.current_question(db, attempt, number, now)
    stored.check_storable(answers)
    if key is not None and not (len(key) <= MAX_KEY_LENGTH and key.isprintable()):
        raise Refusal(
            f"An idempotency key is up to {MAX_KEY_LENGTH} printable characters.", "Idempotency-Key"
        )
    if earlier := _admit(db, question, answers, now, key, version):
        is_retry = key in (question.repeats or ())
        if earlier.repeated_answer and key is not None and not is_retry:
            _remember_repeat(db, question, key, earlier.submission)
        if earlier.repeated_answer and question.draft and not is_retry:
            # Otherwise a draft that the student has gone back on would count at the close.
            drafts.save_draft(db, attempt, number, answers, now, version)
        if earlier.repeated_answer and attempt.problem_set.marks_at_once:
            _mark_by_corrected_key(db, earlier.submission, now)
        return earlier

    marking = stored.mark_new(question, answers)
    if version is None and _fits_last_variant(question, answers, marking):
        refusals.check_open(question, question.version - 1, now)
    version = question.version
    if marking.result and (unreadable := marking.result.unreadable):
        drafts.save_draft(db, attempt, number, answers, now, version)
        raise UnreadableAnswers(unreadable)
    if stored.all_blank(answers):
        raise Unreadable(_("Type an answer first. No try was used."), "answers")
    if _is_full(db, attempt, answers):
        drafts.save_draft(db, attempt, number, answers, now, version)
        raise Refusal(
            _(
                "This attempt has no room for more answers of this length. "
                "Yours is kept, and is marked when the attempt ends. No try was used."
            ),
            "answers",
        )

    with assignment_records.holding(db, attempt.record) as changed:
        if changed:
            if earlier := _admit(db, question, answers, now, key, version):
                return earlier
            marking = stored.mark_new(question, answers)
        # Without feedback, sending an answer only saves it.
        at = now if attempt.problem_set.marks_at_once else drafts.given_at(question, answers, now)
        deadlines.keep_on_time_draft(db, question, at)
        submission = assigning.add_submission(question, answers, marking, at, "student", key)
        assigning.renew(question, now)
        scoring.update(db, attempt.record, now, [submission])
    return Submitted(submission)


def _is_full(db: Session, attempt: Attempt, answers: Answers) -> bool:
    if sum(question.tries_used for question in attempt.questions) >= MAX_ANSWERS_IN_ATTEMPT:
        return True
    if len(orjson.dumps(answers)) <= SHORT_ANSWER_BYTES:
        return False
    sizes = (
        sa.func.sum(sa.func.length(sa.cast(each, sa.Text))) for each in (Submission.answers, Submission.marks)
    )
    held = db.execute(of_attempt(attempt.id).with_only_columns(*sizes, maintain_column_froms=True)).one()
    return sum(size or 0 for size in held) > MAX_ATTEMPT_BYTES


def _admit(
    db: Session,
    question: AttemptQuestion,
    answers: Answers,
    now: datetime,
    key: str | None,
    version: int | None,
) -> Submitted | None:
    """Refuse the answer, or give the earlier submission that stands for it, or let it through."""
    similar = []
    if question.draft_saved_at is not None:
        wanted = {"question": question.id, "key": key, "typed": stored.fingerprint(answers)}
        similar = [(submission, is_latest) for submission, is_latest in db.execute(_EARLIER, wanted)]
    for submission, _is_latest in similar:
        if key is not None and submission.idempotency_key == key:
            return Submitted(submission, fresh=False)
    if question.repeats and key in question.repeats:
        return Submitted(db.get_one(Submission, question.repeats[key]), fresh=False, repeated_answer=True)
    refusals.check_open(question, version, now)
    for submission, is_latest in similar:
        # Where the last answer counts, going back to an earlier one is a change.
        counts = is_latest or question.attempt.problem_set.marks_at_once
        if counts and submission.version == question.version and not submission.fault:
            return Submitted(submission, fresh=False, repeated_answer=True)
    return None


def _remember_repeat(db: Session, question: AttemptQuestion, key: str, submission: Submission) -> None:
    """Store the key of a repeated answer, or a late retry would count as going back to that answer."""
    with assignment_records.holding(db, question.attempt.record):
        repeats = [*(question.repeats or {}).items(), (key, submission.id)]
        question.repeats = dict(repeats[-_REPEATS_KEPT:])


def _fits_last_variant(question: AttemptQuestion, answers: Answers, marking: Marking) -> bool:
    """Whether the answer is to numbers that have been replaced. For a choice, saying so would be a hint."""
    if question.version == 1 or question.has_choices or not (question.submissions and marking.result):
        return False
    other = stored.mark_again(question, answers, question.submissions[-1].variant).result
    return other is not None and other.score > marking.result.score


def _mark_by_corrected_key(db: Session, submission: Submission, now: datetime) -> None:
    """Raise the marks of a repeated answer if its key has been corrected, ahead of the regrade."""
    question = submission.question
    if keys.current(question, submission.variant) == submission.variant:
        return
    marking = stored.mark_again(question, submission.answers, submission.variant)
    with assignment_records.holding(db, question.attempt.record):
        if marking.result and marking.result.score > (submission.score or 0):
            assigning.replace_marks(submission, marking)
            deadlines.update(db, question.attempt.record, now, [submission])
