"""Papers and their keys as PDF."""

from __future__ import annotations

import io
import tempfile
from collections.abc import Iterator, Sequence
from typing import IO, BinaryIO, cast

from grader.files.papers import Paper, Printing, Run
from grader.files.pdf.keys import keys_data
from grader.files.pdf.papers import papers_data
from grader.render.typeset.compiling import compiled

# Typst holds a whole document in memory, so a long run is set in batches of about this many questions.
BATCH_QUESTIONS = 25


def typeset_run(run: Run, printing: Printing, papers: IO[bytes], keys: IO[bytes]) -> Iterator[Paper]:
    """Yields each paper once it is set. The files are written when the last has been taken."""
    # These have no names, so not even a killed run leaves an exam on the disk.
    with tempfile.TemporaryFile() as set_papers, tempfile.TemporaryFile() as set_keys:
        sizes: dict[IO[bytes], list[int]] = {set_papers: [], set_keys: []}
        for number, batch in enumerate(run.batches(BATCH_QUESTIONS)):
            documents = {
                set_papers: ("papers.typ", papers_data(run, batch, printing)),
                set_keys: ("keys.typ", keys_data(run, batch, printing, first=not number)),
            }
            for pieces, (program, data) in documents.items():
                sizes[pieces].append(pieces.write(compiled(program, data)))
            yield from batch
        _join(set_papers, sizes[set_papers], papers)
        _join(set_keys, sizes[set_keys], keys)


def _join(pieces: IO[bytes], sizes: Sequence[int], file: IO[bytes]) -> None:
    """`pieces` holds PDFs of those sizes, one after another."""
    pieces.seek(0)
    if len(sizes) == 1:
        file.write(pieces.read())
        return
    import pikepdf

    with pikepdf.open(io.BytesIO(pieces.read(sizes[0]))) as whole:
        for size in sizes[1:]:
            with pikepdf.open(io.BytesIO(pieces.read(size))) as piece:
                whole.pages.extend(piece.pages)
        whole.save(cast(BinaryIO, file), deterministic_id=True)
