"""A run regrouped by question, since an LMS picks one variant of each."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import IO, NamedTuple

import orjson

from grader.engine import Part, Variant
from grader.errors import Refusal
from grader.files.papers import Run
from grader.render import notation

MAX_EXPORTED_VARIANTS = 20_000
# The most boxes in one exported variant. PHP drops a form's fields after the first thousand or so.
MAX_EXPORTED_ENTRIES = 400

PICKED_APART = "Each pick from a pool is made apart, so a student may get one template twice."


class Fit(NamedTuple):
    """A variant cut down to what a format can mark, or None if that is nothing, and what that loses."""

    variant: Variant | None
    losses: list[str]
    # Whether the question's words may speak of parts that have no box.
    partial: bool = False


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
    run: Run, fit: Callable[[Variant], Fit], item: Callable[[Fit, Variant, Group], bytes]
) -> Iterator[tuple[list[Group], list[str]]]:
    """The groups that have items, each rewound, and the notes on them all."""
    groups: list[Group] = []
    with ExitStack() as stack:
        for paper in run:
            if not groups:
                _check_size(len(run), len(paper.questions))
                for number, question in enumerate(paper.questions, 1):
                    groups.append(
                        Group(number, question.points, stack.enter_context(tempfile.TemporaryFile()))
                    )
            for group, question, record in zip(groups, paper.questions, paper.records, strict=True):
                # A question with fixed numbers is the same on every paper.
                if (same := orjson.dumps(record)) not in group.seen:
                    group.seen.add(same)
                    _add(group, question.variant, fit, item)
        notes = _notes(groups)
        if not any(group.count for group in groups):
            raise Refusal(f"This format can mark none of the questions. {' '.join(notes)}")
        for group in groups:
            group.items.seek(0)
        yield [group for group in groups if group.count], notes


def without_free_answers(variant: Variant) -> tuple[list[Part], list[str]]:
    """The parts that have one right answer, and a loss for each of the others."""
    losses = [
        f'The part "{part.name}" is left out, since any answer that works is right, and an LMS cannot tell.'
        for part in variant.parts
        if part.kind == "any"
    ]
    parts = [part for part in variant.parts if part.kind != "any"]
    return parts, losses if parts else [*losses, "Nothing is left to ask, so the question is left out."]


def asking(variant: Variant, parts: Sequence[Part]) -> Variant:
    if len(parts) == len(variant.parts):
        return variant
    given = variant.record()["given"] | {"ask": [part.name for part in parts]}
    return variant.template.pin(given, variant.decimals)


def noted(number: int, titles: Iterable[str], losses: Iterable[str]) -> str:
    return f"Question {number} ({' / '.join(titles)}): {' '.join(losses)}"


def _add(
    group: Group,
    variant: Variant,
    fit: Callable[[Variant], Fit],
    item: Callable[[Fit, Variant, Group], bytes],
) -> None:
    fitted = fit(variant)
    group.titles[notation.inline(variant.template.title, "en")] = None
    group.losses |= dict.fromkeys(fitted.losses)
    if fitted.variant:
        group.count += 1
        group.items.write(item(fitted, fitted.variant, group))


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
