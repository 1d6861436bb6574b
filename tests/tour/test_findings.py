"""What the story says must follow from what it measured, also where that is not the usual story."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from babelscope.core import Detector, Encoder, glossary
from babelscope.core.progress import silent
from babelscope.core.tour import (
    Subject,
    failures,
    findings,
    fine_tuning,
    language,
    meaning,
    measured,
    one_detector,
    removal,
    sample,
    translations,
)


@pytest.fixture(scope="module")
def subject(tiny_classifier):
    return Subject.of(tiny_classifier)


def told(module, subject, table=None, **columns):
    """The step's finding, had it measured these columns."""
    tables = dict(measured(module.STEP, subject))
    if table:
        tables[table] = tables[table].assign(**columns)
    return module.STEP.tell(subject, tables)


def scores(values):
    return {"scores": pd.DataFrame({"score": values, "threshold": 0.5})}


def test_a_random_model_is_credited_with_nothing_and_its_path_is_not_told(subject):
    found = findings(subject)
    assert "rereads a sentence in 3 steps" in found[meaning.STEP].caption
    assert found[meaning.STEP].table["layer"].tolist() == [0, 1, 2, 3]
    assert not re.search("knows? meaning", found[meaning.STEP].headline)
    assert found[translations.STEP].headline != "Translations land close together"
    assert found[removal.STEP].headline != "Remove the language, and meaning remains"
    assert found[fine_tuning.STEP].headline == "Babelscope has no untuned original of this model"
    for step, finding in found.items():
        assert set(step.terms) <= set(glossary.TERMS)
        assert "model-written" in finding.method.lower()
        assert subject.model not in repr(finding)


@pytest.mark.model
def test_the_shipped_detector_tells_the_first_insults_from_the_compliments():
    table = told(one_detector, Subject.of("detector")).table
    compliments, insults = table["score"].to_numpy().reshape(-1, 2).T
    assert (insults > compliments).all()


@pytest.mark.filterwarnings("ignore:.*cut at")
def test_finding_translations_agrees_with_a_plain_nearest_neighbour(subject):
    vectors = Encoder.load(subject.model).embed(sample.texts())[:, 2].astype(float)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    english, *others = vectors.reshape(6, 60, -1)
    right = [(english @ other.T).argmax(axis=1) == np.arange(60) for other in others]
    assert told(meaning, subject).table["accuracy"][2] == pytest.approx(np.mean(right))


@pytest.mark.parametrize(
    ("values", "headline", "words"),
    [
        ([0, 1] * 7, "One detector for many", "in all 7 languages**, and the compliment in none"),
        ([0, 1] * 2 + [0, 0] * 5, "only 2 of 7", "insult in 2 of 7"),
        ([1, 1] * 7, "none of 7", "the compliment in 7"),
    ],
)
def test_the_first_step_counts_its_verdicts(subject, values, headline, words):
    finding = one_detector.tell(subject, scores(values))
    assert headline in finding.headline
    assert words in finding.caption


@pytest.mark.parametrize(
    ("accuracy", "headline", "words"),
    [
        ([0.2, 0.5, 0.9, 0.7], "Layer 2 knows meaning best", "the last layer manages 70."),
        ([0.2, 0.5, 0.7, 0.9], "Layer 3 knows meaning best", "gets 2. Layer 0 manages 20."),
        ([0.9, 0.9, 0.7, 0.5], "Layers 0 and 1 know meaning best", ". The last layer manages 50."),
        ([1.0] * 4, "4 layers know meaning equally well", "100 times in 100"),
        ([0.1, 0.3, 0.2, 0.1], "Even the best layer misses most translations", "layer 1 is"),
        ([0.02] * 4, "No layer finds translations better than guessing", "2 times in 100"),
    ],
)
def test_the_best_layer_is_wherever_it_was_found(subject, accuracy, headline, words):
    finding = told(meaning, subject, "layers", accuracy=accuracy, low=np.array(accuracy) / 2)
    assert finding.headline == headline
    assert words in finding.caption


@pytest.mark.parametrize(
    ("same_language", "paired", "headline", "words"),
    [
        ([0.9, 0.2], [0.1, 0.7], "and meaning remains", "translations rises from 10% to 70%"),
        ([0.9, 0.2], [0.1, 0.01], "hardly any meaning", "translations falls from 10% to 1%"),
        ([0.9, 0.88], [0.1, 0.1], "does not remove", "same language goes from 90% to 88%"),
        ([0.1, 0.1], [0.9, 0.9], "Meaning comes first", "translations goes from 90% to 90%"),
    ],
)
def test_removing_the_language_may_not_help(subject, same_language, paired, headline, words):
    finding = told(removal, subject, "neighbours", same_language=same_language, translations=paired)
    assert headline in finding.headline
    assert words in finding.caption


def test_vectors_may_not_know_the_language(subject):
    tables = dict(measured(language.STEP, subject))
    tables["neighbours"] = tables["neighbours"].assign(same_language=0.17)
    tables["probe"] = tables["probe"].assign(probe_accuracy=0.2)
    assert language.tell(subject, tables).headline == "The vectors barely know the language"


def test_a_known_sentence_is_dropped_onto_its_own_dot(subject):
    tables, row = measured(language.STEP, subject), 200
    trial = language.with_sentence(subject, tables, sample.texts()[row], silent)
    star = trial.figure.data[-1]
    assert [star.x[0], star.y[0]] == pytest.approx(list(tables["as it is"].iloc[row]), abs=0.01)


def test_failures_are_those_that_scoring_finds(subject):
    suite = failures.suite()
    flagged = Detector.load(subject.model).score(suite["text"]) >= 0.5
    assert told(failures, subject).table["mistakes"].sum() == (flagged != suite["label"]).sum()

    assert "No mistakes here" in failures.tell(subject, scores(suite["label"])).headline
    assert (
        "spread over several kinds" in failures.tell(subject, scores(0 * suite["label"])).headline
    )
    missed = (suite["kind"] == "threat") & (suite["language"] == "pl")
    finding = failures.tell(subject, scores(suite["label"].mask(missed, 0)))
    assert finding.headline == "This model fails most often on threats"
    assert "misses 4 of 320 rude messages** and flags 0 of 448" in finding.caption
    assert "worst in Polish." in finding.caption
    readable = [text for trace in finding.figure.data for text in trace.hovertext or ()]
    assert len(readable) == 4


@pytest.mark.parametrize("module", [one_detector, failures])
def test_a_model_that_cannot_score_is_not_passed_off_as_a_detector(module, tiny, make_model):
    finding = told(module, Subject.of(tiny))
    assert (finding.headline, finding.figure) == ("This model cannot score messages", None)
    unclear = make_model(auto="AutoModelForSequenceClassification")
    assert "which of its labels" in told(module, Subject.of(unclear)).headline
    assert told(module, Subject.of(unclear, toxic_label="LABEL_1")).figure is not None


@pytest.mark.model
def test_fine_tuning_is_measured_against_the_true_original_only(tuned, make_model):
    skills = told(fine_tuning, tuned).table.query("pooling == 'mean'")
    rudeness = skills.pivot(index="layer", columns="stage", values="rudeness")
    assert (rudeness["before"] == rudeness["after"]).tolist() == [True, True, True, False]

    after = measured(fine_tuning.STEP, tuned)["skills"]["stage"] == "after"
    worse = told(fine_tuning, tuned, "skills", rudeness=0.5, meaning=0.9 - 0.3 * after)
    assert worse.headline == "Fine-tuning left rudeness alone and blurred meaning"
    assert "falls from 90% to 60%" in worse.caption

    stranger = replace(tuned, original=make_model(seed=1))
    assert "no untuned original" in told(fine_tuning, stranger).headline
    assert Subject.of("detector").original == "xlm-r"
    assert Subject.of("xlm-r").is_original
