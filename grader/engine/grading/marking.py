"""From the account of each part to its verdict and its credit."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence

from grader.engine.expressions import Evaluation, Precision
from grader.engine.grading.accounts import Account, Accounts
from grader.engine.grading.comparison import Expected
from grader.engine.grading.evidence import forget_lucky_mistakes, shows_work
from grader.engine.kinds import Choice
from grader.engine.parsing import Entries
from grader.engine.results import Mark, Result, Verdict
from grader.engine.steps import Step
from grader.language import Text, _

IMPRECISE_CREDIT = 0.5
REPEATED_CREDIT = 0.5

FOLLOWS = _("The earlier error is not counted again.")
WRONG_ENTRIES = _("This is not right. Work the step again, one entry at a time.")
WRONG = _("This is not right.")
UNEARNED = _("This rests on an earlier answer that shows no working, so it earns no credit.")


def mark(
    parts: Sequence[tuple[Step, Expected]],
    answers: Mapping[str, Entries],
    key: Evaluation,
    hidden: Container[int],
    follow_through: float,
) -> Result:
    """`parts` holds each answered step, in order, with its key."""
    near = [expected.near(answers[step.name]) for step, expected in parts]
    if all(map(all, near)):
        return Result({name: _full("correct", 1, answer) for name, answer in answers.items()})
    accounts = Accounts(key, answers, hidden)
    for (step, expected), right in zip(parts, near, strict=True):
        accounts.add(step, expected, right)
    if not (works := shows_work(found := list(accounts.found.values()), key)):
        forget_lucky_mistakes(found)
    marks, made = {}, set[str]()
    for name, account in accounts.found.items():
        marks[name] = _mark(account, answers[name], key.precision, follow_through, works, made)
        if account.misconception:
            made.add(account.misconception.mistake.id)
    return Result(marks, any(a.hits != a.right or a.shortened == "own" for a in accounts.found.values()))


def _mark(
    account: Account, typed: Entries, precision: Precision, follow_through: float, works: bool, made: set[str]
) -> Mark:
    """`works` says whether the submission shows work, and `made` holds the misconceptions seen so far."""
    step, hits, read_as = account.step, account.hits, typed.to_json()
    if all(account.right):
        return _full("correct", 1, typed)
    if account.shortened == "key":
        return _full("imprecise", IMPRECISE_CREDIT, typed, _too_few(precision))
    if all(hits) or account.shortened or (account.is_filler and any(s.is_filler for s in account.sources)):
        if not works or account.is_filler:
            return Mark("incorrect", 0, read_as, None, UNEARNED, account.right)
        if account.shortened:
            return _full("imprecise", min(IMPRECISE_CREDIT, follow_through), typed, _too_few(precision))
        return _full("follow_through", follow_through, typed, FOLLOWS)

    earns = works and not account.is_filler
    shown = hits if earns and account.answer is typed else account.right
    if diagnosis := account.misconception:
        id_ = diagnosis.mistake.id
        again = earns and id_ in made and not account.is_copy and not isinstance(step.kind, Choice)
        return Mark("incorrect", REPEATED_CREDIT * again, read_as, id_, diagnosis.message(step), shown)
    credits = (1 if right else follow_through * hit for right, hit in zip(account.right, hits, strict=True))
    share = sum(credits) / len(hits) if earns else 0
    if slip := account.slip:
        return Mark("incorrect", share, read_as, slip.id, slip.message, shown)
    message = WRONG_ENTRIES if step.kind.rounded and len(hits) > 1 else WRONG
    return Mark("incorrect", share, read_as, None, message, shown)


def _full(verdict: Verdict, credit: float, typed: Entries, message: Text | None = None) -> Mark:
    return Mark(verdict, credit, typed.to_json(), None, message, [True] * len(typed.values))


def _too_few(precision: Precision) -> Text:
    if precision.significant:
        return _(
            "The working is right, but with too few digits. Keep %(figures)s significant figures.",
            figures=precision.digits,
        )
    return _(
        "The working is right, but with too few decimals. Keep %(decimals)s decimal places.",
        decimals=precision.digits,
    )
