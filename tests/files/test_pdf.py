import json
import re
import subprocess

import pytest
from PIL import Image

from grader.files import pdf
from tests.takeaway import (
    AWKWARD,
    EVERY_TEMPLATE,
    WORKED,
    drawn,
    grader,
    needs_poppler,
    pdf_text,
    roster_file,
    set_file,
)

pytestmark = needs_poppler


def printed(folder, *arguments):
    grader("generate", *arguments, "--seed", 3, "--output", folder / "exam.pdf", "--force")
    return [pdf_text(folder / name, "-layout").split("\f")[:-1] for name in ("exam.pdf", "exam-keys.pdf")]


def assert_within_margins(path):
    boxes = pdf_text(path, "-bbox")
    width, height = map(float, re.search(r'<page width="([\d.]+)" height="([\d.]+)"', boxes).groups())
    for word in re.finditer(r'xMin="(.+?)" yMin="(.+?)" xMax="(.+?)" yMax="(.+?)">', boxes):
        left, top, right, bottom = map(float, word.groups())
        context = boxes[word.start() : word.start() + 120]
        assert left > 50 and right < width - 50 and top > 0 and bottom < height, context


def test_answers_are_in_the_keys_and_not_on_the_paper(tmp_path):
    papers, keys = map("".join, printed(tmp_path, set_file(tmp_path, WORKED), "--course", "Deep Learning"))

    assert "Learning" in papers and "8 points" in papers and "0.5744" not in papers
    # z2 is 0.29317; the book has 0.2931. Without its bias it is 0.0932.
    lowest, highest = re.search(r"0\.2932 +Lowest +(\S+) +Highest +(\S+)\D+0\.0932", keys).groups()
    assert 0.292 < float(lowest) <= 0.2931 and 0.2932 <= float(highest) < 0.294
    assert "Bias left out" in keys and "exp(" not in keys


def test_worked_solutions_are_added_to_the_keys_on_request(tmp_path):
    papers, keys = map("".join, printed(tmp_path, set_file(tmp_path, WORKED), "--solutions"))

    assert "exp(−0.45)" in keys and "exp(" not in papers


def test_a_power_in_a_worked_solution_is_raised(tmp_path):
    question = {"text": "?", "givens": {"x": 3}, "steps": {"y": "x ** 5"}}

    _, keys = printed(tmp_path, set_file(tmp_path, question), "--solutions")

    assert re.search(r"= 3 ?5 =\s243", keys[0])


def test_each_student_starts_a_new_sheet_across_batches_and_names_stay_text(tmp_path, monkeypatch):
    monkeypatch.setattr(pdf, "BATCH_QUESTIONS", 2)
    names = ["#let <b>=1+1", "Zoë O'Neil", "$x$ *y* \\"]
    roster = roster_file(tmp_path, *zip(("00042", "7", "8"), names, strict=True))

    papers, _ = printed(tmp_path, "forward-pass", "--roster", roster)

    assert len(papers) == 6
    for page, name, line in zip(
        papers[::2], names, drawn("forward-pass", "--roster", roster, "--seed", 3), strict=True
    ):
        assert name in page and line["version"] in page and "Page 1 of 1" in page
    assert len(printed(tmp_path, "forward-pass", "--roster", roster, "--one-sided")[0]) == 3


def test_each_page_of_a_sets_keys_names_its_own_version(tmp_path):
    _, keys = printed(tmp_path, "exam", "--count", 2, "--solutions")

    versions = []
    for page in keys:
        *heading, foot = re.findall(r"Version (\S+)", page)
        versions += heading
        assert foot == versions[-1]
    assert len(set(versions)) == 2 < len(keys)


def test_one_seed_gives_the_same_files_and_records_the_same_variants(tmp_path):
    runs = []
    for _ in range(2):
        printed(tmp_path, "exam", "--count", 2)
        runs.append({path.name: path.read_bytes() for path in tmp_path.iterdir()})

    assert runs[0] == runs[1]
    assert [json.loads(line) for line in runs[0]["exam-versions.jsonl"].splitlines()] == drawn(
        "exam", "--count", 2, "--seed", 3
    )


@pytest.mark.parametrize(("language", "size", "heading"), [("en", "letter", "Question"), ("bn", "a4", "")])
def test_every_template_is_set_within_the_margins(tmp_path, language, size, heading):
    hard = [question | {"params": {"difficulty": "hard"}} for question in EVERY_TEMPLATE]
    written = {"text": AWKWARD + " " + "x" * 300, "choices": [AWKWARD, "y" * 200], "answer": AWKWARD}
    written["markdown"] = False
    path = set_file(tmp_path, *hard, written, title=AWKWARD)

    papers, _ = printed(tmp_path, path, "--lang", language, "--paper-size", size, "--solutions")

    assert f"{heading} {len(hard) + 1}" in "".join(papers) and AWKWARD in "".join(papers)
    assert bool(re.search("[\u0980-\u09ff]", papers[0])) == (language == "bn")
    assert_within_margins(tmp_path / "exam.pdf")
    assert_within_margins(tmp_path / "exam-keys.pdf")


def ones(rows, columns):
    layers = [{"W": [[-0.125] * columns] * rows, "b": [1] * rows, "activation": "tanh"}]
    return {"template": "forward-pass", "given": {"x": [1] * columns, "layers": layers}}


def test_a_large_matrix_shrinks_to_fit_one_page(tmp_path):
    papers, _ = printed(tmp_path, set_file(tmp_path, ones(60, 20)), "--solutions")

    assert max(page.count("0.125") for page in papers) == 60 * 20
    feet = pdf_text(tmp_path / "exam.pdf", "-x", "0", "-y", "780", "-W", "595", "-H", "62", "-layout")
    assert all(
        re.fullmatch(r"Version \S+ +(Page|This side) .+", foot.strip()) for foot in feet.split("\f")[:-1]
    )
    assert_within_margins(tmp_path / "exam.pdf")
    assert_within_margins(tmp_path / "exam-keys.pdf")


def test_a_matrix_that_no_page_can_hold_is_refused_and_leaves_no_file(tmp_path):
    path = set_file(tmp_path, ones(2, 30))

    result = grader("generate", path, "--output", tmp_path / "exam.pdf", succeeds=False)

    assert "2 × 30 matrix does not fit" in result.stderr and list(tmp_path.iterdir()) == [path]


def test_a_name_in_a_script_for_which_we_have_no_font_is_pointed_out(tmp_path):
    roster = roster_file(tmp_path, ("1", "李雷"), ("2", "রক্তিম"))

    result = grader("generate", "shapes", "--roster", roster, "--output", tmp_path / "exam.pdf")

    assert "check how they came out: 1." in result.stderr


@pytest.mark.parametrize("name", ["figure.png", "figure.jpg"])
def test_a_figure_is_on_each_paper_and_is_stored_once(tmp_path, name):
    Image.effect_noise((200, 100), 50).convert("RGB").save(tmp_path / name)
    (tmp_path / "set.toml").write_text(
        f'title = "Quiz"\n[[questions]]\ntext = "![Noise]({name})"\nanswer = 1\n'
    )

    grader("generate", tmp_path / "set.toml", "--count", 2, "--output", tmp_path / "exam.pdf")

    listing = subprocess.check_output(["pdfimages", "-list", tmp_path / "exam.pdf"], text=True)
    images = [row for row in map(str.split, listing.splitlines()[2:]) if row[2] == "image"]
    assert [row[3:5] for row in images] == [["200", "100"]] * 2
    assert len({row[10] for row in images}) == 1
