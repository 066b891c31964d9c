"""An array's formula written out entry by entry, for the worked solution and the search for slips."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from typing import Any

import numpy as np

from grader.engine.expressions.expression import Constant, Expression, Named, Operation, Shape
from grader.engine.expressions.operations import EXP, INDEX, WHERE
from grader.engine.expressions.printing import is_short

# Past this many operations, or terms in one sum, the arithmetic is too long to read.
MAX_COST = 2000
MAX_TERMS = 100
# Up to this many, the entries are kept with the formula for the next variant.
MAX_KEPT_COST = 200

_ZERO = Constant(0)


class _TooLong(Exception):
    pass


def entries(expression: Expression) -> list[Expression] | None:
    """A formula on single numbers for each entry, row by row. None if there is none, or it is too long."""
    if "entries" in expression.notes:
        return expression.notes["entries"]  # type: ignore[no-any-return]
    found = None
    if expression.cost <= MAX_COST and len(expression.nodes) <= 3 * MAX_TERMS:
        with suppress(_TooLong):
            found = _entries(expression, {})
    found = found if found and is_short(found[0], 5 * MAX_TERMS) else None
    if expression.cost <= MAX_KEPT_COST:
        expression.notes["entries"] = found
    return found


def as_taken(entry: Expression, value: Callable[[Expression], Any]) -> Expression:
    """An entry as a person works it: only the branch that applies, and 0 for a masked exponential."""
    if "branches" not in entry.notes:
        entry.notes["branches"] = [node for node in entry.nodes if node.operation in (WHERE, EXP)]
    for node in entry.notes["branches"]:
        if node.operation is WHERE or not value(node.operands[0]) > -np.inf:
            break
    else:
        return entry
    if entry.operation is WHERE:
        return as_taken(entry.operands[1 if value(entry.operands[0]) else 2], value)
    if entry.operation is EXP and value(entry.operands[0]) == -np.inf:
        return _ZERO
    return _single(entry.operation, *(as_taken(operand, value) for operand in entry.operands))


def positions(node: Expression) -> Any:
    """For a move: where each entry comes from, counting through the operands from 1. A zero is new."""
    ends = itertools.accumulate(operand.size for operand in node.operands)
    numbered = (
        np.arange(end - operand.size + 1, end + 1).reshape(operand.shape)
        for operand, end in zip(node.operands, ends, strict=True)
    )
    return np.asarray(node.function(*numbered))


def _entries(node: Expression, done: dict[int, list[Expression]]) -> list[Expression]:
    if node.known_shape is None:
        raise _TooLong
    if node.id not in done:
        done[node.id] = _written_out(node, done)
    return done[node.id]


def _written_out(node: Expression, done: dict[int, list[Expression]]) -> list[Expression]:
    operation = node.operation
    if type(node) is Constant:
        return [Constant(value) for value in np.ravel(node.value)]
    if isinstance(node, Constant | Named):
        if not node.shape:
            return [node]
        return [Expression(INDEX, [node], (), options={"at": at}) for at in np.ndindex(node.shape)]
    if node.definition is not None:
        return _entries(node.definition, done)
    if operation.form == "moves":
        pool = [_ZERO, *(entry for operand in node.operands for entry in _entries(operand, done))]
        return [pool[n] for n in positions(node).ravel().tolist()]
    if operation.form == "entrywise":
        columns = [_spread(_entries(operand, done), operand.shape, node.shape) for operand in node.operands]
        return [_single(operation, *row) for row in zip(*columns, strict=True)]
    x, axis, pairwise = node.operands[0], node.options.get("axis"), operation.pairwise
    if pairwise is None or x.size // node.size > MAX_TERMS:
        raise _TooLong
    axes = list(range(x.ndim)) if axis is None else np.atleast_1d(axis).tolist()
    order = np.arange(x.size).reshape(x.shape).transpose([n for n in range(x.ndim) if n not in axes] + axes)
    pool, rows = _entries(x, done), order.reshape(node.size, -1).tolist()
    return [reduce(lambda a, b: _single(pairwise, a, b), [pool[n] for n in row]) for row in rows]


def _spread(pool: list[Expression], own: Shape, shape: Shape) -> list[Expression]:
    if own == shape:
        return pool
    order = np.broadcast_to(np.arange(len(pool)).reshape(own), shape)
    return [pool[n] for n in order.ravel().tolist()]


def _single(operation: Operation, *operands: Expression) -> Expression:
    return Expression(operation, operands, ())
