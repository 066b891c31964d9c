from __future__ import annotations

import json

import click

from grader.cli.options import language_option


@click.command(epilog="Example: grader questions forward-pass")
@click.argument("names", metavar="[TEMPLATE]...", nargs=-1)
@click.option("--format", "format_", type=click.Choice(["text", "json"]), default="text", show_default=True)
@language_option
def questions(names: tuple[str, ...], format_: str, language: str) -> None:
    """List the templates. Name one to see its settings."""
    from grader import bank

    chosen = [bank.template(name) for name in names] or bank.templates().values()
    described = [template.describe(language) for template in chosen]
    for file, reason in bank.broken_files().items():
        click.echo(f"Skipped {file}: {reason}", err=True)
    if format_ == "json":
        click.echo(json.dumps(described, ensure_ascii=False, indent=2))
        return
    width = max(len(template["id"]) for template in described)
    for template in described:
        click.echo(f"{template['id']:<{width}}  {template['summary']}")
        for name, setting in template["params"].items() if names else ():
            options = f" ({', '.join(setting['options'])})" if "options" in setting else ""
            default = "" if setting["default"] is None else f" [default: {setting['default']}]"
            click.echo(f"  --set {name}=...  {setting['help']}{options}{default}")
