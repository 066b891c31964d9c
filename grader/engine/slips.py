"""Where known mistakes lead: those of a step itself, and those carried through steps with no answer."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator
from typing import Any, NamedTuple

import numpy as np

from grader.engine.kinds import AnyThatWorks, Choice
from grader.engine.steps import Mistake, Step, bare

# The search grows with the square of the unanswered steps, and past this many a match would be chance.
MAX_UNSEEN = 40


class Slip(NamedTuple):
    mistake: Mistake
    made_at: Step
    # The value that it gives at the step where it shows.
    value: Any


def own_slips(step: Step, earlier: Callable[[Step], Any], unit: float) -> Iterator[Slip]:
    for mistake in step.mistakes:
        if (value := step.run(earlier, unit, mistake.compute)) is not None:
            yield Slip(mistake, step, value)


def carried_slips(
    step: Step, earlier: Callable[[Step], Any], unit: float, answered: Container[Step]
) -> Iterator[Slip]:
    """What `step` gives after a mistake in the unanswered steps that lead to it, made once or throughout."""
    if isinstance(step.kind, Choice):
        # With so few options, any mistake at all would seem to explain a wrong pick.
        return
    unseen = _unanswered_before(step, answered)
    if len(unseen) > MAX_UNSEEN:
        return
    habits: dict[str, dict[Step, Mistake]] = {}
    for source in unseen:
        for mistake in source.mistakes:
            if not mistake.undo and not isinstance(source.kind, AnyThatWorks):
                habits.setdefault(mistake.id, {})[source] = mistake
    repeatable = {mistake.id: mistake for mistake in step.mistakes}
    for id_, places in habits.items():
        throughout = places | ({step: repeatable[id_]} if id_ in repeatable else {})
        plans = [{place: mistake} for place, mistake in places.items()]
        for plan in [*plans, throughout] if len(throughout) > 1 else plans:
            if slip := _carry([*unseen, step], plan, earlier, unit):
                yield slip


def _carry(
    steps: list[Step], plan: dict[Step, Mistake], earlier: Callable[[Step], Any], unit: float
) -> Slip | None:
    values: dict[Step, Any] = {}

    def so_far(source: Step) -> Any:
        return values[source] if source in values else earlier(source)

    first: Step | None = None
    for step in steps:
        value = step.run(so_far, unit, plan[step].compute) if step in plan else None
        if value is not None:
            # Nothing can be carried on from a result of the wrong shape.
            if step is not steps[-1] and np.shape(bare(value)) != np.shape(bare(earlier(step))):
                return None
            first = first or step
            values[step] = value
        elif first:
            values[step] = step.run(so_far, unit)
    return Slip(plan[first], first, values[steps[-1]]) if first else None


def _unanswered_before(step: Step, answered: Container[Step]) -> list[Step]:
    """In an order in which they can be run."""
    found: dict[Step, None] = {}

    def visit(later: Step) -> None:
        for source in later.sources:
            if source not in answered and source not in found:
                visit(source)
                found[source] = None

    visit(step)
    return list(found)
