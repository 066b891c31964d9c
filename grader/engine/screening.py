"""Finds what would make a drawn variant unfair."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from grader.engine.steps import Step, bare

if TYPE_CHECKING:
    from grader.engine.variant import Variant

# In units of the last decimal. An entry that is off by 50 must lose marks.
WIDE_TOLERANCE = 45
# No tolerance may pass this, whatever the decimals.
USELESS_TOLERANCE = 0.25


class Flaw(NamedTuple):
    part: str
    # "unusable", "useless" or "wide"; or else the id of a mistake that looks like `other`,
    # which is "key", "zeros" or another mistake's id.
    what: str
    other: str = ""

    @property
    def fatal(self) -> bool:
        return not self.other and self.what != "wide"


def flaws(variant: Variant) -> Iterator[Flaw]:
    """Step by step, so that a caller who stops at the first one pays for no more."""
    for step in variant.steps:
        if step.usable and not step.usable(bare(variant.value(step))):
            yield Flaw(step.name, "unusable")
        if step in variant.asked:
            yield from _flaws_of_part(variant, step)


def _flaws_of_part(variant: Variant, step: Step) -> Iterator[Flaw]:
    key = variant.expected(step)
    gaps = None
    if key.tolerance is not None:
        widest = max(key.tolerance)
        if not widest <= USELESS_TOLERANCE or not math.isfinite(sum(key.entries.values)):
            yield Flaw(step.name, "useless")
        if widest > WIDE_TOLERANCE * variant.unit:
            yield Flaw(step.name, "wide")
        # Two students' honest roundings must not meet, and a mistake may round more than the key does.
        gaps = [2 * tolerance + 3 * variant.unit for tolerance in key.tolerance]

    seen = [("key", step, key.entries)]
    for mistake, made_at, entries in variant.outcomes(step):
        name = mistake.id
        # Made-up zeros must not pass for a real slip.
        if gaps and max(map(abs, entries.values)) <= gaps[0]:
            yield Flaw(step.name, name, "zeros")
        for other, other_made_at, other_entries in seen:
            if other == name or not entries.is_near(other_entries, gaps):
                continue
            # Skipping an activation and then using z for a is one error, told at two steps.
            if other == "key" or made_at is other_made_at or entries != other_entries:
                yield Flaw(step.name, name, other)
        seen.append((name, made_at, entries))
