import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from babelscope.core import BabelscopeError, Detector, Encoder
from babelscope.core.corpora.catalog import starter_sentences
from babelscope.core.evaluation import Evaluation, Labelled, evaluations, review_scores, review_set
from babelscope.core.model.adapter import Adapter, Card
from babelscope.core.model.folding import text_keys
from babelscope.core.review import example_review, model_key
from babelscope.core.teaching import (
    CORRECTIONS,
    GUARD,
    HELD_OUT,
    Outcome,
    Pupil,
    lesson,
    review_rows,
    right,
    teach,
)
from babelscope.core.teaching.editing import HeadWeights, general_step
from babelscope.core.training import run
from babelscope.core.training.examples import prepare_examples
from babelscope.core.training.settings import TrainingSettings
from tests.review.queues import opened

WIDTH = 128
ENGLISH, FRENCH = (list(starter_sentences()[code]) for code in ("en", "fr"))


def messages(texts, labels, language="en"):
    return pd.DataFrame({"text": texts, "label": labels, "language": language, "source": "toy"})


def judged(detector, texts, *, wrongly=False):
    """Labelled as the detector sees them, or the other way round."""
    return messages(texts, ((detector.score(texts) >= detector.threshold) != wrongly).astype(float))


def saved(taught, folder):
    taught.save(folder)
    return Detector.load(folder)


@pytest.fixture(scope="module")
def folder(make_model, tmp_path_factory):
    """A random detector whose scores spread over the whole scale."""
    base, folder = make_model(hidden_size=WIDTH), tmp_path_factory.mktemp("parent")
    bos = torch.tensor(Encoder.load(base).embed(ENGLISH + FRENCH, "bos", layers=[-1])[:, 0])
    torch.manual_seed(0)
    dense = torch.randn(WIDTH, 4) @ torch.randn(4, WIDTH) / bos.std(0) / (8 * WIDTH) ** 0.5
    tensors = {
        "head.dense.weight": dense,
        "head.dense.bias": -dense @ bos.mean(0),
        "head.out_proj.weight": torch.randn(2, WIDTH) / 2,
        "head.out_proj.bias": torch.zeros(2),
    }
    record = {"held_out": {"bands": [{"low": 0, "high": 1, "messages": 9, "rude": 4}]}}
    card = Card(base, None, 1, 0, 48, 0.6, record, kinds=["threat"], folds_typing=True)
    Adapter(card, tensors).write(folder)
    return folder


@pytest.fixture(scope="module", autouse=True)
def short_replay():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lesson, "_WRITTEN_ROWS", 200)
        yield


@pytest.fixture(scope="module")
def parent(folder):
    return Detector.load(folder)


@pytest.fixture(scope="module")
def pupil(parent):
    return Pupil(parent)


@pytest.fixture(scope="module")
def guard(parent):
    return Labelled(judged(parent, FRENCH).assign(language=["fr", "ca"] * 120))


@pytest.fixture(scope="module")
def corrections(parent):
    return judged(parent, ENGLISH[:12], wrongly=True)


@pytest.fixture(scope="module")
def taught(pupil, corrections, guard):
    return teach(pupil, corrections, guard)


def test_corrections_come_right_and_the_rest_stays(taught, parent, corrections, tmp_path):
    new = saved(taught, tmp_path)
    assert right(new, corrections).all()
    before, after = parent.rate(FRENCH), new.rate(FRENCH)
    assert before.std().min() > 0.2
    assert (after - before).abs().mean().max() < 0.03
    assert (new.threshold, new.held_out) == (parent.threshold, parent.held_out)


def test_the_table_tells_what_the_saved_detector_does(taught, guard, tmp_path):
    table = taught.outcome.table.set_index(["set", "language"])
    assert table.loc[CORRECTIONS, "all"].tolist() == [12, 0, 12, 12, 0]
    after = right(saved(taught, tmp_path), guard.rows).groupby(guard.rows["language"]).sum()
    for language, count in after.items():
        assert table.loc[GUARD, language].tolist() == [120, 120, count, 0, 120 - count]
    # These labels follow no rule, so one that is held out cannot be learned from the rest.
    assert table.loc[HELD_OUT, "all"]["right_after"] <= 3


def test_a_taught_detector_is_taught_again_and_remembers(taught, corrections, guard, tmp_path):
    first = saved(taught, tmp_path / "first")
    more = judged(first, ENGLISH[20:28], wrongly=True)
    second = saved(teach(Pupil(first), more, guard), tmp_path / "second")
    assert right(second, pd.concat([corrections, more])).all()
    assert len(second.learned) == 20


def test_no_scorer_is_evaluated_on_what_one_was_taught(taught, folder, corrections, tmp_path):
    new = saved(taught, tmp_path)
    assert ENGLISH[0][:12].lower() not in (tmp_path / "detector.json").read_text().lower()
    rows = messages([text.upper() for text in ENGLISH[8:18]], [0, 1] * 5)
    [from_file] = evaluations([Labelled(rows)], [str(folder), str(tmp_path)])
    assert from_file.table()["messages"].tolist() == [6, 6]
    assert "4 messages" in from_file.caveats[0]

    review = opened(rows, labelled=True)
    list(review.score(new))
    in_app = Evaluation.of(review_set(review, model_key(new)), [review_scores(review, new, 0.5)])
    assert list(in_app.rows["text"]) == list(rows["text"][4:])
    with pytest.raises(BabelscopeError, match="taught every"):
        evaluations([Labelled(corrections)], [str(tmp_path)])


def test_rows_with_one_pair_id_are_held_out_together(pupil, corrections, guard, monkeypatch):
    lessons, learn = [], Pupil.taught
    monkeypatch.setattr(Pupil, "taught", lambda *given: lessons.append(given[1]) or learn(*given))
    teach(pupil, corrections.assign(pair_id=[*"aabbccddeeff"]), guard)
    assert [set(each["pair_id"].value_counts()) for each in lessons] == [{2}] * 6
    one_pair = teach(pupil, corrections.assign(pair_id="a"), guard)
    assert HELD_OUT not in set(one_pair.outcome.table["set"])


@pytest.mark.parametrize("label", [0, 1])
def test_one_label_is_enough_in_long_and_disguised_messages(label, parent, guard, tmp_path):
    pupil = Pupil(parent, max_tokens=14)
    long = [" ".join(ENGLISH[start : start + 3]) for start in range(0, 120, 3)]
    disguised = [f"@sam {text[:4]}\u200b{text[4:]}".upper() for text in ENGLISH[120:150]]
    wrong = [judged(pupil, texts, wrongly=True) for texts in (long, disguised)]
    rows = pd.concat(each[each["label"] == label].head(2) for each in wrong)
    assert len(rows) == 4
    assert right(saved(teach(pupil, rows, guard), tmp_path), rows).all()


def test_a_harmless_label_beats_a_flagged_sentence_in_it(pupil, parent, guard):
    worst = max(ENGLISH[:60], key=lambda text: parent.score([text])[0] * text.endswith("."))
    rows = messages([f"{worst} {other}" for other in ("Yes", "Why not", "See you")], 0.0)
    assert not right(parent, rows).any()
    assert right(teach(pupil, rows, guard).detector, rows).all()


def test_what_labels_share_reaches_other_messages_but_their_bias_does_not():
    generator = np.random.default_rng(0)
    head = HeadWeights(np.eye(8), np.zeros(8), np.eye(8)[:1], np.zeros(1))
    labelled, replay, unseen = generator.normal(size=(3, 600, 8))

    def moved(rows, rude):
        new = head.stepped(general_step(head, labelled[rows], rude[rows], replay))
        return (new.logits(unseen) - head.logits(unseen))[:, 0]

    rude = labelled[:, 1] > 0  # by something that the head ignores
    assert np.corrcoef(moved(slice(None), rude), unseen[:, 1])[0, 1] > 0.9
    misses = labelled[:, 0] < 0
    assert np.abs(moved(misses, misses)).mean() < 0.1 * np.abs(moved(slice(None), rude)).mean()


def test_labels_come_right_at_the_threshold_in_use(pupil, guard, tmp_path):
    rows = messages(ENGLISH[:4], 1)
    new = saved(teach(pupil, rows, guard, threshold=0.95), tmp_path)
    assert (new.threshold, pupil.threshold) == (0.95, 0.6)
    assert right(new, rows).all()


def test_a_folder_of_format_1_tells_messages_apart_by_their_typing(folder, guard, tmp_path):
    old = Adapter.read(folder)
    head = {name: value[:1] for name, value in old.tensors.items() if "out_proj" in name}
    replace(old, tensors=old.tensors | head).write(tmp_path)
    card = json.loads((tmp_path / "detector.json").read_text())
    first = ("base", "base_digest", "rank", "layers", "max_tokens", "threshold")
    card = {"format_version": 1, "training": {}} | {name: card[name] for name in first}
    (tmp_path / "detector.json").write_text(json.dumps(card))

    rows = messages(["nice one", "NICE ONE."], [0, 1])
    new = saved(teach(Pupil(Detector.load(tmp_path)), rows, guard), tmp_path / "new")
    assert right(new, rows).all()


def test_own_messages_are_replayed_and_guard_messages_never(pupil, corrections, monkeypatch):
    replayed, learn = [], Pupil.taught
    monkeypatch.setattr(Pupil, "taught", lambda *given: replayed.append(given[2]) or learn(*given))
    rows = pd.concat([corrections[:3], messages(["undecided", FRENCH[0], " "], np.nan)])
    guard = Labelled(messages([ENGLISH[0].upper(), *FRENCH], 0))
    guarded = teach(pupil, rows, guard).outcome.rows.query("set == 'guard'")["text"]

    assert list(guarded) == FRENCH
    [keys] = (set(text_keys(each["text"])) for each in replayed)
    assert "undecided" in keys
    assert keys.isdisjoint(text_keys(pd.Series(["", *ENGLISH[:3], *FRENCH])))


def test_what_cannot_be_taught_or_judged_is_refused(pupil, corrections, tiny_classifier):
    with pytest.raises(BabelscopeError, match="not a Babelscope detector"):
        Pupil(Detector.load(tiny_classifier))
    with pytest.raises(BabelscopeError, match="no label"):
        teach(pupil, messages(["disputed", "Disputed!", "open"], [0, 1, np.nan]))
    with pytest.raises(BabelscopeError, match="Every guard message"):
        teach(pupil, corrections, Labelled(corrections))


def test_a_decision_beats_the_label_of_a_repeat():
    review = example_review()
    review.rows.loc[1, "text"], review.labels[:2] = f"{review.texts[0].upper()}!", 1
    review.decisions.set([0], 0)
    labels = review_rows(review, review.snapshot("any"))["label"]
    assert labels.tolist() == [0, 0, *review.labels[2:]]


@pytest.mark.parametrize(
    ("name", "french", "german", "worse"),
    [
        (GUARD, (0, 2), (0, 2), False),  # one point of 400 messages
        (GUARD, (0, 3), (0, 2), True),
        (GUARD, (0, 12), (30, 0), True),  # a gain in one language hides no loss in another
        (HELD_OUT, (5, 8), (5, 8), False),
        (HELD_OUT, (2, 12), (2, 12), True),
    ],
)
def test_worse_is_a_point_on_the_guard_or_a_loss_beyond_chance(name, french, german, worse):
    rows = [
        (language, before, after)
        for language, (fixed, broken) in {"fr": french, "de": german}.items()
        for before, after in ([(False, True)] * fixed + [(True, False)] * broken)
        + [(True, True)] * (200 - fixed - broken)
    ]
    table = pd.DataFrame(rows, columns=["language", "before", "after"]).assign(set=name)
    assert Outcome(table).worse == worse


@pytest.fixture
def train(babelscope, folder, tmp_path):
    def command(rows, guard, *options):
        rows.rename(columns={"label": "mine"}).to_csv(tmp_path / "rows.csv")
        guard.to_csv(tmp_path / "guard.csv")
        return babelscope(
            *("train", tmp_path / "rows.csv", "--label-column", "mine", "--model", folder),
            *("--guard", tmp_path / "guard.csv", "-o", tmp_path / "new", *options),
        )

    return command


def test_the_command_teaches_and_exports(train, corrections, parent, tmp_path):
    safe = judged(parent, FRENCH[:20], wrongly=True)
    options = "--epochs", 1, "--max-tokens", 60, "--export", tmp_path / "merged"
    result = train(corrections, safe, *options)
    assert result.code == 0
    assert result.table()[["set", "messages"]].to_numpy().tolist() == [
        [CORRECTIONS, 12],
        [HELD_OUT, 12],
        [GUARD, 20],
    ]
    assert Adapter.read(tmp_path / "new").card.max_tokens == 60
    new, merged = (Detector.load(tmp_path / name) for name in ("new", "merged"))
    assert right(new, corrections).all()
    np.testing.assert_allclose(merged.score(ENGLISH[:20]), new.score(ENGLISH[:20]), atol=1e-3)


def test_a_detector_that_got_worse_fails_the_command(train, corrections, parent, tmp_path):
    near_copies = judged(parent, [text.rstrip(".!?") + "s" for text in corrections["text"]])
    result = train(corrections, near_copies, "--export", tmp_path / "merged")
    assert result.code == 3
    assert result.table().set_index("set")["broken"][GUARD] > 0
    assert "Use it" not in result.err
    assert not (tmp_path / "merged").exists()


def test_with_many_rows_the_layers_train_on_and_are_judged_too(train, tiny, guard, tmp_path):
    rows = messages(ENGLISH + [f"### {text}" for text in ENGLISH], [0] * 240 + [1] * 240)
    settings = TrainingSettings(model=tiny, epochs=0.1)
    run.train(prepare_examples([rows], settings), settings, tmp_path / "parent")
    result = train(rows, guard.rows, "--epochs", 0.1, "--model", tmp_path / "parent")
    assert "steps" in Adapter.read(tmp_path / "new").card.training
    assert result.table()["set"].unique().tolist() == [HELD_OUT, GUARD]


@pytest.mark.usefixtures("real_detector")
def test_the_real_detector_learns_a_house_rule_for_near_copies_too(tmp_path):
    banned = ["go back to the tutorial", "geh zurück ins Tutorial", "spoiler: the butler did it"]
    allowed = ["you absolute clown, happy birthday", "I will destroy you at chess tonight"]
    rows = messages(banned + allowed, [1, 1, 1, 0, 0])
    others = messages(["See you at the station", "Du bist ein dummer Idiot"], [0, 1])
    new = saved(teach(Pupil(Detector.load()), rows, Labelled(others)), tmp_path)
    assert right(new, pd.concat([rows, others])).all()
    assert right(new, rows.assign(text="ok " + rows["text"])).sum() >= 4
