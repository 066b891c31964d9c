from __future__ import annotations

from typing import TYPE_CHECKING

import click

from grader.cli.options import settings_option
from grader.cli.output import name_skipped_files
from grader.errors import Refusal, TemplateError

if TYPE_CHECKING:
    from grader.engine import Variant


@click.command(epilog="Example: grader check forward-pass --seeds 1000")
@click.argument("names", metavar="[TEMPLATE]...", nargs=-1)
@click.option("--seeds", type=click.IntRange(min=1), default=100, show_default=True, help="Seeds to try.")
@settings_option
def check(names: tuple[str, ...], seeds: int, settings: dict[str, str]) -> None:
    """Test templates at each difficulty, for their authors. With no name, test them all.

    Each problem comes with a seed that `grader generate --seed` repeats.
    """
    from grader import bank
    from grader.engine import DIFFICULTIES, checking

    if names:
        name_skipped_files()
    broken = {} if names else bank.broken_files()
    for file, reason in broken.items():
        click.echo(f"FAIL {file}: {reason}")
    failed = bool(broken)
    for name in names or bank.templates():
        try:
            template = bank.template(name)
        except Refusal as refusal:
            click.echo(f"FAIL {name}: {refusal.message}")
            failed = True
            continue
        for difficulty in [settings["difficulty"]] if "difficulty" in settings else DIFFICULTIES:
            problems = checking.check(template, settings | {"difficulty": difficulty}, range(seeds), _show)
            click.echo(f"{'FAIL' if problems else 'ok  '} {template.id} ({difficulty})")
            for seed, problem, detail in problems:
                where = "" if seed is None else f"seed {seed}: "
                click.echo(f"       {where}{problem}" + (f": {detail}" if detail else ""))
            failed = failed or bool(problems)
    if failed:
        raise click.exceptions.Exit(1)


def _show(variant: Variant) -> None:
    from grader.language import languages
    from grader.render.checking import unreadable_tex

    variant.code()
    for language in languages():
        if unread := unreadable_tex(variant, language):
            raise TemplateError(f"This TeX cannot be read: {unread[0]}")
