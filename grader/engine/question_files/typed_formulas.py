"""A part that is answered with a formula, which is right if it agrees with the step on fresh values."""

from __future__ import annotations

import ast
import contextlib
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from grader.engine.content import Block, Code
from grader.engine.expressions import Constant, syntax
from grader.engine.expressions.parsing import MAX_OPERATIONS
from grader.engine.kinds import Textual
from grader.engine.mistakes import DERIVED, Mistake
from grader.engine.parsing import Entries
from grader.engine.parsing.formulas import read_formula
from grader.engine.parsing.programs import Interpreter, Program
from grader.engine.parsing.recording import CodeFails
from grader.engine.question_files.trials import AGREEMENT, NUDGED, Key, Target, Trial, is_small
from grader.engine.results import Mark
from grader.errors import Unreadable
from grader.language import Text, _

# Small changes to a wrong formula to try, in search of the one that makes it right.
MAX_REPAIRS = 10
# Rows of the identity matrix that `I` stands for.
MAX_IDENTITY = 100

OVERFLOW = Mistake(
    "overflow",
    _("Overflow"),
    _("For some inputs this overflows or is undefined. With large logits, subtract the largest first."),
)
NO_KEEPDIMS = Mistake(
    "no_keepdims", _("An axis was lost"), _("A sum or its like drops its axis here. Try `keepdims=True`.")
)
FIXED_SIZE = Mistake(
    "fixed_size",
    _("Right for one size only"),
    _("This is right for arrays of one size only. Take each size from the arrays, as in `X.shape[0]`."),
)
OTHER_AXIS = DERIVED["wrong_axis"].saying(_("Check the axis along which you sum or compare."))
ENTRYWISE = DERIVED["entrywise_product"].saying(
    _("`*` multiplies entry by entry, and `@` is the matrix product. Check which you need.")
)
TRANSPOSED = DERIVED["transposed"].saying(_("A transpose seems to be missing, or to be one too many."))
SIGN = DERIVED["sign_reversed"].saying(_("The sign of the whole result is reversed."))
FACTOR = DERIVED["factor_omitted"].saying(_("The result is off by a constant factor."))
USUAL = (OVERFLOW, FIXED_SIZE, NO_KEEPDIMS, OTHER_AXIS, ENTRYWISE, TRANSPOSED, SIGN, FACTOR)

# What to read in the second way, the likeliest first. A search for a mistake stops after three.
_READINGS = [each for n in range(4) for each in itertools.combinations(("notation", "named", "guards"), n)]
_HABITS = ("axis dropped", "star", "rows", "columns")
_ALONG_AN_AXIS = ("sum", "mean", "max", "min", "amax", "var", "std", "norm", "softmax", "logsumexp")


class _Answer(Entries):
    program: Program


@dataclass(frozen=True)
class TypedFormula(Textual):
    """`using` has the TeX of each name that may be used."""

    name = "formula"
    judges = True
    using: Mapping[str, str]
    without: Sequence[str]
    # Whether the question asks for code, so that Python's rules hold for whatever Python can read.
    wants_code: bool
    key: Key
    # From a variant's givens, values for `using` that no student has seen.
    trials: Callable[[Mapping[str, Any]], list[Trial]]

    def read(self, answer: object, shape: tuple[int, ...]) -> Entries:
        program = read_formula(answer, self.using, self.without, self.wants_code)
        read = _Answer([program.text])
        read.program = program
        return read

    def outcome(self, value: Any) -> Block:
        return Code(value)

    def judge(self, answer: Any, step: Any, arguments: dict[str, Any]) -> Mark:
        text, trials = answer.program.text, self.trials(arguments)
        small: dict[float, str | float] = {arguments[n]: n for n in self.using if is_small(arguments.get(n))}
        typed = _Typed(answer.program, step.name, small | dict.fromkeys(self.key.epsilons, NUDGED))
        try:
            if typed.is_right(trials):
                return Mark("correct", 1, text, None, None, [True])
            # Sizes take turns, and one of them is enough to tell a mistake by.
            alike = [trial for trial in trials[: typed.most_trials] if trial.shapes == trials[0].shapes]
            results, misfit = [typed.result(trial) for trial in alike], None
        except Unreadable as unreadable:
            return Mark("unreadable", message=unreadable.message)
        except CodeFails as differ:
            alike, results, misfit = [], [], differ.message
        if results and not trials[0].target.fits(results[0]):
            misfit = _(
                "Your result has the shape %(seen)s, where %(wanted)s is needed.",
                seen=np.shape(results[0]),
                wanted=trials[0].target.shape or _("one number"),
            )
        mistake = next(self._explanations(typed, trials, list(zip(results, alike, strict=True))), None)
        if mistake and misfit:
            message = Text("%(cause)s %(effect)s", cause=misfit, effect=mistake.message)
        else:
            message = misfit or (
                mistake.message if mistake else _("This gives other values than the right formula.")
            )
        return Mark("incorrect", 0, text, mistake.id if mistake else None, message, [False])

    def _explanations(
        self, typed: _Typed, trials: list[Trial], pairs: list[tuple[Any, Trial]]
    ) -> Iterator[Mistake]:
        """`pairs` holds results with their trials. The author's mistakes come first."""
        for n, (mistake, _formula) in enumerate(self.key.mistaken if pairs else ()):
            if all(trial.mistaken[n].agrees(result) for result, trial in pairs):
                yield mistake
        for shapes in sizes if len(sizes := {trial.shapes for trial in trials}) > 1 else ():
            with contextlib.suppress(Unreadable):
                if typed.is_right([trial for trial in trials if trial.shapes == shapes]):
                    yield FIXED_SIZE
        if pairs and all(trial.target.fits(result) for result, trial in pairs):
            yield from _misscaled(pairs)
        if pairs and all(trial.target.agrees(result.T) for result, trial in pairs):
            yield TRANSPOSED
        if any(trials[0].shapes):
            yield from typed.repairs(trials)
        for id_ in pairs[0][1].derived if pairs else ():
            if all(any(each.agrees(result) for each in t.derived.get(id_, ())) for result, t in pairs):
                # Its own words are in the terms of the right formula, which they would give away.
                yield DERIVED[id_].saying(Text("%(title)s.", title=DERIVED[id_].title))


def _misscaled(pairs: list[tuple[Any, Trial]]) -> Iterator[Mistake]:
    """An overflow, or else one factor by which every result is off."""
    keys = np.concatenate([trial.target.value.ravel() for _result, trial in pairs])
    got = np.concatenate([result.ravel().repeat(t.target.value.size // result.size) for result, t in pairs])
    ratio = got[largest] / keys[largest] if keys[largest := abs(keys).argmax()] else 0
    if not (finite := np.isfinite(got)).all():
        yield from [OVERFLOW] * Target(keys).agrees(np.where(finite, got, keys))
    elif abs(ratio) > AGREEMENT and Target(ratio * keys).agrees(got):
        yield SIGN if abs(ratio + 1) < AGREEMENT else FACTOR


class _Typed:
    """A program, which is interpreted anew only where no earlier run can be repeated."""

    def __init__(
        self,
        program: Program,
        name: str,
        small: Mapping[float, str | float],
        mended: Mapping[Any, ast.AST] | None = None,
    ) -> None:
        self._program, self._name, self._small, self._mended = program, name, small, mended
        self._runs: dict[tuple[str, ...], list[Interpreter]] = {}
        self._doubts: set[str] = set()
        # A long program is tried on fewer values, so that marking it stays quick.
        self.most_trials = MAX_OPERATIONS

    def result(self, trial: Trial, unusual: tuple[str, ...] = ()) -> Any:
        runs = self._runs.setdefault(unusual, [])
        for run in runs:
            if (result := run.again(trial.inputs)) is not None:
                return result
        run, result = self._interpreted(trial, unusual)
        if run.has_false_guard():
            return self.result(trial, (*unusual, "guards"))
        runs.append(run)
        return result

    def _interpreted(self, trial: Trial, unusual: tuple[str, ...]) -> tuple[Interpreter, Any]:
        """`I` is the identity matrix of the first size that fits."""
        has_identity = "I" in self._program.text and "I" not in trial.inputs
        sizes = list(
            dict.fromkeys(
                n for n in sum(trial.shapes, trial.target.shape) if has_identity and n <= MAX_IDENTITY
            )
        )
        while True:
            run = Interpreter(trial.inputs, self._name, unusual, self._mended, self._small)
            run.names |= {"I": Constant(np.eye(sizes.pop(0)))} if sizes else {}
            try:
                return run, run.result(self._program)
            except CodeFails:
                if not sizes:
                    raise
            finally:
                self._doubts |= run.doubts
                self.most_trials = min(self.most_trials, max(4, MAX_OPERATIONS // (run.operations + 1)))

    def is_right(self, trials: list[Trial], readings: Sequence[tuple[str, ...]] = _READINGS) -> bool:
        """Where the program can be read in two ways, either will do."""
        for unusual in readings:
            with contextlib.suppress(CodeFails):
                tried = (trial for n, trial in enumerate(trials) if n < self.most_trials)
                if self._doubts >= {*unusual} and all(
                    t.target.agrees(self.result(t, unusual)) for t in tried
                ):
                    return True
        return False

    def repairs(self, trials: list[Trial]) -> Iterator[Mistake]:
        """A habit shows wherever it can, so its changes are first tried together."""
        changes = [change for node in syntax.walk(self._program.module) for change in _changes(node)]
        habits = ([each for each in changes if each.habit == habit] for habit in _HABITS)
        tries = [*(habit for habit in habits if len(habit) > 1), *([change] for change in changes)]
        for together in tries[:MAX_REPAIRS]:
            mended = {each.node: type(each.node)(**vars(each.node) | each.fields) for each in together}
            with contextlib.suppress(Unreadable):
                if _Typed(self._program, self._name, self._small, mended).is_right(trials, _READINGS[:3]):
                    yield together[0].mistake


class _Change(NamedTuple):
    mistake: Mistake
    node: ast.AST
    fields: dict[str, Any]
    habit: str = ""


def _changes(node: ast.AST) -> Iterator[_Change]:
    """Each mistake that may have been made at this node, with the fields that would mend it."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.MatMult | syntax.Beside):
        if ast.Constant not in (type(node.left), type(node.right)):
            if isinstance(node.op, ast.Mult):
                yield _Change(ENTRYWISE, node, {"op": ast.MatMult()}, "star")
            else:
                yield _Change(ENTRYWISE, node, {"op": ast.Mult()})
        for side in () if isinstance(node.op, ast.Mult) else ("left", "right"):
            yield _Change(TRANSPOSED, node, {side: ast.Attribute(getattr(node, side), "T", ast.Load())})
    if isinstance(node, ast.Call):
        name = syntax.called_name(node)
        for n in range(len(node.args)) if name in ("dot", "matmul") else ():
            turned = ast.Attribute(node.args[n], "T", ast.Load())
            yield _Change(TRANSPOSED, node, {"args": [*node.args[:n], turned, *node.args[n + 1 :]]})
        if name in _ALONG_AN_AXIS:
            yield from _changes_of_axis(node, can_keep=name != "softmax")


def _changes_of_axis(call: ast.Call, can_keep: bool) -> Iterator[_Change]:
    arrays = int(isinstance(call.func, ast.Name))
    options = {keyword.arg: keyword.value for keyword in call.keywords}
    axis = options.pop("axis", None) or options.pop("dim", None) or next(iter(call.args[arrays:]), None)
    kept = [ast.keyword("keepdims", ast.Constant(True))] * (
        can_keep and not {"keepdims", "keepdim"} & {*options}
    )
    if kept and axis:
        yield _Change(NO_KEEPDIMS, call, {"keywords": [*call.keywords, *kept]}, "axis dropped")
    # Over all the entries, a sum is one number, and needs no axis kept.
    others = [*itertools.starmap(ast.keyword, options.items()), *kept * (axis is None)]
    for other, habit, same in ((0, "rows", ("0",)), (-1, "columns", ("1", "-1"))):
        if not axis or syntax.quoted(axis) not in same:
            along = [*others, ast.keyword("axis", ast.Constant(other))]
            yield _Change(OTHER_AXIS, call, {"args": call.args[:arrays], "keywords": along}, habit)
