"""QTI 1.2 for Canvas's Classic Quizzes: a group for each question, which picks one of its variants."""

from __future__ import annotations

import hashlib
import math
import shutil
import zipfile
from collections.abc import Sequence
from html import escape
from typing import IO

from grader.engine import plain
from grader.files.exports.groups import Asked, Group, grouped
from grader.files.exports.markup import DECLARATION, Page, encoded
from grader.files.exports.qti_items import fit, item
from grader.files.papers import Run
from grader.render import notation

_META_TYPE = "associatedcontent/imscc_xmlv1p1/learning-application-resource"


def write(run: Run, file: IO[bytes], language: str) -> list[str]:
    page = Page(language, "%24IMS-CC-FILEBASE%24/images", run.images)
    title = notation.inline(run.title, language)

    def items(batch: Sequence[Asked], group: Group) -> list[bytes]:
        return [item(page, asked, group) for asked in batch]

    with grouped(run, fit, items) as (groups, notes), zipfile.ZipFile(file, "w") as package:
        quiz = _identifier(title, groups)
        with package.open(_member(f"{quiz}/{quiz}.xml"), "w") as assessment:
            _write_assessment(assessment, quiz, title, groups)
        points = math.fsum(group.points for group in groups)
        package.writestr(_member(f"{quiz}/assessment_meta.xml"), _settings(run, page, quiz, title, points))
        for picture in page.pictures.values():
            package.writestr(_member(f"images/{picture.name}"), picture.content)
        package.writestr(_member("imsmanifest.xml"), _manifest(quiz, list(page.pictures)))
    return notes


def _identifier(title: str, groups: Sequence[Group]) -> str:
    """Canvas overwrites a quiz that it has imported under the same one, so other variants get another."""
    digest = hashlib.blake2b(title.encode(), digest_size=12)
    for group in groups:
        for line in group.items:
            digest.update(line)
        group.items.seek(0)
    return f"quiz{digest.hexdigest()}"


def _member(name: str) -> zipfile.ZipInfo:
    # It has no date, so that one seed gives the same bytes.
    member = zipfile.ZipInfo(name)
    member.compress_type, member.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
    return member


def _write_assessment(file: IO[bytes], quiz: str, title: str, groups: Sequence[Group]) -> None:
    file.write(
        DECLARATION
        + encoded(
            '<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">'
            f'<assessment ident="{quiz}" title="{escape(title)}"><section ident="root_section">\n'
        )
    )
    for group in groups:
        name = escape(f"Question {group.number}: {group.title[:200]}")
        file.write(
            encoded(
                f'<section ident="{quiz}_{group.number}" title="{name}"><selection_ordering><selection>'
                "<selection_number>1</selection_number><selection_extension>"
                f"<points_per_item>{plain(group.points)}</points_per_item>"
                "</selection_extension></selection></selection_ordering>\n"
            )
        )
        shutil.copyfileobj(group.items, file)
        file.write(b"</section>\n")
    file.write(b"</section></assessment></questestinterop>\n")


def _settings(run: Run, page: Page, quiz: str, title: str, points: float) -> bytes:
    # Feedback holds the worked solution, so where the set keeps that back, Canvas must too.
    hidden = "always" if run.keeps_solutions else "until_after_last_attempt" if run.tries > 1 else None
    settings = {
        "title": title,
        "description": page.blocks(run.preamble),
        "quiz_type": "assignment",
        "points_possible": plain(points),
        "scoring_policy": "keep_highest",
        "allowed_attempts": run.tries,
        "time_limit": run.time_limit_minutes,
        "hide_results": hidden,
    }
    fields = "".join(f"<{name}>{escape(str(value))}</{name}>" for name, value in settings.items() if value)
    return DECLARATION + encoded(
        f'<quiz identifier="{quiz}" xmlns="http://canvas.instructure.com/xsd/cccv1p0">{fields}</quiz>\n'
    )


def _manifest(quiz: str, pictures: Sequence[str]) -> bytes:
    images = "".join(
        f'<resource identifier="image{name.partition(".")[0]}" type="webcontent" href="images/{name}">'
        f'<file href="images/{name}"/></resource>'
        for name in pictures
    )
    meta = f"{quiz}/assessment_meta.xml"
    return DECLARATION + encoded(
        f'<manifest identifier="{quiz}_manifest" xmlns="http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1">'
        "<metadata><schema>IMS Content</schema><schemaversion>1.1.3</schemaversion></metadata>"
        f'<organizations/><resources><resource identifier="{quiz}" type="imsqti_xmlv1p2">'
        f'<file href="{quiz}/{quiz}.xml"/><dependency identifierref="{quiz}_meta"/></resource>'
        f'<resource identifier="{quiz}_meta" type="{_META_TYPE}" href="{meta}">'
        f'<file href="{meta}"/></resource>'
        f"{images}</resources></manifest>\n"
    )
