import json
import re
import subprocess
import sys

import pytest

from tests.engine.chapter import GIVEN
from tests.takeaway import drawn, grader, roster_file


def test_a_drawn_seed_is_reported_and_repeats_the_run():
    first = grader("generate", "forward-pass", "--count", 2)
    seed = re.search(r"--seed (\d+)", first.stderr)[1]

    again = grader("generate", "forward-pass", "--count", 2, "--seed", seed)

    assert (again.stdout, again.stderr) == (first.stdout, "")


@pytest.mark.parametrize("name", ["forward-pass", "exam"])
def test_one_seed_gives_the_same_variants_in_each_language_and_for_any_count(name):
    few, more = drawn(name, "--seed", 4, "--count", 2), drawn(name, "--seed", 4, "--count", 3, "--lang", "bn")

    assert [line["given"] for line in few] == [line["given"] for line in more[: len(few)]]
    assert len({json.dumps(line["given"]) for line in more}) == len(more)


@pytest.mark.parametrize("name", ["forward-pass", "exam"])
def test_adding_a_student_changes_nobody_elses_paper(tmp_path, name):
    alone = drawn(name, "--seed", 4, "--roster", roster_file(tmp_path, ("00042", "Mita")))
    both = drawn(name, "--seed", 4, "--roster", roster_file(tmp_path, ("7", "Rafi"), ("00042", "Mita")))

    assert both[len(alone) :] == alone and both[0]["version"] != alone[0]["version"]


def test_text_shows_the_key_only_when_asked(tmp_path):
    (given := tmp_path / "given.json").write_text(json.dumps(GIVEN))

    question = grader("generate", "forward-pass", "--given", given).stdout

    assert "-0.6" in question and "0.5728" not in question
    assert "0.5728" in grader("generate", "forward-pass", "--given", given, "--solutions").stdout


def test_a_whole_variant_line_can_be_given_back_with_other_parts_asked(tmp_path):
    [line] = drawn("forward-pass", "--seed", 1, "--set", "decimals=3")
    (path := tmp_path / "line.json").write_text(json.dumps(line), "utf-8-sig")

    [pinned] = drawn("forward-pass", "--given", path, "--set", "ask=y_hat")

    assert (pinned["decimals"], pinned["key"]) == (3, {"y_hat": line["key"]["y_hat"]})


@pytest.mark.parametrize("existing", ["exam.pdf", "exam-answers.xlsx"])
def test_no_file_is_overwritten_without_force(tmp_path, existing):
    (tmp_path / existing).write_text("mine")
    command = ("generate", "shapes", "--output", tmp_path / "exam.pdf")

    refused = grader(*command, succeeds=False)

    assert f"{existing} already exists" in refused.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    grader(*command, "--force")
    assert len(list(tmp_path.iterdir())) == 4 and (tmp_path / "exam.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("arguments", "content", "words"),
    [
        ("forwardpass", "", "forward-pass"),
        ("forward-pass --set sizes=two", "", "sizes"),
        ("missing.toml", "", "Cannot read missing.toml"),
        ("input.toml", "title = ", "not valid TOML"),
        ("exam --set decimals=3", "", "go with a template"),
        ("forward-pass --given input.toml", "{}\n{}", "one JSON object"),
        ("forward-pass --given input.toml", "[1]", "given of forward-pass"),
        ("forward-pass --given input.toml", '{"template": "shapes", "given": {}}', "a variant of shapes"),
        ("forward-pass --given input.toml --set sizes=2-1", "{}", "not sizes"),
        ("written-number --given input.toml", r'{"text": "\ud800", "answer": 1}', "one JSON object"),
        (f"forward-pass --output {'a' * 300}.pdf", "", "Cannot write"),
        ("forward-pass --given .", "", "Cannot read"),
        ("forward-pass --roster input.toml", "", "empty"),
        ("forward-pass --roster input.toml --count 2", "", "leave out --count"),
        ("forward-pass --output missing/out.txt", "", "Cannot write missing/out.txt"),
        ("forward-pass --output . --force", "", "is a folder"),
        ("forward-pass --format pdf --output -", "", "name of a file"),
        ("forward-pass --format pdf --count 5001", "", "up to 5,000"),
    ],
)
def test_bad_input_gets_one_sentence_that_names_it(tmp_path, monkeypatch, arguments, content, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "input.toml").write_text(content)

    result = grader("generate", *arguments.split(), "--seed", 1, succeeds=False)

    [line] = result.stderr.splitlines()
    assert words in line and len(list(tmp_path.iterdir())) == 1


def test_a_reader_that_stops_early_ends_the_command_quietly():
    command = [sys.executable, "-m", "grader", "generate", "shapes", "--seed=1", "--count=999999999"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_showing_a_question_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "grader", "generate", "forward-pass"]

    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr

    assert "numpy" in imports and not re.search(r"\| +(pydantic|sqlalchemy|typst|rich|flask)\b", imports)
