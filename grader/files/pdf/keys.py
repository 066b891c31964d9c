"""The data for `keys.typ`: each answer with its range and the values that mistakes give."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from grader.engine import Part, Variant
from grader.files import wording
from grader.files.papers import Paper, Printing, Run, letter
from grader.files.pdf.frame import document, heading, labelled
from grader.language import Text, _
from grader.render.typeset import Content, Json, printed

PREFACE = _(
    "Honest rounding can give any value from the lowest to the highest, so accept them all. Beside each "
    "answer stand the values that common misconceptions give: one of those costs its whole part. Any other "
    "wrong entry is a slip, and costs only that entry. A later part that follows rightly from an earlier "
    "error deserves credit, which marking through the answer sheet gives."
)
OTHERS_WORK = _("Other answers work too. Marking through the answer sheet tries each one out.")


def keys_data(run: Run, batch: Sequence[Paper], printing: Printing, first: bool) -> Json:
    content, language = Content(printing.language, run.images), printing.language
    papers = [
        {
            "version": wording.version(paper.code).in_language(language),
            "student": " · ".join(filter(None, paper.student[::-1])),
            "questions": [
                heading(run, number, question, content) | _key(question.variant, content, printing.solutions)
                for number, question in paper.numbered()
            ],
        }
        for paper in batch
    ]
    fields = {
        "papers": papers,
        "preface": PREFACE.in_language(language) if first else None,
        "footer": _("Keys: not to be handed out").in_language(language),
    }
    return document(run, printing, content, fields, keys=_("Keys"), solution=wording.SOLUTION)


def _key(variant: Variant, content: Content, solutions: bool) -> Json:
    key, parts = variant.key, []
    for index, part in enumerate(variant.parts):
        answer, choice = key[part.name], None
        if part.options:
            right = [answer] if part.kind == "choice" else answer
            letters = ", ".join(letter(list(part.options).index(id_)).upper() for id_ in right)
            words = [span for id_ in right for span in ["; ", *content.words(part.options[id_])]]
            choice = [letters, words[1:]]
        elif part.kind == "formula":
            choice = ["", [{"code": answer}]]
        cells = [] if choice else list(_key_cells(variant, part, answer, content))
        note = OTHERS_WORK.in_language(content.language) if part.kind in ("any", "formula") else None
        parts.append(labelled(variant, index, content) | {"choice": choice, "cells": cells, "note": note})
    return {"parts": parts, "solution": content.solution(variant.solution()) if solutions else None}


def _key_cells(variant: Variant, part: Part, answer: Any, content: Content) -> Iterator[Json]:
    def cell(caption: Text, value: Any, key: bool = False, mistaken: bool = False) -> Json:
        places = variant.decimals if part.kind == "numbers" else None
        rows = [[str(tuple(value))]] if part.kind == "shape" else printed(value, places)
        columns = ["\n".join(column) for column in zip(*rows, strict=True)]
        described = {"caption": content.words(caption), "columns": columns, "rows": len(rows)}
        return described | {"key": key, "mistaken": mistaken}

    yield cell(_("Example") if part.kind == "any" else _("Answer"), answer, key=True)
    if part.kind == "numbers":
        # The values with just these decimals that the marking accepts.
        scale, tolerance = 10**variant.decimals, variant.tolerance(part.name)
        lowest = np.ceil((answer - tolerance) * scale) / scale
        highest = np.floor((answer + tolerance) * scale) / scale
        if not np.array_equal(lowest, highest):
            yield cell(_("Lowest"), lowest)
            yield cell(_("Highest"), highest)
    # Single numbers that have the same cause share its name.
    named: dict[str, Json] = {}
    for n, (mistake, value) in enumerate(variant.mistaken(part.name)):
        wrong = cell(mistake.title, value, mistaken=True)
        first = named.setdefault(str(mistake.title) if part.size == 1 else str(n), wrong)
        if first is not wrong:
            first["columns"][0] += f", {wrong['columns'][0]}"
    yield from named.values()
