"""Networks and plots, laid out once as simple shapes that SVG and Typst both draw."""

from __future__ import annotations

from grader.engine.content import Network, Plot
from grader.render.descriptions import description
from grader.render.pictures import networks, plots
from grader.render.pictures.shapes import PAINTS, Circle, Drawing, Label, Paint, Polygon, Shape, Stroke

__all__ = ["PAINTS", "Circle", "Drawing", "Label", "Paint", "Polygon", "Shape", "Stroke", "drawing"]


def drawing(block: Network | Plot, language: str) -> Drawing:
    if isinstance(block, Network):
        width, height, shapes = networks.laid_out(block, language)
    else:
        width, height, shapes = plots.laid_out(block, language)
    return Drawing(width, height, shapes, " ".join(description(block, language)))
