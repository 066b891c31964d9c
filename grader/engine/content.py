"""The blocks from which a question is described once, for the web, paper and exports alike.

A `Text` among them is a paragraph, or several blocks if it is `Markdown`. Keep a variant's numbers out of
TeX where you can (`Values`, `Table` and `Line` hold them), since each different formula is converted once
and remembered.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np

from grader.language import Text

T = TypeVar("T")


@dataclass(frozen=True)
class Formulas:
    """TeX formulas on display, side by side where there is room."""

    sources: Sequence[str]


@dataclass(frozen=True)
class Values:
    """Numbers, vectors (shown as columns) and matrices, each under its TeX symbol, which may be empty."""

    values: dict[str, Any]
    caption: Text | None = None
    # None prints each number with the digits that it has.
    decimals: int | None = None

    def __post_init__(self) -> None:
        shown = {}
        for symbol, value in self.values.items():
            value = value.tolist() if isinstance(value, (np.ndarray, np.generic)) else value
            if not (value and type(value) is list and type(value[0]) is list and type(value[0][0]) is list):
                shown[symbol] = value
                continue
            # An array with more axes is shown one matrix at a time.
            array = np.array(value, object)
            for index in np.ndindex(array.shape[:-2]):
                shown[f"{{{symbol}}}_{{{','.join(str(n + 1) for n in index)},:,:}}"] = array[index].tolist()
        object.__setattr__(self, "values", shown)


@dataclass(frozen=True)
class Table:
    header: Sequence[Text | str]
    rows: Sequence[Sequence[Text | str | float]]
    # Whether each column is aligned on the right. Left out, those that hold only numbers are.
    right: Sequence[bool] = ()

    @property
    def numeric(self) -> list[bool]:
        if self.right:
            return list(self.right)
        columns = zip(*self.rows, strict=True)
        found = [not any(isinstance(cell, Text | str) for cell in column) for column in columns]
        return found or [False] * len(self.header)


@dataclass(frozen=True)
class Grid:
    """A matrix as square cells, such as an image's pixels."""

    values: Any
    symbol: str = ""
    # The rows and columns to outline, from the top left.
    window: tuple[int, int] | None = None
    # Whether larger values are darker.
    shaded: bool = False
    caption: Text | None = None
    decimals: int | None = None

    @property
    def rows(self) -> list[list[float]]:
        rows: list[list[float]] = np.atleast_2d(self.values).tolist()
        return rows

    @property
    def shades(self) -> list[list[int]]:
        """Each cell's darkness, from 0 to 4."""
        values = np.atleast_2d(self.values).astype(float)
        spread = np.ptp(values) if self.shaded and np.isfinite(values).all() else 0
        shares = (values - values.min()) / spread if spread else np.zeros(values.shape)
        shades: list[list[int]] = np.rint(4 * shares).astype(int).tolist()
        return shades

    def in_window(self, row: int, column: int) -> bool:
        return bool(self.window and row < self.window[0] and column < self.window[1])


@dataclass(frozen=True)
class Code:
    source: str
    numbered: bool = False

    @property
    def lines(self) -> list[str]:
        return self.source.rstrip("\n").split("\n")


@dataclass(frozen=True)
class Network:
    """A diagram of a fully connected network. A layer too wide to draw is shown with a gap and its size."""

    sizes: Sequence[int]
    # One caption for each layer, the input's included; None draws none.
    captions: Sequence[Text | str] | None = None
    # The text in or beside each neuron, layer by layer.
    neurons: Sequence[Sequence[Text | str]] | None = None
    # Each layer's W, to be written on the edges. Only for layers of up to three neurons.
    weights: Sequence[Sequence[Sequence[float]]] | None = None


class Point(NamedTuple):
    x: float
    y: float
    # 1 and 0 are drawn in different shapes and colours; None is a point yet to be classified.
    group: int | None = None
    name: str = ""


class Boundary(NamedTuple):
    """The line w1·x1 + w2·x2 + b = 0. `shaded` tints the side on which the sum is positive."""

    w1: float
    w2: float
    b: float
    shaded: bool = False
    style: Literal["solid", "dashed"] = "solid"


@dataclass(frozen=True)
class Plot:
    """The (x1, x2) plane from -extent to extent, on a grid of whole numbers."""

    points: Sequence[Point] = ()
    boundaries: Sequence[Boundary] = ()
    extent: int = 5


@dataclass(frozen=True)
class Figure:
    """A PNG or JPEG image, by the name that `grader.figures` gives its content."""

    name: str
    alt: str


@dataclass(frozen=True)
class Items:
    """A list with bullets, or numbered from `start`."""

    items: Sequence[Sequence[Block]]
    start: int | None = None


@dataclass(frozen=True)
class Quote:
    blocks: Sequence[Block]


Block = Text | Formulas | Values | Table | Grid | Code | Network | Plot | Figure | Items | Quote


def worded(block: T | str) -> T | Text:
    """An author who writes in one language may leave out the `_` round a sentence."""
    return Text(block) if isinstance(block, str) else block


class Line(NamedTuple):
    """One entry worked out: `symbol = arithmetic = result`. Only the symbol is TeX; it may be empty."""

    symbol: str
    arithmetic: str
    result: str


class WorkedStep(NamedTuple):
    """One step of a worked solution, shown in the order of these fields."""

    name: str
    label: Text
    formula: str | None = None
    lines: Sequence[Line] = ()
    # The step's outcome: `Values` for numbers, else a sentence.
    outcome: Block | None = None
    explanation: Sequence[Block] = ()

    @property
    def needs_label(self) -> bool:
        """A label that is only the step's symbol would say again how its formula or its value begins."""
        if not (self.formula or self.lines) and isinstance(self.outcome, Values):
            return str(self.label) not in self.outcome.values
        return not (self.formula and self.formula.startswith(f"{self.label} ="))

    @property
    def closing(self) -> list[Block]:
        """What follows the arithmetic."""
        return [self.outcome, *self.explanation] if self.outcome else [*self.explanation]
