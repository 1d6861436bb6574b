"""Recipes of more than one stage."""

import pandas as pd
import pytest

from babelscope.core.model.adapter import Adapter
from babelscope.core.progress import silent
from babelscope.core.training.recipe import Recipe
from babelscope.core.training.stages import plan_stages

RECIPE = """
[settings]
model = '{model}'
epochs = 1
held_out = 0.1

[[later_stages]]
batch_size = 8

[[sources]]
name = "chat"
file = "chat.csv"
origin = "made up"
licence = "none"
rules = [
    {{ label = 1, where = {{ label = [1] }} }},
    {{ label = 0, where = {{ label = [0] }}, take = [40, 50] }},
]

[[sources]]
name = "news"
file = "news.csv"
origin = "made up"
licence = "none"
repeat = [0, 1]
everyday = true
rules = [{{ label = 0, where = {{}} }}]
"""


@pytest.fixture
def recipe(tmp_path, tiny):
    chat = pd.DataFrame({"text": [f"chat {n}" for n in range(130)], "label": [1] * 30 + [0] * 100})
    chat.to_csv(tmp_path / "chat.csv", index=False)
    pd.DataFrame({"text": [f"news {n}" for n in range(20)]}).to_csv(
        tmp_path / "news.csv", index=False
    )
    (tmp_path / "recipe.toml").write_text(RECIPE.format(model=tiny))
    return tmp_path / "recipe.toml"


def test_a_later_stage_takes_fresh_rows_and_holds_out_none_that_were_learned(recipe, tmp_path):
    first, second = plan_stages(Recipe.read(recipe), tmp_path, [], tmp_path / "mine", silent)
    before, after = (pd.concat(Recipe.read(recipe).tables(tmp_path, 0, silent, n)) for n in (0, 1))
    assert before["source"].value_counts().to_dict() == {"chat": 70}
    assert after["source"].value_counts().to_dict() == {"chat": 80, "news": 20}
    assert after["label"][after["text"].isin(before["text"])].tolist() == [1] * 30
    held_out = second.examples.held_out
    assert held_out.groupby(["source", "label"]).size().tolist() == [4 + 5, 3, 4]
    assert not held_out["text"].isin(first.examples.training["text"]).any()


def test_the_command_runs_each_stage_once(babelscope, recipe, tmp_path):
    output = tmp_path / "mine"
    command = ("train", "--recipe", recipe, "--data", tmp_path, "-o", output)
    assert babelscope(*command).code == 0
    record = Adapter.read(output).card.training
    assert (record["after"]["settings"]["batch_size"], record["settings"]["batch_size"]) == (16, 8)
    assert sum(band["messages"] for band in record["held_out"]["bands"]) == 16

    (output / "detector.json").unlink()
    again = babelscope(*command)
    assert "Going on from the finished stage" in again.err
    assert Adapter.read(output).card.training == record

    (output / "detector.json").unlink()
    recipe.write_text(recipe.read_text().replace("[40, 50]", "[60, 30]"))
    changed = babelscope(*command)
    assert changed.code == 1
    assert "stage-1 was trained on other rows" in changed.err
