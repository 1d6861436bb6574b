import numpy as np
import pandas as pd
import pytest

from babelscope.core import Detector
from babelscope.core.tables import Source, read_table
from babelscope.core.toxicity.kinds import KINDS

TEXTS = [f"Row {n % 700}" for n in range(1200)]


@pytest.fixture
def file(tmp_path):
    pd.DataFrame({"text": TEXTS, "language": "English"}).to_csv(tmp_path / "day.csv", index=False)
    return tmp_path / "day.csv"


@pytest.fixture
def interrupted(monkeypatch):
    """Ctrl-C arrives while the third portion is being scored. Gives the texts finished by then."""
    portions, real = [], Detector.rate

    def rate(self, texts, progress):
        if len(portions) == 2:
            raise KeyboardInterrupt
        portions.append(texts)
        return real(self, texts)

    monkeypatch.setattr(Detector, "rate", rate)
    return lambda: [text for portion in portions for text in portion]


def test_a_file_of_several_chunks_is_scored_row_for_row_even_in_place(
    babelscope, tiny_classifier, file, cache
):
    result = babelscope("score", file, "--model", tiny_classifier, "--threshold", 0, "-o", file)
    table = pd.read_csv(file)
    assert list(table) == ["text", "original_language", "toxicity", "flagged", "language"]
    assert (table["text"].tolist(), set(table["language"])) == (TEXTS, {"en"})
    expected = Detector.load(tiny_classifier).score(TEXTS[::50])
    np.testing.assert_allclose(table["toxicity"][::50], expected, atol=1e-6)
    assert result.err.count("now called 'original_language'") == 1
    assert "Flagged 1,200 of 1,200" in result.err
    assert ("Row" in result.err, cache.exists()) == (False, False)


@pytest.mark.parametrize("format", ["csv", "json", "xlsx", "parquet"])
def test_an_interrupted_run_keeps_the_rows_it_finished(
    babelscope, tiny_classifier, file, interrupted, format
):
    output = file.with_name(f"scored.{format}")
    result = babelscope("score", file, "--model", tiny_classifier, "-o", output)
    kept = read_table(Source.open(output)).frame
    assert result.code == 130
    assert 0 < len(kept) < len(TEXTS)
    assert kept["text"].tolist() == interrupted() == TEXTS[: len(kept)]
    assert f"{len(kept):,} finished rows went to {output}" in result.err


@pytest.mark.usefixtures("interrupted")
def test_an_interrupted_run_never_costs_the_file_that_it_reads(babelscope, tiny_classifier, file):
    before = file.read_bytes()
    assert "unchanged" in babelscope("score", file, "--model", tiny_classifier, "-o", file).err
    assert file.read_bytes() == before
    assert "toxicity" in pd.read_csv(file.with_name("day.recovered-1.csv"))


def test_a_file_with_no_rows_gets_its_header(babelscope, tiny_classifier, file):
    file.write_text("id,text\n")
    result = babelscope("score", file, "--model", tiny_classifier)
    assert result.out == "id,text,toxicity,flagged,language\n"


def test_kinds_come_after_the_verdict_and_spare_a_column_of_their_name(
    babelscope, tiny_detector, file
):
    file.write_text("text,language,threat\nHello there,en,mine\n,en,too\n")
    table = babelscope("score", file, "--model", tiny_detector).table()
    assert list(table)[2:] == ["original_threat", "toxicity", "flagged", "language", *KINDS]
    expected = Detector.load(tiny_detector).kinds(["Hello there", ""])
    pd.testing.assert_frame_equal(table[list(KINDS)], expected, atol=1e-6)
