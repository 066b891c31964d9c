"""Every message that a student can see is translated, and means the same thing."""

import re
from collections import Counter
from functools import cache
from pathlib import Path

import pytest
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po

from grader import language
from grader.language import LOCALE_DIR, SOURCE_LANGUAGE, Span, Text, languages, verbatim

ROOT = Path(__file__).parent.parent
TRANSLATED = [code for code in languages() if code != SOURCE_LANGUAGE]


@cache
def messages():
    methods = [("**.py", "python"), ("**.html", "jinja2")]
    options = {"**.html": {"silent": "false"}}
    return {
        message: f"{package}/{file}:{line}"
        for package in ("grader", "questions")
        for file, line, message, *_ in extract_from_dir(ROOT / package, methods, options, {"_": None})
    }


@cache
def entries(code):
    found = []
    for path in sorted((LOCALE_DIR / code).glob("*.po")):
        with path.open("rb") as source:
            found += [entry for entry in read_po(source, abort_invalid=True) if entry.id]
    return found


def fixed_pieces(message):
    return Counter(re.findall(r"\$[^$]+\$|`[^`]+`|%\(\w+\)s", message))


@pytest.mark.parametrize("code", TRANSLATED)
def test_every_message_is_translated(code):
    done = {entry.id for entry in entries(code) if entry.string and not entry.fuzzy}

    assert {message: place for message, place in messages().items() if message not in done} == {}


@pytest.mark.parametrize("code", TRANSLATED)
def test_no_translation_is_left_unused(code):
    assert [entry.id for entry in entries(code) if entry.id not in messages()] == []


@pytest.mark.parametrize("code", TRANSLATED)
def test_a_translation_keeps_the_values_mathematics_and_code_of_its_message(code):
    changed = [e.id for e in entries(code) if fixed_pieces(e.id).keys() != fixed_pieces(e.string).keys()]

    assert changed == []


def test_bengali_sentences_are_in_bengali_with_western_digits():
    sentences = [entry for entry in entries("bn") if len(re.findall("[a-z]{3,} ", entry.id)) > 2]

    assert [e.id for e in sentences if not re.search("[\u0985-\u09b9]", e.string)] == []
    assert [
        e.id for e in entries("bn") if re.search("[০-৯]", e.string) and not re.search("[০-৯]", e.id)
    ] == []


def test_a_new_language_needs_only_a_catalogue(tmp_path, monkeypatch):
    (tmp_path / "fr").mkdir()
    (tmp_path / "fr" / "messages.po").write_text('msgid "Layer %(number)s"\nmsgstr "Couche %(number)s"\n')
    monkeypatch.setattr(language, "LOCALE_DIR", tmp_path)

    assert languages.__wrapped__() == ("en", "fr")
    assert Text("Layer %(number)s", number=2).in_language("fr") == "Couche 2"


def test_values_in_a_message_stay_text():
    spans = Text("$x$ is %(name)s", name=verbatim("$5 or `6` %(x)s $")).spans()

    assert spans == [Span("math", "x"), Span("plain", " is "), Span("plain", "$5 or `6` %(x)s $")]
