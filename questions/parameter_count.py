"""Count the trainable parameters of each layer and of the whole network."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from grader.engine import Block, Count, Draw, Flag, OneOf, Sizes, Step, Template, _, topics
from questions._architectures import SHOW, draw_sizes, present
from questions._counting import LAYER_HINT, WITH_BIASES, WITHOUT_BIASES

template = Template(
    "parameter-count",
    _("Counting parameters"),
    _("Count the weights and biases of a network, from its sizes, a diagram or its code."),
    topic=topics.ARCHITECTURE,
    minutes=(2, 3, 5),
    settings={
        "sizes": Sizes(help="Neurons in each layer, the input first, such as 784-300-100-10"),
        "bias": Flag(help="Whether the layers have biases"),
        "show": OneOf(SHOW, help="How the network is presented"),
    },
    given={"sizes": Sizes(), "bias": Flag(default=True), "show": OneOf(SHOW, default="sizes")},
)


@template.givens
def givens(
    draw: Draw, difficulty: str, sizes: Sequence[int] | None, bias: bool | None, show: str | None
) -> dict[str, Any]:
    show = show or draw.choice(SHOW[:3] if difficulty == "easy" else SHOW)
    if bias is None:
        bias = difficulty == "easy" or draw.integer(1, 5) > 1
    return {
        "sizes": sizes or draw_sizes(draw, difficulty, small=show == "diagram"),
        "bias": bias,
        "show": show,
    }


@template.question
def question(sizes: Sequence[int], bias: bool, show: str) -> Iterator[Block]:
    yield from present(sizes, show, bias)
    if show not in ("pytorch", "keras"):
        yield _("The network uses biases.") if bias else _("The network has no biases.")
    yield _("Count its trainable parameters. Layer 1 is the first layer that has weights.")


@template.steps
def steps(sizes: Sequence[int], bias: bool) -> Iterator[Step]:
    mistakes = WITH_BIASES if bias else WITHOUT_BIASES
    count = (lambda after, before: after * before + after) if bias else (lambda after, before: after * before)
    layers = [
        Step(
            f"layer{n}",
            _("Layer %(number)s", number=n),
            count,
            {"before": before, "after": after, "sizes": (before, after), "first": n == 1},
            kind=Count(),
            formula=rf"n_{{{n}}} \cdot n_{{{n - 1}}}" + (f" + n_{{{n}}}" if bias else ""),
            mistakes=mistakes,
            hint=LAYER_HINT,
        )
        for n, (before, after) in enumerate(pairwise(sizes), 1)
    ]
    yield from layers
    inputs = {"layers": layers, "sizes": sizes, "first": True}
    yield Step(
        "total",
        _("Total"),
        lambda layers: sum(layers),
        inputs,
        kind=Count(),
        mistakes=mistakes,
        hint=_("Add up the layers. The input layer adds nothing."),
    )


@template.code
def code(sizes: Sequence[int], bias: bool) -> str:
    lines = [
        f"layer{n} = np.zeros(({after}, {before})).size" + (f" + np.zeros({after}).size" if bias else "")
        for n, (before, after) in enumerate(pairwise(sizes), 1)
    ]
    total = " + ".join(f"layer{n}" for n in range(1, len(sizes)))
    return "\n".join(["import numpy as np", "", *lines, f"total = {total}", "print(total)"])
