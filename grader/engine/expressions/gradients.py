"""Gradients by the chain rule, as formulas in the earlier named steps."""

from __future__ import annotations

from typing import Any

import numpy as np

from grader.engine.expressions import operations as table
from grader.engine.expressions.building import apply, as_expression
from grader.engine.expressions.entries import positions
from grader.engine.expressions.expression import FUNCTIONS, Constant, Expression, ExpressionError, Named


def grad(of: Any, by: Any) -> Expression:
    """The gradient of `of`, or of the sum of its entries, in the shape of `by`.

    Where a step has been named for an earlier gradient of the same thing, this one goes on from it.
    """
    if type(by) is Constant or not isinstance(by, Expression):
        raise ExpressionError("grad needs a given or a step to differentiate by.")
    of = as_expression(of)
    known = of.notes.get("gradients", {})
    between = _between(of, by)
    # A gradient here may lack axes along which it is the same.
    found: dict[int, Expression] = {of.id: Constant(1)}
    # The name under which a node's value has been written down, in which its slope is best given.
    names: dict[int, Expression] = {}
    for node in reversed(between.values()):
        g = known.get(node.id, found.get(node.id))
        if g is None or node.id == by.id:
            continue
        for operand, share in _chain(node, names.get(node.id, node), g, between):
            if isinstance(node, Named) or _below(node) is not node.operands:
                names[operand.id] = names.get(node.id, node)
            found[operand.id] = _plus(found[operand.id], share) if operand.id in found else share
    result: Expression = _spread(found.get(by.id, Constant(0)), by.shape)
    # What is noted below must not be noted on a node that other formulas share.
    if type(result) is Constant:
        result = Constant(result.value)
    else:
        result = (
            result[...]
            if isinstance(result, Constant | Named)
            else apply(result.operation, *result.operands, **result.options)
        )
    result.notes["gradient_of"] = of, by
    return result


def note_gradient(step: Named) -> tuple[Expression, Expression] | None:
    """If the step is a gradient, let later ones go on from it, and say of what and by what."""
    pair: tuple[Expression, Expression] | None = step.expression.notes.get("gradient_of")
    if pair:
        pair[0].notes.setdefault("gradients", {})[pair[1].id] = step
    return pair


def corners(gradient: Expression) -> list[Expression]:
    """The nodes on a gradient's way that have no slope where their operands tie, as ReLU has none at 0."""
    pair = gradient.notes.get("gradient_of")
    kinds = (table.RELU, table.ABS, table.MAXIMUM, table.MINIMUM, table.MAX, table.MIN)
    return [node for node in _between(*pair).values() if node.operation in kinds] if pair else []


def _below(node: Expression) -> Any:
    has_rule = node.operation.slopes or node.operation.gradient
    return node.operands if has_rule or node.definition is None else [node.definition]


def _between(of: Expression, by: Expression) -> dict[int, Expression]:
    """The nodes of `of` that depend on `by`, operands first, which is the order of their ids."""
    seen, waiting = {of.id: of}, [of]
    while waiting:
        for operand in _below(waiting.pop()):
            if operand.id >= by.id and operand.id not in seen:
                seen[operand.id] = operand
                waiting.append(operand)
    between = {by.id: by}
    for id_ in sorted(seen):
        if any(operand.id in between for operand in _below(seen[id_])):
            between[id_] = seen[id_]
    return between


def _chain(node: Expression, y: Expression, g: Expression, wanted: Any) -> list[tuple[Expression, Any]]:
    """Each wanted operand, with its share of the gradient."""
    operation, operands = node.operation, _below(node)
    if isinstance(node, Named) or operands is not node.operands:
        return [(operands[0], g)]
    if operation.slopes:
        slopes = zip(operands, operation.slopes(y, *operands), strict=True)
        shares = [_times(g, as_expression(s)) if x.id in wanted else None for x, s in slopes]
    elif operation.gradient:
        lean = operation is table.SUM or (operation is table.MATMUL and not node.shape)
        g = g if lean and not g.shape else _spread(g, node.shape)
        shares = list(operation.gradient(g, y, *operands, **node.options))
        if operation is table.MATMUL:
            shares = shares if node.shape else [_times(g, operands[1]), _times(g, operands[0])]
    elif operation.form == "moves":
        to, shares = positions(node), []
        for x in operands:
            shares.append(apply(table.SCATTER, _spread(g, node.shape), to=to * (to <= x.size), shape=x.shape))
            to = np.maximum(to - x.size, 0)
    else:
        raise ExpressionError("grad cannot go through a step that is not a formula.")
    pairs = [(x, share) for x, share in zip(operands, shares, strict=True) if share is not None]
    return [(x, _summed(share, node, x)) for x, share in pairs if x.id in wanted]


def _summed(share: Expression, node: Expression, operand: Expression) -> Any:
    """Add a share up along the axes along which the operand was repeated."""
    full = node.shape if node.operation.slopes else np.broadcast_shapes(share.shape, operand.shape)
    if full == operand.shape:
        return share
    extra, total = len(full) - operand.ndim, _spread(share, full)
    if extra:
        total = total.sum(tuple(range(extra)) if operand.shape else None)
    repeated = tuple(n for n, size in enumerate(operand.shape) if size != total.shape[n])
    return total.sum(repeated, keepdims=True) if repeated else total


def _spread(g: Expression, shape: tuple[int, ...]) -> Any:
    return g if g.shape == shape else apply(table.BROADCAST, g, shape=shape)


def _split(node: Expression) -> tuple[float, Any]:
    """A number, and what it multiplies, if anything."""
    if type(node) is Constant and not node.shape:
        return float(node.value), None
    if node.operation is table.NEGATIVE:
        number, rest = _split(node.operands[0])
        return -number, rest
    if node.operation is table.MULTIPLY and _split(node.operands[0])[1] is None:
        return _split(node.operands[0])[0], node.operands[1]
    if node.operation is table.DIVIDE and type(node.operands[1]) is Constant:
        (number, rest), (below, other) = map(_split, node.operands)
        # A half is written 0.5, but a third stays a division.
        if other is None and below and (100 * number / below).is_integer():
            return number / below, rest
    return 1.0, node


def _times(a: Expression, b: Expression) -> Any:
    """The product as a person would write it: with no factor of 1, one number in front, and no 1 / x."""
    (first, left), (second, right) = _split(a), _split(b)
    number, product = first * second, right if left is None else left
    if left is not None and right is not None:
        left, right = (right, left) if _is_reciprocal(left) else (left, right)
        product = left / right.operands[1] if _is_reciprocal(right) else left * right
    factor = Constant(int(number) if number.is_integer() else number)
    if product is None or number == 0:
        return factor
    return product if number == 1 else -product if number == -1 else factor * product


def _is_reciprocal(node: Expression) -> bool:
    number, rest = _split(node.operands[0]) if node.operation is table.DIVIDE else (0, None)
    return number == 1 and rest is None


def _plus(a: Expression, b: Expression) -> Any:
    if a.operation is table.NEGATIVE and b.operation is not table.NEGATIVE:
        a, b = b, a
    return a - b.operands[0] if b.operation is table.NEGATIVE else a + b


FUNCTIONS["grad"] = grad
