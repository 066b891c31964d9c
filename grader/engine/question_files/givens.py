"""Draws a case's givens, and checks its conditions."""

from __future__ import annotations

import ast
import copy
import math
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

import numpy as np

from grader.engine.expressions import syntax
from grader.engine.expressions.tracing import mapped
from grader.engine.fields import MAX_GIVEN
from grader.engine.generation.draw import Draw, Redraw
from grader.engine.markdown import Markdown
from grader.engine.question_files.cases import Case, DeclaredGiven, DeclaredStep
from grader.engine.question_files.compiled import OVERHEAD, Compiled, Values
from grader.engine.question_files.draws import DRAWS, MAX_GIVEN_ENTRIES, MAX_NUMBER
from grader.engine.question_files.fields import FileError, Formula, Words, at
from grader.errors import Refusal

Rule = Callable[[Values, Any], Any]


class Unmet(Redraw):
    """`place` is that of the formula which these numbers do not suit."""

    def __init__(self, place: str, advice: str) -> None:
        self.place, self.advice = place, advice

    def refusal(self) -> FileError:
        return FileError(self.advice, self.place)


class Givens:
    def __init__(self, case: Case) -> None:
        self.case = case
        self._compiled: list[Compiled] = []
        self._shown: dict[str, Compiled] = {}
        self.drawn = {name for name, given in case.givens.items() if _draws(given.value.tree)}
        self._sizes = {name: _sizes_in(given.value) for name, given in case.givens.items()}
        self._rules: dict[str, Rule] = {}
        for name, given in case.givens.items():
            with at(given.value.place):
                self._rules[name] = self._rule_of(given)
        self._required = [(formula, self._compile(formula.tree, formula.place)) for formula in case.require]
        self._answers = [
            (step, self._compile(step.value.tree, step.value.place))
            for step in case.steps.values()
            if step.choices or step.answer == "whole"
        ]

    def draw(self, draw: Draw, kept: Mapping[str, Any] | None = None, required: bool = True) -> Values:
        """Every given but those `kept`. Raises `Unmet` where the numbers will not do."""
        values: Values = {}
        with np.errstate(all="ignore"):
            for name in self._rules:
                values[name] = kept[name] if kept and name in kept else self._work_out(name, values, draw)
            for formula, condition in self._required if required else ():
                met = condition(values)
                if not (met.all() if type(met) is np.ndarray else met):
                    raise Unmet(formula.place, "This is hardly ever true. Loosen it, or change the givens.")
            if required:
                self.check_answers(values)
        return values

    def check_answers(self, values: Values) -> None:
        for step, value in self._answers:
            with np.errstate(all="ignore"):
                advice = _fault_of_answer(step, np.asarray(value(values)))
            if advice:
                raise Unmet(step.value.place, advice)

    def _work_out(self, name: str, values: Values, draw: Draw | None = None) -> Any:
        try:
            return self._rules[name](values, draw)
        except Refusal as refusal:
            raise FileError(refusal.message, self.case.givens[name].value.place) from None

    def without_drawing(self, name: str, values: Values) -> Any:
        try:
            with np.errstate(all="ignore"):
                return self._work_out(name, values)
        except Unmet as unmet:
            raise unmet.refusal() from None

    def work(self, values: Values) -> int:
        """About how much one draw takes."""
        drawn = sum(np.size(values[name]) + OVERHEAD for name in self.drawn if name in values)
        return int(10 * drawn + sum(compiled.work for compiled in self._compiled) + OVERHEAD)

    def shown(self, formula: Formula, values: Values) -> Any:
        """The value of a formula in a text or a picture."""
        if isinstance(formula.tree, ast.Name) and formula.tree.id in self._rules:
            return values[formula.tree.id]
        if formula.text not in self._shown:
            self._shown[formula.text] = Compiled(formula.tree, formula.place, self.case)
        with np.errstate(all="ignore"):
            value = as_shown(self._shown[formula.text](values))
        is_shape = isinstance(formula.tree, ast.Tuple) or getattr(formula.tree, "attr", "") == "shape"
        return tuple(np.ravel(value).tolist()) if is_shape else value

    def filled(self, words: Words, values: Values) -> Markdown:
        return words.filled({key: self.shown(formula, values) for key, formula in words.shown.items()})

    def sizes_of(self, names: Collection[str]) -> set[str]:
        """The givens that say how large these are, or those that these are worked out from."""
        return {size for name in self.case.sources(names) for size in self._sizes[name]}

    def _compile(self, tree: ast.expr, place: str) -> Compiled:
        self._compiled.append(Compiled(tree, place, self.case))
        return self._compiled[-1]

    def _rule_of(self, given: DeclaredGiven) -> Rule:
        tree = given.value.tree
        rule = self._rule(tree, given.value.place)
        if _draw_called(tree) not in ("", "choice", "shuffled"):
            return rule
        # What an author wrote out is shown with all its digits.
        options = getattr(tree, "args", ()) if _draw_called(tree) else [tree]
        is_written = None not in map(_literal, options)
        if is_written and _draw_called(tree) == "choice" and _are_numbers(options):
            return rule
        tidied = as_shown if given.shown and not is_written else lambda value: value
        return lambda values, draw: tidied(_within_limits(as_given(rule(values, draw)), given.value.place))

    def _rule(self, tree: ast.expr, place: str) -> Rule:
        if (written := _literal(tree)) is not None:
            return lambda values, draw: written
        match tree:
            case ast.Name(name) if name in self.case.givens:
                return lambda values, draw: values[name]
            case ast.Call(ast.Name(name)) if name in DRAWS:
                return self._draw_rule(name, tree, place)
            case ast.List(items) | ast.Tuple(items) if not any(type(item) is ast.Starred for item in items):
                rules = [self._rule(item, place) for item in items]
                return lambda values, draw: _alike([rule(values, draw) for rule in rules])
        # What is drawn inside a formula is drawn first, under a name that no author can use.
        inner: dict[str, Rule] = {}

        class Hoist(ast.NodeTransformer):
            def visit_Call(_self, call: ast.Call) -> ast.AST:
                if not _draw_called(call):
                    return _self.generic_visit(call)
                inner[name := f"#{len(inner) + 1}"] = self._rule(call, place)
                return ast.Name(name, ast.Load())

        compiled = self._compile(Hoist().visit(copy.deepcopy(tree)), place)
        return lambda values, draw: compiled(
            values | {n: as_given(rule(values, draw)) for n, rule in inner.items()}
        )

    def _draw_rule(self, name: str, call: ast.Call, place: str) -> Rule:
        function, arguments = DRAWS[name], [self._rule(each, place) for each in call.args]
        options = {
            "shape" if k.arg == "size" else str(k.arg): self._rule(k.value, place) for k in call.keywords
        }
        written = list(map(_literal, call.args))

        def rule(values: Values, draw: Draw) -> Any:
            listed = [argument(values, draw) for argument in arguments] if None in written else written
            named = {n: option(values, draw) for n, option in options.items()} if options else options
            try:
                return function(draw, *listed, **named)
            except (TypeError, ValueError, ArithmeticError):
                raise Refusal(f"Write it as {function.__doc__}.") from None

        return rule


def as_shown(value: Any) -> Any:
    """Without floating point's last bits. A long number is rounded, so that what is shown is what is used."""
    if type(value) is np.ndarray and value.dtype.kind == "f":
        return np.array([as_shown(entry) for entry in value.ravel().tolist()]).reshape(value.shape)
    if type(value) is not float or not math.isfinite(value):
        return value
    if (short := float(f"{value:.8g}")) == float(f"{value:.13g}") or abs(value) < 1e-15:
        return short if abs(value) >= 1e-15 else 0.0
    return round(value, 4) if abs(value) >= 0.1 else float(f"{value:.4g}")


def _within_limits(value: Any, place: str) -> Any:
    if type(value) is np.ndarray:
        # A mask may hold -inf.
        fits = value.size and ((abs(value) <= MAX_GIVEN) | (value == -np.inf)).all()
    else:
        fits = type(value) is str or abs(value) <= MAX_NUMBER
    if not fits:
        raise Unmet(place, "This is too large, or is not a number.")
    return value


def _fault_of_answer(step: DeclaredStep, value: Any) -> str | None:
    count = len(step.choices)
    if value.dtype.kind not in "if":
        return "This must give a number."
    if not count:
        return "This is hardly ever a whole number." if np.any(abs(value - value.round()) > 1e-9) else None
    if value.shape == (count,):
        right = np.count_nonzero(value)
        fits = 0 < right < count if step.answer == "choices" else right == 1
    else:
        fits = not value.shape and step.answer != "choices" and value in range(count)
    if step.answer == "choices":
        return (
            None if fits else "This must say for each choice whether it is right. Some must be, but not all."
        )
    return None if fits else "This must give the right choice's place, from 0, or one truth for each choice."


def _literal(tree: ast.expr) -> Any:
    """The number, word or nested list that is written out here, if one is."""
    match tree:
        case ast.Constant(bool() as truth):
            return int(truth)
        case ast.Constant(int() | float() | str() as value):
            return value if isinstance(value, str) or abs(value) <= MAX_NUMBER else None
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)) if abs(number) <= MAX_NUMBER:
            return -number
        case ast.List(items) | ast.Tuple(items) if None not in (values := list(map(_literal, items))):
            return _alike(values)
    return None


def _are_numbers(lists: Iterable[ast.expr]) -> bool:
    written = list(map(_literal, lists))
    return all(type(each) is list and all(type(item) in (int, float) for item in each) for each in written)


def _alike(items: list[Any]) -> list[Any]:
    """If one of them has decimals, none counts as whole. Else the kind of box would vary with the draw."""
    entries: list[Any] = []
    mapped(entries.append, items)
    if not any(np.asarray(entry).dtype.kind == "f" for entry in entries):
        return items
    alike: list[Any] = mapped(lambda entry: entry if type(entry) is str else entry + 0.0, items)
    return alike


def as_given(value: Any) -> Any:
    if type(value) is not list:
        return value.item() if isinstance(value, np.generic) else value
    try:
        array = np.array(value)
    except ValueError:
        raise Refusal("The rows must be equally long.") from None
    if array.dtype.kind not in "if" or not 0 < array.size <= MAX_GIVEN_ENTRIES:
        raise Refusal(f"A list holds from 1 to {MAX_GIVEN_ENTRIES:,} numbers. For a word, use choice([...]).")
    return array


def _draw_called(node: ast.AST) -> str:
    """The draw that this is a call of, if any."""
    name = getattr(getattr(node, "func", None), "id", "")
    return name if name in DRAWS else ""


def _draws(tree: ast.expr) -> bool:
    return any(map(_draw_called, syntax.walk(tree)))


def _sizes_in(formula: Formula) -> set[str]:
    """The names in the shapes of its draws."""
    shapes: list[ast.expr] = []
    for node in syntax.walk(formula.tree):
        if isinstance(node, ast.Call) and (name := _draw_called(node)):
            shapes += [*node.args[2 + (name == "multiples") :], *(keyword.value for keyword in node.keywords)]
    return {name for shape in shapes for name in syntax.names_in(shape) if name in formula.names}
