"""Pictures in words, for screen readers and plain text. They tell what is drawn and nothing more."""

from __future__ import annotations

from collections.abc import Iterator

from grader.engine.content import Network, Plot
from grader.engine.numerals import plain
from grader.language import Text, _
from grader.render.geometry import Position, crossing, positive_side
from grader.render.notation import inline


def description(block: Network | Plot, language: str) -> list[str]:
    sentences = _network(block, language) if isinstance(block, Network) else _plot(block)
    return [inline(sentence, language) for sentence in sentences]


def _network(network: Network, language: str) -> Iterator[Text]:
    layers = [str(size) for size in network.sizes]
    for n, caption in enumerate(network.captions or ()):
        if words := inline(caption, language):
            layers[n] += f" ({words})"
    yield _("A fully connected network. Neurons from input to output: %(layers)s.", layers=" → ".join(layers))
    # The picture numbers no layers, and whether the input counts as one may be the very question.
    names = [
        [inline(name, language) for name in network.neurons[n]] if network.neurons else []
        for n in range(len(network.sizes))
    ]
    for column, layer in enumerate(names, 1):
        if any(layer):
            yield _("Column %(column)s, from the top: %(names)s.", column=column, names=", ".join(layer))
    for column, matrix in enumerate(network.weights or (), 2):
        for neuron, row in enumerate(matrix, 1):
            yield _(
                "Weights into neuron %(neuron)s of column %(column)s, from the top: %(weights)s.",
                neuron=neuron,
                column=column,
                weights=", ".join(map(plain, row)),
            )


def _plot(plot: Plot) -> Iterator[Text]:
    yield _(
        "The plane of x₁ (across) and x₂ (up), each from %(low)s to %(high)s.",
        low=-plot.extent,
        high=plot.extent,
    )
    for group in (1, 0, None):
        points = [f"{point.name} {_pair(point[:2])}".strip() for point in plot.points if point.group == group]
        if points and group is None:
            yield _("Points with no class shown: %(points)s.", points=", ".join(points))
        elif points:
            yield _("Points of class %(group)s: %(points)s.", group=group, points=", ".join(points))
    for boundary in plot.boundaries:
        ends = [_pair(end) for end in crossing(boundary, plot.extent)]
        if ends and boundary.style == "dashed":
            yield _("A dashed line runs from %(start)s to %(end)s.", start=ends[0], end=ends[1])
        elif ends:
            yield _("A solid line runs from %(start)s to %(end)s.", start=ends[0], end=ends[1])
        if boundary.shaded and (corners := positive_side(boundary, plot.extent)):
            yield _("The shaded region has the corners %(corners)s.", corners=", ".join(map(_pair, corners)))


def _pair(position: Position) -> str:
    return f"({plain(round(position[0], 2))}, {plain(round(position[1], 2))})"
