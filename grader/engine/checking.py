"""Tests a template over many seeds, for its author."""

from __future__ import annotations

import json
import re
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from grader.engine.generation.configured import Configured
from grader.engine.grading.accounts import only_picks
from grader.engine.grading.marking import UNEARNED
from grader.engine.kinds import Choice, Count
from grader.engine.mistakes import SLIPS
from grader.engine.simulation import HABITS, blind_sheets, possible_mistakes, with_slip, work_through
from grader.engine.steps import Step
from grader.engine.template import Template
from grader.engine.variant import Variant
from grader.errors import Refusal, TemplateError

# Different variants that a template needs with its default settings, and with any others.
ENOUGH_BY_DEFAULT = 10_000
ENOUGH_OTHERWISE = 500
# The share of the marks that a blind sheet may earn beyond what it hits, and of slips that may be misjudged.
MOST_UNEARNED = 0.07


class Problem(NamedTuple):
    seed: int | None
    problem: str
    detail: str = ""


def check(
    template: Template, params: Mapping[str, Any], seeds: Iterable[int], show: Callable[[Variant], object]
) -> list[Problem]:
    """The first seed at which each problem shows. `show` renders a variant, so that its TeX is tried too."""
    try:
        configured = template.configure(params)
    except Refusal as refusal:
        return [Problem(None, str(refusal.message))]
    except Exception as error:
        return [_crash(0, error)]
    problems: dict[str, Problem] = {}
    givens, tally = [], _Tally()
    pinned_down = params.keys() - {"difficulty"}
    # A mistake that the settings hide is left out. One that the template itself hides is its fault.
    hidden = {(flaw.part, flaw.what) for flaw in configured.unavoidable} if pinned_down else set()
    for seed in seeds:
        try:
            variant = configured.draw(seed)
            # A formula is the same for every student.
            if not any(part.using for part in variant.parts):
                givens.append(json.dumps(variant.given, sort_keys=True))
            _check_values(variant)
            show(variant)
            found = [Problem(seed, *problem) for problem in _problems(configured, variant, seed, hidden)]
            tally.add(variant, seed)
        except Exception as error:
            found = [_crash(seed, error)]
        for problem in found:
            problems.setdefault(problem.problem, problem)
    by_default = all(configured.settings[name] == field.default for name, field in template.settings.items())
    if not pinned_down and _too_few(givens, ENOUGH_BY_DEFAULT if by_default else ENOUGH_OTHERWISE):
        detail = f"{len(set(givens))} different ones in {len(givens)} draws"
        problems["few"] = Problem(None, "too few distinct variants", detail)
    return [*problems.values(), *tally.problems()]


def _check_values(variant: Variant) -> None:
    for step in variant.steps:
        value = variant.value(step)
        if type(step.kind) is Choice and value not in step.kind.options:
            raise TemplateError(f"{step.name} gives {value!r}, which is not one of its options.")
        if isinstance(step.kind, Count) and np.any(np.asarray(value, float) % 1):
            raise TemplateError(f"{step.name} is a Count, but gives {value}.")


def _problems(
    configured: Configured, drawn: Variant, seed: int, hidden: set[tuple[str, str]]
) -> Iterator[tuple[str, str]]:
    record = json.loads(json.dumps(drawn.record()))
    if configured.draw(seed).record() != record:
        yield "the same seed gives another variant", "take every random number from draw"
    # Marking works from the stored record, so that is what is tested.
    variant = configured.template.pin(record["given"], record["decimals"], record.get("figures"))
    for part, mark in variant.grade(drawn.key).parts.items():
        if mark.verdict != "correct":
            yield f"the key of {part} fails its own marking", f"it is {mark.verdict}"
    yield from _honest_work(variant)
    yield from _mistakes(variant, seed, hidden)


def _honest_work(variant: Variant) -> Iterator[tuple[str, str]]:
    for habit in HABITS:
        answers = work_through(variant, habit) or {}
        for part, mark in variant.grade(answers).parts.items():
            if mark.verdict != "correct":
                detail = f"a student who {habit.description} writes {answers[part]}"
                yield f"honest rounding loses marks at {part}", detail


def _mistakes(variant: Variant, seed: int, hidden: set[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    for n, (step, found) in enumerate(possible_mistakes(variant)):
        mistake, answers = found.mistake, work_through(variant, HABITS[(seed + n) % 2], (step, found))
        if answers is None or not step.mistakes or (step.name, mistake.id) in hidden:
            continue
        marks = variant.grade(answers).parts
        made = marks.pop(step.name)
        if made.verdict != "incorrect":
            yield f"{mistake.id} goes unseen at {step.name}", f"{answers[step.name]} is {made.verdict}"
        elif made.mistake != mistake.id:
            yield f"{mistake.id} is not named at {step.name}", f"it is taken for {made.mistake}"
        for part, mark in marks.items():
            # Nothing follows from copying alone.
            unearned = mark.message is UNEARNED and only_picks(found.result.expression)
            # A mistake may lead to the logarithm of a negative number, where no student could go on.
            if mark.score < 1 and not unearned and not re.search("nan|inf", str(answers[part])):
                yield f"{mistake.id} at {step.name} also costs {part}", f"{answers[part]} is {mark.verdict}"


class _Tally:
    """Slips and blind sheets. Luck decides any one of them, so they are judged over all the seeds."""

    def __init__(self) -> None:
        self.last: Variant | None = None
        # For each problem, how bad each trial was from 0 to 1, and the worst with its seed.
        self.trials: dict[str, list[tuple[float, int, str]]] = defaultdict(list)

    def add(self, variant: Variant, seed: int) -> None:
        steps = [step for step in variant.asked if step.is_arithmetic]
        if steps:
            self._try_slip(variant, steps[seed % len(steps)], seed)
        for name, sheet in blind_sheets(variant, self.last):
            marks = variant.grade(sheet).parts.values()
            unearned = sum(mark.score for mark in marks if mark.verdict != "correct") / len(marks)
            self.trials[f"{name} earns marks"].append((unearned, seed, f"{sheet} gets {unearned:.2f}"))
        self.last = variant

    def _try_slip(self, variant: Variant, step: Step, seed: int) -> None:
        answers = with_slip(variant, step, seed)
        if answers is None:
            return
        marks = variant.grade(answers).parts
        made = marks.pop(step.name)
        count = len(made.entries or ())
        detail = f"a student who hands in {answers}"
        self.trials[f"a slip goes unseen at {step.name}"].append((made.score == 1, seed, detail))
        costly = made.score < 1 - 1 / max(count, 1) - 1e-9 or any(mark.score < 1 for mark in marks.values())
        # Where it looks like a misconception, it is rightly taken for one.
        if made.mistake is None or made.mistake in SLIPS:
            self.trials[f"a slip at {step.name} costs more than its entry"].append((costly, seed, detail))

    def problems(self) -> Iterator[Problem]:
        for problem, trials in self.trials.items():
            allowed = MOST_UNEARNED * len(trials)
            if sum(badness for badness, _seed, _detail in trials) > allowed + 2 * allowed**0.5 + 1:
                _badness, seed, detail = max(trials, key=lambda trial: trial[0])
                yield Problem(seed, problem, detail)


def _too_few(givens: list[str], wanted: int) -> bool:
    """Whether there are clearly more repeats than `wanted` equally likely variants would give."""
    # For one draw it is zero, which rounding can take below zero.
    expected = max(0, len(givens) - wanted * (1 - (1 - 1 / wanted) ** len(givens)))
    return bool(len(givens) - len(set(givens)) > expected + 3 * expected**0.5 + 2)


def _crash(seed: int, error: Exception) -> Problem:
    if isinstance(error, TemplateError):
        return Problem(seed, "fault in the template", str(error))
    frames = traceback.extract_tb(error.__traceback__)
    ours = str(Path(__file__).parent.parent)
    theirs = [f for f in frames if not f.filename.startswith(ours) and "site-packages" not in f.filename]
    frame = (theirs or frames)[-1]
    place = f"{Path(frame.filename).name}, line {frame.lineno}"
    return Problem(seed, f"crash in {place}", f"{type(error).__name__}: {error}")
