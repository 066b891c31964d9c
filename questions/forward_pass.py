"""Trace one input through a network, layer by layer."""

from collections.abc import Iterator, Sequence
from typing import Any

from grader.engine import (
    NETWORK_SETTINGS,
    Array,
    Block,
    Draw,
    Formulas,
    Layer,
    Layers,
    Template,
    Values,
    _,
    diagram,
    draw_layers,
    forward_code,
    forward_steps,
    show_layers,
    topics,
)

template = Template(
    "forward-pass",
    _("Forward pass"),
    _("Trace an input through every layer to the prediction."),
    topic=topics.FORWARD,
    minutes=(4, 7, 12),
    settings=NETWORK_SETTINGS,
    given={"x": Array("inputs"), "layers": Layers()},
)

# The fewest and the most neurons in each layer.
WIDTHS = {
    "easy": [(2, 2), (2, 2), (1, 1)],
    "medium": [(2, 3), (2, 4), (1, 3)],
    "hard": [(3, 4), (3, 4), (2, 3), (1, 3)],
}


@template.givens
def givens(
    draw: Draw, difficulty: str, sizes: Sequence[int] | None, hidden: str | None, output: str | None
) -> dict[str, Any]:
    if sizes is None:
        sizes = [draw.integer(*widths) for widths in WIDTHS[difficulty]]
        sizes[-1] = max(sizes[-1], 2 if output in ("softmax", "relu") else 1)
    x = draw.tenths(-2, 2, sizes[0]) if difficulty == "hard" else draw.multiples(0.5, -2, 2, sizes[0])
    return {"x": x, "layers": draw_layers(draw, sizes, hidden, output)}


@template.question
def question(x: Any, layers: list[Layer]) -> Iterator[Block]:
    yield _(r"Send $x$ through this network, whose output is $\hat{y}$, and find the values asked for.")
    yield diagram(layers)
    yield Formulas(
        [
            r"z^{[\ell]} = W^{[\ell]} a^{[\ell-1]} + b^{[\ell]}",
            r"a^{[\ell]} = \phi^{[\ell]}(z^{[\ell]})",
            "a^{[0]} = x",
        ]
    )
    yield Values({"x": x.tolist()}, _("Input"))
    yield from show_layers(layers)


template.steps(forward_steps)
template.code(forward_code)
