"""Papers and their keys as PDF."""

from __future__ import annotations

import itertools
import math
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any, BinaryIO, cast

import numpy as np

from grader.engine import Part, Variant
from grader.engine.written import written_choice, written_number
from grader.files import wording
from grader.files.papers import Paper, Printing, Question, Run, letter
from grader.language import Text, _
from grader.render import notation
from grader.render.typeset import Content, Json, check_size, printed, spaced
from grader.render.typeset.compiling import compiled

# Typst holds a whole document in memory, so a long run is set in batches of about this many questions.
BATCH_QUESTIONS = 25
# A label with more letters than this is a sentence, and gets a line to itself.
LONG_LABEL = 26
# Options with fewer letters than this, all told, stand on one line.
SHORT_OPTIONS = 80
# A list of up to this many named entries is written across, to save height.
MOST_ACROSS = 5

PREFACE = _(
    "Honest rounding can give any value from the lowest to the highest, so accept them all. Beside each "
    "answer stand the values that common mistakes give. A later part that follows rightly from an earlier "
    "error deserves credit, which marking through the answer sheet gives."
)
OTHERS_WORK = _("Other answers work too. Marking through the answer sheet tries each one out.")


def typeset_run(run: Run, printing: Printing, papers: IO[bytes], keys: IO[bytes]) -> Iterator[Paper]:
    """Yields each paper once it is set. The files are written when the last has been taken."""
    with tempfile.TemporaryDirectory() as folder:
        pieces: dict[IO[bytes], list[Path]] = {papers: [], keys: []}
        for number, batch in enumerate(run.batches(BATCH_QUESTIONS)):
            documents = {
                papers: ("papers.typ", _papers(run, batch, printing)),
                keys: ("keys.typ", _keys(run, batch, printing, first=not number)),
            }
            for file, (program, data) in documents.items():
                piece = Path(folder, f"{number}-{program}.pdf")
                piece.write_bytes(compiled(program, data))
                pieces[file].append(piece)
            yield from batch
        for file, paths in pieces.items():
            _join(paths, file)


def _join(paths: Sequence[Path], file: IO[bytes]) -> None:
    if len(paths) == 1:
        file.write(paths[0].read_bytes())
        return
    import pikepdf

    with pikepdf.open(paths[0]) as whole:
        for path in paths[1:]:
            with pikepdf.open(path) as piece:
                whole.pages.extend(piece.pages)
        whole.save(cast(BinaryIO, file), deterministic_id=True)


def _document(run: Run, printing: Printing, content: Content, fields: Json, **words: Text) -> Json:
    return {
        **fields,
        **content.shared(),
        "title": spaced(notation.inline(run.title, printing.language)),
        "size": printing.paper_size,
        "wording": {name: text.in_language(printing.language) for name, text in words.items()},
    }


def _heading(run: Run, number: int, question: Question, content: Content) -> Json:
    template = question.variant.template
    untitled = not run.is_set or template in (written_choice, written_number)
    return {
        "heading": wording.question(number).in_language(content.language),
        "title": None if untitled else content.words(template.title),
        "points": wording.points(question.points).in_language(content.language),
    }


def _papers(run: Run, batch: Sequence[Paper], printing: Printing) -> Json:
    content = Content(printing.language)
    fields = {
        "papers": [_paper(run, paper, content) for paper in batch],
        "course": spaced(printing.course),
        "two_sided": printing.two_sided,
        "instructions": [spaced(line) for line in run.instructions.splitlines() if line.strip()],
    }
    return _document(
        run,
        printing,
        content,
        fields,
        name=_("Name"),
        student_id=_("Student ID"),
        choosing=_("To choose an answer, fill in its circle."),
        working=_("Room to work"),
        page=_("Page %(page)s of %(pages)s", page="{page}", pages="{pages}"),
        blank_page=_("This side is for extra working."),
    )


def _paper(run: Run, paper: Paper, content: Content) -> Json:
    facts = [wording.version(paper.code), wording.points(paper.max_points)]
    if run.time_limit_minutes:
        facts.append(_("%(minutes)s minutes", minutes=run.time_limit_minutes))
    said = [fact.in_language(content.language) for fact in facts]
    return {
        **paper.student._asdict(),
        "facts": said,
        "has_choices": any(part.options for variant, _points in paper.questions for part in variant.parts),
        "footer": " · ".join(filter(None, [said[0], paper.student.name, paper.student.student_id])),
        "questions": [
            _heading(run, number, question, content) | _question(question.variant, content)
            for number, question in enumerate(paper.questions, 1)
        ],
    }


def _question(variant: Variant, content: Content) -> Json:
    parts = (_boxes(variant, index, content) for index in range(len(variant.parts)))
    rounded = any(part.kind == "numbers" for part in variant.parts)
    return {
        "blocks": content.blocks(variant.question()),
        "advice": wording.decimals(variant.decimals).in_language(content.language) if rounded else None,
        "room": _room(variant),
        "answers": [
            list(run) for _choice, run in itertools.groupby(parts, lambda part: part["kind"] == "choice")
        ],
        "tall": sum(len(part.options) or math.prod(part.shape) for part in variant.parts) > 36,
    }


def _room(variant: Variant) -> int:
    """The least height to leave for working, in millimetres."""
    if all(part.kind in ("choice", "shape") for part in variant.parts):
        return 0
    entries = sum(len(variant.expected(step).entries.values) for step in variant.steps)
    return min(15 + 3 * entries, 55)


def _labelled(variant: Variant, index: int, content: Content) -> Json:
    label = variant.parts[index].label
    return {
        "letter": letter(index) if len(variant.parts) > 1 else "",
        "label": content.words(label),
        "long": len(notation.inline(label, content.language)) > LONG_LABEL,
    }


def _boxes(variant: Variant, index: int, content: Content) -> Json:
    part = variant.parts[index]
    boxes = _labelled(variant, index, content) | {"kind": part.kind}
    if part.kind == "choice":
        letters = sum(len(notation.inline(text, content.language)) + 6 for text in part.options.values())
        options = [[letter(n).upper(), content.words(text)] for n, text in enumerate(part.options.values())]
        # A lone choice answers the question above it, and needs no label to say so.
        label = boxes["label"] if len(variant.parts) > 1 or boxes["long"] else []
        layout = {"short": letters < SHORT_OPTIONS, "beside": letters < SHORT_OPTIONS / 2}
        return boxes | layout | {"options": options, "label": label}
    grid, rows, columns = wording.grid(part), part.rows, part.columns
    check_size(*grid)
    if len(part.shape) == 1 and 0 < len(rows) <= MOST_ACROSS:
        grid, rows, columns = grid[::-1], columns, rows
    return boxes | {
        "grid": grid,
        "width": _box_width(variant, part),
        "brief": wording.is_symbol(part.label),
        "symbol": part.kind != "shape" and wording.is_symbol(part.label),
        "rows": [content.words(caption) for caption in rows],
        "columns": [content.words(caption) for caption in columns],
    }


def _box_width(variant: Variant, part: Part) -> int:
    """In millimetres. A count, which may run into the billions, gets the widest."""
    if (
        not all(wording.is_symbol(each.label) or each.options for each in variant.parts)
        and not part.rows
        and len(part.shape) < 2
    ):
        return 26
    return 26 if part.kind == "count" and not part.shape else max(18, 10 + 2 * variant.decimals)


def _keys(run: Run, batch: Sequence[Paper], printing: Printing, first: bool) -> Json:
    content, language = Content(printing.language), printing.language
    papers = [
        {
            "version": wording.version(paper.code).in_language(language),
            "student": " · ".join(filter(None, paper.student[::-1])),
            "questions": [
                _heading(run, number, question, content) | _key(question.variant, content, printing.solutions)
                for number, question in enumerate(paper.questions, 1)
            ],
        }
        for paper in batch
    ]
    fields = {
        "papers": papers,
        "preface": PREFACE.in_language(language) if first else None,
        "footer": _("Keys: not to be handed out").in_language(language),
    }
    return _document(run, printing, content, fields, keys=_("Keys"), solution=wording.SOLUTION)


def _key(variant: Variant, content: Content, solutions: bool) -> Json:
    key, parts = variant.key, []
    for index, part in enumerate(variant.parts):
        answer, choice = key[part.name], None
        if part.kind == "choice":
            choice = [letter(list(part.options).index(answer)).upper(), content.words(part.options[answer])]
        cells = [] if choice else list(_key_cells(variant, part, answer, content))
        note = OTHERS_WORK.in_language(content.language) if part.kind == "any" else None
        parts.append(_labelled(variant, index, content) | {"choice": choice, "cells": cells, "note": note})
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
    for mistake, value in variant.mistaken(part.name):
        yield cell(mistake.title, value, mistaken=True)
