"""Insights into a class's answers, and the answers that staff should look at."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated, Any

from apiflask import APIBlueprint
from flask import Response, g
from pydantic import BeforeValidator

from grader.records.analytics import flags, insights
from grader.records.attempts import deadlines
from grader.records.courses.models import Role
from grader.web.api import Out, StudentId, list_of, whole
from grader.web.api.problem_sets import SET
from grader.web.auth import access
from grader.web.middleware.localisation import plain

blueprint = APIBlueprint("insights", __name__, tag="Insights")

Words = Annotated[str, BeforeValidator(plain)]


# A large class gives tens of thousands of these, and a model would take ten times the memory.
@dataclass(slots=True)
class ExampleOut:
    student_id: str
    attempt_id: int | None
    number: int | None


Examples = Annotated[
    list[ExampleOut],
    BeforeValidator(
        lambda found: [ExampleOut(each.student_id, each.attempt_id, each.number) for each in found]
    ),
]


class BandOut(Out):
    low: int
    high: int
    attempts: Examples


class FindingOut(Out):
    part: str
    mistake: str | None
    mistake_title: Words | None
    share: float
    attempts: Examples


class WrongChoiceOut(Out):
    part: str
    choice: str
    share: float
    attempts: Examples


class QuestionInsightOut(Out):
    question_id: int
    title: Words
    answered: int
    mean: float | None
    right_first_time: float | None
    first_wrong: list[FindingOut]
    mistakes: list[FindingOut]
    slips: list[FindingOut]
    wrong_choices: list[WrongChoiceOut]


class InsightsOut(Out):
    graded: int
    max_points: float
    mean: float | None
    median: float | None
    spread: list[BandOut]
    questions: list[QuestionInsightOut]


class FlagOut(Out):
    kind: flags.Kind
    student_id: StudentId
    attempt_id: int
    number: int
    detail: str
    other_attempt_id: int | None


@blueprint.get(f"{SET}/insights")
@blueprint.output(InsightsOut)
def show_insights(set_id: int) -> Response:
    """Get the spread of scores, each question's difficulty, and where and how students go wrong."""
    found = InsightsOut.model_validate(insights.of_set(g.db, access.set_for(set_id, Role.ASSISTANT), g.now))
    # APIFlask would first make a dict of each example.
    return Response(found.model_dump_json(), mimetype="application/json")


@blueprint.get(f"{SET}/flags")
@blueprint.output(list_of(FlagOut))
def list_flags(set_id: int) -> dict[str, Any]:
    """List answers to look at: the grader failed, a part was unreadable, or it matches a classmate's key."""
    problem_set = access.set_for(set_id, Role.ASSISTANT)
    deadlines.sweep(g.db, g.now, problem_set.course_id)
    return whole(flags.of_set(g.db, problem_set))
