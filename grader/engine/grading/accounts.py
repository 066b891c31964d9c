"""The best account of each entry: right, right for the student's own values, explained, or unexplained."""

from __future__ import annotations

import math
import operator
from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np

from grader.engine.expressions import Evaluation, Expression, ExpressionError, Given, Precision
from grader.engine.grading.comparison import SLACK, Expected
from grader.engine.grading.misconceptions import Diagnosis, diagnose
from grader.engine.grading.slips import Slip, find_slip
from grader.engine.parsing import Entries
from grader.engine.steps import Step

FEWEST_DECIMALS = 2
# In units of the last place. No drawn question has a tolerance near this.
FAR = 100
# A step may be impossible on a student's own values, as when it divides by their zero.
IMPOSSIBLE = (ArithmeticError, LookupError, ValueError, ExpressionError)


@dataclass(slots=True)
class Account:
    step: Step
    answer: Entries
    # The answered steps that it is worked from, and the givens.
    sources: list[Account]
    givens: list[Given]
    # For each entry: whether it is right for the key, and whether for the student's own earlier values.
    right: list[bool]
    follows: list[bool]
    misconception: Diagnosis | None = None
    slip: Slip | None = None
    # Whether too few decimals explain it, from the "key" or from the student's "own" values.
    shortened: str | None = None
    # Made-up zeros, one number in every box, or what follows from those.
    is_filler: bool = False
    # Whether it only repeats a given or an earlier step.
    is_copy: bool = False
    # What the account gives, with all its digits.
    unrounded: Any = None

    @property
    def hits(self) -> list[bool]:
        return [*map(operator.or_, self.right, self.follows)]

    @property
    def goes_on_rightly(self) -> bool:
        """Whether all that it is worked from is right."""
        return all(all(source.right) for source in self.sources)


class Accounts:
    """Goes through the answers in the order of the steps, each time going on from what the student wrote."""

    def __init__(self, key: Evaluation, answers: Mapping[str, Entries], hidden: Container[int]) -> None:
        self.key, self.own, self.answers, self.hidden = key, key.afresh(), answers, hidden
        self.found: dict[str, Account] = {}
        # Turns later answers back, once a result has been laid out the wrong way round.
        self.undo: Any = None

    def add(self, step: Step, key: Expected, near: list[bool]) -> None:
        """`near` says which entries are the key's, rounded."""
        answered, unseen, givens = step.dependencies(self.answers)
        sources, answer = [self.found[source.name] for source in answered], self.answers[step.name]
        account = Account(step, answer, sources, givens, near, [False] * len(near))
        evaluation = self.own if sources else self.key
        try:
            self._explain(account, key, evaluation, unseen)
        except IMPOSSIBLE:
            if account.goes_on_rightly:
                raise
            account.right = key.hits(answer)
        self.found[step.name] = account
        value = step.kind.value(account.answer)
        if np.shape(value) == np.shape(self.key.value(step)):
            # They may have gone on with more digits than they wrote.
            error = self.key.precision.unit(value) + np.zeros(value.shape) if step.kind.rounded else None
            self.own.override(step, value, error)

    def _explain(
        self, account: Account, key: Expected, evaluation: Evaluation, unseen: Sequence[Step]
    ) -> None:
        step, answer = account.step, account.answer
        account.is_copy = _is_copy(step, answer, evaluation)
        if all(account.right) and account.goes_on_rightly:
            account.follows = account.right
            return
        own = Expected(step.kind, step, evaluation) if account.sources else key
        if own is not key and own.units and not math.isfinite(sum(own.entries.values)):
            own = Expected(step.kind, step, evaluation := _with_unwritten_digits(evaluation, account.sources))
        account.unrounded = evaluation.value(step)
        account.right, account.follows = self._compare(account, key, own, answer)
        if not all(account.hits):
            self._allow_for_layout(account, key, own)
            self._allow_for_miscopying(account, own, answer)
            answer = account.answer
        if any(source.is_filler for source in account.sources):
            account.is_filler = all(account.hits) and not all(account.right)
            account.follows = [False] * len(account.right)
        if all(account.hits) or account.is_filler:
            return

        account.misconception = diagnose(step, unseen, evaluation, answer)
        if not account.misconception and (fewer := self._fewer_digits(account)):
            self._try_fewer_digits(account, key, unseen, fewer)
        if diagnosis := account.misconception:
            account.unrounded = diagnosis.value
            account.is_copy &= diagnosis.made_at is step and only_picks(diagnosis.node.operands[0])
            if undo := diagnosis.mistake.undo:
                self.undo, account.answer = undo, step.kind.entries(undo(step.kind.value(answer)))
        elif step.is_arithmetic and not account.shortened:
            self._look_for_slip(account, own)

    def _look_for_slip(self, account: Account, own: Expected) -> None:
        """Zeros, or one number in every box, are filler unless a single slip gives them."""
        values, slip = account.answer.values, None
        wrong = [n for n, hit in enumerate(account.hits) if not hit]
        is_zero = all(abs(value) < unit for value, unit in zip(values, own.units or repeat(1), strict=False))
        if account.answer.shape == own.entries.shape and not (is_zero and len(values) > 1):
            slip = find_slip(account.step, own, account.answer, wrong, self._is_seen)
        if not slip or (len(wrong) > 1 and slip.id != "miscopied"):
            account.is_filler = is_zero or (len(set(values)) == 1 and len(wrong) > 1)
        account.slip = None if account.is_filler else slip

    def _allow_for_layout(self, account: Account, key: Expected, own: Expected) -> None:
        """Once a result has been laid out the wrong way round, later ones may be too."""
        step, answer = account.step, account.answer
        if self.undo and len(answer.shape) == 2:
            turned = step.kind.entries(self.undo(step.kind.value(answer)))
            hits = [a or b for a, b in zip(key.hits(turned), own.hits(turned), strict=True)]
            if sum(hits) > sum(account.hits):
                account.answer, account.right, account.follows = turned, [False] * len(hits), hits

    def _allow_for_miscopying(self, account: Account, own: Expected, answer: Entries) -> None:
        """A given that was miscopied in an earlier step may be used again as it was copied."""
        step = account.step
        slips = [earlier.slip for earlier in self.found.values() if earlier.slip]
        for number, value in (misreading for slip in slips for misreading in slip.misreadings):
            [given] = number.inputs
            if any(given is used for used in account.givens):
                numbers, misread = np.array(self.key.value(given)), own.evaluation.afresh()
                numbers[number.options.get("at", ())] = value
                misread.override(given, numbers[()])
                with suppress(*IMPOSSIBLE):
                    if sum(hits := Expected(step.kind, step, misread).hits(answer)) > sum(account.hits):
                        account.follows = hits

    def _compare(
        self, account: Account, key: Expected, own: Expected, answer: Entries
    ) -> tuple[list[bool], list[bool]]:
        follows = own.hits(answer)
        if own is key:
            return follows, follows
        if not account.goes_on_rightly:
            # What follows from a wrong value, and is far from the key, needs no bound on the key.
            is_far = all(follows) and not all(key.near(answer, FAR))
            return account.right if is_far else key.hits(answer), follows
        # The earlier steps are written down and right, so only the rounding that they leave open counts.
        # What follows exactly from them is right too, as where a z of 0.00004 is written as 0.
        hits, close = own.near(answer), key.near(answer, 1 + SLACK)
        doubtful = [n for n, hit in enumerate(hits) if not hit and (follows[n] or close[n])]
        right = key.hits(answer) if doubtful else []
        for n in doubtful:
            hits[n] = right[n]
        return hits, hits

    def _is_seen(self, node: Expression) -> bool:
        return node.name in self.answers if isinstance(node, Step) else node.id not in self.hidden

    def _fewer_digits(self, account: Account) -> Precision | None:
        """The precision that was kept, if every entry that missed has fewer digits than asked."""
        asked = self.key.precision
        if not account.step.kind.rounded or not account.answer.digits or not any(account.answer.values):
            return None
        digits = zip(_digits(account.answer, asked), account.hits, strict=True)
        missed = [count for count, hit in digits if not hit]
        # Beside 0.57, in this part or another, a typed 0.6 is 0.60.
        typed = [count for answer in self.answers.values() for count in _digits(answer, asked)]
        fewest = max(FEWEST_DECIMALS, min(missed))
        if max(*missed, fewest) >= asked.digits or max(typed) < FEWEST_DECIMALS:
            return None
        return Precision(int(fewest), asked.significant)

    def _try_fewer_digits(
        self, account: Account, key: Expected, unseen: Sequence[Step], fewer: Precision
    ) -> None:
        step, answer = account.step, account.answer
        if answer.shape != key.entries.shape:
            return
        rough = self.key.afresh(fewer)
        for source in account.sources:
            if source.step.id in self.own.overridden:
                rough.override(source.step, self.own.value(source.step))
        hits = zip(account.hits, Expected(step.kind, step, rough).hits(answer), strict=True)
        if _is_shortened(answer, key):
            account.shortened = "key"
        elif all(fine or coarse for fine, coarse in hits):
            from_key = all(all(s.right) or s.shortened == "key" for s in account.sources)
            account.shortened = "key" if from_key else "own"
        else:
            account.misconception = diagnose(step, unseen, rough, answer)


def _with_unwritten_digits(own: Evaluation, sources: Sequence[Account]) -> Evaluation:
    """A probability written as 0 or 1 has digits that were not written, so its logarithm exists."""
    nudged = own.afresh()
    for source in sources:
        if source.step.kind.rounded:
            written, error = own.value(source.step), own.error(source.step)
            value = np.nextafter(written, 0.5)
            if np.shape(source.unrounded) == written.shape and source.unrounded is not None:
                gap = abs(source.unrounded - written)
                value = np.where((gap > 0) & (gap <= own.precision.unit(written)), source.unrounded, value)
            nudged.override(source.step, value, error)
    return nudged


def _digits(answer: Entries, asked: Precision) -> list[float]:
    """The decimal places, or the figures, typed in each entry. A fraction has them all."""
    return [
        math.inf if places is None else places + (_magnitude(value) if asked.significant else 0)
        for value, places in zip(answer.values, answer.places, strict=False)
    ]


def _magnitude(value: float) -> int:
    return math.floor(math.log10(abs(value))) + 1 if value else 0


def _is_shortened(answer: Entries, key: Expected) -> bool:
    """Whether each entry is the key, rounded or cut off where the student stopped."""
    asked = key.evaluation.precision
    rows = zip(
        answer.values,
        _digits(answer, asked),
        key.entries.values,
        key.tolerance or (),
        key.units or (),
        strict=True,
    )
    for typed, digits, value, tolerance, unit in rows:
        last = unit * 10.0 ** (asked.digits - min(max(digits, FEWEST_DECIMALS), asked.digits))
        # Cutting off takes away less than a unit, and rounding adds at most half of one.
        room = last - unit if abs(typed) < abs(value) else last / 2 * (last > unit)
        if abs(typed - value) > tolerance + room:
            return False
    return True


def only_picks(formula: Expression) -> bool:
    """Whether a formula does no arithmetic, as far as can be seen."""
    return all(
        n.operation.picks or n.known_shape is None or not n.operands or isinstance(n, Step)
        for n in formula.nodes
    )


def _is_copy(step: Step, answer: Entries, evaluation: Evaluation) -> bool:
    if not step.is_arithmetic:
        return False
    for node in step.expression.inputs:
        value = evaluation.value(node)
        if getattr(value, "size", 0) == len(answer.values) and value.ravel().tolist() == answer.values:
            return True
    return False
