from __future__ import annotations

import json

import click

from grader.cli.options import language_option
from grader.cli.output import name_skipped_files


@click.command(epilog="Example: grader questions forward-pass")
@click.argument("names", metavar="[TEMPLATE]...", nargs=-1)
@click.option("--format", "format_", type=click.Choice(["text", "json"]), default="text", show_default=True)
@language_option
def questions(names: tuple[str, ...], format_: str, language: str) -> None:
    """List the templates. Name one to see its settings, and the mistakes that it names."""
    from grader import bank

    name_skipped_files()
    chosen = [bank.template(name) for name in names] or bank.templates().values()
    described = [template.describe(language) for template in chosen]
    if format_ == "json":
        click.echo(json.dumps(described, ensure_ascii=False, indent=2))
        return
    width = max(len(template["id"]) for template in described)
    for source, template in zip(chosen, described, strict=True):
        click.echo(f"{template['id']:<{width}}  {template['summary']}")
        for name, setting in template["params"].items() if names else ():
            options = f" ({', '.join(setting['options'])})" if "options" in setting else ""
            default = "" if setting["default"] is None else f" [default: {setting['default']}]"
            click.echo(f"  --set {name}=...  {setting['help']}{options}{default}")
        if names:
            times = ", ".join(f"{minutes} when {level}" for level, minutes in source.minutes.items())
            click.echo(f"  Minutes: {times}")
            for id_, mistake in source.mistakes.items():
                click.echo(f"  Mistake {id_}: {mistake.title.in_language(language)}")
