import tracemalloc
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from babelscope.core import arrays
from babelscope.core.retrieval import CORRECTIONS, RightAnswers, misses, rank, score
from babelscope.core.statistics import wilson_interval


def names(prefix, count):
    return [f"{prefix}{n}" for n in range(count)]


def ranked(sources, targets, texts=None, **options):
    texts = texts or (names("s", len(sources)), names("t", len(sources)))
    return rank(sources, targets, RightAnswers(*texts), **options)


def noisy_pairs(count, noise=1.0, width=16, language=0.0):
    generator = np.random.default_rng(0)
    meaning = generator.normal(size=(count, width))
    sources, targets = (
        meaning
        + noise * generator.normal(size=meaning.shape)
        + language * generator.normal(size=width)
        for _ in range(2)
    )
    return sources.astype(np.float32), targets.astype(np.float32)


def every_draw(sources, targets, texts, negatives, mixed):
    """Accuracy and chance from trying each possible draw in turn."""
    queries, translations = arrays.unit(sources), arrays.unit(targets)
    wins, guesses = [], []
    for row, query in enumerate(queries):
        fine = {texts[0][row], *(t for s, t in zip(*texts, strict=True) if s == texts[0][row])}
        draws = []
        for vectors, side in [(translations, texts[1]), (queries, texts[0])][: 1 + mixed]:
            wrong = [
                round(v @ query, 9) for v, t in zip(vectors, side, strict=True) if t not in fine
            ]
            draws.append(combinations(wrong, min(negatives, len(wrong))))
        right = round(translations[row] @ query, 9)
        fields = [[right, *(s for part in draw for s in part)] for draw in product(*draws)]
        wins.append(np.mean([(max(field) == right) / field.count(right) for field in fields]))
        guesses.append(1 / len(fields[0]))
    return np.mean(wins), np.mean(guesses)


# Few directions and few texts, so that ties and duplicates are the rule.
directions = st.sampled_from([(1, 0), (0, 1), (1, 1), (2, 1), (-1, 2)])
rows = st.tuples(directions, directions, st.sampled_from("abcdefx"), st.sampled_from("uvwxyz"))


@given(
    rows=st.lists(rows, min_size=2, max_size=6), negatives=st.integers(1, 6), mixed=st.booleans()
)
def test_the_exact_expectation_equals_brute_force(rows, negatives, mixed):
    sources, targets, *texts = zip(*rows, strict=True)
    sources, targets = np.float32(sources), np.float32(targets)
    found = score(ranked(sources, targets, texts, mixed=True), negatives, mixed)
    expected = every_draw(sources, targets, texts, negatives, mixed)
    assert (found.accuracy, found.chance) == pytest.approx(expected)


@pytest.mark.parametrize("negatives", [1, 10, 150, 399])
def test_the_language_of_misses_matches_random_draws(negatives):
    sources, targets = noisy_pairs(400, noise=1.5, language=0.6)
    queries, translations = arrays.unit(sources), arrays.unit(targets)
    generator, winners = np.random.default_rng(1), []
    for row, query in enumerate(queries):
        best = [
            generator.permuted(np.tile(np.delete(pool @ query, row), (150, 1)), axis=1)
            for pool in (translations, queries)
        ]
        best = [drawn[:, :negatives].max(axis=1) for drawn in best]
        winners += list(np.argmax([np.full(150, translations[row] @ query), *best], axis=0))
    right, in_target, in_source = np.bincount(winners) / len(winners)

    found = score(ranked(sources, targets, mixed=True), negatives, mixed=True)
    assert found.accuracy == pytest.approx(right, abs=0.005)
    assert found.misses_in_source == pytest.approx(in_source / (in_source + in_target), abs=0.01)
    assert found.misses_in_source > 0.6


@pytest.mark.parametrize("precision", ["float32", "float64"])
@pytest.mark.parametrize("corrections", [(), ("csls",), ("whiten",), CORRECTIONS])
def test_identical_vectors_score_chance(corrections, precision):
    same = np.tile(noisy_pairs(1, width=768)[0], (101, 1))
    ranking = ranked(same, same, corrections=corrections, mixed=True, precision=precision)
    assert score(ranking, 10).accuracy == pytest.approx(1 / 11)
    assert score(ranking, None).accuracy == pytest.approx(1 / 101)
    assert score(ranking, 10, mixed=True).accuracy == pytest.approx(1 / 21)
    assert score(ranking, 10, mixed=True).misses_in_source == pytest.approx(0.5, abs=0.05)
    assert not ranking.needs_float64


def test_an_identical_text_is_never_a_negative():
    vectors = np.float32([[1, 0], [1, 0], [1, 0], [0, 1]])
    texts = ["Thank you."] * 3 + ["No."], ["Merci.", "Merci.", "Merci bien.", "Non."]
    assert score(ranked(vectors, vectors, texts, mixed=True), None, mixed=True).accuracy == 1


def test_mrr_and_the_table_of_misses():
    sources, targets = np.float32([[1, 0], [0, 1], [-1, 0]]), np.float32([[1, 2], [1, 1], [-1, 0]])
    texts = ["a", "b", "c"], ["x", "y", "z"]
    ranking = ranked(sources, targets, texts)
    assert score(ranking, 1).mrr == pytest.approx((1 / 2 + 1 / 2 + 1) / 3)
    table = misses(ranking, *texts)
    assert table[["query", "translation", "winner", "rank"]].to_numpy().tolist() == [
        ["a", "x", "y", 2],
        ["b", "y", "x", 2],
    ]
    assert table.iloc[0]["translation_score"] == pytest.approx(5**-0.5)
    assert table.iloc[0]["winner_score"] == pytest.approx(2**-0.5)


def test_centring_undoes_a_language_offset():
    sources, targets = noisy_pairs(200, noise=0.1, language=5)
    assert score(ranked(sources, targets, mixed=True), 10, mixed=True).accuracy < 0.05
    centred = ranked(sources, targets, mixed=True, corrections=["centre"])
    assert score(centred, 10, mixed=True).accuracy > 0.99


def test_whitening_undoes_a_loud_meaningless_direction():
    sources, targets = noisy_pairs(200, noise=0.1, width=64)
    for seed, side in enumerate((sources, targets)):
        side[:, 0] = np.random.default_rng(seed + 1).normal(0, 30, 200)
    assert score(ranked(sources, targets), None).accuracy < 0.6
    assert score(ranked(sources, targets, corrections=["whiten"]), None).accuracy > 0.9


def test_csls_follows_its_definition():
    sources, targets = noisy_pairs(60)
    cosines = arrays.unit(sources) @ arrays.unit(targets).T
    by_query = np.sort(cosines, axis=1)[:, -10:].mean(axis=1)
    by_candidate = np.sort(cosines, axis=0)[-10:].mean(axis=0)
    expected = 2 * cosines - by_query[:, None] - by_candidate
    ranking = ranked(sources, targets, corrections=["csls"])
    np.testing.assert_allclose(ranking.right_score, expected.diagonal())
    assert score(ranking, None).accuracy == pytest.approx((expected.argmax(1) == range(60)).mean())


def test_float64_resolves_cosines_that_float32_rounds_together():
    sources, targets = (1 + 2e-4 * side for side in noisy_pairs(200, noise=0.1, width=64))
    rounded = ranked(sources, targets, precision="float32")
    assert rounded.needs_float64
    assert score(rounded, None).accuracy < 0.5
    assert score(ranked(sources, targets), None).accuracy == 1


def test_blocks_bound_the_memory_and_change_nothing(monkeypatch):
    sources, targets = noisy_pairs(1500)
    whole = score(ranked(sources, targets, mixed=True, corrections=CORRECTIONS), 10, mixed=True)
    monkeypatch.setattr(arrays, "_BLOCK_CELLS", 30_000)
    tracemalloc.start()
    blocked = ranked(sources, targets, mixed=True, corrections=CORRECTIONS)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert vars(score(blocked, 10, mixed=True)) == pytest.approx(vars(whole))
    assert peak < 1500**2 * 8 / 4


def test_the_wilson_interval_agrees_with_scipy():
    from scipy.stats import binomtest

    for successes in (0, 7, 40):
        expected = binomtest(successes, 40).proportion_ci(method="wilson")
        assert wilson_interval(successes / 40, 40) == pytest.approx(tuple(expected), abs=1e-6)
