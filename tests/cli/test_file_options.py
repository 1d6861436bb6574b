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
    assert "cp1252" in err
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
    assert "with --columns" in babelscope(*command).err
    run = babelscope(*command, "--columns", "source=French,target=ru")
    assert "French from 'source', Russian from 'target'" in run.err
    assert set(run.table()["source"] + run.table()["target"]) == {"frru"}
