"""Static files under addresses that change with their content, and compression."""

from __future__ import annotations

import hashlib
from functools import cache
from importlib.resources import files
from pathlib import Path

from flask import Flask, Response, abort, request, send_file
from flask_compress import Compress

# By the prefix of the address under which each folder's files are served.
FOLDERS = {
    "fonts/": str(files("fontpkg_hind_siliguri") / "files"),
    "swagger/": str(files("flask_swagger_ui") / "dist"),
    "": str(Path(__file__).parents[1] / "static"),
}

_FOREVER = "public, max-age=31536000, immutable"


def install(app: Flask) -> None:
    app.add_url_rule("/static/<path:filename>", "static", _serve)
    # Anything smaller fits into one packet as it is.
    app.config.update(
        COMPRESS_MIN_SIZE=1400,
        COMPRESS_LEVEL=3,
        COMPRESS_BR_LEVEL=2,
        COMPRESS_BR_WINDOW=18,
        COMPRESS_STREAMS=False,
    )
    Compress(app)


def url(filename: str) -> str:
    return f"/static/{filename}?v={_version(filename)}" if filename in _paths() else f"/static/{filename}"


@cache
def _paths() -> dict[str, Path]:
    found = ((prefix, path) for prefix, folder in FOLDERS.items() for path in Path(folder).iterdir())
    return {prefix + path.name: path for prefix, path in found if path.is_file() and path.suffix != ".html"}


@cache
def _version(filename: str) -> str:
    return hashlib.sha256(_paths()[filename].read_bytes()).hexdigest()[:12]


def _serve(filename: str) -> Response:
    response = send_file(_paths().get(filename) or abort(404), etag=_version(filename))
    # Held in memory, so that it is compressed as a page is.
    response.make_sequence()
    if request.args.get("v") == _version(filename):
        response.headers["Cache-Control"] = _FOREVER
    return response
