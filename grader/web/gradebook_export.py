"""A course's gradebook as a download, for its page and for the API."""

from __future__ import annotations

from collections.abc import Iterator

from flask import Response, current_app, g

from grader.files import gradebooks
from grader.records import gradebook
from grader.records.database import open_session
from grader.records.models.people import Course


def download(course: Course, layout: str) -> Response:
    sets = gradebook.current_sets(g.db, course, g.now)
    engine, course_id, set_ids = current_app.config["ENGINE"], course.id, [each.id for each in sets]

    def rows() -> Iterator[gradebooks.Row]:
        # The request's own session has closed by the time that the body is sent.
        with open_session(engine) as db:
            for student, points in gradebook.stream(db, course_id, set_ids):
                identity = (student.student_id or "", student.name, student.email, student.section)
                yield gradebooks.Row(*identity, student.lms_columns, points)

    export = gradebooks.export(
        layout, [gradebooks.Column(each.title, each.max_points) for each in sets], rows()
    )
    name = "gradebook" if export.suffix == f".{layout}" else f"gradebook-{layout}"
    response = Response(export.chunks, content_type=export.content_type)
    response.headers.set("Content-Disposition", "attachment", filename=name + export.suffix)
    return response
