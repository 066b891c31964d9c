"""From the arguments of `grader generate` to the run of papers that they describe."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path

import orjson

from grader import bank
from grader.cli.output import name_skipped_files
from grader.engine import Template, Variant
from grader.errors import Refusal
from grader.files.papers import Run, Student
from grader.ready_titles import READY_TITLES

MAX_INPUT_BYTES = 256 * 2**20
# The settings that still mean something once the numbers are fixed.
PINNED_SETTINGS = ("decimals", "figures", "ask")


def run_of(
    name: str, settings: dict[str, str], given: Path | None, seed: int, students: int | Sequence[Student]
) -> Run:
    name_skipped_files()
    # An instructor's own template may have the name of a ready set.
    is_ready = name in READY_TITLES and name not in bank.own_templates()
    if not (is_ready or name.lower().endswith(".toml")):
        template = bank.template(name)
        if given:
            return Run.of_variant(_pinned(template, given, settings), students)
        return Run.of_template(template.configure(settings), seed, students)

    from grader import sets

    if settings or given:
        raise Refusal("--set and --given go with a template. In a set, write them under its questions.")
    plan = sets.ready_set(name) if is_ready else sets.from_toml(read(Path(name)), Path(name).parent)
    return Run.of_set(plan, seed, students)


def students_of(roster: Path) -> list[Student]:
    from grader.files import rosters

    return [Student(entry.student_id, entry.name) for entry in rosters.read_roster(read(roster))]


def read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_INPUT_BYTES + 1)
    except OSError as error:
        raise Refusal(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > MAX_INPUT_BYTES:
        raise Refusal(f"{path} is larger than {MAX_INPUT_BYTES // 2**20} MiB.")
    return content


def _pinned(template: Template, path: Path, settings: dict[str, str]) -> Variant:
    for setting in settings:
        if setting not in PINNED_SETTINGS:
            raise Refusal(
                f"--given fixes the numbers, so --set takes only decimals, figures and ask, not {setting}."
            )
    content = read(path)
    try:
        found = orjson.loads(content.decode(json.detect_encoding(content)))
    except orjson.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise Refusal(f"{path} must hold one JSON object: {error.msg} at {where}.") from None
    except UnicodeDecodeError:
        raise Refusal(f"{path} is not UTF-8 text; save it as UTF-8.") from None
    line = found if isinstance(found, dict) and "given" in found else {"given": found}
    if line.get("template", template.id) != template.id:
        raise Refusal(f"{path} holds a variant of {line['template']}, not of {template.id}.")
    given = line["given"]
    if "ask" in settings and isinstance(given, dict):
        given = given | {"ask": settings["ask"]}
    precision = settings if settings.keys() & {"decimals", "figures"} else line
    return template.pin_fairly(given, precision.get("decimals"), precision.get("figures"))
