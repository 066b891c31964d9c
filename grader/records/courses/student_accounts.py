"""Accounts that students make, in order to open their courses with no link."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Session

from grader.errors import Conflict, Forbidden
from grader.language import _
from grader.records.auth import accounts, throttle
from grader.records.courses import student_links
from grader.records.courses.models import AccountMembership, Membership, Person, Role
from grader.records.database import insert_or_skip, transaction
from grader.records.reasons import NOT_YOUR_ROLE

IN_ANOTHER_ACCOUNT = _(
    "This course is already in an account. Sign in with its password. "
    "If the account is not yours, ask your instructor for a new link."
)


def account_id_of(db: Session, member: Membership) -> int | None:
    return db.scalar(sa.select(AccountMembership.account_id).filter_by(membership_id=member.id))


def create(
    db: Session, places: Sequence[tuple[Membership, str]], email: str, password: str, now: datetime
) -> Person:
    """A new account that opens these places. Each comes with the code of its link."""
    first, _code = places[0]
    throttle.spend(db, {accounts.EMAILS_TRIED: str(first.person_id)}, now)
    account = accounts.new_account(db, first.name, email, password, now, for_student=True)
    accounts.refuse_classmates_email(db, [member for member, _code in places], str(account.email))
    with transaction(db):
        accounts.store(db, account)
        for member, code in places:
            add(db, account, member, code)
    return account


def add(db: Session, account: Person, member: Membership, code: str) -> None:
    """Let the account open this place. The first account to ask keeps it until the link is replaced."""
    if member.role != Role.STUDENT:
        raise Forbidden(NOT_YOUR_ROLE)
    with student_links.unless_replaced(db, member, code):
        if any(m.course_id == member.course_id and m.id != member.id for m in account.added_memberships):
            raise Conflict(_("Your account already has another student in this course."))
        db.execute(
            insert_or_skip(db, AccountMembership).values(membership_id=member.id, account_id=account.id)
        )
        if account_id_of(db, member) != account.id:
            raise Conflict(IN_ANOTHER_ACCOUNT)
    db.expire(account, ["added_memberships"])


def replace_link(db: Session, member: Membership, code: str, account: Person | None, now: datetime) -> None:
    """A student's own new link. The old link alone cannot take the course out of an account."""
    with student_links.unless_replaced(db, member, code):
        owner = account_id_of(db, member)
        if owner not in (None, account and account.id):
            raise Conflict(IN_ANOTHER_ACCOUNT)
        student_links.reissue(db, member, now)
        if owner:
            db.add(AccountMembership(membership_id=member.id, account_id=owner))
