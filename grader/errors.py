"""Errors that are meant for a person. Anything else that is raised is a fault of ours."""

from __future__ import annotations

from grader.language import Text, verbatim


class Refusal(Exception):
    """What was asked cannot be done; one sentence says why. `field` names the input at fault."""

    def __init__(self, message: Text | str, field: str | None = None) -> None:
        self.message = message if isinstance(message, Text) else verbatim(message)
        self.field = field
        super().__init__(message)


class Unreadable(Refusal):
    """A typed answer is ambiguous or is not of the kind asked for. It is not a wrong answer."""


class NotFound(Refusal):
    """There is no such thing, or none that this person may know of."""


class Forbidden(Refusal):
    """The person's role does not allow it."""


class Conflict(Refusal):
    """The request is well formed, but the state of things does not allow it now."""


class OutOfOrder(Refusal):
    """A fault on the server stands in the way. The same request is worth sending again."""


class TemplateError(Exception):
    """A fault in a template, told in words for its author."""
