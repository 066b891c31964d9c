"""Go on from a forward pass to the gradients of a tiny network, and one update."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from grader.engine import Draw, Mistake, Refusal, Step, Template, _, topics
from grader.engine.content import Block, Formulas, Values
from grader.engine.fields import Array, OneOf, Sizes
from grader.engine.forward_mistakes import WEIGHTS_TRANSPOSED
from grader.engine.network import Layer, Layers, activations_of, draw_layers
from grader.engine.tracing import diagram, forward_code, forward_steps, show_layers


class Slope(NamedTuple):
    """An activation's derivative, written in terms of its value a."""

    of: Callable[[Any], Any]
    formula: str
    code: str


SLOPES = {
    "identity": Slope(lambda a: 1, r"\operatorname{id}'(z) = 1", "1"),
    # What is zero on paper may be a hair above it in floating point.
    "relu": Slope(
        lambda a: a > 1e-12,
        r"\operatorname{ReLU}'(z) = \begin{cases} 1 & z > 0 \\ 0 & z \le 0 \end{cases}",
        "({a} > 0)",
    ),
    "sigmoid": Slope(lambda a: a * (1 - a), r"\sigma'(z) = \sigma(z) (1 - \sigma(z))", "{a} * (1 - {a})"),
    "tanh": Slope(lambda a: 1 - a**2, r"\tanh'(z) = 1 - \tanh(z)^2", "(1 - {a}**2)"),
}

template = Template(
    "backprop-step",
    _("One step of backpropagation"),
    _("Find the gradients of a tiny network, and update its weights once."),
    topic=topics.LEARNING,
    minutes=(5, 13, 18),
    settings={
        "sizes": Sizes(widest=4, deepest=3, help="Neurons in each layer, the input first, such as 2-2-1"),
        "hidden": OneOf(list(SLOPES), help="Activation of the hidden layers"),
        "output": OneOf(list(SLOPES), help="Activation of the output layer"),
    },
    given={"x": Array("inputs"), "layers": Layers(), "y": Array("outputs"), "rate": Array()},
)

SIZES = {"easy": (2, 1), "medium": (2, 2, 1), "hard": (3, 2, 2)}

NO_DERIVATIVE = Mistake("derivative_omitted", _("Derivative left out")).saying(
    _("The activation's derivative seems to be missing. The chain rule multiplies by it at every layer.")
)
ERROR_REVERSED = Mistake("error_reversed", _("Error reversed")).saying(
    _(r"The sign is reversed. The derivative of this loss is $\hat{y} - y$.")
)
UPHILL = Mistake("step_uphill", _("Step in the wrong direction")).saying(
    _("This steps along the gradient, which raises the loss. Gradient descent subtracts it.")
)
NO_RATE = Mistake("rate_omitted", _("Learning rate left out")).saying(
    _("This subtracts the whole gradient. Multiply it by the learning rate first.")
)
NO_UPDATE = Mistake("update_omitted", _("Weights not updated")).saying(
    _("These are the old weights. Subtract the learning rate times the gradient, and keep the decimals.")
)
TRANSPOSED = WEIGHTS_TRANSPOSED.saying(
    _("The gradient is transposed. Like $W$, it has a row for each neuron and a column for each input.")
)


@template.givens
def givens(
    draw: Draw, difficulty: str, sizes: Sequence[int] | None, hidden: str | None, output: str | None
) -> dict[str, Any]:
    sizes = sizes or SIZES[difficulty]
    hidden = hidden or draw.choice(("sigmoid", "tanh") if difficulty == "hard" else ("sigmoid", "relu"))
    layers = draw_layers(draw, sizes, hidden, output or "sigmoid")
    y = draw.integers(0, 1, sizes[-1], zero=True)
    return {
        "x": draw.multiples(0.5, -2, 2, sizes[0]),
        "layers": layers,
        "y": y,
        "rate": draw.choice((0.2, 0.4, 0.5)),
    }


@template.question
def question(x: Any, layers: list[Layer], y: Any, rate: float) -> Iterator[Block]:
    yield _(
        r"Send $x$ through this network, then carry the gradient of the loss $\mathcal{L}$ back. Last, "
        r"update $W^{[1]}$ by one step of gradient descent, with the learning rate $\eta$."
    )
    yield diagram(layers)
    yield Values({"x": x, "y": y, r"\eta": rate})
    yield from show_layers(layers)
    yield Formulas([SLOPES[name].formula for name in activations_of(layers)])
    loss = r"\sum_j (\hat{y}_j - y_j)^2" if len(y) > 1 else r"(\hat{y} - y)^2"
    delta = r"\delta^{[\ell]} = \frac{\partial \mathcal{L}}{\partial z^{[\ell]}}"
    yield Formulas([rf"\mathcal{{L}} = \frac{{1}}{{2}} {loss}", delta])


def delta_step(n: int, activation: str, a: Step, y: Any, later: tuple[Any, Step] | None) -> Step:
    """`later` holds the next layer's W and delta, if there is such a layer."""
    inputs = {"a": a, "slope": SLOPES[activation].of}
    bent, times_slope = activation != "identity", rf"\odot \phi'(z^{{[{n}]}})"
    if later is None:
        return Step(
            f"delta{n}",
            rf"\delta^{{[{n}]}}",
            lambda a, y, slope: (a - y) * slope(a),
            inputs | {"y": y},
            formula=rf"(\hat{{y}} - y) {times_slope}",
            mistakes=[
                ERROR_REVERSED.giving(lambda a, y, slope: (y - a) * slope(a)),
                NO_DERIVATIVE.giving(lambda a, y: a - y if bent else None),
            ],
            hint=_(r"Multiply the loss's derivative by the activation's. $\odot$ multiplies entry by entry."),
        )
    return Step(
        f"delta{n}",
        rf"\delta^{{[{n}]}}",
        lambda W, delta, a, slope: (W.T @ delta) * slope(a),
        inputs | {"W": later[0], "delta": later[1]},
        formula=rf"((W^{{[{n + 1}]}})^{{\top}} \delta^{{[{n + 1}]}}) {times_slope}",
        mistakes=[NO_DERIVATIVE.giving(lambda W, delta: W.T @ delta if bent else None)],
        hint=_(
            r"Send the next layer's $\delta$ back through its weights, then multiply by this layer's "
            r"derivative."
        ),
    )


@template.steps
def steps(x: Any, layers: list[Layer], y: Any) -> Iterator[Step]:
    if any(layer["activation"] not in SLOPES for layer in layers):
        raise Refusal(f"Each activation must be one of {', '.join(SLOPES)}.", "layers")
    if len(y) != len(layers[-1]["b"]):
        raise Refusal(f"y needs an entry for each of the {len(layers[-1]['b'])} outputs.", "y")
    forward = list(forward_steps(x, layers))
    yield from forward
    activations, later = [x, *forward[1::2]], None
    for n in range(len(layers), 0, -1):
        delta = delta_step(n, layers[n - 1]["activation"], activations[n], y, later)
        yield delta
        yield Step(
            f"dW{n}",
            rf"\frac{{\partial \mathcal{{L}}}}{{\partial W^{{[{n}]}}}}",
            lambda delta, a: np.outer(delta, a),
            {"delta": delta, "a": activations[n - 1]},
            formula=rf"\delta^{{[{n}]}} " + (rf"(a^{{[{n - 1}]}})^{{\top}}" if n > 1 else r"x^{\top}"),
            mistakes=[
                TRANSPOSED.giving(lambda delta, a: np.outer(a, delta) if len(a) == len(delta) > 1 else None)
            ],
            hint=_(
                r"A weight's gradient is its neuron's $\delta$ times the input that the weight multiplies."
            ),
        )
        later = layers[n - 1]["W"], delta


@template.step(
    r"W^{[1]}_{\text{new}}",
    formula=r"W^{[1]} - \eta \frac{\partial \mathcal{L}}{\partial W^{[1]}}",
    mistakes=[
        UPHILL.giving(lambda layers, rate, dW1: layers[0]["W"] + rate * dW1),
        NO_RATE.giving(lambda layers, dW1: layers[0]["W"] - dW1),
        NO_UPDATE.giving(lambda layers: layers[0]["W"]),
    ],
    hint=_("The gradient points towards a larger loss, so step against it."),
    explanation=[
        _(r"Every other weight moves in the same way, and so does each bias, whose gradient is its $\delta$.")
    ],
)
def W1_new(layers: list[Layer], rate: float, dW1: Any) -> Any:
    return layers[0]["W"] - rate * dW1


@template.code
def code(x: Any, layers: list[Layer], y: Any, rate: float) -> str:
    lines = [forward_code(x, layers), "", f"y = np.array({y.tolist()})"]
    for n in range(len(layers), 0, -1):
        a, error = ("y_hat", "y_hat - y") if n == len(layers) else (f"a{n}", f"W{n + 1}.T @ delta{n + 1}")
        lines += [
            f"delta{n} = ({error}) * {SLOPES[layers[n - 1]['activation']].code.format(a=a)}",
            f"dW{n} = np.outer(delta{n}, {f'a{n - 1}' if n > 1 else 'x'})",
        ]
    return "\n".join([*lines, f"W1_new = W1 - {rate} * dW1", "print(W1_new)"])
