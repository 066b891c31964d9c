"""Finds what would make a variant unfair."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from grader.engine.expressions import Expression
from grader.engine.grading.comparison import USELESS_TOLERANCE, Expected
from grader.engine.steps import Step
from grader.engine.variant import Outcome, Variant, written_out

# In units of the last decimal. An entry that is off by 50 must lose marks.
WIDE_TOLERANCE = 45
# Anything smaller is zero on paper.
HAIR = 1e-13


class Harm(IntEnum):
    """How bad a flaw is. Settings that rarely give a flawless draw put up with the least that they can."""

    NONE = 0
    # A derived mistake could pass. Some always would, such as leaving out a factor of 1.
    DERIVED = 1
    # A mistake loses its mark, but may be given another's name.
    MISNAMED = 2
    # A mistake in a step that is not asked has faded away by the part that is; or one entry has, to zero.
    FADED = 3
    WIDE = 4
    # A mistake in the very part that is asked could earn its mark.
    UNSEEN = 5
    FATAL = 6


class Flaw(NamedTuple):
    harm: Harm
    part: str
    # "unusable", "useless", "wide", "zero", "update" or "tie"; or else the id of a mistake that looks like
    # `other`, which is "key", "rounding" for the key once it is rounded, "zeros", or another mistake's id.
    what: str
    other: str = ""


def flaws(variant: Variant) -> Iterator[Flaw]:
    """Step by step, so that a caller who stops at the first one pays for no more."""
    for step in variant.steps:
        if step.usable and not step.usable(variant.evaluation.value(step)):
            yield Flaw(Harm.FATAL, step.name, "unusable")
        for node in step.may_tie:
            if _is_tied(node, *map(variant.evaluation.value, node.operands)):
                yield Flaw(Harm.MISNAMED, step.name, "tie")
        if step.name not in variant.graph.asked_names or step.kind.judges:
            continue
        key, outcomes, gaps = variant.expected(step), variant.outcomes(step), None
        if (tolerance := key.tolerance) and key.units:
            yield from _flaws_of_key(variant, step, key.entries.values, tolerance, key.units)
            if _differ_at_once(key.entries.values[0], outcomes, _gap(tolerance[0], key.units[0])):
                continue
            gaps = [*map(_gap, tolerance, key.units)]
        elif step.is_arithmetic and not variant.is_exact(step):
            yield Flaw(Harm.FATAL, step.name, "unusable")
        yield from _flaws_of_mistakes(step, key, outcomes, gaps)


def _is_tied(node: Expression, x: Any, other: Any = 0) -> bool:
    if node.operation.form != "reduces":
        return bool((abs(x - other) < 1e-9).any())
    axis, x = node.options["axis"], -x if "min" in node.operation.name else x
    return bool(((x.max(axis, keepdims=True) - x < 1e-9).sum(axis) > 1).any())


def _flaws_of_key(
    variant: Variant, step: Step, values: list[float], tolerance: list[float], units: list[float]
) -> Iterator[Flaw]:
    sizes, widest = [*map(abs, values)], max(tolerance)
    scale = max(1, *sizes) if variant.seed is None or variant.precision.significant else 1
    if not math.isfinite(sum(sizes) + sum(tolerance)) or widest > USELESS_TOLERANCE * scale:
        yield Flaw(Harm.FATAL, step.name, "useless")
    if widest > WIDE_TOLERANCE * max(units):
        yield Flaw(Harm.WIDE, step.name, "wide")
    if min(sizes) <= widest:
        lost = [size <= most for size, most in zip(sizes, tolerance, strict=True) if size > HAIR]
        if any(lost):
            yield Flaw(Harm.FATAL if all(lost) else Harm.FADED, step.name, "zero")
    if (old := step.updates) is not None:
        change = np.ravel(abs(variant.evaluation.value(old) - variant.value(step)))
        if change.max() > HAIR and (change <= tolerance).all():
            yield Flaw(Harm.FATAL, step.name, "update")


def _gap(tolerance: float, unit: float) -> float:
    """Two students' honest roundings must not meet, and a mistake may round more than the key does."""
    return 2 * tolerance + 3 * unit


def _differ_at_once(key: float, outcomes: list[Outcome], gap: float) -> bool:
    """Whether the first entries alone tell zero, the key and all the mistakes apart, as they mostly do."""
    firsts = [0.0, key]
    for _mistake, _made_at, value in outcomes:
        if value is not None:
            firsts.append(value.item(0))
    firsts.sort()
    return math.isfinite(sum(firsts)) and min(map(operator.sub, firsts[1:], firsts)) > gap


def _flaws_of_mistakes(
    step: Step, key: Expected, outcomes: list[Outcome], gaps: list[float] | None
) -> Iterator[Flaw]:
    seen = [("key", step, key.entries)]
    for mistake, made_at, entries in written_out(step, outcomes):
        name = mistake.id
        # Made-up zeros must not pass for a misconception.
        is_zero = gaps and max(map(abs, entries.values)) <= gaps[0]
        if not made_at.mistakes:
            # One number that a change leaves exactly as it is, as ReLU does a positive z, must be allowed.
            is_unseen = entries.is_near(key.entries, gaps)
            if (is_unseen or is_zero) and (len(entries.values) > 1 or entries != key.entries):
                yield Flaw(Harm.DERIVED, step.name, name, str(mistake.message))
            continue
        # Nor does one whole number among zeros show work, so nothing would follow from it.
        is_bare = step.whole and 3 <= entries.values.count(0) == len(entries.values) - 1
        if is_zero or (is_bare and made_at is step):
            yield Flaw(Harm.MISNAMED, step.name, name, "zeros")
        for other, other_made_at, other_entries in seen:
            if other == name or not entries.is_near(other_entries, gaps):
                continue
            if other == "key":
                is_slight = gaps and not entries.is_near(key.entries, [HAIR] * len(gaps))
                harm = Harm.UNSEEN if made_at is step else Harm.FADED
                yield Flaw(harm, step.name, name, "rounding" if is_slight else other)
            # Skipping an activation and then using z for a is one error, told at two steps.
            elif made_at is other_made_at or entries != other_entries:
                yield Flaw(Harm.MISNAMED, step.name, name, other)
        seen.append((name, made_at, entries))
