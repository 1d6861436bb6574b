"""Streams, and files at the limits."""

import gzip
import io
import tracemalloc
import zipfile

import pandas as pd
import pytest

from babelscope.core.corpora.own_files import read_parallel
from babelscope.core.errors import BabelscopeError
from babelscope.core.tables import Source, limits, read_table, stream_messages, table_bytes

SMALL = pd.DataFrame({"text": ["one", "two", "three more"], "a": "1", "b": "2"})
FILLER = b"Just a plain message of no great interest,1\n" * 30_000  # more than a block or a spool


def peak_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def piped(monkeypatch, content):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
    return Source.open("-")


def test_a_code_page_shows_only_at_the_end_of_a_pipe(monkeypatch):
    content = gzip.compress(b"text,n\n" + FILLER + "Un café,2\n".encode("cp1252"))
    first, *others = stream_messages(piped(monkeypatch, content))
    assert first.rows_in_file == 30_001
    assert "cp1252" in first.notes[1]
    assert others[-1].table.frame["text"].to_dict() == {30_000: "Un café"}


def test_a_stray_byte_far_into_utf8_is_marked_and_reported(monkeypatch):
    content = "text,n\nПривет,0\n".encode() + FILLER + b"cut \xf0\x9f,2\n"
    first, *others = stream_messages(piped(monkeypatch, content))
    assert (first.texts[0], others[-1].texts[-1]) == ("Привет", "cut \ufffd")
    assert "1 line, first in line 30,003" in first.notes[1]


def test_a_fault_at_the_end_is_raised_before_the_first_chunk():
    with pytest.raises(BabelscopeError, match=r"Line 30,002 .* has 3 cells"):
        stream_messages(Source("a.csv", b"text,n\n" + FILLER + b"a,b,c\n"))


def test_a_field_that_appears_late_is_in_every_chunk():
    content = b'{"text": "a"}\n' * 1500 + b'{"text": "b", "lang": "fr"}'
    first, last = stream_messages(Source("a.jsonl", content))
    assert list(first.table.frame) == list(last.table.frame) == ["text", "lang"]
    assert (first.languages[0], last.languages[-1]) == ("und", "fr")


def test_a_log_that_grows_is_read_as_it_was_when_opened(tmp_path):
    (path := tmp_path / "a.csv").write_bytes(b"text,n\n" + FILLER)
    chunks = stream_messages(Source.open(path))
    with path.open("ab") as file:
        file.write(b'"half a li')
    assert sum(len(chunk.texts) for chunk in chunks) == 30_000


@pytest.mark.parametrize("format", ["csv", "tsv", "xlsx", "json", "jsonl", "parquet"])
@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("MAX_BYTES", 20, "is larger than"),
        ("MAX_UNPACKED_BYTES", 20, "unpacks to more than"),
        ("MAX_ROWS", 2, "more than 2 lines or rows"),
        ("MAX_COLUMNS", 2, "more than 2 columns"),
        ("MAX_CELLS", 8, "more than 8 cells"),
        ("MAX_CELL_CHARACTERS", 9, r"row 3 .* text of more than 9 characters"),
    ],
)
def test_every_limit_holds_in_every_format(monkeypatch, format, limit, value, message):
    source = Source(f"a.{format}", table_bytes(SMALL, format))
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(BabelscopeError, match=message):
        read_table(source)


@pytest.mark.parametrize("depth", [40, 100_000])
@pytest.mark.parametrize(("opening", "closing"), ["[]", ('{"a":', "}")])
def test_nesting_is_limited(depth, opening, closing):
    content = f'{{"text": "a", "b": {opening * depth}1{closing * depth}}}'
    with pytest.raises(BabelscopeError, match="nested more than 32 levels"):
        read_table(Source("a.json", content.encode()))


def opus_zip(side):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("A.en-fr.en", side)
        archive.writestr("A.en-fr.fr", "Un")
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "make", "message"),
    [
        ("a.csv.gz", lambda: gzip.compress(b"a\n" * 15_000_000, 1), "unpacks to more than 20 MB"),
        ("a.zip", lambda: opus_zip(b"a\n" * 15_000_000), "unpacks to more than 20 MB"),
        ("a.csv", lambda: b"a,b\n" * 3_000_000, "more than 100,000 lines"),
        ("a.json", lambda: b"[" + b"{}," * 3_000_000, "more than 100,000 lines"),
        ("a.csv", lambda: b"a," * 3_000_000, "more than 2,000,000 cells"),
    ],
)
def test_a_refusal_takes_little_memory(monkeypatch, name, make, message):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 20_000_000)
    monkeypatch.setattr(limits, "MAX_ROWS", 100_000)
    monkeypatch.setattr(limits, "MAX_CELLS", 2_000_000)
    source = Source(name, make())

    def refuse():
        with pytest.raises(BabelscopeError, match=message):
            read_parallel(source)

    assert peak_bytes(refuse) < 10e6 + len(source.content)
