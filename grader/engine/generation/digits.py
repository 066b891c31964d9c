"""How many digits students keep: those that are set, or else enough for the question to be fair."""

from __future__ import annotations

import numpy as np

from grader.engine.expressions import Precision
from grader.engine.fields import Integer
from grader.engine.generation.screening import HAIR, WIDE_TOLERANCE, Harm, flaws
from grader.engine.variant import Variant
from grader.errors import Refusal

DECIMALS = Integer(2, 8, default=4, help="Decimal places that students keep")
FIGURES = Integer(2, 8, help="Significant figures that students keep, in place of decimals")
USUAL = Precision(DECIMALS.default)
# Pinned numbers may be large, so a tolerance of many units will do if it is this small a share of its entry.
NARROW_SHARE = 0.005


def read_precision(decimals: object, figures: object) -> Precision | None:
    if figures is not None:
        return Precision(FIGURES.read(figures, "figures", {}), significant=True)
    return None if decimals is None else Precision(DECIMALS.read(decimals, "decimals", {}))


def finer(precision: Precision) -> list[Precision]:
    """What to try next, in turn. What no number of decimals shows, four figures may."""
    more = [precision._replace(digits=digits) for digits in range(precision.digits + 1, DECIMALS.high + 1)]
    return more if precision.significant else [*more, Precision(4, significant=True)]


def spelt(precision: Precision) -> str:
    return f"{precision.digits} {'significant figures' if precision.significant else 'decimals'}"


@np.errstate(all="ignore")
def with_enough_digits(variant: Variant, is_set: bool) -> Variant:
    """A pinned variant at enough digits. If they are set and too few, it is refused."""
    if not any(step.kind.rounded for step in variant.asked):
        return variant
    if not _hidden(variant, Harm.FATAL if is_set else Harm.FADED) and not _too_wide(variant):
        return variant
    trials = [
        variant,
        *(Variant(variant.template, variant.values, p, None) for p in finer(variant.precision)),
    ]
    usable = [trial for trial in trials if not _hidden(trial, Harm.FATAL)]
    # Where no number of digits narrows it enough, there is nothing to advise.
    usable = [trial for trial in usable if not _too_wide(trial)] or usable
    if usable and not is_set:
        # Some flaws no number of decimals mends, such as a ReLU that cuts nothing off.
        return min(usable, key=lambda trial: (trial.precision.significant, len(_hidden(trial, Harm.FADED))))
    if variant in usable:
        return variant
    hidden = _hidden(variant, Harm.FATAL)
    cause = f"{hidden[0]} would earn its marks with no working" if hidden else _too_wide(variant)
    advice = (
        f"Ask for {spelt(usable[0].precision)}." if usable else "Use a smaller network, or other numbers."
    )
    raise Refusal(
        f"At {spelt(variant.precision)}, {cause}. {advice}",
        "figures" if variant.precision.significant else "decimals",
    )


def _hidden(variant: Variant, least: Harm) -> list[str]:
    """A part for each flaw that more digits might mend."""
    return [f.part for f in flaws(variant) if f.harm >= least and f.what not in ("unusable", "wide")]


def _too_wide(variant: Variant) -> str | None:
    """Words for an entry whose tolerance is wider than a drawn one's may be, and is large beside it."""
    # More decimals make a tolerance smaller, but no fewer units.
    least_unit = HAIR if variant.precision.significant else USUAL.unit(1)
    for step in variant.asked:
        key = variant.expected(step) if step.kind.rounded else None
        rows = zip(key.entries.values, key.tolerance or (), key.units or (), strict=True) if key else ()
        for value, tolerance, unit in rows:
            if tolerance > max(WIDE_TOLERANCE * max(unit, least_unit), NARROW_SHARE * abs(value)):
                return f"rounding can move {step.name} by {tolerance:.2g}, so wrong answers would pass"
    return None
