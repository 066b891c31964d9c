"""A formula's text as a syntax tree that holds only what is allowed. The tree is never run as Python."""

from __future__ import annotations

import ast
import contextlib
import copy
import re
import sys
import textwrap
from collections.abc import Collection

from grader.engine.expressions.vocabulary import ATTRIBUTES, CALLS, CONSTANTS, METHODS
from grader.errors import Unreadable
from grader.language import _

MAX_LENGTH = 4000
MAX_DEPTH = 50

_MODULES = ("np", "numpy", "jnp", "jax", "math", "torch", "F", "scipy", "typing", "__future__")
_SIGN_FIELDS = ("op", "ops", "ctx")
_SIGNS = str.maketrans({"−": "-", "–": "-", "×": "*", "\xa0": " ", "“": '"', "”": '"', "‘": "'", "’": "'"})
_QUOTED_LENGTH = 40
# Python keeps the word lambda for itself, but a course may call a number so.
_LAMBDA = "_lambda"


class Beside(ast.operator):
    """Factors written side by side, as in Wx. Their shapes say which product is meant."""


class Star(ast.Mult):
    """A star among mathematics, where it may stand for any product."""


class Dot(ast.operator):
    """A raised dot, which between two vectors is their dot product."""


_FORMULA = {
    ast.Constant, ast.Name, ast.Attribute, ast.Subscript, ast.Slice, ast.Tuple, ast.List, ast.Starred,
    ast.Call, ast.keyword, ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp,
}  # fmt: skip
_PROGRAM = {
    *_FORMULA, ast.Module, ast.Expr, ast.Assign, ast.AugAssign, ast.Return, ast.If, ast.For, ast.Pass,
    ast.FunctionDef, ast.Lambda, ast.arguments, ast.arg, ast.ListComp, ast.GeneratorExp, ast.comprehension,
    ast.Break, ast.Continue,
}  # fmt: skip
# The function that each sign stands for. The shapes settle it for `Beside` and `Dot`.
OPERATORS: dict[type, str] = {
    ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Div: "divide", ast.Pow: "power",
    ast.FloorDiv: "floor_divide", ast.Mod: "mod", ast.MatMult: "matmul", ast.USub: "negative",
    ast.UAdd: "positive", ast.Not: "logical_not", ast.Invert: "logical_not", ast.And: "logical_and",
    ast.BitAnd: "logical_and", ast.Or: "logical_or", ast.BitOr: "logical_or", ast.Eq: "equal",
    ast.NotEq: "not_equal", ast.Lt: "less", ast.LtE: "less_equal", ast.Gt: "greater",
    ast.GtE: "greater_equal", Star: "multiply", Beside: "", Dot: "",
}  # fmt: skip


def formula(text: str, names: Collection[str], functions: Collection[str] = ()) -> ast.expr:
    """One expression in these names. `functions` may be called beside the usual ones."""
    # A long formula may run over several lines.
    module = _parsed(" ".join(line.partition("#")[0] for line in text.splitlines()), names)
    match module.body:
        case [ast.Expr(value)]:
            _check(walk(value), _FORMULA, names, functions)
            return value
    raise Unreadable('Type one formula, such as W @ x + b, with no "=". To compare, type ==.')


def program(text: str, names: Collection[str], functions: Collection[str] = ()) -> ast.Module:
    """Lines of NumPy in these names and those that the lines define."""
    module = _parsed(text, names)
    check_program(module, names, functions)
    return module


def check_program(module: ast.Module, names: Collection[str], functions: Collection[str] = ()) -> None:
    nodes = walk(module)
    own = defined_in(nodes)
    _check(nodes, _PROGRAM, names, {*own, *functions}, own)


def walk(tree: ast.AST) -> list[ast.AST]:
    """Every node but the signs, the outermost first. A tree that is too deep is refused."""
    nodes, start = [tree], 0
    for _depth in range(MAX_DEPTH):
        level, start = nodes[start:], len(nodes)
        for node in level:
            for field in node._fields:
                child = None if field in _SIGN_FIELDS else getattr(node, field, None)
                if isinstance(child, ast.AST):
                    nodes.append(child)
                elif type(child) is list:
                    nodes += [item for item in child if isinstance(item, ast.AST)]
        if len(nodes) == start:
            return nodes
    raise too_deep()


def defined_in(nodes: list[ast.AST]) -> set[str]:
    """A program's own variables, parameters and functions."""
    own = {node.id for node in nodes if type(node) is ast.Name and type(node.ctx) is ast.Store}
    own |= {node.arg for node in nodes if type(node) is ast.arg}
    return own | {node.name for node in nodes if type(node) is ast.FunctionDef}


def names_in(tree: ast.AST) -> list[str]:
    """Every name that is used as a value."""
    nodes = walk(tree)
    called = {node.func for node in nodes if type(node) is ast.Call}
    return list(dict.fromkeys(node.id for node in nodes if type(node) is ast.Name and node not in called))


def calls_in(tree: ast.AST) -> list[str]:
    return [called_name(node) for node in walk(tree) if type(node) is ast.Call]


def called_name(call: ast.Call) -> str:
    return bare(getattr(call.func, "id", "") or getattr(call.func, "attr", ""))


def bare(name: str) -> str:
    """Without its library: exp for np.exp."""
    return name.rpartition(".")[2]


def quoted(node: ast.AST | str) -> str:
    """Enough of a formula to find it by."""
    text = node if isinstance(node, str) else _spelt(node)
    text = "".join(c if c.isprintable() else " " for c in text.strip().partition("\n")[0])
    return text if len(text) <= _QUOTED_LENGTH else text[:_QUOTED_LENGTH] + "…"


def _spelt(node: ast.AST) -> str:
    """Python has no sign for a product of mathematics. Mathematics has no %, so that stands in."""
    with contextlib.suppress(KeyError):
        return ast.unparse(node)
    node, sign = copy.deepcopy(node), " % "
    for product in (each for each in ast.walk(node) if isinstance(each, ast.BinOp)):
        if isinstance(product.op, Star):
            product.op = ast.Mult()
        elif isinstance(product.op, Beside | Dot):
            product.op, sign = ast.Mod(), " · "
    return ast.unparse(node).replace(" % ", sign)


def check_length(text: str) -> None:
    if len(text) > MAX_LENGTH:
        raise Unreadable(_("This formula is too long. The most is %(most)s characters.", most=MAX_LENGTH))


def too_deep() -> Unreadable:
    return Unreadable(_("This formula is too deeply nested. Split it into shorter steps."))


def unmatched() -> Unreadable:
    return Unreadable(_("The brackets do not match. Close each one that you open."))


def incomplete() -> Unreadable:
    return Unreadable(_("A number, a name or a sign is missing from this formula."))


def not_allowed(what: ast.AST | str) -> Unreadable:
    return Unreadable(_("`%(seen)s` cannot be used in a formula.", seen=quoted(what)))


def unknown_name(name: str, known: Collection[str]) -> Unreadable:
    if not known:
        return Unreadable(_("There is no `%(name)s` here.", name=quoted(name)))
    names = ", ".join(known)
    return Unreadable(
        _("There is no `%(name)s` here. You can use `%(names)s`.", name=quoted(name), names=names)
    )


def _parsed(text: str, names: Collection[str]) -> ast.Module:
    check_length(text)
    # Nobody means a bitwise xor.
    source = textwrap.dedent(text.translate(_SIGNS).replace("^", "**").expandtabs(4)).strip()
    if "lambda" in names:
        source = re.sub(r"\blambda\b", _LAMBDA, source)
    try:
        module = ast.parse(source)
    except (RecursionError, MemoryError):
        raise too_deep() from None
    except (SyntaxError, ValueError) as error:
        raise _syntax_error(error, source) from None
    # The walk refuses what is too deep to be tidied.
    walk(module)
    tidied: ast.Module = _Tidier(names).visit(module)
    return tidied


def _syntax_error(error: Exception, source: str) -> Unreadable:
    if "too many nested" in str(error):
        return too_deep()
    if re.search("never closed|unmatched|does not match", str(error)):
        return unmatched()
    lines = source.split("\n")
    number = min(getattr(error, "lineno", None) or 1, len(lines))
    if isinstance(error, IndentationError):
        return Unreadable(_("Check the spaces at the start of line %(number)s.", number=number))
    return Unreadable(
        _(
            "We could not read `%(seen)s`. Write it as in NumPy, with `*` or `@` between factors.",
            seen=quoted(lines[number - 1]),
        )
    )


class _Tidier(ast.NodeTransformer):
    """Drops imports, types, assertions and docstrings, and makes one name of `np.linalg.norm`: `np.norm`."""

    def __init__(self, names: Collection[str]) -> None:
        self._modules = set(_MODULES) - set(names)

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> ast.AST:
        for alias in node.names:
            module = getattr(node, "module", None) or alias.name
            if module.partition(".")[0] not in _MODULES:
                raise not_allowed(module)
            if alias.asname or alias.name in ("special", "linalg"):
                self._modules.add(alias.asname or alias.name)
        return ast.Pass()

    visit_ImportFrom = visit_Import

    def visit_Constant(self, node: ast.AST) -> ast.AST:
        # Python reads a hexadecimal number that it then refuses to spell.
        is_huge = type(value := getattr(node, "value", None)) is int and value > 1e300
        return ast.Constant(float("inf")) if is_huge else node

    visit_Load = visit_Constant

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        return ast.Pass()

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        is_docstring = isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)
        return ast.Pass() if is_docstring else self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        if node.value is None:
            return ast.Pass()
        return self.generic_visit(ast.Assign([node.target], node.value, lineno=node.lineno))

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns, node.decorator_list = None, []
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if isinstance(node.ctx, ast.Store):
            self._modules.discard(node.id)
        return ast.Name("lambda", node.ctx) if node.id == _LAMBDA else node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        match node.targets:
            case [ast.Tuple([values, _places])] if _gives_values_and_places(node.value):
                node.targets = [values]
        return self.generic_visit(node)

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        if getattr(node.value, "attr", "") in ("c_", "r_"):
            arrays = node.slice if isinstance(node.slice, ast.Tuple) else ast.List([node.slice], ast.Load())
            return self.generic_visit(ast.Call(node.value, [arrays], []))
        match node.slice:
            # The places of a mask pick the same entries as the mask.
            case ast.Call(ast.Attribute(ast.Name("np"), "where" | "nonzero"), [mask], []):
                node.slice = ast.Compare(mask, [ast.NotEq()], [ast.Constant(0)])
        is_values = getattr(node.slice, "value", None) == 0 and _gives_values_and_places(node.value)
        return self.generic_visit(node.value if is_values else node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if node.attr == "values" and isinstance(node.value, ast.Call):
            return self.generic_visit(node.value)
        if (
            node.attr in ("eps", "tiny")
            and type(node.value) is ast.Call
            and called_name(node.value) == "finfo"
        ):
            return ast.Constant(sys.float_info.epsilon)
        root = node.value
        while isinstance(root, ast.Attribute) and root.attr in ("linalg", "special", "nn", "functional"):
            root = root.value
        if isinstance(root, ast.Name) and root.id in self._modules and isinstance(node.ctx, ast.Load):
            return ast.Name(f"{root.id}.{node.attr}", ast.Load())
        if isinstance(root, ast.Attribute) and root.attr == "random":
            raise not_allowed(node)
        return self.generic_visit(node)


def _gives_values_and_places(node: ast.expr) -> bool:
    """As PyTorch's max and min do, along an axis."""
    match node:
        case ast.Call(ast.Attribute(owner, "max" | "min"), arguments, keywords):
            named = {keyword.arg for keyword in keywords} & {"dim", "keepdim"}
            return bool(named) or (getattr(owner, "id", "") == "torch" and len(arguments) > 1)
    return False


def _check(
    nodes: list[ast.AST],
    allowed: set[type],
    names: Collection[str],
    functions: Collection[str],
    own: Collection[str] = (),
) -> None:
    called = {node.func for node in nodes if type(node) is ast.Call}
    for node in nodes:
        is_called = node in called
        signs = [node.op] if hasattr(node, "op") else getattr(node, "ops", ())
        if type(node) not in allowed or (signs and any(type(sign) not in OPERATORS for sign in signs)):
            raise not_allowed(node)
        match node:
            case ast.Name(name) if is_called:
                if bare(name) not in CALLS and name not in functions:
                    raise _no_sign(node) if name in names else unknown_name(name, ())
            case ast.Name(name):
                if name not in names and name not in own and bare(name) not in CONSTANTS:
                    raise unknown_name(name, () if "." in name else names)
            case ast.Attribute(attr=name, ctx=context):
                known = name in METHODS or name == "append" if is_called else name in ATTRIBUTES
                if not known or not isinstance(context, ast.Load):
                    raise not_allowed(f".{name}")
            case ast.Constant(value) if isinstance(value, bytes | complex):
                raise not_allowed(node)
            case ast.keyword(arg=None):
                raise not_allowed(node)
            case _ if is_called:
                raise _no_sign(node)


def _no_sign(node: ast.AST) -> Unreadable:
    return Unreadable(_("Put `*` or `@` after `%(seen)s`.", seen=quoted(node)))
