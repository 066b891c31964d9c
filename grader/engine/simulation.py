"""Simulated students, who work a variant's steps with real rounding rather than with a bound on it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from grader.engine.expressions import Expression, Named
from grader.engine.expressions.entries import entries
from grader.engine.generation.draw import Draw
from grader.engine.grading.slips import terms_of
from grader.engine.numerals import fixed
from grader.engine.parsing import Entries
from grader.engine.steps import Misconception, Step
from grader.engine.variant import Variant


class Rounding(NamedTuple):
    """Where a student shortens numbers. What they write down is always shortened."""

    description: str
    values: bool = False
    operations: bool = False
    cuts: bool = False


CALCULATOR = Rounding("keeps full precision")
HABITS = (
    CALCULATOR,
    Rounding("rounds each step", values=True),
    Rounding("rounds each product and function too", values=True, operations=True),
    Rounding("cuts digits off each step", values=True, cuts=True),
    Rounding("cuts digits off each product and function too", values=True, operations=True, cuts=True),
)


# A mistake may lead to the logarithm of a negative number.
@np.errstate(all="ignore")
def work_through(
    variant: Variant,
    habit: Rounding = CALCULATOR,
    mistake: tuple[Step, Misconception] | None = None,
    change: Callable[[Step, Any], Any] | None = None,
) -> dict[str, Any] | None:
    """The answers handed in, with one mistake carried on honestly. None if that mistake cannot be made.

    `change` is handed each step with its value, and gives what the student gets instead.
    """
    own, answers = variant.evaluation.afresh(), {}

    def on_paper(node: Expression) -> Any:
        if isinstance(node, Named) or not node.operands:
            return own.value(node)
        if node.definition is not None:
            return on_paper(node.definition)
        value = node.function(*map(on_paper, node.operands))
        return variant.precision.shorten(value, habit.cuts) if node.operation.rounds else value

    for step in variant.steps:
        made = mistake[1] if mistake and mistake[0] is step else None
        value = (variant.evaluation if step.kind.judges else own).value(node := made.result if made else step)
        if value is None:
            return None
        if habit.operations and step.kind.rounded:
            value = on_paper(own.traced(node.expression))
        value = change(step, value) if change else value
        if step.kind.rounded:
            written = variant.precision.shorten(value, habit.cuts)
            digits = [fixed(entry, _places(variant, entry)) for entry in np.ravel(written).tolist()]
            answers[step.name] = Entries(digits, np.shape(written)).to_json()
            value = written if habit.values else value
        else:
            answers[step.name] = step.kind.entries(value).to_json()
        own.override(step, made.mistake.undo(value) if made and made.mistake.undo else value)
    return {step.name: answers[step.name] for step in variant.asked}


def _places(variant: Variant, entry: float) -> int:
    return max(0, round(-np.log10(variant.precision.unit(entry or 1.0))))


def possible_mistakes(variant: Variant) -> list[tuple[Step, Misconception]]:
    return [(step, found) for step in variant.asked if not step.kind.judges for found in step.usual]


@np.errstate(all="ignore")
def with_slip(variant: Variant, at: Step, seed: int) -> dict[str, Any] | None:
    """Honest work, but for one product or term of one entry with the wrong sign. None if there is none."""
    own, slipped = variant.evaluation, np.array(variant.value(at), float)
    formulas = entries(own.traced(at.expression)) or []
    places = [(n, term) for n, formula in enumerate(formulas) for term in terms_of(formula) or [formula]]
    if not places:
        return None
    n, term = Draw(seed).choice(places)
    wrong = own.afresh()
    wrong.override(term, -own.value(term))
    slipped.flat[n] = wrong.value(formulas[n])
    moved = abs(slipped.flat[n] - np.ravel(variant.value(at))[n])
    if not 20 * variant.tolerance(at.name).max() < moved < np.inf or (at.whole and slipped.min() < 0):
        return None
    try:
        answers = work_through(
            variant, HABITS[1], change=lambda step, value: slipped[()] if step is at else value
        )
    except (ArithmeticError, LookupError, ValueError):
        return None
    # The slip may lead to something that cannot be worked out, such as the root of a negative number.
    return None if answers is None or variant.grade(answers).unreadable else answers


def blind_sheets(variant: Variant, neighbour: Variant | None) -> Iterator[tuple[str, dict[str, Any]]]:
    """What can be handed in without this variant's arithmetic."""
    steps = [step for step in variant.asked if step.is_arithmetic]

    def filled(step: Step, numbers: tuple[int, ...]) -> Any:
        return np.resize(np.array(numbers, float), np.shape(variant.value(step)))[()]

    for number in (0, 1):
        yield f"{number} in every box", {step.name: filled(step, (number,)).tolist() for step in steps}

    def by_heart(step: Step, value: Any) -> Any:
        uses_givens = step.givens or not step.sources
        return filled(step, (1, 2, 2)) if step.is_arithmetic and uses_givens else value

    with suppress(ArithmeticError, LookupError, ValueError):
        yield "a sheet learnt by heart", work_through(variant, HABITS[1], change=by_heart) or {}
    if neighbour and (theirs := work_through(neighbour)):
        yield "a neighbour's sheet", {step.name: theirs.get(step.name) for step in steps}
