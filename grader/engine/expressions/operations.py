"""The table of operations. All that is known of one stands in its row."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cache, partial, reduce
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from grader.engine.expressions import bounds
from grader.engine.expressions.building import Misfit, apply, check_size
from grader.engine.expressions.expression import Constant, Expression, Operation, Rule, Shape

# What is zero on paper, such as 0.1 + 0.2 - 0.3, may be a hair off in floating point.
HAIR = 1e-12

# Arithmetic


def _regrouped(a: Expression, b: Expression) -> list[Expression]:
    """Factors may be multiplied in one at a time, in any order, and into each term of a matrix product."""
    ways = []
    for first, other in ((a, b), (b, a)):
        factors = _factors_of(other)
        orders = [factors, factors[::-1]][: len(factors)]
        if len(factors) > 1:
            ways += [_multiplied([first, *order]) for order in orders]
        is_entrywise = first.shape and not other.whole and all(f.shape == first.shape for f in factors)
        if first.operation is MATMUL and is_entrywise and (total := first.definition) is not None:
            [terms], axis = total.operands, total.options["axis"]
            for order in orders:
                ways.append(_multiplied([terms, *(restored(f, terms, axis) for f in order)]).sum(axis))
    return ways


def _factors_of(x: Expression) -> list[Expression]:
    """Those of a product, or of 1 - a², which is the slope of tanh."""
    if x.operation is SUBTRACT:
        one, square = x.operands
        if type(one) is Constant and np.all(one.value == 1) and square.operation is SQUARE:
            return [one - square.operands[0], one + square.operands[0]]
    return [*x.operands] if x.operation is MULTIPLY else [x]


def _multiplied(factors: Iterable[Expression]) -> Any:
    return reduce(partial(apply, _IN_ORDER), factors)


def _product_tex(node: Expression) -> str:
    a, b = node.operands
    if node.operation.name == "matmul":
        sign = r"\cdot" if a.ndim == b.ndim == 1 else ""
    elif a.size > 1 and b.size > 1:
        sign = r"\odot"
    else:
        return r"#0p \cdot #1p" if node.whole or type(b) is Constant else r"#0p \, #1p"
    left, right = ("p" if operand.operation is node.operation else "f" for operand in node.operands)
    return f"#0{left} {sign} #1{right}"


def _infix(name: str, value: Rule, code: str, tex: Any = None, text: str = "", **rules: Any) -> Operation:
    return Operation(name, value, code=code, tex=tex or code, text=text or code.replace("-", "−"), **rules)


ADD = _infix("add", np.add, "#0s + #1s", adds=True, error=bounds.added, slopes=lambda y, a, b: (1, 1))
SUBTRACT = _infix(
    "subtract", np.subtract, "#0s - #1p", adds=True, error=bounds.added, slopes=lambda y, a, b: (1, -1)
)
NEGATIVE = _infix("negative", np.negative, "-#0p", picks=True, error=bounds.added, slopes=lambda y, a: (-1,))
MULTIPLY = _infix(
    "multiply", np.multiply, "#0p * #1f", _product_tex, "#0p × #1p",
    rounds=True, error=bounds.product, ways=_regrouped, slopes=lambda y, a, b: (b, a),
)  # fmt: skip
_IN_ORDER = replace(MULTIPLY, ways=None)
DIVIDE = _infix(
    "divide", np.divide, "#0p / #1f", r"\frac{#0}{#1}",
    whole="never", rounds=True, error=bounds.quotient, slopes=lambda y, a, b: (1 / b, -(a / b**2)),
)  # fmt: skip


def _power_slopes(y: Expression, a: Expression, b: Expression) -> tuple[Any, Any]:
    lower = b.value - 1 if type(b) is Constant else b - 1
    return b * (a if isinstance(lower, float) and lower == 1 else a**lower), y * apply(LOG, a)


POWER = _infix(
    "power", np.power, "#0a ** #1a", "#0a^{#1}", "#0a^#1a",
    rounds=True, error=bounds.monotonic, slopes=_power_slopes,
)  # fmt: skip
SQUARE = _infix(
    "square", np.square, "#0a ** 2", "#0a^{2}", "#0a²",
    rounds=True, error=bounds.monotonic, slopes=lambda y, a: (2 * a,),
)  # fmt: skip


# Functions of one number


def _smooth(name: str, slope: Rule, tex: str, text: str | None = None, **rules: Any) -> Operation:
    row: dict[str, Any] = {
        "value": getattr(np, name, None),
        "error": bounds.monotonic,
        "rounds": True,
        "whole": "never",
    }
    return Operation(name, tex=tex, text=text, slopes=lambda y, x: (slope(y, x),), **(row | rules))


EXP = _smooth("exp", lambda y, x: y, "e^{#0}")
LOG = _smooth("log", lambda y, x: 1 / x, r"\ln(#0)", "ln(#0)")
LOG2 = _smooth("log2", lambda y, x: 1 / (x * np.log(2)), r"\log_{2}(#0)", "log₂(#0)")
LOG10 = _smooth("log10", lambda y, x: 1 / (x * np.log(10)), r"\log_{10}(#0)", "log₁₀(#0)")
SQRT = _smooth("sqrt", lambda y, x: 0.5 / y, r"\sqrt{#0}", "√(#0)")
SIN = _smooth("sin", lambda y, x: np.cos(x), r"\sin(#0)")
COS = _smooth("cos", lambda y, x: -np.sin(x), r"\cos(#0)")
TANH = _smooth("tanh", lambda y, x: 1 - y**2, r"\tanh(#0)", rounds_inside=True, error=bounds.tanh)
SIGMOID = _smooth(
    "sigmoid", lambda y, z: y * (1 - y), r"\sigma(#0)",
    value=lambda z: np.exp(-np.logaddexp(0.0, -z)),
    definition=lambda z: 1 / (1 + apply(EXP, -z)),
    rounds_inside=True, error=bounds.sigmoid,
    source="def sigmoid(z):\n    return 1 / (1 + np.exp(-z))",
)  # fmt: skip
_RARER = {
    "tan": lambda y, x: 1 + y**2,
    "sinh": lambda y, x: np.cosh(x),
    "cosh": lambda y, x: np.sinh(x),
    "arcsin": lambda y, x: 1 / np.sqrt(1 - x**2),
    "arccos": lambda y, x: -1 / np.sqrt(1 - x**2),
    "arctan": lambda y, x: 1 / (1 + x**2),
    "arcsinh": lambda y, x: 1 / np.sqrt(x**2 + 1),
    "arccosh": lambda y, x: 1 / np.sqrt(x**2 - 1),
    "arctanh": lambda y, x: 1 / (1 - x**2),
    "cbrt": lambda y, x: y / (3 * x),
}


@cache
def of_ufunc(ufunc: np.ufunc) -> Operation:
    """A row for any other function of one number that a Python template calls. It has no derivative."""
    return Operation(ufunc.__name__, ufunc, whole="never", rounds=True, error=bounds.monotonic)


RARER = [_smooth(name, slope, rf"\operatorname{{{name}}}(#0)") for name, slope in _RARER.items()]

# Functions with corners

ABS = Operation(
    "abs",
    np.abs,
    picks=True,
    error=bounds.added,
    slopes=lambda y, x: (np.sign(x),),
    tex="|#0|",
    text="|#0|",
)
RELU = Operation(
    "relu", partial(np.maximum, 0.0), picks=True, error=bounds.rectified, slopes=lambda y, z: (z > 0,),
    tex=r"\operatorname{ReLU}(#0)", text="max(0, #0)", source="def relu(z):\n    return np.maximum(0, z)",
)  # fmt: skip
MAXIMUM = Operation(
    "maximum", np.maximum, picks=True, error=bounds.monotonic, slopes=lambda y, a, b: (a > b, b > a),
    tex=r"\max(#0, #1)", text="max(#0, #1)",
)  # fmt: skip
MINIMUM = Operation(
    "minimum", np.minimum, picks=True, error=bounds.monotonic, slopes=lambda y, a, b: (a < b, b < a),
    tex=r"\min(#0, #1)", text="min(#0, #1)",
)  # fmt: skip
WHERE = Operation(
    "where", np.where, error=bounds.chosen, slopes=lambda y, test, a, b: (0, test, 1 - test),
    # #3 is the opposite of the condition. Words such as "otherwise" would need translating.
    tex=r"\begin{cases} #1 & #0 \\ #2 & #3 \end{cases}",
)  # fmt: skip


# Whole results, which rounding does not move


def _stepped(name: str, value: Rule, **spellings: Any) -> Operation:
    rules: dict[str, Any] = {"error": bounds.unmoved, "slopes": lambda y, *operands: (0,) * len(operands)}
    return Operation(name, lambda *values: value(*values) + 0.0, whole="always", **rules, **spellings)


def _logical(name: str, value: Rule, **spellings: Any) -> Operation:
    return _stepped(name, value, is_test=True, **spellings)


def _test(name: str, value: Rule, code: str, tex: str, text: str = "") -> Operation:
    return _logical(
        name, value, code=f"(#0s {code} #1s)", tex=f"[#0s {tex} #1s]", text=f"(#0s {text or code} #1s)"
    )


def _equal(a: Any, b: Any) -> Any:
    return (a <= b + HAIR) & (a >= b - HAIR)


TESTS = [
    _test("greater", lambda a, b: a > b + HAIR, ">", ">"),
    _test("greater_equal", lambda a, b: a >= b - HAIR, ">=", r"\ge", "≥"),
    _test("less", lambda a, b: a < b - HAIR, "<", "<"),
    _test("less_equal", lambda a, b: a <= b + HAIR, "<=", r"\le", "≤"),
    _test("equal", _equal, "==", "=", "="),
    _test("not_equal", lambda a, b: ~_equal(a, b), "!=", r"\ne", "≠"),
    _logical("logical_and", np.logical_and, tex=r"[#0 \wedge #1]", text="(#0 and #1)"),
    _logical("logical_or", np.logical_or, tex=r"[#0 \vee #1]", text="(#0 or #1)"),
    _logical("logical_not", np.logical_not, tex=r"\neg #0a", text="(not #0)"),
]
SIGN = _stepped("sign", lambda x: np.sign(x) * (abs(x) > HAIR))
FLOOR = _stepped("floor", lambda x: np.floor(x + HAIR), tex=r"\lfloor #0 \rfloor", text="⌊#0⌋")
CEIL = _stepped("ceil", lambda x: np.ceil(x - HAIR), tex=r"\lceil #0 \rceil", text="⌈#0⌉")
ROUND = _stepped("round", np.round)
FLOOR_DIVIDE = _stepped(
    "floor_divide", np.floor_divide, code="#0p // #1f", tex=r"\lfloor #0p / #1f \rfloor", text="⌊#0p / #1f⌋"
)
MOD = _infix(
    "mod", np.mod, "#0p % #1f", r"#0f \bmod #1f", "#0f mod #1f",
    error=bounds.added, slopes=lambda y, a, b: (1, -(a // b)),
)  # fmt: skip


# Moving entries. `entries` and `gradients` find where each goes by running the value on their positions.


def moving(name: str, value: Rule | None = None, **rules: Any) -> Operation:
    return Operation(name, value or getattr(np, name), form="moves", picks=True, error=bounds.alike, **rules)


def _index_code(node: Expression) -> str:
    def spelt(part: Any) -> str:
        if isinstance(part, slice):
            ends = ["" if end is None else str(end) for end in (part.start, part.stop, part.step)]
            return ":".join(ends).removesuffix(":")
        return "..." if part is ... else str(part.tolist() if isinstance(part, np.ndarray) else part)

    return f"#0a[{', '.join(map(spelt, node.options['at']))}]"


def _index_tex(node: Expression) -> str:
    """Entries count from 1, as in the worked solution. A new axis is not written."""
    at = [part for part in node.options["at"] if part is not None]
    if node.size == node.operands[0].size and not any(getattr(part, "step", 0) for part in at):
        return "#0a" if node.operands[0].operands[1:] else "#0"
    if all(
        part == slice(None) if isinstance(part, slice) else type(part) is int and part >= 0 for part in at
    ):
        return "{#0f}_{" + ",".join(":" if isinstance(part, slice) else str(part + 1) for part in at) + "}"
    return _index_code(node)


def _windows(X: Any, size: tuple[int, int], stride: tuple[int, int]) -> Any:
    """Two more axes hold each patch of the last two."""
    windows = np.lib.stride_tricks.sliding_window_view(X, size, (-2, -1))
    return windows[..., :: stride[0], :: stride[1], :, :]


INDEX = moving("index", lambda x, at: np.asarray(x)[at], code=_index_code, tex=_index_tex)
TRANSPOSE = moving(
    "transpose",
    gradient=lambda g, y, x, axes: (g.transpose(axes and tuple(np.argsort(axes).tolist())),),
    code=lambda node: f"#0a.transpose{node.options['axes']}" if node.options["axes"] else "#0a.T",
    tex=r"#0a^{\top}",
)
RESHAPE = moving(
    "reshape",
    lambda x, shape: np.reshape(x, shape),
    gradient=lambda g, y, x, shape: (g.reshape(x.shape),),
    code=lambda node: f"np.reshape(#0, {node.shape})",
)
BROADCAST = moving("broadcast_to", shape=lambda x, shape: np.broadcast_shapes(x, shape), tex="#0p")
PAD = moving("pad", shape=lambda x, pad_width: [n + sum(ends) for n, ends in zip(x, pad_width, strict=True)])
FLIP, DIAG, TRIL, TRIU = map(moving, ("flip", "diag", "tril", "triu"))
WINDOWS = moving("windows", _windows)


def _joining(name: str) -> Operation:
    def listed(node: Expression) -> str:
        return ", ".join(f"#{n}" for n in range(len(node.operands)))

    return moving(
        name,
        lambda *arrays, axis: getattr(np, name)(arrays, axis),
        code=lambda node: f"np.{name}([{listed(node)}], axis={node.options['axis']})",
        tex=lambda node: f"[{listed(node)}]",
    )


CONCATENATE, STACK = _joining("concatenate"), _joining("stack")


def _scattered(g: Any, to: Any, shape: Shape) -> Any:
    return np.bincount(to.ravel(), np.ravel(g), np.prod(shape, dtype=int) + 1)[1:].reshape(shape)


def _scattered_shape(g: Shape, to: Any, shape: Shape) -> Shape:
    if g != to.shape:
        raise Misfit("there must be one entry for each position")
    return shape


# The gradient of any move: each entry is added to the position, from 1, that it came from.
SCATTER = Operation(
    "scatter", _scattered, form="other", shape=_scattered_shape, error=bounds.alike,
    gradient=lambda h, y, g, to, shape: (np.pad(h.ravel(), (1, 0))[to],),
    code=lambda node: f"scatter(#0, {node.options['to'].tolist()}, {node.shape})",
    source="def scatter(g, to, shape):\n"
    "    return np.bincount(np.ravel(to), np.ravel(g), int(np.prod(shape)) + 1)[1:].reshape(shape)",
)  # fmt: skip
# An entry or a row, at a place that an earlier step gives.
TAKE = Operation(
    "take", lambda x, place: x[int(place)], form="other", shape=lambda x, place: x[1:] if x else x[0],
    error=lambda p, node, y, values, errors: None if errors[0] is None else errors[0][int(values[1])],
    gradient=lambda g, y, x, place: (
        g * (place == np.arange(len(x)).reshape(-1, *[1] * y.ndim)), None
    ),
    code="#0a[#1]", tex="#0a[#1]",
)  # fmt: skip


# Reductions


def restored(g: Expression, x: Expression, axis: Any, keepdims: bool = False) -> Any:
    """A reduction's result with its axes back in place, so that it broadcasts against `x`."""
    if keepdims or not g.shape:
        return g
    gone = np.atleast_1d(axis).tolist()
    return g[tuple(None if n in gone else slice(None) for n in range(x.ndim))]


def _count(x: Expression, axis: Any) -> int:
    return int(x.size // x.sum(axis).size)


def _extreme_gradient(g: Expression, y: Expression, x: Expression, axis: Any, keepdims: bool) -> tuple[Any]:
    """Entries that tie share it."""
    chosen = x == restored(y, x, axis, keepdims)
    return (restored(g, x, axis, keepdims) * chosen / chosen.sum(axis, keepdims=True),)


def _reduction(name: str, value: Rule | None = None, **rules: Any) -> Operation:
    return Operation(name, value or getattr(np, name), form="reduces", **rules)


SUM = _reduction(
    "sum", np.add.reduce, pairwise=ADD, adds=True, error=bounds.alike, tex=r"\sum #0p",
    gradient=lambda g, y, x, **options: (restored(g, x, **options),),
)  # fmt: skip
MAX = _reduction("max", pairwise=MAXIMUM, picks=True, error=bounds.largest, gradient=_extreme_gradient)
MIN = _reduction("min", pairwise=MINIMUM, picks=True, error=bounds.largest, gradient=_extreme_gradient)


def _finding(name: str) -> Operation:
    run, rules = getattr(np, name), {"error": bounds.unmoved, "gradient": lambda g, y, x, **options: (None,)}
    return _reduction(name, lambda x, **options: run(x, **options) + 0.0, whole="always", **rules)


ARGMAX, ARGMIN, ALL, ANY = map(_finding, ("argmax", "argmin", "all", "any"))


def _factors(x: Expression, axis: Any, keepdims: bool) -> Any:
    count = _count(x, axis)
    if count > 50:
        raise Misfit("a product may have at most 50 factors")
    axes = list(range(x.ndim)) if axis is None else np.atleast_1d(axis).tolist()
    rows = x.transpose([*axes, *(n for n in range(x.ndim) if n not in axes)])
    return _multiplied(rows.reshape(count, *x.sum(axis, keepdims=keepdims).shape))


PROD = _reduction("prod", definition=_factors, tex=r"\prod #0p")
MEAN = _reduction(
    "mean", whole="never", definition=lambda x, **options: x.sum(**options) / _count(x, options["axis"]),
    # A student may also divide each entry, or multiply by a rounded 1/m.
    ways=lambda x, **options: [
        (x / _count(x, options["axis"])).sum(**options),
        x.sum(**options) * (Constant(1) / _count(x, options["axis"])),
    ],
)  # fmt: skip


def _variance(x: Expression, axis: Any, keepdims: bool, ddof: int) -> Any:
    squares = (x - x.mean(axis, keepdims=True)) ** 2
    if ddof:
        return squares.sum(axis, keepdims=keepdims) / (_count(x, axis) - ddof)
    return squares.mean(axis, keepdims=keepdims)


VAR = _reduction("var", whole="never", definition=_variance)
STD = _reduction("std", whole="never", definition=lambda x, **options: np.sqrt(x.var(**options)))
NORM = Operation(
    "linalg.norm", form="reduces", whole="never", tex=r"\|#0\|",
    definition=lambda x, **options: np.sqrt((x**2).sum(**options)),
)  # fmt: skip


# Layers


def _matmul_shape(a: Shape, b: Shape) -> Shape:
    if a[-1] != b[-min(len(b), 2)]:
        raise ValueError
    stack = np.broadcast_shapes(a[:-2], b[:-2]) if len(a) > 2 or len(b) > 2 else ()
    shape = (*stack, *a[-2:-1], *b[1:][-1:])
    check_size((*shape, a[-1]))
    return shape


def _sum_of_products(a: Expression, b: Expression) -> Any:
    if b.ndim == 1:
        return apply(_IN_ORDER, a, b).sum(-1)
    if a.ndim == 1:
        return apply(_IN_ORDER, a[:, None], b).sum(-2)
    return apply(_IN_ORDER, a[..., None], b[..., None, :, :]).sum(-2)


def _matmul_gradient(g: Any, y: Expression, a: Any, b: Any) -> tuple[Any, Any]:
    def turned(matrices: Any) -> Any:
        return matrices.swapaxes(-1, -2)

    if a.ndim == b.ndim == 1:
        return g * b, g * a
    if b.ndim == 1:
        return (np.outer(g, b), a.T @ g) if a.ndim == 2 else (g[..., None] * b, g[..., None] * a)
    if a.ndim == 1 and b.ndim == 2:
        return b @ g, np.outer(a, g)
    if a.ndim == 1:
        return (b * g[..., None, :]).sum(-1), a[:, None] * g[..., None, :]
    return g @ turned(b), turned(a) @ g


MATMUL = Operation(
    "matmul", np.matmul, form="other", shape=_matmul_shape, definition=_sum_of_products, rounds_inside=True,
    error=bounds.matrix_product, gradient=_matmul_gradient, code="#0p @ #1f", tex=_product_tex,
)  # fmt: skip
OUTER = Operation(
    "outer", np.outer, form="other", rounds=True, tex=r"#0f \, #1a^{\top}",
    definition=lambda a, b: apply(_IN_ORDER, a.reshape(-1, 1), b.reshape(1, -1)),
)  # fmt: skip


def _softmax(z: Any, axis: Any) -> Any:
    powers = np.exp(z - z.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def _softmax_shape(z: Shape, axis: Any) -> Shape:
    normalize_axis_tuple(() if axis is None else axis, len(z))
    return z


def _shares(z: Expression, axis: Any) -> Any:
    powers = apply(EXP, z)
    return powers / powers.sum(axis, keepdims=True)


SOFTMAX = Operation(
    "softmax", _softmax, form="other", shape=_softmax_shape,
    definition=_shares, whole="never", rounds=True,
    rounds_inside=True, error=bounds.softmax,
    gradient=lambda g, y, z, axis: (y * (g - (g * y).sum(axis, keepdims=y.ndim > 1)),),
    source="def softmax(z, axis):\n    return np.exp(z) / np.exp(z).sum(axis=axis, keepdims=True)",
)  # fmt: skip


def _patches(X: Expression, size: Shape, stride: tuple[int, int]) -> Any:
    if X.ndim < 2 or min(*size, *stride) < 1 or any(np.greater(size, X.shape[-2:])):
        raise Misfit("the window must fit inside the image, and the stride must be at least 1")
    return apply(WINDOWS, X, size=size, stride=stride)


def _convolved(X: Expression, K: Expression, stride: tuple[int, int], padding: tuple[int, int]) -> Any:
    if not (K.ndim == 2 <= X.ndim or (3 <= K.ndim <= 4 and X.ndim >= 3 and K.shape[-3] == X.shape[-3])):
        raise Misfit("the kernel needs as many channels as the image")
    if any(padding):
        X = np.pad(X, [(0, 0)] * (X.ndim - 2) + [(n, n) for n in padding])  # type: ignore[assignment]
    patches = _patches(X, K.shape[-2:], stride)
    if K.ndim == 2:
        return apply(_IN_ORDER, patches, K).sum((-2, -1))
    patches = patches[..., None, :, :, :, :, :] if K.ndim == 4 else patches
    return apply(_IN_ORDER, patches, K[..., None, None, :, :]).sum((-5, -2, -1))


_PATCHES_SOURCE = """
    patches = np.lib.stride_tricks.sliding_window_view(X, %s, axis=(-2, -1))
    patches = patches[..., ::stride[0], ::stride[1], :, :]
"""
CONV2D = Operation(
    "conv2d", form="other", definition=_convolved, tex="#0f * #1f",
    source="def conv2d(X, K, stride, padding):\n"
    "    X = np.pad(X, [(0, 0)] * (X.ndim - 2) + [(p, p) for p in padding])"
    + _PATCHES_SOURCE % "K.shape[-2:]"
    + '    sums = {2: "...ijkl,kl->...ij", 3: "...cijkl,ckl->...ij", 4: "...cijkl,fckl->...fij"}\n'
    "    return np.einsum(sums[K.ndim], patches, K)",
)  # fmt: skip
MAX_POOL = Operation(
    "max_pool", form="other", definition=lambda X, size, stride: _patches(X, size, stride).max((-2, -1)),
    source="def max_pool(X, size, stride):" + _PATCHES_SOURCE % "size" + "    return patches.max((-2, -1))",
)  # fmt: skip
