"""The native output, against sentence-transformers itself."""

import json
import warnings

import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules

from babelscope.core import BabelscopeError, Encoder
from babelscope.core.corpora.catalog import CORPORA
from babelscope.core.maps import MapPlan, draw_map, drop_in

TEXTS = ["Hi", "On se voit DEMAIN devant la gare ?", "Привет, как дела", "", " Yo ", "word " * 40]
PROMPT = {"prompts": {"query": "Query: ", "other": "no"}, "default_prompt_name": "query"}


@pytest.fixture
def save(tiny, cache, tmp_path):
    """Saves the tiny model with these steps after it, and returns its folder."""

    def write(*steps, safe=True, **options):
        torch.manual_seed(0)
        whole = SentenceTransformer(
            modules=[modules.Transformer(tiny, max_seq_length=64), *steps], device="cpu", **options
        )
        whole.save(str(tmp_path / "model"), create_model_card=False, safe_serialization=safe)
        return tmp_path / "model"

    return write


def assert_equals_the_librarys(folder):
    expected = SentenceTransformer(str(folder), device="cpu").encode(TEXTS)
    encoder = Encoder.load(folder)
    with warnings.catch_warnings(action="ignore"):  # the last text is cut
        found = encoder.embed(TEXTS, "native")
    assert found.shape == (len(TEXTS), 1, expected.shape[1])
    np.testing.assert_allclose(found[:, 0], expected, atol=1e-5)
    [view] = encoder.views(["native"])
    np.testing.assert_allclose(encoder.embed_uncached(TEXTS, view), expected, atol=1e-5)


@pytest.mark.parametrize("options", [{}, PROMPT], ids=["bare", "prompted"])
@pytest.mark.parametrize("include_prompt", [True, False])
def test_every_pooling_mode(save, options, include_prompt):
    pooling = modules.Pooling(32, modules.Pooling.POOLING_MODES[::-1], include_prompt)
    assert_equals_the_librarys(save(pooling, **options))


@pytest.mark.parametrize("safe", [True, False], ids=["safetensors", "pickled"])
def test_dense_layers_and_normalisation(save, safe):
    steps = [
        modules.Dense(32, 48),
        modules.Dropout(0.5),
        modules.Dense(48, 20, bias=False, activation_function=torch.nn.GELU(), use_residual=True),
        modules.LayerNorm(20),
        modules.Normalize(),
    ]
    assert_equals_the_librarys(save(modules.Pooling(32, "cls"), *steps, safe=safe, truncate_dim=16))


def test_the_files_of_older_releases(save):
    folder = save(modules.Pooling(32), **PROMPT)
    listed = json.loads((folder / "modules.json").read_text())
    for module in listed:
        module["type"] = "sentence_transformers.models." + module["type"].rpartition(".")[2]
    modes = {"pooling_mode_mean_tokens": True, "pooling_mode_max_tokens": True}
    for name, content in {
        "modules.json": listed,
        "1_Pooling/config.json": {"word_embedding_dimension": 32, **modes},
        "sentence_bert_config.json": {"max_seq_length": 16, "do_lower_case": True},
    }.items():
        (folder / name).write_text(json.dumps(content))
    assert_equals_the_librarys(folder)
    assert "16 tokens" in Encoder.load(folder).cut_notes(TEXTS, pooling="native")[0]


def test_a_map_tells_of_texts_cut_at_the_native_limit(save):
    folder = save(modules.Pooling(32))
    (folder / "sentence_bert_config.json").write_text(json.dumps({"max_seq_length": 5}))
    plan = MapPlan(
        corpus=CORPORA["starter"],
        languages=("en", "fr"),
        model=str(folder),
        pooling="native",
        samples=12,
        method="pca",
    )
    drawn = draw_map(plan)
    [dropped] = drop_in(drawn, {"Where is the nearest railway station?": "en"})
    for notes in drawn.notes, dropped.notes:
        assert any("cut at 5 tokens" in note for note in notes)


def test_one_pass_serves_the_layers_and_an_output_of_another_width(save, tiny, passes):
    encoder, texts = Encoder.load(save(modules.Pooling(32), modules.Dense(32, 8))), TEXTS[:3]
    assert encoder.poolings == ("mean", "bos", "native")
    together = encoder.embed_views(texts, encoder.views(["native", "mean"]))
    np.testing.assert_array_equal(together[:, :1, :8], encoder.embed(texts, "native"))
    assert not together[:, 0, 8:].any()
    assert len(passes) == 1
    np.testing.assert_allclose(together[:, 1:], Encoder.load(tiny).embed(texts), atol=1e-6)


def test_the_prompt_stays_out_of_the_layers(save, tiny):
    encoder = Encoder.load(save(modules.Pooling(32, "max", include_prompt=False), **PROMPT))
    found = encoder.embed_views(TEXTS[:4], encoder.views(["mean", "native"]))
    np.testing.assert_allclose(found[:, :-1], Encoder.load(tiny).embed(TEXTS[:4]), atol=1e-6)


def test_a_changed_step_gives_no_stale_vectors(save):
    folder = save(modules.Pooling(32))
    assert_equals_the_librarys(folder)
    modules.Pooling(32, "max").save(str(folder / "1_Pooling"))
    assert_equals_the_librarys(folder)


def test_it_is_not_offered_where_it_could_not_be_equal(save, tiny):
    folder = save(modules.Pooling(32), modules.Normalize())
    listing = folder / "modules.json"
    listing.write_text(json.dumps([*json.loads(listing.read_text()), {"path": "", "type": "a.B"}]))
    for name in (tiny, folder):
        with pytest.raises(BabelscopeError, match="Use one of: mean, bos"):
            Encoder.load(name).embed(["Hi"], "native")
    listing.write_text("[{")
    with pytest.raises(BabelscopeError, match="damaged"):
        Encoder.load(folder)
