"""Assigning variants to an attempt, and recording answers to them."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from datetime import datetime
from typing import Any, cast

import sqlalchemy as sa
from sqlalchemy.orm import Session, object_session

from grader import bank
from grader.engine import Result, Variant, derived_seed
from grader.errors import NotFound, Refusal
from grader.language import _
from grader.records.assignments.models import SetQuestion
from grader.records.attempts import keys, rules
from grader.records.attempts.answers import Answers, Marking, fingerprint
from grader.records.attempts.models import AssignmentRecord, Attempt, AttemptQuestion, Submission
from grader.sets import Drawn, Source

# None stands for a question whose template cannot be loaded.
Draws = list[tuple[SetQuestion, Drawn | None]]

log = logging.getLogger(__name__)


def question_of(attempt: Attempt, number: int) -> AttemptQuestion:
    if not 1 <= number <= len(attempt.questions):
        raise NotFound(_("There is no such question."))
    return attempt.questions[number - 1]


def can_be_loaded(source: Source) -> bool:
    try:
        return not source.template or bool(bank.template(source.template))
    except Refusal:
        return False


def draw(set_questions: Iterable[SetQuestion], seed: int) -> Draws:
    return [(each, drawn) for each in set_questions for drawn in _draw(each, derived_seed(seed, each.id))]


def _draw(set_question: SetQuestion, seed: int) -> Iterable[Drawn | None]:
    plan = set_question.plan
    if plan.pool and plan.pick <= len(usable := list(filter(can_be_loaded, plan.pool))):
        plan = plan.model_copy(update={"pool": usable})
    try:
        return plan.draw(seed)
    except Refusal as refusal:
        log.error("Question %d of the sets cannot be drawn: %s", set_question.id, refusal.message)
        return [None] * plan.pick


def begin_attempt(db: Session, record: AssignmentRecord, seed: int | None, now: datetime) -> Attempt:
    number = len(record.attempts) + 1
    attempt = Attempt(
        record=record, record_id=record.id, number=number, seed=seed, started_at=now, questions=[]
    )
    record.attempts.append(attempt)
    attempt.expires_at = None if attempt.on_paper else rules.deadline(attempt)
    db.add(attempt)
    db.flush()
    return attempt


def columns(draws: Draws) -> list[dict[str, Any]]:
    return [{"set_question_id": set_question.id, **_columns(drawn)} for set_question, drawn in draws]


def assign(db: Session, attempt: Attempt, questions: list[dict[str, Any]]) -> None:
    """Add questions, as `columns` gives them, to the end of an attempt."""
    numbered = enumerate(questions, len(attempt.questions) + 1)
    rows = [question | {"attempt_id": attempt.id, "number": number} for number, question in numbered]
    if rows:
        db.connection().execute(sa.insert(AttemptQuestion), rows)
        db.expire(attempt, ["questions"])


def can_fill_gap(attempt: Attempt) -> bool:
    """Whether a template that was missing when the attempt began is back."""
    gaps = (each.set_question.plan for each in attempt.questions if "given" not in each.variant)
    return any(all(map(can_be_loaded, plan.sources)) for plan in gaps)


def assign_missing(attempt: Attempt) -> None:
    """Draw the questions that were added after the attempt began, or could not be drawn then.

    An attempt that has ended keeps its gaps, since they show that the student never saw those questions.
    """
    empty = [each for each in attempt.questions if "given" not in each.variant and not attempt.finished_at]
    drawn_before = {each.set_question_id for each in attempt.questions if each not in empty}
    missing = [each for each in attempt.problem_set.questions if each.id not in drawn_before]
    for set_question in missing:
        places = (each for each in empty if each.set_question is set_question)
        for drawn in _draw(set_question, derived_seed(attempt.seed or 0, set_question.id or 0)):
            if (question := next(places, None)) is None:
                question = AttemptQuestion(set_question=set_question, set_question_id=set_question.id)
                question.number = len(attempt.questions) + 1
                question.tries_used, question.late_loss, question.version = 0, 0, 1
                question.attempt, question.attempt_id = attempt, attempt.id
                attempt.questions.append(question)
                cast(Session, object_session(attempt)).add(question)
            for name, value in _columns(drawn).items():
                setattr(question, name, value)


def _columns(drawn: Drawn | None) -> dict[str, Any]:
    if drawn is None:
        absent = {"template": keys.UNAVAILABLE.id}
        return {"variant": absent, "answer_key": {}, "params": None, "has_choices": False}
    variant = drawn.variant
    return {
        "variant": variant.record(),
        "answer_key": variant.key,
        "params": drawn.params,
        "has_choices": variant.has_choices,
    }


def renew(question: AttemptQuestion, now: datetime) -> None:
    """Note that the student could know this variant's key, and draw another if they have a try left."""
    if question.shared:
        return
    if not question.revealed and rules.solution_has_been_open(question):
        question.revealed = True
    if not question.revealed or rules.is_solved(question):
        return
    has_try = question.tries_used < rules.tries_allowed(question) and rules.is_open(question.attempt, now)
    if has_try and (variant := _next_variant(question)):
        replace_variant(question, variant)


def _next_variant(question: AttemptQuestion) -> Variant | None:
    """None if the template has been removed or broken since the question was assigned."""
    seed = derived_seed(question.attempt.seed or 0, "again", question.id, question.version)
    try:
        return bank.variant(keys.current(question)).template.configure(question.params).draw(seed)
    except Exception:
        log.exception("Drawing %s afresh failed.", question.variant["template"])
        return None


def replace_variant(question: AttemptQuestion, variant: Variant) -> None:
    for submission in question.submissions:
        submission.past_variant = submission.variant
    question.variant, question.answer_key = variant.record(), variant.key
    question.has_choices = variant.has_choices
    question.version += 1
    question.draft, question.revealed = None, False


def add_submission(
    question: AttemptQuestion,
    answers: Answers,
    marking: Marking,
    at: datetime,
    source: str,
    key: str | None = None,
) -> Submission:
    """Add an answer and count it. Only one that the student sent, and that was marked, uses a try."""
    attempt, result = question.attempt, marking.result
    uses_try = source == "student" and result is not None
    tries_used, due_at = question.tries_used + uses_try, rules.late_from(attempt)
    # Earlier submissions need to be read only where some work is late.
    some_late = question.late_loss or (due_at and at > due_at)
    earlier = question.submissions if some_late else vars(question).get("submissions")
    submission = Submission(
        question=question,
        question_id=question.id,
        try_number=tries_used if uses_try else None,
        tries_allowed=rules.tries_allowed(question),
        idempotency_key=key,
        source=source,
        submitted_at=at,
        version=question.version,
        answers=dict(answers),
        fingerprint=fingerprint(answers),
        basis=marking.basis,
        **marking.columns(),
    )
    cast(Session, object_session(question)).add(submission)
    if earlier is not None:
        earlier.append(submission)
    if some_late:
        rescore(question)
    elif result:
        question.score = max(result.score, (question.score or 0) if rules.best_try_counts(attempt) else 0)
    question.tries_used, question.draft, question.draft_saved_at = tries_used, None, at
    if result and question.has_choices and rules.best_try_counts(attempt):
        _spend_choice(question, result)
    return submission


def _spend_choice(question: AttemptQuestion, result: Result) -> None:
    """End the tries at a marked choice, or have it drawn again, since the next try would be easier."""
    if question.shared:
        question.tries_used = max(question.tries_used, rules.tries_allowed(question))
    elif result.score < 1:
        verdicts = (result.parts[name].verdict for name in bank.variant(keys.current(question)).guessable)
        question.revealed = question.revealed or not set(verdicts) <= {"correct", "blank", "unreadable"}


def replace_marks(submission: Submission, marking: Marking) -> bool:
    """Gives whether any mark or message was different."""
    changed = {name: value for name, value in marking.columns().items() if getattr(submission, name) != value}
    for name, value in changed.items():
        setattr(submission, name, value)
    if changed:
        submission.basis = marking.basis
    return bool(changed)


def rescore(question: AttemptQuestion) -> None:
    # Setting them to what they are would still make the flush look through the row.
    if (scored := rules.score(question)) != (question.score, question.late_loss):
        question.score, question.late_loss = scored
