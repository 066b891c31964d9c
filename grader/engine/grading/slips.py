"""Arithmetic slips: one small change to one term of an entry, or to one input all through a step."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from grader.engine.expressions import Constant, Expression, Given, Named
from grader.engine.expressions import operations as table
from grader.engine.expressions.entries import as_taken, entries
from grader.engine.expressions.printing import as_arithmetic
from grader.engine.grading.comparison import Expected
from grader.engine.numerals import plain
from grader.engine.parsing import Entries
from grader.engine.steps import Step
from grader.language import Text, _

# Past this many operations in one entry, some change would match by chance.
MAX_NODES = 150
MAX_POINTED_AT = 3

_ADVICE = {
    "sign_slip": _("%(place)s: check the sign of %(term)s."),
    "term_dropped": _("%(place)s: check that you have included %(term)s."),
    "digits_swapped": _("%(place)s: check the order of the digits in %(term)s."),
    "decimal_point": _("%(place)s: check the decimal point in %(term)s."),
}
_ORDINALS = (_("First entry"), _("Second entry"), _("Third entry"), _("Fourth entry"))
# What each slip does to a term.
_FACTORS = np.array([-1, 0, 0.1, 10])
_OF_TERM = ("sign_slip", "term_dropped", "decimal_point", "decimal_point")


class Slip(NamedTuple):
    id: str
    message: Text
    # Each single number of an input that, read as this value, would give the slip.
    misreadings: Sequence[tuple[Expression, float]] = ()


class _Working(NamedTuple):
    """A step's arithmetic on the student's own values."""

    value: Callable[[Expression], Any]
    # Whether the student has the value of a given or a step before them.
    is_seen: Callable[[Expression], bool]

    def changed(self, entry: Expression, node: Expression, value: Any) -> Any:
        """The entry, with another value for one node. An array of values gives an array."""
        values = {node.id: value}
        for later in entry.nodes:
            if not isinstance(later, Named) and any(operand.id in values for operand in later.operands):
                operands = [values[o.id] if o.id in values else self.value(o) for o in later.operands]
                values[later.id] = later.function(*operands)
        return values.get(entry.id, self.value(entry))

    def spelt(self, term: Expression) -> Text | str:
        return (
            as_arithmetic(as_taken(term, self.value), self.value)
            if all(map(self.is_seen, term.inputs))
            else _("each term")
        )


def find_slip(
    step: Step, own: Expected, answer: Entries, wrong: list[int], is_seen: Callable[[Expression], bool]
) -> Slip | None:
    """The slip that explains every wrong entry, or the first of those that do so between them."""
    formulas = entries(own.evaluation.traced(step.expression))
    if not formulas or len(formulas[0].nodes) > MAX_NODES:
        formulas = [Constant(value) for value in own.entries.values]
    working = _Working(own.evaluation.value, is_seen)
    tolerance = own.tolerance or [1e-9] * len(formulas)
    if len(wrong) > 1 and (slip := _miscopied(working, formulas, answer.values, tolerance, wrong)):
        return slip
    found = []
    for n in wrong:
        unit = own.units[n] if own.units else 0
        candidates = _candidates(working, formulas[n], answer.values[n], tolerance[n], unit)
        id_, term = next(candidates, (None, None))
        if id_ is None:
            return None
        about = _("your result") if term is None else working.spelt(term)
        message = Text(_ADVICE[id_].message, place=_place(step, n, answer.shape), term=about)
        factors = _numbers_in(term) if term is not None and id_ == "sign_slip" else []
        found.append(Slip(id_, message, [(node, -working.value(node)) for node in factors]))
    message = found[0].message
    for slip in found[1:MAX_POINTED_AT]:
        message = Text("%(first)s %(second)s", first=message, second=slip.message)
    return found[0]._replace(message=message)


def _candidates(
    working: _Working, entry: Expression, typed: float, tolerance: float, unit: float
) -> Iterator[tuple[str, Expression | None]]:
    """The slips that give what was typed, the likeliest first. None stands for the result itself."""
    right, found = float(working.value(entry)), []
    for term in terms_of(entry):
        results = working.changed(entry, term, working.value(term) * _FACTORS)
        # A product that was rounded first has its error moved along with its point.
        fits = abs(results - typed) <= tolerance * np.maximum(_FACTORS, 1)
        for n in np.flatnonzero(fits & (abs(results - right) > tolerance)).tolist():
            # What takes none of the numbers, as a sigmoid of 0, 0.5 or 1, is a guess.
            if n == 0 or (_has_numbers_besides(entry, term) if n == 1 else typed not in (0, 1)):
                found.append((n, term))
    found.sort(key=lambda match: match[0])
    yield from ((_OF_TERM[n], term) for n, term in found if n < 2)
    if abs(typed + right) <= tolerance:
        yield "sign_slip", None
    if any(abs(other - right) <= unit for other in _swapped(typed)):
        yield "digits_swapped", None
    yield from ((_OF_TERM[n], term) for n, term in found)
    for factor in (0.01, 0.1, 10, 100):
        if typed and abs(typed - right * factor) <= min(tolerance * max(factor, 1), abs(typed) / 20):
            yield "decimal_point", None


def terms_of(entry: Expression) -> list[Expression]:
    """What is added, subtracted or made an exponent."""
    sums = (table.ADD, table.SUBTRACT)
    outer = [node for node in entry.nodes if node.operation in (*sums, table.EXP)]
    return [term for node in outer for term in node.operands if term.operation not in sums]


def _has_numbers_besides(entry: Expression, term: Expression) -> bool:
    return entry is not term and (
        isinstance(entry, Given | Named) or any(_has_numbers_besides(each, term) for each in entry.operands)
    )


def _numbers_in(entry: Expression) -> list[Expression]:
    """The single numbers that it takes from givens and earlier steps."""
    return [
        node
        for node in entry.nodes
        if node.operation is table.INDEX or (isinstance(node, Given | Named) and not node.shape)
    ]


def _swapped(value: float) -> Iterator[float]:
    """The number with two neighbouring digits exchanged."""
    whole, _point, decimals = plain(abs(value)).partition(".")
    digits = whole + decimals + ("0" if decimals else "")
    for n in range(whole == "0", min(len(digits), 20) - 1):
        other = digits[:n] + digits[n + 1] + digits[n] + digits[n + 2 :]
        if other != digits:
            yield float(np.copysign(float(f"{other[: len(whole)]}.{other[len(whole) :]}"), value))


def _miscopied(
    working: _Working,
    formulas: Sequence[Expression],
    typed: list[float],
    tolerance: list[float],
    wrong: list[int],
) -> Slip | None:
    """One input that, at some other value, gives every entry."""
    first, shared = formulas[wrong[0]], {node.id for node in formulas[wrong[-1]].nodes}
    for node in _numbers_in(first):
        if not (node.id in shared and working.is_seen(node.inputs[0])):
            continue
        # Besides the usual misreadings, the value that a straight line through the first wrong entry gives.
        value, right = working.value(node), working.value(first)
        slope = working.changed(first, node, value + 1) - right
        solved = value + (typed[wrong[0]] - right) / slope
        others = np.array(
            [-value, 10 * value, value / 10, *_swapped(value), np.round(solved, 1), np.round(solved, 2)]
        )
        fits = others != value
        for formula, answer, most in zip(formulas, typed, tolerance, strict=True):
            fits &= abs(working.changed(formula, node, others) - answer) <= most
            if not fits.any():
                break
        else:
            message = _("Check that you have copied %(number)s correctly.", number=working.spelt(node))
            return Slip("miscopied", message, [(node, others[fits][0])])
    return None


def _place(step: Step, n: int, shape: tuple[int, ...]) -> Text:
    index = [int(k) + 1 for k in np.unravel_index(n, shape or 1)]
    if np.prod(shape) == 1:
        return step.label
    if len(shape) == 2 and min(shape) > 1:
        return _("Row %(row)s, column %(column)s", row=index[0], column=index[1])
    if len(shape) > 2:
        return _("Entry %(number)s", number=tuple(index))
    return _ORDINALS[n] if n < len(_ORDINALS) else _("Entry %(number)s", number=n + 1)
