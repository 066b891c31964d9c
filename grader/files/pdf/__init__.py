"""Papers and their keys as PDF."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, BinaryIO, cast

from grader.files.papers import Paper, Printing, Run
from grader.files.pdf.keys import keys_data
from grader.files.pdf.papers import papers_data
from grader.render.typeset.compiling import compiled

# Typst holds a whole document in memory, so a long run is set in batches of about this many questions.
BATCH_QUESTIONS = 25


def typeset_run(run: Run, printing: Printing, papers: IO[bytes], keys: IO[bytes]) -> Iterator[Paper]:
    """Yields each paper once it is set. The files are written when the last has been taken."""
    with tempfile.TemporaryDirectory() as folder:
        pieces: dict[IO[bytes], list[Path]] = {papers: [], keys: []}
        for number, batch in enumerate(run.batches(BATCH_QUESTIONS)):
            documents = {
                papers: ("papers.typ", papers_data(run, batch, printing)),
                keys: ("keys.typ", keys_data(run, batch, printing, first=not number)),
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
