import numpy as np
import pandas as pd
import pytest
import regex
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import cross_val_score

from babelscope.core import BabelscopeError
from babelscope.core.model.folding import folded
from babelscope.core.progress import silent
from babelscope.core.toxicity.kinds import KINDS
from babelscope.core.training import datasets
from babelscope.core.training.examples import prepare_examples
from babelscope.core.training.recipe import SHIPPED_RECIPE, Recipe
from babelscope.core.training.settings import TrainingSettings
from babelscope.core.training.variation import varied

RECIPE = """
never_train_on = ["test.csv"]
[[sources]]
name = "votes"
file = "votes.csv"
rows = {rows}
origin = "made up"
licence = "none"
rules = [
    {{ label = 1, where = {{ votes = [3] }} }},
    {{ label = 0, where = {{ votes = [0] }}, take = 1 }},
]
"""


def test_a_recipe_maps_labels_and_keeps_test_rows_out(tmp_path):
    (tmp_path / "votes.csv").write_text(
        "text,votes,split\nsure,3,train\nunsure,1,train\nfine,0,\nalso fine,0,\n"
        "held back,3,test\nLeaked,3,train\n"
    )
    (tmp_path / "test.csv").write_text("text,label\nleaked!,1\n")
    file = tmp_path / "recipe.toml"
    file.write_text(RECIPE.format(rows=6))
    rude, harmless = Recipe.read(file).tables(tmp_path, 0, silent)
    assert rude[["text", "label"]].to_numpy().tolist() == [["sure", 1]]
    assert harmless["text"].tolist() in (["fine"], ["also fine"])

    file.write_text(RECIPE.format(rows=7))
    with pytest.raises(BabelscopeError, match="6 rows where the recipe expects 7"):
        Recipe.read(file).tables(tmp_path, 0, silent)


def test_a_row_belongs_to_the_first_rule_that_it_matches(tmp_path):
    (tmp_path / "rated.csv").write_text("text,share\nshort,0.7\nunrated,\nmuch too long,1\n")
    file = tmp_path / "recipe.toml"
    file.write_text(
        '[[sources]]\nname = "rated"\nfile = "rated.csv"\norigin = ""\nlicence = ""\n'
        'kinds = { threat = "share" }\nrules = [\n'
        "{ label = 1, longest = 5, repeat = 2, kinds = { severe = 0 } },\n"
        "{ label = 0, longest = 9, target = 0.2 }]\n"
    )
    rows = pd.concat(Recipe.read(file).tables(tmp_path, 0, silent)).set_index("text").fillna(-1)
    assert rows[["label", "target", "repeat", "threat", "severe"]].T.to_dict("list") == {
        "short": [1, 1, 2, 0.7, 0],
        "unrated": [0, 0.2, 1, -1, -1],
    }

    file.write_text(file.read_text().replace("severe", "spam"))
    with pytest.raises(BabelscopeError, match="spam"):
        Recipe.read(file)


def surface_auc(texts, labels):
    """How well a classifier does that sees punctuation, case, handles, links and emoji alone."""
    marks = [r"\p{Term}$", r"^\p{Lu}", r"\p{Lu}", "[,，、،]", "[.。।]", "[!！]", "[?？؟]"]
    marks += ["@", "http", r"\p{Extended_Pictographic}", r"\*", '["“«]', r"(\w)\1\1"]
    counts = [[len(regex.findall(mark, text)) for text in texts] for mark in marks]
    model = HistGradientBoostingClassifier(max_iter=20, random_state=0)
    return cross_val_score(model, np.transpose(counts), labels, scoring="roc_auc", cv=2).mean()


def test_no_surface_feature_of_the_written_set_tells_its_label():
    recipe = Recipe.read(SHIPPED_RECIPE)
    tables = list(recipe.sources[0].chosen(datasets.written(), seed=0))
    rows = prepare_examples(tables, recipe.settings).training.sample(8000, random_state=0)
    shown = varied(rows, seed=0)
    assert surface_auc(shown["text"].map(folded), shown["label"]) < 0.56


def test_a_source_that_gives_its_labels_away_by_its_typing_no_longer_does():
    rows = datasets.written().sample(2000, random_state=0)
    typed = np.where(rows["label"], "@user " + rows["text"].str.upper(), rows["text"] + ".")
    rows = prepare_examples([rows.assign(text=typed)], TrainingSettings()).training
    shown = varied(rows, seed=0)
    assert surface_auc(rows["text"], rows["label"]) > 0.99
    assert surface_auc(shown["text"].map(folded), shown["label"]) < 0.58


def test_a_neighbour_adds_its_kinds_and_changes_no_label():
    rows = pd.DataFrame({"text": ["一", "二", "三"] * 600, "label": [1, 1, 0] * 600})
    rows = rows.assign(language="zh", **dict.fromkeys(KINDS, np.nan))
    shown = varied(rows.assign(threat=[1, np.nan, 0] * 600), seed=0)
    threat, unrated = (shown["text"].str.contains(mark) for mark in "一二")
    assert (threat & unrated).any()
    assert ((threat | unrated) == shown["label"]).all()
    assert (shown["threat"].fillna(-1) == np.where(threat, 1, np.where(unrated, -1, 0))).all()
