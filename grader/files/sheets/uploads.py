"""A filled answer sheet, taken into a course's gradebook."""

from __future__ import annotations

import itertools
from contextlib import nullcontext
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Session

from grader.errors import Refusal
from grader.files import handouts
from grader.files.sheets.filled import FilledSheet, Script
from grader.files.sheets.matching import Match, Matcher
from grader.files.sheets.versions import Versions
from grader.records.assignments import problem_sets
from grader.records.assignments.models import ProblemSet
from grader.records.attempts.models import AssignmentRecord, Attempt
from grader.records.auth.secret import digest
from grader.records.courses import people
from grader.records.courses.models import Membership, Person
from grader.records.database import rolled_back
from grader.records.grades import answer_sheets
from grader.records.grades.answer_sheets import Answered, Change, Sheet
from grader.records.jobs import queue
from grader.records.jobs.models import Job

# In one transaction, for which other writers wait.
PAPERS_IN_A_STEP = 10
QUESTIONS_IN_A_STEP = 100


@dataclass
class Report:
    # How many papers there are of each of `answer_sheets.Action`.
    counts: dict[str, int] = field(default_factory=dict)
    # Rows with no answers.
    skipped: list[str] = field(default_factory=list)
    # Rows that are not recorded, and why.
    problems: list[str] = field(default_factory=list)
    # What deserves a second look.
    warnings: list[str] = field(default_factory=list)
    # How a sheet that names no set differs from this one.
    doubts: list[str] = field(default_factory=list)
    # Only a preview lists these.
    changes: list[dict[str, Any]] = field(default_factory=list)

    @property
    def recorded(self) -> int:
        return sum(self.counts.get(action, 0) for action in ("new", "corrected", "unchanged"))

    @property
    def removed(self) -> int:
        return self.counts.get("removed", 0)

    def add(self, script: Script, change: Change, listed: bool) -> None:
        who = f"Row {script.row}, student {script.student.student_id}"
        if script.absent and change.action == "unchanged":
            self.skipped.append(f"{who}: No answers. {change.note}" if change.note else script.absence)
            return
        self.counts[change.action] = self.counts.get(change.action, 0) + 1
        if change.action == "refused":
            self.problems.append(f"{who}: {change.note}")
        elif listed and change.action != "unchanged":
            self.changes.append({"row": script.row, **script.student._asdict(), **change._asdict()})
        elif change.action == "removed":
            self.warnings.append(f"{who}: The row is empty, so their marks from paper are removed.")
        elif change.note:
            self.warnings.append(f"{who}: {change.note}")


def start(
    db: Session,
    actor: Person,
    problem_set: ProblemSet,
    content: bytes,
    now: datetime,
    preview: bool = False,
    keep_empty: bool = False,
    accept_differences: bool = False,
) -> Job:
    """Record each row that can be read, or only `preview` that. Sending the sheet again is safe."""
    title = f"{'Checking' if preview else 'Recording'} an answer sheet for “{problem_set.title}”"
    options = {"preview": preview, "keep_empty": keep_empty, "accept_differences": accept_differences}
    course_id = problem_set.course_id
    return queue.start(db, _upload, title, actor, course_id, now, content, set_id=problem_set.id, **options)


def report_of(job: Job, problem_set: ProblemSet) -> Report | None:
    """None unless the job is a finished upload to this set."""
    if job.result is None or not queue.is_of(job, _upload) or job.arguments["set_id"] != problem_set.id:
        return None
    return Report(**job.result)


@queue.task
def _upload(
    db: Session,
    job: Job,
    now: datetime,
    set_id: int,
    preview: bool,
    keep_empty: bool,
    accept_differences: bool,
) -> queue.Steps:
    problem_set = problem_sets.find(db, set_id)
    matcher = Matcher(problem_set, handouts.set_key(db, problem_set))
    enrolled = people.students(problem_set.course_id).with_only_columns(Membership.student_id, Membership.id)
    members = {student_id or "": id_ for student_id, id_ in db.execute(enrolled)}
    yield 0, 0
    versions = Versions()
    sheet = FilledSheet(queue.upload_of(db, job), versions, members)
    printed_for = digest(ascii(sorted(versions.student_ids)))
    total, size = len(sheet), max(1, min(PAPERS_IN_A_STEP, QUESTIONS_IN_A_STEP // len(problem_set.questions)))

    # All is looked through first, so that nothing is recorded from a sheet that is another set's.
    report, differences = Report(), dict[str, bool]()
    for number, script in enumerate(sheet.scripts(), 1):
        if script.paper:
            named = bool(script.paper.origin.key)
            differences |= dict.fromkeys(matcher.match(script.paper).differences, named)
        _note(report, script, members)
        if number % 100 == 0:
            yield 0, total
    report.warnings[:0] = [words for words, named in differences.items() if named]
    report.doubts = [words for words, named in differences.items() if not named]
    if report.doubts and not (preview or accept_differences):
        doubts = " ".join(report.doubts[:3])
        raise Refusal(f"This sheet may be for another problem set. {doubts}", "accept_differences")
    report.warnings += _without_a_row(db, problem_set, sheet.student_ids)

    report = Report(**job.state["report"]) if job.state else report
    scripts, done = sheet.scripts(job.state.get("done", 0)), job.state.get("done", 0)
    while batch := list(itertools.islice(scripts, size)):
        done += len(batch)
        usable = {}
        for script in batch:
            member = None if script.problems else members.get(script.student.student_id)
            student = member and db.get(Membership, member)
            if student and script.paper and not (script.absent and keep_empty):
                usable[script.row] = _sheet(script, student, matcher.match(script.paper), printed_for)
        changes = dict(
            zip(usable, _record(db, job, problem_set, list(usable.values()), now, preview), strict=True)
        )
        for script in batch:
            if script.absent or script.row in changes:
                report.add(script, changes.get(script.row, Change("unchanged")), listed=preview)
        # A preview has changed nothing, and so begins again after a crash.
        if not preview:
            job.state.update(done=done, report=vars(report))
        yield done, total
    if not preview:
        queue.remove_file(db, job)
    return vars(report)


def _record(
    db: Session, job: Job, problem_set: ProblemSet, sheets: list[Sheet], now: datetime, preview: bool
) -> list[Change]:
    """A preview does the same work and undoes it, so the two cannot disagree."""
    marked = answer_sheets.mark(problem_set, sheets)
    with rolled_back(db) if preview else nullcontext():
        return answer_sheets.record(db, job.person, problem_set, marked, now)


def _note(report: Report, script: Script, members: dict[str, int]) -> None:
    if script.absent:
        return
    report.problems += script.problems
    if (student_id := script.student.student_id) not in members:
        fault = f"The course has no student {student_id}." if student_id else "Type the student's id."
        report.problems.append(f"Row {script.row}, column student_id: {fault}")
    elif not script.problems:
        report.warnings += script.warnings


def _sheet(script: Script, student: Membership, match: Match, printed_for: str) -> Sheet:
    questions = [
        Answered(question, drawn, {} if script.absent else script.answers[index])
        for index, question, drawn in match.questions
    ]
    return Sheet(student, questions, script.absent, digest(f"{printed_for} {student.student_id}"))


def _without_a_row(db: Session, problem_set: ProblemSet, listed: set[str]) -> list[str]:
    """A row's id may have been typed over, which leaves the first student their marks."""
    on_paper = sa.select(Membership.student_id).join(AssignmentRecord).join(Attempt)
    on_paper = on_paper.where(AssignmentRecord.problem_set_id == problem_set.id, Attempt.seed.is_(None))
    others = sorted({student_id or "" for student_id in db.scalars(on_paper)} - listed)
    if not others:
        return []
    named = ", ".join(others[:10]) + (f" and {len(others) - 10:,} more" if len(others) > 10 else "")
    return [f"These students have no row here, and keep their marks from an earlier sheet: {named}."]
