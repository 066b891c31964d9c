"""A typed formula, read as lines of NumPy or as mathematics, and typeset as it was read."""

from __future__ import annotations

import ast
import contextlib
import re
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from grader.engine.expressions import symbol_for, syntax
from grader.engine.expressions.syntax import Beside, Dot, Star
from grader.engine.expressions.vocabulary import CONSTANTS, OTHER_NAMES
from grader.engine.parsing import mathematics, spelling
from grader.engine.parsing.programs import LOOPING, Program
from grader.errors import Unreadable
from grader.language import _

_FENCE_OR_PROMPT = re.compile(r"(?m)^ *```[a-z]* *$|^ *(?:>>>|\.\.\.) |`")
_SURELY_CODE = re.compile(
    r"(?m)^\s*(?:def|import|from|return|for|while|class) |[\w)]\.[a-zA-Z_]{2}|axis ?=|__|[-+*/]="
)
_NUMPY = re.compile(r"\b(?:j?np|numpy)\b")
_TORCH = re.compile(r"\btorch\b|\bF\.|\b(?:keep)?dim ?=")
_IN_NUMPY = {*dir(np), *dir(np.linalg), *CONSTANTS}
# Python would read W^[1] as a power, and a[1 - a] or 1[z > 0] as an index.
_SQUARE_BRACKETS = re.compile(r"\^\[|\[ ?[\d.]++ ?[-+] ?[^\d\s]|(?<![\w.])\d++\[")
_INDICATOR = re.compile(r"(?<![A-Za-z_])I(?=[(\[][^()\[\]]*[<>=≤≥])")
_SUM, _PRODUCT, _FACTOR, _ATOM = range(4)
_SIGNS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.MatMult: "@", Dot: r"\cdot", Beside: r"\,",
    ast.Mod: r"\bmod", ast.FloorDiv: "//", ast.BitAnd: r"\wedge", ast.BitOr: r"\vee", ast.Eq: "=",
    ast.NotEq: r"\ne", ast.Lt: "<", ast.LtE: r"\le", ast.Gt: ">", ast.GtE: r"\ge", Star: "*",
}  # fmt: skip
_FUNCTIONS = {
    "exp": "e^{%s}", "sqrt": r"\sqrt{%s}", "abs": "|%s|", "norm": r"\|%s\|", "sigmoid": r"\sigma(%s)",
    "log": r"\ln(%s)", "relu": r"\operatorname{ReLU}(%s)",
}  # fmt: skip


def read_formula(
    answer: object, symbols: Mapping[str, str], without: Collection[str] = (), wants_code: bool = False
) -> Program:
    """`symbols` has the TeX of each name that may be used. The functions in `without` may not be."""
    if isinstance(answer, list | tuple) and len(answer) == 1:
        answer = answer[0]
    if isinstance(answer, bool) or not isinstance(answer, str | int | float):
        raise Unreadable(_("Type a formula here."))
    text = str(answer) if isinstance(answer, str) or abs(answer) < 1e100 else "inf"
    syntax.check_length(text)
    plain = _FENCE_OR_PROMPT.sub("", spelling.plain_characters(text.replace("\r\n", "\n")))
    if "I" in plain and "I" not in symbols and not (wants_code or re.search(r"\bI *=", plain)):
        # The identity matrix, unless a condition follows.
        plain, symbols = _INDICATOR.sub(" ", plain), {**symbols, "I": "I"}
    module, is_python = _either_way(plain, symbols)
    nodes = syntax.walk(module)
    own = syntax.defined_in(nodes)
    for call in (node for node in nodes if type(node) is ast.Call):
        name, spelt = syntax.called_name(call), getattr(call.func, "id", "")
        if OTHER_NAMES.get(name, name) in (*without, "grad") and spelt not in own:
            raise Unreadable(_("Write this out without `%(name)s`.", name=name))
        if spelt.startswith(("np.", "numpy.")) and name not in _IN_NUMPY:
            raise syntax.unknown_name(spelt, ())
    if all(isinstance(statement, ast.Pass) for statement in module.body):
        raise Unreadable(_("Type a formula here."))
    code = re.sub("#.*", "", plain) if is_python else ""
    language = "python" if code and (wants_code or _SURELY_CODE.search(code)) else ""
    language = "numpy" if _NUMPY.search(code) else "torch" if _TORCH.search(code) else language
    may_be_mathematics = is_python and not (language or "@" in code or ".T" in code)
    for product in (node for node in nodes if type(node) is ast.BinOp):
        if wants_code and type(product.op) is Star:
            product.op = ast.Mult()
        elif may_be_mathematics and type(product.op) is ast.Mult:
            product.op = Star()
    return Program(text.strip(), module, language)


def _either_way(text: str, symbols: Mapping[str, str]) -> tuple[ast.Module, bool]:
    """The tree, and whether the text is Python."""
    is_code = _SURELY_CODE.search(text)
    try:
        if is_code or not _SQUARE_BRACKETS.search(text):
            return syntax.program(text, symbols, LOOPING), True
    except Unreadable:
        if is_code:
            with contextlib.suppress(Unreadable):
                return mathematics.read(text, symbols), False
            raise
    return mathematics.read(text, symbols), False


def typeset_formula(program: Program, symbols: Mapping[str, str]) -> list[str] | None:
    """The TeX of each line. None for a program with branches or loops, which only code can show."""
    try:
        return list(_Typesetter(symbols).lines(program.module.body))
    except NotImplementedError:
        return None


class _Typesetter:
    def __init__(self, symbols: Mapping[str, str]) -> None:
        self._symbols = symbols

    def lines(self, statements: list[ast.stmt], head: str = "") -> Iterator[str]:
        for statement in statements:
            match statement:
                case ast.FunctionDef(name, signature, body):
                    arguments = ", ".join(self._name(each.arg) for each in signature.args)
                    yield from self.lines(body, f"{_word(name)}({arguments}) = ")
                case ast.Assign([target, *_], value):
                    yield f"{self._tex(target)} = {self._tex(value)}"
                case ast.AugAssign(target, op, value):
                    yield rf"{self._tex(target)} \leftarrow {self._tex(ast.BinOp(target, op, value))}"
                case ast.Return(ast.expr() as value):
                    yield head + self._tex(value)
                case ast.Expr(value):
                    yield self._tex(value)
                case ast.If() | ast.For():
                    raise NotImplementedError

    def _name(self, name: str) -> str:
        return self._symbols.get(name) or symbol_for(syntax.bare(name))

    def _tex(self, node: ast.AST | None, least: int = _SUM) -> str:
        tex, binding = self._spelt(node)
        return tex if binding >= least else f"({tex})"

    def _spelt(self, node: ast.AST | None) -> tuple[str, int]:
        """The TeX, and how tightly it holds together."""
        match node:
            case None:
                return "", _ATOM
            case ast.Constant(value):
                return (str(value) if re.fullmatch(r"[\d.]+", str(value)) else _word(str(value))), _ATOM
            case ast.Name(name):
                return self._name(name), _FACTOR if "^" in self._name(name) else _ATOM
            case ast.BinOp(left, ast.Div(), right):
                return rf"\frac{{{self._tex(left)}}}{{{self._tex(right)}}}", _FACTOR
            case ast.BinOp(left, ast.Pow(), right):
                if isinstance(left, ast.Name) and left.id.endswith(".e"):
                    return f"e^{{{self._tex(right)}}}", _FACTOR
                return f"{self._tex(left, _ATOM)}^{{{self._tex(right)}}}", _FACTOR
            case ast.BinOp(left, ast.Add() | ast.Sub() as op, right):
                return f"{self._tex(left)} {_SIGNS[type(op)]} {self._tex(right, _PRODUCT)}", _SUM
            case ast.BinOp(left, op, right):
                sign = (
                    r"\cdot" if isinstance(op, Beside) and type(right) is ast.Constant else _SIGNS[type(op)]
                )
                first = self._tex(left, _SUM if isinstance(left, ast.UnaryOp) else _PRODUCT)
                return f"{first} {sign} {self._tex(right, _FACTOR)}", _PRODUCT
            case ast.UnaryOp(op, operand):
                sign = {ast.USub: "-", ast.UAdd: "+"}.get(type(op), r"\neg ")
                return sign + self._tex(operand, _PRODUCT), _SUM
            case ast.Compare(left, ops, others):
                rest = "".join(
                    f" {_SIGNS[type(op)]} {self._tex(x)}" for op, x in zip(ops, others, strict=True)
                )
                return f"[{self._tex(left)}{rest}]", _ATOM
            case ast.Attribute(owner, "T"):
                return rf"{self._tex(owner, _ATOM)}^{{\top}}", _FACTOR
            case ast.Attribute(owner, name):
                return f"{self._tex(owner, _ATOM)}.{_word(name)}", _ATOM
            case ast.Subscript(owner, index):
                parts = index.elts if isinstance(index, ast.Tuple) else [index]
                return f"{self._tex(owner, _ATOM)}[{self._listed(parts)}]", _ATOM
            case ast.Slice(lower, upper, step):
                return ":".join(map(self._tex, (lower, upper, step))).removesuffix(":"), _ATOM
            case ast.Tuple(items):
                return f"({self._listed(items)})", _ATOM
            case ast.List(items):
                return f"[{self._listed(items)}]", _ATOM
            case ast.keyword(name, value):
                return f"{_word(str(name))}{{=}}{self._tex(value)}", _ATOM
            case ast.Call(function, arguments, keywords):
                listed = self._listed([*arguments, *keywords])
                if isinstance(function, ast.Attribute):
                    return f"{self._tex(function)}({listed})", _ATOM
                name = syntax.called_name(node)
                if name in _FUNCTIONS and len(arguments) == 1 and not keywords:
                    return _FUNCTIONS[name] % listed, _FACTOR if name == "exp" else _ATOM
                return f"{_word(name)}({listed})", _ATOM
        raise NotImplementedError

    def _listed(self, items: Sequence[ast.AST]) -> str:
        return ", ".join(map(self._tex, items))


def _word(name: str) -> str:
    return r"\text{" + re.sub(r"[^\w.+-]|_", " ", name) + "}"
