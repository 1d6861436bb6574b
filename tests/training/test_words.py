import math

import numpy as np
import pytest

from babelscope.core.toxicity.disguises import words
from babelscope.core.training.datasets import written
from babelscope.core.training.words import word_lists


def test_a_list_gives_back_its_words_and_their_openings(tmp_path, monkeypatch):
    monkeypatch.setattr(words, "FILE", tmp_path / "words.npz")
    words.write_lists({"ru": {"да": 6.2, "д": math.inf, "Straße": 9.7}}, words.FILE)
    listed = words.WordList("ru")
    assert [listed.cost(word) for word in ("да", "strasse", "д", "нет")] == [6, 10, *[math.inf] * 2]
    assert [listed.begins_a_word(word) for word in ("д", "да", "н")] == [True, True, False]


def test_the_shipped_lists_have_the_written_set_as_it_stands(monkeypatch):
    monkeypatch.setattr("wordfreq.available_languages", dict)
    for name, costs in word_lists(written()).items():
        shipped = np.array([words.word_list(name).cost(word) for word in costs])
        assert (shipped <= np.round(list(costs.values()))).all(), name


@pytest.mark.parametrize(
    ("name", "common", "rare"), [("en", "the", "otter"), ("hi", "है", "छात्रवृत्ति")]
)
def test_common_words_cost_less(name, common, rare):
    assert words.word_list(name).cost(common) + 5 < words.word_list(name).cost(rare) < math.inf
