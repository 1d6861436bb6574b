from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from babelscope.core import Detector
from babelscope.core.toxicity.evaluation import auc_with_interval, evaluate
from babelscope.core.toxicity.kinds import ABUSE
from babelscope.core.toxicity.surface import CHANGES, surface_check


def test_evaluation_counts_each_language_apart():
    rows = pd.DataFrame(
        {"language": ["en"] * 4 + ["fr"] * 2, "label": [1, 1, 0, 0, 0, 0], "source": "mine"}
    ).assign(toxicity=[0.9, 0.4, 0.6, 0.1, 0.2, 0.3])
    whole, english, french = evaluate(rows, 0.5).to_dict("records")
    assert (whole["auc"], whole["false_alarms"], whole["messages"]) == (7 / 8, 0.25, 6)
    assert (english["recall"], english["precision"], english["accuracy"]) == (0.5, 0.5, 0.5)
    assert french["false_alarms"] == 0 < french["false_alarms_high"]
    assert np.isnan(french["auc"])


def test_the_auc_interval_agrees_with_a_bootstrap():
    generator = np.random.default_rng(0)
    rude, harmless = generator.normal(1, 1, 150).round(1), generator.normal(0, 1, 250).round(1)
    labels = [1] * 150 + [0] * 250
    resampled = [
        roc_auc_score(labels, [*generator.choice(rude, 150), *generator.choice(harmless, 250)])
        for _ in range(500)
    ]
    auc, *interval = auc_with_interval(rude, harmless)
    assert auc == pytest.approx(roc_auc_score(labels, [*rude, *harmless]))
    assert interval == pytest.approx(np.quantile(resampled, [0.025, 0.975]), abs=0.01)


def test_evaluate_uses_a_files_test_split_and_lists_mistakes(babelscope, tiny_classifier, tmp_path):
    file, wrong = tmp_path / "labelled.csv", tmp_path / "wrong.csv"
    file.write_text(
        "id,text,label,split,source\n01,a,1,test,web\n02,b,0,test,app\n03,c,,test,web\n"
        "04,d,0,train,web\n"
    )
    result = babelscope(
        "evaluate", file, "--model", tiny_classifier, "--threshold", 0, "--mistakes", wrong
    )
    assert result.table()[["messages", "recall", "false_alarms"]].to_numpy().tolist() == [[2, 1, 1]]
    assert "left out 1 rows" in result.err
    [mistake] = pd.read_csv(wrong, dtype=str).to_dict("records")
    assert (mistake["text"], mistake["id"], mistake["original_source"]) == ("b", "02", "app")


def test_the_top_kind_is_counted_on_rude_rows_of_a_known_kind():
    rows = pd.DataFrame({"kind": ["threat", "put_down", "sexual", "everyday"], "source": "mine"})
    rows = rows.assign(label=[1, 1, 1, 0], toxicity=0.5)
    kinds = pd.DataFrame(np.eye(4)[[1, 0, 3, 0]], columns=ABUSE)
    shares = evaluate(rows, 0.5, kinds).set_index("kind")["top_kind"].dropna()
    assert shares.to_dict() == {"all": 2 / 3, "put_down": 1, "sexual": 0, "threat": 1}
    assert evaluate(rows, 0.5, kinds[["threat"]])["top_kind"].isna().all()


def test_kinds_that_people_rated_get_an_auc_and_a_models_guesses_do_not(
    babelscope, tiny_detector, tmp_path
):
    file, texts = tmp_path / "rated.csv", ["one", "two words", "three more words", "the last one"]
    rated = pd.DataFrame({"text": texts, "label": [1, 0, 1, 0], "obscene": [0.7, 0, None, 0]})
    rated.to_csv(file, index=False)
    whole, kind = babelscope("evaluate", file, "--model", tiny_detector).table().to_dict("records")
    scores = Detector.load(tiny_detector).kinds(texts)["profanity"][[0, 1, 3]]
    assert (whole["score"], kind["score"], kind["messages"]) == ("toxicity", "profanity", 3)
    assert kind["auc"] == roc_auc_score([1, 0, 0], scores)

    rated.assign(toxicity=0.5, flagged=True, language="en").to_csv(file, index=False)
    result = babelscope("evaluate", file, "--model", tiny_detector, "--label-column", "label")
    assert result.table()["score"].tolist() == ["toxicity"]


def test_the_surface_check_finds_a_model_that_a_full_stop_fools():
    def score(texts, progress):
        return np.array([float("fool" in text.lower() and text[-1] != ".") for text in texts])

    rows = pd.DataFrame({"text": ["you fool", "Fool!", "hello", "fool."], "label": [1, 1, 0, 1]})
    rows = rows.assign(source="mine", language="und", toxicity=score(rows["text"], None))
    table = surface_check(SimpleNamespace(score=score), rows, 0.5).set_index("change")
    assert list(table.index) == list(CHANGES)
    assert table.loc["full stop", ["flagged", "stay_flagged", "stay_passed"]].tolist() == [2, 0, 1]
    assert table.loc["lower case", ["flagged", "passed", "stay_flagged"]].tolist() == [1, 0, 1]


def test_the_command_checks_any_models_surface(babelscope, tiny_classifier):
    result = babelscope(
        "evaluate", "curt", "--surface", "--model", tiny_classifier, "--threshold", 0
    )
    assert result.table()["stay_flagged"].tolist() == [1] * len(CHANGES)


def test_stored_scores_are_measured_without_a_model(babelscope, tmp_path):
    file = tmp_path / "vendor.csv"
    file.write_text("text;label;Vendor\na;1;0,9\nb;1;0,6\nunlabelled;;\nc;0;0,7\nd;0;0,1\n")
    options = ["--scores-column", "vendor", "--threshold", 0.8, "--model", "no/such-model"]
    [figures] = babelscope("evaluate", file, *options).table().to_dict("records")
    assert (figures["auc"], figures["recall"], figures["false_alarms"]) == (0.75, 0.5, 0)

    file.write_text(file.read_text().replace("0,7", "70"))
    refused = babelscope("evaluate", file, *options)
    assert (refused.code, "row 4" in refused.err) == (1, True)
