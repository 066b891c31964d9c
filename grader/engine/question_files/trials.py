"""The fresh values on which a typed formula is tried. They are the same for every student, and drawn once."""

from __future__ import annotations

import contextlib
import itertools
import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from grader.engine.expressions import Expression
from grader.engine.generation.draw import Draw, Redraw
from grader.engine.mistakes import Mistake, derived_mistakes
from grader.engine.parsing.recording import MAX_GUARD
from grader.engine.question_files.compiled import Values
from grader.engine.question_files.givens import Givens, as_given
from grader.engine.variant import Variant
from grader.errors import Refusal

# As a share of the key's largest entry.
AGREEMENT = 1e-5
# There are more trials where each gives few numbers.
TRIALS_OF_A_NUMBER, TRIALS_OF_AN_ARRAY = 24, 6
# Numbers in the givens of all the trials of one part, unless that leaves too few trials.
MAX_KEPT_ENTRIES = 20_000
# An epsilon is tried at a size where it shows, or a formula without it would agree.
NUDGED = 0.4371


@dataclass(frozen=True)
class Key:
    """A step as text and as a formula, and its declared mistakes, all in the names of `using` alone."""

    text: str
    using: Mapping[str, Expression]
    formula: Expression
    mistaken: Sequence[tuple[Mistake, Expression]]
    # The tiny numbers that the question says to add. The formulas hold `NUDGED` in their place.
    epsilons: Collection[float]

    @cached_property
    def derived(self) -> list[tuple[Mistake, Expression]]:
        return list(derived_mistakes(self.formula))


class Target:
    """A value that a result is compared with."""

    def __init__(self, value: Any) -> None:
        self.shape, self.value = np.shape(value), np.squeeze(value)
        self._gap = AGREEMENT * np.max(abs(self.value), initial=0, where=np.isfinite(self.value)) + 1e-12

    def fits(self, result: Any) -> bool:
        """A vector may come as a row or a column, and one number may stand for every entry."""
        if result.shape in (self.shape, ()):
            return True
        return (len(self.shape) < 2 or self.value.size == 1) and result.squeeze().shape in (
            self.value.shape,
            (),
        )

    def agrees(self, result: Any) -> bool:
        if not result.shape and not self.shape:
            return bool(abs(float(result) - float(self.value)) <= self._gap or result == self.value)
        if not self.fits(result):
            return False
        result = result.squeeze()
        return bool(((abs(result - self.value) <= self._gap) | (result == self.value)).all())


class Trial:
    def __init__(self, variant: Variant, name: str) -> None:
        self.key: Key = variant.graph.by_name[name].kind.key  # type: ignore[attr-defined]
        self._value = variant.evaluation.value
        self.inputs = {name: self._value(node) for name, node in self.key.using.items()}
        self.shapes = tuple(value.shape for value in self.inputs.values())
        self.target = Target(self._value(self.key.formula))

    @cached_property
    def mistaken(self) -> list[Target]:
        return [Target(self._value(formula)) for _mistake, formula in self.key.mistaken]

    @cached_property
    def derived(self) -> dict[str, list[Target]]:
        """What each small change to the key gives, by the id of its mistake."""
        found: dict[str, list[Target]] = {}
        for mistake, formula in self.key.derived:
            found.setdefault(mistake.id, []).append(Target(self._value(formula)))
        return found


class Trials:
    """Of one case. `variant_of` makes the variant that has some givens."""

    def __init__(self, givens: Givens, variant_of: Callable[[Values], Variant]) -> None:
        self._givens, self._variant_of = givens, variant_of

    def of(
        self, name: str, key: Key, structural: Collection[str]
    ) -> Callable[[Mapping[str, Any]], list[Trial]]:
        """From a variant's givens, the trials of a step. Its formula was built on the `structural` ones."""
        givens, case = self._givens, self._givens.case
        step = case.steps[name]
        needed = case.sources([name, *step.using, *(n for each in step.mistakes for n in each.value.names)])
        needed &= case.givens.keys()
        shown = [n for n, given in case.givens.items() if given.shown]
        # What a student sees and has no name for may be typed as a number: a given, or an array's size.
        seen = case.sources([*(n for n in shown if n not in step.using), *givens.sizes_of(shown)])
        built_on = case.sources([*structural, *givens.sizes_of(case.givens)])
        written = {n for n in needed if not case.givens[n].value.names and n not in givens.drawn}
        loose = needed & (seen - {*step.using} | written & built_on)
        fixed = loose | needed & built_on
        free = [n for n in step.using if n in case.givens and not case.givens[n].value.names]
        is_array = any(node.ndim > 1 for node in (key.formula, *key.using.values())) or key.formula.size > 3
        count = TRIALS_OF_AN_ARRAY if is_array else TRIALS_OF_A_NUMBER

        def trials(values: Mapping[str, Any]) -> list[Trial]:
            nudged = {n: values[n] for n in sorted(written)} | {
                n: NUDGED for n in free if is_small(values[n])
            }
            # More stays as in this variant if the key holds a size or an index, or if nudged numbers fail.
            for kept in (loose, fixed, fixed | {*nudged}):
                known = [
                    {n: values[n] for n in sorted(kept)},
                    {n: nudged[n] for n in nudged if n not in kept},
                ]
                spelt = json.dumps(known, default=np.ndarray.tolist)
                if found := _drawn(self, name, key.text, spelt, count):
                    return found
            raise Refusal(f"{name} is not a finite number for fresh values of its givens.")

        return trials

    def draw(self, name: str, text: str, kept: Values, written: Values, count: int) -> list[Trial]:
        """At two sets of sizes in turn, if any are drawn. Empty if the key's text is not right for all."""
        draw = BetweenSteps(0)
        each_size = [self._fresh(draw, kept | sizes, written) for sizes in self._sizes(draw, kept, written)]
        trials: list[Trial] = []
        for values in itertools.islice(
            itertools.chain.from_iterable(zip(*each_size, strict=False)), 30 * count
        ):
            with contextlib.suppress(Refusal):
                trial = Trial(self._variant_of(values), name)
                if trial.key.text != text:
                    return []
                if not np.isnan(trial.target.value).any() and trial.target.value.max() < np.inf:
                    trials.append(trial)
            most = max(4, MAX_KEPT_ENTRIES // sum(map(np.size, values.values())))
            if len(trials) >= min(count, most):
                break
        return trials

    def _sizes(self, draw: BetweenSteps, kept: Values, written: Values) -> list[Values]:
        """Two sets, as unlike as can be found, so that no size passes for another or for a number."""
        givens = self._givens
        names = sorted(givens.case.sources(givens.sizes_of(givens.case.givens)) - kept.keys())
        sample = itertools.islice(self._fresh(draw, kept, written), 24 * bool(names))
        found = [{n: values[n] for n in names if np.ndim(values[n]) == 0} for values in sample] or [{}]
        first = max(found, key=lambda sizes: len({*sizes.values()}))
        second = max(found, key=lambda sizes: (len(sizes.items() - first.items()), len({*sizes.values()})))
        return [first] if first == second else [first, second]

    def _fresh(self, draw: BetweenSteps, kept: Values, written: Values) -> Iterator[Values]:
        # A condition such as x[0] == x[1] may never hold for numbers that are not round.
        for required in [True] * 600 + [False] * 120:
            moved = {name: _moved(value, draw) for name, value in written.items()}
            with contextlib.suppress(Redraw, Refusal):
                yield self._givens.draw(draw, kept | moved, required)


@lru_cache(maxsize=128)
def _drawn(trials: Trials, name: str, text: str, known: str, count: int) -> list[Trial]:
    kept, written = ({n: as_given(value) for n, value in each.items()} for each in json.loads(known))
    return trials.draw(name, text, kept, written, count)


def is_small(value: Any) -> bool:
    return isinstance(value, float) and 0 < value <= MAX_GUARD


class BetweenSteps(Draw):
    """Draws anywhere in a range, so that no two formulas agree by the luck of round numbers."""

    def multiples(self, step: float, low: float, high: float, size: Any = None, zero: bool = False) -> Any:
        drawn = super().multiples(step, low, high, size, zero)
        if type(step) is int or low == high:
            return drawn
        moved = drawn + step * super().multiples(0.001, -0.45, 0.45, size)
        inside = np.where((low <= moved) & (moved <= high), moved, 2 * drawn - moved)
        return inside if inside.ndim else float(inside)


def _moved(value: Any, draw: BetweenSteps) -> Any:
    """A given that is written out, nudged. Labels of 0 and 1 stay, and probabilities still add up to 1."""
    if isinstance(value, str) or np.isin(value, (0, 1)).all():
        return value
    moved = value * draw.multiples(0.01, 0.4, 1, np.shape(value) or None)
    if np.ndim(value) and np.allclose(np.sum(value, -1), 1):
        return moved / moved.sum(-1, keepdims=True)
    return as_given(moved)
