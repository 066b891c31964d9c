"""Papers and their keys as PDF."""

from __future__ import annotations

from collections.abc import Iterator
from typing import IO

from grader.files.papers import Paper, Printing, Run
from grader.files.pdf.joining import JoinedPdf
from grader.files.pdf.keys import keys_data
from grader.files.pdf.papers import papers_data
from grader.render.typeset.compiling import compiled

# Typst holds a whole document in memory, so a long run is set in batches of about this many questions.
BATCH_QUESTIONS = 28


def typeset_run(run: Run, printing: Printing, papers: IO[bytes], keys: IO[bytes]) -> Iterator[Paper]:
    """Yields each paper once it is set. The files are whole when the last has been taken."""
    all_papers, all_keys = JoinedPdf(papers), JoinedPdf(keys)
    for number, batch in enumerate(run.batches(BATCH_QUESTIONS)):
        all_papers.add(compiled("papers.typ", papers_data(run, batch, printing)))
        all_keys.add(compiled("keys.typ", keys_data(run, batch, printing, first=not number)))
        yield from batch
    all_papers.finish()
    all_keys.finish()
