"""Follows a student's lines of NumPy: their names, branches, loops and functions."""

from __future__ import annotations

import ast
import copy
import math
import operator
import re
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from grader.engine.expressions import Constant, Expression, syntax
from grader.engine.expressions.expression import Rule
from grader.engine.expressions.syntax import Beside, Dot, Star
from grader.engine.expressions.vocabulary import BUILT_IN, CALLS
from grader.engine.parsing.recording import DTYPES, CodeFails, Recorder, dtype_of, shapes_differ
from grader.errors import Unreadable
from grader.language import _

MAX_CALL_DEPTH = 4
# Functions that only a program may call.
LOOPING = ("print", "zip", "enumerate", "list", "np.apply_along_axis")

_BOUNDING = ("clip", "clamp", "clamp_min", "maximum", "max", "fmax", "add")
_WITH_DTYPE = ("zeros", "ones", "empty", "array", "asarray")
_NEW_ARRAYS = ("zeros", "ones", "empty", "eye", "identity")
_DTYPE = re.compile(r"(bool)_?|(u?int\d*|long)|float\d*|double")
# For arrays of true and false, NumPy refuses the first two, and gives another such array for the rest.
_OF_TRUTHS = [CALLS[name] for name in ("subtract", "negative", "add", "multiply", "matmul", "dot", "maximum")]


class Program(NamedTuple):
    text: str
    module: ast.Module
    # Whose rules hold where they differ: "numpy", "torch" or "python". Empty for what may be mathematics.
    language: str


class _Function(NamedTuple):
    node: ast.FunctionDef | ast.Lambda
    names: dict[str, Any]


class _Returned(Exception):
    pass


class Interpreter(Recorder):
    """One run of a program. `mended` has a node to read in place of each of its keys.

    `small` has, for a number such as 1e-8, the name of the input that it may be, or a number to use for it.
    Where "notation" is `unusual`, a dot between vectors goes entry by entry, a star among mathematics may be
    a matrix product, a bare `sum` is Python's own, and the result is what has been given the part's name.
    """

    def __init__(
        self,
        inputs: Mapping[str, Any],
        wanted: str,
        unusual: Collection[str] = (),
        mended: Mapping[Any, ast.AST] | None = None,
        small: Mapping[float, str | float] | None = None,
    ) -> None:
        super().__init__(inputs, unusual)
        self._wanted, self._mended, self._small = wanted.casefold(), mended or {}, small or {}
        self._language, self._depth = "", 0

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
        found = super().value(node)
        for number, meant in self._small.items() if type(found) is Constant and not found.shape else ():
            if math.isclose(found.value, number) and (type(meant) is float or self._is_unusual("named")):
                return self._inputs[meant] if isinstance(meant, str) else Constant(meant)
        return found

    def call(self, node: ast.AST, function: ast.expr, arguments: list[Any], options: dict[str, Any]) -> Any:
        name = getattr(function, "id", "")
        if isinstance(own := self.names.get(name), _Function):
            return self._invoke(node, own, arguments, options)
        if name == "print":
            return next((each for each in reversed(arguments) if isinstance(each, Expression)), None)
        if name == "np.apply_along_axis":
            return self.apply(node, partial(self._along_axis, node), arguments, options)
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
            if self._language == "numpy" or self._is_unusual("notation"):
                options = {"axis": 0} | options
        elif called == "array" and arguments and type(arguments[0]) is list and not arguments[0]:
            return []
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
        if called in _WITH_DTYPE and self._language == "numpy":
            arguments += [options.pop("shape")] if "shape" in options else []
            options |= {"dtype": arguments.pop()} if len(arguments) == 2 else {}
        is_in_place = options.pop("out", None) is not None
        result = super().call(node, function, arguments, options)
        if dtype := self.apply(node, _dtype_asked, [called, arguments, options]):
            result = self._cast(result, dtype)
        if not is_in_place:
            return result
        target = next(each.value for each in getattr(node, "keywords", ()) if each.arg == "out")
        return self._assign(target, result, in_place=True)

    def apply(
        self, node: ast.AST, rule: Rule, arguments: Sequence[Any], options: Mapping[str, Any] | None = None
    ) -> Any:
        result = super().apply(node, rule, arguments, options)
        # In mathematics, true counts as 1. So it does in Python, outside arrays.
        if rule in _OF_TRUTHS and self._language and {*map(dtype_of, arguments)} == {"bool"} and result.shape:
            if rule in _OF_TRUTHS[:2]:
                raise _needs_floats(node)
            return self._cast(result, "bool")
        return result

    def operate(self, node: ast.AST, op: ast.AST, *operands: Any) -> Any:
        match op, *operands:
            case Star(), Expression(shape=[_, *_]), Expression(shape=[_, *_]) if self._is_unusual("notation"):
                op = Beside()
            case (ast.And() | ast.Or() | ast.Not(), *_):
                self._check_single(node, operands)
            case ast.Invert(), mask if dtype_of(mask) != "bool":
                # A student cannot know whether a mask of the question holds numbers.
                raise (Unreadable if any(mask is each for each in self._inputs.values()) else CodeFails)(
                    _(
                        "`%(seen)s` needs true or false. Compare first, as in `y == 0`.",
                        seen=syntax.quoted(node),
                    )
                )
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

    def _check_single(self, node: ast.AST, values: Sequence[Any]) -> None:
        """In mathematics, max(0, z) goes entry by entry. Python refuses that."""
        for value in values if self._language else ():
            if isinstance(value, Expression) and value.size > 1:
                raise CodeFails(
                    _(
                        "Python needs one number in `%(seen)s`, but gets the shape %(shape)s. "
                        "For arrays, use NumPy's functions, such as `np.maximum` or `np.where`.",
                        seen=syntax.quoted(node),
                        shape=value.shape,
                    )
                )

    def _body(self, statements: Sequence[ast.stmt]) -> Any:
        """What is returned, or else the value of the last line that has one."""
        self._last = None
        try:
            self._run(statements)
        except _Returned as returned:
            return returned.args[0]
        return self._last

    def _run(self, statements: Sequence[ast.stmt]) -> ast.stmt | None:
        """Gives the `break` or `continue` at which it stopped."""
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
                    if isinstance(old, Expression) and old.shape:
                        if found.shape != old.shape:
                            raise shapes_differ(statement, [old, new])
                        if self._language and DTYPES.index(dtype_of(found)) > DTYPES.index(dtype_of(old)):
                            raise _needs_floats(statement)
                    self._last = self._assign(target, found, in_place=True)
                case ast.FunctionDef(name):
                    self.names[name] = self._last = _Function(statement, self.names)
                case ast.If(test, yes, no):
                    if jump := self._run(yes if self.apply(test, bool, [self.expression(test)]) else no):
                        return jump
                case ast.Break() | ast.Continue():
                    return statement
                case ast.For(target, source, body, otherwise):
                    for item in self.each(source):
                        self._assign(target, item)
                        if isinstance(self._run(body), ast.Break):
                            break
                    else:
                        if jump := self._run(otherwise):
                            return jump
        return None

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
                if in_place and isinstance(value, Expression) and getattr(old, "ndim", 0) > 0:
                    self._write(target, old, value)
                self.names[name] = value
            case ast.Tuple(targets) | ast.List(targets):
                if len(items := self.items(target, value)) != len(targets):
                    raise shapes_differ(target, [value] if isinstance(value, Expression) else [])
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

    def _comprehension(self, item: ast.expr, loops: Sequence[ast.comprehension]) -> list[Any]:
        if not loops:
            return [self.value(item)]
        found = []
        for each in self.each(loops[0].iter):
            self._assign(loops[0].target, each)
            if all(self.apply(test, bool, [self.expression(test)]) for test in loops[0].ifs):
                found += self._comprehension(item, loops[1:])
        return found

    def _along_axis(self, node: ast.AST, func1d: _Function, axis: Expression, arr: Expression) -> Any:
        if arr.ndim != 2:
            raise TypeError
        rows = arr.swapaxes(axis, 1)
        found = [self._invoke(node, func1d, [row], {}) for row in self.items(node, rows)]
        return CALLS["stack"](found, 0 if int(axis) % 2 else -1)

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


def _dtype_asked(called: str, arguments: list[Any], options: Mapping[str, Any]) -> str | None:
    """Which of `DTYPES` a call says that its result has."""
    if "dtype" not in options and (called.endswith("_like") or called == "type_as"):
        return dtype_of(arguments[-1 if called == "type_as" else 0])
    word = options.get("dtype", arguments[-1] if called in ("astype", "to") else called)
    if found := _DTYPE.fullmatch(word):
        return DTYPES[(found.lastindex or 3) - 1]
    return "float" if called in _NEW_ARRAYS else None


def _needs_floats(node: ast.AST) -> CodeFails:
    return CodeFails(
        _(
            "NumPy refuses `%(seen)s` for an array of this type. Use `.astype(float)` on it first.",
            seen=syntax.quoted(node),
        )
    )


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
