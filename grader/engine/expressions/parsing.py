"""Builds the expression that a checked syntax tree spells. Its cost is counted before any work."""

from __future__ import annotations

import ast
import math
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np

from grader.engine.expressions import syntax
from grader.engine.expressions.building import as_expression
from grader.engine.expressions.expression import FUNCTIONS, Constant, Expression, Named, Rule
from grader.engine.expressions.syntax import OPERATORS, Beside, Dot, bare
from grader.engine.expressions.vocabulary import BUILT_IN, CALLS, CONSTANTS, METHODS
from grader.errors import TemplateError, Unreadable
from grader.language import _

MAX_OPERATIONS = 2000
# Numbers worked out, over all the formulas of one question.
MAX_WORK = 4_000_000
# Operations that lead one to the next, through earlier steps too. Walks over a graph recurse this deep.
MAX_CHAIN = 150

# An item of a list takes about as long as this many numbers of an array.
_WORK_OF_AN_ITEM = 50
_OPTIONS = {
    "dim": "axis", "keepdim": "keepdims", "newshape": "shape", "negative_slope": "slope",
    "unbiased": "ddof", "correction": "ddof", "num_classes": "count",
}  # fmt: skip
_IGNORED_OPTIONS = ("dtype", "copy", "device")
_MISUSED = (TypeError, ValueError, LookupError, AttributeError, ArithmeticError, TemplateError)


class Builder:
    """A value on the way is an expression, a list or tuple of values, a slice, a word or None."""

    max_work = MAX_WORK

    def __init__(self, names: Mapping[str, Any]) -> None:
        self.names = dict(names)
        self.operations = self._work = 0
        self._chains: dict[int, int] = {}

    def expression(self, tree: ast.expr) -> Expression:
        return self.as_expression(tree, self.value(tree))

    def as_expression(self, node: ast.AST, value: Any) -> Expression:
        built: Expression = self.apply(node, as_expression, [value])
        return built

    def value(self, node: ast.AST | None) -> Any:
        self.spend(1)
        match node:
            case None:
                return None
            case ast.Constant(value):
                return self._literal(node, value)
            case ast.Name(name) if name in self.names:
                return self.names[name]
            case ast.Name(name) if bare(name) in CONSTANTS:
                return _wrapped(CONSTANTS[bare(name)])
            case ast.Name(name):
                raise syntax.unknown_name(name, ())
            case ast.List(items):
                return self.sequence(self._values(items))
            case ast.Tuple(items):
                return tuple(self.sequence(self._values(items)))
            case ast.Slice(lower, upper, step):
                return slice(self.value(lower), self.value(upper), self.value(step))
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
                return self._literal(node, -number)
            case ast.UnaryOp(op, operand):
                return self.operate(node, op, self.value(operand))
            case ast.BinOp(left, op, right):
                return self.operate(node, op, self.value(left), self.value(right))
            case ast.BoolOp(op, operands):
                return reduce(lambda a, b: self.operate(node, op, a, b), self._values(operands))
            case ast.Compare(left, ops, others):
                values = self._values([left, *others])
                tests = [self.operate(node, op, *values[n : n + 2]) for n, op in enumerate(ops)]
                return reduce(lambda a, b: self.operate(node, ast.And(), a, b), tests)
            case ast.IfExp(test, yes, no):
                return self.apply(node, _either, self._values([test, yes, no]))
            case ast.Attribute(owner, name):
                return self.apply(node, lambda x: _attribute(x, name), [self.value(owner)])
            case ast.Subscript(owner, index):
                return self.apply(node, self.item, [self.value(owner), self.value(index)])
            case ast.Call(function, arguments, keywords):
                options = {str(keyword.arg): self.value(keyword.value) for keyword in keywords}
                return self.call(node, function, self._values(arguments), options)
        raise syntax.not_allowed(node)

    def call(self, node: ast.AST, function: ast.expr, arguments: list[Any], options: dict[str, Any]) -> Any:
        options = {_OPTIONS.get(name, name): v for name, v in options.items() if name not in _IGNORED_OPTIONS}
        if isinstance(function, ast.Attribute) and function.attr in METHODS:
            return self.apply(node, METHODS[function.attr], [self.value(function.value), *arguments], options)
        name = getattr(function, "id", "")
        if not (rule := BUILT_IN.get(name) or CALLS.get(bare(name))):
            raise syntax.not_allowed(node)
        if (
            name == "float"
            and arguments
            and isinstance(arguments[0], str)
            and arguments[0] in ("inf", "-inf")
        ):
            return Constant(float(arguments[0]))
        return self.apply(node, rule, arguments, options)

    def operate(self, node: ast.AST, op: ast.AST, *operands: Any) -> Any:
        if isinstance(op, Beside | Dot):
            return self.apply(node, FUNCTIONS[self._product(node, op, *operands)], operands)
        if isinstance(op, ast.Eq | ast.NotEq) and all(type(operand) is str for operand in operands):
            return Constant(int((operands[0] == operands[1]) == isinstance(op, ast.Eq)))
        if isinstance(op, ast.Add) and all(type(operand) is tuple for operand in operands):
            return tuple(self.sequence([*operands[0], *operands[1]]))
        result = self.apply(node, FUNCTIONS[OPERATORS[type(op)]], operands)
        if isinstance(op, ast.Pow) and not result.inputs and np.isinf(result.concrete()).any():
            raise _too_large(node)
        return result

    def _product(self, node: ast.AST, op: ast.AST, left: Any, right: Any) -> str:
        """The product that is meant where factors stand side by side."""
        first, second = (getattr(each, "shape", ()) for each in (left, right))
        if not (first and second):
            return "multiply"
        if len(first) > 1 or len(second) > 1:
            # Matrices of one shape that is not square have no other product.
            return "multiply" if first == second and first[-1] != first[-2] else "matmul"
        if _is_transposed(getattr(node, "left", None)):
            return "matmul"
        return "outer" if _is_transposed(getattr(node, "right", None)) else self.between_vectors(node, op)

    def between_vectors(self, node: ast.AST, op: ast.AST) -> str:
        if isinstance(op, Beside):
            raise Unreadable(
                f"In {syntax.quoted(node)}, write @ for a dot product, or * to go entry by entry."
            )
        return "matmul"

    def item(self, owner: Any, index: Any) -> Any:
        if type(owner) is tuple:
            return owner[index]
        return as_expression(owner)[index]

    def apply(
        self, node: ast.AST, rule: Rule, arguments: Sequence[Any], options: Mapping[str, Any] | None = None
    ) -> Any:
        try:
            result = _wrapped(rule(*arguments, **options or {}))
            return self.counted(result) if isinstance(result, Expression) else result
        except _MISUSED:
            raise Unreadable(_("Check what is given to `%(seen)s`.", seen=syntax.quoted(node))) from None

    def sequence(self, items: list[Any]) -> list[Any]:
        """A list may hold another many times over, so it is paid for in full."""
        self.spend(0, _WORK_OF_AN_ITEM * len(items))
        waiting = list(items)
        while waiting:
            if isinstance(item := waiting.pop(), list | tuple):
                self.spend(len(item))
                waiting += item
        return items

    def spend(self, operations: int, work: int = 0) -> None:
        self.operations += operations
        self._work += work
        if self.operations > MAX_OPERATIONS or self._work > self.max_work:
            raise too_much_work()

    def counted(self, result: Expression) -> Expression:
        """Pay for the nodes that are new."""
        waiting = [result]
        while waiting:
            node = waiting[-1]
            if missing := [each for each in node.operands if each.id not in self._chains]:
                waiting += missing
            elif waiting.pop().id not in self._chains:
                before = max((self._chains[each.id] for each in node.operands), default=0)
                self._chains[node.id] = before + (3 if node.operation.definition else 1)
                if self._chains[node.id] > MAX_CHAIN:
                    raise too_much_work()
                self.spend(bool(node.operands), 0 if isinstance(node, Named) else node.own_cost)
        return result

    def _values(self, nodes: Sequence[ast.expr]) -> list[Any]:
        values: list[Any] = []
        for node in nodes:
            values += self.each(node.value) if isinstance(node, ast.Starred) else [self.value(node)]
        return values

    def each(self, node: ast.expr) -> list[Any]:
        """The items of a list, or the rows of an array."""
        return self.items(node, self.value(node))

    def items(self, node: ast.AST, owner: Any) -> list[Any]:
        count = int(self.apply(node, len, [owner]))
        self.spend(count)
        if isinstance(owner, list | tuple):
            return list(owner)
        return [self.apply(node, self.item, [owner, n]) for n in range(count)]

    def _literal(self, node: ast.AST, value: Any) -> Any:
        if isinstance(value, int | float) and abs(value) > (2**53 if isinstance(value, int) else 1e300):
            raise _too_large(node)
        return _wrapped(value)


def too_much_work() -> Unreadable:
    return Unreadable(_("This takes too much work. Use smaller arrays or fewer operations."))


def _too_large(node: ast.AST) -> Unreadable:
    return Unreadable(_("`%(seen)s` is too large a number.", seen=syntax.quoted(node)))


def _wrapped(value: Any) -> Any:
    """A plain number would be worked with at once, with no check of its size."""
    if isinstance(value, int | float | np.generic | np.ndarray):
        return Constant(value)
    return tuple(map(_wrapped, value)) if type(value) is tuple else value


def _attribute(owner: Any, name: str) -> Any:
    x = as_expression(owner)
    if name in ("T", "mT"):
        return x.T if name == "T" else x.swapaxes(-1, -2)
    return {"shape": x.shape, "size": math.prod(x.shape), "ndim": x.ndim, "dtype": "float"}[name]


def _is_transposed(node: ast.AST | None) -> bool:
    """Whether its last factor is, as in 2xᵀ."""
    while isinstance(node, ast.UnaryOp) or (isinstance(node, ast.BinOp) and isinstance(node.op, Beside)):
        node = node.operand if isinstance(node, ast.UnaryOp) else node.right
    return isinstance(node, ast.Attribute) and node.attr == "T"


def _either(test: Any, yes: Any, no: Any) -> Any:
    if isinstance(yes, Expression) and isinstance(no, Expression):
        return FUNCTIONS["where"](test, yes, no)
    return yes if test else no
