import json
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from babelscope.core import BabelscopeError, Encoder
from babelscope.core.model import pooling
from babelscope.core.model.tokens import windows

TEXTS = ["Hi", "On se voit demain devant la gare ?", "Привет, как дела", "", "a <pad> b", "Yo"]


def plain_states(folder, text):
    """[layer, token, dimension] from transformers alone, for one unpadded text."""
    ids = transformers.AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt").input_ids
    with torch.no_grad():
        output = transformers.AutoModel.from_pretrained(folder)(ids, output_hidden_states=True)
    return torch.cat(output.hidden_states).numpy(), output


@pytest.mark.parametrize("kind", ["xlm-roberta", "bert", "distilbert", "electra", "albert"])
def test_vectors_equal_those_of_plain_transformers(make_model, kind):
    folder = make_model(kind)
    encoder = Encoder.load(folder)
    means, firsts = encoder.embed(TEXTS), encoder.embed(TEXTS, pooling="bos")
    assert (means.dtype, means.shape) == (np.float32, (6, 4, 32))
    for row, text in enumerate(TEXTS):
        states, _ = plain_states(folder, text)
        np.testing.assert_allclose(means[row], states.mean(axis=1), atol=1e-5)
        np.testing.assert_allclose(firsts[row], states[:, 0], atol=1e-5)
    tokens = encoder.token_states(TEXTS[-1])
    assert (tokens.tokens[0], tokens.tokens[-1]) == ("<s>", "</s>")
    np.testing.assert_allclose(tokens.states, states.transpose(1, 0, 2), atol=1e-5)


def test_a_trained_pooler_is_offered(make_model):
    folder = make_model("bert", edit=lambda model: model.pooler.dense.bias.fill_(0.1))
    pooled = Encoder.load(folder).embed(["Hello"], pooling="pooler")
    np.testing.assert_allclose(pooled[0], plain_states(folder, "Hello")[1].pooler_output, atol=1e-5)


@pytest.mark.parametrize("auto", ["AutoModel", "AutoModelForMaskedLM"])
def test_an_untrained_or_missing_pooler_is_not(make_model, auto):
    encoder = Encoder.load(make_model(auto=auto))
    assert encoder.poolings == ("mean", "bos")
    with pytest.raises(BabelscopeError, match="no trained pooler"):
        encoder.embed(["Hello"], pooling="pooler")


def test_one_pass_serves_every_layer_and_pooling(tiny, cache, passes):
    encoder = Encoder.load(tiny)
    every = encoder.embed([*TEXTS, *TEXTS])
    np.testing.assert_array_equal(encoder.embed(TEXTS, layers=[-1, 1]), every[:6, [3, 1]])
    encoder.embed(TEXTS, pooling="bos")
    assert [len(batch) for batch in passes] == [6]
    assert Encoder.load(tiny) is encoder


def test_no_layer_is_run_above_the_highest_asked_for(make_model, cache, passes):
    encoder, ran = Encoder.load(make_model(seed=7)), []
    for layer, block in enumerate(encoder._model.backbone.encoder.layer, 1):
        block.output.LayerNorm.register_forward_hook(lambda *_, n=layer: ran.append(n))
    low = encoder.embed(TEXTS, layers=[1])
    encoder.embed(TEXTS, pooling="bos", layers=[0, 1])
    assert ran == [1]
    np.testing.assert_allclose(encoder.embed(TEXTS)[:, [1]], low, atol=1e-6)
    encoder.embed(TEXTS, layers=[2])
    assert ran == [1, 1, 2, 3]


def test_texts_in_several_portions_keep_their_order_and_run_once(tiny, cache, passes, monkeypatch):
    monkeypatch.setattr("babelscope.core.model.embedding._PORTION", 4)
    texts, reports = [*TEXTS, *TEXTS[::-1], "last"], []
    vectors = Encoder.load(tiny).embed(texts, progress=lambda *report: reports.append(report))
    for found, text in zip(vectors, texts, strict=True):
        np.testing.assert_allclose(found, plain_states(tiny, text)[0].mean(axis=1), atol=1e-5)
    assert [len(batch) for batch in passes] == [4, 2, 1]
    assert reports[-1][1] == reports[-1][2]


def test_text_past_the_limit_is_cut_with_a_warning(tiny, cache, passes):
    encoder, texts = Encoder.load(tiny), ["Hi", "one two three four five six seven eight"]
    whole = encoder.embed(texts)
    with pytest.warns(UserWarning, match="1 of 2 texts was cut at 6 tokens"):
        cut = encoder.embed(texts, max_tokens=6)
    assert not np.allclose(cut[1], whole[1])
    [again] = passes[1]
    assert (len(again), again[-1]) == (6, 2)
    with pytest.warns(UserWarning, match="cut at 64 tokens"):
        encoder.embed(["word " * 500], max_tokens=10_000)


def test_changed_weights_give_no_stale_vectors(make_model, tmp_path):
    before = Encoder.load(make_model(folder=tmp_path)).embed(["Hello"])
    folder = make_model(folder=tmp_path, seed=1)
    after = Encoder.load(folder).embed(["Hello"])
    assert not np.allclose(before, after)
    np.testing.assert_allclose(after[0], plain_states(folder, "Hello")[0].mean(axis=1), atol=1e-5)


def test_weights_copied_over_a_model_in_use_do_not_reach_its_vectors(make_model, cache):
    folder, other = make_model(seed=2), make_model(seed=3)
    encoder, expected = Encoder.load(folder), plain_states(folder, "Hello")[0].mean(axis=1)
    shutil.copyfile(f"{other}/model.safetensors", f"{folder}/model.safetensors")
    np.testing.assert_allclose(encoder.embed(["Hello"])[0], expected, atol=1e-5)


def test_a_vector_does_not_depend_on_its_batch(tiny, tmp_path, monkeypatch):
    found = []
    for batch in (["Hi"], ["Hi", "a much longer sentence " * 4]):
        monkeypatch.setenv("BABELSCOPE_CACHE", str(tmp_path / str(len(batch))))
        found.append(Encoder.load(tiny).embed(batch)[0])
    np.testing.assert_allclose(*found, atol=1e-5)


def test_nan_is_an_error_and_is_not_cached(make_model, cache):
    folder = make_model(edit=lambda model: model.encoder.layer[2].output.dense.bias.fill_(np.nan))
    with pytest.raises(BabelscopeError, match="returned NaN"):
        Encoder.load(folder).embed(["Hello"])
    assert not cache.exists()


def test_out_of_memory_shrinks_the_batch(make_model, cache, monkeypatch):
    folder, real, room = make_model(seed=5), pooling.pooled_views, 2

    def cramped(model, sequences, **options):
        if len(sequences) > room:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return real(model, sequences, **options)

    monkeypatch.setattr(pooling, "pooled_views", cramped)
    vectors = Encoder.load(folder).embed(TEXTS)
    np.testing.assert_allclose(
        vectors[1], plain_states(folder, TEXTS[1])[0].mean(axis=1), atol=1e-5
    )
    room = 0
    with pytest.raises(BabelscopeError, match="BABELSCOPE_DEVICE=cpu"):
        Encoder.load(folder).embed(["new"])


def test_threads_share_an_encoder(tiny, cache):
    encoder = Encoder.load(tiny)
    texts = [[f"message {n} from thread {thread}" for n in range(50)] for thread in range(4)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(encoder.embed, texts))
    for result, own in zip(results, texts, strict=True):
        np.testing.assert_allclose(result[7], plain_states(tiny, own[7])[0].mean(axis=1), atol=1e-5)


def test_two_jobs_on_the_same_texts_embed_them_once(tiny, cache, passes):
    encoder, texts = Encoder.load(tiny), [f"sentence number {n}" for n in range(300)]
    both_started = threading.Barrier(2)

    def embed(_):
        return encoder.embed(texts, progress=lambda _, done, __: done or both_started.wait(30))

    with ThreadPoolExecutor(2) as pool:
        np.testing.assert_array_equal(*pool.map(embed, range(2)))
    assert sum(map(len, passes)) == 300


def reconfigure(**changes):
    def spoil(folder):
        config = folder / "config.json"
        config.write_text(json.dumps(json.loads(config.read_text()) | changes))

    return spoil


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (reconfigure(model_type="gpt2"), "not a BERT-family encoder"),
        (reconfigure(model_type="own", auto_map={"AutoModel": "own.Model"}), "remote code"),
        (reconfigure(model_type="bart"), "not a BERT-family encoder"),
        (lambda folder: (folder / "config.json").write_text("[]"), "no readable config.json"),
        (reconfigure(num_hidden_layers=4), "do not cover the model"),
        (lambda folder: (folder / "config.json").unlink(), "no readable config.json"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "no tokenizer files"),
        (lambda folder: (folder / "model.safetensors").write_text("oops"), "Could not open"),
    ],
)
def test_a_folder_that_is_no_encoder_is_refused(make_model, spoil, message):
    folder = Path(make_model())
    spoil(folder)
    with pytest.raises(BabelscopeError, match=message):
        Encoder.load(folder)


def test_a_masked_model_without_a_vector_for_each_token_is_refused(tokenizer, tmp_path):
    shape = {"block_sizes": [1, 1], "d_model": 16, "n_head": 2, "d_head": 8, "d_inner": 16}
    config = transformers.FunnelConfig(vocab_size=len(tokenizer), **shape)
    transformers.FunnelModel(config).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    with pytest.raises(BabelscopeError, match=r"\(type funnel\) is not a BERT-family encoder"):
        Encoder.load(tmp_path)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"texts": "one"}, "list of texts"),
        ({"texts": [None]}, "Item 0 is None"),
        ({"texts": ["a"], "layers": [4]}, "no layer 4"),
        ({"texts": ["a"], "pooling": "max"}, "no pooling 'max'"),
        ({"texts": ["a"], "max_tokens": 2}, "no room for text"),
    ],
)
def test_a_wrong_argument_is_named(tiny, arguments, message):
    with pytest.raises(BabelscopeError, match=message):
        Encoder.load(tiny).embed(**arguments)


@given(length=st.integers(0, 700), size=st.integers(4, 130))
def test_windows_cover_every_token_and_fit(length, size):
    body = range(10, 10 + length)
    found = windows((0, *body, 2), size)
    assert all(len(window) <= size and (window[0], window[-1]) == (0, 2) for window in found)
    assert {token for window in found for token in window[1:-1]} == set(body)


def test_the_library_imports_without_torch_or_streamlit():
    check = (
        "import sys, babelscope.core.cli;"
        "sys.exit(' '.join({'torch', 'streamlit'} & set(sys.modules)) or 0)"
    )
    subprocess.run([sys.executable, "-c", check], check=True, cwd=Path(__file__).parents[2])
