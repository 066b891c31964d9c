"""Applies deadlines and rules to one student's work: attempts end or reopen, and scores are updated.

These functions change loaded rows and write nothing, so a preview runs the same code as the action.
"""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime

from grader.engine.parsing import is_blank
from grader.records.attempts import answers, assigning, keys, rules
from grader.records.attempts.models import AssignmentRecord, Attempt, AttemptQuestion, Submission


class DraftMarker:
    """Marks the drafts of attempts that are about to end, so that this is not done under the lock."""

    def __init__(self, attempts: Iterable[Attempt] = ()) -> None:
        self._marked: dict[int, tuple[object, answers.Marking]] = {}
        unsent = (each for attempt in attempts for each in attempt.questions if has_unsent_work(each))
        # One question after another for the whole class is quicker than one student after another.
        for question in sorted(unsent, key=lambda each: each.number):
            self.marking(question)

    def marking(self, question: AttemptQuestion) -> answers.Marking:
        work = (keys.current(question), question.draft or {}, question.attempt.problem_set.follow_through)
        if question.id not in self._marked or self._marked[question.id][0] != work:
            self._marked[question.id] = work, answers.mark_again(question, work[1])
        return self._marked[question.id][1]


def advance(record: AssignmentRecord, now: datetime, drafts: DraftMarker | None = None) -> list[Submission]:
    """Apply the rules as they stand now. Gives the drafts that were marked. Twice is the same as once."""
    graded = []
    for attempt in record.attempts:
        deadline, was_running = rules.deadline(attempt), attempt.finished_at is None
        if deadline and deadline <= now:
            if was_running:
                graded += finish(attempt, deadline, drafts)
                attempt.timed_out = True
        # The deadline must have moved: this server's clock may merely be behind the one that ended it.
        elif rules.may_reopen(attempt) and deadline != attempt.finished_at:
            for question in attempt.questions:
                assigning.renew(question, now)
                _resume_late_answer(question, now)
            attempt.finished_at, attempt.timed_out = None, False
        attempt.expires_at = None if attempt.finished_at else deadline
        if was_running or attempt.finished_at is None:
            assigning.assign_missing(attempt)
        for question in attempt.questions:
            assigning.rescore(question)
            assigning.renew(question, now)
    record.set_revision = record.problem_set.revision
    return graded


def expired(records: Iterable[AssignmentRecord], now: datetime) -> list[Attempt]:
    """The attempts whose time has run out, and that have yet to be ended."""
    unfinished = (attempt for each in records for attempt in each.attempts if attempt.finished_at is None)
    return [attempt for attempt in unfinished if not rules.is_open(attempt, now)]


def finish(attempt: Attempt, at: datetime, drafts: DraftMarker | None = None) -> list[Submission]:
    """End an attempt, counting every readable part of what was typed and not sent."""
    attempt.finished_at, attempt.expires_at = at, None
    unsent = filter(has_unsent_work, attempt.questions)
    return [submission for question in unsent for submission in count_draft(question, at, drafts)]


def finish_all(record: AssignmentRecord, now: datetime) -> list[Submission]:
    """End whatever the student has open, as only their latest attempt may be."""
    unfinished = [attempt for attempt in record.attempts if attempt.finished_at is None]
    return [submission for attempt in unfinished for submission in finish(attempt, now)]


def has_unsent_work(question: AttemptQuestion) -> bool:
    # An empty draft is more often a second tab than a wish to withdraw an answer.
    if not question.draft or answers.all_blank(question.draft) or not rules.tries_left(question):
        return False
    sent = rules.last_sent(question)
    return sent is None or sent.fingerprint != answers.fingerprint(question.draft)


def count_draft(
    question: AttemptQuestion, at: datetime, drafts: DraftMarker | None = None
) -> list[Submission]:
    """Where the last answer counts, a part that was being retyped must not cost the one sent before it.

    The draft is then recorded twice: as typed, for staff to see, and with those parts put back.
    """
    problem_set, sent = question.attempt.problem_set, rules.last_sent(question)
    draft, marking = question.draft or {}, (drafts or DraftMarker()).marking(question)
    at = question.draft_saved_at or at
    counted = [assigning.add_submission(question, draft, marking, at, source="draft")]
    if problem_set.marks_at_once or sent is None or marking.result is None:
        return counted
    lost = (part for part, mark in marking.result.parts.items() if mark.verdict in ("blank", "unreadable"))
    if earlier := {part: sent.answers[part] for part in lost if not is_blank(sent.answers.get(part))}:
        mended = draft | earlier
        at = sent.submitted_at if answers.fingerprint(mended) == sent.fingerprint else at
        marking = answers.mark_again(question, mended)
        counted.append(assigning.add_submission(question, mended, marking, at, source="draft"))
    return counted


def _resume_late_answer(question: AttemptQuestion, now: datetime) -> None:
    """With more time, what came too late is an ordinary draft again."""
    if late := question.late_answer:
        question.late_answer = None
        if late["version"] == question.version:
            question.draft, question.draft_saved_at = late["answers"], now
