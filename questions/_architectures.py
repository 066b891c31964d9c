"""Layer sizes that people really use, and the ways in which a question can present them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from grader.engine import Block, Code, Draw, Network, _

SHOW = ("sizes", "sentence", "diagram", "pytorch", "keras")
ROUND_WIDTHS = (10, 12, 16, 20, 24, 30, 32, 40, 48, 50, 60, 64, 80, 96, 100, 120, 128, 200, 256, 300, 512)
INPUTS = (13, 18, 28, 30, 54, 64, 100, 144, 256, 400, 561, 784, 1024, 3072)


def draw_sizes(draw: Draw, difficulty: str, small: bool = False) -> list[int]:
    """`small` keeps every layer narrow enough to be counted in a diagram."""
    if small:
        return [draw.integer(2, 6) for _layer in range({"easy": 3, "medium": 4, "hard": 5}[difficulty])]
    if difficulty == "easy":
        return [draw.integer(2, 15), draw.integer(3, 20), draw.integer(2, 10)]
    if difficulty == "medium":
        return [
            draw.integer(2, 20),
            *(draw.integer(3, 24) for _layer in range(draw.integer(1, 2))),
            draw.integer(2, 10),
        ]
    return [
        draw.choice(INPUTS),
        *sorted(draw.sample(ROUND_WIDTHS, draw.integer(2, 3)), reverse=True),
        draw.integer(2, 26),
    ]


def present(sizes: Sequence[int], show: str = "sizes", bias: bool = True) -> Iterator[Block]:
    if show == "sentence":
        hidden = ", ".join(map(str, sizes[1:-1]))
        yield _("A fully connected network takes %(inputs)s input features.", inputs=sizes[0])
        if len(sizes) == 3:
            yield _("It has one hidden layer of %(hidden)s neurons.", hidden=hidden)
        elif hidden:
            yield _("Its hidden layers have, in order, these numbers of neurons: %(hidden)s.", hidden=hidden)
        yield _("The number of neurons in its output layer is %(outputs)s.", outputs=sizes[-1])
    elif show == "diagram":
        yield _("In this fully connected network, the input layer is on the left.")
        yield Network(sizes)
    elif show == "pytorch":
        option = "" if bias else ", bias=False"
        layers = "    nn.ReLU(),\n".join(f"    nn.Linear({a}, {b}{option}),\n" for a, b in pairwise(sizes))
        yield _("This network is written in PyTorch.")
        yield Code(f"model = nn.Sequential(\n{layers})")
    elif show == "keras":
        option = "" if bias else ", use_bias=False"
        layers = "".join(f'    Dense({size}, activation="relu"{option}),\n' for size in sizes[1:-1])
        layers = f"    Input(shape=({sizes[0]},)),\n{layers}    Dense({sizes[-1]}{option}),\n"
        yield _("This network is written in Keras.")
        yield Code(f"model = Sequential([\n{layers}])")
    else:
        yield _(
            "A fully connected network has the layer sizes %(sizes)s, starting with the input.",
            sizes="-".join(map(str, sizes)),
        )
