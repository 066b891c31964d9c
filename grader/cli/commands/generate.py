from __future__ import annotations

import dataclasses
import sys
from pathlib import Path

import click

from grader.cli.options import language_option, settings_option
from grader.cli.output import FILE, output_options, reported, writing
from grader.errors import Refusal

SUFFIXES = {"text": ".txt", "jsonl": ".jsonl", "pdf": ".pdf", "moodle": ".xml", "qti": ".zip"}

EXAMPLES = """\b
Examples:
  grader generate forward-pass --set sizes=2-3-1 --seed 7
  grader generate exam.toml --roster class.csv --output exam.pdf
  grader generate exam.toml --count 20 --format moodle --output exam.xml

With exam.pdf come exam-keys.pdf, exam-answers.xlsx to fill in for `grader grade`, and exam-versions.jsonl.
In place of SET.toml you may name a ready set, such as week-1, homework or final-exam.
"""


def _printable(_context: click.Context, _option: click.Parameter, text: str) -> str:
    """An argument may hold bytes that are no text at all."""
    return text.encode(errors="replace").decode()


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
@click.option(
    "--course",
    default="",
    callback=_printable,
    metavar="TEXT",
    help="The course's name, for the top of a PDF.",
)
@click.option("--paper-size", type=click.Choice(["a4", "letter"], case_sensitive=False), default="a4")
@click.option("--one-sided", is_flag=True, help="Do not pad each paper of a PDF to an even number of pages.")
@output_options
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
    course: str,
    paper_size: str,
    one_sided: bool,
    output: Path | None,
    force: bool,
) -> None:
    """Draw variants of a template or of a problem set. It needs no database."""
    from grader.cli import runs
    from grader.engine import fresh_seed
    from grader.files import listings

    if roster and count:
        raise Refusal("--roster gives each student a version, so leave out --count.")
    ending = output.suffix.lower() if output else ""
    format_ = format_ or next((kind for kind, suffix in SUFFIXES.items() if suffix == ending), "text")
    students = runs.students_of(roster) if roster else count or 1
    run = runs.run_of(name, settings, given, fresh_seed() if seed is None else seed, students)
    paths = _paths(name, format_, output)

    # A bar would tangle with questions that are printed on the same terminal.
    hidden = len(run) < 10 or not sys.stderr.isatty() or (paths[0] is None and sys.stdout.isatty())
    bar = click.progressbar(length=len(run), file=sys.stderr, hidden=hidden, show_pos=True)
    notes = []
    with writing(paths, force) as files:
        if seed is None and not given:
            click.echo(f"Seed {run.seed}. Add --seed {run.seed} to get these again.", err=True)
        with bar:
            if not hidden:
                run = dataclasses.replace(run, advance=lambda: bar.update(1))
            if format_ == "text":
                listings.write_text(run, files[0], language, solutions)
            elif format_ == "jsonl":
                listings.write_lines(run, files[0], language, placed=run.is_set or bool(roster))
            elif format_ == "pdf":
                from grader.files.papers import Printing
                from grader.files.printing import print_run

                printing = Printing(language, paper_size, solutions, course, not one_sided)
                notes = print_run(run, printing, files)
            else:
                from grader.files.exports import WRITERS

                notes = WRITERS[format_](run, files[0], language)
    for note in notes:
        click.echo(note, err=True)
    if paths[0] and format_ not in ("text", "jsonl"):
        click.echo(f"Wrote {', '.join(map(str, paths))}.", err=True)


def _paths(name: str, format_: str, output: Path | None) -> list[Path | None]:
    from grader.files.papers import BESIDE

    if output is None and format_ in ("pdf", "qti"):
        output = Path(Path(name).stem + SUFFIXES[format_])
    if format_ != "pdf":
        return [None if output == Path("-") else output]
    with reported(output):
        if output is None or output == Path("-") or (output.exists() and not output.is_file()):
            raise Refusal("Papers come with files beside them, so give --output the name of a file.")
    stem = output.stem if output.suffix.lower() == ".pdf" else output.name
    return [output, *(output.with_name(stem + ending) for ending in BESIDE)]
