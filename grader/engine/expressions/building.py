"""Makes a node, once its shapes are known to fit and its size is known to be bearable."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from grader.engine.expressions.expression import (
    FUNCTIONS,
    Constant,
    Expression,
    ExpressionError,
    Operation,
    Shape,
)
from grader.engine.expressions.printing import as_code, is_short

# Of any array on the way. Each product is rounded by itself, so all those of one `@` count as an array.
MAX_SIZE = 2_000_000
MAX_RANK = 8
_LONGEST_QUOTED = 40


class Misfit(ValueError):
    """A shape rule's own reason, for where the shapes alone would not say it."""


class TooLarge(Misfit):
    pass


def apply(operation: Operation, *operands: Any, **options: Any) -> Any:
    """The operation's node; or its value, if no operand is an expression."""
    nodes = [operand for operand in operands if isinstance(operand, Expression)]
    if not nodes and not holds_expression(operands):
        if operation.value:
            return operation.value(*(np.asarray(operand, float) for operand in operands), **options)
        return apply(operation, *map(Constant, operands), **options).concrete()
    if len(nodes) < len(operands):
        nodes = [as_expression(operand) for operand in operands]
    shapes = [node.shape for node in nodes]
    whole = operation.whole == "always" or (operation.whole == "operands" and all(n.whole for n in nodes))
    node = Expression(operation, nodes, (), whole, options)
    try:
        if operation.shape or operation.form == "entrywise" or node.definition is None:
            node.known_shape = _shape(operation, shapes, options)
            check_size(node.known_shape)
        else:
            # Made anew, since a node's id must come after those of all that it is worked out from.
            definition = node.definition
            node = Expression(operation, nodes, definition.shape, whole, options)
            node.definition, node.arguments = definition, nodes if operation.value else [definition]
    except (ValueError, IndexError, OverflowError) as error:
        raise _misfit(node, error) from None
    except ExpressionError as error:
        raise _misfit(node, error.reason) from None
    return node


def holds_expression(value: Any) -> bool:
    return (
        any(map(holds_expression, value)) if type(value) in (list, tuple) else isinstance(value, Expression)
    )


def as_expression(value: Any) -> Expression:
    if isinstance(value, Expression):
        return value
    if holds_expression(value):
        stacked: Expression = FUNCTIONS["stack"](value)
        return stacked
    if np.asarray(value).dtype.kind not in "biufO" or value is None:
        raise TypeError(f"{value!r} is not a number.")
    return Constant(value)


def substitute(expression: Expression, old: Expression, new: Expression) -> Expression:
    """The same formula with one node changed."""
    changed = {old.id: new}
    for node in expression.nodes:
        if node.operation.name != "named" and any(operand.id in changed for operand in node.operands):
            operands = (changed.get(operand.id, operand) for operand in node.operands)
            changed.setdefault(node.id, apply(node.operation, *operands, **node.options))
    return changed.get(expression.id, expression)


def check_size(shape: Shape) -> None:
    if len(shape) > MAX_RANK:
        raise TooLarge(f"an array may have at most {MAX_RANK} axes")
    if min(shape, default=1) < 1:
        raise Misfit("the result would have no entries")
    if math.prod(shape) > MAX_SIZE:
        raise TooLarge(f"this takes {math.prod(shape):,} numbers or products, and the most is {MAX_SIZE:,}")


@lru_cache(maxsize=1024)
def stand_in(shape: Shape) -> Any:
    """An array of this shape that takes no room."""
    return np.broadcast_to(np.False_, shape)


def _shape(operation: Operation, shapes: list[Shape], options: dict[str, Any]) -> Shape:
    if operation.shape:
        return tuple(operation.shape(*shapes, **options))
    if operation.form == "entrywise":
        return shapes[0] if len(set(shapes)) == 1 else np.broadcast_shapes(*shapes)
    if operation.form == "reduces" and not shapes[0] and options.get("axis") is not None:
        raise Misfit("it has no axes")
    check_size((sum(map(math.prod, shapes)),))
    run: Callable[..., Any] = np.any if operation.form == "reduces" else operation.value  # type: ignore[assignment]
    try:
        return tuple(np.shape(run(*map(stand_in, shapes), **options)))
    except TypeError as error:
        # What NumPy raises where one number stands for an array, as in tril.
        raise ValueError from error


def _misfit(node: Expression, cause: BaseException | None) -> ExpressionError:
    facts = " and ".join(dict.fromkeys(map(_described, node.operands[:3])))
    if isinstance(cause, np.exceptions.AxisError):
        facts += f", so there is no axis {cause.axis}"
    elif isinstance(cause, Misfit):
        facts += f"; {cause}"
    error = ExpressionError(f"`{quoted(node)}`: {facts}.")
    error.reason = cause
    return error


def quoted(node: Expression) -> str:
    """Enough of a formula to find it by."""
    code = as_code(node).replace("np.", "") if is_short(node, 24) else f"{node.operation.name}(…)"
    return code if len(code) <= _LONGEST_QUOTED else code[:_LONGEST_QUOTED] + "…"


def _described(node: Expression) -> str:
    if node.ndim == 1:
        return f"{quoted(node)} has {node.size} {'entry' if node.size == 1 else 'entries'}"
    return f"{quoted(node)} is {' × '.join(map(str, node.shape)) or 'one number'}"
