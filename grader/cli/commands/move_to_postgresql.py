from __future__ import annotations

import click

from grader.errors import Refusal


@click.command(epilog="Example: GRADER_DATABASE_URL=postgresql://grader@db/grader grader move-to-postgresql")
def move_to_postgresql() -> None:
    """Copy the SQLite database into PostgreSQL. GRADER_DATABASE_URL names the empty one to fill.

    Stop the server first. The SQLite file is kept, as before-postgresql-TIME.sqlite3.
    """
    from grader.cli.database import explained
    from grader.records.database import backups
    from grader.settings import load_settings

    settings = load_settings()
    if not settings.database_url:
        raise Refusal("Set GRADER_DATABASE_URL to the PostgreSQL database to move to.")
    with explained():
        count = backups.move_to_postgresql(settings)
    click.echo(f"Copied {count:,} rows. Start every server with GRADER_DATABASE_URL set as it is now.")
