"""Joins Typst's PDFs as they come. PDF libraries hold every page in memory until they save."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import IO

_REFERENCE = re.compile(rb"(\d+)( 0 (?:R|obj))\b")


class JoinedPdf:
    """Each piece keeps its objects, under new numbers. Object 1 is the parent of their trees of pages."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._size = file, 0
        # The table of where each object begins, from object 2 on.
        self._table = bytearray()
        self._next, self._pages = 2, 0
        self._trees: list[bytes] = []
        self._trailer = b""

    def add(self, pdf: bytes) -> None:
        end = int(pdf.rpartition(b"startxref")[2].split()[0])
        table, _, trailer = pdf[end:].partition(b"trailer")
        starts = [int(start) for start in re.findall(rb"(\d{10}) 00000 n", table)]
        shift, info = self._next - 1, _number(b"/Info", trailer)

        def renumbered(text: bytes) -> bytes:
            return _REFERENCE.sub(lambda found: b"%d%s" % (int(found[1]) + shift, found[2]), text)

        if not self._size:
            self._write(pdf[: min(starts)])
            self._trailer = renumbered(b"/Root %d 0 R/Info %d 0 R" % (_number(b"/Root", trailer), info))
        ends = dict(pairwise([*sorted(starts), end]))
        for number, start in enumerate(starts, 1):
            head, mark, rest = pdf[start : ends[start]].partition(b"\n" if number == info else b"\nstream")
            # Only streams and the `info` hold words, which may look like anything.
            head = renumbered(head)
            if b"/Type/Pages" in head:
                self._trees.append(b"%d 0 R" % (number + shift))
                self._pages += _number(b"/Count", head)
                head = head.replace(b"/Type/Pages", b"/Type/Pages/Parent 1 0 R")
            elif b"/Type/Catalog" in head:
                head = re.sub(rb"/Pages \d+", b"/Pages 1", head)
            self._table += self._write(head + mark + rest)
        self._next += len(starts)

    def finish(self) -> None:
        tree = b"1 0 obj\n<</Type/Pages/Count %d/Kids[%s]>>\nendobj\n" % (self._pages, b" ".join(self._trees))
        table = b"xref\n0 %d\n0000000000 65535 f\r\n%s%s" % (self._next, self._write(tree), self._table)
        trailer = b"trailer\n<</Size %d%s>>\nstartxref\n%d\n%%%%EOF" % (self._next, self._trailer, self._size)
        self._write(table + trailer)

    def _write(self, content: bytes) -> bytes:
        """Gives its line in the table."""
        line = b"%010d 00000 n\r\n" % self._size
        self._size += self._file.write(content)
        return line


def _number(key: bytes, dictionary: bytes) -> int:
    return int(re.findall(key + rb" (\d+)", dictionary)[0])
