import io
import json
import os
import signal
from contextlib import suppress

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from babelscope.core.errors import BabelscopeError
from babelscope.core.tables import (
    FORMATS,
    Source,
    check_output,
    read_table,
    stream_messages,
    table_bytes,
    table_writer,
    write_table,
)

SCORES = pd.DataFrame({"text": ["=1+1", "café"], "score": np.float32([-0.8, np.nan])})
AWKWARD = [*"\"',;|\t\r\n =+-@\x00\x1b\u2028\ufeff", "1", "NA", "#N/A", "_x000D_", "é", "🙂"]
TEXTS = st.lists(
    st.lists(st.sampled_from(AWKWARD), max_size=6).map("".join), min_size=1, max_size=5
)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("alone", [False, True])
@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(texts=TEXTS)
@example(texts=["=1+1", "'=1+1", "-5", "'-5", "007", '"a\tb\nc"', "</script>", ""])
def test_an_export_reads_back_as_the_same_text(format, alone, texts):
    columns = {"text": texts} if alone else {"text": texts, "n": ["1"] * len(texts)}
    content = table_bytes(pd.DataFrame(columns), format)
    assert read_table(Source(f"a.{format}", content)).frame.to_dict("list") == columns


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=15)
@given(first=TEXTS, second=TEXTS)
@example(first=["plain"], second=["a\tb\nc"])
def test_an_interrupted_run_keeps_the_chunks_it_wrote(tmp_path_factory, format, first, second):
    path = tmp_path_factory.mktemp("out") / f"a.{format}"
    with suppress(KeyboardInterrupt), table_writer(path) as writer:
        for texts in (first, [], second):
            writer.write(pd.DataFrame({"text": pd.Series(texts, dtype=str), "n": 1}))
        raise KeyboardInterrupt
    assert read_table(Source.open(path)).frame["text"].tolist() == first + second
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("format", ["csv", "tsv", "json", "jsonl"])
def test_text_formats_are_whole_after_every_chunk(tmp_path, format):
    with table_writer(path := tmp_path / f"a.{format}") as writer:
        writer.write(SCORES)
        assert read_table(Source.open(path)).frame["text"].tolist() == ["=1+1", "café"]


def test_parquet_is_closed_when_the_process_is_told_to_end(tmp_path):
    with suppress(SystemExit), table_writer(path := tmp_path / "a.parquet") as writer:
        writer.write(SCORES)
        os.kill(os.getpid(), signal.SIGTERM)
        writer.write(SCORES)
    assert len(pd.read_parquet(path)) == 2


def test_chunks_on_standard_output_share_one_header(capsysbinary):
    with table_writer(None) as writer:
        writer.write(SCORES[:1])
        writer.write(SCORES[1:])
    assert capsysbinary.readouterr().out == "text,score\n=1+1,-0.8\ncafé,\n".encode()


def test_a_file_that_is_being_read_is_replaced_only_by_a_finished_run(tmp_path):
    path = tmp_path / "day.csv"
    path.write_text(original := "text\n" + "Hello there\n" * 50_000)
    with suppress(KeyboardInterrupt), table_writer(path) as writer:
        chunks = stream_messages(Source.open(path))
        writer.write(next(chunks).table.frame)
        raise KeyboardInterrupt
    assert path.read_text() == original
    with table_writer(path) as writer:
        for messages in stream_messages(Source.open(path)):
            writer.write(messages.table.frame.assign(n=1))
    assert pd.read_csv(path)["n"].sum() == 50_000


def test_csv_guards_text_but_not_numbers():
    frame = pd.DataFrame({"=h": ["=1+1", "+1", "-you", "@all", "-5"], "n": [-1.5] * 4 + [np.nan]})
    assert table_bytes(frame, "csv").decode().splitlines() == [
        "\ufeff'=h,n",
        "'=1+1,-1.5",
        "'+1,-1.5",
        "'-you,-1.5",
        "'@all,-1.5",
        "-5,",
    ]


def test_excel_cells_have_the_right_types():
    sheet = openpyxl.load_workbook(io.BytesIO(table_bytes(SCORES, "xlsx"))).active
    assert [(cell.value, cell.data_type) for cell in sheet[2]] == [("=1+1", "s"), (-0.8, "n")]
    assert sheet["B3"].value is None


def test_excel_never_cuts_a_message_short():
    with pytest.raises(BabelscopeError, match="32,767 characters"):
        table_bytes(pd.DataFrame({"text": ["a" * 40_000]}), "xlsx")


def test_json_has_numbers_and_nulls():
    assert json.loads(table_bytes(SCORES, "json")) == [
        {"text": "=1+1", "score": -0.8},
        {"text": "café", "score": None},
    ]


@pytest.mark.parametrize("format", FORMATS)
def test_a_column_of_numbers_and_words(format):
    content = table_bytes(pd.DataFrame({"negatives": [10, "all"]}), format)
    assert read_table(Source(f"a.{format}", content)).frame["negatives"].tolist() == ["10", "all"]


def test_standard_output_is_plain_utf8(capsysbinary):
    write_table(SCORES, None)
    assert capsysbinary.readouterr().out == "text,score\n=1+1,-0.8\ncafé,\n".encode()


def test_a_carriage_return_keeps_its_row_on_standard_output(capsysbinary):
    write_table(pd.DataFrame({"text": ["a\rb"], "n": [1]}), None)
    table = read_table(Source("pipe", capsysbinary.readouterr().out))
    assert table.frame.to_dict("list") == {"text": ["a\rb"], "n": ["1"]}


def test_the_extension_picks_the_format(tmp_path):
    path = tmp_path / "new" / "scores.JSONL"
    write_table(SCORES, path)
    assert path.read_bytes() == table_bytes(SCORES, "jsonl")
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("name", "message"),
    [("a.docx", "one of: .csv"), ("folder.csv", "it is a folder"), ("file/a.csv", "not a folder")],
)
def test_a_bad_place_is_refused_early(tmp_path, name, message):
    (tmp_path / "folder.csv").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(BabelscopeError, match=message):
        check_output(tmp_path / name)


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def fill_the_disk(path, content):
        path.touch()
        raise OSError(28, "No space left on device")

    path = tmp_path / "scores.csv"
    path.write_text("old")
    monkeypatch.setattr("pathlib.Path.write_bytes", fill_the_disk)
    with pytest.raises(BabelscopeError, match="No space left"):
        write_table(SCORES, path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
