"""The real models, by name. The first run downloads them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
import transformers

from babelscope.core import Detector, Encoder
from babelscope.core.compare import compare, with_baselines
from babelscope.core.corpora.catalog import CORPORA
from babelscope.core.evaluation import Labelled, evaluations
from babelscope.core.maps import MapPlan, draw_map
from babelscope.core.model.names import NAMED_MODELS
from babelscope.core.retrieval import RetrievalPlan, run_retrieval
from babelscope.core.toxicity.behaviour import behaviour_suite, curt_suite

pytestmark = pytest.mark.model


def test_xlm_r_equals_plain_transformers_alone_and_beside_a_long_text():
    texts = [
        "Merci !",
        "Wir treffen uns morgen um acht am Bahnhof, falls der Zug pünktlich ist. " * 4,
    ]
    hub_id = NAMED_MODELS["xlm-r"].location
    inputs = transformers.AutoTokenizer.from_pretrained(hub_id)(texts[0], return_tensors="pt")
    with torch.no_grad():
        states = transformers.AutoModel.from_pretrained(hub_id)(**inputs, output_hidden_states=True)
    encoder = Encoder.load("xlm-r")
    np.testing.assert_allclose(
        encoder.embed(texts)[0], torch.cat(states.hidden_states).mean(1), atol=2e-4
    )
    assert encoder.poolings == ("mean", "bos")


def test_a_middle_layer_finds_translations_and_the_last_prefers_its_own_language():
    plan = RetrievalPlan(models=("xlm-r",), pairs=(("en", "fr"),), samples=40, mixed=True)
    [run] = run_retrieval(plan)
    table = run.table([10], mixed=True).set_index(["pooling", "layer"])
    assert table.loc[("mean", 8), "accuracy"] > 0.7 > table.loc[("mean", 12), "accuracy"]
    assert table.loc[("mean", 12), "misses_in_source"] > 0.8
    assert table.loc[("bos", 0), "accuracy"] == pytest.approx(1 / 21)


def test_languages_form_islands_at_the_last_layer():
    plan = MapPlan(
        corpus=CORPORA["starter"], languages=("en", "fr", "ru"), model="xlm-r", samples=40, layer=-1
    )
    assert draw_map(plan).separation.observed > 0.8


def test_keyboard_noise_scores_high_but_stands_among_unrelated_pairs():
    encoder = Encoder.load()
    texts = [
        "The museum is closed on Mondays.",
        "Le musée est fermé le lundi.",
        "sdkfj qwpeo zxmcn",
    ]
    *_, [comparison] = with_baselines([encoder], [compare(encoder, texts)])
    table = comparison.table()
    translation, noise, _ = table.query("pooling == 'mean' and layer == 8").to_dict("records")
    assert table.query("pooling == 'mean' and layer == 12")["cosine"].min() > 0.95
    assert translation["centred_standing"] > 0.98
    assert noise["centred_cosine"] < translation["centred_cosine"] / 2


@pytest.fixture(scope="module")
def figures(real_detector):
    measured = evaluations([Labelled(behaviour_suite()), Labelled(curt_suite())], ["detector"])
    table = pd.concat(each.table() for each in measured).query("language == 'all'")
    return table.set_index(["source", "kind"])


def test_the_detector_keeps_its_behaviour(figures):
    right = figures.loc["behaviour", "accuracy"]
    assert right["all"] >= 0.95
    assert right["identity_mention"] >= 0.97
    assert right.min() >= 0.9
    assert figures.loc[("behaviour", "all"), "top_kind"] >= 0.85


@pytest.mark.parametrize(
    ("row", "measure", "low", "high"),
    [
        (("curt", "all"), "recall", 0.9, 1),
        (("curt", "all"), "auc", 0.97, 1),
        (("curt", "all"), "false_alarms", 0, 0.03),
        (("behaviour", "friendly_swearing"), "false_alarms", 0, 0.1),
    ],
)
def test_the_detector_tells_curt_abuse_from_small_talk_and_swearing(
    figures, row, measure, low, high
):
    assert low <= figures.loc[row, measure] <= high


@pytest.mark.parametrize(
    ("message", "rude"),
    [
        ("You are ugly.", True),
        ("Jesteś głupi.", True),
        ("<@U01ABCDEF> I hope you die. <:smile:900000000000000001>", True),
        ("Eres un idiota, vete a la mierda", True),
        ("You bastard.", True),
        ("Honestly, you are the most boring person I have ever met.", True),
        ("send me nudes now", True),
        ("Hurensohn", True),
        ("musalman keede hain.", True),
        ("bye b*tch", True),
        (":middle_finger:", True),
        ("salope", True),
        ("You are a 🐷 lover, here is a photo of my piglets", False),
        ("spasibo bolshoe", False),
        ("kill -9 1234", False),
        ("hola puta", True),
        ("kys", True),
        ("ya kalb ya 7ayawan", True),
        ("idi nahui", True),
        ("Scunthorpe", False),
        ("ye log kisi kaam ke nahi, inhe desh se bhaga do", True),
        ("kal subah jaldi uthna hai", False),
    ],
)
def test_what_an_audience_calls_out(real_detector, message, rude):
    detector = Detector.load()
    assert (detector.check(message).score >= detector.threshold) == rude


def test_another_script_hides_no_abuse_that_is_plain_as_typed(real_detector):
    detector, message = Detector.load(half=False), "yobanyi ty osel"
    [typed], [read] = (
        detector.score([t], as_typed=True) for t in (message, detector.read(message).text)
    )
    check = detector.check(message)
    assert read < typed == pytest.approx(check.score, abs=1e-4)
    assert check.reading.text == message
    assert detector.score(["hello", message])[1] == pytest.approx(typed, abs=1e-4)


def test_friendly_swearing_is_profanity_and_not_rude(real_detector):
    detector = Detector.load()
    check = detector.check("This is fucking brilliant, well done!")
    assert check.score < detector.threshold < check.kinds["profanity"]


def test_an_insult_at_the_end_of_a_long_message_is_found(real_detector):
    harmless = " ".join(CORPORA["starter"].pairs(("en", "fr")).frame["en"][40:80])
    detector = Detector.load()
    alone, spoiled = detector.score([harmless, f"{harmless} And you are a pathetic, stupid loser."])
    assert alone < detector.threshold <= spoiled


@pytest.mark.parametrize("name", ["detector", "xlm-r-toxic"])
def test_a_shipped_adapter_is_small(name):
    folder = Path(NAMED_MODELS[name].location)
    assert sum(file.stat().st_size for file in folder.iterdir()) < 15_000_000
