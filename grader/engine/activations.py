"""The activation functions. Beside each value stand its rounding bound and its printed arithmetic."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from grader.engine.rounding import Rounded
from grader.engine.terms import PRODUCT, Term, as_term, each, holds_terms
from grader.language import Text, _


def identity(z: Any) -> Any:
    return z


def relu(z: Any) -> Any:
    if type(z) is Rounded:
        error = None if z.error is None else np.minimum(z.error, relu(z.value + z.error))
        return Rounded(relu(z.value), error, z.unit)
    if holds_terms(z):
        return each(lambda t: Term(max(0.0, t.value), f"max(0, {t.text})"), z)
    return np.maximum(z, 0.0)


def sigmoid(z: Any) -> Any:
    if type(z) is Rounded:
        a = sigmoid(z.value)
        # A rounded exponential moves the quotient by less than a unit, and |σ''| / 2 < 0.05.
        moved = 0 * a if z.error is None else (a * (1 - a) + 0.05 * z.error) * z.error
        return Rounded(a, moved + z.unit, z.unit)
    if holds_terms(z):
        return each(lambda t: Term(float(sigmoid(t.value)), f"1 / (1 + exp({(-t).text}))", PRODUCT), z)
    return np.exp(-np.logaddexp(0.0, -z))


def tanh(z: Any) -> Any:
    if type(z) is Rounded:
        a = np.tanh(z.value)
        # Rounded exponentials move it by at most two units in any usual form, and |tanh''| / 2 < 0.39.
        moved = 0 * a if z.error is None else (1 - a * a + 0.39 * z.error) * z.error
        return Rounded(a, moved + 2 * z.unit, z.unit)
    return np.tanh(z)


def softmax(z: Any, axis: int = 0) -> Any:
    if type(z) is Rounded:
        return _rounded_softmax(z, axis)
    if holds_terms(z):
        return np.apply_along_axis(_written_softmax, axis, z)
    powers = np.exp(z - z.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def _rounded_softmax(z: Rounded, axis: int) -> Rounded:
    a, count = softmax(z.value, axis), z.value.shape[axis]
    # Students may or may not subtract the largest entry first; the smaller total suffers more.
    largest = z.value.max(axis, keepdims=True)
    total = np.exp(z.value - np.maximum(largest, 0.0)).sum(axis, keepdims=True)
    error = (1 + (count - 2) * a) * z.unit / np.maximum(total - count * z.unit, z.unit)
    # Exponentials that round away to almost nothing excuse no answer.
    error = np.minimum(error, 0.01 + 10 * z.unit)
    if z.error is not None:
        slope = a * ((1 - 2 * a) * z.error + (a * z.error).sum(axis, keepdims=True))
        error = error + slope * np.exp(2 * z.error.max())
    return Rounded(a, error, z.unit)


def _written_softmax(z: Any) -> Any:
    terms = [as_term(entry) for entry in z]
    total = " + ".join(f"exp({term.text})" for term in terms)
    shares = softmax(np.array([term.value for term in terms])).tolist()
    return np.array(
        [Term(s, f"exp({t.text}) / ({total})", PRODUCT) for s, t in zip(shares, terms, strict=True)]
    )


class Activation(NamedTuple):
    function: Callable[..., Any]
    title: Text
    symbol: str
    formula: str
    # The body of a NumPy function of z. AXIS stands for the axis along which one example lies.
    code: str


ACTIVATIONS = {
    "identity": Activation(identity, _("identity"), r"\operatorname{id}", r"\operatorname{id}(z) = z", "z"),
    "relu": Activation(
        relu, _("ReLU"), r"\operatorname{ReLU}", r"\operatorname{ReLU}(z) = \max(0, z)", "np.maximum(0, z)"
    ),
    "sigmoid": Activation(
        sigmoid, _("sigmoid"), r"\sigma", r"\sigma(z) = \frac{1}{1 + e^{-z}}", "1 / (1 + np.exp(-z))"
    ),
    "tanh": Activation(
        tanh, _("tanh"), r"\tanh", r"\tanh(z) = \frac{e^{z} - e^{-z}}{e^{z} + e^{-z}}", "np.tanh(z)"
    ),
    "softmax": Activation(
        softmax,
        _("softmax"),
        r"\operatorname{softmax}",
        r"\operatorname{softmax}(z)_i = \frac{e^{z_i}}{\sum_j e^{z_j}}",
        "np.exp(z) / np.exp(z).sum(axis=AXIS, keepdims=True)",
    ),
}


def activate(name: str, z: Any, axis: int = 0) -> Any:
    """Apply an activation by name. One example's neurons lie along `axis`."""
    return softmax(z, axis) if name == "softmax" else ACTIVATIONS[name].function(z)
