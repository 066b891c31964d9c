"""Runs one of this folder's Typst programs on its data."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path
from typing import Any

import fontpkg_hind_siliguri  # type: ignore[import-untyped]
import orjson
import typst

FOLDER = Path(__file__).parent

# Anything but Latin, Greek, Cyrillic, Bengali, punctuation and mathematical signs.
_OTHER_SCRIPT = re.compile("[^\0-\u052f\u0964\u0965\u0980-\u09ff\u1d00-\u25ff\U0001d400-\U0001d7ff]")


def compiled(program: str, data: dict[str, Any]) -> bytes:
    """`data["files"]` holds the figures, by name."""
    text = orjson.dumps(data | {"files": None}, default=list).decode()
    # Handed over in memory, since a killed run would leave a folder of the exam's figures behind.
    files: Any = {path.name: path.read_bytes() for path in FOLDER.glob("*.typ")} | data["files"]
    compiler = typst.Compiler(
        files | {"main.typ": files[program]},
        font_paths=_fonts(not has_own_fonts(text)),
        # A file would also be parsed as Typst.
        sys_inputs={"data": text},
    )
    pdf = compiler.compile(format="pdf", pdf_tags=False)
    assert isinstance(pdf, bytes)
    # Typst remembers each layout until ten more compilations have passed, which would fill gigabytes.
    for _ in range(11):
        compiler.compile(b"", format="svg")
    return pdf


def has_own_fonts(text: str) -> bool:
    """Whether the fonts that we bring can print it. If not, this machine's own are tried."""
    return not _OTHER_SCRIPT.search(text)


@cache
def _fonts(system: bool) -> typst.Fonts:
    return typst.Fonts(include_system_fonts=system, font_paths=[fontpkg_hind_siliguri.ROOT / "files"])
