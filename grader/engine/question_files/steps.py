"""Builds a case's steps from its givens, once for each structure."""

from __future__ import annotations

import ast
import re
import string
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from grader.engine.content import Block, Formulas, Grid, Network
from grader.engine.expressions import Constant, Expression, Given, Named, as_code, as_tex, symbol_for, syntax
from grader.engine.expressions.building import substitute
from grader.engine.expressions.operations import ADD
from grader.engine.expressions.parsing import Builder, too_much_work
from grader.engine.expressions.printing import is_short, tex_of
from grader.engine.expressions.tracing import as_python, opaque
from grader.engine.expressions.vocabulary import BUILT_IN, DEFINITIONS
from grader.engine.kinds import Choice, Choices, Count, Kind, Numbers, Shape
from grader.engine.markdown import Markdown
from grader.engine.mistakes import DERIVED, Mistake
from grader.engine.parsing.formulas import read_formula
from grader.engine.question_files.cases import Case, DeclaredMistake, DeclaredStep, Picture
from grader.engine.question_files.compiled import MAX_VARIANT_WORK, Values
from grader.engine.question_files.fields import Words, at
from grader.engine.question_files.givens import Givens, as_given
from grader.engine.question_files.trials import NUDGED, Key, Trials
from grader.engine.question_files.typed_formulas import USUAL, TypedFormula
from grader.engine.steps import Step
from grader.errors import Refusal
from grader.language import Text, _, tex

MAX_BOXES = 2500
# A number of the key up to this size may be lost in a comparison.
MAX_EPSILON = 1e-4

_ASKS_FOR_CODE = re.compile(r"(?i)\b(?:numpy|np\.|pytorch|python|code|implement|program)|কোড")
_SMALL_NUMBER = re.compile(r"(?i)(?:\de|\b10(?:\^|\*\*)[{(]?)[-−](\d\d?)|0\.(000+)[1-9]")


def order_of(step: DeclaredStep) -> str:
    """The hidden given that holds the order in which a student sees the choices."""
    return f"_{step.name}_order"


def picture(declared: Picture, givens: Givens, values: Values) -> Block:
    value, tree = givens.shown(declared.value, values), declared.value.tree
    caption = declared.caption.filled() if declared.caption else None
    with at(declared.value.place):
        if declared.kind == "network":
            if (
                np.ndim(value) != 1
                or not 2 <= len(value) <= 12
                or np.asarray(value).dtype.kind != "i"
                or min(value) < 1
            ):
                raise Refusal("A network is a list of 2 to 12 layer sizes, such as [2, 3, 1].")
            return Network(np.asarray(value).tolist())
        window = tuple(np.ravel(givens.shown(declared.window, values)).tolist()) if declared.window else None
        if np.ndim(value) not in (1, 2) or max(np.shape(value)) > 30:
            raise Refusal("A grid shows a vector or a matrix, of up to 30 rows and columns.")
        if window and (len(window) != 2 or not all(type(side) is int and side > 0 for side in window)):
            raise Refusal("A window is a number of rows and of columns, such as K.shape.")
    symbol = symbol_of(tree.id, givens.case) if isinstance(tree, ast.Name) and declared.value.names else ""
    return Grid(value, symbol, window, declared.shaded, caption)


def symbol_of(name: str, case: Case) -> str:
    return tex_of(Given(name, 0, (case.givens.get(name) or case.steps[name]).symbol))


class Steps:
    """`inputs` holds each given as an expression, or as the word that it is."""

    def __init__(self, givens: Givens, trials: Trials, inputs: Mapping[str, Any]) -> None:
        self._case = case = givens.case
        self._givens, self._trials, self._inputs = givens, trials, inputs
        for name, given in case.givens.items():
            if isinstance(inputs[name], Given):
                inputs[name].named(name, given.symbol)
        self._builder = Builder({name: inputs[name] for name in case.givens})

    def __iter__(self) -> Iterator[Step]:
        work = boxes = 0
        for declared in self._case.steps.values():
            with at(declared.value.place):
                value = self._builder.value(declared.value.tree)
                formula = self._builder.as_expression(declared.value.tree, value)
                if not formula.size:
                    raise Refusal("This gives no numbers at all.")
                work += formula.cost
                boxes += formula.size * declared.asked
                if work > MAX_VARIANT_WORK:
                    raise too_much_work()
                if boxes > MAX_BOXES:
                    raise Refusal(f"This asks for more than {MAX_BOXES:,} numbers.")
                step = self._step(declared, formula, is_tuple=type(value) is tuple)
            # Later formulas take the number behind a choice or a typed formula.
            self._builder.names[declared.name] = formula if step.known_shape is None else step
            yield step

    def _step(self, declared: DeclaredStep, formula: Expression, is_tuple: bool) -> Step:
        is_shape = declared.answer == "shape" or (is_tuple and formula.whole and not declared.answer)
        is_number = not (is_shape or declared.choices or declared.answer == "formula")
        mistaken = [self._mistake(mistake, is_number) for mistake in declared.mistakes]
        options: dict[str, Any] = {
            "label": self._label(declared),
            "hint": self._filled(declared.hint),
            "asked": declared.asked,
        }
        if declared.answer == "formula":
            return self._typed_formula(declared, formula, mistaken, options)
        options["explanation"] = self._explanation(declared)
        if declared.choices:
            return self._choice(declared, formula, mistaken, options)
        kind: Kind = Numbers()
        if is_shape:
            if any(each.ndim != 1 for each in (formula, *(wrong for _mistake, wrong in mistaken))):
                raise Refusal("A shape is a list of sizes, such as Z.shape or (n, m).")
            kind = Shape()
        elif declared.answer == "whole" or (formula.whole and not declared.answer):
            kind = Count()
        if declared.rows or declared.columns:
            kind = self._captioned(kind, declared, formula.shape)
        mistakes = [mistake.giving(wrong) for mistake, wrong in mistaken]
        return Step(declared.name, declared.symbol, formula, kind=kind, mistakes=mistakes, **options)

    def _captioned(self, kind: Kind, declared: DeclaredStep, shape: tuple[int, ...]) -> Kind:
        rows, columns = ([self._filled(each) for each in side] for side in (declared.rows, declared.columns))
        wanted = shape if len(shape) != 1 else (1, *shape) if columns and not rows else (*shape, 1)
        counts = zip((rows, columns), wanted, strict=False)
        if isinstance(kind, Shape) or len(wanted) != 2 or any(side and len(side) != n for side, n in counts):
            raise Refusal(
                f"rows and columns need one caption for each, and the result has the shape {shape}."
            )
        return replace(kind, rows=rows, columns=columns)

    def _choice(
        self,
        declared: DeclaredStep,
        formula: Expression,
        mistaken: list[tuple[Mistake, Expression]],
        options: dict[str, Any],
    ) -> Step:
        order = list(range(len(declared.choices)))
        if declared.shuffle:
            order = self._inputs[order_of(declared)].concrete().astype(int).tolist()
        # The letters follow the order shown, so that an id says nothing of which is right.
        letters = dict(zip(order, string.ascii_lowercase, strict=False))
        texts = {letter: self._filled(declared.choices[place]) for place, letter in letters.items()}
        several = declared.answer == "choices"

        def chosen(name: str) -> Callable[..., Any]:
            def ids(**values: Any) -> Any:
                places = (
                    np.flatnonzero(values[name]).tolist() if np.ndim(values[name]) else [float(values[name])]
                )
                found = [letter for place, letter in letters.items() if place in places]
                return found if several else found[0] if len(found) == 1 else ""

            return ids

        inputs = {f"_{n}": each for n, each in enumerate([formula, *(wrong for _mistake, wrong in mistaken)])}
        mistakes = [mistake.giving(chosen(f"_{n}")) for n, (mistake, _wrong) in enumerate(mistaken, 1)]
        kind = Choices(texts) if several else Choice(texts)
        return Step(
            declared.name, declared.symbol, chosen("_0"), inputs, kind=kind, mistakes=mistakes, **options
        )

    def _typed_formula(
        self,
        declared: DeclaredStep,
        formula: Expression,
        mistaken: list[tuple[Mistake, Expression]],
        options: dict[str, Any],
    ) -> Step:
        using = {name: self._builder.names[name] for name in declared.using}
        if not using or not all(isinstance(node, Given | Step) for node in using.values()):
            raise Refusal("using must list the givens or the numerical steps that the formula may use.")
        formula, tree = self._in_terms_of(formula, using), declared.value.tree
        calls = syntax.calls_in(tree)
        without = declared.without
        if isinstance(tree, ast.Call) and len(calls) == 1 and calls[0] in DEFINITIONS:
            without = [*without, *calls] if isinstance(tree.args and tree.args[0], ast.Name) else without
        if not is_short(formula, 400):
            raise Refusal("This formula is too long to type. Let using name some earlier steps.")
        # Python's own sum goes along one axis.
        written = re.sub(r"(?<![\w.])sum\(", "np.sum(", declared.value.text)
        key = written if _is_clearer_as_written(declared) else as_code(formula)
        key = "\n\n".join([*(DEFINITIONS[n] for n in DEFINITIONS if n in without and f"{n}(" in key), key])
        if without:
            label = options["label"] or tex(declared.symbol or symbol_for(declared.name))
            options["label"] = _("%(label)s (without `%(names)s`)", label=label, names=", ".join(without))
        words = " ".join(each.source for each in (self._case.text, declared.label) if each)
        epsilons = self._epsilons(formula, words)
        mistaken = [(about, _nudged(self._in_terms_of(wrong, using), epsilons)) for about, wrong in mistaken]
        known = Key(key, using, _nudged(formula, epsilons), mistaken, epsilons)
        structural = [n for n in self._case.givens if getattr(self._inputs[n], "is_structural", False)]
        symbols = {name: tex_of(node) for name, node in using.items()}
        trials = self._trials.of(declared.name, known, structural)
        kind = TypedFormula(symbols, without, bool(_ASKS_FOR_CODE.search(words)), known, trials)
        typeset = [Formulas([as_tex(formula)])] if is_short(formula) and "axis" not in key else []
        return Step(
            declared.name,
            declared.symbol,
            key,
            kind=kind,
            mistakes=[*(mistake for mistake, _wrong in mistaken), *USUAL],
            explanation=self._explanation(declared, *typeset),
            **options,
        )

    def _epsilons(self, formula: Expression, words: str) -> set[float]:
        """The tiny numbers that are added, and that students are told of. Any other is the author's guard."""
        told = {int(power or len(zeros) + 1) for power, zeros in _SMALL_NUMBER.findall(words)}
        shown = [self._inputs[name] for name, given in self._case.givens.items() if given.shown]
        numbers = [each.value for each in shown if isinstance(each, Given) and not each.shape]
        added = (each for node in formula.nodes if node.operation is ADD for each in node.operands)
        tiny = {value for each in added if 0 < (value := _number(each)) <= MAX_EPSILON}
        return {value for value in tiny if value in numbers or -int(f"{value:e}".partition("e")[2]) in told}

    def _in_terms_of(self, formula: Expression, using: Mapping[str, Any]) -> Expression:
        """With other steps written out, and with the numbers that the student sees for other givens."""
        while others := [node for node in formula.inputs if node.name not in using]:
            node = others[0]
            if isinstance(node, Named):
                formula = substitute(formula, node, node.expression)
            elif self._case.givens[node.name].shown:
                formula = substitute(formula, node, Constant(as_python(node, node.concrete())))
            else:
                raise Refusal(f"The formula needs {node.name}, which students do not see. Add it to using.")
        return formula

    def _mistake(self, declared: DeclaredMistake, is_number: bool) -> tuple[Mistake, Expression]:
        with at(declared.value.place):
            match declared.value.tree:
                # A mistake that only some draws give room for must not have the others thrown away.
                case ast.IfExp(test, value, ast.Constant(None)):
                    inputs = {
                        "room": self._builder.expression(test),
                        "value": self._builder.expression(value),
                    }
                    if inputs["room"].shape or not is_number:
                        raise Refusal("else None needs one condition, and a step that asks for numbers.")
                    wrong = opaque(_if_room, inputs, numeric=True)
                    # It takes the values as they are, with no need to convert them.
                    wrong.function = _if_room
                case tree:
                    wrong = self._builder.expression(tree)
        if declared.title or declared.id in DERIVED:
            title = declared.title.filled() if declared.title else DERIVED[declared.id].title
        else:
            translations = {} if declared.message.shown else declared.message.translations
            title = Markdown(declared.id.replace("_", " ").capitalize(), None, translations)
        return Mistake(declared.id, title, self._filled(declared.message)), wrong

    def _label(self, declared: DeclaredStep) -> Text | None:
        label = self._filled(declared.label)
        if label and declared.symbol and declared.symbol not in label.message:
            return Text("%(label)s, $%(symbol)s$", label=label, symbol=declared.symbol)
        return label  # type: ignore[no-any-return]

    def _filled(self, words: Words | None) -> Any:
        """Words that show a value tie the graph to that value."""
        if words is None:
            return None
        names = {name for formula in words.shown.values() for name in formula.names}
        inputs = {name: self._inputs[name] for name in names}
        values = {
            n: v if isinstance(v, str) else as_given(as_python(v, v.concrete())) for n, v in inputs.items()
        }
        return self._givens.filled(words, values)

    def _explanation(self, declared: DeclaredStep, *first: Block) -> Callable[..., Iterator[Block]]:
        case, givens = self._case, self._givens
        is_last = declared is [step for step in case.steps.values() if step.asked][-1]

        def explanation(**values: Any) -> Iterator[Block]:
            yield from first
            yield from (picture(each, givens, values) for each in declared.pictures)
            for words in filter(None, (declared.explanation, case.explanation if is_last else None)):
                yield givens.filled(words, values)

        return explanation


def _number(node: Expression) -> float:
    """Its value, if it is one number that needs no given, such as 10 ** -8. Else 0."""
    return 0 if node.shape or node.inputs else float(node.concrete())


def _nudged(formula: Expression, epsilons: Collection[float]) -> Expression:
    while epsilons and (found := [node for node in formula.nodes if _number(node) in epsilons]):
        formula = substitute(formula, found[0], Constant(NUDGED))
    return formula


def _if_room(room: Any, value: Any) -> Any:
    return value if room else None


def _is_clearer_as_written(step: DeclaredStep) -> bool:
    """A graph has lost where its sizes and indexes came from. A student must be able to type the text."""
    if not re.search(r"\b(?:len|a?range|shape|size|reshape|ones|zeros|eye|one_hot)\b", step.value.text):
        return False
    try:
        nodes = syntax.walk(read_formula(step.value.text, dict.fromkeys(step.using, "")).module)
    except Refusal:
        return False
    # An author's go entry by entry, and Python's do not.
    compares = (
        n for n in nodes if isinstance(n, ast.Call) and n.args[1:] and syntax.called_name(n) in BUILT_IN
    )
    return not any(compares) and not any(isinstance(n, ast.IfExp | ast.BoolOp) for n in nodes)
