import pikepdf
import pytest

from grader.files import pdf
from tests.takeaway import grader, set_file

# Each of these means something in a PDF.
TITLE = "3 0 R 4 0 obj /Type/Pages /Type/Catalog startxref trailer ) stream"


@pytest.mark.parametrize("count", [1, 5])
def test_batches_join_into_a_file_that_needs_no_repair(tmp_path, monkeypatch, count):
    monkeypatch.setattr(pdf, "BATCH_QUESTIONS", 2)
    path = set_file(tmp_path, {"template": "shapes"}, title=TITLE)

    grader("generate", path, "--count", count, "--seed", 1, "--output", tmp_path / "exam.pdf")

    with pikepdf.open(tmp_path / "exam.pdf", attempt_recovery=False) as joined:
        assert joined.check_pdf_syntax() == []
        assert joined.Root.Pages.Count == len(joined.pages) == 2 * count
        assert joined.docinfo.Title == joined.open_metadata()["dc:title"] == TITLE
        assert len({page.Contents.read_bytes() for page in joined.pages[::2]}) == count
