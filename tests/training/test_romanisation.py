from random import Random

import pytest

from babelscope.core.training.romanisation import romanised


@pytest.mark.parametrize(
    ("text", "spellings"),
    [
        ("कमल", {"kamal"}),
        ("अदरक", {"adrak"}),
        ("समझना", {"samajhna", "samajhnaa"}),
        ("लड़के", {"ladke", "larke"}),
        ("नहीं", {"nahi", "nahin", "naheen"}),
        ("Хорошо", {f"{h}oro{sh}o" for h in ("h", "x", "kh") for sh in ("sh", "w")}),
        ("день", {"den"}),
        ("Grüße 你好 🙂", {"grusse 你好 🙂"}),
    ],
)
def test_a_word_comes_in_the_spellings_that_people_type(text, spellings):
    assert {romanised(text, Random(seed)) for seed in range(100)} == spellings
