"""Hints and the worked solution, derived from a variant's steps."""

from __future__ import annotations

import math
import re
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from grader.engine.content import Block, Formulas, Line, Table, Values, WorkedStep, worded
from grader.engine.kinds import AnyThatWorks, Choice, Shape
from grader.engine.numerals import fixed, plain, typeset
from grader.engine.steps import Step, call
from grader.engine.terms import as_term, as_terms
from grader.language import Text, _, verbatim

if TYPE_CHECKING:
    from grader.engine.variant import Variant

# Past this many numbers going into a step or coming out of it, its arithmetic is too long to read.
MAX_TERMS = 400

_TAKES_SUBSCRIPT = re.compile(r"(\\?[A-Za-z]+|\\(hat|mathcal)\{\w\})(\^\{[^{}]*\})?")


def worked_steps(variant: Variant) -> list[WorkedStep]:
    """Each step goes on from the values printed before it, so the arithmetic adds up as printed."""
    printed: dict[Step, Any] = {}
    worked = []
    for step in _needed(variant):
        arguments = step.arguments(printed.__getitem__)
        value = call(step.compute, arguments)
        remarks: list[Block] = []
        lines: list[Line] = []
        if step.kind.rounded:
            digits = [fixed(entry, variant.decimals) for entry in np.ravel(value).tolist()]
            value = np.array(digits, float).reshape(np.shape(value))
            lines = _lines(step, arguments, digits, value.shape)
            if digits != [fixed(entry, variant.decimals) for entry in variant.expected(step).entries.values]:
                remarks.append(
                    _("With no rounding along the way, the last digit differs. Both earn full marks.")
                )
        elif step.kind.name == "count":
            lines = _lines(
                step, arguments, [str(n) for n in step.kind.entries(value).values], np.shape(value)
            )
        if isinstance(step.kind, AnyThatWorks):
            remarks.append(_("This is one answer. Any other that works earns full marks too."))
        printed[step] = value
        told: Any = step.explanation
        told = call(told, arguments | {"answer": value}) if callable(told) else told
        explanation = [*map(worded, [told] if isinstance(told, str | Text) else told), *remarks]
        outcome = None if lines and not np.ndim(value) else _outcome(step, value, variant.decimals)
        worked.append(WorkedStep(step.name, step.label, _equation(step), lines, outcome, explanation))
    return worked


def hints(variant: Variant) -> list[list[Block]]:
    """The method of each step in turn. None gives a result away."""
    found: list[list[Block]] = []
    said = set()
    for step in _needed(variant):
        blocks: list[Block] = []
        if step.hint and (words := str(step.hint)) not in said:
            said.add(words)
            blocks.append(worded(step.hint))
        if equation := _equation(step):
            blocks.append(Formulas([equation]))
        if blocks:
            found.append(blocks)
    return found


def _needed(variant: Variant) -> list[Step]:
    """The steps that are asked, and those that lead to them."""
    needed = set(variant.asked)
    for step in reversed(variant.steps):
        if step in needed:
            needed.update(step.steps_among(step.inputs))
    return [step for step in variant.steps if step in needed]


def _equation(step: Step) -> str | None:
    if step.formula and isinstance(step.symbol, str):
        return f"{step.symbol} = {step.formula}"
    return step.formula


def _lines(step: Step, arguments: dict[str, Any], results: list[str], shape: tuple[int, ...]) -> list[Line]:
    numbers = {name: value for name, value in arguments.items() if _is_operand(step, name, value)}
    if max(sum(map(np.size, numbers.values())), len(results)) > MAX_TERMS:
        return []
    try:
        terms = np.ravel(call(step.compute, arguments | {name: as_terms(v) for name, v in numbers.items()}))
    except (TypeError, AttributeError, IndexError):
        # The step does more than arithmetic, so its formula and its result must speak for it.
        return []
    if len(terms) != len(results):
        return []
    lines = []
    symbols = _entry_symbols(step.symbol if isinstance(step.symbol, str) else "", shape)
    for symbol, entry, result in zip(symbols, terms.tolist(), results, strict=True):
        term = as_term(entry)
        if abs(term.value - float(result)) > 0.51 * 10.0 ** -len(result.partition(".")[2]):
            return []
        if " " in term.text or term.text != typeset(plain(term.value)):
            lines.append(Line(symbol, term.text, typeset(result)))
    return lines if len(lines) == len(results) else []


def _is_operand(step: Step, name: str, value: Any) -> bool:
    """Among a numeric step's givens, a plain int is an axis or an index rather than a number to print."""
    if sources := step.steps_among([name]):
        return all(source.kind.name in ("numbers", "count", "any") for source in sources)
    return isinstance(value, float | np.ndarray) or (type(value) is int and not step.kind.rounded)


@lru_cache(maxsize=1024)
def _entry_symbols(symbol: str, shape: tuple[int, ...]) -> list[str]:
    if not symbol or math.prod(shape) == 1:
        return [symbol] * math.prod(shape)
    base = symbol if _TAKES_SUBSCRIPT.fullmatch(symbol) else rf"\left({symbol}\right)"
    return [f"{base}_{{{','.join(str(n + 1) for n in index)}}}" for index in np.ndindex(shape)]


def _outcome(step: Step, value: Any, decimals: int) -> Block:
    if isinstance(step.kind, Choice):
        return _("Answer: %(answer)s", answer=step.kind.options[value])
    if isinstance(step.kind, Shape):
        return _("Answer: %(answer)s", answer=verbatim(tuple(value)))
    if step.kind.rows or step.kind.columns:
        return _captioned(step, value, decimals)
    symbol = step.symbol if isinstance(step.symbol, str) else ""
    return Values({symbol: step.kind.entries(value).to_json()}, None, decimals if step.kind.rounded else None)


def _captioned(step: Step, value: Any, decimals: int) -> Table:
    """The value laid out like its boxes, so that it is plain which number is which."""
    kind = step.kind
    digits = [typeset(fixed(v, decimals) if kind.rounded else plain(v)) for v in kind.entries(value).values]
    width = len(kind.columns) or len(digits) // len(kind.rows)
    rows = [digits[start : start + width] for start in range(0, len(digits), width)]
    header = kind.columns or [_("Value")] * width
    if not kind.rows:
        return Table(header, rows)
    return Table(
        [_("Entry"), *header], [[caption, *row] for caption, row in zip(kind.rows, rows, strict=True)]
    )
