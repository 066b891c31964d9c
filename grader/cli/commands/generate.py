"""`grader generate`"""

from __future__ import annotations

import dataclasses
import sys
from pathlib import Path

import click

from grader.cli.options import language_option, settings_option
from grader.errors import Refusal

SUFFIXES = {"text": ".txt", "jsonl": ".jsonl"}
FILE = click.Path(path_type=Path, readable=False)

EXAMPLES = """\b
Examples:
  grader generate forward-pass --set sizes=2-3-1 --seed 7
"""


@click.command(epilog=EXAMPLES)
@click.argument("name", metavar="TEMPLATE|SET.toml")
@click.option("--count", type=click.IntRange(1, 10**9), metavar="N", help="How many versions.  [default: 1]")
@click.option("--seed", type=click.IntRange(0, 2**63 - 1), metavar="N", help="Repeats an earlier run.")
@settings_option
@click.option("--given", type=FILE, metavar="FILE", help="JSON of the very numbers, or of a whole variant.")
@click.option("--roster", type=FILE, metavar="FILE", help="A class list: a version for each student.")
@language_option
@click.option(
    "--format",
    "format_",
    type=click.Choice(list(SUFFIXES), case_sensitive=False),
    help="[default: text, or what the ending of --output says]",
)
@click.option("--solutions", is_flag=True, help="Add worked solutions to text, or to the keys of a PDF.")
@click.option("--output", "-o", type=FILE, metavar="FILE", help="Where to write.")
@click.option("--force", is_flag=True, help="Overwrite files that exist.")
def generate(
    name: str,
    count: int | None,
    seed: int | None,
    settings: dict[str, str],
    given: Path | None,
    roster: Path | None,
    language: str,
    format_: str | None,
    solutions: bool,
    output: Path | None,
    force: bool,
) -> None:
    """Draw variants of a template or of a problem set. It needs no database."""
    from grader.cli import runs
    from grader.cli.output import writing
    from grader.engine import fresh_seed
    from grader.files import listings

    if roster and count:
        raise Refusal("--roster gives each student a version, so leave out --count.")
    ending = output.suffix.lower() if output else ""
    format_ = format_ or next((kind for kind, suffix in SUFFIXES.items() if suffix == ending), "text")
    output = None if output == Path("-") else output
    students = runs.students_of(roster) if roster else count or 1
    run = runs.run_of(name, settings, given, fresh_seed() if seed is None else seed, students)

    # A bar would tangle with questions that are printed on the same terminal.
    hidden = len(run) < 20 or not sys.stderr.isatty() or (output is None and sys.stdout.isatty())
    bar = click.progressbar(length=len(run), file=sys.stderr, hidden=hidden, show_pos=True)
    with writing([output], force) as files:
        if seed is None and not given:
            click.echo(f"Seed {run.seed}. Add --seed {run.seed} to get these again.", err=True)
        with bar:
            if not hidden:
                run = dataclasses.replace(run, advance=lambda: bar.update(1))
            if format_ == "jsonl":
                listings.write_lines(run, files[0], language, placed=run.is_set or bool(roster))
            else:
                listings.write_text(run, files[0], language, solutions)
