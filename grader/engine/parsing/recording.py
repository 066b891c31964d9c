"""Works out the operations of typed code within limits, and records them, to repeat them on other inputs."""

from __future__ import annotations

import ast
import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from grader.engine.expressions import Constant, Evaluation, Expression, ExpressionError, Given, syntax
from grader.engine.expressions import operations as table
from grader.engine.expressions.building import TooLarge, as_expression
from grader.engine.expressions.evaluation import ANY_PRECISION
from grader.engine.expressions.expression import Operation, Rule
from grader.engine.expressions.functions import whole_numbers
from grader.engine.expressions.parsing import Builder, too_much_work
from grader.engine.expressions.vocabulary import CALLS
from grader.errors import Refusal
from grader.language import _

MAX_TYPED_WORK = 200_000
# The largest number that may be a guard against log(0) or a division by 0, as in log(p + 1e-5).
MAX_GUARD = 1e-3
# NumPy's kinds of array. Each can hold the values of those before it.
DTYPES = ("bool", "int", "float")

_ADDING_UP = (CALLS["sum"], CALLS["dot"], CALLS["matmul"])
_GUARDED = (table.LOG, table.LOG2, table.LOG10, table.SQRT, table.POWER)


class CodeFails(Refusal):
    """It can be read, but NumPy would stop with an error, as for shapes that differ. It is a wrong answer."""


class _Result(Given):
    """What one operation gave, with the formula that gives it again."""

    def __init__(self, source: Expression, value: Any, dtype: str) -> None:
        super().__init__("_", value)
        self.source, self.dtype, self.whole = source, dtype, dtype != "float"


class Recorder(Builder):
    """`doubts` gathers what could be read in two ways. Those in `unusual` are read in the second way.

    Where "guards" are unusual, they count as they are typed, and not as next to nothing.
    """

    max_work = MAX_TYPED_WORK

    def __init__(self, inputs: Mapping[str, Any], unusual: Collection[str]) -> None:
        super().__init__({name: Given(name, value + 0.0) for name, value in inputs.items()})
        self._inputs, self._unusual = dict(self.names), unusual
        self.doubts: set[str] = set()
        self._evaluation = Evaluation({}, ANY_PRECISION)
        self._results: list[_Result] = []
        self._guards: set[int] = set()
        self._picked: dict[Any, Expression] = {}
        # By an array's id: what has been written over it, and the array and index that it is a view of.
        self._written: dict[int, Expression] = {}
        self._views: dict[int, tuple[Expression, Any]] = {}
        # The latest line's value, and in the end the result.
        self._last: Any = None

    def again(self, inputs: Mapping[str, Any]) -> Any:
        """The result for other inputs. None if a shape, a size or a branch would not be the same."""
        if not all(_is_alike(given, inputs[name]) for name, given in self._inputs.items()):
            return None
        evaluation = Evaluation({given.id: inputs[n] for n, given in self._inputs.items()}, ANY_PRECISION)
        try:
            for result in self._results:
                value = evaluation.values[result.id] = evaluation.value(result.source)
                if not _is_alike(result, value):
                    return None
        except ExpressionError:
            return None
        return evaluation.value(self._last)

    def has_false_guard(self) -> bool:
        """Whether a guard reaches the result by way of no logarithm, root or divisor."""
        reached = set(self._guards)
        for result in self._results if reached else ():
            for node in result.source.nodes:
                operands = [operand.id in reached for operand in node.operands]
                is_guarded = node.operation in _GUARDED or (node.operation is table.DIVIDE and operands[1])
                if any(operands) and not is_guarded:
                    reached.add(node.id)
            if result.source.id in reached:
                reached.add(result.id)
        return self._last.id in reached

    def item(self, owner: Any, index: Any) -> Any:
        if type(owner) is tuple or (type(owner) is list and not isinstance(index, tuple)):
            return owner[index]
        array, parts = as_expression(owner), _index_parts(index)
        # A loop asks for the same row or entry many times.
        place = (array.id, *parts) if all(type(part) is int for part in parts) else None
        if (found := self._picked.get(place)) is None:
            found = self._indexed(lambda x, at: np.asarray(x)[at], [array], parts)
        if place:
            self._picked[place] = found
        if array is owner and not any(getattr(part, "shape", ()) for part in parts):
            self._views[found.id] = owner, index
        return found

    def apply(
        self, node: ast.AST, rule: Rule, arguments: Sequence[Any], options: Mapping[str, Any] | None = None
    ) -> Any:
        arrays = [each for each in arguments if isinstance(each, Expression)]
        for array in arrays:
            # As in z[z < 0] * 0.1, where no entry is negative.
            if 0 in array.shape:
                return Constant(0) if rule in _ADDING_UP else array
        try:
            result = super().apply(node, rule, arguments, options)
        except ExpressionError as error:
            if isinstance(error.reason, TooLarge):
                raise too_much_work() from None
            raise shapes_differ(node, arrays) from None
        # A copy is another array, though it has the same entries.
        return self._worked_out(result) if arrays and result is arrays[0] and result.shape else result

    def counted(self, result: Expression) -> Expression:
        """Each result is worked out at once, so that loops and indexes can use it."""
        if isinstance(result, Constant):
            self.spend(0, result.size)
            return result
        return self._worked_out(super().counted(result))

    def _is_unusual(self, doubt: str) -> bool:
        self.doubts.add(doubt)
        return doubt in self._unusual

    def _guard(self, value: Any) -> Any:
        is_tiny = type(value) is Constant and not value.shape and 0 < abs(value.value) <= MAX_GUARD
        if not is_tiny or self._is_unusual("guards"):
            return value
        self._guards.add((guard := Given("_", value.value * 1e-9)).id)
        return guard

    def _worked_out(self, formula: Expression, dtype: str = "") -> Expression:
        value, dtype = self._evaluation.value(formula), dtype or dtype_of(formula)
        is_plain = dtype == "float" or (dtype == "int" and not value.shape)
        if is_plain and not (any(isinstance(each, Given) for each in formula.operands) or formula.inputs):
            return Constant(value)
        self._results.append(_Result(formula, value, dtype))
        return self._results[-1]

    def _cast(self, value: Any, dtype: str) -> Any:
        if not isinstance(value, Expression) or dtype_of(value) == dtype or not value.size:
            return value
        return self._worked_out(value.astype(dtype), dtype)

    def _indexed(self, act: Rule, arrays: list[Expression], parts: list[Any]) -> Expression:
        """`act` takes the arrays' values and the index, whose own arrays may differ from run to run."""
        moving = {n: part for n, part in enumerate(parts) if isinstance(part, Expression)}

        def run(*values: Any) -> Any:
            at = list(parts)
            for (n, part), value in zip(moving.items(), values[len(arrays) :], strict=True):
                at[n] = value.astype(bool) if dtype_of(part) == "bool" else _places(value)
            try:
                return act(*values[: len(arrays)], tuple(at))
            except (IndexError, ValueError, OverflowError):
                raise ExpressionError("The index does not fit.") from None

        # Lists of places go in pairs if they are alike, and at most each with each if they are not.
        shapes = {part.shape for part in moving.values() if dtype_of(part) != "bool"}
        self.spend(1, math.prod(map(math.prod, shapes)) * arrays[0].size)
        operation = Operation("index", run, form="moves")
        return self._worked_out(Expression(operation, [*arrays, *moving.values()], None), dtype_of(arrays[0]))

    def _with_item(self, owner: Any, index: Any, value: Any) -> Any:
        if type(owner) is list and isinstance(index, Expression):
            changed = list(owner)
            changed[index] = value
            return self.sequence(changed)
        if (dtype := dtype_of(owner)) != "float":
            value = self._cast(value, dtype)
        return self._indexed(_with_entries, [as_expression(owner), as_expression(value)], _index_parts(index))

    def _write(self, node: ast.AST, array: Any, value: Expression) -> None:
        """Every name of the array gets the new entries, and so does the array that it is a view of."""
        if (array := self._latest(array)) is (value := self._latest(value)):
            return
        self._written[array.id] = value
        if view := self._views.get(array.id):
            self._views[value.id] = owner, index = view
            self._write(node, owner, self.apply(node, self._with_item, [self._latest(owner), index, value]))

    def _latest(self, value: Any) -> Any:
        """The array as it is now, after what has been written to it or to the array that it is a view of."""
        while isinstance(value, Expression) and value.id in self._written:
            value = self._written[value.id]
        if getattr(value, "shape", ()) and value.id in self._views:
            owner, index = self._views[value.id]
            if (changed := self._latest(owner)) is not owner:
                return self._written.setdefault(value.id, self.item(changed, index))
        return value


def _is_alike(given: Given, value: Any) -> bool:
    return value.shape == given.shape and not (given.is_structural and (value != given.value).any())


def dtype_of(node: Any) -> str:
    """One of `DTYPES`. A question does not say which its arrays have, so they have the one that takes all."""
    if type(node) is _Result:
        return node.dtype
    if not isinstance(node, Expression) or not node.whole:
        return "float"
    is_moved = node.operation.form == "moves" and all(dtype_of(each) == "bool" for each in node.operands)
    if is_moved or node.operation.is_test:
        return "bool"
    return "int" if all(each.whole for each in node.nodes if not each.operands) else "float"


def _index_parts(index: Any) -> list[Any]:
    parts = []
    for part in index if type(index) is tuple else (index,):
        if isinstance(part, slice):
            part = slice(*whole_numbers((part.start, part.stop, part.step)))
        elif type(part) is Constant and not part.shape and part.value % 1 == 0:
            part = int(part.value)
        elif not (part is None or part is ... or type(part) is int):
            part = as_expression(part)
        parts.append(part)
    return parts


def _places(values: Any) -> Any:
    if (values % 1).any():
        raise ExpressionError("An index must be a whole number.")
    return values.astype(int)


def _with_entries(array: Any, entries: Any, at: tuple[Any, ...]) -> Any:
    changed = np.array(array)
    changed[at] = entries
    return changed


def shapes_differ(node: ast.AST, arrays: Sequence[Any]) -> CodeFails:
    seen = syntax.quoted(node)
    shapes = [str(each.shape) for each in arrays if getattr(each, "shape", ())] or ["()"]
    if len(shapes) == 1:
        return CodeFails(_("`%(seen)s` does not fit the shape %(shape)s.", seen=seen, shape=shapes[0]))
    return CodeFails(
        _(
            "In `%(seen)s`, the shapes %(first)s and %(second)s do not fit.",
            seen=seen,
            first=shapes[0],
            second=shapes[1],
        )
    )
