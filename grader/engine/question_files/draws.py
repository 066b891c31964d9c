"""The functions with which a given's formula draws. Each docstring is what an author is told to write."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from grader.engine.fields import MAX_GIVEN
from grader.engine.generation.draw import Draw
from grader.errors import Refusal

MAX_GIVEN_ENTRIES = 2500
# One number, such as the parameters of a large model.
MAX_NUMBER = 1e15
# Different numbers in a range of multiples.
MAX_RANGE = 100_000


def integer(draw: Draw, low: Any, high: Any) -> int:
    """integer(low, high), with whole numbers and the lower first"""
    if low % 1 or high % 1 or not -MAX_NUMBER <= low <= high <= MAX_NUMBER:
        raise ValueError
    return draw.integer(int(low), int(high))


def integers(draw: Draw, low: Any, high: Any, shape: Any = None, zero: Any = False) -> Any:
    """integers(low, high, shape), where the shape is a size such as 3, or (2, 3)"""
    return multiples(draw, 1, low, high, shape, zero)


def tenths(draw: Draw, low: Any, high: Any, shape: Any = None, zero: Any = False) -> Any:
    """tenths(low, high, shape), where the shape is a size such as 3, or (2, 3)"""
    return multiples(draw, 0.1, low, high, shape, zero)


def multiples(draw: Draw, step: Any, low: Any, high: Any, shape: Any = None, zero: Any = False) -> Any:
    """multiples(step, low, high, shape), where the shape is a size such as 3, or (2, 3)"""
    if not 0 <= (high - low) / step <= MAX_RANGE or step < 1e-9:
        raise Refusal(f"A range runs from low to high, and holds up to {MAX_RANGE:,} numbers.")
    if max(-low, high) > (most := MAX_NUMBER if shape is None else MAX_GIVEN):
        raise Refusal(f"These numbers may be up to {most:,.0f}.")
    if shape is not None and type(shape) is not int:
        shape = tuple(map(operator.index, shape))
    sizes = () if shape is None else (shape,) if type(shape) is int else shape
    if min(sizes, default=1) < 1 or math.prod(sizes) > MAX_GIVEN_ENTRIES or len(sizes) > 6:
        raise Refusal(f"A given holds from 1 to {MAX_GIVEN_ENTRIES:,} numbers, along up to 6 axes.")
    try:
        drawn = draw.multiples(step, low, high, shape or None, bool(zero))
    except ZeroDivisionError:
        raise Refusal("The range holds no number to draw. Zero is left out, unless zero=True.") from None
    if type(step) is not int:
        return drawn
    return drawn.astype(int) if sizes else int(drawn)


def choice(draw: Draw, options: Any) -> Any:
    """choice([1, 2, 3])"""
    return draw.choice(_listed(options))


def shuffled(draw: Draw, options: Any) -> Any:
    """shuffled([1, 2, 3])"""
    return draw.shuffled(_listed(options))


def _listed(options: Any) -> Any:
    if isinstance(options, str) or not len(options):
        raise ValueError
    return options.tolist() if isinstance(options, np.ndarray) else options


DRAWS: dict[str, Callable[..., Any]] = {
    function.__name__: function for function in (integer, integers, tenths, multiples, choice, shuffled)
}
