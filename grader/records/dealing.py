"""Giving an attempt its variants, and recording answers to them. Callers hold the standing's lock."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from datetime import datetime

from sqlalchemy.orm import Session
from sqlalchemy.orm.attributes import set_committed_value

from grader import bank
from grader.engine import Variant, derived_seed
from grader.errors import NotFound
from grader.language import _
from grader.records import direct, rules
from grader.records.answers import Answers, Marking, fingerprint
from grader.records.models.sets import SetQuestion
from grader.records.models.work import Attempt, AttemptQuestion, Standing, Submission
from grader.sets import Drawn

Hand = list[tuple[SetQuestion, Drawn]]

log = logging.getLogger(__name__)


def question_of(attempt: Attempt, number: int) -> AttemptQuestion:
    if not 1 <= number <= len(attempt.questions):
        raise NotFound(_("There is no such question."))
    return attempt.questions[number - 1]


def draw(set_questions: Iterable[SetQuestion], seed: int) -> Hand:
    return [(each, drawn) for each in set_questions for drawn in each.plan.draw(derived_seed(seed, each.id))]


def undealt(attempt: Attempt) -> list[SetQuestion]:
    """Questions that were added to the set after the attempt began."""
    dealt = {question.set_question_id for question in attempt.questions}
    return [each for each in attempt.problem_set.questions if each.id not in dealt]


def begin_attempt(db: Session, standing: Standing, seed: int | None, now: datetime) -> Attempt:
    number = len(standing.attempts) + 1
    attempt = direct.insert(db, Attempt, standing_id=standing.id, number=number, seed=seed, started_at=now)
    direct.adopt(standing, "attempts", attempt, "standing")
    set_committed_value(attempt, "questions", [])
    return attempt


def deal(db: Session, attempt: Attempt, hand: Hand) -> None:
    rows = [
        {
            "attempt_id": attempt.id,
            "set_question_id": set_question.id,
            "number": number,
            "variant": drawn.variant.record(),
            "answer_key": drawn.variant.key,
            "params": drawn.params,
            "has_choices": drawn.variant.has_choices,
        }
        for number, (set_question, drawn) in enumerate(hand, len(attempt.questions) + 1)
    ]
    dealt = direct.insert_all(db, AttemptQuestion, rows, unique="number")
    for question, (set_question, _drawn) in zip(dealt, hand, strict=True):
        direct.adopt(attempt, "questions", question, "attempt")
        set_committed_value(question, "set_question", set_question)


def next_variant(question: AttemptQuestion) -> Variant | None:
    """None if the template has been removed or broken since the question was dealt."""
    seed = derived_seed(question.attempt.seed or 0, "again", question.id, question.version)
    try:
        return bank.template(question.variant["template"]).configure(question.params).draw(seed)
    except Exception:
        log.exception("Drawing %s afresh failed.", question.variant["template"])
        return None


def replace_variant(question: AttemptQuestion, variant: Variant) -> None:
    for submission in question.submissions:
        submission.past_variant = submission.variant
    question.variant, question.answer_key = variant.record(), variant.key
    question.has_choices = variant.has_choices
    question.version += 1
    question.draft, question.solution_seen = None, False


def add_submission(
    db: Session,
    question: AttemptQuestion,
    answers: Answers,
    marking: Marking,
    at: datetime,
    source: str,
    key: str | None = None,
) -> Submission:
    """Store an answer and count it. Only one that the student sent, and that was marked, uses a try."""
    uses_try = source == "student" and marking.result is not None
    tries_used = question.tries_used + uses_try
    submission = direct.insert(
        db,
        Submission,
        question_id=question.id,
        try_number=tries_used if uses_try else None,
        tries_allowed=rules.tries_allowed(question),
        idempotency_key=key,
        source=source,
        submitted_at=at,
        version=question.version,
        answers=dict(answers),
        fingerprint=fingerprint(answers),
        **marking.columns(),
    )
    direct.adopt(question, "submissions", submission, "question")
    score = rules.score_after(question.score, submission)
    direct.update(db, question, tries_used=tries_used, score=score, draft=None, draft_saved_at=at)
    return submission
