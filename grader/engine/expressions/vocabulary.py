"""The names that a formula's text may use: the table's functions, and what people call them elsewhere."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from grader.engine.expressions import functions, gradients  # noqa: F401 (they fill FUNCTIONS)
from grader.engine.expressions import operations as table
from grader.engine.expressions.building import apply, as_expression
from grader.engine.expressions.expression import FUNCTIONS, Constant, Expression, Rule
from grader.engine.expressions.functions import check_fits, whole_numbers

_F = FUNCTIONS

# Names that stand for a value. The types are there for `astype` and `dtype`.
CONSTANTS: dict[str, Any] = {
    "e": math.e,
    "pi": math.pi,
    "inf": math.inf,
    "newaxis": None,
    **{name: name for name in ("float", "float32", "float64", "double", "int", "int32", "int64", "bool")},
    "uint8": "int",
}
ATTRIBUTES = ("T", "mT", "shape", "size", "ndim", "dtype")

# How a student might write each function that NumPy lacks. A key shows it where the function is the task.
DEFINITIONS = {
    "relu": table.RELU.source,
    "sigmoid": table.SIGMOID.source,
    "softmax": "def softmax(z, axis=-1):\n"
    "    powers = np.exp(z - np.max(z, axis=axis, keepdims=True))\n"
    "    return powers / np.sum(powers, axis=axis, keepdims=True)",
    "log_softmax": "def log_softmax(z, axis=-1):\n"
    "    z = z - np.max(z, axis=axis, keepdims=True)\n"
    "    return z - np.log(np.sum(np.exp(z), axis=axis, keepdims=True))",
    "leaky_relu": "def leaky_relu(z, slope=0.01):\n    return np.where(z > 0, z, slope * z)",
    "softplus": "def softplus(z):\n    return np.log(1 + np.exp(z))",
}


def _sizes(*shape: Any) -> tuple[int, ...]:
    sizes = whole_numbers(shape[0] if len(shape) == 1 else shape)
    sizes = sizes if isinstance(sizes, tuple) else (sizes,)
    check_fits(sizes)
    return sizes


def _arange(*ends: Any) -> Expression:
    numbers = range(*whole_numbers(ends))
    check_fits((len(numbers),))
    return Constant(np.arange(numbers.start, numbers.stop, numbers.step))


def _array(x: Any) -> Expression:
    """Plain numbers become one constant, which is printed as a matrix."""
    if isinstance(x, list | tuple):
        x = [_array(item) for item in x]
        if all(type(item) is Constant and item.shape == x[0].shape for item in x):
            _sizes(len(x), *(x[0].shape if x else ()))
            values = np.array([item.value for item in x])
            return Constant(values.astype(int) if all(item.whole for item in x) else values)
    return as_expression(x)


def _logsumexp(z: Any, axis: Any = None, keepdims: Any = False) -> Any:
    powers = np.exp(z - z.max(axis, keepdims=True))
    return z.max(axis, keepdims=keepdims) + np.log(powers.sum(axis, keepdims=keepdims))


def _einsum(spelling: str, *arrays: Expression) -> Any:
    found = re.fullmatch(r"([a-zA-Z,]+)(?:->([a-zA-Z]*))?", spelling.replace(" ", ""))
    if not found:
        raise TypeError
    used = found[1].replace(",", "")
    kept = sorted(c for c in used if used.count(c) == 1) if found[2] is None else list(found[2])
    order = list(dict.fromkeys([*kept, *used]))
    factors = []
    for letters, array in zip(found[1].split(","), arrays, strict=True):
        turned = array.transpose([letters.index(c) for c in order if c in letters])
        factors.append(turned[tuple(slice(None) if c in letters else None for c in order)])
    product = reduce(operator.mul, factors)
    return product.sum(tuple(range(len(kept), len(order)))) if len(order) > len(kept) else product


def _tensordot(a: Any, b: Any, axes: Any = 2) -> Any:
    axes = whole_numbers(axes)
    pairs = np.reshape(
        (range(-min(axes, 9), 0), range(min(axes, 9))) if isinstance(axes, int) else axes, (2, -1)
    )
    first, second = list("abcdefgh"[: a.ndim]), list("ABCDEFGH"[: b.ndim])
    for n, k in pairs.T:
        second[k] = first[n]
    kept = "".join(c for c in first + second if (first + second).count(c) == 1)
    return _einsum(f"{''.join(first)},{''.join(second)}->{kept}", a, b)


def _tile(x: Any, reps: Any, *more: Any) -> Any:
    counts = _sizes(reps, *more)
    rank = max(len(counts), x.ndim)
    pairs = list(zip((1,) * (rank - len(counts)) + counts, (1,) * (rank - x.ndim) + x.shape, strict=True))
    spread = _broadcast(x.reshape([n for _count, size in pairs for n in (1, size)]), sum(pairs, ()))
    return spread.reshape([count * size for count, size in pairs])


def _repeat(x: Any, repeats: Any, axis: Any = None) -> Any:
    x, axis = (x.ravel(), 0) if axis is None else (x, axis)
    places = _arange(x.shape[axis] * whole_numbers(repeats)) // repeats
    return x.swapaxes(0, axis)[places].swapaxes(0, axis)


def _take_along(x: Any, places: Any, axis: Any) -> Any:
    x, places = x.swapaxes(axis, -1), places.swapaxes(axis, -1)
    chosen = places[..., None] % x.shape[-1] == _arange(x.shape[-1])
    return _F["where"](chosen, x[..., None, :], 0).sum(-1).swapaxes(axis, -1)


def _broadcast(x: Any, shape: Any) -> Any:
    return apply(table.BROADCAST, x, shape=_sizes(shape))


def _of_array(function: Rule) -> Rule:
    return lambda x, *rest, **options: function(_array(x), *rest, **options)


def _either(entrywise: str, reduction: str) -> Callable[..., Any]:
    """Python's own max(0, z) compares its arguments."""
    return lambda *values, **options: (
        reduce(_F[entrywise], values)
        if len(values) > 1 and not options
        else _F[reduction](*values, **options)
    )


_OF_AN_ARRAY: dict[str, Rule] = {
    **dict.fromkeys(("array", "asarray", "tensor", "copy", "clone", "item", "tolist"), _F["positive"]),
    **dict.fromkeys(("detach", "contiguous", "cpu", "numpy"), _F["positive"]),
    **dict.fromkeys(("float", "float32", "float64", "double"), _F["positive"]),
    **dict.fromkeys(("int", "int32", "int64", "long"), lambda x: x.astype(int)),
    "bool": lambda x: x != 0,
    "type_as": lambda x, other: x,
    "astype": lambda x, kind: x.astype(bool if kind == "bool" else int if kind.startswith("int") else float),
    "atleast_2d": lambda x: x if x.ndim > 1 else x.reshape(1, -1),
    "diagflat": lambda x: _F["diag"](x.ravel()),
    "diagonal": _F["diag"],
    "count_nonzero": lambda x, axis=None: (x != 0).sum(axis),
    "full_like": lambda x, value: _broadcast(value, x.shape),
    "tensordot": _tensordot,
    "flatten": _F["ravel"],
    "t": _F["transpose"],
    "tile": _tile,
    "repeat": _repeat,
    "take_along_axis": _take_along,
    "gather": lambda x, axis, index: _take_along(x, index, axis),
    "permute": Expression.transpose,
    "size": lambda x, axis=None: x.size if axis is None else x.shape[axis],
    "vdot": lambda a, b: a.ravel() @ _array(b).ravel(),
    "addmm": lambda bias, a, b: a @ b + bias,
    "nan_to_num": lambda x: _F["where"](x == x, x.clip(-1e300, 1e300), 0),
    "broadcast_to": _broadcast,
    "clip": lambda x, a_min=None, a_max=None, min=None, max=None: x.clip(
        min if a_min is None else a_min, max if a_max is None else a_max
    ),
    "average": lambda x, axis=None, keepdims=False: x.mean(axis, keepdims=keepdims),
    "inner": lambda a, b: _F["dot"](a, _array(b).T),
    "heaviside": lambda x, at_zero: _F["where"](x == 0, at_zero, x > 0),
    "logaddexp": lambda a, b: _F["maximum"](a, b) + np.log(1 + np.exp(-abs(a - b))),
    "logsumexp": _logsumexp,
    "log_softmax": lambda z, axis=-1: z - _logsumexp(z, axis, True),
    "leaky_relu": lambda z, slope=0.01: _F["where"](z > 0, z, slope * z),
    "softplus": lambda z: np.log(1 + np.exp(z)),
    "step": lambda z: z >= 0,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "linear": lambda x, weight, bias=0: x @ weight.T + bias,
    "masked_fill": lambda x, mask, value: _F["where"](mask, value, x),
    "sech": lambda z: 1 / np.cosh(z),
    "one_hot": lambda place, count: (place[..., None] if place.shape else place) == _arange(count),
    "avg_pool": lambda X, size, stride=None: (
        _F["conv2d"](X, Constant(np.ones(_sizes(size, size), int)), size if stride is None else stride)
        / (size * size)
    ),
}
OTHER_NAMES = {
    "ln": "log", "pow": "power", "expit": "sigmoid", "true_divide": "divide", "nansum": "sum", "mm": "matmul",
    "fmax": "maximum", "unsqueeze": "expand_dims", "view": "reshape", "cat": "concatenate", "clamp": "clip",
    "identity": "eye", "empty": "zeros", "empty_like": "zeros_like", "range": "arange", "ReLU": "relu",
    "mul": "multiply", "div": "divide", "sub": "subtract", "neg": "negative", "mv": "matmul", "bmm": "matmul",
    "gt": "greater", "ge": "greater_equal", "lt": "less", "le": "less_equal", "eq": "equal",
    "ne": "not_equal", "clamp_min": "maximum", "clamp_max": "minimum", "numel": "size", "to": "astype",
}  # fmt: skip

CALLS: dict[str, Rule] = {
    **FUNCTIONS,
    **{name: _of_array(function) for name, function in _OF_AN_ARRAY.items()},
    "len": len,
    "arange": _arange,
    "zeros": lambda *shape: Constant(np.zeros(_sizes(*shape), int)),
    "ones": lambda *shape: Constant(np.ones(_sizes(*shape), int)),
    "full": lambda shape, value: _broadcast(value, shape),
    "eye": lambda size: Constant(np.eye(_sizes(size, size)[0], dtype=int)),
    "einsum": _einsum,
    "append": lambda x, more: _F["hstack"](
        [_array(a).ravel() for a in (x, more) if type(a) is not list or a]
    ),
    "c_": _F["column_stack"],
    "r_": lambda arrays: _F["vstack" if _F["ndim"](arrays[0]) > 1 else "hstack"](arrays),
    "norm": lambda x, ord=None, *rest, **options: _F["norm"](
        x, None if isinstance(ord, str) and ord == "fro" else ord, *rest, **options
    ),
}
del CALLS["take_at"]
CALLS |= {name: CALLS[usual] for name, usual in OTHER_NAMES.items()}
# Where a name means something else without `np.` before it.
BUILT_IN: dict[str, Rule] = {"max": _either("maximum", "max"), "min": _either("minimum", "min")}

METHODS: dict[str, Rule] = {
    **CALLS,
    "reshape": Expression.reshape,
    "view": Expression.reshape,
    "transpose": Expression.transpose,
}
# Only PyTorch has this as a method.
METHODS["size"] = lambda x, axis=None: x.shape if axis is None else x.shape[axis]
