"""Whose practice a request is about."""

from __future__ import annotations

import random

from flask import g

from grader.records.practice import Learner
from grader.web import access

# Seeded by the system at each use, so that forked workers do not all draw the same.
chance = random.SystemRandom()


def current_learner(create: bool = False) -> Learner:
    """`create` gives a new visitor a cookie. Nothing is stored for them until they answer.

    A page with a form asks for it, so that both halves of a double click come from the same visitor.
    """
    if "embedded_visitor" in g:
        # The prefix keeps a token that is written in an address from ever naming a cookie's visitor.
        return Learner(visitor=f"embed:{g.embedded_visitor}")
    person = access.current_person()
    return Learner(person.id) if person else Learner(visitor=access.visitor_id(create))
