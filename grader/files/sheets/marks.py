"""Marks and feedback for the rows of a filled answer sheet."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any

from grader.engine import Result, Variant
from grader.files.papers import letter
from grader.files.sheets.filled import Script
from grader.files.tables import Cell
from grader.language import _
from grader.render import notation

BLANK = _("Left blank")


def marked(script: Script, language: str) -> dict[str, Any]:
    """As JSON. A row that has no answers, or has problems, gets no points rather than zero."""
    found: dict[str, Any] = {
        "row": script.row,
        **script.student._asdict(),
        "version": script.code,
        "points": None,
        "max_points": None,
        "questions": [],
        "feedback": "",
        "problems": [script.absence] if script.absent else script.problems + script.warnings,
    }
    if script.paper is None or script.absent or script.problems:
        return found
    questions = []
    feedback: list[str] = []
    for (number, (variant, points)), answers in zip(script.paper.numbered(), script.answers, strict=True):
        result = variant.grade(answers, script.paper.follow_through)
        earned = {"question": number, "points": points * result.score, "max_points": points}
        questions.append(earned | result.to_json(language))
        feedback.extend(_feedback(number, variant, result, language))
    return found | {
        "points": round(math.fsum(question["points"] for question in questions), 4),
        "max_points": script.paper.max_points,
        "questions": questions,
        "feedback": "\n".join(feedback),
    }


def table(results: Sequence[dict[str, Any]]) -> Iterator[list[Cell]]:
    numbers = sorted({question["question"] for result in results for question in result["questions"]})
    fields = ("student_id", "name", "version", "points", "max_points")
    yield [*fields, *(f"Q{number}" for number in numbers), "feedback", "problems"]
    for result in results:
        points = {question["question"]: round(question["points"], 4) for question in result["questions"]}
        notes = result["feedback"], "\n".join(result["problems"])
        yield [*map(result.get, fields), *map(points.get, numbers), *notes]


def _feedback(number: int, variant: Variant, result: Result, language: str) -> Iterator[str]:
    for index, part in enumerate(variant.parts):
        mark = result.parts[part.name]
        if mark.verdict != "correct":
            place = f"({letter(index)})" if len(variant.parts) > 1 else ""
            yield f"Q{number}{place}: {notation.inline(mark.message or BLANK, language)}"
