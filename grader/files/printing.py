"""All that an exam on paper needs: the papers, their keys, the answer sheet and the record of versions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import IO

from grader.errors import Refusal
from grader.files import listings
from grader.files.papers import Printing, Run
from grader.files.pdf import typeset_run
from grader.files.sheets.blank import BlankSheet
from grader.render.typeset.compiling import has_own_fonts

MAX_PRINTED_PAPERS = 5000


def print_run(run: Run, printing: Printing, files: Sequence[IO[bytes]]) -> list[str]:
    """Write the papers, then a file for each of `papers.BESIDE`. Gives what the instructor should check."""
    if len(run) > MAX_PRINTED_PAPERS:
        raise Refusal(f"One run prints up to {MAX_PRINTED_PAPERS:,} papers.", "count")
    papers, keys, answers, versions = files
    sheet, foreign = BlankSheet(), []
    for paper in typeset_run(run, printing, papers, keys):
        sheet.add(paper)
        listings.write_lines([paper], versions, printing.language)
        if not has_own_fonts(paper.student.name):
            foreign.append(paper.student.student_id)
    sheet.write(answers)
    if not foreign:
        return []
    return [
        f"Some names need a font from this machine, so check how they came out: {', '.join(foreign[:10])}"
        + (" and others." if len(foreign) > 10 else ".")
    ]
