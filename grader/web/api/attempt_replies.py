"""The schemas of replies about an attempt. None has a place for a seed or a hidden key."""

from __future__ import annotations

from datetime import datetime
from typing import Any

from pydantic import Field

from grader.engine import Variant
from grader.records.attempts.rules import POINT_DECIMALS
from grader.records.attempts.views import AttemptView, QuestionView, SubmissionView
from grader.render import text
from grader.web.api import Out
from grader.web.middleware.localisation import page_language


def withheld(description: str = "Left out while marks are withheld.") -> Any:
    return Field(None, exclude_if=lambda value: value is None, description=description)


class MarkOut(Out):
    verdict: str
    score: float
    read_as: Any
    mistake: str | None
    message: str | None
    entries: list[bool] | None = Field(description="Whether each entry is right, row by row.")


class SubmissionOut(Out):
    id: int
    question: int
    version: int
    submitted_at: datetime
    source: str = Field(description='"student", "draft" (graded when the attempt ended) or "paper".')
    late: bool
    faulted: bool = Field(description="The grader failed. The answer is kept, and no try was used.")
    answers: dict[str, Any]
    score: float | None = withheld("From 0 to 1, before any late penalty. Left out while marks are withheld.")
    parts: dict[str, MarkOut] | None = withheld()


class OptionOut(Out):
    id: str
    text: str


class PartOut(Out):
    name: str
    label: str
    kind: str
    shape: list[int]
    options: list[OptionOut] = Field([])
    rows: list[str] = Field([])
    columns: list[str] = Field([])


class SolutionOut(Out):
    answers: dict[str, Any]
    text: str


class QuestionOut(Out):
    number: int
    template: str
    version: int = Field(description="Rises when the variant is drawn afresh. Send it with each answer.")
    text: str
    given: dict[str, Any]
    decimals: int
    parts: list[PartOut]
    points: float
    dropped: bool
    answers: dict[str, Any] = Field(description="The draft, or else what was last sent.")
    tries_left: int
    can_submit: bool
    can_give_up: bool
    overridden: bool = Field(description="Staff have set the mark, so further answers do not change it.")
    earned: float | None = withheld()
    late_penalty: float | None = withheld("The points that lateness cost. Left out where it cost none.")
    solution_waits: bool = Field(description="The solution is held back until nobody else can answer.")
    comment: str | None = withheld("From staff, with a mark that they set by hand.")
    solution: SolutionOut | None = withheld("Left out until the student may see it.")


class AttemptOut(Out):
    id: int
    number: int
    problem_set_id: int
    student_id: str
    title: str
    instructions: str
    started_at: datetime
    due_at: datetime | None
    deadline: datetime | None
    finished_at: datetime | None
    is_open: bool
    marks_shown: bool
    points: float | None = withheld()
    max_points: float
    questions: list[QuestionOut]


def attempt_reply(view: AttemptView) -> dict[str, Any]:
    return vars(view) | {
        "problem_set_id": view.problem_set.id,
        "title": view.problem_set.title,
        "instructions": view.problem_set.instructions,
        "student_id": view.student.student_id,
        "questions": [_question_reply(question) for question in view.questions],
    }


def submission_reply(view: SubmissionView) -> dict[str, Any]:
    marks = view.result.to_json(page_language()) if view.result else {}
    return vars(view) | {"question": view.number} | marks


def _question_reply(view: QuestionView) -> dict[str, Any]:
    variant, language = view.variant, page_language()
    as_they_are = {name: getattr(view, name) for name in QuestionOut.model_fields if hasattr(view, name)}
    return as_they_are | {
        "template": variant.template.id,
        "text": text.blocks(variant.question(), language),
        "given": variant.given,
        "decimals": variant.decimals,
        "parts": [part.to_json(language) for part in variant.parts],
        "comment": view.comment or None,
        "late_penalty": round(view.late_penalty, POINT_DECIMALS) or None,
        "can_submit": view.can_submit and view.available,
        "solution": _solution_reply(variant) if view.solution_shown and view.available else None,
    }


def _solution_reply(variant: Variant) -> dict[str, Any]:
    return {"answers": variant.key, "text": text.solution(variant.solution(), page_language())}
