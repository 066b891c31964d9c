"""Files that staff upload."""

from __future__ import annotations

import base64
from typing import NamedTuple

from flask import request

from grader.errors import Refusal


class Upload(NamedTuple):
    name: str
    content: bytes

    @property
    def carried(self) -> str:
        """The file as a hidden field, so that the server keeps nothing between a preview and its step."""
        return base64.urlsafe_b64encode(self.content).decode()


def uploaded() -> Upload:
    """The file that was chosen, or else the one that the form carries from the page before."""
    if file := request.files.get("file"):
        return Upload(file.filename or "", file.read())
    try:
        return Upload(request.form["carried_name"], base64.urlsafe_b64decode(request.form["carried"]))
    except (KeyError, ValueError):
        raise Refusal("Choose a file.", "file") from None
