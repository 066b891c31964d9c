"""Finds templates: those that ship, and an instructor's own in `GRADER_QUESTIONS_DIR`.

What reads question files is imported when one is met, so that a template in Python starts sooner.
"""

from __future__ import annotations

import importlib
import os
import re
import runpy
import traceback
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import questions
from grader.engine import Template, Variant, topics
from grader.engine.fields import misfit, unknown
from grader.engine.written import WRITTEN
from grader.errors import Refusal, TemplateError

UNLISTED = {found.id: found for found in WRITTEN}

_SHIPPED = Path(questions.__file__).parent


def templates() -> dict[str, Template]:
    """Every template that can be drawn from, in the order of the syllabus's topics."""
    shipped = sorted(
        map(_shipped, _shipped_files()), key=lambda t: (topics.TOPICS.index(t.topic), t.minutes["medium"])
    )
    return {found.id: found for found in shipped} | own_templates()


def public_templates() -> dict[str, Template]:
    """Those that anyone may practise, and whose solutions anyone may see."""
    return {id_: found for id_, found in templates().items() if found.public or id_ in _shipped_files()}


def by_topic(found: Iterable[Template]) -> dict[str, list[Template]]:
    grouped: dict[str, list[Template]] = {}
    for each in found:
        grouped.setdefault(str(each.topic), []).append(each)
    return grouped


def template(id_: Any) -> Template:
    if not isinstance(id_, str):
        raise misfit("template", "the id of a template, such as forward-pass", id_)
    if id_ in _shipped_files():
        return _shipped(id_)
    if found := UNLISTED.get(id_) or own_templates().get(id_):
        return found
    for name, reason in broken_files().items():
        if _id_of(Path(name)) == id_:
            raise Refusal(f"{name} could not be loaded: {reason}", "template")
    refusal = unknown(id_, "among the templates", templates())
    refusal.field = "template"
    raise refusal


def template_of(record: Mapping[str, Any]) -> Template:
    """An instructor's question is as its student saw it, but for steps that its file has since corrected."""
    id_, source = record["template"], record.get("source")
    if source is None:
        return template(id_)
    from grader.engine import question_files

    if not (isinstance(source, str) and isinstance(id_, str) and _id_of(Path(id_)) == id_):
        raise Refusal("source must be the text that was written with the variant.", "source")
    present = own_templates().get(id_)
    if isinstance(present, question_files.QuestionFile) and present.source != source:
        with suppress(Refusal):
            source = question_files.corrected(record, present.fields)["source"]
    return question_files.stored(source, id_)


def variant(record: Any) -> Variant:
    """The variant that a record, or a line for `grader grade`, describes."""
    if not isinstance(record, Mapping):
        raise misfit("A variant", "an object with template and given", record)
    for name in ("template", "given"):
        if name not in record:
            raise Refusal(f"{name} is missing.", name)
    words = record.get("introduction", {})
    if not (isinstance(words, dict) and all(isinstance(text, str) for text in words.values())):
        raise misfit("introduction", "an object with a title and a text", words)
    introduced = template_of(record).introduced(words.get("title", ""), words.get("text", ""))
    return introduced.pin(record["given"], record.get("decimals"), record.get("figures"))


def own_templates() -> dict[str, Template]:
    """Those in `GRADER_QUESTIONS_DIR`."""
    return _own()[0]


def broken_files() -> dict[str, str]:
    """Why each of the instructor's files that could not be loaded failed, by its name."""
    return _own()[1]


def authors_fault(error: Exception) -> str | None:
    """One sentence for an error that an instructor's own template caused. None if the fault is ours."""
    folder = os.environ.get("GRADER_QUESTIONS_DIR")
    frame = _line_in(Path(folder), error) if folder else None
    if frame is None and not isinstance(error, TemplateError):
        return None
    return f"{Path(frame.filename).name if frame else 'A template'} failed: {_told(error, frame)}"


def _line_in(folder: Path, error: BaseException) -> traceback.FrameSummary | None:
    frames = reversed(traceback.extract_tb(error.__traceback__))
    return next((frame for frame in frames if Path(frame.filename).parent == folder), None)


def _told(error: BaseException, frame: traceback.FrameSummary | None) -> str:
    from grader.engine.question_files import FileError

    if isinstance(error, Refusal) and not frame:
        return f"{error.field}: {error}" if isinstance(error, FileError) and error.field else str(error)
    return f"{type(error).__name__}: {error}" + (f" (line {frame.lineno})" if frame else "")


def _id_of(path: Path) -> str:
    return "-".join(re.findall("[a-z0-9]+", path.stem.lower())) or "question"


def _files_in(folder: Path, pattern: str) -> list[Path]:
    return sorted(path for path in folder.glob(pattern) if path.suffix in (".py", ".toml"))


def _fields_in(path: Path) -> dict[str, Any]:
    from grader import figures
    from grader.toml_files import read_toml

    fields, images = figures.extract(read_toml(path.read_bytes(), "file"), path.parent)
    figures.of_question_files.update(images)
    return fields


@cache
def _shipped_files() -> dict[str, Path]:
    return {_id_of(path): path for path in _files_in(_SHIPPED, "**/[!_.]*")}


@cache
def _shipped(id_: str) -> Template:
    if (path := _shipped_files()[id_]).suffix == ".toml":
        from grader.engine.question_files import QuestionFile

        return QuestionFile(id_, _fields_in(path))
    module = ".".join(path.relative_to(_SHIPPED.parent).with_suffix("").parts)
    found: Template = importlib.import_module(module).template
    return found


def _own() -> tuple[dict[str, Template], dict[str, str]]:
    # Read directly: commands that need no database should not wait for the settings library to load.
    folder = os.environ.get("GRADER_QUESTIONS_DIR")
    return _load_folder(Path(folder)) if folder else ({}, {})


@cache
def _load_folder(folder: Path) -> tuple[dict[str, Template], dict[str, str]]:
    from grader.engine.question_files import OWN

    if not folder.is_dir():
        return {}, {str(folder): "GRADER_QUESTIONS_DIR is not a folder."}
    loaded: dict[str, Template] = {}
    broken = {}
    for path in _files_in(folder, "[!_.]*"):
        try:
            loaded |= _load_file(path, taken=[*_shipped_files(), *UNLISTED, OWN, *loaded])
        except (Exception, SystemExit) as error:
            # The file is somebody's own program: whatever it does wrong must not stop the others.
            broken[path.name] = _told(error, _line_in(folder, error))
    return loaded, broken


def _load_file(path: Path, taken: list[str]) -> dict[str, Template]:
    from grader.engine import question_files

    if path.suffix == ".toml":
        found: dict[str, Template] = {_id_of(path): question_files.load(_fields_in(path), _id_of(path))}
    else:
        found = {t.id: t for t in runpy.run_path(str(path)).values() if isinstance(t, Template)}
    if not found:
        raise TemplateError("It holds no Template.")
    for id_, own in found.items():
        if id_ in taken:
            raise TemplateError(f"Another template already has the id {id_}.")
        drawn = own.configure().draw(0)
        drawn.question()
        drawn.solution()
        drawn.grade(drawn.key)
    return found
