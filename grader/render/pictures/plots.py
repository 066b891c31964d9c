"""A plot of the (x₁, x₂) plane, with its points, lines and legend."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

from grader.engine.content import Plot
from grader.engine.numerals import typeset
from grader.language import _
from grader.render.geometry import Position, Segment, crossing, distance, positive_side
from grader.render.notation import Piece, runs
from grader.render.pictures.shapes import Circle, Label, Polygon, Shape, Stroke, text_width

_SIDE = 270
_LEFT, _TOP, _RIGHT, _BOTTOM = 46, 16, 16, 44
_MAX_RULES = 10
_NAME_SIZE = 14
_ENOUGH_ROOM = 10


def laid_out(plot: Plot, language: str) -> tuple[float, float, list[Shape]]:
    extent, at = plot.extent, partial(_place, plot.extent)
    shapes = list(_grid(extent))
    for boundary in plot.boundaries:
        if boundary.shaded and (corners := positive_side(boundary, extent)):
            shapes.append(Polygon("shade", [at(*corner) for corner in corners]))
    strokes = [Stroke("axis", at(-extent, 0), at(extent, 0)), Stroke("axis", at(0, -extent), at(0, extent))]
    for boundary in plot.boundaries:
        if ends := crossing(boundary, extent):
            strokes.append(Stroke(f"{boundary.style}-line", at(*ends[0]), at(*ends[1])))
    shapes += strokes
    shapes += [
        Label("name", (_LEFT + _SIDE / 2, _TOP + _SIDE + 32), [Piece("x", True), Piece("1", level=-1)], 15),
        Label("name", (11, _TOP + _SIDE / 2), [Piece("x", True), Piece("2", level=-1)], 15),
    ]

    shapes += [_marker(point.group, at(point.x, point.y)) for point in plot.points]
    taken = [at(point.x, point.y) for point in plot.points]
    lines = [(stroke.start, stroke.end) for stroke in strokes]
    for point in plot.points:
        if point.name:
            taken.append(_clear_place(at(point.x, point.y), point.name, taken, lines))
            shapes.append(Label("name", taken[-1], [Piece(point.name)], _NAME_SIZE))

    height = _TOP + _SIDE + _BOTTOM
    if groups := [group for group in (1, 0) if any(point.group == group for point in plot.points)]:
        shapes += _legend(groups, height + 10, language)
        height += 22
    return _LEFT + _SIDE + _RIGHT, height, shapes


def _place(extent: int, x: float, y: float) -> Position:
    return _LEFT + (extent + x) * _SIDE / (2 * extent), _TOP + (extent - y) * _SIDE / (2 * extent)


@lru_cache(maxsize=64)
def _grid(extent: int) -> Sequence[Shape]:
    at = partial(_place, extent)
    shapes: list[Shape] = []
    step = math.ceil(extent / _MAX_RULES)
    for tick in range(-(extent // step) * step, extent + 1, step):
        shapes += [
            Stroke("rule", at(tick, -extent), at(tick, extent)),
            Stroke("rule", at(-extent, tick), at(extent, tick)),
        ]
        # The numbers stand outside the square, where no point can cover them.
        if extent <= 6 or tick % (2 * step) == 0:
            x, y = at(tick, tick)
            number = [Piece(typeset(str(tick)))]
            shapes += [
                Label("note", (x, _TOP + _SIDE + 16), number, 12),
                Label("note", (_LEFT - 10 - text_width(number, 12) / 2, y), number, 12),
            ]
    # Neighbours of one role are drawn together.
    return sorted(shapes, key=lambda shape: shape.role)


def _marker(group: int | None, centre: Position) -> Shape:
    """The classes differ in shape as well as in colour, for grey print and colour-blind readers."""
    x, y = centre
    if group is None:
        return Polygon("no-class", [(x, y - 6.5), (x + 6.5, y), (x, y + 6.5), (x - 6.5, y)])
    if group:
        return Circle("class-1", centre, 6.5)
    return Polygon("class-0", [(x - 5, y - 5), (x + 5, y - 5), (x + 5, y + 5), (x - 5, y + 5)])


def _clear_place(point: Position, name: str, taken: list[Position], lines: list[Segment]) -> Position:
    """Where a point's name is clear of other marks, by preference above and to the right."""
    reach = 7 + text_width([Piece(name)], _NAME_SIZE) / 2

    def room(place: Position) -> float:
        if not (_LEFT < place[0] < _LEFT + _SIDE and _TOP < place[1] < _TOP + _SIDE):
            return 0
        marks = (math.dist(place, other) - 11 for other in taken if other != point)
        return min(_ENOUGH_ROOM, *marks, *(distance(place, line) for line in lines))

    offsets = [(1, -11), (-1, -11), (1, 11), (-1, 11), (1.3, 0), (-1.3, 0), (0, -16), (0, 16)]
    rooms: dict[Position, float] = {}
    for side, rise in offsets:
        place = point[0] + side * reach, point[1] + rise
        rooms[place] = room(place)
        if rooms[place] == _ENOUGH_ROOM:
            break
    return max(rooms, key=rooms.__getitem__)


def _legend(groups: list[int], y: float, language: str) -> Iterator[Shape]:
    for n, group in enumerate(groups):
        words = runs(_("class %(group)s", group=group), language)
        x = _LEFT + _SIDE / 2 + 90 * (n - (len(groups) - 1) / 2) - 24
        yield _marker(group, (x, y))
        yield Label("note", (x + 12 + text_width(words, 13) / 2, y), words, 13)
