"""A download's bytes. This runs in a process of its own, which need not load the database's libraries."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Sequence
from pathlib import Path

from grader.files import exports
from grader.files.papers import BESIDE, Printing, Run, Student
from grader.sets import SetPlan


def bundle(
    format_: str, plan: SetPlan, seed: int, students: int | Sequence[Student], printing: Printing, path: Path
) -> None:
    run = Run.of_set(plan, seed, students)
    if format_ != "pdf":
        with path.open("wb") as content:
            exports.export(format_, run, content, printing.language)
        return

    from grader.files.printing import print_run

    files = {path.name + ending: io.BytesIO() for ending in (".pdf", *BESIDE)}
    notes = print_run(run, printing, list(files.values()))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, file in files.items():
            archive.writestr(name, file.getvalue())
        if notes:
            archive.writestr("read-before-printing.txt", "\n".join(notes))
