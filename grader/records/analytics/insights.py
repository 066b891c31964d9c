"""What a class's answers show: the spread of scores, hard questions, and where and how students go wrong."""

from __future__ import annotations

import statistics
from array import array
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import Session

from grader import bank
from grader.engine.mistakes import SLIPS, mistake_title
from grader.errors import Refusal
from grader.language import Text, verbatim
from grader.records.assignments import problem_sets
from grader.records.assignments.models import ProblemSet, SetQuestion
from grader.records.attempts import assignment_records, deadlines, keys, rules
from grader.records.attempts.models import AssignmentRecord, Attempt, AttemptQuestion, Submission
from grader.records.courses.models import Membership
from grader.records.database import ROWS_AT_ONCE
from grader.sets import Source

BANDS = 10


class Example(NamedTuple):
    """A student's attempt, and the question in it if the finding is about one."""

    student_id: str
    name: str
    # None for a grade that was given with no attempt.
    attempt_id: int | None
    number: int | None = None


class Band(NamedTuple):
    """From `low` up to, but short of, `high` percent. Full marks are in the last."""

    low: int
    high: int
    attempts: list[Example]


class CommonError(NamedTuple):
    part: str
    part_label: Text
    mistake: str | None
    mistake_title: Text | None
    # Of those who answered the question.
    share: float
    attempts: list[Example]


class WrongChoice(NamedTuple):
    part: str
    choice: str
    share: float
    attempts: list[Example]


@dataclass
class QuestionInsight:
    """One question of the set, or one entry of a pool."""

    question_id: int
    # As students number it.
    position: str
    title: Text
    dropped: bool
    answered: int = 0
    # The mean share of the points that counts, and the share of students who were right at once.
    mean: float | None = None
    right_first_time: float | None = None
    # In the order of the parts, and from the commonest down.
    first_wrong: list[CommonError] = field(default_factory=list)
    # Misconceptions, which are worth teaching again, and arithmetic slips, which are not.
    mistakes: list[CommonError] = field(default_factory=list)
    slips: list[CommonError] = field(default_factory=list)
    wrong_choices: list[WrongChoice] = field(default_factory=list)


class Insights(NamedTuple):
    graded: int
    max_points: float
    mean: float | None
    median: float | None
    spread: list[Band]
    questions: list[QuestionInsight]


def of_set(db: Session, problem_set: ProblemSet, now: datetime) -> Insights:
    deadlines.sweep(db, now, problem_set.course_id)
    uncounted = _uncounted(db, problem_set)
    graded = _of_class(
        problem_set, AssignmentRecord.points, Membership.student_id, Membership.name, Attempt.id
    )
    found = db.execute(graded.where(AssignmentRecord.points.is_not(None)).order_by(AssignmentRecord.id))
    grades = [row for row in found if row.id not in uncounted]
    spread = [Band(100 * n // BANDS, 100 * (n + 1) // BANDS, []) for n in range(BANDS)]
    for points, *who in grades:
        band = int(round(BANDS * points / problem_set.max_points, 6))
        spread[min(band, BANDS - 1)].attempts.append(Example(*who))
    totals = [row.points for row in grades]
    return Insights(
        graded=len(totals),
        max_points=problem_set.max_points,
        mean=statistics.fmean(totals) if totals else None,
        median=statistics.median(totals) if totals else None,
        spread=spread,
        questions=_questions(db, problem_set, uncounted),
    )


def _of_class(problem_set: ProblemSet, *columns: Any) -> sa.Select[*tuple[Any, ...]]:
    query = sa.select(*columns).select_from(AssignmentRecord).join(Membership).outerjoin(Attempt)
    return query.where(AssignmentRecord.problem_set_id == problem_set.id, Membership.in_class)


def _uncounted(db: Session, problem_set: ProblemSet) -> set[int]:
    """The ids of attempts that a better one has displaced, so that each student is counted once."""
    ids = db.scalars(_of_class(problem_set, AssignmentRecord.id).where(Attempt.number == 2)).all()
    found = set()
    for batch in assignment_records.batches(db, problem_set, ids):
        for record in batch:
            counted = rules.counted_attempt(record.attempts)
            found |= {each.id for each in record.attempts if each is not counted}
    return found


def _questions(db: Session, problem_set: ProblemSet, uncounted: set[int]) -> list[QuestionInsight]:
    query = (
        _of_class(
            problem_set,
            Membership.student_id,
            Membership.name,
            AttemptQuestion.attempt_id,
            AttemptQuestion.number,
            AttemptQuestion.id,
            AttemptQuestion.set_question_id,
            AttemptQuestion.variant,
            sa.func.coalesce(AttemptQuestion.override, AttemptQuestion.score).label("score"),
            Submission.marks,
            Submission.past_variant,
        )
        .join(AttemptQuestion)
        .join(Submission)
        .where(Submission.fault.is_(None))
        # In the order of the indexes, so that the rows need no sorting.
        .order_by(AssignmentRecord.membership_id, Attempt.number, AttemptQuestion.number, Submission.id)
        .execution_options(yield_per=ROWS_AT_ONCE)
    )
    set_questions = {each.id: each for each in problem_set.questions}
    tallies: dict[int, dict[tuple[str, str | None], _Tally]] = {id_: {} for id_ in set_questions}
    students: dict[int, tuple[str, str, int]] = {}
    for _id, found in groupby(db.execute(query), key=lambda row: row.id):
        rows = list(found)
        row = rows[0]
        # Without feedback, answers before the last are only work in progress.
        tries = [each.marks for each in (rows if problem_set.marks_at_once else rows[-1:])]
        if row.set_question_id in tallies and row.attempt_id not in uncounted:
            first = keys.corrected(set_questions[row.set_question_id], row.past_variant or row.variant)
            entry = (first["template"], keys.wording(first) if keys.is_own(first) else None)
            tally = tallies[row.set_question_id].setdefault(entry, _Tally())
            # One copy of a student's id and name serves all their answers.
            student = students.setdefault(row.attempt_id, (row.student_id, row.name, row.attempt_id))
            who = Example(*student, row.number)
            tally.title = tally.title or _title(set_questions[row.set_question_id], first)
            tally.add(who, first, row.score, tries)
    numbers = problem_sets.plan_of(problem_set).numbers
    return [
        insight
        for number, (id_, entries) in zip(numbers, tallies.items(), strict=True)
        for insight in _summaries(set_questions[id_], number, entries)
    ]


def _summaries(
    question: SetQuestion, number: str, entries: dict[tuple[str, str | None], _Tally]
) -> list[QuestionInsight]:
    def begin(title: Text | None) -> QuestionInsight:
        return QuestionInsight(question.id, number, title or _title_of(question.plan), question.dropped)

    tallies = sorted(entries.values(), key=lambda tally: str(tally.title))
    return [tally.summarise(begin(tally.title)) for tally in tallies] or [begin(None)]


def _title(question: SetQuestion, variant: dict[str, Any]) -> Text:
    """Of the question or the pool's entry that the variant is of. One that was replaced has its own."""
    for source in question.plan.sources:
        own = keys.sample(source) if keys.is_own(variant) else None
        if keys.wording(own) == keys.wording(variant) if own else source.template == variant["template"]:
            return _title_of(source)
    text = variant["given"].get("text")
    return Source.model_construct(text=text).title if text else keys.variant(variant).template.title


def _title_of(source: Source) -> Text:
    try:
        return source.title
    except Refusal:
        return verbatim(source.template)


def _wrong_choices(variant: dict[str, Any], marks: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each part with the words of what was wrongly picked. A part with two choices is left out."""
    picks = {
        part: ids
        for part, mark in marks.items()
        if mark["verdict"] == "incorrect"
        and (ids := read if isinstance(read := mark.get("read_as"), list) else [read])
        and isinstance(ids[0], str)
    }
    for part in keys.variant(variant).parts if picks else ():
        if part.name in picks and len(options := part.options or {}) > 2:
            yield part.name, " + ".join(sorted(str(options.get(id_, id_)) for id_ in picks[part.name]))


class _Tally:
    def __init__(self) -> None:
        self.title: Text | None = None
        self.scores = array("d")
        self.first_wrong: dict[tuple[str, None], list[Example]] = defaultdict(list)
        self.mistakes: dict[tuple[str, str], list[Example]] = defaultdict(list)
        self.wrong_choices: dict[tuple[str, str], list[Example]] = defaultdict(list)
        # Each part's place in its question, and for each finding a variant that can put it in words.
        self.places: dict[str, int] = {}
        self.variants: dict[tuple[str, str | None], dict[str, Any]] = {}

    def add(self, who: Example, variant: dict[str, Any], score: float, tries: list[dict[str, Any]]) -> None:
        self.scores.append(score)
        for place, (part, mark) in enumerate(tries[0].items()):
            if mark["verdict"] != "correct":
                self.first_wrong[part, None].append(who)
                self.places[part] = max(place, self.places.get(part, 0))
                self.variants.setdefault((part, None), variant)
                break
        for named in {(p, m["mistake"]) for marks in tries for p, m in marks.items() if "mistake" in m}:
            self.mistakes[named].append(who)
            self.variants.setdefault(named, variant)
        for picked in _wrong_choices(variant, tries[0]):
            self.wrong_choices[picked].append(who)

    def summarise(self, insight: QuestionInsight) -> QuestionInsight:
        insight.answered, insight.mean = len(self.scores), statistics.fmean(self.scores)
        insight.right_first_time = 1 - sum(map(len, self.first_wrong.values())) / insight.answered
        first_wrong = (self._finding(*key, attempts) for key, attempts in self.first_wrong.items())
        insight.first_wrong = sorted(first_wrong, key=lambda finding: self.places[finding.part])
        mistakes = (self._finding(*key, attempts) for key, attempts in sorted(self.mistakes.items()))
        for finding in sorted(mistakes, key=lambda finding: -finding.share):
            (insight.slips if finding.mistake in SLIPS else insight.mistakes).append(finding)
        picked = sorted(self.wrong_choices.items(), key=lambda item: (-len(item[1]), item[0]))
        insight.wrong_choices = [WrongChoice(*key, len(who) / insight.answered, who) for key, who in picked]
        return insight

    def _finding(self, part: str, mistake: str | None, attempts: list[Example]) -> CommonError:
        try:
            steps = bank.variant(self.variants[part, mistake]).steps
        except Refusal:
            steps = []
        label = next((step.label for step in steps if step.name == part), verbatim(part))
        declared = (known for step in steps for known in step.mistakes)
        title = mistake_title(mistake, declared) if mistake else None
        return CommonError(part, label, mistake, title, len(attempts) / len(self.scores), attempts)
