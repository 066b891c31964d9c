"""Giving an attempt its variants, and recording answers to them. Callers hold the standing's lock."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from sqlalchemy.orm import Session

from grader import bank
from grader.engine import Variant, derived_seed
from grader.errors import NotFound
from grader.language import _
from grader.records import rules
from grader.records.answers import Answers, Marking, fingerprint
from grader.records.models.sets import SetQuestion
from grader.records.models.work import Attempt, AttemptQuestion, Submission
from grader.sets import Drawn

Hand = list[tuple[SetQuestion, Drawn]]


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


def deal(attempt: Attempt, hand: Hand) -> None:
    for number, (set_question, drawn) in enumerate(hand, len(attempt.questions) + 1):
        attempt.questions.append(
            AttemptQuestion(
                number=number,
                set_question=set_question,
                variant=drawn.variant.record(),
                answer_key=drawn.variant.key,
                params=drawn.params,
                has_choices=drawn.variant.has_choices,
                version=1,
                tries_used=0,
                submissions=[],
            )
        )


def next_variant(question: AttemptQuestion) -> Variant:
    configured = bank.template(question.variant["template"]).configure(question.params)
    return configured.draw(derived_seed(question.attempt.seed or 0, "again", question.id, question.version))


def replace_variant(question: AttemptQuestion, variant: Variant) -> None:
    for submission in question.submissions:
        submission.past_variant = submission.variant
    question.variant, question.answer_key = variant.record(), variant.key
    question.has_choices = variant.has_choices
    question.version += 1
    question.draft, question.solution_seen = None, False


def add_submission(
    db: Session, question: AttemptQuestion, answers: Answers, marking: Marking, at: datetime, **columns: Any
) -> Submission:
    """Store an answer and count it. Only one that the student sent, and that was marked, uses a try."""
    uses_try = columns["source"] == "student" and marking.result is not None
    question.tries_used += uses_try
    submission = Submission(
        question=question,
        try_number=question.tries_used if uses_try else None,
        tries_allowed=rules.tries_allowed(question),
        submitted_at=at,
        version=question.version,
        answers=dict(answers),
        fingerprint=fingerprint(answers),
        **marking.columns(),
        **columns,
    )
    db.add(submission)
    question.score = rules.score_after(question.score, submission)
    question.draft, question.draft_saved_at = None, at
    standing = question.attempt.standing
    standing.submitted_at = max(at, standing.submitted_at or at)
    return submission
