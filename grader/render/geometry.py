"""The plane geometry that pictures need."""

from __future__ import annotations

import math

from grader.engine.content import Boundary

Position = tuple[float, float]
Segment = tuple[Position, Position]


def between(segment: Segment, share: float) -> Position:
    (x1, y1), (x2, y2) = segment
    return x1 + share * (x2 - x1), y1 + share * (y2 - y1)


def distance(position: Position, segment: Segment) -> float:
    (x, y), ((x1, y1), (x2, y2)) = position, segment
    squared = (x2 - x1) ** 2 + (y2 - y1) ** 2
    share = ((x - x1) * (x2 - x1) + (y - y1) * (y2 - y1)) / squared if squared else 0
    return math.dist(position, between(segment, min(max(share, 0), 1)))


def positive_side(boundary: Boundary, extent: float) -> list[Position]:
    """The corners of the part of the plot's square in which the boundary's sum is positive."""
    outline = _outline(boundary, extent)
    return [position for position, total in outline if total >= 0] if any(t > 0 for _p, t in outline) else []


def crossing(boundary: Boundary, extent: float) -> list[Position]:
    """The two ends of the line in the plot's square, from the left; none if it passes outside."""
    ends = sorted(position for position, total in _outline(boundary, extent) if total == 0)
    return ends if len(ends) == 2 else []


def _outline(boundary: Boundary, extent: float) -> list[tuple[Position, float]]:
    """Round the square: its corners and where the line cuts its sides, each with the sum there."""
    corners = [(-extent, -extent), (extent, -extent), (extent, extent), (-extent, extent)]
    totals = [round(boundary.w1 * x + boundary.w2 * y + boundary.b, 9) for x, y in corners]
    outline: list[tuple[Position, float]] = []
    for n in range(4):
        here, there = totals[n - 1], totals[n]
        if here * there < 0:
            outline.append((between((corners[n - 1], corners[n]), here / (here - there)), 0))
        outline.append((corners[n], there))
    return outline
