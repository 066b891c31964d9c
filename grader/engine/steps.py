"""A question is a graph of named steps, each with the mistakes that students make in it."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from grader.engine.content import Block
from grader.engine.expressions import Constant, Expression, Given, Named, symbol_for
from grader.engine.expressions.building import as_expression
from grader.engine.expressions.gradients import corners, note_gradient
from grader.engine.expressions.printing import as_tex, is_short
from grader.engine.expressions.tracing import opaque, trace
from grader.engine.kinds import Count, Kind, Numbers, Shape
from grader.engine.mistakes import Mistake, derived_mistakes
from grader.errors import TemplateError
from grader.language import Text, tex

_NUMBERS = Numbers()


class Misconception(NamedTuple):
    mistake: Mistake
    # What the step gives with it.
    result: Named


class Step(Named):
    """One thing to work out, which later formulas may use.

    `compute` is a formula; or a pure function of `inputs`, each a given, a step or a list of steps.
    `symbol` is TeX, or words, or None to take it from the name.
    """

    def __init__(
        self,
        name: str,
        symbol: str | Text | None,
        compute: Any,
        inputs: Mapping[str, Any] | None = None,
        *,
        label: Text | None = None,
        kind: Kind = _NUMBERS,
        # The TeX to the right of the symbol's equals sign, where it is not to be derived.
        formula: str | None = None,
        mistakes: Sequence[Mistake] = (),
        hint: Text | None = None,
        # Shown in the worked solution, after the arithmetic. A function takes `answer`, givens and inputs.
        explanation: Sequence[Block] | Callable[..., Iterable[Block]] = (),
        # A step that is not asked is still worked in the solution, and its mistakes are still named.
        asked: bool = True,
        # Given the step's value, says whether a drawn variant is worth asking.
        usable: Callable[[Any], object] | None = None,
    ) -> None:
        self.scope, self.kind = inputs or {}, kind
        self.is_arithmetic = kind.rounded or isinstance(kind, Count)
        expression = self._expression(compute, traced=self.is_arithmetic)
        if expression is None:
            raise TemplateError(f"The step {name} returns nothing.")
        super().__init__(name, expression, whole=isinstance(kind, Count | Shape))
        self.tex = symbol if isinstance(symbol, str) else symbol_for(name)
        if (gradient := note_gradient(self)) and symbol is None and isinstance(gradient[0], Named):
            self.tex = r"\frac{{\partial {}}}{{\partial {}}}".format(*map(as_tex, gradient))
        # Empty for a step that has only words.
        self.symbol = "" if isinstance(symbol, Text) else self.tex
        self.label = label or (symbol if isinstance(symbol, Text) else tex(self.tex))
        self.mistakes, self.hint, self.explanation = mistakes, hint, explanation
        self.asked, self.usable, self._formula = asked, usable, formula

    def _expression(self, compute: Any, traced: bool) -> Expression | None:
        if isinstance(compute, str):
            return opaque(lambda: compute, {})
        if callable(compute):
            return trace(compute, self.scope, self.kind.rounded) if traced else opaque(compute, self.scope)
        return None if compute is None else as_expression(compute)

    @cached_property
    def sources(self) -> list[Step]:
        """The earlier steps that this one is computed from."""
        return [node for node in self.expression.inputs if isinstance(node, Step)]

    @cached_property
    def givens(self) -> list[Given]:
        return [node for node in self.expression.inputs if isinstance(node, Given)]

    @cached_property
    def updates(self) -> Expression | None:
        """The given or step that this one adds a change to, as in W - rate * dW."""
        root = self.expression
        if root.operation.name in ("add", "subtract") and isinstance(old := root.operands[0], Given | Named):
            return old if old.shape == root.shape else None
        return None

    @cached_property
    def may_tie(self) -> list[Expression]:
        """The nodes at which a tie would leave it with two right answers."""
        places = [node for node in self.expression.nodes if node.operation.name in ("argmax", "argmin")]
        return places + corners(self.expression)

    @cached_property
    def equation(self) -> str | None:
        """In TeX. None where there is no formula, or where it would be the answer itself."""
        formula, root = self._formula, self.expression
        is_formula = root.known_shape is not None and root.inputs and not isinstance(root, Constant)
        if formula is None and self.is_arithmetic and is_formula and is_short(root):
            formula = as_tex(root)
        return f"{self.symbol} = {formula}" if formula and self.symbol else formula or None

    @cached_property
    def declared(self) -> list[Misconception]:
        found = []
        for mistake in self.mistakes:
            # A kind that marks itself asks its mistakes' functions about the answer.
            if not (self.kind.judges and callable(mistake.compute)):
                found.append((mistake, self._expression(mistake.compute, traced=self.kind.rounded)))
        return self._results(found)

    @cached_property
    def derived(self) -> list[Misconception]:
        return self._results(derived_mistakes(self.expression)) if not isinstance(self.kind, Shape) else []

    @cached_property
    def usual(self) -> list[Misconception]:
        """Those that draws are screened against and keys list: the author's, or else the derived ones."""
        return self.declared if self.mistakes or not self.is_arithmetic else self.derived

    def _results(self, found: Iterable[tuple[Mistake, Expression | None]]) -> list[Misconception]:
        return [
            Misconception(m, Named(self.name, e, self.tex, self.whole)) for m, e in found if e is not None
        ]

    def dependencies(self, answered: Container[str]) -> tuple[list[Step], list[Step], list[Given]]:
        """What it rests on: answered steps, the unanswered ones in between in their order, and givens."""
        if all(source.name in answered for source in self.sources):
            return self.sources, [], self.givens
        found: dict[int, Given | Named] = {}
        waiting = list(self.expression.inputs)
        while waiting:
            node = waiting.pop()
            if node.id not in found and isinstance(node, Step) and node.name not in answered:
                waiting += node.expression.inputs
            found[node.id] = node
        steps = [node for _id, node in sorted(found.items()) if isinstance(node, Step)]
        return (
            [step for step in steps if step.name in answered],
            [step for step in steps if step.name not in answered],
            [node for node in found.values() if isinstance(node, Given)],
        )
