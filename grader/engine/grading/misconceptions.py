"""Where misconceptions lead: those of a step itself, and those carried through steps with no answer."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from grader.engine.expressions import Evaluation, Expression
from grader.engine.grading.comparison import Expected, distance
from grader.engine.kinds import Choice
from grader.engine.mistakes import Mistake
from grader.engine.parsing import Entries
from grader.engine.steps import Misconception, Step
from grader.language import Text, _

# The search grows with the square of the unanswered steps, and past this many a match would be chance.
MAX_UNSEEN = 40


class Diagnosis(NamedTuple):
    """A mistake, the step where it is made, and the node and evaluation that give what it leads to."""

    mistake: Mistake
    made_at: Step
    node: Expression
    evaluation: Evaluation

    @property
    def value(self) -> Any:
        return self.evaluation.value(self.node)

    def message(self, shown_at: Step) -> Text:
        if self.made_at is shown_at:
            return self.mistake.message
        return _(
            "This seems to go back to an earlier step, %(step)s. %(explanation)s",
            step=self.made_at.label,
            explanation=self.mistake.message,
        )


def diagnose(step: Step, unseen: Sequence[Step], evaluation: Evaluation, answer: Entries) -> Diagnosis | None:
    """The nearest misconception that gives the answer. Declared ones come before derived ones."""
    least = distance(step.kind, evaluation.value(step), answer)

    def nearest(candidates: Iterable[Diagnosis]) -> Diagnosis | None:
        best, gap = None, least
        for diagnosis in candidates:
            if (own := distance(step.kind, diagnosis.value, answer)) < gap:
                best, gap = diagnosis, own
        return best if best and all(Expected(step.kind, best.node, best.evaluation).hits(answer)) else None

    declared = [*direct(step, step.declared, evaluation), *carried(step, unseen, evaluation)]
    return nearest(declared) or nearest(direct(step, step.derived, evaluation))


def direct(step: Step, misconceptions: Iterable[Misconception], evaluation: Evaluation) -> list[Diagnosis]:
    return [Diagnosis(mistake, step, result, evaluation) for mistake, result in misconceptions]


def carried(step: Step, unseen: Sequence[Step], evaluation: Evaluation) -> Iterator[Diagnosis]:
    """What `step` gives after a mistake in the unanswered steps that lead to it, made once or throughout."""
    # With so few options, any mistake at all would seem to explain a wrong choice.
    if not unseen or isinstance(step.kind, Choice) or len(unseen) > MAX_UNSEEN:
        return
    habits: dict[str, dict[str, tuple[Step, Misconception]]] = {}
    for source in unseen:
        for found in source.usual:
            if not found.mistake.undo:
                yield from _carry(step, [(source, found)], evaluation)
                if source.mistakes:
                    habits.setdefault(found.mistake.id, {})[source.name] = source, found
    for found in step.declared:
        habits.get(found.mistake.id, {})[step.name] = step, found
    for places in habits.values():
        if len(places) > 1:
            yield from _carry(step, places.values(), evaluation)


def _carry(step: Step, plan: Iterable[tuple[Step, Misconception]], before: Evaluation) -> Iterator[Diagnosis]:
    evaluation, first = before, None
    for place, (mistake, result) in plan:
        if (value := evaluation.value(result)) is None:
            continue
        # Nothing can be carried on from a result of the wrong shape.
        if place is not step and np.shape(value) != np.shape(before.value(place)):
            return
        if not first:
            # Up to the first mistake, all is as it was.
            evaluation = before.afresh()
            evaluation.values |= {id_: known for id_, known in before.values.items() if id_ < place.id}
            evaluation.values[result.id] = value
        evaluation.replace(place, result)
        first = first or Diagnosis(mistake, place, step, evaluation)
    if first:
        yield first
