from __future__ import annotations

from datetime import UTC, datetime

import click

from grader.errors import Refusal


@click.command(epilog="Example: grader recover ada@example.edu")
@click.argument("email", required=False)
def recover(email: str | None) -> None:
    """Print a link that sets a new password. EMAIL names the account.

    With a single administrator, EMAIL can be left out.
    """
    from grader.cli.database import session, site_address
    from grader.records.auth import accounts
    from grader.records.courses.models import Person
    from grader.records.database.backups import check_exists
    from grader.settings import load_settings

    check_exists(load_settings())
    now, address = datetime.now(UTC), site_address()
    with session() as db:
        if code := accounts.first_start_code(db, now):
            click.echo(f"There is no administrator yet. To become one, open\n  {address}/in/{code}")
            return
        administrators = db.scalars(accounts.with_accounts().where(Person.is_administrator)).all()
        only = administrators[0] if len(administrators) == 1 else None
        person = next(iter(accounts.by_email(db, email.strip().lower())), None) if email else only
        if person is None:
            fault = f"No account has the email {email}." if email else "Say whose account to recover."
            raise Refusal(
                f"{fault} The administrators are: {', '.join(str(a.email) for a in administrators)}."
            )
        code = accounts.recovery_code(db, person, now)
    click.echo(f"To set a new password for {person.email}, open this link within 24 hours. It works once:")
    click.echo(f"  {address}/in/{code}\nIf the server is at another address, put that in front of /in/.")
