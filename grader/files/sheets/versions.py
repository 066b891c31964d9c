"""The record of what each version asked, from a file of its own or from the cells that carry it."""

from __future__ import annotations

import base64
import json
import re
import zlib
from collections.abc import Iterable
from typing import Any

import orjson

from grader import bank
from grader.errors import Refusal
from grader.files.papers import Origin, Paper, Question

MAX_RECORD_BYTES = 64 * 2**20

_ORIGIN = {"set_title": str, "set_key": str, "question_id": int}


def packed(paper: Paper) -> str:
    """In letters and digits that no spreadsheet alters, even by changing their case."""
    lines = [place | record for place, record in zip(paper.places(), paper.records, strict=True)]
    return base64.b32encode(zlib.compress(orjson.dumps(lines), 9)).decode().rstrip("=")


class Versions:
    """The versions that are known, by code, and the ids of the students for whom they were printed."""

    def __init__(self) -> None:
        self.student_ids: set[str] = set()
        self._lines: dict[str, dict[int, dict[str, Any]]] = {}
        self._room = MAX_RECORD_BYTES

    def __bool__(self) -> bool:
        return bool(self._lines)

    def add_file(self, content: bytes, name: str) -> None:
        for number, line in enumerate(content.splitlines(), 1):
            try:
                self._add([json.loads(line)] if line.strip() else [])
            except (ValueError, TypeError, KeyError, RecursionError):
                raise Refusal(f"Line {number} of {name} is not from a record of versions.") from None

    def add_packed(self, cell: str) -> None:
        """A damaged cell is passed over, so that its code is reported as unknown in the rows that use it."""
        try:
            compressed = base64.b32decode(cell + "=" * (-len(cell) % 8), casefold=True)
            text = zlib.decompressobj().decompress(compressed, self._room + 1)
            self._room -= len(text)
            if self._room < 0:
                raise Refusal("The sheet holds too many versions. Split it into smaller files.")
            self._add(orjson.loads(text))
        except (ValueError, TypeError, KeyError, zlib.error):
            return

    def paper(self, code: str) -> Paper | None:
        lines = self._lines.get(_bare(code))
        if lines is None:
            return None
        numbers = sorted(lines)
        ordered = [lines[number] for number in numbers]
        first = ordered[0]
        # Only a course's set can have dropped a question.
        if numbers != list(range(1, len(lines) + 1)) and "set_key" not in first:
            raise Refusal("The record of this version lacks some of its questions.")
        questions = [Question(bank.variant(line), line["points"]) for line in ordered]
        ids = [line.get("question_id") for line in ordered]
        origin = Origin(first.get("set_title"), first.get("set_key"), ids, numbers)
        return Paper(questions, follow_through=first["follow_through"], origin=origin)

    def _add(self, lines: Iterable[Any]) -> None:
        for line in lines:
            if not (0 < line["points"] < 1e6 and 0 <= line["follow_through"] <= 1):
                raise ValueError
            if not all(isinstance(line.get(name, kind()), kind) for name, kind in _ORIGIN.items()):
                raise TypeError
            # The first source wins, so that a record file which was edited overrules the sheet's own.
            self._lines.setdefault(_bare(line["version"]), {}).setdefault(int(line["question"]), line)
            if "student_id" in line:
                self.student_ids.add(str(line["student_id"]))


def _bare(code: str) -> str:
    return re.sub(r"[\W_]", "", code).upper()
