import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_score, recall_score

from babelscope.core.review.thresholds import effect, for_budget, for_precision, sweep
from babelscope.core.review.views import by_language

NAN = np.nan
# Ties, scores that crowd against 1, blank messages and missing labels.
ROWS = st.lists(
    st.tuples(
        st.sampled_from([0, 0.29, 0.5, 0.99991, 0.99992, 1, NAN]) | st.floats(0, 1),
        st.sampled_from([0, 1, NAN]),
    ),
    min_size=1,
).map(lambda rows: np.array(rows, dtype=float).T)


def test_the_sweep_agrees_with_scikit_learn():
    generator = np.random.default_rng(0)
    scores, labels = generator.random(300).round(1), generator.choice([0, 1, NAN], 300)
    scores[:20] = NAN
    known = ~np.isnan(scores + labels)
    for row in sweep(scores, labels, [0, 0.3, 0.55, 1]).itertuples():
        flagged = scores >= row.threshold
        assert row.flagged == flagged.sum()
        assert row.precision == pytest.approx(precision_score(labels[known], flagged[known]))
        assert row.recall == pytest.approx(recall_score(labels[known], flagged[known]))


@given(ROWS, st.sampled_from([0.5, 0.9, 1]))
def test_the_threshold_for_a_precision_catches_all_that_any_could(rows, precision):
    scores, labels = rows

    def caught(threshold):
        flags = labels[(scores >= threshold) & ~np.isnan(labels)]
        return flags.sum() if len(flags) and flags.mean() >= precision else 0

    found, best = for_precision(scores, labels, precision), max(map(caught, scores))
    assert found is None if best == 0 else caught(found) == best


@given(ROWS, st.integers(1, 8))
def test_the_threshold_for_a_budget_fills_it_without_passing_it(rows, most):
    scores = rows[0]
    best = max(count if (count := (scores >= cut).sum()) <= most else 0 for cut in scores)
    found = for_budget(scores, most)
    assert found is None if best == 0 else (scores >= found).sum() == best


def test_a_threshold_has_no_more_digits_than_it_needs():
    scores = np.array([0.2, 0.81234, 0.999123, 0.999456])
    assert [for_budget(scores, most) for most in (1, 2, 3)] == [0.9994, 0.99, 0.81]


def test_each_language_is_counted_apart():
    rows = pd.DataFrame(
        {
            "language": ["fr", "en", "en", "en", "en", "de"],
            "toxicity": [0.1, 0.9, 0.8, 0.7, 0.2, NAN],
            "label": [0, 1, 0, NAN, 1, 1],
            "decision": [0, NAN, NAN, NAN, NAN, NAN],
        }
    )
    english, french = by_language(rows, 0.5).to_dict("records")
    assert (english["flagged"], english["precision"], english["recall"]) == (3, 0.5, 0.5)
    assert (french["messages"], french["decided"]) == (1, 1)
    assert np.isnan([french["precision"], french["recall"]]).all()
    said = effect(rows["toxicity"].to_numpy(), rows["label"].to_numpy(), 0.85)
    assert said.startswith("flags **1** of 5; precision **100%** (1 of 1, likely 21")
