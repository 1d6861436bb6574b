import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from babelscope.core.corpora import Aligned
from babelscope.core.corpora.catalog import Tatoeba
from babelscope.core.languages import ARTICLE_LANGUAGES, STARTER_LANGUAGES
from babelscope.core.model.folding import text_keys
from babelscope.core.toxicity import behaviour
from babelscope.core.training import datasets


@pytest.mark.parametrize(
    ("load", "least"), [(datasets.written, 20_000), (behaviour.behaviour_suite, 400)]
)
def test_the_written_sets_cover_every_language_and_kind(load, least):
    rows = load()
    assert rows["text"].nunique() >= least
    assert 0.4 < rows["label"].mean() < 0.6
    kinds = set(behaviour.RUDE_KINDS + behaviour.HARMLESS_KINDS) - {"disagreement"}
    covered = rows[rows["kind"].isin(kinds)].groupby(["language", "kind"])
    assert covered.ngroups == len(STARTER_LANGUAGES) * len(kinds)


def test_the_suite_shares_no_sentence_or_template_with_the_training_set():
    letters = TfidfVectorizer(analyzer="char", ngram_range=(3, 4), use_idf=False, binary=True)
    suite, written = behaviour.behaviour_suite()["text"], datasets.written()["text"]
    grams = letters.fit_transform([*suite, *written])
    assert (grams[: len(suite)] @ grams[len(suite) :].T).max() < 0.5


def test_no_curt_test_message_is_in_the_training_set():
    tested, learned = (
        text_keys(rows["text"]) for rows in (behaviour.curt_suite(), datasets.written())
    )
    assert set(tested).isdisjoint(learned)


def test_everyday_training_text_stays_clear_of_all_that_is_measured(monkeypatch):
    def pairs(self, pair, progress):
        # The article's pairs hold sentences 0 to 9, and the other pairs hold those and more.
        starter = 10 if pair[1] in ARTICLE_LANGUAGES else 60
        numbers = range(starter if pair[1] in STARTER_LANGUAGES else 70)
        return Aligned(pd.DataFrame({code: [f"{code} {n}" for n in numbers] for code in pair}))

    monkeypatch.setattr(Tatoeba, "pairs", pairs)
    trained, tested = (
        {int(text.split()[1]) for text in datasets.everyday_sentences(for_training=part)["text"]}
        for part in (True, False)
    )
    assert len(trained) > 10
    assert trained.isdisjoint(tested)
    assert tested >= set(range(10))
    elsewhere = {int(text.split()[1]) for text in datasets.everyday_elsewhere()["text"]}
    assert elsewhere == set(range(60, 70))
