"""Finds what would make a drawn variant unfair."""

from __future__ import annotations

import math
from collections.abc import Iterator
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

from grader.engine.steps import Step, bare

if TYPE_CHECKING:
    from grader.engine.variant import Variant

# In units of the last decimal. An entry that is off by 50 must lose marks.
WIDE_TOLERANCE = 45
# No tolerance may pass this, whatever the decimals.
USELESS_TOLERANCE = 0.25


class Harm(IntEnum):
    """How bad a flaw is. Settings that rarely give a flawless draw put up with the least that they can."""

    NONE = 0
    # A mistake loses its mark, but may be given another's name.
    MISNAMED = 1
    # A mistake in a step that is not asked has faded away by the part that is.
    FADED = 2
    WIDE = 3
    # A mistake in the very part that is asked could earn its mark.
    UNSEEN = 4
    FATAL = 5


class Flaw(NamedTuple):
    harm: Harm
    part: str
    # "unusable", "useless" or "wide"; or else the id of a mistake that looks like `other`,
    # which is "key", "zeros" or another mistake's id.
    what: str
    other: str = ""


def flaws(variant: Variant) -> Iterator[Flaw]:
    """Step by step, so that a caller who stops at the first one pays for no more."""
    for step in variant.steps:
        if step.usable and not step.usable(bare(variant.value(step))):
            yield Flaw(Harm.FATAL, step.name, "unusable")
        if step in variant.asked:
            yield from _flaws_of_part(variant, step)


def _flaws_of_part(variant: Variant, step: Step) -> Iterator[Flaw]:
    key = variant.expected(step)
    gaps = None
    if key.tolerance is not None:
        widest = max(key.tolerance)
        if not widest <= USELESS_TOLERANCE or not math.isfinite(sum(key.entries.values)):
            yield Flaw(Harm.FATAL, step.name, "useless")
        if widest > WIDE_TOLERANCE * variant.unit:
            yield Flaw(Harm.WIDE, step.name, "wide")
        # Two students' honest roundings must not meet, and a mistake may round more than the key does.
        gaps = [2 * tolerance + 3 * variant.unit for tolerance in key.tolerance]

    seen = [("key", step, key.entries)]
    for mistake, made_at, entries in variant.outcomes(step):
        name = mistake.id
        # Made-up zeros must not pass for a real slip.
        if gaps and max(map(abs, entries.values)) <= gaps[0]:
            yield Flaw(Harm.MISNAMED, step.name, name, "zeros")
        for other, other_made_at, other_entries in seen:
            if other == name or not entries.is_near(other_entries, gaps):
                continue
            if other == "key":
                yield Flaw(Harm.UNSEEN if made_at is step else Harm.FADED, step.name, name, other)
            # Skipping an activation and then using z for a is one error, told at two steps.
            elif made_at is other_made_at or entries != other_entries:
                yield Flaw(Harm.MISNAMED, step.name, name, other)
        seen.append((name, made_at, entries))
