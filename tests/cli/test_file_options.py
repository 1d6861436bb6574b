import pandas as pd
import pytest

from babelscope.core.cli.options import column_roles
from babelscope.core.cli.preview import preview
from babelscope.core.corpora.catalog import starter_sentences
from babelscope.core.errors import BabelscopeError


def test_a_preview_shows_the_top_rows_and_how_each_command_would_read_them(tmp_path, capsys):
    path = tmp_path / "day.csv"
    path.write_bytes("Monday\n\nComment;toxic\nUn café;0\nNA;1\nThird;0\n".encode("cp1252"))
    preview(str(path), rows=2)
    out, err = capsys.readouterr()
    assert out == "Comment,toxic\nUn café,0\nNA,1\n"
    assert "Read as cp125" in err
    assert "messages from 'Comment', labels from 'toxic'" in err
    assert "3 rows; sentences from 'Comment'" in err


def test_headers_in_the_columns_option_may_hold_commas():
    assert column_roles("Said, roughly=en, a=b=fr") == {"Said, roughly": "en", "a=b": "fr"}
    for wrong in ("en,fr", "a=en,b", ""):
        with pytest.raises(BabelscopeError, match="such as source=en,target=fr"):
            column_roles(wrong)


def test_retrieval_asks_about_unfamiliar_columns_and_takes_the_answer(babelscope, tiny, tmp_path):
    path = tmp_path / "mine.csv"
    pairs = starter_sentences()[["fr", "ru"]].head(12)
    pairs.to_csv(path, header=["source", "target"], index=False)
    command = ("retrieval", "--corpus", path, "--model", tiny, "--layers", "1")
    assert "--columns" in babelscope(*command).err
    run = babelscope(*command, "--columns", "source=French,target=ru")
    assert "French from 'source', Russian from 'target'" in run.err
    assert set(run.table()["source"] + run.table()["target"]) == {"frru"}


@pytest.mark.parametrize(
    "command",
    [
        "evaluate day.csv -o day.csv",
        "evaluate day.csv --mistakes link.csv",
        "evaluate day.csv -o new.csv --mistakes ./new.csv",
        "retrieval --corpus starter,day.csv -o day.csv",
        "map --corpus day.csv -o day.csv",
        "score book.xlsx -o book.xlsx",
        "detect book.xlsx -o book.xlsx",
        "score wrapped.json -o wrapped.json",
    ],
)
def test_an_output_that_would_destroy_data_is_refused_before_any_work(
    babelscope, tmp_path, monkeypatch, command
):
    (folder := tmp_path / "work").mkdir()
    monkeypatch.chdir(folder)
    (folder / "day.csv").write_text("text,label\nHi,0\n")
    (folder / "link.csv").hardlink_to("day.csv")
    (folder / "wrapped.json").write_text('{"users": [{"id": 1}], "data": [{"text": "Hi"}]}')
    with pd.ExcelWriter("book.xlsx", engine="openpyxl") as book:
        pd.DataFrame({"text": ["Hi"]}).to_excel(book, sheet_name="Chat", index=False)
        pd.DataFrame({"sum": [1]}).to_excel(book, sheet_name="Costs", index=False)
    before = {file: file.read_bytes() for file in folder.iterdir()}
    run = babelscope(*command.split())
    assert (run.code, run.err.startswith("Error: Cannot write")) == (1, True)
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


def test_notes_send_no_escape_sequence_to_the_terminal(tmp_path, capsys):
    (path := tmp_path / "day.csv").write_text("\x1b[2J Monday\n\ntext,n\nHi,1\n")
    preview(str(path))
    assert "\\x1b[2J Monday" in capsys.readouterr().err
