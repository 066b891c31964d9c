"""Find the one wrong line in a NumPy forward pass, and give the output that it should have had."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from grader.engine import Choice, Draw, Mistake, Refusal, Step, Template, _, topics
from grader.engine.content import Block, Code, Values
from grader.engine.fields import Array, ListOf, Words
from grader.networks.activations import activate
from grader.networks.forward import forward_steps, show_layers
from grader.networks.layers import Layer, Layers
from grader.networks.settings import draw_layers
from questions._spellings import RIGHT, WRONG, Bug

template = Template(
    "find-the-bug",
    _("Find the bug"),
    _("Find the one wrong line in a NumPy forward pass, and give the right output."),
    topic=topics.FORWARD,
    minutes=(4, 7, 10),
    given={"x": Array("inputs"), "layers": Layers(needs_biases=True), "code": ListOf(Words())},
)

SIZES: dict[str, list[Sequence[int]]] = {
    "easy": [(2, 2, 1)],
    "medium": [(2, 2, 2), (3, 2, 2), (2, 2, 1), (3, 3, 1)],
    "hard": [(2, 2, 2, 2), (3, 3, 2, 2), (3, 2, 2, 1)],
}

BUG_KEPT = Mistake("bug_kept", _("Bug left in")).saying(
    _("This is what the code gives as it stands. Give the output once the bug is fixed.")
)


class Spellings(NamedTuple):
    """The ways in which one line of this network's code may be written."""

    right: list[str]
    wrong: dict[str, Bug]


def spellings(layers: Sequence[Layer]) -> list[Spellings]:
    kinds = [(layer["activation"], len(set(layer["W"].shape)) == 1) for layer in layers]
    return [line for n, kind in enumerate(kinds, 1) for line in _spellings(n, n == len(layers), *kind)]


@cache
def _spellings(n: int, is_last: bool, activation: str, is_square: bool) -> list[Spellings]:
    names = {
        "W": f"W{n}",
        "b": f"b{n}",
        "z": f"z{n}",
        "a": f"a{n - 1}" if n > 1 else "x",
        "before": f"z{n - 1}",
    }
    has = {"": True, "square": is_square, "oblong": not is_square, "before": n > 1}
    return [
        Spellings(
            [f"{target} = {code.format_map(names)}" for code in RIGHT.get(kind, ())],
            {
                f"{target} = {code.format_map(names)}": bug
                for code, bug in WRONG.get(kind, {}).items()
                if has[bug.needs]
            },
        )
        for target, kind in ((f"z{n}", "sum"), ("y_hat" if is_last else f"a{n}", activation))
    ]


@template.givens
def givens(draw: Draw, difficulty: str) -> dict[str, Any]:
    sizes = draw.choice(SIZES[difficulty])
    hidden = "relu" if difficulty == "easy" else draw.choice(("relu", "relu", "sigmoid", "tanh"))
    layers = draw_layers(draw, sizes, hidden, "softmax" if sizes[-1] > 1 else "sigmoid")
    lines = spellings(layers)
    code = [draw.choice(line.right[: 2 if difficulty == "easy" else None]) for line in lines]
    place = draw.integer(0, len(lines) - 1)
    code[place] = draw.choice(list(lines[place].wrong))
    return {"x": draw.multiples(0.5, -2, 2, sizes[0]), "layers": layers, "code": code}


@template.question
def question(x: Any, layers: list[Layer], code: list[str]) -> Iterator[Block]:
    yield _(
        r"This code should compute $z^{[\ell]} = W^{[\ell]} a^{[\ell-1]} + b^{[\ell]}$ and then the "
        r"activation, for each layer below. One line is wrong: it gives wrong values, or its shapes do not "
        r"fit. Find it, and give the right output."
    )
    yield Code("\n".join(code), numbered=True)
    yield Values({"x": x}, _("Input"))
    yield from show_layers(layers)


def output_with(bug: Bug, place: int, x: Any, layers: Sequence[Layer]) -> Any:
    if bug.compute is None:
        return None
    a, z = x, None
    for n, layer in enumerate(layers):
        W, b = layer["W"], layer["b"]
        z = bug.compute(W, z if bug.needs == "before" else a, b) if place == 2 * n else W @ a + b
        a = bug.compute(z) if place == 2 * n + 1 else activate(layer["activation"], z)
    return a


@template.inputs
def inputs(x: Any, layers: list[Layer], code: list[str]) -> dict[str, Any]:
    """How the right lines are spelt changes no step."""
    lines = spellings(layers)
    if len(code) != len(lines):
        raise Refusal(f"code needs {len(lines)} lines: one for each z and one for each activation.", "code")
    places = [n for n, line in enumerate(lines) if code[n] not in line.right]
    for n in places:
        if code[n] not in lines[n].wrong:
            raise Refusal(
                f"Line {n + 1} of code must be one of: {'; '.join([*lines[n].right, *lines[n].wrong])}.",
                "code",
            )
    if len(places) != 1:
        raise Refusal(f"code must have exactly one wrong line, not {len(places)}.", "code")
    return {"x": x, "layers": layers, "wrong_line": code[places[0]]}


@template.formulas
def steps(x: Any, layers: list[Layer], wrong_line: str) -> Iterator[Step]:
    lines = spellings(layers)
    [(place, bug)] = [(n, line.wrong[wrong_line]) for n, line in enumerate(lines) if wrong_line in line.wrong]
    yield Step(
        "line",
        _("The line with the bug"),
        str(place + 1),
        kind=Choice({str(n): _("Line %(number)s", number=n) for n in range(1, len(lines) + 1)}),
        hint=_(
            "Write each line as a formula, and compare it with the right one. An unusual spelling may be "
            "right."
        ),
        explanation=[bug.reason, _("It should read `%(line)s`.", line=lines[place].right[0])],
    )
    forward = list(forward_steps(x, layers))
    for step in forward:
        step.asked, step.mistakes, step.derived = step is forward[-1], (), []
    forward[-1].mistakes = [BUG_KEPT.giving(output_with(bug, place, x, layers))]
    yield from forward
