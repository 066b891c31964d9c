"""Works out a student's lines of NumPy within limits, and repeats the operations on other inputs."""

from __future__ import annotations

import ast
import copy
import math
import operator
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from grader.engine.expressions import (
    Constant,
    Evaluation,
    Expression,
    ExpressionError,
    Given,
    Precision,
    syntax,
)
from grader.engine.expressions import operations as table
from grader.engine.expressions.building import TooLarge, as_expression
from grader.engine.expressions.expression import Operation, Rule
from grader.engine.expressions.functions import whole_numbers
from grader.engine.expressions.parsing import Builder, too_much_work
from grader.engine.expressions.syntax import Beside, Dot, Star
from grader.engine.expressions.vocabulary import BUILT_IN, CALLS
from grader.errors import Refusal, Unreadable
from grader.language import _

MAX_TYPED_WORK = 200_000
MAX_CALL_DEPTH = 4
# Functions that only a program may call.
LOOPING = ("print", "zip", "enumerate", "list")
# The largest number that may be a guard against log(0) or a division by 0, as in log(p + 1e-5).
MAX_GUARD = 1e-3

_BOUNDING = ("clip", "clamp", "clamp_min", "maximum", "max", "fmax", "add")
_ADDING_UP = (CALLS["sum"], CALLS["dot"], CALLS["matmul"])
_GUARDED = (table.LOG, table.LOG2, table.LOG10, table.SQRT, table.POWER)
_ANY_PRECISION = Precision(4)


class ShapesDiffer(Refusal):
    """The formula can be read, but its arrays do not fit together. That is a wrong answer."""


class Program(NamedTuple):
    text: str
    module: ast.Module
    # Whose rules hold where they differ: "numpy", "torch" or "python". Empty for what may be mathematics.
    language: str


class _Result(Given):
    """What one operation gave, with the formula that gives it again."""

    def __init__(self, source: Expression, value: Any, is_truths: bool) -> None:
        super().__init__("_", value)
        # As an index, the result of a comparison picks entries rather than positions.
        self.source, self.is_truths = source, is_truths


class _Function(NamedTuple):
    node: ast.FunctionDef | ast.Lambda
    names: dict[str, Any]


class _Returned(Exception):
    pass


class Interpreter(Builder):
    """One run of a program. `doubts` gathers what it could read in two ways, and `unusual` chooses.

    With "notation", a dot between vectors goes entry by entry, a star among mathematics may be a matrix
    product, a bare `sum` is Python's own, and the result is what has been given the part's name.
    With "guards", they count as they are typed, and not as next to nothing.
    `mended` has a node to read in place of each of its keys.
    """

    max_work = MAX_TYPED_WORK

    def __init__(
        self,
        inputs: Mapping[str, Any],
        wanted: str,
        unusual: Collection[str] = (),
        mended: Mapping[Any, ast.AST] | None = None,
    ) -> None:
        super().__init__({name: Given(name, value) for name, value in inputs.items()})
        self._inputs = dict(self.names)
        self._wanted, self._unusual, self._mended = wanted.casefold(), unusual, mended or {}
        self.doubts: set[str] = set()
        self._evaluation = Evaluation({}, _ANY_PRECISION)
        self._results: list[_Result] = []
        self._guards: set[int] = set()
        # By an array's id: what has been written over it, and the array and index that it is a view of.
        self._written: dict[int, Expression] = {}
        self._views: dict[int, tuple[Expression, Any]] = {}
        self._language, self._depth = "", 0
        self._last: Any = None

    def again(self, inputs: Mapping[str, Any]) -> Any:
        """The result for other inputs. None if a shape, a size or a branch would not be the same."""
        if not all(_is_alike(given, inputs[name]) for name, given in self._inputs.items()):
            return None
        evaluation = Evaluation({given.id: inputs[n] for n, given in self._inputs.items()}, _ANY_PRECISION)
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

    def result(self, program: Program) -> Any:
        """What the last line gives. Where that defines a function, what it gives for the inputs."""
        module, self._language = program.module, program.language
        last = self._body(module.body)
        if isinstance(last, _Function):
            called = syntax.calls_in(module)
            uncalled = [
                f for name, f in self.names.items() if isinstance(f, _Function) and name not in called
            ]
            main = uncalled[-1] if uncalled else last
            last = self._invoke(main.node, main, [], self._arguments_for(main.node))
        if isinstance(module.body[-1], ast.Assign):
            # Of several results, each on its own line. One that a later line works on is no result.
            for name in self.names.keys() - self._inputs.keys():
                if name.casefold() == self._wanted and self.names[name] is not last:
                    uses = (n for n in syntax.walk(module) if type(n) is ast.Name and n.id == name)
                    if all(type(use.ctx) is ast.Store for use in uses) and self._is_unusual("notation"):
                        last = self.names[name]
        if type(last) is tuple and last:
            last = last[0]
        if not isinstance(last, Expression | list):
            raise Unreadable(_("The last line gives no result. End with the formula, or with `return`."))
        self._last = self.as_expression(module, last)
        return self._last.value

    def value(self, node: ast.AST | None) -> Any:
        match node := self._mended.get(node, node):
            case ast.Name(name) if name in self.names:
                self.spend(1)
                return self._latest(self.names[name])
            case ast.Lambda():
                return _Function(node, self.names)
            case ast.IfExp(test, yes, no):
                self._check_single(test, [truth := self.expression(test)])
                if truth.size == 1:
                    return self.value(yes if truth else no)
            case ast.ListComp(item, loops) | ast.GeneratorExp(item, loops):
                outer, self.names = self.names, dict(self.names)
                items, self.names = self._comprehension(item, loops), outer
                return self.sequence(items)
        return super().value(node)

    def call(self, node: ast.AST, function: ast.expr, arguments: list[Any], options: dict[str, Any]) -> Any:
        name = getattr(function, "id", "")
        if isinstance(own := self.names.get(name), _Function):
            return self._invoke(node, own, arguments, options)
        if name == "print":
            return next((each for each in reversed(arguments) if isinstance(each, Expression)), None)
        if name in LOOPING:
            columns = [self.items(node, each) for each in arguments]
            if name == "list":
                return [item for column in columns for item in column]
            places = [[Constant(n) for n in range(len(column))] for column in columns[:1]]
            return self.sequence(list(zip(*places * (name == "enumerate"), *columns, strict=False)))
        if isinstance(own, Expression) and len(arguments) == 1:
            return self.operate(node, Beside(), own, arguments[0])
        called = syntax.bare(name) or getattr(function, "attr", "")
        if name == "sum" and len(arguments) == 1 and getattr(arguments[0], "ndim", 2) > 1:
            options = {"axis": 0} | options if self._is_unusual("notation") else options
        elif name.startswith("math.") or name in ("float", "int") or (name in BUILT_IN and arguments[1:]):
            self._check_single(node, arguments)
        elif called in ("var", "std") and self._language == "torch":
            options = {"correction": Constant(1)} | options
        elif self._language != "numpy" and (meant := _in_torch(called, arguments[bool(name) :])):
            function = copy.copy(function)
            setattr(function, "id" if name else "attr", meant)
        if called in _BOUNDING:
            arguments = list(map(self._guard, arguments))
            options = {option: self._guard(value) for option, value in options.items()}
        if options.pop("out", None) is None:
            return super().call(node, function, arguments, options)
        target = next(each.value for each in getattr(node, "keywords", ()) if each.arg == "out")
        return self._assign(target, super().call(node, function, arguments, options), in_place=True)

    def item(self, owner: Any, index: Any) -> Any:
        if type(owner) is tuple or (type(owner) is list and not isinstance(index, tuple)):
            return owner[index]
        found = self._indexed(lambda x, at: np.asarray(x)[at], [owner], index)
        parts = index if type(index) is tuple else (index,)
        is_copy = any(isinstance(part, list) or getattr(part, "shape", ()) for part in parts)
        if isinstance(owner, Expression) and not is_copy:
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
            raise _shapes_differ(node, arrays) from None
        # A copy is another array, though it has the same entries.
        return self._worked_out(result) if arrays and result is arrays[0] and result.shape else result

    def counted(self, result: Expression) -> Expression:
        """Each result is worked out at once, so that loops and indexes can use it."""
        return result if isinstance(result, Constant) else self._worked_out(super().counted(result))

    def operate(self, node: ast.AST, op: ast.AST, *operands: Any) -> Any:
        match op, *operands:
            case Star(), Expression(shape=[_, *_]), Expression(shape=[_, *_]) if self._is_unusual("notation"):
                op = Beside()
            case (ast.And() | ast.Or() | ast.Not(), *_):
                self._check_single(node, operands)
            case ast.Add(), list(first), list(second) if self._language:
                return self.sequence(first + second)
            case ast.Mult(), list(items), Expression(shape=()) as times if self._language:
                count = len(self.items(node, self.apply(node, CALLS["arange"], [times])))
                self.spend(count * len(items))
                return self.sequence(items * count)
            case (ast.Add() | ast.Sub(), *_):
                operands = tuple(map(self._guard, operands))
        return super().operate(node, op, *operands)

    def between_vectors(self, node: ast.AST, op: ast.AST) -> str:
        return "matmul" if isinstance(op, Dot) != self._is_unusual("notation") else "multiply"

    def _is_unusual(self, doubt: str) -> bool:
        self.doubts.add(doubt)
        return doubt in self._unusual

    def _guard(self, value: Any) -> Any:
        is_tiny = type(value) is Constant and not value.shape and 0 < abs(value.value) <= MAX_GUARD
        if not is_tiny or self._is_unusual("guards"):
            return value
        self._guards.add((guard := Given("_", value.value * 1e-9)).id)
        return guard

    def _check_single(self, node: ast.AST, values: Sequence[Any]) -> None:
        """In mathematics, max(0, z) goes entry by entry. Python refuses that."""
        for value in values if self._language else ():
            if isinstance(value, Expression) and value.size > 1:
                raise ShapesDiffer(
                    _(
                        "Python needs one number in `%(seen)s`, but gets the shape %(shape)s. "
                        "For arrays, use NumPy's functions, such as `np.maximum` or `np.where`.",
                        seen=syntax.quoted(node),
                        shape=value.shape,
                    )
                )

    def _worked_out(self, formula: Expression) -> Expression:
        value, operands = self._evaluation.value(formula), formula.operands
        moved = operands[0] if formula.operation.form == "moves" else formula
        is_truths = formula.operation.is_test or _is_truths(moved)
        if not (is_truths or any(isinstance(each, Given) for each in operands) or formula.inputs):
            return Constant(value)
        self._results.append(_Result(formula, value, is_truths))
        return self._results[-1]

    def _indexed(self, act: Rule, arrays: list[Any], index: Any) -> Expression:
        """`act` takes the arrays' values and the index, whose own arrays may differ from run to run."""
        parts = list(map(_index_part, index if type(index) is tuple else (index,)))
        arrays = list(map(as_expression, arrays))
        moving = {n: part for n, part in enumerate(parts) if isinstance(part, Expression)}

        def run(*values: Any) -> Any:
            at = list(parts)
            for (n, part), value in zip(moving.items(), values[len(arrays) :], strict=True):
                at[n] = value.astype(bool) if _is_truths(part) else _places(value)
            try:
                return act(*values[: len(arrays)], tuple(at))
            except (IndexError, ValueError):
                raise ExpressionError("The index does not fit.") from None

        # Lists of places go in pairs if they are alike, and at most each with each if they are not.
        shapes = {part.shape for part in moving.values() if not _is_truths(part)}
        self.spend(1, math.prod(map(math.prod, shapes)) * arrays[0].size)
        operation = Operation("index", run, form="moves")
        return self._worked_out(Expression(operation, [*arrays, *moving.values()], None))

    def _body(self, statements: Sequence[ast.stmt]) -> Any:
        """What is returned, or else the value of the last line that has one."""
        self._last = None
        try:
            self._run(statements)
        except _Returned as returned:
            return returned.args[0]
        return self._last

    def _run(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            self.spend(1)
            match statement:
                case ast.Expr(ast.Call(ast.Attribute(ast.Name(name) as owner, "append"), [item])):
                    self.names[name] = self._last = self.sequence([*self.each(owner), self.value(item)])
                case ast.Expr(value):
                    last = self._last
                    self._last = last if (found := self._chosen(value)) is None else found
                case ast.Return(value):
                    raise _Returned(self._chosen(value))
                case ast.Assign(targets, value):
                    found = self.value(value)
                    for target in targets:
                        self._last = self._assign(target, found)
                case ast.AugAssign(target, op, value):
                    found = self.operate(statement, op, old := self.value(target), new := self.value(value))
                    # NumPy writes into the array that is there.
                    if isinstance(old, Expression) and old.shape and found.shape != old.shape:
                        raise _shapes_differ(statement, [old, new])
                    self._last = self._assign(target, found, in_place=True)
                case ast.FunctionDef(name):
                    self.names[name] = self._last = _Function(statement, self.names)
                case ast.If(test, yes, no):
                    self._run(yes if self.apply(test, bool, [self.expression(test)]) else no)
                case ast.For(target, source, body):
                    for item in self.each(source):
                        self._assign(target, item)
                        self._run(body)

    def _chosen(self, node: ast.expr | None) -> Any:
        """Of `return dx, dW, db`, the one that is named as the part is."""
        for each in node.elts if isinstance(node, ast.Tuple) else ():
            if isinstance(each, ast.Name) and each.id.casefold() == self._wanted:
                return self.value(each)
        return self.value(node)

    def _assign(self, target: ast.expr, value: Any, in_place: bool = False) -> Any:
        """Gives the whole of what has changed."""
        match target:
            case ast.Name(name):
                old = self.names.get(name)
                if in_place and isinstance(value, Expression) and getattr(old, "shape", ()):
                    self._write(target, old, value)
                self.names[name] = value
            case ast.Tuple(targets) | ast.List(targets):
                if len(items := self.items(target, value)) != len(targets):
                    raise _shapes_differ(target, [value] if isinstance(value, Expression) else [])
                for each, item in zip(targets, items, strict=True):
                    self._assign(each, item)
            case ast.Subscript(owner, index):
                old = self.value(owner)
                if not getattr(value, "size", 1):
                    return old
                changed = self.apply(target, self._with_item, [old, self.value(index), value])
                return self._assign(owner, changed, in_place=True)
            case _:
                raise syntax.not_allowed(target)
        return value

    def _write(self, node: ast.AST, array: Any, value: Expression) -> None:
        """Every name of the array gets the new entries, and so does the array that it is a view of."""
        if (array := self._latest(array)) is (value := self._latest(value)):
            return
        self._written[array.id] = value
        if view := self._views.get(array.id):
            self._views[value.id] = owner, index = view
            self._write(node, owner, self.apply(node, self._with_item, [self._latest(owner), index, value]))

    def _latest(self, value: Any) -> Any:
        while isinstance(value, Expression) and value.id in self._written:
            value = self._written[value.id]
        return value

    def _with_item(self, owner: Any, index: Any, value: Any) -> Any:
        if type(owner) is list and isinstance(index, Expression):
            changed = list(owner)
            changed[index] = value
            return self.sequence(changed)
        return self._indexed(_with_entries, [owner, value], index)

    def _comprehension(self, item: ast.expr, loops: Sequence[ast.comprehension]) -> list[Any]:
        if not loops:
            return [self.value(item)]
        found = []
        for each in self.each(loops[0].iter):
            self._assign(loops[0].target, each)
            if all(self.apply(test, bool, [self.expression(test)]) for test in loops[0].ifs):
                found += self._comprehension(item, loops[1:])
        return found

    def _arguments_for(self, function: ast.FunctionDef | ast.Lambda) -> dict[str, Any]:
        """Inputs go to the parameters of their names. Those left over go to the rest, in order."""
        names = [each.arg for each in function.args.args]
        found: dict[str, Any] = {"self": None} if "self" in names else {}
        left = dict(self._inputs)
        for same in (operator.eq, lambda a, b: a.casefold() == b.casefold()):
            for name in names:
                if name not in found and (match := next((n for n in left if same(n, name)), None)):
                    found[name] = left.pop(match)
        needed = [name for name in names[: len(names) - len(function.args.defaults)] if name not in found]
        if len(needed) < len(left):
            # A function finds sizes for itself.
            left = {name: each for name, each in left.items() if each.shape or each.value % 1}
        if needed and len(needed) != len(left):
            raise syntax.unknown_name(needed[0], self._inputs)
        return found | dict(zip(needed, left.values(), strict=False))

    def _invoke(
        self, node: ast.AST, function: _Function, arguments: list[Any], options: dict[str, Any]
    ) -> Any:
        signature = function.node.args
        names = [each.arg for each in signature.args]
        defaults = zip(reversed(names), map(self.value, reversed(signature.defaults)), strict=False)
        bound = dict(defaults) | dict(zip(names, arguments, strict=False)) | options
        if bound.keys() != set(names) or len(arguments) > len(names):
            raise Unreadable(_("Check what is given to `%(seen)s`.", seen=syntax.quoted(node)))
        if self._depth == MAX_CALL_DEPTH:
            raise syntax.too_deep()
        outer = self.names, self._depth, self._last
        self.names, self._depth = function.names | bound, self._depth + 1
        body = function.node.body
        result = self._body(body) if isinstance(body, list) else self.value(body)
        self.names, self._depth, self._last = outer
        return result


def _in_torch(name: str, others: list[Any]) -> str | None:
    """What PyTorch means by a name, with these arguments after the array, where NumPy means another thing."""
    match name, others:
        case "transpose", [_, _]:
            return "swapaxes"
        case "max" | "min", [Expression(shape=[_, *_])]:
            return f"{name}imum"
        case "repeat", [_, *_, Constant(shape=(), value=last)] if last > 0:
            return "tile"
    return None


def _is_alike(given: Given, value: Any) -> bool:
    return value.shape == given.shape and not (given.is_structural and (value != given.value).any())


def _is_truths(node: Expression) -> bool:
    return type(node) is _Result and node.is_truths


def _index_part(part: Any) -> Any:
    if part is None or part is ... or type(part) is int:
        return part
    if isinstance(part, slice):
        return slice(*whole_numbers((part.start, part.stop, part.step)))
    return as_expression(part)


def _places(values: Any) -> Any:
    if (values % 1).any():
        raise ExpressionError("An index must be a whole number.")
    return values.astype(int)


def _with_entries(array: Any, entries: Any, at: tuple[Any, ...]) -> Any:
    changed = np.array(array)
    changed[at] = entries
    return changed


def _shapes_differ(node: ast.AST, arrays: Sequence[Any]) -> ShapesDiffer:
    seen, shapes = (
        syntax.quoted(node),
        [str(each.shape) for each in arrays if getattr(each, "shape", ())] or ["()"],
    )
    if len(shapes) == 1:
        return ShapesDiffer(_("`%(seen)s` does not fit the shape %(shape)s.", seen=seen, shape=shapes[0]))
    return ShapesDiffer(
        _(
            "In `%(seen)s`, the shapes %(first)s and %(second)s do not fit.",
            seen=seen,
            first=shapes[0],
            second=shapes[1],
        )
    )
