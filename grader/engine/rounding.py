"""Arithmetic that knows how far honest rounding can move each entry.

A student may round or cut off any product, quotient, function value or result at the decimals asked.
Each of those moves a number by less than one `unit`, and later operations magnify what came before.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from grader.errors import Refusal, TemplateError

# Each product is rounded by itself, so all those of one matrix product are in memory at once.
MAX_PRODUCTS = 2_000_000

# In units: more than a float's noise, and far less than any digit.
_NOISE = 1e-6


class Rounded:
    """An array, with a bound on each entry's error. `error` is None while every entry is exact."""

    __slots__ = ("error", "unit", "value")

    def __init__(self, value: Any, error: Any, unit: float) -> None:
        self.value = value
        self.error = error
        self.unit = unit

    @property
    def bound(self) -> Any:
        """The error as an array of the value's shape."""
        return np.zeros(np.shape(self.value)) if self.error is None else self.error

    def written(self) -> Rounded:
        """The same numbers once they have been written down."""
        if self.error is None:
            return Rounded(self.value, _lost(self.value, self.unit), self.unit)
        return Rounded(self.value, self.error + self.unit, self.unit)

    def through(self, function: Callable[[Any], Any]) -> Rounded:
        """Apply a function that is monotonic between neighbouring roundings, and round what it gives."""
        value = function(self.value)
        if self.error is None:
            return Rounded(value, None, self.unit).written()
        above, below = function(self.value + self.error), function(self.value - self.error)
        return Rounded(value, np.fmax(abs(above - value), abs(below - value)) + self.unit, self.unit)

    def rearranged(self, function: Callable[[Any], Any]) -> Rounded:
        """Apply a function that only moves, picks or adds up entries."""
        return Rounded(function(self.value), None if self.error is None else function(self.error), self.unit)

    def _like(self, other: Any) -> Rounded:
        return other if type(other) is Rounded else Rounded(np.asarray(other, float), None, self.unit)

    def _sum(self, value: Any, other: Rounded) -> Rounded:
        if self.error is None or other.error is None:
            error = other.error if self.error is None else self.error
        else:
            error = self.error + other.error
        if error is not None and error.shape != value.shape:
            error = np.broadcast_to(error, value.shape)
        return Rounded(value, error, self.unit)

    def __add__(self, other: Any) -> Rounded:
        other = self._like(other)
        return self._sum(self.value + other.value, other)

    def __sub__(self, other: Any) -> Rounded:
        other = self._like(other)
        return self._sum(self.value - other.value, other)

    def __mul__(self, other: Any) -> Rounded:
        other = self._like(other)
        return Rounded(self.value * other.value, _spread(np.multiply, self, other), self.unit).written()

    def __matmul__(self, other: Any) -> Rounded:
        other = self._like(other)
        left, right = self.value, other.value
        if right.ndim > 1 and (products := left.size * right.shape[-1]) > MAX_PRODUCTS:
            raise Refusal(
                f"One step of this network takes {products:,} multiplications; the most is {MAX_PRODUCTS:,}."
            )
        value = left @ right
        error = _spread(np.matmul, self, other)
        if error is not None:
            return Rounded(value, error + left.shape[-1] * self.unit, self.unit)
        lost = _lost(left * right if right.ndim == 1 else left[..., None, :] * right.T, self.unit)
        return Rounded(value, None if lost is None else lost.sum(-1), self.unit)

    def __truediv__(self, other: Any) -> Rounded:
        other = self._like(other)
        value, error = self.value / other.value, None
        if self.error is not None or other.error is not None:
            room = np.maximum(abs(other.value) - other.bound, self.unit)
            error = (self.bound + abs(value) * other.bound) / room
        return Rounded(value, error, self.unit).written()

    def __pow__(self, other: Any) -> Rounded:
        exponent = self._like(other)
        if exponent.error is not None:
            return exponent.through(lambda power: self.value**power)
        return self.through(lambda base: base**exponent.value)

    def __rsub__(self, other: Any) -> Rounded:
        return self._like(other) - self

    def __rmatmul__(self, other: Any) -> Rounded:
        return self._like(other) @ self

    def __rtruediv__(self, other: Any) -> Rounded:
        return self._like(other) / self

    def __rpow__(self, other: Any) -> Rounded:
        return self._like(other) ** self

    __radd__ = __add__
    __rmul__ = __mul__
    dot = __matmul__

    def __neg__(self) -> Rounded:
        return Rounded(-self.value, self.error, self.unit)

    def __abs__(self) -> Rounded:
        return Rounded(abs(self.value), self.error, self.unit)

    def __gt__(self, other: Any) -> Any:
        return self.value > self._like(other).value

    def __ge__(self, other: Any) -> Any:
        return self.value >= self._like(other).value

    def __lt__(self, other: Any) -> Any:
        return self.value < self._like(other).value

    def __le__(self, other: Any) -> Any:
        return self.value <= self._like(other).value

    def __eq__(self, other: Any) -> Any:
        return self.value == self._like(other).value

    def __ne__(self, other: Any) -> Any:
        return self.value != self._like(other).value

    def __len__(self) -> int:
        return len(self.value)

    def __getitem__(self, index: Any) -> Rounded:
        return self.rearranged(lambda entries: entries[index])

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.value.shape)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return int(self.value.size)

    @property
    def T(self) -> Rounded:
        return self.rearranged(np.transpose)

    def reshape(self, *shape: Any) -> Rounded:
        return self.rearranged(lambda entries: entries.reshape(*shape))

    def sum(self, axis: int | None = None, keepdims: bool = False) -> Rounded:
        return self.rearranged(lambda entries: entries.sum(axis, keepdims=keepdims))

    def mean(self, axis: int | None = None, keepdims: bool = False) -> Rounded:
        """A student may divide the sum, divide each entry, or multiply by a rounded 1/m."""
        total, count = self.sum(axis, keepdims), self.size if axis is None else self.shape[axis]
        ways = total / count, (self / count).sum(axis, keepdims), total * (self._like(1) / count)
        exact = all(way.error is None for way in ways)
        return Rounded(ways[0].value, None if exact else np.max([way.bound for way in ways], 0), self.unit)

    def max(self, axis: int | None = None, keepdims: bool = False) -> Rounded:
        return self.rearranged(lambda entries: entries.max(axis, keepdims=keepdims))

    def min(self, axis: int | None = None, keepdims: bool = False) -> Rounded:
        return -(-self).max(axis, keepdims)

    def clip(self, low: Any, high: Any) -> Any:
        return np.minimum(np.maximum(self, low), high)

    def __float__(self) -> float:
        raise TemplateError("Rounding cannot be followed through float() or math. Use NumPy's functions.")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        name, operands = ufunc.__name__, [self._like(operand) for operand in inputs]
        if method == "__call__" and not options:
            if name in _OPERATORS:
                return getattr(operands[0], f"__{_OPERATORS[name]}__")(*operands[1:])
            if name in ("maximum", "minimum"):
                return operands[0]._sum(ufunc(operands[0].value, operands[1].value), operands[1])
            if len(operands) == 1:
                return self.through(ufunc)
        raise _unsupported(name)

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        name = function.__name__
        if name in ("sum", "mean", "max", "min", "clip", "dot", "reshape"):
            return getattr(self._like(args[0]), name)(*args[1:], **options)
        if name in ("transpose", "ravel", "squeeze", "expand_dims", "diag", "trace", "cumsum"):
            return self.rearranged(lambda entries: function(entries, *args[1:], **options))
        if name in ("argmax", "argmin", "shape", "ndim", "size", "zeros_like", "ones_like"):
            return function(self.value, *args[1:], **options)
        if name == "outer":
            return self._like(args[0]).reshape(-1, 1) * self._like(args[1]).reshape(1, -1)
        if name in ("stack", "concatenate", "hstack", "vstack", "column_stack"):
            return self._joined(lambda arrays: function(arrays, *args[1:], **options), args[0])
        if name == "where":
            return self._joined(lambda arrays: np.where(args[0], *arrays), args[1:])
        raise _unsupported(name)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        raise TemplateError(
            "Rounding cannot be followed through numpy.array. Givens and earlier steps are arrays already; "
            "to join values, return a list of them or use numpy.stack."
        )

    def _joined(self, join: Callable[[list[Any]], Any], pieces: Any) -> Rounded:
        arrays = [self._like(piece) for piece in pieces]
        error = None if all(a.error is None for a in arrays) else join([a.bound for a in arrays])
        return Rounded(join([a.value for a in arrays]), error, self.unit)


_OPERATORS = {
    "add": "add", "subtract": "sub", "multiply": "mul", "divide": "truediv", "matmul": "matmul",
    "power": "pow", "negative": "neg", "absolute": "abs", "greater": "gt", "greater_equal": "ge",
    "less": "lt", "less_equal": "le", "equal": "eq", "not_equal": "ne",
}  # fmt: skip


def gathered(value: Any, unit: float) -> Rounded:
    """One array, from plain numbers or from nested lists that hold `Rounded` ones."""
    if isinstance(value, list | tuple):
        pieces = [gathered(item, unit) for item in value]
        return pieces[0]._joined(np.stack, pieces)
    return value if type(value) is Rounded else Rounded(np.asarray(value, float), None, unit)


def _lost(values: Any, unit: float) -> Any:
    """What cutting exact numbers off at `unit` takes away; None if nothing. Rounding takes no more."""
    lost = (abs(values) * (1 / unit) + _NOISE) % 1.0
    return None if max(lost.ravel().tolist()) < 2 * _NOISE else lost * unit


def _spread(product: np.ufunc, left: Rounded, right: Rounded) -> Any:
    """How far the factors' errors can move their product."""
    if left.error is None:
        return None if right.error is None else product(abs(left.value), right.error)
    error = product(left.error, abs(right.value))
    return error if right.error is None else error + product(abs(left.value) + left.error, right.error)


def _unsupported(name: str) -> TemplateError:
    return TemplateError(
        f"Rounding cannot be followed through numpy.{name}. Write the step with arithmetic, @, indexing, "
        "sum, mean, stack, where, and functions of one number."
    )
