"""What a stored mark rests on, so that a regrade can pass over those that would come out the same.

A submission's variant and answers never change. A digest of all else that went into its marks is stored with
them: this program, the set's question with its corrections, and the credit for follow-through.
"""

from __future__ import annotations

import hashlib
from pathlib import Path

import numpy as np
import orjson

import grader
import questions
from grader import bank
from grader.engine import Result
from grader.records.assignments.models import ProblemSet, SetQuestion
from grader.records.attempts import keys
from grader.records.attempts.models import AttemptQuestion


def _program() -> str:
    digest = hashlib.blake2b(np.__version__.encode())
    for package in (grader, questions):
        for path in sorted(Path(package.__path__[0]).rglob("*")):
            if path.suffix in (".py", ".toml"):
                digest.update(path.read_bytes())
    return digest.hexdigest()


# Read at the start, since the files may be upgraded while this program runs.
_PROGRAM = _program()


def of(question: AttemptQuestion, variant: keys.Record, result: Result) -> str | None:
    """None for a mark that every regrade must look at."""
    # A template in the instructor's folder may read anything. A replaced question's answers are counted.
    if variant["template"] in bank.own_templates() or keys.is_replaced(question.set_question, variant):
        return None
    credit = question.attempt.problem_set.follow_through if result.uses_follow_through else None
    return _digest(question.set_question, credit)


def holding_now(problem_set: ProblemSet) -> set[str]:
    """A mark with one of these would come out the same."""
    credits = (None, problem_set.follow_through)
    return {_digest(question, credit) for question in problem_set.questions for credit in credits}


def _digest(question: SetQuestion, credit: float | None) -> str:
    inputs = [_PROGRAM, question.id, question.description, question.corrections, credit]
    return hashlib.blake2b(orjson.dumps(inputs), digest_size=12).hexdigest()
