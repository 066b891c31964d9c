"""Hints, the worked solution and its NumPy code, derived from a variant's steps."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from grader.engine.content import Block, Formulas, Line, Table, Values, WorkedStep, worded
from grader.engine.expressions import Evaluation, as_code
from grader.engine.expressions.entries import as_taken, entries
from grader.engine.expressions.printing import as_arithmetic, is_short, literal
from grader.engine.expressions.tracing import call
from grader.engine.graphs import Graph
from grader.engine.kinds import AnyThatWorks
from grader.engine.numerals import all_fixed, plain, typeset
from grader.engine.parsing import Entries
from grader.engine.steps import Step
from grader.language import Text, _

# A line for each entry of a larger array would be too long to read.
MAX_LINES = 100

_TAKES_SUBSCRIPT = re.compile(r"(\\?[A-Za-z]+|\\(hat|mathcal)\{\w\})(\^\{[^{}]*\})?")


def worked_steps(
    graph: Graph, key: Evaluation, arguments: Callable[[Step, Evaluation], dict[str, Any]]
) -> list[WorkedStep]:
    """Each step goes on from the values printed before it, so the arithmetic adds up as printed."""
    printed, worked = key.afresh(), []
    for step in graph.needed:
        value = printed.value(step) if step.is_arithmetic else key.value(step)
        remarks: list[Block] = []
        results: list[str] = []
        if step.kind.rounded:
            digits = _digits(step, printed)
            value = np.array([*map(float, digits)]).reshape(value.shape)[()]
            if step.sources and digits != _digits(step, key):
                remarks.append(
                    _("With no rounding along the way, the last digit differs. Both earn full marks.")
                )
            results = list(map(_trimmed, digits, key.value(step).ravel().tolist()))
        elif step.is_arithmetic:
            results = [str(n) for n in step.kind.entries(value).values]
        lines = _lines(graph, step, printed, results) if results else []
        if isinstance(step.kind, AnyThatWorks):
            remarks.append(_("This is one answer. Any other that works earns full marks too."))
        printed.override(step, value)
        told: Any = step.explanation
        if callable(told):
            told = call(told, arguments(step, printed) | {"answer": step.kind.as_python(value)})
        explanation = [*map(worded, [told] if isinstance(told, (str, Text)) else told), *remarks]
        outcome = None if lines and len(results) == 1 else _outcome(step, value, results)
        worked.append(WorkedStep(step.name, step.label, step.equation, lines, outcome, explanation))
    return worked


def hints(graph: Graph) -> list[list[Block]]:
    """The method of each step in turn. None gives a result away."""
    found: list[list[Block]] = []
    said = set()
    for step in graph.needed:
        blocks: list[Block] = []
        if step.hint and (words := str(step.hint)) not in said:
            said.add(words)
            blocks.append(worded(step.hint))
        if step.equation:
            blocks.append(Formulas([step.equation]))
        if blocks:
            found.append(blocks)
    return found


def code(graph: Graph, key: Evaluation) -> str | None:
    """A NumPy program for the steps that are formulas, in variables named after them."""
    steps: dict[int, Step] = {}
    for step in graph.needed:
        known = [
            n.id in steps if isinstance(n, Step) else n.id not in graph.hidden for n in step.expression.inputs
        ]
        if step.is_arithmetic and known and all(known) and is_short(step.expression, 2000):
            steps[step.id] = step
    if not steps:
        return None
    formulas = {step.name: step.expression for step in steps.values()}
    sources = {node.operation.source: None for formula in formulas.values() for node in formula.nodes}
    givens = {given.id: given for step in steps.values() for given in step.givens}
    numbers = [
        f"{given.name} = {literal(key.value(given), given.whole)}" for _id, given in sorted(givens.items())
    ]
    # A comparison gives True and False where the answer has 1 and 0.
    lines = [f"{name} = {'1 * ' * f.operation.is_test}{as_code(f)}" for name, f in formulas.items()]
    sections = [
        "import numpy as np",
        *sources,
        "\n".join(numbers),
        "\n".join([*lines, f"print({[*formulas][-1]})"]),
    ]
    return "\n\n".join(filter(None, sections))


def _digits(step: Step, evaluation: Evaluation) -> list[str]:
    numbers, precision = evaluation.value(step).ravel().tolist(), evaluation.precision
    if precision.significant:
        if (error := evaluation.error(step)) is not None:
            numbers = [
                n * (abs(n) > most or abs(n) > 1e-12)
                for n, most in zip(numbers, np.ravel(error), strict=True)
            ]
        return [plain(float(precision.shorten(number))) for number in numbers]
    return all_fixed(numbers, precision.digits)


def _trimmed(digits: str, exact: float) -> str:
    """−7 for −7.0000, if nothing was rounded. Otherwise the zeros say how far it was."""
    if digits[-1] == "0" and math.isclose(float(digits), exact, rel_tol=1e-14, abs_tol=1e-12):
        return plain(float(digits))
    return digits.replace("inf", "∞")


def _lines(graph: Graph, step: Step, printed: Evaluation, results: list[str]) -> list[Line]:
    formulas = entries(printed.traced(step.expression))
    if not formulas or len(formulas) > MAX_LINES or any(given.id in graph.hidden for given in step.givens):
        return []
    value, lines = printed.value, []
    symbols = _entry_symbols(step.symbol, getattr(value(step), "shape", ()))
    for symbol, entry, result in zip(symbols, formulas, results, strict=True):
        # A number that is only copied needs no line.
        if (formula := as_taken(entry, value)).operation.form == "entrywise":
            lines.append(Line(symbol, as_arithmetic(formula, value), typeset(result)))
    return lines


@lru_cache(maxsize=1024)
def _entry_symbols(symbol: str, shape: tuple[int, ...]) -> list[str]:
    if not symbol or math.prod(shape) == 1:
        return [symbol] * math.prod(shape)
    base = symbol if _TAKES_SUBSCRIPT.fullmatch(symbol) else rf"\left({symbol}\right)"
    return [f"{base}_{{{','.join(str(n + 1) for n in index)}}}" for index in np.ndindex(shape)]


def _outcome(step: Step, value: Any, digits: list[str]) -> Block:
    """`digits` spell the entries of a result that is arithmetic."""
    kind = step.kind
    if told := kind.outcome(value):
        return told
    found = kind.entries(value)
    if not (kind.rows or kind.columns):
        return Values({step.symbol: (Entries(digits, found.shape) if digits else found).to_json()})
    # Laid out like its boxes, so that it is plain which number is which.
    digits = [typeset(each) for each in digits or map(plain, found.values)]
    width = len(kind.columns) or len(digits) // len(kind.rows)
    rows = [digits[start : start + width] for start in range(0, len(digits), width)]
    header = kind.columns or [_("Value")] * width
    if not kind.rows:
        return Table(header, rows)
    return Table(
        [_("Entry"), *header], [[caption, *row] for caption, row in zip(kind.rows, rows, strict=True)]
    )
