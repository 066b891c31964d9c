"""Accounts with an email and a password."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime, timedelta

import sqlalchemy as sa
from sqlalchemy.orm import Session

from grader.errors import Conflict, NotFound, Refusal
from grader.language import _
from grader.records.auth import links, passwords, sign_ins, throttle
from grader.records.auth.models import Link, Purpose
from grader.records.auth.throttle import Limit
from grader.records.courses.models import Membership, Person, Role
from grader.records.database import begin_write, transaction
from grader.records.names import email_address, one_line

RECOVERY_LIFETIME = timedelta(hours=24)

GUESSES = Limit("passwords for one account from one place", 10, timedelta(minutes=15))
GUESSES_FROM_ADDRESS = Limit("passwords from one address", 100, timedelta(minutes=15))
GUESSES_AT_ACCOUNT = Limit("passwords for one account", 100, timedelta(minutes=15))
# A refusal tells that an email has an account.
EMAILS_TRIED = Limit("emails tried for an account by one person", 10, timedelta(minutes=15))

_EMAIL_TAKEN = _("There is already an account with this email.")


def with_accounts() -> sa.Select[Person]:
    return sa.select(Person).where(Person.email.is_not(None)).order_by(Person.email)


def by_email(db: Session, email: str) -> list[Person]:
    """At most two: one of staff, and then one that a student made."""
    return list(db.scalars(sa.select(Person).filter_by(email=email).order_by(Person.is_student_account)))


def find(db: Session, person_id: int) -> Person:
    person = db.scalar(with_accounts().where(Person.id == person_id))
    if person is None:
        raise NotFound("There is no such account.")
    return person


def first_start_code(db: Session, now: datetime) -> str | None:
    """The code of the link that makes the first administrator, until there is one."""
    with transaction(db):
        begin_write(db)
        if has_administrator(db):
            return None
        link = db.scalar(sa.select(Link).where(Link.purpose == Purpose.FIRST_START).limit(1))
        return links.code_of(db, link or links.issue(db, Purpose.FIRST_START, now))


def has_administrator(db: Session) -> bool:
    return db.scalar(with_accounts().where(Person.is_administrator).limit(1)) is not None


def new_account(
    db: Session, name: str, email: str, password: str, now: datetime, for_student: bool = False
) -> Person:
    """A person who is not stored yet, so that the slow hashing comes before any write begins."""
    name, email = one_line(name, "name"), email_address(email)
    _refuse_taken(db, email, for_student)
    hashed = passwords.hashed(password)
    return Person(
        name=name, email=email, password_hash=hashed, is_student_account=for_student, created_at=now
    )


def for_invitation(db: Session, name: str, email: str, password: str, now: datetime) -> Person:
    """A new account, or the one that they made as a student if these are its email and password."""
    new = new_account(db, name, email, password, now)
    return _with_password(by_email(db, email_address(email)), password) or new


def store(db: Session, person: Person) -> None:
    db.add(person)
    try:
        db.flush()
    except sa.exc.IntegrityError:
        raise Conflict(_EMAIL_TAKEN, "email") from None


def set_up(db: Session, link: Link, person: Person) -> None:
    with transaction(db):
        links.use_up(db, link)
        # Servers that started together may each have made one.
        db.execute(sa.delete(Link).where(Link.purpose == Purpose.FIRST_START))
        person.is_administrator = True
        store(db, person)


def authenticate(
    db: Session, email: str, password: str, address: str, now: datetime, device: str | None = None
) -> Person:
    """`device` names a browser in which this account has signed in before.

    Such a browser has an allowance of its own, so that a stranger's guesses cannot lock its owner out.
    """
    email = email_address(email)
    charges = {GUESSES: f"{device or address} {email}"}
    if device is None:
        charges |= {GUESSES_FROM_ADDRESS: address, GUESSES_AT_ACCOUNT: email}
    throttle.spend(db, charges, now)
    if (person := _with_password(by_email(db, email), password)) is None:
        raise Refusal(_("That email and password do not match an account."), "password")
    throttle.refund(db, charges)
    return person


def update_account(db: Session, person: Person, name: str, email: str, now: datetime) -> None:
    name, email = one_line(name, "name"), email_address(email)
    if email != person.email:
        throttle.spend(db, {EMAILS_TRIED: str(person.id)}, now)
        _refuse_taken(db, email, person.is_student_account)
        if person.is_student_account:
            refuse_classmates_email(db, person.added_memberships, email)
    with transaction(db):
        person.name, person.email = name, email
        store(db, person)
        own = sa.update(Membership).where(Membership.person_id == person.id)
        db.execute(own.values(name=name, email=email))


def refuse_classmates_email(db: Session, places: Sequence[Membership], email: str) -> None:
    """No mail is sent, so an account under it would keep the classmate from making their own."""
    listed = sa.select(Membership.id).where(
        Membership.course_id.in_([place.course_id for place in places]),
        Membership.role == Role.STUDENT,
        ~(Membership.joined_by_code | Membership.is_trial),
        sa.func.lower(Membership.email) == email,
    )
    if (holders := set(db.scalars(listed))) and holders.isdisjoint(place.id for place in places):
        raise Conflict(_("Your course lists this email for another student. Type your own."), "email")


def change_password(db: Session, person: Person, current: str, password: str, now: datetime) -> None:
    charges = {GUESSES: f"signed in as {person.id}"}
    throttle.spend(db, charges, now)
    if not passwords.matches(person.password_hash, current):
        raise Refusal(_("That is not your current password."), "current_password")
    throttle.refund(db, charges)
    _replace_password(db, person, passwords.hashed(password))


def recovery_code(db: Session, person: Person, now: datetime) -> str:
    """The code of a link that sets a new password, once. The old password works until then."""
    with transaction(db):
        links.revoke(db, person.id, Purpose.RECOVERY)
        link = links.issue(db, Purpose.RECOVERY, now, person_id=person.id, expires_at=now + RECOVERY_LIFETIME)
        return links.code_of(db, link)


def recover(db: Session, link: Link, password: str) -> Person:
    person, password_hash = db.get_one(Person, link.person_id), passwords.hashed(password)
    with transaction(db):
        links.use_up(db, link)
        _replace_password(db, person, password_hash)
    return person


def set_administrator(db: Session, actor: Person, person: Person, is_administrator: bool) -> None:
    if person.id == actor.id:
        raise Conflict("Another administrator has to do that, so that there is always one left.")
    if person.is_student_account:
        # No mail is sent, so a student could have typed a colleague's name and email.
        raise Conflict("A student made this account. Send the person an invitation instead.")
    with transaction(db):
        person.is_administrator = is_administrator
        if not is_administrator:
            known_to_them = Link.course_id.is_(None) | (Link.issued_by_id == person.id)
            db.execute(sa.delete(Link).where(Link.purpose != Purpose.STUDENT, known_to_them))


def _replace_password(db: Session, person: Person, password_hash: str) -> None:
    with transaction(db):
        person.password_hash = password_hash
        links.revoke(db, person.id, Purpose.RECOVERY)
        sign_ins.end_all(db, person.id)


def _with_password(people: list[Person], password: str) -> Person | None:
    """The one whose password this is. An empty list takes as long, so the delay tells nothing."""
    return next((p for p in people or [Person()] if passwords.matches(p.password_hash, password)), None)


def _refuse_taken(db: Session, email: str, for_student: bool) -> None:
    if any(for_student or not holder.is_student_account for holder in by_email(db, email)):
        raise Conflict(_EMAIL_TAKEN, "email")
