"""What marking gives back."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from grader.language import SOURCE_LANGUAGE, Text

Verdict = Literal["correct", "follow_through", "imprecise", "incorrect", "unreadable", "blank"]


class Preview(NamedTuple):
    """How an answer was read, or why it could not be. It says nothing of right and wrong."""

    read_as: Any
    message: Text | None = None


class Mark(NamedTuple):
    verdict: Verdict
    score: float = 0
    read_as: Any = None
    mistake: str | None = None
    message: Text | None = None
    # Whether each entry is right, row by row.
    entries: list[bool] | None = None

    def to_json(self, language: str = SOURCE_LANGUAGE) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "score": self.score,
            "read_as": self.read_as,
            "mistake": self.mistake,
            "message": self.message and self.message.in_language(language),
            "entries": self.entries,
        }


@dataclass(frozen=True)
class Result:
    parts: dict[str, Mark]
    # Whether another credit for follow-through could give other marks.
    uses_follow_through: bool = False

    @property
    def score(self) -> float:
        """From 0 to 1, each part counting equally."""
        return math.fsum([mark.score for mark in self.parts.values()]) / len(self.parts)

    @property
    def unreadable(self) -> dict[str, Text]:
        marks = self.parts.items()
        return {name: mark.message for name, mark in marks if mark.verdict == "unreadable" and mark.message}

    def to_json(self, language: str = SOURCE_LANGUAGE) -> dict[str, Any]:
        parts = {name: mark.to_json(language) for name, mark in self.parts.items()}
        return {"score": self.score, "parts": parts}
