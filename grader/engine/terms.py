"""Numbers that remember how they were computed, so that a step can be printed with its arithmetic."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from grader.engine.numerals import plain, typeset

# How tightly a term's text holds together.
SUM, PRODUCT, SINGLE = range(3)


class Term:
    """NumPy runs a step on arrays of these as it would on numbers."""

    __slots__ = ("binding", "text", "value")

    def __init__(self, value: float, text: str | None = None, binding: int = SINGLE) -> None:
        self.value = value
        self.text = typeset(plain(value)) if text is None else text
        self.binding = binding

    def within(self, binding: int, leading: bool = False) -> str:
        """The text as an operand: 2 × (−3), but −3 + 2."""
        bare = self.binding >= binding and (leading or not self.text.startswith("−"))
        return self.text if bare else f"({self.text})"

    def call(self, name: str, function: Callable[[float], float]) -> Term:
        return Term(function(self.value), f"{name}({self.text})")

    def _join(self, sign: str, other: Any, binding: int, operation: Callable[[float, float], float]) -> Any:
        if isinstance(other, np.ndarray):
            return NotImplemented
        right = as_term(other)
        left_text = self.within(binding, leading=binding == SUM or self.binding == PRODUCT)
        right_text = right.within(binding + (sign in "−/"))
        return Term(operation(self.value, right.value), f"{left_text} {sign} {right_text}", binding)

    def __add__(self, other: Any) -> Any:
        return self._join("+", other, SUM, operator.add)

    def __sub__(self, other: Any) -> Any:
        return self._join("−", other, SUM, operator.sub)

    def __mul__(self, other: Any) -> Any:
        return self._join("×", other, PRODUCT, operator.mul)

    def __truediv__(self, other: Any) -> Any:
        return self._join("/", other, PRODUCT, operator.truediv)

    def __pow__(self, other: Any) -> Term:
        power = as_term(other)
        raised = "²" if power.text == "2" else f"^{power.within(SINGLE)}"
        return Term(self.value**power.value, self.within(SINGLE) + raised)

    def __radd__(self, other: Any) -> Any:
        # sum() starts from a 0 that nobody would write.
        return self if other == 0 else as_term(other) + self

    def __rsub__(self, other: Any) -> Any:
        return as_term(other) - self

    def __rmul__(self, other: Any) -> Any:
        return as_term(other) * self

    def __rtruediv__(self, other: Any) -> Any:
        return as_term(other) / self

    def __rpow__(self, other: Any) -> Term:
        return as_term(other) ** self

    def __neg__(self) -> Term:
        if self.text == typeset(plain(self.value)):
            return Term(-self.value + 0)
        return Term(-self.value, f"−{self.within(PRODUCT)}", PRODUCT)

    def __abs__(self) -> Term:
        return Term(abs(self.value), f"|{self.text}|")

    def __gt__(self, other: Any) -> bool:
        return self.value > as_term(other).value

    def __ge__(self, other: Any) -> bool:
        return self.value >= as_term(other).value

    def __lt__(self, other: Any) -> bool:
        return self.value < as_term(other).value

    def __le__(self, other: Any) -> bool:
        return self.value <= as_term(other).value

    # NumPy looks for methods of these names on objects.
    def exp(self) -> Term:
        return self.call("exp", math.exp)

    def log(self) -> Term:
        return self.call("ln", math.log)

    def log2(self) -> Term:
        return self.call("log₂", math.log2)

    def log10(self) -> Term:
        return self.call("log₁₀", math.log10)

    def sqrt(self) -> Term:
        return self.call("√", math.sqrt)

    def tanh(self) -> Term:
        return self.call("tanh", math.tanh)


def as_term(value: Any) -> Term:
    return value if isinstance(value, Term) else _number(value.item() if hasattr(value, "item") else value)


# A term never changes, and the same few weights come up again and again.
_number = lru_cache(maxsize=4096, typed=True)(Term)


def as_terms(values: Any) -> Any:
    """An array of terms for an array, and one term for one number."""
    return each(_number, values)


def each(function: Callable[[Any], Term], values: Any) -> Any:
    return np.frompyfunc(function, 1, 1)(values)


def holds_terms(values: Any) -> bool:
    return isinstance(values, Term) or (isinstance(values, np.ndarray) and values.dtype.hasobject)
