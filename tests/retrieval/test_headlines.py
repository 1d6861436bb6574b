"""How results name things."""

import pandas as pd
import pytest

from babelscope.core.model.names import model_titles
from babelscope.core.plotting import as_text
from babelscope.core.retrieval import retrieval_headline


@pytest.mark.parametrize(
    ("models", "titles"),
    [
        (["/runs/tuned/", "xlm-r"], ["tuned", "Untuned XLM-R"]),
        (["/runs/a/best", "/runs/b/best"], ["a/best", "b/best"]),
        (["ours/bert", "theirs/bert"], ["ours/bert", "theirs/bert"]),
        (["./here", "here"], ["./here", "here"]),
        (["."], ["."]),
    ],
)
def test_a_model_goes_by_the_shortest_name_that_tells_it_apart(models, titles):
    assert list(model_titles(models).values()) == titles


def test_a_folder_s_name_stays_text_in_the_retrieval_headline():
    figures = ["accuracy", "accuracy_low", "accuracy_high", "mrr", "misses_in_source", "chance"]
    rows = pd.DataFrame({"model": ["/runs/`**v2**`", "detector"]}).assign(
        corpus="starter", source="en", target="fr", pooling="mean", layer=8, samples=100
    )
    headline = retrieval_headline(rows.assign(**dict.fromkeys(figures, 0.5)))
    assert headline.startswith("In ` **v2** `, **layer 8 finds")
    assert "In the detector, layer 8" in headline


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("abcdef", "abcdef"),
        ("abcdefg", "abcde…"),
        ("終電を", "終電を"),
        ("終電を逃", "終電…"),
        ("", ""),
    ],
)
def test_a_label_is_cut_by_its_width(text, shown):
    assert as_text(text, 6).strip("\u2068\u2069") == shown
