"""Numbers as they are printed."""

from __future__ import annotations

from decimal import ROUND_HALF_UP, Context, Decimal

_WIDE = Context(prec=400, rounding=ROUND_HALF_UP)


def fixed(value: float, decimals: int) -> str:
    """Exactly `decimals` places, and never -0."""
    # On paper 0.125 rounds to 0.13; round() gives 0.12, which would contradict a student's working.
    rounded = _WIDE.quantize(Decimal(f"{value:.12f}"), Decimal(1).scaleb(-decimals))
    return f"{rounded or abs(rounded):f}"


def plain(value: float) -> str:
    """A given number with all its digits and no more: 0.3, -2, 0.00001."""
    digits = f"{value + 0:.15g}"
    return f"{Decimal(digits):f}" if "e" in digits else digits


def typeset(digits: str) -> str:
    return digits.replace("-", "−")
