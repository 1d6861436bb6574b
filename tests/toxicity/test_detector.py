import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from hypothesis import example, given
from hypothesis import strategies as st
from safetensors.torch import save_file

from babelscope.core import BabelscopeError, Detector, Encoder
from babelscope.core.model.adapter import Adapter
from babelscope.core.model.folding import folded
from babelscope.core.toxicity.kinds import KINDS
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
    with pytest.raises(AmbiguousLabelsError, match=", ".join(labels)) as asked:
        Detector.load(folder)
    assert (asked.value.labels, asked.value.argument) == (labels, "toxic_label")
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


@pytest.mark.parametrize(
    ("labels", "shown", "shares"),
    [
        (["neutral", "toxic"], [], torch.sigmoid),
        (["obscene", "toxic", "threat"], ["obscene", "threat"], torch.sigmoid),
        (["insult", "threat"], ["insult", "threat"], torch.sigmoid),
        (["hate", "normal", "offensive"], ["hate", "normal", "offensive"], lambda x: x.softmax(1)),
    ],
)
def test_none_of_another_publishers_labels_is_dropped(make_model, labels, shown, shares):
    folder = make_model("bert", CLASSIFIER, id2label=dict(enumerate(labels)))
    expected = pd.DataFrame(shares(logits_of(folder)).double().numpy(), columns=labels)[shown]
    kinds = Detector.load(folder).kinds(TEXTS)
    assert list(kinds) == shown
    np.testing.assert_allclose(kinds, expected, atol=1e-5)


def test_one_pass_gives_the_score_and_the_kinds(tiny_detector):
    detector = Detector.load(tiny_detector)
    ratings = detector.rate([*TEXTS, " ", TEXTS[0]])
    assert list(ratings) == ["toxicity", *KINDS]
    assert ratings.iloc[3].isna().all()
    assert ratings.iloc[0].tolist() == ratings.iloc[4].tolist()
    check = detector.check(TEXTS[1])
    assert {"toxicity": check.score, **check.kinds} == pytest.approx(ratings.iloc[1].to_dict())


def test_a_repeated_message_is_read_once(tiny_detector, monkeypatch):
    detector, read = Detector.load(tiny_detector), []
    monkeypatch.setattr(detector, "read", lambda m, real=detector.read: read.append(m) or real(m))
    assert len(detector.score(TEXTS * 50)) == 150
    assert read == TEXTS


def test_case_and_final_punctuation_never_move_a_score(tiny_detector):
    versions = ["see you there", "See you there.", "SEE YOU THERE!!", "see you there…?", "see you"]
    *same, other = Detector.load(tiny_detector).score(versions)
    assert len(set(same)) == 1
    assert other != same[0]


@given(st.text())
@example("İİİ ẞ ΟΔΟΣ... ")
@example("?!")
def test_folding_keeps_every_character_in_its_place(text):
    seen = folded(text)
    assert bool(seen) == bool(text)
    assert all(folded(typed) == kept for typed, kept in zip(text, seen, strict=False))
    assert not any(map(str.isalnum, text[len(seen) :]))


def test_a_format_1_folder_scores_as_it_did(tiny_detector, tiny, tmp_path):
    head = Adapter.read(Path(tiny_detector)).tensors
    head |= {name: head[name][:1] for name in ("head.out_proj.weight", "head.out_proj.bias")}
    save_file(head, tmp_path / "adapter.safetensors")
    card = {"format_version": 1, "base": tiny, "base_digest": None, "rank": 16, "layers": 0}
    card |= {"max_tokens": 64, "threshold": 0.71, "training": {}}
    (tmp_path / "detector.json").write_text(json.dumps(card))

    bos = torch.tensor(Encoder.load(tiny).embed(TEXTS, pooling="bos")[:, -1])
    hidden = torch.tanh(bos @ head["head.dense.weight"].T + head["head.dense.bias"])
    logits = hidden @ head["head.out_proj.weight"][0] + head["head.out_proj.bias"]
    detector = Detector.load(tmp_path)
    np.testing.assert_allclose(detector.score(TEXTS), logits.sigmoid(), atol=1e-5)
    assert (detector.threshold, detector.kinds(TEXTS).shape) == (0.71, (3, 0))
