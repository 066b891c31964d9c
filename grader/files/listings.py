"""A run as plain text, and as JSON Lines."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import IO

import orjson

from grader.files.papers import Paper, Run


def write_lines(papers: Iterable[Paper], file: IO[bytes], language: str, placed: bool = True) -> None:
    """A variant on each line. `placed` adds its version, student, question number and points."""
    for paper in papers:
        bare = (question.variant.to_json(language) for question in paper.questions)
        for line in paper.lines(language) if placed else bare:
            file.write(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE))


def write_text(run: Run, file: IO[bytes], language: str, solutions: bool) -> None:
    for number, paper in enumerate(run):
        sections = "\n\n".join(section for section in _sections(run, paper, language, solutions) if section)
        file.write((("\n\n" if number else "") + sections + "\n").encode())


def _sections(run: Run, paper: Paper, language: str, solutions: bool) -> Iterator[str]:
    # Imported here so that JSON Lines never wait for the renderer.
    from grader.files import wording
    from grader.render import text

    several = len(paper.questions) > 1
    if several or len(run) > 1 or paper.student.student_id:
        names = (run.title, wording.version(paper.code))
        heading = " · ".join(filter(None, [*(text.inline(n, language) for n in names), *paper.student[::-1]]))
        yield f"{heading}\n{'=' * len(heading)}"
    yield text.blocks(run.preamble, language)
    for number, (variant, points) in paper.numbered():
        if several:
            heading = " · ".join(
                text.inline(name, language) for name in (wording.question(number), wording.points(points))
            )
            yield f"{heading}\n{'-' * len(heading)}"
        yield text.question(variant, language).rstrip()
        if solutions:
            yield text.inline(wording.SOLUTION, language)
            yield text.solution(variant.solution(), language).rstrip()
