"""Where commands write: standard output, or files that appear whole or not at all."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import click

from grader.errors import Refusal

# Whatever is wrong with a file is told when it is opened, in our own words.
FILE = click.Path(path_type=Path, readable=False)


def output_options(command: Callable[..., Any]) -> Callable[..., Any]:
    command = click.option("--force", is_flag=True, help="Overwrite files that exist.")(command)
    return click.option("--output", "-o", type=FILE, metavar="FILE", help="Where to write.")(command)


def name_skipped_files() -> None:
    """A Python file need not be named after its template, so any of them may hold the one that is missing."""
    from grader import bank

    for file, reason in bank.broken_files().items():
        click.echo(f"Skipped {file}: {reason}", err=True)


@contextmanager
def writing(paths: Sequence[Path | None], force: bool) -> Iterator[list[IO[bytes]]]:
    """An open file for each path, with None for standard output. All are in place when the block ends."""
    with ExitStack() as stack:
        files, staged = [], {}
        for path in paths:
            with reported(path):
                if path is None:
                    files.append(sys.stdout.buffer)
                elif path.is_char_device() or path.is_fifo():
                    files.append(stack.enter_context(path.open("wb", buffering=0)))
                else:
                    staged[path] = stack.enter_context(_temporary(path, force))
                    files.append(staged[path])
        with reported(paths[0]):
            yield files
            for file in files:
                file.flush()
            _publish(staged)


def _temporary(path: Path, force: bool) -> IO[bytes]:
    if path.is_dir():
        raise Refusal(f"{path} is a folder. Give --output the name of a file.")
    if path.exists() and not force:
        raise Refusal(f"{path} already exists. Add --force to overwrite it, or choose another --output.")
    # It has no name, so not even a killed run leaves it behind.
    return tempfile.TemporaryFile(dir=path.parent)


def _publish(staged: dict[Path, IO[bytes]]) -> None:
    """Copy them all before renaming any, so that new papers are not left beside old keys."""
    copies: dict[Path, Path] = {}
    with ExitStack() as stack:
        for path, written in staged.items():
            target = path.resolve()
            copy = copies[target] = target.with_name(f".grader-{os.getpid()}-{len(copies)}")
            stack.callback(copy.unlink, missing_ok=True)
            written.seek(0)
            with copy.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, copy)
                shutil.copyfileobj(written, file)
        for target, copy in copies.items():
            copy.replace(target)


@contextmanager
def reported(path: Path | None) -> Iterator[None]:
    """Turns the system's errors about an output into refusals."""
    try:
        yield
    except BrokenPipeError:
        # As after `| head`. Click ends the command quietly.
        raise
    except OSError as error:
        if path is None:
            # Otherwise Python would fail again, with a traceback, as it flushed on the way out.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise Refusal(f"Cannot write {path or 'the output'}: {error.strerror}.") from None
