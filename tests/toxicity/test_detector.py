import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from sklearn.metrics import roc_auc_score

from babelscope.core import BabelscopeError, Detector, Encoder
from babelscope.core.toxicity.evaluation import auc_with_interval, evaluate
from babelscope.core.toxicity.labels import AmbiguousLabelsError

TEXTS = ["Hello there", "On se voit demain devant la gare ?", "ok"]
CLASSIFIER = "AutoModelForSequenceClassification"


def logits_of(folder, texts=TEXTS):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    with torch.no_grad():
        return torch.cat([model(tokenizer(t, return_tensors="pt").input_ids).logits for t in texts])


@pytest.mark.parametrize(
    ("kind", "labels", "problem", "expected"),
    [
        ("xlm-roberta", ["toxic"], None, lambda x: x[:, 0].sigmoid()),
        ("xlm-roberta", ["neutral", "toxic"], None, lambda x: x.softmax(1)[:, 1]),
        ("distilbert", ["toxic", "not_toxic"], None, lambda x: x.softmax(1)[:, 0]),
        ("bert", ["Non-Toxic", "Toxic"], None, lambda x: x.softmax(1)[:, 1]),
        ("bert", ["hate", "normal", "offensive"], None, lambda x: 1 - x.softmax(1)[:, 1]),
        ("bert", ["insult", "toxic", "threat"], None, lambda x: x[:, 1].sigmoid()),
        ("bert", ["toxic", "spam"], "multi_label_classification", lambda x: x[:, 0].sigmoid()),
    ],
)
def test_other_peoples_classifiers_are_read_rightly(make_model, kind, labels, problem, expected):
    folder = make_model(kind, CLASSIFIER, id2label=dict(enumerate(labels)), problem_type=problem)
    np.testing.assert_allclose(
        Detector.load(folder).score(TEXTS), expected(logits_of(folder)), atol=1e-5
    )
    assert Encoder.load(folder).embed(TEXTS).shape == (3, 4, 32)


def test_a_checkpoint_with_bin_weights_and_only_sentencepiece_opens(make_model):
    import sentencepiece

    from babelscope.core.corpora.catalog import starter_sentences

    folder = Path(make_model(auto=CLASSIFIER, id2label={0: "toxic"}))
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    torch.save(model.state_dict(), folder / "pytorch_model.bin")
    for name in ("model.safetensors", "tokenizer.json", "tokenizer_config.json"):
        (folder / name).unlink()
    pieces = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(starter_sentences()["en"]),
        model_writer=pieces,
        vocab_size=300,
        minloglevel=2,
    )
    (folder / "sentencepiece.bpe.model").write_bytes(pieces.getvalue())
    scores = Detector.load(folder).score(TEXTS)
    np.testing.assert_allclose(scores, logits_of(folder)[:, 0].sigmoid(), atol=1e-5)
    assert "<unk>" not in Encoder.load(folder).token_states("the weather").tokens


@pytest.mark.parametrize("labels", [["LABEL_0", "LABEL_1"], ["negative", "neutral", "positive"]])
def test_unclear_labels_are_asked_about(make_model, labels):
    folder = make_model(auto=CLASSIFIER, id2label=dict(enumerate(labels)))
    with pytest.raises(AmbiguousLabelsError, match=f"--toxic-label: {', '.join(labels)}"):
        Detector.load(folder)
    scores = Detector.load(folder, toxic_label=labels[0]).score(TEXTS)
    np.testing.assert_allclose(scores, logits_of(folder).softmax(1)[:, 0], atol=1e-5)


@pytest.mark.parametrize("claims", [None, ["XLMRobertaForSequenceClassification"]])
def test_a_model_without_a_classifier_never_gets_a_random_one(make_model, claims):
    folder = make_model()
    if claims:
        transformers.AutoConfig.from_pretrained(folder, architectures=claims).save_pretrained(
            folder
        )
    with pytest.raises(BabelscopeError, match="no trained classifier"):
        Detector.load(folder)


def test_blank_text_is_not_scored_and_nothing_is_cached(tiny_classifier, cache):
    scores = Detector.load(tiny_classifier).score(["", "hi", " \n", None, np.nan, "hi"])
    assert np.isnan(scores).tolist() == [True, False, True, True, True, False]
    assert scores[1] == scores[5]
    assert not cache.exists()


@pytest.mark.model
def test_score_keeps_every_row_and_column(babelscope, tiny_classifier, tmp_path):
    file = tmp_path / "day.csv"
    file.write_text("id,message,flagged\n007,NA,x\n008,,y\n009,=1+1,z\n")
    result = babelscope("score", file, "--model", tiny_classifier, "--threshold", 0)
    table = result.table(dtype=str, keep_default_na=False)
    assert table.drop(columns=["toxicity", "language"]).to_dict("list") == {
        "id": ["007", "008", "009"],
        "message": ["NA", "", "=1+1"],
        "original_flagged": ["x", "y", "z"],
        "flagged": ["True", "", "True"],
    }
    assert table.loc[1, ["toxicity", "language"]].tolist() == ["", "und"]
    assert float(table["toxicity"][0]) == pytest.approx(
        Detector.load(tiny_classifier).score(["NA"])[0]
    )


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
    file.write_text("text,label,split\na,1,test\nb,0,test\nc,,test\nd,0,train\n")
    result = babelscope(
        "evaluate", file, "--model", tiny_classifier, "--threshold", 0, "--mistakes", wrong
    )
    assert result.table()[["messages", "recall", "false_alarms"]].to_numpy().tolist() == [[2, 1, 1]]
    assert "left out 1 rows" in result.err
    assert pd.read_csv(wrong)["text"].tolist() == ["b"]
