"""What papers and their keys share: a document's settings, a question's heading and a part's label."""

from __future__ import annotations

from grader.engine import Variant
from grader.engine.written import WRITTEN
from grader.files import wording
from grader.files.papers import Printing, Question, Run, letter
from grader.language import Text
from grader.render import notation
from grader.render.typeset import Content, Json, spaced

# A label with more letters than this is a sentence, and gets a line to itself.
LONG_LABEL = 26


def document(run: Run, printing: Printing, content: Content, fields: Json, **words: Text) -> Json:
    return {
        **fields,
        **content.shared(),
        "title": spaced(notation.inline(run.title, printing.language)),
        "size": printing.paper_size,
        "wording": {name: text.in_language(printing.language) for name, text in words.items()},
    }


def heading(run: Run, number: int, question: Question, content: Content) -> Json:
    template = question.variant.template
    untitled = not run.is_set or template in WRITTEN
    return {
        "heading": wording.question(number).in_language(content.language),
        "title": None if untitled else content.words(template.title),
        "points": wording.points(question.points).in_language(content.language),
    }


def labelled(variant: Variant, index: int, content: Content) -> Json:
    label = variant.parts[index].label
    return {
        "letter": f"({letter(index)})" if len(variant.parts) > 1 else None,
        "label": content.words(label),
        "long": len(notation.inline(label, content.language)) > LONG_LABEL,
    }
