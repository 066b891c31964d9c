"""`grader grade`"""

from __future__ import annotations

import codecs
import json
import sys
from collections.abc import Iterator
from typing import Any, BinaryIO

import click

from grader.cli.options import language_option
from grader.errors import Refusal

LONGEST_LINE = 16 * 2**20


@click.command(epilog="Example: grader grade answers.jsonl")
@click.argument("source", metavar="FILE", type=click.File("rb"))
@language_option
def grade(source: BinaryIO, language: str) -> None:
    """Mark JSON Lines of {template, given, answers}, writing one result for each line. FILE may be -.

    A line that cannot be marked gives {"line", "error"} in its place, and the exit status is 1.
    """
    import orjson

    from grader import bank

    write, failed = sys.stdout.buffer.write, False
    # A program that feeds us through a pipe may wait for each result before it sends the next line.
    flush_each = not source.seekable()
    for number, line in enumerate(_lines(source), 1):
        if line is not None and not line.strip():
            continue
        try:
            work = _parse(line)
            result = bank.variant(work).grade(work["answers"]).to_json(language)
        except Refusal as refusal:
            result, failed = {"line": number, "error": str(refusal.message)}, True
            click.echo(f"Line {number}: {refusal.message}", err=True)
        write(orjson.dumps(result, option=orjson.OPT_APPEND_NEWLINE))
        if flush_each:
            sys.stdout.buffer.flush()
    if failed:
        raise click.exceptions.Exit(1)


def _lines(source: BinaryIO) -> Iterator[bytes | None]:
    """None stands for a line that is too long to hold."""
    while line := source.readline(LONGEST_LINE):
        if len(line) < LONGEST_LINE or line.endswith(b"\n"):
            yield line.removeprefix(codecs.BOM_UTF8)
            continue
        while line and not line.endswith(b"\n"):
            line = source.readline(LONGEST_LINE)
        yield None


def _parse(line: bytes | None) -> dict[str, Any]:
    if line is None:
        raise Refusal(f"The line is longer than {LONGEST_LINE // 2**20} MiB.")
    try:
        # Unlike orjson, this takes NaN and huge numbers, which as answers deserve a verdict.
        work = json.loads(line, parse_int=lambda digits: int(digits) if len(digits) < 20 else float(digits))
    except json.JSONDecodeError as error:
        raise Refusal(f"This is not one line of JSON: {error.msg} at column {error.colno}.") from None
    except UnicodeDecodeError:
        raise Refusal("This is not UTF-8 text; save the file as UTF-8.") from None
    except RecursionError:
        raise Refusal("The JSON is nested too deeply.") from None
    if not isinstance(work, dict) or "answers" not in work:
        raise Refusal("A line must be an object with template, given and answers.")
    return work
