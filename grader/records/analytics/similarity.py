"""Finding the classmate whose key a wrong answer matches, where chance would hardly do so."""

from __future__ import annotations

import math
from array import array
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, Generic, TypeVar

import numpy as np

Owner = TypeVar("Owner")

# Honest rounding leaves a copied value within this many units of the last decimal from the key.
SLACK = 3
# Digits that must agree beyond those that a class of its size would match by chance.
SURPLUS_DIGITS = 3


class _Part:
    """A class's keys to one part, sorted by their sums, so that a search is a bisection."""

    def __init__(self, rows: array[float], size: int) -> None:
        """Each row is the owner's place, and then `size` numbers."""
        table = np.array(rows).reshape(-1, size + 1)
        table = table[np.argsort(table[:, 1:].sum(axis=1), kind="stable")]
        self._places, self._keys = table[:, 0].astype(int), table[:, 1:]
        self._sums = self._keys.sum(axis=1)

    def close_to(self, numbers: list[float], slack: float) -> Iterable[int]:
        total, reach = sum(numbers), slack * len(numbers)
        near = slice(self._sums.searchsorted(total - reach), self._sums.searchsorted(total + reach, "right"))
        return map(int, self._places[near][(abs(self._keys[near] - numbers) <= slack).all(axis=1)])


class Keys(Generic[Owner]):
    """A class's keys to one question."""

    def __init__(self, keys: Iterable[tuple[Owner, dict[str, Any]]]) -> None:
        self._owners: list[Owner] = []
        # By the part's name and size, since variants may differ in shape.
        rows: dict[tuple[str, int], array[float]] = defaultdict(lambda: array("d"))
        for place, (owner, key) in enumerate(keys):
            self._owners.append(owner)
            for part, value in key.items():
                if numbers := _numbers(value):
                    rows[part, len(numbers)].extend([place, *numbers])
        self._parts = {(part, size): _Part(found, size) for (part, size), found in rows.items()}

    def matches(self, marks: dict[str, Any], decimals: int) -> list[tuple[Owner, list[str]]]:
        """Whose keys the wrong parts of an answer match, and in which parts; the best match first."""
        wrong = {
            part: mark for part, mark in marks.items() if mark["verdict"] in ("incorrect", "follow_through")
        }
        # A known mistake explains the answer without any classmate.
        if not wrong or "mistake" in next(iter(wrong.values())):
            return []
        typed = {part: _numbers(mark.get("read_as")) for part, mark in wrong.items()}
        slack = SLACK * 10.0**-decimals
        needed = SURPLUS_DIGITS + math.log10(len(self._owners) or 1)

        def is_telling(parts: Iterable[str]) -> bool:
            return (
                sum(_digits(value, slack) for value in {v for part in parts for v in typed[part]}) >= needed
            )

        # A short answer, such as a count, matches a share of the class. Listing them would be quadratic.
        if not is_telling(typed):
            return []
        agreeing: dict[int, list[str]] = defaultdict(list)
        for part, numbers in typed.items():
            keys = self._parts.get((part, len(numbers)))
            for place in keys.close_to(numbers, slack) if keys and any(numbers) else ():
                agreeing[place].append(part)
        return [
            (self._owners[place], parts)
            for place, parts in sorted(agreeing.items(), key=lambda item: -len(item[1]))
            if is_telling(parts)
        ]


def _numbers(value: Any) -> list[float]:
    if isinstance(value, list):
        return [number for item in value for number in _numbers(item)]
    return [float(value)] if isinstance(value, int | float) else []


def _digits(value: float, slack: float) -> float:
    """How much a match of this value tells, in decimal digits. A 0 or a 1 tells next to nothing."""
    if abs(value) <= 2 * slack:
        return 0
    written = len(f"{abs(value):.8f}".replace(".", "").strip("0"))
    return min(written - 0.5, math.log10(abs(value) / (2 * slack)))
