"""Giving an attempt its variants, and recording answers to them. Callers hold the standing's lock."""

from __future__ import annotations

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
        past_variant=None,
        answers=dict(answers),
        fingerprint=fingerprint(answers),
        **marking.columns(),
    )
    set_committed_value(submission, "question", question)
    if "submissions" in vars(question):
        set_committed_value(question, "submissions", [*question.submissions, submission])
    score = rules.score_after(question.score, submission)
    direct.update(db, question, tries_used=tries_used, score=score, draft=None, draft_saved_at=at)
    return submission
