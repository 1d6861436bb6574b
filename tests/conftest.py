"""Tiny offline models for logic. Tests of meaning load the real ones by name."""

import secrets
import string
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["tests.faults"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_sessionstart(session):
    """Another checkout's code would be tested in silence."""
    core = Path(find_spec("babelscope.core").origin).resolve().parent
    if core.parent != session.config.rootpath.resolve():
        raise pytest.UsageError(
            f"babelscope comes from {core.parent}. Run `pip install -e .` here."
        )


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        for fixture, marker in (("real_model", "model"), ("browser", "browser")):
            if fixture in item.fixturenames:
                item.add_marker(marker)


@pytest.fixture(scope="session")
def real_model():
    """A fixture that loads XLM-R or its vocabulary asks for this, which marks its tests `model`."""


@pytest.fixture(scope="session")
def real_detector(real_model):
    """Whatever loads `detector` asks for this, as not every mirror of the hub has its base."""
    from babelscope.core import BabelscopeError
    from babelscope.core.model import hub
    from babelscope.core.model.adapter import Adapter
    from babelscope.core.progress import silent

    card = Adapter.read(hub.model_folder("detector", silent)).card
    try:
        hub.model_folder(card.base, silent, card.base_revision)
    except BabelscopeError as error:
        pytest.skip(f"The hub does not serve the detector's base. {error}")


@pytest.fixture(scope="session", autouse=True)
def own_settings(tmp_path_factory):
    """Tests never touch the user's cache or data, and reach no corpus host."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BABELSCOPE_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("BABELSCOPE_MIRROR", str(tmp_path_factory.mktemp("empty-mirror")))
        patch.setenv("BABELSCOPE_DATA", str(tmp_path_factory.mktemp("data")))
        patch.setenv("BABELSCOPE_SAVE_REVIEWS", "0")  # or one test would open on another's review
        patch.setenv("BABELSCOPE_TOKEN", secrets.token_hex())
        patch.setenv("BABELSCOPE_DEVICE", "cpu")
        yield


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache folder for this test alone."""
    monkeypatch.setenv("BABELSCOPE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def restart():
    """Call it to empty the cache's memory, as a new process would find it."""
    from babelscope.core.runtime.cache import _cache_for

    return _cache_for.cache_clear


@pytest.fixture(scope="session")
def tokenizer():
    from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers
    from transformers import PreTrainedTokenizerFast

    from babelscope.core.corpora.catalog import starter_sentences

    special = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    pieces = Tokenizer(models.BPE(unk_token="<unk>"))
    pieces.pre_tokenizer = pre_tokenizers.Metaspace()
    trainer = trainers.BpeTrainer(
        vocab_size=1500,
        special_tokens=list(special.values()),
        initial_alphabet=list(string.printable),
        show_progress=False,
    )
    pieces.train_from_iterator(starter_sentences()[["en", "fr", "ru"]].to_numpy().ravel(), trainer)
    pieces.post_processor = processors.TemplateProcessing(
        "<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    return PreTrainedTokenizerFast(tokenizer_object=pieces, **special)


@pytest.fixture(scope="session")
def make_model(tmp_path_factory, tokenizer):
    """Saves a random three-layer model and returns its folder. `edit` may change its weights."""
    import torch
    import transformers

    def make(kind="xlm-roberta", auto="AutoModel", seed=0, edit=None, folder=None, **config):
        shape = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 4}
        shape["hidden_dim" if kind == "distilbert" else "intermediate_size"] = 64
        config = transformers.AutoConfig.for_model(
            kind,
            vocab_size=len(tokenizer),
            pad_token_id=1,
            max_position_embeddings=66,
            **shape | {"initializer_range": 0.08} | config,
        )
        torch.manual_seed(seed)
        model = getattr(transformers, auto).from_config(config)
        if edit:
            with torch.no_grad():
                edit(model)
        folder = folder or tmp_path_factory.mktemp(kind)
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return str(folder)

    return make


@pytest.fixture(scope="session")
def tiny(make_model):
    return make_model()


@pytest.fixture(scope="session")
def tiny_classifier(make_model):
    return make_model(
        auto="AutoModelForSequenceClassification",
        id2label={0: "neutral", 1: "toxic"},
        edit=lambda model: model.classifier.dense.bias.fill_(0.1),
    )


@pytest.fixture(scope="session")
def tiny_detector(tiny, tmp_path_factory):
    """A detector folder with a random head, which scores every kind."""
    import torch

    from babelscope.core.model.adapter import HEAD_PREFIX, Adapter, Card, Head
    from babelscope.core.toxicity.kinds import KINDS

    torch.manual_seed(0)
    head = Head(32, 1 + len(KINDS)).state_dict()
    card = Card(tiny, None, 1, 0, 64, 0.5, {}, kinds=list(KINDS), folds_typing=True)
    folder = tmp_path_factory.mktemp("tiny-detector")
    Adapter(card, {HEAD_PREFIX + name: 3 * value for name, value in head.items()}).write(folder)
    return str(folder)


@pytest.fixture
def passes(monkeypatch):
    """The token sequences of each forward pass that embeds text."""
    from babelscope.core.model import pooling

    seen, real = [], pooling.pooled_views

    def recording(model, sequences, **options):
        seen.append(sequences)
        return real(model, sequences, **options)

    monkeypatch.setattr(pooling, "pooled_views", recording)
    return seen


@pytest.fixture
def babelscope(monkeypatch, capsys):
    """Runs the command in this process. Returns its exit code, table and standard error."""
    import io
    from types import SimpleNamespace

    import pandas as pd

    from babelscope.core.cli import main

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr("sys.argv", ["babelscope", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(
            code=ended.value.code,
            out=out,
            err=err,
            table=lambda **options: pd.read_csv(io.StringIO(out), **options),
        )

    return run
