"""The gradebook's downloads, for pages and the API alike."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Annotated

from flask import Response, current_app, g
from pydantic import BaseModel, BeforeValidator, Field
from sqlalchemy.orm import Session

from grader.errors import Refusal
from grader.files import gradebooks
from grader.files.gradebooks import Column, Export, Lms, Match, Missing, Row
from grader.lms.lti import activities
from grader.records.assignments.models import ProblemSet
from grader.records.courses import people
from grader.records.courses.models import Course, Membership
from grader.records.database import open_session
from grader.records.grades import gradebook
from grader.web import downloads


def _split(ids: object) -> object:
    return ids.split(",") if isinstance(ids, str) else ids


class Choices(BaseModel):
    """What goes into a file for an LMS."""

    sets: Annotated[list[int], BeforeValidator(_split)] = Field(
        default=[], description="Ids, with commas. Left out: all that are released and not sent by LTI."
    )
    missing: Missing = Field(
        default="keep", description="What becomes of the LMS's grade of a student with no mark."
    )
    match: Match | None = Field(
        default=None, description="How Moodle finds a student. Left out: by email, unless nobody has one."
    )


def spreadsheet(course: Course, layout: str) -> Response:
    sets, engine = gradebook.current_sets(g.db, course, g.now), current_app.config["ENGINE"]

    def rows(course_id: int, set_ids: list[int]) -> Iterator[Row]:
        # The request's own session has closed by the time that the body is sent.
        with open_session(engine) as db:
            yield from _rows(db, course_id, set_ids)

    export = gradebooks.spreadsheet(layout, _columns(sets), rows(course.id, [each.id for each in sets]))
    return attachment(export, "gradebook")


def risks(course: Course) -> dict[ProblemSet, str]:
    """Each set, with the harm that importing it would do: "withheld", "sent" by LTI, or none."""
    sent = {activity.problem_set_id for activity in activities.in_course(g.db, course.id)}
    return {
        each: "withheld" if not each.marks_are_out else "sent" if each.id in sent else ""
        for each in gradebook.current_sets(g.db, course, g.now)
    }


def usual_match(course: Course) -> Match:
    with_email = people.students(course.id).where(Membership.email != "")
    return "email" if g.db.scalar(with_email.limit(1)) else "id"


def for_lms(course: Course, lms: Lms, choices: Choices, one_file: bool = False) -> Export:
    offered = risks(course)
    sets = [each for each, risk in offered.items() if (each.id in choices.sets if choices.sets else not risk)]
    if set(choices.sets) - {each.id for each in offered}:
        raise Refusal("This course has no such problem set.", "sets")
    hidden = gradebook.withheld(g.db, [each.id for each in sets if each.marks_are_out])
    # Or the LMS would give the classmate their marks.
    unusable = set(
        g.db.scalars(people.without_usable_email(course.id).with_only_columns(Membership.student_id))
    )
    rows = (
        row._replace(email="") if row.student_id in unusable else row
        for row in _rows(g.db, course.id, [each.id for each in sets], hidden)
    )
    match = choices.match or usual_match(course)
    return gradebooks.for_lms(lms, _columns(sets), rows, choices.missing, match, one_file)


def attachment(export: Export, stem: str) -> Response:
    return downloads.attachment(export.chunks, stem + export.suffix, export.content_type)


def _columns(sets: Sequence[ProblemSet]) -> list[Column]:
    return [Column(each.title, each.max_points) for each in sets]


def _rows(
    db: Session, course_id: int, set_ids: Sequence[int], hidden: frozenset[tuple[int, int]] = frozenset()
) -> Iterator[Row]:
    for student, points in gradebook.stream(db, course_id, set_ids):
        cells = [
            gradebooks.HIDDEN if (student.id, set_id) in hidden else value
            for set_id, value in zip(set_ids, points, strict=True)
        ]
        identity = (student.student_id or "", student.name, student.email, student.section)
        yield Row(*identity, student.lms_columns, cells)
