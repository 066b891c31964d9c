"""Questions that an instructor writes in their own words. They are pinned, never drawn."""

from __future__ import annotations

import string
from collections.abc import Iterator

from grader.engine.content import Block
from grader.engine.fields import Array, Integer, ListOf, Words
from grader.engine.kinds import Choice
from grader.engine.steps import Step
from grader.engine.template import Template
from grader.errors import Refusal
from grader.language import _, verbatim

LETTERS = string.ascii_lowercase

written_choice = Template(
    "written-choice",
    _("Multiple choice"),
    _("Choose one answer."),
    given={
        "text": Words(),
        "options": ListOf(Words(), 2, len(LETTERS)),
        # The right option's place in the list, from 1.
        "answer": Integer(1, len(LETTERS)),
        "explanation": Words(optional=True),
    },
    secret=("answer", "explanation"),
)

written_number = Template(
    "written-number",
    _("Numerical answer"),
    _("Work out the number."),
    given={"text": Words(), "answer": Array(), "explanation": Words(optional=True)},
    secret=("answer", "explanation"),
)


@written_choice.question
@written_number.question
def paragraphs(text: str | None) -> list[Block]:
    return [verbatim(line) for line in (text or "").splitlines() if line.strip()]


@written_choice.steps
def choice_steps(options: list[str], answer: int, explanation: str | None) -> Iterator[Step]:
    if answer > len(options):
        raise Refusal(f"answer is {answer}, but there are only {len(options)} options.", "answer")
    if len(set(options)) < len(options):
        raise Refusal("Two of the options are the same.", "options")
    kind = Choice({letter: verbatim(option) for letter, option in zip(LETTERS, options, strict=False)})
    yield Step(
        "answer", _("Answer"), lambda: LETTERS[answer - 1], {}, kind=kind, explanation=paragraphs(explanation)
    )


@written_number.steps
def number_steps(answer: float, explanation: str | None) -> Iterator[Step]:
    yield Step("answer", _("Answer"), lambda: answer, {}, explanation=paragraphs(explanation))
