"""Problem sets as descriptions: what the API takes, the builder edits and SET.toml holds."""

from grader.sets.files import from_toml, is_public, ready, ready_set, to_toml
from grader.sets.parsing import check, parse, parse_question
from grader.sets.plan import SetPlan, draw
from grader.sets.questions import Drawn, QuestionPlan, Source

__all__ = [
    "Drawn",
    "QuestionPlan",
    "SetPlan",
    "Source",
    "check",
    "draw",
    "from_toml",
    "is_public",
    "parse",
    "parse_question",
    "ready",
    "ready_set",
    "to_toml",
]
