"""Whether a submission shows work on this variant's numbers. It is decided once, for all its parts."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from grader.engine.expressions import Evaluation
from grader.engine.grading.accounts import Account
from grader.engine.kinds import Choice
from grader.engine.numerals import plain

# One part shows work if numbers written blind would do as well less often than this.
BY_LUCK = 1 / 25
# About how many values the slips of one entry, and the misconceptions of one step, can give.
SLIPS_TRIED, MISCONCEPTIONS_TRIED = 10, 4
# How often a number in a neighbour's variant is the same, at most.
SAME_GIVEN = 1 / 4


class Evidence(NamedTuple):
    """What one part says: its entries for and against, and how often luck would give those that are for."""

    good: float = 0
    bad: float = 0
    chance: float = 1
    # The same for this part alone, given all the ways in which it could have been found good.
    luck: float = 1


def shows_work(accounts: Sequence[Account], key: Evaluation) -> bool:
    """Either one part is too good to be luck, or half of all the entries that need the givens are good."""
    accounts = [account for account in accounts if not isinstance(account.step.kind, Choice)]
    if _is_one_number(accounts):
        return False
    found = []
    for account in accounts:
        found.append(evidence := _evidence(account, key))
        if evidence.luck <= BY_LUCK:
            return True
    return sum(e.good - e.bad for e in found) >= 0 and math.prod(e.chance for e in found) <= 0.1


def forget_lucky_mistakes(accounts: Sequence[Account]) -> None:
    """For a submission with no work. Some mistake leads from one made-up number to nearly any other."""
    named = [a for a in accounts if (a.misconception or a.slip) and not isinstance(a.step.kind, Choice)]
    for account in named if named and _is_one_number(accounts) else filter(_may_be_luck, named):
        account.misconception = account.slip = None


def _may_be_luck(account: Account) -> bool:
    chances = (_chance(value, account, False) for value in set(account.answer.values))
    return not account.goes_on_rightly and math.prod(chances) * MISCONCEPTIONS_TRIED >= BY_LUCK


def _is_one_number(accounts: Sequence[Account]) -> bool:
    """In every box, unless one misconception gives them all, as when 4-4-4-4 has its biases left out."""
    everywhere = [v for a in accounts if not isinstance(a.step.kind, Choice) for v in a.answer.values]
    if len(everywhere) <= 2 or len(set(everywhere)) > 1:
        return False
    causes = {a.misconception.mistake.id if a.misconception else None for a in accounts if not all(a.hits)}
    return len(causes) != 1 or None in causes


def _evidence(account: Account, key: Evaluation) -> Evidence:
    givens = [np.ravel(key.value(given)).tolist() for given in account.givens if not given.is_fixed]
    needed, hits = _numbers_needed(account, givens), account.hits
    explained = bool(needed and (account.misconception or account.slip or account.shortened))
    if not needed:
        # It follows from the student's own values alone, so only a key that does not says anything.
        hits = [right and not follows for right, follows in zip(account.right, account.follows, strict=True)]
        if not any(hits):
            return Evidence()
    missed = hits.count(False)
    # Zeros and copies take no arithmetic. Equal values of one's own give equal results, which are one guess.
    guessable = (0, 1) if account.step.whole and len(hits) == 1 else (0,)
    pairs = zip(account.answer.values, hits, strict=True)
    values = [value for value, hit in pairs if value not in guessable and (hit or explained)]
    guesses = set(values) if account.sources else values
    if account.is_copy or account.is_filler or not guesses:
        return Evidence(bad=missed, chance=1 / 3 if all(account.right) else 1)

    is_coarse = sum(map(len, givens)) > 3 and all(
        n % 1 == 0 and abs(n) < 10 for numbers in givens for n in numbers
    )
    chances = [_chance(value, account, is_coarse) for value in guesses]
    confirmed = (needed or math.inf) * (1 if explained else 1 - missed / len(hits))
    good, bad, tries = min(len(guesses), confirmed), 0.0, 1.0
    if account.slip:
        slipped = 1 if account.slip.id == "miscopied" else min(missed, 30)
        # An entry with a slip counts as half; or not at all, where some slip would give nearly any value.
        bad = slipped / 2 if max(chances) * SLIPS_TRIED <= 0.5 else slipped
        good, tries = good - bad, (SLIPS_TRIED * len(hits) ** 0.5) ** slipped
    elif account.misconception:
        tries = MISCONCEPTIONS_TRIED
        # Some misconception or other gives many a small count.
        good /= 2 if math.prod(chances) * tries > 1 / 4 else 1
    elif not explained:
        bad, tries = missed, min(math.comb(len(hits), missed), 10**9)
    # However many digits it has, an entry is right on a neighbour's sheet if their givens are the same.
    return Evidence(good, bad, math.prod(chances), max(math.prod(chances), SAME_GIVEN**confirmed) * tries)


def _numbers_needed(account: Account, givens: list[list[float]]) -> float:
    """How many of this variant's numbers go into the part. A mask, or a label of 0 or 1, can be guessed."""
    if account.sources and all(map(_is_known_by_heart, account.sources)):
        return 0
    unguessable = [ns for ns in givens if -math.inf not in ns and (len(ns) > 4 or not {0, 1, -1} >= set(ns))]
    # A large whole number is as hard to guess as several small ones.
    count = sum(
        math.log(abs(n), 4) if n % 1 == 0 and abs(n) > 4 else 1 for numbers in unguessable for n in numbers
    )
    # A first step has only the variant to come from, even where its formula does not show that.
    return count if account.sources or count else math.inf


def _is_known_by_heart(account: Account) -> bool:
    """What an activation gives for a made-up z of zero or a hundred, which leaves hardly any arithmetic."""
    is_function = account.step.expression.operation.rounds_inside and account.step.sources
    return bool(is_function) and not all(account.right) and {0, 0.5, 1, -1} >= set(account.answer.values)


def _chance(value: object, account: Account, is_coarse: bool) -> float:
    """Of hitting this value blind. Givens that are all small whole numbers lead to few different values."""
    if not isinstance(value, int | float):
        return 1 / 10
    if not account.step.kind.rounded:
        return 1 / max(abs(value), 5)
    return 1 / 8 if is_coarse else 1 / (3 * 10.0 ** min(max(len(plain(value).partition(".")[2]), 1), 3))
