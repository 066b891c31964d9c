"""A course's problem set as downloads."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass
from datetime import datetime
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple

from sqlalchemy.orm import Session

from grader.engine import derived_seed
from grader.errors import Conflict, Refusal
from grader.files import bundles, exports
from grader.files.exports.groups import PICKED_APART, noted
from grader.files.papers import Printing, Student
from grader.language import SOURCE_LANGUAGE, languages
from grader.records.analytics import progress
from grader.records.assignments import problem_sets
from grader.records.assignments.models import ProblemSet
from grader.records.attempts import assigning
from grader.records.auth.secret import digest, shared_secret
from grader.records.courses import people
from grader.records.courses.models import Membership, Person
from grader.records.database import transaction
from grader.records.jobs import queue
from grader.records.jobs.models import Job
from grader.records.library import figures
from grader.sets import SetPlan

# `grader generate` makes larger ones.
MAX_PAPERS = 1000
MAX_VARIANTS = 200
MAX_DOWNLOADED_QUESTIONS = 3000
MAX_DOWNLOADS_AT_ONCE = 3
DEFAULT_VARIANTS = 20

_CHUNKS_IN_A_STEP = 16
_FILES = {
    "pdf": ("-papers.zip", "application/zip"),
    "moodle": ("-moodle.xml", "application/xml"),
    "qti": ("-canvas.zip", "application/zip"),
}


@dataclass(frozen=True)
class DownloadOptions:
    format: str
    # With none, papers are for the course's students, or for those who have `not_started` the set.
    count: int | None = None
    language: str = SOURCE_LANGUAGE
    paper_size: str = "a4"
    solutions: bool = False
    # With none, the set's own is used.
    seed: int | None = None
    not_started: bool = False


class Download(NamedTuple):
    name: str
    media_type: str
    # Open, and gone from the disk once it is closed.
    file: IO[bytes]


def download(db: Session, problem_set: ProblemSet, wanted: DownloadOptions) -> Download:
    """Make the file while the caller waits."""
    order = _order(db, problem_set, wanted)
    with ExitStack() as stack:
        file = stack.enter_context(TemporaryFile())
        for _done in bundles.make(order, file):
            pass
        stack.pop_all()
    return Download(*_named(order), file)


def start_download(
    db: Session, actor: Person, problem_set: ProblemSet, wanted: DownloadOptions, now: datetime
) -> Job:
    """Have the background worker make the file."""
    name, _media_type = _named(_order(db, problem_set, wanted))
    theirs = [job for job in queue.of_task(db, _make, problem_set.course_id) if job.person_id == actor.id]
    arguments: dict[str, Any] = {"set_id": problem_set.id, "wanted": asdict(wanted)}
    waiting = [job for job in theirs if not job.has_ended]
    if same := next((job for job in waiting if job.arguments == arguments), None):
        return same
    if len(waiting) >= MAX_DOWNLOADS_AT_ONCE:
        raise Conflict(f"{len(waiting)} of your files are still being made. Wait until one is ready.")
    return queue.start(db, _make, f"Making {name}", actor, problem_set.course_id, now, **arguments)


def ready_downloads(db: Session, problem_set: ProblemSet) -> list[Job]:
    jobs = queue.of_task(db, _make, problem_set.course_id)
    return [job for job in reversed(jobs) if job.file_name and job.arguments["set_id"] == problem_set.id]


def set_key(db: Session, problem_set: ProblemSet) -> str:
    """Names the set in its answer sheets. An id would also fit a set on another server."""
    with transaction(db):
        return digest(f"set {problem_set.id} {shared_secret(db, 'papers')}")[:16]


@queue.task
def _make(db: Session, job: Job, now: datetime, set_id: int, wanted: dict[str, Any]) -> queue.Steps:
    order = _order(db, problem_sets.find(db, set_id), DownloadOptions(**wanted))
    yield 0, order.size
    with TemporaryFile() as file, closing(bundles.make(order, file)) as progress:
        for done in progress:
            yield min(done, order.size), order.size
        queue.remove_file(db, job)
        for number, chunk in enumerate(iter(partial(file.read, queue.CHUNK_BYTES), b"")):
            queue.add_chunk(db, job, number, chunk)
            if number % _CHUNKS_IN_A_STEP == 0:
                yield order.size, order.size
        name, media_type = _named(order)
        return {"file_name": name, "media_type": media_type, "size": file.tell()}


def _order(db: Session, problem_set: ProblemSet, wanted: DownloadOptions) -> bundles.Order:
    for field, options in (("format", _FILES), ("language", languages()), ("paper_size", ("a4", "letter"))):
        if getattr(wanted, field) not in options:
            raise Refusal(f"{field} must be one of {', '.join(options)}.", field)
    if wanted.not_started and wanted.count is not None:
        raise Refusal("Leave the number of versions empty to print for those who have not started.", "count")
    plan = figures.add_to(db, problem_sets.plan_of(problem_set))
    students: int | Sequence[Student] = DEFAULT_VARIANTS if wanted.count is None else wanted.count
    if wanted.count is None and wanted.format == "pdf":
        students = _class_list(db, problem_set, wanted.not_started)
    _check_size(plan, wanted.format, students if isinstance(students, int) else len(students))
    with transaction(db):
        own_seed = derived_seed(problem_set.id, shared_secret(db, "papers"))
    return bundles.Order(
        wanted.format,
        plan,
        set_key(db, problem_set),
        own_seed if wanted.seed is None else wanted.seed,
        students,
        Printing(wanted.language, wanted.paper_size, wanted.solutions, problem_set.course.title),
        stem="-".join(re.findall(r"[a-z0-9]+", plan.title.lower()))[:60] or "problem-set",
        dropped=_dropped(problem_set),
    )


def _dropped(problem_set: ProblemSet) -> list[int]:
    return [question.id for question in problem_set.questions if question.dropped]


def _named(order: bundles.Order) -> tuple[str, str]:
    ending, media_type = _FILES[order.format]
    return order.stem + ending, media_type


def limitations(problem_set: ProblemSet, format_: str) -> list[str]:
    """What an export of the set leaves out, by question, judged by one variant of each template in it."""
    notes = []
    for number, question in enumerate(problem_sets.plan_of(problem_set).questions, 1):
        variants = [source.variant(0) for source in question.sources if assigning.can_be_loaded(source)]
        titles = dict.fromkeys(str(each.template.title) for each in variants)
        losses = dict.fromkeys(loss for each in variants for loss in exports.FITS[format_](each).losses)
        if question.pick > 1:
            losses[PICKED_APART] = None
        if losses and question.id not in _dropped(problem_set):
            notes.append(noted(number, titles, losses))
    return notes


def _class_list(db: Session, problem_set: ProblemSet, not_started: bool) -> list[Student]:
    query = progress.not_started(problem_set) if not_started else people.students(problem_set.course_id)
    members = db.scalars(query.order_by(Membership.student_id))
    students = [Student(member.student_id or "", member.name) for member in members]
    if not students and not_started:
        raise Refusal("Every student of the course has started this set.", "not_started")
    if not students:
        raise Refusal(
            "The course has no students yet. Import a roster, or ask for a number of versions.", "count"
        )
    return students


def _check_size(plan: SetPlan, format_: str, count: int) -> None:
    questions = sum(question.pick for question in plan.questions)
    most = min(MAX_PAPERS if format_ == "pdf" else MAX_VARIANTS, MAX_DOWNLOADED_QUESTIONS // questions)
    if not 1 <= count <= most:
        raise Refusal(
            f"A download of this set holds from 1 to {most:,} versions. "
            "For more, download it as SET.toml and give that to `grader generate`.",
            "count",
        )
