"""Numbers as they are printed."""

from __future__ import annotations

import math
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache


def fixed(value: float, decimals: int) -> str:
    """Exactly `decimals` places, and never -0."""
    return all_fixed([value], decimals)[0]


def all_fixed(values: Iterable[float], decimals: int) -> list[str]:
    # On paper 0.125 rounds to 0.13; round() gives 0.12, which would contradict a student's working.
    # So a tie, which a float may hold as a hair less, is nudged away from zero.
    nudge, spelling = 10.0 ** -max(12, decimals + 4), f"z.{decimals}f"
    return [format(value + math.copysign(nudge + abs(value) * 1e-15, value), spelling) for value in values]


@lru_cache(maxsize=4096)
def plain(value: float) -> str:
    """A given number with all its digits and no more: 0.3, -2, 0.00001."""
    digits = f"{value + 0:.15g}"
    return f"{Decimal(digits):f}" if "e" in digits else digits


def typeset(digits: str) -> str:
    return digits.replace("-", "−")
