"""`grader generate`"""

from __future__ import annotations

import sys

import click

from grader.cli.options import language_option, settings_option


@click.command(epilog="Example: grader generate forward-pass --set sizes=2-3-1 --seed 7")
@click.argument("name", metavar="TEMPLATE")
@click.option("--count", type=click.IntRange(min=1), default=1)
@click.option("--seed", type=int, default=0)
@settings_option
@language_option
@click.option("--format", "format_", type=click.Choice(["text", "jsonl"]), default="text")
def generate(name: str, count: int, seed: int, settings: dict[str, str], language: str, format_: str) -> None:
    """Draw variants of a template."""
    import orjson

    from grader import bank
    from grader.engine import seeds

    configured = bank.template(name).configure(settings)
    for variant in map(configured.draw, seeds(seed, count)):
        if format_ == "jsonl":
            sys.stdout.buffer.write(orjson.dumps(variant.to_json(language), option=orjson.OPT_APPEND_NEWLINE))
        else:
            from grader.render import text

            click.echo(text.question(variant, language))
