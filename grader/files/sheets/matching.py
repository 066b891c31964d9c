"""Finding which question of a course's set each question on a paper is."""

from __future__ import annotations

import itertools
from contextlib import suppress
from typing import NamedTuple

from grader.engine import Variant
from grader.errors import Refusal
from grader.files.papers import Paper
from grader.records.assignments.models import ProblemSet, SetQuestion
from grader.records.attempts import keys
from grader.sets import Drawn, Source

# How well a printed question fits one of the set's.
_OTHER_WORDS, _SAME_TEMPLATE, _SAME_WORDS = range(3)


class Place(NamedTuple):
    """A pool has one for each question that is picked from it."""

    question: SetQuestion
    # By template, or by wording where every student gets the same question.
    drawn: dict[str, Source]
    fixed: dict[str, str]

    def fit(self, variant: Variant) -> int | None:
        template_id = variant.template.id
        is_fixed = template_id in self.fixed.values()
        if is_fixed and keys.wording(keys.corrected(self.question, variant.record())) in self.fixed:
            return _SAME_WORDS
        return _SAME_TEMPLATE if template_id in self.drawn else _OTHER_WORDS if is_fixed else None


class Match(NamedTuple):
    # In the set's order, each with its index on the paper.
    questions: list[tuple[int, SetQuestion, Drawn]]
    differences: list[str]


class Matcher:
    def __init__(self, problem_set: ProblemSet, set_key: str) -> None:
        self._title, self._key = problem_set.title, set_key
        self._places = [place for each in problem_set.questions for place in [_place(each)] * each.plan.pick]

    def match(self, paper: Paper) -> Match:
        """Refuses a paper of another set. One that names no set is judged by what it asks."""
        title, key = paper.origin.title, paper.origin.key
        if key not in (None, self._key):
            raise Refusal(
                f"This sheet was printed from another problem set, “{title}”. Upload it on that set's page.",
                "file",
            )
        found = self._by_id(paper) if key else self._by_content(paper)
        if not found:
            raise Refusal("This sheet is not for this problem set: none of its questions is here.", "file")
        match = Match([], [] if key or title in (None, self._title) else [f"It was printed as “{title}”."])
        for number, place in enumerate(self._places):
            question = place.question
            if (index := found.get(number)) is None:
                if not question.dropped:
                    match.differences.append(
                        f"The set's question {number + 1} is not on the paper, so it earns nothing."
                    )
                continue
            (variant, points), printed = paper.questions[index], f"Q{paper.numbers[index]}"
            source = place.drawn.get(variant.template.id)
            fit = place.fit(variant)
            params = source.params_to_redraw() if source and fit != _SAME_WORDS else None
            match.questions.append((index, question, Drawn(variant, question.points, params)))
            if fit in (None, _OTHER_WORDS):
                match.differences.append(
                    f"{printed} differs from the set's question {number + 1}. It is marked as printed."
                )
            if points != question.points:
                match.differences.append(
                    f"{printed} was printed with {points:g} points, and now has {question.points:g}."
                )
        for index in sorted(set(range(len(paper.questions))) - set(found.values())):
            match.differences.append(
                f"Q{paper.numbers[index]} is not in the set, so its answers are left out."
            )
        return match

    def _by_id(self, paper: Paper) -> dict[int, int]:
        pairs = itertools.product(enumerate(self._places), enumerate(paper.origin.question_ids))
        return _first_come(
            [(number, index) for (number, place), (index, id_) in pairs if place.question.id == id_]
        )

    def _by_content(self, paper: Paper) -> dict[int, int]:
        """The closest pairs are taken first: by words, then by points, and only then by position."""
        pairs = itertools.product(enumerate(self._places), enumerate(paper.questions))
        closeness = {
            (number, index): (fit, points == place.question.points, number == index)
            for (number, place), (index, (variant, points)) in pairs
            if (fit := place.fit(variant)) is not None
        }
        return _first_come(sorted(closeness, key=closeness.__getitem__, reverse=True))


def _place(question: SetQuestion) -> Place:
    place = Place(question, {}, {})
    for source in question.plan.sources:
        # Its template may have been removed.
        with suppress(Refusal):
            if pinned := source.pinned():
                place.fixed[keys.wording(pinned.record())] = pinned.template.id
            else:
                place.drawn[source.template_id] = source
    return place


def _first_come(pairs: list[tuple[int, int]]) -> dict[int, int]:
    """Each place and each printed question is used once."""
    found: dict[int, int] = {}
    for number, index in pairs:
        if number not in found and index not in found.values():
            found[number] = index
    return found
