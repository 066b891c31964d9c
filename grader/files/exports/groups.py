"""A run regrouped by question, since an LMS picks one variant of each."""

from __future__ import annotations

import hashlib
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import IO, NamedTuple

import orjson

from grader.engine import Part, Variant
from grader.errors import Refusal
from grader.files.papers import Run

MAX_EXPORTED_VARIANTS = 20_000
# Moodle needs its own copy of a figure in each variant.
MAX_EXPORTED_BYTES = 10**9
# The most boxes in one exported variant. PHP drops a form's fields after the first thousand or so.
MAX_EXPORTED_ENTRIES = 400

# Taking several variants through one stage at a time is quicker than taking each through them all.
BATCH_QUESTIONS = 50
AXES_SHOWN = "A shape gets a box for each axis, which shows how many axes it has."
PICKED_APART = "Each pick from a pool is made apart, so a student may get one template twice."
_FREE_KINDS = {"any": "any answer that works is right", "formula": "a formula can be written in many ways"}


class Fit(NamedTuple):
    """A variant cut down to what a format can mark, or None if that is nothing, and what that loses."""

    variant: Variant | None
    losses: list[str]
    # Whether the question's words may speak of parts that have no box.
    partial: bool = False


class Asked(NamedTuple):
    variant: Variant
    partial: bool
    # Its place in its group, from 1.
    place: int


@dataclass
class Group:
    number: int
    points: float
    # The group's items, as the format writes them.
    items: IO[bytes]
    count: int = 0
    # Dicts, to keep the order in which they were met.
    titles: dict[str, None] = field(default_factory=dict)
    losses: dict[str, None] = field(default_factory=dict)
    seen: set[bytes] = field(default_factory=set)

    @property
    def title(self) -> str:
        return " / ".join(self.titles)


@contextmanager
def grouped(
    run: Run, fit: Callable[[Variant], Fit], items: Callable[[Sequence[Asked], Group], Iterable[bytes]]
) -> Iterator[tuple[list[Group], list[str]]]:
    """The groups that have items, each rewound, and the notes on them all."""
    groups: list[Group] = []
    with ExitStack() as stack:
        for batch in run.batches(BATCH_QUESTIONS):
            if not groups:
                _check_size(len(run), len(batch[0].questions))
                for number, question in batch[0].numbered():
                    groups.append(
                        Group(number, question.points, stack.enter_context(tempfile.TemporaryFile()))
                    )
            for index, group in enumerate(groups):
                drawn = [paper.questions[index].variant for paper in batch]
                group.items.writelines(items(list(_new(group, drawn, fit)), group))
            if sum(group.items.tell() for group in groups) > MAX_EXPORTED_BYTES:
                raise Refusal(
                    f"The export would pass {MAX_EXPORTED_BYTES // 10**9} GB, which no LMS takes. "
                    "Ask for fewer variants, or use smaller figures.",
                    "count",
                )
        notes = _notes(groups)
        if not any(group.count for group in groups):
            raise Refusal(f"This format can mark none of the questions. {' '.join(notes)}")
        for group in groups:
            group.items.seek(0)
        yield [group for group in groups if group.count], notes


def without_free_answers(variant: Variant) -> tuple[list[Part], list[str]]:
    """The parts that have one right answer, and a loss for each of the others."""
    losses = [
        f'The part "{part.name}" is left out, since {_FREE_KINDS[part.kind]}, and an LMS cannot tell.'
        for part in variant.parts
        if part.kind in _FREE_KINDS
    ]
    parts = [part for part in variant.parts if part.kind not in _FREE_KINDS]
    return parts, losses if parts else [*losses, "Nothing is left to ask, so the question is left out."]


def asking(variant: Variant, parts: Sequence[Part]) -> Variant:
    if len(parts) == len(variant.parts):
        return variant
    given = variant.record()["given"] | {"ask": [part.name for part in parts]}
    return variant.template.pin(given, variant.decimals, variant.record().get("figures"))


def noted(number: int, titles: Iterable[str], losses: Iterable[str]) -> str:
    return f"Question {number} ({' / '.join(titles)}): {' '.join(losses)}"


def _new(group: Group, variants: Iterable[Variant], fit: Callable[[Variant], Fit]) -> Iterator[Asked]:
    for variant in variants:
        # A question with fixed numbers is the same on every paper.
        if (same := hashlib.blake2b(orjson.dumps(variant.record())).digest()) in group.seen:
            continue
        group.seen.add(same)
        fitted = fit(variant)
        group.titles[str(variant.template.title)] = None
        group.losses |= dict.fromkeys(fitted.losses)
        if fitted.variant:
            group.count += 1
            yield Asked(fitted.variant, fitted.partial, group.count)


def _notes(groups: Sequence[Group]) -> list[str]:
    for group in groups:
        if len(group.titles) > 1 and any(
            other is not group and len(other.titles) > 1 and other.titles.keys() & group.titles
            for other in groups
        ):
            group.losses[PICKED_APART] = None
    return [noted(group.number, group.titles, group.losses) for group in groups if group.losses]


def _check_size(count: int, questions: int) -> None:
    if count * questions > MAX_EXPORTED_VARIANTS:
        raise Refusal(
            f"An export holds up to {MAX_EXPORTED_VARIANTS:,} variants in all, "
            f"which here is {MAX_EXPORTED_VARIANTS // questions:,} of each question.",
            "count",
        )
