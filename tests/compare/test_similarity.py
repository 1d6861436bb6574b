import numpy as np
import pytest

from babelscope.core.compare import cosine_text
from babelscope.core.compare.compute import Baseline, align_tokens, cosines, fit_reference


def test_centring_separates_what_a_shared_direction_hides():
    generator = np.random.default_rng(0)
    crowd = np.float32(20 + generator.normal(size=(60, 1, 64)))
    reference = fit_reference(crowd, ["en", "fr"] * 30, list(range(60)))
    meaning, other, noise = generator.normal(size=(3, 1, 64))
    typed = np.float32(20 + np.array([meaning, meaning + 0.3 * noise, other]))

    raw, centred = cosines(typed), cosines(typed, reference.mean)
    assert raw.min() > 0.99
    assert centred[0, 0, 1] > 0.9 > 0.3 > abs(centred[0, 0, 2])
    translation, unrelated = reference.raw.standing(raw)[0, 0, 1:]
    assert translation == 1
    assert unrelated < 0.99


def test_unrelated_pairs_differ_in_topic_and_half_share_a_language():
    languages, topics = ["en", "fr", "ru"] * 4, np.repeat(range(4), 3)
    vectors = np.float32(np.tile(np.eye(3), (4, 1)))[:, None]
    [unrelated] = fit_reference(vectors, languages, topics).raw.unrelated
    assert unrelated.tolist() == [0] * 18 + [1] * 18


def test_a_tie_with_every_unrelated_pair_stands_in_the_middle():
    assert Baseline(np.ones((1, 10))).standing(np.ones((1, 1))) == 0.5


def test_alignment_finds_reordered_tokens():
    tokens = np.float32(10 + np.eye(4))
    assert align_tokens(tokens, tokens[[2, 0, 3, 1]]).mutual.argmax(axis=0).tolist() == [2, 0, 3, 1]


@pytest.mark.parametrize(
    ("cosine", "text"), [(0.5, "0.50"), (0.9978, "0.9978"), (0.99999871, "0.9999987"), (1, "1.00")]
)
def test_a_cosine_is_never_rounded_up_to_one(cosine, text):
    assert cosine_text(cosine) == text
