"""The steps of a forward pass, and how it is shown, for every template that traces a network."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from grader.engine import forward_mistakes as known
from grader.engine.activations import ACTIVATIONS, activate
from grader.engine.content import Block, Formulas, Network, Values
from grader.engine.network import Layer, activations_of, neuron_axis, sizes_of, weighted_sum
from grader.engine.steps import Step
from grader.errors import Refusal
from grader.language import Text, _

# A layer that is dead or saturated passes nothing of its input on.
LIVELY = {
    "relu": lambda a: a.max() > 1e-9,
    "sigmoid": lambda a: all(0.01 < entry < 0.99 for entry in a.ravel().tolist()),
    "tanh": lambda a: all(-0.99 < entry < 0.99 for entry in a.ravel().tolist()),
    "softmax": lambda a: a.min() > 0.005,
}

FORWARD_FORMULAS = Formulas(
    [
        r"z^{[\ell]} = W^{[\ell]} a^{[\ell-1]} + b^{[\ell]}",
        r"a^{[\ell]} = \phi^{[\ell]}(z^{[\ell]})",
        "a^{[0]} = x",
    ]
)

SUM_HINT = _(
    "For each neuron, multiply its row of weights by the inputs, add the products, then add its bias."
)
ACTIVATION_HINT = _("Apply the layer's activation to its z. The result is the next layer's input.")


def forward_steps(x: Any, layers: Sequence[Layer], layout: str | None = None) -> Iterator[Step]:
    """`z1`, `a1`, ..., `y_hat` for one input; `Z1`, `A1`, ..., `Y_hat` for a batch in `layout`."""
    axis = neuron_axis(layout)
    _check_input(x, layers[0], layout)
    batch = x.shape[1 - axis] if layout else 1
    a: Any = x
    z: Step | None = None
    before = "identity"
    for number, layer in enumerate(layers, 1):
        W, name = layer["W"], layer["activation"]
        z_name, z_symbol, z_formula, a_name, a_symbol, a_formula = _notation(
            number, len(layers), name, layout
        )
        mistakes = [known.BIAS_OMITTED, known.BIAS_SUBTRACTED]
        activation_mistakes = known.ACTIVATION_MISTAKES[name]
        if W.shape[0] == W.shape[1] > 1:
            mistakes.append(known.WEIGHTS_TRANSPOSED)
        if before != "identity":
            mistakes.append(known.USED_PRE_ACTIVATION)
        if batch > 1 and len(W) > 1:
            mistakes.append(known.BATCH_WRONG_AXIS)
            if batch == len(W):
                mistakes.append(known.BIAS_WRONG_AXIS)
            activation_mistakes += (known.RESULT_TRANSPOSED,)
        if batch > 1 and name == "softmax":
            activation_mistakes += (known.SOFTMAX_WRONG_AXIS,)
        inputs = {"W": W, "a": a, "b": layer["b"], "z": z, "layout": layout}
        z = Step(z_name, z_symbol, _sum, inputs, formula=z_formula, mistakes=mistakes, hint=SUM_HINT)
        a = Step(
            a_name,
            a_symbol,
            _activation,
            {"name": name, "z": z, "axis": axis},
            formula=a_formula,
            mistakes=activation_mistakes,
            hint=ACTIVATION_HINT,
            usable=LIVELY.get(name),
        )
        before = name
        yield z
        yield a


# A step is handed only the parameters that have no default, so these two declare none.
def _sum(W: Any, a: Any, b: Any, layout: str | None) -> Any:
    return weighted_sum(W, a, b, layout)


def _activation(name: str, z: Any, axis: int) -> Any:
    return activate(name, z, axis)


def _check_input(x: Any, first: Layer, layout: str | None) -> None:
    needed = first["W"].shape[1]
    if x.shape[neuron_axis(layout)] != needed:
        name, unit = ("X", "columns" if layout == "rows" else "rows") if layout else ("x", "entries")
        raise Refusal(
            f"{name} has the shape {x.shape}, but W of layer 1 has the shape {first['W'].shape}, "
            f"so {name} needs {needed} {unit}.",
            name,
        )


@cache
def _notation(number: int, count: int, activation: str, layout: str | None) -> tuple[str, ...]:
    z, a, x, y = "ZAXY" if layout else "zaxy"
    source = f"{a}^{{[{number - 1}]}}" if number > 1 else x
    W, b, z_symbol = (f"{letter}^{{[{number}]}}" for letter in ("W", "b", z))
    z_formula = rf"{source} ({W})^{{\top}} + {b}" if layout == "rows" else f"{W} {source} + {b}"
    a_name, a_symbol = (
        (f"{y}_hat", rf"\hat{{{y}}}") if number == count else (f"{a}{number}", f"{a}^{{[{number}]}}")
    )
    a_formula = z_symbol if activation == "identity" else f"{ACTIVATIONS[activation].symbol}({z_symbol})"
    return f"{z}{number}", z_symbol, z_formula, a_name, a_symbol, a_formula


def diagram(layers: Sequence[Layer]) -> Network:
    sizes = sizes_of(layers)
    captions: list[Text] = [_("input"), *(ACTIVATIONS[layer["activation"]].title for layer in layers)]
    return Network(sizes, captions)


def show_layers(layers: Sequence[Layer]) -> Iterator[Block]:
    """Each layer's numbers, then the formula of each activation."""
    for number, layer in enumerate(layers, 1):
        caption = _(
            "Layer %(number)s: %(activation)s",
            number=number,
            activation=ACTIVATIONS[layer["activation"]].title,
        )
        yield Values({f"W^{{[{number}]}}": layer["W"], f"b^{{[{number}]}}": layer["b"]}, caption)
    yield Formulas([ACTIVATIONS[name].formula for name in activations_of(layers)])


def forward_code(x: Any, layers: Sequence[Layer], layout: str | None = None) -> str:
    """A NumPy program for the same pass, with variables named after the steps."""
    source = "X" if layout else "x"
    lines = ["import numpy as np", ""]
    for name in activations_of(layers):
        if name != "identity":
            body = ACTIVATIONS[name].code.replace("AXIS", str(neuron_axis(layout)))
            lines += [f"def {name}(z):", f"    return {body}", ""]
    lines.append(f"{source} = np.array({x.tolist()})")
    for n, layer in enumerate(layers, 1):
        name = layer["activation"]
        z, _symbol, _formula, a, *_rest = _notation(n, len(layers), name, layout)
        total = {"rows": f"{source} @ W{n}.T + b{n}", "columns": f"W{n} @ {source} + b{n}[:, None]"}
        lines += [
            "",
            f"W{n} = np.array({layer['W'].tolist()})",
            f"b{n} = np.array({layer['b'].tolist()})",
            f"{z} = {total[layout] if layout else f'W{n} @ {source} + b{n}'}",
            f"{a} = {z if name == 'identity' else f'{name}({z})'}",
        ]
        source = a
    return "\n".join([*lines, f"print({source})"])
