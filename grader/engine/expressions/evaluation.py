"""The values of expressions and the bounds on their errors, with any node's value put in from outside."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from grader.engine.expressions.bounds import Precision
from grader.engine.expressions.expression import Constant, Expression, ExpressionError, Given, Named

# For an evaluation whose errors nobody asks for.
ANY_PRECISION = Precision(4)


class Evaluation:
    """Works each node out once, when it is first needed. `values` holds the givens' values by node id."""

    __slots__ = ("errors", "givens", "overridden", "precision", "sources", "values")

    def __init__(self, values: Mapping[int, Any], precision: Precision) -> None:
        self.givens = values
        self.values = dict(values)
        self.overridden: set[int] = set()
        self.precision = precision
        self.errors: dict[int, Any] = {}
        self.sources: dict[int, Expression] = {}

    def afresh(self, precision: Precision | None = None) -> Evaluation:
        """Another, from the same givens and overrides, with nothing worked out yet."""
        other = Evaluation(self.givens, precision or self.precision)
        for id_ in self.overridden:
            other.values[id_], other.errors[id_] = self.values[id_], self.errors[id_]
        other.overridden = set(self.overridden)
        return other

    def override(self, node: Expression, value: Any, error: Any = None) -> None:
        """Go on from this value. It must be set before anything that depends on it is worked out."""
        self.values[node.id], self.errors[node.id] = value, error
        self.overridden.add(node.id)

    def replace(self, node: Expression, other: Expression) -> None:
        """Go on from another expression's value and error."""
        self.values[node.id], self.sources[node.id] = self.value(other), other

    def value(self, node: Expression) -> Any:
        values = self.values
        if node.id not in values:
            arguments = []
            for argument in node.arguments:
                arguments.append(values[argument.id] if argument.id in values else self.value(argument))
            values[node.id] = node.function(*arguments)
        return values[node.id]

    def error(self, node: Expression) -> Any:
        """How far honest rounding can move each entry. None if it cannot move any."""
        if node.id not in self.errors:
            source = self.sources.get(node.id, node)
            if isinstance(source, Constant):
                return None
            self.errors[node.id] = self._written(source) if isinstance(source, Named) else self._bound(source)
        return self.errors[node.id]

    def traced(self, node: Expression) -> Expression:
        """For a Python function that branches on its inputs, the formula of the branch that is taken."""
        if node.known_shape is not None or "retrace" not in node.notes:
            return node
        inputs = []
        for operand in node.operands:
            value = self.value(operand)
            if isinstance(value, float | np.ndarray) and not operand.whole:
                value = Given(getattr(operand, "name", "x"), value, getattr(operand, "tex", None))
                self.sources[value.id] = operand
            inputs.append(value)
        try:
            formula: Expression = node.notes["retrace"](*inputs)
        except ExpressionError:
            # NumPy took what a formula may not, such as a mask that picks no entry.
            return Constant(self.value(node))
        return formula

    def _written(self, node: Named) -> Any:
        """The error of a result once it is written down."""
        if node.whole or not isinstance(value := self.value(node), (np.ndarray, float)):
            return None
        formula = self.traced(node.expression)
        error = self.error(formula)
        return error if error is not None and _is_written(formula) else self.precision.shortened(value, error)

    def _bound(self, node: Expression) -> Any:
        precision, operation = self.precision, node.operation
        value = self.value(node)
        error: Any = NotImplemented
        if operation.error:
            values, errors, may_move = [], [], operation.rounds_inside
            for operand in node.operands:
                values.append(self.value(operand))
                errors.append(self.error(operand))
                may_move |= errors[-1] is not None
            error = operation.error(precision, node, value, values, errors) if may_move else None
        if error is NotImplemented:
            error = self.error(node.definition)  # type: ignore[arg-type]
        elif operation.rounds or (precision.significant and operation.adds):
            error = precision.shortened(value, error)
        if precision.significant and operation.adds:
            # A sum that is zero on paper may be a hair off in floating point, and then has no figures at all.
            hair = 1e-14 * max(
                np.max(abs(v), where=np.isfinite(v), initial=0) for v in map(self.value, node.operands)
            )
            error = error if np.all(abs(value) > hair) else hair + (0 if error is None else error)
        if operation.ways:
            for other in map(self.error, node.ways):
                error = other if error is None else error if other is None else np.maximum(error, other)
        if error is not None and getattr(error, "shape", None) != value.shape:
            return error + np.zeros(value.shape)
        return error


def _is_written(formula: Expression) -> bool:
    """Whether writing the result down adds no rounding to what its last operation has allowed for.

    A formula that is more than a chain of factors is allowed one more unit: it may be arranged in other ways.
    """
    if "written" not in formula.notes:
        *inner, last = formula.nodes
        if all(node.operation.picks or isinstance(node, Named) for node in formula.nodes):
            formula.notes["written"] = True
        else:
            formula.notes["written"] = last.operation.rounds and all(map(_is_factor, inner))
    return bool(formula.notes["written"])


def _is_factor(node: Expression) -> bool:
    operation = node.operation
    if operation.name == "matmul":
        return node.operands[0].shape[-1] == 1
    return operation.name in ("multiply", "square") or not (operation.rounds or operation.definition)


def evaluate(expression: Expression, values: Mapping[str, Any] | None = None) -> Any:
    """The value, with these values in place of the givens and steps that they name."""
    known, seen, waiting = {}, set(), list(expression.inputs)
    while waiting:
        node = waiting.pop()
        if values and node.name in values:
            known[node.id] = np.asarray(values[node.name], float)[()]
        elif isinstance(node, Named) and node.id not in seen:
            seen.add(node.id)
            waiting += node.expression.inputs
    return Evaluation(known, ANY_PRECISION).value(expression)
