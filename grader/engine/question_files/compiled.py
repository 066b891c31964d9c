"""A formula as a function of the givens' values. It is built once for each structure, and then evaluated."""

from __future__ import annotations

import ast
from typing import Any

from grader.engine.expressions import Evaluation, Named, syntax
from grader.engine.expressions.evaluation import ANY_PRECISION
from grader.engine.expressions.parsing import Builder, too_much_work
from grader.engine.expressions.tracing import as_python
from grader.engine.graphs import Graphs
from grader.engine.question_files.cases import Case
from grader.engine.question_files.draws import MAX_GIVEN_ENTRIES
from grader.engine.question_files.fields import at
from grader.engine.steps import Step

# Numbers worked out for one variant: by its givens and conditions, and again by its steps.
MAX_VARIANT_WORK = 100_000
# An operation takes about as long as this many of its numbers.
OVERHEAD = 50

Values = dict[str, Any]


class Compiled:
    """The formula may use the case's steps. `place` is where it stands in the file."""

    def __init__(self, tree: ast.expr, place: str, case: Case) -> None:
        self._tree, self._place = tree, place
        needed = set(syntax.names_in(tree))
        for step in reversed(case.steps.values()):
            needed.update(step.value.names if step.name in needed else ())
        self._steps = [step for step in case.steps.values() if step.name in needed]
        self._names = [name for name in sorted(needed) if name in case.givens or name.startswith("#")]
        self._graphs = Graphs(self._build, ())
        self.work = 0

    def __call__(self, values: Values) -> Any:
        graph, numbers = self._graphs.find({name: values[name] for name in self._names}, keep=True)
        result = graph.steps[0].expression
        value = Evaluation(numbers, ANY_PRECISION).value(result)
        if type(value) is str or result.shape:
            return as_python(result, value)
        number = float(value)
        return int(number) if result.whole and number.is_integer() else number

    def _build(self, givens: Values, _values: Values) -> list[Step]:
        builder, built = Builder(givens), []
        for step in self._steps:
            with at(step.value.place):
                built.append(builder.expression(step.value.tree))
            builder.names[step.name] = Named(step.name, built[-1], whole=built[-1].whole)
        with at(self._place):
            if type(result := builder.value(self._tree)) is not str:
                built.append(result := builder.as_expression(self._tree, result))
            self.work = max(self.work, sum(each.cost + OVERHEAD * len(each.nodes) for each in built))
            if self.work > MAX_VARIANT_WORK or getattr(result, "size", 0) > MAX_GIVEN_ENTRIES:
                raise too_much_work()
        return [Step("value", "", result)]
