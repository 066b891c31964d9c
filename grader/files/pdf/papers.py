"""The data for `papers.typ`: each question with its boxes and room to work."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from grader.engine import Part, Variant
from grader.files import wording
from grader.files.papers import Paper, Printing, Run, letter
from grader.files.pdf.frame import document, heading, labelled
from grader.language import _
from grader.render import notation
from grader.render.typeset import Content, Json, check_size, spaced

# Options with fewer letters than this, all told, stand on one line.
SHORT_OPTIONS = 80
# A list of up to this many named entries is written across, to save height.
MAX_ACROSS = 5


def papers_data(run: Run, batch: Sequence[Paper], printing: Printing) -> Json:
    content = Content(printing.language, run.images)
    fields = {
        "papers": [_paper(run, paper, content) for paper in batch],
        "course": spaced(printing.course),
        "two_sided": printing.two_sided,
        "instructions": content.blocks(run.preamble),
    }
    return document(
        run,
        printing,
        content,
        fields,
        name=_("Name"),
        student_id=_("Student ID"),
        choosing=_("To choose an answer, fill in its circle."),
        ticking=_("Fill in the square of each choice that is right."),
        working=_("Room to work"),
        page=_("Page %(page)s of %(pages)s", page="{page}", pages="{pages}"),
        blank_page=_("This side is for extra working."),
    )


def _paper(run: Run, paper: Paper, content: Content) -> Json:
    facts = [wording.version(paper.code), wording.points(paper.max_points)]
    if run.time_limit_minutes:
        facts.append(_("%(minutes)s minutes", minutes=run.time_limit_minutes))
    # So that nobody looks for a lost page.
    missing = [str(number) for number in range(1, paper.numbers[-1]) if number not in paper.numbers]
    gaps = _("These questions were taken out: %(numbers)s", numbers=", ".join(missing))
    said = [fact.in_language(content.language) for fact in facts]
    return {
        **paper.student._asdict(),
        "facts": said,
        "gaps": gaps.in_language(content.language) if missing else None,
        "has_choices": any(part.kind == "choice" for each in paper.questions for part in each.variant.parts),
        "footer": " · ".join(filter(None, [said[0], paper.student.name, paper.student.student_id])),
        "questions": [
            heading(run, number, question, content) | _question(question.variant, content)
            for number, question in paper.numbered()
        ],
    }


def _question(variant: Variant, content: Content) -> Json:
    parts = [_boxes(variant, index, content) for index in range(len(variant.parts))]
    advice = variant.rounding_advice
    return {
        "blocks": content.blocks(variant.question()),
        "advice": advice and advice.in_language(content.language),
        "room": _room(variant),
        "answers": _runs(parts),
        "tall": sum(len(part.options) or part.size for part in variant.parts) > 36,
    }


def _runs(parts: Sequence[Json]) -> list[list[Json]]:
    """Boxes that are laid out together. Three or more in a row that have only symbols are set apart."""
    alike = (list(run) for _brief, run in itertools.groupby(parts, lambda part: part.get("brief")))

    def style(run: list[Json]) -> tuple[bool, bool]:
        return "grid" in run[0], len(run) >= 3 and bool(run[0].get("brief"))

    return [[*itertools.chain(*runs)] for _style, runs in itertools.groupby(alike, style)]


def _room(variant: Variant) -> int:
    """The least height to leave for working, in millimetres."""
    if all(part.options or part.kind == "shape" for part in variant.parts):
        return 0
    entries = sum(len(variant.expected(step).entries.values) for step in variant.steps)
    return min(15 + 3 * entries, 55)


def _boxes(variant: Variant, index: int, content: Content) -> Json:
    part = variant.parts[index]
    boxes = labelled(variant, index, content) | {"kind": part.kind}
    if part.kind == "formula":
        names = _("Use these names: %(names)s", names=", ".join(getattr(part, "using", ())))
        return boxes | {"names": content.words(names)}
    if part.options:
        letters = sum(len(notation.inline(text, content.language)) + 6 for text in part.options.values())
        options = [[letter(n).upper(), content.phrase(text)] for n, text in enumerate(part.options.values())]
        # A lone choice answers the question above it, and needs no label to say so.
        label = boxes["label"] if len(variant.parts) > 1 or boxes["long"] else []
        letters += SHORT_OPTIONS * any(
            isinstance(span, dict) and "blocks" in span for _letter, words in options for span in words
        )
        layout = {"short": letters < SHORT_OPTIONS, "beside": letters < SHORT_OPTIONS / 2}
        return boxes | layout | {"options": options, "label": label}
    grid, rows, columns = part.grid, part.rows, part.columns
    check_size(*grid)
    if len(part.shape) == 1 and 0 < len(rows) <= MAX_ACROSS:
        grid, rows, columns = grid[::-1], columns, rows
    return boxes | {
        "grid": grid,
        "width": _box_width(variant, part),
        "brief": wording.is_symbol(part.label),
        "symbol": wording.takes_equals(part.label, part.kind),
        "rows": [content.words(caption) for caption in rows],
        "columns": [content.words(caption) for caption in columns],
    }


def _box_width(variant: Variant, part: Part) -> int:
    """In millimetres. A count may run into the billions."""
    if part.kind == "shape":
        return 30
    worded = not all(wording.is_symbol(each.label) or each.options for each in variant.parts)
    if worded and not part.rows and len(part.shape) < 2:
        return 26
    return 26 if part.kind == "count" and not part.shape else max(18, 10 + 2 * variant.decimals)
