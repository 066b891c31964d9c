"""A multi-layer perceptron's layers: how they are read from a given, in each notation."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, NotRequired, TypedDict

from grader.engine.fields import Axes, Field, OneOf, misfit, read_array, unknown
from grader.errors import Refusal
from grader.networks.activations import ACTIVATIONS, activate

MAX_LAYERS = 50
LAYOUTS = ("columns", "rows")
# W has a row for each neuron; or a column for each; or a row for each, which begins with its bias.
NOTATIONS = _USUAL, ROW_VECTORS, BIAS_AS_WEIGHT = "Wx+b", "xW+b", "x0=1"

_ACTIVATION = OneOf(list(ACTIVATIONS))


class Layer(TypedDict):
    W: Any
    b: NotRequired[Any]
    activation: str


class Affine(NamedTuple):
    """What a layer does before its activation, to one input or to a batch in `layout`."""

    W: Any
    b: Any
    layout: str | None
    # Whether W has a column for each neuron.
    from_right: bool

    @property
    def sizes(self) -> tuple[int, int]:
        """Its inputs and its neurons."""
        rows, columns = self.W.shape
        return (rows, columns) if self.from_right else (columns, rows)

    @property
    def bias(self) -> Any:
        return self.b[:, None] if self.layout == "columns" else self.b

    def product(self, a: Any) -> Any:
        if self.from_right:
            return a @ self.W
        return a @ self.W.T if self.layout == "rows" else self.W @ a

    def biased(self, product: Any) -> Any:
        return product if self.b is None else product + self.bias

    def of(self, a: Any) -> Any:
        return self.biased(self.product(a))


def affines(
    layers: Sequence[Layer], layout: str | None = None, notation: str | None = None
) -> Iterator[Affine]:
    """Refuses layers whose shapes do not fit each other."""
    of_input, of_neuron = ("row", "column") if notation == ROW_VECTORS else ("column", "row")
    if notation == ROW_VECTORS and layout == "columns":
        raise Refusal(f"The notation {notation} needs the layout rows.", "layout")
    before = None
    for number, layer in enumerate(layers, 1):
        W, b = layer["W"], layer.get("b")
        if notation == BIAS_AS_WEIGHT:
            if b is not None or W.shape[1] < 2:
                raise _misshapen(number, layer, "first column for the biases in this notation, and no b")
            W, b = W[:, 1:], W[:, 0]
        affine = Affine(W, b, layout, notation == ROW_VECTORS)
        inputs, neurons = affine.sizes
        if b is not None and len(b) != neurons:
            raise _misshapen(number, layer, f"{of_neuron} for each of the {len(b)} biases")
        if before not in (None, inputs):
            raise _misshapen(
                number, layer, f"{of_input} for each of the {before} neurons of layer {number - 1}"
            )
        before = neurons
        yield affine


def _misshapen(number: int, layer: Layer, needed: str) -> Refusal:
    return Refusal(f"W of layer {number} has the shape {layer['W'].shape}, but needs a {needed}.", "layers")


def neuron_axis(layout: str | None) -> int:
    return 1 if layout == "rows" else 0


def forward(x: Any, layers: Sequence[Layer], layout: str | None = None) -> list[tuple[Any, Any]]:
    """Each layer's z and a."""
    trace, a = [], x
    for layer, affine in zip(layers, affines(layers, layout), strict=True):
        a = activate(layer["activation"], z := affine.of(a), neuron_axis(layout))
        trace.append((z, a))
    return trace


def sizes_of(layers: Sequence[Layer], notation: str | None = None) -> list[int]:
    shapes = [layer["W"].shape[:: -1 if notation == ROW_VECTORS else 1] for layer in layers]
    return [shapes[0][1] - (notation == BIAS_AS_WEIGHT), *[neurons for neurons, _inputs in shapes]]


def activations_of(layers: Sequence[Layer]) -> list[str]:
    """Each one once, in order."""
    return list(dict.fromkeys(layer["activation"] for layer in layers))


@dataclass(frozen=True)
class Layers(Field):
    """A list of `{W, b, activation}`. A layer with no biases leaves out `b`, unless it `needs_biases`."""

    needs_biases: bool = False

    def read(self, raw: Any, name: str, axes: Axes) -> list[Layer]:
        if not isinstance(raw, list) or not 1 <= len(raw) <= MAX_LAYERS:
            raise misfit(name, f"a list of 1 to {MAX_LAYERS} layers, each with W, b and activation", raw)
        return [self._layer(entry, f"layer {number}") for number, entry in enumerate(raw, 1)]

    def _layer(self, raw: Any, name: str) -> Layer:
        if not isinstance(raw, Mapping):
            raise misfit(name, "an object with W, b and activation", raw)
        for key in raw.keys() - Layer.__annotations__:
            raise unknown(key, f"in {name}", Layer.__annotations__)
        for key in ("W", "activation", "b")[: 2 + self.needs_biases]:
            if raw.get(key) is None:
                raise Refusal(f"{key} is missing from {name}.")
        W = read_array(raw["W"], f"W of {name}", 2)
        activation = _ACTIVATION.read(raw["activation"], f"activation of {name}", {})
        if (b := raw.get("b")) is None:
            return {"W": W, "activation": activation}
        # Textbooks write a single neuron's bias as a bare number.
        b = read_array([b] if isinstance(b, int | float) else b, f"b of {name}", 1)
        return {"W": W, "b": b, "activation": activation}
