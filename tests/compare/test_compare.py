import numpy as np
import pandas as pd
import pytest

from babelscope.core import Encoder
from babelscope.core.arrays import centred, unit
from babelscope.core.compare import align, charts, compare, cosine_text, with_baselines
from babelscope.core.compare.baseline import Shape, baseline_of, lookalikes
from babelscope.core.model.encoder import TokenStates
from babelscope.core.model.views import View

LOOKALIKES = 24


def measured(model, texts, languages=()):
    encoder = Encoder.load(model)
    *_, [comparison] = with_baselines([encoder], [compare(encoder, texts).labelled(languages)])
    return comparison


def crowd(generator, kinds, count):
    """[kind, text, view, dimension]. Texts of a kind share a direction, and all share another."""
    shared = 20 + 2 * np.random.default_rng(1).normal(size=(kinds, 1, 1, 64))
    return np.float32(shared + generator.normal(size=(kinds, count, 1, 64)))


@pytest.mark.parametrize("mean", [None, np.full((1, 64), 20.0)], ids=["raw", "centred"])
def test_a_pair_stands_among_unrelated_pairs_of_its_own_kinds(mean):
    generator = np.random.default_rng(0)
    others, typed = crowd(generator, 2, LOOKALIKES), np.concatenate(crowd(generator, 2, 15))
    typed[1] = typed[0] + 0.3 * generator.normal(size=64)
    directions = unit(typed if mean is None else centred(typed, mean))[:, 0]
    baseline = baseline_of(typed, others, np.repeat([0, 1], 15), mean)

    [standing], [median], cosines = baseline.standing, baseline.median, directions @ directions.T
    assert standing[0, 1] == 1
    assert cosines[2:15, 2:15].min() > cosines[:15, 15:].max()
    assert median[2, 3] > median[2, 20]
    for pairs in (standing[15:, 15:][np.triu_indices(15, 1)], standing[:15, 15:]):
        assert np.quantile(pairs, [0.2, 0.5, 0.8]) == pytest.approx([0.2, 0.5, 0.8], abs=0.15)


def test_a_tie_with_every_unrelated_pair_stands_in_the_middle():
    same = np.ones((1, LOOKALIKES, 1, 8), np.float32)
    assert baseline_of(same[0, :2], same, np.zeros(2, int)).standing[0, 0, 1] == 0.5


@pytest.mark.parametrize(
    ("text", "language", "ending"),
    [
        ("Window", "en", "[a-z]"),
        ("Où est la gare ?", "fr", r"\?"),
        ("駅はどこですか。", "ja", "。"),
        ("Поезд опять опоздал, и мы пошли пешком через весь парк.", "ru", r"\."),
        ("The train was late again, so we all had to walk home. " * 6, "en", r"\."),
    ],
)
def test_lookalikes_have_a_text_s_length_and_final_mark(text, language, ending):
    found = pd.Series(lookalikes(Shape.of(text, language)))
    assert len(found) == LOOKALIKES
    assert found.str.contains(f"{ending}$").all()
    assert found.str.len().median() == pytest.approx(len(text), rel=0.3)


def test_any_text_gets_a_standing(tiny):
    texts = ["?", "😂", "ok", "Det regnar i dag.", "Jag gillar soppa.", "a" * 5000, ". . ."]
    table = measured(tiny, texts, ["und", "und", "und", "sv", "sv", "und", "und"]).table()
    assert table[["standing", "centred_standing"]].stack().between(0, 1).all()


@pytest.mark.parametrize("texts", [["Hello", "Hello"], ["Hello", "Hello", "Where is my hat?"]])
@pytest.mark.parametrize("view", [View("mean", 2), View("bos", 0)], ids=str)
def test_identical_sentences_get_the_deepest_colour(tiny, texts, view):
    raw, less_mean = charts.cosine_matrices(measured(tiny, texts), view).data
    assert raw.z[0][1] == less_mean.z[0][1] == 1
    if len(texts) > 2 and view.layer:
        assert max(raw.z[0][2], less_mean.z[0][2]) < 0.8


def test_alignment_finds_reordered_tokens():
    states = np.float32(10 + np.eye(6))[:, None]
    order = [0, 3, 1, 4, 2, 5]
    pair = [TokenStates(list("<abcd>"), states), TokenStates(list("<cadb>"), states[order])]
    assert align(pair, 0).mutual.argmax(axis=0).tolist() == [2, 0, 3, 1]


@pytest.mark.parametrize(
    ("cosine", "text"), [(0.5, "0.50"), (0.9978, "0.9978"), (0.99999871, "0.9999987"), (1, "1.00")]
)
def test_a_cosine_is_never_rounded_up_to_one(cosine, text):
    assert cosine_text(cosine) == text


UNRELATED = {
    "words": "Cat|Window|Tomorrow|Coffee|Running|Blue|Engine|Seven|River|Teacher",
    "short": "The door is red.|I lost my keys.|She sings well.|Prices went up.|We met in May.|"
    "It is too loud.|He fixed the tap.|Ice melts fast.|They sell maps.|You look tired.",
    "long": "The council voted to widen the old bridge after engineers found cracks in two of its "
    "piers.|My aunt keeps bees behind her cottage and gives the honey to anyone who helps her.|"
    "If the printer jams again, switch it off and pull the tray out as far as it will go.|"
    "Nobody in the audience noticed that the second violin had turned two pages at once.|"
    "We should have booked the ferry earlier, because every cabin is now taken until June.|"
    "The recipe says to soak the beans overnight, but I have never found that it matters.|"
    "He trained all winter for the marathon and then twisted his ankle on the way to the start.|"
    "Astronomers think that the comet will be bright enough to see without a telescope.",
}


@pytest.mark.parametrize("length", UNRELATED)
def test_unrelated_pairs_spread_around_a_half_at_every_length(real_model, length):
    texts = UNRELATED[length].split("|")
    table = measured("xlm-r", texts, ["en"] * len(texts)).table()
    standings = table.query("pooling == 'mean' and layer == 12")["centred_standing"]
    assert standings.median() == pytest.approx(0.5, abs=0.2)
    assert standings.min() < 0.35 < 0.65 < standings.max()
