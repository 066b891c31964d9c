"""A template's steps, built once for each structure of its givens and then only evaluated."""

from __future__ import annotations

import math
import threading
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from grader.engine.expressions import Given
from grader.engine.expressions.entries import MAX_KEPT_COST
from grader.engine.expressions.tracing import expressions_in, is_numeric, symbolic
from grader.engine.fields import unknown
from grader.engine.steps import Step

# What the graphs that are kept may take, over all templates, and what any one of them may.
MAX_KEPT_KB = 30_000
MAX_GRAPH_KB = 3000
MAX_OUTLINES = 1000


class Graph:
    def __init__(self, steps: list[Step], ask: Sequence[str] | None, hidden: Sequence[Given] = ()) -> None:
        self.steps = steps
        self.by_name = {step.name: step for step in steps}
        for name in ask or ():
            if name not in self.by_name:
                raise unknown(name, "among the parts to ask", self.by_name)
        self.asked = [step for step in steps if (step.asked if ask is None else step.name in ask)]
        self.asked_names = {step.name for step in self.asked}
        self.size = sum(math.prod(step.known_shape or ()) for step in steps)
        # The ids of the givens that a student must not see.
        self.hidden = {given.id for given in hidden}
        # The ids of the givens, in the order in which their values are found.
        self.given_ids: list[int] = []
        # The parts as JSON, by language and shapes.
        self.described: dict[Hashable, list[dict[str, Any]]] = {}

    @cached_property
    def needed(self) -> list[Step]:
        """The steps that are asked, and those that lead to them."""
        needed = set(self.asked_names)
        for step in reversed(self.steps):
            if step.name in needed:
                needed.update(source.name for source in step.sources)
        return [step for step in self.steps if step.name in needed]


class _Kept:
    """The latest graphs of all templates, each with about the memory that it takes once it is written out."""

    def __init__(self) -> None:
        self.graphs: dict[Hashable, Graph] = {}
        self._sizes: deque[tuple[Hashable, int]] = deque()
        self._total, self._lock = 0, threading.Lock()

    def add(self, key: Hashable, graph: Graph, kilobytes: int) -> None:
        with self._lock:
            self.graphs[key] = graph
            self._sizes.append((key, kilobytes))
            self._total += kilobytes
            while self._total > MAX_KEPT_KB:
                oldest, size = self._sizes.popleft()
                self.graphs.pop(oldest, None)
                self._total -= size


_KEPT = _Kept()


class Graphs:
    """`build` takes the givens as expressions, and as they are."""

    def __init__(
        self, build: Callable[[dict[str, Any], dict[str, Any]], list[Step]], secret: Sequence[str]
    ) -> None:
        self._build, self._secret = build, secret
        # For each outline of the givens, which of their numbers the steps were built from.
        self._structural: dict[Hashable, tuple[int, ...]] = {}

    def find(self, values: dict[str, Any], keep: bool) -> tuple[Graph, dict[int, Any]]:
        """The graph for these givens, and their values by node id."""
        numbers: list[Any] = []
        outline = _outline(values, numbers) if keep else None
        places = self._structural.get(outline, ())
        if keep and (graph := _KEPT.graphs.get(self._key(outline, places, numbers))):
            return graph, dict(zip(graph.given_ids, numbers, strict=True))

        givens = {name: symbolic(name, value) for name, value in values.items()}
        hidden = expressions_in([givens.get(name) for name in self._secret])
        graph = Graph(self._build(givens, values), values.get("ask"), hidden)
        # Only a short step keeps its entries.
        costs = (
            8 + 2 * step.expression.cost * (step.expression.cost <= MAX_KEPT_COST) for step in graph.steps
        )
        if keep and (kilobytes := sum(costs) + sum(map(np.size, numbers)) // 100) <= MAX_GRAPH_KB:
            for step in graph.steps:
                # Tracing a mistake may make a given structural too, so it is done before those are listed.
                step.declared  # noqa: B018
            nodes = expressions_in(givens)
            graph.given_ids = [node.id for node in nodes]
            if places := tuple(n for n, node in enumerate(nodes) if node.is_structural or n in places):
                if len(self._structural) >= MAX_OUTLINES:
                    self._structural = {}
                self._structural[outline] = places
            _KEPT.add(self._key(outline, places, numbers), graph, kilobytes)
        return graph, {}

    def _key(self, outline: Hashable, places: tuple[int, ...], numbers: list[Any]) -> Hashable:
        return self, outline, places, *[numbers[n].tobytes() for n in places]


def _outline(value: Any, numbers: list[Any]) -> Any:
    """All but the numbers, which are added to `numbers` as floats."""
    kind = type(value)
    if kind is np.ndarray and value.dtype.char == "d":
        numbers.append(value)
        return value.shape
    if kind is dict or kind is list or kind is tuple:
        outline = [*value] if kind is dict else ["list"]
        for item in value.values() if kind is dict else value:
            outline.append(item if item is None or type(item) is str else _outline(item, numbers))
        return tuple(outline)
    if kind is int or kind is float:
        numbers.append(np.float64(value))
        return kind
    if is_numeric(value):
        array = np.asarray(value)
        numbers.append(array.astype(float)[()])
        return array.dtype.kind, array.shape
    return kind, repr(value)
