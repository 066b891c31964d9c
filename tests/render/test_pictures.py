import math
from itertools import combinations, product

import numpy as np
import pytest

from grader.engine.content import Boundary, Network, Plot, Point
from grader.render.pictures import Circle, Label, Polygon, Stroke, drawing


def of_role(picture, *roles):
    return [shape for shape in picture.shapes if shape.role in roles]


def words(label):
    return "".join(run.text for run in label.runs)


def covers(polygon, points):
    """Whether a convex polygon holds any of the points."""
    corners = np.array(polygon.corners)
    sides, offsets = np.roll(corners, -1, axis=0) - corners, np.array(points)[:, None] - corners
    turns = sides[:, 0] * offsets[..., 1] - sides[:, 1] * offsets[..., 0]
    return bool(np.any(np.all(turns >= 0, axis=1) | np.all(turns <= 0, axis=1)))


@pytest.mark.parametrize(("senders", "receivers"), list(product([1, 2, 3], repeat=2)))
@pytest.mark.parametrize("scale", [1, -0.125])
def test_each_weight_lies_on_its_own_edge_and_touches_nothing_else(senders, receivers, scale):
    W = [[scale * (10 * i + j + 11) for j in range(senders)] for i in range(receivers)]
    picture = drawing(Network([senders, receivers], weights=[W]), "en")
    inputs, outputs = of_role(picture, "input-neuron"), of_role(picture, "output-neuron")
    tags, labels = of_role(picture, "tag"), of_role(picture, "name")

    assert len(tags) == senders * receivers
    for tag, label in zip(tags, labels, strict=True):
        under = [
            W[i][j]
            for (i, end), (j, start) in product(enumerate(outputs), enumerate(inputs))
            if covers(tag, np.linspace(start.centre, end.centre, 200))
        ]
        assert under == [float(words(label).replace("−", "-"))]
        assert all(
            math.dist(c, neuron.centre) > neuron.radius for c in tag.corners for neuron in inputs + outputs
        )
    assert not any(covers(a, b.corners) or covers(b, a.corners) for a, b in combinations(tags, 2))


def test_a_wide_layer_is_drawn_with_a_gap_and_its_size():
    picture = drawing(Network([784, 5, 10]), "en")

    assert len(of_role(picture, "input-neuron")) == 6
    assert len(of_role(picture, "hidden-neuron")) == 5
    assert len(of_role(picture, "edge")) == 6 * 5 + 5 * 6
    assert [words(label) for label in of_role(picture, "note")] == ["784", "5", "10"]


@pytest.mark.parametrize(
    "block",
    [
        Network([4, 5, 3, 6, 2, 1]),
        Network(
            [2, 1], ["input", "a rather long caption"], [["blood pressure", "pulse"], ["admit to the ward"]]
        ),
        Plot([Point(5, 5, 1, "A"), Point(-5, -5, 0, "B")], [Boundary(1, 0.01, 40), Boundary(3, -1, 2, True)]),
    ],
)
def test_a_picture_fits_a_phone_and_holds_all_its_shapes(block):
    picture = drawing(block, "en")

    assert picture.width <= 340
    for shape in picture.shapes:
        match shape:
            case Stroke(_, start, end):
                points = [start, end]
            case Polygon(_, corners):
                points = corners
            case Circle(_, centre) | Label(_, centre):
                points = [centre]
        assert all(0 < x < picture.width and 0 < y < picture.height for x, y in points)


def test_the_side_on_which_the_sum_is_positive_is_shaded():
    picture = drawing(Plot([Point(3, 3, 1), Point(0, 0)], [Boundary(1, 1, -1, shaded=True)]), "en")
    shade, positive, negative = (of_role(picture, role)[0] for role in ("shade", "class-1", "no-class"))

    assert covers(shade, [positive.centre])
    assert not covers(shade, negative.corners)


def test_a_description_tells_where_a_line_runs_and_not_its_weights():
    plots = [Plot([Point(1, 2, None, "P")], [Boundary(k, k, -k)]) for k in (1, -7)]

    assert {drawing(plot, "en").description.partition(". ")[2] for plot in plots} == {
        "Points with no class shown: P (1, 2). A solid line runs from (-4, 5) to (5, -4)."
    }


@pytest.mark.parametrize(
    "boundary", [Boundary(0, 0, 0), Boundary(0, 0, 1), Boundary(1, 1, 10), Boundary(1, 0, 9)]
)
def test_a_line_that_misses_the_plot_is_not_drawn(boundary):
    assert not of_role(drawing(Plot(boundaries=[boundary]), "en"), "solid-line")
