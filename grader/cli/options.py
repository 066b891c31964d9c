"""Options that several commands share."""

from __future__ import annotations

import click

from grader.language import SOURCE_LANGUAGE, languages

language_option = click.option(
    "--lang",
    "language",
    type=click.Choice(languages(), case_sensitive=False),
    default=SOURCE_LANGUAGE,
    show_default=True,
    help="Language of questions and messages.",
)


def _read_settings(
    _context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, str]:
    settings = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise click.ClickException(f"--set takes key=value, such as sizes=2-3-1, not {pair!r}.")
        settings[name.strip()] = value.strip()
    return settings


settings_option = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="KEY=VALUE",
    callback=_read_settings,
    help="A setting of the template; `grader questions TEMPLATE` lists them. Repeatable.",
)
