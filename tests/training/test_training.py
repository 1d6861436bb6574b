import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from scipy.special import expit

from babelscope.core import BabelscopeError, Detector, Encoder
from babelscope.core.corpora.catalog import starter_sentences
from babelscope.core.model import forward
from babelscope.core.model.adapter import WORDS, Adapter
from babelscope.core.model.folding import text_hashes
from babelscope.core.model.loading import open_base
from babelscope.core.progress import silent
from babelscope.core.training import int8, loop
from babelscope.core.training.calibration import Calibration, best_threshold, everyday_weights
from babelscope.core.training.examples import prepare_examples
from babelscope.core.training.export import export_merged
from babelscope.core.training.network import Network
from babelscope.core.training.run import train
from babelscope.core.training.settings import TrainingSettings

# A task that a tiny model can learn: one marker makes a message rude.
HARMLESS = [text[:30] for text in starter_sentences()["en"]]
RUDE = [f"{text} ###" for text in HARMLESS]
UNSEEN = HARMLESS[200:] + RUDE[200:]


@pytest.fixture(scope="module")
def rows():
    texts = HARMLESS[:100] + RUDE[100:200]
    return pd.DataFrame({"text": texts, "label": [0] * 100 + [1] * 100, "source": "toy"})


@pytest.fixture(scope="module")
def settings(tiny):
    return TrainingSettings(model=tiny, epochs=5, learning_rate=3e-3, word_rank=4, max_tokens=64)


@pytest.fixture(scope="module")
def trained(rows, settings, tmp_path_factory):
    folder = tmp_path_factory.mktemp("detector")
    train(prepare_examples([rows], settings), settings, folder)
    return folder


def test_a_trained_detector_separates_unseen_messages(trained):
    detector = Detector.load(trained)
    flagged = detector.score(UNSEEN) >= detector.threshold
    assert flagged[:40].mean() < 0.15
    assert flagged[40:].mean() > 0.85
    assert sorted(path.name for path in trained.iterdir()) == [
        "adapter.safetensors",
        "detector.json",
    ]


def test_the_stored_head_is_calibrated_on_the_held_out_rows(trained, rows, settings):
    held_out = prepare_examples([rows], settings).held_out
    scores = Detector.load(trained).score(held_out["text"], as_typed=True)
    again = Calibration.fit(np.log(scores / (1 - scores)), held_out["label"].to_numpy())
    assert (again.slope, again.offset) == pytest.approx((1, 0), abs=0.02)


def test_fine_tuning_changes_the_layers_and_adds_a_pooler(trained, tiny):
    tuned, base = Encoder.load(trained), Encoder.load(tiny)
    change = np.abs(tuned.embed(UNSEEN[:3]) - base.embed(UNSEEN[:3])).max(axis=(0, 2))
    assert change[-1] > 0.01
    assert "pooler" in tuned.poolings


def test_without_a_word_rank_layer_0_stays_as_it_was(rows, settings, tiny, tmp_path):
    frozen = replace(settings, word_rank=0, epochs=1)
    train(prepare_examples([rows], frozen), frozen, tmp_path)
    tuned, base = (Encoder.load(name).embed(UNSEEN[:3]) for name in (tmp_path, tiny))
    np.testing.assert_array_equal(tuned[:, 0], base[:, 0])
    assert not np.array_equal(tuned[:, -1], base[:, -1])


def test_only_the_words_that_were_seen_get_new_vectors(trained, tiny):
    tuned, base = Encoder.load(trained), Encoder.load(tiny)
    tokenizer, changes = base._model.tokenizer, Adapter.read(trained).tensors[f"{WORDS}.lora_B"]
    [marked] = tokenizer.encode(["###"])
    assert changes[list(marked)].any(dim=1).all()
    assert 0 < changes.any(dim=1).float().mean() < 1
    assert np.abs(tuned.embed(["###"]) - base.embed(["###"]))[0, 0].max() > 0.001


def test_a_detector_and_its_base_hold_their_common_weights_once(trained, tiny):
    tuned, base = (Encoder.load(name)._model.backbone for name in (trained, tiny))
    changed = {
        name for name, held in tuned.named_parameters() if held is not base.get_parameter(name)
    }
    assert changed == set(Adapter.read(trained).changed_weights())


def test_an_interrupted_run_resumes_to_the_same_weights(
    trained, rows, settings, tmp_path, monkeypatch
):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    examples, lines = prepare_examples([rows], settings), []

    def interrupt(stage, done, total):
        if stage == "Training" and done == 17:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(examples, settings, tmp_path, progress=interrupt)
    with pytest.raises(BabelscopeError, match="other data or settings"):
        train(examples, replace(settings, epochs=6), tmp_path)
    monkeypatch.undo()
    train(examples, settings, tmp_path, report=lines.append)

    assert lines[0].startswith("Resuming after step 17")
    resumed = Adapter.read(tmp_path).tensors
    for name, tensor in Adapter.read(trained).tensors.items():
        np.testing.assert_allclose(resumed[name], tensor, atol=1e-5)


def test_mixed_precision_learns_the_same(trained, rows, settings, tmp_path):
    train(prepare_examples([rows], settings), replace(settings, bfloat16=True), tmp_path)
    mixed, full = (Detector.load(folder).score(UNSEEN) for folder in (tmp_path, trained))
    assert 0 < np.abs(mixed - full).mean() < 0.05
    for name, tensor in Adapter.read(tmp_path).tensors.items():
        assert tensor.dtype == (torch.float16 if ".lora_" in name else torch.float32)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_the_gpus_padded_layout_learns_the_same(
    trained, rows, settings, tmp_path, monkeypatch, device
):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a CUDA GPU")
    monkeypatch.setattr(forward, "PackedInRuns", forward.Packed)
    train(prepare_examples([rows], settings), settings, tmp_path, device=device)
    padded, plain = (Detector.load(folder).score(UNSEEN) for folder in (tmp_path, trained))
    np.testing.assert_allclose(padded, plain, atol=0.01)


def test_int8_gives_nearly_the_gradient_of_float32(tiny, trained):
    if not int8.can_use_int8():
        pytest.skip("This processor has no int8 products.")
    base, _, _ = open_base(tiny, silent)
    card = replace(Adapter.read(trained).card, word_rank=0)
    network, ids = Network(base.backbone, card), base.tokenizer.encode(RUDE[:32])

    def gradient():
        network.zero_grad()
        network(ids)[::2].sum().backward()
        return torch.cat([p.grad.flatten() for p in network.parameters() if p.requires_grad])

    exact = gradient()
    network.quantise(ids)
    assert 0 < (gradient() - exact).norm() / exact.norm() < 0.2


def test_training_goes_on_from_a_detector(trained, rows, settings, tmp_path):
    barely = replace(settings, model=str(trained), epochs=1, learning_rate=1e-9)
    train(prepare_examples([rows], barely), barely, tmp_path)
    before, after = (Detector.load(folder).score(UNSEEN) for folder in (trained, tmp_path))
    np.testing.assert_allclose(after, before, atol=0.02)
    shown = prepare_examples([rows], barely).training["text"]
    assert Detector.load(tmp_path).learned == set(text_hashes(shown))


def test_a_collapsed_model_is_not_written(make_model, rows, settings, tmp_path):
    deaf = make_model(edit=lambda model: model.encoder.layer[0].output.LayerNorm.weight.zero_())
    with pytest.raises(BabelscopeError, match="collapsed"):
        train(prepare_examples([rows], settings), replace(settings, model=deaf), tmp_path)
    assert not (tmp_path / "detector.json").exists()


def test_an_existing_detector_is_never_overwritten(trained, rows, settings):
    with pytest.raises(BabelscopeError, match="already holds a model"):
        train(prepare_examples([rows], settings), settings, trained)


@pytest.mark.parametrize("kind", ["xlm-roberta", "bert"])
def test_a_merged_export_scores_the_same_in_a_pipeline(kind, make_model, rows, settings, tmp_path):
    quick = replace(settings, model=make_model(kind), epochs=1)
    train(prepare_examples([rows], quick), quick, tmp_path / "detector")
    export_merged(str(tmp_path / "detector"), tmp_path / "merged")

    texts = [*UNSEEN[:4], "WHERE İS İT?!"]
    ours = Detector.load(tmp_path / "detector").score(texts, as_typed=True)
    theirs = transformers.pipeline("text-classification", str(tmp_path / "merged"), device="cpu")(
        texts
    )
    assert {result["label"] for result in theirs} == {"toxic"}
    np.testing.assert_allclose([result["score"] for result in theirs], ours, atol=1e-4)
    merged = Detector.load(tmp_path / "merged").score(texts, as_typed=True)
    np.testing.assert_allclose(merged, ours, atol=1e-4)


def test_a_detector_refuses_a_base_whose_weights_changed(make_model, rows, settings, tmp_path):
    quick = replace(settings, model=make_model(folder=tmp_path / "base"), epochs=1)
    train(prepare_examples([rows], quick), quick, tmp_path / "detector")
    make_model(folder=tmp_path / "base", seed=1)
    with pytest.raises(BabelscopeError, match=r"not those that .* was trained on"):
        Detector.load(tmp_path / "detector")


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format_version": 3}, "Upgrade Babelscope"), ({"surprise": 1}, "is damaged")],
)
def test_an_unreadable_detector_says_why(trained, tmp_path, change, message):
    Adapter.read(trained).write(tmp_path)
    card = tmp_path / "detector.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | change))
    with pytest.raises(BabelscopeError, match=message):
        Detector.load(tmp_path)


def test_unusable_rows_are_left_out_and_counted(rows, settings):
    extra = pd.DataFrame(
        [
            ("kept for testing", 1, "test"),
            ("   ", 1, ""),
            ("no label", np.nan, ""),
            ("disputed", 1, ""),
            ("Disputed", 0, ""),
            (rows["text"][0].upper(), 0, ""),
        ],
        columns=["text", "label", "split"],
    ).assign(source="extra")
    examples = prepare_examples([rows, extra], settings)
    assert sorted([*examples.training["text"], *examples.held_out["text"]]) == sorted(rows["text"])
    assert [note.split()[2] for note in examples.notes] == ["1", "2", "2", "1"]
    assert examples.held_out["label"].value_counts().tolist() == [15, 15]


def test_rows_with_one_pair_id_stay_on_one_side(rows, settings):
    examples = prepare_examples([rows.assign(pair_id=[str(n % 100) for n in range(200)])], settings)
    assert len(examples.held_out) == 30
    assert set(examples.held_out["pair_id"]).isdisjoint(examples.training["pair_id"])


def test_one_label_alone_is_refused(rows, settings):
    with pytest.raises(BabelscopeError, match="0 distinct rude and 100 distinct harmless"):
        prepare_examples([rows[:100]], settings)


def test_calibration_recovers_the_true_probabilities():
    generator = np.random.default_rng(0)
    logits = generator.normal(0, 4, 20_000)
    labels = (generator.random(20_000) < expit(0.5 * logits - 1)).astype(int)
    fitted = Calibration.fit(logits, labels)
    assert (fitted.slope, fitted.offset) == pytest.approx((0.5, -1), abs=0.05)


def test_the_threshold_falls_in_the_gap_between_the_labels():
    assert best_threshold(np.array([0.1, 0.705, 0.8, 0.9]), np.array([0, 0, 1, 1])) == 0.71


def test_the_threshold_rises_to_spare_everyday_text():
    scores = np.array([0.1, 0.62, 0.55, 0.58, 0.9])
    labels = np.array([0, 0, 1, 1, 1])
    assert best_threshold(scores, labels) == 0.5
    assert best_threshold(scores, labels, everyday=1.0 - labels) == 0.63


def test_a_common_language_does_not_hide_false_alarms_in_a_rare_one():
    rows = pd.DataFrame(
        [("en", 0.1, 0)] * 200 + [("th", 0.1, 0), ("th", 0.62, 0)] + [("en", 0.55, 1)] * 3,
        columns=["language", "score", "label"],
    )
    weights = everyday_weights(rows.assign(everyday=rows["label"] == 0))
    assert best_threshold(rows["score"].to_numpy(), rows["label"].to_numpy(), weights) == 0.63


def test_a_kind_is_learned_from_the_rows_that_rate_it(rows, settings, tmp_path):
    # Were the unrated rude rows taken for zeros, the kind would stay far below a half.
    threat = rows["label"].where(rows.index % 4 == 0)
    card = train(prepare_examples([rows.assign(threat=threat)], settings), settings, tmp_path)
    kinds = Detector.load(tmp_path).kinds(UNSEEN)
    assert card.kinds == list(kinds) == ["threat"]
    assert kinds["threat"][:40].median() < 0.5 < kinds["threat"][40:].median()


def test_a_source_that_is_left_out_is_measured_and_never_learned(rows, settings, tmp_path):
    other = pd.DataFrame({"text": UNSEEN, "label": [0] * 40 + [1] * 40, "source": "other"})
    tables = [rows.assign(own_definition=True), other.assign(left_out=True)]
    record = train(prepare_examples(tables, settings), settings, tmp_path).training["sources"]
    assert [record["other"][count] for count in ("rude", "harmless", "held_out")] == [0, 0, 80]
    assert record["other"]["auc"] > 0.9


def test_rows_come_as_often_as_asked_with_the_labels_spread_evenly(rows, settings):
    training = prepare_examples([rows.assign(repeat=1 + rows["label"])], settings).training
    shown = loop.in_order(training, replace(settings, epochs=1))
    assert shown.groupby("label")["text"].value_counts().droplevel(1).to_dict() == {0: 1, 1: 2}
    assert shown["label"].rolling(30).sum().dropna().between(18, 22).all()
    assert len(loop.in_order(training, replace(settings, epochs=0.4))) == 0.4 * len(shown)


def test_the_command_trains_on_a_spreadsheet_and_exports(babelscope, rows, tiny, tmp_path):
    file = tmp_path / "messages.csv"
    labels = rows["label"].map({1: "yes", 0: "no"})
    pd.DataFrame({"Message": rows["text"], "Rude": labels}).to_csv(file, sep=";", index=False)
    output, merged = tmp_path / "mine", tmp_path / "merged"
    result = babelscope(
        "train", file, "--model", tiny, "--epochs", 1, "-o", output, "--export", merged
    )
    assert result.code == 0
    assert "Training on 170 messages; 30 held out." in result.err
    assert Adapter.read(output).card.training["sources"][str(file)]["rude"] == 85
    assert (merged / "model.safetensors").exists()
